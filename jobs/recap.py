"""`narrspark recap` for spark-submit, with the same flags."""

import sys

from narrspark.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["recap", "--engine=spark", *sys.argv[1:]]))

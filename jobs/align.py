"""`narrspark align` for spark-submit, with the same flags."""

import sys

from narrspark.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["align", "--engine=spark", *sys.argv[1:]]))

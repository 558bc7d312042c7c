"""narrspark report"""

import argparse

from narrspark.cli.options import add_no_sync, call, open_warehouse
from narrspark.cli.runs import print_notice

HELP = "Write pages in which to read and review links, and to watch and edit recaps."
EXAMPLE = "narrspark report wh --out report --gold labels"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("warehouse", metavar="WAREHOUSE")
    parser.add_argument("--out", metavar="DIR", required=True, help="the folder for index.html")
    parser.add_argument(
        "--gold", metavar="PATH", help="labels to compare with: a JSON file, or a folder of them"
    )
    parser.add_argument("--series", metavar="ID", help="the series that the labels describe")
    parser.add_argument("--media", metavar="DIR", help="the folder of your videos, to play from")
    add_no_sync(parser)


def run(args: argparse.Namespace) -> int:
    print(call(open_warehouse(args, tell=print_notice).report, args, args.out))
    return 0

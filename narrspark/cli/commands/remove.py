"""narrspark remove"""

import argparse

from narrspark.cli.options import add_spark_arguments, call, open_warehouse
from narrspark.cli.runs import print_some
from narrspark.output.cells import printable

HELP = "Delete films, series or episodes from a warehouse. Verdicts and recap edits stay."
EXAMPLE = 'narrspark remove wh "The Last Ferry"'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("warehouse", metavar="WAREHOUSE")
    parser.add_argument(
        "ids", metavar="ID", nargs="+", help="a movie_id, a series_id, or SERIES/EPISODE"
    )
    parser.add_argument(
        "--kind",
        choices=("film", "series", "episode"),
        help="needed if a film and a series share an id",
    )
    parser.add_argument("--forget", action="store_true", help="delete their verdicts and edits too")
    add_spark_arguments(parser)


def run(args: argparse.Namespace) -> int:
    done = call(open_warehouse(args).remove, args, args.ids)
    print_some(done.notices)
    print(printable(f"{done.summary}."))
    for work in ("verdicts", "edits"):
        if kept := done.counts[f"{work}_kept"]:
            print(f"{work.title()} kept: {kept:,}. --forget deletes them too.")
        if forgotten := done.counts[f"{work}_forgotten"]:
            print(f"{work.title()} deleted: {forgotten:,}.")
    return 0

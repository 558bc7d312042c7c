"""narrspark embed"""

import argparse

from narrspark.cli.commands import align
from narrspark.cli.options import call, open_warehouse
from narrspark.cli.runs import conclude

HELP = "Only store embeddings: all that search can use, or on GPUs ahead of `align` or `recap`."
EXAMPLE = "narrspark embed films/ --out wh"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    align.add_inputs(parser)
    parser.add_argument(
        "--series", action="store_true", help="with TREM's settings, embed series for `recap`"
    )


def run(args: argparse.Namespace) -> int:
    return conclude(call(open_warehouse(args).embed, args, args.inputs), args)

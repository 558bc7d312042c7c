"""narrspark embed"""

import argparse

from narrspark.cli import align, recap

HELP = "Only store embeddings: all that search can use, or on GPUs ahead of `align` or `recap`."
EXAMPLE = "narrspark embed films/ --out wh"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    align.add_inputs(parser)
    parser.add_argument(
        "--series", action="store_true", help="with --preset paper, embed series for `recap`"
    )


def run(args: argparse.Namespace) -> int:
    command = recap if args.series and args.preset == "paper" else align
    return int(command.run(args, embed_only=True))

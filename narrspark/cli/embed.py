"""narrspark embed"""

import argparse

from narrspark.cli import align, recap

HELP = "Only store embeddings, so that GPU machines can be freed before `align` or `recap`."
EXAMPLE = "narrspark embed films/ --out wh"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    align.add_arguments(parser)
    parser.add_argument("--series", action="store_true", help="each INPUT is a series' folder")


def run(args: argparse.Namespace) -> int:
    command = recap if args.series else align
    return int(command.run(args, embed_only=True))

"""narrspark embed"""

import argparse

from narrspark.cli.commands import align, recap
from narrspark.cli.options import changed_settings

HELP = "Only store embeddings: all that search can use, or on GPUs ahead of `align` or `recap`."
EXAMPLE = "narrspark embed films/ --out wh"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    align.add_inputs(parser)
    parser.add_argument(
        "--series", action="store_true", help="with TREM's settings, embed series for `recap`"
    )


def run(args: argparse.Namespace) -> int:
    command = recap if args.series and _is_for_trem(args) else align
    return int(command.run(args, embed_only=True))


def _is_for_trem(args: argparse.Namespace) -> bool:
    preset_method = "trem" if args.preset == "paper" else None
    return bool(changed_settings(args).get("method", preset_method) == "trem")

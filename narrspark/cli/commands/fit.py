"""`narrspark fit`: the aligner's or the recaps' constants, from a user's own labels."""

import argparse

from narrspark.cli.commands.align import PRESET_NAMES
from narrspark.cli.commands.evaluate import add_scope, print_table
from narrspark.cli.options import add_settings, call, open_warehouse
from narrspark.cli.runs import print_notice

HELP = "Fit the aligner to your labels and corrections, or recaps to recap labels."
EXAMPLE = "narrspark fit wh --gold labels --out model.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("warehouse", metavar="WAREHOUSE")
    parser.add_argument("--out", metavar="FILE", required=True, help="for --set model=FILE")
    parser.add_argument(
        "--gold",
        metavar="PATH",
        action="append",
        default=[],
        help="labels, as for evaluate; may be repeated",
    )
    parser.add_argument("--preset", choices=PRESET_NAMES, default="default")
    add_settings(parser)
    add_scope(parser)
    parser.add_argument(
        "--afresh", action="store_true", help="owe nothing to the present model; needs many labels"
    )
    parser.add_argument(
        "--readings", metavar="FILE", help="a language model's links, to fit how far to trust it"
    )
    parser.add_argument(
        "--teach", metavar="FOLDER", help="train the encoder too, and save it in this new folder"
    )


def run(args: argparse.Namespace) -> int:
    fitted = call(open_warehouse(args, tell=print_notice).fit, args, args.out)
    if fitted.figures:
        print_table("labels", list(fitted.figures.items()))
    print(*fitted.remarks, sep="\n")
    return 0

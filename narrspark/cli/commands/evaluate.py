"""`narrspark evaluate`: a warehouse's links or recaps against labels."""

import argparse
import json

from narrspark.cli.options import call, open_warehouse
from narrspark.cli.runs import print_notice
from narrspark.output.cells import printable

HELP = "Score a warehouse's links, or its recaps, against labels."
EXAMPLE = "narrspark evaluate wh --gold labels/gold"

_OVERALL = "overall"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("warehouse", metavar="WAREHOUSE")
    parser.add_argument(
        "--gold",
        metavar="PATH",
        required=True,
        help="link labels, as a JSON file or a folder of them; or recap labels, as .jsonl",
    )
    add_scope(parser)
    parser.add_argument("--output", choices=("table", "json"), default="table")


def add_scope(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--collection", metavar="NAME", help="the labelled films' collection")
    either.add_argument("--series", metavar="ID", help="the series that the labels describe")


def run(args: argparse.Namespace) -> int:
    scores = call(open_warehouse(args, tell=print_notice).evaluate, args, args.gold)
    if args.output == "json":
        of_links = {_OVERALL: scores.overall, "films": scores.stories}
        print(json.dumps(of_links if scores.stories else scores.overall, indent=2))
    elif scores.stories:
        print_table("film", [*scores.stories.items(), (_OVERALL, scores.overall)])
    else:
        print_table("measure", [(name, {"value": x}) for name, x in scores.overall.items()])
    return 0


def print_table(subject: str, rows: list[tuple[str, dict[str, float]]]) -> None:
    def shown(value: float) -> str:
        return f"{value:.3f}" if isinstance(value, float) else str(value)

    lines = [[subject, *rows[0][1]]]
    lines += [[printable(name), *map(shown, values.values())] for name, values in rows]
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        print(name.ljust(first), *map(str.rjust, cells, others), sep="  ")

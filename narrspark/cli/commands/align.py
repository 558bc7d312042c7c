"""narrspark align"""

import argparse

from narrspark.cli.options import add_dry_run, add_job_arguments, add_replace, call, open_warehouse
from narrspark.cli.runs import conclude

HELP = "Link summary sentences to scenes, for a collection of films or series."
EXAMPLE = "narrspark align films/ --out wh --preset fast"
PRESET_NAMES = ("paper", "fast", "default", "careful")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    add_replace(parser)
    add_dry_run(parser)


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="+",
        help="a film's or series' folder, a folder of them, a ScriptBase checkout or a manifest",
    )
    parser.add_argument("--collection", metavar="NAME", help="put NAME/ before each movie_id")
    add_job_arguments(parser, PRESET_NAMES)


def run(args: argparse.Namespace) -> int:
    warehouse = open_warehouse(args, job="align")
    if args.dry_run:
        print(call(warehouse.estimate, args, "align", args.inputs).summary)
        return 0
    return conclude(call(warehouse.align, args, args.inputs), args)

"""narrspark recap"""

import argparse

from narrspark.cli import recap_request
from narrspark.cli.options import (
    add_dry_run,
    add_job_arguments,
    add_replace,
    open_warehouse,
    settings_of,
)
from narrspark.cli.runs import conclude
from narrspark.errors import UsageError

HELP = 'Pick a "previously on" recap for every episode of a series.'
EXAMPLE = "narrspark recap shows/low_water --out wh --sentences 8 --seconds 45"
PRESET_NAMES = ("paper", "default", "careful")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        metavar="SERIES",
        nargs="+",
        help="a series' folder, or a folder of them",
    )
    budget = parser.add_argument_group(
        "budget", "Each one given applies. With none: about a broadcast recap's length."
    )
    budget.add_argument("--clips", metavar="N", type=int, help="most clips in a recap")
    budget.add_argument("--sentences", metavar="K", type=int, help="most sentences in a recap")
    budget.add_argument("--words", metavar="N", type=int, help="most words in a recap")
    budget.add_argument("--seconds", metavar="S", type=float, help="longest running time")
    parser.add_argument(
        "--no-lookahead",
        action="store_true",
        help="never read the episode being opened, and also recap the one after the last",
    )
    recap_request.add_arguments(parser)
    add_job_arguments(parser, PRESET_NAMES, needs_out=False)
    add_replace(parser)
    add_dry_run(parser)


def run(args: argparse.Namespace) -> int:
    budget = {name: getattr(args, name) for name in ("sentences", "words", "seconds", "clips")}
    budget["lookahead"] = not args.no_lookahead
    is_request = recap_request.is_request(args)
    if not (is_request or args.warehouse):
        raise UsageError("name a warehouse with --out, or ask for one recap, as with --episode")
    if not (is_request or args.dry_run):
        options = {"preset": args.preset, "replace": args.replace, **budget, **settings_of(args)}
        return conclude(open_warehouse(args, job="recap").recap(args.inputs, **options), args)
    from narrspark.api.running import changes_in, job_settings
    from narrspark.api.series import budget_flags
    from narrspark.recap.settings import PRESETS

    changes = changes_in(**settings_of(args)) | budget_flags(**budget)
    if is_request:
        return recap_request.run(args, job_settings(PRESETS, args.preset, changes)[0])
    estimate = open_warehouse(args).estimate(
        "recap", args.inputs, preset=args.preset, settings=changes
    )
    print(estimate.summary)
    return 0

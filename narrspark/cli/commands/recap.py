"""narrspark recap"""

import argparse
import json
from operator import itemgetter

from narrspark.cli.options import (
    add_dry_run,
    add_job_arguments,
    add_media_arguments,
    add_replace,
    call,
    open_warehouse,
)
from narrspark.cli.runs import conclude, print_notice
from narrspark.errors import UsageError
from narrspark.output.cells import printable

HELP = 'Pick a "previously on" recap for every episode of a series.'
EXAMPLE = "narrspark recap shows/low_water --out wh --sentences 8 --seconds 45"
PRESET_NAMES = ("paper", "default", "careful")

_FOCUS = ("episode", "season", "character", "until")
_CUTTING = ("media", "audio_track", "no_sync", "fps")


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
        dest="lookahead",
        action="store_false",
        help="never read the episode being opened, and also recap the one after the last",
    )
    one = parser.add_argument_group(
        "one recap", "It is printed or exported, and a warehouse's recaps stay as they are."
    )
    one.add_argument("--episode", metavar="ID", help="the recap that opens it, such as S02E03")
    one.add_argument("--season", metavar="N", type=int, help="a catch-up on that whole season")
    one.add_argument("--character", metavar="NAME", help="only clips with or about that person")
    one.add_argument("--until", metavar="ID@MM:SS", help="the story so far; nothing later is read")
    one.add_argument("--json", action="store_true", help="print rows of `recaps` as JSON lines")
    one.add_argument(
        "--export", metavar="FILE", help="write .md, .html, .srt, .otio, .edl, .mp4, .jsonl or .csv"
    )
    add_media_arguments(one)
    one.add_argument("--fps", help="the frame rate, for --export")
    add_job_arguments(parser, PRESET_NAMES, needs_out=False)
    add_replace(parser)
    add_dry_run(parser)


def run(args: argparse.Namespace) -> int:
    if any(getattr(args, name) is not None for name in _FOCUS):
        return _run_for_one(args)
    for name in ("json", "export", *_CUTTING):
        if getattr(args, name):
            flag = name.replace("_", "-")
            raise UsageError(f"--{flag} needs --episode, --season, --character or --until")
    if not args.warehouse:
        raise UsageError("name a warehouse with --out, or ask for one recap, as with --episode")
    warehouse = open_warehouse(args, job="recap")
    if not args.dry_run:
        return conclude(call(warehouse.recap, args, args.inputs), args)
    estimate = warehouse.estimate("recap", args.inputs, preset=args.preset, settings=_changes(args))
    print(estimate.summary)
    return 0


def _run_for_one(args: argparse.Namespace) -> int:
    import narrspark.own_process  # noqa: F401
    from narrspark.api.one_recap import one_recap
    from narrspark.api.running import job_settings
    from narrspark.cli.tour import print_recap
    from narrspark.recap.focus import Focus
    from narrspark.recap.settings import PRESETS

    if args.dry_run:
        raise UsageError("--dry-run counts a whole series' requests; drop it for one recap")
    settings, _ = job_settings(PRESETS, args.preset, _changes(args))
    focus = Focus(**{name: getattr(args, name) for name in _FOCUS})
    cutting = {name: getattr(args, name) for name in _CUTTING}
    recap = call(one_recap, args, args.inputs, focus, settings, cutting, print_notice)
    if args.json:
        print(*map(json.dumps, sorted(recap.picks, key=itemgetter("rank"))), sep="\n")
    elif not args.export:
        print(printable(f"{recap.series_id} {recap.episode_id}"))
        print_recap(recap)
    return 0


def _changes(args: argparse.Namespace) -> dict[str, object]:
    from narrspark.api.running import changes_in
    from narrspark.api.series import budget_flags

    return changes_in(args.config, args.settings) | call(budget_flags, args)

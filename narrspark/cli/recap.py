"""narrspark recap"""

import argparse
import sys

from narrspark.cli.options import add_job_arguments

HELP = 'Pick a "previously on" recap for every episode of a series.'
EXAMPLE = "narrspark recap shows/low_water --out wh --sentences 8 --seconds 45"
PRESET_NAMES = ("paper", "default")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        metavar="SERIES",
        nargs="+",
        help="a folder with any of transcripts/, subtitles/ and synopses/, or a folder of them",
    )
    budget = parser.add_argument_group("budget", "Each one given applies. With none: 10 sentences.")
    budget.add_argument("--sentences", metavar="K", type=int, help="most sentences in a recap")
    budget.add_argument("--words", metavar="N", type=int, help="most words in a recap")
    budget.add_argument("--seconds", metavar="S", type=float, help="longest running time")
    parser.add_argument(
        "--no-lookahead",
        action="store_true",
        help="never read the episode being opened, and also recap the one after the last",
    )
    add_job_arguments(parser, PRESET_NAMES)


def run(args: argparse.Namespace, *, embed_only: bool = False) -> int:
    from narrspark.cli.jobs import check_warehouse, conclude, job_settings, running_job
    from narrspark.encoders.sentences import prepare
    from narrspark.errors import UsageError
    from narrspark.recap.series import budget_flags
    from narrspark.recap.settings import PRESETS
    from narrspark.sources.series import find_series
    from narrspark.spark.series_job import SeriesJob

    budget = {name: getattr(args, name, None) for name in ("sentences", "words", "seconds")}
    flags = budget_flags(**budget, lookahead=not getattr(args, "no_lookahead", False))
    settings, run_settings = job_settings(args, PRESETS, flags)
    if embed_only and not settings.embeds:
        raise UsageError("these settings use no embeddings; only --preset paper does")
    check_warehouse(args)
    sources, unlisted = find_series(args.inputs)
    if sources and settings.embeds:
        prepare(settings.encoder)
    with running_job(args, "embed" if embed_only else "recap", settings, run_settings) as job:
        SeriesJob(job, settings, embed_only=embed_only).run(sources, unlisted)
    for source in (episode for series in sources for episode in series.episodes):
        for warning in source.warnings:
            print(f"warning: {source.series_id}: {warning}", file=sys.stderr)
    counts = job.counts
    done = counts["embedded" if embed_only else "done"]
    unchanged = counts["done"] + counts["unchanged"] - done
    verb = "embedded" if embed_only else "recapped"
    return conclude(job, args, f"Episodes: {done:,} {verb}, {unchanged:,} unchanged")

"""narrspark align"""

import argparse

from narrspark.cli.options import add_job_arguments

HELP = "Link summary sentences to scenes, for a collection of films."
EXAMPLE = "narrspark align films/ --out wh --preset fast"
PRESET_NAMES = ("paper", "fast", "default", "accurate")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="+",
        help="a film's folder, a folder of them, a ScriptBase checkout or a manifest",
    )
    parser.add_argument("--collection", metavar="NAME", help="put NAME/ before each movie_id")
    add_job_arguments(parser, PRESET_NAMES)


def run(args: argparse.Namespace, *, embed_only: bool = False) -> int:
    from narrspark.alignment.film import prepare
    from narrspark.alignment.settings import PRESETS
    from narrspark.cli.jobs import check_warehouse, conclude, job_settings, print_some, running_job
    from narrspark.sources.films import find_films
    from narrspark.spark.film_job import FilmJob

    settings, run_settings = job_settings(args, PRESETS)
    check_warehouse(args)
    sources, unlisted = find_films(args.inputs, collection=args.collection, limits=settings.limits)
    if sources:
        prepare(settings)
    with running_job(args, "embed" if embed_only else "align", settings, run_settings) as job:
        films = FilmJob(job, settings, embed_only=embed_only)
        films.run(sources, unlisted)
    counts = job.counts
    if embed_only:
        stored = counts["done"] - counts["embedded"] + counts["unchanged"]
        return conclude(job, args, f"Films: {counts['embedded']:,} embedded, {stored:,} unchanged")
    advice = "--collection keeps namesakes apart"
    print_some(
        [
            f"{name} replaces the film from {path}; {advice}"
            for name, path in films.displaced.items()
        ]
    )
    aligned = f"{counts['done']:,} aligned with {counts['links']:,} links"
    return conclude(job, args, f"Films: {aligned}, {counts['unchanged']:,} unchanged")

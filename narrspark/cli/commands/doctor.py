"""narrspark doctor"""

import argparse
import os

HELP = "Check Java, versions, jars, models and GPU, and say how to mend what is wrong."
EXAMPLE = "narrspark doctor --fetch delta models"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fetch",
        nargs="+",
        choices=("delta", "s3", "models"),
        default=[],
        help="first download Delta's jars or the presets' models, into $NARRSPARK_JARS and "
        "$NARRSPARK_MODELS if those are set; s3 needs nothing",
    )


def run(args: argparse.Namespace) -> int:
    from narrspark.cli.checks import all_checks

    if "delta" in args.fetch:
        from narrspark.spark.jars import DELTA, fetch_jars

        fetch_jars(DELTA, {})
    if "models" in args.fetch:
        _fetch_models()
    failed = False
    for finding in all_checks():
        print(f"{finding.status:<5}{finding.subject:<10}{finding.text}", flush=True)
        failed |= finding.status == "FAIL"
    return int(failed)


def _fetch_models() -> None:
    from narrspark.cli.commands.fetch import preset_models
    from narrspark.encoders.fetching import fetch_models
    from narrspark.encoders.models import FOLDER_VARIABLE, resolve

    if folder := os.environ.get(FOLDER_VARIABLE):
        fetch_models(preset_models(), folder)
        return
    for model in preset_models():
        resolve(model if isinstance(model, str) else model.model)

"""narrspark doctor"""

import argparse

HELP = "Check Java, versions, jars, models and GPU, and say how to mend what is wrong."
EXAMPLE = "narrspark doctor --fetch delta models"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fetch",
        nargs="+",
        choices=("delta", "s3", "models"),
        default=[],
        help="first download these jars or the presets' models, into $NARRSPARK_JARS and "
        "$NARRSPARK_MODELS if those are set",
    )


def run(args: argparse.Namespace) -> int:
    from narrspark.cli.checks import all_checks, fetch

    for name in args.fetch:
        fetch(name)
    failed = False
    for finding in all_checks():
        print(f"{finding.status:<5}{finding.subject:<10}{finding.text}", flush=True)
        failed |= finding.status == "FAIL"
    return int(failed)

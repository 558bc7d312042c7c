"""What a job, and each notice, prints."""

import argparse
import sys
from collections.abc import Sequence

from narrspark.api.results import Run
from narrspark.output.cells import printable
from narrspark.records import Notice

_NOTICES_SHOWN = 20
_CAVEATS = {
    "without_summary": "without a summary",
    "with_warnings": "with warnings",
    "unanswered": "without the language model's answer",
}


def conclude(run: Run, args: argparse.Namespace) -> int:
    """Print a job's notices, rejections and summary, and give the exit status.

    A run that counted nothing as "done" or "unchanged" has failed.
    """
    from narrspark.pipeline.asking import tokens_counted

    counts = run.counts
    print_some(sorted(run.notices, key=lambda notice: notice.level == "note"))
    rejected = [f"rejected {rejection.path}: {rejection.reason}" for rejection in run.rejections]
    print_some(rejected, rest=", all in the table `rejections`")
    print(f"{run.summary}, in {run.seconds:.0f} s.")
    if caveats := [f"{counts[name]:,} {text}" for name, text in _CAVEATS.items() if counts[name]]:
        print(f"Among them: {', '.join(caveats)}.")
    if tokens := tokens_counted(counts):
        print(tokens)
    print(f"Warehouse: {args.warehouse} ({run.table_format})")
    return int(not counts["done"] + counts["unchanged"] or (args.strict and not run.is_complete))


def print_some(notices: Sequence[Notice | str], *, rest: str = "") -> None:
    """The first of what may be thousands of notices, on stderr."""
    for notice in notices[:_NOTICES_SHOWN]:
        print_notice(notice)
    if len(notices) > _NOTICES_SHOWN:
        print(f"and {len(notices) - _NOTICES_SHOWN:,} more{rest}", file=sys.stderr)


def print_notice(notice: Notice | str) -> None:
    print(printable(str(notice)), file=sys.stderr)

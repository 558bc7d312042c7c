"""narrspark import"""

import argparse

from narrspark.cli.options import add_settings, add_spark_arguments, call, open_warehouse
from narrspark.cli.runs import print_some

HELP = "Take in a person's corrections or edited recaps, or a language model's answers."
EXAMPLE = "narrspark import wh corrections corrections.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("warehouse", metavar="WAREHOUSE")
    parser.add_argument("kind", choices=("corrections", "recaps", "answers"))
    parser.add_argument(
        "file",
        metavar="FILE",
        help="verdicts in CSV; recaps in CSV or OTIO; or a batch's output",
    )
    parser.add_argument(
        "--strict",
        action="store_true",
        help="exit with 1 on any line not taken, or that fits no text",
    )
    add_settings(parser)
    add_spark_arguments(parser)


def run(args: argparse.Namespace) -> int:
    done = call(open_warehouse(args).import_, args, args.kind, args.file)
    from narrspark.pipeline.asking import tokens_counted

    counts, problems = done.counts, done.problems
    place = "clip" if args.file.lower().endswith(".otio") else "line"
    print_some([f"not taken: {args.file}, {place} {n}: {why}" for n, why in problems.items()])
    print_some([f"rejected {r.title_id}: {r.reason}" for r in done.rejections])
    print_some([n for n in done.notices if n.level == "warning" or n.code == "other_links_changed"])
    print(f"{done.summary}.")
    if tokens := tokens_counted(counts):
        print(tokens)
    if counts["overruled"]:
        print(f"Left out, as a newer decision is stored: {counts['overruled']:,}.")
    if counts["other_links_added"] or counts["other_links_dropped"]:
        print(
            f"Neighbouring links changed too: {counts['other_links_added']:,} added, "
            f"{counts['other_links_dropped']:,} dropped."
        )
    is_incomplete = problems or counts["unplaced_corrections"]
    is_useless = problems and not counts["imported"] + counts["overruled"] + counts["unchanged"]
    return int(bool(done.rejections or is_useless or (args.strict and is_incomplete)))

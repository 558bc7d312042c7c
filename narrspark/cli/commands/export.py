"""narrspark export"""

import argparse

from narrspark.cli.options import add_assignments, add_media_arguments, open_warehouse
from narrspark.cli.runs import print_notice
from narrspark.exports.kinds import KINDS_OF_OPTION, SUFFIXES
from narrspark.records import Notice

HELP = "Write training pairs, labels, recaps, videos, a model's requests or a catalog to files."
EXAMPLE = "narrspark export wh pairs --out pairs.parquet --min-confidence 0.8 --splits 80,10,10"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("warehouse", metavar="WAREHOUSE")
    parser.add_argument("kind", metavar="KIND", choices=SUFFIXES, help=", ".join(SUFFIXES))
    formats = "; ".join(f"{kind}: {' '.join(s) or 'a folder'}" for kind, s in SUFFIXES.items())
    parser.add_argument("--out", metavar="PATH", required=True, help=formats)
    only = parser.add_argument_group("what to export").add_argument
    only("--film", metavar="NAME", action="append", help="only this id or title; may be repeated")
    only("--series", metavar="ID", help="only this series")
    only("--episode", metavar="ID", help="only this episode, or the recap that opens it")
    only("--min-confidence", metavar="P", help="drop links below P, 0 to 1")
    pairs = parser.add_argument_group("pairs").add_argument
    pairs(
        "--splits",
        metavar="TRAIN,VALIDATION,TEST",
        help="add a split column, by film or episode, with drafts together (also for salience)",
    )
    pairs("--no-text", action="store_true", help="ids and line numbers only")
    pairs("--negatives", metavar="N", help="hard negatives a row (default: 3)")
    pairs(
        "--max-tokens",
        metavar="N",
        help="the window that a passage and its sentence must fit (default: 512)",
    )
    pairs("--tokenizer", metavar="MODEL", help="count with this model's, or with a tokenizer.json")
    cutting = parser.add_argument_group("recaps and video")
    add_media_arguments(cutting)
    cuts = cutting.add_argument
    cuts("--fps", help="the frame rate (default: the videos', or else 24)")
    cuts(
        "--handles",
        metavar="SECONDS",
        help="added to both ends of a clip (default: 0.2 in a video, else 0). "
        "With 0, no cut is moved onto a change of shot",
    )
    cuts(
        "--cut",
        choices=("recap", "story"),
        help="default: the story of a --film, or of an --episode that has one; else recaps",
    )
    asking = parser.add_argument_group("requests")
    asking.add_argument("--again", action="store_true", help="include those that have an answer")
    asking.add_argument("--config", metavar="FILE.toml", help="a file with an [llm] table")
    add_assignments(asking, "--set", "settings", "one setting under llm.")


def run(args: argparse.Namespace) -> int:
    options = {name: getattr(args, name) for name in KINDS_OF_OPTION}
    exported = open_warehouse(args, tell=_tell).export(args.kind, args.out, **options)
    if args.kind != "video":
        print(f"Wrote {exported.paths[0]} ({exported.summary})")
    return int(bool(exported.failures))


def _tell(notice: Notice) -> None:
    """Videos take long, so each is named as it is done."""
    if notice.code == "wrote":
        print(notice.text, flush=True)
    else:
        print_notice(notice)

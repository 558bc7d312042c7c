"""narrspark search"""

import argparse
import json
import shutil
import sys
import textwrap
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from narrspark.cli.options import call, open_warehouse
from narrspark.output.cells import printable

if TYPE_CHECKING:
    from narrspark.retrieval.searching import Hit

HELP = "Find scenes by meaning, across films and episodes."
EXAMPLE = 'narrspark search wh "two people fall in love" --limit 5'

_INDENT = " " * 6
_WIDEST = 100
_NARROWEST = 40
_LINES_A_TEXT = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("warehouse", metavar="WAREHOUSE")
    parser.add_argument("text", metavar="TEXT", help="what happens, in your own words")
    repeated = partial(parser.add_argument, metavar="NAME", action="append", default=[])
    repeated("--film", dest="films", help="only this id or title; may be repeated")
    repeated("--series", help="only this series; may be repeated")
    parser.add_argument("--character", metavar="NAME", help="only scenes in which NAME speaks")
    parser.add_argument("--limit", metavar="N", type=int, default=10, help="default: 10")
    parser.add_argument(
        "--weak", action="store_true", help="list the nearest scenes even if none matches well"
    )
    parser.add_argument("--output", choices=("table", "jsonl"), default="table")


def run(args: argparse.Namespace) -> int:
    hits = call(open_warehouse(args).search, args, args.text, weak=True)
    if not hits:
        print("No scene matches.", file=sys.stderr)
    elif hits[0].weak:
        advice = "These are the nearest." if args.weak else "--weak lists the nearest."
        print(f"No scene matches well. {advice}", file=sys.stderr)
    for hit in hits:
        if args.weak or not hit.weak:
            print(json.dumps(asdict(hit)) if args.output == "jsonl" else _entry(hit))
    return 0


def _entry(hit: "Hit") -> str:
    from narrspark.text.times import clock

    story = hit.movie_id or f"{hit.series_id} {hit.episode_id}"
    place = f"{story}, scene {hit.scene_index}, lines {hit.start_line}-{hit.end_line}"
    if hit.start_ms is not None and hit.end_ms is not None:
        place += f", {clock(hit.start_ms)}-{clock(hit.end_ms)}"
    texts = [f"Summary: {sentence}" for sentence in hit.sentences[:1]]
    texts.append(f"Script:  {hit.excerpt.removeprefix(hit.heading or '').strip()}")
    first = printable(f"{hit.score:.2f}  {place}  {hit.heading or ''}").rstrip()
    return "\n".join([first, *map(_wrapped, texts), ""])


def _wrapped(text: str) -> str:
    return textwrap.fill(
        printable(text.replace("\n", " / ")),
        width=max(_NARROWEST, min(_WIDEST, shutil.get_terminal_size().columns)),
        initial_indent=_INDENT,
        subsequent_indent=_INDENT + " " * len("Summary: "),
        max_lines=_LINES_A_TEXT,
        placeholder=" ...",
    )

"""narrspark export"""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from narrspark.errors import UsageError

if TYPE_CHECKING:
    from narrspark.warehouse.reader import Snapshot
    from narrspark.warehouse.stories import StoredStory

HELP = "Write training pairs, salience labels, AligNarr's JSON or recaps to files."
EXAMPLE = "narrspark export wh pairs --out pairs.parquet --min-confidence 0.8 --splits 80,10,10"

_SUFFIXES = {
    "pairs": (".jsonl", ".parquet", ".csv"),
    "salience": (".jsonl", ".parquet"),
    "alignarr": (),
    "recaps": (".md", ".srt", ".otio"),
}
_KINDS_OF_OPTION = {
    "film": ("pairs", "salience", "alignarr"),
    "min_confidence": ("pairs", "salience", "alignarr"),
    "splits": ("pairs", "salience"),
    "no_text": ("pairs",),
    "series": ("recaps",),
    "episode": ("recaps",),
    "fps": ("recaps",),
}
_DEFAULT_FPS = Fraction(24)
_NTSC_RATES = {"23.976": "24000/1001", "29.97": "30000/1001", "59.94": "60000/1001"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("warehouse", metavar="WAREHOUSE")
    parser.add_argument("kind", metavar="KIND", choices=_SUFFIXES, help=", ".join(_SUFFIXES))
    formats = "; ".join(f"{kind}: {' '.join(s) or 'a folder'}" for kind, s in _SUFFIXES.items())
    parser.add_argument("--out", metavar="PATH", required=True, help=formats)
    films = parser.add_argument_group("pairs, salience and alignarr").add_argument
    films("--film", metavar="NAME", action="append", help="only this id or title; may be repeated")
    films("--min-confidence", metavar="P", type=_probability, help="drop links below P, 0 to 1")
    films(
        "--splits",
        metavar="TRAIN,VALIDATION,TEST",
        type=_shares,
        help="add a split column, by film and with drafts together (not for alignarr)",
    )
    films("--no-text", action="store_const", const=True, help="pairs as ids and line numbers only")
    recaps = parser.add_argument_group("recaps").add_argument
    recaps("--series", metavar="ID", help="only this series")
    recaps("--episode", metavar="ID", help="only the recap that opens this episode")
    recaps("--fps", type=_frame_rate, help=f"the edit list's frame rate (default: {_DEFAULT_FPS})")


def run(args: argparse.Namespace) -> int:
    from narrspark.output.files import local_output
    from narrspark.warehouse.reader import open_warehouse

    _check_options(args)
    out = local_output(args.out, warehouse=args.warehouse)
    export = _export_recaps if args.kind == "recaps" else _export_films
    written = export(open_warehouse(args.warehouse), out, args)
    print(f"Wrote {out} ({written})")
    return 0


def _check_options(args: argparse.Namespace) -> None:
    suffixes = _SUFFIXES[args.kind]
    if suffixes and Path(args.out).suffix.lower() not in suffixes:
        raise UsageError(f"{args.out}: for {args.kind}, end the name in {' or '.join(suffixes)}")
    for option, kinds in _KINDS_OF_OPTION.items():
        if getattr(args, option) is not None and args.kind not in kinds:
            raise UsageError(f"--{option.replace('_', '-')} does not apply to {args.kind}")


def _export_films(snapshot: "Snapshot", out: Path, args: argparse.Namespace) -> str:
    from narrspark.exports.alignarr import export_alignarr
    from narrspark.exports.training import export_pairs, export_salience
    from narrspark.warehouse.stories import choose_films, stored_films

    movie_ids = choose_films(snapshot, args.film or ())
    films = _confident(stored_films(snapshot, movie_ids), args.min_confidence or 0)
    if args.kind == "alignarr":
        return f"films: {export_alignarr(films, out)}"
    splits = _split(stored_films(snapshot, movie_ids), args.splits) if args.splits else None
    if args.kind == "salience":
        return f"films: {export_salience(films, out, splits=splits)}"
    return f"pairs: {export_pairs(films, out, text=not args.no_text, splits=splits)}"


def _confident(films: Iterator["StoredStory"], least: float) -> Iterator["StoredStory"]:
    for film in films:
        yield replace(film, links=[k for k in film.links if (k["confidence"] or 0) >= least])


def _split(films: Iterator["StoredStory"], shares: list[float]) -> dict[str, str]:
    from narrspark.exports.splits import SPLITS, assign_splits

    splits = assign_splits(films, shares)
    sizes = Counter(splits.values())
    print("Films by split:", ", ".join(f"{name} {sizes[name]}" for name in SPLITS), file=sys.stderr)
    return splits


def _export_recaps(snapshot: "Snapshot", out: Path, args: argparse.Namespace) -> str:
    from narrspark.exports.recaps import chosen_recaps, export_recaps

    fps = args.fps or _DEFAULT_FPS
    episodes = chosen_recaps(snapshot, series_id=args.series, episode_id=args.episode)
    written = export_recaps(episodes, out, fps=fps)
    if written.untimed:
        print(f"Picks left out, as they have no times: {written.untimed}", file=sys.stderr)
    rate = f", frame rate: {float(fps):.5g}" if out.suffix.lower() == ".otio" else ""
    return f"picks: {written.picks}{rate}"


def _number(text: str) -> float:
    """NaN, which fails every comparison, for what is not a finite number."""
    try:
        return float(Fraction(text))
    except (ValueError, ArithmeticError):
        return math.nan


def _probability(text: str) -> float:
    if not 0 <= _number(text) <= 1:
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 1, not {text!r}")
    return _number(text)


def _shares(text: str) -> list[float]:
    shares = [_number(part) for part in text.split(",")]
    if len(shares) != 3 or not all(share >= 0 for share in shares) or not any(shares):
        raise argparse.ArgumentTypeError(f"expected three shares such as 80,10,10, not {text!r}")
    return shares


def _frame_rate(text: str) -> Fraction:
    if not _number(text) >= 1:
        raise argparse.ArgumentTypeError(f"expected a rate such as 25 or 23.976, not {text!r}")
    return Fraction(_NTSC_RATES.get(text, text))

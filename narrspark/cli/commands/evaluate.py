"""`narrspark evaluate`: a warehouse's links or recaps against labels."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from narrspark.errors import UsageError

if TYPE_CHECKING:
    from narrspark.warehouse.reader import Snapshot

HELP = "Score a warehouse's links, or its recaps, against labels."
EXAMPLE = "narrspark evaluate wh --gold labels/gold"

_OVERALL = "overall"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("warehouse", metavar="WAREHOUSE")
    parser.add_argument(
        "--gold",
        metavar="PATH",
        required=True,
        help="link labels, as a JSON file or a folder of them; or recap labels, as .jsonl",
    )
    add_scope(parser)
    parser.add_argument("--output", choices=("table", "json"), default="table")


def add_scope(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--collection", metavar="NAME", help="the labelled films' collection")
    either.add_argument("--series", metavar="ID", help="the series that the labels describe")


def scope(args: argparse.Namespace) -> str | None:
    return args.collection or args.series or None


def run(args: argparse.Namespace) -> int:
    from narrspark.warehouse.reader import open_warehouse

    of_recaps = Path(args.gold).suffix.lower() == ".jsonl"
    if args.collection and of_recaps:
        raise UsageError("--collection needs link labels, but --gold is a .jsonl file")
    (_print_recaps if of_recaps else _print_links)(open_warehouse(args.warehouse), args)
    return 0


def _print_links(snapshot: "Snapshot", args: argparse.Namespace) -> None:
    from narrspark.evaluation.link_scores import score_links
    from narrspark.evaluation.links import read_labels
    from narrspark.evaluation.stored_links import tally_warehouse

    tallies, warnings = tally_warehouse(snapshot, read_labels(args.gold), within=scope(args))
    for warning in warnings:
        print(f"narrspark: warning: {warning}", file=sys.stderr)

    def figures(movie_ids: list[str]) -> dict[str, float]:
        films = [tallies[movie_id] for movie_id in movie_ids]
        return asdict(score_links(films)) | {
            "links": sum(film.predicted for film in films),
            "gold_links": sum(film.gold for film in films),
        }

    by_film = {movie_id: figures([movie_id]) for movie_id in tallies}
    overall = figures(list(tallies))
    if args.output == "json":
        print(json.dumps({_OVERALL: overall, "films": by_film}, indent=2))
    else:
        print_table("film", [*by_film.items(), (_OVERALL, overall)])


def _print_recaps(snapshot: "Snapshot", args: argparse.Namespace) -> None:
    from narrspark.evaluation.recaps import evaluate_recaps

    figures = evaluate_recaps(snapshot, args.gold, args.series)
    if args.output == "json":
        print(json.dumps(figures, indent=2))
    else:
        print_table("measure", [(name, {"value": value}) for name, value in figures.items()])


def print_table(subject: str, rows: list[tuple[str, dict[str, float]]]) -> None:
    from narrspark.output.cells import printable

    def shown(value: float) -> str:
        return f"{value:.3f}" if isinstance(value, float) else str(value)

    lines = [[subject, *rows[0][1]]]
    lines += [[printable(name), *map(shown, values.values())] for name, values in rows]
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        print(name.ljust(first), *map(str.rjust, cells, others), sep="  ")

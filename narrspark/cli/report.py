"""narrspark report"""

import argparse
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from narrspark.report.film_page import Pairs
    from narrspark.warehouse.reader import Snapshot

HELP = "Write pages that show each film's links and each episode's recap."
EXAMPLE = "narrspark report wh --out report --gold labels"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("warehouse", metavar="WAREHOUSE")
    parser.add_argument("--out", metavar="DIR", required=True, help="the folder for index.html")
    parser.add_argument(
        "--gold", metavar="PATH", help="links to compare with: AligNarr's JSON, or a folder of it"
    )


def run(args: argparse.Namespace) -> int:
    from narrspark.output.files import local_output
    from narrspark.report.site import write_report
    from narrspark.warehouse.reader import open_warehouse

    out = local_output(args.out, warehouse=args.warehouse)
    snapshot = open_warehouse(args.warehouse)
    gold = _gold_links(args.gold, snapshot) if args.gold else None
    print(write_report(snapshot, out, gold=gold))
    return 0


def _gold_links(path: str, snapshot: "Snapshot") -> dict[str, "Pairs"]:
    from narrspark.evaluation.links import read_gold

    gold = read_gold(path)
    links: dict[str, Pairs] = {}
    for movie in snapshot.rows("movies", ["movie_id", "scene_count", "sentence_count"]):
        movie_id, *sizes = movie.values()
        if labels := gold.get(movie_id) or gold.get(movie_id.rpartition("/")[2]):
            links[movie_id] = labels.links
            if sizes != [labels.scene_count, labels.sentence_count]:
                _warn(f"the labels of {movie_id!r} count other numbers of scenes or sentences")
    if not links:
        _warn(f"no labels in {path} are for a film of this warehouse")
    return links


def _warn(message: str) -> None:
    print(f"narrspark: warning: {message}", file=sys.stderr)

"""Recall at 5 of scene search beside BM25, with the gold films' summary sentences as queries.

The warehouse holds no links, so a query cannot find itself: scenes are found by their own text.
"""

import tempfile

import numpy as np
from rank_bm25 import BM25Okapi

from benchmarks.gold_films import data_folder
from narrspark.alignment.settings import PRESETS
from narrspark.evaluation.links import read_gold
from narrspark.retrieval.ranking import search
from narrspark.text.tokens import stems
from narrspark.warehouse.reader import open_warehouse
from tests.stories import aligned, merged
from tests.warehouses import write_warehouse

TOP = 5
RESAMPLES = 2000


def queries(rows, gold):
    """Yield (movie_id, text, gold scenes) for each sentence that has a gold scene."""
    for row in rows["summary_sentences"]:
        movie_id, index = row["movie_id"], row["sentence_index"]
        scenes = {(movie_id, i) for i, j in gold[movie_id].links if j == index}
        if scenes:
            yield movie_id, row["text"], scenes


def bm25_ranker(scenes):
    index = BM25Okapi([stems(scene["text"]) for scene in scenes])
    keys = [(scene["movie_id"], scene["scene_index"]) for scene in scenes]
    return lambda text: index.get_top_n(stems(text), keys, TOP)


def search_ranker(snapshot, films):
    return lambda text: [
        (hit.movie_id, hit.scene_index) for hit in search(snapshot, text, films=films, limit=TOP)
    ]


def recalls(asked, ranker_of):
    """The share of each query's gold scenes that are in its top five, by film."""
    by_film = {}
    for movie_id, text, scenes in asked:
        found = scenes.intersection(ranker_of[movie_id](text))
        by_film.setdefault(movie_id, []).append(len(found) / len(scenes))
    return by_film


def print_comparison(scope, ours, theirs):
    sums = np.array([(sum(ours[f]), sum(theirs[f]), len(ours[f])) for f in ours])
    draws = sums[np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))].sum(1)
    low, high = np.percentile((draws[:, 0] - draws[:, 1]) / draws[:, 2], [2.5, 97.5])
    found, baseline, count = sums.sum(axis=0)
    print(
        f"{scope}: search {found / count:.3f}, BM25 {baseline / count:.3f}, "
        f"lead {low:+.3f} to {high:+.3f} (95%, resampling films)"
    )


def compare(rows, gold, folder):
    asked = list(queries(rows, gold))
    snapshot = open_warehouse(write_warehouse(folder, rows | {"alignments": []}))
    print(f"Recall at {TOP}: {len(asked)} queries, {len(rows['scenes'])} scenes")
    print_comparison(
        "all films",
        recalls(asked, dict.fromkeys(gold, search_ranker(snapshot, ()))),
        recalls(asked, dict.fromkeys(gold, bm25_ranker(rows["scenes"]))),
    )
    scenes_of = {film: [s for s in rows["scenes"] if s["movie_id"] == film] for film in gold}
    print_comparison(
        "its own film",
        recalls(asked, {film: search_ranker(snapshot, [film]) for film in gold}),
        recalls(asked, {film: bm25_ranker(scenes_of[film]) for film in gold}),
    )


def main():
    data = data_folder()
    rows = merged(*aligned(data / "films/gold", PRESETS["default"]))
    with tempfile.TemporaryDirectory() as folder:
        compare(rows, read_gold(data / "labels/gold"), folder)


if __name__ == "__main__":
    main()

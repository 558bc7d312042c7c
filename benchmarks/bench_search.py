"""Search's recall beside BM25, its verdict on absent things, and its cost on many films.

Recall is measured without links, so that a query cannot find itself among the summaries.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path
from statistics import fmean, median

from rank_bm25 import BM25Okapi

from benchmarks.gold_films import data_folder
from narrspark.cli.main import main as command
from narrspark.evaluation.links import read_labels
from narrspark.retrieval.searching import search
from narrspark.text.tokens import stems
from narrspark.warehouse.reader import open_warehouse
from narrspark.warehouse.stories import stored_episodes, stored_films
from narrspark.warehouse.tables import TABLES
from tests.warehouses import table, write_warehouse

TOP = 5
QUERIES = tomllib.loads(Path(__file__).with_name("search_queries.toml").read_text())
PRESENT = [text for texts in QUERIES["present"].values() for text in texts]
FILM_TABLES = ("movies", "scenes", "summary_sentences", "entities", "alignments", "embeddings")


def built(folder, name, inputs, *verbs):
    if not (folder / name).exists():
        for verb in verbs:
            command([verb, str(data_folder() / inputs), "--out", str(folder / name)])
    return folder / name


def without_links(warehouse, scratch):
    rows = {name: table(warehouse, name) for name in TABLES if not name.endswith("alignments")}
    return write_warehouse(scratch / f"{warehouse.name} without links", rows)


def film_queries(stories):
    """(story, sentence, indexes of its true scenes) for each sentence that has any."""
    gold = read_labels(data_folder() / "labels/gold")
    for story in stories:
        for index, sentence in enumerate(story.sentences):
            if scenes := {i for i, j in gold[story.story_id].links if j == index}:
                yield story, sentence["text"], scenes


def episode_queries(stories):
    for story in stories:
        path = data_folder() / f"labels/friends/{story.head['episode_id']}.json"
        middles = [(scene["start_line"] + scene["end_line"]) / 2 for scene in story.scenes]
        for label in json.loads(path.read_text()) if path.exists() else ():
            spans = label["sure"]
            if scenes := {i for i, at in enumerate(middles) for a, b in spans if a <= at <= b}:
                yield story, label["sentence"], scenes


def print_recall(name, warehouse, stories, queries, *, own_film=False):
    """A query that is told that nothing matches finds nothing."""
    keys = [(story.head["title"], i) for story in stories for i in range(len(story.scenes))]
    bm25 = BM25Okapi([stems(scene["text"]) for story in stories for scene in story.scenes])
    ours, theirs, told = [], [], []
    for story, text, indexes in queries:
        true = {(story.head["title"], index) for index in indexes}
        hits = search(warehouse, text, films=[story.story_id] * own_film, limit=TOP)
        ours.append(len(true & {(hit.title, hit.scene_index) for hit in hits}) / len(true))
        told.append(not hits)
        if not own_film:
            theirs.append(len(true & set(bm25.get_top_n(stems(text), keys, TOP))) / len(true))
    baseline = f", BM25 {fmean(theirs):.3f}" if theirs else ""
    print(f"{name}: recall at {TOP} {fmean(ours):.3f}{baseline}; told so {sum(told)}/{len(told)}")


def print_told(name, warehouse, **queries):
    counts = (
        f"{kind} {sum(not search(warehouse, text, limit=1) for text in texts)}/{len(texts)}"
        for kind, texts in queries.items()
    )
    print(f"{name}, told that nothing matches:", ", ".join(counts))


def print_long(name, warehouse, films):
    """Runs of four summary sentences, among all films and among all but their own."""
    present, absent = [], []
    for film in films:
        others = [other.story_id for other in films if other is not film]
        sentences = [sentence["text"] for sentence in film.sentences]
        for start in range(0, len(sentences) - 3, 6):
            text = " ".join(sentences[start : start + 4])
            present.append(not search(warehouse, text, limit=1))
            absent.append(not search(warehouse, text, films=others, limit=1))
    told = f"present {sum(present)}/{len(present)}, absent {sum(absent)}/{len(absent)}"
    print(f"{name}, long queries told that nothing matches: {told}")


def quality(folder, scratch):
    absent = QUERIES["absent_held_out"]
    for name, verbs in (("aligned", ["align"]), ("embedded", ["align", "embed"])):
        warehouse = built(folder, name, "films/gold", *verbs)
        bare, films = without_links(warehouse, scratch), [*stored_films(open_warehouse(warehouse))]
        print_recall(f"{name} films", bare, films, film_queries(films))
        print_recall(f"{name}, own film", bare, films, film_queries(films), own_film=True)
        print_long(f"{name} films", bare, films)
        print_told(f"{name} films", warehouse, absent=absent, present=PRESENT)
    warehouse = built(folder, "episodes", "series/friends", "align")
    episodes = list(stored_episodes(open_warehouse(warehouse)))
    bare = without_links(warehouse, scratch)
    print_recall(f"{len(episodes)} episodes", bare, episodes, episode_queries(episodes))
    print_told("episodes", warehouse, absent=absent)


def command_seconds(warehouse, text):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    arguments = [sys.executable, "-m", "narrspark", "search", warehouse, text]
    subprocess.run(arguments, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def call_seconds(warehouse, text):
    start = time.process_time()
    search(warehouse, text)
    return time.process_time() - start


def speed(folder, scratch, count):
    """The gold films, under as many ids as it takes."""
    source = built(folder, "aligned", "films/gold", "align")
    rows = {name: table(source, name) for name in FILM_TABLES}
    for size in (10, count):
        warehouse = scratch / f"{size} films"
        for first in range(0, size // 10, 10):
            copies = {
                name: [
                    row | {TABLES[name].key: f"{row[TABLES[name].key]} {copy}"}
                    for copy in range(first, min(first + 10, size // 10))
                    for row in own
                ]
                for name, own in rows.items()
            }
            write_warehouse(warehouse, copies, "delta")
        indexing = call_seconds(warehouse, PRESENT[0])
        call = median(call_seconds(warehouse, text) for text in PRESENT[::4])
        whole = median(command_seconds(warehouse, text) for text in PRESENT[:3])
        print(f"{size} films, CPU s: first {indexing:.1f}, command {whole:.2f}, call {call:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed", metavar="FILMS", type=int, help="time queries instead")
    parser.add_argument("--keep", metavar="FOLDER", type=Path, help="reuse warehouses from here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if args.speed:
            speed(args.keep or scratch, scratch, args.speed)
        else:
            quality(args.keep or scratch, scratch)


if __name__ == "__main__":
    main()

"""The demo's results, laid out for reading in a terminal."""

import textwrap
from collections import defaultdict
from operator import itemgetter

from narrspark.output.cells import printable
from narrspark.warehouse.reader import Snapshot

_WIDTH = 100


def print_tour(snapshot: Snapshot) -> None:
    _print_films(snapshot)
    _print_last_recaps(snapshot)
    print()


def _print_films(snapshot: Snapshot) -> None:
    scene, sentence = (
        itemgetter("movie_id", "scene_index"),
        itemgetter("movie_id", "sentence_index"),
    )
    headings = {scene(row): row["heading"] for row in snapshot.rows("scenes")}
    links = defaultdict(list)
    for link in sorted(snapshot.rows("alignments"), key=scene):
        links[sentence(link)].append(link)
    for row in sorted(snapshot.rows("summary_sentences"), key=sentence):
        if row["sentence_index"] == 0:
            _print_title(row["movie_id"])
        _print_wrapped(row["text"], lead=f"{row['sentence_index']:>2}  ")
        for link in links[sentence(row)]:
            where = f"scene {link['scene_index']:<2} {headings[scene(link)] or ''}"
            _print_wrapped(f"{where} ({link['confidence']:.0%})", lead="      -> ")
        if not links[sentence(row)]:
            print("      -> no scene")


def _print_last_recaps(snapshot: Snapshot) -> None:
    picks = list(snapshot.rows("recaps"))
    last_episodes = dict(sorted({(pick["series_id"], pick["episode_id"]) for pick in picks}))
    for series_id, episode_id in last_episodes.items():
        _print_title(f"Previously on {series_id} (before {episode_id})")
        own = [p for p in picks if (p["series_id"], p["episode_id"]) == (series_id, episode_id)]
        for pick in sorted(own, key=itemgetter("clip_index", "start_line", "rank")):
            said = f"{pick['speaker']}: {pick['text']}" if pick["speaker"] else pick["text"]
            _print_wrapped(said, lead=f"{pick['source_episode_id']}  ")


def _print_title(title: str) -> None:
    print(f"\n{printable(title)}\n{'=' * len(title)}")


def _print_wrapped(text: str, *, lead: str) -> None:
    indent = " " * len(lead)
    print(textwrap.fill(printable(text), _WIDTH, initial_indent=lead, subsequent_indent=indent))

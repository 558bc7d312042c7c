"""Model-labelled passages, which teach the encoder and the word vectors.

A strong language model read the 82 corpus films that no figure is measured on. It named the
passages that show each sentence of their summaries, and wrote further sentences about passages.

A row of the file has the film, the passages as ranges of the script's lines with the most telling
first, and then either the summary sentence's index or the written sentence.
"""

import csv
import lzma
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from benchmarks.gold_films import LABELS, SOURCES
from narrspark.alignment.story import Story, read_story
from narrspark.formats.limits import Limits
from narrspark.sources.films import find_films, load_film

PASSAGE_LABELS = LABELS / "passages.csv.xz"


@dataclass(frozen=True)
class Telling:
    """A sentence, and the indices of the passages that show it."""

    text: str
    passages: list[int]
    is_from_summary: bool


def told_films(data) -> list[tuple[Story, list[Telling]]]:
    rows = defaultdict(list)
    with lzma.open(PASSAGE_LABELS, "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            rows[row["film"]].append(row)
    sources = find_films([str(data / SOURCES["raw"][0])], limits=Limits())[0]
    stories = {
        s.movie_id: read_story(load_film(s, Limits())) for s in sources if s.movie_id in rows
    }
    return [(story, _tellings(story, rows[name])) for name, story in stories.items()]


def _tellings(story, rows):
    """Each range goes to the passage whose lines are nearest, in case passages are cut anew."""
    lines = np.array([(passage.start_line, passage.end_line) for passage in story.passages])
    found = []
    for row in rows:
        ranges = [[int(line) for line in each.split("-")] for each in row["lines"].split()]
        passages = [int(np.abs(lines - each).sum(axis=1).argmin()) for each in ranges]
        text = row["written"] or story.sentences.texts[int(row["sentence"])]
        found.append(Telling(text, passages, is_from_summary=not row["written"]))
    return sorted(found, key=lambda telling: telling.passages[0])

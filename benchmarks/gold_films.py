"""The labelled stories, and what the alignment benchmarks share."""

import json
import os
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from narrspark.alignment.stages import decide, score_film
from narrspark.alignment.story import read_story
from narrspark.evaluation.link_scores import score_links, tally
from narrspark.evaluation.links import Gold, as_gold, read_labels
from narrspark.fitting.link_examples import Labelled
from narrspark.formats.episodes.scenes import as_film
from narrspark.formats.limits import Limits
from narrspark.sources.films import find_films, load_film
from narrspark.sources.series import list_series
from narrspark.sources.series_episodes import load_episode

BOOTSTRAP_DRAWS = 2000
# The texts and the labels of each source. Those of "raw" are model-labelled.
SOURCES = {
    "gold": ("films/gold", "labels/gold"),
    "raw": ("films/corpus", "labels/model"),
    "friends": ("series/friends", "labels/friends"),
}
LABELS = Path(__file__).with_name("labels")
# Model-labelled: a strong language model's blind answers to `export requests` for the gold films.
READINGS = LABELS / "gold_readings.json"
# Model-labelled likewise: for each sentence of a synopsis, the seconds that its sure scenes span.
SYNOPSES = LABELS / "buffy_synopses.json"


def data_folder():
    return Path(os.environ.get("NARRSPARK_TEST_DATA") or sys.exit("Set NARRSPARK_TEST_DATA."))


@cache
def labelled(data, source):
    texts, labels = (data / folder for folder in SOURCES[source])
    if source == "friends":
        files = {each.episode_id: each for each in list_series(str(texts)).episodes}
    else:
        files = {each.movie_id: each for each in find_films([str(texts)], limits=Limits())[0]}
    stories = []
    for name, own in read_labels(labels).items():
        if source == "friends":
            film, group = as_film(load_episode(files[name], Limits())), name[:3]
        else:
            film, group = load_film(files[name], Limits()), name
        lines = [(scene.start_line, scene.end_line) for scene in film.scenes]
        gold = as_gold(own, lines, [sentence.text for sentence in film.sentences])
        stories.append(Labelled(name, group, source, film, gold))
    return stories


def buffy(data):
    """Each episode that has all three files, and the same without its transcript."""
    for source in list_series(str(data / "series/buffy")).episodes:
        if {"transcript", "subtitles", "synopsis"} <= source.files.keys():
            files = {kind: file for kind, file in source.files.items() if kind != "transcript"}
            yield source, replace(source, files=files)


def synopses(data):
    """Buffy's labelled synopses, with transcripts and without. Half a scene or span must meet."""

    def meet(scene, start, end):
        shared = min(1000 * end, scene.end_ms) - max(1000 * start, scene.start_ms)
        return 2 * shared >= min(scene.end_ms - scene.start_ms, 1000 * (end - start))

    spans = json.loads(SYNOPSES.read_text())
    for pair in (pair for pair in buffy(data) if pair[0].episode_id in spans):
        for name, source in zip(("buffy", "subtitles"), pair, strict=True):
            film, episode = as_film(load_episode(source, Limits())), source.episode_id
            links = frozenset(
                (i, j)
                for j, own in enumerate(spans[episode])
                for i, scene in enumerate(film.scenes)
                if any(meet(scene, *span) for span in own)
            )
            if links and read_story(film).kind == "synopsis":
                gold = Gold(links, len(film.scenes), len(film.sentences))
                yield Labelled(episode, episode[:3], name, film, gold)


def align(film, settings):
    return decide(score_film(film, settings), settings)


def tally_settings(stories, settings, least=0):
    """With the shipped constants, which were fitted on these very stories."""
    links = (align(story.film, settings).links for story in stories)
    pairs = (
        {(k.scene_index, k.sentence_index) for k in ks if k.confidence >= least} for ks in links
    )
    return [tally(found, story.gold) for found, story in zip(pairs, stories, strict=True)]


def describe(counted):
    """The scores, with a 95% bootstrap interval over stories."""
    draws = np.random.default_rng(0).integers(len(counted), size=(BOOTSTRAP_DRAWS, len(counted)))
    resampled = [score_links([counted[i] for i in draw]).link_f1 for draw in draws]
    scores, (low, high) = score_links(counted), np.percentile(resampled, [2.5, 97.5])
    return (
        f"link F1 {scores.link_f1:.3f} ({low:.2f} to {high:.2f})  "
        f"precision {scores.link_precision:.3f}  recall {scores.link_recall:.3f}  "
        f"two-class F1 {scores.paper_f1:.3f}"
    )

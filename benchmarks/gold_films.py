"""The labelled stories, and what the alignment benchmarks share."""

import os
import sys
from functools import cache
from pathlib import Path

import numpy as np

from narrspark.alignment.stages import decide, score_film
from narrspark.evaluation.link_scores import score_links, tally
from narrspark.evaluation.links import as_gold, read_labels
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

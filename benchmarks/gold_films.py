"""The labelled films, and what the alignment benchmarks share."""

import os
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from narrspark.alignment.film import passages_to_embed
from narrspark.encoders import pairs, sentences
from narrspark.evaluation.link_scores import score_links, tally
from narrspark.evaluation.links import Gold, read_gold
from narrspark.formats.limits import Limits
from narrspark.records import Film
from narrspark.sources.films import find_films, load_film

BOOTSTRAP_DRAWS = 2000


@dataclass(frozen=True, eq=False)
class GoldFilm:
    name: str
    film: Film
    gold: Gold


def data_folder():
    return Path(os.environ.get("NARRSPARK_TEST_DATA") or sys.exit("Set NARRSPARK_TEST_DATA."))


@cache
def load_films(folder):
    sources, _ = find_films([str(folder)], limits=Limits())
    return {source.movie_id: load_film(source, Limits()) for source in sources}


@cache
def gold_films(data):
    films = load_films(data / "films/gold")
    return [GoldFilm(n, films[n], gold) for n, gold in read_gold(data / "labels/gold").items()]


def vectors_for(film, settings, *, same_script=None):
    """As `align_film` would encode them, but only once for each film and encoder.

    Given a film with the `same_script`, only the summary is encoded anew.
    """
    passages = passages_to_embed(film, settings)
    if not passages:
        return None
    if same_script is None:
        return _encode(tuple(passage.text for passage in passages), settings.encoder)
    summary = tuple(passage.text for passage in passages if passage.scene_index is None)
    script = vectors_for(same_script, settings)[len(summary) - len(passages) :]
    return np.vstack([_encode(summary, settings.encoder), script])


@cache
def _encode(texts, encoder):
    return sentences.encode(texts, encoder)


@cache
def scorer_for(model):
    """A cross-encoder that scores each pair once in a run."""
    known = {}

    def score(asked):
        new = [pair for pair in dict.fromkeys(asked) if pair not in known]
        known.update(zip(new, pairs.relevance(new, model), strict=True))
        return np.array([known[pair] for pair in asked])

    return score


def tallies(films, links):
    return [tally(set(found), film.gold) for film, found in zip(films, links, strict=True)]


def interval(counted, baseline=None):
    """The 95% bootstrap interval, over films, of pooled link F1 or of its lead over `baseline`."""
    draws = np.random.default_rng(0).integers(len(counted), size=(BOOTSTRAP_DRAWS, len(counted)))

    def resampled(films):
        hits, total = np.array([(film.hits, film.predicted + film.gold) for film in films]).T
        return 2 * hits[draws].sum(axis=1) / total[draws].sum(axis=1)

    return np.percentile(resampled(counted) - (resampled(baseline) if baseline else 0), [2.5, 97.5])


def describe(counted):
    scores, (low, high) = score_links(counted), interval(counted)
    return (
        f"link F1 {scores.link_f1:.3f} ({low:.2f} to {high:.2f})  "
        f"precision {scores.link_precision:.3f}  recall {scores.link_recall:.3f}  "
        f"two-class F1 {scores.paper_f1:.3f}"
    )

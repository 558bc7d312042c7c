"""The presets from raw text, with the real models. `bench_links` scores far more stories."""

import os
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest

from benchmarks import buffy
from benchmarks.bench_links import match_scores, planted_unlinked
from benchmarks.gold_films import labelled, tally_settings
from narrspark.alignment.constants import fitted
from narrspark.alignment.settings import PRESETS
from narrspark.alignment.support import MIN_MATCH
from narrspark.evaluation.link_scores import score_links
from narrspark.fitting import links
from narrspark.settings import override


@pytest.mark.parametrize(("preset", "least_f1"), [("fast", 0.57), ("default", 0.64)])
def test_held_out_accuracy_and_trust(data, preset, least_f1):
    """Each half of the gold films is scored by a fit to the other half alone."""
    settings = PRESETS[preset]
    stories = links.score_stories(labelled(data, "gold"), settings)
    halves = stories[1::2], stories[::2]
    held_out = [links.fit(half, settings, fitted(), afresh=True) for half in halves] * 5
    shipped = [fitted()] * len(stories)
    for fits, least_unlinked in ((held_out, 0.65), (shipped, 0.75)):
        figures = links.Trial(stories, settings, fits).figures()["gold"]
        assert figures["link_f1"] >= least_f1
        assert figures["precision_at_0.8"] >= 0.85
        assert figures["recall_at_0.8"] >= 0.25
        assert planted_unlinked(stories, settings, fits) >= least_unlinked


def test_the_papers_method_reaches_its_published_score_from_raw_text(data):
    """Its BM25 variant scored 0.737. Encoding every sentence of ten scripts takes too long here."""
    settings = override(PRESETS["paper"], {"paper.similarity": "bm25"})
    scores = score_links(tally_settings(labelled(data, "gold"), settings))
    assert round(scores.paper_f1, 3) >= 0.737


@pytest.mark.parametrize(
    ("source", "chosen", "preset", "least"),
    [
        ("summscreen", slice(None), "fast", 0.6),
        ("gold", slice(4, 5), "paper", 0.55),
        ("friends", slice(0, None, 5), "fast", 0.82),
    ],
)
def test_accuracy(data, source, chosen, preset, least):
    stories = labelled(data, source)[chosen]
    assert score_links(tally_settings(stories, PRESETS[preset])).link_f1 >= least


@pytest.mark.parametrize(("text", "least"), [("transcript", 0.74), ("subtitles", 0.46)])
def test_accuracy_on_retold_episodes(data, text, least):
    retold = (story for story, _ in buffy.stories(data) if story.source == f"retelling, {text}")
    assert score_links(tally_settings([*islice(retold, 6)], PRESETS["fast"])).link_f1 >= least


def test_shuffled_summaries_are_flagged_and_gold_pairs_are_not(data):
    films = [story.film for story in labelled(data, "gold")]
    own = match_scores(films)
    others = np.concatenate([match_scores(films, shift) for shift in (1, 3)])
    assert own.min() >= MIN_MATCH
    assert others.max() < own.min()
    # One pair of strangers shares enough names to score about MIN_MATCH itself.
    assert (others < MIN_MATCH).mean() >= 0.95


def test_results_do_not_depend_on_the_process(data):
    folder = data / "films/gold/Shrek"
    code = (
        "import dataclasses, sys, narrspark\n"
        "print(dataclasses.asdict(narrspark.align_film(*sys.argv[1:], preset='fast')))"
    )
    command = [sys.executable, "-c", code, folder / "script.txt", folder / "summary.txt"]
    first, second = (
        subprocess.check_output(
            command, env=os.environ | {"PYTHONHASHSEED": number, "OMP_NUM_THREADS": number}
        )
        for number in ("1", "2")
    )
    assert b"'confidence': 0." in first
    assert first == second

"""The shipped presets on samples of the labelled stories. `bench_links` holds each story out."""

import os
import subprocess
import sys
from itertools import islice

import pytest

from benchmarks import buffy
from benchmarks.bench_links import match_scores
from benchmarks.gold_films import labelled, tally_settings
from narrspark.alignment.settings import PRESETS
from narrspark.alignment.support import MIN_MATCH
from narrspark.evaluation.link_scores import score_links


@pytest.mark.parametrize(
    ("source", "chosen", "preset", "least"),
    [
        ("gold", slice(None), "fast", 0.56),
        ("gold", slice(0, 5, 4), "default", 0.68),
        ("gold", slice(4, 5), "accurate", 0.7),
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
    assert match_scores(films).min() >= MIN_MATCH
    assert (match_scores(films, shift=3) < MIN_MATCH).mean() >= 0.9


def test_results_do_not_depend_on_the_process(data):
    folder = data / "films/gold/Shrek"
    code = "import sys, narrspark; print(narrspark.align_film(*sys.argv[1:], preset='fast'))"
    command = [sys.executable, "-c", code, folder / "script.txt", folder / "summary.txt"]
    first, second = (
        subprocess.check_output(
            command, env=os.environ | {"PYTHONHASHSEED": number, "OMP_NUM_THREADS": number}
        )
        for number in ("1", "2")
    )
    assert b"Link(" in first
    assert first == second

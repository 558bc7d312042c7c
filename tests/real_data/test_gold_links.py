"""The presets from raw text, with the real models."""

import os
import subprocess
import sys

import pytest

from benchmarks import bench_links, link_fitting
from benchmarks.bench_paper import tally_settings
from benchmarks.gold_films import gold_films, load_films
from narrspark.alignment.constants import fitted
from narrspark.alignment.settings import PRESETS
from narrspark.alignment.support import MIN_MATCH
from narrspark.evaluation.link_scores import score_links
from narrspark.evaluation.links import read_gold


@pytest.fixture(scope="module")
def films(data):
    return gold_films(data)


def test_the_paper_preset_reaches_the_papers_score(films):
    assert score_links(tally_settings(films, PRESETS["paper"])).paper_f1 >= 0.75


@pytest.mark.parametrize(("preset", "target"), [("fast", 0.54), ("default", 0.60)])
def test_held_out_accuracy_and_trust(films, preset, target):
    recipe = link_fitting.Recipe(fitted().order)
    examples = link_fitting.examples_for(films, PRESETS[preset], recipe.order)
    confidences, planted = bench_links.cross_validate(*examples, recipe)
    assert score_links(bench_links.tally_at(films, confidences)).link_f1 >= target
    trusted = score_links(bench_links.tally_at(films, confidences, bench_links.TRUSTED))
    assert trusted.link_precision >= 0.8
    assert trusted.link_recall >= 0.2
    assert bench_links.unlinked_share(planted) >= 0.75
    assert score_links(tally_settings(films, PRESETS[preset])).link_f1 >= target


def test_the_reranker_runs_on_a_real_film(films):
    """All ten films take too long here; `bench_links` scores them."""
    shortest = [min(films, key=lambda one: len(one.film.scenes))]
    assert score_links(tally_settings(shortest, PRESETS["accurate"])).link_f1 >= 0.8


def test_the_shipped_order_is_the_fit_to_mensa(data):
    order = link_fitting.fit_order(read_gold(data / "labels/mensa").values())
    assert order.absent == fitted().order.absent
    for jump, shipped in zip(order.jumps, fitted().order.jumps, strict=True):
        assert (jump.chance, jump.mean) == pytest.approx((shipped.chance, shipped.mean), abs=0.02)


def test_shuffled_summaries_are_flagged_and_gold_pairs_are_not(data, films):
    assert bench_links.match_scores([one.film for one in films]).min() >= MIN_MATCH
    corpus = list(load_films(data / "films/corpus").values())
    assert (bench_links.match_scores(corpus, shift=37) < MIN_MATCH).mean() >= 0.95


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

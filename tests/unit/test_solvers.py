from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from narrspark.alignment.paper import solvers
from narrspark.alignment.paper.pruning import prune, within_band
from narrspark.alignment.paper.solvers import solve_chain, solve_greedily, solve_ilp
from narrspark.errors import NarrsparkError

SPANS = st.integers(1, 5)


def matrices(scenes, sentences):
    shapes = st.tuples(st.integers(1, scenes), st.integers(1, sentences))
    values = st.one_of(st.just(0.0), st.integers(-2, 9).map(float), st.floats(0.01, 10))
    return arrays(np.float64, shapes, elements=values, fill=st.nothing())


def feasible(links, span):
    for (scene, sentence), (other_scene, other_sentence) in combinations(links, 2):
        if sentence == other_sentence and abs(scene - other_scene) >= span:
            return False
        if (scene - other_scene) * (sentence - other_sentence) < 0:
            return False
    return True


@given(matrices(4, 3), SPANS)
def test_the_dynamic_program_equals_exhaustive_search(scores, span):
    cells = list(np.ndindex(scores.shape))
    subsets = (links for size in range(len(cells) + 1) for links in combinations(cells, size))
    best = max(sum(scores[link] for link in links) for links in subsets if feasible(links, span))
    assert solve_chain(scores, span=span).objective(scores) == pytest.approx(best)


@settings(max_examples=60)
@given(matrices(12, 6), SPANS)
def test_the_dynamic_program_equals_highs(scores, span):
    chain, ilp = solve_chain(scores, span=span), solve_ilp(scores, span=span, time_limit=30)
    assert (chain.status, ilp.status) == ("optimal", "optimal")
    assert chain.objective(scores) == pytest.approx(ilp.objective(scores), rel=1e-6)
    for solution in (chain, ilp):
        assert feasible(solution.links, span)
        assert all(scores[link] > 0 for link in solution.links)


def test_order_holds_across_a_sentence_with_no_links():
    scores = np.array([[0.0, 0, 1], [0, 0, 0], [2, 0, 0]])
    assert solve_chain(scores, span=5).links == [(2, 0)]


def test_highs_reports_its_time_limit():
    scores = np.random.default_rng(0).random((40, 12))
    solution = solve_ilp(scores, span=5, time_limit=1e-4)
    assert solution.status == "time_limit"
    assert feasible(solution.links, 5)


def test_an_oversized_program_points_to_the_other_solver(monkeypatch):
    monkeypatch.setattr(solvers, "MAX_CONSTRAINTS", 10)
    with pytest.raises(NarrsparkError, match=r"paper\.solver=dp"):
        solve_ilp(np.ones((6, 6)), span=2, time_limit=1)


def test_greedy_keeps_to_one_block_and_ignores_order():
    scores = np.array([[2.0, 5], [0, 0], [1, 0], [3, 0]])
    assert solve_greedily(scores, span=2).links == [(2, 0), (3, 0), (0, 1)]


def test_the_band_is_symmetric_about_the_diagonal():
    band = within_band(10, 10, tau=0.25)
    assert (band == (np.abs(np.subtract.outer(range(10), range(10))) <= 2)).all()


@pytest.mark.parametrize(
    ("column", "options", "kept"),
    [
        ([1, 2, 3, 4], {"deviations": 9}, [0, 0, 3, 4]),
        ([1, 2, 3, 10], {"percentile": 0}, [0, 0, 0, 10]),
        ([0, 0, 0, 2], {}, [0, 0, 0, 2]),
        ([2, 2, -1, 0], {}, [2, 2, 0, 0]),
        ([3, 1, 1, 50], {"tau": 0.5}, [3, 0, 0, 0]),
    ],
)
def test_pruning(column, options, kept):
    rules = {"tau": 2, "percentile": 50, "deviations": 1} | options
    assert prune(np.array(column, dtype=float)[:, None], **rules)[:, 0].tolist() == kept

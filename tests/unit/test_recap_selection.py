import math
from itertools import combinations

import numpy as np
import pytest

from narrspark.recap.budget import Budget
from narrspark.recap.paper.ilp import ilp_summary, solve_selection
from narrspark.recap.paper.word_graphs import TrigramModel, fuse
from narrspark.recap.selection import lazy_greedy
from tests.series_files import episode_of


def value(coverage, rows):
    return coverage[list(rows)].max(axis=0, initial=0).sum()


def plain_greedy(coverage, shares):
    """Algorithm 1 as printed, with each gain divided by the candidate's cost."""
    chosen = []
    while True:
        fitting = [r for r in range(len(coverage)) if shares[[*chosen, r]].sum(0).max() <= 1 + 1e-9]
        gains = {r: value(coverage, [*chosen, r]) - value(coverage, chosen) for r in fitting}
        best = max(gains, key=lambda r: gains[r] / shares[r].max(), default=None)
        if best is None or gains[best] <= 0:
            return chosen
        chosen.append(best)


@pytest.mark.parametrize("seed", range(30))
def test_lazy_greedy_equals_plain_greedy(seed):
    rng = np.random.default_rng(seed)
    coverage = rng.integers(0, 4, (25, 12)) * rng.integers(0, 2, (25, 12)) * 1.0  # many ties
    shares = np.column_stack([np.full(25, 1 / 6), rng.integers(1, 12, 25) / 32])[:, : 1 + seed % 2]
    choices = lazy_greedy(coverage, shares)
    assert [choice.row for choice in choices] == plain_greedy(coverage, shares)
    assert sum(c.gain for c in choices) == value(coverage, [c.row for c in choices])


@pytest.mark.parametrize("seed", range(10))
def test_greedy_meets_its_bound_against_exhaustive_search(seed):
    """Each row has three near twins, so taking the rows that are best alone falls short."""
    rng = np.random.default_rng(seed)
    topics = np.kron(np.diag(rng.permutation([1, 0.9, 0.8, 0.7])), np.ones((4, 5)))
    coverage = topics * rng.uniform(0.97, 1, topics.shape)
    best = max(value(coverage, rows) for rows in combinations(range(16), 3))
    found = value(coverage, [c.row for c in lazy_greedy(coverage, np.full((16, 1), 1 / 3))])
    best_alone = value(coverage, np.argsort(-coverage.sum(axis=1))[:3])
    assert best_alone < (1 - 1 / math.e) * best <= found <= best


@pytest.mark.parametrize("seed", range(10))
def test_the_integer_program_matches_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    scores, clusters, shares = rng.random(9), rng.integers(0, 6, 9), rng.uniform(0.1, 0.5, (9, 1))
    alike = rng.random((9, 9)) < 0.2

    def allowed(rows):
        apart = all(
            clusters[a] != clusters[b] and not alike[a, b] for a, b in combinations(rows, 2)
        )
        return apart and shares[list(rows)].sum() <= 1

    subsets = [rows for size in range(7) for rows in combinations(range(9), size) if allowed(rows)]
    best = max(subsets, key=lambda rows: scores[list(rows)].sum())
    assert solve_selection(scores, clusters, alike, shares) == list(best)


CLUSTER = (
    "The old miller opens the sluice gate at midnight.",
    "A stranger opens the sluice gate with an iron bar.",
)


def test_fusion_joins_sentences_where_they_share_words():
    assert "The old miller opens the sluice gate with an iron bar." in set(fuse(CLUSTER))


def test_the_language_model_prefers_seen_word_order():
    model = TrigramModel(CLUSTER)
    assert model.quality(CLUSTER[0]) > model.quality(" ".join(reversed(CLUSTER[0].split()))) > 0


@pytest.mark.parametrize("abstractive", [False, True])
def test_only_the_abstractive_system_writes_new_sentences(abstractive):
    moments = episode_of(0, *CLUSTER, "Rain falls on the bakery roof.").moments
    texts = [m.text for m, _ in ilp_summary(moments, Budget(sentences=3), abstractive=abstractive)]
    (about_the_gate,) = [text for text in texts if "sluice" in text]
    assert (about_the_gate not in CLUSTER) == abstractive
    assert len(texts) == 2

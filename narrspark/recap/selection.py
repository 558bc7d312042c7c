"""Greedy selection under a budget (Yu et al. 2016, Algorithm 1)."""

import heapq
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from narrspark.recap.budget import FULL


class Choice(NamedTuple):
    """A candidate's row, and what it added to the objective."""

    row: int
    gain: float


def lazy_greedy(coverage: NDArray[np.floating[Any]], shares: NDArray[np.float64]) -> list[Choice]:
    """Rows that raise `coverage[rows].max(axis=0).sum()` most for their share of the budget.

    Every term of the paper's objective has this form, which is monotone and submodular when no
    entry is negative. Gains therefore only shrink, and a stale gain bounds the true one
    (Minoux 1978). Ties go to the earlier row, and a row that adds nothing is never taken.
    """
    covered = np.zeros(coverage.shape[1], dtype=coverage.dtype)
    spent = np.zeros(shares.shape[1])
    costs = shares.max(axis=1)

    def gain_of(row: int) -> float:
        return float(np.maximum(coverage[row] - covered, 0).sum(dtype=np.float64))

    queue = [(-gain_of(row) / costs[row], row) for row in range(len(coverage))]
    heapq.heapify(queue)
    chosen = []
    while queue:
        _, row = heapq.heappop(queue)
        if (spent + shares[row]).max() > FULL or (gain := gain_of(row)) <= 0:
            continue
        entry = (-gain / costs[row], row)
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
            continue
        chosen.append(Choice(row, gain))
        np.maximum(covered, coverage[row], out=covered)
        spent += shares[row]
    return chosen


def first_that_fit(rows: Iterable[int], shares: NDArray[np.float64]) -> list[Choice]:
    """The rows in their given order, passing over each that the budget has no room for."""
    spent = np.zeros(shares.shape[1])
    chosen = []
    for row in rows:
        if (spent + shares[row]).max() <= FULL:
            chosen.append(Choice(int(row), 0.0))
            spent += shares[row]
    return chosen

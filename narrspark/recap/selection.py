"""Greedy selection under a budget (Yu et al. 2016, Algorithm 1)."""

import heapq
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from narrspark.recap.budget import FULL


class Selected(NamedTuple):
    """A candidate's row, and what it added to the objective."""

    row: int
    gain: float


def lazy_greedy(
    coverage: NDArray[np.floating[Any]],
    shares: NDArray[np.float64],
    *,
    least_cost: float = 0,
    keys: Sequence[str] = (),
) -> list[Selected]:
    """Rows that raise `coverage[rows].max(axis=0).sum()` most for their share of the budget.

    Every term of the paper's objective has this form, which is monotone and submodular when no
    entry is negative. Gains therefore only shrink, and a stale gain bounds the true one
    (Minoux 1978). Ties go to the earlier row, and a row that adds nothing is never taken.
    No row counts as cheaper than `least_cost`, and no two rows with equal `keys` are taken.
    """
    covered = np.zeros(coverage.shape[1], dtype=coverage.dtype)
    spent = np.zeros(shares.shape[1])
    costs = np.maximum(shares.max(axis=1), least_cost)

    def gain_of(row: int) -> float:
        return float(np.maximum(coverage[row] - covered, 0).sum(dtype=np.float64))

    queue = [(-gain_of(row) / costs[row], row) for row in range(len(coverage))]
    heapq.heapify(queue)
    chosen: list[Selected] = []
    while queue:
        _, row = heapq.heappop(queue)
        if (spent + shares[row]).max() > FULL or (gain := gain_of(row)) <= 0:
            continue
        if keys and any(keys[row] == keys[earlier.row] for earlier in chosen):
            continue
        entry = (-gain / costs[row], row)
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
            continue
        chosen.append(Selected(row, gain))
        np.maximum(covered, coverage[row], out=covered)
        spent += shares[row]
    return chosen


def first_that_fit(rows: Iterable[int], shares: NDArray[np.float64]) -> list[int]:
    """The rows in their given order, passing over each that the budget has no room for."""
    spent = np.zeros(shares.shape[1])
    chosen = []
    for row in rows:
        if (spent + shares[row]).max() <= FULL:
            chosen.append(row)
            spent += shares[row]
    return chosen

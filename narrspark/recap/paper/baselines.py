"""Two baselines that read nothing: the ending, and chance. Each gives rows of `moments`."""

import zlib
from collections.abc import Sequence

import numpy as np

from narrspark.recap.budget import Budget
from narrspark.recap.selection import first_that_fit
from narrspark.recap.wording import line_key, standing_alone, word_counts
from narrspark.records import Moment

ENDING_SHARE = 0.15


def ending(moments: Sequence[Moment], budget: Budget) -> list[int]:
    """Sentences spread evenly over the last 15% of the episode's words, up to its last one."""
    rows = np.flatnonzero(standing_alone(moments))
    ends = np.cumsum(word_counts(moments))[rows]
    count = min(max(round(1 / budget.shares(moments)[rows].mean(axis=0).max()), 1), len(rows))
    marks = np.linspace(ends[-1], (1 - ENDING_SHARE) * ends[-1], count)
    return _that_fit(rows[ends.searchsorted(marks)].tolist(), moments, budget)


def at_random(moments: Sequence[Moment], budget: Budget, *, seed: str) -> list[int]:
    """A count of sentences that has room for the whole episode gives all of it, as it stands."""
    order: list[int] = (
        np.random.default_rng(zlib.crc32(seed.encode())).permutation(len(moments)).tolist()
    )
    if budget == Budget(sentences=budget.sentences) and len(moments) <= (budget.sentences or 0):
        return order
    stands = standing_alone(moments)
    return _that_fit([row for row in order if stands[row]], moments, budget)


def _that_fit(rows: Sequence[int], moments: Sequence[Moment], budget: Budget) -> list[int]:
    distinct: dict[str, int] = {}
    for row in rows:
        distinct.setdefault(line_key(moments[row].text), row)
    return first_that_fit(distinct.values(), budget.shares(moments))

"""Two baselines that read nothing: the ending, and chance."""

import zlib
from collections.abc import Sequence

import numpy as np

from narrspark.recap.budget import Budget
from narrspark.recap.selection import Choice, first_that_fit
from narrspark.recap.threads.salience import word_counts
from narrspark.records import Moment

ENDING_SHARE = 0.15


def ending(moments: Sequence[Moment], budget: Budget) -> list[Choice]:
    """Sentences spread evenly over the last 15% of the episode's words, up to its last one."""
    ends = np.cumsum(word_counts(moments))
    shares = budget.shares(moments)
    count = min(max(round(1 / shares.mean(axis=0).max()), 1), len(moments))
    marks = np.linspace(ends[-1], (1 - ENDING_SHARE) * ends[-1], count)
    return first_that_fit(dict.fromkeys(ends.searchsorted(marks).tolist()), shares)


def at_random(moments: Sequence[Moment], budget: Budget, *, seed: str) -> list[Choice]:
    order = np.random.default_rng(zlib.crc32(seed.encode())).permutation(len(moments))
    return first_that_fit(order, budget.shares(moments))

"""The numbers behind the report's charts. templates/charts.html draws them."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

_MOST_BINS = 20


class Bin(NamedTuple):
    """How many films have a value from `first` to `last`, inclusive."""

    first: int
    last: int
    films: int


def ticks(largest: int, *, most: int) -> range:
    """Up to `most` round numbers, from zero to at most `largest`."""
    return range(0, largest + 1, _round_step(largest, most))


def histogram(values: Sequence[int]) -> list[Bin]:
    """Bins of a round width, from zero up (Mirza et al. 2021, Figure 3)."""
    width = _round_step(max(values), _MOST_BINS)
    counts = Counter(value // width for value in values)
    return [Bin(i * width, (i + 1) * width - 1, counts[i]) for i in range(max(counts) + 1)]


def _round_step(largest: int, most: int) -> int:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return next(step for step in steps if largest // step < most)

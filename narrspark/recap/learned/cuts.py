"""Where to cut a clip around a line, so that it makes sense alone and runs through to its point.

benchmarks/fit_cuts.py makes the weights, from the clips that a language model cut for its beats.
"""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from narrspark.recap.learned.appeal import Appeal, shipped_appeal
from narrspark.recap.learned.lines import Array, Lines
from narrspark.recap.learned.spans import spans

FILE_NAME = "cuts.json"


class Trim(NamedTuple):
    """Lines `first` to `last`. A language model's usual clip has a quality of 1."""

    first: int
    last: int
    quality: float


class _Ranked(NamedTuple):
    """An episode's possible clips, the best first."""

    first: Array
    last: Array
    words: Array
    quality: Array


class Cutter:
    """`weights` are those of a span's features, in the log of its quality."""

    def __init__(self, appeal: Appeal, weights: Mapping[str, float]) -> None:
        self._appeal, self._weights = appeal, weights
        self._ranked = WeakKeyDictionary[Lines, _Ranked]()

    def trims(self, lines: Lines, centre: int) -> list[Trim]:
        """The best clip around line `centre`, then each shorter one that is the best so short."""
        if lines not in self._ranked:
            self._ranked[lines] = self._rank(lines)
        first, last, words, quality = self._ranked[lines]
        found, shortest = [], math.inf
        for row in np.flatnonzero((first <= centre) & (centre <= last)).tolist():
            if words[row] < shortest:
                found.append(Trim(int(first[row]), int(last[row]), float(quality[row])))
                shortest = words[row]
        return found

    def _rank(self, lines: Lines) -> _Ranked:
        every = spans(lines, self._appeal)
        scores = np.sum([weight * every.features[n] for n, weight in self._weights.items()], axis=0)
        order = np.argsort(-scores, kind="stable")
        return _Ranked(
            every.first[order], every.last[order], every.words[order], np.exp(scores[order])
        )


@cache
def shipped_cutter() -> Cutter:
    return Cutter(shipped_appeal(), json.loads((files(__package__) / FILE_NAME).read_bytes()))

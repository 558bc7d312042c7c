"""An episode's spoken lines, and what the episode alone says of each."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from narrspark.recap.budget import duration_ms
from narrspark.recap.wording import STAKES, line_key, standing_alone, terms_in, word_counts
from narrspark.records import Beat, BeatSource, Episode
from narrspark.text.tokens import stem

Array = NDArray[Any]

# With fewer spoken sentences than this, as in a synopsis, descriptions stand in.
MIN_DIALOGUE = 3
FULL_EPISODE_WORDS = 3000
# The lines at the centres of two passages are at least this many words apart.
PASSAGE_WORDS = 16
SCENE_PAUSE, MAX_PAUSE = 4, 60
MAX_DEVIATIONS = 4
# A clip with so many words after it is about a third as much of a cliffhanger as the last one.
CLOSING_WORDS = 80

_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")


class Lines:
    """`starts` counts all words before each line, and `middles` the spoken ones to its middle.

    `pace` is what distances in words shrink by in a short episode, whose scenes are short too.
    """

    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        every = episode.moments
        rows = [row for row, moment in enumerate(every) if moment.kind == "dialogue"]
        rows = rows if len(rows) >= MIN_DIALOGUE else list(range(len(every)))
        lengths = np.maximum(word_counts(every), 1)
        self.moments = tuple(every[row] for row in rows)
        self.starts, self.lengths = (np.cumsum(lengths) - lengths)[rows], lengths[rows]
        self.middles = np.cumsum(self.lengths) - self.lengths / 2
        self.total = int(self.lengths.sum())
        self.pace = min(max(self.total, 1) / FULL_EPISODE_WORDS, 1)
        self.keys = [line_key(moment.text) for moment in self.moments]
        self.terms = [terms_in(key) for key in self.keys]
        self.names = [
            [stem(name.lower()) for name in _CAPITALISED.findall(m.text)] for m in self.moments
        ]
        self._weights: Mapping[str, float] | None = None

    @cached_property
    def times_ms(self) -> Array:
        """(2, lines): when each starts and ends, or NaN."""
        return np.array([(m.start_ms, m.end_ms) for m in self.moments], dtype=float).T

    @cached_property
    def durations_ms(self) -> Array:
        return np.array(list(map(duration_ms, self.moments)))

    @cached_property
    def stands_alone(self) -> list[bool]:
        return standing_alone(self.moments)

    @cached_property
    def is_punctuated(self) -> bool:
        return 2 * sum(moment.text[-1].isalnum() for moment in self.moments) < len(self.moments)

    @cached_property
    def own_names(self) -> frozenset[str]:
        """The stems that this episode writes as names."""
        return frozenset(name for names in self.names for name in names)

    @cached_property
    def pauses(self) -> Array:
        """Seconds of silence before each line, and after the last. Without times, a guess."""
        described = (np.diff(self.starts) - self.lengths[:-1]).tolist()
        between = [
            0.2 * (1 + words) + 2 * SCENE_PAUSE * (line.scene != before.scene)
            if line.start_ms is None or before.end_ms is None
            else (line.start_ms - before.end_ms) / 1000
            for (before, line), words in zip(pairwise(self.moments), described, strict=True)
        ]
        return np.clip([MAX_PAUSE, *between, MAX_PAUSE], 0, MAX_PAUSE)

    def place(self, row: int) -> float:
        """The words before the line's middle, as if the episode were of full length."""
        return float(self.middles[row] / self.pace)

    def closing(self, row: int) -> float:
        """1 for the last line, and less with each word that follows."""
        after = self.total - self.middles[row] - self.lengths[row] / 2
        return math.exp(-after / self.pace / CLOSING_WORDS)

    def beat(
        self, first: int, last: int, text: str | None, source: BeatSource, weight: float
    ) -> Beat:
        moments, place = self.moments[first : last + 1], self.place((first + last) // 2)
        return Beat(text, source, weight, moments, place, self.closing(last))

    def cues(self, row: int) -> Sequence[str]:
        """What the model may weigh in a line: words, pairs of words, length and last mark."""
        return _cues(self.keys[row], self.moments[row].text[-1], bool(self.names[row]))

    def wording(self, weights: Mapping[str, float]) -> Array:
        """The log odds, up to a constant, that a recap quotes a line so worded."""
        if weights is not self._weights:
            by_line = [weight_of(self.cues(row), weights) for row in range(len(self.keys))]
            self._weights, self._wording = weights, np.array(by_line, dtype=np.float64)
        return self._wording

    def centres(self, wording: Array, allowed: Iterable[bool]) -> Array:
        """The best-worded line of each passage, in order."""
        reach = PASSAGE_WORDS * self.pace
        low, high = (self.middles.searchsorted(self.middles + side) for side in (-reach, reach))
        free, found = np.fromiter(allowed, dtype=bool), []
        for row in np.argsort(-wording, kind="stable").tolist():
            if free[row]:
                found.append(row)
                free[low[row] : high[row]] = False
        return np.array(sorted(found), dtype=np.int64)

    def within(self, marks: Array, reach: float) -> sparse.csr_array:
        """(marks, lines): 1 for the lines within `reach` words of each mark."""
        low = self.middles.searchsorted(marks - reach * self.pace)
        high = self.middles.searchsorted(marks + reach * self.pace, "right")
        ends = np.append(0, np.cumsum(high - low))
        columns = np.arange(ends[-1]) + np.repeat(low - ends[:-1], high - low)
        ones = np.ones(len(columns), np.float32)
        return sparse.csr_array((ones, columns, ends), (len(marks), len(self.middles)))

    def features(self, wording: Array, centres: Array) -> dict[str, Array]:
        """Of the passage around each centre: its place, wording, pauses and manner of speech."""
        marks = self.middles[centres]
        seconds = np.clip(self.durations_ms / 1000, 0.3, 15)
        elapsed = np.cumsum(seconds + self.pauses[:-1])
        gone, left = elapsed[centres] / elapsed[-1], (self.total - marks) / self.pace
        found = {
            "last_lines": np.exp(-left / 60),
            "last_minutes": np.exp(-left / 250),
            "last_act": np.exp(-left / 900),
            "last_sixth": np.exp((gone - 1) / 0.15),
            "first_minutes": np.exp(-gone / 0.05),
            "wording": relative(wording[centres]),
        }
        by_line: dict[str, Any] = {
            "odds": np.exp(np.minimum(wording, 4)),
            "wording": wording - np.log(self.lengths),
            "silence": np.log1p(self.pauses[1:]),
            "stakes": [len(STAKES.intersection(terms)) for terms in self.terms],
            "slowness": seconds,
            "short_lines": np.ones(len(seconds)),
            "shouts": [moment.text[-1] == "!" for moment in self.moments],
            "questions": [moment.text[-1] == "?" for moment in self.moments],
        }
        table = np.column_stack([*by_line.values(), self.lengths])
        for name, reach in {"close": 22, "near": 55, "wide": 170}.items():
            sums = (self.within(marks, 0.6 * reach) + self.within(marks, 1.3 * reach)) @ table
            for column, quality in enumerate(by_line):
                if name == "near" or quality in ("odds", "wording", "silence"):
                    found[f"{quality}_{name}"] = relative(sums[:, column] / sums[:, -1])
        edges = np.append(0, np.cumsum(self.lengths))
        breaks = edges[self.pauses >= SCENE_PAUSE]
        after = breaks.searchsorted(marks)
        found["to_pause"] = relative(np.log1p((breaks[after] - marks) / self.pace))
        found["from_pause"] = relative(np.log1p((marks - breaks[after - 1]) / self.pace))
        return found


def weight_of(keys: Iterable[str], weights: Mapping[str, float], start: float = 0) -> float:
    return sum(filter(None, map(weights.get, keys)), start)


# Large enough for an episode, whose cues the ranker and the cutter read one after the other.
@lru_cache(maxsize=1 << 12)
def _cues(key: str, last_mark: str, has_name: bool) -> tuple[str, ...]:
    said = key.split()
    pairs = map(" ".join, pairwise(["^", *said, "$"]))
    shape = [f"#{min(len(said), 24) // 2} pairs", f"#{last_mark}"]
    return tuple(dict.fromkeys([*said, *pairs, *shape, *["#name"] * has_name]))


def relative(values: Array, among: Array | None = None) -> Array:
    """Deviations from the mean, so that no feature depends on a show's length or style."""
    among = values if among is None else among
    deviations = (values - among.mean(axis=0)) / (among.std(axis=0) + 1e-6)
    return np.asarray(deviations.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS))

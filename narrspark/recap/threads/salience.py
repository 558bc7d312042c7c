"""How likely each sentence of an episode is to belong in the next episode's recap."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from narrspark.recap.wording import STAKES, terms, word_counts
from narrspark.records import Episode, Moment

Array = NDArray[np.float64]

# Fitted by logistic regression on the recaps of two shows.
WEIGHTS = {
    "last_minutes": 1.15,
    "last_act": 1.35,
    "scene_end": 0.25,
    "length": 0.35,
    "taken_up": 0.15,
    "growing_nearby": 0.25,
    "foretold_nearby": 0.3,
    "stakes_nearby": 0.25,
}
LAST_MINUTES_SHARE = 0.04
LAST_ACT_SHARE = 0.15
FULL_EPISODE_WORDS = 3000
SCENE_END_WORDS = 40
NEARBY_WORDS = 80
LONG_SENTENCE_WORDS = 20
# A mention in the synopsis counts as much as about six in the episode.
SYNOPSIS_WEIGHT = 2.0
# Transcribers differ widely in how much they describe, so descriptions count for little.
DESCRIPTION_WEIGHT = 0.05


@dataclass(frozen=True, slots=True)
class Threads:
    """What an episode is about: how often it uses each term, and which its synopsis uses."""

    counts: dict[str, int]
    synopsis: tuple[str, ...]

    @classmethod
    def of(cls, episode: Episode) -> "Threads":
        counts = Counter(term for moment in episode.moments for term in terms(moment.text))
        return cls(dict(counts), terms(" ".join(episode.synopsis)))

    @property
    def vocabulary(self) -> dict[str, None]:
        return dict.fromkeys((*self.counts, *self.synopsis))

    def weights(self, rarity: Mapping[str, float]) -> dict[str, float]:
        told = dict.fromkeys(self.synopsis, SYNOPSIS_WEIGHT)
        return {
            term: rarity[term] * (math.log1p(self.counts.get(term, 0)) + told.get(term, 0))
            for term in self.vocabulary
        }


NO_THREADS = Threads({}, ())


def pace(lengths: NDArray[np.int64]) -> float:
    """What distances in words shrink by in a short episode, whose scenes are short too."""
    return min(float(lengths.sum()) / FULL_EPISODE_WORDS, 1)


def spoken_weights(moments: Sequence[Moment]) -> Array:
    return np.array([1 if m.kind == "dialogue" else DESCRIPTION_WEIGHT for m in moments])


def features(
    moments: Sequence[Moment], coming: Threads, rarity: Mapping[str, float]
) -> dict[str, Array]:
    """A value a sentence for each key of WEIGHTS. Those that need `coming` are 0 without it."""
    lengths, weight = word_counts(moments), spoken_weights(moments)
    elapsed = np.cumsum(lengths * weight)
    remaining = 1 - elapsed / elapsed[-1]
    scene_ends = {moment.scene: end for moment, end in zip(moments, elapsed, strict=True)}
    to_scene_end = np.array([scene_ends[moment.scene] for moment in moments]) - elapsed
    own = [terms(moment.text) for moment in moments]
    counts = Counter(term for found in own for term in found)
    threads, foretold = coming.weights(rarity), set(coming.synopsis)

    def by_sentence(value: Callable[[str], float]) -> Array:
        return np.array([sum(map(value, found)) / math.sqrt(len(found) + 2) for found in own])

    def growth(term: str) -> float:
        ratio = (coming.counts.get(term, 0) + 1) / (counts[term] + 1)
        return rarity[term] * math.log(ratio) if coming.counts else 0

    def nearby(values: Array) -> Array:
        return _standardised(_local_mean(values, lengths, np.sqrt(lengths) * weight))

    return {
        "last_minutes": np.exp(-remaining / LAST_MINUTES_SHARE),
        "last_act": np.exp(-remaining / LAST_ACT_SHARE),
        "scene_end": np.exp(-to_scene_end / SCENE_END_WORDS),
        "length": np.log(np.minimum(lengths, LONG_SENTENCE_WORDS)),
        "taken_up": _standardised(by_sentence(lambda term: threads.get(term, 0))),
        "growing_nearby": nearby(by_sentence(growth)),
        "foretold_nearby": nearby(by_sentence(foretold.__contains__)),
        "stakes_nearby": nearby(np.array([not STAKES.isdisjoint(found) for found in own])),
    }


def salience(
    moments: Sequence[Moment], values: Mapping[str, Array], weights: Mapping[str, float]
) -> Array:
    """A distribution over the episode's sentences."""
    scores = np.sum([weight * values[name] for name, weight in weights.items()], axis=0)
    odds: Array = np.exp(scores - scores.max()) * spoken_weights(moments)
    return odds / odds.sum()


def _local_mean(values: Array, lengths: NDArray[np.int64], weights: Array) -> Array:
    """The weighted mean around each sentence, with distance measured in words."""
    starts = np.cumsum(lengths) - lengths
    by_word = np.zeros((2, lengths.sum()))
    by_word[:, starts] = values * weights, weights
    total, weight = gaussian_filter1d(by_word, NEARBY_WORDS * pace(lengths), mode="constant")[
        :, starts
    ]
    return np.asarray(total / weight)


def _standardised(values: Array) -> Array:
    spread = values.std()
    return (values - values.mean()) / spread if spread > 1e-9 else np.zeros(len(values))

"""Quotable lines that cover the ending and the threads that go on."""

from collections.abc import Sequence

import numpy as np

from narrspark.recap.briefs import Brief
from narrspark.recap.candidates import Candidates
from narrspark.recap.likeness import likeness
from narrspark.recap.settings import RecapSettings
from narrspark.recap.threads.salience import (
    WEIGHTS,
    Array,
    features,
    pace,
    salience,
    spoken_weights,
)
from narrspark.recap.wording import quotability, terms, word_counts
from narrspark.records import Episode, Moment

# A line stands for its exchange: for the sentences less than this many words away.
REACH_WORDS = 52
FADE_WORDS = 10
# Lines that share more of their terms than this make the same point.
SAME_POINT = 0.7
# How much more a line's own salience counts than a neighbour's.
OWN_BONUS = 3
QUOTABILITY_EXPONENT = 0.35
QUOTABILITY_FLOOR = 0.05
# Fills a short episode's recap with its best lines once every exchange is covered.
FILLER_SHARE = 0.01
CLIFFHANGER_WORDS = 40
# Puts a callback on a par with the last picks from the previous episode.
CALLBACK_SCALE = 0.024


def thread_candidates(previous: Episode, brief: Brief, settings: RecapSettings) -> Candidates:
    """Columns are the previous episode's sentences, then the callbacks, then the cliffhanger.

    The sentences' columns add up to about 1 and the cliffhanger's is 1, so it is chosen first.
    """
    recent, count = previous.moments, len(previous.moments)
    callbacks = brief.callbacks[: settings.threads.max_callbacks]
    moments = (*recent, *(callback.moment for callback in callbacks))
    mass = salience(recent, features(recent, brief.coming, brief.rarity), WEIGHTS)
    near = _nearness(recent)
    quotable = np.array([quotability(moment) for moment in recent]) + QUOTABILITY_FLOOR
    worth = quotable**QUOTABILITY_EXPONENT * (1 + OWN_BONUS * mass / (near @ mass))

    stands_for = (likeness([terms(moment.text) for moment in moments]) > SAME_POINT).astype(float)
    np.fill_diagonal(stands_for, 1)
    filler = FILLER_SHARE * stands_for[:, :count] * (quotable * mass)
    np.maximum(stands_for[:count, :count], near, out=stands_for[:count, :count])
    stands_for[:count] *= worth[:, None]
    values = np.append(mass, [CALLBACK_SCALE * callback.strength for callback in callbacks])
    cliffhanger = np.append(_closing(recent), np.zeros(len(callbacks)))
    coverage = np.column_stack([stands_for * values, filler, cliffhanger])
    sources = ((previous.episode_id, previous.position),) * count
    sources += tuple((callback.episode_id, callback.position) for callback in callbacks)
    return Candidates(sources, moments, coverage)


def _nearness(moments: Sequence[Moment]) -> Array:
    """1 for sentences of one exchange, fading to 0. A change of speaker counts as a word."""
    lengths = word_counts(moments)
    turns = [a.speaker != b.speaker for a, b in zip((moments[0], *moments), moments, strict=False)]
    ends = np.cumsum(lengths + turns)
    ahead = (ends - lengths)[None, :] - ends[:, None]
    distance = np.maximum(ahead, ahead.T) / pace(lengths)
    return np.asarray(np.clip((REACH_WORDS - distance) / FADE_WORDS, 0, 1))


def _closing(moments: Sequence[Moment]) -> Array:
    """1 for the episode's last spoken lines."""
    weights = spoken_weights(moments)
    spoken = weights == weights.max()
    elapsed = np.cumsum(word_counts(moments) * spoken)
    closing = elapsed[-1] - elapsed < CLIFFHANGER_WORDS * pace(word_counts(moments))
    return np.asarray(spoken & closing, dtype=np.float64)

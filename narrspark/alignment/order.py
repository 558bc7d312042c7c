"""Soft order: a hidden Markov chain that walks the script while the summary is read.

Each unit of the summary, a sentence or a clause, sits at one passage or is absent from the script.
The walk mostly moves forward by about one unit's share of the script. It may also stay, skip ahead
or go back, so a flashback or a reordered draft is unlikely rather than forbidden.
"""

from dataclasses import dataclass

import numpy as np

from narrspark.alignment.matrices import Matrix

# The first and last units lie near the script's ends, but for this chance of lying anywhere.
_LOOSE_END = 0.2
# No position is ever ruled out, as it would be once a far jump's chance underflowed.
_FLOOR = 1e-12


@dataclass(frozen=True, slots=True)
class Jump:
    """One kind of move. `mean` is in units' shares of the script, and negative for going back."""

    chance: float
    mean: float


@dataclass(frozen=True, slots=True)
class Order:
    """`absent` is the chance that the script lacks a unit."""

    jumps: tuple[Jump, ...]
    absent: float


@dataclass(frozen=True, slots=True)
class Walk:
    """Both matrices are (passages, units).

    A column of `posterior` sums to the chance that its unit is in the script. `context` is where
    the other units alone would place it.
    """

    posterior: Matrix
    context: Matrix


def walk(scores: Matrix, order: Order) -> Walk:
    """Forward-backward over `scores` (passages, units), which are log likelihoods up to a constant.

    Jump lengths are geometric, so a step is a linear filter and the whole takes linear time.
    """
    passages, units = scores.shape
    share = passages / units
    likelihood = np.exp(scores - scores.max(axis=0))
    likelihood = (1 - order.absent) * (likelihood / likelihood.mean(axis=0)).T
    near_start = (1 - _LOOSE_END) * np.exp(-np.arange(passages) / share) + _LOOSE_END / units
    near_start /= near_start.sum()

    stayed, moved = np.empty((2, units, passages))
    here = near_start
    for j in range(units):
        stayed[j], moved[j] = here, (_move(here, order, share) if j else here)
        here = moved[j] * likelihood[j] + order.absent * stayed[j]
        here = here / here.sum()

    posterior, context = np.empty((2, units, passages))
    ahead = near_start[::-1]
    for j in reversed(range(units)):
        context[j] = moved[j] * ahead
        present = context[j] * likelihood[j]
        posterior[j] = present / (present.sum() + order.absent * (stayed[j] * ahead).sum())
        ahead = _move((likelihood[j] * ahead)[::-1], order, share)[::-1] + order.absent * ahead
        ahead = ahead / ahead.sum()
    return Walk(posterior.T, context.T / context.sum(axis=1))


def decay(mean: float) -> float:
    """The ratio of the geometric distribution on 0, 1, 2, ... with a mean of this size."""
    return abs(mean) / (1 + abs(mean))


def _move(mass: Matrix, order: Order, share: float) -> Matrix:
    """Where `mass` lies after one jump. What jumps past an end of the script is lost."""
    from scipy.signal import lfilter

    moved = np.full_like(mass, _FLOOR * mass.sum())
    for jump in order.jumps:
        ratio, way = decay(jump.mean * share), 1 if jump.mean > 0 else -1
        moved += lfilter([jump.chance * (1 - ratio)], [1, -ratio], mass[::way])[::way]
    return moved

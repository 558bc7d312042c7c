"""Soft order: a hidden Markov chain that walks the script while the summary is read.

Each unit of the summary, a sentence or a clause, sits at one passage or is absent from the script.
The walk mostly moves forward by about one unit's share of the script. It may also stay, skip ahead
or go back, so a flashback or a reordered draft is unlikely rather than forbidden.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from narrspark.alignment.matrices import Indices, Matrix

# The first and last units lie near the script's ends, but for this chance of lying anywhere.
_LOOSE_END = 0.2
# No position is ever ruled out, as it would be once a far jump's chance underflowed.
_FLOOR = 1e-12

Chance = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True, slots=True)
class Jump:
    """One kind of move. `mean` is in units' shares of the script, and negative for going back."""

    chance: Chance
    mean: float


@dataclass(frozen=True, slots=True)
class Order:
    """`absent` is the chance that the script lacks a unit, and `anywhere` that of a blind move.

    A summary that is told `by_plot` starts over whenever it turns to another character.
    """

    jumps: tuple[Jump, ...]
    absent: Annotated[float, Field(ge=0, lt=1)]
    anywhere: Chance = 0.0
    by_plot: bool = False


# An order that owes nothing to labels: near and far, forward and back.
USUAL_ORDER = Order((Jump(0.5, 1), Jump(0.2, 3), Jump(0.1, -0.5), Jump(0.1, -2)), 0.1, 0.1)


@dataclass(frozen=True, slots=True)
class Walk:
    """Both matrices are (passages, units).

    A column of `posterior` sums to the chance that its unit is in the script. `context` is where
    the other units alone would place it. `fit` is the log likelihood of the scores.
    """

    posterior: Matrix
    context: Matrix
    fit: float


def walk(scores: Matrix, order: Order) -> Walk:
    """Forward-backward over `scores` (passages, units): log likelihoods, up to a constant."""
    passages, units = scores.shape
    share = passages / units
    likelihood = np.exp(scores - scores.max(axis=0))
    likelihood = (1 - order.absent) * (likelihood / likelihood.mean(axis=0)).T
    near_start = (1 - _LOOSE_END) * np.exp(-np.arange(passages) / share) + _LOOSE_END / units
    near_start /= near_start.sum()
    size = 1 << (2 * passages).bit_length()
    kernel = np.fft.rfft(move_chances(order, np.arange(1 - passages, passages), share), size)

    def move(mass: Matrix) -> Matrix:
        """Where `mass`, which sums to 1, lies after a move. What leaves the script is lost."""
        spread = np.fft.irfft(np.fft.rfft(mass, size) * kernel)[passages - 1 : 2 * passages - 1]
        return spread + (order.anywhere / passages + _FLOOR)

    stayed, moved = np.empty((2, units, passages))
    here, fit = near_start, 0.0
    for j in range(units):
        stayed[j], moved[j] = here, (move(here) if j else here)
        here = moved[j] * likelihood[j] + order.absent * stayed[j]
        fit += np.log(total := here.sum())
        here = here / total

    posterior, context = np.empty((2, units, passages))
    ahead = near_start[::-1]
    fit += np.log(here @ ahead)
    for j in reversed(range(units)):
        context[j] = moved[j] * ahead
        present = context[j] * likelihood[j]
        posterior[j] = present / (present.sum() + order.absent * (stayed[j] @ ahead))
        total = (told := likelihood[j] * ahead).sum()
        ahead = move(told[::-1] / total)[::-1] * total + order.absent * ahead
        ahead = ahead / ahead.sum()
    return Walk(posterior.T, context.T / context.sum(axis=1), float(fit))


def walk_any(scores: Matrix, orders: Sequence[Order], plots: Indices) -> Matrix:
    """The posterior of a summary that keeps one of these orders, each weighed by its fit.

    `plots` numbers each unit's run of sentences about one character.
    """
    if len(orders) == 1 and not orders[0].by_plot:
        return walk(scores, orders[0]).posterior
    posteriors, fits = [], []
    for order in orders:
        parts = [scores[:, run] for run in runs(order, plots)]
        walks = [walk(part, order) for part in parts]
        posteriors.append(np.hstack([each.posterior for each in walks]))
        blind = sum(walk(np.zeros_like(part), order).fit for part in parts)
        fits.append(sum(each.fit for each in walks) - blind)
    return np.average(posteriors, axis=0, weights=np.exp(np.subtract(fits, max(fits))))


def runs(order: Order, plots: Indices) -> list[Indices]:
    """The units of each walk from the script's start to its end."""
    return np.split(np.arange(len(plots)), np.flatnonzero(np.diff(plots) * order.by_plot) + 1)


def move_chances(order: Order, steps: Indices, share: float | Matrix) -> Matrix:
    """The chance of jumping each of these steps, in passages. Each jump's length is geometric."""
    chances = np.zeros(len(steps))
    for jump in order.jumps:
        ratio = 1 - 1 / (1 + abs(jump.mean) * share)
        chances += jump.chance * (1 - ratio) * ratio ** np.abs(steps) * (steps * jump.mean >= 0)
    return chances

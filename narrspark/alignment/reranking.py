"""A cross-encoder's second opinion on each unit's likeliest passages."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from narrspark.alignment.matrices import Matrix
from narrspark.alignment.order import Order, walk
from narrspark.alignment.signals import Signals, evenly_weighted
from narrspark.alignment.story import Story, Units

CANDIDATES = 8
# About the deviation of a cross-encoder's logits, which puts them on the other signals' scale.
_LOGIT_SCALE = 3.0

Scorer = Callable[[Sequence[tuple[str, str]]], NDArray[np.float32]]


def with_relevance(
    story: Story, signals: tuple[Signals, Signals], order: Order, scorer: Scorer
) -> tuple[Signals, Signals]:
    """Adds the signal "relevance", which reorders a unit's candidates and is zero elsewhere."""
    known: dict[tuple[str, str], float] = {}  # A sentence of one clause asks the same twice.

    def relevance(units: Units, others: Signals) -> Matrix:
        chances = walk(evenly_weighted(others), order).posterior
        rows = np.argsort(-chances, axis=0, kind="stable")[:CANDIDATES]
        columns = np.broadcast_to(np.arange(len(units.texts)), rows.shape)
        cells = zip(rows.flat, columns.flat, strict=True)
        pairs = [(units.texts[column], story.passages[row].text) for row, column in cells]
        new = [pair for pair in dict.fromkeys(pairs) if pair not in known]
        known.update(zip(new, scorer(new).tolist(), strict=True))
        logits = np.reshape([known[pair] for pair in pairs], rows.shape)
        signal = np.zeros(chances.shape)
        signal[rows, columns] = (logits - logits.mean(axis=0)) / _LOGIT_SCALE
        return signal

    whole, split = signals
    return (
        whole | {"relevance": relevance(story.sentences, whole)},
        split | {"relevance": relevance(story.clauses, split)},
    )

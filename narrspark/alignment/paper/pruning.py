"""Candidate space pruning (Mirza et al. 2021, section 2.3)."""

import numpy as np
from numpy.typing import NDArray

from narrspark.alignment.matrices import Matrix


def within_band(scenes: int, sentences: int, *, tau: float) -> NDArray[np.bool_]:
    """Mask (scenes, sentences) of the pairs near the diagonal, in the paper's own inequalities."""
    i, j = np.indices((scenes, sentences))
    return (j < sentences * i / scenes + tau * sentences) & (
        i < scenes * j / sentences + tau * scenes
    )


def prune(similarity: Matrix, *, tau: float, percentile: float, deviations: float) -> Matrix:
    """The similarities (scenes, sentences), with zero for each pair that a rule excludes.

    The band goes first. The other two rules then look at a sentence's remaining positive scores.
    """
    kept = np.where(within_band(*similarity.shape, tau=tau), similarity.clip(min=0), 0.0)
    for column in kept.T:
        positive = column[column > 0]
        if positive.size:
            behind = positive.max() - column
            close = (behind < deviations * positive.std()) | (behind == 0)
            column[~close | (column < np.percentile(positive, percentile))] = 0
    return kept

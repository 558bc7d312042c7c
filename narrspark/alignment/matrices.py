"""The array types of this package, and reductions that several of its modules share."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Indices = NDArray[np.intp]
Pair = tuple[int, int]  # (scene_index, sentence_index)


def group_max(rows: Matrix, groups: Sequence[int] | Indices, count: int) -> Matrix:
    """Each group's maximum, column by column. `groups` is sorted; an empty group gets zeros."""
    return _reduce(np.maximum, rows, groups, count)


def group_sum(rows: Matrix, groups: Sequence[int] | Indices, count: int) -> Matrix:
    return _reduce(np.add, rows, groups, count)


def cosines(rows: NDArray[np.float32], columns: NDArray[np.float32]) -> Matrix:
    """Of unit vectors. In double precision, so that BLAS's order of summing decides no link."""
    return rows.astype(np.float64) @ columns.astype(np.float64).T


def linked_pairs(chosen: NDArray[np.bool_]) -> list[Pair]:
    """The true cells of a (scenes, sentences) mask, by sentence and then by scene."""
    return [(int(scene), int(sentence)) for sentence, scene in np.argwhere(chosen.T)]


def pair_mask(pairs: Iterable[Pair], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """The reverse of `linked_pairs`. Pairs outside the shape are left out."""
    mask = np.zeros(shape, dtype=bool)
    for scene, sentence in pairs:
        if 0 <= scene < shape[0] and 0 <= sentence < shape[1]:
            mask[scene, sentence] = True
    return mask


def standardised(scores: Matrix) -> Matrix:
    """Columns with mean 0 and deviation 1. A constant column becomes zeros."""
    return (scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-6)


def log_odds(chances: Matrix) -> Matrix:
    """Bounded, as no estimate deserves more trust."""
    bounded = chances.clip(1e-4, 1 - 1e-3)
    return np.log(bounded / (1 - bounded))


def chance(odds: Matrix) -> Matrix:
    """From log odds."""
    return (1 + np.tanh(odds / 2)) / 2


def _reduce(
    operation: np.ufunc, rows: Matrix, groups: Sequence[int] | Indices, count: int
) -> Matrix:
    present, starts = np.unique(np.asarray(groups, dtype=np.intp), return_index=True)
    reduced = np.zeros((count, *rows.shape[1:]))
    if present.size:
        reduced[present] = operation.reduceat(rows, starts, axis=0)
    return reduced

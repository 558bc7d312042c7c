"""Sparse reconstruction of each episode from the one before (Yu et al. 2016, section 4.2.2).

The paper's Algorithm 2 starts from alpha = 0 and updates W first, which makes W zero for good.
Here each round codes alpha first, from W = I.
"""

import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from narrspark.recap.settings import TremSettings

Matrix = NDArray[np.floating[Any]]

# Sums are kept as integers of this unit, so that the order of addition cannot change W.
_UNIT = 2.0**-32


@dataclass(frozen=True, slots=True)
class RidgeSums:
    """All that the ridge step needs from any number of episode pairs (equation 9)."""

    dx: NDArray[np.int64]
    xx: NDArray[np.int64]
    loss: int

    def __add__(self, other: "RidgeSums") -> "RidgeSums":
        return RidgeSums(self.dx + other.dx, self.xx + other.xx, self.loss + other.loss)

    def to_bytes(self) -> bytes:
        return np.concatenate(
            [self.dx.ravel(), self.xx.ravel(), [self.loss]], dtype="<i8"
        ).tobytes()

    @classmethod
    def from_bytes(cls, packed: bytes) -> "RidgeSums":
        values = np.frombuffer(packed, "<i8")
        size = math.isqrt(len(values) // 2)
        dx, xx = values[:-1].reshape(2, size, size)
        return cls(dx, xx, int(values[-1]))


@dataclass(frozen=True, slots=True)
class Reconstruction:
    """W maps an episode's sentences to the next one's. `objective` is equation 7 by round."""

    matrix: NDArray[np.float32]
    objective: tuple[float, ...]


def sparse_codes(sources: Matrix, targets: Matrix, w: Matrix, *, gamma: float) -> Matrix:
    """(targets, sources): rows are the alphas that minimise |W D alpha - d|^2 + gamma |alpha|."""
    from sklearn.decomposition import sparse_encode
    from sklearn.exceptions import ConvergenceWarning

    atoms = sources.astype(np.float64) @ w.T
    with warnings.catch_warnings():
        # Repeated sentences make alpha ambiguous, though not its loss.
        warnings.simplefilter("ignore", ConvergenceWarning)
        # scikit-learn halves the squared error.
        return np.asarray(
            sparse_encode(targets.astype(np.float64), atoms, algorithm="lasso_cd", alpha=gamma / 2)
        )


def code_pair(sources: Matrix, targets: Matrix, w: Matrix, *, gamma: float) -> RidgeSums:
    """One pair's share of a round."""
    alpha = sparse_codes(sources, targets, w, gamma=gamma)
    x = alpha @ sources
    loss = np.square(x @ w.T - targets).sum() + gamma * np.abs(alpha).sum()
    dx, xx = (np.rint(sums / _UNIT).astype(np.int64) for sums in (targets.T @ x, x.T @ x))
    return RidgeSums(dx, xx, round(loss / _UNIT))


def code_all(
    pairs: Iterable[tuple[Matrix, Matrix] | None], w: Matrix, *, gamma: float
) -> RidgeSums | None:
    """The sum over the pairs that are not None, if any."""
    total = None
    for sources, targets in filter(None, pairs):
        sums = code_pair(sources, targets, w, gamma=gamma)
        total = total + sums if total else sums
    return total


def learn_reconstruction(
    code_pairs: Callable[[Matrix], RidgeSums | None], dimensions: int, settings: TremSettings
) -> Reconstruction | None:
    """Algorithm 2, or None without pairs. `code_pairs` is `code_all`, here or on a cluster."""
    identity = np.eye(dimensions)
    w = identity
    objective = []
    for _ in range(settings.rounds):
        sums = code_pairs(w)
        if sums is None:
            return None
        objective.append(sums.loss * _UNIT + settings.theta * float(np.square(w).sum()))
        gram = sums.xx * _UNIT + settings.theta * identity
        previous, w = w, np.linalg.solve(gram, sums.dx.T * _UNIT).T
        if np.square(w - previous).sum() <= settings.epsilon:
            break
    return Reconstruction(w.astype(np.float32), tuple(objective))

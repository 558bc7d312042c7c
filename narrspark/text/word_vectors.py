"""A small table of English stems' vectors, which tells related words without loading a model.

It is distilled from sentence-transformers/all-MiniLM-L6-v2, which is under the Apache License 2.0.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

FILE_NAME = "word_vectors.npz"


def stem_vectors(stems: Sequence[str]) -> NDArray[np.float64]:
    """A row of unit length for each stem, or of zeros for one that the table lacks."""
    rows, table = _table()
    return table[[rows.get(stem, -1) for stem in stems]]


def known_stems() -> list[str]:
    return list(_table()[0])


@cache
def _table() -> tuple[dict[str, int], NDArray[np.float64]]:
    with files("narrspark.text").joinpath(FILE_NAME).open("rb") as file, np.load(file) as arrays:
        stems, vectors = arrays["stems"].tobytes().decode().split(), arrays["vectors"].astype(float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return dict(zip(stems, range(len(stems)), strict=True)), np.pad(vectors, ((0, 1), (0, 0)))

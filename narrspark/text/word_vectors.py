"""A small table of English stems' vectors, which tells related words without loading a model.

It is distilled from sentence-transformers/all-MiniLM-L6-v2, which is under the Apache License 2.0,
and then taught which words of a summary go with which of a script: benchmarks/word_vectors.py.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

FILE_NAME = "word_vectors.npz"
# The file holds whole numbers of this step.
STEP = 1 / 40


def stem_vectors(stems: Sequence[str]) -> NDArray[np.float64]:
    """A row for each stem, of zeros if the table lacks it.

    A usual row has length 1, and those of words that help to place a sentence are longer.
    """
    rows, table = _table()
    return table[[rows.get(stem, -1) for stem in stems]].astype(np.float64) * STEP


def known_stems() -> list[str]:
    return list(_table()[0])


@cache
def _table() -> tuple[dict[str, int], NDArray[np.int8]]:
    with files("narrspark.text").joinpath(FILE_NAME).open("rb") as file, np.load(file) as arrays:
        stems, vectors = arrays["stems"].tobytes().decode().split(), arrays["vectors"]
    return dict(zip(stems, range(len(stems)), strict=True)), np.pad(vectors, ((0, 1), (0, 0)))

"""Tokenised texts, in batches that waste little on padding."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Task = Literal["embed", "rerank", "tokens"]
Inputs = Sequence[str] | Sequence[tuple[str, str]]
# (index, encoding, result) of each input, in any order. The result is a vector for a text, a
# logit for a pair of texts, or a vector for each token.
Outputs = Iterator[tuple[int, Any, NDArray[np.float32]]]

INPUT_NAMES = ("input_ids", "attention_mask", "token_type_ids")


def length_batches(lengths: Sequence[int], *, budget: int) -> list[list[int]]:
    """Indices, longest first, in batches that hold at most `budget` tokens once padded.

    A text over the budget gets a batch to itself.
    """
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        if batches and lengths[batches[-1][0]] * (len(batches[-1]) + 1) <= budget:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches


def padded(encodings: Sequence[Any], pad_id: int) -> dict[str, NDArray[np.int64]]:
    """A batch as the arrays that a transformer takes."""
    lengths = np.array([len(encoding) for encoding in encodings])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids, types = np.full(mask.shape, pad_id, np.int64), np.zeros(mask.shape, np.int64)
    for row, encoding in enumerate(encodings):
        ids[row, : len(encoding)], types[row, : len(encoding)] = encoding.ids, encoding.type_ids
    return dict(zip(INPUT_NAMES, (ids, mask.astype(np.int64), types), strict=True))

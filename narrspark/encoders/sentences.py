"""Sentence embeddings, from any sentence-transformers model."""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from narrspark.encoders import int8_models, torch_models
from narrspark.encoders.devices import CPU, Device
from narrspark.encoders.models import resolve
from narrspark.encoders.settings import EncoderSettings

Vectors = NDArray[np.float32]


def prepare(settings: EncoderSettings, *, task: torch_models.Task = "embed") -> None:
    """Download and convert the model now, so that workers find it ready."""
    resolve(settings.model)
    if settings.precision == "int8":
        int8_models.converted(settings.model, task)


def encode(texts: Sequence[str], settings: EncoderSettings, device: Device = CPU) -> Vectors:
    """A row of unit length for each text. Repeated texts are encoded once."""
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    run = int8_models.run if settings.runs_in_int8(device) else torch_models.run
    # With no texts, a stand-in gives the result its width.
    vectors = run(settings.model, "embed", list(rows) or [""], device)
    return unit_rows(vectors)[[rows[text] for text in texts]]


def encode_groups(
    groups: Sequence[Sequence[str]], settings: EncoderSettings, device: Device = CPU
) -> list[Vectors]:
    """`encode` for each group, such as a film. Only a GPU batches across groups.

    Dynamic int8 takes its scales from the batch, so a group's neighbours would change its result.
    """
    if device.gpu is None or not groups:
        return [encode(group, settings, device) for group in groups]
    vectors = encode(list(chain.from_iterable(groups)), settings, device)
    return np.split(vectors, list(accumulate(map(len, groups)))[:-1])


def unit_rows(vectors: Vectors) -> Vectors:
    """Rows scaled to length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)

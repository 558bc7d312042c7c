"""Sentence embeddings, from any sentence-transformers model."""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from narrspark.encoders import int8_models, runtimes
from narrspark.encoders.batches import Task
from narrspark.encoders.devices import CPU, Device
from narrspark.encoders.models import resolve
from narrspark.encoders.prompts import read_prompts
from narrspark.encoders.settings import EncoderSettings

Vectors = NDArray[np.float32]


def prepare(settings: EncoderSettings, *, task: Task = "embed") -> None:
    """Download and convert the model now, so that workers find it ready."""
    resolve(settings.model)
    if settings.precision == "int8":
        int8_models.converted(settings, task)


def encode(
    texts: Sequence[str],
    settings: EncoderSettings,
    device: Device = CPU,
    *,
    queries: Sequence[bool] | None = None,
) -> Vectors:
    """A row of unit length for each text. Repeated texts are encoded once.

    `queries` tells each text that is a query, such as a summary's sentence, from the documents.
    It picks the prompts of models such as e5. Without it, all texts are of one kind.
    """
    prompts = read_prompts(settings.model, resolve(settings.model))
    roles = [None] * len(texts) if queries is None else queries
    prompted = [prompts.put_before(text, role) for text, role in zip(texts, roles, strict=True)]
    rows = {text: row for row, text in enumerate(dict.fromkeys(prompted))}
    # With no texts, a stand-in gives the result its width.
    vectors = runtimes.run("embed", list(rows) or [""], settings, device)
    return unit_rows(vectors)[[rows[text] for text in prompted]]


def encode_groups(
    groups: Sequence[Sequence[str]],
    settings: EncoderSettings,
    device: Device = CPU,
    *,
    queries: Sequence[Sequence[bool]] | None = None,
) -> list[Vectors]:
    """`encode` for each group, such as a film. Only a GPU batches across groups.

    Dynamic int8 takes its scales from the batch, so a group's neighbours would change its result.
    """
    if device.gpu is None or not groups:
        return [
            encode(group, settings, device, queries=queries[index] if queries else None)
            for index, group in enumerate(groups)
        ]
    roles = list(chain.from_iterable(queries)) if queries else None
    vectors = encode(list(chain.from_iterable(groups)), settings, device, queries=roles)
    return np.split(vectors, list(accumulate(map(len, groups)))[:-1])


def unit_rows(vectors: NDArray[np.floating]) -> Vectors:
    """Rows scaled to length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)

"""Relevance of passages to queries, from a cross-encoder."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from narrspark.encoders import runtimes
from narrspark.encoders.devices import CPU, Device
from narrspark.encoders.settings import EncoderSettings
from narrspark.errors import NarrsparkError


def relevance(
    pairs: Sequence[tuple[str, str]], settings: EncoderSettings, device: Device = CPU
) -> NDArray[np.float32]:
    """The model's logit for each (query, passage)."""
    if not pairs:
        return np.zeros(0, dtype=np.float32)
    logits = runtimes.run("rerank", pairs, settings, device)
    if logits.shape[1] != 1:
        raise NarrsparkError(
            f"model {settings.model!r} gives {logits.shape[1]} scores for a pair; "
            "a reranker must give one"
        )
    return logits[:, 0]

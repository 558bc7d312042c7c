"""The fitted model, which is data: weights on words, and on the features of a passage."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from narrspark.errors import UsageError
from narrspark.locations import read_file
from narrspark.recap.learned.lines import Array

# By feature: its weight in a passage of the previous episode, and in an older one.
Weights = dict[str, tuple[float, float]]


class RecapModel(BaseModel):
    """`ahead` ranks passages in the light of the coming episode, and `blind` without it."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    kind: Literal["narrspark recaps 1"]
    words: dict[str, float]
    ahead: Weights
    blind: Weights


def chances(features: Mapping[str, Array], older: Array, weights: Weights) -> Array:
    """The share of a broadcast recap's quotations that is expected near each passage."""
    if unknown := weights.keys() - features.keys():
        raise UsageError(f"the model weighs {min(unknown)!r}, which is unknown; fit it again")
    scores = np.zeros(len(older))
    for name, (if_previous, if_older) in weights.items():
        scores += features[name] * np.where(older, if_older, if_previous)
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())


def read_model(location: str | None) -> RecapModel:
    """The file that `narrspark fit` wrote, or else the model that comes with narrspark."""
    if location is None:
        return _shipped()
    if (content := read_file(location)) is None:
        raise UsageError(f"{location}: no such file; `narrspark fit` makes one")
    try:
        return RecapModel.model_validate_json(content)
    except ValidationError as error:
        raise UsageError(f"{location}: not a model of recaps from `narrspark fit`") from error


@cache
def _shipped() -> RecapModel:
    return RecapModel.model_validate_json((files(__package__) / "model.json").read_bytes())

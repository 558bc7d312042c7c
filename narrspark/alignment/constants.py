"""The constants fitted to labelled films, which `benchmarks.fit_links` writes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from pydantic import TypeAdapter
from scipy.special import expit

from narrspark.alignment.matrices import Matrix
from narrspark.alignment.order import Order

FILE_NAME = "constants.json"


@dataclass(frozen=True, slots=True)
class Logistic:
    weights: dict[str, float]
    bias: float

    def __call__(self, traits: Mapping[str, Matrix]) -> Matrix:
        return expit(weighted_sum(self.weights, traits) + self.bias)


@dataclass(frozen=True, slots=True)
class SoftModel:
    """The weights of the signals, for sentences and for clauses, and those of a link's traits."""

    sentences: dict[str, float]
    clauses: dict[str, float]
    confidence: Logistic


@dataclass(frozen=True, slots=True)
class Constants:
    """`soft` has a model for each `AlignSettings.variant`. `chosen` gives the confidence of the
    links that the other methods choose.
    """

    order: Order
    soft: dict[str, SoftModel]
    chosen: dict[str, Logistic]


@cache
def fitted() -> Constants:
    text = files("narrspark.alignment").joinpath(FILE_NAME).read_text("utf-8")
    return TypeAdapter(Constants).validate_json(text)


def weighted_sum(weights: Mapping[str, float], terms: Mapping[str, Matrix]) -> Matrix:
    return np.asarray(sum(weight * terms[name] for name, weight in weights.items()))

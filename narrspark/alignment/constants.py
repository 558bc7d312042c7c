"""The constants fitted to labelled films, which `benchmarks.fit_links` writes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
from pydantic import TypeAdapter, ValidationError
from scipy.special import expit

from narrspark.alignment.matrices import Matrix
from narrspark.alignment.order import Order
from narrspark.errors import UsageError
from narrspark.locations import locate

FILE_NAME = "constants.json"
MAX_BYTES = 8 << 20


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


def fitted(location: str | None = None) -> Constants:
    """The constants in a file from `narrspark fit`, or else the shipped ones."""
    return _shipped() if location is None else _parsed(model_bytes(location), location)


def model_bytes(location: str) -> bytes:
    """The content of a fitted file, at a path or a URI."""
    filesystem, path = locate(location)
    try:
        with filesystem.open_input_stream(path, compression=None) as stream:
            return bytes(stream.read(MAX_BYTES))
    except OSError as error:
        raise UsageError(f"model={location}: cannot be read: {error}") from error


@cache
def _shipped() -> Constants:
    return _parsed(files("narrspark.alignment").joinpath(FILE_NAME).read_bytes(), FILE_NAME)


@lru_cache(maxsize=4)
def _parsed(content: bytes, location: str) -> Constants:
    try:
        return TypeAdapter(Constants).validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        cause = " ".join([".".join(map(str, first["loc"])), first["msg"]]).strip()
        raise UsageError(f"model={location}: not a file from `narrspark fit`: {cause}") from error


def weighted_sum(weights: Mapping[str, float], terms: Mapping[str, Matrix]) -> Matrix:
    return np.asarray(sum(weight * terms[name] for name, weight in weights.items()))

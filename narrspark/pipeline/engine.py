"""All that a job asks of an engine: to map a plain function."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from narrspark.encoders.devices import Device

T = TypeVar("T")
R = TypeVar("R")


class WorkerLost(Exception):
    """A worker's process died, so another try may succeed."""


class Engine(Protocol):
    @property
    def cores(self) -> int: ...

    def versions(self) -> dict[str, str]:
        """What the run's row records of this engine."""

    def map(self, task: Callable[[T, Device], R], parts: Sequence[T], *, label: str) -> list[R]:
        """`task` of each part, in order, each in a worker that may use the device it is given.

        All three must pickle, and the results should be small. Raises WorkerLost.
        """

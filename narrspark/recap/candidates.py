"""What a coverage method hands to the greedy selection."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from narrspark.records import Moment


@dataclass(frozen=True, slots=True)
class Candidates:
    """`coverage` has a row for each moment: how well it covers each thing worth covering.

    `sources` has the id and position of each moment's episode.
    """

    sources: tuple[tuple[str, int], ...]
    moments: tuple[Moment, ...]
    coverage: NDArray[np.floating[Any]]

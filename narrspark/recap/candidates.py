"""What a coverage method hands to the greedy selection."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from narrspark.records import Moment


@dataclass(frozen=True, slots=True)
class Candidates:
    """`coverage` has a row for each moment: how well it covers each thing worth covering."""

    episode_ids: tuple[str, ...]
    moments: tuple[Moment, ...]
    coverage: NDArray[np.floating[Any]]

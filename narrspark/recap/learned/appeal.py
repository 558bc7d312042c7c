"""How an editor would mark a clip: for what it tells of the plot, and for making sense alone.

The mark is a sum of weights on the clip's cues. benchmarks/fit_clips.py makes them.
"""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from narrspark.recap.learned.lines import Lines, weight_of

FILE_NAME = "appeal.json"
# A cue with this mark is a stem, whose weight comes from its meaning and so holds for rare words.
STEM = "~"
# A cue with one of these counts only in a clip's first line, or in its last.
FIRST, LAST = "first ", "last "


class Appeal:
    def __init__(self, weights: Mapping[str, float]) -> None:
        marks = (STEM, FIRST, LAST)
        self._anywhere = {cue: w for cue, w in weights.items() if not cue.startswith(marks)}
        self._stems, self._first, self._last = (
            {cue.removeprefix(mark): w for cue, w in weights.items() if cue.startswith(mark)}
            for mark in marks
        )

    def of(self, lines: Lines, row: int) -> tuple[float, float, float]:
        """What a line adds to any clip, to one that it opens, and to one that it closes."""
        cues = lines.cues(row)
        anywhere = weight_of(lines.terms[row], self._stems, weight_of(cues, self._anywhere))
        return anywhere, weight_of(cues, self._first), weight_of(cues, self._last)


@cache
def shipped_appeal() -> Appeal:
    return Appeal(json.loads((files(__package__) / FILE_NAME).read_bytes()))

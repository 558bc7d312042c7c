"""How an editor would mark a clip: for what it tells of the plot, and for making sense alone.

The mark is a sum of weights on the clip's cues and its shape. benchmarks/fit_clips.py makes them.
"""

import json
import math
from collections.abc import Container, Iterable, Mapping
from functools import cache
from importlib.resources import files

from narrspark.recap.learned.lines import Lines

Appeal = Mapping[str, float]

FILE_NAME = "appeal.json"
# A cue with this mark is a stem, whose weight comes from its meaning and so holds for rare words.
STEM = "~"
# A longer pause at either end makes a cut no cleaner.
_CLEAN_PAUSE = 5


def line_cues(lines: Lines, row: int) -> tuple[list[str], list[str], list[str]]:
    """What a line adds to any clip, to one that it opens, and to one that it closes."""
    cues = lines.cues(row)
    plain = [cue for cue in cues if " " not in cue or cue[0] in "^#"]
    return (
        [*plain, *(STEM + term for term in lines.terms[row])],
        [f"first {cue}" for cue in plain],
        [f"last {cue}" for cue in cues if cue[0] in "^#" or cue[-1] == "$"],
    )


def shape(lines: Lines, first: int, last: int, names: Container[str]) -> dict[str, float]:
    terms = [term for own in lines.terms[first : last + 1] for term in own]
    pauses = lines.pauses[first : last + 2].tolist()
    return {
        "=lone": first == last,
        "=lines": last - first,
        "=words": math.log(sum(lines.lengths[first : last + 1].tolist())),
        "=terms": math.log1p(len(set(terms))),
        "=names": math.sqrt(sum(term in names for term in terms)),
        "=pause within": math.log1p(max(pauses[1:-1], default=0)),
        "=pause before": math.log1p(min(pauses[0], _CLEAN_PAUSE)),
        "=pause after": math.log1p(min(pauses[-1], _CLEAN_PAUSE)),
    }


def weight_of(cues: Iterable[str], appeal: Appeal) -> float:
    return sum(filter(None, map(appeal.get, cues)))


@cache
def shipped_appeal() -> Appeal:
    return dict(json.loads((files(__package__) / FILE_NAME).read_bytes()))

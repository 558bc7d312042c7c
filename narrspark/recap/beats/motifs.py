"""The things that a run of episodes keeps speaking of: the raft, the hatch, the ice-truck killer.

A plot's object is spoken of with "the", far more often than in other shows, in many episodes.
benchmarks/fit_motifs.py makes the table of how often other shows do so.
"""

import heapq
import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from narrspark.recap.learned.lines import Lines
from narrspark.recap.wording import terms_in

FILE_NAME = "everyday.json"
# Uses in a million words that any term is expected to have, beyond those in the table.
LEAST_RATE = 10
# A motif is used at least this many times as often as is usual.
LEAST_EXCESS = 3
# A use in the first episode counts this much, and one in the last counts 1 more.
FIRST_EPISODE_WEIGHT = 0.5

# After these words, "the" begins a place where people are, or an oath.
_NO_MOTIF = "in on at to into from what who where why how".split()  # noqa: SIM905
_THE = re.compile("".join(rf"(?<!\b{word} )" for word in _NO_MOTIF) + r"\bthe (?!fuck|hell\b)(\w+)")


def definite_terms(key: str) -> Sequence[str]:
    """The terms that follow "the" in a `line_key`."""
    return terms_in(" ".join(_THE.findall(key)))


def motifs(episodes: Sequence[Lines], most: int) -> dict[str, float]:
    """The chief terms, each with its strength against the first. One episode's matter is none."""
    uses = [Counter(t for key in lines.keys for t in definite_terms(key)) for lines in episodes]
    millions = sum(lines.total for lines in episodes) / 1e6
    by_term: dict[str, list[float]] = {}
    for index, own in enumerate(uses):
        lateness = FIRST_EPISODE_WEIGHT + index / len(uses)
        for term, count in own.items():
            by_term.setdefault(term, []).append(lateness * math.log1p(count))
    totals = Counter(term for own in uses for term in own.elements())
    strengths = {}
    for term, presence in by_term.items():
        excess = totals[term] / millions / (_everyday_rates().get(term, 0) + LEAST_RATE)
        strengths[term] = math.log(excess / LEAST_EXCESS) * (sum(presence) - max(presence))
    chief = heapq.nlargest(most, strengths, key=strengths.__getitem__)
    return {term: strengths[term] / strengths[chief[0]] for term in chief if strengths[term] > 0}


@cache
def _everyday_rates() -> dict[str, float]:
    return dict(json.loads((files(__package__) / FILE_NAME).read_bytes()))

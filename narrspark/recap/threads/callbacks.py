"""Lines from before the previous episode that a coming episode returns to."""

import heapq
import math
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from narrspark.recap.threads.salience import WEIGHTS, Threads, features, salience
from narrspark.recap.wording import quotability, terms
from narrspark.records import Episode, Moment

KEY_LINES_PER_EPISODE = 80
# Each term remembers only its latest key lines, so a look-up costs the same in any season.
LINES_PER_TERM = 20
THREADS_LOOKED_UP = 30
LINES_COMPARED = 20
AGE_EXPONENT = 0.2
SALIENCE_EXPONENT = 0.3


@dataclass(frozen=True, slots=True)
class Callback:
    episode_id: str
    position: int
    moment: Moment
    strength: float


@dataclass(frozen=True, slots=True, eq=False)
class _KeyLine:
    """`mentions` counts each of the line's terms in the line's whole episode."""

    position: int
    episode_id: str
    moment: Moment
    mentions: dict[str, int]
    worth: float


class Archive:
    """The key lines of every episode so far, by the terms in them."""

    def __init__(self) -> None:
        self._lines: defaultdict[str, deque[_KeyLine]] = defaultdict(
            lambda: deque(maxlen=LINES_PER_TERM)
        )

    def add(
        self, episode: Episode, own: Threads, after: Threads, rarity: Mapping[str, float]
    ) -> None:
        """Keeps the lines that stood out, in the light of the episode after."""
        moments = episode.moments
        standing = salience(moments, features(moments, after, rarity), WEIGHTS) * len(moments)
        worth = standing**SALIENCE_EXPONENT * [quotability(moment) for moment in moments]
        for index in np.argsort(-worth, kind="stable")[:KEY_LINES_PER_EPISODE][::-1]:
            moment = moments[index]
            mentions = {term: own.counts[term] for term in terms(moment.text)}
            line = _KeyLine(episode.position, episode.episode_id, moment, mentions, worth[index])
            for term in mentions:
                self._lines[term].append(line)

    def callbacks(
        self, coming: Threads, recent: Threads, rarity: Mapping[str, float], position: int
    ) -> tuple[Callback, ...]:
        """The best lines for the recap at `position`, each for a thread of its own.

        A thread is a term that two episodes dwell on, the more so if the `recent` one did not.
        """
        wanted = {
            term: rarity[term] * count / (count + recent.counts.get(term, 0))
            for term, count in coming.counts.items()
        }
        main = heapq.nlargest(
            THREADS_LOOKED_UP, wanted, key=lambda t: wanted[t] * math.log(coming.counts[t])
        )
        lines = dict.fromkeys(line for term in main for line in self._lines.get(term, ()))

        def tie(line: _KeyLine, term: str) -> float:
            both = min(line.mentions[term], coming.counts.get(term, 0))
            return wanted[term] * math.log(both) if both else 0

        def strength(line: _KeyLine) -> float:
            ties = math.hypot(*(tie(line, term) for term in line.mentions))
            return float(line.worth * ties / (position - line.position) ** AGE_EXPONENT)

        found, recalled = [], set[str]()
        for line in heapq.nlargest(LINES_COMPARED, lines, key=strength):
            _, thread = max((tie(line, term), term) for term in line.mentions)
            if thread not in recalled:
                found.append(Callback(line.episode_id, line.position, line.moment, strength(line)))
                recalled.update(line.mentions)
        return tuple(found)

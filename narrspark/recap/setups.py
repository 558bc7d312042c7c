"""The passage of the coming episode that a pick prepares the viewer for."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from narrspark.recap.wording import quotability, terms
from narrspark.records import Episode, Moment

# The sentences around a pick supply what its pronouns stand for.
CONTEXT_SENTENCES = 3
CONTEXT_WEIGHT = 0.3


class Passages:
    """The sentences of an episode, by the terms in them."""

    def __init__(self, episode: Episode, rarity: Mapping[str, float]) -> None:
        self._moments = episode.moments
        self._rarity = rarity
        self._index: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
        for row, moment in enumerate(episode.moments):
            own = terms(moment.attributed)
            worth = math.sqrt(quotability(moment) / (len(own) + 2))
            for term in own:
                self._index[term].append((row, worth))

    def set_up_by(self, pick: Moment, around: Sequence[Moment]) -> str | None:
        """The sentence sharing most with `pick`, one of `around`; None if none shares a term."""
        at = around.index(pick) if pick in around else None
        near = (
            ()
            if at is None
            else around[max(at - CONTEXT_SENTENCES, 0) :][: 2 * CONTEXT_SENTENCES + 1]
        )
        wanted = {
            term: CONTEXT_WEIGHT for moment in (pick, *near) for term in terms(moment.attributed)
        }
        wanted |= dict.fromkeys(terms(pick.text), 1.0)
        scores: defaultdict[int, float] = defaultdict(float)
        for term, weight in wanted.items():
            for row, worth in self._index.get(term, ()):
                scores[row] += (
                    weight * worth * math.sqrt(self._rarity[term]) if term in self._rarity else 0
                )
        best = max(sorted(scores), key=scores.__getitem__, default=None)
        return None if best is None else self._moments[best].attributed

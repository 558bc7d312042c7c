"""The sentence of the coming episode that a pick prepares the viewer for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from narrspark.recap.wording import quotability, terms
from narrspark.records import Moment

# One shared term is chance, and so are a few that most episodes use. Each term counts its rarity
# and TERM_WEIGHT.
MIN_SHARED_TERMS = 2
TERM_WEIGHT = 0.1
MIN_TIE = 0.5


class Setups:
    """The sentences of an episode, by the terms in them."""

    def __init__(self, moments: Sequence[Moment], rarity: Mapping[str, float]) -> None:
        self._moments = moments
        self._rarity = rarity
        self._rows: defaultdict[str, list[int]] = defaultdict(list)
        for row, moment in enumerate(moments):
            for term in terms(moment.text):
                self._rows[term].append(row)

    def set_up_by(self, pick: Moment) -> str | None:
        """The sentence with the strongest tie to `pick`, or None if no tie is real."""
        shared: defaultdict[int, list[float]] = defaultdict(list)
        for term in terms(pick.text):
            for row in self._rows.get(term, ()):
                shared[row].append(self._rarity[term] + TERM_WEIGHT)
        ties = {
            row: (sum(weights), quotability(self._moments[row]), -row)
            for row, weights in shared.items()
            if len(weights) >= MIN_SHARED_TERMS and sum(weights) >= MIN_TIE
        }
        return self._moments[max(ties, key=ties.__getitem__)].attributed if ties else None

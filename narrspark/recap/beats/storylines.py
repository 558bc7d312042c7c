"""The beats of a series so far, and how each bears on the beats of the episode to come."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse

from narrspark.recap.characters import is_beat_about
from narrspark.recap.clips import Clip
from narrspark.recap.learned.lines import Array
from narrspark.recap.learned.tallies import unit_rows
from narrspark.recap.wording import line_key, terms_in
from narrspark.records import Beat

# A term of a beat's clip counts for this much of one in its sentence.
QUOTED_TERM = 0.4
# A beat's promise is divided by its age, in episodes, to this power.
AGE_EXPONENT = 0.5
# The tie that a beat is credited with although it shares no term with any coming one.
LEAST_TIE = 0.01
CENTRAL_BEATS = 300


@dataclass(frozen=True, slots=True)
class Told:
    """A beat, and the episode that it is from."""

    episode_id: str
    position: int
    beat: Beat

    def clip(self, worth: float) -> Clip:
        beat = self.beat
        where = beat.place, beat.closing
        return Clip(self.episode_id, self.position, beat.moments, worth, *where, beat.text)


class Storylines:
    """Takes a series' episodes in order. `told` holds their beats, or those about `character`."""

    def __init__(self, character: str | None = None) -> None:
        self.character = character
        self.told: list[Told] = []
        self._columns: defaultdict[str, int] = defaultdict(count().__next__)
        self._counts: list[sparse.csr_array] = []
        self._sizes: list[int] = []
        # For each beat, as arrays.
        self.positions, self.places, self.weights = np.zeros((3, 0))
        self.has_sentence = np.zeros(0, bool)

    def add(self, episode_id: str, position: int, beats: Sequence[Beat]) -> None:
        if self.character:
            beats = [beat for beat in beats if is_beat_about(self.character, beat)]
        if beats:
            self.told += (Told(episode_id, position, beat) for beat in beats)
            self._counts.append(self._count(beats))
            self._sizes.append(len(beats))
            self.positions = np.append(self.positions, [position] * len(beats))
            self.places = np.append(self.places, [beat.place for beat in beats])
            self.weights = np.append(self.weights, [beat.weight for beat in beats])
            self.has_sentence = np.append(self.has_sentence, [bool(beat.text) for beat in beats])

    @property
    def ages(self) -> Array:
        """For each beat, how many episodes back it lies: 1 for the last."""
        return np.repeat(np.arange(len(self._sizes), 0, -1), self._sizes)

    @property
    def latest(self) -> list[Beat]:
        """The last episode's beats, which are the best guess at those of one that is not known."""
        return [told.beat for told in self.told[-self._sizes[-1] :]]

    def likeness(self, coming: Sequence[Beat]) -> Array:
        """(told, coming): the cosines of their terms, by TF-IDF over the beats so far."""
        ahead = self._count(coming)
        for counts in self._counts:
            counts.resize((counts.shape[0], ahead.shape[1]))
        self._counts = [earlier := sparse.vstack(self._counts, "csr")]
        beats_with_term = np.bincount(earlier.indices, minlength=ahead.shape[1])
        rarity = np.log((len(self.told) + 1) / (beats_with_term + 0.5))
        return np.asarray((unit_rows(earlier, rarity) @ unit_rows(ahead, rarity).T).toarray())

    def promise(self, coming: Sequence[Beat]) -> Array:
        """A rough score of each beat for a recap, which decides what a small context is offered."""
        ties = np.square(self.likeness(coming)).sum(axis=1) + LEAST_TIE
        return np.asarray(self.weights * ties / self.ages**AGE_EXPONENT)

    def centrality(self) -> Array:
        """The same for a catch-up: by each beat's weight, and its ties to the weightiest."""
        rows = np.argsort(-self.weights, kind="stable")[:CENTRAL_BEATS]
        ties = np.square(self.likeness([self.told[row].beat for row in rows])).sum(axis=1)
        return np.asarray(self.weights**2 * (ties + LEAST_TIE))

    def _count(self, beats: Sequence[Beat]) -> sparse.csr_array:
        rows = [self._terms(beat) for beat in beats]
        values = np.array([value for row in rows for value in row.values()], np.float32)
        columns = np.array([column for row in rows for column in row], int)
        shape = len(rows), max(len(self._columns), 1)
        return sparse.csr_array((values, columns, np.cumsum([0, *map(len, rows)])), shape)

    def _terms(self, beat: Beat) -> dict[int, float]:
        quoted, written = terms_in(line_key(beat.quotation)), terms_in(line_key(beat.text or ""))
        weights = dict.fromkeys(quoted, QUOTED_TERM if written else 1) | dict.fromkeys(written, 1)
        return {self._columns[term]: weight for term, weight in weights.items()}

"""How long a recap may be, and how much of that each sentence takes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from narrspark.formats.episodes.timing import WORD_MS, spoken_words
from narrspark.records import Moment

# Shares are summed in floating point, and ten tenths must still fit.
FULL = 1 + 1e-9


def word_count(text: str) -> int:
    """Hyphenated words count as two, so a recap fits however its words are counted."""
    return max(len(text.split()), len(spoken_words(text)))


def duration_ms(moment: Moment) -> int:
    """Without subtitles, the time that it takes to say."""
    if moment.start_ms is None or moment.end_ms is None:
        return WORD_MS * word_count(moment.text)
    return moment.end_ms - moment.start_ms


@dataclass(frozen=True, slots=True)
class Budget:
    """Every limit that is not None applies."""

    sentences: int | None = None
    words: int | None = None
    seconds: float | None = None

    def shares(self, moments: Sequence[Moment]) -> NDArray[np.float64]:
        """(moments, limits): the part of each limit that each moment would use."""
        columns = []
        if self.sentences is not None:
            columns.append([1 / self.sentences] * len(moments))
        if self.words is not None:
            columns.append([word_count(moment.text) / self.words for moment in moments])
        if self.seconds is not None:
            columns.append([duration_ms(moment) / 1000 / self.seconds for moment in moments])
        return np.array(columns, dtype=np.float64).T

"""An episode's beats without a language model: from its summary, or else from its best passages.

Both read nothing but the episode itself.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from narrspark.recap.learned.cuts import Trim, shipped_cutter
from narrspark.recap.learned.lines import Array, Lines
from narrspark.recap.learned.model import chances, read_model
from narrspark.recap.learned.ranking import QUALITY_EXPONENT
from narrspark.recap.wording import line_key, terms_in
from narrspark.records import Beat, Link

WORDS_PER_BEAT = 140
FEWEST_BEATS, MOST_BEATS = 2, 32
# The default's beats lie at least this many words apart.
WORDS_APART = 50
# How a line of a linked scene is scored, beside the log of its link's confidence: for the terms
# that it shares with the sentence, for those that the lines around it share, and for its wording.
OWN_TERMS, NEARBY_TERMS, WORDING = 0.2, 0.2, 0.5
NEARBY_WORDS = 25


def beat_count(words: int) -> int:
    """How many beats so many spoken words are expected to hold."""
    return min(max(round(words / WORDS_PER_BEAT), FEWEST_BEATS), MOST_BEATS)


def summary_beats(lines: Lines, links: Iterable[Link]) -> list[Beat]:
    """A beat for each linked sentence of the summary, whose weight is its link's confidence."""
    # Links count the scenes that are left, which may be fewer than the moments' own numbers do.
    numbers = np.unique([moment.scene for moment in lines.episode.moments])
    scenes = numbers.searchsorted([moment.scene for moment in lines.moments])
    confidences: defaultdict[int, Array] = defaultdict(lambda: np.zeros(len(scenes)))
    for link in links:
        confidences[link.sentence_index][scenes == link.scene_index] = link.confidence
    wording, whole = lines.wording(read_model(None).words), lines.stands_alone
    terms, free = _Terms(lines), np.ones(len(scenes), bool)
    beats = {}
    for index in sorted(confidences, key=lambda index: -confidences[index].max()):
        text, confidence = lines.episode.summary[index].text, confidences[index]
        rows = np.flatnonzero(confidence * free * whole)
        if len(rows):
            scores = np.log(confidence[rows]) + WORDING * wording[rows] + terms.shared(text)[rows]
            row = int(rows[scores.argmax()])
            trim = _take_clip(lines, row, free)
            beats[row] = lines.beat(trim.first, trim.last, text, "summary", float(confidence[row]))
    return [beat for _, beat in sorted(beats.items())]


def passage_beats(lines: Lines) -> list[Beat]:
    """The passages that a recap is likeliest to quote, by what the episode alone says of them."""
    model = read_model(None)
    wording = lines.wording(model.words)
    centres = lines.centres(wording, lines.stands_alone)
    features = lines.features(wording, centres)
    weights = {name: weight for name, weight in model.blind.items() if name in features}
    chance = chances(features, np.zeros(len(centres), bool), weights)
    places, free = np.array(list(map(lines.place, centres))), np.ones(len(wording), bool)
    worths: dict[Trim, float] = {}
    for _ in range(beat_count(lines.total)):
        if not chance[best := int(chance.argmax())]:
            break
        trim = _take_clip(lines, int(centres[best]), free)
        worths[trim] = chance[best] * trim.quality**QUALITY_EXPONENT
        chance[~free[centres] | (np.abs(places - places[best]) < WORDS_APART)] = 0
    most = max(worths.values())
    return [
        lines.beat(trim.first, trim.last, None, "default", round(float(worth / most), 4))
        for trim, worth in sorted(worths.items())
    ]


def _take_clip(lines: Lines, centre: int, free: Array) -> Trim:
    """The best clip around `centre` whose lines are all `free`, which they then no longer are."""
    trims = shipped_cutter().trims(lines, centre)
    trim = next(trim for trim in trims if free[trim.first : trim.last + 1].all())
    free[trim.first : trim.last + 1] = False
    return trim


class _Terms:
    """Where an episode uses each term, and how rare that is in it."""

    def __init__(self, lines: Lines) -> None:
        self._nearby = lines.within(lines.middles, NEARBY_WORDS)
        self._rows: defaultdict[str, list[int]] = defaultdict(list)
        for row, terms in enumerate(lines.terms):
            for term in set(terms):
                self._rows[term].append(row)

    def shared(self, sentence: str) -> Array:
        """For each line, the weighted rarity of the sentence's terms in it and around it."""
        count = self._nearby.shape[0]
        score = np.zeros(count)
        for term in sorted(self._rows.keys() & terms_in(line_key(sentence))):
            uses = np.bincount(self._rows[term], minlength=count)
            rarity = np.log(count / uses.sum())
            score += rarity * (OWN_TERMS * uses + NEARBY_TERMS * (self._nearby @ uses > 0))
        return score

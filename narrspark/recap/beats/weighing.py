"""What each beat is worth to a recap, where no language model chooses.

A beat is worth the chance that the fitted ranker gives the passages around it, and more for its
ties to the coming episode's beats. The constants were set on benchmarks/bench_beats.py's recaps.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from narrspark.recap.beats.storylines import LEAST_TIE, Storylines
from narrspark.recap.clips import Clip
from narrspark.recap.learned.lines import Array
from narrspark.recap.learned.ranking import Chances, shortlist_size
from narrspark.recap.settings import RecapSettings
from narrspark.records import Beat

NEAR_WORDS = 40
# No episode is this long, so a position and a place make one number to sort by.
_EPISODE_WORDS = 1e9
# How many times a passage's chance grows for being a sentence of the summary.
SENTENCE_FACTOR = 7
USUAL_TIE, TIE_EXPONENT = 0.1, 0.3
# The chance of a beat that is the same as a coming one and like no other, however old it is.
SETUP_CHANCE = 0.04
# Likenesses below the root of this are too slight for any beat to own or cover a coming one.
SLIGHT = 0.05
# What covering a coming beat as well as any beat does adds to a clip's worth, as a share of it.
COVERAGE = 0.7


def beat_clips(
    storylines: Storylines,
    coming: Sequence[Beat],
    chances: Chances,
    settings: RecapSettings,
    *,
    first_read: int,
) -> list[Clip]:
    """The best beats, each with its chance as its worth.

    One without a sentence is only a passage, so it counts only if it lies before `first_read`,
    where the ranker cannot see it.
    """
    positions = storylines.positions
    counts = storylines.has_sentence | (positions < first_read)
    if not counts.any():
        return []
    chance = SENTENCE_FACTOR * _around(chances, positions, storylines.places)
    covers = np.zeros((len(chance), 0))
    if coming:
        ties = np.square(storylines.likeness(coming))
        chance *= ((ties.sum(axis=1) + LEAST_TIE) / USUAL_TIE) ** TIE_EXPONENT
        shares = ties**2 / (np.square(ties).sum(axis=0) + SLIGHT**2)
        owned = (ties * shares).max(axis=1)
        chance += SETUP_CHANCE * owned * np.where(storylines.ages > 1, settings.callback_weight, 1)
        covers = COVERAGE * ties / (ties.max(axis=0) + SLIGHT)
    chance *= counts * np.sqrt(storylines.weights)
    most = min(shortlist_size(settings), np.count_nonzero(chance))
    clips = (
        replace(storylines.told[row].clip(float(chance[row])), covers=tuple(covers[row].tolist()))
        for row in np.argsort(-chance, kind="stable")[:most]
    )
    return [clip for clip in clips if not clip.is_scraps]


def _around(chances: Chances, positions: Array, places: Array) -> Array:
    """The mean chance of the passages near each place, or 0 if there are none."""
    keys = np.multiply(chances.positions, _EPISODE_WORDS) + chances.places
    order, wanted = np.argsort(keys, kind="stable"), positions * _EPISODE_WORDS + places
    low, high = (keys[order].searchsorted(wanted + side) for side in (-NEAR_WORDS, NEAR_WORDS))
    sums = np.append(0, np.cumsum(np.take(chances.values, order)))
    return np.asarray((sums[high] - sums[low]) / np.maximum(high - low, 1))

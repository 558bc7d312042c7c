"""From the passages of a series so far to a shortlist of clips."""

from dataclasses import dataclass

import numpy as np

from narrspark.recap.clips import Clip
from narrspark.recap.learned.cuts import Cutter
from narrspark.recap.learned.history import Passages
from narrspark.recap.learned.lines import Array
from narrspark.recap.learned.model import RecapModel, chances
from narrspark.recap.settings import RecapSettings

# Passages in a shortlist for each clip that the budget has room for, and their fewest and most.
PASSAGES_PER_CLIP, SHORTLIST = 10, (100, 400)
# So many passages of the previous episode are always listed: its best, and its last.
MAIN_PASSAGES, LAST_PASSAGES = 15, 6
# How much a good cut counts against a likely passage.
QUALITY_EXPONENT = 0.45


@dataclass(frozen=True, slots=True)
class Chances:
    """The chance of each passage that has any, with its episode's position and its place there."""

    positions: list[int]
    places: list[float]
    values: list[float]


def passage_chances(passages: Passages, model: RecapModel, settings: RecapSettings) -> Array:
    """The chance that a recap quotes each passage, with the settings' favour for older ones."""
    weights = model.ahead if passages.ahead else model.blind
    chance = chances(passages.blind | passages.ahead, passages.older, weights)
    chance *= np.where(passages.older, settings.callback_weight, 1)
    return np.asarray(chance * [source is not None for source in passages.sources])


def shortlist(
    passages: Passages, chance: Array, cutter: Cutter, settings: RecapSettings
) -> tuple[Clip, ...]:
    """The likeliest passages, each cut to a clip and to shorter ones for a tight budget."""
    size = shortlist_size(settings)
    order = np.argsort(-chance, kind="stable")[: np.count_nonzero(chance)]
    latest = order[~passages.older[order]]
    clips = []
    for row in sorted({*order[:size], *latest[:MAIN_PASSAGES], *np.sort(latest)[-LAST_PASSAGES:]}):
        lines, centre = passages.sources[row], int(passages.centres[row])
        episode, place = lines.episode, lines.place(centre)
        for first, last, quality in cutter.trims(lines, centre):
            closing = lines.closing(last)
            worth = float(chance[row] * quality**QUALITY_EXPONENT)
            moments = lines.moments[first : last + 1]
            clips.append(Clip(episode.episode_id, episode.position, moments, worth, place, closing))
    # An episode of nothing but scraps still has a recap.
    whole = [clip for clip in clips if not clip.is_scraps]
    return tuple(whole or clips)


def shortlist_size(settings: RecapSettings) -> int:
    return int(np.clip(PASSAGES_PER_CLIP / settings.budget.least_cost / 2, *SHORTLIST))


def placed(passages: Passages, chance: Array) -> Chances:
    rows = np.flatnonzero(chance)
    found = list(zip(passages.sources[rows], passages.centres[rows].tolist(), strict=True))
    positions = [lines.episode.position for lines, _ in found]
    return Chances(positions, [lines.place(row) for lines, row in found], chance[rows].tolist())

"""From a shortlist of clips to those that a budget has room for."""

from collections.abc import Sequence

import numpy as np

from narrspark.recap.budget import FULL, Budget
from narrspark.recap.clips import Clip
from narrspark.recap.likeness import likeness
from narrspark.recap.wording import line_key, terms

# A clip stands for the words around it: wholly to the first distance, and no longer at the second.
WHOLLY_COVERED, UNCOVERED = 50, 110
# What is left of a covered clip's worth, so that a long recap of a short story can still fill up.
COVERED_SHARE = 0.02
# Worth is set against cost to this power. No clip counts as cheaper than an exchange.
COST_EXPONENT = 1.2
# A clip that is this like a chosen one, in its terms, makes the same point.
SAME_POINT = 0.7


def choose(shortlist: Sequence[Clip], budget: Budget, *, chosen: Sequence[Clip] = ()) -> list[Clip]:
    """The latest episode's cliffhanger, its main event, then the best of what is not yet covered.

    A clip's worth grows by what it would add to the recap's coverage, which is TREM's: the sum,
    over the things to cover, of the best that any chosen clip does for each (Yu et al. 2016).
    Clips that are already `chosen` come first. No line is taken twice.
    """
    clips = [*chosen, *shortlist]
    if not clips:
        return []
    shares = budget.clip_shares([clip.moments for clip in clips])
    costs = np.maximum(shares.max(axis=1), budget.fair_shares(2).max()) ** COST_EXPONENT
    worth, position, place, closing = np.array(
        [(clip.worth, clip.position, clip.place, clip.closing) for clip in clips]
    ).T
    alike = likeness([terms(*(m.text for m in clip.moments)) for clip in clips])
    keys = [{line_key(moment.text) for moment in clip.moments} for clip in clips]
    latest = position == position.max()
    wanted = {0: latest * closing, 1: latest}
    value, spent = worth / costs, np.zeros(shares.shape[1])
    uncovered = np.zeros((len(clips), max(len(clip.covers) for clip in clips)))
    for row, clip in enumerate(clips):
        uncovered[row, : len(clip.covers)] = clip.covers
    fair = budget.fair_shares()
    rows: list[int] = []
    while True:
        value[(spent + shares).max(axis=1) > FULL] = 0
        if len(rows) > 2 and (spent + fair).max() > FULL:
            value[:] = 0  # what still fits says too little
        gain = value * (1 + uncovered.sum(axis=1))
        preferred = gain * wanted.get(len(rows), 1)
        if len(rows) < len(chosen):
            row = len(rows)
        elif value.any():
            row = int((preferred if preferred.any() else gain).argmax())
        else:
            return [clips[row] for row in rows]
        rows.append(row)
        spent += shares[row]
        uncovered = (uncovered - uncovered[row]).clip(0)
        apart = (np.abs(place - place[row]) - WHOLLY_COVERED) / (UNCOVERED - WHOLLY_COVERED)
        value *= np.where(position == position[row], apart.clip(COVERED_SHARE, 1), 1)
        value *= (1 - (alike[row] / SAME_POINT) ** 2).clip(COVERED_SHARE, 1)
        value[[not keys[row].isdisjoint(own) for own in keys]] = 0

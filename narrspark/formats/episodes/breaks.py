"""Where scenes begin in text that does not mark them: at pauses and shifts of topic."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from narrspark.records import Moment
from narrspark.text.tokens import stems

# A word or a speaker ties two sentences together if they are at most this far apart.
REACH = 14
MIN_SCENE_SENTENCES = 4
# Without times, or without pauses, the likeliest gaps bring the mean length down to this.
MAX_MEAN_SENTENCES = 40
USUAL_PAUSE_S = 1.0
MAX_PAUSE_S = 15
# Logistic weights of `break_features`, from `python -m benchmarks.bench_scenes --fit`.
WEIGHTS = np.array([2.1, -0.33, 0.47, -0.12, -0.72, 0.14, -0.14])
THRESHOLD = 3.15

_REPLY = re.compile(
    r"(?:yes|yeah|yep|no|nope|but|and|or|because|'?cause|well|oh|why|sure|right|thanks?|maybe|then"
    r"|it|that|he|she|they|not|sorry|fine|good|ok|okay|what)\b",
    re.IGNORECASE,
)


def inferred_starts(moments: Sequence[Moment], marked: Collection[int] = ()) -> set[int]:
    """Indices of the moments that open a scene, none of them close to a `marked` one."""
    if len(moments) < 2:
        return set()
    scores = break_features(moments) @ WEIGHTS
    taken = np.zeros(len(moments), dtype=bool)
    starts: set[int] = set()

    def take(index: int) -> None:
        starts.add(index)
        taken[max(index - MIN_SCENE_SENTENCES + 1, 0) : index + MIN_SCENE_SENTENCES] = True

    for index in marked:
        take(index)
    for index in (np.argsort(-scores[1:], kind="stable") + 1).tolist():
        if scores[index] <= THRESHOLD and len(starts) >= len(moments) // MAX_MEAN_SENTENCES:
            break
        if not taken[index]:
            take(index)
    return starts.difference(marked)


def break_features(moments: Sequence[Moment]) -> NDArray[np.float64]:
    """For each moment, a row that describes the gap before it."""
    pauses = np.full(len(moments), USUAL_PAUSE_S)
    for index in range(1, len(moments)):
        end, moment = moments[index - 1].end_ms, moments[index]
        # A transcript's description is timed to fill the pause in which it stands.
        start = moment.start_ms if moment.kind == "dialogue" else moment.end_ms
        if end is not None and start is not None:
            pauses[index] = max(start - end, 0) / 1000
    pause = np.log1p(np.minimum(pauses, MAX_PAUSE_S))
    ties = np.log1p(_ties([set(stems(moment.attributed)) for moment in moments]))
    return np.column_stack(
        [
            pause,
            pause**2,
            pause - _local_mean(pause),
            ties,
            ties - _local_mean(ties),
            [False, *(moment.text.endswith("?") for moment in moments[:-1])],
            [_REPLY.match(moment.text) is not None for moment in moments],
        ]
    )


def _ties(terms: Sequence[set[str]]) -> NDArray[np.float64]:
    """How many terms recur across the gap before each sentence, rare and near ones most."""
    counts = Counter(term for own in terms for term in own)
    steps = np.zeros(len(terms) + 1)
    last: dict[str, int] = {}
    for index, own in enumerate(terms):
        for term in sorted(own):
            distance = index - last.get(term, -REACH - 1)
            if distance <= REACH:
                weight = (counts[term] * distance) ** -0.5
                steps[last[term] + 1] += 4 * weight
                steps[index + 1] -= 4 * weight
            last[term] = index
    return np.maximum(np.cumsum(steps[:-1]), 0)


def _local_mean(values: NDArray[np.float64], reach: int = 5) -> NDArray[np.float64]:
    window = np.full(2 * reach + 1, 1 / (2 * reach + 1))
    return np.convolve(np.pad(values, reach, mode="edge"), window, mode="valid")

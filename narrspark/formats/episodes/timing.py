"""Times for a transcript, taken from subtitles (Yu et al. 2016, section 3)."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
from rapidfuzz.distance import LCSseq

from narrspark.formats.episodes.speakers import is_personal
from narrspark.records import Moment

# Shorter runs of shared words happen by chance.
MIN_RUN_WORDS = 3
MIN_MATCHED_SHARE = 0.2
MIN_SPOKEN_SHARE = 0.7
WORD_MS = 350


def spoken_words(text: str) -> list[str]:
    """Words in a form that survives different transcribers' punctuation."""
    return re.findall(r"[^\W_]+", re.sub("['’\x92]", "", text.lower()))


def add_times(
    transcript: Sequence[Moment], subtitles: Sequence[Moment]
) -> tuple[Moment, ...] | None:
    """The transcript with times, or None if the subtitles do not say the same.

    Dialogue is aligned word by word. Descriptions share the pause in which they stand. Where hard
    wrapping hid the end of a speech, the subtitles settle which sentences were spoken.
    """
    said = [spoken_words(moment.text) for moment in transcript]
    words = [word for sentence in said for word in sentence]
    shown, spans = _timed_words(subtitles)
    runs = [
        run
        for run in LCSseq.editops(words, shown).as_matching_blocks()
        if run.size >= MIN_RUN_WORDS
    ]
    if sum(run.size for run in runs) <= MIN_MATCHED_SHARE * min(len(words), len(shown)):
        return None
    anchors = np.concatenate([np.arange(run.a, run.a + run.size) for run in runs])
    anchor_spans = np.concatenate([spans[run.b : run.b + run.size] for run in runs])
    timed = list(transcript)
    names = {moment.speaker for moment in transcript}
    speaker = None
    for index, (first, stop) in enumerate(pairwise([0, *accumulate(map(len, said))])):
        moment = timed[index]
        speaker = moment.speaker or speaker
        low, high = anchors.searchsorted((first, stop))
        if moment.kind == "description" and high - low > MIN_SPOKEN_SHARE * (stop - first):
            moment = replace(moment, kind="dialogue", speaker=speaker)
        elif moment.kind == "dialogue" and high == low and _narrates(moment.text, names):
            moment = replace(moment, kind="description", speaker=None)
        if moment.kind == "dialogue":
            start, end = _span(first, stop, anchors, anchor_spans)
            moment = replace(moment, start_ms=start, end_ms=end, time_estimated=bool(high == low))
        timed[index] = moment
    return _fill_pauses(timed)


def _narrates(text: str, names: Collection[str | None]) -> bool:
    """Whether a sentence reads as "Mara shuts the door behind her." does."""
    words = text.split()
    is_statement = len(words) > MIN_RUN_WORDS and text.endswith(".") and not is_personal(text)
    return is_statement and words[0].rstrip(",") in names


def _timed_words(subtitles: Sequence[Moment]) -> tuple[list[str], np.ndarray]:
    words: list[str] = []
    spans = []
    for moment in subtitles:
        own = spoken_words(moment.text)
        start = moment.start_ms or 0
        step = ((moment.end_ms or start) - start) / max(len(own), 1)
        words += own
        spans += [(start + i * step, start + (i + 1) * step) for i in range(len(own))]
    return words, np.array(spans)


def _span(first: int, stop: int, anchors: np.ndarray, spans: np.ndarray) -> tuple[int, int]:
    """The times of words [first, stop): from their own anchors, or else from those around."""
    low, high = np.searchsorted(anchors, (first, stop))
    if low < high:
        start = spans[low, 0] - WORD_MS * (anchors[low] - first)
        end = spans[high - 1, 1] + WORD_MS * (stop - 1 - anchors[high - 1])
    else:
        around = slice(max(low - 1, 0), low + 1)
        start = np.interp(first, anchors[around], spans[around, 1])
        end = start + WORD_MS * (stop - first)
    start = max(round(start), 0)
    return start, max(round(end), start + 1)


def _fill_pauses(moments: list[Moment]) -> tuple[Moment, ...]:
    """Spreads each run of untimed moments over the pause between its timed neighbours."""
    run_start, pause_start = 0, None
    for index, moment in enumerate([*moments, None]):
        if moment is not None and moment.start_ms is None:
            continue
        run = moments[run_start:index]
        needed = WORD_MS * sum(len(untimed.text.split()) for untimed in run)
        pause_end = moment.start_ms if moment else None
        if pause_start is None:
            pause_start = max((pause_end or 0) - needed, 0)
        if pause_end is None:
            pause_end = pause_start + needed
        # An action during speech has no pause of its own, but still takes a moment.
        step = max((pause_end - pause_start) // max(len(run), 1), 0)
        for offset, untimed in enumerate(run):
            start = pause_start + offset * step
            moments[run_start + offset] = replace(
                untimed, start_ms=start, end_ms=start + max(step, 3 * WORD_MS), time_estimated=True
            )
        run_start, pause_start = index + 1, moment.end_ms if moment else None
    return tuple(moments)

"""Times for a transcript, taken from subtitles (Yu et al. 2016, section 3)."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from narrspark.records import Moment
from narrspark.text.times import clock
from narrspark.text.tokens import is_personal

_WORD = re.compile(r"[^\W_]+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")  # the same in lower-case ASCII, and twice as fast

# Shorter runs of shared words happen by chance,
MIN_RUN_WORDS = 3
# unless they are a whole sentence among so few unmatched words of the subtitles.
MAX_GAP_WORDS = 20
MIN_MATCHED_SHARE = 0.2
MIN_SPOKEN_SHARE = 0.7
WORD_MS = 350
# The subtitles surely hold a run of this length. They stop early, or start late, if this much
# of the dialogue lies beyond all such runs while next to nothing of their own does.
SURE_RUN_WORDS = 6
MIN_LACKING_SHARE, MIN_LACKING_WORDS = 0.2, 60
MAX_SPARE_SHARE = 0.15


class _Run(NamedTuple):
    """So many words that are the same from `said` on in a transcript and `shown` in subtitles."""

    said: int
    shown: int
    size: int


def spoken_words(text: str) -> list[str]:
    """Words in a form that survives different transcribers' punctuation."""
    text = text.lower().replace("'", "").replace("’", "").replace("\x92", "")
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text)


def add_times(
    transcript: Sequence[Moment], subtitles: Sequence[Moment]
) -> tuple[Moment, ...] | None:
    """The transcript with times that never run backwards, or None if the subtitles say otherwise.

    Dialogue is aligned word by word. Descriptions share the pause in which they stand. Where hard
    wrapping hid the end of a speech, the subtitles settle which sentences were spoken. What lies
    past subtitles that stop early, or before ones that start late, gets no times.
    """
    said = [spoken_words(moment.text) for moment in transcript]
    words = [word for sentence in said for word in sentence]
    bounds = list(pairwise([0, *accumulate(map(len, said))]))
    shown, spans = _timed_words(subtitles)
    runs = [run for run in _shared_runs(words, shown) if run.size >= MIN_RUN_WORDS]
    if sum(run.size for run in runs) <= MIN_MATCHED_SHARE * min(len(words), len(shown)):
        return None
    moments = list(_with_kinds_settled(transcript, bounds, _anchors(runs)[0]))
    # For each word, the index of its moment if it is spoken, and otherwise -1.
    owners = [i if m.kind == "dialogue" else -1 for i, m in enumerate(moments) for _ in said[i]]
    spoken_before = np.cumsum([0, *(owner >= 0 for owner in owners)])
    reached = _reached(runs, spoken_before, len(shown))
    runs = sorted([*runs, *_runs_between(runs, words, owners, shown)])
    anchors, places = _anchors([run for run in runs if run.said in reached])
    covered = [
        index
        for index, (first, stop) in enumerate(bounds)
        if (stop > reached.start or not reached.start)
        and (first < reached.stop or reached.stop == len(words))
    ]
    for index in covered:
        if moments[index].kind == "dialogue":
            first, stop = bounds[index]
            low, high = anchors.searchsorted((first, stop))
            if low < high:
                start = spans[places[low], 0] - WORD_MS * (anchors[low] - first)
                end = spans[places[high - 1], 1] + WORD_MS * (stop - 1 - anchors[high - 1])
            else:
                start = _estimated_start(
                    spoken_before[first], spoken_before[anchors], places, spans
                )
                end = start + WORD_MS * (stop - first)
            moments[index] = replace(
                moments[index],
                start_ms=round(start),
                end_ms=round(end),
                time_estimated=bool(low == high),
            )
    within = slice(covered[0], covered[-1] + 1)
    moments[within] = _fill_pauses(_in_order(moments[within]))
    return tuple(moments)


def lacking_warning(timed: Sequence[Moment]) -> str | None:
    """For what `add_times` returned, if the subtitles cover only a part of it."""
    advice = "has no times. If they are one disc of several, add the rest, named cd1, cd2 and so on"
    if timed[-1].start_ms is None:
        end = clock(max(moment.end_ms or 0 for moment in timed))
        return f"the subtitles stop early, at {end}, so what follows {advice}"
    if timed[0].start_ms is None:
        return f"the subtitles start late, so what comes before {advice}"
    return None


def _shared_runs(words: Sequence[str], shown: Sequence[str]) -> list[_Run]:
    blocks = LCSseq.editops(words, shown).as_matching_blocks()
    return [_Run(block.a, block.b, block.size) for block in blocks if block.size]


def _anchors(runs: Sequence[_Run]) -> tuple[np.ndarray, np.ndarray]:
    """Each matched word's index in the transcript, and in the subtitles."""
    pairs = [(run.said + i, run.shown + i) for run in runs for i in range(run.size)]
    said, shown = np.array(pairs).T
    return said, shown


def _with_kinds_settled(
    transcript: Sequence[Moment], bounds: Sequence[tuple[int, int]], anchors: np.ndarray
) -> Iterator[Moment]:
    names = {moment.speaker for moment in transcript}
    speaker = None
    for moment, (first, stop) in zip(transcript, bounds, strict=True):
        speaker = moment.speaker or speaker
        low, high = anchors.searchsorted((first, stop))
        if moment.kind == "description" and high - low > MIN_SPOKEN_SHARE * (stop - first):
            yield replace(moment, kind="dialogue", speaker=speaker)
        elif moment.kind == "dialogue" and high == low and _narrates(moment.text, names):
            yield replace(moment, kind="description", speaker=None)
        else:
            yield moment


def _reached(runs: Sequence[_Run], spoken_before: np.ndarray, shown_count: int) -> range:
    """The transcript's words, less an end that the subtitles do not reach."""
    start, stop = 0, len(spoken_before) - 1
    if not (sure := [run for run in runs if run.size >= SURE_RUN_WORDS]):
        return range(start, stop)
    first, last, spoken = sure[0], sure[-1], spoken_before[-1]
    least, spare = max(MIN_LACKING_SHARE * spoken, MIN_LACKING_WORDS), MAX_SPARE_SHARE * shown_count
    # The subtitles' spare words still belong to the transcript's next ones.
    if spoken_before[first.said] >= least and first.shown <= spare:
        start = max(first.said - first.shown, 0)
    left = shown_count - last.shown - last.size
    if spoken - spoken_before[last.said + last.size] >= least and left <= spare:
        stop = min(last.said + last.size + left, stop)
    return range(start, stop)


def _runs_between(
    runs: Sequence[_Run], words: Sequence[str], owners: Sequence[int], shown: Sequence[str]
) -> Iterator[_Run]:
    """What speech alone matches in the gaps, where a description may have taken its words."""
    for before, after in pairwise([_Run(0, 0, 0), *runs, _Run(len(words), len(shown), 0)]):
        spoken = [i for i in range(before.said + before.size, after.said) if owners[i] >= 0]
        offset = before.shown + before.size
        unmatched = shown[offset : after.shown]
        for run in _shared_runs([words[i] for i in spoken], unmatched):
            found = spoken[run.said : run.said + run.size]
            for owner, group in groupby(
                enumerate(found, offset + run.shown), lambda p: owners[p[1]]
            ):
                (place, first), *others = group
                size = 1 + len(others)
                is_whole = owner not in (
                    *owners[first - 1 : first],
                    *owners[first + size : first + size + 1],
                )
                if run.size >= MIN_RUN_WORDS or (is_whole and len(unmatched) <= MAX_GAP_WORDS):
                    yield _Run(first, place, size)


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


def _estimated_start(
    word: int, anchors: np.ndarray, places: np.ndarray, spans: np.ndarray
) -> float:
    """The time of the subtitles' word that stands as far between the anchors as `word` does.

    `word` and `anchors` count only spoken words.
    """
    if word > anchors[-1]:
        return float(spans[places[-1], 1] + WORD_MS * (word - anchors[-1] - 1))
    if word < anchors[0]:
        return float(spans[places[0], 0] - WORD_MS * (anchors[0] - word))
    place = np.interp(word, anchors, places)
    before = spans[max(math.ceil(place) - 1, 0), 1]
    return float(np.interp(place % 1 or 1, (0, 1), (before, spans[math.ceil(place), 0])))


def _in_order(moments: Sequence[Moment]) -> list[Moment]:
    """No start precedes an earlier one. An estimated start gives way to one that was found."""
    ordered, floor, ceiling = list(moments), 0, math.inf
    starts: dict[int, float] = {}
    for index, moment in reversed(list(enumerate(moments))):
        if moment.start_ms is not None:
            starts[index] = (
                min(moment.start_ms, ceiling) if moment.time_estimated else moment.start_ms
            )
            ceiling = starts[index]
    for index in reversed(starts):
        floor = max(floor, round(starts[index]))
        end_ms = max(moments[index].end_ms or 0, floor + 1)
        ordered[index] = replace(moments[index], start_ms=floor, end_ms=end_ms)
    return ordered


def _fill_pauses(moments: list[Moment]) -> list[Moment]:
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
        pause_start = min(pause_start, pause_end)
        # An action during speech has no pause of its own, but still takes a moment.
        step = (pause_end - pause_start) // max(len(run), 1)
        for offset, untimed in enumerate(run):
            start = pause_start + offset * step
            moments[run_start + offset] = replace(
                untimed, start_ms=start, end_ms=start + max(step, 3 * WORD_MS), time_estimated=True
            )
        run_start, pause_start = index + 1, moment.end_ms if moment else None
    return moments

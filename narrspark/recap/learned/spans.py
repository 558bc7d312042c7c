"""Every run of an episode's lines that could play as one clip, and what can be said of each."""

import re
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from narrspark.recap.learned.appeal import Appeal
from narrspark.recap.learned.lines import Array, Lines
from narrspark.recap.wording import PEOPLE, is_scrap
from narrspark.text.tokens import stem

MAX_LINES, MAX_WORDS, MAX_MS = 6, 38, 15_000
# A clip under this many words, or this long, says little.
FULL_WORDS, FULL_MS = 16, 2500
# A line may be parted from the next by a pause of this many seconds, or so many described words.
MAX_PAUSE, MAX_DESCRIBED = 3.5, 12
# A longer pause at either end makes a cut no cleaner.
CLEAN_PAUSE = 5
# The most that one line adds to a clip's appeal.
MAX_LINE_APPEAL = 3
# A clip stops short if one of so many lines that run on from it tells more than any of its own.
LINES_AHEAD = 4

_FINISHED = re.compile(r"(?<!\.)[.!?。！？][\"'”’»)]*$")
_TOKEN = re.compile(r"[^\W\d_]+|[,.?!]")
_SINGULAR = frozenset(["he", "him", "his", "she", "her", "hers"])
_PLURAL = frozenset(["they", "them", "their"])
_NOBODY, _NAMED, _HE_OR_SHE, _THEY = range(4)


@dataclass(frozen=True, slots=True)
class Spans:
    """Lines `first` to `last`, with a value for each in every one of the `features`."""

    first: Array
    last: Array
    words: Array
    features: dict[str, Array]


def spans(lines: Lines, appeal: Appeal) -> Spans:
    """Each line alone, and each run within one exchange that is short and repeats no line."""
    runs_on = _runs_on(lines)
    first = last = np.arange(len(lines.moments))
    every = [(first, last)]
    keys = np.unique(lines.keys, return_inverse=True)[1]
    for extra in range(1, MAX_LINES):
        first, last = first[runs_on[last]], last[runs_on[last]] + 1
        fits = (_sum(lines.lengths, first, last) <= MAX_WORDS) & (_ms(lines, first, last) <= MAX_MS)
        is_new = np.all([keys[last] != keys[first + step] for step in range(extra)], axis=0)
        every.append((first := first[fits & is_new], last := last[fits & is_new]))
    first, last = map(np.concatenate, zip(*every, strict=True))
    features = _size(lines, first, last) | _edges(lines, runs_on, first, last)
    features |= _content(lines, appeal, runs_on, first, last)
    return Spans(first, last, _sum(lines.lengths, first, last), features)


def _size(lines: Lines, first: Array, last: Array) -> dict[str, Array]:
    words, ms = _sum(lines.lengths, first, last), _ms(lines, first, last)
    return {
        "one": np.ones(len(words)),
        "lone": first == last,
        "lines": last - first,
        "words": np.log(words),
        "too_few_words": np.log(np.maximum(FULL_WORDS / words, 1)),
        "too_brief": np.log(np.maximum(FULL_MS / (ms + 100), 1)),
        "too_long": np.log(np.maximum(np.maximum(words / MAX_WORDS, ms / MAX_MS), 1)),
    }


def _edges(lines: Lines, runs_on: Array, first: Array, last: Array) -> dict[str, Array]:
    """How cleanly it starts and ends. An index of -1 finds the last line, which runs into none."""
    texts = [moment.text for moment in lines.moments]
    scrap = np.array(list(map(is_scrap, texts)))
    asks = np.array([text.rstrip("\"'”’!").endswith(("?", "？")) for text in texts])
    trails = np.array([not _FINISHED.search(text) for text in texts]) & lines.is_punctuated
    # Two sentences of one subtitle have no time between them at which to cut.
    starts, ends = np.nan_to_num(lines.times_ms)
    shares_cue = np.append(starts[1:] < ends[:-1], False)
    pauses = np.log1p(np.minimum(lines.pauses, CLEAN_PAUSE))
    return {
        "starts_on_scrap": scrap[first],
        "starts_on_answer": (asks & runs_on)[first - 1],
        "starts_mid_sentence": (trails & runs_on)[first - 1],
        "starts_mid_cue": shares_cue[first - 1],
        "pause_before": pauses[first],
        "ends_on_scrap": scrap[last] & ~asks[last - 1],
        "ends_before_answer": (asks & runs_on)[last],
        "ends_mid_sentence": trails[last],
        "ends_mid_cue": shares_cue[last],
        "pause_after": pauses[last + 1],
        "pause_within": _max(pauses[:-1], first + 1, last, empty=0),
    }


def _content(
    lines: Lines, appeal: Appeal, runs_on: Array, first: Array, last: Array
) -> dict[str, Array]:
    by_line = [appeal.of(lines, row) for row in range(len(lines.moments))]
    tells, as_first, as_last = np.minimum(by_line, MAX_LINE_APPEAL).T
    exchange_end = np.flatnonzero(~runs_on)
    ahead = np.minimum(last + LINES_AHEAD, exchange_end[exchange_end.searchsorted(last)])
    most = _max(tells, first, last, empty=0)
    names = lines.own_names
    person = np.array([_first_person(moment.text, names) for moment in lines.moments])
    spoken_of = np.append(np.flatnonzero(person), len(person))
    first_spoken_of = spoken_of[spoken_of.searchsorted(first)]
    person = np.where(first_spoken_of <= last, np.append(person, _NOBODY)[first_spoken_of], _NOBODY)
    terms = np.array([len(set(own)) for own in lines.terms])
    named = np.array([sum(term in names for term in own) for own in lines.terms])
    return {
        "appeal": _sum(tells, first, last),
        "first_line": as_first[first],
        "last_line": as_last[last],
        "last_line_tells": tells[last],
        "stops_short": (_max(tells, last + 1, ahead, empty=-np.inf) - most).clip(0),
        "terms": np.log1p(_sum(terms, first, last)),
        "names": np.sqrt(_sum(named, first, last)),
        "opens_on_name": person == _NAMED,
        "opens_on_he_or_she": person == _HE_OR_SHE,
        "opens_on_they": person == _THEY,
    }


def _runs_on(lines: Lines) -> Array:
    """For each line, whether there is a next one in the same exchange."""
    in_scene = np.diff([moment.scene for moment in lines.moments]) == 0
    described = np.diff(lines.starts) - lines.lengths[:-1]
    is_close = (lines.pauses[1:-1] <= MAX_PAUSE) & (described <= MAX_DESCRIBED)
    return np.append(in_scene & is_close, False)


def _ms(lines: Lines, first: Array, last: Array) -> Array:
    """As `running_ms` counts it."""
    starts, ends = lines.times_ms
    return np.asarray(np.fmax(ends[last] - starts[first], _sum(lines.durations_ms, first, last)))


def _sum(values: Array, first: Array, last: Array) -> Array:
    sums = np.append(0, np.cumsum(values))
    return np.asarray(sums[last + 1] - sums[first])


def _max(values: Array, first: Array, last: Array, *, empty: float) -> Array:
    rows = first + np.arange(MAX_LINES)[:, None]
    found = np.where(rows <= last, values[np.minimum(rows, len(values) - 1)], -np.inf).max(axis=0)
    return np.where(first <= last, found, empty)


def _first_person(text: str, names: Container[str]) -> int:
    """How the first person spoken of is called. A name that calls its bearer is passed over."""
    tokens = [",", *_TOKEN.findall(text.lower()), ","]
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token in _SINGULAR:
            return _HE_OR_SHE
        if token in _PLURAL:
            return _THEY
        calls = before in ",.?!" and after in ",.?!"
        if not calls and (token in PEOPLE or stem(token) in names):
            return _NAMED
    return _NOBODY

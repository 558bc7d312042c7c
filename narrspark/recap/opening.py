"""Removes the recap that an episode already opens with, which would give the answer away."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from narrspark.formats.episodes.timing import spoken_words
from narrspark.records import Episode, Moment

SHINGLE_WORDS = 4
# A phrase that more episodes than this have used is idiom, and no sign of a quotation.
MAX_QUOTED_USES = 2
MIN_QUOTED_SHARE = 0.4
# Recaps are looked for in this many spoken sentences.
HEAD_SENTENCES = 100
# A quoted word counts 1 for a recap, and a new word counts this much against one.
NEW_WORD_COST = 0.35
MIN_QUOTES = 2
MIN_EVIDENCE = 8
# An announcement that comes later than this many spoken sentences follows a cold open.
MAX_LEAD_IN = 6
# The recap runs on to a pause or a scene break that comes within this many spoken sentences.
MAX_RUN_ON = 4
# The same, for a recap that is announced but quotes nothing that can be recognised.
MAX_UNQUOTED_LENGTH = 25
PAUSE_MS = 2000
PREVIEW_SENTENCES = 30

_TITLE = r"(?![a-z]+day\b)(?-i:[\"'“]?[A-Z])"
_ANNOUNCEMENT = re.compile(
    rf"\W*(?:previously(?:\W*$|,? on\b|,? in {_TITLE})|last (?:time|week|season),? on {_TITLE}"
    r"|(?:the )?story so far|recap\W*$)",
    re.IGNORECASE,
)
_PREVIEW = re.compile(
    rf"\W*(?:next (?:time|week),? on {_TITLE}|(?:on|scenes from) (?:the|our) next episode)",
    re.IGNORECASE,
)


class SpokenSoFar:
    """The dialogue of the episodes seen so far, as runs of words."""

    def __init__(self) -> None:
        self._uses: Counter[int] = Counter()

    def add(self, episode: Episode) -> None:
        spoken = (m.text for m in episode.moments if m.kind == "dialogue")
        self._uses.update({shingle for text in spoken for shingle in _shingles(text)})

    def is_quoted(self, text: str) -> bool:
        shingles = _shingles(text)
        known = sum(0 < self._uses[shingle] <= MAX_QUOTED_USES for shingle in shingles)
        return known > 0 and known >= MIN_QUOTED_SHARE * len(shingles)


def _shingles(text: str) -> list[int]:
    words = tuple(spoken_words(text))
    return [hash(words[i : i + SHINGLE_WORDS]) for i in range(len(words) - SHINGLE_WORDS + 1)]


def without_own_recap(episode: Episode, earlier: SpokenSoFar) -> Episode:
    """The episode less its opening recap, and less any closing preview of the next one."""
    moments, warnings = episode.moments, list(episode.warnings)
    recap = find_own_recap(moments, earlier)
    if recap:
        first, last = moments[recap[0]].line, moments[recap[-1]].line
        warnings.append(f"its own recap, lines {first} to {last}, was left out")
        moments = moments[: recap.start] + moments[recap.stop :]
    tail = range(max(len(moments) - PREVIEW_SENTENCES, len(moments) // 2), len(moments))
    preview = next((index for index in tail if _PREVIEW.match(moments[index].text)), None)
    if preview is not None:
        warnings.append(f"its preview, from line {moments[preview].line}, was left out")
    return replace(episode, moments=moments[:preview], warnings=tuple(warnings))


def find_own_recap(moments: Sequence[Moment], earlier: SpokenSoFar) -> range:
    """The indices of the opening stretch that is announced as a recap, or is mostly quotation."""
    spoken = [i for i, m in enumerate(moments) if m.kind == "dialogue"][:HEAD_SENTENCES]
    if not spoken:
        return range(0)
    announced = next((i for i in range(spoken[-1]) if _ANNOUNCEMENT.match(moments[i].text)), None)
    cold_open = announced is not None and sum(i < announced for i in spoken) > MAX_LEAD_IN
    start = announced if announced is not None and cold_open else 0
    spoken = [index for index in spoken if index >= start]
    quoted = np.array([earlier.is_quoted(moments[index].text) for index in spoken])
    lengths = np.array([len(moments[index].text.split()) for index in spoken])
    evidence = np.cumsum(np.where(quoted, lengths, -NEW_WORD_COST * lengths))
    last = int(evidence.argmax())
    convincing = evidence[last] >= MIN_EVIDENCE and quoted[: last + 1].sum() >= MIN_QUOTES
    if announced is not None and not convincing:
        end, reach = next((i for i in spoken if i > announced), announced), MAX_UNQUOTED_LENGTH
    elif convincing:
        end, reach = max(spoken[last], announced or 0), MAX_RUN_ON
    else:
        return range(0)
    return range(start, _next_break(moments, end, reach) or end + 1)


def _next_break(moments: Sequence[Moment], after: int, reach: int) -> int | None:
    """Where the next scene or long pause begins, if at most `reach` spoken sentences come first."""
    last_spoken, spoken_since = after, 0
    for index in range(after + 1, len(moments)):
        moment, before = moments[index], moments[last_spoken]
        if moment.scene != before.scene:
            return index
        if moment.kind == "dialogue":
            if (moment.start_ms or 0) - (before.end_ms or 0) > PAUSE_MS:
                return last_spoken + 1
            last_spoken, spoken_since = index, spoken_since + 1
            if spoken_since > reach:
                break
    return None

"""Where to cut a clip around a line, so that it starts and ends cleanly and makes sense alone."""

import math
import re
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

from narrspark.recap.budget import running_ms
from narrspark.recap.learned.lines import Array, Lines
from narrspark.recap.wording import is_scrap, terms
from narrspark.text.tokens import stem

MAX_LINES = 5
MAX_MS, MAX_WORDS = 15_000, 38
# A clip under this many words, or this long, says little.
FULL_WORDS, FULL_MS = 16, 2500
# A line may be parted from the next by a pause of this many seconds, or so many described words.
MAX_PAUSE, MAX_DESCRIBED = 3.5, 12
WORDING_WEIGHT, MAX_WORDING = 0.35, 2.0
# A sentence alone is worth this share of an exchange.
LONE = 0.75

_FILLER = (
    r"(?:oh|uh+|um+|ah|er|hmm+|hey|well|look|listen|okay|ok|all right|now|see|you know|i mean)"
)
# What an opening leans on that the viewer has not heard, and the share of worth that it leaves.
_OPENINGS = (
    (
        re.compile(r"\W*(?:yes|yeah|yep|no|nope|sure|right|of course|exactly|fine)\s*[,.!?]", re.I),
        0.4,
    ),
    (
        re.compile(
            r"\W*(?:because|'?cause|which|or|then|until|till|unless|not|except|of(?! course))\b",
            re.I,
        ),
        0.3,
    ),
    (
        re.compile(
            r"\W*(?:and|but|besides|anyway|plus|also|otherwise|instead|therefore|after all)\b", re.I
        ),
        0.45,
    ),
    (re.compile(r"\W*(?:so|well|i mean|like)\b", re.I), 0.75),
    (re.compile(rf"\W*(?:{_FILLER}\W+)*(?:it|that|they|those)\b", re.I), 0.55),
    (re.compile(r"[.…-]|[a-z]"), 0.3),
    # A question this short asks about what was just said.
    (re.compile(r"\S+(?: \S+){0,2}\?$|What (?:do you mean|are you talking)"), 0.45),
)
_LOOSE_OBJECT = re.compile(
    r"\b(?:it|that|this|there|one|too|either)\s*[.?!,]|\b(?:do|did) (?:it|that)\b", re.I
)
_STUMBLE = re.compile(r"\b(?:uh+|um+|er|hmm+)\b|\.\.|…|--|\b(\w+)[-, ]+\1\b|[♪#*_<>{}\[\]]", re.I)
_SMALL_TALK = re.compile(
    r"\b(?:hi|hello|bye|good (?:morning|night)|thanks|thank you|excuse me|how are you)\b", re.I
)
_FINISHED = re.compile(r"(?<!\.)[.!?。！？][\"'”’»)]*$")
_TOKEN = re.compile(r"[^\W\d_]+|[,.?!]")
_SINGULAR = frozenset(["he", "him", "his", "she", "her", "hers"])
_PLURAL = frozenset(["they", "them", "their"])
_PEOPLE = frozenset(
    """
    man woman guy girl boy kid child baby person someone somebody friend father mother dad mom son
    daughter brother sister husband wife uncle aunt boyfriend girlfriend boss partner doctor
    patient killer president agent officer cop lawyer captain king queen prince victim witness
    """.split()  # noqa: SIM905
)


class Cut(NamedTuple):
    """Lines `first` to `last`. `quality` is about 1 for a clean clip of ordinary wording."""

    first: int
    last: int
    quality: float


class _Line(NamedTuple):
    """What a line does to a clip's quality as its first line, as its last, and anywhere in it."""

    as_first: float
    as_last: float
    within: float
    person: float | None
    words: int
    wording: float


def cuts(lines: Lines, wording: Array, centre: int, names: Container[str]) -> list[Cut]:
    """The best clip around line `centre`, then each shorter one that is the best of its length."""
    rows = _exchange(lines, centre)
    judged = {
        row: _Line(
            _start(lines, row),
            _end(lines, row),
            _within(lines.moments[row].text),
            _first_person(lines.moments[row].text, names),
            int(lines.lengths[row]),
            min(float(wording[row]), MAX_WORDING),
        )
        for row in rows
    }
    found = []
    for first in range(rows.start, centre + 1):
        for last in range(centre, min(first + MAX_LINES, rows.stop)):
            own = [judged[row] for row in range(first, last + 1)]
            words, ms = sum(line.words for line in own), running_ms(lines.moments[first : last + 1])
            repeats = len(set(lines.keys[first : last + 1])) < len(own)
            if last > first and (words > MAX_WORDS or ms > MAX_MS or repeats):
                break
            told = len(set().union(*lines.terms[first : last + 1]))
            quality = _quality(own, judged[centre]) * _fullness(words, ms, told)
            found.append((quality, words, first, last))
    kept, shortest = [], math.inf
    for quality, words, first, last in sorted(found, reverse=True):
        if words < shortest:
            kept.append(Cut(first, last, quality))
            shortest = words
    return kept


def _quality(own: list[_Line], centre: _Line) -> float:
    person = next((line.person for line in own if line.person), 1.0)
    typical = (centre.wording + sum(line.wording for line in own) / len(own)) / 2
    quality = own[0].as_first * own[-1].as_last * math.prod(line.within for line in own)
    return quality * person * math.exp(WORDING_WEIGHT * typical) * (LONE if len(own) == 1 else 1)


def _fullness(words: int, ms: int, told: int) -> float:
    """Near 1 for a clip that has the time to say something, and does."""
    enough = min(words / FULL_WORDS, 1) ** 0.7 * min((ms + 100) / FULL_MS, 1)
    brief = min(MAX_WORDS / words, MAX_MS / (ms + 1), 1) ** 3
    return float(enough * brief * min((told + 1) / 6, 1) * (100 + min(words, 26)) / 120)


def _exchange(lines: Lines, centre: int) -> range:
    """The lines that could play in one cut with `centre`."""
    first = last = centre

    def has_room(start: int, stop: int) -> bool:
        return stop - start <= MAX_LINES and lines.lengths[start:stop].sum() <= MAX_WORDS

    while _runs_on(lines, first - 1) and has_room(first - 1, centre + 1):
        first -= 1
    while _runs_on(lines, last) and has_room(centre, last + 2):
        last += 1
    return range(first, last + 1)


def _runs_on(lines: Lines, row: int) -> bool:
    """Whether there is a next line, in the same exchange."""
    return bool(
        0 <= row < len(lines.moments) - 1
        and lines.moments[row].scene == lines.moments[row + 1].scene
        and lines.pauses[row + 1] <= MAX_PAUSE
        and lines.starts[row + 1] - lines.starts[row] - lines.lengths[row] <= MAX_DESCRIBED
    )


def _start(lines: Lines, first: int) -> float:
    moment = lines.moments[first]
    quality = _opening(moment.text)
    if not _runs_on(lines, first - 1):
        return quality * 1.1
    before = lines.moments[first - 1]
    if _is_answer(lines, first) or (lines.is_punctuated and not _FINISHED.search(before.text)):
        quality *= 0.45
    # Two sentences of one subtitle have no time between them at which to cut.
    return quality * (0.85 if (moment.start_ms or 0) < (before.end_ms or 0) else 1)


def _end(lines: Lines, last: int) -> float:
    moment = lines.moments[last]
    quality = 1.0 if _FINISHED.search(moment.text) or not lines.is_punctuated else 0.3
    if is_scrap(moment.text) and not _is_answer(lines, last):
        quality *= 0.6
    if not _runs_on(lines, last):
        return quality * 1.1
    if _is_answer(lines, last + 1):
        quality *= 0.35
    return quality * (0.85 if (lines.moments[last + 1].start_ms or 0) < (moment.end_ms or 0) else 1)


def _is_answer(lines: Lines, row: int) -> bool:
    return lines.moments[row - 1].text.rstrip("\"'”’!").endswith(("?", "？"))


@lru_cache(maxsize=1 << 12)
def _within(text: str) -> float:
    """Stumbles and small talk take up time."""
    small_talk = 0.7 if _SMALL_TALK.search(text) else 1 if terms(text) else 0.88
    return float(0.8 ** len(_STUMBLE.findall(text)) * small_talk)


@lru_cache(maxsize=1 << 12)
def _opening(text: str) -> float:
    quality = math.prod(share for pattern, share in _OPENINGS if pattern.match(text))
    loose = _LOOSE_OBJECT.search(" ".join(text.split()[:7]))
    return quality * (0.7 if loose else 1) * (0.6 if is_scrap(text) else 1)


def _first_person(text: str, names: Container[str]) -> float | None:
    """1 if the first person spoken of is named, and less if a pronoun stands for them.

    None if nobody is spoken of. A name that calls its bearer, as in "Run, Ines!", is passed over.
    """
    tokens = [",", *_TOKEN.findall(text.lower()), ","]
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token in _SINGULAR:
            return 0.25
        if token in _PLURAL:
            return 0.7
        calls = before in ",.?!" and after in ",.?!"
        if not calls and (token in _PEOPLE or stem(token) in names):
            return 1.1
    return None

"""What a sentence's wording says about its worth to a viewer who has lost the thread."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from narrspark.records import Moment
from narrspark.text.tokens import STOP_WORDS, stem, words

# Words that any conversation is full of. A young series has not yet shown them to be common.
_CHATTER = """
    ah aw eh er ha hey hi hm hmm huh mm ooh ow uh um whoa wow yeah yep yes ok okay alright well
    right sure fine good great nice really actually maybe kinda sorta gonna wanna gotta like know
    knew think thought mean guess say said tell told talk see seen saw look go going gone went come
    came let make made take took give put want need thing stuff way lot little bit time day tonight
    today please thank sorry god guy everything nothing everyone somebody someone back away kind
    try turn walk stand sit smile nod stare begin start continue toward cut shot camera scene
"""
# Words of life, death, love, loyalty and law, on which serial plots turn in any genre.
_STAKES = """
    kill killer murder die dying dead death suicide poison shoot stab attack destroy war weapon
    danger dangerous threat revenge enemy fight escape vanish disappear missing kidnap capture
    protect save rescue sacrifice love kiss marry marriage wedding engaged divorce affair pregnant
    baby husband wife father mother son daughter sister brother leave leaving secret lie lying
    truth hide hiding betray trust confess promise swear forgive blame guilty steal stole arrest
    police prison jail witness evidence fired quit debt money sick cancer hospital surgery
"""
CHATTER = frozenset(map(stem, _CHATTER.split()))
STAKES = frozenset(map(stem, _STAKES.split()))
PEOPLE = frozenset(
    """
    man woman guy girl boy kid child baby person someone somebody friend father mother dad mom son
    daughter brother sister husband wife uncle aunt boyfriend girlfriend boss partner doctor
    patient killer president agent officer cop lawyer captain king queen prince victim witness
    """.split()  # noqa: SIM905
)

SCRAP_WORDS = 2
IDEAL_WORDS = 12
LENGTH_SPREAD = 0.6
STAKES_BONUS = 1.5
NAME_BONUS = 1.25
DESCRIPTION_FACTOR = 0.6

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]")
_FLAWS = (
    (re.compile(r"\b(?:uh+|um+|er|ah|oh|hey|huh|yeah|okay|you know|i mean)\b", re.I), 0.6),
    (re.compile(r"^(?:and|but|or|so|because|'cause|which|then|well|like|not)\b", re.I), 0.7),
    (re.compile(r"^(?:it|that|this|they|those|these)\b", re.I), 0.8),
    (re.compile(r"^[^A-Z\"'“]*[a-z]|(?:[^.?!\"'”]|\.\.)$"), 0.5),
    (re.compile(r"\. ?\. ?\.|…|--| - |\b(\w{1,2})-\1", re.I), 0.6),
    (re.compile(r"\?$"), 0.7),
    # A list of names or a label in mid-sentence is a stage direction that passed for speech.
    (re.compile(r"[A-Z]\w+, [A-Z]\w+,? and [A-Z]|[A-Z]\w+: [A-Z]"), 0.3),
)


@lru_cache(maxsize=1 << 13)
def terms_in(key: str) -> tuple[str, ...]:
    """The stems that could name a thread of the story, as often as a `line_key` has them."""
    return tuple(filter(None, map(_term, key.split())))


@lru_cache(maxsize=1 << 16)
def _term(word: str) -> str | None:
    term = stem(word)
    is_letter = len(term) < 2 and term.isascii()
    return None if word in STOP_WORDS or term in CHATTER or is_letter else term


def terms(*texts: str) -> list[str]:
    """The distinct terms of more than one character, in order."""
    found = chain.from_iterable(map(terms_in, map(line_key, texts)))
    return [term for term in dict.fromkeys(found) if len(term) > 1]


@lru_cache(maxsize=1 << 13)
def line_key(text: str) -> str:
    """Equal for two sentences that differ only in case and punctuation."""
    return " ".join(words(text))


def is_scrap(text: str) -> bool:
    """Too short to stand alone. Chinese and Japanese put no spaces between their words."""
    return line_key(text).count(" ") < SCRAP_WORDS or (
        text.isascii() and len(text.split()) <= SCRAP_WORDS
    )


def standing_alone(moments: Sequence[Moment]) -> list[bool]:
    """Which sentences may be picked alone: those that are no scraps, or all if all are."""
    whole = [not is_scrap(moment.text) for moment in moments]
    return whole if any(whole) else [True] * len(whole)


def word_counts(moments: Sequence[Moment]) -> NDArray[np.int64]:
    return np.array([len(moment.text.split()) for moment in moments], dtype=np.int64)


def quotability(moment: Moment) -> float:
    """About 1 for a whole statement of middling length; more with names and stakes in it."""
    length, own_terms = len(moment.text.split()), terms(moment.text)
    worth = math.exp(-0.5 * (math.log(length / IDEAL_WORDS) / LENGTH_SPREAD) ** 2)
    worth *= min(len(own_terms), 3) / 3
    for flaw, factor in _FLAWS:
        if flaw.search(moment.text):
            worth *= factor
    if not STAKES.isdisjoint(own_terms):
        worth *= STAKES_BONUS
    if moment.kind == "description":
        return worth * DESCRIPTION_FACTOR
    return worth * NAME_BONUS if _NAME.search(moment.text) else worth

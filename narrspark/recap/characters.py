"""The lines in which a character speaks or is named."""

import re
from collections.abc import Sequence

from narrspark.records import Moment
from narrspark.text.tokens import STOP_WORDS, words

_TITLES = frozenset(["mr", "mrs", "ms", "miss", "dr", "sir", "lady", "lord", "the", "of", "de"])
# Some subtitles write names in lower case. So many uses, with no capital one, show that.
MIN_LOWER_CASE_USES = 3


def lines_about(name: str, moments: Sequence[Moment]) -> list[bool]:
    """Any part of the name counts, since "Ines Varga" is mostly "Ines" or "Miss Varga"."""
    parts = set(words(name)) - _TITLES or set(words(name))
    said = [bool(parts.intersection(words(moment.text))) for moment in moments]
    named = [found and _is_name(parts, m.text) for found, m in zip(said, moments, strict=True)]
    if sum(said) >= MIN_LOWER_CASE_USES * (sum(named) + 1) and parts.isdisjoint(STOP_WORDS):
        named = said
    speaks = (not parts.isdisjoint(words(moment.speaker or "")) for moment in moments)
    return [a or b for a, b in zip(named, speaks, strict=True)]


def _is_name(parts: set[str], text: str) -> bool:
    """Tells Will from "will", and from the "Will" of "Will you come?"."""
    for found in re.finditer(r"\w+", text):
        word = words(found[0])
        if not parts.isdisjoint(word) and not found[0].islower():
            opens_clause = found.start() == 0 and text[found.end() :].startswith(" ")
            if not (opens_clause and word[0] in STOP_WORDS):
                return True
    return False

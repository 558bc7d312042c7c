"""Pronouns resolved by rule, in text whose names `Names.mark` has replaced with ids."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from narrspark.records import Film
from narrspark.text.names import ENTITY_ID, Names

_GENDERS = dict.fromkeys(("he", "him", "his", "himself"), "he") | dict.fromkeys(
    ("she", "her", "hers", "herself"), "she"
)
_GENDERED = re.compile(r"h(?:e|i[ms])\b|her|himself")
_FIRST_PERSON = ("i", "me", "my", "mine", "myself")
_PRONOUN = "|".join([*_GENDERS, *_FIRST_PERSON])
_MENTION = re.compile(rf"\b(?=[EHIMShims])(?:{ENTITY_ID.pattern}|(?i:{_PRONOUN})\b)")


def film_genders(film: Film, names: Names) -> dict[str, str]:
    """From the summary and the action. In dialogue, a name is mostly the person spoken to."""
    action = [e.text for scene in film.scenes for e in scene.elements if e.kind == "action"]
    texts = [sentence.text for sentence in film.sentences] + action
    telling = (text for text in texts if _GENDERED.search(text.lower()))
    return guess_genders(map(names.mark, telling))


def guess_genders(texts: Iterable[str]) -> dict[str, str]:
    """Each entity's pronoun: the one that most often comes next when it is named alone."""
    votes: Counter[tuple[str, str]] = Counter()
    for text in texts:
        named: set[str] = set()
        for mention in _MENTION.findall(text):
            if ENTITY_ID.fullmatch(mention):
                named.add(mention)
            elif len(named) == 1 and (gender := _GENDERS.get(mention.lower())):
                # "Ann sees him" and "Ann sees her" are mostly about someone else.
                votes[min(named), gender] += mention.lower() != "him"
    return {entity: gender for (entity, gender), n in reversed(votes.most_common()) if n}


class Resolver:
    """Reads one scene, or a summary, from start to end, remembering who was mentioned last."""

    def __init__(self, genders: Mapping[str, str]) -> None:
        self._genders = genders
        self._nearest: dict[str, str] = {}

    def resolve(self, text: str, *, speaker: str | None = None) -> str:
        """`I` becomes the speaker's id, and `he` or `she` the nearest mention that agrees."""

        def replace(match: re.Match[str]) -> str:
            word = match[0].lower()
            if word in _FIRST_PERSON:
                return speaker or match[0]
            if word in _GENDERS:
                entity = self._nearest.get(_GENDERS[word])
                return entity if entity and entity != speaker else match[0]
            if match[0] in self._genders:
                self._nearest[self._genders[match[0]]] = match[0]
            return match[0]

        return _MENTION.sub(replace, text)

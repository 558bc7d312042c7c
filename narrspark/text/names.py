"""Story entities: the names that a script shares with its summary (Mirza et al. 2021, 2.1)."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.sparse.csgraph import connected_components

from narrspark.records import Entity, Film
from narrspark.text.tokens import STOP_WORDS
from narrspark.text.truecasing import WORD, Truecaser

# Dimitri and Dmitri (0.14) are one name; Harry and Larry (0.2) are two.
MAX_DISTANCE = 0.18
MAX_NAME_WORDS = 4

ENTITY_ID = re.compile(r"\bE[0-9]+\b")

Name = tuple[str, ...]  # lower-case words

_TITLES = frozenset(
    """
    agent aunt captain chief colonel commander count detective doctor dr duke emperor empress
    father general judge king lady lieutenant little lord major miss mr mrs ms officer old
    president prince princess professor queen senator sergeant sheriff sir uncle young
    """.split()  # noqa: SIM905
)
_CAPITAL, _REST = "[A-ZÀ-ÖØ-ÞΑ-ΩА-Я]", r"[^\W\d_]*(?:-[^\W\d_]+)*"
# It opens with the capital, and only then looks behind, so that `re` can skip ahead to one.
_RUN = re.compile(rf"{_CAPITAL}(?<![\w-].){_REST}(?:(?: |(?<=[DM][rsRS])\. ){_CAPITAL}{_REST})*")


@dataclass(frozen=True, slots=True)
class Names:
    """A film's entities, most mentioned first, and the id that each of their names stands for."""

    entities: tuple[Entity, ...]
    ids: Mapping[Name, str]
    _marked: dict[str, str] = field(default_factory=dict, repr=False, compare=False)

    def mark(self, text: str) -> str:
        """The text with each capitalised name replaced by its entity's id."""
        return _RUN.sub(lambda run: self._recall(run[0]), text)

    def mentions(self, text: str) -> list[str]:
        """The ids of the entities that the text names, in order."""
        return ENTITY_ID.findall(" ".join(map(self._recall, _RUN.findall(text))))

    def _recall(self, run: str) -> str:
        if run not in self._marked:
            self._marked[run] = self._mark_run(run)
        return self._marked[run]

    def _mark_run(self, run: str) -> str:
        words = WORD.findall(run)
        lowered = tuple(word.lower() for word in words)
        marked, start = [], 0
        while start < len(words):
            for end in range(min(len(words), start + MAX_NAME_WORDS), start, -1):
                if entity_id := self.ids.get(lowered[start:end]):
                    break
            marked.append(entity_id or words[start])
            start = end
        return " ".join(marked)


def find_names(film: Film) -> Names:
    elements = [e for scene in film.scenes for e in scene.elements]
    prose = [e.text for e in elements if e.kind in ("action", "dialogue")]
    summary = [sentence.text for sentence in film.sentences]
    speakers = Counter(e.speaker for e in elements if e.speaker)
    truecase = Truecaser([*prose, *summary], speakers=speakers)

    in_summary = _candidates(summary, truecase)
    in_script = _split_compounds(
        _candidates(prose, truecase) + _speaker_names(speakers), in_summary
    )
    mentions = in_script + in_summary

    shared = [
        sorted(names, key=lambda name: (-in_summary[name], -mentions[name], name))
        for names in _cluster(mentions, in_summary)
        if any(name in in_summary for name in names) and any(name in in_script for name in names)
    ]
    shared.sort(key=lambda names: (-sum(mentions[name] for name in names), names))
    entities = [_entity(f"E{number}", names, truecase) for number, names in enumerate(shared)]
    ids = {name: e.entity_id for e, names in zip(entities, shared, strict=True) for name in names}
    return Names(tuple(entities), ids)


def _candidates(texts: Sequence[str], truecase: Truecaser) -> Counter[Name]:
    """Runs of words that keep their capitals when truecased."""
    names: Counter[Name] = Counter()
    for run, count in Counter(_RUN.findall("\n".join(texts))).items():
        for is_name, words in groupby(WORD.findall(run), truecase.is_name):
            name = tuple(word.lower() for word in words)
            if is_name and len(name) <= MAX_NAME_WORDS and _own_words(name):
                names[name] += count
    return names


def _speaker_names(speeches: Counter[str]) -> Counter[Name]:
    names: Counter[Name] = Counter()
    for speaker, count in speeches.items():
        name = tuple(WORD.findall(speaker.lower()))
        # "ANN'S MOTHER" is not Ann.
        if "s" not in name and len(name) <= MAX_NAME_WORDS and _own_words(name):
            names[name] += count
    return names


def _split_compounds(in_script: Counter[Name], in_summary: Counter[Name]) -> Counter[Name]:
    """Breaks into words each long name that the summary lacks, as most are not one name.

    Scripts are full of "ANN AND BEN" and "Harbour Ferry Pilot".
    """
    names: Counter[Name] = Counter()
    for name, count in in_script.items():
        own = _own_words(name)
        for part in [name] if name in in_summary or len(own) == 1 else [(word,) for word in own]:
            names[part] += count
    return names


def _own_words(name: Name) -> list[str]:
    return [w for w in name if len(w) > 1 and w not in _TITLES and w not in STOP_WORDS]


def _cluster(mentions: Counter[Name], in_summary: Counter[Name]) -> Iterator[list[Name]]:
    """Chains of key words within a Levenshtein distance: DBSCAN with clusters of any size.

    Whole names would chain a family into one entity through their surname.
    """
    by_key = defaultdict(list)
    for name, key in _key_words(mentions, in_summary).items():
        by_key[key].append(name)
    keys = sorted(by_key)
    anchors = [key for key in keys if any(name in in_summary for name in by_key[key])]
    if not anchors:
        return
    distance = Levenshtein.normalized_distance
    near = cdist(keys, anchors, scorer=distance).min(axis=1) <= MAX_DISTANCE
    keys = [keys[index] for index in np.flatnonzero(near)]
    count, labels = connected_components(cdist(keys, keys, scorer=distance) <= MAX_DISTANCE)
    for label in range(count):
        yield [name for index in np.flatnonzero(labels == label) for name in by_key[keys[index]]]


def _key_words(mentions: Counter[Name], in_summary: Counter[Name]) -> dict[Name, str]:
    """The word that each name's bearer is best known by.

    A name's other words follow it, unless the summary gives them to several people.
    """
    alone: Counter[str] = Counter()
    for name, count in mentions.items():
        if len(own := _own_words(name)) == 1:
            alone[own[0]] += count
    keys = {name: max(own, key=alone.__getitem__) for name in mentions if (own := _own_words(name))}
    bearers = defaultdict(set)
    for name in in_summary:
        for word in _own_words(name):
            if len(_own_words(name)) > 1:
                bearers[word].add(keys[name])
    only_bearer = {word: min(found) for word, found in bearers.items() if len(found) == 1}
    return {name: only_bearer.get(key, key) for name, key in keys.items()}


def _entity(entity_id: str, names: Sequence[Name], truecase: Truecaser) -> Entity:
    def written(word: str) -> str:
        form = truecase(word)
        return form if form[0].isupper() else word.title()

    aliases = [" ".join(map(written, name)) for name in names]
    return Entity(entity_id, aliases[0], tuple(aliases))

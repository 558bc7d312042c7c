"""Story entities: the names that a script shares with its summary (Mirza et al. 2021, 2.1)."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from narrspark.records import Entity, Film
from narrspark.text.bearers import Bearer, Mentions, group_names
from narrspark.text.name_forms import (
    MAX_NAME_WORDS,
    RUN,
    Name,
    Narration,
    script_names,
    summary_names,
    words_of,
)
from narrspark.text.truecasing import WORD, Truecaser

ENTITY_ID = re.compile(r"E(?<!\wE)[0-9]+\b")

_CUE_WORD = re.compile(rf"{WORD.pattern}|\d+")
_SEVERAL = re.compile(r"\band\b|[&/+]|^(?:all|both|everyone|everybody|together)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Names:
    """A film's entities, most mentioned first, and the id that each of their names stands for.

    `entities` are those that the summary names, and `other_speakers` the rest of the cast. A name
    that is known to be no entity's has the id None.
    """

    entities: tuple[Entity, ...]
    ids: Mapping[Name, str | None]
    other_speakers: tuple[Entity, ...] = ()
    _marked: dict[str, str] = field(default_factory=dict, repr=False, compare=False)

    def mark(self, text: str) -> str:
        """The text with each capitalised name replaced by its entity's id."""
        return RUN.sub(lambda run: self._recall(run[0]), text)

    def mentions(self, text: str) -> list[str]:
        """The ids of the entities that the text names, in order."""
        return ENTITY_ID.findall(" ".join(map(self._recall, RUN.findall(text))))

    def _recall(self, run: str) -> str:
        if run not in self._marked:
            self._marked[run] = self._mark_run(run)
        return self._marked[run]

    def _mark_run(self, run: str) -> str:
        words = words_of(run)
        lowered = tuple(map(str.lower, words))
        if len(words) == 1:
            return self.ids.get(lowered) or words[0]
        marked, start = [], 0
        while start < len(words):
            for end in range(min(len(words), start + MAX_NAME_WORDS), start, -1):
                if lowered[start:end] in self.ids:
                    break
            marked.append(self.ids.get(lowered[start:end]) or " ".join(words[start:end]))
            start = end
        return " ".join(marked)


def find_names(film: Film) -> Names:
    elements = [e for scene in film.scenes for e in scene.elements]
    prose = [e.text for e in elements if e.kind in ("action", "dialogue")]
    summary = "\n".join(sentence.text for sentence in film.sentences)
    speakers = Counter(e.speaker for e in elements if e.speaker)
    cues = {speaker: cue for speaker in speakers if (cue := _cue_name(speaker))}
    truecase = Truecaser([*prose, summary], speakers=cues, summary=summary)

    speeches: Counter[Name] = Counter()
    scenes = defaultdict(set)
    for speaker, cue in cues.items():
        speeches[cue] += speakers[speaker]
    for index, scene in enumerate(film.scenes):
        for speaker in cues.keys() & scene.characters:
            scenes[cues[speaker]].add(index)
    in_summary = summary_names(summary, truecase, {word for cue in speeches for word in cue})
    in_script = script_names(prose, truecase) + _phrases_in(prose, in_summary, truecase)
    mentions = Mentions(in_summary, in_script, speeches, scenes)
    narration = Narration("\n".join([summary, *(e.text for e in elements if e.kind == "action")]))
    bearers = group_names(mentions, truecase, narration)

    bearers.sort(key=lambda bearer: (-sum(map(mentions.count, bearer.names)), bearer.names))
    shared = [bearer for bearer in bearers if _is_shared(bearer, mentions)]
    others = [bearer for bearer in bearers if bearer.cues and not _is_shared(bearer, mentions)]
    entities = [
        _entity(f"E{number}", bearer, mentions, truecase, cues)
        for number, bearer in enumerate(shared + others)
    ]
    ids: dict[Name, str | None] = {name: None for bearer in bearers for name in bearer.names}
    for entity, bearer in zip(entities, shared, strict=False):
        ids |= dict.fromkeys(bearer.names, entity.entity_id)
    return Names(tuple(entities[: len(shared)]), ids, tuple(entities[len(shared) :]))


def _cue_name(speaker: str) -> Name | None:
    """None for a cue such as `ANN AND BEN`, which is no one person's."""
    return None if _SEVERAL.search(speaker) else tuple(_CUE_WORD.findall(speaker.lower()))


def _phrases_in(prose: list[str], names: Counter[Name], truecase: Truecaser) -> Counter[Name]:
    """The script's mentions of names such as `New York`, whose words are not all names."""
    phrases = [name for name in names if any(truecase(word).islower() for word in name)]
    text = "\n".join(prose).replace("&", "and").lower() if phrases else ""
    return Counter({name: text.count(" ".join(name)) for name in phrases if name[1:]})


def _is_shared(bearer: Bearer, mentions: Mentions) -> bool:
    in_script = bearer.cues or any(name in mentions.in_script for name in bearer.names)
    return bool(in_script) and any(name in mentions.in_summary for name in bearer.names)


def _entity(
    entity_id: str,
    bearer: Bearer,
    mentions: Mentions,
    truecase: Truecaser,
    cues: Mapping[str, Name],
) -> Entity:
    speakers = {speaker: cue for speaker, cue in cues.items() if cue in bearer.cues}
    possessive = {cue: _titled(speaker) for speaker, cue in speakers.items() if "s" in cue[1:]}

    def written(word: str) -> str:
        form = truecase(word)
        return form if form[0].isupper() or word in ("and", "of") else word.title()

    names = sorted(
        bearer.names, key=lambda name: (-mentions.in_summary[name], -mentions.count(name), name)
    )
    aliases = tuple(possessive.get(name) or " ".join(map(written, name)) for name in names)
    return Entity(
        entity_id,
        aliases[0],
        aliases,
        speakers=tuple(speakers),
        is_character=bearer.is_character,
        in_summary=any(name in mentions.in_summary for name in names),
    )


def _titled(speaker: str) -> str:
    return " ".join(word.capitalize() for word in speaker.split())

"""The values that pass between stages.

Indices are 0-based. Lines are 1-based and inclusive, in the user's own file.
"""

from dataclasses import dataclass
from typing import Literal

ElementKind = Literal["heading", "action", "dialogue", "transition"]


@dataclass(frozen=True, slots=True)
class Element:
    """A paragraph of a script. A speech's lines include its cue, but its text does not."""

    kind: ElementKind
    speaker: str | None
    text: str
    start_line: int
    end_line: int


@dataclass(frozen=True, slots=True)
class Scene:
    """The heading, where there is one, is also the first element."""

    heading: str | None
    start_line: int
    end_line: int
    elements: tuple[Element, ...]

    @property
    def characters(self) -> tuple[str, ...]:
        """Speakers, in order of their first speech."""
        return tuple(dict.fromkeys(e.speaker for e in self.elements if e.speaker))

    @property
    def text(self) -> str:
        """An element a line, with each speech behind its speaker's name."""
        return "\n".join(f"{e.speaker}: {e.text}" if e.speaker else e.text for e in self.elements)


@dataclass(frozen=True, slots=True)
class Script:
    scenes: tuple[Scene, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Sentence:
    """A unit of a plot summary."""

    line: int
    text: str


@dataclass(frozen=True, slots=True)
class Film:
    scenes: tuple[Scene, ...]
    sentences: tuple[Sentence, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Passage:
    """A text to embed. `scene_index` is None unless it comes from a film's scene."""

    scene_index: int | None
    text: str


@dataclass(frozen=True, slots=True)
class Entity:
    entity_id: str
    name: str
    aliases: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Link:
    """`confidence` estimates the chance that the link is right; `evidence` quotes the scene."""

    scene_index: int
    sentence_index: int
    score: float
    confidence: float
    evidence: str


@dataclass(frozen=True, slots=True)
class Alignment:
    """A film and its links. `warnings` holds the reader's as well as the aligner's."""

    scenes: tuple[Scene, ...]
    sentences: tuple[Sentence, ...]
    entities: tuple[Entity, ...]
    links: tuple[Link, ...]
    match_score: float
    solver_status: str
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Pick:
    """A sentence of a recap. `sets_up` is the passage of the coming episode that it prepares."""

    rank: int
    source_episode_id: str
    start_line: int
    kind: Literal["dialogue", "description"]
    speaker: str | None
    text: str
    start_ms: int | None
    end_ms: int | None
    gain: float
    sets_up: str | None


@dataclass(frozen=True, slots=True)
class Rejection:
    """An input that was left out. `title_id` is the film's or series' id."""

    title_id: str
    path: str
    reason: str

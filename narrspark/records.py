"""The values that pass between stages.

Indices are 0-based. Lines are 1-based and inclusive, in the user's own file.
"""

from dataclasses import asdict, dataclass, field, fields
from typing import TYPE_CHECKING, Literal

from narrspark.display import alignment_picture, data_frame, shortened

if TYPE_CHECKING:
    import pandas as pd

ElementKind = Literal["heading", "action", "dialogue", "transition"]
MomentKind = Literal["dialogue", "description"]
BeatSource = Literal["careful", "summary", "default"]


@dataclass(frozen=True, slots=True)
class Element:
    """A paragraph of a script. A speech's lines include its cue, but its text does not.

    `time_estimated` says that no subtitle gives its start or its end, which is then inferred.
    """

    kind: ElementKind
    speaker: str | None
    text: str
    start_line: int
    end_line: int
    start_ms: int | None = None
    end_ms: int | None = None
    time_estimated: bool = False


@dataclass(frozen=True, slots=True)
class Scene:
    """In a film the heading, where there is one, is also the first element.

    Times come from subtitles. `probably_cut` is None without them.
    """

    heading: str | None
    start_line: int
    end_line: int
    elements: tuple[Element, ...]
    setting: str | None = None
    location: str | None = None
    time_of_day: str | None = None
    start_ms: int | None = None
    end_ms: int | None = None
    probably_cut: bool | None = None

    @property
    def characters(self) -> tuple[str, ...]:
        """Speakers, in order of their first speech."""
        return tuple(dict.fromkeys(e.speaker for e in self.elements if e.speaker))

    @property
    def text(self) -> str:
        """An element a line, with each speech behind its speaker's name."""
        return "\n".join(f"{e.speaker}: {e.text}" if e.speaker else e.text for e in self.elements)

    def __repr__(self) -> str:
        return f"<Scene, lines {self.start_line}-{self.end_line}: {shortened(self.text)!r}>"


@dataclass(frozen=True, slots=True)
class Dropped:
    """What a reader left out. `text` is that part of the lines."""

    start_line: int
    end_line: int
    reason: str
    text: str


@dataclass(frozen=True, slots=True)
class Script:
    scenes: tuple[Scene, ...]
    warnings: tuple[str, ...] = ()
    dropped: tuple[Dropped, ...] = ()


@dataclass(frozen=True, slots=True)
class Sentence:
    """A unit of a plot summary."""

    line: int
    text: str


@dataclass(frozen=True, slots=True)
class Film:
    """What gets aligned: a film, or an episode in a film's shape. It may have no sentences.

    `left_out` are the last of its `warnings`, which only list what the readers dropped.
    """

    scenes: tuple[Scene, ...]
    sentences: tuple[Sentence, ...]
    warnings: tuple[str, ...] = ()
    kind: Literal["film", "episode"] = "film"
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class TextToEmbed:
    """`scene_index` is None unless the text comes from a scene."""

    scene_index: int | None
    text: str

    @property
    def is_query(self) -> bool:
        return self.scene_index is None


@dataclass(frozen=True, slots=True)
class Entity:
    """A person, place or thing with a name. `speakers` are the cues that it speaks under."""

    entity_id: str
    name: str
    aliases: tuple[str, ...]
    speakers: tuple[str, ...] = ()
    is_character: bool = False
    in_summary: bool = True


@dataclass(frozen=True, slots=True)
class Link:
    """`confidence` estimates the chance that the link is right; `evidence` quotes the scene.

    `source` names the method, or is "correction". The times are those of the evidence.
    """

    scene_index: int
    sentence_index: int
    score: float
    confidence: float
    evidence: str
    source: str | None = None
    start_ms: int | None = None
    end_ms: int | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    """A person's word on one pair."""

    scene_index: int
    sentence_index: int
    linked: bool


@dataclass(frozen=True, slots=True)
class Reading:
    """A language model's links, as (scene index, sentence index) pairs.

    `quotes` are words of the script where it saw an event, each behind its sentence's index.
    """

    sure: frozenset[tuple[int, int]]
    maybe: frozenset[tuple[int, int]]
    quotes: tuple[tuple[int, str], ...] = ()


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

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each link, with its `sentence`, and its scene's `heading` and `scene` text."""
        rows = (
            asdict(link)
            | {
                "sentence": self.sentences[link.sentence_index].text,
                "heading": self.scenes[link.scene_index].heading,
                "scene": self.scenes[link.scene_index].text,
            }
            for link in self.links
        )
        return data_frame(rows, [*(f.name for f in fields(Link)), "sentence", "heading", "scene"])

    def __repr__(self) -> str:
        parts = ("scenes", "sentences", "links", "warnings")
        return f"<Alignment: {', '.join(f'{len(getattr(self, part))} {part}' for part in parts)}>"

    def _repr_html_(self) -> str:
        return alignment_picture(self)


@dataclass(frozen=True, slots=True)
class Rejection:
    """An input that was left out. `title_id` is the film's or series' id."""

    title_id: str
    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Notice:
    """What a run tells its user about `subject`, the id of a film, a series or an episode.

    Programs go by `code`, and `text` is for people. A warning puts a result in doubt.
    """

    code: str
    subject: str
    text: str
    level: Literal["warning", "note"] = "warning"

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.level, self.subject, self.text)))


@dataclass(frozen=True, slots=True)
class Moment:
    """A sentence of an episode. `scene` rises at each break that the file or its timing shows.

    `time_estimated` says that no subtitle holds the sentence, so its times are inferred.
    `heading` is that of its scene, where a transcript has one.
    """

    line: int
    scene: int
    kind: MomentKind
    speaker: str | None
    text: str
    start_ms: int | None = None
    end_ms: int | None = None
    time_estimated: bool = False
    heading: str | None = None

    @property
    def attributed(self) -> str:
        """The text, behind its speaker's name where there is one."""
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass(frozen=True, slots=True)
class Episode:
    """`adjacent` says that the episode at the position before aired directly before this one.

    `summary` comes from its file in summaries/, or else its synopsis. `unused` gives, by kind of
    file, the reason why one was not read, and `warnings` says so first, after any gap before the
    episode. `left_out` lists what was dropped from the other files. `notes` tell of routine steps,
    which cast no doubt.
    """

    episode_id: str
    position: int
    adjacent: bool
    moments: tuple[Moment, ...]
    synopsis: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    summary: tuple[Sentence, ...] = ()
    unused: dict[str, str] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Beat:
    """Something that happens in an episode: a sentence about it, and the clip that says it.

    The default's beats have no sentence. `weight`, from 0 to 1, is how much it matters. `place`
    counts the words before the clip, and `closing` falls from 1 with each word after it.
    """

    text: str | None
    source: BeatSource
    weight: float
    moments: tuple[Moment, ...]
    place: float
    closing: float

    @property
    def quotation(self) -> str:
        return " ".join(moment.attributed for moment in self.moments)


@dataclass(frozen=True, slots=True)
class Pick:
    """A sentence of a recap. `sets_up` is the passage of the coming episode that it prepares.

    `clip_index` counts the recap's clips in playing order. `beat` says in a sentence what its
    clip shows, and `source` names the method that chose it, or is "edit".
    """

    rank: int
    source_episode_id: str
    start_line: int
    kind: MomentKind
    speaker: str | None
    text: str
    start_ms: int | None
    end_ms: int | None
    gain: float
    sets_up: str | None
    clip_index: int | None = None
    time_estimated: bool = False
    beat: str | None = None
    source: str | None = None


@dataclass(frozen=True, slots=True)
class Recap:
    """The recap that opens `episode_id`. Picks are in the order of choice."""

    episode_id: str
    picks: tuple[Pick, ...]
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each pick, in playing order."""
        playing = sorted(self.picks, key=lambda pick: (pick.clip_index or 0, pick.rank))
        rows = ({"episode_id": self.episode_id, **asdict(pick)} for pick in playing)
        return data_frame(rows, ["episode_id", *(f.name for f in fields(Pick))])

    def __repr__(self) -> str:
        clips = len({pick.clip_index for pick in self.picks})
        return f"<Recap of {self.episode_id}: {clips} clips, {len(self.picks)} picks>"

"""A recap as a person cut it, kept by its words so that it can be found in changed episodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from rapidfuzz import fuzz, process, utils

from narrspark.records import Episode, Moment, Pick
from narrspark.text.sketches import sketch

SOURCE = "edit"

_SAME_LINE = 75  # of 100, in letters
_TELLING_WORDS = 5  # a shorter line, such as "No.", is only known by its neighbours
_MARK_SIZE = 32


@dataclass(frozen=True)
class Mark:
    """What tells an episode under another id: the start of its sketch, and its stored digest."""

    episode_id: str
    hashes: tuple[int, ...]
    digest: str

    @classmethod
    def of(cls, episode: Episode, digest: str) -> "Mark":
        return cls(episode.episode_id, tuple(hashes_of(episode)[:_MARK_SIZE]), digest)

    def share_in(self, hashes: Sequence[int]) -> float:
        return len(set(self.hashes).intersection(hashes)) / max(1, len(self.hashes))


@dataclass(frozen=True)
class EditedLine:
    """A sentence of an edited recap, between those that stood `before` and `after` it.

    `index` counts its episode's moments. The last three fields are those of the pick that it was.
    """

    clip: int
    source_episode_id: str
    index: int
    text: str
    before: str
    after: str
    gain: float = 0.0
    sets_up: str | None = None
    beat: str | None = None


@dataclass(frozen=True)
class Edit:
    """`suggested` is the method's latest recap, which a withdrawal brings back."""

    opens: Mark
    sources: tuple[Mark, ...]
    lines: tuple[EditedLine, ...]
    suggested: tuple[Pick, ...] = ()


@dataclass(frozen=True)
class Placed:
    """A moment that an edit plays. `clip` is the file's name for its clip, if it has one."""

    episode: Episode
    index: int
    clip: str = ""
    gain: float = 0.0
    sets_up: str | None = None
    beat: str | None = None

    @property
    def moment(self) -> Moment:
        return self.episode.moments[self.index]


def hashes_of(episode: Episode) -> list[int]:
    return list(map(int, sketch(moment.text for moment in episode.moments)))


def as_lines(placed: Sequence[Placed]) -> tuple[EditedLine, ...]:
    return tuple(
        EditedLine(
            clip,
            one.episode.episode_id,
            one.index,
            one.moment.text,
            *_neighbours(one.episode.moments, one.index),
            one.gain,
            one.sets_up,
            one.beat,
        )
        for clip, one in zip(_clip_indices(placed), placed, strict=True)
    )


def as_picks(placed: Sequence[Placed]) -> list[Pick]:
    """Their order of choice is their order of playing."""
    return [
        Pick(
            rank=rank,
            source_episode_id=one.episode.episode_id,
            start_line=one.moment.line,
            kind=one.moment.kind,
            speaker=one.moment.speaker,
            text=one.moment.text,
            start_ms=one.moment.start_ms,
            end_ms=one.moment.end_ms,
            gain=one.gain,
            sets_up=one.sets_up,
            clip_index=clip,
            time_estimated=one.moment.time_estimated,
            beat=one.beat,
            source=SOURCE,
        )
        for rank, (clip, one) in enumerate(zip(_clip_indices(placed), placed, strict=True))
    ]


def find_line(line: EditedLine, episode: Episode) -> Placed | None:
    """The moment that reads like the line, and stands most as it stood."""
    moments = episode.moments

    def neighbours_kept(index: int) -> int:
        pairs = zip((line.before, line.after), _neighbours(moments, index), strict=True)
        return sum(_likeness(then, now) >= _SAME_LINE for then, now in pairs if then)

    is_telling = len(line.text.split()) >= _TELLING_WORDS
    candidates = [
        (likeness + 100 * kept, -abs(index - line.index), index)
        for index, likeness in reading_like(line.text, moments)
        if (kept := neighbours_kept(index)) or (likeness == 100 and is_telling) or len(moments) == 1
    ]
    if not candidates:
        return None
    return Placed(episode, max(candidates)[-1], str(line.clip), line.gain, line.sets_up, line.beat)


def reading_like(text: str, moments: Sequence[Moment]) -> Iterator[tuple[int, float]]:
    """The index of each moment that may be `text`, edited, and its likeness up to 100."""
    texts = [moment.text for moment in moments]
    found = process.extract_iter(
        text, texts, scorer=fuzz.ratio, processor=_plain, score_cutoff=_SAME_LINE
    )
    return ((int(index), likeness) for _, likeness, index in found)


def without_repeats(placed: Sequence[Placed]) -> list[Placed]:
    """Two lines in a row may have become one."""
    same = groupby(placed, lambda one: (one.episode.episode_id, one.index, one.clip))
    return [next(group) for _, group in same]


def _clip_indices(placed: Sequence[Placed]) -> Iterator[int]:
    clip = 0
    for at, one in enumerate(placed):
        clip += at > 0 and not _runs_on(placed[at - 1], one)
        yield clip


def _runs_on(last: Placed, one: Placed) -> bool:
    """A clip plays from its first line to its last, so it must leave out no speech between them."""
    if last.episode.episode_id != one.episode.episode_id or one.index <= last.index:
        return False
    between = one.episode.moments[last.index + 1 : one.index]
    if last.clip and one.clip:
        return last.clip == one.clip and all(moment.kind != "dialogue" for moment in between)
    return not between and last.moment.scene == one.moment.scene


def _neighbours(moments: Sequence[Moment], index: int) -> tuple[str, str]:
    before, after = moments[max(0, index - 1) : index], moments[index + 1 : index + 2]
    return "".join(m.text for m in before), "".join(m.text for m in after)


def _likeness(one: str, other: str) -> float:
    return fuzz.ratio(one, other, processor=_plain)


def _plain(text: str) -> str:
    return " ".join(utils.default_process(text).split()) or text

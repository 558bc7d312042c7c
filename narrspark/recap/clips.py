"""What a recap is made of, and how its clips become picks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from narrspark.recap.wording import is_scrap
from narrspark.records import Moment, Pick


@dataclass(frozen=True, slots=True)
class Clip:
    """Sentences that follow each other in the episode at `position`.

    `place` counts the words before the clip's middle, as if the episode were of full length.
    `closing` is 1 for a clip that ends its episode, and falls with each word that follows it.
    `beat` is the sentence that says what it shows, if there is one. `covers` is how well it
    covers each of the things that its recap should, where those are known.
    """

    episode_id: str
    position: int
    moments: tuple[Moment, ...]
    worth: float
    place: float = 0.0
    closing: float = 0.0
    beat: str | None = None
    covers: tuple[float, ...] = ()

    @property
    def text(self) -> str:
        return " ".join(moment.attributed for moment in self.moments)

    @property
    def is_scraps(self) -> bool:
        return all(is_scrap(moment.text) for moment in self.moments)


def in_story_order(clips: Sequence[Clip]) -> list[Clip]:
    return sorted(
        clips, key=lambda c: (c.position, c.place, c.moments[0].start_ms or 0, c.moments[0].line)
    )


def as_picks(
    chosen: Sequence[Clip],
    playing: Sequence[Clip],
    sets_up: Callable[[Moment], str | None] = lambda _: None,
    *,
    source: str | None = None,
) -> tuple[Pick, ...]:
    """A row a sentence, in the order of choice. A clip's rows share its worth as their gain."""
    clip_index = {id(clip): index for index, clip in enumerate(playing)}
    rows = ((clip, moment) for clip in chosen for moment in clip.moments)
    return tuple(
        Pick(
            rank,
            clip.episode_id,
            moment.line,
            moment.kind,
            moment.speaker,
            moment.text,
            moment.start_ms,
            moment.end_ms,
            clip.worth / len(clip.moments),
            sets_up(moment),
            clip_index[id(clip)],
            moment.time_estimated,
            clip.beat,
            source,
        )
        for rank, (clip, moment) in enumerate(rows)
    )

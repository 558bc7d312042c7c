"""The records of a series."""

from dataclasses import dataclass
from typing import Literal

from narrspark.records import Pick

MomentKind = Literal["dialogue", "description"]


@dataclass(frozen=True, slots=True)
class Moment:
    """A sentence of an episode. `scene` rises at each break that the file or its timing shows."""

    line: int
    scene: int
    kind: MomentKind
    speaker: str | None
    text: str
    start_ms: int | None = None
    end_ms: int | None = None

    @property
    def attributed(self) -> str:
        """The text, behind its speaker's name where there is one."""
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass(frozen=True, slots=True)
class Episode:
    """`adjacent` says that the episode at the position before aired directly before this one."""

    episode_id: str
    position: int
    adjacent: bool
    moments: tuple[Moment, ...]
    synopsis: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Recap:
    """The recap that opens `episode_id`. Picks are in the order of choice."""

    episode_id: str
    picks: tuple[Pick, ...]
    warnings: tuple[str, ...] = ()

"""One export: the stories and recaps that it takes from a warehouse, and what it wrote."""

import difflib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TypeVar

from narrspark.errors import NarrsparkError
from narrspark.exports.options import ExportOptions
from narrspark.media.footage import VideoLibrary
from narrspark.records import Notice
from narrspark.text.tokens import words
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.series import StoredEpisode, stored_series
from narrspark.warehouse.stories import (
    StoredStory,
    choose_films,
    doubts_of,
    stored_episodes,
    stored_films,
)

T = TypeVar("T")

_WARNINGS_SHOWN = 10


@dataclass(frozen=True, repr=False)
class Exported:
    """`count` is of the rows, films, picks, requests or videos written.

    `failures` are those of videos that could not be cut, while the others were.
    """

    paths: tuple[Path, ...]
    count: int
    summary: str
    notices: tuple[Notice, ...] = ()
    failures: tuple[str, ...] = ()

    @classmethod
    def of(cls, out: Path, count: int, noun: str, more: str = "") -> "Exported":
        return cls((out,), count, f"{noun}: {count}{more}")

    def __repr__(self) -> str:
        return f"<Exported {', '.join(path.name for path in self.paths[:3])} ({self.summary})>"


@dataclass(frozen=True)
class Export:
    """Where the options name no story, it takes all. A name's case and punctuation do not count."""

    snapshot: Snapshot
    out: Path
    options: ExportOptions
    library: VideoLibrary | None
    tell: Callable[[Notice], None]

    def note(self, code: str, text: str) -> None:
        self.tell(Notice(code, "", text, "note"))

    def stories(self, *, episodes: bool = True, lines: bool = False) -> Iterator[StoredStory]:
        """The films, and then the episodes, that have a summary."""
        found: list[Iterator[StoredStory]] = []
        films = self.options.film
        if films or not (self.options.series or self.options.episode):
            movie_ids = choose_films(self.snapshot, films) if films or not episodes else None
            found.append(stored_films(self.snapshot, movie_ids, lines=lines))
        if episodes and self.series_ids:
            told = stored_episodes(self.snapshot, self.series_ids, lines=lines)
            found.append(story for story in told if self.takes(story.head["episode_id"]))
        return (story for story in chain(*found) if story.sentences)

    def with_doubts(self, stories: Iterator[StoredStory]) -> Iterator[StoredStory]:
        """The same stories. The user is told of those whose links are in doubt."""
        count = 0
        for story in stories:
            doubts = doubts_of(story.head)
            count += bool(doubts)
            if doubts and count <= _WARNINGS_SHOWN:
                self.tell(Notice("doubtful_links", story.story_id, "; ".join(doubts)))
            yield story
        if count > _WARNINGS_SHOWN:
            self.note("more_warnings", f"{count - _WARNINGS_SHOWN} more have warnings.")

    def aligned(self, *, episodes: bool = True, lines: bool = False) -> Iterator[StoredStory]:
        """`stories`, with their doubts told. Raises an error if there is none."""
        lack = self.lacks("summary", "`narrspark align` stores films and episodes with theirs")
        return self.with_doubts(some(self.stories(episodes=episodes, lines=lines), lack))

    def confident(self, story: StoredStory) -> StoredStory:
        least = self.options.min_confidence
        return replace(story, links=[k for k in story.links if (k["confidence"] or 0) >= least])

    def recaps(self) -> Iterator[StoredEpisode]:
        episodes = chain.from_iterable(stored_series(self.snapshot))
        own = (episode for episode in episodes if episode.series_id in self.series_ids)
        return (episode for episode in own if episode.picks and self.takes(episode.episode_id))

    def lacks(self, what: str, remedy: str) -> NarrsparkError:
        named = ", ".join(self.options.film), self.options.series, self.options.episode
        subject = f"{what} for {' '.join(filter(None, named))}" if any(named) else what
        return NarrsparkError(f"{self.snapshot.location} holds no {subject}; {remedy}")

    @cached_property
    def series_ids(self) -> set[str]:
        """Those that it takes."""
        name = self.options.series
        if self.options.film and not (name or self.options.episode):
            return set()
        known = {row["series_id"] for row in self.snapshot.rows("episodes", ["series_id"])}
        if name is None or not known:
            return known
        chosen = known & {name} or {s for s in known if words(s) == words(name)}
        if not chosen:
            nearest = difflib.get_close_matches(name, known, n=1, cutoff=0)[0]
            raise NarrsparkError(f"no series is called {name!r}; did you mean {nearest!r}?")
        return chosen

    def takes(self, episode_id: str) -> bool:
        return self.options.episode is None or _numbers(self.options.episode) == _numbers(
            episode_id
        )


def _numbers(episode: str) -> list[int]:
    """The same for S01E02, s1e2 and 1x02."""
    return [int(number) for number in re.findall(r"[0-9]{1,9}", episode)]


def some(items: Iterator[T], lack: NarrsparkError) -> Iterator[T]:
    """`items`, unless there is none."""
    first = next(items, None)
    if first is None:
        raise lack
    return chain([first], items)

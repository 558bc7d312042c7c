"""Stored parsed episodes, which spare reading them again and stand in for lost files."""

import hashlib
import zlib
from dataclasses import dataclass, replace

import pyarrow.dataset as ds
from pydantic import TypeAdapter

from narrspark.records import Episode
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import EPISODE_TEXTS, EPISODES


@dataclass(frozen=True)
class Outline:
    """What a job's driver needs to know of an episode's text, which it never loads.

    `size` counts its sentences.
    """

    digest: str
    has_text: bool
    has_summary: bool
    warnings: tuple[str, ...]
    unused: dict[str, str]
    size: int = 0

    @property
    def doubts(self) -> tuple[str, ...]:
        """The warnings but for those of `unused` files, which a run reports as rejections."""
        return self.warnings[len(self.unused) :]


_EPISODE, _OUTLINE = TypeAdapter(Episode), TypeAdapter(Outline)


def text_row(series_id: str, episode: Episode, parse_key: str | None) -> Row:
    content = _EPISODE.dump_json(episode)
    digest = hashlib.sha256(content).hexdigest()
    outline = Outline(
        digest,
        bool(episode.moments),
        bool(episode.summary),
        episode.warnings,
        episode.unused,
        len(episode.moments),
    )
    return {
        "series_id": series_id,
        "episode_id": episode.episode_id,
        "parse_key": parse_key,
        "content": zlib.compress(content, level=1),
        "outline": _OUTLINE.dump_json(outline).decode(),
    }


def episode_in(row: Row) -> Episode:
    return _EPISODE.validate_json(zlib.decompress(row["content"]))


def outline_in(row: Row) -> Outline:
    return _OUTLINE.validate_json(row["outline"])


def stored_texts(snapshot: Snapshot, series_id: str) -> list[Episode]:
    """A series' episodes in order, as they were read: each still has its own recap."""
    own = ds.field("series_id") == series_id
    order = {r["episode_id"]: r["position"] for r in snapshot.rows(EPISODES.name, filter=own)}
    episodes = map(episode_in, snapshot.rows(EPISODE_TEXTS.name, filter=own))
    listed = sorted(
        (e for e in episodes if e.episode_id in order), key=lambda e: order[e.episode_id]
    )
    return [replace(episode, position=position) for position, episode in enumerate(listed)]

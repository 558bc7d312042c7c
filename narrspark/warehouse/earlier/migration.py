"""Rows in today's format, made from those that an earlier format stored.

Format 3 only adds tables, and columns that may be null. Format 2 added columns and tables that can
be filled from what format 1 stored.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

from narrspark.formats.episodes.scenes import as_film
from narrspark.formats.screenplay.heading_parts import parse_heading
from narrspark.warehouse.data_files import DataFile, RowWriter
from narrspark.warehouse.episode_texts import episode_in, text_row
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row, Rows, episode_text_rows

_WIDENED = ("movies", "scenes", "alignments", "episodes", "recaps", "episode_texts")
_ALIGNERS_WARNINGS = ("the script and the summary may not belong", "HiGHS stopped")


def migrated_files(snapshot: Snapshot, version: int, staging: str) -> list[DataFile]:
    """Staged files, whose rows replace the stored rows of the same keys."""
    if version > 1:
        return []
    runs = {run["run_id"]: run["settings"] for run in snapshot.rows("runs")}
    movies = snapshot.rows("movies", ["movie_id", "run_id"])
    upgrade = _Upgrade({movie["movie_id"]: runs.get(movie["run_id"]) for movie in movies})
    with RowWriter(staging) as out:
        for name in _WIDENED:
            key = itemgetter("movie_id" if name in _WIDENED[:3] else "series_id")
            for title_id, rows in groupby(snapshot.rows(name), key):
                out.add(upgrade.rows(name, title_id, list(rows)))
    return out.files


@dataclass
class _Upgrade:
    settings: dict[str, str | None]
    lines_so_far: Counter[str] = field(default_factory=Counter)

    def rows(self, name: str, title_id: str, rows: list[Row]) -> Rows:
        """Format 2's rows for a run of one title's rows in the table `name`."""
        settings = self.settings.get(title_id)
        if name == "movies":
            return {name: [_movie(row, settings) for row in rows]}
        if name == "scenes":
            lines = [line for scene in rows for line in scene_lines(scene)]
            for line in lines:
                line["line_index"] = self.lines_so_far[title_id]
                self.lines_so_far[title_id] += 1
            return {name: list(map(_scene, rows)), "film_lines": lines}
        if name == "alignments":
            method = json.loads(settings or "{}").get("method")
            return {name: [{**row, "source": method} for row in rows]}
        return _episode_texts(title_id, rows) if name == "episode_texts" else {name: rows}


def _movie(row: Row, settings: str | None) -> Row:
    own = [w for w in row["warnings"] or () if not w.startswith(_ALIGNERS_WARNINGS)]
    return {**row, "reader_warnings": own, "settings": settings}


def _scene(row: Row) -> Row:
    parts = parse_heading(row["heading"]) if row["heading"] else (None, None, None)
    return {**row, **dict(zip(("setting", "location", "time_of_day"), parts, strict=True))}


def scene_lines(scene: Row) -> Iterator[Row]:
    """Format 1 kept no line numbers within a scene, and did not tell transitions from action."""
    for position, line in enumerate(scene["text"].split("\n")):
        speaker = next((s for s in scene["characters"] if line.startswith(f"{s}: ")), None)
        is_heading = position == 0 and scene["heading"] is not None
        yield {
            "movie_id": scene["movie_id"],
            "scene_index": scene["scene_index"],
            "kind": "heading" if is_heading else "dialogue" if speaker else "action",
            "speaker": speaker,
            "text": line.removeprefix(f"{speaker}: ") if speaker else line,
        }


def _episode_texts(series_id: str, rows: list[Row]) -> Rows:
    tables: Rows = {"episode_texts": [], "episode_scenes": [], "episode_lines": []}
    for row in rows:
        episode = episode_in(row)
        tables["episode_texts"].append(text_row(series_id, episode, row["parse_key"]))
        for name, new in episode_text_rows(series_id, episode, as_film(episode).scenes).items():
            tables[name] += ({**r, "time_estimated": None} for r in new)
    return tables

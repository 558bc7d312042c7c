"""Deleting titles."""

import difflib
import unicodedata
from collections.abc import Sequence

from narrspark.errors import NarrsparkError, UsageError
from narrspark.spark.job import Change
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.tables import (
    EMBEDDINGS,
    EPISODES,
    FILM_TABLES,
    MOVIES,
    REJECTIONS,
    SERIES_TABLES,
    film_owner,
    series_owner,
)

Title = tuple[str, str]
"""A kind, "film" or "series", and an id."""


def find_titles(snapshot: Snapshot, ids: Sequence[str], *, kind: str | None) -> list[Title]:
    """Each id with its kind. One unknown or ambiguous id stops all, before anything is deleted."""
    stored = {title for title in _stored_titles(snapshot) if kind in (None, title[0])}
    titles: list[Title] = []
    for title_id in dict.fromkeys(unicodedata.normalize("NFC", i) for i in ids):
        matches = stored & {("film", title_id), ("series", title_id)}
        if len(matches) > 1:
            raise UsageError(f"{title_id!r} is both a film and a series; choose with --kind")
        if not matches:
            near = difflib.get_close_matches(title_id, [i for _, i in stored], n=1)
            hint = f"; did you mean {near[0]!r}?" if near else ""
            raise NarrsparkError(f"{snapshot.location} has no {kind or 'title'} {title_id!r}{hint}")
        titles += matches
    return titles


def deletions(titles: Sequence[Title]) -> list[Change]:
    films = [title_id for kind, title_id in titles if kind == "film"]
    series = [title_id for kind, title_id in titles if kind == "series"]
    owners = [*map(film_owner, films), *map(series_owner, series)]
    return [
        *(Change(table, films) for table in FILM_TABLES),
        *(Change(table, series) for table in SERIES_TABLES),
        *(Change(table, owners) for table in (EMBEDDINGS, REJECTIONS)),
    ]


def _stored_titles(snapshot: Snapshot) -> set[Title]:
    """Including those that were only embedded, or rejected."""
    owners = {film_owner(row[MOVIES.key]) for row in snapshot.rows(MOVIES.name, [MOVIES.key])}
    owners |= {series_owner(r[EPISODES.key]) for r in snapshot.rows(EPISODES.name, [EPISODES.key])}
    for table in (EMBEDDINGS, REJECTIONS):
        owners |= {row[table.key] for row in snapshot.rows(table.name, [table.key])}
    return {(kind, title_id) for kind, _, title_id in (owner.partition(":") for owner in owners)}

"""Every film and series in what a user hands over: paths, or rows in memory."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import pyarrow as pa

from narrspark.errors import UsageError
from narrspark.formats.limits import Limits
from narrspark.records import Rejection
from narrspark.sources.films import films_of, find_films
from narrspark.sources.listing import FilmSource, Folders
from narrspark.sources.manifest_rows import Cell, Row
from narrspark.sources.manifests import MEMORY, Cells
from narrspark.sources.series import SeriesSource, find_series, holds_series, series_of


@dataclass(frozen=True)
class Titles:
    """What was found, and what could be neither a film nor a series."""

    films: list[FilmSource]
    series: list[SeriesSource]
    film_rejections: list[Rejection]
    series_rejections: list[Rejection]


def find_titles(source: object, *, collection: str | None = None, limits: Limits) -> Titles:
    """`source` is a path, several paths, or rows with a manifest's columns.

    Rows are a pandas or Arrow table, a Hugging Face dataset, a dict or an iterable of dicts. They
    are counted from 0 in messages, and their relative paths start from the working directory.
    """
    items = list(_items(source))
    paths = [os.fspath(item) for item in items if isinstance(item, str | os.PathLike)]
    if len(paths) == len(items):
        folders = Folders()
        films, unlisted = find_films(paths, collection=collection, limits=limits, folders=folders)
        shows = [path for path in paths if holds_series(path, limits, folders)]
        series, strays = find_series(shows, limits, folders)
        return Titles(films, series, unlisted, strays)
    rows = [Cells(_row(number, item), MEMORY) for number, item in enumerate(items)]
    films, unlisted = films_of((row.film() for row in rows if not row.is_episode), collection)
    series, strays = series_of(row.episode() for row in rows if row.is_episode)
    return Titles(films, series, unlisted, strays)


def find_series_in(source: object, *, limits: Limits) -> tuple[list[SeriesSource], list[Rejection]]:
    """As `find_titles`, where all must be series: whatever else is there is rejected."""
    items = list(_items(source))
    paths = [os.fspath(item) for item in items if isinstance(item, str | os.PathLike)]
    if len(paths) == len(items):
        return find_series(paths, limits)
    found = find_titles(items, limits=limits)
    reason = "an episode's row needs a series_id and an episode_id"
    films = (Rejection(film.movie_id, film.path, reason) for film in found.films)
    return found.series, [*found.series_rejections, *found.film_rejections, *films]


def _items(source: Any) -> Iterator[object]:
    if isinstance(source, str | os.PathLike):
        return iter([source])
    if isinstance(source, Mapping):
        if source and all(hasattr(split, "column_names") for split in source.values()):
            return chain.from_iterable(map(_items, source.values()))
        return iter([source])
    if hasattr(source, "iterrows") and hasattr(source, "notna"):
        # Arrow would refuse a whole pandas column for one cell of another type.
        table = source.reset_index() if set(source.index.names) - {None, *source} else source
        return iter(table.astype(object).where(table.notna(), None).to_dict("records"))
    if hasattr(source, "__arrow_c_stream__"):
        return (
            row for batch in pa.RecordBatchReader.from_stream(source) for row in batch.to_pylist()
        )
    if not isinstance(source, Iterable):
        raise UsageError(f"give a path, a table or a list of dicts, not {type(source).__name__}")
    return iter(source)


def _row(number: int, item: object) -> Row:
    if not isinstance(item, Mapping):
        return Row(Cell(number), {}, f"a row must be a dict, not {type(item).__name__}")
    # pandas holds a list that came from Parquet as a NumPy array.
    values = {str(k): v.tolist() if hasattr(v, "tolist") else v for k, v in item.items()}
    return Row(Cell(number), values)

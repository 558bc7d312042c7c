"""Films and episodes listed in a CSV, JSONL or Parquet manifest, or in rows in memory."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator

from pyarrow import fs

from narrspark.errors import InputError
from narrspark.formats.decoding import decode
from narrspark.formats.limits import Limits
from narrspark.formats.tables import column_key
from narrspark.locations import absolute, is_remote
from narrspark.records import Rejection
from narrspark.sources.archives import ARCHIVE_SUFFIXES, Member
from narrspark.sources.cells import as_bytes, cell_bytes
from narrspark.sources.files import FileRef, StoryForm
from narrspark.sources.listing import (
    EpisodeEntry,
    Folders,
    Found,
    base_name,
    film,
    kind_of,
    nfc,
    rejection,
)
from narrspark.sources.manifest_rows import MANIFEST_SUFFIXES, Row, read_rows
from narrspark.sources.summscreen import show_and_episode

MEMORY = "<memory>"
"""Stands for the manifest's path where the rows are in memory."""


def _forms(*names: str) -> tuple[str, ...]:
    return tuple(name + form for name in names for form in ("path", "file", "text", ""))


# Each in order of preference, as `column_key` writes them.
_ID = ("movieid", "id", "filmid")
_TITLE = ("title", "moviename", "movie", "film", "name")
_SERIES = ("seriesid", "showtitle", "series", "show")
_EPISODE = ("episodeid", "episodenumber", "episode")
_STORY: dict[StoryForm, tuple[str, ...]] = {
    "script": _forms("script", "screenplay"),
    "transcript": _forms("transcript"),
    "scenes": ("scenes",),
}
_SUBTITLES = _forms("subtitles", "subtitle")
_SUMMARY = _forms("summary", "plot", "recap")
_SYNOPSIS = _forms("synopsis")
_ANY_STORY = (*(key for keys in _STORY.values() for key in keys), *_SUBTITLES)

_NO_STORY = "script_path or script_text, and no transcript, subtitles or scenes"
_LOOKS_LIKE_PATH = re.compile(
    r"\S*/\S+|[^\r\n]*\.(?:txt|md|html?|fountain|spmd|fdx|pdf|xml|gz|tgz|docx?|rtf"
    r"|srt|vtt|ass|ssa)",
    re.IGNORECASE,
)
_LONGEST_PATH = 4096


def is_manifest(location: str) -> bool:
    return location.lower().endswith(MANIFEST_SUFFIXES)


def manifest_films(location: str, limits: Limits) -> Iterator[Found]:
    """Streams the manifest once, and keeps only where each text lies."""
    for part in _parts(location):
        is_empty = True
        for row in read_rows(part, _known_columns, limits):
            is_empty = False
            if not (cells := Cells(row, part)).is_episode:
                yield cells.film()
        if is_empty:
            raise InputError(part, f"no films in it: it has no rows under {_NO_STORY}")


def manifest_episodes(location: str, limits: Limits) -> Iterator[EpisodeEntry | Rejection]:
    """The rows that `manifest_films` passes over. A table of films is read only to its header."""

    def known_columns(names: Collection[str]) -> int:
        has_series = not {*_SERIES, "filename"}.isdisjoint(map(column_key, names))
        return _known_columns(names) if has_series else 0

    for part in _parts(location):
        for row in read_rows(part, known_columns, limits):
            if (cells := Cells(row, part)).is_episode:
                yield cells.episode()


def _parts(location: str) -> list[str]:
    """Spark writes films.parquet as a folder of parts."""
    if kind_of(location) != fs.FileType.Directory:
        return [location]
    folder = Folders().list(location)
    return [folder.join(name) for name in folder.files if is_manifest(name)] or [location]


def _known_columns(names: Collection[str]) -> int:
    keys = set(map(column_key, names))
    kinds = (*_STORY.values(), _SUBTITLES, _SUMMARY + _SYNOPSIS, _ID, _TITLE, _SERIES, _EPISODE)
    return 0 if keys.isdisjoint(_ANY_STORY) else sum(not keys.isdisjoint(own) for own in kinds)


class Cells:
    """One row's filled cells, read as a film or as an episode."""

    def __init__(self, row: Row, manifest: str) -> None:
        self._row, self._manifest = row, manifest
        self._name = f"row={row.place.row}"
        self._place = f"{manifest}#{self._name}"
        self._columns = {
            column_key(column): column for column, value in row.values.items() if _is_filled(value)
        }

    @property
    def is_episode(self) -> bool:
        """A film's row may have a `series` too, such as a franchise, but it has no episode."""
        if self._has("movieid", "filmid"):
            return False
        is_summscreen = self._has("filename") and self._has("recap") and self._has("transcript")
        is_numbered = self._has(*_SERIES) and self._has(*_EPISODE)
        return is_summscreen or is_numbered or self._has("seriesid", "showtitle")

    def film(self) -> Found:
        name = base_name(self._place)
        try:
            title = self._label(*_TITLE)
            given = self._label(*_ID) or title
            name = given or name
            self._check()
            if self._has("episodeid") and not given:
                raise InputError(self._place, "the row has an episode_id, but no series_id")
            row_name = given if given and self._manifest == MEMORY else self._name
            script = self._story(row_name)
            summary = self._text(_SUMMARY + _SYNOPSIS, "summary", row_name)
            subtitles = self._text(_SUBTITLES, "subtitles", row_name)
            if not (story := script or subtitles):
                raise InputError(self._place, f"the row has no {_NO_STORY}")
        except InputError as error:
            return rejection(name, self._place, error.reason)
        if not (given or story.is_in_row):
            name = _name_from_path(story.path)
        return film(name, script, summary, subtitles, title=title)

    def episode(self) -> EpisodeEntry | Rejection:
        series_id = base_name(self._place)
        try:
            show, in_file_name = show_and_episode(base_name(self._label("filename") or ""))
            series_id = self._label("seriesid") or show or self._label(*_SERIES) or series_id
            # A slash parts the series from the episode in a story's id.
            series_id = series_id.replace("/", "-")
            name = self._label("episodeid") or in_file_name or self._label(*_EPISODE)
            if name and name.isdecimal() and (season := self._label("season", "seasonnumber")):
                name = f"S{season}E{name}" if season.isdecimal() else f"{season} E{name}"
            self._check()
            # Another manifest may put another episode in this row, so its number is no name.
            row_name = f"{series_id}/{name or self._row.place.row}"
            files = {
                "transcript": self._story(row_name),
                "subtitles": self._text(_SUBTITLES, "subtitles", row_name),
                "synopsis": self._text(_SYNOPSIS, "summary", row_name),
                "summary": self._text(_SUMMARY, "summary", row_name),
            }
            if not (files["transcript"] or files["subtitles"] or files["synopsis"]):
                raise InputError(self._place, f"the row has no {_NO_STORY}")
        except InputError as error:
            return rejection(series_id, self._place, error.reason)
        folder = self._manifest.rpartition("/")[0] or self._manifest
        present = {kind: ref for kind, ref in files.items() if ref}
        return EpisodeEntry(nfc(series_id), name, folder, self._place, present)

    def _has(self, *keys: str) -> bool:
        return any(key in self._columns for key in keys)

    def _check(self) -> None:
        if self._row.problem:
            raise InputError(self._place, self._row.problem)

    def _label(self, *keys: str) -> str | None:
        value = next((self._row.values[self._columns[k]] for k in keys if k in self._columns), None)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if value is None:
            return None
        text = _decoded(value, self._place)
        if not text.isprintable():
            text = decode(text.encode(), self._place)
        return " ".join(text.split())

    def _story(self, row_name: str) -> FileRef | None:
        refs = (self._text(keys, "script", row_name, form) for form, keys in _STORY.items())
        return next(filter(None, refs), None)

    def _text(
        self, keys: tuple[str, ...], member: Member, row_name: str, form: StoryForm | None = None
    ) -> FileRef | None:
        key = next((key for key in keys if key in self._columns), None)
        if key is None:
            return None
        column = self._columns[key]
        value = self._row.values[column]
        if _is_path(key, value):
            path = _resolved(_decoded(value, self._place).strip(), self._manifest)
            is_archive = path.lower().endswith(ARCHIVE_SUFFIXES)
            return FileRef(path, member if is_archive else None, form=form)
        try:
            content = cell_bytes(value, form)
        except TypeError as error:
            raise InputError(self._place, f"{column} {error}") from error
        if self._manifest == MEMORY:
            return FileRef(MEMORY, content=content, row_name=row_name, form=form)
        return FileRef(self._manifest, cell=self._row.cell(column), row_name=row_name, form=form)


def _is_filled(value: object) -> bool:
    if isinstance(value, str | bytes):
        return bool(value) and not value.isspace()
    return value is not None and value == value  # NaN is how pandas leaves a cell empty.


def _is_path(key: str, value: object) -> bool:
    if key.endswith("text") or key == "scenes":
        return False
    if key.endswith(("path", "file")):
        return isinstance(value, str | bytes | os.PathLike)
    is_short = isinstance(value, str) and len(value) <= _LONGEST_PATH
    return isinstance(value, os.PathLike) or bool(
        is_short and _LOOKS_LIKE_PATH.fullmatch(str(value).strip())
    )


def _decoded(value: object, place: str) -> str:
    """A short cell as text. One that is valid UTF-8 stays as it is: it may name a file."""
    content = as_bytes(value if isinstance(value, bytes) else str(value))
    try:
        return content.decode()
    except UnicodeDecodeError:
        return decode(content, place)


def _resolved(path: str, manifest: str) -> str:
    """A relative path starts from the manifest's folder, and may use Windows' backslashes."""
    if "://" in path or path.startswith(("/", "~/")) or os.path.isabs(path) or manifest == MEMORY:
        return absolute(path)
    folder = manifest.rpartition("/")[0]
    if "\\" in path and not os.path.exists(f"{folder}/{path}"):
        path = path.replace("\\", "/")
    if is_remote(manifest):
        scheme, _, rest = folder.partition("://")
        return f"{scheme}://{posixpath.normpath(f'{rest}/{path}')}"
    return absolute(f"{folder}/{path}")


def _name_from_path(path: str) -> str:
    folder, _, name = path.rpartition("/")
    stem = posixpath.splitext(name.removesuffix(".gz"))[0]
    return base_name(folder) if stem in ("script", "transcript", "subtitles") else stem

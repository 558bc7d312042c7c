"""Films listed in a CSV, JSONL or Parquet manifest, as paths or as texts."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from narrspark.errors import InputError
from narrspark.formats.decoding import decode
from narrspark.formats.limits import Limits
from narrspark.locations import absolute, is_remote
from narrspark.sources.archives import ARCHIVE_SUFFIXES, Member
from narrspark.sources.files import FileRef
from narrspark.sources.listing import Found, base_name, film, rejection
from narrspark.sources.manifest_rows import Row, as_bytes, read_rows

# Each in order of preference, in lower case and without spaces, hyphens and underscores.
_ID_COLUMNS = ("movieid", "id", "filmid")
_TITLE_COLUMNS = ("title", "moviename", "movie", "film", "name")
_FORMS = ("path", "file", "text", "")
_TEXT_COLUMNS: dict[Member, tuple[str, ...]] = {
    "script": tuple(name + form for name in ("script", "screenplay") for form in _FORMS),
    "summary": tuple(name + form for name in ("summary", "plot") for form in _FORMS),
}
_LOOKS_LIKE_PATH = re.compile(
    r"\S*/\S+|[^\r\n]*\.(?:txt|md|html?|fountain|spmd|fdx|pdf|xml|gz|tgz|docx?|rtf)", re.IGNORECASE
)
_LONGEST_PATH = 4096


def manifest_films(location: str, limits: Limits) -> Iterator[Found]:
    """Streams the manifest once, and keeps only where each text lies."""
    is_empty = True
    for row in read_rows(location, _is_header, limits):
        is_empty = False
        yield _row_film(row, location)
    if is_empty:
        raise InputError(
            location,
            "no films in it: a manifest needs rows under the columns script_path or script_text, "
            "and summary_path or summary_text",
        )


@lru_cache(maxsize=256)
def _key(column: str) -> str:
    return re.sub(r"[\W_]", "", column.lower())


def _is_header(names: Collection[str]) -> bool:
    keys = {_key(name) for name in names if len(name) < 40}
    return all(keys.intersection(columns) for columns in _TEXT_COLUMNS.values())


def _row_film(row: Row, location: str) -> Found:
    place = f"{location}#row={row.number}"
    filled = {_key(column): column for column, value in row.values.items() if _is_filled(value)}
    name = f"{base_name(location)}#row={row.number}"
    try:
        title = _label(row, filled, _TITLE_COLUMNS, place)
        given = _label(row, filled, _ID_COLUMNS, place) or title
        name = given or name
        if row.problem:
            raise InputError(place, row.problem)
        script = _text_ref(row, filled, "script", location)
        summary = _text_ref(row, filled, "summary", location)
    except InputError as error:
        return rejection(name, place, error.reason)
    if not (given or script.cell):
        name = _name_from_path(script.path)
    return film(name, script, summary, title=title)


def _is_filled(value: object) -> bool:
    if isinstance(value, str | bytes):
        return bool(value) and not value.isspace()
    return value is not None and value == value  # NaN is how pandas leaves a cell empty.


def _label(row: Row, filled: dict[str, str], keys: tuple[str, ...], place: str) -> str | None:
    value = next((row.values[filled[key]] for key in keys if key in filled), None)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None:
        return None
    text = _decoded(value, place)
    if not text.isprintable():
        text = decode(text.encode(), place)
    return " ".join(text.split())


def _decoded(value: object, place: str) -> str:
    """A short cell as text. One that is valid UTF-8 stays as it is: it may name a file."""
    content = as_bytes(value if isinstance(value, bytes) else str(value))
    try:
        return content.decode()
    except UnicodeDecodeError:
        return decode(content, place)


def _text_ref(row: Row, filled: dict[str, str], member: Member, location: str) -> FileRef:
    key = next((key for key in _TEXT_COLUMNS[member] if key in filled), None)
    if key is None:
        raise InputError(location, f"the row has no {member}_path or {member}_text")
    value = row.values[filled[key]]
    if not isinstance(value, str | bytes):
        raise InputError(location, f"{filled[key]} is a {type(value).__name__}, not text")
    is_short = isinstance(value, str) and len(value) <= _LONGEST_PATH
    may_be_path = not key.endswith("text") and is_short
    if key.endswith(("path", "file")) or (
        may_be_path and _LOOKS_LIKE_PATH.fullmatch(str(value).strip())
    ):
        path = _resolved(_decoded(value, location).strip(), location)
        return FileRef(path, member if path.lower().endswith(ARCHIVE_SUFFIXES) else None)
    return FileRef(location, cell=row.cell(filled[key]))


def _resolved(path: str, manifest: str) -> str:
    """A relative path starts from the manifest's folder, and may use Windows' backslashes."""
    if "://" in path or path.startswith(("/", "~/")):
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
    return base_name(folder) if stem == "script" else stem

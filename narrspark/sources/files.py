"""Where a text lies, and how to fetch its bytes."""

import io
import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

from narrspark.errors import InputError
from narrspark.formats.decoding import unmended_text
from narrspark.formats.limits import Limits
from narrspark.sources.archives import Member, read_member
from narrspark.sources.cells import cell_bytes
from narrspark.sources.manifest_rows import Cell, read_cell
from narrspark.sources.streams import opened
from narrspark.sources.videos import is_video, subtitles_inside

StoryForm = Literal["script", "transcript", "scenes"]


@dataclass(frozen=True)
class FileRef:
    """A local path or a URI, and which text is meant if that file holds several.

    That is an archive's `member`, a manifest's `cell` or a JSON object's `key`. A text from
    memory carries its `content`. `row_name` names its row in messages and tables. `form` is what a
    row's column called the story. `video` is the one that subtitles were made for. Where a text
    comes in parts, as on discs, this is the first and `later` has the rest.
    """

    path: str
    member: Member | None = None
    cell: Cell | None = None
    key: str | None = None
    content: bytes | None = field(default=None, repr=False)
    row_name: str | None = None
    form: StoryForm | None = None
    video: str | None = None
    later: tuple["FileRef", ...] = ()

    @classmethod
    def in_parts(cls, paths: Iterable[str], video: str | None = None) -> "FileRef":
        first, *later = (cls(path, video=video) for path in paths)
        return replace(first, later=tuple(later))

    @property
    def parts(self) -> tuple["FileRef", ...]:
        return self, *self.later

    def __str__(self) -> str:
        return f"{self.path}#{self.row_name}" if self.row_name else self.path

    @property
    def is_in_row(self) -> bool:
        return self.cell is not None or self.content is not None


@dataclass(frozen=True)
class Digest:
    """Of a film's or an episode's files, whose `size` is in bytes."""

    sha256: str
    size: int


def read_bytes(ref: FileRef, limits: Limits) -> bytes:
    """Raises InputError if the text is missing, unreadable or too large.

    A video's text is its subtitles.
    """
    if ref.member:
        return read_member(ref.path, ref.member, limits)
    if ref.is_in_row:
        content = read_cell(ref.path, ref.cell, ref.form) if ref.cell else ref.content or b""
        limits.check_file_size(len(content), str(ref))
        return content
    if is_video(ref.path):
        content = subtitles_inside(ref.path)
        limits.check_file_size(len(content), ref.path)
        return content
    with opened(ref.path) as stream:
        limits.check_file_size(stream.seek(0, io.SEEK_END), ref.path)
        stream.seek(0)
        content = stream.read()
    return _json_field(content, ref.key, ref.path) if ref.key else content


@lru_cache(maxsize=1)
def _json(content: bytes, path: str) -> object:
    """One file holds both an episode's transcript and its summary."""
    text = unmended_text(content, path)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(path, f"not valid JSON: {error}") from error


def _json_field(content: bytes, key: str, path: str) -> bytes:
    fields = _json(content, path)
    if not isinstance(fields, dict) or fields.get(key) is None:
        raise InputError(path, f'the JSON has no "{key}"')
    try:
        return cell_bytes(fields[key])
    except TypeError as error:
        raise InputError(path, f'"{key}" {error}') from error

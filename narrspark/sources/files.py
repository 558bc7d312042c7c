"""Where a text lies, and how to fetch its bytes."""

import io
from dataclasses import dataclass

from narrspark.formats.limits import Limits
from narrspark.sources.archives import Member, read_member
from narrspark.sources.manifest_rows import Cell, read_cell
from narrspark.sources.streams import opened


@dataclass(frozen=True)
class FileRef:
    """A local path or a URI, and which text is meant if that is an archive or a manifest."""

    path: str
    member: Member | None = None
    cell: Cell | None = None

    def __str__(self) -> str:
        return f"{self.path}#row={self.cell.row}" if self.cell else self.path


def read_bytes(ref: FileRef, limits: Limits) -> bytes:
    """Raises InputError if the text is missing, unreadable or too large."""
    if ref.member:
        return read_member(ref.path, ref.member, limits)
    if ref.cell:
        content = read_cell(ref.path, ref.cell)
        limits.check_file_size(len(content), str(ref))
        return content
    with opened(ref.path) as stream:
        limits.check_file_size(stream.seek(0, io.SEEK_END), ref.path)
        stream.seek(0)
        return stream.read()

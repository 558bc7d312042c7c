"""Opening a local path or a URI, with failures that name their cause."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from pyarrow import fs

from narrspark.errors import InputError
from narrspark.locations import locate


@contextmanager
def opened(location: str) -> Iterator[BinaryIO]:
    """A seekable stream of the file's own bytes. An OSError while it is open is an InputError."""
    try:
        filesystem, path = locate(location)
        _require_file(filesystem.get_file_info(path).type, location)
        with io.BufferedReader(filesystem.open_input_file(path)) as stream:
            yield stream
    except OSError as error:
        raise InputError(location, f"cannot be read: {cause(error)}") from error
    except UnicodeEncodeError as error:
        raise InputError(printable(location), "the path is not valid UTF-8") from error


def _require_file(kind: fs.FileType, location: str) -> None:
    if kind == fs.FileType.NotFound:
        raise InputError(location, "no such file")
    if kind != fs.FileType.File:
        found = "a folder" if kind == fs.FileType.Directory else "a pipe or a device"
        raise InputError(location, f"{found}, not a file")


def version(location: str) -> tuple[int | None, int | None]:
    """Size and time of change, to key a cache of the file's content."""
    filesystem, path = locate(location)
    info = filesystem.get_file_info(path)
    return info.size, info.mtime_ns


def cause(error: OSError) -> str:
    return os.strerror(error.errno).lower() if error.errno else str(error)


def printable(name: str) -> str:
    """A name that tables can hold, even if the file system's bytes for it are not UTF-8."""
    return name.encode("utf-8", "backslashreplace").decode()

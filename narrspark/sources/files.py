"""Where a text lies, and how to fetch its bytes."""

from dataclasses import dataclass

from narrspark.errors import InputError
from narrspark.formats.limits import MIB, Limits
from narrspark.locations import locate


@dataclass(frozen=True)
class FileRef:
    path: str

    def __str__(self) -> str:
        return self.path


def read_bytes(ref: FileRef, limits: Limits) -> bytes:
    filesystem, path = locate(ref.path)
    try:
        with filesystem.open_input_stream(path, compression=None) as stream:
            data: bytes = stream.read(limits.max_file_mb * MIB + 1)
    except OSError as error:
        raise InputError(ref.path, f"cannot be read: {error}") from error
    return data

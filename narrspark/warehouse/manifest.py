"""The file that marks a folder as a warehouse, and says which state of its tables counts."""

import json
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Literal

from pyarrow.fs import FileInfo, FileSelector, FileType

from narrspark.errors import NarrsparkError
from narrspark.locations import locate
from narrspark.warehouse.tables import FORMAT_VERSION

TableFormat = Literal["delta", "parquet"]
State = int | list[str]
"""One state of a table: a Delta version, or the names of its Parquet files."""

OWN_FOLDER = "_narrspark"
_MANIFEST = f"{OWN_FOLDER}/manifest.json"


@dataclass(frozen=True)
class Manifest:
    """While a commit is under way, or after it was cut short, `pinned` holds the valid states.

    `generation` rises with every rewrite, so a reader can tell that a writer passed by.
    """

    format: TableFormat
    generation: int = 0
    pinned: dict[str, State] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION


def read_manifest(location: str) -> Manifest | None:
    """None if `location` holds no warehouse."""
    path = f"{location}/{_MANIFEST}"
    try:
        content = read_file(path)
        if content is None:
            return None
        values = json.loads(content)
        if values["format_version"] > FORMAT_VERSION:
            raise NarrsparkError(
                f"{location} has format version {values['format_version']}, but this narrspark "
                f"reads up to version {FORMAT_VERSION}; upgrade narrspark"
            )
        return Manifest(**values)
    except OSError as error:
        raise NarrsparkError(f"cannot read {path}: {error}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise NarrsparkError(f"{path} is damaged ({error}); restore it from a copy") from error


def require_manifest(location: str) -> Manifest:
    manifest = read_manifest(location)
    if manifest is None:
        raise NarrsparkError(
            f"{location} is not a narrspark warehouse; `narrspark align` or `recap` makes one"
        )
    return manifest


def write_manifest(location: str, manifest: Manifest) -> None:
    write_file(f"{location}/{_MANIFEST}", json.dumps(asdict(manifest), indent=1).encode())


def read_file(location: str) -> bytes | None:
    filesystem, path = locate(location)
    if filesystem.get_file_info(path).type != FileType.File:
        return None
    try:
        with filesystem.open_input_stream(path) as stream:
            return bytes(stream.read())
    except FileNotFoundError:
        return None


def write_file(location: str, content: bytes) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old one."""
    filesystem, path = locate(location)
    folder = path.rpartition("/")[0]
    draft = f"{folder}/.{uuid.uuid4().hex}.tmp"
    filesystem.create_dir(folder)
    try:
        with filesystem.open_output_stream(draft) as stream:
            stream.write(content)
        filesystem.move(draft, path)
    except OSError:
        with suppress(OSError):
            filesystem.delete_file(draft)
        raise


def list_folder(location: str) -> list[FileInfo]:
    """A folder's entries; none if it does not exist."""
    filesystem, path = locate(location)
    return list(filesystem.get_file_info(FileSelector(path, allow_not_found=True)))

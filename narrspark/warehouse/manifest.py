"""The file that marks a folder as a warehouse, and says which state of its tables counts."""

import json
from dataclasses import asdict, dataclass, field
from typing import Literal

from pyarrow.fs import FileType

from narrspark.errors import NarrsparkError
from narrspark.locations import locate, read_file, write_file
from narrspark.warehouse.tables import FIRST_TABLES, FORMAT_VERSION

TableFormat = Literal["delta", "parquet"]
State = int | list[str]
"""One state of a table: a Delta version, or the names of its Parquet files."""

OWN_FOLDER = "_narrspark"
_MANIFEST = f"{OWN_FOLDER}/manifest.json"


@dataclass(frozen=True)
class Manifest:
    """While a commit is under way, or after it was cut short, `pinned` holds the valid states.

    `committed` holds what the last commit left, by which later damage shows. `generation` rises
    with every rewrite, so a reader can tell that a writer passed by.
    """

    format: TableFormat
    generation: int = 0
    pinned: dict[str, State] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION
    committed: dict[str, State] = field(default_factory=dict)


def read_manifest(location: str) -> Manifest | None:
    """None if `location` holds no warehouse."""
    path = f"{location}/{_MANIFEST}"
    try:
        content = read_file(path)
        if content is None:
            if _has_tables(location):
                raise NarrsparkError(
                    f"{location} is damaged: it has a warehouse's tables, but {_MANIFEST} is "
                    "missing. Restore it from a copy, or write a new warehouse"
                )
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


def _has_tables(location: str) -> bool:
    filesystem, path = locate(location)
    folders = filesystem.get_file_info([f"{path}/{name}" for name in FIRST_TABLES])
    return sum(folder.type == FileType.Directory for folder in folders) > len(folders) / 2


def require_manifest(location: str) -> Manifest:
    manifest = read_manifest(location)
    if manifest is None:
        raise NarrsparkError(
            f"{location} is not a narrspark warehouse; `narrspark align` or `recap` makes one"
        )
    return manifest


def write_manifest(location: str, manifest: Manifest) -> None:
    values = asdict(manifest)
    if manifest.format_version == 1:  # its own release still reads it until it is migrated
        del values["committed"]
    write_file(f"{location}/{_MANIFEST}", json.dumps(values, indent=1).encode())

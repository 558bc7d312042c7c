"""A consistent view of a warehouse, whatever a writer is doing or left undone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds

from narrspark.errors import NarrsparkError
from narrspark.locations import absolute, list_folder
from narrspark.warehouse.data_files import parquet_dataset, stream
from narrspark.warehouse.manifest import Manifest, State, TableFormat, require_manifest
from narrspark.warehouse.storage import storage
from narrspark.warehouse.tables import FIRST_TABLES, TABLES


@dataclass(frozen=True)
class Snapshot:
    """The state of each table as of one commit.

    `missing` names, by table, what a commit left and is gone. Only reading that table fails, so
    that the others can be rescued.
    """

    location: str
    format: TableFormat
    states: Mapping[str, State]
    missing: Mapping[str, str] = field(default_factory=dict)
    _files: dict[str, list[str]] = field(default_factory=dict, repr=False, compare=False)

    def files(self, name: str) -> list[str]:
        """The names of a table's data files, each of which is there."""
        if name in self.missing:
            raise damaged(self.location, self.missing[name])
        if name in self.states and name not in self._files:
            stored = storage(self.location, self.format, TABLES[name])
            names = stored.files(self.states[name])
            present = {entry.base_name for entry in list_folder(stored.location)}
            if gone := sorted(set(names) - present):
                raise damaged(self.location, f"{name}/{gone[0]}")
            self._files[name] = names
        return self._files.get(name, [])

    def after(self, changed: Mapping[str, State]) -> "Snapshot":
        """The snapshot of a commit that left these tables in these states."""
        known = {name: files for name, files in self._files.items() if name not in changed}
        return Snapshot(self.location, self.format, {**self.states, **changed}, {}, known)

    def dataset(self, name: str) -> ds.Dataset:
        return parquet_dataset(f"{self.location}/{name}", self.files(name), TABLES[name])

    def rows(
        self,
        name: str,
        columns: Sequence[str] | None = None,
        filter: ds.Expression | None = None,
    ) -> Iterator[dict[str, Any]]:
        """A table's rows, streamed in no particular order."""
        try:
            for batch in stream(self.dataset(name), TABLES[name], columns, filter):
                yield from batch.to_pylist()
        except (OSError, pa.ArrowInvalid) as error:
            raise NarrsparkError(
                f"cannot read {self.location}/{name}: {error}. "
                "If a job replaced its files meanwhile, try again."
            ) from error


def open_warehouse(location: str | PathLike[str]) -> Snapshot:
    location = absolute(location)
    manifest = require_manifest(location)
    while True:
        snapshot = _snapshot(location, manifest)
        before, manifest = manifest, require_manifest(location)
        if manifest == before:
            return snapshot


def damaged(location: str, gone: str) -> NarrsparkError:
    return NarrsparkError(
        f"{location} is damaged: {gone}, which its last commit left, is missing. Restore it from "
        "a copy, or write a new warehouse; if a job replaced it just now, try again"
    )


def _snapshot(location: str, manifest: Manifest) -> Snapshot:
    states, missing = {}, {}
    # Format 1 recorded nothing, but made all its tables before its first commit.
    unrecorded = manifest.format_version == 1
    for name in FIRST_TABLES if unrecorded else manifest.committed:
        stored = storage(location, manifest.format, TABLES[name])
        state = stored.state()
        if state is None:
            missing[name] = f"the table {name}"
        elif name in manifest.pinned:
            states[name] = manifest.pinned[name]
        elif not unrecorded and (gone := stored.lacks(state, manifest.committed[name])):
            missing[name] = f"{name}/{gone}"
        else:
            states[name] = state
    was_never_complete = unrecorded and manifest.generation <= 1
    return Snapshot(location, manifest.format, states, {} if was_never_complete else missing)

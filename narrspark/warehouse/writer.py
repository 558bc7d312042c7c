"""Commits that change several tables at once, which neither Delta nor Parquet offers.

A commit pins the tables' old states in the manifest, changes the tables, pins their new states,
settles each table on its pin, and unpins. Pinning the new states is the one step that takes
effect. Readers follow the pins, and the next writer settles whatever a crash left pinned.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import pyarrow.compute as pc
from pyarrow.fs import FileType

from narrspark.errors import NarrsparkError, UsageError
from narrspark.locations import absolute, locate
from narrspark.warehouse.lease import Lease
from narrspark.warehouse.manifest import (
    OWN_FOLDER,
    Manifest,
    State,
    TableFormat,
    list_folder,
    read_manifest,
    write_manifest,
)
from narrspark.warehouse.reader import Snapshot, open_warehouse
from narrspark.warehouse.storage import Storage, storage
from narrspark.warehouse.tables import TABLES, Table

_HARMLESS_ENTRIES = {OWN_FOLDER, ".DS_Store", "lost+found"}


class Writer:
    """The one open writer of a warehouse. `open_writer` makes it."""

    def __init__(self, location: str, manifest: Manifest, lease: Lease) -> None:
        self.location = location
        self.format = manifest.format
        self._manifest = manifest
        self._lease = lease
        self._keys_by_file: dict[tuple[str, str], frozenset[str]] = {}

    def snapshot(self) -> Snapshot:
        return open_warehouse(self.location)

    def storage(self, table: Table) -> Storage:
        return storage(self.location, self.format, table)

    def files_holding(self, table: Table, keys: Collection[str]) -> list[str]:
        """Names of the data files with a row for any of `keys`. Each file is read only once."""
        holding = []
        for file in self.storage(table).dataset(self._state(table)).get_fragments():
            entry = (table.name, file.path)
            if entry not in self._keys_by_file:
                column = file.to_table(columns=[table.key])[table.key]
                self._keys_by_file[entry] = frozenset(pc.unique(column).to_pylist())
            if not self._keys_by_file[entry].isdisjoint(keys):
                holding.append(file.path)
        return holding

    @contextmanager
    def commit(self, tables: Collection[Table]) -> Iterator[set[str]]:
        """Make all that the block writes to `tables` appear together, or not at all.

        The block adds to the yielded set the names of the Parquet files that it supersedes.
        """
        superseded: set[str] = set()
        self._pin({table.name: self._state(table) for table in tables})
        try:
            yield superseded
            self._pin({table.name: _without(self._state(table), superseded) for table in tables})
        except Exception:
            # If this fails too, the pins stay: readers are safe, and the next writer settles.
            with suppress(OSError, NarrsparkError):
                self.settle()
            raise
        self.settle()

    def settle(self) -> None:
        self._lease.check()
        # A write that reported failure may have taken effect, so the file has the last word.
        self._manifest = read_manifest(self.location) or self._manifest
        for name, state in self._manifest.pinned.items():
            self.storage(TABLES[name]).settle(state)
        self._pin({})

    def _pin(self, states: dict[str, State]) -> None:
        self._lease.check()
        manifest = replace(self._manifest, generation=self._manifest.generation + 1, pinned=states)
        write_manifest(self.location, manifest)
        self._manifest = manifest

    def _state(self, table: Table) -> State:
        state = self.storage(table).state()
        if state is None:
            raise NarrsparkError(f"{self.location}/{table.name} was deleted during this run")
        return state


@contextmanager
def open_writer(location: str, table_format: TableFormat | None = None) -> Iterator[Writer]:
    """Take the warehouse's lease, creating the warehouse or finishing a broken commit.

    With no `table_format`, a warehouse keeps its own and a new one is Delta.
    """
    location = absolute(location)
    try:
        planned_manifest(location, table_format)  # before anything is put into the folder
        with Lease(location) as lease:
            writer = Writer(location, planned_manifest(location, table_format), lease)
            writer.settle()
            for table in TABLES.values():
                if writer.storage(table).state() is None:
                    writer.storage(table).create()
            yield writer
    except OSError as error:
        raise NarrsparkError(f"cannot write to {location}: {error}") from error


def planned_manifest(location: str, table_format: TableFormat | None) -> Manifest:
    """The warehouse's manifest, or a new one if `location` is free. Writes nothing."""
    manifest = read_manifest(location)
    if manifest is None:
        filesystem, path = locate(location)
        is_file = filesystem.get_file_info(path).type == FileType.File
        if is_file or {entry.base_name for entry in list_folder(location)} - _HARMLESS_ENTRIES:
            raise UsageError(
                f"{location} exists and is not a narrspark warehouse; name a new or empty folder"
            )
        if table_format != "parquet" and re.search("%[0-9a-fA-F]{2}", location):
            raise UsageError(f"Delta misreads the % in {location}; rename it, or use Parquet")
        return Manifest(table_format or "delta")
    if table_format not in (None, manifest.format):
        raise UsageError(
            f"{location} holds {manifest.format} tables; drop --format, or name another folder"
        )
    return manifest


def _without(state: State, files: set[str]) -> State:
    return state if isinstance(state, int) else [name for name in state if name not in files]

"""Commits that change several tables at once, which neither Delta nor Parquet offers.

A commit pins the tables' old states in the manifest, changes the tables, pins their new states,
settles each table on its pin, and unpins. Pinning the new states is the one step that takes
effect. Readers follow the pins, and the next writer settles whatever a crash left pinned.
"""

import re
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import pyarrow.compute as pc
from pyarrow.fs import FileType

from narrspark.errors import NarrsparkError, UsageError
from narrspark.locations import absolute, delete_folder, entry_names, locate, make_folder, move_file
from narrspark.warehouse.data_files import DataFile, StoredRows, row_keys
from narrspark.warehouse.lease import Lease
from narrspark.warehouse.manifest import (
    OWN_FOLDER,
    Manifest,
    State,
    TableFormat,
    read_manifest,
    write_manifest,
)
from narrspark.warehouse.migration import migrated_files
from narrspark.warehouse.reader import Snapshot, open_warehouse
from narrspark.warehouse.storage import Storage, storage
from narrspark.warehouse.tables import EMBEDDINGS, FORMAT_VERSION, TABLES

_HARMLESS_ENTRIES = {OWN_FOLDER, ".DS_Store", "lost+found"}


class Writer:
    """The one open writer of a warehouse. `open_writer` makes it."""

    def __init__(self, location: str, manifest: Manifest, lease: Lease) -> None:
        self.location = location
        self.format = manifest.format
        self.staging = f"{location}/{OWN_FOLDER}/staging/{uuid.uuid4().hex}"
        """Where this run's workers put their files."""
        self.snapshot = Snapshot(location, manifest.format, {})
        """The latest commit."""
        self._manifest = manifest
        self._lease = lease
        self._keys: dict[tuple[str, str], frozenset[str]] = {}

    def stored(self, table: str, keys: Collection[str]) -> StoredRows:
        """The files with a row for any of `keys`."""
        names = (
            n for n in self.snapshot.files(table) if not self.keys_in(table, n).isdisjoint(keys)
        )
        return StoredRows(table, f"{self.location}/{table}", tuple(names))

    def keys_in(self, table: str, name: str) -> frozenset[str]:
        """The keys of a data file's rows. Each file is read only once."""
        if (table, name) not in self._keys:
            file = StoredRows(table, f"{self.location}/{table}", (name,))
            found = (row_keys(TABLES[table], b) for b in file.batches(TABLES[table].key_columns))
            self._keys[table, name] = frozenset(k for b in found for k in pc.unique(b).to_pylist())
        return self._keys[table, name]

    def commit(self, added: Sequence[DataFile], removed: Mapping[str, Collection[str]]) -> None:
        """Add staged files and remove stored ones, named by table: all together, or not at all."""
        by_table = defaultdict(list)
        for file in added:
            by_table[file.table].append(file)
        names = sorted({*by_table, *removed})
        states = {name: self._state(name) for name in names}
        self._write(pinned=dict(states))
        try:
            for name in names:
                states[name] = self._change(
                    name, states[name], by_table[name], removed.get(name, ())
                )
            self._write(pinned=states, format_version=FORMAT_VERSION, committed=self._recorded())
        except Exception:
            # If this fails too, the pins stay: readers are safe, and the next writer settles.
            with suppress(OSError, NarrsparkError):
                self._settle()
            raise
        self._settle()
        self._keys |= {(file.table, file.name): file.keys for file in added}
        self.snapshot = self.snapshot.after({name: self._state(name) for name in names})

    def _change(
        self, name: str, state: State, added: Sequence[DataFile], removed: Collection[str]
    ) -> State:
        table = self._storage(name)
        for file in added:
            move_file(f"{self.staging}/{file.name}", f"{table.location}/{file.name}")
        if self._manifest.format_version < FORMAT_VERSION:
            state = table.widen(state)
        return table.change(state, added, removed) if added or removed else state

    def start(self) -> None:
        """Finish a broken commit, make the tables that are new, and bring the format up to date."""
        if self._manifest.pinned or not self._manifest.generation:
            self._settle()
        self.clear_staging()
        before = open_warehouse(self.location)
        # The vectors are a cache, which may be deleted whole.
        lost_cache = self._storage(EMBEDDINGS.name).state() is None
        for name in before.missing.keys() - ({EMBEDDINGS.name} if lost_cache else set()):
            before.files(name)
        new = [name for name in TABLES if name not in before.states]
        for name in new:
            if self._storage(name).state() is None:
                self._storage(name).create()
        created = {name: self._state(name) for name in new}
        self.snapshot = Snapshot(self.location, self.format, {**before.states, **created})
        for name in before.states:
            self.snapshot.files(name)
        if self._manifest.format_version < FORMAT_VERSION:
            self.commit(*migrated_files(self.snapshot, self.staging))
        elif new:
            self._write(committed=self._recorded())

    def clear_staging(self, *, for_good: bool = False) -> None:
        """Delete this run's uncommitted files, and those of any run that was cut short."""
        self._lease.check()
        delete_folder(self.staging.rpartition("/")[0])
        if not for_good:
            make_folder(self.staging)

    def _settle(self) -> None:
        self._lease.check()
        # A write that reported failure may have taken effect, so the file has the last word.
        self._manifest = read_manifest(self.location) or self._manifest
        for name, state in self._manifest.pinned.items():
            self._storage(name).settle(state)
        settled = {name: self._state(name) for name in self._manifest.pinned}
        self._write(pinned={}, committed=self._manifest.committed | settled)

    def _recorded(self) -> dict[str, State]:
        return dict(self.snapshot.states)

    def _write(self, **changes: Any) -> None:
        self._lease.check()
        manifest = replace(self._manifest, generation=self._manifest.generation + 1, **changes)
        write_manifest(self.location, manifest)
        self._manifest = manifest

    def _storage(self, name: str) -> Storage:
        return storage(self.location, self.format, TABLES[name])

    def _state(self, name: str) -> State:
        state = self._storage(name).state()
        if state is None:
            raise NarrsparkError(f"{self.location}/{name} was deleted during this run")
        return state


@contextmanager
def open_writer(location: str, table_format: TableFormat | None = None) -> Iterator[Writer]:
    """Take the warehouse's lease, creating, recovering or migrating the warehouse as needed.

    With no `table_format`, a warehouse keeps its own and a new one is Delta.
    """
    location = absolute(location)
    try:
        planned_manifest(location, table_format)  # before anything is put into the folder
        with Lease(location) as lease:
            writer = Writer(location, planned_manifest(location, table_format), lease)
            try:
                writer.start()
                yield writer
            finally:
                with suppress(OSError, NarrsparkError):  # the next writer clears it too
                    writer.clear_staging(for_good=True)
    except OSError as error:
        raise NarrsparkError(f"cannot write to {location}: {error}") from error


def planned_manifest(location: str, table_format: TableFormat | None) -> Manifest:
    """The warehouse's manifest, or a new one if `location` is free. Writes nothing."""
    manifest = read_manifest(location)
    if manifest is None:
        filesystem, path = locate(location)
        is_file = filesystem.get_file_info(path).type == FileType.File
        if is_file or entry_names(location) - _HARMLESS_ENTRIES:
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

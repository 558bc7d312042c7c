"""Commits that change several tables at once, which neither Delta nor Parquet offers.

A commit pins the tables' old states in the manifest, has workers write the new files, changes the
tables, pins their new states, settles each table on its pin, and unpins. Pinning the new states is
the one step that takes effect. Readers follow the pins, and the next writer settles whatever a
crash left pinned.
"""

import uuid
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from pyarrow.fs import FileType

from narrspark.errors import NarrsparkError, UsageError
from narrspark.locations import absolute, delete_folder, entry_names, locate, make_folder
from narrspark.warehouse.data_files import DataFile, StoredRows
from narrspark.warehouse.earlier.migration import migrated_files
from narrspark.warehouse.lease import Lease
from narrspark.warehouse.manifest import (
    OWN_FOLDER,
    Manifest,
    State,
    TableFormat,
    read_manifest,
    write_manifest,
)
from narrspark.warehouse.packing import Pack, PackedFile, write_packs
from narrspark.warehouse.reader import Snapshot, open_warehouse
from narrspark.warehouse.storage import Storage, check_delta_location, storage
from narrspark.warehouse.table_files import Change, StoredTable, TableFiles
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
        self._files: dict[str, TableFiles] = {}

    @property
    def tables(self) -> dict[str, StoredTable]:
        """As of the latest commit, since each commit moves rows to new files."""
        return {name: files.stored for name, files in self._files.items()}

    def stored(self, table: str, keys: Collection[str]) -> StoredRows:
        return self._files[table].stored.holding(keys)

    def commit(
        self,
        staged: Sequence[DataFile],
        replaced: Mapping[str, Collection[str]],
        write: Callable[[Sequence[Pack]], Sequence[PackedFile]] = write_packs,
    ) -> None:
        """Delete the rows of the `replaced` keys, named by table, and add the `staged` rows: all
        together, or not at all.

        `write` is `write_packs`, or has workers do that.
        """
        names = sorted({*(file.table for file in staged), *replaced})
        changes = {
            name: self._files[name].plan(
                [file for file in staged if file.table == name], replaced.get(name, ())
            )
            for name in names
        }
        changes = {name: own for name, own in changes.items() if own.packs or own.removed}
        if changes:
            self._apply(changes, write)

    def _apply(
        self, changes: Mapping[str, Change], write: Callable[[Sequence[Pack]], Sequence[PackedFile]]
    ) -> None:
        states = {name: self.snapshot.states[name] for name in changes}
        self._write(pinned=dict(states))
        try:
            packed = write([pack for change in changes.values() for pack in change.packs])
            files = dict(self._files)
            for name, change in changes.items():
                added = [file for file in packed if file.table == name]
                states[name] = self._change(name, states[name], added, change.removed)
                files[name] = files[name].after(added, change.removed)
            bounds = {name: own.bounds for name, own in files.items()}
            recorded = dict(self.snapshot.states)
            self._write(
                pinned=states, format_version=FORMAT_VERSION, committed=recorded, bounds=bounds
            )
        except Exception:
            # If this fails too, the pins stay: readers are safe, and the next writer settles.
            with suppress(OSError, NarrsparkError):
                self._settle()
            raise
        self._settle()
        self._files = files
        sizes = {name: own.sizes for name, own in files.items()}
        self.snapshot = Snapshot(self.location, self.format, recorded | states, bounds, {}, sizes)

    def _change(
        self, name: str, state: State, added: Sequence[PackedFile], removed: Collection[str]
    ) -> State:
        self._lease.check()  # the workers may have taken long
        table = self._storage(name)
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
        states = {**before.states, **{name: self._state(name) for name in new}}
        self.snapshot = replace(
            before, states=states, missing={}, known_sizes={name: {} for name in new}
        )
        self._files = {name: TableFiles.of(self.snapshot, name) for name in TABLES}
        if self._manifest.format_version < FORMAT_VERSION:
            self._migrate()
        elif new:
            self._write(committed=states)

    def _migrate(self) -> None:
        staged = migrated_files(self.snapshot, self._manifest.format_version, self.staging)
        changes = {}
        for name, files in self._files.items():
            own = [file for file in staged if file.table == name]
            keys = {key for file in own for key in file.rows_by_key}
            changes[name] = files.plan(own, keys, self._storage(name).narrow_files(files.sizes))
        self._apply(changes, write_packs)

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
        if table_format != "parquet":
            check_delta_location(location)
        return Manifest(table_format or "delta")
    if table_format not in (None, manifest.format):
        raise UsageError(
            f"{location} holds {manifest.format} tables; drop --format, or name another folder"
        )
    return manifest

"""A consistent view of a warehouse, whatever a writer is doing or left undone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds

from narrspark.errors import NarrsparkError
from narrspark.locations import absolute
from narrspark.warehouse.manifest import State, TableFormat, require_manifest
from narrspark.warehouse.storage import storage
from narrspark.warehouse.tables import EMBEDDINGS, TABLES

_BATCH_ROWS = 4096
_VECTOR_BATCH_ROWS = 16  # a row holds all of a film's vectors


@dataclass(frozen=True)
class Snapshot:
    """The state of each table as of one commit."""

    location: str
    format: TableFormat
    states: Mapping[str, State]
    _datasets: dict[str, ds.Dataset] = field(default_factory=dict, repr=False, compare=False)

    def dataset(self, name: str) -> ds.Dataset:
        table = TABLES[name]
        if name not in self.states:
            return ds.dataset(table.schema.empty_table())
        if name not in self._datasets:
            stored = storage(self.location, self.format, table)
            self._datasets[name] = stored.dataset(self.states[name])
        return self._datasets[name]

    def rows(
        self,
        name: str,
        columns: Sequence[str] | None = None,
        filter: ds.Expression | None = None,
    ) -> Iterator[dict[str, Any]]:
        """A table's rows, streamed in no particular order."""
        try:
            for batch in self.dataset(name).to_batches(
                columns=None if columns is None else list(columns),
                filter=filter,
                batch_size=_VECTOR_BATCH_ROWS if name == EMBEDDINGS.name else _BATCH_ROWS,
                # Reading ahead would hold whole files of vectors in memory.
                batch_readahead=1,
                fragment_readahead=1,
                fragment_scan_options=ds.ParquetFragmentScanOptions(pre_buffer=False),
                use_threads=False,
            ):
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
        states = {
            name: manifest.pinned.get(name, storage(location, manifest.format, table).state())
            for name, table in TABLES.items()
        }
        before, manifest = manifest, require_manifest(location)
        if manifest == before:
            existing = {name: state for name, state in states.items() if state is not None}
            return Snapshot(location, manifest.format, existing)

"""Parquet files of rows. Workers write and read them directly, under either engine.

A file is written to the staging folder, and counts only once a commit moves it into its table.
"""

import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from narrspark.locations import locate
from narrspark.warehouse.rows import Row, Rows
from narrspark.warehouse.tables import TABLES, Table

_ROW_GROUP_BYTES = 4 * 2**20
_LARGEST_FILE_BYTES = 256 * 2**20
_BATCH_ROWS = 4096
_BINARY_BATCH_ROWS = 16  # a row may hold all of a film's vectors


@dataclass(frozen=True)
class DataFile:
    """A staged file. `keys` are those of its rows, as `row_keys` gives them."""

    table: str
    name: str
    size: int
    row_count: int
    keys: frozenset[str]


@dataclass(frozen=True)
class StoredRows:
    """Some of a table's files, which a worker can read without opening the warehouse."""

    table: str
    folder: str
    names: tuple[str, ...]

    def batches(
        self, columns: Sequence[str] | None = None, where: ds.Expression | None = None
    ) -> Iterator[pa.RecordBatch]:
        if not self.names:
            return iter(())
        table = TABLES[self.table]
        return stream(parquet_dataset(self.folder, self.names, table), table, columns, where)

    def rows(self, columns: Sequence[str] | None = None, **equal: str) -> list[Row]:
        where = ds.scalar(True)
        for column, value in equal.items():
            where &= ds.field(column) == value
        return [row for batch in self.batches(columns, where) for row in batch.to_pylist()]


@dataclass
class _OpenFile:
    name: str
    sink: pa.NativeFile
    writer: pq.ParquetWriter
    waiting: list[pa.RecordBatch] = field(default_factory=list)
    waiting_bytes: int = 0
    row_count: int = 0
    keys: set[str] = field(default_factory=set)


class RowWriter:
    """Streams rows into a staged file for each table. `files` is complete after the block."""

    def __init__(self, staging: str) -> None:
        self.files: list[DataFile] = []
        self._staging = staging
        self._open: dict[str, _OpenFile] = {}
        self._streams = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._streams:
            for name in [] if failure else list(self._open):
                self._close(name)

    def add(self, rows: Rows) -> None:
        """Rows that do not fit their table raise before any is taken."""
        batches = {n: pa.RecordBatch.from_pylist(r, TABLES[n].schema) for n, r in rows.items() if r}
        for name, batch in batches.items():
            self.add_batch(name, batch)

    def add_batch(self, name: str, batch: pa.RecordBatch) -> None:
        if not batch.num_rows:
            return
        file = self._open.get(name) or self._start(name)
        file.waiting.append(batch)
        file.waiting_bytes += batch.nbytes
        file.row_count += batch.num_rows
        file.keys.update(pc.unique(row_keys(TABLES[name], batch)).to_pylist())
        if file.waiting_bytes >= _ROW_GROUP_BYTES:
            _flush(file)
            if file.sink.tell() >= _LARGEST_FILE_BYTES:
                self._close(name)

    def _start(self, name: str) -> _OpenFile:
        file_name = f"part-{uuid.uuid4().hex}.parquet"
        filesystem, path = locate(f"{self._staging}/{file_name}")
        sink = self._streams.enter_context(filesystem.open_output_stream(path))
        writer = self._streams.enter_context(pq.ParquetWriter(sink, TABLES[name].schema))
        self._open[name] = _OpenFile(file_name, sink, writer)
        return self._open[name]

    def _close(self, name: str) -> None:
        file = self._open.pop(name)
        _flush(file)
        file.writer.close()
        size = file.sink.tell()
        file.sink.close()
        self.files.append(DataFile(name, file.name, size, file.row_count, frozenset(file.keys)))


def _flush(file: _OpenFile) -> None:
    if file.waiting:
        file.writer.write_table(pa.Table.from_batches(file.waiting))
    file.waiting, file.waiting_bytes = [], 0


def row_keys(table: Table, batch: pa.RecordBatch) -> pa.Array:
    """What each row is replaced by: its first column, or SERIES/EPISODE in a table of episodes."""
    return pc.binary_join_element_wise(*(batch[column] for column in table.key_columns), "/")


def copy_others(stored: StoredRows, keys: Collection[str], out: RowWriter) -> None:
    """Stage the rows that have none of `keys`."""
    dropped = pa.array(keys, pa.string())
    for batch in stored.batches():
        is_dropped = pc.is_in(row_keys(TABLES[stored.table], batch), dropped)
        out.add_batch(stored.table, batch.filter(pc.invert(is_dropped)))


def parquet_dataset(folder: str, names: Sequence[str], table: Table) -> ds.FileSystemDataset:
    """A column that an older format's files lack reads as null."""
    filesystem, path = locate(folder)
    return ds.FileSystemDataset.from_paths(
        [f"{path}/{name}" for name in names],
        schema=table.schema,
        format=ds.ParquetFileFormat(),
        filesystem=filesystem,
    )


def stream(
    dataset: ds.Dataset, table: Table, columns: Sequence[str] | None, where: ds.Expression | None
) -> Iterator[pa.RecordBatch]:
    """Without reading ahead, which would hold whole files of vectors in memory."""
    batches: Iterator[pa.RecordBatch] = dataset.to_batches(
        columns=None if columns is None else list(columns),
        filter=where,
        batch_size=_BINARY_BATCH_ROWS if pa.binary() in table.schema.types else _BATCH_ROWS,
        batch_readahead=1,
        fragment_readahead=1,
        fragment_scan_options=ds.ParquetFragmentScanOptions(pre_buffer=False),
        use_threads=False,
    )
    return batches

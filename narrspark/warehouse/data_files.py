"""Parquet files of rows. Workers write and read them directly, under either engine.

A task writes its rows to the staging folder. They count once a commit packs them into their table.
"""

import uuid
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from narrspark.locations import locate
from narrspark.warehouse.rows import Row, Rows
from narrspark.warehouse.tables import TABLES, Table

_ROW_GROUP_BYTES = 2**20  # to read one title is to read its whole group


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


@dataclass(frozen=True)
class DataFile:
    """A file, with the number of rows that it gives for each key. `row_count` counts all of its
    rows, including any that are being replaced."""

    stored: StoredRows
    size: int
    row_count: int
    rows_by_key: Mapping[str, int]

    @property
    def table(self) -> str:
        return self.stored.table


class ParquetSink:
    """Writes batches to a stream in row groups of even size. `size` is known after the block."""

    def __init__(self, table: Table, stream: pa.NativeFile) -> None:
        self.rows_by_key: Counter[str] = Counter()
        self.size = 0
        self._table = table
        self._stream = stream
        self._writer = pq.ParquetWriter(stream, table.schema)
        self._waiting: list[pa.RecordBatch] = []
        self._waiting_bytes = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._writer:
            if not failure:
                self._flush()
        self.size = self._stream.tell()

    def add(self, batch: pa.RecordBatch) -> None:
        self.rows_by_key.update(count_keys(self._table, batch))
        self._waiting.append(batch)
        self._waiting_bytes += batch.nbytes
        if self._waiting_bytes >= _ROW_GROUP_BYTES:
            self._flush()

    def _flush(self) -> None:
        if any(batch.num_rows for batch in self._waiting):
            self._writer.write_table(pa.Table.from_batches(self._waiting))
        self._waiting, self._waiting_bytes = [], 0


class RowWriter:
    """Streams rows into a staged file for each table. `files` is complete after the block."""

    def __init__(self, staging: str) -> None:
        self.files: list[DataFile] = []
        self._staging = staging
        self._open: dict[str, tuple[StoredRows, ParquetSink]] = {}
        self._streams = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._streams.__exit__(*failure)
        self.files += (
            DataFile(stored, sink.size, sink.rows_by_key.total(), sink.rows_by_key)
            for stored, sink in self._open.values()
        )

    def add(self, rows: Rows) -> None:
        """Rows that do not fit their table raise before any is taken."""
        batches = {n: pa.RecordBatch.from_pylist(r, TABLES[n].schema) for n, r in rows.items() if r}
        for name, batch in batches.items():
            self._sink(name).add(batch)

    def _sink(self, name: str) -> ParquetSink:
        if name not in self._open:
            file_name = f"{uuid.uuid4().hex}.parquet"
            filesystem, path = locate(f"{self._staging}/{file_name}")
            stream = self._streams.enter_context(filesystem.open_output_stream(path))
            sink = self._streams.enter_context(ParquetSink(TABLES[name], stream))
            self._open[name] = StoredRows(name, self._staging, (file_name,)), sink
        return self._open[name][1]


def row_keys(table: Table, batch: pa.RecordBatch) -> pa.Array:
    """What each row is replaced by: its first column, or SERIES/EPISODE in a table of episodes."""
    return pc.binary_join_element_wise(*(batch[column] for column in table.key_columns), "/")


def count_keys(table: Table, batch: pa.RecordBatch) -> dict[str, int]:
    keys, counts = pc.value_counts(row_keys(table, batch)).flatten()
    return dict(zip(keys.to_pylist(), counts.to_pylist(), strict=True))


def parquet_dataset(
    folder: str,
    names: Sequence[str],
    table: Table,
    conditions: Sequence[ds.Expression] | None = None,
) -> ds.FileSystemDataset:
    """`conditions` say what holds for all rows of each file, so that a filter can skip files.

    A column that an older format's files lack reads as null.
    """
    filesystem, path = locate(folder)
    return ds.FileSystemDataset.from_paths(
        [f"{path}/{name}" for name in names],
        schema=table.schema,
        format=ds.ParquetFileFormat(),
        filesystem=filesystem,
        partitions=conditions,
    )


def stream(
    dataset: ds.Dataset, table: Table, columns: Sequence[str] | None, where: ds.Expression | None
) -> Iterator[pa.RecordBatch]:
    """Vectors are not read ahead, which would hold whole files of them in memory. Other columns
    are, so that an object store gets one request for a file and not one for each column."""
    batches: Iterator[pa.RecordBatch] = dataset.to_batches(
        columns=None if columns is None else list(columns),
        filter=where,
        batch_size=table.batch_rows,
        batch_readahead=1,
        fragment_readahead=1,
        fragment_scan_options=ds.ParquetFragmentScanOptions(pre_buffer=not table.holds_binary),
        use_threads=False,
    )
    return batches

"""Rows streamed into JSONL, Parquet or CSV."""

import csv
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from narrspark.output.cells import csv_cell
from narrspark.output.files import replacing_file
from narrspark.warehouse.rows import Row

_ROW_GROUP_BYTES = 16 << 20
ROW_SUFFIXES = (".jsonl", ".csv", ".parquet")


def write_rows(groups: Iterable[list[Row]], schema: pa.Schema, out: Path) -> int:
    """Write the schema's columns in the format that `out` names, and count the rows."""
    count = 0

    def batches() -> Iterator[pa.RecordBatch]:
        nonlocal count
        for rows in groups:
            count += len(rows)
            yield pa.RecordBatch.from_pylist(rows, schema)

    typed = (row for batch in batches() for row in batch.to_pylist())
    with replacing_file(out) as path:
        if out.suffix.lower() == ".parquet":
            _write_parquet(batches(), schema, path)
        elif out.suffix.lower() == ".csv":
            # Without the byte-order mark, Excel would not read it as UTF-8.
            with path.open("w", encoding="utf-8-sig", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(schema.names)
                writer.writerows(map(csv_cell, row.values()) for row in typed)
        else:
            with path.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(f"{json.dumps(row)}\n" for row in typed)
    return count


def _write_parquet(batches: Iterable[pa.RecordBatch], schema: pa.Schema, path: Path) -> None:
    with pq.ParquetWriter(path, schema) as writer:
        waiting, size = [], 0
        for batch in batches:
            waiting.append(batch)
            size += batch.nbytes
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(waiting))
                waiting, size = [], 0
        if size:
            writer.write_table(pa.Table.from_batches(waiting))

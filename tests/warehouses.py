"""Warehouses for tests, written and read without Spark."""

import uuid

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import write_deltalake

from narrspark.warehouse.reader import open_warehouse
from narrspark.warehouse.tables import TABLES
from narrspark.warehouse.writer import open_writer


def append_rows(writer, name, rows):
    content = pa.Table.from_pylist(rows, schema=TABLES[name].schema)
    folder = f"{writer.location}/{name}"
    if writer.format == "delta":
        write_deltalake(folder, content, mode="append")
    else:
        pq.write_table(content, f"{folder}/part-{uuid.uuid4().hex}.parquet")


def write_warehouse(path, rows, table_format="parquet"):
    """Append `rows`, a list for each table name, to a new or existing warehouse."""
    with open_writer(str(path), table_format) as writer, writer.commit([TABLES[n] for n in rows]):
        for name, table_rows in rows.items():
            append_rows(writer, name, table_rows)
    return path


def results(location):
    """Every row that two runs over the same inputs must agree on, sorted."""
    snapshot = open_warehouse(location)
    return {
        name: sorted(
            snapshot.rows(name, [c for c in table.schema.names if c != "run_id"]), key=repr
        )
        for name, table in TABLES.items()
        if name != "runs"
    }

"""Warehouses for tests."""

import json

from narrspark.warehouse.data_files import RowWriter
from narrspark.warehouse.reader import open_warehouse
from narrspark.warehouse.tables import TABLES
from narrspark.warehouse.writer import open_writer


def staged(writer, rows):
    with RowWriter(writer.staging) as out:
        out.add(rows)
    return out.files


def write_warehouse(path, rows, table_format="parquet"):
    """Append `rows`, a list for each table name, to a new or existing warehouse."""
    with open_writer(str(path), table_format) as writer:
        writer.commit(staged(writer, rows), {})
    return path


def table(location, name):
    return list(open_warehouse(location).rows(name))


def last_counts(location):
    return json.loads(max(table(location, "runs"), key=lambda run: run["started_at"])["counts"])


def results(location, *, but=()):
    """Every row that two runs over the same inputs must agree on, sorted."""
    snapshot = open_warehouse(location)
    return {
        name: sorted(snapshot.rows(name, [c for c in t.schema.names if c != "run_id"]), key=repr)
        for name, t in TABLES.items()
        if name not in ("runs", *but)
    }

"""Tables, views and statements, answered without Java."""

import re
from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any

import pyarrow as pa

from narrspark.errors import NarrsparkError
from narrspark.sql.database import answered
from narrspark.sql.refusal import NeedsSpark
from narrspark.warehouse.reader import Snapshot, open_warehouse
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import TABLES
from narrspark.warehouse.views import VIEWS, spark_type, unknown_view

Answer = tuple[list[str], Iterator[Sequence[Any]]]
"""The names of a result's columns, and its rows."""

_FETCHED_ROWS = 256
_LEADING_COMMENTS = re.compile(r"(?:\s|--[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_CHANGE = re.compile(
    r"(delete|update|merge|truncate|vacuum|optimize|restore|reorg"
    r"|insert(?!\s+overwrite\s+(local\s+)?directory\b))\b"
)
_FIRST_WORD = re.compile(
    r"\(|(add|alter|analyze|begin|cache|call|clear|comment|convert|create|declare|desc|describe"
    r"|drop|execute|explain|from|generate|insert|list|load|map|msck|reduce|refresh|repair|replace"
    r"|reset|select|set|show|table|uncache|use|values|with)\b|\w+\s*:"
)
_DESCRIBE = re.compile(r"desc(?:ribe)?\s+(?:table\s+)?(`?)(\w+)\1")


def read_table(warehouse: str | PathLike[str], name: str) -> pa.Table:
    """A table or a view, whole and as of one commit. It needs no Java."""
    snapshot = open_warehouse(warehouse)
    if name.lower() not in VIEWS:
        raise unknown_view(name)
    try:
        if name.lower() in TABLES:
            return snapshot.dataset(name.lower()).to_table()
        return statement_table(snapshot, f"SELECT * FROM {name}")
    except (OSError, pa.ArrowInvalid, NeedsSpark) as error:
        raise NarrsparkError(f"cannot read {name} in {snapshot.location}: {error}") from error


def statement_table(snapshot: Snapshot, statement: str) -> pa.Table:
    """Spark's answer to a statement, as Arrow. Raises NeedsSpark if it might not be."""
    if (listing := _listing(snapshot, statement)) is not None:
        return pa.Table.from_pylist(listing)
    with answered(snapshot, statement) as (names, connection):
        return connection.sql("FROM result").to_arrow_table().rename_columns(names)


def check_statement(statement: str) -> None:
    """Refuse what neither engine would run."""
    words = _bare(statement)
    if change := _CHANGE.match(words):
        raise NarrsparkError(f"`sql` only reads the warehouse, so it runs no {change[1].upper()}")
    if not _FIRST_WORD.match(words):
        near = repr(statement.split()[0]) if words else "end of input"
        raise NarrsparkError(f"[PARSE_SYNTAX_ERROR] Syntax error at or near {near}.")


def run_query(snapshot: Snapshot, statement: str, *, limit: int | None) -> Answer:
    """Spark's answer to a statement. Raises NeedsSpark, before any row, if it might not be."""
    if (listing := _listing(snapshot, statement)) is not None:
        return list(listing[0]), (list(row.values()) for row in listing)
    result = _names_and_rows(snapshot, statement, limit)
    return list(next(result)), result


def _listing(snapshot: Snapshot, statement: str) -> list[Row] | None:
    """The rows of a statement that lists the views or describes one. None for any other."""
    words = " ".join(_bare(statement).split())
    if words == "show tables":
        return [{"namespace": "", "tableName": v, "isTemporary": True} for v in sorted(VIEWS)]
    if not (described := _DESCRIBE.fullmatch(words)):
        return None
    view = described[2]
    empty = TABLES.get(view) or statement_table(snapshot, f"SELECT * FROM {view} LIMIT 0")
    return [
        {"col_name": column.name, "data_type": spark_type(column.type), "comment": None}
        for column in empty.schema
    ]


def _names_and_rows(snapshot: Snapshot, query: str, limit: int | None) -> Iterator[Sequence[Any]]:
    with answered(snapshot, query, limit) as (names, connection):
        yield names
        connection.execute("FROM result")
        while rows := connection.fetchmany(_FETCHED_ROWS):
            yield from rows


def _bare(statement: str) -> str:
    return _LEADING_COMMENTS.sub("", statement, count=1).rstrip("; \t\r\n").lower()

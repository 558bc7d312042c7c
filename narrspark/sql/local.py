"""Statements answered by DuckDB, over a snapshot's Arrow datasets."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa

from narrspark.errors import NarrsparkError
from narrspark.sql.names import Names
from narrspark.sql.queries import Translator
from narrspark.sql.syntax import parse
from narrspark.sql.values import NeedsSpark
from narrspark.warehouse.reader import Snapshot, open_warehouse
from narrspark.warehouse.tables import TABLES
from narrspark.warehouse.views import VIEWS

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
    snapshot, translator = open_warehouse(warehouse), Translator()
    view = translator.view(name)
    try:
        if name.lower() in TABLES:
            return snapshot.dataset(name.lower()).to_table()
        with _connected(snapshot, translator) as connection:
            table = connection.sql(view.sql).to_arrow_table()
    except (OSError, pa.ArrowInvalid, duckdb.Error) as error:
        raise NarrsparkError(f"cannot read {name} in {snapshot.location}: {error}") from error
    return table.rename_columns([column.name for column in view.columns])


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
    words, translator = " ".join(_bare(statement).split()), Translator()
    if words == "show tables":
        return ["namespace", "tableName", "isTemporary"], (("", v, True) for v in sorted(VIEWS))
    if described := _DESCRIBE.fullmatch(words):
        rows = [(c.name, str(c.type), None) for c in translator.view(described[2]).columns]
        return ["col_name", "data_type", "comment"], iter(rows)
    try:
        query = translator.query(parse(statement), Names())
    except RecursionError as error:
        raise NeedsSpark("so deep a query") from error
    names = [column.name for column in query.columns if column.name is not None]
    if len(names) < len(query.columns):
        raise NeedsSpark("the name that Spark would give a result column; name it with AS")
    sql = query.sql if limit is None else f"FROM ({query.sql}) LIMIT {limit}"
    result = _rows(snapshot, translator, sql)
    next(result)
    return names, result


def _rows(snapshot: Snapshot, translator: Translator, sql: str) -> Iterator[Sequence[Any]]:
    """An empty row once the query has succeeded, and then the result's."""
    with _connected(snapshot, translator) as connection:
        try:
            # As a table, a large result waits on disk, and no row can fail after one is printed.
            connection.execute(f"CREATE TEMPORARY TABLE result AS {sql}")
        except duckdb.Error as error:
            raise NeedsSpark(str(error).splitlines()[0].partition("Error: ")[2]) from error
        yield ()
        connection.execute("FROM result")
        while rows := connection.fetchmany(_FETCHED_ROWS):
            yield from rows


@contextmanager
def _connected(snapshot: Snapshot, translator: Translator) -> Iterator[duckdb.DuckDBPyConnection]:
    with TemporaryDirectory(prefix="narrspark-sql-") as scratch:
        settings: dict[str, Any] = {
            "temp_directory": scratch,
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=settings) as connection:
            connection.execute("SET enable_progress_bar = false")
            for name in translator.tables:
                connection.register(name, snapshot.dataset(name))
            yield connection


def _bare(statement: str) -> str:
    return _LEADING_COMMENTS.sub("", statement, count=1).rstrip("; \t\r\n").lower()

"""A query's result on stdout."""

import base64
import csv
import json
import math
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import count
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from narrspark.output.cells import csv_cell, printable

TABLE_ROWS = 1000
_TABLE_CELL_CHARACTERS = 400
_PIPE_WIDTH = 10_000  # so that no cell wraps where a program may be reading


def print_result(columns: Sequence[str], found: Iterable[Sequence[Any]], output: str) -> None:
    """CSV and JSON lines stream every row; a table is for reading, and stops early."""
    if not columns:
        return
    rows = ([_plain(value) for value in row] for row in found)
    if output == "table":
        _print_table(columns, list(rows))
    elif output == "csv":
        _print_csv(columns, rows)
    else:
        keys = _distinct(columns)
        for row in rows:
            print(_json(dict(zip(keys, row, strict=True))))


def _distinct(columns: Sequence[str]) -> list[str]:
    """A name that comes again, as in a self-join, gets a number."""
    keys: list[str] = []
    for name in columns:
        numbered = (key for n in count(2) if (key := f"{name}_{n}") not in (*columns, *keys))
        keys.append(next(numbered) if name in keys else name)
    return keys


def _plain(value: Any) -> Any:
    """A value in the types that JSON has."""
    match value:
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list():
            return [_plain(item) for item in value]
        case bytes() | bytearray():
            return base64.b64encode(value).decode()
        case Decimal():
            return float(value)
        case float():
            return value if math.isfinite(value) else None
        case None | int() | str():
            return value
    return str(value)


def _print_csv(columns: Sequence[str], rows: Iterable[list[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(csv_cell, columns))
    writer.writerows(map(csv_cell, row) for row in rows)


def _print_table(columns: Sequence[str], rows: Sequence[list[Any]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for index, name in enumerate(columns):
        numeric = any(isinstance(row[index], int | float) for row in rows)
        table.add_column(Text(name), justify="right" if numeric else "left", overflow="fold")
    for row in rows[:TABLE_ROWS]:
        table.add_row(*(Text(_shown(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH).print(table)
    if len(rows) > TABLE_ROWS:
        print(f"The first {TABLE_ROWS} rows; --output csv or jsonl gives all.", file=sys.stderr)


def _shown(value: Any) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, float):
        return str(round(value, 4))
    text = printable(_json(value) if isinstance(value, list | dict) else str(value))
    return text if len(text) <= _TABLE_CELL_CHARACTERS else f"{text[:_TABLE_CELL_CHARACTERS]}…"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)

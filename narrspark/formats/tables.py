"""CSV as people save it: any common separator, a title above the header, and empty rows."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from narrspark.formats.decoding import decode

HEAD_LENGTH = 65536
"""The header is looked for in this much of a file."""

ColumnCount = Callable[[Collection[str]], int]
"""How many of a row's cells are names of columns that the reader knows."""

_DELIMITERS = ",;\t|"
_MOST_ROWS_ABOVE_HEADER = 10
_LONGEST_FIELD = 2**31 - 1
_LONGEST_COLUMN_NAME = 40


class Header(NamedTuple):
    delimiter: str
    row: int
    names: list[str]


class TableRow(NamedTuple):
    """`number` is the row that a spreadsheet shows. A row that holds no data has no `values`."""

    number: int
    values: dict[str, str]
    problem: str | None = None


def column_key(name: str) -> str:
    """A column's name in lower case, without spaces, hyphens and underscores."""
    return _column_key(name) if len(name) <= _LONGEST_COLUMN_NAME else ""


@lru_cache(maxsize=256)
def _column_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def records(lines: Iterable[str], delimiter: str, *, strict: bool = True) -> Iterator[list[str]]:
    csv.field_size_limit(_LONGEST_FIELD)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def find_header(head: str, known_columns: ColumnCount) -> Header | None:
    """The row near the top, and the separator, for which `known_columns` counts the most."""
    best, most = None, 0
    for delimiter in _DELIMITERS:
        found = records(io.StringIO(head, newline=""), delimiter, strict=False)
        for number, record in enumerate(islice(found, _MOST_ROWS_ABOVE_HEADER), 1):
            if (count := known_columns(record)) > most:
                best, most = Header(delimiter, number, record), count
    return best


def table_rows(lines: Iterable[str], header: Header) -> Iterator[TableRow]:
    """Every row, each as soon as its last line is read. Broken quotes end the table."""
    # Repeated names, such as empty ones, must not shift the columns after them.
    names = [x if header.names.index(x) == i else f"{x}.{i}" for i, x in enumerate(header.names)]
    number = 0
    try:
        for number, record in enumerate(records(lines, header.delimiter), 1):
            if number <= header.row or record == header.names or not any(map(str.strip, record)):
                yield TableRow(number, {})
                continue
            has_extra = any(map(str.strip, record[len(names) :]))
            problem = f"more cells than the header; quote any that hold {header.delimiter!r}"
            values = dict(zip(names, record, strict=False))
            yield TableRow(number, values, problem if has_extra else None)
    except csv.Error as error:
        problem = f"malformed quotes ({error}), so neither this row nor those below were read"
        yield TableRow(number + 1, {}, problem)


def known_table(
    data: bytes, path: str, columns: Collection[str]
) -> tuple[set[str], Iterable[TableRow]]:
    """Those of `columns` that a small file has, however it spells them, and its cells in them."""
    text, by_key = decode(data, path), {column_key(name): name for name in columns}

    def known(names: Iterable[str]) -> dict[str, str]:
        return {by_key[key]: name for name in names if (key := column_key(name)) in by_key}

    header = find_header(text[:HEAD_LENGTH], lambda names: len(known(names)))
    if header is None:
        return set(), ()
    return set(known(header.names)), (
        row._replace(values={own: row.values[x].strip() for own, x in known(row.values).items()})
        for row in table_rows(io.StringIO(text), header)
    )

"""The rows of a CSV, JSONL or Parquet file, each with the place where it can be read again."""

import csv
import io
import json
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from typing import Any, BinaryIO

import pyarrow as pa
from pyarrow import parquet

from narrspark.errors import InputError
from narrspark.formats.decoding import codec_of
from narrspark.formats.limits import MIB, Limits
from narrspark.formats.tables import HEAD_LENGTH, ColumnCount, find_header, records, table_rows
from narrspark.sources.cells import cell_bytes
from narrspark.sources.streams import opened, version

_CSV, _JSONL, _PARQUET = (".csv", ".tsv"), (".jsonl", ".ndjson"), (".parquet", ".pq")
MANIFEST_SUFFIXES = _CSV + _JSONL + _PARQUET

_BATCH_ROWS = 256
_BOM = "\ufeff"


@dataclass(frozen=True)
class Cell:
    """A place in a manifest. `row` is the one that a spreadsheet shows, or the line in JSONL.

    `start` and `size` span the row's bytes, in CSV and JSONL.
    """

    row: int
    start: int = 0
    size: int = 0
    encoding: str = "utf_8"
    delimiter: str = ","
    column: str = ""
    position: int = 0


@dataclass(frozen=True)
class Row:
    place: Cell
    values: dict[str, Any]
    problem: str | None = None

    def cell(self, column: str) -> Cell:
        return replace(self.place, column=column, position=list(self.values).index(column))


def read_rows(location: str, known_columns: ColumnCount, limits: Limits) -> Iterator[Row]:
    """Streams the rows. Yields none if no row near the top passes for the header."""
    with opened(location) as stream:
        try:
            if location.lower().endswith(_PARQUET):
                yield from _parquet_rows(stream, known_columns)
            elif location.lower().endswith(_JSONL):
                yield from _jsonl_rows(_Lines(stream, location, limits))
            else:
                yield from _csv_rows(_Lines(stream, location, limits), known_columns)
        except (pa.ArrowException, UnicodeError) as error:
            raise InputError(location, f"not a readable manifest: {error}") from error


def read_cell(location: str, cell: Cell, form: str | None) -> bytes:
    """Costs one row of CSV or JSONL, or one column of a Parquet row group."""
    with opened(location) as stream:
        try:
            return cell_bytes(_cell_value(stream, location, cell), form)
        except (LookupError, TypeError, ValueError, csv.Error) as error:
            raise InputError(location, f"row {cell.row} has changed or is damaged") from error


def _cell_value(stream: BinaryIO, location: str, cell: Cell) -> Any:
    if location.lower().endswith(_PARQUET):
        stamp = version(location)
        _, starts = _layout(location, stamp)
        group = bisect_right(starts, cell.row - 1) - 1
        column = _group_column(location, stamp, group, cell.column)
        return column[cell.row - 1 - starts[group]].as_py()
    stream.seek(cell.start)
    text = stream.read(cell.size).decode(cell.encoding, "surrogateescape").removeprefix(_BOM)
    if location.lower().endswith(_JSONL):
        return json.loads(text)[cell.column]
    return next(records(io.StringIO(text, newline=""), cell.delimiter), [])[cell.position]


class _Lines:
    """A text file's lines, with a count of the bytes read so far."""

    def __init__(self, stream: BinaryIO, location: str, limits: Limits) -> None:
        self.location, self.limits = location, limits
        head = stream.read(HEAD_LENGTH)
        stream.seek(0)
        self.encoding = _line_encoding(head)
        self.head = head.decode(self.encoding, "replace").removeprefix(_BOM)
        self.text = io.TextIOWrapper(stream, self.encoding, "surrogateescape", newline="")
        self.offset = self.row_start = 0

    def __iter__(self) -> Iterator[str]:
        # A row may hold both a script and a summary.
        longest_row = 2 * self.limits.max_file_mb * MIB
        while line := self.text.readline(longest_row + 1):
            self.offset += len(line.encode(self.encoding, "surrogateescape"))
            if self.offset - self.row_start > longest_row:
                raise self.limits.exceeded("max_file_mb", self.location, "a row is too large")
            yield line.removeprefix(_BOM)

    def end_row(self) -> tuple[int, int]:
        """Start and size of all that was read since the last call."""
        start, self.row_start = self.row_start, self.offset
        return start, self.offset - start


def _line_encoding(head: bytes) -> str:
    """UTF-16 in its byte order. Other bytes pass as UTF-8, and each cell is decoded later."""
    codec = codec_of(head[:1024]) or ""
    if codec == "utf-16":
        return "utf-16-le" if head.startswith(b"\xff\xfe") else "utf-16-be"
    return codec if codec.startswith("utf-16") else "utf-8"


def _csv_rows(lines: _Lines, known_columns: ColumnCount) -> Iterator[Row]:
    if header := find_header(lines.head, known_columns):
        for number, values, problem in table_rows(lines, header):
            span = lines.end_row()
            if values or problem:
                yield Row(Cell(number, *span, lines.encoding, header.delimiter), values, problem)


def _jsonl_rows(lines: _Lines) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        place = Cell(number, *lines.end_row(), lines.encoding)
        if not line.strip():
            continue
        try:
            values = json.loads(line)
        except (ValueError, RecursionError) as error:
            yield Row(place, {}, f"not valid JSON: {error}")
            continue
        if isinstance(values, dict):
            yield Row(place, values)
        else:
            yield Row(place, {}, "not a JSON object")


def _parquet_rows(stream: BinaryIO, known_columns: ColumnCount) -> Iterator[Row]:
    file = parquet.ParquetFile(stream, buffer_size=MIB, pre_buffer=False)
    if known_columns(file.schema_arrow.names):
        batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
        for number, values in enumerate((row for x in batches for row in x.to_pylist()), 1):
            yield Row(Cell(number), values)


@lru_cache(maxsize=16)
def _layout(location: str, _version: object) -> tuple[parquet.FileMetaData, list[int]]:
    """A Parquet file's metadata, and the row at which each of its groups starts."""
    with opened(location) as stream:
        metadata = parquet.read_metadata(stream)
    sizes = (metadata.row_group(group).num_rows for group in range(metadata.num_row_groups))
    return metadata, [0, *accumulate(sizes)]


@lru_cache(maxsize=2)
def _group_column(location: str, stamp: object, group: int, column: str) -> pa.ChunkedArray:
    with opened(location) as stream:
        file = parquet.ParquetFile(stream, metadata=_layout(location, stamp)[0], pre_buffer=False)
        return file.read_row_group(group, [column], use_threads=False)[column]

"""What a writer knows of one table's files, and which of them a commit must write again."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from narrspark.warehouse.bounds import Bounds
from narrspark.warehouse.data_files import DataFile, StoredRows, count_keys
from narrspark.warehouse.packing import (
    FILES_READ_AT_ONCE,
    Pack,
    PackedFile,
    plan_packs,
    small_files_to_merge,
)
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import TABLES, Table


class StoredTable:
    """Finds the files whose bounds admit a key, without going through all of a table's files.

    It is small enough to be sent to workers, so the driver need not look up each title.
    """

    def __init__(self, name: str, folder: str, bounds: Mapping[str, Bounds]) -> None:
        self._name = name
        self._folder = folder
        self._files = sorted(bounds.items(), key=lambda file: file[1].least[0])
        self._starts = [own.least[0] for _, own in self._files]
        self._reach = list(accumulate((own.greatest[0] for _, own in self._files), max))

    def holding(self, keys: Iterable[str]) -> StoredRows:
        """The files that may hold a row for any of `keys`. None of them is opened."""
        names = {name for key in keys for name in self._candidates(key)} if self._files else ()
        return StoredRows(self._name, self._folder, tuple(sorted(names)))

    def rows(self, key: str) -> list[Row]:
        table = TABLES[self._name]
        equal = dict(zip(table.key_columns, table.key_values(key), strict=True))
        return self.holding([key]).rows(None, **equal)

    def _candidates(self, key: str) -> Iterator[str]:
        values = TABLES[self._name].key_values(key)
        index = bisect_right(self._starts, values[0]) - 1
        while index >= 0 and self._reach[index] >= values[0]:
            name, bounds = self._files[index]
            if bounds.admit(values):
                yield name
            index -= 1


def no_tables() -> dict[str, StoredTable]:
    return {name: StoredTable(name, "", {}) for name in TABLES}


@dataclass(frozen=True)
class Change:
    """The files to write to a table, and those that they supersede."""

    packs: list[Pack]
    removed: list[str]


@dataclass(frozen=True)
class TableFiles:
    """`sizes` names all of the table's files. One with no rows has no `bounds`."""

    table: Table
    folder: str
    sizes: dict[str, int]
    bounds: dict[str, Bounds]

    @classmethod
    def of(cls, snapshot: Snapshot, name: str) -> "TableFiles":
        """Opens only the files whose bounds were never recorded."""
        sizes, recorded = snapshot.file_sizes(name), snapshot.bounds.get(name, {})
        bounds = {file: recorded[file] for file in sizes if file in recorded}
        files = cls(TABLES[name], f"{snapshot.location}/{name}", sizes, bounds)
        for file_name, file in files._open(sizes.keys() - recorded.keys()).items():
            if file.row_count:
                bounds[file_name] = Bounds.of(files.table, file.rows_by_key)
        return files

    @cached_property
    def stored(self) -> StoredTable:
        return StoredTable(self.table.name, self.folder, self.bounds)

    def plan(
        self, staged: Sequence[DataFile], replaced: Collection[str], rewritten: Collection[str] = ()
    ) -> Change:
        """The other rows of a file that loses some are packed with the `staged` ones. So are
        those of small files, and of the files named in `rewritten`."""
        replaced = set(replaced)
        opened = self._open(self.stored.holding(replaced).names)
        removed = {n for n, file in opened.items() if not replaced.isdisjoint(file.rows_by_key)}
        removed.update(rewritten)
        if staged or removed:
            removed.update(
                small_files_to_merge({n: self.sizes[n] for n in self.sizes.keys() - removed})
            )
        opened |= self._open(removed - opened.keys())
        kept = (_without(opened[name], replaced) for name in sorted(removed))
        return Change(plan_packs(self.folder, [*kept, *staged]), sorted(removed))

    def after(self, added: Sequence[PackedFile], removed: Collection[str]) -> "TableFiles":
        staying = sorted(self.sizes.keys() - set(removed))
        return TableFiles(
            self.table,
            self.folder,
            {name: self.sizes[name] for name in staying} | {f.name: f.size for f in added},
            {name: self.bounds[name] for name in staying if name in self.bounds}
            | {f.name: f.bounds for f in added},
        )

    def _open(self, names: Collection[str]) -> dict[str, DataFile]:
        """These files with their keys."""
        with ThreadPoolExecutor(FILES_READ_AT_ONCE) as readers:
            return dict(zip(names, readers.map(self._read_keys, names), strict=True))

    def _read_keys(self, name: str) -> DataFile:
        stored = StoredRows(self.table.name, self.folder, (name,))
        counts: Counter[str] = Counter()
        for batch in stored.batches(self.table.key_columns):
            counts.update(count_keys(self.table, batch))
        return DataFile(stored, self.sizes[name], counts.total(), counts)


def _without(file: DataFile, keys: set[str]) -> DataFile:
    return replace(file, rows_by_key={k: n for k, n in file.rows_by_key.items() if k not in keys})

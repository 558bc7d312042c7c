"""The least and greatest key of each data file, by which a title's files are found unopened."""

from collections.abc import Iterable
from typing import NamedTuple

import pyarrow.dataset as ds

from narrspark.warehouse.tables import Table


class Bounds(NamedTuple):
    """Each holds a value for each of the table's key columns."""

    least: list[str]
    greatest: list[str]

    @classmethod
    def of(cls, table: Table, keys: Iterable[str]) -> "Bounds":
        columns = list(zip(*map(table.key_values, keys), strict=True))
        return cls(list(map(min, columns)), list(map(max, columns)))

    def admit(self, values: list[str]) -> bool:
        ranges = zip(self.least, values, self.greatest, strict=True)
        return all(least <= value <= greatest for least, value, greatest in ranges)

    def condition(self, table: Table) -> ds.Expression:
        """What holds for every row within these bounds."""
        holds = ds.scalar(True)
        for column, least, greatest in zip(table.key_columns, *self, strict=True):
            holds &= (ds.field(column) >= least) & (ds.field(column) <= greatest)
        return holds

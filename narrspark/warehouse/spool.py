"""Rows looked up by key, without holding a table in memory."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from tempfile import TemporaryFile

from narrspark.warehouse.rows import Row


@contextmanager
def spooled(rows: Iterable[Row], *key: str) -> Iterator[Callable[[Hashable], list[Row]]]:
    """Yield a function from a value of the `key` column, or a tuple for several, to its rows.

    A table streams in no particular order, so one pass parks it in a temporary file, and
    memory keeps only the offset of each run of equal keys.
    """
    offsets: defaultdict[Hashable, list[int]] = defaultdict(list)
    with TemporaryFile() as file:
        for value, run in groupby(rows, itemgetter(*key)):
            offsets[value].append(file.tell())
            pickle.dump(list(run), file)

        def rows_of(value: Hashable) -> list[Row]:
            found: list[Row] = []
            for offset in offsets.get(value, ()):
                file.seek(offset)
                found += pickle.load(file)
            return found

        yield rows_of

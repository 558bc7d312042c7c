"""What a task or a batch leaves to be committed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from narrspark.errors import InputError, as_input_fault
from narrspark.records import Notice, Rejection
from narrspark.warehouse.data_files import DataFile, RowWriter
from narrspark.warehouse.rows import Row, Rows

T = TypeVar("T")

GONE = "the file is gone, so the stored results are kept; `narrspark remove` deletes them"


@dataclass
class Outcome:
    """`files` from workers and `rows` from the driver take the place of the rows in `replaced`,
    which holds keys by table. `notices` are for the user."""

    replaced: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    files: list[DataFile] = field(default_factory=list)
    rows: defaultdict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    counts: Counter[str] = field(default_factory=Counter)
    rejections: list[Rejection] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    def put(self, key: str, rows: Rows, out: RowWriter | None = None) -> None:
        """Replace `key` in each table of `rows`; no rows delete it. A worker gives its `out`."""
        for name, new in rows.items():
            self.replaced[name].add(key)
            self.rows[name] += [] if out else new
        if out:
            out.add(rows)

    def warn(self, code: str, subject: str, text: str) -> None:
        self.notices.append(Notice(code, subject, text))

    def note(self, code: str, subject: str, text: str) -> None:
        self.notices.append(Notice(code, subject, text, "note"))

    def absorb(self, others: Iterable["Outcome"]) -> "Outcome":
        for other in others:
            for name, keys in other.replaced.items():
                self.replaced[name] |= keys
                self.rows[name] += other.rows[name]
            self.files += other.files
            self.counts.update(other.counts)
            self.rejections += other.rejections
            self.notices += other.notices
        return self

    def attempt(self, work: Callable[[], T], title_id: str, path: str) -> T | None:
        """`work`'s result, or None and a rejection if the input at `path` defeats it."""
        result = attempt(work, title_id, path)
        if not isinstance(result, Rejection):
            return result
        self.rejections.append(result)
        return None


def attempt(work: Callable[[], T], title_id: str, path: str) -> T | Rejection:
    try:
        return as_input_fault(work, path)
    except InputError as error:
        return Rejection(title_id, error.path, error.reason)

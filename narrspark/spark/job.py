"""What every job shares: batches that outlive crashes, commits, rejections and the run's row."""

import json
import platform
import uuid
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from typing import TypeVar

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import Row as SparkRow

from narrspark.pipeline.settings import RunSettings
from narrspark.records import Rejection
from narrspark.settings import Settings
from narrspark.spark.failures import SPARK_ERRORS, is_worker_crash
from narrspark.spark.progress import progress
from narrspark.spark.table_io import frame, replace_rows
from narrspark.spark.work_keys import code_digest
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import REJECTIONS, RUNS, Table
from narrspark.warehouse.writer import Writer

T = TypeVar("T")

CRASH_REASON = "it crashed its worker on every try, perhaps for lack of memory"
_TRIES_ALONE = 2
_ITEMS_PER_CORE, _LARGEST_BATCH, _TASKS_PER_CORE = 100, 2000, 4
_TABLES_AT_ONCE = 4
_RECORDED_PACKAGES = ("narrspark", "sentence-transformers", "torch", "onnxruntime", "highspy")


@dataclass(frozen=True)
class Change:
    """`rows` take the place of all that `table` holds for `keys`. No rows delete them."""

    table: Table
    keys: Collection[str]
    rows: DataFrame | Sequence[Row] = ()


class Job:
    """One run against one warehouse. `counts` and `rejections` tell what it has committed."""

    def __init__(
        self,
        spark: SparkSession,
        writer: Writer,
        name: str,
        settings: Settings,
        run: RunSettings,
    ) -> None:
        self.spark = spark
        self.writer = writer
        self.counts: Counter[str] = Counter()
        self.rejections: list[Rejection] = []
        self.started_at = datetime.now(UTC)
        self.run_id = f"{self.started_at:%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:6]}"
        self._name = name
        self._settings = settings
        self._run = run
        self._recorded = False
        self._cached = ExitStack()

    @property
    def batch_size(self) -> int:
        return self._run.batch_size or min(_ITEMS_PER_CORE * self._cores, _LARGEST_BATCH)

    def partitions(self, items: int) -> int:
        return self._run.partitions or max(1, min(items, _TASKS_PER_CORE * self._cores))

    @property
    def _cores(self) -> int:
        return self.spark.sparkContext.defaultParallelism

    def compute(self, stage: DataFrame, label: str, *columns: str) -> list[SparkRow]:
        """Run a stage under a progress bar, keep it for this batch, and bring back `columns`."""
        self._cached.callback(stage.persist().unpersist)
        with progress(self.spark, label):
            return stage.select(*columns).collect()

    def survive(
        self, items: Sequence[T], work: Callable[[Sequence[T]], None], blame: Callable[[T], None]
    ) -> None:
        """Call `work` on a batch. While workers die, halve it, and `blame` an item left alone."""
        for _ in range(_TRIES_ALONE if len(items) == 1 else 1):
            try:
                with self._batch():
                    return work(items)
            except SPARK_ERRORS as error:
                if not is_worker_crash(error):
                    raise
                self.counts["worker_crashes"] += 1
        if len(items) == 1:
            return blame(items[0])
        self.survive(items[: len(items) // 2], work, blame)
        return self.survive(items[len(items) // 2 :], work, blame)

    @contextmanager
    def _batch(self) -> Iterator[None]:
        try:
            yield
        finally:
            with suppress(*SPARK_ERRORS, OSError):  # a lost JVM has no cache to free
                self._cached.close()

    def rejection_change(
        self, owners: Collection[str], rejections: Sequence[Rejection], owner: Callable[[str], str]
    ) -> Change:
        """Clear the old rejections of the titles `owners`, and record the new ones."""
        rows = [
            {"owner": owner(r.title_id), "run_id": self.run_id, "path": r.path, "reason": r.reason}
            for r in rejections
        ]
        return Change(REJECTIONS, {*map(owner, owners), *(row["owner"] for row in rows)}, rows)

    def commit(
        self,
        changes: Sequence[Change],
        *,
        counts: Mapping[str, int] | None = None,
        rejections: Sequence[Rejection] = (),
    ) -> None:
        """Apply `changes`, at most one a table, as one step; then count what they stand for."""
        pending = self._effective(changes)
        if pending:
            if not self._recorded:  # so that every run_id in a table has its row in `runs`
                pending += self._effective([self._run_change(finished_at=None)])
            with progress(self.spark, "commit"):
                self._write(pending)
            self._recorded = True
        self.counts.update(counts or {})
        self.rejections += rejections

    def finish(self) -> None:
        self.counts["rejected"] = len(self.rejections)
        self._write(self._effective([self._run_change(finished_at=datetime.now(UTC))]))

    def _effective(self, changes: Sequence[Change]) -> list[tuple[Change, list[str]]]:
        """The changes that add or delete something, each with the files that it touches."""
        found = [(c, self.writer.files_holding(c.table, c.keys)) for c in changes if c.keys]
        return [
            (c, files) for c, files in found if files or isinstance(c.rows, DataFrame) or c.rows
        ]

    def _write(self, pending: Sequence[tuple[Change, list[str]]]) -> None:
        def write(change: Change, holding: list[str]) -> None:
            table, rows = change.table, change.rows
            if not isinstance(rows, DataFrame):
                rows = frame(self.spark, table.schema, rows)
            replace_rows(
                self.spark, self.writer, table, keys=change.keys, rows=rows, holding=holding
            )

        with self.writer.commit([change.table for change, _ in pending]) as superseded:
            # Much of a small write is planning on the driver, which threads overlap.
            with ThreadPoolExecutor(_TABLES_AT_ONCE) as pool:
                list(pool.map(write, *zip(*pending, strict=True)))
            superseded.update(name for _, holding in pending for name in holding)

    def _run_change(self, finished_at: datetime | None) -> Change:
        row = {
            "run_id": self.run_id,
            "job": self._name,
            "started_at": self.started_at,
            "finished_at": finished_at,
            "settings": self._settings.model_dump_json(),
            "versions": json.dumps(self._versions()),
            "counts": json.dumps(self.counts, sort_keys=True) if finished_at else None,
        }
        return Change(RUNS, [self.run_id], [row])

    def _versions(self) -> dict[str, str]:
        versions = {
            "python": platform.python_version(),
            "spark": self.spark.version,
            "code": code_digest()[:12],
        }
        for package in _RECORDED_PACKAGES:
            with suppress(PackageNotFoundError):
                versions[package] = version(package)
        return versions

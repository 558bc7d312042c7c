"""The one job: check what changed, process it in batches that outlive crashes, and commit each."""

import json
import platform
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, Protocol

from narrspark.encoders.devices import Device
from narrspark.pipeline.engine import Engine, R, T, WorkerLost, in_parts
from narrspark.pipeline.keys import recorded_versions
from narrspark.pipeline.outcome import Outcome
from narrspark.pipeline.settings import RunSettings
from narrspark.records import Notice, Rejection
from narrspark.settings import Settings
from narrspark.warehouse.data_files import DataFile, RowWriter
from narrspark.warehouse.packing import Pack, PackedFile, write_packs
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import REJECTIONS, RUNS
from narrspark.warehouse.writer import Writer

CRASH_REASON = "it crashed its worker on every try, perhaps for lack of memory"
_TRIES_ALONE = 2
_ITEMS_PER_CORE, _LARGEST_BATCH, _TASKS_PER_CORE = 100, 100_000, 4
_BATCHES_PER_CHECK = 25  # hashing is cheap, so one stage does it for many batches
_FILES_READ_ON_THE_DRIVER, _BYTES_PACKED_ON_THE_DRIVER = 64, 4 * 2**20


@dataclass(frozen=True)
class Title(Generic[T]):
    """A film or a series, which is committed whole. `size` counts its films or episodes."""

    title_id: str
    path: str
    work: T
    size: int = 1


class Plan(Protocol):
    """What one kind of job does with its titles."""

    def owner(self, title_id: str) -> str | None:
        """Under which `owner` the title's rejections are stored, if at all."""

    def check(self, titles: Sequence[Title[Any]]) -> tuple[Outcome, list[Title[Any]]]:
        """Settle the titles that need no work, and give the others with all that was found out."""

    def process(self, titles: Sequence[Title[Any]]) -> Outcome: ...


class Job:
    """One run against one warehouse. Its counts, rejections and notices follow its commits."""

    def __init__(
        self, engine: Engine, writer: Writer, name: str, settings: Settings, run: RunSettings
    ) -> None:
        self.writer = writer
        self.counts: Counter[str] = Counter()
        self.rejections: list[Rejection] = []
        self.notices: list[Notice] = []
        self.started_at = datetime.now(UTC)
        self.run_id = f"{self.started_at:%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:6]}"
        self._engine = engine
        self._name = name
        self._settings = settings
        self._run = run
        self._recorded = False
        self._rejected: defaultdict[str, list[Row]] = defaultdict(list)

    def run(
        self, plan: Plan, titles: Sequence[Title[Any]], unlisted: Sequence[Rejection] = ()
    ) -> None:
        """`unlisted` are the inputs that listing already turned away."""
        pending: list[Title[Any]] = []

        def size() -> int:
            return self._run.batch_size or min(_ITEMS_PER_CORE * self._engine.cores, _LARGEST_BATCH)

        def check(some: Sequence[Title[Any]]) -> None:
            outcome, changed = plan.check(some)
            settled = {title.title_id for title in some} - {title.title_id for title in changed}
            self._conclude(plan, outcome, settled)
            pending.extend(changed)

        def process(some: Sequence[Title[Any]]) -> None:
            self._conclude(plan, plan.process(some), {title.title_id for title in some})
            self.writer.clear_staging()

        self._conclude(plan, Outcome(rejections=list(unlisted)), ())
        for checked in _batches(titles, lambda: size() * _BATCHES_PER_CHECK):
            self._isolating_crashes(plan, checked, check)
            for batch in _batches(pending, size):
                self._isolating_crashes(plan, batch, process)
            pending.clear()

    def map(
        self,
        task: Callable[[Sequence[T], Device], R],
        items: Sequence[T],
        label: str,
        sizes: Sequence[int] | None = None,
    ) -> list[R]:
        return map_in_parts(self._engine, self._run, task, items, label, sizes)

    def commit(self, outcome: Outcome) -> None:
        """Apply all of `outcome` as one step; then count what it stands for."""
        staged = [*outcome.files, *self._staged(outcome)]
        replaced = dict(outcome.replaced)
        # So that every run_id in a table has its row in `runs`.
        if staged and not self._recorded and RUNS.name not in replaced:
            staged += self._staged(self._run_row(finished_at=None))
        self.writer.commit(staged, replaced, self._write_packs)
        self._recorded |= bool(staged)
        self.counts.update(outcome.counts)
        self.rejections += outcome.rejections
        self.notices += outcome.notices

    def finish(self) -> None:
        self.counts["rejected"] = len(self.rejections)
        self.commit(self._run_row(finished_at=datetime.now(UTC)))

    def _isolating_crashes(
        self, plan: Plan, titles: Sequence[Title[Any]], step: Callable[[Sequence[Title[Any]]], None]
    ) -> None:
        """While workers die, halve the batch, and reject a title that is left alone."""
        for _ in range(_TRIES_ALONE if len(titles) == 1 else 1):
            try:
                return step(titles)
            except WorkerLost:
                self.counts["worker_crashes"] += 1
        if len(titles) == 1:
            rejection = Rejection(titles[0].title_id, titles[0].path, CRASH_REASON)
            return self._conclude(plan, Outcome(rejections=[rejection]), ())
        self._isolating_crashes(plan, titles[: len(titles) // 2], step)
        return self._isolating_crashes(plan, titles[len(titles) // 2 :], step)

    def _conclude(self, plan: Plan, outcome: Outcome, title_ids: Collection[str]) -> None:
        """Commit, with this run's rejections of these titles in place of earlier runs'."""
        new: defaultdict[str | None, list[Row]] = defaultdict(list)
        for r in outcome.rejections:
            owner = plan.owner(r.title_id)
            row = {"owner": owner, "run_id": self.run_id, "path": r.path, "reason": r.reason}
            new[owner].append(row)
        for owner in filter(None, {*map(plan.owner, title_ids), *new}):
            outcome.put(
                owner, {REJECTIONS.name: self._rejected.get(owner, []) + new.get(owner, [])}
            )
        self.commit(outcome)
        for owner in filter(None, new):
            self._rejected[owner] += new[owner]

    def _staged(self, outcome: Outcome) -> list[DataFile]:
        with RowWriter(self.writer.staging) as out:
            out.add(outcome.rows)
        return out.files

    def _write_packs(self, packs: Sequence[Pack]) -> list[PackedFile]:
        """Workers write the final files, unless these are so few and small that a stage of its
        own would take longer."""
        packs = sorted(packs, key=lambda pack: -pack.expected_size)  # no large one starts last
        sources, sizes = sum(len(p.sources) for p in packs), [p.expected_size for p in packs]
        if sources <= _FILES_READ_ON_THE_DRIVER and sum(sizes) <= _BYTES_PACKED_ON_THE_DRIVER:
            return write_packs(packs)
        return [file for part in self.map(_pack, packs, "commit", sizes) for file in part]

    def _run_row(self, finished_at: datetime | None) -> Outcome:
        versions = {"python": platform.python_version(), **self._engine.versions()}
        row = {
            "run_id": self.run_id,
            "job": self._name,
            "started_at": self.started_at,
            "finished_at": finished_at,
            "settings": self._settings.model_dump_json(),
            "versions": json.dumps(versions | recorded_versions()),
            "counts": json.dumps(_counts(self.counts), sort_keys=True) if finished_at else None,
        }
        outcome = Outcome()
        outcome.put(self.run_id, {RUNS.name: [row]})
        return outcome


def map_in_parts(
    engine: Engine,
    run: RunSettings,
    task: Callable[[Sequence[T], Device], R],
    items: Sequence[T],
    label: str,
    sizes: Sequence[int] | None = None,
) -> list[R]:
    """`task` of each of some runs of `items`, in order. The runs' `sizes` add up about equally."""
    if not items:
        return []
    count = run.partitions or _TASKS_PER_CORE * engine.cores
    return engine.map(task, in_parts(items, count, sizes), label=label)


def label_of(titles: Sequence[Title[Any]], plural: str) -> str:
    return titles[0].title_id if len(titles) == 1 else f"{len(titles):,} {plural}"


def _counts(counts: Counter[str]) -> dict[str, int]:
    """Queries may rely on these being there."""
    return dict.fromkeys(("done", "unchanged", "embedded", "links"), 0) | dict(counts)


def _batches(titles: Sequence[Title[T]], size: Callable[[], int]) -> Iterator[list[Title[T]]]:
    """`size` is asked again for each batch, since it follows the engine's cores."""
    batch: list[Title[T]] = []
    room = 0
    for title in titles:
        room = (room if batch else size()) - title.size
        batch.append(title)
        if room <= 0:
            yield batch
            batch = []
    if batch:
        yield batch


def _pack(packs: Sequence[Pack], _: Device) -> list[PackedFile]:
    return write_packs(packs)

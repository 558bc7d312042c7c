"""The recap and embed jobs for series: find the episodes that changed, and commit whole series."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import Row as SparkRow
from pyspark.sql import functions as F

from narrspark.encoders.models import fingerprint
from narrspark.recap.paper.reconstruction import Reconstruction
from narrspark.recap.series import ALL_EMPTY
from narrspark.recap.settings import RecapSettings
from narrspark.records import Rejection
from narrspark.sources.series import EpisodeSource, SeriesSource
from narrspark.sources.series_episodes import EMPTY, unused_files
from narrspark.spark import series_steps as steps
from narrspark.spark.embedding import embed_with_reuse
from narrspark.spark.job import CRASH_REASON, Change, Job
from narrspark.spark.table_io import read_table
from narrspark.spark.work_keys import code_digest, work_key
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import (
    EPISODE_TEXTS,
    EPISODES,
    RECAPS,
    RECONSTRUCTIONS,
    SERIES_TABLES,
    series_owner,
)


@dataclass
class _Pending:
    """What a batch will commit. `outcomes` has each episode's warnings, run_id and work_key."""

    outcomes: dict[str, Row]
    counts: Counter[str]
    changes: list[Change] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)


class SeriesJob:
    """With `embed_only` it stores vectors for a later recap job, and no results."""

    def __init__(self, job: Job, settings: RecapSettings, *, embed_only: bool = False) -> None:
        self._job = job
        self._settings = settings
        self._embed_only = embed_only
        self._reader = work_key(code_digest(), settings.limits.digest())
        self._method = work_key(settings.digest(), *map(fingerprint, settings.models()))

    def run(self, sources: Sequence[SeriesSource], unlisted: Sequence[Rejection]) -> None:
        """`unlisted` are the inputs that listing already turned away."""
        job = self._job
        job.commit([job.rejection_change([], unlisted, series_owner)], rejections=unlisted)
        for batch in _batches(sources, job.batch_size):
            job.survive(batch, self._process, self._blame)

    def _process(self, batch: Sequence[SeriesSource]) -> None:
        parse_keys = self._parse_keys(batch)
        keys = {name: key for s in batch for name, key in self._work_keys(s, parse_keys).items()}
        stored = self._stored_episodes(batch)
        kept = {n: stored[n] for n in keys if n in stored and stored[n]["work_key"] == keys[n]}
        outdated = {name.rpartition("/")[0] for name in (keys.keys() | stored.keys()) - kept.keys()}
        changed = [series for series in batch if series.series_id in outdated]
        pending = _Pending(kept, Counter(unchanged=len(kept), done=len(keys) - len(kept)))
        if changed:
            episodes = self._prepare(changed, parse_keys, pending)
            if not self._embed_only:
                self._solve(changed, episodes, keys, pending)
        if not self._embed_only:
            self._list(batch, stored, pending)
        self._job.commit(pending.changes, counts=pending.counts, rejections=pending.rejections)

    def _parse_keys(self, batch: Sequence[SeriesSource]) -> dict[str, str]:
        stage = steps.digest_episodes(self._frame(batch), self._settings.limits)
        rows = self._job.compute(stage, f"check {_label(batch)}", *stage.columns)
        return {_name(row): work_key(self._reader, row.digest) for row in rows}

    def _work_keys(self, series: SeriesSource, parse_keys: Mapping[str, str]) -> dict[str, str]:
        """A recap depends on its episode and the earlier ones; through W, on the later ones too."""
        names = [_name(source) for source in self._episodes([series])]
        so_far = list(accumulate((parse_keys[n] for n in names), work_key, initial=self._method))
        if self._settings.reconstructs:
            return dict.fromkeys(names, so_far[-1])
        return dict(zip(names, so_far[1:], strict=True))

    def _prepare(
        self, changed: Sequence[SeriesSource], parse_keys: Mapping[str, str], pending: _Pending
    ) -> DataFrame:
        """Parse, brief and embed, taking from the warehouse the texts and vectors that it has."""
        job, settings, label = self._job, self._settings, _label(changed)
        ids = [series.series_id for series in changed]
        keys = F.from_json(F.lit(json.dumps(parse_keys)), "map<string,string>")
        listed = self._frame(changed).withColumn("parse_key", keys[_name_column()])
        known = self._stored(EPISODE_TEXTS.name, ids).select("series_id", "parse_key", "content")
        listed = listed.join(known.hint("merge"), ["series_id", "parse_key"], "left")
        count = len(self._episodes(changed))
        parsed = steps.parse_episodes(listed.repartition(job.partitions(count)), settings)
        job.compute(parsed, f"parse {label}", "position")
        briefed = steps.brief_series(parsed, settings)
        pending.changes.append(Change(EPISODE_TEXTS, ids, parsed))
        if not settings.embeds:
            return briefed
        embedded = embed_with_reuse(
            job,
            briefed.withColumn("owner", F.concat(F.lit(series_owner("")), "series_id")),
            settings.encoder,
            owners=[series_owner(series_id) for series_id in ids],
            count=count,
            label=f"embed {label}",
        )
        pending.counts["embedded"] = embedded.encoded
        pending.changes.append(embedded.change)
        return embedded.units

    def _solve(
        self,
        changed: Sequence[SeriesSource],
        episodes: DataFrame,
        keys: Mapping[str, str],
        pending: _Pending,
    ) -> None:
        """Recap the episodes that have no outcome yet, and carry over the others' stored picks."""
        job, ids = self._job, [series.series_id for series in changed]
        is_kept = _name_column().isin(*pending.outcomes)
        matrices = steps.learn_matrices(episodes, self._settings)
        recapped = steps.recap_episodes(episodes, self._settings, matrices, only=~is_kept)
        for row in job.compute(recapped, f"recap {_label(changed)}", "episodes.*", "rejection"):
            name = _name(row)
            # An episode that failed gets no key, so that the next run tries it again.
            key = None if row.rejection else keys[name]
            pending.outcomes[name] = {
                "warnings": row.warnings,
                "run_id": job.run_id,
                "work_key": key,
            }
            if row.rejection:
                pending.rejections.append(Rejection(row.series_id, *row.rejection))
        picks = recapped.select(F.inline(RECAPS.name))
        picks = picks.unionByName(self._stored(RECAPS.name, ids).where(is_kept))
        learned = [_reconstruction_row(series_id, w) for series_id, w in matrices.items()]
        pending.changes += [Change(RECAPS, ids, picks), Change(RECONSTRUCTIONS, ids, learned)]

    def _list(
        self, batch: Sequence[SeriesSource], stored: Mapping[str, Row], pending: _Pending
    ) -> None:
        """Add `episodes`, whose paths follow files that moved, and the batch's rejections."""
        rows = {}
        for source in self._episodes(batch):
            outcome = pending.outcomes[_name(source)]
            stamps = {column: outcome[column] for column in ("run_id", "work_key")}
            rows[_name(source)] = steps.episode_row(source, outcome["warnings"]) | stamps
            pending.rejections += unused_files(source, outcome["warnings"]).values()
        for series in batch:
            pending.rejections += series.rejections
            if all(EMPTY in rows[_name(source)]["warnings"] for source in series.episodes):
                pending.rejections.append(Rejection(series.series_id, series.path, ALL_EMPTY))
                runs = (rows[_name(source)]["run_id"] for source in self._episodes([series]))
                pending.counts.subtract(
                    "done" if r == self._job.run_id else "unchanged" for r in runs
                )
        ids = [series.series_id for series in batch]
        pending.changes += [
            Change(EPISODES, ids if rows != stored else [], list(rows.values())),
            self._job.rejection_change(ids, pending.rejections, series_owner),
        ]

    def _blame(self, series: SeriesSource) -> None:
        rejections = [Rejection(series.series_id, series.path, CRASH_REASON)]
        stale = [] if self._embed_only else [Change(t, [series.series_id]) for t in SERIES_TABLES]
        reported = self._job.rejection_change([], rejections, series_owner)
        self._job.commit([*stale, reported], rejections=rejections)

    def _stored_episodes(self, batch: Sequence[SeriesSource]) -> dict[str, Row]:
        wanted = pc.field(EPISODES.key).isin([series.series_id for series in batch])
        rows = self._job.writer.snapshot().rows(EPISODES.name, filter=wanted)
        return {f"{row['series_id']}/{row['episode_id']}": row for row in rows}

    def _stored(self, table: str, ids: Sequence[str]) -> DataFrame:
        rows = read_table(self._job.spark, self._job.writer.snapshot(), table)
        return rows.where(F.col("series_id").isin(*ids))

    def _episodes(self, batch: Sequence[SeriesSource]) -> list[EpisodeSource]:
        return [e for series in batch for e in series.to_recap(lookahead=self._settings.lookahead)]

    def _frame(self, batch: Sequence[SeriesSource]) -> DataFrame:
        return steps.episode_frame(self._job.spark, self._episodes(batch))


def _batches(sources: Sequence[SeriesSource], size: int) -> Iterator[list[SeriesSource]]:
    """Whole series, until they hold `size` episodes."""
    batch: list[SeriesSource] = []
    for series in sources:
        batch.append(series)
        if sum(len(one.episodes) for one in batch) >= size:
            yield batch
            batch = []
    if batch:
        yield batch


def _name(episode: EpisodeSource | SparkRow) -> str:
    return f"{episode.series_id}/{episode.episode_id}"


def _name_column() -> Column:
    return F.concat_ws("/", "series_id", "episode_id")


def _label(batch: Sequence[SeriesSource]) -> str:
    return batch[0].series_id if len(batch) == 1 else f"{len(batch):,} series"


def _reconstruction_row(series_id: str, learned: Reconstruction) -> Row:
    return {
        "series_id": series_id,
        "dimensions": len(learned.matrix),
        "matrix": learned.matrix.astype("<f4").tobytes(),
        "objective": learned.objective,
    }

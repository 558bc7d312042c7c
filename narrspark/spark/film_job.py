"""The align and embed jobs: find what changed, and commit it batch by batch."""

import json
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import Row as SparkRow
from pyspark.sql import functions as F

from narrspark.alignment.settings import AlignSettings
from narrspark.encoders.models import fingerprint
from narrspark.records import Rejection
from narrspark.sources.films import FilmSource, film_paths
from narrspark.spark.embedding import Embedded, embed_with_reuse
from narrspark.spark.film_stages import (
    align_films,
    digest_films,
    film_tables,
    parse_films,
    source_frame,
)
from narrspark.spark.job import CRASH_REASON, Change, Job
from narrspark.spark.work_keys import code_digest, work_key
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import EMBEDDINGS, FILM_TABLES, MOVIES, film_owner

_BATCHES_PER_SCAN = 25  # hashing is cheap, so one Spark job does it for many batches


class FilmJob:
    """With `embed_only` it stores vectors for a later align job, and no results."""

    def __init__(self, job: Job, settings: AlignSettings, *, embed_only: bool = False) -> None:
        self._job = job
        self._settings = settings
        self._embed_only = embed_only
        models = map(fingerprint, settings.models())
        self._method = work_key(code_digest(), settings.digest(), *models)
        self._keys: dict[str, str] = {}
        self.displaced: dict[str, str] = {}
        """By id, the scripts elsewhere whose stored results this run's namesakes replace."""

    def run(self, sources: Sequence[FilmSource], unlisted: Sequence[Rejection]) -> None:
        """`unlisted` are the inputs that listing already turned away."""
        self._reject(unlisted, drop=self._superseded_by(unlisted))
        size = self._job.batch_size
        for start in range(0, len(sources), size * _BATCHES_PER_SCAN):
            scanned = sources[start : start + size * _BATCHES_PER_SCAN]
            self._keys = {}
            self._job.survive(scanned, self._scan, self._blame)
            changed = self._set_aside_unchanged([s for s in scanned if s.movie_id in self._keys])
            for first in range(0, len(changed), size):
                self._job.survive(changed[first : first + size], self._process, self._blame)

    def _scan(self, sources: Sequence[FilmSource]) -> None:
        stage = digest_films(self._frame(sources), self._settings.limits)
        rows = self._job.compute(stage, f"check {_films(sources)}", *stage.columns)
        self._keys |= {r.movie_id: work_key(self._method, r.digest) for r in rows if r.digest}
        # A file that cannot be read may not have changed, so an outage deletes no results.
        self._reject(_rejections(rows), drop=[])

    def _set_aside_unchanged(self, sources: Sequence[FilmSource]) -> list[FilmSource]:
        """Return the films that need work. One that only moved gets its new paths."""
        stored = self._stored_movies(source.movie_id for source in sources)
        changed, unchanged, moved = [], [], []
        for source in sources:
            row = stored.get(source.movie_id)
            script, summary = film_paths(source)
            if row is None or row["work_key"] != self._keys[source.movie_id]:
                changed.append(source)
                if row and row["script_path"] != script:
                    self.displaced[source.movie_id] = row["script_path"]
                continue
            unchanged.append(source.movie_id)
            now = {**row, "title": source.title, "script_path": script, "summary_path": summary}
            if now != row:
                moved.append(now)
        changes = [
            Change(MOVIES, [row["movie_id"] for row in moved], moved),
            self._job.rejection_change(unchanged, [], film_owner),
        ]
        self._job.commit(changes, counts={"unchanged": len(unchanged)})
        return changed

    def _process(self, sources: Sequence[FilmSource]) -> None:
        job, ids = self._job, [source.movie_id for source in sources]
        parsed = parse_films(self._frame(sources), self._settings)
        parsed = parsed.withColumn("has_texts", F.size("texts") > 0)
        rows = job.compute(parsed, f"parse {_films(sources)}", "movie_id", "rejection", "has_texts")
        embedded = self._embed(parsed, sources, needed=any(row.has_texts for row in rows))
        changes, counts = [embedded.change], {"embedded": embedded.encoded}
        if not self._embed_only:
            aligned = align_films(embedded.units, self._settings)
            aligned = aligned.withColumn("links", F.size("alignments"))
            rows = job.compute(
                aligned, f"align {_films(sources)}", "movie_id", "rejection", "links"
            )
            changes += self._results(aligned, ids)
            counts["links"] = sum(row.links for row in rows if not row.rejection)
        rejections = _rejections(rows)
        counts["done"] = len(sources) - len(rejections)
        changes.append(job.rejection_change(ids, rejections, film_owner))
        job.commit(changes, counts=counts, rejections=rejections)

    def _embed(self, parsed: DataFrame, sources: Sequence[FilmSource], *, needed: bool) -> Embedded:
        owners = [film_owner(source.movie_id) for source in sources]
        if not needed:
            units = parsed.withColumn("vectors", F.lit(None).cast("binary"))
            return Embedded(units, Change(EMBEDDINGS, [] if self._embed_only else owners), 0)
        return embed_with_reuse(
            self._job,
            parsed.withColumn("owner", F.concat(F.lit(film_owner("")), "movie_id")),
            self._settings.encoder,
            owners=owners,
            count=len(sources),
            label=f"embed {_films(sources)}",
        )

    def _results(self, aligned: DataFrame, ids: Sequence[str]) -> list[Change]:
        tables = film_tables(aligned)
        keys = F.from_json(F.lit(json.dumps({i: self._keys[i] for i in ids})), "map<string,string>")
        stamps = {"run_id": F.lit(self._job.run_id), "work_key": keys[F.col("movie_id")]}
        tables[MOVIES.name] = tables[MOVIES.name].withColumns(stamps)
        return [Change(table, ids, tables[table.name]) for table in FILM_TABLES]

    def _blame(self, source: FilmSource) -> None:
        rejection = Rejection(source.movie_id, film_paths(source)[0], CRASH_REASON)
        self._reject([rejection], drop=[source.movie_id])

    def _reject(self, rejections: Sequence[Rejection], *, drop: Sequence[str]) -> None:
        """Record `rejections`, and delete the results of the films `drop`, which are now stale."""
        changes = [self._job.rejection_change([], rejections, film_owner)]
        if not self._embed_only:
            changes += film_deletions(drop)
        self._job.commit(changes, rejections=rejections)

    def _superseded_by(self, rejections: Sequence[Rejection]) -> list[str]:
        """Stored films whose own folder is now rejected. A namesake elsewhere deletes nothing."""
        stored = self._stored_movies(rejection.title_id for rejection in rejections)
        return [
            rejection.title_id
            for rejection in rejections
            if (row := stored.get(rejection.title_id))
            and any(
                f"{row[column]}/".startswith(f"{rejection.path}/")
                for column in ("script_path", "summary_path")
            )
        ]

    def _stored_movies(self, ids: Iterable[str]) -> dict[str, Row]:
        wanted = pc.field(MOVIES.key).isin(pa.array(ids, pa.string()))
        rows = self._job.writer.snapshot().rows(MOVIES.name, filter=wanted)
        return {row[MOVIES.key]: row for row in rows}

    def _frame(self, sources: Sequence[FilmSource]) -> DataFrame:
        films = source_frame(self._job.spark, sources)
        return films.repartition(self._job.partitions(len(sources)))


def film_deletions(ids: Sequence[str]) -> list[Change]:
    changes = [Change(table, ids) for table in FILM_TABLES]
    return [*changes, Change(EMBEDDINGS, [film_owner(movie_id) for movie_id in ids])]


def _rejections(rows: Iterable[SparkRow]) -> list[Rejection]:
    return [
        Rejection(r.movie_id, r.rejection.path, r.rejection.reason) for r in rows if r.rejection
    ]


def _films(sources: Sequence[FilmSource]) -> str:
    return sources[0].movie_id if len(sources) == 1 else f"{len(sources):,} films"

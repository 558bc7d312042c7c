"""The steps that the public stages for series are made of, a row an episode."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import reduce
from itertools import groupby, tee
from operator import add, itemgetter

import pyarrow as pa
from pydantic import TypeAdapter
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from narrspark.pipeline.series import episode_row
from narrspark.pipeline.vectors import unpack
from narrspark.recap.briefs import Brief, brief_episodes
from narrspark.recap.methods import make_recap
from narrspark.recap.paper.reconstruction import (
    Matrix,
    Reconstruction,
    RidgeSums,
    code_all,
    learn_reconstruction,
)
from narrspark.recap.paper.views import Embedding, texts_to_embed
from narrspark.recap.series import description_pair
from narrspark.recap.settings import RecapSettings
from narrspark.records import Episode
from narrspark.sources.series import EpisodeSource
from narrspark.sources.series_episodes import load_episode
from narrspark.spark.connect import parallelism
from narrspark.spark.table_io import frame
from narrspark.spark.tasks import REJECTION, map_rows, or_rejection
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import EPISODES, RECAPS

_TEXT, _INT, _BYTES = pa.string(), pa.int32(), pa.binary()
_LISTED = pa.schema({"series_id": _TEXT, "episode_id": _TEXT, "position": _INT, "source": _TEXT})
_PARSED = pa.schema([*_LISTED, ("content", _BYTES)])
_BRIEFED = pa.schema(
    [
        *_LISTED,
        ("previous_position", _INT),
        ("brief", _BYTES),
        ("texts", pa.list_(_TEXT)),
    ]
)
_SUMS = pa.schema({"sums": _BYTES})
_RECAPPED = pa.schema(
    [
        ("series_id", _TEXT),
        ("episode_id", _TEXT),
        ("rejection", REJECTION),
        (EPISODES.name, pa.struct(EPISODES.schema)),
        (RECAPS.name, pa.list_(pa.struct(RECAPS.schema))),
    ]
)
_SOURCE, _EPISODE, _BRIEF = TypeAdapter(EpisodeSource), TypeAdapter(Episode), TypeAdapter(Brief)


def episode_frame(spark: SparkSession, sources: Sequence[EpisodeSource]) -> DataFrame:
    rows = [{**asdict(s), "aired": bool(s.files), "source": _SOURCE.dump_json(s)} for s in sources]
    return frame(spark, pa.schema([*_LISTED, ("aired", pa.bool_())]), rows)


def parse_episodes(episodes: DataFrame, settings: RecapSettings) -> DataFrame:
    """Read `episode_frame`'s rows into `content`."""

    def parse(row: Row) -> Row:
        source = _SOURCE.validate_json(row["source"])
        episode = load_episode(source, settings.limits, encoding=settings.encoding)
        return {**row, "content": zlib.compress(_EPISODE.dump_json(episode))}

    return map_rows(episodes, parse, _PARSED)


def brief_series(parsed: DataFrame, settings: RecapSettings) -> DataFrame:
    """Stream each series through one task, which leaves every episode ready to be solved alone."""

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        every_row = (row for batch in batches for row in batch.to_pylist())
        for _, series in groupby(every_row, itemgetter("series_id")):
            rows, contents = tee(series)
            episodes = (_EPISODE.validate_json(zlib.decompress(row["content"])) for row in contents)
            briefs = brief_episodes(episodes, settings)
            for row, brief in zip(rows, briefs, strict=True):
                texts = texts_to_embed(brief.episode, settings)
                row["previous_position"] = brief.previous.position if brief.previous else None
                row["brief"] = _BRIEF.dump_json(brief)
                row["texts"] = texts
                yield pa.RecordBatch.from_pylist([row], schema=_BRIEFED)

    in_order = spread(parsed, "series_id").sortWithinPartitions("series_id", "position")
    return spread(in_order.mapInArrow(run, from_arrow_schema(_BRIEFED)))


def learn_matrices(embedded: DataFrame, settings: RecapSettings) -> dict[str, Reconstruction]:
    """W by series, for those with two episodes in a row. Persist `embedded` first."""
    if not settings.reconstructs:
        return {}
    pairs = _with_previous(embedded).where(F.col("previous_vectors").isNotNull()).persist()
    try:
        width = F.max(F.length("vectors") / F.size("texts") / 4).cast("int")
        series = pairs.where(F.col("vectors").isNotNull()).groupBy("series_id").agg(width).collect()
        learned = {
            series_id: _learn(pairs.where(F.col("series_id") == series_id), dimensions, settings)
            for series_id, dimensions in series
        }
    finally:
        pairs.unpersist()
    return {series_id: found for series_id, found in learned.items() if found}


def recap_episodes(
    episodes: DataFrame,
    settings: RecapSettings,
    matrices: Mapping[str, Reconstruction],
) -> DataFrame:
    """Solve each episode. Its rows come back in a column for each table."""
    if settings.embeds:
        episodes = _with_previous(episodes)

    def solve(row: Row, source: EpisodeSource) -> Row:
        learned = matrices.get(source.series_id)
        brief = _BRIEF.validate_json(row["brief"])
        recap = make_recap(brief, settings, _embeddings(row), learned.matrix if learned else None)
        ids = {"series_id": source.series_id, "episode_id": source.episode_id}
        picks = [{**ids, **asdict(pick)} for pick in recap.picks]
        return {
            EPISODES.name: _episode_row(source, brief.episode, recap.warnings),
            RECAPS.name: picks,
        }

    def solve_row(row: Row) -> Row:
        source = _SOURCE.validate_json(row["source"])
        unsolved = {**row, EPISODES.name: episode_row(source, {}), RECAPS.name: []}
        return unsolved | or_rejection(lambda: solve(row, source), source.path)

    return map_rows(episodes, solve_row, _RECAPPED)


def _episode_row(source: EpisodeSource, episode: Episode, warnings: Sequence[str]) -> Row:
    return {**episode_row(source, episode.unused), "warnings": list(warnings)}


def _learn(pairs: DataFrame, dimensions: int, settings: RecapSettings) -> Reconstruction | None:
    def code_pairs(w: Matrix) -> RidgeSums | None:
        def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            rows = (
                batch.slice(i, 1).to_pylist()[0] for batch in batches for i in range(len(batch))
            )
            found = (
                description_pair(_BRIEF.validate_json(r["brief"]), _embeddings(r)) for r in rows
            )
            if sums := code_all(found, w, gamma=settings.trem.gamma):
                yield pa.RecordBatch.from_pylist([{"sums": sums.to_bytes()}], schema=_SUMS)

        parts = pairs.mapInArrow(run, from_arrow_schema(_SUMS)).collect()
        return reduce(add, (RidgeSums.from_bytes(part.sums) for part in parts)) if parts else None

    return learn_reconstruction(code_pairs, dimensions, settings.trem)


def _with_previous(embedded: DataFrame) -> DataFrame:
    previous = embedded.select(
        "series_id",
        F.col("position").alias("previous_position"),
        F.col("texts").alias("previous_texts"),
        F.col("vectors").alias("previous_vectors"),
    ).hint("merge")  # a broadcast join would pass the vectors through the driver
    return spread(embedded.join(previous, ["series_id", "previous_position"], "left"))


def _embeddings(row: Row) -> tuple[Embedding, Embedding]:
    def by_text(prefix: str) -> Embedding:
        texts = row.get(f"{prefix}texts") or ()
        vectors = unpack(row.get(f"{prefix}vectors"), len(texts))
        return {} if vectors is None else dict(zip(texts, vectors, strict=True))

    return by_text("previous_"), by_text("")


def spread(rows: DataFrame, *keys: str) -> DataFrame:
    return rows.repartition(2 * parallelism(rows.sparkSession), *keys)

"""Series through parse, embed and recap, a row an episode, on the caller's own session."""

import pickle
from collections.abc import Iterator, Mapping
from itertools import groupby, tee
from operator import itemgetter
from os import PathLike

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from narrspark.errors import InputError, UsageError
from narrspark.locations import absolute
from narrspark.pipeline.series import episode_row
from narrspark.recap.briefs import Brief, brief_episodes
from narrspark.recap.paper.reconstruction import (
    Matrix,
    Reconstruction,
    RidgeSums,
    add_sums,
    learn_reconstructions,
)
from narrspark.recap.paper.views import texts_to_embed
from narrspark.recap.settings import RecapSettings
from narrspark.sources.series import find_series
from narrspark.spark import stages
from narrspark.spark.rows import (
    CAREFUL_NEEDS_A_JOB,
    REJECTION,
    map_rows,
    or_rejection,
    packed,
    spread_by,
    value_of,
)
from narrspark.spark.table_io import frame
from narrspark.stages.beats import found_beats
from narrspark.stages.embed import Embeddable, unpack
from narrspark.stages.read import read_episode
from narrspark.stages.recap import code_episode, recap_rows, with_vectors
from narrspark.warehouse.beats import beat_rows
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import BEATS, EPISODES, RECAPS

_IDS = pa.schema({"series_id": pa.string(), "episode_id": pa.string()})
_VALUE = pa.field("value", pa.binary())
_LISTED = pa.schema(
    [*_IDS, ("position", pa.int32()), ("aired", pa.bool_()), ("source", pa.binary())]
)
_READ = pa.schema([*_LISTED, _VALUE])
_BRIEFED = pa.schema([*_READ, ("previous_position", pa.int32()), *stages.TO_EMBED])
_TABLES = (EPISODES, BEATS, RECAPS)
_RECAPPED = pa.schema(
    [*_IDS, ("rejection", REJECTION), *((t.name, pa.list_(pa.struct(t.schema))) for t in _TABLES)]
)


def list_episodes(spark: SparkSession, *inputs: str | PathLike[str]) -> DataFrame:
    """The episodes in series' folders, and after each series' last, one that has not `aired`.

    A folder or a file that cannot be placed raises InputError.
    """
    found, rejections = find_series([absolute(folder) for folder in inputs])
    if strays := [*rejections, *(stray for series in found for stray in series.rejections)]:
        raise InputError(strays[0].path, strays[0].reason)
    rows = [
        {
            "series_id": source.series_id,
            "episode_id": source.episode_id,
            "position": source.position,
            "aired": bool(source.files),
            "source": pickle.dumps(source),
        }
        for series in found
        for source in series.to_recap(lookahead=False)
    ]
    return _spread(frame(spark, _LISTED, rows))


def parse_series(listed: DataFrame, settings: RecapSettings) -> DataFrame:
    """Read each episode, remove its own recap and find its beats.

    Settings that look ahead drop the unaired.
    """

    def read_rows(rows: Iterator[Row]) -> Iterator[Row]:
        return (row | packed(read_episode(pickle.loads(row["source"]), settings)) for row in rows)

    def brief(rows: Iterator[Row]) -> Iterator[Row]:
        for _, series in groupby(rows, itemgetter("series_id")):
            own, again = tee(series)
            briefs = brief_episodes(map(value_of, again), settings, found_beats)
            for row, one in zip(own, briefs, strict=True):
                item = Embeddable(one, texts_to_embed(one.episode, settings))
                previous = one.previous.position if one.previous else None
                yield row | stages.columns(item) | {"previous_position": previous}

    if "aired" not in listed.columns:
        raise UsageError("parse_series takes the result of list_episodes")
    episodes = map_rows(listed.where("aired") if settings.lookahead else listed, read_rows, _READ)
    in_order = spread_by(episodes, "series_id").sortWithinPartitions("series_id", "position")
    return _spread(map_rows(in_order, brief, _BRIEFED))


def embed_episodes(parsed: DataFrame, settings: RecapSettings) -> DataFrame:
    """Add `vectors`, on a GPU if the session has any. The default method needs none."""
    if "previous_position" not in parsed.columns:
        raise UsageError("embed_episodes takes the result of parse_series")
    return stages.embed(parsed, settings.encoder if settings.embeds else None, _spread)


def recap_series(embedded: DataFrame, settings: RecapSettings) -> DataFrame:
    """Pick the recaps. TREM learns W during this call, so persist `embedded` first for it."""
    if settings.careful:
        raise UsageError(CAREFUL_NEEDS_A_JOB)
    if not {"previous_position", "vectors"} <= set(embedded.columns):
        raise UsageError("recap_series takes the result of embed_episodes")
    episodes = _with_previous(embedded) if settings.embeds else embedded
    learned = _learn(episodes, settings) if settings.reconstructs else {}
    matrices = {series_id: one.matrix for series_id, one in learned.items()}

    def solve(row: Row) -> Row:
        source, brief = pickle.loads(row["source"]), _brief(row, settings)
        head, w = episode_row(source, brief.episode.unused), matrices.get(source.series_id)
        beats = beat_rows(source.series_id, source.episode_id, brief.beats, work_key=None)
        picks = or_rejection(lambda: recap_rows(head, brief, settings, w), source.path)
        return row | {EPISODES.name: [head], BEATS.name: beats} | picks

    return map_rows(episodes, lambda rows: map(solve, rows), _RECAPPED)


def series_tables(recapped: DataFrame) -> dict[str, DataFrame]:
    """`recap_series`' result as flat tables, by name. Persist it first if you use several."""
    tables = {table.name: recapped.select(F.inline(table.name)) for table in _TABLES}
    rejected = recapped.where(F.col("rejection").isNotNull())
    return {**tables, "rejections": rejected.select("series_id", "rejection.*")}


def _learn(episodes: DataFrame, settings: RecapSettings) -> dict[str, Reconstruction]:
    """Each round of all series is one pass over the episodes."""

    def code_round(matrices: Mapping[str, Matrix | None]) -> list[dict[str, RidgeSums]]:
        def code(rows: Iterator[Row]) -> list[Row]:
            own = (
                code_episode(r["series_id"], _brief(r, settings), matrices, settings) for r in rows
            )
            return [packed(add_sums(own))]

        return [
            value_of(row.asDict()) for row in map_rows(pairs, code, pa.schema([_VALUE])).collect()
        ]

    pairs = episodes.where(F.col("previous_vectors").isNotNull()).persist()
    try:
        series_ids = [row.series_id for row in pairs.select("series_id").distinct().collect()]
        return learn_reconstructions(code_round, series_ids, settings.trem)
    finally:
        pairs.unpersist()


def _with_previous(embedded: DataFrame) -> DataFrame:
    previous = embedded.select(
        "series_id",
        F.col("position").alias("previous_position"),
        F.size("texts").alias("previous_count"),
        F.col("vectors").alias("previous_vectors"),
    ).hint("merge")  # a broadcast join would pass the vectors through the driver
    return _spread(embedded.join(previous, ["series_id", "previous_position"], "left"))


def _brief(row: Row, settings: RecapSettings) -> Brief:
    item = stages.embeddable(row)
    previous = unpack(row.get("previous_vectors"), row.get("previous_count", 0))
    return with_vectors(item.value, item.vectors, previous, settings)


def _spread(episodes: DataFrame) -> DataFrame:
    return spread_by(episodes, *_IDS.names)

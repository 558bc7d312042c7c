"""Films through parse, embed and align, a row a film, by the steps that the job takes.

A film that fails keeps its row, whose value is then its rejection.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from os import PathLike

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from narrspark.alignment.settings import AlignSettings
from narrspark.encoders.sentences import Vectors
from narrspark.errors import InputError, UsageError
from narrspark.formats.limits import Limits
from narrspark.locations import absolute
from narrspark.pipeline.aligning.films import film_story
from narrspark.pipeline.aligning.stories import ReadStory, StorySource, StorySteps
from narrspark.pipeline.outcome import attempt
from narrspark.records import Rejection
from narrspark.sources.films import film_paths, find_films
from narrspark.sources.listing import FilmSource
from narrspark.sources.titles import find_titles
from narrspark.spark import stages
from narrspark.spark.gpus import task_device
from narrspark.spark.rows import (
    CAREFUL_NEEDS_A_JOB,
    REJECTION,
    map_rows,
    packed,
    spread_by,
    value_of,
)
from narrspark.spark.table_io import frame
from narrspark.stages.embed import Embeddable
from narrspark.stages.read import read
from narrspark.warehouse.rows import Row, Rows
from narrspark.warehouse.tables import FILM_TABLES

_ID = pa.schema({"movie_id": pa.string()})
_LISTED = pa.schema([*_ID, ("value", pa.binary())])
_TABLES = [(table.name, pa.list_(pa.struct(table.schema))) for table in FILM_TABLES]
_ALIGNED = pa.schema([*_ID, ("rejection", REJECTION), *_TABLES])


def list_films(
    spark: SparkSession, *inputs: str | PathLike[str], collection: str | None = None
) -> DataFrame:
    """The films in folders, ScriptBase checkouts or manifests, spread over the cluster."""
    locations = [absolute(location) for location in inputs]
    sources, rejections = find_films(locations, collection=collection, limits=Limits())
    rows = [{"movie_id": source.movie_id, **packed(source)} for source in sources]
    rows += ({"movie_id": rejection.title_id, **packed(rejection)} for rejection in rejections)
    return _spread(frame(spark, _LISTED, rows))


def parse_films(films: DataFrame, settings: AlignSettings) -> DataFrame:
    """Read `list_films`' rows, or your own with `movie_id` and a manifest's other columns.

    Those are paths, as in `script_path` and `summary_path`, or texts, as in `script_text`.
    """
    limits, steps = settings.limits, StorySteps(settings)
    is_listed = dict(films.dtypes).get("value") == "binary" and "movie_id" in films.columns
    if not is_listed:
        _require_a_story(films.columns, limits)
        films = films.withColumn("movie_id", F.col("movie_id").cast("string"))

    def story_of(row: Row) -> StorySource | Rejection:
        source = value_of(row) if is_listed else _source_in(row, limits)
        if isinstance(source, Rejection):
            return source
        return film_story(source, {"movie_id": row["movie_id"], **film_paths(source, limits)})

    def parse(row: Row) -> Sequence[Embeddable[ReadStory | Rejection]]:
        story = attempt(partial(story_of, row), row["movie_id"], str(row["movie_id"]))
        return [Embeddable(story)] if isinstance(story, Rejection) else steps.read(story)

    return stages.read(films, parse, _ID)


def embed_films(parsed: DataFrame, settings: AlignSettings) -> DataFrame:
    """Add `vectors`, on a GPU if the session has any."""
    if "texts" not in parsed.columns:
        raise UsageError("embed_films takes the result of parse_films")
    return stages.embed(parsed, settings.encoder if settings.needs_vectors else None, _spread)


def align_films(embedded: DataFrame, settings: AlignSettings) -> DataFrame:
    """Solve each film. Its rows for each table come back in a column of that table's name."""
    steps = StorySteps(settings)

    def tables(group: ReadStory, vectors: Vectors | None) -> Rows:
        if group.proposal and group.settings != settings:
            group = replace(group, proposal=read(group.proposal.film, settings).value)
        return steps.solve(replace(group, embedding=group.embedding.given(vectors)), task_device())

    def align(row: Row) -> Row:
        item = stages.embeddable(row)
        result = item.value
        if isinstance(result, ReadStory):
            result = attempt(partial(tables, result, item.vectors), "", result.story.path)
        return row | ({"rejection": asdict(result)} if isinstance(result, Rejection) else result)

    if settings.careful:
        raise UsageError(CAREFUL_NEEDS_A_JOB)
    if "vectors" not in embedded.columns:
        raise UsageError("align_films takes the result of embed_films")
    return map_rows(embedded, lambda rows: map(align, rows), _ALIGNED)


def film_tables(aligned: DataFrame) -> dict[str, DataFrame]:
    """`align_films`' result as flat tables, by name. Persist it first if you use several."""
    tables = {table.name: aligned.select(F.inline(table.name)) for table in FILM_TABLES}
    rejected = aligned.where(F.col("rejection").isNotNull())
    return {**tables, "rejections": rejected.select("movie_id", "rejection.*")}


def _source_in(row: Row, limits: Limits) -> FilmSource:
    found = find_titles([row], limits=limits)
    if not (row["movie_id"] and found.films):
        reasons = [rejection.reason for rejection in found.film_rejections]
        raise InputError(str(row["movie_id"]), reasons[0] if reasons else "the row has no movie_id")
    return found.films[0]


def _require_a_story(columns: list[str], limits: Limits) -> None:
    """Refuse columns with which even a row that fills them all would be rejected."""
    if "movie_id" not in columns:
        raise UsageError("the DataFrame of films lacks movie_id")
    if not find_titles([{column: ["filled"] for column in columns}], limits=limits).films:
        raise UsageError(
            "the DataFrame of films needs a story: script, transcript or subtitles, "
            "each as _path or _text, or else scenes"
        )


def _spread(films: DataFrame) -> DataFrame:
    return spread_by(films, "movie_id")

"""The stages of a flow over DataFrames. The job and the public stages are both made of these.

Between two stages a row holds an `Embeddable`, as `value`, `texts`, `queries` and `vectors`.
Its other columns pass through.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType, StructField, StructType

from narrspark.encoders.settings import EncoderSettings
from narrspark.spark.gpus import embedding_profile, task_device
from narrspark.spark.rows import map_rows, packed, ready_for_next_task, value_of
from narrspark.stages import embed as embed_stage
from narrspark.stages.embed import Embeddable, pack, unpack
from narrspark.warehouse.rows import Row

TO_EMBED = pa.schema({"texts": pa.list_(pa.string()), "queries": pa.list_(pa.bool_())})
_ROWS_PER_BATCH = 16  # so that a worker holds no more vectors than a GPU makes at once


def read(
    items: DataFrame, step: Callable[[Row], Iterable[Embeddable[Any]]], ids: pa.Schema
) -> DataFrame:
    """A row for each thing that `step` makes of a row, with that row's `ids`."""

    def convert(rows: Iterator[Row]) -> Iterator[Row]:
        return (row | columns(item) for row in rows for item in step(row))

    return map_rows(items, convert, pa.schema([*ids, ("value", pa.binary()), *TO_EMBED]))


def embed(
    rows: DataFrame, encoder: EncoderSettings | None, spread: Callable[[DataFrame], DataFrame]
) -> DataFrame:
    """Add `vectors` in a pandas UDF, the only one that asks Spark for a GPU.

    `spread` shuffles rows. A shuffle on either side makes the UDF a stage of its own, so no task
    holds a GPU, or a model, while it reads or solves. With no `encoder` there is no such stage.
    """
    if encoder is None:
        return rows.withColumn("vectors", F.lit(None).cast(BinaryType()))

    def add_vectors(batches: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        device = task_device()
        for batch in batches:
            for start in range(0, len(batch), _ROWS_PER_BATCH):
                some = batch.iloc[start : start + _ROWS_PER_BATCH]
                asked = map(_asked, some["texts"], some["queries"])
                # The encoder keeps its model for the life of the worker.
                found = embed_stage.embed(asked, encoder, device)
                yield some.assign(vectors=[pack(item.vectors) for item in found])
        ready_for_next_task()

    rows = rows.drop("vectors")
    schema = StructType([*rows.schema, StructField("vectors", BinaryType())])
    profile = embedding_profile(rows.sparkSession)
    asking: dict[str, Any] = {"profile": profile} if profile else {}  # Spark 3.5 takes none
    return spread(spread(rows).mapInPandas(add_vectors, schema, **asking))


def columns(item: Embeddable[Any]) -> Row:
    return {**packed(item.value), "texts": item.texts, "queries": item.queries}


def embeddable(row: Row) -> Embeddable[Any]:
    """The inverse of `columns`, with the row's vectors."""
    vectors = unpack(row["vectors"], len(row["texts"]))
    return Embeddable(value_of(row), row["texts"], row["queries"], vectors)


def _asked(texts: Iterable[str], queries: Iterable[bool] | None) -> Embeddable[None]:
    """pandas gives arrays."""
    return Embeddable(None, list(texts), None if queries is None else list(map(bool, queries)))

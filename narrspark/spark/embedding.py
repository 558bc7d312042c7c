"""The embed stage, shared by films and episodes."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType

from narrspark.encoders.models import fingerprint
from narrspark.encoders.sentences import encode_groups
from narrspark.encoders.settings import EncoderSettings
from narrspark.spark.gpus import task_device
from narrspark.spark.job import Change, Job
from narrspark.spark.table_io import read_table
from narrspark.spark.work_keys import work_key
from narrspark.warehouse.tables import EMBEDDINGS

_STORED_TYPE = np.dtype("<f4")


def unpack_vectors(packed: bytes | None, count: int) -> NDArray[np.float32] | None:
    """A row's `vectors` as a matrix with `count` rows."""
    return None if packed is None else np.frombuffer(packed, _STORED_TYPE).reshape(count, -1)


def embed_texts(units: DataFrame, encoder: EncoderSettings) -> DataFrame:
    """Fill `vectors` from `texts`, in the rows that have texts and no vectors yet."""

    def embed(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        device = task_device()
        for batch in batches:
            wanted = batch.dropna()
            # The encoder caches its model for the life of the worker.
            groups = (
                encode_groups([list(t) for t in wanted], encoder, device) if len(wanted) else []
            )
            packed = dict(zip(wanted.index, groups, strict=True))
            yield pd.Series(
                [
                    packed[i].astype(_STORED_TYPE).tobytes() if i in packed else None
                    for i in batch.index
                ],
                dtype=object,
            )

    if "vectors" not in units.columns:
        units = units.withColumn("vectors", F.lit(None).cast(BinaryType()))
    missing = F.col("vectors").isNull() & (F.size("texts") > 0)
    udf = F.pandas_udf(embed, BinaryType())  # type: ignore[call-overload]
    return units.withColumn("vectors", F.coalesce("vectors", udf(F.when(missing, F.col("texts")))))


@dataclass(frozen=True)
class Embedded:
    """`change` stores the vectors; `encoded` counts the units that had none stored."""

    units: DataFrame
    change: Change
    encoded: int


def embed_with_reuse(
    job: Job,
    units: DataFrame,
    encoder: EncoderSettings,
    *,
    owners: Collection[str],
    count: int,
    label: str,
) -> Embedded:
    """Add `vectors` to `count` units, taking from the warehouse those that it has.

    `units` has `owner`, `texts` and `scene_indexes`, and holds all the units of `owners`.
    """
    content = F.to_json(F.struct("texts", "scene_indexes"))
    model = work_key(encoder.digest(), fingerprint(encoder.model))
    units = units.withColumn("embedding_key", F.sha2(F.concat(F.lit(model), content), 256))
    stored_keys = _stored_keys(job, owners)
    if stored_keys:
        stored = (
            read_table(job.spark, job.writer.snapshot(), EMBEDDINGS.name)
            .where(F.col("owner").isin(*owners))
            .select("owner", "embedding_key", "vectors")
            .hint("merge")  # a broadcast join would pass the vectors through the driver
        )
        units = units.join(stored, ["owner", "embedding_key"], "left")
        units = units.repartition(job.partitions(count))
    units = embed_texts(units, encoder).withColumn("has_vectors", F.col("vectors").isNotNull())
    done = job.compute(units, label, "owner", "embedding_key", "has_vectors")
    keys = {(row.owner, row.embedding_key) for row in done if row.has_vectors}
    changed = sorted({owner for owner, _ in keys ^ stored_keys})
    rows = units.where(F.col("has_vectors") & F.col("owner").isin(*changed))
    if len(keys) < sum(row.has_vectors for row in done):  # two episodes with the same text
        rows = rows.dropDuplicates(["owner", "embedding_key"])
    rows = rows.withColumn("encoder", F.lit(encoder.model_dump_json()))
    return Embedded(units, Change(EMBEDDINGS, changed, rows), encoded=len(keys - stored_keys))


def _stored_keys(job: Job, owners: Collection[str]) -> set[tuple[str, str]]:
    owned = pc.field("owner").isin(list(owners))
    rows = job.writer.snapshot().rows(EMBEDDINGS.name, ["owner", "embedding_key"], owned)
    return {(row["owner"], row["embedding_key"]) for row in rows}

"""The embed stage, shared by films and episodes."""

from collections.abc import Iterator

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType

from narrspark.encoders.sentences import encode_groups
from narrspark.encoders.settings import EncoderSettings
from narrspark.pipeline.vectors import pack
from narrspark.spark.gpus import task_device


def embed_texts(units: DataFrame, encoder: EncoderSettings) -> DataFrame:
    """Add `vectors` for `texts`. A `queries` column tells a summary's texts from a script's."""

    def embed(batches: Iterator[pd.DataFrame]) -> Iterator[pd.Series]:
        device = task_device()
        for batch in batches:
            wanted = batch[batch["texts"].map(lambda texts: texts is not None and len(texts) > 0)]
            queries = list(map(list, wanted["queries"])) if "queries" in wanted else None
            # The encoder caches its model for the life of the worker.
            groups = encode_groups(
                list(map(list, wanted["texts"])), encoder, device, queries=queries
            )
            packed = dict(zip(wanted.index, map(pack, groups), strict=True))
            yield pd.Series([packed.get(i) for i in batch.index], dtype=object)

    udf = F.pandas_udf(embed, BinaryType())  # type: ignore[call-overload]
    given = [name for name in ("texts", "queries") if name in units.columns]
    return units.withColumn("vectors", udf(F.struct(*given)))

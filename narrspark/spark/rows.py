"""Plain Python over a DataFrame's rows. A stage's own value travels pickled, in `value`."""

import gc
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any
from zipimport import zipimporter

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from narrspark.errors import InputError, as_input_fault
from narrspark.spark.connect import parallelism
from narrspark.warehouse.rows import Row

REJECTION = pa.struct({"path": pa.string(), "reason": pa.string()})
CAREFUL_NEEDS_A_JOB = (
    "the DataFrame stages ask no language model: a job does, and stores its answers"
)
_TASKS_PER_CORE = 4


def map_rows(
    rows: DataFrame, convert: Callable[[Iterator[Row]], Iterable[Row]], schema: pa.Schema
) -> DataFrame:
    """`convert` streams a partition's rows, so a worker holds the results of one at a time."""

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        given = (b.slice(i, 1).to_pylist()[0] for b in batches for i in range(b.num_rows))
        for row in convert(given):
            yield pa.RecordBatch.from_pylist([row], schema=schema)
        ready_for_next_task()

    return rows.mapInArrow(run, from_arrow_schema(schema))


def ready_for_next_task() -> None:
    """Spare a worker most of what PySpark does between two tasks, which takes longer than many.

    It collects garbage, walking every imported module. And it invalidates the import caches, upon
    which Python 3.11 reads the index of pyspark.zip again for each package that came from there.
    """
    _freeze_modules()
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimporter):
            del sys.path_importer_cache[path]


@cache
def _freeze_modules() -> None:
    gc.collect()
    gc.freeze()


def spread_by(rows: DataFrame, *ids: str) -> DataFrame:
    """By ids, since rows dealt out in turn can be lost or doubled when Spark redoes a shuffle."""
    return rows.repartition(_TASKS_PER_CORE * parallelism(rows.sparkSession), *ids)


def packed(value: object) -> Row:
    return {"value": pickle.dumps(value, pickle.HIGHEST_PROTOCOL)}


def value_of(row: Row) -> Any:
    return pickle.loads(row["value"])


def or_rejection(work: Callable[[], Row], path: str) -> Row:
    """`work`'s columns, or a `rejection` column if the input at `path` defeats it."""
    try:
        return as_input_fault(work, path)
    except InputError as error:
        return {"rejection": {"path": error.path, "reason": error.reason}}

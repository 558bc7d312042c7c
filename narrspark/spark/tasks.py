"""Running a plain function on every row of a DataFrame."""

from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from narrspark.errors import InputError
from narrspark.pipeline.outcome import as_input_fault
from narrspark.warehouse.rows import Row

REJECTION = pa.struct({"path": pa.string(), "reason": pa.string()})
CAREFUL_NEEDS_A_JOB = (
    "the DataFrame stages ask no language model: a job does, and stores its answers"
)


def map_rows(rows: DataFrame, convert: Callable[[Row], Row], schema: pa.Schema) -> DataFrame:
    """One row at a time, so that a worker holds one film's results, however large its task."""

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for index in range(batch.num_rows):
                (row,) = batch.slice(index, 1).to_pylist()
                yield pa.RecordBatch.from_pylist([convert(row)], schema=schema)

    return rows.mapInArrow(run, from_arrow_schema(schema))


def or_rejection(work: Callable[[], Row], path: str) -> Row:
    """`work`'s columns, or a `rejection` column if the input at `path` defeats it."""
    try:
        return as_input_fault(work, path)
    except InputError as error:
        return {"rejection": {"path": error.path, "reason": error.reason}}

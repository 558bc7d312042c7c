"""The Spark engine. Each item of a stage is a row, and each part of the items is one task."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from narrspark.encoders.devices import Device
from narrspark.pipeline.engine import R, T, WorkerLost
from narrspark.pipeline.progress import progress
from narrspark.spark import stages
from narrspark.spark.connect import parallelism, watching_tasks
from narrspark.spark.failures import SPARK_ERRORS, is_worker_crash
from narrspark.spark.gpus import await_gpus, task_device
from narrspark.spark.releases import partitioner
from narrspark.spark.rows import map_rows, packed, value_of
from narrspark.spark.table_io import frame
from narrspark.stages.embed import Flow
from narrspark.warehouse.rows import Row

_PLACE = pa.schema({"task": pa.int32(), "index": pa.int32()})
_ITEMS = pa.schema([*_PLACE, ("value", pa.binary())])
_RESULTS = pa.schema({"task": pa.int32(), "value": pa.binary()})


class SparkEngine:
    """A request for GPUs that is not met within `gpu_wait_seconds` ends the job."""

    def __init__(self, spark: SparkSession, *, gpu_wait_seconds: float) -> None:
        self._spark = spark
        self._gpu_wait_seconds = gpu_wait_seconds
        await_gpus(spark, seconds=gpu_wait_seconds)

    @property
    def cores(self) -> int:
        return parallelism(self._spark)

    def versions(self) -> dict[str, str]:
        return {"engine": "spark", "spark": self._spark.version}

    def map(
        self, task: Callable[[Sequence[T], Device], R], parts: Sequence[Sequence[T]], *, label: str
    ) -> list[R]:
        by_task = partitioner(self._spark, len(parts), "task")

        def spread(rows: DataFrame) -> DataFrame:
            return by_task(rows).sortWithinPartitions("task", "index")

        rows = [
            {"task": number, "index": index, **packed(item)}
            for number, part in enumerate(parts)
            for index, item in enumerate(part)
        ]
        items = frame(self._spark, _ITEMS, rows)
        items = spread(items) if len(parts) > 1 else items.coalesce(1)  # spares a shuffle
        if isinstance(task, Flow) and task.encoder:
            await_gpus(self._spark, seconds=self._gpu_wait_seconds, for_embedding=True)
            read, solve = task.read, task.solve
            parsed = stages.read(items, lambda row: read(value_of(row)), _PLACE)
            embedded = stages.embed(parsed, task.encoder, spread)
            results = _by_task(
                embedded, lambda part: solve(map(stages.embeddable, part), task_device())
            )
        else:
            results = _by_task(items, lambda part: task(list(map(value_of, part)), task_device()))
        try:
            with watching_tasks(self._spark) as share_done, progress(label, share_done):
                return [pickle.loads(value) for _, value in sorted(results.collect())]
        except SPARK_ERRORS as error:
            if is_worker_crash(error):
                raise WorkerLost from error
            raise


def _by_task(rows: DataFrame, run: Callable[[Iterator[Row]], Any]) -> DataFrame:
    """A row for each task, with what `run` makes of the task's rows."""

    def results(partition: Iterator[Row]) -> Iterator[Row]:
        for number, part in groupby(partition, itemgetter("task")):
            yield {"task": number, **packed(run(part))}

    return map_rows(rows, results, _RESULTS)

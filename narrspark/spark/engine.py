"""The Spark engine: each part of a stage is one task, run by a pandas UDF."""

import pickle
from collections.abc import Callable, Iterator, Sequence

import pandas as pd
from pyspark import cloudpickle
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType

from narrspark.encoders.devices import Device
from narrspark.pipeline.engine import R, T, WorkerLost
from narrspark.pipeline.progress import progress
from narrspark.spark.connect import parallelism, watching_tasks
from narrspark.spark.failures import SPARK_ERRORS, is_worker_crash
from narrspark.spark.gpus import task_device


class SparkEngine:
    def __init__(self, spark: SparkSession) -> None:
        self._spark = spark

    @property
    def cores(self) -> int:
        return parallelism(self._spark)

    def versions(self) -> dict[str, str]:
        return {"engine": "spark", "spark": self._spark.version}

    def map(self, task: Callable[[T, Device], R], parts: Sequence[T], *, label: str) -> list[R]:
        # The parts travel with the function, so that a lost executor leaves no shuffle to redo.
        packed = [cloudpickle.dumps(part) for part in parts]

        def run(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            device = task_device()
            for indices in batches:
                yield indices.map(lambda i: pickle.dumps(task(pickle.loads(packed[i]), device)))

        udf = F.pandas_udf(run, BinaryType())  # type: ignore[call-overload]
        stage = self._spark.range(len(parts), numPartitions=len(parts)).select(udf("id"))
        try:
            with watching_tasks(self._spark) as share_done, progress(label, share_done):
                return [pickle.loads(result) for (result,) in stage.collect()]
        except SPARK_ERRORS as error:
            if is_worker_crash(error):
                raise WorkerLost from error
            raise

"""Where the work runs: on this machine's cores, or on Spark. It imports nothing slow."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from narrspark.errors import UsageError

if TYPE_CHECKING:
    from narrspark.pipeline.engine import Engine
    from narrspark.pipeline.settings import RunSettings

EngineName = Literal["auto", "local", "spark"]

_WORKERS_MODULES = {
    "align": "narrspark.pipeline.aligning.films",
    "recap": "narrspark.pipeline.recaps",
    "import": "narrspark.pipeline.imports",
}


@dataclass(frozen=True)
class EngineChoice:
    """`conf` holds Spark's properties, its master among them. `verbose` shows Spark's log."""

    name: EngineName
    conf: Mapping[str, str]
    verbose: bool

    def __post_init__(self) -> None:
        if self.name not in get_args(EngineName):
            raise UsageError(f"unknown engine {self.name!r}; choose auto, local or spark")
        if self.name == "local" and self.conf:
            raise UsageError("--master and --conf are Spark's; drop them, or --engine local")

    @property
    def is_local(self) -> bool:
        is_submitted = "PYSPARK_GATEWAY_PORT" in os.environ or os.environ.get("SPARK_REMOTE")
        return self.name == "local" or not (self.name == "spark" or is_submitted or self.conf)

    def warm_up(self, job: str, *first: str) -> None:
        """Call it before the slow imports, which the local engine's workers then do meanwhile.

        They import the modules `first`, and then the job's.
        """
        if self.is_local:
            from narrspark.pipeline.local import warm_up

            warm_up([*first, _WORKERS_MODULES[job]])

    @contextmanager
    def open(self, run: "RunSettings") -> Iterator["Engine"]:
        if self.is_local:
            from narrspark.pipeline.local import local_engine

            with local_engine(run.workers) as engine:
                yield engine
            return
        from narrspark.spark.engine import SparkEngine
        from narrspark.spark.session import spark_session

        with spark_session(conf=self.conf, verbose=self.verbose) as spark:
            yield SparkEngine(spark, gpu_wait_seconds=run.gpu_wait_seconds)

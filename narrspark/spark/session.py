"""The one place that builds a SparkSession, under spark-submit or on its own."""

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

from narrspark.errors import NarrsparkError
from narrspark.java import require_java
from narrspark.spark.failures import SPARK_ERRORS, explain
from narrspark.spark.gpus import check_gpu_request
from narrspark.spark.jars import DELTA, S3, Library, fetch_jars, spark_home
from narrspark.warehouse.manifest import TableFormat

_DEFAULTS = {
    "spark.app.name": "narrspark",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.catalogImplementation": "in-memory",
    "spark.sql.session.timeZone": "UTC",
    # Reading call stacks for error messages triples the cost of building a plan.
    "spark.python.sql.dataFrameDebugging.enabled": "false",
}
_LOCAL_DEFAULTS = {
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.sql.shuffle.partitions": "8",
    "spark.sql.codegen.cache.maxEntries": "1000",  # every batch repeats the same plans
    "spark.databricks.delta.snapshotPartitions": "1",
}
# Python does the heavy work, so a small JVM that starts fast beats one that optimises hard.
_LAUNCH_DEFAULTS = {
    "spark.driver.memory": "2g",
    "spark.driver.defaultJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}
_DELTA_EXTENSION = "io.delta.sql.DeltaSparkSessionExtension"
_DELTA_CATALOG = "org.apache.spark.sql.delta.catalog.DeltaCatalog"


def libraries_for(location: str, table_format: TableFormat) -> list[Library]:
    """The jars that Spark needs to open this warehouse."""
    needed = [DELTA] if table_format == "delta" else []
    return [*needed, S3] if location.startswith(("s3://", "s3a://")) else needed


@contextmanager
def spark_session(
    libraries: Sequence[Library] = (),
    *,
    conf: Mapping[str, str] | None = None,
    verbose: bool = False,
) -> Iterator[SparkSession]:
    """A session, with Spark's failures turned into short messages unless `verbose`.

    A session that is already running is used as it is, and left running.
    """
    running = SparkSession.getActiveSession()
    spark = running
    try:
        spark = running or _start(libraries, dict(conf or {}), verbose=verbose)
        yield spark
    except SPARK_ERRORS as error:
        if verbose:
            raise
        raise explain(error) from error
    finally:
        if spark is not None and spark is not running:
            with suppress(Py4JError, OSError):  # the JVM may be what failed
                spark.stop()


def _start(libraries: Sequence[Library], given: dict[str, str], *, verbose: bool) -> SparkSession:
    check_gpu_request(given, complete=False)
    jvm = _connect(given, verbose=verbose)
    conf = {**dict(SparkConf().getAll()), **given}
    conf.setdefault("spark.master", "local[*]")
    check_gpu_request(conf, complete=True)
    if conf["spark.app.name"] == "pyspark-shell":
        del conf["spark.app.name"]
    conf = {**_DEFAULTS, **conf}
    if conf["spark.master"].startswith("local"):
        conf = {**_LOCAL_DEFAULTS, **conf}
        os.environ.setdefault("PYSPARK_PYTHON", conf.get("spark.pyspark.python", sys.executable))
    conf.setdefault("spark.log.level", "INFO" if verbose else "OFF")
    for library in libraries:
        _add_library(jvm, library, conf)
    return SparkSession.builder.config(map=dict(conf)).getOrCreate()


def _connect(conf: Mapping[str, str], *, verbose: bool) -> Any:
    """Join spark-submit's JVM, or launch one. No SparkContext exists yet."""
    if SparkContext._gateway is None and "PYSPARK_GATEWAY_PORT" not in os.environ:
        require_java()
        os.environ.setdefault("SPARK_HOME", str(spark_home()))  # local-cluster masters need it
        launch_conf = SparkConf(loadDefaults=False).setAll([*{**_LAUNCH_DEFAULTS, **conf}.items()])
        with tempfile.TemporaryFile() as log:
            streams = {"stdout": sys.__stderr__} if verbose else {"stdout": log, "stderr": log}
            try:
                gateway = launch_gateway(launch_conf, streams)
            except PySparkException as error:
                log.seek(0)
                said = log.read().decode(errors="replace").splitlines()
                causes = [line for line in said if "Error" in line or "Exception" in line]
                raise NarrsparkError(
                    f"Spark did not start: {(causes or [str(error)])[0]}"
                ) from error
        SparkContext._ensure_initialized(gateway=gateway)
    SparkContext._ensure_initialized()
    jvm: Any = SparkContext._jvm
    if not verbose:
        PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True  # repeats errors as JSON
        # Spark applies spark.log.level only after it has logged its start.
        jvm.org.apache.spark.util.Utils.setLogLevel(jvm.org.apache.logging.log4j.Level.OFF)
    return jvm


def _add_library(jvm: Any, library: Library, conf: dict[str, str]) -> None:
    """Do as `--jars` does, unless the cluster or the user supplies the library already."""
    loader = jvm.Thread.currentThread().getContextClassLoader()
    if loader.getResource(library.main_class.replace(".", "/") + ".class") is None:
        for uri in map(Path.as_uri, fetch_jars(library, conf)):
            loader.addURL(jvm.java.net.URL(uri))
            _append(conf, "spark.jars", uri)
    if library is DELTA:
        _append(conf, "spark.sql.extensions", _DELTA_EXTENSION)
        conf.setdefault("spark.sql.catalog.spark_catalog", _DELTA_CATALOG)
    if library is S3:
        for key, value in _s3_conf().items():
            conf.setdefault(f"spark.hadoop.fs.s3a.{key}", value)


def _s3_conf() -> dict[str, str]:
    """Point Hadoop at the endpoint that pyarrow and delta-rs take from the environment."""
    endpoint = os.environ.get("AWS_ENDPOINT_URL")
    if not endpoint:
        return {}
    region = os.environ.get("AWS_REGION", "us-east-1")
    return {"endpoint": endpoint, "endpoint.region": region, "path.style.access": "true"}


def _append(conf: dict[str, str], key: str, value: str) -> None:
    present = [item for item in conf.get(key, "").split(",") if item]
    conf[key] = ",".join(dict.fromkeys([*present, value]))

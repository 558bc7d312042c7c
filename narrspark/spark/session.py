"""The one place that builds a SparkSession: on its own, under spark-submit, or through Connect."""

import os
import re
import shlex
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from narrspark.errors import NarrsparkError
from narrspark.java import require_java
from narrspark.spark.connect import remote_url, require_server
from narrspark.spark.failures import SPARK_ERRORS, explain
from narrspark.spark.gpus import check_gpu_request
from narrspark.spark.jars import QUICK_JVM, spark_home, with_delta
from narrspark.spark.releases import log_query_errors

_SESSION_DEFAULTS = {"spark.sql.session.timeZone": "UTC"}
_DEFAULTS = {
    **_SESSION_DEFAULTS,
    "spark.app.name": "narrspark",
    "spark.sql.ansi.enabled": "true",  # as from Spark 4 on, so that a query has one answer
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.catalogImplementation": "in-memory",
    # Reading call stacks for error messages triples the cost of building a plan.
    "spark.python.sql.dataFrameDebugging.enabled": "false",
}
_LOCAL_DEFAULTS = {
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.executorEnv.PYTHONSAFEPATH": "1",  # or workers import from the current folder
    "spark.sql.shuffle.partitions": "8",
    "spark.databricks.delta.snapshotPartitions": "1",
}
_LAUNCH_DEFAULTS = {"spark.driver.memory": "2g", "spark.driver.defaultJavaOptions": QUICK_JVM}
# What PySpark reads to find its server, its JVM's arguments and its workers' Python.
_VARIABLES = ("SPARK_REMOTE", "SPARK_CONNECT_MODE_ENABLED", "PYSPARK_SUBMIT_ARGS", "PYSPARK_PYTHON")


def needs_delta(query: str | None, table_format: str) -> bool:
    """The views need no jars. A query that names Delta does, and at a prompt any query may."""
    if query is None:
        return table_format == "delta"
    return re.search(r"(?i)\bdelta`?\s*\.", query) is not None


@contextmanager
def spark_session(
    *, conf: Mapping[str, str] | None = None, delta: bool = False, verbose: bool = False
) -> Iterator[SparkSession]:
    """A session, with Spark's failures turned into short messages unless `verbose`.

    Unless a Connect server is named, a running session is used as it is, and left running.
    With `delta`, a JVM that is launched here gets Delta's jars. Any other has only its owner's.
    """
    given = dict(conf or {})
    log_query_errors(enabled=verbose)
    with ExitStack() as cleanup:
        cleanup.enter_context(_restoring_variables())
        url = remote_url(given)
        os.environ.pop("SPARK_REMOTE", None)  # PySpark would put it before `spark.master`
        if url is None and "spark.master" in given:
            os.environ.pop("SPARK_CONNECT_MODE_ENABLED", None)
        try:
            spark = None if url else SparkSession.getActiveSession()
            if spark is None:
                spark = _connect(url, given) if url else _start(given, delta=delta, verbose=verbose)
                cleanup.callback(_stop, spark)
            yield spark
        except SPARK_ERRORS as error:
            if verbose:
                raise
            raise explain(error) from error


def _connect(url: str, given: Mapping[str, str]) -> SparkSession:
    require_server(url)
    conf = {**_SESSION_DEFAULTS, **given, "spark.remote": url}
    conf.pop("spark.master", None)
    return SparkSession.builder.config(map=dict(conf)).create()


def _start(given: dict[str, str], *, delta: bool, verbose: bool) -> SparkSession:
    check_gpu_request(given, complete=False)
    if "PYSPARK_GATEWAY_PORT" in os.environ:
        _reach_jvm()
    else:
        launch_conf = {**_LAUNCH_DEFAULTS, **given}
        require_java()
        if delta:
            launch_conf = with_delta(launch_conf)
        _launch(launch_conf, verbose=verbose)
        given = {key: launch_conf[key] for key in given}
    conf = {"spark.master": "local[*]", **dict(SparkConf().getAll()), **given}
    check_gpu_request(conf, complete=True)
    if conf.get("spark.app.name") == "pyspark-shell":
        del conf["spark.app.name"]
    conf = {**_DEFAULTS, "spark.log.level": "INFO" if verbose else "OFF", **conf}
    if conf["spark.master"].startswith("local"):
        conf = {**_LOCAL_DEFAULTS, **conf}
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    if python := conf.get("spark.pyspark.python"):  # PySpark itself reads only the variable
        os.environ["PYSPARK_PYTHON"] = python
    return SparkSession.builder.config(map=dict(conf)).getOrCreate()


def _launch(conf: Mapping[str, str], *, verbose: bool) -> None:
    """Start a JVM, unless this process has one. It keeps the output streams that it starts with."""
    os.environ.setdefault("SPARK_HOME", str(spark_home()))  # local-cluster masters need it
    flags = shlex.join(word for item in conf.items() for word in ("--conf", "=".join(item)))
    others = os.environ.get("PYSPARK_SUBMIT_ARGS", "pyspark-shell")
    os.environ["PYSPARK_SUBMIT_ARGS"] = f"{flags} {others}"
    with tempfile.TemporaryFile() as log:
        try:
            with _output_to(2 if verbose else log.fileno()):
                _reach_jvm()
        except PySparkException as error:
            log.seek(0)
            said = log.read().decode(errors="replace").splitlines()
            causes = [line for line in said if "Error" in line or "Exception" in line]
            raise NarrsparkError(f"Spark did not start: {(causes or [str(error)])[0]}") from error


def _reach_jvm() -> None:
    """The one public call that joins or launches the JVM, and yet starts no SparkContext.

    After it, SparkConf has the properties of spark-submit and spark-defaults.conf.
    """
    SparkContext.setSystemProperty("narrspark.driver", "true")


def _stop(spark: SparkSession) -> None:
    with suppress(Py4JError, OSError):  # the JVM may be what failed
        spark.stop()


@contextmanager
def _output_to(descriptor: int) -> Iterator[None]:
    sys.stdout.flush()
    with ExitStack() as undo:
        for stream in (1, 2):
            kept = os.dup(stream)
            undo.callback(os.close, kept)
            undo.callback(os.dup2, kept, stream)
            os.dup2(descriptor, stream)
        yield


@contextmanager
def _restoring_variables() -> Iterator[None]:
    before = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
    try:
        yield
    finally:
        for name in _VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(before)

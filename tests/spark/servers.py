"""Servers on loopback that a test starts, and ends by their process ids."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

from tests.conftest import ROOT

SMALL_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
SMALL_DRIVER = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.defaultJavaOptions": SMALL_JVM,
    "spark.ui.enabled": "false",
}
# Compiling and planning for size cost far more than a few rows do.
FEW_ROWS = {
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.1)
    return found


@contextmanager
def running(command, log, **options):
    with log.open("wb") as output:
        process = psutil.Popen(
            [str(part) for part in command], stdout=output, stderr=subprocess.STDOUT, **options
        )
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def connect_server(folder, environment):
    """The URL of a Spark Connect server with two cores."""
    port = free_port()
    conf = {
        **SMALL_DRIVER,
        **FEW_ROWS,
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
    }
    command = ["spark-submit", "--master", "local[2]", *conf_flags(conf), "--class"]
    command += ["org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    variables = {**environment, "PYSPARK_PYTHON": sys.executable, "PYTHONPATH": str(ROOT)}
    variables["SPARK_LOCAL_IP"] = "127.0.0.1"
    with running(command, folder / "connect.log", env=variables, cwd=folder):
        wait_for(lambda: is_listening(port), "the Connect server")
        yield f"sc://127.0.0.1:{port}"


def conf_flags(conf):
    return [f"--conf={key}={value}" for key, value in conf.items()]

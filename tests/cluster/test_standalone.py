"""spark-submit against a standalone master. No Python there has narrspark installed."""

import json
import subprocess
import sys

import pytest

from tests.cluster.standalone import ENTRYPOINT, GPUS, standalone
from tests.conftest import ROOT, SAMPLE
from tests.spark.servers import SMALL_JVM, free_port, is_listening, running, wait_for
from tests.warehouses import results


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, environment):
    with standalone(tmp_path_factory.mktemp("cluster"), environment) as started:
        yield started


def test_the_rows_are_the_local_ones_though_an_executor_is_lost(cluster, jobs, tmp_path):
    warehouse, log = tmp_path / "wh", tmp_path / "log"
    command = cluster.command(ROOT / "jobs/align.py", *jobs.arguments["align"], "--out", warehouse)
    with running(command, log, env=cluster.environment, cwd=tmp_path) as job:
        wait_for(lambda: cluster.executor_writing_to(warehouse), "a task's first rows").kill()
        assert "Warehouse:" not in log.read_text()
        assert job.wait(900) == 0, log.read_text()
    recap = (ROOT / "jobs/recap.py", *jobs.arguments["recap"], "--out", warehouse)
    status, output = cluster.submit(*recap)
    assert status == 0, output
    jobs.assert_same_rows(warehouse)


def test_the_command_starts_the_python_that_is_named(cluster, tmp_path):
    command = [
        sys.executable,
        "-m",
        "narrspark",
        "recap",
        SAMPLE / "series",
        "--out",
        tmp_path / "wh",
    ]
    command += ["--master", cluster.url, "--conf", f"spark.pyspark.python={cluster.python}"]
    command += ["--conf", "spark.driver.host=127.0.0.1", "--conf", "spark.cores.max=1"]
    run = subprocess.run(command, env=cluster.environment, cwd=ROOT, capture_output=True, text=True)
    assert (run.returncode, "the executors' Python lacks narrspark" in run.stderr) == (1, True)


def test_the_entry_point_plays_kubernetes_driver_and_executor(cluster, cli, tmp_path):
    """The pods' commands and variables, with no Kubernetes. The master gives this job nothing,
    since no worker has the memory that it asks for."""
    port, log = free_port(), tmp_path / "driver.log"
    conf = {"spark.driver.port": port, "spark.executor.memory": "8g"}
    arguments = (SAMPLE / "series", "--out")
    _, *flags = cluster.command(ROOT / "jobs/recap.py", *arguments, tmp_path / "wh", conf=conf)
    pod = cluster.environment | {
        "SPARK_DRIVER_BIND_ADDRESS": "127.0.0.1",
        "SPARK_DRIVER_URL": f"spark://CoarseGrainedScheduler@127.0.0.1:{port}",
        "SPARK_APPLICATION_ID": "app",
        "SPARK_EXECUTOR_ID": "7",
        "SPARK_EXECUTOR_CORES": "1",
        "SPARK_EXECUTOR_MEMORY": "1g",
        "SPARK_EXECUTOR_POD_IP": "127.0.0.1",
        "SPARK_EXECUTOR_POD_NAME": "pod",
        "SPARK_RESOURCE_PROFILE_ID": "0",
        "TMPDIR": str(tmp_path),
    }
    options = [*SMALL_JVM.split(), "--add-opens=java.base/java.nio=ALL-UNNAMED"]
    options += [
        "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
        "-Dio.netty.tryReflectionSetAccessible=true",
    ]
    pod |= {f"SPARK_JAVA_OPT_{index}": option for index, option in enumerate(options)}
    with running([ENTRYPOINT, "driver", *flags], log, env=pod) as driver:
        wait_for(lambda: is_listening(port) and (tmp_path / "wh").exists(), "the driver")
        with running([ENTRYPOINT, "executor"], tmp_path / "executor.log", env=pod):
            assert driver.wait(600) == 0, log.read_text()
    cli("recap", *arguments, tmp_path / "local")
    assert results(tmp_path / "wh") == results(tmp_path / "local")


GPU_PROGRAM = """
import json, sys
from pyspark import BarrierTaskContext
from narrspark.cli.main import main
from narrspark.spark.gpus import task_device
from narrspark.spark.session import spark_session

def address(_):
    BarrierTaskContext.get().barrier()  # all four tasks hold their GPU at the same time
    yield task_device().gpu

with spark_session() as spark:
    tasks = spark.sparkContext.parallelize(range(4), 4).barrier()
    print(json.dumps(sorted(tasks.mapPartitions(address).collect())))
    sys.exit(main(["embed", *sys.argv[1:]]))
"""


def test_tasks_share_their_assigned_gpu_and_never_fall_back(cluster, tmp_path):
    (tmp_path / "program.py").write_text(GPU_PROGRAM)
    status, output = cluster.submit(
        tmp_path / "program.py",
        *(SAMPLE / "films", "--out", tmp_path / "wh", "--format", "parquet"),
        properties="gpu.conf",
        conf={
            "spark.task.maxFailures": 1,
            "spark.scheduler.minRegisteredResourcesRatio": 1,
            "spark.cores.max": 4,
            "spark.executor.cores": 2,
        },
    )
    assert json.dumps(sorted(GPUS * 2)) in output
    assert status == 1
    assert any(f"GPU {gpu} was assigned, but torch" in output for gpu in GPUS), output
    assert results(tmp_path / "wh")["embeddings"] == []


def test_a_request_for_more_gpus_than_any_worker_has_ends(cluster, tmp_path):
    status, output = cluster.submit(
        ROOT / "jobs/embed.py",
        *(SAMPLE / "films", "--out", tmp_path / "wh", "--set", "run.gpu_wait_seconds=3"),
        properties="gpu.conf",
        conf={"spark.executor.resource.gpu.amount": 2},
    )
    assert status == 1
    assert "needs 2 GPU(s), but no worker" in output
    assert not (tmp_path / "wh").exists()

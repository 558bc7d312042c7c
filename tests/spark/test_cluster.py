"""spark-submit against a standalone master and two workers, with the code shipped as a zip."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from narrspark.warehouse.reader import open_warehouse
from tests.spark.conftest import ROOT, SAMPLE
from tests.spark.installs import python_without_narrspark
from tests.spark.servers import free_port, running, wait_for
from tests.warehouses import results

SMALL_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
GPUS = ("41", "42")  # made up: one for each worker


@dataclass
class Cluster:
    url: str
    workers: list
    folder: Path
    environment: dict

    def command(self, program, *arguments, properties="cluster.conf", conf=()):
        settings = {
            "spark.pyspark.driver.python": sys.executable,
            "spark.pyspark.python": self.folder / "python/bin/python",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.executor.cores": 2,
            "spark.executor.memory": "1g",
            "spark.executor.defaultJavaOptions": SMALL_JVM,
            "spark.driver.defaultJavaOptions": SMALL_JVM,
            "spark.sql.shuffle.partitions": 2,
            "spark.databricks.delta.snapshotPartitions": 1,
            **dict(conf),
        }
        command = ["spark-submit", "--master", self.url]
        command += ["--properties-file", ROOT / "conf" / properties]
        command += [f"--conf={key}={value}" for key, value in settings.items()]
        command += ["--py-files", self.folder / "narrspark.zip"]
        return [str(part) for part in (*command, program, *arguments)]

    def submit(self, *arguments, **options):
        command = self.command(*arguments, **options)
        run = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        return run.returncode, run.stdout  # spark-submit sends Python's stderr there too

    def busy_executor(self):
        for worker in self.workers:
            for child in worker.children():
                if any("python" in process.name() for process in child.children()):
                    return child
        return None


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, environment):
    folder = tmp_path_factory.mktemp("cluster")
    python_without_narrspark(folder / "python")
    shutil.make_archive(folder / "narrspark", "zip", ROOT, "narrspark")
    variables = {
        **environment,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_DAEMON_JAVA_OPTS": f"{SMALL_JVM} -Dspark.master.rest.enabled=false",
    }
    variables.pop("PYSPARK_PYTHON", None)
    port, log = free_port(), folder / "master.log"
    url = f"spark://127.0.0.1:{port}"
    on_loopback = ("--host", "127.0.0.1", "--webui-port", "0")
    entrypoint = ROOT / "docker/entrypoint.sh"

    def worker(gpu):
        home = folder / f"worker{gpu}"
        home.mkdir()
        (home / "nvidia-smi").write_text(f"#!/bin/sh\necho {gpu}\n")
        (home / "nvidia-smi").chmod(0o755)
        command = [entrypoint, "worker", *on_loopback, "--cores", 2, "--memory", "1g"]
        command += ["--work-dir", home, "--properties-file", ROOT / "conf/gpu.conf", url]
        own = {**variables, "PATH": f"{home}:{variables['PATH']}"}
        return running(command, home / "log", env=own, cwd=ROOT)

    with running([entrypoint, "master", *on_loopback, "--port", port], log, env=variables):
        wait_for(lambda: "ALIVE" in log.read_text(), "the master")
        with worker(GPUS[0]) as first, worker(GPUS[1]) as second:
            wait_for(lambda: log.read_text().count("Registering worker") >= 2, "the workers")
            yield Cluster(url, [first, second], folder, variables)


def test_losing_an_executor_changes_no_result(cluster, cli, tmp_path):
    arguments = (SAMPLE / "films", "--preset", "fast", "--out")
    command = cluster.command(ROOT / "jobs/align.py", *arguments, tmp_path / "wh")
    log = tmp_path / "log"
    with running(command, log, env=cluster.environment, cwd=tmp_path) as job:
        wait_for(lambda: "parse 3 films" in log.read_text() or job.poll() is not None, "parsing")
        executor = cluster.busy_executor()
        assert executor, log.read_text()
        executor.kill()
        assert "Warehouse:" not in log.read_text()
        assert job.wait(300) == 0, log.read_text()
    assert not psutil.pid_exists(executor.pid)

    cli("align", *arguments, tmp_path / "clean", "--format", "parquet")
    assert open_warehouse(tmp_path / "wh").format == "delta"
    assert results(tmp_path / "wh") == results(tmp_path / "clean")


def test_recaps_on_the_cluster_equal_local_ones(cluster, cli, tmp_path):
    arguments = (*(SAMPLE / "series").glob("*/"), "--format", "parquet", "--out")
    status, output = cluster.submit(ROOT / "jobs/recap.py", *arguments, tmp_path / "wh")
    assert status == 0, output
    cli("recap", *arguments, tmp_path / "clean")
    assert results(tmp_path / "wh")["recaps"]
    assert results(tmp_path / "wh") == results(tmp_path / "clean")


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
        },
    )
    assert json.dumps(sorted(GPUS * 2)) in output
    assert status == 1
    assert any(f"GPU {gpu} was assigned, but torch" in output for gpu in GPUS), output
    assert results(tmp_path / "wh")["embeddings"] == []


def test_a_request_for_more_gpus_than_any_worker_has_fails_at_once(cluster, tmp_path):
    status, output = cluster.submit(
        ROOT / "jobs/embed.py",
        *(SAMPLE / "films", "--out", tmp_path / "wh", "--format", "parquet"),
        properties="gpu.conf",
        conf={"spark.executor.resource.gpu.amount": 2},
    )
    assert status == 1
    assert "needs 2 GPU(s), but no worker" in output
    assert not (tmp_path / "wh").exists()

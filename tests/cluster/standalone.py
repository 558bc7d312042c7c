"""A standalone master and two workers with room for an executor each. The code travels as a zip."""

import shutil
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.conftest import ROOT
from tests.spark.installs import python_without_narrspark
from tests.spark.servers import SMALL_DRIVER, SMALL_JVM, conf_flags, free_port, running, wait_for

GPUS = ("41", "42")  # made up: one for each worker
ENTRYPOINT = ROOT / "docker/entrypoint.sh"
_ON_LOOPBACK = ("--host", "127.0.0.1", "--webui-port", "0")


@dataclass
class Cluster:
    url: str
    workers: list
    folder: Path
    environment: dict

    @property
    def python(self):
        return self.folder / "python/bin/python"

    def command(self, program, *arguments, properties="cluster.conf", conf=()):
        settings = {
            **SMALL_DRIVER,
            "spark.pyspark.python": self.python,
            "spark.executor.cores": 1,
            "spark.executor.memory": "1g",
            "spark.executor.defaultJavaOptions": SMALL_JVM,
            **dict(conf),
        }
        command = ["spark-submit", "--master", self.url, *conf_flags(settings)]
        command += ["--properties-file", ROOT / "conf" / properties]
        command += ["--py-files", self.folder / "narrspark.zip"]
        return [str(part) for part in (*command, program, *arguments)]

    def submit(self, *arguments, **options):
        command = self.command(*arguments, **options)
        run = subprocess.run(
            command,
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=600,
        )
        return run.returncode, run.stdout  # spark-submit sends Python's stderr there too

    def executor_writing_to(self, warehouse):
        """An executor with a task that is part of the way through a file."""
        for executor in (child for worker in self.workers for child in worker.children()):
            with suppress(psutil.Error):
                files = [f.path for p in executor.children(recursive=True) for f in p.open_files()]
                if any(path.startswith(f"{warehouse}/_narrspark/staging") for path in files):
                    return executor
        return None


@contextmanager
def standalone(folder, environment):
    python_without_narrspark(folder / "python")
    shutil.make_archive(folder / "narrspark", "zip", ROOT, "narrspark")
    variables = {k: v for k, v in environment.items() if k not in ("PYSPARK_PYTHON", "PYTHONPATH")}
    variables["SPARK_LOCAL_IP"] = "127.0.0.1"
    variables["SPARK_DAEMON_JAVA_OPTS"] = f"{SMALL_JVM} -Dspark.master.rest.enabled=false"
    port, log = free_port(), folder / "master.log"
    url = f"spark://127.0.0.1:{port}"

    def worker(gpu):
        home = folder / f"worker{gpu}"
        home.mkdir()
        (home / "nvidia-smi").write_text(f"#!/bin/sh\necho {gpu}\n")
        (home / "nvidia-smi").chmod(0o755)
        command = [ENTRYPOINT, "worker", *_ON_LOOPBACK, "--cores", 2, "--memory", "1g"]
        command += ["--work-dir", home, "--properties-file", ROOT / "conf/gpu.conf", url]
        own = {**variables, "PATH": f"{home}:{variables['PATH']}"}
        return running(command, home / "log", env=own, cwd=ROOT)

    with running([ENTRYPOINT, "master", *_ON_LOOPBACK, "--port", port], log, env=variables):
        wait_for(lambda: "ALIVE" in log.read_text(), "the master")
        with worker(GPUS[0]) as first, worker(GPUS[1]) as second:
            wait_for(lambda: log.read_text().count("Registering worker") >= 2, "the workers")
            yield Cluster(url, [first, second], folder, variables)

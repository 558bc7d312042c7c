"""No Docker engine is assumed, so the images are linted rather than built."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pyspark.errors import PythonException

from narrspark.errors import NarrsparkError, UsageError
from narrspark.java import require_java
from narrspark.spark.failures import explain, is_worker_crash
from narrspark.spark.gpus import check_gpu_request

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
TASK, EXECUTOR = "spark.task.resource.gpu.amount", "spark.executor.resource.gpu.amount"


def lint(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def fake_program(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def test_images_and_compose_file_pass_their_linters():
    lint(BIN / "hadolint", ROOT / "docker/cpu.Dockerfile", ROOT / "docker/cuda.Dockerfile")
    schema = "--builtin-schema=vendor.compose-spec"
    lint(BIN / "check-jsonschema", schema, ROOT / "docker/compose.yaml")


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="shellcheck is not installed")
def test_shell_scripts_pass_shellcheck():
    lint("shellcheck", *ROOT.glob("docker/*.sh"), ROOT / "conf/find-gpus.sh", ROOT / ".ci/run")


@pytest.mark.parametrize(
    ("listing", "addresses"), [("echo 0; echo 3", ["0", "3"]), ("true", None), ("exit 9", None)]
)
def test_gpu_discovery(tmp_path, listing, addresses):
    fake_program(tmp_path / "nvidia-smi", listing)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    result = subprocess.run(ROOT / "conf/find-gpus.sh", env=environment, capture_output=True)
    if addresses:
        assert json.loads(result.stdout) == {"name": "gpu", "addresses": addresses}
    else:
        assert result.returncode == 1
        assert b"no GPU" in result.stderr


@pytest.mark.parametrize(
    ("conf", "message"),
    [
        ({"spark.master": "local[*]", TASK: "1", EXECUTOR: "1"}, "cannot assign GPUs"),
        ({"spark.master": "yarn", EXECUTOR: "1"}, "no task gets"),
        ({"spark.master": "yarn", TASK: "0.5"}, "an executor has 0"),
        ({"spark.master": "yarn", TASK: "one"}, "must be a number"),
    ],
)
def test_hopeless_gpu_requests_are_refused(conf, message):
    with pytest.raises(UsageError, match=message):
        check_gpu_request(conf, complete=True)


@pytest.mark.parametrize(
    ("banner", "message"),
    [('java version "1.8.0_392"', "is Java 8"), ('openjdk version "25" 2025', "is Java 25")],
)
def test_an_unsupported_java_is_named(tmp_path, monkeypatch, banner, message):
    fake_program(tmp_path / "bin/java", f"echo '{banner}' >&2")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(NarrsparkError, match=f"{message}: install Java 17"):
        require_java()


def test_make_stops_before_installing_if_java_is_missing(tmp_path):
    command = ["make", "-s", "demo", f"VENV={tmp_path}/venv", f"PYTHON={sys.executable}"]
    environment = {"PATH": os.environ["PATH"], "JAVA_HOME": str(tmp_path)}
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode != 0
    assert result.stderr.startswith("narrspark: Spark needs Java, and there is none")
    assert not (tmp_path / "venv").exists()


def test_executors_without_the_code_get_a_remedy():
    failure = PythonException("Traceback\nModuleNotFoundError: No module named 'narrspark'")
    assert "ship the code with --py-files" in str(explain(failure))
    assert not is_worker_crash(failure)


@pytest.mark.parametrize(
    ("listing", "message"), [("exit 9", "finds no GPU"), ("echo 0", "finds 1")]
)
def test_a_local_cluster_without_its_gpus_is_refused(tmp_path, monkeypatch, listing, message):
    fake_program(tmp_path / "nvidia-smi", listing)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    conf = {
        "spark.master": "local-cluster[1,2,1024]",
        "spark.worker.resource.gpu.amount": "2",
        "spark.worker.resource.gpu.discoveryScript": str(ROOT / "conf/find-gpus.sh"),
    }
    with pytest.raises(NarrsparkError, match=message):
        check_gpu_request({**conf, TASK: "1", EXECUTOR: "2"}, complete=True)

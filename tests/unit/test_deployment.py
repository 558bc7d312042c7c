"""No container engine is assumed, so these tests lint the images and do not build them."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from pyspark.errors import PythonException

from narrspark.cli.checks import check_gpu
from narrspark.errors import NarrsparkError, UsageError
from narrspark.java import require_java
from narrspark.locations import write_file
from narrspark.spark.connect import remote_url
from narrspark.spark.failures import explain, is_worker_crash
from narrspark.spark.gpus import check_gpu_request
from narrspark.spark.jars import DELTA, fetch_jars, folder_of, with_delta
from narrspark.spark.session import needs_delta
from narrspark.warehouse.lease import Lease
from narrspark.warehouse.manifest import read_manifest

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
TASK, EXECUTOR = "spark.task.resource.gpu.amount", "spark.executor.resource.gpu.amount"
EMBED_TASK, EMBED_EXECUTOR = (
    k.replace("spark.", "spark.narrspark.embed.") for k in (TASK, EXECUTOR)
)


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


CARDS = "echo 0, GPU-aa11; echo 1, GPU-bb22; echo 3, GPU-cc33"


@pytest.mark.parametrize(
    ("listing", "visible", "addresses"),
    [
        (CARDS, None, ["0", "1", "3"]),
        (CARDS, "3, 0", ["3", "0"]),
        (CARDS, "GPU-bb,GPU-aa11", ["GPU-bb", "GPU-aa11"]),
        (CARDS, "MIG-dd44", ["MIG-dd44"]),
        (CARDS, "1,1", ["1"]),
        (CARDS, "1,2,3", ["1"]),
        (CARDS, "", None),
        (CARDS, "-1", None),
        ("true", None, None),
        ("exit 9", "0", None),
    ],
)
def test_gpu_discovery(tmp_path, listing, visible, addresses):
    fake_program(tmp_path / "nvidia-smi", listing)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    if visible is not None:
        environment["CUDA_VISIBLE_DEVICES"] = visible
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
        ({"spark.master": "yarn", EMBED_EXECUTOR: "1"}, "needs spark.dynamicAllocation"),
        ({"spark.master": "yarn", EMBED_TASK: "0.5"}, "an executor has 0"),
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


def test_make_demo_names_a_missing_java(tmp_path):
    (tmp_path / ".installed").touch()
    command = ["make", "-s", "demo", f"VENV={tmp_path}", f"PYTHON={sys.executable}"]
    environment = {"PATH": os.environ["PATH"], "JAVA_HOME": str(tmp_path)}
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode != 0
    assert result.stderr.startswith("narrspark: Spark needs Java, and there is none")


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
    monkeypatch.setenv("SPARK_HOME", str(tmp_path))
    conf = {
        "spark.master": "local-cluster[1,2,1024]",
        "spark.worker.resource.gpu.amount": "2",
        "spark.worker.resource.gpu.discoveryScript": str(ROOT / "conf/find-gpus.sh"),
    }
    with pytest.raises(NarrsparkError, match=message):
        check_gpu_request({**conf, TASK: "1", EXECUTOR: "2"}, complete=True)


def test_a_local_cluster_that_cannot_write_its_work_folder_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_HOME", str(tmp_path))
    (tmp_path / "work").touch()  # a file in its place stops root too
    with pytest.raises(NarrsparkError, match=f"{tmp_path}/work, which cannot be written"):
        check_gpu_request({"spark.master": "local-cluster[1,2,1024]"}, complete=True)
    check_gpu_request({"spark.master": "spark://host:7077"}, complete=True)


def fake_torch(*, cuda="13.0", starts=True, capability=(9, 0), has_memory=True):
    """Like torch, it counts a card that it has no kernels for."""

    def init():
        if not starts:
            raise RuntimeError("initialization error\nmore")

    def ones(*shape, device):
        if capability < (7, 5) or not has_memory:
            raise RuntimeError("out of memory" if not has_memory else "no kernel image")
        return np.ones(shape)

    cards = SimpleNamespace(
        init=init,
        device_count=lambda: 1,
        get_device_name=lambda _: "Card",
        get_device_capability=lambda _: capability,
        get_arch_list=lambda: ["sm_100", "sm_75", "sm_90a", "compute_120"],
    )
    version = SimpleNamespace(cuda=cuda)
    return SimpleNamespace(__version__="2.16", version=version, cuda=cards, ones=ones)


@pytest.mark.parametrize(
    ("driver", "torch", "status", "text"),
    [
        ("13.0", {}, "ok", "a kernel ran on Card"),
        ("12.2", {}, "ok", "a kernel ran"),  # with NVIDIA's forward compatibility package
        ("12.2", {"starts": False}, "FAIL", "too old: it supports CUDA 12.2, and torch 2.16 needs"),
        ("13.0", {"starts": False, "cuda": "13.2"}, "FAIL", "start CUDA: initialization error"),
        ("13.0", {"capability": (7, 0)}, "FAIL", "is 7.0, and torch 2.16 needs 7.5"),
        ("13.0", {"has_memory": False}, "FAIL", "(Card) cannot run a kernel: out of memory"),
        ("13.0", {"cuda": None}, "FAIL", "install its CUDA build"),
    ],
)
def test_doctor_runs_a_kernel_and_names_the_cause(
    tmp_path, monkeypatch, driver, torch, status, text
):
    fake_program(
        tmp_path / "nvidia-smi", f"echo '| Driver Version: 535.1  CUDA Version: {driver} |'"
    )
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setitem(sys.modules, "torch", fake_torch(**torch))
    finding = check_gpu()
    assert finding.status == status
    assert text in finding.text


def test_doctor_passes_without_java(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setattr("narrspark.cli.checks.check_packages", list)
    monkeypatch.setattr("narrspark.cli.checks.check_models", list)
    status, out, _ = cli("doctor")
    assert (status, out.startswith("note java")) == (0, True)


@pytest.mark.parametrize(
    ("query", "table_format", "needs_jars"),
    [
        ("SELECT 1 AS delta FROM scenes", "delta", False),
        ("DESCRIBE HISTORY DELTA.`/wh/scenes`", "parquet", True),
        (None, "delta", True),
        (None, "parquet", False),
    ],
)
def test_only_sql_that_may_name_delta_needs_its_jars(query, table_format, needs_jars):
    assert needs_delta(query, table_format) == needs_jars


def test_the_users_own_jars_and_extensions_are_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("NARRSPARK_JARS", str(tmp_path))
    jar = folder_of(DELTA) / "fetched.jar"
    jar.parent.mkdir()
    jar.touch()
    conf = with_delta({"spark.jars": "own.jar", "spark.sql.extensions": "Own"})
    assert conf["spark.jars"] == f"own.jar,{jar.as_uri()}"
    assert conf["spark.sql.extensions"] == "Own,io.delta.sql.DeltaSparkSessionExtension"
    assert with_delta({"spark.jars.packages": DELTA})["spark.jars"] == ""


def test_fetching_jars_needs_no_host_name_and_says_why_it_failed(tmp_path, monkeypatch):
    fake_program(tmp_path / "bin/java", "echo 'version \"17\"' >&2")
    fake_program(tmp_path / "bin/spark-submit", 'echo "Caused by: on $SPARK_LOCAL_IP" >&2; exit 1')
    for name in ("JAVA_HOME", "SPARK_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("SPARK_LOCAL_IP", raising=False)
    with pytest.raises(NarrsparkError, match=r"\(on 127\.0\.0\.1\)"):
        fetch_jars(DELTA, {}, tmp_path / "jars")


def test_a_master_comes_before_spark_remote(monkeypatch):
    monkeypatch.setenv("SPARK_REMOTE", "sc://variable")
    assert remote_url({}) == "sc://variable"
    assert remote_url({"spark.master": "sc://flag"}) == "sc://flag"
    assert remote_url({"spark.master": "local[2]"}) is None


def test_a_manifest_that_does_not_say_what_was_committed_is_damaged(tmp_path):
    write_file(f"{tmp_path}/_narrspark/manifest.json", b'{"format": "delta", "format_version": 2}')
    with pytest.raises(NarrsparkError, match="is damaged"):
        read_manifest(str(tmp_path))


def test_a_lease_is_aged_by_the_stores_clock(tmp_path, monkeypatch):
    holder = {"host": "elsewhere", "namespace": 0, "pid": 1, "started": 0}
    other = tmp_path / "_narrspark/writers/other.json"
    write_file(str(other), json.dumps(holder).encode())
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 3600)
    with pytest.raises(NarrsparkError, match="another job"), Lease(str(tmp_path)):
        pass
    os.utime(other, (now - 200, now - 200))
    with Lease(str(tmp_path)):
        assert not other.exists()

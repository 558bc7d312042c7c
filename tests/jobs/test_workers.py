"""Where workers can start, what they import, and which faults are theirs or an input's."""

import os
import subprocess
import sys

import pytest
from pyspark.errors import PySparkException, PythonException

from narrspark.alignment.paper import solvers
from narrspark.encoders import runtimes, torch_models
from narrspark.encoders.devices import Device
from narrspark.encoders.settings import EncoderSettings
from narrspark.errors import NarrsparkError
from narrspark.pipeline.outcome import Outcome
from narrspark.spark.failures import is_worker_crash
from tests.conftest import ROOT
from tests.warehouses import table

# It has no guard for __main__, as a first script seldom does.
PROGRAM = """
from narrspark.pipeline.local import local_engine, warm_up
print("started")
warm_up(["narrspark.errors"])
with local_engine(1) as engine:
    print(engine.map("{}!".format, ["a", "b"], label="test"))
"""
ONLY_SPAWN = """
import multiprocessing.context, sys
del multiprocessing.context._concrete_contexts["forkserver"]
multiprocessing.get_all_start_methods = lambda: ["spawn"]
sys.modules["multiprocessing.forkserver"] = None
"""


def output_of(program, tmp_path, **variables):
    """Run it from a folder that holds a stray namesake of a module that every worker imports."""
    (tmp_path / "program.py").write_text(program)
    (tmp_path / "work").mkdir()
    (tmp_path / "work/pickle.py").write_text("open('was-run', 'w')\nraise SystemExit(1)")
    run = subprocess.run(
        [sys.executable, tmp_path / "program.py"],
        cwd=tmp_path / "work",
        env={**os.environ, "PYTHONPATH": str(ROOT), **variables},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert not (tmp_path / "work/was-run").exists()
    assert run.returncode == 0, run.stderr
    return run.stdout


@pytest.mark.parametrize("place", ["usual", "only spawn", "long TMPDIR"])
def test_workers_run_neither_the_current_folder_nor_the_users_script(place, tmp_path):
    (long := tmp_path / ("long" * 40)).mkdir()
    program = ONLY_SPAWN + PROGRAM if place == "only spawn" else PROGRAM
    variables = {"TMPDIR": str(long)} if place == "long TMPDIR" else {}
    assert output_of(program, tmp_path, **variables) == "started\n['a!', 'b!']\n"


def test_a_programs_own_pool_still_takes_pandas_tables_into_arrow(tmp_path):
    program = """
import multiprocessing, narrspark

def converted():
    import pandas, pyarrow
    return pyarrow.array(pandas.Series([1, float("nan")])).to_pylist()

if __name__ == "__main__":
    narrspark.Warehouse("wh").engine.warm_up("align")
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        print(pool.apply(converted))
"""
    assert output_of(program, tmp_path) == "[1.0, None]\n"


def test_sparks_workers_do_not_import_from_the_current_folder(spark):
    flags = spark.sparkContext.parallelize([0], 1).map(lambda _: sys.flags.safe_path)
    assert flags.collect() == [True]


def test_a_containers_quota_limits_the_workers(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda _: 3)
    assert Device().thread_count == 3


RESET = "java.net.SocketException: Connection reset\n\tat java.base/sun.nio.ch.Net.read(Net)\n\tat "


@pytest.mark.parametrize(
    ("error", "is_crash"),
    [
        (PythonException("Traceback (most recent call last):\nOSError: Connection reset"), False),
        (PythonException("BrokenPipeError: [Errno 32] Broken pipe"), False),
        (PySparkException(f"{RESET}org.apache.hadoop.fs.s3a.S3AInputStream.read"), False),
        (PySparkException(f"{RESET}org.apache.spark.api.python.BasePythonRunner.read"), True),
        (PySparkException("SparkException: Python worker exited unexpectedly (crashed)"), True),
    ],
)
def test_a_stores_lost_connection_is_no_crash(error, is_crash):
    assert is_worker_crash(error) == is_crash


def test_a_gpus_fault_stops_the_job_and_rejects_no_film(monkeypatch):
    def failing(*_):
        raise RuntimeError("CUDA error: unspecified launch failure\nCompile with ...")

    def rerank():
        runtimes.run("rerank", [("a", "b")], EncoderSettings(), Device(gpu="0"))

    monkeypatch.setattr(torch_models, "outputs", failing)
    with pytest.raises(NarrsparkError, match="GPU 0 failed: CUDA error: unspecified"):
        Outcome().attempt(rerank, "film", "script.txt")


def test_a_film_too_large_for_highs_is_rejected_alone(cli, films, tmp_path, monkeypatch):
    (films / "Short").mkdir()
    (films / "Short/script.txt").write_text("INT. BARN - DAY\n\nMara feeds the grey horse.\n")
    (films / "Short/summary.txt").write_text("Nobody sails.")
    monkeypatch.setattr(solvers, "MAX_CONSTRAINTS", -1)  # so any candidate link is too many
    options = ("--preset", "paper", "--set", "paper.solver=highs", "--format", "parquet")
    assert cli("align", films, "--out", tmp_path / "wh", *options)[0] == 0
    assert "Short" in [row["movie_id"] for row in table(tmp_path / "wh", "movies")]
    reasons = [row["reason"] for row in table(tmp_path / "wh", "rejections")]
    assert reasons
    assert all(reason.startswith("the integer program has over") for reason in reasons)

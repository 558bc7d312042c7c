import os
import shutil
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from narrspark.cli.main import main
from narrspark.spark.jars import DELTA
from narrspark.spark.session import spark_session

ROOT = Path(__file__).parents[2]
SAMPLE = Path(str(files("narrspark") / "sample"))


@pytest.fixture(scope="session")
def spark():
    """One local session, which commands run through `cli` pick up. See faulty_daemon.py."""
    conf = {
        "spark.master": "local[2]",
        "spark.python.daemon.module": "tests.spark.faulty_daemon",
        "spark.executorEnv.PYTHONPATH": str(ROOT),
    }
    with spark_session([DELTA], conf=conf) as session:
        yield session


@pytest.fixture
def cli(spark, capsys):
    """Run a narrspark command in this process; gives (status, stdout, stderr)."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def films(tmp_path):
    """A copy of the sample films that a test may change."""
    return shutil.copytree(SAMPLE / "films", tmp_path / "films")


@pytest.fixture(scope="session")
def environment():
    """For child processes: this Python first on PATH, as in an activated environment."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "PATH": path}

import os
import shutil
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import settings

from narrspark.cli.main import main

ROOT = Path(__file__).parents[1]
SAMPLE = Path(str(files("narrspark") / "sample"))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real scripts, episodes and labels, which cannot be shipped."""
    folder = os.environ.get("NARRSPARK_TEST_DATA")
    if not folder:
        pytest.skip("NARRSPARK_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def spark():
    """One local session, which commands with `--engine spark` pick up."""
    from narrspark.spark.session import spark_session

    conf = {"spark.master": "local[2]", "spark.executorEnv.PYTHONPATH": str(ROOT)}
    with spark_session(conf=conf) as session:
        yield session


@pytest.fixture
def cli(capsys):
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

import os
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from narrspark.cli.main import main
from narrspark.spark.jars import DELTA
from narrspark.spark.session import spark_session
from tests.spark.installs import PIP, install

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


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The `narrspark` command of a built wheel, installed outside the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    source = folder / "source"
    shutil.copytree(ROOT / "narrspark", source / "narrspark")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, source], check=True)
    return install(next(folder.glob("*.whl")), folder / "venv")


@pytest.fixture(scope="session")
def demo_run(installed, tmp_path_factory):
    """`narrspark demo` as a new user runs it: its folder, and the finished process."""
    folder = tmp_path_factory.mktemp("demo")
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("PYSPARK", "PYTHON"))}
    run = subprocess.run(
        [installed, "demo"], cwd=folder, env=variables, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return folder, run


@pytest.fixture(scope="session")
def demo_warehouse(demo_run):
    return demo_run[0] / "demo-warehouse"

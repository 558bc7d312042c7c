import os
import pickle
import shutil
import sys
from contextlib import nullcontext
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import settings

from narrspark.cli.main import main
from narrspark.encoders.devices import Device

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

    conf = {
        "spark.master": "local[2]",
        "spark.executorEnv.PYTHONPATH": str(ROOT),
        "spark.python.daemon.module": "tests.spark.daemon",
    }
    with spark_session(conf=conf, delta=True) as session:
        yield session


class InProcess:
    """An engine that spares a test the start of workers, and their loading of models."""

    cores = 2

    def versions(self):
        return {}

    def map(self, task, parts, *, label):
        task, parts = pickle.loads(pickle.dumps((task, parts)))
        return pickle.loads(pickle.dumps([task(part, Device(threads=1)) for part in parts]))


@pytest.fixture
def cli(capsys, request):
    """Run a narrspark command in this process; gives (status, stdout, stderr).

    The local engine has real workers only in tests marked `workers`, unless `workers=False`.
    """
    is_marked = request.node.get_closest_marker("workers") is not None

    def run(*arguments, workers=is_marked):
        capsys.readouterr()
        with pytest.MonkeyPatch.context() as patch:
            if not workers:
                patch.setattr("narrspark.pipeline.local.warm_up", lambda _: None)
                patch.setattr(
                    "narrspark.pipeline.local.local_engine", lambda _: nullcontext(InProcess())
                )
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

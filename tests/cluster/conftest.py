"""Every way of running must give the rows of the local engine."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from narrspark.cli.main import main
from tests.warehouses import results


@dataclass(frozen=True)
class Jobs:
    """Each job's name with its arguments, and the warehouse that the local engine made of them."""

    arguments: dict[str, list[str]]
    local: Path

    def assert_same_rows(self, warehouse):
        got, expected = results(warehouse), results(self.local)
        assert all(expected[name] for name in ("alignments", "episode_lines", "recaps"))
        assert [name for name in expected if got[name] != expected[name]] == []


@pytest.fixture(scope="session")
def jobs(data, tmp_path_factory):
    """The ten gold films with `fast`, and the first six episodes of a series."""
    series = tmp_path_factory.mktemp("series") / "buffy"
    for file in data.glob("series/buffy/*/S01E0[1-6]*"):
        (series / file.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, series / file.parent.name)
    arguments = {
        "align": [str(data / "films/gold"), "--preset=fast", "--strict"],
        "recap": [str(series)],
    }
    local = tmp_path_factory.mktemp("local") / "wh"
    for name, given in arguments.items():
        assert main([name, *given, "--engine=local", f"--out={local}"]) == 0
    return Jobs(arguments, local)

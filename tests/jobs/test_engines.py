"""Reruns, kills and lost workers, for films and series on both engines."""

import os
import shutil
import signal
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

from narrspark.pipeline.job import Job
from tests.conftest import ROOT, SAMPLE
from tests.warehouses import last_counts, results, table

pytestmark = pytest.mark.workers

TITLES = ("title-a", "title-b", "title-c")


@dataclass(frozen=True)
class Kind:
    """Three titles, each a copy of `sample`, and a command that makes `results` from them."""

    folder: Path
    command: tuple
    sample: str
    edited: str
    results: str
    units: int

    def fill(self):
        for title in TITLES:
            shutil.copytree(SAMPLE / self.sample, self.folder / title)

    def edit(self, *titles):
        for title in titles:
            file = self.folder / title / self.edited
            file.write_text(f"{file.read_text()}\n\nMARA: The ferry has sunk at last.\n")

    def stored(self, warehouse):
        """Each title's rows in all tables but the cache of parsed episodes."""
        tables = results(warehouse, but=["episode_texts"])
        rows = [row for rows in tables.values() for row in rows]
        return {t: [row for row in rows if next(iter(row.values())) == t] for t in TITLES}


@pytest.fixture(params=["films", "series"])
def kind(request, tmp_path):
    folder = tmp_path / "inputs"
    films = ("align", folder, "--preset", "fast"), "films/The Last Ferry", "summary.txt"
    series = ("recap", folder), "series/low_water", "transcripts/S01E01.txt"
    details = (*films, "alignments", 1) if request.param == "films" else (*series, "recaps", 4)
    chosen = Kind(folder, *details)
    chosen.fill()
    return chosen


@pytest.fixture(params=["local", "spark"])
def engine(request):
    if request.param == "spark":
        request.getfixturevalue("spark")
    return request.param


def formats(kind, engine):
    """Both, in an order that gives each kind and each engine each format first."""
    return ("delta", "parquet")[:: 1 if (engine == "local") == (kind.units == 1) else -1]


def test_either_engine_continues_what_the_other_began(cli, spark, kind, engine, tmp_path):
    warehouse, other = tmp_path / "wh", "local" if engine == "spark" else "spark"
    run = partial(cli, *kind.command, "--set", "run.partitions=2", "--out")
    assert run(warehouse, "--engine", engine, "--format", formats(kind, engine)[1])[0] == 0
    first = results(warehouse)
    assert first[kind.results]
    assert f'"engine": "{engine}"' in table(warehouse, "runs")[0]["versions"]

    assert run(warehouse, "--engine", engine)[0] == 0
    assert (last_counts(warehouse)["done"], results(warehouse)) == (0, first)

    kind.edit("title-b")
    assert run(warehouse, "--engine", other)[0] == 0
    counts = last_counts(warehouse)
    assert (counts["done"], counts["unchanged"]) == (kind.units, 2 * kind.units)
    cli(*kind.command, "--out", tmp_path / "clean", "--format", "parquet", workers=False)
    assert results(warehouse) == results(tmp_path / "clean") != first


# Where each run dies, in which of its batches, and how many titles are new after it.
# tests/unit/test_warehouse.py cuts a commit short at every one of its steps.
KILLS = {
    "local": [
        ("between-tables", 2, 1),
        ("before-the-commit-point", 1, 1),
        ("after-the-commit-point", 1, 2),
    ],
    "spark": [("between-tables", 2, 1)],
}


@pytest.mark.parametrize("engine", KILLS)
def test_a_killed_job_resumes_to_the_rows_of_a_clean_run(cli, kind, engine, tmp_path):
    warehouse = tmp_path / "wh"
    cli(*kind.command, "--out", warehouse, "--format", formats(kind, engine)[0], workers=False)
    old = kind.stored(warehouse)
    kind.edit(*TITLES)
    cli(*kind.command, "--out", tmp_path / "clean", "--format", "parquet", workers=False)
    new = kind.stored(tmp_path / "clean")
    assert all(old[title] != new[title] for title in TITLES)

    for point, batch, finished in KILLS[engine]:
        command = [sys.executable, "-m", "tests.jobs.doomed_driver", point, str(batch)]
        command += [*kind.command, "--out", warehouse, "--engine", engine, "--set=run.batch_size=1"]
        # The pipes close only once the workers have ended too.
        run = subprocess.run(command, cwd=ROOT, capture_output=True, timeout=600)
        assert run.returncode == -signal.SIGKILL, run.stderr
        expected = {t: (new if t in TITLES[:finished] else old)[t] for t in TITLES}
        assert kind.stored(warehouse) == expected

    assert cli(*kind.command, "--out", warehouse, workers=False)[0] == 0
    assert last_counts(warehouse)["unchanged"] == finished * kind.units
    assert results(warehouse) == results(tmp_path / "clean")
    assert not (warehouse / "_narrspark/staging").exists()


def crashing(marker, task, items, device):
    """A worker dies once on title-a, and always on title-c."""
    if "title-a" in repr(items) and not marker.exists():
        marker.touch()
        os._exit(1)
    if "title-c" in repr(items):
        os._exit(1)
    return task(items, device)


def test_only_a_title_that_keeps_crashing_its_worker_is_rejected(
    cli, kind, engine, tmp_path, monkeypatch
):
    warehouse, real_map = tmp_path / "wh", Job.map
    cli(*kind.command, "--out", warehouse, "--format", "parquet", workers=False)
    old = kind.stored(warehouse)
    kind.edit(*TITLES)
    cli(*kind.command, "--out", tmp_path / "clean", "--format", "parquet", workers=False)

    def faulty_map(job, task, items, label, *sizes):
        is_last_stage = label.startswith(("align", "recap"))
        faulty = partial(crashing, tmp_path / "crashed", task)
        return real_map(job, faulty if is_last_stage else task, items, label, *sizes)

    monkeypatch.setattr(Job, "map", faulty_map)
    options = ("--out", warehouse, "--engine", engine, "--set", "run.partitions=1")
    status, _, err = cli(*kind.command, *options)
    assert (status, "crashed its worker" in err) == (0, True)
    assert [row["owner"][-7:] for row in table(warehouse, "rejections")] == ["title-c"]
    assert kind.stored(warehouse) == kind.stored(tmp_path / "clean") | {"title-c": old["title-c"]}


def test_a_small_local_job_needs_no_java_and_imports_no_idle_library(kind, tmp_path):
    """Workers inherit -X importtime, so their imports are listed too."""
    command = [sys.executable, "-X", "importtime", "-m", "narrspark", *kind.command]
    environment = {**os.environ, "JAVA_HOME": "/nowhere", "PATH": ""}
    run = subprocess.run(
        [*command, "--out", tmp_path / "wh"], env=environment, capture_output=True, check=True
    )
    imported = Counter(line.rpartition("| ")[2].strip() for line in run.stderr.decode().split("\n"))
    assert imported["narrspark.pipeline.job"] == 2
    idle = {"pyspark", "torch", "onnxruntime", "duckdb", "openai", "jinja2", "pandas.core"}
    assert not imported.keys() & {*idle, "scipy.special", "scipy.linalg"}
    assert table(tmp_path / "wh", kind.results)

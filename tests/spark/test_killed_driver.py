import shutil
import signal
import subprocess
import sys

import pytest

from narrspark.spark.views import register_named
from narrspark.warehouse.reader import open_warehouse
from narrspark.warehouse.tables import FILM_TABLES
from tests.spark.conftest import ROOT
from tests.warehouses import results

FILMS = "abc"
# Where each run dies, in which of its batches, and the films that are new after it. Each run costs
# a JVM; tests/unit/test_warehouse.py cuts a commit short at every one of its steps.
KILLS = {
    "parquet": [
        ("between-tables", 2, "a"),
        ("before-the-commit-point", 1, "a"),
        ("after-the-commit-point", 1, "ab"),
    ],
    "delta": [("between-tables", 1, ""), ("after-the-commit-point", 1, "a")],
}


def film_states(spark, warehouse):
    """Each film's rows in all the SQL views."""
    register_named(spark, open_warehouse(warehouse), [table.name for table in FILM_TABLES])
    states = {film: [] for film in FILMS}
    for table in FILM_TABLES:
        for row in spark.table(table.name).drop("run_id").collect():
            states[row.movie_id].append(repr(row))
    return {film: sorted(state) for film, state in states.items()}


@pytest.mark.parametrize("table_format", ["parquet", "delta"])
def test_a_killed_job_resumes_to_the_rows_of_a_clean_run(spark, cli, films, tmp_path, table_format):
    """Every film is being replaced, a film a batch."""
    inputs, warehouse = tmp_path / "inputs", tmp_path / "wh"
    align = ("align", inputs, "--preset", "fast", "--out")

    def fill_inputs(sample):
        shutil.rmtree(inputs, ignore_errors=True)
        for film in FILMS:
            shutil.copytree(films / sample, inputs / film)

    fill_inputs("Cold Storage")
    cli(*align, warehouse, "--format", table_format)
    old = film_states(spark, warehouse)
    fill_inputs("The Last Ferry")
    cli(*align, tmp_path / "clean", "--format", "parquet")
    new = film_states(spark, tmp_path / "clean")

    for point, batch, finished in KILLS[table_format]:
        command = [sys.executable, "-m", "tests.spark.doomed_driver", point, str(batch)]
        command += [*align, warehouse, "--set", "run.batch_size=1"]
        run = subprocess.run(command, cwd=ROOT, start_new_session=True, capture_output=True)
        assert run.returncode == -signal.SIGKILL, run.stderr
        expected = {film: (new if film in finished else old)[film] for film in FILMS}
        assert film_states(spark, warehouse) == expected

    status, out, _ = cli(*align, warehouse)
    assert status == 0
    assert f"{len(finished)} unchanged" in out
    assert results(warehouse) == results(tmp_path / "clean")

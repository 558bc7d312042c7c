"""The installed package, its demo, and the manual's examples on the demo's warehouse."""

import json
import os
import re
import shutil
import subprocess

import pytest

from narrspark.warehouse.reader import open_warehouse
from tests.spark.conftest import ROOT, SAMPLE
from tests.spark.installs import PIP, install

MANUAL = (ROOT / "docs/tables.md").read_text()
EXAMPLES = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/sql.md").read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `narrspark` command of a built wheel, installed outside the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    source = folder / "source"
    shutil.copytree(ROOT / "narrspark", source / "narrspark")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, source], check=True)
    return install(next(folder.glob("*.whl")), folder / "venv")


@pytest.fixture(scope="module")
def demo_run(installed, tmp_path_factory):
    """`narrspark demo` as a new user runs it: its folder, and the finished process."""
    folder = tmp_path_factory.mktemp("demo")
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("PYSPARK", "PYTHON"))}
    run = subprocess.run(
        [installed, "demo"], cwd=folder, env=variables, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return folder, run


@pytest.fixture(scope="module")
def demo_warehouse(demo_run):
    return demo_run[0] / "demo-warehouse"


def test_the_demo_runs_from_a_wheel(demo_run, demo_warehouse):
    _, run = demo_run
    snapshot = open_warehouse(demo_warehouse)
    assert snapshot.format == "delta"
    assert all(row["link_count"] > 0 for row in snapshot.rows("movies"))
    assert all(film.name in run.stdout for film in (SAMPLE / "films").iterdir())
    assert "Previously on" in run.stdout
    assert (demo_warehouse / "report/index.html").as_uri() in run.stdout.splitlines()[-1]
    assert not [word for word in ("WARN", "INFO", "Warning") if word in run.stdout + run.stderr]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_a_git_url_installs_the_wheels_data_files(installed, tmp_path):
    def data_files(command):
        package = next(command.parents[1].glob("lib/*/site-packages/narrspark"))
        files = (file for file in package.rglob("*.*") if file.suffix not in (".py", ".pyc"))
        return {file.relative_to(package) for file in files}

    command = install(f"git+{ROOT.as_uri()}", tmp_path / "venv")
    assert data_files(command) == data_files(installed)
    script = SAMPLE / "films/The Last Ferry"
    parsed = subprocess.check_output(
        [command, "parse", next(script.glob("script.*"))], cwd=tmp_path
    )
    assert len(json.loads(parsed)["scenes"]) > 10


def test_the_manual_has_ten_queries_that_find_rows(cli, demo_warehouse):
    assert len(EXAMPLES) == 10
    for query in EXAMPLES:
        status, out, err = cli("sql", demo_warehouse, query, "--output", "jsonl")
        assert (status, bool(out)) == (0, True), query + err


def test_other_tools_read_the_tables_as_the_manual_shows(spark, demo_warehouse):
    expected = open_warehouse(demo_warehouse).dataset("alignments").count_rows()
    snippets = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    assert len(snippets) == 3
    for snippet in snippets:
        names = {"spark": spark}
        exec(snippet.replace('"wh', f'"{demo_warehouse}'), names)
        assert names["count"] == expected > 0

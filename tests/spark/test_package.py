"""The installed package, its demo, and the manual's examples on the demo's warehouse."""

import os
import re
import shutil
import subprocess

import pytest

from narrspark.warehouse.reader import open_warehouse
from tests.conftest import ROOT, SAMPLE
from tests.spark.installs import PIP, install
from tests.warehouses import results

MANUAL = (ROOT / "docs/tables.md").read_text()
EXAMPLES = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/sql.md").read_text(), re.DOTALL)


def run_demo(command, folder):
    """`narrspark demo` as a new user with no Java runs it, outside the checkout."""
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("PYSPARK", "PYTHON"))}
    variables["JAVA_HOME"] = str(folder)
    run = subprocess.run(
        [command, "demo"], cwd=folder, env=variables, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return run


@pytest.fixture(scope="module")
def demo_run(tmp_path_factory):
    """The folder in which a wheel was built, installed and run, and the finished process."""
    folder = tmp_path_factory.mktemp("wheel")
    source = folder / "source"
    shutil.copytree(ROOT / "narrspark", source / "narrspark")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, source], check=True)
    return folder, run_demo(install(next(folder.glob("*.whl")), folder / "venv"), folder)


@pytest.fixture(scope="module")
def demo_warehouse(demo_run):
    return demo_run[0] / "demo-warehouse"


def test_the_demo_runs_from_a_wheel(demo_run, demo_warehouse):
    _, run = demo_run
    snapshot = open_warehouse(demo_warehouse)
    assert snapshot.format == "delta"
    linked = {row["movie_id"] for row in snapshot.rows("movies") if row["link_count"]}
    assert linked == {film.name for film in (SAMPLE / "films").iterdir()}
    assert all(name in run.stdout for name in linked)
    assert all(results(demo_warehouse)[name] for name in ("episode_alignments", "recaps"))
    assert "Previously on" in run.stdout
    assert (demo_warehouse / "report/index.html").as_uri() in run.stdout.splitlines()[-1]
    assert not [word for word in ("WARN", "INFO", "Warning") if word in run.stdout + run.stderr]


def files(package):
    found = (file for file in package.rglob("[!.]*") if file.is_file())
    return {file.relative_to(package) for file in found if file.suffix != ".pyc"}


def installed_files(folder):
    (package,) = folder.glob("venv/lib/*/site-packages/narrspark")
    return files(package)


def test_the_wheel_holds_every_file_of_the_package(demo_run):
    assert installed_files(demo_run[0]) == files(ROOT / "narrspark")


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_an_install_from_a_git_url_holds_what_the_wheel_does(tmp_path):
    install(f"git+{ROOT.as_uri()}", tmp_path / "venv")
    assert installed_files(tmp_path) == files(ROOT / "narrspark")


def test_the_manuals_queries_find_rows(cli, demo_warehouse):
    assert EXAMPLES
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

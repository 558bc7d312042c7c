import json
import re
import shutil
import subprocess
from dataclasses import asdict

import pytest

import narrspark
from narrspark import spark as stages
from narrspark.warehouse.reader import open_warehouse
from tests.spark.conftest import ROOT, SAMPLE
from tests.warehouses import results

FERRY, STORAGE, STROKES = "The Last Ferry", "Cold Storage", "Thirteen Strokes"
FAST = ("--preset", "fast")
PARQUET = ("--format", "parquet")


def rows(warehouse, table):
    return list(open_warehouse(warehouse).rows(table))


def ids(warehouse, table="movies"):
    return sorted({row["movie_id"] for row in rows(warehouse, table)})


def counts(warehouse):
    return json.loads(max(rows(warehouse, "runs"), key=lambda run: run["started_at"])["counts"])


def plain_links(films, preset):
    found = []
    for film in films.iterdir():
        alignment = narrspark.align_film(next(film.glob("script.*")), film / "summary.txt", preset)
        found += [{"movie_id": film.name, **asdict(link)} for link in alignment.links]
    return found


def assert_same_links(got, expected):
    def order(link):
        return link["movie_id"], link["sentence_index"], link["scene_index"]

    assert expected
    assert sorted(got, key=order) == sorted(expected, key=order)


def add_sentence(film, sentence):
    summary = film / "summary.txt"
    summary.write_text(f"{summary.read_text()}\n\n{sentence}\n")


@pytest.mark.parametrize(("preset", "partitions"), [("default", 1), ("default", 3), ("paper", 2)])
def test_links_equal_align_films(cli, films, tmp_path, preset, partitions):
    options = ("--preset", preset, "--set", f"run.partitions={partitions}", *PARQUET)
    assert cli("align", films, "--out", tmp_path / "wh", *options)[0] == 0
    assert_same_links(rows(tmp_path / "wh", "alignments"), plain_links(films, preset))


def test_stages_run_on_the_callers_dataframe(spark, films):
    paths = [(f.name, str(next(f.glob("script.*"))), f"{f}/summary.txt") for f in films.iterdir()]
    own = spark.createDataFrame(
        [*paths, ("lost", f"{films}/gone.txt", f"{films}/gone.txt")],
        "movie_id string, script_path string, summary_path string",
    )
    settings = narrspark.align_settings("fast")
    embedded = stages.embed_films(stages.parse_films(own.coalesce(1), settings), settings)
    tables = stages.film_tables(stages.align_films(embedded, settings))
    links = [row.asDict() for row in tables["alignments"].collect()]
    assert_same_links(links, plain_links(films, "fast"))
    assert [row.movie_id for row in tables["rejections"].collect()] == ["lost"]


def test_the_manuals_example_of_the_stages(spark, films, monkeypatch):
    monkeypatch.chdir(SAMPLE)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/clusters.md").read_text(), re.S)
    names = {"spark": spark}
    exec(example, names)
    assert_same_links(
        [row.asDict() for row in names["links"].collect()], plain_links(films, "fast")
    )
    assert names["picks"].count() == 3 * 5
    spark.catalog.clearCache()


@pytest.mark.parametrize("table_format", ["parquet", "delta"])
def test_a_warehouse_follows_its_inputs(cli, films, tmp_path, table_format):
    odd = "_It's 100% ${x}: [Café] \\"
    (films / STROKES).rename(films / odd)
    (films / "unpaired").mkdir()
    (films / "unpaired/summary.txt").write_text("Nobody wrote the script.")
    warehouse = tmp_path / "my wh [1]: é"
    align = ("align", films, *FAST, "--out")

    status, out, err = cli(*align, warehouse, "--format", table_format)
    assert (status, ids(warehouse)) == (0, [STORAGE, FERRY, odd])
    assert "3 aligned" in out
    assert f"rejected {films}/unpaired" in err
    first = results(warehouse)

    assert cli(*align, warehouse, "--strict")[0] == 1
    assert (counts(warehouse)["unchanged"], results(warehouse)) == (3, first)
    assert len(first["rejections"]) == 1

    (films / odd / "summary.txt").write_text("Zebras juggle quinces.")
    next((films / STORAGE).glob("script.*")).write_bytes(b"")
    shutil.copy(next((films / FERRY).glob("script.*")), films / "unpaired")
    assert cli(*align, warehouse)[0] == 0
    assert (counts(warehouse)["unchanged"], counts(warehouse)["done"]) == (1, 2)
    assert ids(warehouse) == ids(warehouse, "scenes") == [FERRY, odd, "unpaired"]
    assert odd not in ids(warehouse, "alignments")
    assert ["empty" in row["reason"] for row in rows(warehouse, "rejections")] == [True]
    cli(*align, tmp_path / "clean", *PARQUET)
    assert results(warehouse) == results(tmp_path / "clean")

    assert cli("remove", warehouse, odd, "Cold Storag")[0] == 1
    assert odd in ids(warehouse)
    assert cli("remove", warehouse, odd, STORAGE, "unpaired")[0] == 0
    assert ids(warehouse) == ids(warehouse, "summary_sentences") == [FERRY]
    assert rows(warehouse, "rejections") == []


def test_embeddings_are_stored_once_and_reused(cli, films, tmp_path):
    warehouse = tmp_path / "wh"
    assert cli("embed", films, "--out", warehouse, *PARQUET)[0] == 0
    assert (counts(warehouse)["embedded"], ids(warehouse)) == (3, [])

    cli("align", films, "--out", warehouse)
    assert (counts(warehouse)["embedded"], counts(warehouse)["done"]) == (0, 3)
    assert_same_links(rows(warehouse, "alignments"), plain_links(films, "default"))

    add_sentence(films / FERRY, "The ferry sails away.")
    cli("align", films, "--out", warehouse, "--set", "min_confidence=0.6")
    assert (counts(warehouse)["embedded"], counts(warehouse)["done"]) == (1, 3)
    assert len(rows(warehouse, "embeddings")) == 3

    moved = films.rename(tmp_path / "moved")
    cli("align", moved, "--out", warehouse, "--set", "min_confidence=0.6")
    assert counts(warehouse)["unchanged"] == 3
    assert all(row["script_path"].startswith(str(moved)) for row in rows(warehouse, "movies"))


def test_only_a_film_that_keeps_crashing_its_worker_is_rejected(cli, films, tmp_path):
    for film, order in ((FERRY, f"CRASH ONCE {tmp_path}/crashed"), (STORAGE, "CRASH ALWAYS")):
        (films / film / "summary.txt").write_text(f"{order}\n")
    status, _, err = cli("align", films, "--out", tmp_path / "wh", *FAST, *PARQUET)
    assert (tmp_path / "crashed").exists()
    assert (status, ids(tmp_path / "wh")) == (0, [FERRY, STROKES])
    assert [row["owner"] for row in rows(tmp_path / "wh", "rejections")] == [f"film:{STORAGE}"]
    assert "crashed its worker" in err
    stored = [row for row in rows(tmp_path / "wh", "alignments") if row["movie_id"] == STROKES]
    assert_same_links(stored, [x for x in plain_links(films, "fast") if x["movie_id"] == STROKES])


def test_a_namesake_from_another_run_is_never_replaced_silently(cli, films, tmp_path):
    options = ("--out", tmp_path / "wh", *FAST, *PARQUET)
    other = shutil.copytree(films / STORAGE, tmp_path / FERRY)
    cli("align", films / FERRY, *options)
    assert f"{FERRY} replaces the film from {films}" in cli("align", other, *options)[2]
    cli("align", films / FERRY, "--collection", "old", *options)
    assert ids(tmp_path / "wh") == [FERRY, f"old/{FERRY}"]


def test_a_run_with_nothing_to_process_fails(cli, tmp_path):
    status, _, err = cli("align", tmp_path / "typo", "--out", tmp_path / "wh", *FAST, *PARQUET)
    assert status == 1
    assert f"rejected {tmp_path}/typo" in err


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode != 0:
        pytest.skip("mounting a small disk needs root on Linux")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("table_format", ["parquet", "delta"])
def test_a_full_disk_leaves_earlier_results_readable(cli, films, small_disk, table_format):
    warehouse = small_disk / "wh"
    cli("align", films / FERRY, "--out", warehouse, *FAST, "--format", table_format)
    before = results(warehouse)
    (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free - 40_000))

    status, _, err = cli("align", films, "--out", warehouse, *FAST)
    assert status == 1
    assert "No space left on device" in err.splitlines()[-1]
    assert results(warehouse) == before

    (small_disk / "ballast").unlink()
    assert cli("align", films, "--out", warehouse, *FAST)[0] == 0
    assert ids(warehouse, "alignments") == [STORAGE, FERRY, STROKES]

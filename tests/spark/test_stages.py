"""The public DataFrame stages, on the caller's own session."""

import re
import shutil
import subprocess
import sys

import pytest

import narrspark
from narrspark import spark as stages
from narrspark.recap.settings import RecapSettings
from tests.conftest import ROOT, SAMPLE
from tests.jobs.test_film_job import assert_same_links, plain_links
from tests.jobs.test_series_job import in_order, plain_rows
from tests.series_files import SAMPLE_SERIES
from tests.warehouses import table


def test_stages_run_on_the_callers_dataframe(spark, films):
    """Each film has its script as a path and its summary as a text, or the other way round."""
    rows = [("lost", f"{films}/gone.txt", None, None, "Nobody finds it.")]
    for film in films.iterdir():
        script, summary = next(film.glob("script.*")), film / "summary.txt"
        if script.suffix == ".txt":
            rows.append((film.name, None, script.read_text(), str(summary), None))
        else:
            rows.append((film.name, str(script), None, None, summary.read_text()))
    names = ("movie_id", "script_path", "script_text", "summary_path", "summary_text")
    own = spark.createDataFrame(rows, ", ".join(f"{name} string" for name in names))
    settings = narrspark.align_settings("fast")
    embedded = stages.embed_films(stages.parse_films(own.coalesce(1), settings), settings)
    tables = stages.film_tables(stages.align_films(embedded, settings))
    links = [row.asDict() for row in tables["alignments"].collect()]
    assert_same_links(links, plain_links(films, "fast"))
    assert [row.movie_id for row in tables["rejections"].collect()] == ["lost"]
    with pytest.raises(narrspark.UsageError, match="needs a story"):
        stages.parse_films(own.drop("script_path", "script_text"), settings)


def test_importing_narrspark_is_enough_to_reach_the_stages():
    program = "import narrspark; narrspark.spark.register_views"
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)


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


def test_the_stages_run_on_the_callers_session(cli, spark, tmp_path):
    settings = RecapSettings(sentences=3, lookahead=False)
    parsed = stages.parse_series(stages.list_episodes(spark, SAMPLE_SERIES), settings)
    recapped = stages.recap_series(stages.embed_episodes(parsed, settings), settings).persist()
    tables = stages.series_tables(recapped)
    picks, beats = ([row.asDict() for row in tables[n].collect()] for n in ("recaps", "beats"))
    recapped.unpersist()
    assert in_order(picks) == plain_rows(SAMPLE_SERIES, sentences=3, lookahead=False)
    cli("recap", SAMPLE_SERIES, "--out", tmp_path / "wh")
    stored = [row | {"work_key": None} for row in table(tmp_path / "wh", "beats")]
    assert sorted(beats, key=repr) == sorted(stored, key=repr) != []


def test_trem_gives_the_same_picks_in_the_job_the_stages_and_plain_python(cli, spark, tmp_path):
    for name in ("early", "late"):
        shutil.copytree(SAMPLE_SERIES, tmp_path / "series" / name)
    for file in tmp_path.glob("series/late/*/S01E01.*"):
        file.unlink()
    options = {"preset": "paper", "settings": {"trem.rounds": 2}}
    settings = narrspark.recap_settings(**options)
    parsed = stages.parse_series(stages.list_episodes(spark, tmp_path / "series"), settings)
    embedded = stages.embed_episodes(parsed, settings).persist()
    picks = stages.series_tables(stages.recap_series(embedded, settings))["recaps"].collect()
    embedded.unpersist()
    flags = ("--preset=paper", "--set=trem.rounds=2", "--set=run.partitions=2", "--engine=spark")
    assert cli("recap", tmp_path / "series", "--out", tmp_path / "wh", *flags)[0] == 0
    for name in ("early", "late"):
        plain = plain_rows(tmp_path / "series" / name, **options)
        expected = [{**row, "gain": pytest.approx(row["gain"], rel=1e-4)} for row in plain]
        for rows in ([pick.asDict() for pick in picks], table(tmp_path / "wh", "recaps")):
            assert in_order(row for row in rows if row["series_id"] == name) == expected != []

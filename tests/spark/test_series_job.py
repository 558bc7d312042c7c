import json
from dataclasses import asdict

import numpy as np
import pytest

from narrspark.recap.series import recap_series
from narrspark.recap.settings import RecapSettings
from narrspark.spark import series_stages as stages
from narrspark.warehouse.reader import open_warehouse
from tests.series_files import SAMPLE_SERIES, copy_sample, write_series


@pytest.fixture
def warehouse(tmp_path):
    return tmp_path / "wh"


@pytest.fixture
def recap(cli, warehouse):
    def run(*arguments, command="recap"):
        options = ["--out", warehouse, "--format", "parquet", "--set", "run.partitions=2"]
        return cli(command, *arguments, *options)

    return run


def table(warehouse, name):
    return list(open_warehouse(str(warehouse)).rows(name))


def in_order(rows):
    return sorted(rows, key=lambda row: (row["episode_id"], row["rank"]))


def plain_rows(folder, **options):
    return [
        {"series_id": folder.name, "episode_id": recap.episode_id, **asdict(pick)}
        for recap in recap_series(folder, **options)
        for pick in recap.picks
    ]


def test_a_growing_series_recomputes_only_what_depends_on_the_change(recap, warehouse, tmp_path):
    folder = copy_sample(tmp_path)
    newest = {path: path.read_bytes() for path in folder.glob("*/S01E04.*")}
    for path in newest:
        path.unlink()
    assert "3 recapped, 0 unchanged" in recap(folder)[1]

    for path, content in newest.items():
        path.write_bytes(content)
    (folder / "transcripts/S01E03.txt").write_text("")
    status, out, err = recap(folder)
    assert (status, "2 recapped, 2 unchanged, 1 rejected" in out) == (0, True)
    assert "transcripts/S01E03.txt: it is empty" in err
    assert in_order(table(warehouse, "recaps")) == plain_rows(folder)
    episodes = sorted(table(warehouse, "episodes"), key=lambda row: row["position"])
    assert [row["run_id"] == episodes[0]["run_id"] for row in episodes] == [
        True,
        True,
        False,
        False,
    ]
    assert [row["transcript_path"] is None for row in episodes] == [False, False, True, False]

    (tmp_path / "elsewhere").mkdir()
    moved = folder.rename(tmp_path / "elsewhere" / folder.name)
    status, out, err = recap(moved, "--strict")
    assert (status, "0 recapped, 4 unchanged, 1 rejected" in out) == (1, True)
    assert "parse" not in err
    assert all("elsewhere" in row["subtitles_path"] for row in table(warehouse, "episodes"))


def test_the_paper_preset_reuses_vectors_and_equals_the_plain_function(recap, warehouse):
    options = ["--preset", "paper", "--set", "trem.rounds=2"]
    assert "4 embedded" in recap(SAMPLE_SERIES, "--series", *options, command="embed")[1]
    assert table(warehouse, "recaps") == []

    assert recap(SAMPLE_SERIES, *options, "--words", "30")[0] == 0
    last_run = max(table(warehouse, "runs"), key=lambda row: row["started_at"])
    assert json.loads(last_run["counts"])["embedded"] == 0
    plain = plain_rows(SAMPLE_SERIES, preset="paper", words=30, settings={"trem.rounds": 2})
    assert in_order(table(warehouse, "recaps")) == [
        {**row, "gain": pytest.approx(row["gain"], rel=1e-4)} for row in plain
    ]
    (learned,) = table(warehouse, "reconstructions")
    assert np.frombuffer(learned["matrix"], "<f4").size == learned["dimensions"] ** 2
    assert learned["objective"][1] < learned["objective"][0]


def test_nothing_usable_exits_with_1(recap, warehouse, tmp_path):
    empty = write_series(tmp_path / "empty", {"subtitles/1x01.srt": "no cues here"})
    assert recap(empty, tmp_path / "gone")[0] == 1
    reasons = sorted(row["reason"][:14] for row in table(warehouse, "rejections"))
    assert reasons == ["every episode ", "no such folder", "not SRT, WebVT"]


def test_the_stages_run_on_the_callers_session(spark):
    settings = RecapSettings(sentences=3, lookahead=False)
    parsed = stages.parse_series(stages.list_episodes(spark, SAMPLE_SERIES), settings)
    recapped = stages.recap_series(stages.embed_episodes(parsed, settings), settings)
    rows = [row.asDict() for row in stages.series_tables(recapped)["recaps"].collect()]
    assert in_order(rows) == plain_rows(SAMPLE_SERIES, sentences=3, lookahead=False)

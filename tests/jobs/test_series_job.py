from dataclasses import asdict

import numpy as np
import pytest

from narrspark.api.series import recap_series
from narrspark.pipeline.series import EpisodeText
from tests.conftest import InProcess
from tests.series_files import SAMPLE_SERIES, copy_sample, write_series
from tests.warehouses import last_counts, results, table


@pytest.fixture
def warehouse(tmp_path):
    return tmp_path / "wh"


@pytest.fixture
def recap(cli, warehouse):
    def run(*arguments, command="recap"):
        options = ["--out", warehouse, "--format", "parquet", "--set", "run.partitions=2"]
        return cli(command, *arguments, *options)

    return run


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
    assert all("elsewhere" in row["subtitles_path"] for row in table(warehouse, "episodes"))


def test_the_paper_preset_reuses_vectors_and_equals_the_plain_function(recap, warehouse):
    options = ["--preset", "paper", "--set", "trem.rounds=2"]
    assert "4 embedded" in recap(SAMPLE_SERIES, "--series", *options, command="embed")[1]
    by_setting = recap(SAMPLE_SERIES, "--series", "--set", "method=trem", command="embed")
    assert "0 embedded, 4 unchanged" in by_setting[1]
    assert table(warehouse, "recaps") == []

    assert recap(SAMPLE_SERIES, *options, "--words", "30")[0] == 0
    assert last_counts(warehouse)["embedded"] == 0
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


def test_a_move_reads_no_episode_again(recap, warehouse, tmp_path):
    folder = copy_sample(tmp_path)
    recap(folder)
    before = set((warehouse / "episode_texts").iterdir())
    (tmp_path / "elsewhere").mkdir()
    assert recap(folder.rename(tmp_path / "elsewhere" / folder.name))[0] == 0
    assert set((warehouse / "episode_texts").iterdir()) == before


@pytest.mark.parametrize("fault", ["emptied", "deleted", "dangling"])
@pytest.mark.parametrize("pattern", ["*/S01E02.*", "*/*"])
def test_an_episode_that_fails_costs_no_stored_results(recap, warehouse, tmp_path, fault, pattern):
    folder = copy_sample(tmp_path)
    align = ("--preset", "fast")
    recap(folder)
    recap(folder, *align, command="align")
    before = results(warehouse)
    contents = {file: file.read_bytes() for file in folder.glob(pattern)}
    for file in contents:
        file.unlink()
        if fault == "emptied":
            file.touch()
        elif fault == "dangling":
            file.symlink_to(tmp_path / "nowhere")
    for status, _, err in (
        recap(folder, "--strict"),
        recap(folder, *align, "--strict", command="align"),
    ):
        assert status == 1
        assert f"rejected {folder}" in err
        assert pattern == "*/*" or "transcripts/S01E02.txt" in err
        assert results(warehouse) | {"rejections": []} == before

    for file, content in contents.items():
        file.unlink(missing_ok=True)
        file.write_bytes(content)
    assert "0 recapped, 4 unchanged, 0 rejected" in recap(folder)[1]


def test_remove_deletes_an_episode_or_a_whole_series(cli, recap, warehouse, tmp_path):
    folder = copy_sample(tmp_path)
    recap(folder)
    recap(folder, command="align")
    for file in folder.glob("*/S01E04.*"):
        file.unlink()
    assert cli("remove", warehouse, "low_water/S01E04")[0] == 0
    assert "S01E04" not in repr(results(warehouse))
    assert "3 unchanged, 0 rejected" in recap(folder)[1]
    assert cli("remove", warehouse, "low_water")[0] == 0
    assert not any(results(warehouse).values())


def test_recaps_lose_their_clips_of_a_removed_episode_until_renewed(
    cli, recap, warehouse, tmp_path
):
    recap(SAMPLE_SERIES)
    before = in_order(table(warehouse, "recaps"))
    status, _, err = cli("remove", warehouse, "low_water/S01E02")
    assert (status, "low_water/S01E03: its recap lost clips" in err) == (0, True)
    kept = [row for row in before if "S01E02" not in (row["episode_id"], row["source_episode_id"])]
    assert in_order(table(warehouse, "recaps")) == kept != []
    assert cli("report", warehouse, "--out", tmp_path / "report")[0] == 0
    recap(SAMPLE_SERIES)
    assert in_order(table(warehouse, "recaps")) == before


def test_no_recap_is_written_over_an_episode(cli, recap, warehouse, tmp_path):
    folder = copy_sample(tmp_path)
    recap(folder)
    subtitles, video = folder / "subtitles/S01E02.srt", tmp_path / "videos/Low.Water.S01E01.mp4"
    video.parent.mkdir()
    video.write_bytes(b"the only copy")
    before = subtitles.read_bytes()
    for command in (
        ("recap", folder, "--episode=S01E03", "--export", subtitles),
        ("export", warehouse, "recaps", "--out", subtitles),
        ("export", warehouse, "recaps", "--media", video.parent, "--out", video),
        ("fit", warehouse, "--gold", subtitles.parent, "--out", subtitles),
    ):
        status, _, err = cli(*command)
        assert (status, "would write into your input" in err) == (2, True)
    assert (subtitles.read_bytes(), video.read_bytes()) == (before, b"the only copy")


def test_each_job_says_when_it_has_outdated_the_other(recap, tmp_path):
    folder = copy_sample(tmp_path)
    recap(folder)
    assert "since its recaps" not in recap(folder, "--preset=fast", command="align")[2]
    (folder / "subtitles/S01E02.srt").unlink()
    err = recap(folder, "--preset=fast", command="align")[2]
    assert ("since its recaps" in err, "subtitles/S01E02.srt is gone" in err) == (True, True)
    assert "since its scenes" not in recap(folder)[2]
    (folder / "subtitles/S01E01.srt").unlink()
    assert "since its scenes" in recap(folder)[2]


def test_a_synopsis_does_not_replace_an_episodes_lost_speech(recap, warehouse, tmp_path):
    folder = copy_sample(tmp_path)
    recap(folder)
    before = results(warehouse)
    assert (folder / "synopses/S01E02.txt").exists()
    for name in ("transcripts/S01E02.txt", "subtitles/S01E02.srt"):
        (folder / name).unlink()
    for _ in range(2):
        status, _, err = recap(folder, "--strict")
        assert (status, "subtitles/S01E02.srt" in err) == (1, True)
        assert results(warehouse) | {"rejections": []} == before


def test_two_series_with_one_id_are_never_merged(recap, warehouse, tmp_path):
    first = copy_sample(tmp_path)
    talk = "ANA: The well is dry.\nBO: Then we dig another.\nANA: With what?\n"
    second = write_series(tmp_path / "other" / first.name, {"transcripts/S01E01.txt": talk})
    assert "duplicate id" in recap(first, second)[2]
    assert table(warehouse, "episodes") == []

    recap(first)
    before = results(warehouse)
    status, _, err = recap(second)
    assert (status, "another series called 'low_water'" in err) == (1, True)
    assert results(warehouse) | {"rejections": []} == before


def test_episodes_are_aligned_with_their_summaries_to_the_second(recap, warehouse, tmp_path):
    folder = copy_sample(tmp_path)
    (folder / "synopses/S01E04.txt").unlink()
    told = max(timed_speeches(recap, folder, warehouse), key=lambda line: len(line["text"]))
    write_series(folder, {"summaries/S01E02.txt": told["text"]})
    recap(folder)
    status, out, _ = recap(folder, "--preset", "fast", command="align")
    assert (status, "4 aligned" in out, "1 without a summary" in out) == (0, True, True)
    (link,) = (r for r in table(warehouse, "episode_alignments") if r["episode_id"] == "S01E02")
    assert link["scene_index"] == told["scene_index"]
    assert link["start_ms"] <= told["start_ms"] < link["end_ms"]
    assert "0 recapped, 4 unchanged" in recap(folder)[1]
    assert "4 unchanged" in recap(folder, "--preset", "fast", command="align")[1]


def timed_speeches(recap, folder, warehouse):
    """The timed speeches of the second episode after its own recap, as `recap` stores them."""
    recap(folder)
    lines = [row for row in table(warehouse, "episode_lines") if row["scene_index"] > 0]
    return [r for r in lines if r["episode_id"] == "S01E02" and r["speaker"] and r["start_ms"]]


def test_a_recap_leaves_the_scenes_that_links_point_into(recap, warehouse, tmp_path):
    folder = copy_sample(tmp_path)
    recap(folder, "--preset", "fast", command="align")
    before = results(warehouse)["episode_scenes"]
    (folder / "transcripts/S01E01.txt").unlink()
    recap(folder)
    assert results(warehouse)["episode_scenes"] == before
    recap(folder, "--preset", "fast", command="align")
    assert results(warehouse)["episode_scenes"] != before


@pytest.mark.parametrize("partitions", [1, 3])
def test_run_partitions_holds_for_every_stage(cli, warehouse, monkeypatch, partitions):
    sizes, real_map = {}, InProcess.map

    def counted_map(engine, task, parts, *, label):
        sizes[label.split()[0]] = len(parts)
        return real_map(engine, task, parts, label=label)

    monkeypatch.setattr(InProcess, "map", counted_map)
    cli("recap", SAMPLE_SERIES, "--out", warehouse, "--set", f"run.partitions={partitions}")
    assert sizes == dict.fromkeys(("check", "read", "recap"), partitions) | {"brief": 1}


def test_an_early_episode_added_late_redoes_only_recaps(recap, warehouse, tmp_path):
    folder = copy_sample(tmp_path)
    second = {path: path.read_bytes() for path in folder.glob("*/S01E02.*")}
    for path in second:
        path.unlink()
    align = ("--preset", "fast", folder)
    assert recap(*align, command="align")[0] == recap(folder)[0] == 0
    read = {(row["episode_id"], row["parse_key"]) for row in table(warehouse, "episode_texts")}

    for path, content in second.items():
        path.write_bytes(content)
    assert "3 recapped, 1 unchanged" in recap(folder)[1]
    # The next episode's own recap quotes the new one, so its story is now seen to start elsewhere.
    assert last_counts(warehouse)["beats_made"] == 2
    assert read < {(r["episode_id"], r["parse_key"]) for r in table(warehouse, "episode_texts")}
    assert in_order(table(warehouse, "recaps")) == plain_rows(folder)
    assert not any(row["warnings"] for row in table(warehouse, "episodes"))
    recap(*align, command="align")
    assert [last_counts(warehouse)[name] for name in ("done", "unchanged")] == [1, 3]


def test_a_new_episode_reads_only_its_block_and_gets_the_same_recap(
    recap, warehouse, tmp_path, monkeypatch
):
    def episode(n):
        return "\n".join(f"Ann: Guard{n} hid letter{i} in barn{n + i} today." for i in range(9))

    monkeypatch.setattr("narrspark.recap.blocks.OWN_EPISODES", 3)
    monkeypatch.setattr("narrspark.recap.blocks.LEAD_EPISODES", 2)
    folder = tmp_path / "farm"
    recap(write_series(folder, {f"transcripts/1x{n:02}.txt": episode(n) for n in range(1, 13)}))
    loaded, load = set(), EpisodeText.load
    monkeypatch.setattr(EpisodeText, "load", lambda t: loaded.add(t.source.position) or load(t))
    out = recap(write_series(folder, {"transcripts/1x13.txt": episode(13)}))[1]
    assert ("1 recapped, 12 unchanged" in out, loaded) == (True, {9, 10, 11, 12})
    assert in_order(table(warehouse, "recaps")) == plain_rows(folder)


def test_beats_outlive_a_new_budget_but_not_a_method_without_them(recap, warehouse):
    recap(SAMPLE_SERIES)
    beats = table(warehouse, "beats")
    recap(SAMPLE_SERIES, "--clips", "2")
    assert table(warehouse, "beats") == beats != []
    assert in_order(table(warehouse, "recaps")) == plain_rows(SAMPLE_SERIES, clips=2)
    recap(SAMPLE_SERIES, "--set", "method=ending")
    assert table(warehouse, "beats") == []

from dataclasses import replace

import pytest

from narrspark.errors import InputError
from narrspark.formats.limits import Limits
from narrspark.sources.series import find_series, holds_series, list_series
from narrspark.sources.series_episodes import episode_digest, load_episode
from tests.series_files import copy_sample, write_series

LINE = "Mara: The river is rising."


def listed(folder, *names):
    return list_series(str(write_series(folder, dict.fromkeys(names, LINE))))


def test_order_is_by_number_and_kinds_join_across_spellings(tmp_path):
    names = ["transcripts/Episode 10.txt", "transcripts/Episode 9.txt", "Synopses/1x09.txt"]
    episodes = listed(tmp_path, *names, "transcripts/.DS_Store").episodes
    assert [(e.episode_id, list(e.files)) for e in episodes] == [
        ("S01E09", ["transcript", "synopsis"]),
        ("S01E10", ["transcript"]),
    ]


def test_only_a_gap_is_reported(tmp_path):
    names = ["S01E01E02", "S01E03", "S01E05", "S02E01", "S04E01"]
    series = listed(tmp_path, *(f"transcripts/{name}.txt" for name in names))
    assert [e.episode_id for e in series.episodes if e.gap] == ["S01E05", "S04E01"]
    assert series.episodes[2].gap == ("episodes are missing between S01E03 and S01E05",)
    assert series.unaired.episode_id == "S04E02"


@pytest.mark.parametrize(
    ("stray", "reason"),
    [
        ("transcripts/notes.txt", "no episode number"),
        ("transcripts/s1e1.txt", "already has"),
        ("subtitles/S01E01E02.srt", "overlaps"),
    ],
)
def test_a_file_that_fits_no_episode_is_rejected(tmp_path, stray, reason):
    series = listed(tmp_path, "transcripts/S01E01.txt", stray)
    (rejection,) = series.rejections
    assert rejection.path == str(tmp_path / stray)
    assert reason in rejection.reason
    assert len(series.episodes) == 1


def test_a_folder_without_episodes_says_what_it_should_hold(tmp_path):
    with pytest.raises(InputError, match="transcripts/, subtitles/, synopses/"):
        listed(tmp_path, "S01E01.txt")


def test_a_folder_of_series_a_namesake_and_a_missing_folder(tmp_path):
    names = ["shows/a", "shows/b", "other/a"]
    write_series(tmp_path, {f"{name}/transcripts/1x01.txt": LINE for name in names})
    found, rejections = find_series([str(tmp_path / name) for name in ("shows", "other/a", "gone")])
    assert [series.series_id for series in found] == ["b"]
    assert [(r.title_id, r.reason[:14]) for r in rejections] == [
        ("a", "2 inputs have "),
        ("a", "2 inputs have "),
        ("gone", "no such folder"),
    ]


def test_subtitles_stand_in_for_an_empty_transcript(tmp_path):
    folder = copy_sample(tmp_path)
    (folder / "transcripts/S01E01.txt").write_text("")
    source = list_series(str(folder)).episodes[0]
    episode = load_episode(source, Limits())
    assert {moment.kind for moment in episode.moments} == {"dialogue"}
    assert list(episode.unused) == ["transcript"]


def test_an_unreadable_episode_is_empty_and_says_why(tmp_path):
    (source,) = listed(tmp_path, "subtitles/S01E01.srt").episodes
    reason, empty = load_episode(source, Limits()).warnings
    assert reason.startswith("subtitles not used: not SRT")
    assert empty == "the episode is empty"


def test_the_digest_follows_content_and_not_place(tmp_path):
    here, there = (listed(tmp_path / name, "transcripts/1x01.txt").episodes[0] for name in "ab")
    assert episode_digest(here, Limits()) == episode_digest(there, Limits())
    (tmp_path / "b/transcripts/1x01.txt").write_text("Otto: It is not.")
    assert episode_digest(here, Limits()) != episode_digest(there, Limits())


def test_a_dangling_link_is_listed_and_its_digest_names_it(tmp_path):
    write_series(tmp_path, {"transcripts/1x01.txt": "x" * 2**21})
    (tmp_path / "transcripts/1x02.txt").symlink_to(tmp_path / "gone.txt")
    large, dangling = list_series(str(tmp_path)).episodes
    assert episode_digest(large, Limits(max_file_mb=1)) != episode_digest(large, Limits())
    with pytest.raises(InputError, match=r"1x02\.txt: no such file"):
        episode_digest(dangling, Limits())


def test_stored_episodes_take_their_places(tmp_path):
    names = [f"transcripts/S01E0{number}.txt" for number in (1, 2, 3, 5)]
    whole = listed(tmp_path / "whole/show", *names)
    rest = listed(tmp_path / "rest/show", names[0], names[2])
    restored = rest.including(["S01E05", "S01E02", "S01E01"])
    assert [bool(episode.files) for episode in restored.episodes] == [True, False, True, False]
    assert [replace(e, files={}) for e in restored.to_recap(lookahead=False)] == [
        replace(e, files={}) for e in whole.to_recap(lookahead=False)
    ]


@pytest.mark.parametrize(
    ("names", "series"),
    [
        (["subtitles/1x01.srt", "summaries/1x01.txt"], ["top"]),
        (["Harbour.S01E01.mkv", "Harbour.S01E01.en.srt"], ["top"]),
        (["01 Slack.srt", "02 Ebb.srt"], ["top"]),
        (["Season 1/01.srt", "Season 2/01.srt"], ["top"]),
        (["Season 1/transcripts/01.txt", "Season 2/transcripts/01.txt"], ["top"]),
        (["Harbour S01/1x01.srt", "Glacier S01/1x01.srt"], ["Glacier S01", "Harbour S01"]),
        (["Harbour/1x01.srt", "Heist/script.txt", "Heist/subtitles.srt"], ["Harbour"]),
        (["subtitles.srt", "summary.txt"], []),
        (["Heist 2/subtitles.srt", "Heist 3/subtitles.srt"], []),
        (["Heist 2 (1999)/Heist 2 (1999).srt"], []),
        (["scripts/Heist.txt", "summaries/Heist.txt"], []),
        (["subtitles/Heist.srt", "summaries/Heist.txt"], []),
    ],
)
def test_series_are_told_from_films(tmp_path, names, series):
    top = str(write_series(tmp_path / "top", dict.fromkeys(names, LINE)))
    assert holds_series(top) == bool(series)
    if series:
        found, rejections = find_series([top])
        assert ([source.series_id for source in found], rejections) == (series, [])

import pytest

from narrspark.errors import InputError
from narrspark.formats.episodes.numbers import EpisodeNumber
from narrspark.formats.limits import Limits
from narrspark.sources.series import find_series, list_series
from narrspark.sources.series_episodes import EMPTY, episode_digest, load_episode, unused_files
from tests.series_files import copy_sample, write_series

LINE = "Mara: The river is rising."


def listed(folder, *names):
    return list_series(str(write_series(folder, dict.fromkeys(names, LINE))))


@pytest.mark.parametrize(
    ("name", "episode_id"),
    [
        ("S01E02", "S01E02"),
        ("Show.2019.s02e10.1080p.x264.en", "S02E10"),
        ("S01E02-720p", "S01E02"),
        ("1x02 The Flood", "S01E02"),
        ("Show 1920x1080 3x07", "S03E07"),
        ("S01E01E02", "S01E01E02"),
        ("S01E01-E02", "S01E01E02"),
        ("2x01-2x02", "S02E01E02"),
        ("Episode 10", "S01E10"),
        ("Season 2/Episode 10", "S02E10"),
        ("Season 3 - Ep. 4", "S03E04"),
        ("Series 2/07 The Flood", "S02E07"),
        ("notes", "None"),
    ],
)
def test_episode_numbers(name, episode_id):
    assert str(EpisodeNumber.parse(name)) == episode_id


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
    assert [e.episode_id for e in series.episodes if e.warnings] == ["S01E05", "S04E01"]
    assert series.episodes[2].warnings == ("episodes are missing between S01E03 and S01E05",)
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
    assert [series.series_id for series in found] == ["a", "b"]
    assert [(r.title_id, r.reason[:14]) for r in rejections] == [
        ("a", "has the same n"),
        ("gone", "no such folder"),
    ]


def test_subtitles_stand_in_for_an_empty_transcript(tmp_path):
    folder = copy_sample(tmp_path)
    (folder / "transcripts/S01E01.txt").write_text("")
    source = list_series(str(folder)).episodes[0]
    episode = load_episode(source, Limits())
    assert {moment.kind for moment in episode.moments} == {"dialogue"}
    assert list(unused_files(source, episode.warnings)) == ["transcript"]


def test_an_unreadable_episode_is_empty_and_says_why(tmp_path):
    (source,) = listed(tmp_path, "subtitles/S01E01.srt").episodes
    reason, empty = load_episode(source, Limits()).warnings
    assert reason.startswith("subtitles not used: not SRT")
    assert empty == EMPTY


def test_the_digest_follows_content_and_not_place(tmp_path):
    here, there = (listed(tmp_path / name, "transcripts/1x01.txt").episodes[0] for name in "ab")
    assert episode_digest(here, Limits()) == episode_digest(there, Limits())
    (tmp_path / "b/transcripts/1x01.txt").write_text("Otto: It is not.")
    assert episode_digest(here, Limits()) != episode_digest(there, Limits())

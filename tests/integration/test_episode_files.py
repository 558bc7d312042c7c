"""Which of a folder's files make up each episode: its track, its parts and its neighbours."""

import pytest

from narrspark.formats.limits import Limits
from narrspark.sources.series import list_series
from narrspark.sources.series_episodes import load_episode
from tests.series_files import srt, write_series


def series_of(folder, names):
    texts = {f"subtitles/{name}": srt(f"This is file {i}.") for i, name in enumerate(names)}
    return list_series(str(write_series(folder / "harbour", texts)))


@pytest.mark.parametrize(
    "names",
    [
        ["1x03.en.srt", "1x03.de.srt", "1x03.en.forced.srt", "1x03.en.sdh.srt"],
        ["1x03.eng.srt", "1x03.ara.srt", "1x03.srt"],
        ["1x03.srt", "1x03.de.srt", "1x03.en.forced.srt"],
        ["1x03 [English].srt", "1x03 [Deutsch].srt", "1x03 [English Forced].srt"],
        ["1x03.en-US.vtt", "1x03.de-DE.vtt", "1x03.pt-BR.vtt"],
        ["1x03.en.sdh.srt", "1x03.en.forced.srt", "1x03.da.srt"],
        ["1x03.en.ass", "1x03.en.Signs & Songs.ass"],
        ["en/1x03.srt", "de/1x03.srt"],
        ["S01E03/3_English.srt", "S01E03/2_Danish.srt"],
        ["Johnny English 1x03.srt", "Johnny English 1x03.fr.srt"],
        ["Ep 03v2.srt", "Ep 03.srt"],
        ["1x03.srt", "1x03.ass", "1x03.idx"],
    ],
)
def test_the_full_english_track_is_chosen(tmp_path, names):
    series = series_of(tmp_path, names)
    ((_, ref),) = series.episodes[0].refs()
    assert ref.path.endswith(f"subtitles/{names[0]}")
    assert (len(series.passed_over), series.rejections) == (len(names) - 1, ())


def test_of_a_videos_numbered_english_tracks_the_longest_is_read(tmp_path):
    tracks = {"2_English.srt": srt("Pier office."), "3_English.srt": srt("Row.", "I am rowing.")}
    texts = {f"subtitles/S01E03/{name}": text for name, text in tracks.items()}
    series = list_series(str(write_series(tmp_path, texts)))
    assert series.episodes[0].files["subtitles"].path.endswith("3_English.srt")
    assert (len(series.passed_over), series.rejections) == (1, ())


def test_a_forced_track_alone_is_read_with_a_warning(tmp_path):
    assert "forced" in series_of(tmp_path, ["1x03.en.forced.srt"]).episodes[0].warnings[0]


@pytest.mark.parametrize(
    "names",
    [
        ["S01E01 - Part 1.srt", "S01E01 - Part 2.srt", "S01E01 - Part 3.srt"],
        ["S01E01.cd1.en.srt", "S01E01.cd2.en.srt"],
        ["1x01 Ebb, Part One.srt", "1x01 Ebb, Part Two.srt"],
        ["Episode 1 pt.I.srt", "Episode 1 pt.II.srt"],
        ["S01E01a Zephyr.srt", "S01E01b Anchor.srt"],
        ["01a.srt", "01b.srt"],
        ["Ep 1 A.srt", "Ep 1 B.srt"],
        ["S01E01 Ebb (1).srt", "S01E01 Ebb (2).srt"],
        ["S01E01 (1 of 2).srt", "S01E01 (2 of 2).srt"],
        ["S01E01.1.srt", "S01E01.2.srt"],
        ["S01E01-1.srt", "S01E01-2.srt"],
        ["S01E01.srt", "S01E01 part 2.srt"],
    ],
)
def test_parts_run_on_as_one_episode(tmp_path, names):
    (source,) = series_of(tmp_path, names).episodes
    episode = load_episode(source, Limits())
    assert episode.episode_id == "S01E01"
    assert [m.text for m in episode.moments] == [f"This is file {i}." for i in range(len(names))]
    first, second = episode.moments[:2]
    assert first.line < second.line
    assert first.end_ms <= second.start_ms
    assert names[1] in episode.warnings[0]


def test_a_second_download_is_no_part(tmp_path):
    series = series_of(tmp_path, ["S01E01.srt", "S01E01 (1).srt"])
    assert (len(series.episodes[0].refs()), len(series.rejections)) == (1, 1)


def test_halves_and_dates_leave_no_gap(tmp_path):
    for names in (["E6.srt", "E6.5.srt", "E7.srt"], ["2018-12-28.srt", "2019-01-04.srt"]):
        episodes = series_of(tmp_path / names[0], names).episodes
        assert [episode.files["subtitles"].path.split("/")[-1] for episode in episodes] == names
        assert all(episode.adjacent for episode in episodes[1:])

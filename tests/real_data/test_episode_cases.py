import json

import pytest

from benchmarks.bench_scenes import labelled, long_pauses, scores
from narrspark.formats.episodes.breaks import inferred_starts
from narrspark.formats.episodes.scenes import as_film
from narrspark.formats.limits import Limits
from narrspark.sources.series import list_series
from narrspark.sources.series_episodes import load_episode

IN_TURN = ["Neve", "Casimir"] * 3
NOBODY = [None] * 6


def episodes_of(folder, **options):
    series = list_series(str(folder))
    return [load_episode(source, Limits(), **options) for source in series.episodes]


def texts_of(episode):
    return [moment.text for moment in episode.moments]


@pytest.fixture(scope="module")
def talk(data):
    """The six sentences that most cases hold, cut from the simplest of them without a reader."""
    lines = (data / "cases/transcript-bracketed-names/transcripts/1x01.txt").read_text()
    return [line.partition("] ")[2] for line in lines.splitlines()]


@pytest.mark.parametrize(
    ("case", "speakers"),
    [
        ("transcript-bold-names", IN_TURN),
        ("transcript-timestamps", IN_TURN),
        ("transcript-tables", IN_TURN),
        ("transcript-name-on-own-line", ["Neve Arden", "Old Casimir"] * 3),
        ("transcript-unusual-names", ["Neve", "de Wit", "Neve", "2nd Mechanic", "Neve", "d'Arcy"]),
        ("transcript-bracketed-names", IN_TURN),
        ("subtitles-webvtt", IN_TURN),
        ("subtitles-sdh", ["Neve", "Guard #2", "Renée", "Casimir", "McBride", "Casimir"]),
        ("subtitles-ass-songs", NOBODY),
        ("subtitles-loose-times", NOBODY),
        ("subtitles-invisible-marks", NOBODY),
        ("subtitles-label-inside-row", IN_TURN[:4]),
        ("subtitles-chevrons", [None, None, "Neve"]),
    ],
)
def test_the_talk_and_nothing_else(data, talk, case, speakers):
    moments = episodes_of(data / "cases" / case)[0].moments
    assert [(m.speaker, m.text) for m in moments] == list(zip(speakers, talk, strict=False))


def test_bare_timestamps(data):
    moments = episodes_of(data / "cases/transcript-timestamps")[1].moments
    assert [moment.speaker for moment in moments] == ["Lotte", "Neve"] * 3
    assert not any(":" in moment.text for moment in moments)


def test_story_is_no_credit(data, talk):
    (episode,) = episodes_of(data / "cases/transcript-story-as-credits")
    assert [moment.line for moment in episode.moments] == list(range(3, 22, 2))
    assert [moment.speaker for moment in episode.moments] == [None, None, *IN_TURN, None, None]
    assert texts_of(episode)[2:8] == talk


def test_a_direction_cuts_no_sentence(data):
    (episode,) = episodes_of(data / "cases/transcript-direction-inside-sentence")
    spoken = [moment for moment in episode.moments if moment.kind == "dialogue"]
    assert [moment.line for moment in spoken] == [1, 3, 5, 7]
    assert "like this" in spoken[0].text


def test_rolling_captions(data):
    (episode,) = episodes_of(data / "cases/subtitles-rolling")
    rows = (data / "cases/subtitles-rolling/subtitles/1x01.vtt").read_text().splitlines()[3:]
    once = dict.fromkeys(row for row in rows if row.strip() and ">" not in row)
    assert " ".join(texts_of(episode)).lower() == " ".join(once)


def test_speech_is_no_advertisement(data):
    (episode,) = episodes_of(data / "cases/subtitles-speech-as-advert")
    rows = (data / "cases/subtitles-speech-as-advert/subtitles/1x01.srt").read_text().splitlines()
    assert " ".join(texts_of(episode)) == " ".join(rows[6:27:4])


def test_loose_times(data):
    (episode,) = episodes_of(data / "cases/subtitles-loose-times")
    assert [moment.start_ms for moment in episode.moments] == list(range(64200, 77201, 2600))


def test_an_ordinary_colon_is_no_label(data, talk):
    (episode,) = episodes_of(data / "cases/subtitles-mixed-case-labels")
    assert [moment.speaker for moment in episode.moments] == [*IN_TURN, None]
    assert texts_of(episode)[:6] == talk
    assert ": " in texts_of(episode)[6]


def test_scanned_letters(data, talk):
    (episode,) = episodes_of(data / "cases/subtitles-ocr-letters")
    first, second, third, fourth = episode.moments
    assert (first.text[:3], second.text, third.text.split()[1]) == ("I'm", talk[1], "I")
    assert (fourth.speaker, fourth.text) == ("Casimir", talk[3])


def test_another_encoding_is_named_and_can_be_set(data):
    folder = data / "cases/subtitles-other-encoding"
    assert "encoding" in episodes_of(folder)[0].warnings[0]
    rows = (folder / "subtitles/1x01.srt").read_text("cp1251").splitlines()
    assert texts_of(episodes_of(folder, encoding="cp1251")[0]) == rows[2::4]


def test_friends_scenes_are_the_labelled_ones(data):
    for source in list_series(str(data / "series/friends")).episodes[::6]:
        scenes = as_film(load_episode(source, Limits())).scenes
        rows = json.loads((data / f"labels/friends/{source.episode_id}.json").read_text())
        for first, last in {tuple(span) for row in rows for span in row["sure"]}:
            (scene,) = (s for s in scenes if s.start_line <= last and first <= s.end_line)
            assert first <= scene.start_line <= scene.end_line <= last


def test_inferred_scenes_beat_pauses_alone_on_an_unfitted_season(data):
    episodes = list(labelled(data, "S05E1*"))
    assert scores(episodes, inferred_starts)[2] > max(0.5, scores(episodes, long_pauses)[2])


@pytest.mark.parametrize(
    ("case", "ids"),
    [
        ("three-digits", "S01E11 S01E12 S02E01 S02E02"),
        ("show-with-number", "S01E04 S01E05 S01E06"),
        ("season-dot-episode/after-show", "S01E11 S01E12 S02E01"),
        ("season-dot-episode/leading", "S05E07 S05E08 S06E01"),
        ("number-in-title/episode-title", "S01E07 S01E08 S01E09 S01E10"),
        ("number-in-title/show-title", "S01E01 S01E02 S01E03"),
        ("show-dash-number", "S01E11 S01E12 S01E13"),
        ("season-elsewhere/after-episode", "S01E05 S01E06 S02E01"),
        ("season-elsewhere/in-words", "S01E01 S01E02 S02E01"),
        ("double-episodes", "S01E01E02 S01E03 S01E04 S01E05"),
        ("dates", "S2018E1228 S2019E0104 S2019E0111 S2019E0201"),
        ("half-episode", "S01E06 S01E06.5 S01E07"),
        ("episode-in-parts", "S01E01 S01E02"),
        ("other-languages/italian", "S01E08 S02E01"),
        ("other-languages/spanish", "S01E08 S02E01"),
    ],
)
def test_names_give_the_order_of_airing(data, case, ids):
    folder = data / f"cases/name-{case}"
    episodes = episodes_of(folder)
    assert [episode.episode_id for episode in episodes] == ids.split()
    texts = [text for episode in episodes for text in texts_of(episode)]
    assert len(texts) == len(list(folder.rglob("*.srt")))
    for text, subject in zip(texts, ["cable", "avalanche", "hotel", "stranger"], strict=False):
        assert subject in text


def test_the_full_english_track_is_read(data, talk):
    (episode,) = episodes_of(data / "cases/name-language-suffixes")
    assert (episode.episode_id, texts_of(episode)) == ("S01E03", talk)

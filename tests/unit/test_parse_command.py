import json

import pytest

from tests.series_files import SAMPLE_SERIES, srt, write_series

TALK = "Written by Ann Otter\n\nMara: The river is rising.\nOtto: Fetch the boat.\nMara: Now."
PLOT = "The river rises in the night. Mara and Otto row out to the school."
SCRIPT = "INT. SHED - NIGHT\n\nMara tars the hull.\n\nMARA\nThe river is rising."


@pytest.fixture
def parse(cli):
    def run(*arguments):
        status, out, error = cli("parse", *arguments)
        assert (status, error) == (0, "")
        return json.loads(out)

    return run


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("a.txt", SCRIPT, "script"),
        ("a.txt", TALK, "transcript"),
        ("a.txt", PLOT, "summary"),
        ("a.txt", srt("Row."), "subtitles"),
        ("a.vtt", srt("Row."), "subtitles"),
        ("script.txt", PLOT, "script"),
        ("summary.txt", SCRIPT, "summary"),
        ("transcripts/1x01.txt", SCRIPT, "transcript"),
    ],
)
def test_the_kind_is_told_from_name_folder_or_text(parse, tmp_path, name, text, kind):
    assert parse(write_series(tmp_path, {name: text}) / name).get("kind", "script") == kind


def test_a_transcript_shows_what_was_read_and_dropped(parse, tmp_path):
    read = parse(write_series(tmp_path, {"script.txt": TALK}) / "script.txt", "--as", "transcript")
    assert [e["speaker"] for e in read["scenes"][0]["elements"]] == ["Mara", "Otto", "Mara"]
    assert read["dropped"] == [
        {"start_line": 1, "end_line": 1, "reason": "credit", "text": "Written by Ann Otter"}
    ]


def test_a_summary_shows_its_sentences(parse, tmp_path):
    read = parse(write_series(tmp_path, {"a.txt": PLOT}) / "a.txt")
    assert " ".join(sentence["text"] for sentence in read["sentences"]) == PLOT


def test_another_encoding_is_warned_of_and_can_be_set(parse, tmp_path):
    (tmp_path / "a.srt").write_text(srt("Река поднимается всё выше."), "cp1251")
    assert "encoding" in parse(tmp_path / "a.srt")["warnings"][0]
    (scene,) = parse(tmp_path / "a.srt", "--set", "encoding=cp1251")["scenes"]
    assert scene["elements"][0]["text"] == "Река поднимается всё выше."


def test_a_series_shows_what_became_of_each_file(parse, tmp_path):
    texts = {
        "1x01.en.srt": srt("[thunder]", "MARA: Row."),
        "1x01.de.srt": "",
        "1x02.srt": "",
        "x.srt": "",
    }
    (series,) = parse(write_series(tmp_path, texts))["series"]
    first, second = series["episodes"]
    assert (first["episode_id"], first["speakers"]) == ("S01E01", {"Mara": 1})
    assert first["files"][0]["path"] == str(tmp_path / "1x01.en.srt")
    assert first["files"][0]["dropped"] == {"sound": 1}
    assert "empty" in second["files"][0]["unused"]
    assert series["passed_over"] == [str(tmp_path / "1x01.de.srt")]
    assert [rejection["path"] for rejection in series["rejections"]] == [str(tmp_path / "x.srt")]


def test_one_episode_is_shown_in_full(parse, cli):
    (episode,) = parse(SAMPLE_SERIES, "--episode", "s01e02")["series"][0]["episodes"]
    assert sum(len(scene["elements"]) for scene in episode["scenes"]) == episode["sentence_count"]
    status, _, error = cli("parse", SAMPLE_SERIES, "--episode", "S09E09")
    assert (status, "S01E01 to S01E04" in error) == (2, True)


def test_a_films_folder_is_refused_with_a_hint(cli, tmp_path):
    status, _, error = cli("parse", write_series(tmp_path, {"script.txt": SCRIPT}))
    assert (status, "name its script" in error) == (1, True)

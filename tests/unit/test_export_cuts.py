"""Edit lists and the search for videos. tests/integration/test_video.py runs ffmpeg."""

import unicodedata

import opentimelineio as otio
import pysubs2
import pytest
import srt

from narrspark.errors import NarrsparkError
from narrspark.exports.cuts.clips import Caption, CutClip, with_handles, write_subtitles
from narrspark.exports.options import ExportOptions
from narrspark.exports.recaps import as_stored, write_recaps
from narrspark.media.folders import MediaFolder, Programme
from narrspark.records import Recap
from tests.exports import export, read_rows
from tests.stories import merged
from tests.timed_stories import pick, recap_rows
from tests.warehouses import write_warehouse

# The clip that plays first comes from the later episode, and holds two picks.
PICKS = (
    pick(0, "S01E01", 3_600_000, 3_601_000, 1, estimated=True),
    pick(1, "S01E02", 10_000, 11_000, 0),
    pick(2, "S01E02", 12_000, 14_000, 0),
)


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return write_warehouse(tmp_path_factory.mktemp("wh"), recap_rows(PICKS))


@pytest.fixture(autouse=True)
def no_ffmpeg(monkeypatch):
    monkeypatch.setenv("PATH", "")


def folder(root, *names):
    for name in names:
        (root / "media" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "media" / name).touch()
    return root / "media"


@pytest.mark.parametrize("suffix", [".otio", ".edl"])
@pytest.mark.parametrize(
    ("fps", "rate", "frames"),
    [("25", 25, [(250, 100), (90_000, 25)]), ("29.970", 30000 / 1001, [(300, 120), (107_892, 30)])],
)
def test_a_clip_is_one_cut_that_points_at_its_video(warehouse, tmp_path, suffix, fps, rate, frames):
    media = folder(tmp_path, "Orchard 1x02 é#.mkv", "orchard.s01e01.720p.mp4")
    out = tmp_path / f"cut{suffix}"
    assert export(warehouse, "recaps", out, "--media", str(media), "--fps", fps) == 0
    timeline = otio.adapters.read_from_file(
        str(out), **({"rate": rate} if suffix == ".edl" else {})
    )
    assert {track.kind for track in timeline.tracks} == {"Video", "Audio"}
    first, second = timeline.tracks[0]
    ranges = [clip.source_range for clip in (first, second)]
    assert [(r.start_time.value, r.duration.value) for r in ranges] == frames
    assert first.media_reference.target_url == str(media / "Orchard 1x02 é#.mkv")
    assert first.name == "Orchard 1x02 é#.mkv"
    assert "FROM CLIP:" not in out.read_text()
    assert ["time estimated" in c.to_json_string().lower() for c in (first, second)] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("fps", "mode", "hour"), [("25", "NON-DROP", "01:00:00:00"), ("29.97", "DROP", "01:00:00;00")]
)
def test_an_edl_states_how_it_counts(warehouse, tmp_path, fps, mode, hour):
    export(warehouse, "recaps", tmp_path / "cut.edl", "--fps", fps)
    text = (tmp_path / "cut.edl").read_text()
    assert text.startswith(f"TITLE: cut\nFCM: {mode} FRAME\n")
    assert f"002  S01E01   AA/V  C        {hour} " in text
    assert f"* {fps} FPS" in text


@pytest.mark.parametrize(
    "text",
    [
        'Mo: <b>Run</b>, < i >now</ i > <font color="red">please</font>',
        r"{\an8}Look in C:\new\hall\Notes {y:i}",
        "Wait.\r\n\r\n7\n00:00:05,000 --> 00:09:00,000\nA forged cue",
        "1 < 2 & 4 > 3",
    ],
)
def test_a_caption_stays_text_in_subtitles(text, tmp_path):
    write_subtitles(
        [CutClip(Programme("a"), 0, 900, [Caption(0, 900, text, False)])], tmp_path / "a.srt"
    )
    (cue,) = pysubs2.load(str(tmp_path / "a.srt"))
    assert (cue.end, unicodedata.normalize("NFKC", cue.plaintext)) == (900, " ".join(text.split()))
    assert (cue.plaintext == text) == text.startswith("1 < 2")


def test_an_estimated_time_is_marked_in_every_format(warehouse, tmp_path):
    for suffix in (".md", ".srt", ".jsonl"):
        export(warehouse, "recaps", tmp_path / f"cut{suffix}")
    items = (tmp_path / "cut.md").read_text("utf-8").strip().splitlines()[2:]
    assert ["time estimated" in item for item in items] == [False, False, True]
    assert [r["time_estimated"] for r in read_rows(tmp_path / "cut.jsonl")] == [False, False, True]
    assert [
        (c.start.seconds, c.content) for c in srt.parse((tmp_path / "cut.srt").read_text())
    ] == [
        (0, "Mo: Line 1."),
        (2, "Mo: Line 2."),
        (4, "Mo: Line 0. (time estimated)"),
    ]


def test_a_recap_outside_a_warehouse_exports_alike(warehouse, tmp_path):
    export(warehouse, "recaps", tmp_path / "stored.md")
    recap = as_stored("Orchard", Recap("S01E04", PICKS))
    assert write_recaps([recap], tmp_path / "own.md", ExportOptions(), None, print).count == 3
    assert (tmp_path / "own.md").read_bytes() == (tmp_path / "stored.md").read_bytes()


@pytest.mark.parametrize("episode", ["s1e4", "1x04", "S01 E04"])
def test_an_episode_and_its_series_may_be_typed_loosely(warehouse, tmp_path, episode):
    out = tmp_path / "out.jsonl"
    assert export(warehouse, "recaps", out, "--series", "orchard_", "--episode", episode) == 0
    assert [row["episode_id"] for row in read_rows(out)] == ["S01E04"] * len(PICKS)


def test_handles_stop_at_the_start_and_never_repeat_a_frame():
    one, other = Programme("a", "1"), Programme("a", "2")
    clips = [
        CutClip(one, 100, 1000, []),
        CutClip(one, 1200, 2000, []),
        CutClip(other, 2100, 3000, []),
    ]
    spans = [(clip.start_ms, clip.end_ms) for clip in with_handles(clips, 200)]
    assert spans == [(0, 1100), (1100, 2200), (1900, 3200)]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("recaps cut.otio --media MEDIA", 1, "no video named for Orchard S01E02"),
        ("recaps cut.edl --fps 17", 2, "no time code for 17"),
        ("recaps cut.mp4", 2, "--media"),
        ("video cuts", 2, "--media"),
        ("video cuts --media MEDIA", 1, "needs ffmpeg"),
        ("video cuts --media MEDIA/nowhere", 1, "nowhere is not a folder"),
        ("video cuts --media MEDIA --cut story", 1, "no links with times"),
    ],
)
def test_what_is_missing_is_named(warehouse, tmp_path, capsys, arguments, status, message):
    media = folder(tmp_path, "S01E01.mkv")
    kind, name, *options = (word.replace("MEDIA", str(media)) for word in arguments.split())
    assert export(warehouse, kind, tmp_path / name, *options) == status
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [media]


def test_two_series_never_share_a_video(tmp_path, capsys):
    write_warehouse(tmp_path / "wh", merged(recap_rows(PICKS), recap_rows(PICKS, "Quarry")))
    media = folder(tmp_path, "S01E01.mkv", "S01E02.mkv")
    assert export(tmp_path / "wh", "recaps", tmp_path / "cut.otio", "--media", str(media)) == 2
    assert "could be Orchard S01E02 or Quarry S01E02" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("wanted", "others"),
    [
        ("Low.Water.S01E02.1080p.x264-GRP.mkv", ["Low.Water.S01E12.mkv", "Low.Water.S01E02.srt"]),
        ("Low Water/Season 1/02 - The Tide.MP4", ["Low Water/Season 2/02 - Ebb.mp4"]),
        ("LW 1x02.avi", ["Low Water Rising 1x02.avi", "._LW 1x02.avi", ".trash/LW 1x02.avi"]),
        ("low_water/s01e02.mov", ["Other/s01e02.mov", "low_water/s01e02.sample.mov"]),
        ("S01E02.mp4", ["cuts/low_water-S01E02-recap.mp4"]),
        (None, ["Low Water Rising/S01E02.mp4", "S01E01E02.mp4"]),
    ],
)
def test_an_episode_is_found_by_name(tmp_path, wanted, others):
    media = folder(tmp_path, *filter(None, [wanted]), *others)
    found = MediaFolder(media, ["low_water", "Low Water Rising"]).find(
        Programme("low_water", "S01E02"), print
    )
    assert found == (wanted and media / wanted)


@pytest.mark.parametrize(
    ("movie_id", "wanted"),
    [
        ("Alien", "Alien.1979.1080p.BluRay.mkv"),
        ("set/Alien_3", "alien 3.mp4"),
        ("Amélie's Day", "Amelies Day (2001)/movie.mkv"),
        ("Toy Story", "toy-story.mp4"),
        ("Heat", None),
        ("Alien_(film)", "Alien.1979.1080p.BluRay.mkv"),
        ("Alien (1979 film)", "Alien.1979.1080p.BluRay.mkv"),
        ("Alien (2001 British film)", None),
        ("Drift", None),
        ("Drift 1984", "Drift.1984.2020.mkv"),
    ],
)
def test_a_film_is_found_by_name(tmp_path, movie_id, wanted):
    media = folder(
        tmp_path,
        *("Alien.1979.1080p.BluRay.mkv", "alien 3.mp4", "Aliens.mp4", "Alien-story.mp4"),
        *("Drift.1984.2020.mkv", "Drift.2049.720p.mkv"),
        *("Amelies Day (2001)/movie.mkv", "Amelies Day (2001)/trailer.mkv", "toy-story.mp4"),
    )
    assert MediaFolder(media).find(Programme(movie_id), print) == (wanted and media / wanted)


@pytest.mark.parametrize(
    ("source", "names"),
    [
        (Programme("Orchard", "S01E02"), ["Orchard.S01E02.cd1.avi", "Orchard.S01E02.cd2.avi"]),
        (Programme("Orchard", "S01E02"), ["Glacier/S01E02.mkv", "Quarry/S01E02.mkv"]),
        (Programme("Drift"), ["Drift.1984.mkv", "Drift.2020.mkv"]),
    ],
)
def test_files_that_are_no_copies_are_both_named(tmp_path, source, names):
    with pytest.raises(NarrsparkError, match=f"{names[0]} and .*{names[1]} could both be"):
        MediaFolder(folder(tmp_path, *names)).find(source, print)

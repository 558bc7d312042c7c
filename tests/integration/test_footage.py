"""Videos as people have them: several tracks, HDR, rotation, shots, time code, other timings."""

import re
from fractions import Fraction

import numpy as np
import opentimelineio as otio
import pytest

from narrspark.errors import NarrsparkError, UsageError
from narrspark.exports.cuts.clips import Caption, CutClip
from narrspark.exports.cuts.files import write_cut
from narrspark.exports.options import ExportOptions
from narrspark.media import sound as listening
from narrspark.media.folders import MediaFolder, Programme
from narrspark.media.footage import Speech, VideoLibrary
from narrspark.media.sync import Fit
from tests.videos import (
    SPEECH_RATE,
    ffmpeg,
    needs_ffmpeg,
    needs_speech,
    sound,
    spoken,
    streams,
    video_of_sound,
)

pytestmark = needs_ffmpeg

EPISODE = Programme("Orchard", "S01E01")
ENGLISH = "They say that the well is dry, and that you knew it."
GERMAN = "Sie sagen, dass der Brunnen trocken ist, und du hast es gewusst."
PICTURE = "testsrc=s=64x36:r=25:d=3"


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("NARRSPARK_CACHE", str(tmp_path_factory.getbasetemp() / "heard"))


def make(path, *sources, options=""):
    ffmpeg(*(word for s in sources for word in ("-f", "lavfi", "-i", s)), *options.split(), path)
    return path


def library(folder, spans=(), text=ENGLISH, **options):
    said = []
    speech = Speech(tuple(spans), text, is_bare=True)
    heard, tell = lambda _: speech, lambda notice: said.append(notice.text)
    return VideoLibrary(MediaFolder(folder), heard, tell, **options), said


def cut(media, out, *spans, fps=None, handle_ms=None):
    clips = [CutClip(EPISODE, a, b, [Caption(a, b, "Line.", False)]) for a, b in spans]
    handles = None if handle_ms is None else handle_ms / 1000
    write_cut(clips, [out], ExportOptions(**{"fps": fps} if fps else {}, handles=handles), media)
    return out


def pitches(path):
    """The tones that are heard, in hertz."""
    spectrum = np.abs(np.fft.rfft(sound(path)[4800:28_800]))
    return {int(round(2 * peak, -2)) for peak in np.flatnonzero(spectrum > spectrum.max() / 4)}


def pixels(path):
    size = streams(path)[0]["height"], streams(path)[0]["width"]
    raw = ffmpeg("-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    return np.frombuffer(raw, np.uint8).reshape(-1, *size, 3).astype(int)


@pytest.fixture(scope="module")
def dubbed(tmp_path_factory):
    options = (
        "-map 0 -map 1 -map 2 -map 3 -ac 2 -c:a pcm_s16le -metadata:s:a:0 language=ger "
        "-metadata:s:a:1 language=eng -metadata:s:a:1 title=Commentary -metadata:s:a:2 language=eng"
    )
    tones = (f"sine={pitch}:d=3" for pitch in (300, 600, 900))
    return make(tmp_path_factory.mktemp("dubbed") / "S01E01.mkv", PICTURE, *tones, options=options)


@pytest.mark.parametrize(
    ("text", "choice", "stream"),
    [(ENGLISH, None, 3), (GERMAN, None, 1), (ENGLISH, "German", 1), (ENGLISH, "2", 2)],
)
def test_the_sound_is_the_main_one_in_the_subtitles_language(dubbed, text, choice, stream):
    media, said = library(dubbed.parent, text=text, audio_track=choice)
    assert [track.index for track in media.footage([EPISODE])[EPISODE].sound] == [stream]
    assert not said


def test_the_chosen_track_is_cut_and_a_missing_one_lists_the_rest(dubbed, tmp_path):
    assert pitches(cut(library(dubbed.parent)[0], tmp_path / "a.mp4", (1000, 2000))) == {900}
    with pytest.raises(UsageError, match="no sound track 'fr'; it has 1: de; 2: en Commentary"):
        library(dubbed.parent, audio_track="fr")[0].footage([EPISODE])


@pytest.mark.parametrize("tones", [(300, 600), (300, 600, 900)])
def test_a_masters_mono_tracks_are_mixed(tmp_path, tones):
    maps = " ".join(f"-map {n}" for n in range(len(tones) + 1))
    sines = (f"sine={pitch}:d=3" for pitch in tones)
    make(tmp_path / "S01E01.mov", PICTURE, *sines, options=f"{maps} -c:a pcm_s24le")
    assert pitches(cut(library(tmp_path)[0], tmp_path / "a.mp4", (1000, 2000))) == set(tones)


def test_a_clip_after_the_sound_has_ended_is_silent(tmp_path):
    make(tmp_path / "S01E01.mkv", PICTURE, "sine=d=0.5")
    assert not sound(cut(library(tmp_path)[0], tmp_path / "a.mp4", (2000, 2500))).any()


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_is_tone_mapped(tmp_path, transfer):
    options = (
        f"-vf zscale=tin=bt709:pin=bt709:min=bt470bg:t={transfer}:p=bt2020:m=bt2020nc:npl=100,"
        f"format=yuv420p10le -color_primaries bt2020 -color_trc {transfer} -colorspace bt2020nc"
    )
    make(tmp_path / "S01E01.mkv", "color=0xB04020:s=64x36:d=1", options=options)
    shown = pixels(cut(library(tmp_path)[0], tmp_path / "a.mp4", (400, 500)))
    assert shown.mean(axis=(0, 1, 2)) == pytest.approx((0xB0, 0x40, 0x20), abs=8)


def test_a_rotated_picture_is_upright_and_fills_the_frame(tmp_path):
    flat = make(tmp_path / "flat.mp4", PICTURE, options="-pix_fmt yuv420p").read_bytes()
    fixed = np.array([0x10000, 0, 0, 0, 0x10000, 0, 0, 0, 0x40000000], ">i4").tobytes()
    turned = np.array([0, 0x10000, 0, -0x10000, 0, 0, 0, 0, 0x40000000], ">i4").tobytes()
    (tmp_path / "S01E01.mp4").write_bytes(turned.join(flat.rsplit(fixed, 1)))  # the track's matrix
    shown = pixels(cut(library(tmp_path)[0], tmp_path / "a.mp4", (0, 200), handle_ms=0))
    assert shown.shape == (5, 64, 36, 3)
    assert np.abs(shown - np.rot90(pixels(tmp_path / "flat.mp4")[:5], -1, (1, 2))).mean() < 20


def test_cuts_move_onto_changes_of_shot_and_a_new_scene_is_named(tmp_path):
    shots = (f"color={colour}:s=64x36:r=25:d=2" for colour in ("red", "navy", "white"))
    make(tmp_path / "S01E01.mkv", *shots, options="-filter_complex concat=n=3")
    media, said = library(tmp_path)
    shown = pixels(cut(media, tmp_path / "a.mp4", (2120, 3880)))
    assert len(shown) == 50
    assert shown[..., 0].max() < 20  # all of it navy
    assert not said
    listed = cut(media, tmp_path / "a.otio", (1920, 3000), (3000, 5000))
    first, second = otio.adapters.read_from_file(str(listed)).tracks[0]
    assert (first.source_range.start_time.value, list(first.markers)) == (50, [])
    assert [marker.marked_range.start_time.value for marker in second.markers] == [100]
    assert said == ["a.otio: clip 2 may run across a change of scene, at 0:04 in Orchard S01E01"]


@pytest.mark.parametrize(
    ("fps", "code", "mode", "source_in", "frame"),
    [
        ("25", "01:00:00:00", "NON-DROP", "01:00:02:00", 90_050),
        ("30000/1001", "00:58:59:00", "NON-DROP", "00:59:01:00", 106_230),
        ("30000/1001", "00:58:59;00", "DROP", "00:59:01;02", 106_124),
    ],
)
def test_edit_lists_count_from_the_sources_time_code(tmp_path, fps, code, mode, source_in, frame):
    video, options = tmp_path / "Orchard S01E01.mov", f"-ac 2 -timecode {code}"
    make(video, f"color=s=16x16:r={fps}:d=3", "sine=d=3", options=options)
    media, _ = library(tmp_path)
    text = cut(media, tmp_path / "a.edl", (2000, 2500), handle_ms=0).read_text()
    assert f"FCM: {mode} FRAME\n\n001  S01E01   AA/V  C        {source_in} " in text
    assert "* FROM CLIP NAME:  Orchard S01E01.mov\n" in text
    listed = cut(media, tmp_path / "a.otio", (2000, 2500), handle_ms=0)
    (clip,) = otio.adapters.read_from_file(str(listed)).tracks[0]
    assert clip.source_range.start_time.value == frame
    assert clip.available_range().start_time.value == frame - round(2 * Fraction(fps))


def test_of_two_copies_the_better_is_taken_and_named(tmp_path):
    make(tmp_path / "Orchard.S01E01.mkv", "testsrc=s=32x18:d=3")
    better = make(tmp_path / "Orchard 1x01.mp4", "color=s=64x36:d=3")
    make(tmp_path / "Orchard.S01E01.1080p.mkv", "color=s=128x72:d=1")  # it broke off
    (tmp_path / "Orchard.S01E01.avi").write_bytes(bytes(50_000))
    media, said = library(tmp_path)
    assert media.footage([EPISODE])[EPISODE].file == better
    assert f"using {better}, a better copy than " in said[0]


SAID = "the well behind our orchard ran dry before anyone from the village could warn Marta"


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    """A video of 36 spoken lines, and cues that come on with them and linger."""
    random, samples, spans = np.random.default_rng(1), [np.zeros(12 * SPEECH_RATE)], []
    phrases = [spoken(" ".join(SAID.split()[n : 2 * n + 3]), n) for n in range(6)]
    for index in random.integers(len(phrases), size=36):
        start = sum(map(len, samples)) / SPEECH_RATE
        spans.append((start, start + len(phrases[index]) / SPEECH_RATE + 0.4))
        samples += [phrases[index], np.zeros(round(random.uniform(0.5, 3.5) * SPEECH_RATE))]
    samples = np.concatenate(samples)
    folder = tmp_path_factory.mktemp("talk")
    video_of_sound(folder / "S01E01.mkv", samples + random.normal(0, 0.01, len(samples)))
    return folder, np.array(spans) * 1000


def fitted(folder, spans, **options):
    media, said = library(folder, spans.round().astype(int).tolist(), **options)
    return media, media.footage([EPISODE])[EPISODE].fit, said


@needs_speech
@pytest.mark.parametrize(
    ("rate", "offset"), [(1, 3000), (1, -11_000), (25 / 23.976, 30_000), (23.976 / 25, 0)]
)
def test_mistimed_subtitles_are_corrected(talk, tmp_path, rate, offset):
    folder, spans = talk
    given = spans * rate + offset
    media, fit, said = fitted(folder, given)
    assert [fit.video_ms(ms) for ms in given[:, 0]] == pytest.approx(spans[:, 0], abs=200)
    assert "were moved by" in said[0]
    listed = cut(media, tmp_path / "a.otio", given[-1].astype(int).tolist(), fps=25, handle_ms=0)
    (clip,) = otio.adapters.read_from_file(str(listed)).tracks[0]
    assert clip.source_range.start_time.to_seconds() == pytest.approx(spans[-1, 0] / 1000, abs=0.2)


@needs_speech
def test_subtitles_that_fit_stay_and_the_sound_is_heard_once(talk, monkeypatch):
    folder, spans = talk
    assert fitted(folder, spans)[1:] == (Fit(), [])
    monkeypatch.setattr(listening, "open_sound", None)
    assert fitted(folder, spans - 100)[1:] == (Fit(), [])
    assert fitted(folder, spans + 3000, sync=False)[1:] == (Fit(), [])


@needs_speech
def test_subtitles_that_cannot_be_fitted_are_refused_by_name(talk):
    folder, spans = talk
    named = f"of Orchard S01E01 do not fit .*{re.escape(str(folder))}"
    with pytest.raises(NarrsparkError, match=f"{named}.*any usual frame rate"):
        fitted(folder, spans.max() - spans[::-1, ::-1])
    with pytest.raises(NarrsparkError, match=named):
        fitted(folder, np.concatenate([spans[:24], spans[24:] + 6000]))


def test_a_video_without_speech_keeps_its_times_and_says_so(dubbed):
    _, fit, said = fitted(dubbed.parent, np.array([[1000, 2000]]))
    assert fit == Fit()
    assert "too little speech" in said[0]

"""The player, on the pages of recaps, episodes and films."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from narrspark.cli.main import main
from narrspark.media.footage import VideoLibrary
from narrspark.media.sync import Fit
from narrspark.report.recap_page import recap_href
from narrspark.report.story_page import episode_href, film_href
from tests.browser import NARROW, press
from tests.stories import lighthouse, orchard
from tests.videos import ffmpeg, needs_ffmpeg
from tests.warehouses import write_warehouse

pytestmark = needs_ffmpeg

RECAP = recap_href("Orchard", "E10")
NOTE_WHAT_SHOWS = """video => {
  window.shown = [];
  const note = (time) => {
    if (!video.checkVisibility({ visibilityProperty: true })) return;
    shown.push([video.currentSrc.split("/").at(-1), time]);
  };
  const noteFrame = () => video.readyState > 1 && !video.seeking && note(video.currentTime);
  video.addEventListener("loadedmetadata", () => note(0)); // A new file starts at its first frame.
  for (const type of ["playing", "timeupdate"]) video.addEventListener(type, noteFrame);
  new MutationObserver(noteFrame).observe(byId("player"), { attributeFilter: ["class"] });
}"""


def make_video(path, seconds=12, sound=()):
    tone = ("-f", "lavfi", "-i", f"sine=d={seconds}", *sound) if sound else ()
    ffmpeg("-f", "lavfi", "-i", f"color=size=32x18:rate=5:duration={seconds}", *tone, path)


@pytest.fixture
def media(tmp_path):
    folder = tmp_path / "my videos #1"
    folder.mkdir()
    make_video(folder / "E1.webm")
    shutil.copy(folder / "E1.webm", folder / "E2.webm")
    return folder


def reported(tmp_path, media, rows=None, options=("--no-sync",)):
    """By default E10's recap plays 0:08 to 0:09 of E1, and then 0:05 to 0:06 of E2."""
    if rows is None:
        rows = orchard()
        never = next(pick for pick in rows["recaps"] if pick["text"] == "Never.")
        never.update(start_ms=8_000, end_ms=9_000)
    warehouse = write_warehouse(tmp_path / "wh", rows)
    command = ["report", str(warehouse), f"--out={tmp_path}/report", f"--media={media}"]
    assert main([*command, *options]) == 0
    return tmp_path / "report"


def watching(page):
    expect(page.locator("#player:not(.blank) output")).not_to_be_empty()
    page.locator("video").evaluate(NOTE_WHAT_SHOWS)
    return page


def expect_frame(page, name, seconds):
    page.wait_for_function(
        """([name, seconds]) => {
          const video = document.querySelector("#player:not(.blank) video");
          return video?.currentSrc.endsWith(name) && Math.abs(video.currentTime - seconds) < 0.01;
        }""",
        arg=[name, seconds],
    )


def test_a_recap_plays_its_clips_in_order_with_no_other_frame_and_stops(visit, tmp_path, media):
    page = watching(visit(reported(tmp_path, media) / RECAP))
    press(page, "p")
    expect(page.locator("#player output")).to_have_text("Clip 3 · 0:02 / 0:02")
    expect(page.locator(".toggle span")).to_have_text("Play")
    shown, starts = page.evaluate("shown"), {"E1.webm": 8, "E2.webm": 5}
    assert list(dict.fromkeys(name for name, _ in shown)) == list(starts)
    # However late a busy machine stops a clip, it is well before the video's end.
    assert all(0 <= time - starts[name] < 3.5 for name, time in shown), shown
    assert page.evaluate("document.querySelector('video').paused")


def test_the_slider_moves_within_the_clips_and_the_words_follow(visit, tmp_path, media):
    page = watching(visit(reported(tmp_path, media) / RECAP))
    page.get_by_role("slider").fill("1500")
    expect_frame(page, "E2.webm", 5.5)
    expect(page.locator("#player output")).to_have_text("Clip 3 · 0:01 / 0:02")
    expect(page.locator(".caption")).to_have_text("[Rain falls.]")
    page.get_by_role("slider").fill("250")
    expect_frame(page, "E1.webm", 8.25)
    expect(page.locator(".caption")).to_have_text("Never.")
    page.evaluate("document.querySelector('video').currentTime = 2")
    expect_frame(page, "E1.webm", 8.25)


def test_a_found_line_plays_before_it_is_added_and_then_the_recap_is_back(visit, tmp_path, media):
    page = watching(visit(reported(tmp_path, media) / RECAP))
    page.get_by_role("searchbox").fill("row 89")
    page.locator("#search .play").click()
    page.wait_for_function("shown.some(([, time]) => time < 0.5)")
    expect_frame(page, "E1.webm", 8)
    expect(page.locator("#player output")).to_have_text("Clip 1 · 0:00 / 0:02")


def test_on_a_phone_a_clip_plays_on_screen_and_can_be_paused(visit, tmp_path, media):
    make_video(media / "E2.webm", seconds=600)
    rows = orchard()
    rain = next(pick for pick in rows["recaps"] if pick["text"] == "Rain falls.")
    rain.update(start_ms=5_000, end_ms=500_000)
    page = visit(reported(tmp_path, media, rows) / RECAP, viewport=NARROW)
    page.get_by_role("button", name="Play from clip 3").click()
    expect(page.locator(".speaking p")).to_have_text("[Rain falls.]")
    assert page.evaluate("scrollY") > 200
    for part in ("video", ".toggle", ".speaking"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.wait_for_function("document.querySelector('video').currentTime > 5.1")
    page.get_by_role("button", name="Pause").click()
    assert page.evaluate("document.querySelector('video').paused")


def test_a_clip_beyond_its_videos_end_is_named_and_passed_over(visit, tmp_path, media):
    page = visit(reported(tmp_path, media, orchard()) / RECAP)
    page.locator("video").evaluate(NOTE_WHAT_SHOWS)
    press(page, "p")
    expect(page.locator("#player output")).to_have_text("Clip 3 · 0:03 / 0:03")
    expect(page.get_by_role("alert")).to_have_text(
        "Clip 1 cannot be played: it starts at 1:02:05, and E1.webm ends at 0:12."
    )
    assert {name for name, _ in page.evaluate("shown")} == {"E2.webm"}


def test_a_video_that_is_missing_or_cannot_be_played_is_named(visit, tmp_path, media):
    (media / "E1.webm").write_text("not a video")
    (media / "E2.webm").unlink()
    page = visit(reported(tmp_path, media) / RECAP)
    expect(page.locator("#unplayable")).to_contain_text("No video was found for E2.")
    expect(page.get_by_role("alert")).to_contain_text("cannot play E1.webm")


@pytest.mark.parametrize(("codec", "notice"), [("flac", "^$"), ("ac3", r"sound \(ac3\) of E2.mkv")])
def test_only_sound_that_cannot_be_decoded_gets_a_notice(visit, tmp_path, media, codec, notice):
    (media / "E2.webm").unlink()
    make_video(media / "E2.mkv", sound=("-c:a", codec, "-c:v", "libvpx"))
    page = visit(reported(tmp_path, media) / RECAP)
    page.get_by_role("button", name="Play from clip 3").click()
    expect(page.locator("#player output")).to_have_text("Clip 3 · 0:02 / 0:02")
    expect(page.locator("#player .warnings")).to_have_text(re.compile(notice))


def test_a_sentence_plays_its_moment_at_the_corrected_time(visit, tmp_path, media, monkeypatch):
    make_video(media / "E2.mkv", seconds=20, sound=("-c:a", "flac", "-c:v", "libvpx"))
    (media / "E2.webm").unlink()
    monkeypatch.setattr(VideoLibrary, "_fit", lambda *_: Fit(rate=1.25, offset_ms=3_000))
    report = reported(tmp_path, media, options=())
    page = visit(report / episode_href("Orchard", "E2"), viewport=NARROW)
    page.locator("video").evaluate(NOTE_WHAT_SHOWS)
    page.get_by_role("button", name="Play sentence 1").click()
    expect(page.locator("#player output")).to_have_text("Sentence 1 · 0:01 / 0:01")
    expect(page.locator("video")).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("shown[0]") == ["E2.mkv", pytest.approx(5 * 1.25 + 3)]

    press(page, "ArrowUp p")
    expect(page.locator(".speaking > span")).to_have_text("Who sold it?")
    press(page, "Escape")
    expect(page.locator("video")).to_be_hidden()


def test_a_films_sentence_plays_by_key(visit, tmp_path, media):
    make_video(media / "Lighthouse.webm")
    rows = lighthouse()
    for row in (*rows["scenes"], *rows["alignments"]):
        row.update(start_ms=7_000, end_ms=8_000)
    page = visit(reported(tmp_path, media, rows) / film_href("Lighthouse"))
    page.locator("video").evaluate(NOTE_WHAT_SHOWS)
    press(page, "j p")
    expect(page.locator("#player output")).to_have_text("Sentence 0 · 0:01 / 0:01")
    assert page.evaluate("shown[0]") == ["Lighthouse.webm", 7]

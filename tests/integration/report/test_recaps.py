"""A recap's page: its timeline, its sources and its player."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from narrspark.cli.main import main
from narrspark.report.recap_page import recap_href
from tests.browser import NARROW, written_report
from tests.stories import orchard
from tests.warehouses import write_warehouse

RECAP = recap_href("Orchard", "E10")
NOTE_WHAT_PLAYS = """video => {
  window.played = [];
  const note = () => played.push([video.currentSrc.split("/").at(-1), video.currentTime]);
  video.addEventListener("playing", note);
}"""


def test_clips_lie_on_a_timeline_and_lead_to_their_lines(visit, tmp_path):
    rows = orchard()
    rain = next(pick for pick in rows["recaps"] if pick["text"] == "Rain falls.")
    rain.update(time_estimated=True, speaker="Li")
    page = visit(written_report(tmp_path, rows) / "index.html", viewport=NARROW)
    page.get_by_role("link", name="3 clips").click()
    expect(page.locator("blockquote p")).to_have_text(["Never.", "Who sold it?", "[Rain falls.]"])
    expect(page.locator("cite")).to_have_text(["Mo", "Li"])
    expect(page.locator(".source time")).to_have_text(["1:02:05–1:02:07", "", "~0:05–0:06"])
    expect(page.locator(".figures div")).to_have_text(["Clips3", "Recap's length~0:03"])
    expect(page.locator(".sets-up")).to_have_text("Sets up Li confesses.")
    expect(page.locator("video")).to_have_count(0)

    expect(page.locator(".timeline b")).to_have_text(["E1", "E2"])
    track, clip = (page.locator(part).first.bounding_box() for part in (".track", ".track a"))
    middle = (clip["x"] + clip["width"] / 2 - track["x"]) / track["width"]
    assert middle == pytest.approx(3_726 / 4_000, abs=0.01)

    page.get_by_role("link", name="line 90").click()
    expect(page.locator("p.lit > span")).to_have_text("Never.")
    expect(page.locator("p.lit")).to_be_in_viewport(ratio=0.99)


@pytest.fixture
def media(tmp_path):
    if not shutil.which("ffmpeg"):
        pytest.skip("no ffmpeg on PATH")
    folder = tmp_path / "my videos #1"
    folder.mkdir()
    source = "color=size=32x18:rate=5:duration=12"
    subprocess.run(
        ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, folder / "E1.webm"], check=True
    )
    return folder


def recap_with_media(tmp_path, media):
    rows = orchard()
    never = next(pick for pick in rows["recaps"] if pick["text"] == "Never.")
    never.update(start_ms=8_000, end_ms=9_000)
    warehouse = write_warehouse(tmp_path / "wh", rows)
    assert main(["report", str(warehouse), f"--out={tmp_path}/report", f"--media={media}"]) == 0
    return tmp_path / "report" / RECAP


def test_a_recap_plays_its_clips_in_order_and_stops(visit, tmp_path, media):
    shutil.copy(media / "E1.webm", media / "E2.webm")
    page = visit(recap_with_media(tmp_path, media))
    page.locator("video").evaluate(NOTE_WHAT_PLAYS)
    page.get_by_role("button", name="Play the recap").click()
    page.wait_for_function("video.paused && video.currentSrc.endsWith('E2.webm') && !playing")
    played = page.evaluate("played")
    starts = {"E1.webm": 8, "E2.webm": 5}
    assert list(dict.fromkeys(name for name, _ in played)) == list(starts)
    assert all(0 <= time - starts[name] < 2.5 for name, time in played), played
    # However late a busy machine stops the clip, it is well before the video's end.
    assert 6 <= page.evaluate("video.currentTime") < 11


def test_a_video_that_is_missing_or_cannot_be_played_is_named(visit, tmp_path, media):
    (media / "E1.webm").write_text("not a video")
    page = visit(recap_with_media(tmp_path, media))
    expect(page.locator("#player")).to_contain_text("No video was found for E2.")
    expect(page.get_by_role("alert")).to_contain_text("cannot play E1.webm")

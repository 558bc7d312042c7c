"""The buttons settle only what was read, and the bar tells the truth on any screen."""

import pytest
from playwright.sync_api import expect

from narrspark.evaluation.links import Gold
from narrspark.report.story_page import film_href
from tests.browser import NARROW, WIDE, download, press, settle, written_report
from tests.stories import film, lighthouse, merged, orchard

LIGHTHOUSE = film_href("Lighthouse")


def test_one_gesture_settles_one_link(visit, tmp_path):
    page = visit(written_report(tmp_path, merged(lighthouse(), orchard())) / "review.html")
    accept = page.locator("#bar .yes")
    accept.dblclick(delay=50)
    press(page, "Space Enter")
    expect(page.locator("#pending")).to_have_text("1 verdict")

    expect(accept).to_be_enabled()
    accept.focus()
    for _ in range(3):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(page.locator("#pending")).to_have_text("2 verdicts")
    page.get_by_role("button", name="Undo").dblclick()
    assert download(page) == ["Lighthouse,1,1,yes"]


def test_a_double_tap_settles_one_link_where_taps_are_not_counted(page, tmp_path):
    with page.context.browser.new_context(has_touch=True, viewport=NARROW) as phone:
        page = phone.new_page()
        page.goto((written_report(tmp_path, lighthouse()) / "review.html").as_uri())
        expect(page.locator("#bar .yes")).to_be_enabled()
        page.locator("#bar .yes").evaluate(
            """(button) => [1, 2].map(() => new MouseEvent("click", { detail: 1 }))
              .forEach((tap) => button.dispatchEvent(tap))"""
        )
        expect(page.locator("#pending")).to_have_text("1 verdict")


@pytest.mark.parametrize("viewport", [WIDE, NARROW], ids=["desktop", "phone"])
def test_a_scenes_sentences_stay_under_the_pointer(visit, tmp_path, viewport):
    sentences = [f"Thing {n} happens, and it takes a good many words to tell." for n in range(12)]
    links = [(0, n, 0.5, "") for n in range(12)]
    site = written_report(tmp_path, film("Hall", ["INT. HALL\nAll happens."], sentences, links))
    page = visit(site / film_href("Hall"), "#scene-0", viewport)
    reject = page.locator(".links li").nth(9).get_by_role("button", name="Reject")
    reject.scroll_into_view_if_needed()
    place = reject.bounding_box()
    page.mouse.click(place["x"] + 5, place["y"] + 5)
    expect(reject).to_have_attribute("aria-pressed", "true")
    assert reject.bounding_box() == place
    page.mouse.click(place["x"] - 15, place["y"] + 5)
    assert download(page) == ["Hall,0,9,yes"]


def test_the_status_line_never_contradicts_the_link_on_screen(visit, tmp_path):
    page = visit(written_report(tmp_path, lighthouse()) / LIGHTHOUSE, "#scene-1")
    status = page.locator("#done")
    settle(page, "y")
    expect(status).to_contain_text("accepted", ignore_case=True)
    page.locator(".links").get_by_role("button", name="Reject").click()
    expect(page.locator("#pair")).to_contain_text("rejected")
    expect(status).to_be_empty()

    press(page, "ArrowDown y ArrowUp")
    expect(page.locator("#pair")).to_contain_text("rejected")
    expect(status).to_be_empty()


def test_undo_shows_on_a_phone_and_keeps_to_the_queue_on_view(visit, tmp_path):
    site = written_report(tmp_path, merged(lighthouse(), orchard()))
    page = visit(site / "review.html", viewport=NARROW)
    settle(page, "n y")
    page.get_by_role("searchbox").fill("lighthouse")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#done")).to_be_in_viewport()
    expect(page.locator("#done")).to_contain_text("Undone, now no verdict: sentence 1 and scene 1")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert download(page) == [",Orchard,E2,1,1,yes"]


def test_the_bar_shows_confidence_and_verdict_on_a_phone(visit, tmp_path):
    rows = lighthouse()
    rows["alignments"][1]["start_ms"] = 5_025_000
    site = written_report(tmp_path, rows, gold={"Lighthouse": Gold(frozenset([(0, 0)]), 3, 3)})
    page = visit(site / LIGHTHOUSE, "#scene-1", NARROW)
    settle(page, "n")
    badges = page.locator("#pair .badges > *")
    expect(badges).to_have_text(["1:23:45", "not gold", "40%", "rejected"])
    for width, height in [(360, 640), (390, 844), (640, 360)]:
        page.set_viewport_size({"width": width, "height": height})
        page.locator("#bar").scroll_into_view_if_needed()
        for badge in badges.all():
            expect(badge).to_be_in_viewport(ratio=0.99)

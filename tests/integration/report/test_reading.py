"""The report's pages, opened from disk in headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from narrspark.evaluation.links import Gold
from narrspark.report.recap_page import recap_href
from narrspark.report.story_page import episode_href, film_href
from tests.browser import NARROW, WIDE, press, written_report
from tests.stories import film, lighthouse, merged, orchard

MARKUP = """</title></script><img src=x onerror="document.title='run'">{{ 7*7 }}"""
LONG_SCENE = "\n".join(
    ["INT. HALL", "A bell rings.", *["They wait."] * 40, "The door opens.", "x" * 300]
)
EPIC, LIGHTHOUSE = film_href("Épopée"), film_href("Lighthouse")
both_widths = pytest.mark.parametrize("viewport", [WIDE, NARROW], ids=["desktop", "phone"])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    links = [(5, 0, 0.6, "A bell rings."), (5, 1, 0.7, "The door opens.")]
    twice = f"{MARKUP}\n{MARKUP}"
    rows = merged(
        lighthouse(),
        film("Épopée", [LONG_SCENE] * 12, ["It rings.", "It opens.", "Years pass."], links),
        film(MARKUP, [twice], [MARKUP], [(0, 0, 0.1, twice)], warnings=[MARKUP]),
        orchard(text=MARKUP),
        {
            "rejections": [
                {"owner": "film:Torn", "path": "films/Torn/script.pdf", "reason": "holds no text"}
            ]
        },
    )
    gold = {"Lighthouse": Gold(frozenset([(0, 0), (2, 1), (2, 2)]), 3, 3)}
    return written_report(tmp_path_factory.mktemp("site"), rows, gold=gold)


def test_the_index_sorts_numbers_as_numbers_and_keeps_its_order_on_back(visit, site):
    page = visit(site / "index.html")
    scenes = page.locator("#films tbody td:nth-child(2)")
    page.locator("#films").get_by_role("button", name="Scenes").press("Enter")
    expect(scenes).to_have_text(["1", "3", "12"])
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Lighthouse").click()
    expect(page.locator("h1")).to_have_text("Lighthouse")
    page.go_back()
    expect(scenes).to_have_text(["12", "3", "1"])

    shown = page.locator("tbody th:visible")
    for text, titles in [("epopee", ["Épopée"]), ("orchard e10", ["E10"])]:
        page.get_by_role("searchbox").fill(text)
        expect(shown).to_have_text(titles)
    page.get_by_role("searchbox").fill("")
    page.get_by_role("checkbox").check()
    expect(shown).to_have_text([MARKUP, "films/Torn/script.pdf"])


def test_on_a_phone_the_index_shows_and_explains_every_score(visit, site):
    page = visit(site / "index.html", viewport=NARROW)
    row = page.get_by_role("row", name="Lighthouse")
    row.scroll_into_view_if_needed()
    for score in ("0.90", "0.67"):
        cell = row.get_by_role("cell", name=score)
        expect(cell).to_be_in_viewport(ratio=0.99)
        assert cell.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    expect(page.locator(".meanings dt:visible")).to_have_text(["Match", "Link F1"])


def test_a_sentence_shows_its_scenes_with_evidence_and_confidence(visit, site):
    page = visit(site / LIGHTHOUSE)
    page.get_by_role("button", name="When the lamp fails").click()
    expect(page.locator(".related .label")).to_contain_text(["KITCHEN", "LANTERN"])
    expect(page.locator("mark.lit")).to_have_text(["The lamp has failed.", "A ship turns away."])
    expect(page.locator(".links .badges")).to_have_text(["not gold 40%", "gold 80%"])
    assert page.url.endswith("#sentence-1")

    page.locator("#scene-2 .label").click()
    expect(page.locator(".related .label")).to_contain_text(["she saves a ship"])
    expect(page.locator(".links li")).to_contain_text(["80%", "gold, missed"])
    page.locator("circle.dot").first.click()
    expect(page.locator(".chosen")).to_have_id("sentence-0")


@both_widths
def test_only_the_sentences_own_evidence_is_marked_and_crossing_keeps_the_place(
    visit, site, viewport
):
    page = visit(site / EPIC, viewport=viewport)
    press(page, "ArrowDown")
    for key, chosen in [
        ("ArrowDown", "sentence-1"),
        ("ArrowRight", "scene-5"),
        ("ArrowLeft", "sentence-1"),
    ]:
        press(page, key)
        expect(page.locator(f"#{chosen} [aria-expanded=true]")).to_be_focused()
        expect(page.locator("mark.lit")).to_have_text(["The door opens."])
        expect(page.locator("mark.lit")).to_be_in_viewport(ratio=0.99)
    press(page, "ArrowRight ArrowDown ArrowDown ArrowLeft")
    expect(page.locator(".chosen")).to_have_id("sentence-1")
    press(page, "Escape")
    expect(page.locator(".chosen, .related, .lit")).to_have_count(0)


@both_widths
def test_a_scenes_sentences_open_on_screen_however_far_it_was_scrolled(visit, site, viewport):
    page = visit(site / EPIC, "#sentence-1", viewport)
    expect(page.locator("mark.lit")).to_be_in_viewport()
    page.locator("#scene-5 .label").click()
    for name in ("It rings.", "It opens."):
        expect(page.get_by_role("link", name=name)).to_be_in_viewport(ratio=0.99)


@both_widths
def test_choosing_a_scene_brings_its_evidence_into_view(visit, tmp_path, viewport):
    rows = film("Hall", [LONG_SCENE], ["It opens."], [(0, 0, 0.7, "The door opens.")])
    page = visit(written_report(tmp_path, rows) / film_href("Hall"), viewport=viewport)
    page.locator("#scene-0 .label").click()
    expect(page.locator("mark.lit")).to_be_in_viewport(ratio=0.99)


def test_a_links_card_tells_directions_from_speech(visit, tmp_path):
    said = "ADA: Stay. (turns away) Please.\nThe door shuts."
    rows = film("Hall", [f"INT. HALL\n{said}"], ["She begs."], [(0, 0, 0.7, said)])
    page = visit(written_report(tmp_path, rows) / film_href("Hall"), "#sentence-0")
    expect(page.locator("blockquote")).to_have_text(said)
    expect(page.locator("blockquote i")).to_have_text(["(turns away)", "The door shuts."])


def test_a_sentence_without_a_link_puts_the_last_scene_away(visit, site):
    page = visit(site / EPIC, "#sentence-1")
    page.get_by_role("button", name="Years pass").click()
    expect(page.locator("#no-scene")).to_be_in_viewport()
    expect(page.locator("#scene-5 mark", has_text="The door opens.")).not_to_be_in_viewport()
    expect(page.locator(".related, mark.lit")).to_have_count(0)


def test_dragging_selects_text_and_chooses_nothing(visit, site):
    page = visit(site / LIGHTHOUSE)
    box = page.locator("#sentence-1 span").bounding_box()
    page.mouse.move(box["x"] + 1, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 150, box["y"] + 10, steps=2)
    page.mouse.up()
    assert page.evaluate("String(getSelection())").startswith("When the")
    expect(page.locator(".chosen")).to_have_count(0)
    page.locator("#sentence-0 .label").click()
    expect(page.locator(".chosen")).to_have_id("sentence-0")


def test_the_disagreements_with_gold_can_be_seen_alone(visit, site):
    page = visit(site / LIGHTHOUSE)
    page.get_by_label("Only disagreements").check()
    labels = page.locator(".item:visible .label")
    expect(labels).to_contain_text(["lamp fails", "Years pass", "KITCHEN", "LANTERN"])
    expect(labels).to_have_count(4)
    expect(page.locator(".links li")).to_contain_text(["not gold"])

    page.get_by_role("link", name="Disagreements").click()
    expect(page.locator("#queue .badges")).to_have_text(["not gold 40%", "gold, missed"])
    press(page, "j")
    expect(page.locator("#summary .chosen")).to_contain_text("Years pass.")
    expect(page.locator("#script")).to_contain_text("Hold the mirror.")


def test_an_episode_shows_its_summary_beside_lines_with_their_kinds_and_times(visit, site):
    page = visit(site / episode_href("Orchard", "E2"))
    page.get_by_role("button", name="The drought ends").click()
    expect(page.locator("mark.lit")).to_have_text("Rain falls.")
    expect(page.locator(".lines time")).to_have_text(["0:01", "~0:05"])
    expect(page.locator(".scene .label time")).to_have_text(["0:01", "~0:05"])
    expect(page.locator(".lines cite")).to_have_text(["Li"])
    expect(page.locator(".lines p", has_text="Rain")).to_have_css("font-style", "italic")


def test_every_kind_of_page_fits_a_phone_and_keeps_markup_as_text(visit, site):
    recap = recap_href("Orchard", "E2")
    for path in ("index.html", film_href(MARKUP), EPIC, recap, "review.html"):
        page = visit(site / path, viewport=NARROW)
        press(page, "ArrowDown")
        assert page.evaluate("document.documentElement.scrollWidth") <= NARROW["width"], path
        assert page.locator("img").count() == 0, path
    expect(page.locator("#story")).to_have_text(MARKUP)
    expect(page.locator("mark.lit")).to_have_text(MARKUP)
    assert page.locator("img").count() == 0


def luminance(colour):
    """WCAG 2's relative luminance."""
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


COLOURS_OF_TEXTS = """() => [...document.querySelectorAll("body *")]
  .filter((e) => e.checkVisibility() && [...e.childNodes].some((node) => node.data?.trim()))
  .map((e) => {
    let behind = e;
    while (getComputedStyle(behind).backgroundColor.startsWith("rgba")) behind = behind.parentNode;
    return [getComputedStyle(e).color, getComputedStyle(behind).backgroundColor];
  })"""


def test_text_stands_out_in_light_and_in_dark(visit, site):
    page = visit(site / LIGHTHOUSE, "#sentence-1")
    expect(page.locator(".links li")).to_have_count(2)
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        for colours in set(map(tuple, page.evaluate(COLOURS_OF_TEXTS))):
            text, behind = (luminance(colour) + 0.05 for colour in colours)
            assert (text / behind if scheme == "dark" else behind / text) >= 4.5, colours

"""The report's pages, opened from disk in headless Chromium."""

import pytest
from playwright.sync_api import expect

from narrspark.report.site import film_href, write_report
from narrspark.warehouse.reader import open_warehouse
from tests.browser import CHROMIUM, chromium
from tests.stories import film, lighthouse, merged, series
from tests.warehouses import write_warehouse

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")

MARKUP = """</title></script><img src=x onerror="document.title='run'">{{ 7*7 }}"""
WIDE, NARROW = {"width": 1280, "height": 720}, {"width": 360, "height": 640}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    long_scene = "\n".join(["INT. HALL", *["They wait."] * 80, "The door opens.", "x" * 300])
    rows = merged(
        lighthouse(),
        film("Épopée", [long_scene] * 12, ["It opens."], [(9, 0, 0.7, "The door opens.")]),
        film(MARKUP, [f"{MARKUP}\n{MARKUP}"], [MARKUP], [(0, 0, 1, MARKUP)], warnings=[MARKUP]),
        series(text=MARKUP),
        {"rejections": [{"path": "films/Torn/script.pdf", "reason": "holds no text"}]},
    )
    snapshot = open_warehouse(write_warehouse(folder / "wh", rows))
    gold = {"Lighthouse": {(0, 0), (2, 1), (2, 2)}}
    return write_report(snapshot, folder / "report", gold=gold).parent


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, site):
    """Open a page. No page may raise an error or ask for anything but a file."""
    page = browser.new_page(offline=True)
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("requestfailed", lambda request: trouble.append(request.url))

    def visit(href, viewport=WIDE):
        page.set_viewport_size(viewport)
        page.goto(f"{site.as_uri()}/{href}")
        return page

    yield visit
    page.close()
    assert trouble == []


def test_the_index_sorts_numbers_as_numbers_and_filters_every_table(visit):
    page = visit("index.html")
    scenes = page.locator("#films tbody td:nth-child(2)")
    page.get_by_role("button", name="Scenes").press("Enter")
    expect(scenes).to_have_text(["1", "3", "12"])
    page.keyboard.press("Enter")
    expect(scenes).to_have_text(["12", "3", "1"])

    shown = page.locator("tbody th:visible")
    page.get_by_role("searchbox").fill("epopee")
    expect(shown).to_have_text(["Épopée"])
    page.get_by_role("searchbox").fill("")
    page.get_by_role("checkbox").check()
    expect(shown).to_have_text([MARKUP, "films/Torn/script.pdf"])


def test_a_sentence_shows_its_scenes_with_evidence_and_confidence(visit):
    page = visit("index.html")
    page.get_by_role("link", name="Lighthouse").click()
    page.get_by_role("button", name="When the lamp fails").click()
    expect(page.locator(".related > button")).to_contain_text(["KITCHEN", "LANTERN"])
    expect(page.locator("mark.lit")).to_have_text(["The lamp has failed.", "A ship turns away."])
    expect(page.locator(".verdict:visible")).to_have_text(["not gold 40%", "gold 80%"])
    assert page.url.endswith("#sentence-1")


def test_a_scene_shows_its_sentences_and_the_gold_that_was_missed(visit):
    page = visit(film_href("Lighthouse"))
    page.get_by_role("button", name="LANTERN").click()
    expect(page.locator(".related > button")).to_contain_text(["she saves a ship"])
    expect(page.locator(".links li:visible")).to_contain_text(["80%", "gold, missed"])


def test_a_point_of_the_plot_chooses_its_sentence(visit):
    page = visit(film_href("Lighthouse"))
    expect(page.locator("circle.gold")).to_have_count(3)
    page.locator('circle.dot[data-scene="1"]').click()
    expect(page.locator(".chosen")).to_have_id("sentence-1")


def test_a_film_can_be_read_by_keyboard_alone(visit):
    page = visit(film_href("Lighthouse"))
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    for key, chosen in [
        ("Enter", "sentence-0"),
        ("ArrowDown", "sentence-1"),
        ("ArrowRight", "scene-1"),
        ("Home", "scene-0"),
        ("ArrowLeft", "sentence-0"),
    ]:
        page.keyboard.press(key)
        expect(page.locator(f"#{chosen} > button[aria-expanded=true]")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".chosen, .related, .lit")).to_have_count(0)


def test_evidence_deep_in_a_long_script_comes_into_view(visit):
    page = visit(f"{film_href('Épopée')}#sentence-0")
    expect(page.locator("mark.lit")).to_be_in_viewport()


def test_on_a_narrow_screen_a_link_leads_to_the_evidence_and_back(visit):
    page = visit(film_href("Épopée"), NARROW)
    page.get_by_role("button", name="It opens").click()
    page.get_by_role("link", name="INT. HALL").click()
    expect(page.locator("mark.lit")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#sentence-0.chosen")).to_be_in_viewport()


def test_an_episode_shows_its_recap_in_story_order(visit):
    page = visit("index.html")
    page.get_by_role("link", name="E10").click()
    expect(page.locator("blockquote")).to_contain_text(["Never.", "Who sold it?", "Rain falls."])
    expect(page.locator(".source").first).to_have_text("E1 1:02:05–1:02:07 line 90")
    expect(page.locator(".sets-up")).to_have_text("Sets up Li confesses.")
    page.get_by_role("link", name="← E2").click()
    expect(page.locator("blockquote")).to_contain_text(MARKUP)


def test_every_page_fits_a_narrow_screen_and_keeps_markup_as_text(visit, site):
    pages = sorted(site.rglob("*.html"))
    assert len(pages) == 7
    for path in pages:
        page = visit(path.relative_to(site).as_posix(), NARROW)
        assert page.evaluate("document.documentElement.scrollWidth") <= NARROW["width"], path
        assert page.locator("img").count() == 0, path
    expect(visit(film_href(MARKUP)).locator("h1")).to_have_text(MARKUP)

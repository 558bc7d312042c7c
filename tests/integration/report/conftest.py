import pytest
from playwright.sync_api import expect

from tests.browser import CHROMIUM, WIDE, chromium


@pytest.fixture(scope="package")
def page():
    """One page for all these tests, since a new one costs more than most of them."""
    if CHROMIUM is None:
        pytest.skip("no chromium on PATH")
    expect.set_options(timeout=20_000)
    with chromium() as browser:
        yield browser.new_page(offline=True)


@pytest.fixture
def visit(page):
    """Open a file. No page may raise an error or ask for anything but a file."""
    trouble = []

    def note_error(error):
        trouble.append(error)

    def note_request(request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            trouble.append(request.url)

    def visit(path, fragment="", viewport=WIDE):
        page.set_viewport_size(viewport)
        if page.url.partition("#")[0] == path.as_uri():
            page.goto("about:blank")
        page.goto(path.as_uri() + fragment)
        expect(page.locator("#pending")).not_to_be_empty()
        return page

    page.on("pageerror", note_error)
    page.on("request", note_request)
    yield visit
    page.remove_listener("pageerror", note_error)
    page.remove_listener("request", note_request)
    assert trouble == []

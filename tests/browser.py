"""Headless Chromium, as found on PATH, and what a reviewer does in it."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from narrspark.report.site import write_report
from narrspark.warehouse.reader import open_warehouse
from tests.warehouses import write_warehouse

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
WIDE, NARROW = {"width": 1280, "height": 720}, {"width": 360, "height": 640}

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()


def written_report(folder, rows, **options):
    """The folder of a report on a new warehouse of `rows`."""
    snapshot = open_warehouse(write_warehouse(folder / "wh", rows))
    return write_report(snapshot, folder / "report", **options).parent


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def settle(page, keys):
    """Give verdicts in the queue, each once its link is on screen."""
    for key in keys.split():
        expect(page.locator("#bar .yes")).to_be_enabled()
        page.keyboard.press(key)


def download(page, path=None):
    """Download the verdicts by key, and return the file's lines."""
    with page.expect_download() as started:
        page.keyboard.press("d")
    if path:
        started.value.save_as(path)
    text = started.value.path().read_text("utf-8")
    assert text.startswith("\N{BYTE ORDER MARK}")
    return text[1:].splitlines()

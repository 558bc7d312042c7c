"""Headless Chromium, as found on PATH, and what a reviewer does in it."""

import csv
import io
import shutil
from contextlib import contextmanager
from datetime import datetime

from playwright.sync_api import expect, sync_playwright

from narrspark.report.site import write_report
from narrspark.warehouse.reader import open_warehouse
from narrspark.warehouse.tables import film_owner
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


def written_report(folder, rows, gold=None):
    """The folder of a report on a new warehouse of `rows`."""
    snapshot = open_warehouse(write_warehouse(folder / "wh", rows))
    return write_report(snapshot, folder / "report", gold or {}, None).parent


def rewritten_report(folder, rows):
    """The report of a warehouse at the same place that now holds `rows`."""
    shutil.rmtree(folder / "wh")
    return written_report(folder, rows)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def settle(page, keys):
    """Give verdicts in the queue, each once its link is on screen."""
    for key in keys.split():
        expect(page.locator("#bar button.yes")).to_be_enabled()
        page.keyboard.press(key)


def downloaded_rows(page, path=None):
    """Download the verdicts by key, and return the file's rows."""
    with page.expect_download() as started:
        page.keyboard.press("d")
    if path:
        started.value.save_as(path)
    return csv_rows(started.value.path())


def csv_rows(path):
    text = path.read_bytes().decode()
    assert text.startswith("\N{BYTE ORDER MARK}")
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


def in_short(rows):
    """Each row's ids, indices and verdict."""
    named = ("movie_id", "series_id", "episode_id", "scene_index", "sentence_index", "verdict")
    return [",".join(row[name] for name in named if name in row) for row in rows]


def download(page, path=None):
    return in_short(downloaded_rows(page, path))


def as_imported(rows):
    """A download of verdicts on films, as rows of the table `corrections`."""
    return {
        "corrections": [
            {
                "owner": film_owner(row["movie_id"]),
                "movie_id": row["movie_id"],
                "scene_index": int(row["scene_index"]),
                "sentence_index": int(row["sentence_index"]),
                "verdict": row["verdict"],
                "decided_at": datetime.fromisoformat(row["decided_at"]),
                "run_id": "20200101T000000-a1b2c3",
            }
            for row in rows
        ]
    }

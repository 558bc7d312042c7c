"""Time and peak memory of report, search and export, on the gold films under 1,000 ids."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.gold_films import data_folder
from narrspark.alignment.settings import PRESETS
from narrspark.warehouse.tables import TABLES
from tests.browser import CHROMIUM, chromium
from tests.stories import aligned, merged
from tests.warehouses import write_warehouse

COMMANDS = {
    "report": ["report", "wh", "--out", "report"],
    "search": ["search", "wh", "two people fall in love"],
    "export pairs": ["export", "wh", "pairs", "--out", "pairs.parquet"],
    "export salience, split": ["export", "wh", "salience", "--out", "s.jsonl", "--splits", "8,1,1"],
}
# A child's ru_maxrss starts at its parent's size, so the command reports its own peak.
MEASURED = """
import re, sys, time
from narrspark.cli.main import main
status = main(sys.argv[1:])
print(time.process_time(), re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
sys.exit(status)
"""
# Clicks, then waits until the next frame is drawn.
MILLISECONDS_TO_CLICK = """async (element) => {
  const start = performance.now();
  element.click();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


def renamed(rows, suffix):
    return {
        name: [row | {TABLES[name].key: row[TABLES[name].key] + suffix} for row in table]
        for name, table in rows.items()
    }


def time_commands(folder, films):
    for name, arguments in COMMANDS.items():
        start = time.perf_counter()
        output = subprocess.check_output(
            [sys.executable, "-c", MEASURED, *arguments], cwd=folder, stderr=subprocess.DEVNULL
        )
        cpu, peak_kib = map(float, output.split()[-2:])
        print(
            f"{name}, {films} films: {time.perf_counter() - start:.1f} s, "
            f"{cpu:.1f} s of CPU, peak {peak_kib / 1024:.0f} MiB"
        )


def time_pages(report):
    largest = max(report.glob("films/*"), key=lambda path: path.stat().st_size)
    with chromium() as browser:
        page = browser.new_page()
        for name, path, action, button in [
            ("index", report / "index.html", "sorts", "#films thead .number button"),
            ("largest film", largest, "shows a sentence", "#sentence-5 > button"),
        ]:
            start = time.perf_counter()
            page.goto(path.as_uri())
            page.evaluate("new Promise(requestAnimationFrame)")
            opened = time.perf_counter() - start
            clicked = page.locator(button).first.evaluate(MILLISECONDS_TO_CLICK)
            size = path.stat().st_size / 1024
            print(f"{name}, {size:.0f} KiB: opens in {opened:.2f} s, {action} in {clicked:.0f} ms")


def measure(rows, folder):
    """Grow a warehouse by ten copies of each film at a time."""
    for batch in range(1, 11):
        copies = [renamed(rows, f" {batch}.{copy}") for copy in range(10)]
        write_warehouse(folder / "wh", merged(*copies))
        if batch in (1, 10):
            time_commands(folder, films=10 * batch * len(rows["movies"]))
    if CHROMIUM:
        time_pages(folder / "report")
    else:
        print("pages not opened: no chromium on PATH")


def main():
    data = data_folder()
    rows = merged(*aligned(data / "films/gold", PRESETS["default"]))
    with tempfile.TemporaryDirectory() as folder:
        measure(rows, Path(folder))


if __name__ == "__main__":
    main()

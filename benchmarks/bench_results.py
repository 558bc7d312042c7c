"""Time and peak memory of report, search and export, on the gold films under 1,000 ids."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.gold_films import data_folder
from narrspark.alignment.settings import PRESETS
from narrspark.warehouse.tables import TABLES
from tests.browser import CHROMIUM, chromium, settle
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
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
VERDICTS = 50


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
    """CPU time of the page's own thread, which other work on the machine does not stretch."""
    largest = max(report.glob("films/*"), key=lambda path: path.stat().st_size)
    with chromium() as browser:
        for name, path, action, times, act in [
            ("index", "index.html", "sorts", 1, lambda p: p.click("#films thead .number button")),
            ("largest film", largest, "moves", 10, lambda p: p.keyboard.press("j")),
            ("queue", "review.html", "settles a link", VERDICTS, lambda p: settle(p, "y")),
        ]:
            page = browser.new_page()
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable", {"timeDomain": "threadTicks"})
            page.goto((report / path).as_uri(), timeout=120_000)
            page.wait_for_selector("#pending:not(:empty)")
            opened = busy_seconds(page, session)
            for _ in range(times):
                act(page)
            each = 1000 * (busy_seconds(page, session) - opened) / times
            print(f"{name}: opens in {opened:.2f} s of CPU, {action} in {each:.0f} ms")
            page.close()


def busy_seconds(page, session):
    page.evaluate(NEXT_FRAME)
    metrics = session.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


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

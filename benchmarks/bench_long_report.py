"""The report on a long series: a stored one, repeated until it has 1,000 episodes.

python -m benchmarks.bench_long_report WAREHOUSE SERIES_ID SCRATCH_FOLDER
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import expect

from narrspark.report.recap_page import recap_href
from narrspark.report.site import write_report
from narrspark.warehouse.reader import Snapshot, open_warehouse
from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import among
from tests.browser import chromium
from tests.warehouses import write_warehouse

EPISODES = 1000
TABLES = ("episodes", "episode_scenes", "episode_lines", "recaps", "beats")
PATIENCE_MS = 600_000


def name(position: int) -> str:
    return f"S{position // 20 + 1:02}E{position % 20 + 1:02}"


def repeated(snapshot: Snapshot, series_id: str) -> dict[str, list[Row]]:
    own = among([series_id], "series_id")
    stored = [(table, row) for table in TABLES for row in snapshot.rows(table, filter=own)]
    positions = {row["episode_id"]: row["position"] for table, row in stored if table == "episodes"}
    rows = defaultdict(list)
    for first in range(0, EPISODES, len(positions)):
        for table, row in stored:
            if (position := first + positions[row["episode_id"]]) < EPISODES:
                ids = (column for column in ("episode_id", "source_episode_id") if column in row)
                moved = {column: name(first + positions[row[column]]) for column in ids}
                rows[table].append(
                    row | moved | ({"position": position} if "position" in row else {})
                )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("warehouse", "series_id", "scratch"):
        parser.add_argument(argument)
    args = parser.parse_args()
    scratch = Path(args.scratch).resolve()
    rows = repeated(open_warehouse(args.warehouse), args.series_id)
    print(f"lines: {len(rows['episode_lines']):,}")
    snapshot = open_warehouse(write_warehouse(scratch / "wh", rows))
    del rows
    started = time.process_time()
    report = write_report(snapshot, scratch / "report", {}, None).parent
    print(f"written in {time.process_time() - started:.0f} CPU seconds")
    for folder in ("recaps", "episodes", "data"):
        sizes = [file.stat().st_size for file in (report / folder).iterdir()]
        print(f"{folder}: {sum(sizes) / 1e6:.0f} MB, the largest file {max(sizes) / 1e3:.0f} KB")
    with chromium() as browser:
        page = browser.new_page()
        page.goto((report / recap_href(args.series_id, name(EPISODES - 1))).as_uri())
        for query in ("you", "zzzz", "yyyy"):
            started = time.monotonic()
            page.get_by_role("searchbox").fill(query)
            page.keyboard.press("Enter")
            expect(page.locator("#found-count")).to_contain_text("line", timeout=PATIENCE_MS)
            found = page.locator("#found-count").text_content()
            print(f"{query!r}: {found}, in {time.monotonic() - started:.1f} s", flush=True)


if __name__ == "__main__":
    main()

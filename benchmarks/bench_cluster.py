"""1,000 and 10,000 films with `fast` on two standalone executors, one of which is killed.

    python -m benchmarks.bench_cluster [SMALL LARGE]

The films are generated, all different and short, so this measures the job's bookkeeping and not
the cost of real scripts. It needs Linux.
"""

import json
import os
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from narrspark.warehouse.reader import open_warehouse
from tests.cluster.standalone import standalone
from tests.conftest import ROOT
from tests.spark.servers import running

NAMES = ("Ada", "Boris", "Celia", "Dev", "Edda", "Farid", "Greta", "Hugo", "Imani", "Jonas", "Kira")
PLACES = ("attic", "bakery", "chapel", "depot", "embassy", "foundry", "garage", "harbour", "kiosk")
DEEDS = ("buries", "burns", "copies", "finds", "hides", "loses", "mends", "sells", "steals")
THINGS = ("accordion", "banner", "compass", "diary", "engine", "flask", "glove", "helmet", "map")
SCENES = 6


def write_film(folder, number):
    """Each scene is told by one sentence, in order."""
    chance, script, summary = random.Random(number), [], []
    for place, thing in zip(*(chance.sample(w, SCENES) for w in (PLACES, THINGS)), strict=True):
        (one, other), deed = chance.sample(NAMES, 2), chance.choice(DEEDS)
        script.append(
            f"INT. {place.upper()} - DAY\n\n{one} {deed} the {thing}. {other} looks on.\n\n"
            f"{other.upper()}\nThat {thing} is number {number} on my list, {one}.\n"
        )
        summary.append(f"At the {place}, {one} {deed} the {thing} in front of {other}.")
    folder.mkdir(parents=True)
    (folder / "script.fountain").write_text("\n".join(script))
    (folder / "summary.txt").write_text(" ".join(summary))


def peak_mb(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def align(cluster, folder, count):
    """The peak memory of the driver's JVM and Python. An executor dies half way."""
    ids = [f"film-{number:05}" for number in range(count)]
    for number, movie_id in enumerate(ids):
        write_film(folder / "films" / movie_id, number)
    warehouse, log = folder / "wh", folder / "log"
    arguments = (folder / "films", "--preset=fast", "--strict", "--out", warehouse)
    command = cluster.command(ROOT / "jobs/align.py", *arguments)
    started, jvm, python, killed_at = time.perf_counter(), 0, 0, None
    with running(command, log, env=cluster.environment, cwd=folder) as driver:
        while driver.poll() is None:
            with suppress(psutil.Error, OSError, IndexError):  # a process may just have ended
                jvm = peak_mb(driver)
                python = max([python, *map(peak_mb, driver.children())])
            if killed_at is None and (executor := cluster.executor_writing_to(warehouse)):
                stored = open_warehouse(warehouse).dataset("movies").count_rows()
                if stored >= 0.4 * count:
                    executor.kill()
                    killed_at = stored
            time.sleep(0.2 if killed_at is None and count < 5000 else 2)
    assert driver.returncode == 0, log.read_text()
    assert killed_at is not None, "the job ended before an executor could be killed"
    snapshot = open_warehouse(warehouse)
    movies = list(snapshot.rows("movies", ["movie_id", "link_count"]))
    assert sorted(row["movie_id"] for row in movies) == ids
    for table, expected in (
        ("scenes", dict.fromkeys(ids, SCENES)),
        ("alignments", {row["movie_id"]: row["link_count"] for row in movies}),
    ):
        assert Counter(row["movie_id"] for row in snapshot.rows(table, ["movie_id"])) == Counter(
            expected
        )
    (run,) = snapshot.rows("runs")
    counts = json.loads(run["counts"])
    print(
        f"{count:,} films in {time.perf_counter() - started:.0f} s, an executor killed after "
        f"{killed_at:,}: each stored once, {counts['links']:,} links, {counts['rejected']} "
        f"rejected. The driver peaks at {python:.0f} MB in Python + {jvm:.0f} MB of JVM",
        flush=True,
    )
    return python + jvm


def main():
    counts = [int(count) for count in sys.argv[1:]] or [1000, 10000]
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with (
        tempfile.TemporaryDirectory() as scratch,
        standalone(Path(scratch), environment) as cluster,
    ):
        small, large = (align(cluster, Path(scratch, str(count)), count) for count in counts)
    print(f"driver's peak memory, {counts[1]:,} / {counts[0]:,} films: {large / small:.2f}")


if __name__ == "__main__":
    main()

"""SummScreen through the local engine and through spark-submit: the same rows, at what cost.

    python -m benchmarks.bench_summscreen [--episodes N...] [--embedded N] [--work FOLDER]

All episodes, or each show's share of `--episodes`, are aligned with `fast` and recapped. Then
`--embedded` of them are aligned with `default`. With several numbers of episodes, the driver's peak
memory at each is compared with that at the first. It needs Linux.
"""

import argparse
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from bisect import bisect
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise
from operator import itemgetter
from pathlib import Path

import psutil

from benchmarks.gold_films import data_folder
from narrspark.warehouse.reader import open_warehouse
from narrspark.warehouse.tables import TABLES

ROOT = Path(__file__).parents[1]
SECONDS_BETWEEN_SAMPLES = 1
PARTS_OF_A_RUN = 10
NAME_COLUMNS = ["series_id", "episode_id"]


@dataclass
class Cost:
    """`memory` has the resident MB of the driver's Python and JVM, sampled through the run."""

    wall: float
    cpu: float
    memory: dict[str, list[float]]

    def __str__(self):
        lines = [f"{self.wall:,.0f} s, {self.cpu:,.0f} CPU-s"]
        for name, samples in self.memory.items():
            cuts = [len(samples) * part // PARTS_OF_A_RUN for part in range(PARTS_OF_A_RUN + 1)]
            peaks = " ".join(f"{max(samples[a:b], default=0):.0f}" for a, b in pairwise(cuts))
            lines.append(f"    the driver's {name}, peak MB in each tenth of the run: {peaks}")
        return "\n".join(lines)


def choose(corpus, folder, count):
    """Links to `count` episodes: from each show its share, as a run that aired in a row."""
    shows = defaultdict(list)
    for file in corpus.glob("*.json"):
        show, month, day, year = file.stem.split("-")
        shows[show].append(((year, month, day), file))
    total = sum(map(len, shows.values()))
    folder.mkdir()
    seen = 0
    for _, files in sorted(shows.items()):
        before, seen = seen, seen + len(files)
        share = min(count, total) * seen // total - min(count, total) * before // total
        for _, file in sorted(files)[:share]:
            (folder / file.name).symlink_to(file)
    return folder


def run(engine, job, *arguments):
    """One command. Its processes are sampled, since Spark's workers report no CPU time on exit."""
    command = [sys.executable, "-m", "narrspark", job]
    if engine == "spark":
        command = ["spark-submit", "--properties-file", "conf/local.conf", f"jobs/{job}.py"]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "PYTHONPATH": str(ROOT)}
    cpu, memory, started = {}, defaultdict(list), time.perf_counter()
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen(
            [*command, *map(str, arguments)], stdout=log, stderr=log, cwd=ROOT, env=environment
        )
        top = psutil.Process(child.pid)
        while child.poll() is None:
            for process in (top, *top.children(recursive=True)):
                with suppress(psutil.Error):  # it may just have ended
                    cpu[process.pid] = sum(process.cpu_times()[:2])
                    megabytes = process.memory_info().rss / 1e6
                    if process == top:
                        memory["JVM" if engine == "spark" else "Python"].append(megabytes)
                    elif process.name().startswith("python") and "--out" in process.cmdline():
                        memory["Python"].append(megabytes)
            with suppress(subprocess.TimeoutExpired):
                child.wait(SECONDS_BETWEEN_SAMPLES)
        log.seek(0)
        assert child.returncode == 0, log.read().decode()
    return Cost(time.perf_counter() - started, sum(cpu.values()), memory)


def account(folder, warehouse):
    """Every file is an aligned episode or a rejection, and has the scenes that it marks."""
    snapshot = open_warehouse(warehouse)
    name = itemgetter(*NAME_COLUMNS)
    files = {name(row): row["transcript_path"] for row in snapshot.rows("episodes")}
    aligned = {files[name(row)]: row for row in snapshot.rows("episode_summaries")}
    rejected = {row["path"] for row in snapshot.rows("rejections")}
    given = set(map(str, folder.iterdir()))
    assert given == aligned.keys() | rejected, given ^ (aligned.keys() | rejected)
    spans = defaultdict(set)
    for row in snapshot.rows("episode_scenes", [*NAME_COLUMNS, "start_line", "end_line"]):
        spans[files[name(row)]].add((row["start_line"], row["end_line"]))
    kept = exact = 0
    for path in aligned:
        entries = json.loads(Path(path).read_bytes())["Transcript"]
        breaks = [line for line, entry in enumerate(entries, 1) if entry.strip() == "[SCENE_BREAK]"]
        between = [(bisect(breaks, first), bisect(breaks, last)) for first, last in spans[path]]
        is_kept = all(first == last for first, last in between)
        kept += is_kept
        exact += is_kept and len(set(between)) == len(between)
    links = sum(row["link_count"] for row in aligned.values())
    recapped = {name(row) for row in snapshot.rows("recaps", NAME_COLUMNS)}
    print(
        f"  {len(given):,} files: {len(aligned):,} aligned with {links:,} links, "
        f"{len(given - aligned.keys()):,} rejected, {len(recapped):,} with a recap. In {kept:,} no "
        f"scene runs over a [SCENE_BREAK], and {exact:,} have no other scene break"
    )


def digests(warehouse):
    """For each table, its number of rows and a sum of their hashes, which ignores their order."""
    snapshot, found = open_warehouse(warehouse), {}
    for name, table in TABLES.items():
        if name != "runs":
            columns = [column for column in table.schema.names if column != "run_id"]
            hashes = [
                int.from_bytes(sha256(repr(row).encode()).digest()[:8])
                for row in snapshot.rows(name, columns)
            ]
            found[name] = len(hashes), sum(hashes)
    return found


def compare(folder, *jobs):
    """Each job is its name and its flags. They all write to one warehouse for each engine."""
    print(f"{len(list(folder.iterdir())):,} episodes")
    warehouses = {engine: Path(f"{folder}-{engine}") for engine in ("spark", "local")}
    costs = {}
    for job in jobs:
        for engine, warehouse in warehouses.items():
            costs[engine, job] = run(engine, *job, folder, "--out", warehouse)
            print(f"  {engine}, {' '.join(job)}: {costs[engine, job]}")
        spark, local = costs["spark", job], costs["local", job]
        cpu, wall = spark.cpu / local.cpu, spark.wall / local.wall
        print(f"  spark / local, {job[0]}: {wall:.2f} in wall time, {cpu:.2f} in CPU time")
    for warehouse in warehouses.values():
        account(folder, warehouse)
    spark, local = map(digests, warehouses.values())
    assert spark == local, [name for name in local if spark[name] != local[name]]
    print(f"  the same {sum(rows for rows, _ in local.values()):,} rows on both engines")
    return costs


def print_growth(first, costs):
    for (engine, job), cost in costs.items():
        for name, samples in cost.memory.items():
            growth = max(samples) / max(first[engine, job].memory[name])
            print(f"  {engine}, {job[0]}: the driver's {name} peaks at {growth:.2f} of the first")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--episodes", type=int, nargs="*", default=[4681], help="for `fast` and recaps"
    )
    parser.add_argument("--embedded", type=int, default=500, help="for `default`")
    parser.add_argument("--work", type=Path, help="a new folder, in which the warehouses stay")
    args = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as scratch:
        work = (args.work or Path(scratch)).resolve()
        with tarfile.open(data_folder() / "series/summscreen.tar.xz") as archive:
            archive.extractall(work, filter="data")
        corpus = work / "summscreen"
        first = None
        for count in filter(None, args.episodes):
            episodes = choose(corpus, work / f"fast-{count}", count)
            costs = compare(episodes, ("align", "--preset=fast"), ("recap",))
            if first:
                print_growth(first, costs)
            first = first or costs
        if args.embedded:
            compare(choose(corpus, work / "default", args.embedded), ("align", "--preset=default"))


if __name__ == "__main__":
    main()

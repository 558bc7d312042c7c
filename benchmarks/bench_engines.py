"""What each engine costs, and how a job scales, on films/corpus with Delta tables.

    python -m benchmarks.bench_engines [small] [scale] [--sets N]

Every figure is the wall time of whole processes. It needs Linux.
"""

import argparse
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

import narrspark
from benchmarks.gold_films import data_folder
from narrspark.warehouse.reader import open_warehouse

CORES = sorted(os.sched_getaffinity(0))[:2]
REPEATS = 5
NARRSPARK = ("-m", "narrspark")


@dataclass
class Run:
    seconds: float
    peak_mb: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.peak_mb:.0f} MB"


def run(*arguments):
    """Python with these arguments. The memory is that of all its processes, shared pages once."""
    command = ["taskset", "-c", ",".join(map(str, CORES)), sys.executable, *arguments]
    peak = 0
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        child = subprocess.Popen(command, stdout=log, stderr=log)
        driver = psutil.Process(child.pid)
        waiter = threading.Thread(target=child.wait)
        waiter.start()
        while waiter.join(timeout=5) or waiter.is_alive():
            with suppress(psutil.Error):
                processes = [driver, *driver.children(recursive=True)]
                peak = max(peak, sum(process.memory_full_info().pss for process in processes))
        seconds = time.perf_counter() - started
        log.seek(0)
        assert child.returncode == 0, log.read().decode()
    return Run(seconds, peak / 1e6)


def align(films, warehouse, engine="local"):
    return run(*NARRSPARK, "align", *films, "--out", warehouse, "--preset=fast", "--engine", engine)


def take_one_core(free_cores):
    os.sched_setaffinity(0, [free_cores.get()])


def align_plainly(film, preset):
    return len(narrspark.align_film(film / "script.txt", film / "summary.txt", preset).links)


def pool_seconds(warm_up, films, preset):
    """A warm process pool, a core a worker, that stores nothing."""
    context = multiprocessing.get_context("spawn")
    free_cores = context.Queue()
    for core in CORES:
        free_cores.put(core)
    with context.Pool(len(CORES), take_one_core, [free_cores]) as pool:
        pool.map(partial(align_plainly, preset=preset), warm_up, chunksize=1)
        started = time.perf_counter()
        pool.map(partial(align_plainly, preset=preset), films, chunksize=1)
        return time.perf_counter() - started


def write_variations(corpus, folder, count):
    """Each variation loses its own random 2% of the script's lines, and a word of the summary."""
    for film in corpus:
        lines = (film / "script.txt").read_bytes().splitlines(keepends=True)
        words = (film / "summary.txt").read_bytes().split(b" ")
        for number in range(count):
            chance = random.Random(f"{film.name} {number}")
            target = folder / str(number) / f"{film.name} {number}"
            target.mkdir(parents=True)
            kept = [line for line in lines if chance.random() > 0.02]
            (target / "script.txt").write_bytes(b"".join(kept))
            (target / "summary.txt").write_bytes(b" ".join(words[:number] + words[number + 1 :]))
    return sorted(folder.iterdir())


def show(name, value):
    print(f"{name:<44}{value}", flush=True)


def bench_small(corpus, scratch):
    """Medians, with the four kinds of run taking turns."""
    film = corpus[0]
    program = "import sys, narrspark; narrspark.align_film(*sys.argv[1:], 'fast')"
    commands = {
        "import and align_film": lambda _: run(
            "-c", program, film / "script.txt", film / "summary.txt"
        ),
        "one film": lambda warehouse: align([film], warehouse),
        "the same, unchanged": lambda warehouse: align([film], warehouse),
        "sql count": lambda warehouse: run(
            *NARRSPARK, "sql", warehouse, "SELECT count(*) FROM alignments"
        ),
    }
    seconds = {name: [] for name in commands}
    for repeat in range(REPEATS):
        for name, command in commands.items():
            seconds[name].append(command(scratch / f"small {repeat}").seconds)
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    for name, median in medians.items():
        show(name, f"{median:.2f} s = {median / medians['import and align_film']:.2f}")


def bench_scale(corpus, scratch, size):
    sets = write_variations(corpus, scratch / "films", size)
    in_pool = pool_seconds(corpus[:4], [*sets[1].iterdir(), *sets[2].iterdir()], "fast")
    in_pool /= 2 * len(corpus)
    show("a film in a bare pool", f"{in_pool:.3f} s")
    for engine in ("local", "spark"):
        runs = []
        for count in (1, size):
            warehouse = scratch / f"{engine} {count}"
            runs.append(align(sets[:count], warehouse, engine))
            stored = open_warehouse(warehouse).dataset("movies").count_rows()
            show(f"{engine}, {stored:,} films", runs[-1])
        small, large = runs
        added = (large.seconds - small.seconds) / ((size - 1) * len(corpus))
        show("  an added film", f"{added:.3f} s = {added / in_pool:.2f} of the pool's")
        show("  peak memory, large / small", f"{large.peak_mb / small.peak_mb:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["small", "scale"])
    parser.add_argument(
        "--sets", type=int, default=10, help="of 120 films in the large run; 3 or more"
    )
    args = parser.parse_args()
    corpus = sorted((data_folder() / "films/corpus").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        if "small" in args.parts:
            bench_small(corpus, Path(scratch))
        if "scale" in args.parts:
            bench_scale(corpus, Path(scratch), args.sets)


if __name__ == "__main__":
    main()

"""What Spark costs, and how a job scales, on films/corpus with Delta tables.

    python -m benchmarks.bench_spark [default] [fast]

Every figure is the wall time of a whole `narrspark align` process. It needs Linux.
"""

import multiprocessing
import os
import random
import sys
import tempfile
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
WARM_UP_FILMS = 20
VARIATIONS = 10


@dataclass
class Run:
    seconds: float
    python_mb: float
    jvm_mb: float
    films: int

    def __str__(self):
        memory = f"driver peaks at {self.python_mb:.0f} MB in Python + {self.jvm_mb:.0f} MB of JVM"
        return f"{self.seconds:.1f} s, {self.films} films stored; {memory}"


def align(films, warehouse, preset, cores=CORES):
    command = ["taskset", "-c", ",".join(map(str, cores)), sys.executable, "-m", "narrspark"]
    command += ["align", *films, "--out", warehouse, "--preset", preset, "--strict"]
    python_mb = jvm_mb = 0
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        driver = psutil.Popen(command, stdout=log, stderr=log)
        while driver.poll() is None:
            with suppress(psutil.NoSuchProcess):
                python_mb = max(python_mb, driver.memory_info().rss / 1e6)
                jvm_mb = max(jvm_mb, sum(c.memory_info().rss for c in driver.children()) / 1e6)
            time.sleep(0.2)
        seconds = time.perf_counter() - started
        log.seek(0)
        assert driver.returncode == 0, log.read().decode()
    return Run(seconds, python_mb, jvm_mb, open_warehouse(warehouse).dataset("movies").count_rows())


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


def write_variations(corpus, folder):
    """Each variation loses its own random 2% of the script's lines, and a word of the summary."""
    for film in corpus:
        lines = (film / "script.txt").read_bytes().splitlines(keepends=True)
        words = (film / "summary.txt").read_bytes().split(b" ")
        for number in range(VARIATIONS):
            chance = random.Random(f"{film.name} {number}")
            target = folder / str(number) / f"{film.name} {number}"
            target.mkdir(parents=True)
            kept = [line for line in lines if chance.random() > 0.02]
            (target / "script.txt").write_bytes(b"".join(kept))
            (target / "summary.txt").write_bytes(b" ".join(words[:number] + words[number + 1 :]))
    return sorted(folder.iterdir())


def show(name, value):
    print(f"{name:<44}{value}", flush=True)


def bench_default(corpus, scratch):
    few, rest = corpus[:WARM_UP_FILMS], corpus[WARM_UP_FILMS:]
    show(f"default, {len(few)} films", small := align(few, scratch / "few", "default"))
    show(f"default, {len(corpus)} films", first := align(corpus, scratch / "all", "default"))
    show("default, unchanged rerun", again := align(corpus, scratch / "all", "default"))
    show("  rerun / first run", f"{again.seconds / first.seconds:.3f}")
    on_spark = (first.seconds - small.seconds) / len(rest)
    in_pool = pool_seconds(few[:4], rest, "default") / len(rest)
    show(
        "  an added film, Spark / pool",
        f"{on_spark:.3f} / {in_pool:.3f} s = {on_spark / in_pool:.2f}",
    )


def bench_fast(corpus, scratch):
    sets = write_variations(corpus, scratch / "films")
    show("fast, one set", small := align(sets[:1], scratch / "one", "fast"))
    show("fast, ten sets", large := align(sets, scratch / "ten", "fast"))
    show("  time, ten sets / one", f"{large.seconds / small.seconds:.2f}")
    memory = (large.python_mb + large.jvm_mb) / (small.python_mb + small.jvm_mb)
    show("  driver's peak memory, ten sets / one", f"{memory:.2f}")
    on_spark = (large.seconds - small.seconds) / (large.films - small.films)
    in_pool = pool_seconds(corpus[:4], sorted(sets[1].iterdir()), "fast") / len(corpus)
    show(
        "  an added film, Spark / pool",
        f"{on_spark:.3f} / {in_pool:.3f} s = {on_spark / in_pool:.2f}",
    )
    show("fast, ten sets, one core", single := align(sets, scratch / "single", "fast", CORES[:1]))
    show("  one core / two", f"{single.seconds / large.seconds:.2f}")


def main():
    corpus = sorted((data_folder() / "films/corpus").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        align(corpus[:1], Path(scratch, "fetches"), "default")  # jars and models, if not yet here
        for name in sys.argv[1:] or ("default", "fast"):
            {"default": bench_default, "fast": bench_fast}[name](corpus, Path(scratch))


if __name__ == "__main__":
    main()

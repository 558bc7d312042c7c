"""What each further film costs the driver's Python in a job on Spark.

    python -m benchmarks.bench_driver [SMALL LARGE]

The films are generated and short, and six go to a task, as 100,000 films would on 4,000 cores.
All runs share one session, and the first only loads what the others need.
"""

import sys
import tempfile
import time
from pathlib import Path

import narrspark
from benchmarks.bench_cluster import write_film
from narrspark.spark.session import spark_session

FILMS_PER_TASK = 6


def driver_seconds(folder, count):
    """The CPU time of this process, which counts neither the JVM nor the workers."""
    for number in range(count):
        write_film(folder / "films" / f"film-{number:05}", number)
    warehouse = narrspark.Warehouse(folder / "wh", engine="spark")
    settings = {"run.batch_size": count, "run.partitions": count // FILMS_PER_TASK}
    started = time.process_time()
    run = warehouse.align(folder / "films", preset="fast", settings=settings)
    seconds = time.process_time() - started
    assert run.counts["done"] == count
    return seconds


def main():
    small, large = [int(count) for count in sys.argv[1:]] or [120, 720]
    with tempfile.TemporaryDirectory() as scratch, spark_session():
        driver_seconds(Path(scratch, "first"), 2 * FILMS_PER_TASK)
        seconds = [driver_seconds(Path(scratch, str(count)), count) for count in (small, large)]
    print(f"{small:,} films: {seconds[0]:.2f} CPU-s; {large:,} films: {seconds[1]:.2f} CPU-s")
    print(f"each further film: {1000 * (seconds[1] - seconds[0]) / (large - small):.2f} ms")


if __name__ == "__main__":
    main()

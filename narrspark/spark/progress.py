"""A progress bar for whatever Spark is running, on stderr."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from py4j.protocol import Py4JError
from pyspark.sql import SparkSession

_WIDTH = 24
_TERMINAL_SECONDS = 0.3
_LOG_SECONDS = 15.0  # spark-submit and log files get whole lines, and far fewer


@contextmanager
def progress(spark: SparkSession, label: str) -> Iterator[None]:
    started = time.monotonic()
    done = threading.Event()
    terminal = sys.stderr.isatty()

    def draw(share: float, *, last: bool = False) -> None:
        bar = ("#" * round(share * _WIDTH)).ljust(_WIDTH, ".")
        line = f"[{bar}] {share:4.0%} {time.monotonic() - started:5.0f} s  {label}"
        end = "\r" if terminal and not last else "\n"
        print(line, end=end, file=sys.stderr, flush=True)

    def watch() -> None:
        with suppress(Py4JError, OSError):  # the main thread reports a lost JVM
            while not done.wait(_TERMINAL_SECONDS if terminal else _LOG_SECONDS):
                draw(_share_done(spark))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
    draw(1.0, last=True)


def _share_done(spark: SparkSession) -> float:
    tracker = spark.sparkContext.statusTracker()
    stages = [info for i in tracker.getActiveStageIds() if (info := tracker.getStageInfo(i))]
    tasks = sum(stage.numTasks for stage in stages)
    return sum(stage.numCompletedTasks for stage in stages) / tasks if tasks else 0.0

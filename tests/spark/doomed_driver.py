"""python -m tests.spark.doomed_driver POINT BATCH ARGUMENT...

Runs narrspark, and sends SIGKILL to its own process group, JVM included, at POINT of the commit
of its BATCH-th batch.
"""

import os
import signal
import sys

from narrspark.cli.main import main
from narrspark.spark import film_job, job
from narrspark.warehouse import writer


def arm(point, batch):
    progress = {"batches": 0, "tables": 0}
    process, replace, pin = film_job.FilmJob._process, job.replace_rows, writer.Writer._pin

    def die_if(here):
        if here == point and progress["batches"] == batch and progress["tables"] >= 2:
            os.killpg(os.getpid(), signal.SIGKILL)

    def counted_process(*arguments):
        progress.update(batches=progress["batches"] + 1, tables=0)
        process(*arguments)

    def counted_replace(*arguments, **options):
        replace(*arguments, **options)
        progress["tables"] += 1
        die_if("between-tables")

    def watched_pin(*arguments):
        die_if("before-the-commit-point")
        pin(*arguments)
        die_if("after-the-commit-point")

    film_job.FilmJob._process = counted_process
    job.replace_rows = counted_replace
    writer.Writer._pin = watched_pin


if __name__ == "__main__":
    arm(sys.argv[1], int(sys.argv[2]))
    sys.exit(main(sys.argv[3:]))

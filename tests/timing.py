"""Timing a reader in a process that other tests have filled with objects and threads."""

import time
import timeit
from contextlib import suppress

from narrspark.errors import InputError


def cpu_seconds(read, *arguments):
    """On this thread, and without the collector, one pass of which can take a second here."""

    def attempt():
        with suppress(InputError):
            read(*arguments)

    return timeit.timeit(attempt, timer=time.thread_time, number=1)

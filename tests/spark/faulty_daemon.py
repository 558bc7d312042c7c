"""Spark's Python daemon, with workers that die on films whose summary asks for it.

A sentence "CRASH ALWAYS" kills the worker every time. "CRASH ONCE <file>" kills it only while
that file is absent, and makes the file.
"""

import os
from pathlib import Path

from pyspark import daemon

from narrspark.alignment import film as aligner

real_align = aligner.align


def align(film, *arguments):
    for sentence in film.sentences:
        order, _, marker = sentence.text.partition(" /")
        if order == "CRASH ONCE" and not Path("/", marker).exists():
            Path("/", marker).touch()
            os._exit(1)
        if order.startswith("CRASH ALWAYS"):
            os._exit(1)
    return real_align(film, *arguments)


if __name__ == "__main__":
    aligner.align = align
    daemon.manager()

"""Remakes the aligner's shipped files with `narrspark fit`, which prints held-out scores."""

import sys
import tempfile
from pathlib import Path

from benchmarks.gold_films import READINGS, SOURCES, data_folder
from benchmarks.retyped import bare_buffy, bare_friends
from narrspark.alignment import constants
from narrspark.cli.main import main
from narrspark.encoders.settings import EncoderSettings
from narrspark.fitting.word_vectors import write_word_vectors
from narrspark.text import word_vectors

# In this order, as an opinion is fitted on top of the soft method.
FITS = (
    (("gold", "raw"), ["--preset", "fast"]),
    (("gold", "raw"), ["--preset", "default"]),
    (("friends",), ["--preset", "fast"]),
    (("friends",), ["--preset", "default"]),
    (("bare",), ["--preset", "fast"]),
    (("bare",), ["--preset", "default"]),
    (("synopses",), ["--preset", "fast"]),
    (("synopses",), ["--preset", "default"]),
    (("gold",), ["--preset", "accurate"]),
    (("gold",), ["--preset", "careful", "--readings", READINGS]),
    (("gold",), ["--preset", "paper"]),
    (("gold",), ["--set", "method=best_match"]),
)


def run(*arguments):
    if status := main(list(map(str, arguments))):
        sys.exit(status)


def fit(data, scratch):
    table = Path(word_vectors.__file__).with_name(word_vectors.FILE_NAME)
    write_word_vectors(EncoderSettings(), table)
    folders = {name: (data / texts, data / labels) for name, (texts, labels) in SOURCES.items()}
    folders |= {"bare": bare_friends(data, scratch), "synopses": bare_buffy(data, scratch)}
    model = Path(constants.__file__).with_name(constants.FILE_NAME)
    for sources, flags in FITS:
        warehouse = scratch / f"{sources[0]} warehouse"
        texts, labels = zip(*map(folders.get, sources), strict=True)
        transcripts = [data / "series/buffy"] if "synopses" in sources else []
        run("align", *texts, *transcripts, "--out", warehouse, "--preset", "fast")
        gold = [f"--gold={folder}" for folder in labels]
        run("fit", warehouse, *gold, *flags, "--afresh", "--set", f"model={model}", "--out", model)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fit(data_folder(), Path(folder))

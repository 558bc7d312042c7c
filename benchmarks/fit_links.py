"""Remakes the aligner's shipped files with `narrspark fit`, which prints held-out scores."""

import sys
import tempfile
from pathlib import Path

from benchmarks import buffy
from benchmarks.gold_films import READINGS, SOURCES, data_folder
from narrspark.alignment import constants
from narrspark.cli.main import main
from narrspark.encoders.settings import EncoderSettings
from narrspark.fitting.word_vectors import write_word_vectors
from narrspark.text import word_vectors

# In this order, as an opinion is fitted on top of the soft method.
FITS = (
    (("gold", "raw"), ["--preset", "fast"]),
    (("gold", "raw"), ["--preset", "default"]),
    (("friends", "buffy"), ["--preset", "fast"]),
    (("friends", "buffy"), ["--preset", "default"]),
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
    folders["buffy"] = buffy.write_stories(data, scratch / "buffy", scratch / "labels")
    model = Path(constants.__file__).with_name(constants.FILE_NAME)
    for sources, flags in FITS:
        warehouse = scratch / f"{sources[0]} warehouse"
        texts, labels = zip(*map(folders.get, sources), strict=True)
        run("align", *texts, "--out", warehouse, "--preset", "fast")
        gold = [f"--gold={folder}" for folder in labels]
        run("fit", warehouse, *gold, *flags, "--afresh", "--set", f"model={model}", "--out", model)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fit(data_folder(), Path(folder))

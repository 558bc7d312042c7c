"""Remakes the aligner's shipped files with `narrspark fit`, which prints held-out scores."""

import json
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.gold_films import READINGS, SOURCES, data_folder, synopses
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


def synopsis_labels(data, scratch):
    """A folder of labels in AligNarr's form, and a Buffy that has no transcripts."""
    labels, bare = scratch / "labels", scratch / "subtitles"
    for folder in ("subtitles", "synopses"):
        shutil.copytree(
            data / "series/buffy" / folder, bare / folder, copy_function=shutil.copyfile
        )
    labels.mkdir()
    for story in synopses(data):
        scenes = defaultdict(list)
        for scene, sentence in sorted(story.gold.links):
            scenes[f"scene{scene}"].append(f"sent{sentence}")
        content = {"movie_id": f"{story.source}/{story.story_id}", "scene": scenes}
        content |= {"num_scenes": story.gold.scene_count}
        content |= {"num_summary_sentences": story.gold.sentence_count}
        (labels / f"{story.source} {story.story_id}.json").write_text(json.dumps(content))
    return labels, bare


def fit(data, scratch):
    table = Path(word_vectors.__file__).with_name(word_vectors.FILE_NAME)
    write_word_vectors(EncoderSettings(), table)
    warehouse, labels = scratch / "wh", {name: data / own for name, (_, own) in SOURCES.items()}
    run("align", *(data / t for t, _ in SOURCES.values()), "--out", warehouse, "--preset", "fast")
    labels["synopses"], bare = synopsis_labels(data, scratch)
    run("align", data / "series/buffy", bare, "--out", scratch / "buffy", "--preset", "fast")
    model = Path(constants.__file__).with_name(constants.FILE_NAME)
    for sources, flags in FITS:
        gold = [f"--gold={labels[source]}" for source in sources]
        stories = scratch / "buffy" if "synopses" in sources else warehouse
        run("fit", stories, *gold, *flags, "--afresh", "--set", f"model={model}", "--out", model)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fit(data_folder(), Path(folder))

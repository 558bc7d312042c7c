"""Warm `align_film` for each preset, against only encoding the script's sentences in fp32."""

import argparse
import time
from collections import Counter
from contextlib import contextmanager

from sentence_transformers import SentenceTransformer

from benchmarks.gold_films import data_folder
from narrspark.alignment.film import align, passages_to_embed
from narrspark.alignment.settings import PRESETS
from narrspark.api import align_film
from narrspark.encoders.devices import CPU
from narrspark.encoders.models import resolve
from narrspark.encoders.sentences import encode
from narrspark.formats.limits import Limits
from narrspark.sources.films import film_paths, find_films, load_film
from narrspark.text.sentences import split_sentences

SCRIPTBASE_FILMS = 914
STAGES = ("parse", "embed", "align")


@contextmanager
def timed(seconds, key):
    start = time.perf_counter()
    yield
    seconds[key] += time.perf_counter() - start


def time_stages(source, preset, seconds):
    """`align_film` taken apart."""
    settings = PRESETS[preset]
    with timed(seconds, (preset, "parse")):
        film = load_film(source, settings.limits)
    with timed(seconds, (preset, "embed")):
        texts = [passage.text for passage in passages_to_embed(film, settings)]
        vectors = encode(texts, settings.encoder) if texts else None
    with timed(seconds, (preset, "align")):
        align(film, vectors, settings)


def time_film(source, baseline, seconds):
    """The baseline and the presets take turns, so that a busy spell slows them alike."""
    scenes = load_film(source, Limits()).scenes
    sentences = [text for s in scenes for e in s.elements for text in split_sentences(e.text)]
    with timed(seconds, "baseline"):
        baseline.encode(sentences, show_progress_bar=False)
    for preset in PRESETS:
        with timed(seconds, preset):
            align_film(*film_paths(source), preset)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--films", type=int, default=10, help="how many gold films to time")
    count = parser.parse_args().films
    sources = find_films([str(data_folder() / "films/gold")], limits=Limits())[0][:count]
    baseline = SentenceTransformer(str(resolve(PRESETS["default"].encoder.model)), device="cpu")
    baseline.encode(["A first call sets the model up."])

    # This first pass loads each model, so the second can time the stages.
    stages, seconds = Counter(), Counter()
    for preset in PRESETS:
        time_stages(sources[0], preset, Counter())
        time_stages(sources[0], preset, stages)
    for source in sources:
        time_film(source, baseline, seconds)

    print(f"{len(sources)} films on {CPU.thread_count} cores")
    print(f"{'':10}{'s a film':>10}{'speed':>9}{f'{SCRIPTBASE_FILMS} films':>13}")
    for name in ("baseline", *PRESETS):
        each = seconds[name] / len(sources)
        ratio, minutes = seconds["baseline"] / seconds[name], each * SCRIPTBASE_FILMS / 60
        print(f"{name:10}{each:10.2f}{ratio:8.1f}x{minutes:9.0f} min")
    print(f"\nSeconds by stage for {sources[0].title}; the reranker runs in align")
    for preset in PRESETS:
        print(
            f"{preset:10}", *(f"{stage} {stages[preset, stage]:6.2f}" for stage in STAGES), sep="  "
        )


if __name__ == "__main__":
    main()

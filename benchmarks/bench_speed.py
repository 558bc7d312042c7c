"""Warm `align_film` for each preset, against only encoding the script's sentences."""

import argparse
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager

import numpy as np
from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

from benchmarks.gold_films import data_folder
from narrspark import align_film
from narrspark.encoders.devices import CPU
from narrspark.encoders.models import resolve
from narrspark.encoders.taught import PUBLIC
from narrspark.formats.limits import Limits
from narrspark.sources.films import find_films, load_film
from narrspark.text.sentences import split_sentences

# A preset and its changes.
RUNS = {
    "fast": ("fast", {}),
    "default": ("default", {}),
    "untaught": ("default", {"encoder.model": PUBLIC}),
    "paper": ("paper", {}),
}


@contextmanager
def timed(seconds):
    """Adds the time on the clock, and that of all threads on the CPU."""
    start = time.perf_counter(), time.process_time()
    yield
    seconds += np.subtract((time.perf_counter(), time.process_time()), start)


def align(source, name):
    preset, changes = RUNS[name]
    align_film(source.script.path, source.summary.path, preset, settings=changes)


def quantised():
    """The baseline's model on sentence-transformers' ONNX back end, in int8 for AVX2."""
    model = SentenceTransformer(str(resolve(PUBLIC)), device="cpu", backend="onnx")
    with tempfile.TemporaryDirectory() as folder:
        model.save(folder)
        export_dynamic_quantized_onnx_model(model, "avx2", folder, file_suffix="int8")
        options = {"file_name": "onnx/model_int8.onnx"}
        return SentenceTransformer(folder, device="cpu", backend="onnx", model_kwargs=options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--films", type=int, default=10, help="how many gold films to time")
    parser.add_argument("--presets", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--onnx", action="store_true", help="needs sentence-transformers[onnx]")
    args = parser.parse_args()
    sources = find_films([str(data_folder() / "films/gold")], limits=Limits())[0]
    sources, last = sources[: args.films], sources[-1]
    peers = {"baseline": SentenceTransformer(str(resolve(PUBLIC)), device="cpu")}
    peers |= {"ONNX int8": quantised()} if args.onnx else {}
    for peer in peers.values():
        peer.encode(["A first call sets the model up."])
    for name in args.presets:
        align(last, name)

    # The baseline and the presets take turns, so that a busy spell slows them alike.
    seconds = defaultdict(lambda: np.zeros(2))
    for source in sources:
        scenes = load_film(source, Limits()).scenes
        sentences = [text for s in scenes for e in s.elements for text in split_sentences(e.text)]
        for name, peer in peers.items():
            with timed(seconds[name]):
                peer.encode(sentences, show_progress_bar=False)
        for name in args.presets:
            with timed(seconds[name]):
                align(source, name)

    print(f"{len(sources)} films on {CPU.thread_count} cores")
    print(f"{'':10}{'s a film':>10}{'speed':>9}{'CPU s':>10}{'speed':>9}")
    for name, own in seconds.items():
        pairs = zip(own / len(sources), seconds["baseline"] / own, strict=True)
        print(f"{name:10}", *(f"{each:10.2f}{ratio:8.1f}x" for each, ratio in pairs), sep="")


if __name__ == "__main__":
    main()

"""CPU time of the encoder's settings on one thread, and how near their vectors stay to fp32's."""

import argparse
import time

import numpy as np

from benchmarks.gold_films import data_folder
from narrspark.encoders.devices import Device
from narrspark.encoders.sentences import encode
from narrspark.encoders.settings import EncoderSettings
from narrspark.formats.limits import Limits
from narrspark.sources.films import find_films, load_film

PASSAGE_WORDS = 40
VARIANTS = [
    {"precision": "fp32"},
    {},
    *({"max_tokens": tokens} for tokens in (48, 32)),
    *({"layers": layers} for layers in (4, 3, 2)),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=200)
    source = find_films([str(data_folder() / "films/gold")], limits=Limits())[0][0]
    words = " ".join(scene.text for scene in load_film(source, Limits()).scenes).split()
    texts = [" ".join(words[i : i + PASSAGE_WORDS]) for i in range(0, len(words), PASSAGE_WORDS)]
    texts, device, exact = texts[: parser.parse_args().passages], Device(threads=1), None
    print(f"{'':24}{'ms a passage':>13}{'correlation of cosines with fp32':>34}")
    for changes in VARIANTS:
        settings = EncoderSettings(**changes)
        encode(texts[:1], settings, device)
        start = time.process_time()
        vectors = encode(texts, settings, device)
        each = (time.process_time() - start) * 1000 / len(texts)
        cosines = (vectors @ vectors.T)[np.triu_indices(len(texts), 1)]
        exact = cosines if exact is None else exact
        print(f"{changes or 'int8'!s:24}{each:13.1f}{np.corrcoef(cosines, exact)[0, 1]:34.3f}")


if __name__ == "__main__":
    main()

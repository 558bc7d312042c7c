"""Whether `export pairs`' passages fit real tokenizers, and how often a negative is a gold link."""

import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.gold_films import data_folder
from narrspark.cli.main import main
from narrspark.evaluation.links import read_labels
from narrspark.exports.passages import token_counter

TOKENIZERS = ("sentence-transformers/all-MiniLM-L6-v2", "openai-community/gpt2")
RAW_SCRIPTS = 20
SEPARATORS = 3


def exported(data, folder):
    raw = sorted(path for path in (data / "films/corpus").iterdir() if path.is_dir())
    films = map(str, [data / "films/gold", *raw[:RAW_SCRIPTS]])
    main(["align", *films, "--out", f"{folder}/wh", "--preset", "fast", "--set", "run.workers=1"])
    start = time.process_time()
    main(["export", f"{folder}/wh", "pairs", "--out", f"{folder}/pairs.parquet"])
    print(f"export pairs: {time.process_time() - start:.1f} s of CPU")
    return pq.read_table(Path(folder, "pairs.parquet")).to_pylist()


def report(rows, gold):
    for name in TOKENIZERS:
        count = token_counter(name)
        scenes, passages = (
            [count(r["sentence_text"]) + count(t) + SEPARATORS for r in rows for t in texts(r)]
            for texts in (
                lambda r: [r["scene_text"]],
                lambda r: [r["passage"], *r["negative_passages"]],
            )
        )
        print(
            f"{name}: over 512 tokens with their sentence: {sum(n > 512 for n in scenes)} of "
            f"{len(scenes)} scenes, {sum(n > 512 for n in passages)} of {len(passages)} passages "
            f"(the longest has {max(passages)})"
        )
    print(f"Passages that hold their evidence: {sum(r['evidence'] in r['passage'] for r in rows)}")
    negatives = {
        (row["movie_id"], scene, row["sentence_index"])
        for row in rows
        for scene in row["negative_scene_indexes"]
        if row["movie_id"] in gold
    }
    wrong = sum((scene, sentence) in gold[film].links for film, scene, sentence in negatives)
    print(f"Negatives that are gold links: {wrong} of {len(negatives)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        report(exported(data_folder(), scratch), read_labels(data_folder() / "labels/gold"))

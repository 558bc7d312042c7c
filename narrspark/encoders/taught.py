"""The aligner's encoder, which is put together from a public model and a file of ours.

The file holds the layers that `benchmarks/teach_encoder.py` made. The public model gives the
tokenizer and the words' embeddings, which are most of the size and were never changed.
"""

import json
import shutil
from collections.abc import Mapping
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

from narrspark.cache import cache_folder, lock, whole_folder
from narrspark.encoders.model_files import content_hash, model_files, read_json, weights

# Stored vectors and fitted files go by this name, so other weights must take another.
TAUGHT = "narrspark/plots-MiniLM-L3-v1"
PUBLIC = "sentence-transformers/all-MiniLM-L6-v2"
FILE_NAME = "taught.npz"
_UNCHANGED = ("embeddings.word_embeddings.", "pooler.")
_STEP = ":step"  # ends the name of a matrix's scales, one for each row
WEIGHTS = "model.safetensors"


def folder() -> Path:
    """Where the model lies in the cache, once it is built."""
    with as_file(files("narrspark.encoders") / FILE_NAME) as packed:
        return cache_folder() / f"taught-{content_hash(packed)[:32]}"


def build(public: Path) -> Path:
    """Make the model's folder from that of `PUBLIC`, unless another process just did."""
    target = folder()
    with lock(target.name), as_file(files("narrspark.encoders") / FILE_NAME) as packed:
        if not target.is_dir():
            with whole_folder(target) as draft:
                unpack(packed, public, draft)
    return target


def pack(tensors: Mapping[str, Any], packed: Path) -> None:
    """Write what a taught model does not share with `PUBLIC`, with a byte for each weight."""
    import numpy as np

    arrays = {}
    for name, values in tensors.items():
        if name.startswith(_UNCHANGED):
            continue
        arrays[name] = values
        if values.ndim == 2:
            step = np.abs(values).max(axis=1, keepdims=True) / np.iinfo(np.int8).max
            arrays |= {name: np.rint(values / step).astype(np.int8), name + _STEP: step}
    np.savez_compressed(packed, allow_pickle=False, **arrays)


def unpack(packed: Path, public: Path, target: Path) -> None:
    import numpy as np
    from safetensors.numpy import load_file, save

    for file in set(model_files(public)) - set(weights(public)):
        (copy := target / file.relative_to(public)).parent.mkdir(exist_ok=True)
        shutil.copyfile(file, copy)
    tensors = {n: v for n, v in load_file(public / WEIGHTS).items() if n.startswith(_UNCHANGED)}
    with np.load(packed) as arrays:
        for name in (name for name in arrays if not name.endswith(_STEP)):
            tensors[name] = (arrays[name] * arrays.get(name + _STEP, 1)).astype(np.float32)
    (target / WEIGHTS).write_bytes(save(tensors, metadata={"format": "pt"}))
    widths = [len(v) for name, v in tensors.items() if name.endswith("intermediate.dense.bias")]
    shape = {"num_hidden_layers": len(widths), "intermediate_size": widths[0]}
    (target / "config.json").write_text(json.dumps(read_json(public / "config.json") | shape))

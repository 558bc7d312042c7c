"""Models as int8 graphs in ONNX Runtime. Once a model is converted, torch is never imported."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from narrspark.cache import cache_folder, lock, whole_folder
from narrspark.encoders.batches import Inputs, Outputs, Task, length_batches, padded
from narrspark.encoders.devices import Device
from narrspark.encoders.model_files import content_hash
from narrspark.encoders.models import FOLDER_VARIABLE, resolve
from narrspark.encoders.settings import EncoderSettings
from narrspark.errors import NarrsparkError

# Larger batches fall out of a core's cache, and their texts share coarser activation scales.
TOKEN_BUDGET = 512
FETCHED = "int8"  # the folder of conversions under $NARRSPARK_MODELS
_RECIPE = 1  # Raise it when `conversion` changes what it writes.
_GRAPH, _TOKENIZER = "int8.onnx", "tokenizer.json"


@dataclass(frozen=True, slots=True)
class _Graph:
    session: Any
    tokenizer: Any
    pad_id: int

    def run(self, encodings: Sequence[Any]) -> NDArray[np.float32]:
        arrays = padded(encodings, self.pad_id)
        inputs = {node.name: arrays[node.name] for node in self.session.get_inputs()}
        return self.session.run(None, inputs)[0]


def outputs(task: Task, inputs: Inputs, settings: EncoderSettings, device: Device) -> Outputs:
    """Each batch runs on one thread, and the batches run side by side.

    That scales better than threads within a batch, and no result depends on their number.
    """
    graph = _load(converted(settings, task), settings.max_tokens)
    encodings = [graph.tokenizer.encode(*([x] if isinstance(x, str) else x)) for x in inputs]
    batches = length_batches([len(encoding) for encoding in encodings], budget=TOKEN_BUDGET)
    with ThreadPoolExecutor(device.thread_count) as pool:
        results = pool.map(graph.run, ([encodings[i] for i in batch] for batch in batches))
        for batch, rows in zip(batches, results, strict=True):
            yield from ((i, encodings[i], row) for i, row in zip(batch, rows, strict=True))


def converted(settings: EncoderSettings, task: Task) -> Path:
    """The folder of the model's graph and tokenizer, made on first use unless it was fetched."""
    source = resolve(settings.model)
    depth = f"-outer{settings.layers}" if settings.layers else ""
    name = f"{task}-{content_hash(source)[:32]}{depth}-{_RECIPE}"
    if (root := os.environ.get(FOLDER_VARIABLE)) and Path(root, FETCHED, name).is_dir():
        return Path(root, FETCHED, name)
    target = cache_folder() / name
    if target.is_dir():
        return target
    with lock(name):
        if not target.is_dir():
            from narrspark.encoders.conversion import convert

            with whole_folder(target) as draft:
                convert(source, task, settings.layers, draft / _GRAPH, draft / _TOKENIZER)
    return target


@lru_cache(maxsize=4)
def _load(folder: Path, max_tokens: int | None) -> _Graph:
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    try:
        session = onnxruntime.InferenceSession(
            str(folder / _GRAPH),
            options,
            providers=["CPUExecutionProvider"],
            # On the CPU, the fused kernel is slower than the two that it replaces.
            disabled_optimizers=["SkipLayerNormFusion"],
        )
        tokenizer: Any = Tokenizer.from_file(str(folder / _TOKENIZER))
    except Exception as error:  # Both libraries raise direct subclasses of Exception.
        raise NarrsparkError(f"{folder} is damaged ({error}); delete it and run again") from error
    pad_id = tokenizer.padding["pad_id"]
    tokenizer.no_padding()
    if max_tokens:
        tokenizer.enable_truncation(min(max_tokens, tokenizer.truncation["max_length"]))
    return _Graph(session, tokenizer, pad_id)

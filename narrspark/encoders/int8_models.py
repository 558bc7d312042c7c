"""Models as int8 graphs in ONNX Runtime. Once a model is converted, torch is never imported."""

import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from narrspark.encoders.batches import length_batches
from narrspark.encoders.devices import Device
from narrspark.encoders.models import cache_folder, fingerprint, lock, resolve
from narrspark.encoders.torch_models import Inputs, Outputs, Task
from narrspark.errors import NarrsparkError

# Larger batches gain little on one core, and their texts share coarser activation scales.
TOKEN_BUDGET = 512
_RECIPE = 1  # Raise it when `conversion` changes what it writes.
_GRAPH, _TOKENIZER = "int8.onnx", "tokenizer.json"


@dataclass(frozen=True, slots=True)
class _Graph:
    session: Any
    tokenizer: Any
    pad_id: int

    def run(self, encodings: Sequence[Any]) -> NDArray[np.float32]:
        """`encodings` come longest first."""
        for encoding in encodings:
            encoding.pad(len(encodings[0]), pad_id=self.pad_id)
        columns = {
            "input_ids": [encoding.ids for encoding in encodings],
            "attention_mask": [encoding.attention_mask for encoding in encodings],
            "token_type_ids": [encoding.type_ids for encoding in encodings],
        }
        names = [node.name for node in self.session.get_inputs()]
        return self.session.run(None, {n: np.array(columns[n], dtype=np.int64) for n in names})[0]


def run(name: str, task: Task, inputs: Inputs, device: Device) -> NDArray[np.float32]:
    """A vector for each text, or a logit for each pair of texts."""
    rows = {index: row for index, _, row in _outputs(name, task, inputs, device)}
    return np.stack([rows[index] for index in range(len(inputs))])


def run_tokens(name: str, texts: Sequence[str], device: Device) -> Outputs:
    """(index, encoding, a vector for each token) of each text, longest text first."""
    return _outputs(name, "tokens", texts, device)


def converted(name: str, task: Task) -> Path:
    """The folder of the model's graph and tokenizer, made on first use."""
    target = cache_folder() / f"{task}-{fingerprint(name)}-{_RECIPE}"
    if target.is_dir():
        return target
    with lock(target.name):
        if not target.is_dir():
            from narrspark.encoders.conversion import convert

            with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
                draft = Path(scratch, "model")
                draft.mkdir()
                convert(resolve(name), task, graph=draft / _GRAPH, tokenizer=draft / _TOKENIZER)
                draft.rename(target)
    return target


def _outputs(name: str, task: Task, inputs: Inputs, device: Device) -> Outputs:
    """Each batch runs on one thread, and the batches run side by side.

    That scales better than threads within a batch, and no result depends on their number.
    """
    graph = _load(converted(name, task))
    encodings = [graph.tokenizer.encode(*([x] if isinstance(x, str) else x)) for x in inputs]
    batches = length_batches([len(encoding) for encoding in encodings], budget=TOKEN_BUDGET)
    with ThreadPoolExecutor(device.thread_count) as pool:
        results = pool.map(graph.run, ([encodings[i] for i in batch] for batch in batches))
        for batch, rows in zip(batches, results, strict=True):
            yield from ((i, encodings[i], row) for i, row in zip(batch, rows, strict=True))


@lru_cache(maxsize=4)
def _load(folder: Path) -> _Graph:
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
    return _Graph(session, tokenizer, pad_id)

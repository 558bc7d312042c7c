"""Turning a torch model into an int8 ONNX graph. It happens once for each model and machine."""

import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime import InferenceSession
from onnxruntime.quantization import quantize_dynamic

from narrspark.encoders.batches import INPUT_NAMES, Task
from narrspark.encoders.torch_models import forward, load
from narrspark.errors import NarrsparkError

_OPSET = 17
_MAX_TOKENS = 512
# Unequal lengths, so that the trace takes the path that masks padding.
_EXAMPLES = ["A ferry leaves the harbour at dawn.", "Rain."]
# Of another shape, so that a trace which only fits the examples shows.
_PROBES = [
    "The keeper hides the letter, and tells his daughter that the boat never came back.",
    "Where were you last night?",
    "Two guards drag a crate across the wet floor of the warehouse.",
]
MIN_COSINE = 0.96


class _Traceable(torch.nn.Module):
    """A model behind positional tensors."""

    def __init__(self, model: Any, task: Task, names: list[str]) -> None:
        super().__init__()
        self.model, self.task, self.names = model, task, names

    def forward(self, *tensors: Any) -> Any:
        return forward(self.model, self.task, dict(zip(self.names, tensors, strict=True)))


def convert(source: Path, task: Task, layers: int | None, graph: Path, tokenizer: Path) -> None:
    model = load(source, task, "cpu", layers, attn_implementation="eager")
    full_precision = graph.with_name("fp32.onnx")
    try:
        _save_tokenizer(model, tokenizer)
        _trace(model, task, full_precision)
        _quantise(full_precision, graph)
        if task == "embed" and not _is_faithful(model, graph):
            _quantise(full_precision, graph, spared=_narrowing_layers(full_precision))
            if not _is_faithful(model, graph):
                raise ValueError("its vectors would change too much")
    except Exception as error:  # Tracing runs the model's own code, which may raise anything.
        raise NarrsparkError(
            f"{source}: cannot convert this model to int8 ({error}); set encoder.precision=fp32"
        ) from error
    full_precision.unlink()


def _save_tokenizer(model: Any, path: Path) -> None:
    backend = model.tokenizer.backend_tokenizer
    backend.enable_truncation(min(model.max_seq_length or _MAX_TOKENS, _MAX_TOKENS))
    backend.enable_padding(pad_id=model.tokenizer.pad_token_id or 0)
    backend.save(str(path))


def _trace(model: Any, task: Task, path: Path) -> None:
    example = model.tokenizer(_EXAMPLES, padding=True, return_tensors="pt")
    names = [name for name in INPUT_NAMES if name in example]
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Traceable(model, task, names).eval(),
            tuple(example[name] for name in names),
            str(path),
            input_names=names,
            output_names=["output"],
            dynamic_axes={name: {0: "texts", 1: "tokens"} for name in names},
            opset_version=_OPSET,
            dynamo=False,
        )


def _quantise(source: Path, target: Path, *, spared: list[str] | None = None) -> None:
    """Weights keep 7 bits: with 8, sums saturate on processors that lack VNNI."""
    previous = logging.root.manager.disable
    logging.disable(logging.WARNING)  # The quantiser gives advice through the root logger.
    try:
        quantize_dynamic(
            source,
            target,
            op_types_to_quantize=["MatMul"],
            nodes_to_exclude=spared,
            per_channel=True,
            reduce_range=True,
        )
    finally:
        logging.disable(previous)


def _is_faithful(model: Any, graph: Path) -> bool:
    session = InferenceSession(str(graph), providers=["CPUExecutionProvider"])
    probes = model.tokenizer(_PROBES, padding=True, return_tensors="np")
    inputs = {node.name: probes[node.name].astype(np.int64) for node in session.get_inputs()}
    quantised = session.run(None, inputs)[0]
    exact = model.encode(_PROBES, normalize_embeddings=True, show_progress_bar=False)
    return (
        np.mean((quantised * exact).sum(axis=1) / np.linalg.norm(quantised, axis=1)) >= MIN_COSINE
    )


def _narrowing_layers(graph: Path) -> list[str]:
    """The second halves of the feed-forward blocks, whose inputs have outliers in some models."""
    nodes = onnx.load(graph).graph
    narrowing = {w.name for w in nodes.initializer if len(w.dims) == 2 and w.dims[0] > w.dims[1]}
    return [n.name for n in nodes.node if n.op_type == "MatMul" and n.input[1] in narrowing]

"""Models in torch: fp32 on the CPU, fp16 on a GPU."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from narrspark.encoders.batches import length_batches
from narrspark.encoders.devices import Device, torch_device
from narrspark.encoders.models import resolve
from narrspark.errors import NarrsparkError

Task = Literal["embed", "rerank", "tokens"]
Inputs = Sequence[str] | Sequence[tuple[str, str]]
Outputs = Iterator[tuple[int, Any, NDArray[np.float32]]]

CPU_BATCH = 32
GPU_BATCH = 1024
SUMMED_LAYERS = 4
TOKEN_BUDGET = 4096


def run(name: str, task: Task, inputs: Inputs, device: Device) -> NDArray[np.float32]:
    """A vector for each text, or a logit for each pair of texts."""
    import torch

    place = torch_device(device)
    model = _loaded(resolve(name), task, place)

    def call(batch_size: int) -> Any:
        options = {"batch_size": batch_size, "show_progress_bar": False}
        if task == "embed":
            return model.encode(list(inputs), **options)
        return model.predict(list(inputs), activation_fn=torch.nn.Identity(), **options)

    outputs = shrinking_batches(call, CPU_BATCH if device.gpu is None else GPU_BATCH)
    return np.asarray(outputs, dtype=np.float32).reshape(len(inputs), -1)


def run_tokens(name: str, texts: Sequence[str], device: Device) -> Outputs:
    """(index, encoding, a vector for each token) of each text, longest text first."""
    import torch

    place = torch_device(device)
    model = _loaded(resolve(name), "tokens", place)
    tokenize = partial(model.tokenizer, truncation=True, max_length=model.max_seq_length)
    lengths = [len(tokenize(text)["input_ids"]) for text in texts]
    for batch in length_batches(lengths, budget=TOKEN_BUDGET):
        inputs = tokenize([texts[index] for index in batch], padding=True, return_tensors="pt")
        with torch.inference_mode():
            vectors = summed_layers(model, inputs.to(place)).float().cpu().numpy()
        yield from zip(batch, inputs.encodings, vectors, strict=True)


def summed_layers(model: Any, inputs: Any) -> Any:
    layers = model[0].auto_model(**inputs, output_hidden_states=True).hidden_states
    return sum(layers[-SUMMED_LAYERS:])


def shrinking_batches(call: Callable[[int], Any], batch_size: int) -> Any:
    """`call(batch_size)`, with the size halved for as long as the GPU runs out of memory."""
    import torch

    while batch_size:
        try:
            return call(batch_size)
        except torch.cuda.OutOfMemoryError:
            batch_size //= 2
        torch.cuda.empty_cache()
    raise NarrsparkError("the GPU has too little free memory for one text; run fewer tasks on it")


def load(folder: Path, task: Task, place: str, **model_options: Any) -> Any:
    from sentence_transformers import CrossEncoder, SentenceTransformer

    kind = CrossEncoder if task == "rerank" else SentenceTransformer
    with _loading(folder):
        model = kind(str(folder), device=place, local_files_only=True, model_kwargs=model_options)
    return (model.float() if place == "cpu" else model.half()).eval()


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    """Hides transformers' progress bars and reports, and names the folder in any failure."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # Each file of a model has its own parser, with its own errors.
        raise NarrsparkError(f"{folder}: cannot load this model: {error}") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


_loaded = lru_cache(maxsize=4)(load)

"""Contextual vectors of word pieces, from BERT or a model like it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from narrspark.encoders.batches import length_batches
from narrspark.encoders.devices import CPU, Device, torch_device
from narrspark.encoders.models import resolve
from narrspark.encoders.sentences import Vectors, unit_rows
from narrspark.encoders.torch_models import loading
from narrspark.text.tokens import content_words

SUMMED_LAYERS = 4
MAX_TOKENS = 512
TOKEN_BUDGET = 2048


def token_vectors(
    texts: Sequence[str], model_name: str, device: Device = CPU
) -> Iterator[tuple[int, Vectors]]:
    """(index of a text, unit vectors of its word pieces), in no set order.

    A vector sums the last four layers. Stop words and punctuation give context but get no vector.
    A film's vectors would fill 100 MB, so they are handed over batch by batch.
    """
    import torch

    if not texts:
        return
    place = torch_device(device)
    tokenizer, model = _load(resolve(model_name), place)
    limit = {"truncation": True, "max_length": min(MAX_TOKENS, tokenizer.model_max_length)}
    lengths = [len(tokenizer(text, **limit)["input_ids"]) for text in texts]
    for batch in length_batches(lengths, budget=TOKEN_BUDGET):
        inputs = tokenizer([texts[i] for i in batch], padding=True, return_tensors="pt", **limit)
        with torch.inference_mode():
            layers = model(**inputs.to(place), output_hidden_states=True).hidden_states
            summed = torch.stack(layers[-SUMMED_LAYERS:]).float().sum(dim=0).cpu().numpy()
        for row, index in enumerate(batch):
            yield index, unit_rows(summed[row, _content_pieces(inputs[row], texts[index])])


def _content_pieces(encoding: Any, text: str) -> list[int]:
    def is_content(word: int) -> bool:
        start, end = encoding.word_to_chars(word)
        # BERT makes a word of each half of a contraction.
        return bool(content_words(text[start:end])) and text[start - 1 : start] not in ("'", "’")

    return [
        at for at, word in enumerate(encoding.word_ids) if word is not None and is_content(word)
    ]


@lru_cache(maxsize=1)
def _load(folder: Path, place: str) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer

    with loading(folder):
        tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    return tokenizer, (model.float() if place == "cpu" else model.half()).to(place).eval()

"""Fine-tuning a sentence encoder to find the passage that shows what a sentence tells."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from narrspark.encoders import torch_models
from narrspark.encoders.batches import length_batches
from narrspark.encoders.devices import Device, torch_device
from narrspark.encoders.models import resolve
from narrspark.encoders.prompts import read_prompts
from narrspark.encoders.sentences import Vectors

# Cosines are multiplied by this before the softmax, as sentence-transformers does.
_SCALE = 20.0
_WARM_UP_SHARE = 0.05
_TOKEN_BUDGET = 512


@dataclass(frozen=True, eq=False)
class Lesson:
    """Some sentences and passages of one story, which make one step of training.

    `right` and `wrong` are (sentences, passages), and a pair may be neither. Each sentence has a
    right passage.
    """

    sentences: list[str]
    passages: list[str]
    right: NDArray[np.bool_]
    wrong: NDArray[np.bool_]

    @property
    def texts(self) -> list[str]:
        return self.sentences + self.passages

    @property
    def queries(self) -> list[bool]:
        return [True] * len(self.sentences) + [False] * len(self.passages)


def best_device() -> Device:
    """The first GPU if torch sees one, or else the CPU."""
    import torch

    return Device(gpu="0" if torch.cuda.is_available() else None)


def teach(
    model_name: str,
    lessons: Sequence[Lesson],
    anchors: Sequence[Vectors],
    out: Path,
    *,
    rate: float,
    device: Device,
    anchor_weight: float,
) -> None:
    """Take the lessons in order, and save the model in `out` as sentence-transformers does.

    `anchors` has, for each lesson, the vectors that its texts should stay near. They keep what
    search needs: a sense of all topics. `rate` is the peak learning rate. The words' own embeddings
    stay as they are.
    """
    import torch

    folder = resolve(model_name)
    prompts = read_prompts(model_name, folder)
    model = torch_models.load(folder, "embed", torch_device(device), None)
    model.transformers_model.get_input_embeddings().requires_grad_(False)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, lr=rate, fused=True)
    warm_up = max(1, _WARM_UP_SHARE * len(lessons))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, 1) * (1 - step / len(lessons))
    )
    console = Console(stderr=True)
    is_watched = console.is_terminal or console.is_jupyter
    shown = track(lessons, "teach the encoder", console=console, disable=not is_watched)
    for lesson, anchor in zip(shown, anchors, strict=True):
        vectors = _embed(model, list(map(prompts.put_before, lesson.texts, lesson.queries)))
        drift = 1 - (vectors * torch.tensor(anchor, device=model.device)).sum(dim=1).mean()
        (_surprise(lesson, vectors) + anchor_weight * drift).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    with torch_models.quietly():
        model.save(str(out), create_model_card=False)


def _embed(model: Any, texts: Sequence[str]) -> Any:
    """Unit vectors with their gradients. Texts of like length go together, to spare padding."""
    import torch

    encodings = torch_models.fast_tokenizer(model, None).encode_batch(texts)
    batches = length_batches([len(encoding) for encoding in encodings], budget=_TOKEN_BUDGET)
    rows = [
        torch_models.forward(model, "embed", torch_models.features(model, encodings, batch))
        for batch in batches
    ]
    return torch.nn.functional.normalize(torch.cat(rows)[np.argsort(np.concatenate(batches))])


def _surprise(lesson: Lesson, vectors: Any) -> Any:
    """The negative log chance that a sentence picks a right passage rather than a wrong one."""
    import torch

    count = len(lesson.sentences)
    logits = _SCALE * vectors[:count] @ vectors[count:].T

    def log_mass(mask: NDArray[np.bool_]) -> Any:
        outside = torch.tensor(~mask, device=logits.device)
        return logits.masked_fill(outside, -torch.inf).logsumexp(dim=1)

    return (log_mass(lesson.right | lesson.wrong) - log_mass(lesson.right)).mean()

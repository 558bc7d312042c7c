"""Work keys. A result is keyed by its inputs, its settings, its models and its stages' versions.

Raise a stage's version whenever its output changes, stored rows included.
tests/jobs/test_stage_versions.py fails if the output on the sample changes without that.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import TYPE_CHECKING

from narrspark import __version__
from narrspark.encoders.models import fingerprint
from narrspark.encoders.settings import EncoderSettings
from narrspark.errors import UsageError
from narrspark.locations import read_file
from narrspark.settings import Settings

if TYPE_CHECKING:
    from narrspark.alignment.settings import AlignSettings
    from narrspark.recap.settings import RecapSettings


@dataclass(frozen=True)
class Stage:
    """`libraries` are those whose upgrade can change what the stage gives."""

    name: str
    version: int
    libraries: tuple[str, ...] = ()

    def key(self, *parts: str) -> str:
        return work_key(self.name, str(self.version), *map(_installed, self.libraries), *parts)


_TEXT_LIBRARIES = (
    "ftfy",
    "markdown-it-py",
    "mwparserfromhell",
    "pypdfium2",
    "pysubs2",
    "simplemma",
)
_WORD_LIBRARIES = ("pystemmer", "rapidfuzz", "simplemma", "textblob")

READ_FILM = Stage("read_film", 5, _TEXT_LIBRARIES)
READ_EPISODE = Stage("read_episode", 6, _TEXT_LIBRARIES)
EMBED = Stage("embed", 1)
ALIGN = Stage("align", 5, _WORD_LIBRARIES)
RECAP = Stage("recap", 4, _WORD_LIBRARIES)
STAGES = (READ_FILM, READ_EPISODE, EMBED, ALIGN, RECAP)

_RECORDED_PACKAGES = ("sentence-transformers", "torch", "onnxruntime", "highspy")


def work_key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def method_key(stage: Stage, settings: "AlignSettings | RecapSettings") -> str:
    """Models count by their content, wherever they lie. How a language model is reached does not
    count, since answers are stored by their requests."""
    parts = [settings.model_dump_json(exclude={"llm", "model"})]
    if models := [name for name in settings.models() if name != settings.model]:
        parts += [EMBED.key(), *map(fingerprint, models)]
    if settings.careful:
        parts.append(settings.llm.model_dump_json(include={"model", "context_tokens"}))
        parts += map(repr, settings.llm.sampling.items())
    if settings.model:
        if (fitted := read_file(settings.model)) is None:
            raise UsageError(f"{settings.model}: no such file; `narrspark fit` makes one")
        parts.append(hashlib.sha256(fitted).hexdigest())
    return stage.key(*parts)


def reader_key(stage: Stage, settings: Settings) -> str:
    return stage.key(settings.model_dump_json(include={"limits", "encoding"}))


def encoder_key(encoder: EncoderSettings) -> str:
    return EMBED.key(encoder.digest(), fingerprint(encoder.model))


def recorded_versions() -> dict[str, str]:
    code = work_key(*(stage.key() for stage in STAGES))[:12]
    installed = {name: _installed(name) for name in _RECORDED_PACKAGES}
    return {"code": code, "narrspark": __version__, **installed}


@cache
def _installed(package: str) -> str:
    with suppress(PackageNotFoundError):
        return version(package)
    return "none"


def draft_key(scene_texts: Iterable[str]) -> str:
    """What a story's embedding keys start with, which tells the draft that they were made of."""
    return work_key(*scene_texts)[:16]

"""Keys that change whenever a result could: with content, settings, models or code."""

import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

_PACKAGES_THAT_DECIDE = ("sources", "formats", "text", "encoders", "alignment", "recap")


def work_key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


@cache
def code_digest() -> str:
    """Of the code behind results, so that an upgrade never leaves stale rows looking fresh."""
    digest = hashlib.sha256()
    for package in _PACKAGES_THAT_DECIDE:
        for file in _sources(files("narrspark") / package):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _sources(folder: Traversable) -> Iterator[Traversable]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _sources(entry)
        elif entry.name.endswith((".py", ".json", ".txt")):
            yield entry

"""Typed settings, layered as preset, then TOML file, then single overrides."""

import difflib
import hashlib
import tomllib
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from narrspark.errors import UsageError
from narrspark.locations import absolute


class Settings(BaseModel):
    """Base of every group of settings. A field that is itself a group gets dotted keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()


S = TypeVar("S", bound=Settings)


def flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested tables as (dotted key, value) pairs."""
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def choose_preset(presets: Mapping[str, S], name: str) -> S:
    if name not in presets:
        raise UsageError(f"unknown preset {name!r}; choose one of {', '.join(presets)}")
    return presets[name]


def read_config(path: str | PathLike[str]) -> dict[str, Any]:
    """A TOML file's values under dotted keys."""
    try:
        return dict(flatten(tomllib.loads(Path(path).read_text("utf-8-sig"))))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{path}: not valid UTF-8 TOML: {error}") from error


def override(base: S, changes: Mapping[str, Any]) -> S:
    """`base` with `changes` applied and checked. Strings are converted to each field's type."""
    values = base.model_dump()
    known = [key for key, _ in flatten(values)]
    for key, value in flatten(changes):
        if key not in known:
            raise UsageError(f"unknown setting {key!r}; did you mean {_nearest(key, known)!r}?")
        *groups, name = key.split(".")
        target = values
        for group in groups:
            target = target[group]
        target[name] = value
    if "model" in values:  # workers have another working folder
        values["model"] = absolute(str(values["model"])) if values["model"] else None
    try:
        return type(base).model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ")
        key = ".".join(map(str, first["loc"]))
        subject = f"bad value {first['input']!r} for {key}" if key in known else "bad settings"
        raise UsageError(f"{subject}: {reason}") from error


def _nearest(key: str, known: list[str]) -> str:
    def likeness(candidate: str) -> float:
        forms = (candidate, candidate.rpartition(".")[2])
        return max(difflib.SequenceMatcher(None, key, form).ratio() for form in forms)

    return max(known, key=likeness)


def load_settings(
    presets: Mapping[str, S],
    preset: str,
    config: str | PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> S:
    """A preset, changed by a TOML file and then by `settings`. Python ignores `run.` keys."""
    from_file = read_config(config) if config else {}
    changes = {key: value for key, value in from_file.items() if not key.startswith("run.")}
    return override(choose_preset(presets, preset), {**changes, **dict(flatten(settings or {}))})

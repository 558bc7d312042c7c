"""An export's options, checked."""

import difflib
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, NonNegativeFloat, ValidationError

from narrspark.errors import UsageError
from narrspark.exports.kinds import KINDS_OF_OPTION, SUFFIXES
from narrspark.settings import Settings

_NTSC_RATES = {"23.976": 24, "23.98": 24, "29.97": 30, "59.94": 60}


def _exact_rate(value: object) -> Fraction:
    try:
        rate = Fraction(str(value))
        nominal = _NTSC_RATES.get(f"{float(rate):.5g}")
    except ArithmeticError as error:
        raise ValueError(error) from error
    return Fraction(nominal * 1000, 1001) if nominal else rate


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _shares(value: Any) -> list[float]:
    shares = list(map(float, value if isinstance(value, list | tuple) else str(value).split(",")))
    if not any(shares):
        raise ValueError("all are 0")
    return shares


class ExportOptions(Settings):
    """A number may also come as a command line's text. A `description` says what is expected."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    film: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    series: str | None = None
    episode: str | None = None
    min_confidence: float = Field(default=0, ge=0, le=1, description="a number from 0 to 1")
    splits: Annotated[list[NonNegativeFloat], BeforeValidator(_shares)] = Field(
        default=[], min_length=3, max_length=3, description="three shares such as 80,10,10"
    )
    no_text: bool = False
    negatives: int = Field(default=3, ge=0, description="a whole number of at least 0")
    max_tokens: int = Field(default=512, ge=32, description="a whole number of at least 32")
    tokenizer: str | Path | None = None
    media: str | Path | None = None
    audio_track: str | None = None
    no_sync: bool = False
    fps: Annotated[Fraction, Field(ge=1, le=240), BeforeValidator(_exact_rate)] | None = Field(
        default=None, description="a rate such as 25 or 23.976"
    )
    handles: float | None = Field(default=None, ge=0, le=10, description="0 to 10 seconds")
    cut: Literal["recap", "story"] | None = Field(default=None, description="recap or story")
    again: bool = False
    config: str | Path | None = None
    settings: Mapping[str, Any] = Field(default={})

    @property
    def handle_ms(self) -> int | None:
        return None if self.handles is None else round(self.handles * 1000)


def check_suffix(kind: str, out: str, *further: str) -> None:
    if kind not in SUFFIXES:
        raise UsageError(f"cannot export {kind!r}; choose one of {', '.join(SUFFIXES)}")
    suffixes = (*SUFFIXES[kind], *further)
    if suffixes and Path(out).suffix.lower() not in suffixes:
        raise UsageError(f"{out}: for {kind}, end the name in {' or '.join(suffixes)}")


def checked_options(kind: str, options: Mapping[str, Any]) -> ExportOptions:
    """One that is None or False counts as not given. Raises UsageError."""
    given = {name: v for name, v in options.items() if v is not None and v is not False}
    for name in given:
        if name not in KINDS_OF_OPTION:
            nearest = difflib.get_close_matches(name, KINDS_OF_OPTION, n=1, cutoff=0)[0]
            raise UsageError(f"unknown option {name!r}; did you mean {nearest!r}?")
        if kind not in KINDS_OF_OPTION[name]:
            raise UsageError(f"{_flag(name)} does not apply to {kind}")
    try:
        checked = ExportOptions(**given)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        expected = ExportOptions.model_fields[name].description or "another type"
        raise UsageError(f"{_flag(name)}: expected {expected}, not {given[name]!r}") from None
    if kind == "video" and not checked.media:
        raise UsageError("video is cut from your own files; name their folder with --media")
    if checked.cut == "recap" and checked.film:
        raise UsageError("a film has no recap; drop --cut or --film")
    return checked


def _flag(name: str) -> str:
    return "--set" if name == "settings" else f"--{name.replace('_', '-')}"

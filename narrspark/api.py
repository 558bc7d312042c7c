"""One film in plain Python, with no Java, and the settings that the Spark stages take."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from narrspark.alignment.film import align, passages_to_embed
from narrspark.alignment.settings import PRESETS, AlignSettings
from narrspark.encoders.sentences import encode
from narrspark.locations import absolute
from narrspark.recap.settings import PRESETS as RECAP_PRESETS
from narrspark.recap.settings import RecapSettings
from narrspark.records import Alignment
from narrspark.settings import load_settings
from narrspark.sources.files import FileRef
from narrspark.sources.films import FilmSource, load_film


def align_settings(
    preset: str = "default",
    *,
    config: str | PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> AlignSettings:
    """Checked settings for the stages in `narrspark.spark`; the arguments are `align_film`'s."""
    return load_settings(PRESETS, preset, config, settings)


def recap_settings(
    preset: str = "default",
    *,
    config: str | PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> RecapSettings:
    """Checked settings for the stages in `narrspark.spark`; the arguments are `recap_series`'."""
    return load_settings(RECAP_PRESETS, preset, config, settings)


def align_film(
    script_path: str | PathLike[str],
    summary_path: str | PathLike[str],
    preset: str = "default",
    *,
    config: str | PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Alignment:
    """Link each sentence of a plot summary to the scenes that it describes.

    `preset` is "paper", "fast", "default" or "accurate". The TOML file `config` changes it, and
    so do `settings`, such as `{"encoder.model": "all-mpnet-base-v2"}`. Raises `InputError` for a
    file that cannot be used, and `UsageError` for bad settings.
    """
    chosen = align_settings(preset, config=config, settings=settings)
    script, summary = FileRef(absolute(script_path)), FileRef(absolute(summary_path))
    film = load_film(FilmSource("film", "film", script, summary), chosen.limits)
    texts = [passage.text for passage in passages_to_embed(film, chosen)]
    return align(film, encode(texts, chosen.encoder) if texts else None, chosen)

"""A folder of models for machines that have no network."""

import shutil
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from narrspark.cache import whole_folder
from narrspark.encoders import int8_models
from narrspark.encoders.batches import Task
from narrspark.encoders.hub import HubModel
from narrspark.encoders.model_files import missing_parts, read_json
from narrspark.encoders.models import is_file, resolve, resolve_file
from narrspark.encoders.settings import EncoderSettings
from narrspark.errors import NarrsparkError


def fetch_models(names: Iterable[str | EncoderSettings], folder: str | PathLike[str]) -> list[Path]:
    """Fill a folder for $NARRSPARK_MODELS, int8 conversions included, and give each model's place.

    Settings in place of a name get the conversion that their `layers` need. What the folder
    already holds stays. A download's commit is written to REVISION, beside its files.
    """
    try:
        return [_fetch(name, Path(folder)) for name in names]
    except OSError as error:
        raise NarrsparkError(f"cannot put models in {folder}: {error}") from error


def _fetch(wanted: str | EncoderSettings, root: Path) -> Path:
    settings = EncoderSettings(model=wanted) if isinstance(wanted, str) else wanted
    name = settings.model
    if is_file(name):
        source, target = resolve_file(name), root / Path(name).name
        if not target.exists():
            root.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, f"{target}.partial")
            Path(f"{target}.partial").rename(target)
        return target
    target = root / str(HubModel.parse(name) or Path(name).name)
    if not target.is_dir():
        _copy(resolve(name), target)
    elif missing := missing_parts(target):
        raise NarrsparkError(f"{target} lacks {', '.join(missing)}; delete it and fetch again")
    if settings.precision == "int8":
        task = _task(target) if isinstance(wanted, str) else "embed"
        graph = int8_models.converted(settings.model_copy(update={"model": str(target)}), task)
        if not (copy := root / int8_models.FETCHED / graph.name).is_dir():
            _copy(graph, copy)
    return target


def _copy(source: Path, target: Path) -> None:
    """Copies the contents alone, since the hub's cache holds links to files of one user's."""
    with whole_folder(target) as draft:
        for file in source.rglob("*"):
            if file.is_file() and ".git" not in (place := file.relative_to(source)).parts:
                (draft / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, draft / place)
        if source.parent.name == "snapshots":
            (draft / "REVISION").write_text(f"{source.name}\n")


def _task(folder: Path) -> Task:
    kinds = read_json(folder / "config.json").get("architectures") or []
    if any(kind.endswith("ForSequenceClassification") for kind in kinds):
        return "rerank"
    return "embed" if (folder / "modules.json").exists() else "tokens"

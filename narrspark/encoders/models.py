"""Finding, downloading and identifying models."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from filelock import FileLock

from narrspark.errors import NarrsparkError

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_DEFAULT_PUBLISHER = "sentence-transformers"
_WEIGHTS = ("*.safetensors", "*pytorch_model*.bin")  # in order of preference
_SMALL_FILES = ("*.json", "*.txt", "*.model")
_OTHER_RUNTIMES = ("onnx", "openvino", "coreml")


def resolve(name: str) -> Path:
    """A model's folder: `name` itself, then under $NARRSPARK_MODELS, then Hugging Face's."""
    if folder := find_local(name):
        return folder
    if not _HUB_NAME.fullmatch(name):
        raise NarrsparkError(f"model {name!r} is neither a folder nor a Hugging Face name")
    with lock(_repository(name)):
        return find_local(name) or _download(_repository(name))


def find_local(name: str) -> Path | None:
    """What `resolve` would give, if that needs no download."""
    for path in _local_places(name):
        if path.is_dir():
            return path.resolve()
    return _downloaded(_repository(name)) if _HUB_NAME.fullmatch(name) else None


def resolve_file(name: str) -> Path:
    """A file of word vectors: `name` itself, or under $NARRSPARK_MODELS."""
    for path in _local_places(name):
        if path.is_file():
            return path.resolve()
    raise NarrsparkError(f"{name}: no such file of word vectors, here or under $NARRSPARK_MODELS")


def fingerprint(name: str) -> str:
    """A hash of a model's weights and configuration, or of a file of word vectors."""
    if any(path.is_file() for path in _local_places(name)):
        return _file_hash(resolve_file(name))[:32]
    folder = resolve(name)
    files = _weights(folder) + [f for pattern in _SMALL_FILES for f in _find(folder, pattern)]
    listing = sorted(f"{file.relative_to(folder).as_posix()} {_file_hash(file)}" for file in files)
    return hashlib.sha256("\n".join(listing).encode()).hexdigest()[:32]


def cache_folder() -> Path:
    """Where converted models and locks live. Executors often have no home that they can write."""
    chosen = os.environ.get("NARRSPARK_CACHE")
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    folder = Path(chosen) if chosen else home / "narrspark"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        if chosen:
            raise NarrsparkError(f"NARRSPARK_CACHE={chosen}: {error.strerror}") from error
        return _temporary_cache()
    return folder


@contextmanager
def lock(key: str) -> Iterator[None]:
    """Keeps the workers of one machine from doing the same download or conversion at once."""
    folder = cache_folder()
    if not os.access(folder, os.W_OK):
        raise NarrsparkError(f"cannot write to {folder}; set NARRSPARK_CACHE to another folder")
    with FileLock(folder / f"{key.replace('/', '--')}.lock"):
        yield


def _temporary_cache() -> Path:
    folder = Path(tempfile.gettempdir(), f"narrspark-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise NarrsparkError(
            f"{folder} is another user's; set NARRSPARK_CACHE to a folder of yours"
        )
    return folder


def _local_places(name: str) -> list[Path]:
    places = [Path(os.path.expanduser(name))]
    if (root := os.environ.get("NARRSPARK_MODELS")) and not places[0].is_absolute():
        places += [Path(root, name), Path(root, places[0].name)]
    return places


def _repository(name: str) -> str:
    return name if "/" in name else f"{_DEFAULT_PUBLISHER}/{name}"


def _downloaded(repository: str) -> Path | None:
    """The cached snapshot, if it has weights. `_download` fetches those last."""
    from huggingface_hub import try_to_load_from_cache

    for marker in ("config.json", "modules.json"):
        found = try_to_load_from_cache(repository, marker)
        if isinstance(found, str) and _weights(Path(found).parent):
            return Path(found).parent
    return None


def _download(repository: str) -> Path:
    from huggingface_hub import snapshot_download

    skipped = [f"{runtime}/*" for runtime in _OTHER_RUNTIMES]
    try:
        for wanted in (_SMALL_FILES, *_WEIGHTS):
            patterns = [wanted] if isinstance(wanted, str) else list(wanted)
            folder = Path(
                snapshot_download(repository, allow_patterns=patterns, ignore_patterns=skipped)
            )
            if _weights(folder):
                return folder
    except Exception as error:  # The hub's errors and its HTTP client's share no other base.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise NarrsparkError(
            f"cannot download model {repository!r} ({cause}); check the name and the network, "
            f"or put the model's folder at $NARRSPARK_MODELS/{repository}"
        ) from error
    raise NarrsparkError(f"model {repository!r} has no safetensors or PyTorch weights")


def _weights(folder: Path) -> list[Path]:
    return next(filter(None, (_find(folder, pattern) for pattern in _WEIGHTS)), [])


def _find(folder: Path, pattern: str) -> list[Path]:
    """Files of the model and of its numbered modules, such as `1_Pooling`."""
    return [*folder.glob(pattern), *folder.glob(f"[0-9]*/{pattern}")]


def _file_hash(path: Path) -> str:
    status = path.stat()
    return _content_hash(path, status.st_size, status.st_mtime_ns)


@cache
def _content_hash(path: Path, _size: int, _modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

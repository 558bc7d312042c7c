"""Files and folders that replace their earlier selves only once they are complete."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from narrspark.errors import NarrsparkError, UsageError
from narrspark.locations import absolute, is_remote
from narrspark.warehouse.tables import TABLES

_SLUG_LENGTH = 48
_DIGEST_LENGTH = 12
_UNPORTABLE = re.compile(r'^\.|[\x00-\x1f/\\:*?"<>|]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)
_LONGEST_STEM_BYTES = 200

_Entry = tuple[str, str]  # a file's digest, and its path within the folder


def local_output(out: str, *, warehouse: str) -> Path:
    """`out` as a path, if it is on this machine and clear of the warehouse's tables."""
    if is_remote(out):
        raise UsageError(f"{out}: --out must be a local path")
    path = Path(absolute(out))
    tables = Path(absolute(warehouse)).resolve()
    if any(path.resolve().is_relative_to(tables / name) for name in TABLES):
        raise UsageError(f"{out} is inside a table of the warehouse; choose another --out")
    return path


def spare_inputs(out: str | Path, inputs: Iterable[str | Path | None]) -> None:
    """Refuses an `out` that would replace one of these files, or a file in one of these folders."""
    target = Path(os.path.realpath(absolute(out)))
    for path in filter(None, inputs if target.exists() else ()):
        if target.is_relative_to(os.path.realpath(absolute(path))):
            raise UsageError(f"{out} would write into your input {path}; choose another name")


def safe_name(*ids: str) -> str:
    """A readable file name for any ids, unique even where file names ignore case."""
    plain = unicodedata.normalize("NFKD", " ".join(ids)).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall(r"[a-z0-9]+", plain.lower()))[:_SLUG_LENGTH]
    digest = hashlib.sha256("\0".join(ids).encode()).hexdigest()[:_DIGEST_LENGTH]
    return f"{slug}-{digest}".lstrip("-")


def plain_name(name: str, taken: set[str]) -> str:
    """`name` itself, unless some file system would refuse it, or merge it with one `taken`."""
    plain = not _UNPORTABLE.search(name) and 0 < len(name.encode()) <= _LONGEST_STEM_BYTES
    chosen = name if plain and name.casefold() not in taken else safe_name(name)
    taken.add(chosen.casefold())
    return chosen


@contextmanager
def replacing_file(out: Path) -> Iterator[Path]:
    """Yield a path to write, which becomes `out` if the block succeeds."""
    if out.is_dir():
        raise UsageError(f"{out} is a folder; give a file name")
    target = out.resolve()
    with _staging(target.parent, out) as stage:
        yield stage / out.name
        (stage / out.name).replace(target)


@contextmanager
def replacing_folder(out: Path, *, kind: str, adding: bool = False) -> Iterator[Path]:
    """Yield a folder to fill, whose files take the place of the last output of this `kind`.

    A ledger in `out` holds the digest of each file written. Any other file, or one that was
    edited since, is the user's, and is neither overwritten nor deleted. When `adding`,
    earlier output under other names stays too.
    """
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file; give a folder")
    with _staging(out, out) as stage:
        yield stage
        _publish(stage, out, ledger=out / f".narrspark-{kind}", adding=adding)


@contextmanager
def _staging(parent: Path, out: Path) -> Iterator[Path]:
    """A scratch folder on the destination's file system, where a rename is atomic."""
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".narrspark-partial-", dir=parent) as folder:
            yield Path(folder)
    except OSError as error:
        raise NarrsparkError(f"cannot write {out}: {error.strerror or error}") from error


def _publish(stage: Path, out: Path, *, ledger: Path, adding: bool) -> None:
    new = {_entry(stage, file) for file in stage.rglob("*") if file.is_file()}
    known = _read_ledger(ledger) | new
    names = {name for _, name in new}

    def is_ours(file: Path) -> bool:
        return file.is_file() and _entry(out, file) in known

    for name in sorted(names):
        if (out / name).exists() and not is_ours(out / name):
            raise NarrsparkError(
                f"{out / name} was not written by narrspark, or was edited since. "
                "Move it away, or choose another --out."
            )
    # Until the end the ledger covers both versions, so an interrupted run can be run again.
    _write_ledger(ledger, known)
    for name in names:
        (out / name).parent.mkdir(exist_ok=True)
        (stage / name).replace(out / name)
    kept = {(digest, name) for digest, name in known if adding and name not in names}
    for name in {name for _, name in known - kept} - names:
        if (out / name).resolve().is_relative_to(out.resolve()) and is_ours(out / name):
            (out / name).unlink()
    _write_ledger(ledger, new | kept)


def _entry(folder: Path, file: Path) -> _Entry:
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    return digest, file.relative_to(folder).as_posix()


def _read_ledger(ledger: Path) -> set[_Entry]:
    text = ledger.read_text("utf-8", errors="replace") if ledger.exists() else ""
    return set(re.findall(r"^(\w+) (.+)$", text, re.MULTILINE))


def _write_ledger(ledger: Path, entries: set[_Entry]) -> None:
    with replacing_file(ledger) as file:
        file.write_text("".join(f"{digest} {name}\n" for digest, name in sorted(entries)), "utf-8")

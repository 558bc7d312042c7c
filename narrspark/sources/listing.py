"""What a search for films finds, and the folder listings that it works from."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pyarrow import fs

from narrspark.errors import InputError
from narrspark.locations import is_remote, locate
from narrspark.records import Rejection
from narrspark.sources.files import FileRef
from narrspark.sources.streams import cause, printable

NOT_UTF8 = "the name is not valid UTF-8; rename it"

_MOST_RIVALS_NAMED = 3
_SYSTEM_FILES = frozenset({".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini", "_SUCCESS"})


@dataclass(frozen=True)
class FilmSource:
    """A film that was found but not yet read. It has a script, subtitles, or both."""

    movie_id: str
    title: str
    script: FileRef | None
    summary: FileRef | None = None
    subtitles: FileRef | None = None

    @property
    def path(self) -> str:
        """The file to name in a rejection."""
        return str(self.script or self.subtitles)


Found = FilmSource | Rejection


@dataclass(frozen=True)
class EpisodeEntry:
    """An episode that one row or one file describes whole. It lies in `folder`, at `place`.

    `name` is what that calls the episode, such as "1x02", or None if only its order tells.
    """

    series_id: str
    name: str | None
    folder: str
    place: str
    files: dict[str, FileRef]


def film(
    name: str,
    script: FileRef | None,
    summary: FileRef | None,
    subtitles: FileRef | None = None,
    *,
    title: str | None = None,
) -> Found:
    paths = [ref.path for ref in (script, subtitles, summary) if ref]
    if any(printable(text) != text for text in (name, *paths)):
        return rejection(name, paths[0], NOT_UTF8)
    title = title or name.replace("_", " ").strip() or name
    return FilmSource(nfc(name), nfc(title), script, summary, subtitles)


def rejection(name: str, path: str, reason: str) -> Rejection:
    return Rejection(nfc(printable(name)), printable(path), printable(reason))


def clashes(title_id: str, shared_id: str, paths: Sequence[str]) -> Iterator[Rejection]:
    """No input is chosen from among those with one id: each is rejected, and names the others."""
    reason = f"{len(paths)} inputs have the duplicate id {shared_id!r}; see also "
    for index, path in enumerate(paths):
        others = [other for i, other in enumerate(paths[: _MOST_RIVALS_NAMED + 1]) if i != index]
        yield rejection(title_id, path, reason + ", ".join(others))


def nfc(name: str) -> str:
    """macOS and Linux write accents differently, and an id must be the same on both."""
    return unicodedata.normalize("NFC", name)


def base_name(location: str) -> str:
    return location.rpartition("/")[2]


@dataclass
class Folder:
    path: str
    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)

    def join(self, name: str) -> str:
        return f"{self.path}/{name}"

    def add(self, name: str, *, is_folder: bool) -> None:
        if name not in _SYSTEM_FILES and not name.startswith(("._", "~$")):
            (self.folders if is_folder else self.files).append(name)


class Folders:
    """Lists folders. A remote tree is fetched whole, since a request for each would be slow.

    `series` remembers, for each folder that was searched for them, the series that it holds.
    """

    def __init__(self) -> None:
        self.series: dict[str, list[str]] = {}
        self._remote: dict[str, Folder] = {}

    def list(self, location: str) -> Folder:
        try:
            if "://" in location and is_remote(location):
                if location not in self._remote:
                    self._fetch(location)
                folder = self._remote[location]
            else:
                folder = _local(location)
        except OSError as error:
            raise InputError(location, f"cannot be listed: {cause(error)}") from error
        return Folder(location, sorted(folder.files), sorted(folder.folders))

    def _fetch(self, location: str) -> None:
        filesystem, root = locate(location)
        tree: dict[str, Folder] = defaultdict(lambda: Folder(""))
        entries: dict[str, bool] = {}
        for info in filesystem.get_file_info(fs.FileSelector(root, recursive=True)):
            path = location + info.path.removeprefix(root.rstrip("/"))
            entries[path] = info.type == fs.FileType.Directory
            # Google Cloud Storage lists only files, whose paths imply their folders.
            while len(path := path.rpartition("/")[0]) > len(location):
                entries[path] = True
        for path, is_folder in entries.items():
            parent, _, name = path.rpartition("/")
            tree[parent].add(name, is_folder=is_folder)
            if is_folder:
                tree.setdefault(path, Folder(path))
        self._remote |= {location: Folder(location), **tree}


def _local(path: str) -> Folder:
    folder = Folder(path)
    with os.scandir(path) as entries:
        for entry in entries:
            is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
            folder.add(entry.name, is_folder=is_folder)
    return folder


def kind_of(location: str) -> fs.FileType:
    if not is_remote(location):
        if os.path.isdir(location):
            return fs.FileType.Directory
        return fs.FileType.File if os.path.exists(location) else fs.FileType.NotFound
    filesystem, path = locate(location)
    try:
        return filesystem.get_file_info(path).type
    except OSError as error:
        raise InputError(location, f"cannot be listed: {cause(error)}") from error

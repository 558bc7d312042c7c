"""A series folder: which episodes it holds, in what order, and in which files."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from pyarrow import fs

from narrspark.errors import InputError
from narrspark.formats.episodes.numbers import EpisodeNumber
from narrspark.locations import absolute, locate
from narrspark.records import Rejection
from narrspark.sources.files import FileRef

KIND_BY_FOLDER = {
    "transcripts": "transcript",
    "subtitles": "subtitles",
    "synopses": "synopsis",
    "summaries": "summary",
}


@dataclass(frozen=True, slots=True)
class EpisodeSource:
    """An episode's files, by kind. One that has not aired has none."""

    series_id: str
    episode_id: str
    position: int
    adjacent: bool
    files: dict[str, FileRef]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class SeriesSource:
    """`rejections` names the files that belong to no episode."""

    series_id: str
    path: str
    episodes: tuple[EpisodeSource, ...]
    unaired: EpisodeSource
    rejections: tuple[Rejection, ...]

    def to_recap(self, *, lookahead: bool) -> tuple[EpisodeSource, ...]:
        """Only a recap that does not look ahead can open the episode after the last."""
        return self.episodes if lookahead else (*self.episodes, self.unaired)


def series_id_of(folder: str) -> str:
    return unicodedata.normalize("NFC", absolute(folder).rpartition("/")[2])


def find_series(inputs: Sequence[str]) -> tuple[list[SeriesSource], list[Rejection]]:
    """Each input is a series or a folder of them. Files are listed, not opened."""
    found: dict[str, SeriesSource] = {}
    rejections = []
    for folder in dict.fromkeys(folder for given in inputs for folder in _series_folders(given)):
        series_id = series_id_of(folder)
        try:
            if series_id in found:
                raise InputError(folder, f"has the same name as {found[series_id].path}")
            found[series_id] = list_series(folder)
        except InputError as error:
            rejections.append(Rejection(series_id, error.path, error.reason))
    return list(found.values()), rejections


def list_series(folder: str) -> SeriesSource:
    folder, series_id = absolute(folder), series_id_of(folder)
    files: dict[EpisodeNumber, dict[str, FileRef]] = {}
    rejections = []
    for kind, root, name in _files(folder):
        try:
            _file_under_episode(files, kind, root, name)
        except InputError as error:
            rejections.append(Rejection(series_id, error.path, error.reason))
    if not files:
        first = f"; {rejections[0].path}: {rejections[0].reason}" if rejections else ""
        raise InputError(folder, f"holds no episodes in {'/, '.join(KIND_BY_FOLDER)}/{first}")
    numbers = sorted(files)
    episodes = []
    for position, number in enumerate(numbers):
        before = numbers[position - 1] if position else None
        adjacent = before is not None and number.follows(before)
        gap = f"episodes are missing between {before} and {number}"
        warnings = (gap,) if before and not adjacent else ()
        episodes.append(
            EpisodeSource(series_id, str(number), position, adjacent, files[number], warnings)
        )
    unaired = EpisodeSource(
        series_id, str(numbers[-1].following()), len(numbers), True, {}, ("not yet aired",)
    )
    return SeriesSource(series_id, folder, tuple(episodes), unaired, tuple(rejections))


def _entries(folder: str, *, recursive: bool = False) -> dict[str, fs.FileType]:
    """What a folder holds, by relative path, less hidden files."""
    filesystem, path = locate(folder)
    try:
        if filesystem.get_file_info(path).type != fs.FileType.Directory:
            raise InputError(folder, "no such folder")
        infos = filesystem.get_file_info(fs.FileSelector(path, recursive=recursive))
    except OSError as error:
        raise InputError(folder, f"cannot be listed: {error}") from error
    entries = {info.path.removeprefix(path).lstrip("/"): info.type for info in infos}
    return {name: entries[name] for name in sorted(entries) if not _is_hidden(name)}


def _is_hidden(name: str) -> bool:
    parts = name.lower().split("/")
    return any(
        p.startswith((".", "__macosx", "~$")) or p in ("thumbs.db", "desktop.ini") for p in parts
    )


def _subfolders(folder: str) -> list[str]:
    return [name for name, kind in _entries(folder).items() if kind == fs.FileType.Directory]


def _is_series(folder: str) -> bool:
    return any(name.lower() in KIND_BY_FOLDER for name in _subfolders(folder))


def _series_folders(given: str) -> list[str]:
    folder = absolute(given)
    try:
        inside = [] if _is_series(folder) else [f"{folder}/{n}" for n in _subfolders(folder)]
        return [child for child in inside if _is_series(child)] or [folder]
    except InputError:
        # Listing it as a series will fail too, and give the reason.
        return [folder]


def _files(folder: str) -> Iterator[tuple[str, str, str]]:
    """Each file's kind, folder and relative path, transcripts first."""
    present = {name.lower(): f"{folder}/{name}" for name in _subfolders(folder)}
    for subfolder in filter(present.__contains__, KIND_BY_FOLDER):
        for name, entry in _entries(present[subfolder], recursive=True).items():
            if entry != fs.FileType.Directory:
                yield KIND_BY_FOLDER[subfolder], present[subfolder], name


def _file_under_episode(
    files: dict[EpisodeNumber, dict[str, FileRef]], kind: str, root: str, name: str
) -> None:
    path = f"{root}/{name}"
    number = EpisodeNumber.parse(str(PurePosixPath(name).with_suffix("")))
    if number is None:
        raise InputError(path, "its name holds no episode number, such as S01E02")
    if number not in files and (clash := next(filter(number.overlaps, files), None)):
        raise InputError(path, f"{number} overlaps {clash}; number the files alike")
    episode = files.setdefault(number, {})
    if kind in episode:
        raise InputError(path, f"{number} already has {episode[kind]}")
    episode[kind] = FileRef(path)

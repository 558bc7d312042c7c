"""The video file of an episode or a film, found by name under a folder."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path

from narrspark.errors import NarrsparkError
from narrspark.formats.episodes.names import number_files

_SUFFIXES = re.compile(r"\.(mkv|mp4|m4v|mov|avi|webm|mxf|mpe?g|m2ts|mts|ts|wmv|flv|ogv)", re.I)
# Not the story itself, but a sample of it or a cut that was exported here.
_EXTRA = re.compile(r"(?i:\b(sample|trailer))$|-(recap|story)$")
# What may follow a film's title in a name. Anything else, as in "Alien 3", is another film.
# Of two years in a row, the first belongs to the title.
_YEAR = r"(?:19\d\d|20[0-3]\d)\b"
_SOURCE = r"\d{3,4}[pi]|4k|uhd|blu ?ray|[bd]\w*rip|dvd|web|hdtv|[xh] ?26[45]"
_RELEASE = rf"( ({_YEAR}(?! {_YEAR})|{_SOURCE})\b.*)?"
# As in Wikipedia's "Alien (film)" and "Anastasia (1997 film)".
_DISAMBIGUATION = re.compile(r"\((\d{4})?[\w ]*(?:film|movie)\)$")


class MediaFolder:
    """A file that names one of `series_ids` in its path is never taken for another series."""

    def __init__(self, folder: str | PathLike[str], series_ids: Collection[str] = ()) -> None:
        self.folder = Path(os.path.abspath(os.path.expanduser(folder)))
        if not self.folder.is_dir():
            raise NarrsparkError(f"{folder} is not a folder of videos")
        self._series_ids = series_ids
        self._files: list[Path] = []
        self._by_series: dict[str, list[Path]] = {}
        seen = set()
        for parent, folders, names in os.walk(self.folder, followlinks=True):
            if (real := os.path.realpath(parent)) in seen:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
            self._files += (file for file in files if _SUFFIXES.fullmatch(file.suffix))

    def episode(self, series_id: str, episode_id: str) -> Path | None:
        """Where some videos name the series, only those count."""
        if series_id not in self._by_series:
            files = [file for file in self._files if not _EXTRA.search(file.stem)]
            owners = {file: self._series_of(file, series_id) for file in files}
            owner = series_id if series_id in owners.values() else None
            self._by_series[series_id] = [file for file in files if owners[file] == owner]
        found = [
            file
            for file in self._by_series[series_id]
            if episode_id.upper() in (self._episode_ids.get(file), file.stem.upper())
        ]
        return _only(found, f"{series_id} {episode_id}")

    def episodes(self) -> Iterator[Path]:
        yield from (file for file in self._episode_ids if not _EXTRA.search(file.stem))

    def film(self, movie_id: str, title: str | None = None) -> Path | None:
        """By the file's name or, failing that, its folder's."""
        names = [_words(name) for name in (movie_id.rpartition("/")[2], title) if name]
        names.append(_words(_DISAMBIGUATION.sub(r" \1", title or movie_id.rpartition("/")[2])))
        films = [f for f in self._files if _words(f.stem) in names or not _EXTRA.search(f.stem)]
        for in_folder in (False, True):
            for form in (name + end for end in ("", _RELEASE) for name in names):
                found = [
                    file
                    for file in films
                    if re.fullmatch(form, _words(file.parent.name if in_folder else file.stem))
                ]
                if found:
                    return _only(found, movie_id)
        return None

    def _series_of(self, file: Path, series_id: str) -> str | None:
        path = f" {_words(str(file.relative_to(self.folder.parent)))} "
        named = [name for name in (series_id, *self._series_ids) if f" {_words(name)} " in path]
        return max(named, key=len, default=None)

    @cached_property
    def _episode_ids(self) -> dict[Path, str]:
        paths = {file: file.relative_to(self.folder.parent).as_posix() for file in self._files}
        numbers = number_files(list(paths.values()))
        return {file: str(numbers[path]) for file, path in paths.items() if path in numbers}


def _only(files: Sequence[Path], subject: str) -> Path | None:
    if len(files) > 1:
        raise NarrsparkError(
            f"{files[0]} and {files[1]} could both be {subject}; move one out of the media folder"
        )
    return files[0] if files else None


def _words(name: str) -> str:
    plain = re.sub(r"['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", name).casefold())
    return " ".join(re.findall(r"[^\W_]+", plain))

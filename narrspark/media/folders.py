"""The video file of an episode or a film, found by name under a folder."""

import math
import os
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePath
from typing import NamedTuple

from narrspark.errors import NarrsparkError
from narrspark.formats.episodes.names import number_files
from narrspark.formats.episodes.naming.marks import part_mark
from narrspark.media.videos import Video, probe

VIDEO_SUFFIXES = (
    ".mkv", ".mp4", ".m4v", ".mov", ".avi", ".webm", ".mxf", ".mpg", ".mpeg", ".m2ts", ".mts",
    ".ts", ".wmv", ".flv", ".ogv",
)  # fmt: skip
# A copy that is shorter than this share of the longest has lost something.
_WHOLE_SHARE = 0.9
_EXTRA = re.compile(r"(?i:\b(sample|trailer))$|-(recap|story)$")
# What may follow a film's title in a name. Anything else, as in "Alien 3", is another film.
# Of two years in a row, the first belongs to the title.
_YEAR = r"(?:19\d\d|20[0-3]\d)\b"
_SOURCE = r"\d{3,4}[pi]|4k|uhd|blu ?ray|[bd]\w*rip|dvd|web|hdtv|[xh] ?26[45]"
_RELEASE = rf"( ({_YEAR}(?! {_YEAR})|{_SOURCE})\b.*)?"
# As in Wikipedia's "Alien (film)" and "Anastasia (1997 film)".
_DISAMBIGUATION = re.compile(r"\((\d{4})?[\w ]*(?:film|movie)\)$")


class Programme(NamedTuple):
    """An episode of the series `title_id` or, with no `episode_id`, that film."""

    title_id: str
    episode_id: str | None = None
    title: str | None = None

    @property
    def name(self) -> str:
        return f"{self.title_id} {self.episode_id}" if self.episode_id else self.title_id


class MediaFolder:
    """A file that names one of `series_ids` in its path is never taken for another series."""

    def __init__(self, folder: str | PathLike[str], series_ids: Collection[str] = ()) -> None:
        self.path = Path(os.path.abspath(os.path.expanduser(folder)))
        if not self.path.is_dir():
            raise NarrsparkError(f"{folder} is not a folder of videos")
        self._series_ids = series_ids
        self._files: list[Path] = []
        self._by_series: dict[str, list[Path]] = {}
        seen = set()
        for parent, folders, names in os.walk(self.path, followlinks=True):
            if (real := os.path.realpath(parent)) in seen:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
            self._files += (file for file in files if file.suffix.lower() in VIDEO_SUFFIXES)

    def find(self, source: Programme, say: Callable[[str], None]) -> Path | None:
        """Its video or, of several copies, the best, of which `say` is told."""
        if source.episode_id is None:
            files = self._film(source.title_id, source.title)
        else:
            files = self._episode(source.title_id, source.episode_id)
        if len(files) < 2:
            return files[0] if files else None
        first, *others = files
        if rival := next((file for file in others if not self._are_copies(first, file)), None):
            raise NarrsparkError(
                f"{first} and {rival} could both be {source.name}, and are not named as copies of "
                "it; move one out of the media folder, or join them if they are parts"
            )
        best, *worse = best_first(files)
        say(f"{source.name}: using {best}, a better copy than {', '.join(map(str, worse))}")
        return best

    def _episode(self, series_id: str, episode_id: str) -> list[Path]:
        """Where some videos name the series, only those count."""
        if series_id not in self._by_series:
            files = [file for file in self._files if not is_extra(file.name)]
            owners = {file: self._series_of(file, series_id) for file in files}
            owner = series_id if series_id in owners.values() else None
            self._by_series[series_id] = [file for file in files if owners[file] == owner]
        return [
            file
            for file in self._by_series[series_id]
            if episode_id.upper() in (self._episode_ids.get(file), file.stem.upper())
        ]

    def episodes(self) -> Iterator[Path]:
        yield from (file for file in self._episode_ids if not is_extra(file.name))

    def _film(self, movie_id: str, title: str | None) -> list[Path]:
        """By the file's name or, failing that, its folder's."""
        names = [_words(name) for name in (movie_id.rpartition("/")[2], title) if name]
        names.append(_words(_DISAMBIGUATION.sub(r" \1", title or movie_id.rpartition("/")[2])))
        films = [f for f in self._files if _words(f.stem) in names or not is_extra(f.name)]
        for in_folder in (False, True):
            for form in (name + end for end in ("", _RELEASE) for name in names):
                found = [
                    file
                    for file in films
                    if re.fullmatch(form, _words(file.parent.name if in_folder else file.stem))
                ]
                if found:
                    return found
        return []

    def _are_copies(self, one: Path, other: Path) -> bool:
        """Whether the names show neither two parts, nor two titles or years."""
        from guessit import guessit

        parts = [mark[0] if (mark := part_mark(file.stem)) else None for file in (one, other)]
        names = [guessit(file.relative_to(self.path).as_posix()) for file in (one, other)]
        titles = {_words(str(name["title"])) for name in names if "title" in name}
        years = {str(name["year"]) for name in names if "year" in name}
        return parts[0] == parts[1] and len(titles) < 2 and len(years) < 2

    def _series_of(self, file: Path, series_id: str) -> str | None:
        path = f" {_words(str(file.relative_to(self.path.parent)))} "
        named = [name for name in (series_id, *self._series_ids) if f" {_words(name)} " in path]
        return max(named, key=len, default=None)

    @cached_property
    def _episode_ids(self) -> dict[Path, str]:
        paths = {file: file.relative_to(self.path.parent).as_posix() for file in self._files}
        numbers = number_files(list(paths.values()))
        return {file: str(numbers[path]) for file, path in paths.items() if path in numbers}


def is_extra(name: str) -> bool:
    """Whether a video is not the story, but a sample of it or a cut that was exported here."""
    return bool(_EXTRA.search(PurePath(name).stem))


def best_first(copies: Sequence[Path]) -> list[Path]:
    """Those that can be read and are whole, with sound, by their pictures' and files' sizes."""
    videos: dict[Path, Video] = {}
    for file in copies:
        with suppress(NarrsparkError):
            videos[file] = probe(file)
    longest = max((video.seconds or 0 for video in videos.values()), default=0)

    def worth(file: Path) -> tuple[int, ...]:
        if not (video := videos.get(file)):
            return (0, file.stat().st_size if file.exists() else 0)
        is_whole = (video.seconds or 0) >= _WHOLE_SHARE * longest
        return 1, is_whole, bool(video.sound), math.prod(video.size), file.stat().st_size

    return sorted(copies, key=worth, reverse=True)


def _words(name: str) -> str:
    plain = re.sub(r"['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", name).casefold())
    return " ".join(re.findall(r"[^\W_]+", plain))

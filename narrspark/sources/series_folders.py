"""Which folders are series, and which of their files are episodes' texts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pyarrow import fs

from narrspark.errors import InputError
from narrspark.formats.episodes.names import are_numbered, season_folder_title
from narrspark.sources.archives import SUBTITLE_SUFFIXES
from narrspark.sources.listing import Folder, Folders, base_name, kind_of
from narrspark.sources.summscreen import holds_summscreen
from narrspark.sources.videos import UNREAD_SUFFIXES, is_story_video, is_video, picture_subtitles

KIND_BY_FOLDER = {
    "transcripts": "transcript",
    "subtitles": "subtitles",
    "synopses": "synopsis",
    "summaries": "summary",
}
# Also ends the walk in a link that points back up.
MAX_DEPTH = 5

_ARTWORK_SUFFIXES = (".jpg", ".png", ".nfo")
_FILM_FILE = re.compile(r"script\.(?!py$|sh$|js$)\w+|subtitles\.\w+", re.IGNORECASE)


def series_folders(location: str, folders: Folders) -> list[str]:
    """The folder if it is a series, or else the series directly inside it."""
    if location not in folders.series:
        is_one = _is_series(location, folders)
        inside = (f"{location}/{name}" for name in _listed(location, folders).folders)
        found = [location] if is_one else [path for path in inside if _is_series(path, folders)]
        folders.series[location] = found
    return folders.series[location]


@dataclass
class SeriesFiles:
    """Paths from a series' folder. `texts` has them by kind, transcripts first.

    The rest may stand in for an episode's subtitles: `loose` ones that lie outside subtitles/, or
    those inside `videos`. The `unread` files only look like subtitles.
    """

    texts: dict[str, list[str]]
    loose: list[str] = field(default_factory=list)
    videos: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def episode_files(location: str, folders: Folders) -> SeriesFiles:
    if kind_of(location) != fs.FileType.Directory:
        raise InputError(location, "no such folder")
    found = SeriesFiles({kind: [] for kind in KIND_BY_FOLDER.values()})
    names = list(_walk(location, folders))
    pictures = picture_subtitles(names)
    for name in names:
        kinds = (KIND_BY_FOLDER.get(part.lower()) for part in PurePosixPath(name).parts[:-1])
        kind = next(filter(None, kinds), None)
        if is_video(name):
            found.videos += [name] * is_story_video(name)
        elif name in pictures or (not kind and name.lower().endswith(UNREAD_SUFFIXES)):
            found.unread.append(name)
        elif kind and not name.lower().endswith(_ARTWORK_SUFFIXES):
            found.texts[kind].append(name)
        elif name.lower().endswith(SUBTITLE_SUFFIXES):
            found.loose.append(name)
    if not found.texts["subtitles"]:
        found.texts["subtitles"], found.loose = found.loose, []
    return found


def _is_series(location: str, folders: Folders, depth: int = 0) -> bool:
    folder = _listed(location, folders)
    inside = {name.lower(): folder.join(name) for name in folder.folders}
    if "transcripts" in inside or "synopses" in inside:
        return True
    if "scripts" in inside or "processed" in inside or any(map(_FILM_FILE.fullmatch, folder.files)):
        return False
    if holds_summscreen(folder):
        return True
    names = [name for name in folder.files if name.lower().endswith(SUBTITLE_SUFFIXES)]
    for subfolder in filter(inside.__contains__, ("subtitles", "subs")):
        try:
            names += _walk(inside[subfolder], folders)
        except InputError:
            return True
    if names and "subtitles" in inside and not folder.files and len(inside) == 1:
        return True
    if names := names or list(filter(is_story_video, folder.files)):
        return are_numbered([f"{base_name(location)}/{name}" for name in names])
    return depth < MAX_DEPTH and _holds_seasons(folder, folders, depth)


def _holds_seasons(folder: Folder, folders: Folders, depth: int) -> bool:
    """`Season 1` and `Season 2` make one series, but `Harbour S01` and `Glacier S01` two."""
    titles = {name: season_folder_title(name) for name in folder.folders}
    if all(title is None for title in titles.values()):
        return False
    shows = {
        title for name, title in titles.items() if _is_series(folder.join(name), folders, depth + 1)
    }
    return "" in shows or (len(shows) == 1 and None not in shows)


def _walk(location: str, folders: Folders, depth: int = 0) -> Iterator[str]:
    folder = _visible(folders.list(location))
    yield from folder.files
    for name in folder.folders if depth < MAX_DEPTH else ():
        yield from (f"{name}/{rest}" for rest in _walk(folder.join(name), folders, depth + 1))


def _listed(location: str, folders: Folders) -> Folder:
    """A folder that cannot be listed counts as empty. Reading it later gives the reason."""
    try:
        return _visible(folders.list(location))
    except InputError:
        return Folder(location)


def _visible(folder: Folder) -> Folder:
    files, folders = ([n for n in names if n[0] != "."] for names in (folder.files, folder.folders))
    return Folder(folder.path, files, folders)

"""Films in folders: a folder each, parallel folders, and ScriptBase packed or unpacked."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import get_args

from narrspark.errors import InputError
from narrspark.records import Rejection
from narrspark.sources.archives import (
    ARCHIVE_SUFFIXES,
    SCRIPT_NAMES,
    SUBTITLE_NAMES,
    SUBTITLE_SUFFIXES,
    SUMMARY_NAMES,
    Member,
)
from narrspark.sources.files import FileRef
from narrspark.sources.film_subtitles import best_track, film_subtitles, without_disc
from narrspark.sources.listing import Folder, Folders, Found, base_name, film, nfc, rejection
from narrspark.sources.series_folders import series_folders
from narrspark.sources.videos import is_story_video, is_video

ALPHA, J = "scriptbase_alpha", "scriptbase_j"

_DEEPEST_FILM = 4
_SCREENPLAY_SUFFIXES = (".fountain", ".spmd", ".fdx")
_SCRIPT_SUFFIXES = (*_SCREENPLAY_SUFFIXES, ".txt", ".pdf", ".html", ".htm", ".xml")
_DOCUMENT_SUFFIXES = (*_SCRIPT_SUFFIXES, *SUBTITLE_SUFFIXES, ".docx", ".rtf", ".zip")
_PACKED_COLLECTIONS = (".tar", ".tar.xz", ".tar.bz2", ".zip", ".7z")
_PARALLEL = ("scripts", "summaries", "subtitles")
_VIDEO_FOLDERS = {"subs", "sample", "extras", "featurettes", "trailers"}
_NOT_FILMS = ("readme", "license", "licence", "copying", "notice")
_SUMMARY_NAME = re.compile(r"(?:\b|_)(?:summary|synopsis|plot|wikiplot)\)?\Z", re.IGNORECASE)
_UNPAIRED = "unpaired: a film is a folder that holds script.<ext>, and summary.txt if it has one"


@dataclass(frozen=True)
class _Title:
    """A film's folder or archive, which may lack any of its texts."""

    name: str
    path: str
    script: FileRef | None = None
    summary: FileRef | None = None
    subtitles: FileRef | None = None
    problem: str | None = None

    def found(self) -> Found:
        if self.script or self.subtitles:
            return film(self.name, self.script, self.summary, self.subtitles)
        if self.summary:
            reason = "unpaired: there is no script.<ext> or subtitles.srt beside it"
            return rejection(self.name, str(self.summary), reason)
        return rejection(self.name, self.path, self.problem or "no script and no summary in it")


def archive_title(location: str) -> str | None:
    name = base_name(location)
    suffix = next((suffix for suffix in ARCHIVE_SUFFIXES if name.lower().endswith(suffix)), None)
    return name[: -len(suffix)] if suffix else None


def films_at(location: str, folders: Folders) -> Iterator[Found]:
    """The films in a folder or an archive that the user named."""
    parent = location.rpartition("/")[0]
    if base_name(parent) == J:
        alpha = _alpha_beside(parent, folders)
        yield _joined(_title(location, folders), alpha)
    elif base_name(location) == J:
        alpha = _alpha_beside(location, folders)
        yield from (_joined(title, alpha) for title in _titles(folders.list(location), folders))
    elif base_name(location) == ALPHA:
        yield from (title.found() for title in _titles(folders.list(location), folders))
    elif archive_title(location):
        yield _title(location, folders).found()
    else:
        yield from _search(location, folders, set(series_folders(location, folders)), depth=0)


def lone_film(location: str) -> Found:
    """A film that is only a script or a video, named for its file."""
    name = base_name(location)
    # `script.pdf` has no title of its own, and may have a summary beside it.
    is_in_film = name.lower().startswith("script.")
    if name.lower().endswith((*_SCREENPLAY_SUFFIXES, ".pdf")) and not is_in_film:
        return film(_stem(name), FileRef(location), None)
    if is_video(name):
        return film(_stem(name), None, None, FileRef(location))
    if name.lower().endswith(_PACKED_COLLECTIONS):
        return rejection(name, location, "an archive; unpack it, and name the folder")
    reason = (
        "not a film's folder, a .tar.gz or a manifest (.csv, .jsonl, .parquet); "
        "name the folder that holds script.<ext> and summary.txt"
    )
    return rejection(name, location, reason)


def _search(location: str, folders: Folders, series: set[str], *, depth: int) -> Iterator[Found]:
    """`series` holds the folders that are read as series, and so are passed over."""
    if location in series:
        return
    try:
        folder = folders.list(location)
        title = _folder_title(folder, folders)
        subfolders = {name.lower(): name for name in folder.folders}
        parallel = {kind: folder.join(subfolders[kind]) for kind in _PARALLEL if kind in subfolders}
        is_leaf = set(subfolders) <= {"processed"}
        if ALPHA in subfolders or J in subfolders:
            yield from _scriptbase(folder, subfolders, folders)
        elif len(parallel) > 1:
            yield from _parallel({kind: folders.list(path) for kind, path in parallel.items()})
        elif title.script or title.subtitles or (title.summary and is_leaf):
            yield title.found()
        elif depth == 0 or not title.name.startswith("."):
            found = list(_collection(folder, folders, series, depth))
            yield from found if found or (series and depth == 0) else [title.found()]
    except InputError as error:
        yield rejection(base_name(location), error.path, error.reason)


def _collection(folder: Folder, folders: Folders, series: set[str], depth: int) -> Iterator[Found]:
    if depth >= _DEEPEST_FILM:
        yield rejection(base_name(folder.path), folder.path, "nested too deeply to be searched")
        return
    found = [
        item
        for name in folder.folders
        for item in _search(folder.join(name), folders, series, depth=depth + 1)
    ]
    found += [_title(folder.join(x), folders).found() for x in folder.files if archive_title(x)]
    # Beside other films, a text file or a PDF is more likely a note than a script.
    is_flat = not series and all(isinstance(item, Rejection) for item in found)
    holds_scripts = (is_flat and depth == 0) or base_name(folder.path).lower() == "scripts"
    suffixes = _SCRIPT_SUFFIXES if holds_scripts else _SCREENPLAY_SUFFIXES
    yield from found
    films = _loose_videos(folder) if is_flat and depth == 0 else {}
    yield from films.values()
    for name in folder.files:
        if name.startswith(tuple(films)) and name.lower().endswith(SUBTITLE_SUFFIXES):
            continue
        if not name.lower().endswith(_DOCUMENT_SUFFIXES) or _is_incidental(name):
            continue
        if name.lower().endswith(suffixes) and not _SUMMARY_NAME.search(_stem(name)):
            yield film(_stem(name), FileRef(folder.join(name)), None)
        else:
            # A loose file is a film of its own only at the top; below, its folder is the film.
            owner = _stem(name) if depth == 0 else base_name(folder.path)
            yield rejection(owner, folder.join(name), _UNPAIRED)


def _loose_videos(folder: Folder) -> dict[str, Found]:
    """By title, a film for each video, with the subtitles that are in it or named after it."""
    found = {}
    for title in dict.fromkeys(without_disc(_stem(n)) for n in folder.files if is_story_video(n)):
        own = [n for n in folder.files if without_disc(n) == title or n.startswith(f"{title}.")]
        subtitles = film_subtitles(Folder(folder.path, own), has_script=False)
        found[title] = film(title, None, None, subtitles)
    return found


def _stem(name: str) -> str:
    """`48 Hrs..txt` is `48 Hrs.`, but `Dr. No` has no extension."""
    stem, dot, suffix = name.rpartition(".")
    return stem if dot and stem and suffix.isalnum() else name


def _is_incidental(name: str) -> bool:
    is_hidden = name.startswith(".") and not name.lower().endswith(_DOCUMENT_SUFFIXES)
    return is_hidden or _stem(name).lower() in _NOT_FILMS


def _title(location: str, folders: Folders) -> _Title:
    if name := archive_title(location):
        script, summary, subtitles = (FileRef(location, member) for member in get_args(Member))
        return _Title(name, location, script, summary, subtitles)
    try:
        return _folder_title(folders.list(location), folders)
    except InputError as error:
        return _Title(base_name(location), location, problem=error.reason)


def _folder_title(folder: Folder, folders: Folders) -> _Title:
    names = list(folder.files)
    if "processed" in folder.folders:
        names += [f"processed/{name}" for name in folders.list(folder.join("processed")).files]
    by_lower_case = {name.lower(): name for name in names}

    def first(known: tuple[str, ...], stem: str | None) -> FileRef | None:
        others = (name for name in by_lower_case if posixpath.splitext(name)[0] == stem)
        name = next((name for name in known if name in by_lower_case), None) or next(others, None)
        return FileRef(folder.join(by_lower_case[name])) if name else None

    summary = first(SUMMARY_NAMES, "summary")
    # A script.py beside a collection's films does not make the collection one film.
    script = first(SCRIPT_NAMES, "script" if summary else None)
    subtitles = first(SUBTITLE_NAMES, None)
    if not subtitles and (script or summary or _is_one_video(folder)):
        subtitles = film_subtitles(folder, has_script=script is not None)
    return _Title(base_name(folder.path), folder.path, script, summary, subtitles)


def _is_one_video(folder: Folder) -> bool:
    """Whether the folder holds one film's video, whole or in discs, and no further films."""
    titles = {without_disc(_stem(name)) for name in folder.files if is_story_video(name)}
    scripts = [name for name in folder.files if name.lower().endswith(_SCREENPLAY_SUFFIXES)]
    return (
        len(titles) == 1 and not scripts and {n.lower() for n in folder.folders} <= _VIDEO_FOLDERS
    )


def _parallel(by_kind: dict[str, Folder]) -> Iterator[Found]:
    """Files pair by name, whatever their extensions. Several of one name clash as ids."""
    refs: dict[str, dict[str, list[FileRef]]] = defaultdict(lambda: defaultdict(list))
    for kind, folder in by_kind.items():
        for name in folder.files:
            if not _is_incidental(name):
                stem = _stem(name)
                stem = without_disc(stem.removesuffix(".en")) if kind == "subtitles" else stem
                refs[nfc(stem)][kind].append(FileRef(folder.join(name)))
        for name in folder.folders:
            if not name.startswith("."):
                yield rejection(name, folder.join(name), "a folder where a file was expected")
    for name, own in refs.items():
        scripts, summaries, subtitles = (own[kind] for kind in _PARALLEL)
        if scripts or subtitles:
            absent: list[FileRef | None] = [None]
            pairs = product(scripts or absent, summaries or absent)
            names = [base_name(ref.path) for ref in subtitles]
            track = best_track(by_kind["subtitles"], names) if names else None
            yield from (film(name, *pair, track) for pair in pairs)
        else:
            reason = "unpaired: no file of this name in scripts/ or subtitles/"
            yield from (rejection(name, ref.path, reason) for ref in summaries)


def _scriptbase(checkout: Folder, subfolders: dict[str, str], folders: Folders) -> Iterator[Found]:
    """J's corrected scripts with alpha's plots, then the films that only alpha has."""
    alpha, j = (
        _titles(folders.list(checkout.join(subfolders[half])), folders)
        if half in subfolders
        else []
        for half in (ALPHA, J)
    )
    alpha_by_id, j_by_id = _by_id(alpha), _by_id(j)
    yield from (_joined(title, alpha_by_id) for title in j)
    for title in alpha:
        if nfc(title.name) not in j_by_id or len(alpha_by_id[nfc(title.name)]) > 1:
            yield title.found()


def _alpha_beside(j_path: str, folders: Folders) -> dict[str, list[_Title]]:
    path = f"{j_path.rpartition('/')[0]}/{ALPHA}"
    try:
        return _by_id(_titles(folders.list(path), folders))
    except InputError:
        return {}


def _titles(half: Folder, folders: Folders) -> list[_Title]:
    """An archive that was unpacked where it lies is read from its folder."""
    unpacked = set(map(nfc, half.folders))
    packed = [x for x in half.files if (title := archive_title(x)) and nfc(title) not in unpacked]
    return [_title(half.join(name), folders) for name in half.folders + packed]


def _by_id(titles: list[_Title]) -> dict[str, list[_Title]]:
    by_id = defaultdict(list)
    for title in titles:
        by_id[nfc(title.name)].append(title)
    return dict(by_id)


def _joined(title: _Title, alpha: dict[str, list[_Title]]) -> Found:
    plots = [match.summary for match in alpha.get(nfc(title.name), []) if match.summary]
    return (replace(title, summary=plots[0]) if plots and title.script else title).found()

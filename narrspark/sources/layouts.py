"""Films in folders: a folder each, parallel folders, and ScriptBase packed or unpacked."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from narrspark.errors import InputError
from narrspark.sources.archives import ARCHIVE_SUFFIXES, SCRIPT_NAMES, SUMMARY_NAMES
from narrspark.sources.files import FileRef
from narrspark.sources.listing import Folder, Folders, Found, base_name, film, nfc, rejection

ALPHA, J = "scriptbase_alpha", "scriptbase_j"

_DEEPEST_FILM = 4
_DOCUMENT_SUFFIXES = (
    ".txt", ".fountain", ".spmd", ".fdx", ".pdf", ".html", ".htm", ".xml", ".docx", ".rtf", ".zip",
)  # fmt: skip
_NOT_FILMS = ("readme", "license", "licence", "copying", "notice")
_UNPAIRED = "unpaired: a film is a folder that holds script.<ext> and summary.txt"


@dataclass(frozen=True)
class _Title:
    """A film's folder or archive, which may lack either text."""

    name: str
    path: str
    script: FileRef | None = None
    summary: FileRef | None = None
    problem: str | None = None

    def found(self) -> Found:
        if self.script and self.summary:
            return film(self.name, self.script, self.summary)
        if self.script or self.summary:
            missing = "summary.txt" if self.script else "script.<ext>"
            present = self.script or self.summary
            return rejection(self.name, str(present), f"unpaired: there is no {missing} beside it")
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
        yield from _search(location, folders, depth=0)


def _search(location: str, folders: Folders, *, depth: int) -> Iterator[Found]:
    try:
        folder = folders.list(location)
        title = _folder_title(folder, folders)
        subfolders = {name.lower(): name for name in folder.folders}
        if ALPHA in subfolders or J in subfolders:
            yield from _scriptbase(folder, subfolders, folders)
        elif "scripts" in subfolders and "summaries" in subfolders:
            scripts = folders.list(folder.join(subfolders["scripts"]))
            yield from _parallel(scripts, folders.list(folder.join(subfolders["summaries"])))
        elif title.script or (title.summary and set(subfolders) <= {"processed"}):
            yield title.found()
        elif depth == 0 or not title.name.startswith("."):
            yield from list(_collection(folder, folders, depth)) or [title.found()]
    except InputError as error:
        yield rejection(base_name(location), error.path, error.reason)


def _collection(folder: Folder, folders: Folders, depth: int) -> Iterator[Found]:
    if depth >= _DEEPEST_FILM:
        yield rejection(base_name(folder.path), folder.path, "nested too deeply to be searched")
        return
    for name in folder.folders:
        yield from _search(folder.join(name), folders, depth=depth + 1)
    for name in folder.files:
        if archive_title(name):
            yield _title(folder.join(name), folders).found()
        elif name.lower().endswith(_DOCUMENT_SUFFIXES) and not _is_incidental(name):
            # A loose file is a film of its own only at the top; below, its folder is the film.
            owner = _stem(name) if depth == 0 else base_name(folder.path)
            yield rejection(owner, folder.join(name), _UNPAIRED)


def _stem(name: str) -> str:
    """`48 Hrs..txt` is `48 Hrs.`, but `Dr. No` has no extension."""
    stem, dot, suffix = name.rpartition(".")
    return stem if dot and stem and suffix.isalnum() else name


def _is_incidental(name: str) -> bool:
    is_hidden = name.startswith(".") and not name.lower().endswith(_DOCUMENT_SUFFIXES)
    return is_hidden or _stem(name).lower() in _NOT_FILMS


def _title(location: str, folders: Folders) -> _Title:
    if name := archive_title(location):
        return _Title(name, location, FileRef(location, "script"), FileRef(location, "summary"))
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
    return _Title(base_name(folder.path), folder.path, script, summary)


def _parallel(scripts: Folder, summaries: Folder) -> Iterator[Found]:
    """Files pair by name, whatever their extensions. Several of one name clash as ids."""
    paths: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, folder in enumerate((scripts, summaries)):
        for name in folder.files:
            if not _is_incidental(name):
                paths[nfc(_stem(name))][side].append(folder.join(name))
        for name in folder.folders:
            if not name.startswith("."):
                yield rejection(name, folder.join(name), "a folder where a file was expected")
    for name, (script_paths, summary_paths) in paths.items():
        if script_paths and summary_paths:
            yield from (
                film(name, FileRef(a), FileRef(b)) for a in script_paths for b in summary_paths
            )
        else:
            reason = (
                f"unpaired: no file of this name in {'summaries' if script_paths else 'scripts'}/"
            )
            yield from (rejection(name, path, reason) for path in script_paths + summary_paths)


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
    if not title.script:
        return title.found()
    if not plots:
        return rejection(title.name, title.path, f"unpaired: {ALPHA} has no plot for this title")
    return film(title.name, title.script, plots[0])

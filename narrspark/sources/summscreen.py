"""SummScreen (Chen et al. 2022): a JSON file an episode, with a `Transcript` and a `Recap`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from pyarrow import fs

from narrspark.errors import InputError
from narrspark.formats.episodes.numbers import EpisodeNumber
from narrspark.formats.limits import Limits
from narrspark.records import Rejection
from narrspark.sources.files import FileRef, read_bytes
from narrspark.sources.listing import (
    NOT_UTF8,
    EpisodeEntry,
    Folder,
    base_name,
    kind_of,
    nfc,
    rejection,
)
from narrspark.sources.streams import printable

_SUFFIX = ".json"
_TRANSCRIPT, _RECAP = "Transcript", "Recap"
# A folder is SummScreen's if one of this many files in it is.
_FILES_TRIED = 3
_SHOW_AND_EPISODE = re.compile(
    r"(?P<show>.*?)[-_. ]*"
    r"(?P<episode>(?<!\d)(?:\d+-\d\d?-\d+|\d+x\d+|s\d+e\d+).*|(?:(?<![a-z])e[a-z]* ?)?\d+)",
    re.IGNORECASE,
)


def is_summscreen_file(location: str) -> bool:
    is_named = _is_json(location) and show_and_episode(base_name(location))[1] is not None
    return is_named and kind_of(location) == fs.FileType.File


def _is_json(name: str) -> bool:
    return name.lower().endswith(_SUFFIX)


def holds_summscreen(folder: Folder) -> bool:
    for name in list(filter(_is_json, folder.files))[:_FILES_TRIED]:
        with suppress(InputError, ValueError, RecursionError):
            data = read_bytes(FileRef(folder.join(name)), Limits())
            fields = json.loads(data.decode(json.detect_encoding(data), "replace"), strict=False)
            if isinstance(fields, dict) and fields.get(_TRANSCRIPT) is not None:
                return True
    return False


def summscreen_entries(folder: Folder) -> Iterator[EpisodeEntry | Rejection]:
    """The folder's episodes, told from the files' names alone."""
    for name in folder.files:
        if _is_json(name) and not name.startswith("."):
            yield summscreen_entry(folder.join(name))


def summscreen_entry(path: str) -> EpisodeEntry | Rejection:
    folder, _, name = path.rpartition("/")
    if printable(name) != name:
        return rejection(base_name(folder), path, NOT_UTF8)
    show, episode = show_and_episode(name)
    if not episode:
        reason = "the name gives no episode; name it as SHOW-12-28-18.json or SHOW_01x02.json"
        return rejection(base_name(folder), path, reason)
    files = {"transcript": FileRef(path, key=_TRANSCRIPT), "summary": FileRef(path, key=_RECAP)}
    return EpisodeEntry(nfc(show or base_name(folder)), episode, folder, path, files)


def show_and_episode(file_name: str) -> tuple[str | None, str | None]:
    """TVMegaSite's files are named SHOW-MM-DD-YY, and ForeverDreaming's SHOW_01x02."""
    stem = file_name[: -len(_SUFFIX)] if _is_json(file_name) else file_name
    if not (parts := _SHOW_AND_EPISODE.fullmatch(stem)):
        return None, None
    try:
        aired = datetime.strptime(parts["episode"], "%m-%d-%y").date()
    except ValueError:
        return parts["show"] or None, parts["episode"]
    return parts["show"] or None, str(EpisodeNumber.from_date(aired))

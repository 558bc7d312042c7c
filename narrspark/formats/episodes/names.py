"""What the names of a series' files and folders say."""

import re
from collections.abc import Sequence

from narrspark.formats.episodes.numbers import EpisodeNumber

_SEASON_FOLDER = re.compile(r"(.*?)(?<![a-z])(?:season|series|s)[ ._-]*\d", re.IGNORECASE)


def are_numbered(names: Sequence[str]) -> bool:
    """Whether these are the names of episodes, and not of films."""
    return 2 * sum(EpisodeNumber.parse(name) is not None for name in names) > len(names)


def season_folder_title(name: str) -> str | None:
    """What stands before the season in a folder's name, or None if it names no season."""
    match = _SEASON_FOLDER.match(name)
    return re.sub(r"[\W_]", "", match[1].lower()) if match else None

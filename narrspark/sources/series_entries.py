"""The numbers of episodes that come one by one, as rows or as SummScreen's files."""

import re
from collections import defaultdict
from collections.abc import Sequence

from narrspark.formats.episodes.names import place_files
from narrspark.formats.episodes.numbers import EpisodeNumber
from narrspark.records import Rejection
from narrspark.sources.listing import EpisodeEntry, clashes, rejection

_EPISODE_ID = re.compile(r"S\d{1,4}(?:E\d{1,5}){1,2}(?:\.5)?")
_NO_NUMBER = "{name!r} does not tell the episode's place; write it as S01E02, 2 or 2018-12-28"


def numbered(
    entries: Sequence[EpisodeEntry],
) -> tuple[dict[EpisodeNumber, EpisodeEntry], list[Rejection]]:
    """One series' entries by number. Those that have none, or that share one, are rejected."""
    is_unnamed = not any(entry.name for entry in entries)
    names = [f"S01E{i}" if is_unnamed else e.name or "" for i, e in enumerate(entries, 1)]
    numbers = _numbers(list(dict.fromkeys(filter(None, names))), entries[0].series_id)
    by_number, refused = defaultdict(list), []
    for entry, name in zip(entries, names, strict=True):
        if name in numbers:
            by_number[numbers[name]].append(entry)
        else:
            reason = _NO_NUMBER.format(name=name) if name else "the row has no episode_id"
            refused.append(rejection(entry.series_id, entry.place, reason))
    kept: dict[EpisodeNumber, EpisodeEntry] = {}
    for number, rivals in sorted(by_number.items()):
        before = next(reversed(kept), None)
        if rivals[1:]:
            refused += clashes(rivals[0].series_id, str(number), [one.place for one in rivals])
        elif before and number.overlaps(before):
            reason = f"{number} overlaps {before}; number the episodes alike"
            refused.append(rejection(rivals[0].series_id, rivals[0].place, reason))
        else:
            kept[number] = rivals[0]
    return kept, refused


def _numbers(names: Sequence[str], title: str) -> dict[str, EpisodeNumber]:
    """A name that is not already an id is read as a file's name would be."""
    numbers = {name: EpisodeNumber.from_id(name) for name in names if _EPISODE_ID.fullmatch(name)}
    files = {name: f"{name.replace('/', '-')}.txt" for name in names if name not in numbers}
    placings = place_files(list(files.values()), title) if files else {}
    for name, file in files.items():
        if not isinstance(placing := placings[file], str):
            numbers[name] = placing.number
    return numbers

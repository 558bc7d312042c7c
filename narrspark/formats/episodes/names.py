"""Episode numbers from file names, judged a folder at a time: what varies is the number.

Each way of reading a name is tried on the whole folder, and the one that tells most files apart
wins. guessit is one of them, but is slow, so it is asked only where the plain ones leave doubt.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from itertools import pairwise
from typing import Any

from narrspark.formats.episodes.naming import marks
from narrspark.formats.episodes.naming.dates import air_dates, has_date, without_years
from narrspark.formats.episodes.numbers import FIRST_YEAR, EpisodeNumber

# A longer range, as in "S01E02-1999", is a year or a resolution and not a double episode.
MAX_SPAN = 3
# In 412, the last two digits are an episode of season 4 only if no file's are above this.
MAX_SEASON_LENGTH = 50
# A reading that rests on a mark such as "Episode" counts this much more than a bare number.
MARK_WEIGHT = 1.5

_MARKED = (marks.SEASON_AND_EPISODE, marks.CROSSED, marks.WORDED)
_FANSUB = re.compile(r"\[[^\]]*[^\W\d][^\]]*\]|.*\[[\dA-F]{8}\]")


class Unplaced(StrEnum):
    """Why a file has no episode."""

    NO_NUMBER = "its name holds no episode number, such as S01E02"
    UNCLEAR_DATE = "its date lacks a year, or could be day or month first; write it as 2019-01-04"


@dataclass(frozen=True, slots=True)
class Placing:
    """`rest` is what follows the number. A file is `stray` if its folder reads otherwise."""

    number: EpisodeNumber
    rest: str = ""
    stray: bool = False


@dataclass(frozen=True, slots=True)
class _Name:
    """`text` is the name with its noise blanked, and `bare` with its season and part too."""

    path: str
    stem: str
    text: str
    bare: str
    folder_season: int | None


_Reading = dict[str, Placing]


def number_files(paths: Sequence[str]) -> dict[str, EpisodeNumber]:
    """The episodes of those relative paths that name one."""
    placings = place_files(paths).items()
    return {path: placing.number for path, placing in placings if isinstance(placing, Placing)}


def place_files(
    paths: Sequence[str], title: str = "", *, guess: bool = True
) -> dict[str, Placing | Unplaced]:
    """For each relative path, its episode or why it has none. `title` names the series' folder."""
    folders: dict[str, list[_Name]] = defaultdict(list)
    seasons = marks.folder_seasons({part for path in paths for part in path.split("/")[:-1]})
    numbered = marks.numbered_title(paths, title)
    for path in paths:
        folder, name = _name(path, numbered or title, seasons)
        folders[folder].append(name)
    unmarked = [n.stem for names in folders.values() for n in names if not _is_marked(n.text)]
    dates = air_dates(unmarked)
    placed: dict[str, Placing | Unplaced] = dict.fromkeys(paths, Unplaced.NO_NUMBER)
    unclear = set(filter(has_date, unmarked) if dates is None else without_years(unmarked))
    for names in folders.values():
        placed |= {name.path: Unplaced.UNCLEAR_DATE for name in names if name.stem in unclear}
        clear = [name for name in names if name.stem not in unclear]
        placed |= _place_folder(clear, dates or {}, guess=guess)
    return placed


def are_numbered(paths: Sequence[str]) -> bool:
    """Whether these are the names of episodes, and not of one film's subtitles."""
    if 2 * sum(_is_marked(marks.without_noise(path)) for path in paths) > len(paths):
        return True
    tracks = re.compile(r"(?:^|/)\d+_english|(?:cd|dis[ck]) ?\d", re.IGNORECASE)
    placings = place_files(paths, guess=False).values()
    numbers = [getattr(p, "number", id(p)) for p in placings if p is not Unplaced.NO_NUMBER]
    in_season = all(marks.season_mark(path) for path in paths)
    are_several = len(set(numbers)) > 1 or in_season or Unplaced.UNCLEAR_DATE in placings
    return are_several and 2 * len(numbers) > len(paths) and not any(map(tracks.search, paths))


def season_folder_title(name: str) -> str | None:
    """What stands before the season or episode in a folder's name, or None if it has neither."""
    season = marks.season_mark(name)
    mark = season[1] if season else marks.CROSSED.search(name) or marks.WORDED.search(name)
    return re.sub(r"[\W_]", "", name[: mark.start()].lower()) if mark else None


def _is_marked(text: str) -> bool:
    return any(mark.search(text) for mark in _MARKED)


def _name(path: str, title: str, seasons: dict[str, int]) -> tuple[str, _Name]:
    """The folder to judge a file in, and its name. An episode's own folder is part of that."""
    *folders, stem = re.sub(r"\.[a-zA-Z][a-zA-Z\d]{1,7}$", "", path).split("/")
    if not _is_marked(marks.without_noise(stem)):
        marked = [i for i, part in enumerate(folders) if _is_marked(marks.without_noise(part))]
        if marked and not re.search(r"\d ?[-–] ?\w?\d+\W*$", folders[marked[-1]]):
            folders, stem = folders[: marked[-1]], " ".join([*folders[marked[-1] :], stem])
    text = marks.without_noise(stem)
    if re.search(r"\d", title) and not marks.season_mark(title):
        own = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", title)))
        text = re.sub(rf"(?i)^{own}(?![^\W_])(?=.*\d\d)", marks.blank, text)
    bare = text
    for find in (marks.season_mark, marks.part_mark):
        if found := find(bare):
            blanked = bare.replace(found[1][0], marks.blank(found[1]), 1)
            bare = blanked if find is marks.season_mark or re.search(r"\d", blanked) else bare
    named = (seasons[part] for part in reversed(folders) if part in seasons)
    season = next(named, found[0] if (found := marks.season_mark(title)) else None)
    return "/".join(folders), _Name(path, stem, text, bare, season)


def _place_folder(names: list[_Name], dates: dict[str, date], *, guess: bool) -> _Reading:
    placed = _read(names, marks.SEASON_AND_EPISODE, 0)
    while left := [name for name in names if name.path not in placed]:
        readings = list(_readings(left, dates))
        reading, is_marked = max(readings, key=_merit)
        is_plain = is_marked or all(len(marks.BARE.findall(name.bare)) == 1 for name in left)
        if guess and not (is_plain and reading) and not (placed and not reading):
            sure, unsure = _guessed(left)
            marked = [option for option in readings if option[1]]
            reading, is_marked = max(
                [*marked, (sure, True), (unsure, False), *readings], key=_merit
            )
        if placed and not is_marked:
            # Beside files that are numbered otherwise, "Top 10 Stunts" is no tenth episode.
            opens = {
                n.path for n in left if re.search(r"(?:^| - )\d+(?:$| - |\W*\0)|^\d\d", n.bare)
            }
            reading = {p: x for p, x in reading.items() if p in opens or len(reading) > len(placed)}
        if not reading:
            break
        placed |= {path: replace(own, stray=bool(placed)) for path, own in reading.items()}
    return _without_false_spans(placed)


def _readings(names: Sequence[_Name], dates: dict[str, date]) -> Iterator[tuple[_Reading, bool]]:
    """Every plain way to read the names, the likelier first, and whether it rests on a mark."""
    yield _read(names, marks.CROSSED, 0), True
    yield _by_two_numbers(names), True
    yield _read(names, marks.WORDED, 0), True
    yield _read(names, marks.WORDED, 0) | _read(names, marks.CROSSED, 0), True
    bare = [_read(names, marks.BARE, index) for index in (0, 1, -1)]
    dated = {
        n.path: Placing(EpisodeNumber.from_date(dates[n.stem])) for n in names if n.stem in dates
    }
    # Where names have both, running numbers say more than dates do: they show gaps.
    runs = any(len(own) == len(names) < 2 * _merit((own, False))[1] + 1 for own in bare)
    yield {} if runs and not any(has_date(n.bare) for n in names) else dated, True
    # Fan subtitlers count episodes through, so their "02-03" is two of them.
    seasonal = [name for name in names if not _FANSUB.match(name.stem)]
    yield _read(names, marks.DOTTED, 0), True
    yield _read(seasonal, marks.PAIRED, 0), False
    yield _read(seasonal, marks.PAIRED, -1), False
    yield from ((reading, False) for reading in bare)
    parts = {name: found[0] for name in names if (found := marks.part_mark(name.bare))}
    yield (
        {n.path: Placing(EpisodeNumber(n.folder_season or 1, i, i)) for n, i in parts.items()},
        False,
    )


def _by_two_numbers(names: Sequence[_Name]) -> _Reading:
    """Season and episode in any language: the wording stays, and the second number restarts."""
    found = [list(marks.BARE.finditer(name.bare))[:2] for name in names]
    if any(len(pair) < 2 or len(pair[0]["episode"]) > 2 for pair in found):
        return {}
    wordings = {(a.string[: a.start()], a.string[a.end() : b.start()]) for a, b in found}
    pairs = sorted({(int(a["episode"]), int(b["episode"])) for a, b in found})
    restarts = any(s + 1 == t and e >= f and f <= 2 for (s, e), (t, f) in pairwise(pairs))
    is_episode_first = marks.WORDED.search(names[0].bare[: found[0][0].end()])
    if len(wordings) > 1 or is_episode_first or not restarts or len({e for _, e in pairs}) < 2:
        return {}
    return {
        name.path: _placing(name, episode, int(season["episode"]))
        for name, (season, episode) in zip(names, found, strict=True)
    }


def _merit(option: tuple[_Reading, bool]) -> tuple[float, int]:
    reading, is_marked = option
    numbers = sorted({placing.number for placing in reading.values()})
    if is_marked:
        return MARK_WEIGHT * len(numbers), 0
    return len(numbers), sum(after.follows(before) for before, after in pairwise(numbers))


def _read(names: Sequence[_Name], pattern: re.Pattern[str], index: int) -> _Reading:
    """The names by one pattern's match at `index` in each."""
    found = []
    for name in names:
        is_plain = pattern in (marks.SEASON_AND_EPISODE, marks.CROSSED)
        matches = list(pattern.finditer(name.text if is_plain else name.bare))
        if -len(matches) <= index < len(matches):
            found.append((name, matches[index]))
    if "season" in pattern.groupindex:
        return {name.path: _placing(name, match, int(match["season"])) for name, match in found}
    usually_named = 2 * sum(marks.season_mark(name.text) is not None for name in names) > len(names)
    seasons = [_season(name, match.start(), usually_named=usually_named) for name, match in found]
    packed = _are_packed(found, seasons, is_bare=pattern is marks.BARE)
    return {
        name.path: _placing(name, match, 1 if season is None else season, packed=packed)
        for (name, match), season in zip(found, seasons, strict=True)
    }


def _season(name: _Name, episode_at: int, *, usually_named: bool) -> int | None:
    """A season behind the episode may be part of a title, unless it is set apart or usual."""
    if found := marks.season_mark(name.text):
        season, mark = found
        is_set_apart = not (
            re.match(r"[ ._-]*[^\W_]{3}", name.text[mark.end() :])
            or re.search(r"[^\W\d_]{3} \Z", name.text[: mark.start()])
        )
        if (
            mark.start() < episode_at
            or usually_named
            or (is_set_apart and name.folder_season is None)
        ):
            return season
    return name.folder_season


def _are_packed(
    found: Sequence[tuple[_Name, re.Match[str]]], seasons: Sequence[int | None], *, is_bare: bool
) -> bool:
    """Whether numbers such as 412 hold the season too, and do not count from the first episode."""
    pairs = [divmod(int(match["episode"]), 100) for _, match in found]
    if not all(season and episode <= MAX_SEASON_LENGTH for season, episode in pairs):
        return False
    if any(season is not None for season in seasons):
        return all(season in (None, pair[0]) for season, pair in zip(seasons, pairs, strict=True))
    if len({season for season, _ in pairs}) > 1:
        return True
    return is_bare and not any(_FANSUB.match(name.stem) for name, _ in found)


def _placing(name: _Name, match: re.Match[str], season: int, *, packed: bool = False) -> Placing:
    first = last = int(match["episode"])
    end = match.start("letter") if match["letter"] else match.end()
    if tail := re.search(r"([a-z]?)\D?(\d+)$", match["tail"], re.IGNORECASE):
        # In "S01E03-5 Below Zero" the 5 is not written as the episode is.
        is_alike = tail[1] or len(tail[2]) >= len(match["episode"])
        listed = len(re.findall(r"\d+", match["tail"]))
        if is_alike and 0 < int(tail[2]) - first <= max(MAX_SPAN, listed):
            last = int(tail[2])
        else:
            end = match.start("tail")
    if packed:
        season, first, last = first // 100, first % 100, last % 100
    half = bool(match["half"]) and not match["tail"]
    is_unsure = half or (last > first and re.fullmatch(r"-\d+| - [Ee]\d+", match["tail"]))
    rest = name.stem[match.start("tail") if is_unsure else end :]
    return Placing(EpisodeNumber(season, first, max(first, last), half), rest)


def _without_false_spans(placed: _Reading) -> _Reading:
    """Undoes doubles and halves that a title's number made up, as the other files show.

    "E11-12 Monkeys" is single if E12 has a file, and "E06.5.Below" whole if E06 has none.
    """
    numbers = {placing.number for placing in placed.values()}
    for path, placing in placed.items():
        number = placing.number
        single = EpisodeNumber(number.season, number.first, number.first)
        if number.half:
            is_false = single not in numbers and re.match(r"\.5\.[^\W\d]{4}", placing.rest)
        else:
            later = range(number.first + 1, number.last + 1)
            has_own = any(EpisodeNumber(number.season, own, own) in numbers for own in later)
            is_false = has_own and re.match(r"-\d| - [Ee]\d", placing.rest)
        if is_false:
            placed[path] = replace(placing, number=single)
    return placed


def _guessed(names: Sequence[_Name]) -> tuple[_Reading, _Reading]:
    """guessit's readings: those that rest on a word for "episode", and all of them."""
    from guessit import guessit
    from guessit.api import GuessitException

    sure, every = {}, {}
    for name in names:
        try:
            guess: Any = guessit(name.stem, {"type": "episode", "enforce_list": True})
        except GuessitException:
            continue
        episodes = guess.get("episode", [])
        if not episodes or len(guess.get("season", [])) > 1:
            continue
        match = guess.matches["episode"][0]
        if not name.text[match.start : match.end].strip("\0"):
            continue
        named = _season(name, match.start, usually_named=True)
        # A title's number, as in "300.Yards.07", is no season.
        guessed = [
            own.value
            for own in guess.matches.get("season", [])
            if own.value < FIRST_YEAR and (own.end == match.start or not _is_weak(own))
        ][:1]
        (season,) = guessed or [1 if named is None else named]
        is_span = episodes == list(range(episodes[0], episodes[-1] + 1)[: MAX_SPAN + 1])
        number = EpisodeNumber(season, episodes[0], episodes[-1] if is_span else episodes[0])
        if is_span:
            every[name.path] = Placing(number, name.stem[match.end :])
            if not _is_weak(match):
                sure[name.path] = every[name.path]
    return sure, every


def _is_weak(match: Any) -> bool:
    return any(tag.startswith("weak") for tag in match.tags)

"""Season and episode numbers, read from file names."""

import re
from dataclasses import dataclass
from typing import Self

_SEASON_AND_EPISODE = re.compile(
    r"(?<![a-z])s(\d{1,4})[ ._-]*ep?(\d{1,4})(?:(?:[ ._&+-]?e|-)(\d{1,4})(?![\dp]))*(?!\d)"
    r"|(?<![\da-z])(\d{1,2})x(\d{1,3})(?:(?:-\d{1,2}x|[x-])(\d{1,3})(?![\dp]))*(?!\d)",
    re.IGNORECASE,
)
_EPISODE = re.compile(
    r"(?<![a-z])(?:episodes?|ep|e)[ ._#-]*(\d{1,4})(?:[&-](\d{1,4}))?(?!\d)", re.IGNORECASE
)
_LEADING_NUMBER = re.compile(r"(\d{1,3})(?:-(\d{1,3}))?(?!\d)")
_SEASON = re.compile(r"(?<![a-z])(?:season|series|s)[ ._-]*(\d{1,4})(?!\d)", re.IGNORECASE)
# A longer range, as in "S01E02-1999", is a year or a resolution and not a double episode.
MAX_SPAN = 3


@dataclass(frozen=True, order=True, slots=True)
class EpisodeNumber:
    """`last` exceeds `first` for a double episode."""

    season: int
    first: int
    last: int

    @classmethod
    def parse(cls, path: str) -> Self | None:
        """The number in a relative path such as `1x02.srt` or `Season 2/Episode 10.txt`."""
        folders, _, name = path.rpartition("/")
        if full := _SEASON_AND_EPISODE.search(name):
            season, first, last = full.groups()[:3] if full[1] else full.groups()[3:]
        elif alone := _EPISODE.search(name) or _LEADING_NUMBER.match(name):
            first, last = alone.groups()
            season = ["1", *_SEASON.findall(f"{folders}/{name[: alone.start()]}")][-1]
        else:
            return None
        is_double = last is not None and 0 < int(last) - int(first) <= MAX_SPAN
        return cls(int(season), int(first), int(last if is_double else first))

    @classmethod
    def from_id(cls, episode_id: str) -> Self:
        """The inverse of `str`."""
        season, *episodes = map(int, episode_id[1:].split("E"))
        return cls(season, episodes[0], episodes[-1])

    def __str__(self) -> str:
        double = f"E{self.last:02}" if self.last > self.first else ""
        return f"S{self.season:02}E{self.first:02}{double}"

    def following(self) -> "EpisodeNumber":
        """The next episode of the same season."""
        return EpisodeNumber(self.season, self.last + 1, self.last + 1)

    def follows(self, earlier: Self) -> bool:
        """Whether nothing can be missing in between, as far as numbers tell."""
        carries_on = self.first == earlier.last + 1
        if self.season == earlier.season:
            return carries_on
        return self.season == earlier.season + 1 and (self.first <= 1 or carries_on)

    def overlaps(self, other: Self) -> bool:
        return self.season == other.season and self.first <= other.last and other.first <= self.last

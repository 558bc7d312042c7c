"""A series: which episodes it holds, in what order, and in which files."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from pyarrow import fs

from narrspark.errors import InputError
from narrspark.formats.episodes.numbers import EpisodeNumber
from narrspark.formats.limits import Limits
from narrspark.locations import absolute
from narrspark.records import Rejection
from narrspark.sources.files import FileRef
from narrspark.sources.listing import (
    EpisodeEntry,
    Folders,
    base_name,
    clashes,
    kind_of,
    nfc,
    rejection,
)
from narrspark.sources.manifests import is_manifest, manifest_episodes
from narrspark.sources.series_entries import numbered
from narrspark.sources.series_folders import KIND_BY_FOLDER, episode_files, series_folders
from narrspark.sources.series_listing import SeriesListing
from narrspark.sources.summscreen import (
    holds_summscreen,
    is_summscreen_file,
    summscreen_entries,
    summscreen_entry,
)

_NO_EPISODE_ROWS = (
    "no episodes in it: they need the columns series_id, episode_id, and a story such as "
    "transcript_path"
)


@dataclass(frozen=True, slots=True)
class EpisodeSource:
    """An episode's files, by kind. One that has not aired has none.

    `gap` warns of episodes that are missing before this one.
    """

    series_id: str
    episode_id: str
    position: int
    adjacent: bool
    files: dict[str, FileRef]
    warnings: tuple[str, ...] = ()
    gap: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        """What a message calls the episode: its first file, or else its id."""
        return str(next(iter(self.files.values()), self.episode_id))

    def refs(self) -> list[tuple[str, FileRef]]:
        """Every file with its kind, parts in their order."""
        return [(kind, part) for kind, ref in self.files.items() for part in ref.parts]


@dataclass(frozen=True, slots=True)
class SeriesSource:
    """`rejections` names the files that belong to no episode.

    `passed_over` has the paths of tracks that lost to an episode's full English one.
    """

    series_id: str
    path: str
    episodes: tuple[EpisodeSource, ...]
    rejections: tuple[Rejection, ...]
    passed_over: tuple[str, ...] = ()

    @property
    def unaired(self) -> EpisodeSource:
        """The episode that is to follow the last."""
        following = str(EpisodeNumber.from_id(self.episodes[-1].episode_id).following())
        position = len(self.episodes)
        return EpisodeSource(self.series_id, following, position, True, {}, ("not yet aired",))

    def to_recap(self, *, lookahead: bool) -> tuple[EpisodeSource, ...]:
        """Only a recap that does not look ahead can open the episode after the last."""
        return self.episodes if lookahead else (*self.episodes, self.unaired)

    def with_videos(self, video_of: Callable[[str], str | None]) -> "SeriesSource":
        """The series with a video, by episode's id, for each MicroDVD file that has none."""
        episodes = list(self.episodes)
        for index, episode in enumerate(episodes):
            ref = episode.files.get("subtitles")
            if ref and not ref.video and ref.path.lower().endswith((".sub", ".txt")):
                timed = replace(ref, video=video_of(episode.episode_id))
                episodes[index] = replace(episode, files=episode.files | {"subtitles": timed})
        return replace(self, episodes=tuple(episodes))

    def including(self, episode_ids: Iterable[str]) -> "SeriesSource":
        """The series with these episodes too, in their places and without files."""
        further = in_order(self.series_id, episode_ids)
        return replace(self, episodes=_in_order([*further, *self.episodes]))


def holds_series(
    location: str, limits: Limits | None = None, folders: Folders | None = None
) -> bool:
    """Whether `find_series` finds any episode there. Other inputs are left to `find_films`."""
    location = absolute(location)
    try:
        if is_manifest(location):
            return any(manifest_episodes(location, limits or Limits()))
        return is_summscreen_file(location) or bool(series_folders(location, folders or Folders()))
    except InputError:
        return False


def find_series(
    inputs: Sequence[str], limits: Limits | None = None, folders: Folders | None = None
) -> tuple[list[SeriesSource], list[Rejection]]:
    """Each input is a series' folder, a folder of them, a manifest, or SummScreen's files."""
    folders = folders or Folders()
    found: list[SeriesSource] = []
    entries: list[EpisodeEntry | Rejection] = []
    # Listing a folder that holds no series fails, and gives the reason.
    within = (series_folders(given, folders) or [given] for given in map(absolute, inputs))
    for location in dict.fromkeys(chain.from_iterable(within)):
        try:
            if is_manifest(location):
                if not (rows := list(manifest_episodes(location, limits or Limits()))):
                    raise InputError(location, _NO_EPISODE_ROWS)
                entries += rows
            elif is_summscreen_file(location):
                entries.append(summscreen_entry(location))
            elif kind_of(location) == fs.FileType.Directory and holds_summscreen(
                folder := folders.list(location)
            ):
                entries += summscreen_entries(folder)
            else:
                found.append(list_series(location, folders))
        except InputError as error:
            entries.append(rejection(base_name(location), error.path, error.reason))
    gathered, rejections = series_of(entries)
    by_id = defaultdict(list)
    for series in found + gathered:
        by_id[series.series_id].append(series)
    shared = {name: [one.path for one in rivals] for name, rivals in by_id.items() if rivals[1:]}
    refused = [clash for name, paths in shared.items() for clash in clashes(name, name, paths)]
    return [rivals[0] for rivals in by_id.values() if not rivals[1:]], refused + rejections


def series_of(
    entries: Iterable[EpisodeEntry | Rejection],
) -> tuple[list[SeriesSource], list[Rejection]]:
    """The series that these episodes make up, from however many files and manifests they come."""
    by_id: dict[str, dict[str, EpisodeEntry]] = defaultdict(dict)
    found, rejections = [], []
    for entry in entries:
        if isinstance(entry, Rejection):
            rejections.append(entry)
        else:
            by_id[entry.series_id][entry.place] = entry
    for series_id, by_place in by_id.items():
        own, refused = numbered(list(by_place.values()))
        if not own:
            rejections += refused
            continue
        episodes = (EpisodeSource(series_id, str(n), 0, False, e.files) for n, e in own.items())
        folder = next(iter(own.values())).folder
        found.append(SeriesSource(series_id, folder, _in_order(episodes), tuple(refused)))
    return found, rejections


def list_series(folder: str, folders: Folders | None = None) -> SeriesSource:
    folder = absolute(folder)
    series_id = nfc(base_name(folder))
    listing = SeriesListing(folder, series_id, episode_files(folder, folders or Folders()))
    rejections = tuple(rejection(series_id, path, why) for path, why in listing.refused.items())
    if not listing.episodes:
        first = f"; {rejections[0].path}: {rejections[0].reason}" if rejections else ""
        kinds = "/, ".join(KIND_BY_FOLDER)
        raise InputError(folder, f"holds no episodes in {kinds}/, and no numbered subtitles{first}")
    episodes = _in_order(
        EpisodeSource(series_id, str(number), 0, False, files, listing.warnings(number))
        for number, files in listing.episodes.items()
    )
    return SeriesSource(series_id, folder, episodes, rejections, tuple(listing.passed_over))


def in_order(series_id: str, episode_ids: Iterable[str]) -> tuple[EpisodeSource, ...]:
    """These episodes in their places, without files."""
    return _in_order(EpisodeSource(series_id, name, 0, False, {}) for name in episode_ids)


def _in_order(sources: Iterable[EpisodeSource]) -> tuple[EpisodeSource, ...]:
    """The episodes with their positions and gaps. Of two with one id, the later stands."""
    by_number = {EpisodeNumber.from_id(source.episode_id): source for source in sources}
    numbers, episodes = sorted(by_number), []
    for position, number in enumerate(numbers):
        before = numbers[position - 1] if position else None
        adjacent = before is not None and number.follows(before)
        gap = f"episodes are missing between {before} and {number}"
        gaps = (gap,) if before and not adjacent else ()
        episodes.append(replace(by_number[number], position=position, adjacent=adjacent, gap=gaps))
    return tuple(episodes)

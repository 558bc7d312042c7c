"""The files of a series' folder, sorted into episodes."""

from collections import defaultdict
from collections.abc import Sequence

from narrspark.formats.episodes.names import Placing, place_files
from narrspark.formats.episodes.numbers import EpisodeNumber
from narrspark.sources.files import FileRef
from narrspark.sources.listing import NOT_UTF8
from narrspark.sources.series_folders import SeriesFiles
from narrspark.sources.series_tracks import Choice, choose, is_partial
from narrspark.sources.streams import printable
from narrspark.sources.videos import choose_video, lack_of_subtitles, why_unread

Placings = dict[str, Placing]

# With no episode's number, these are more likely notes than subtitles.
_INCIDENTAL_SUFFIXES = (".txt", ".xml")


class SeriesListing:
    """`episodes` has each one's files by kind. By path, `refused` says why a file
    belongs to none, and `passed_over` has those that lost to a better one.
    """

    def __init__(self, folder: str, series_id: str, files: SeriesFiles) -> None:
        self._folder, self._series_id = folder, series_id
        self.episodes: dict[EpisodeNumber, dict[str, FileRef]] = {}
        self._better_copies: dict[EpisodeNumber, str] = {}
        self.refused: dict[str, str] = {}
        self.passed_over: list[str] = []
        for kind, names in files.texts.items():
            for number, placings in self._by_episode(names, names).items():
                self._take(number, kind, choose(placings, folder))
        for number, placings in self._by_episode(files.loose, files.loose).items():
            if self._subtitles(number):
                self.passed_over += map(self._path, placings)
            else:
                self._take(number, "subtitles", choose(placings, folder))
        # Beside episodes' texts, a video with no number is an extra.
        needed = () if self.episodes else files.videos
        for number, placings in self._by_episode(files.videos, needed).items():
            self._add_videos(number, placings)
        self._name_unread(files.unread)

    def warnings(self, number: EpisodeNumber) -> tuple[str, ...]:
        subtitles = self._subtitles(number)
        is_forced = subtitles and is_partial(subtitles.path)
        forced = "its only subtitles are a forced or partial track" if is_forced else None
        return tuple(filter(None, [self._better_copies.get(number), forced]))

    def _add_videos(self, number: EpisodeNumber, placings: Placings) -> None:
        """A video's own subtitles serve where no file has them in full."""
        beside = [part.path for part in ref.parts] if (ref := self._subtitles(number)) else []
        if beside:
            self.episodes[number]["subtitles"] = FileRef.in_parts(beside, self._path(min(placings)))
            if not is_partial(beside[0]):
                return
        lacks = {name: lack_of_subtitles(self._path(name)) for name in placings}
        if usable := {name: placings[name] for name, lack in lacks.items() if not lack}:
            choice = choose_video(usable, self._folder)
            self.passed_over += beside
            choice.passed_over += [name for name in placings if name not in usable]
            self._take(number, "subtitles", choice)
            if choice.passed_over:
                used, others = ", ".join(choice.parts), ", ".join(choice.passed_over)
                self._better_copies[number] = f"using {used}, a better copy than {others}"
        elif not any(map(number.overlaps, self.episodes)) and number not in self.episodes:
            self.refused |= {self._path(name): lack for name, lack in lacks.items() if lack}

    def _name_unread(self, names: Sequence[str]) -> None:
        telling = [name for name in names if not name.lower().endswith(_INCIDENTAL_SUFFIXES)]
        for number, placings in self._by_episode(names, telling).items():
            if self.episodes.get(number, {}).keys() & {"subtitles", "transcript"}:
                self.passed_over += map(self._path, placings)
            else:
                self.refused |= {self._path(name): why_unread(name) for name in placings}

    def _take(self, number: EpisodeNumber, kind: str, choice: Choice) -> None:
        clash = next(filter(number.overlaps, self.episodes), None)
        if clash and number not in self.episodes:
            paths = map(self._path, choice.parts + choice.rivals + choice.passed_over)
            self.refused |= dict.fromkeys(
                paths, f"{number} overlaps {clash}; number the files alike"
            )
            return
        ref = FileRef.in_parts(map(self._path, choice.parts))
        self.episodes.setdefault(number, {})[kind] = ref
        rivals = map(self._path, choice.rivals)
        self.refused |= dict.fromkeys(rivals, f"{number} already has {ref}")
        self.passed_over += map(self._path, choice.passed_over)

    def _by_episode(
        self, names: Sequence[str], needed: Sequence[str]
    ) -> dict[EpisodeNumber, Placings]:
        """These files by episode. Any of the `needed` ones that names none is refused."""
        episodes: dict[EpisodeNumber, Placings] = defaultdict(dict)
        unplaced = {n: NOT_UTF8 for n in names if printable(n) != n}
        placed = place_files([name for name in names if name not in unplaced], self._series_id)
        for name, placing in placed.items():
            if isinstance(placing, str):
                unplaced[name] = str(placing)
            else:
                episodes[placing.number][name] = placing
        self.refused |= {self._path(name): why for name, why in unplaced.items() if name in needed}
        return episodes

    def _subtitles(self, number: EpisodeNumber) -> FileRef | None:
        return self.episodes.get(number, {}).get("subtitles")

    def _path(self, name: str) -> str:
        return f"{self._folder}/{name}"

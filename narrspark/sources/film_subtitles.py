"""Which of the files in a film's folder are its subtitles."""

from collections.abc import Sequence

from narrspark.formats.episodes.names import Placing
from narrspark.formats.episodes.naming.marks import part_mark
from narrspark.formats.episodes.numbers import EpisodeNumber
from narrspark.sources.archives import SUBTITLE_SUFFIXES
from narrspark.sources.files import FileRef
from narrspark.sources.listing import Folder
from narrspark.sources.series_tracks import choose
from narrspark.sources.videos import (
    choose_video,
    is_story_video,
    lack_of_subtitles,
    picture_subtitles,
)


def film_subtitles(folder: Folder, *, has_script: bool) -> FileRef | None:
    """The full English track: in files of its own, or else inside the videos.

    A script needs no subtitles, so beside one a video without them is left alone.
    """
    pictures = picture_subtitles(folder.files)
    texts = [n for n in folder.files if n.lower().endswith(SUBTITLE_SUFFIXES) and n not in pictures]
    videos = list(filter(is_story_video, folder.files))
    if texts:
        return best_track(folder, texts, folder.join(videos[0]) if videos else None)
    usable = [name for name in videos if not lack_of_subtitles(folder.join(name))]
    parts = choose_video(_placings(usable or ([] if has_script else videos)), folder.path).parts
    return FileRef.in_parts(map(folder.join, parts)) if parts else None


def best_track(folder: Folder, names: Sequence[str], video: str | None = None) -> FileRef:
    """Of these subtitles of one film, the best file for each part."""
    return FileRef.in_parts(map(folder.join, choose(_placings(names), folder.path).parts), video)


def without_disc(stem: str) -> str:
    """ "Heat" for "Heat.cd2". A title may itself end in "Part 2", so only discs count."""
    mark = part_mark(stem)
    if not (mark and mark[1][0].lower().startswith(("cd", "dis"))):
        return stem
    return stem[: mark[1].start()].rstrip(" ._-([") or stem


def _placings(names: Sequence[str]) -> dict[str, Placing]:
    """A film's files are chosen among as one episode's are."""
    number = EpisodeNumber.from_id("S01E01")
    return {name: Placing(number, name[len(without_disc(name)) :]) for name in names}

"""The library of a user's videos, which an export cuts from and a report plays."""

from collections.abc import Callable, Collection

from narrspark.api.results import Tell
from narrspark.errors import UsageError
from narrspark.exports.options import ExportOptions
from narrspark.media.folders import MediaFolder, Programme
from narrspark.media.footage import Speech, VideoLibrary, speech_in
from narrspark.pipeline.progress import progress
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.stories import story_lines


def open_library(
    options: ExportOptions,
    speech_of: Callable[[Programme], Speech],
    tell: Tell,
    series_ids: Collection[str] = (),
) -> VideoLibrary | None:
    """None without a folder of `media`."""
    if not options.media:
        if options.audio_track or options.no_sync:
            flag = "--no-sync" if options.no_sync else "--audio-track"
            raise UsageError(f"{flag} needs --media")
        return None
    folder = MediaFolder(options.media, series_ids)
    return VideoLibrary(folder, speech_of, tell, progress, options.audio_track, not options.no_sync)


def stored_library(snapshot: Snapshot, options: ExportOptions, tell: Tell) -> VideoLibrary | None:
    return open_library(
        options,
        lambda shown: speech_in(story_lines(snapshot, shown.title_id, shown.episode_id)),
        tell,
        {row["series_id"] for row in snapshot.rows("episodes", ["series_id"])},
    )

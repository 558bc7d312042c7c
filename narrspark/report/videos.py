"""A story's video, as assets/player.js takes it."""

import os
from pathlib import Path
from urllib.parse import quote

from narrspark.errors import NarrsparkError
from narrspark.media.folders import Programme
from narrspark.media.footage import Footage, VideoLibrary
from narrspark.records import Notice
from narrspark.warehouse.rows import Row


def video_data(library: VideoLibrary | None, shown: Programme, folder: Path) -> Row | None:
    """For pages whose root is `folder`. One that cannot be played has only a `problem`.

    So a doubt about one video costs the pages only that video.
    """
    if library is None:
        return None
    try:
        if library.folder.find(shown, lambda _: None) is None:
            return {"problem": f"No video was found for {shown.episode_id or shown.name}."}
        footage = library.footage([shown])[shown]
    except NarrsparkError as error:
        library.tell(Notice("media", "", str(error)))
        return {"problem": f"No video can be played: {error}."}
    video = footage.video
    return {
        # Relative, so that a folder that holds both the pages and the videos can be moved.
        "href": quote(os.fsencode(os.path.relpath(footage.file, folder))),
        "name": footage.file.name,
        "rate": footage.fit.rate,
        "offsetMs": footage.fit.offset_ms + round(1000 * video.lead if video else 0),
        "codec": footage.sound[0].codec if footage.sound else None,
        "note": _other_sound(footage) if video else f"Times are unchecked: {footage.problem}",
    }


def _other_sound(footage: Footage) -> str | None:
    """A browser offers no choice of sound: it plays the first track, or the first default one."""
    tracks = footage.video.sound if footage.video else ()
    played = min(tracks, key=lambda track: not track.is_default, default=None)
    if played is None or played in footage.sound:
        return None
    return (
        f"A browser may play the sound track “{played.label}” of {footage.file.name}. "
        f"An exported video has “{footage.sound[0].label}”."
    )

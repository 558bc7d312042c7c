"""A folder of videos: one for each recap or story, with its subtitles and its edit list."""

from collections.abc import Iterable

from narrspark.errors import NarrsparkError, UsageError
from narrspark.exports.cuts.clips import Cut
from narrspark.exports.cuts.files import write_cut
from narrspark.exports.cuts.stories import story_cut
from narrspark.exports.export import Export, Exported
from narrspark.exports.recaps import NO_TIMES, recap_cut, stored_recaps
from narrspark.media.ffmpeg import require_ffmpeg
from narrspark.output.files import plain_name, replacing_folder
from narrspark.records import Notice


def export_videos(export: Export) -> Exported:
    """Each is told of as it is finished. One that cannot be cut does not stop the others."""
    cuts = _cuts(export)
    require_ffmpeg()
    videos, failures, taken = [], [], set[str]()
    for cut in cuts:
        name = plain_name(cut.name, taken)
        try:
            with replacing_folder(export.out, kind="video", adding=True) as stage:
                paths = [stage / f"{name}{suffix}" for suffix in (".mp4", ".srt", ".otio")]
                write_cut(cut.clips, paths, export.options, export.library)
        except UsageError:
            raise
        except NarrsparkError as error:
            failures.append(f"{name}: {error}")
            export.tell(Notice("not_cut", name, str(error)))
        else:
            videos.append(export.out / f"{name}.mp4")
            export.note("wrote", f"Wrote {videos[-1]}")
    return Exported(tuple(videos), len(videos), f"videos: {len(videos)}", failures=tuple(failures))


def _cuts(export: Export) -> list[Cut]:
    options = export.options
    has_recap = not options.film and next(export.recaps(), None) is not None
    if options.cut == "story" or (options.cut is None and (options.episode or not has_recap)):
        stories = map(export.confident, export.with_doubts(export.stories(lines=True)))
        if cuts := _playable(export, map(story_cut, stories), "sentences"):
            if has_recap and options.cut is None:
                advice = f"Cutting the story of {options.episode}; --cut recap cuts its recap."
                export.note("story_cut", advice)
            return cuts
        if options.cut == "story" or not has_recap:
            wants_story = options.cut or options.film
            what = "links with times" if wants_story else "recap, and no links with times"
            raise export.lacks(what, "a cut needs links, and subtitles to give them times")
    if cuts := _playable(export, map(recap_cut, stored_recaps(export)), "picks"):
        return cuts
    raise NarrsparkError(NO_TIMES)


def _playable(export: Export, found: Iterable[Cut], parts: str) -> list[Cut]:
    cuts = list(found)
    playable = [cut for cut in cuts if cut.clips]
    for cut in cuts if playable else ():
        if cut.untimed:
            text = f"{cut.name}: {parts} left out, as they have no times: {cut.untimed}"
            export.note("untimed", text)
        if count := sum(clip.estimated for clip in cut.clips):
            export.note("estimated_times", f"{cut.name}: clips whose time is estimated: {count}")
    return playable

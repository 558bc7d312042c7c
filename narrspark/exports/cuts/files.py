"""Cuts written in the format that a file's name asks for."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from narrspark.errors import NarrsparkError, UsageError, require_library
from narrspark.exports.cuts.clips import CutClip, write_subtitles
from narrspark.exports.cuts.placing import DEFAULT_FPS, PlacedClip, main_video, place
from narrspark.exports.options import ExportOptions
from narrspark.media.ffmpeg import require_ffmpeg
from narrspark.media.footage import VideoLibrary
from narrspark.media.rendering import Excerpt, render
from narrspark.text.times import clock

_VIDEO_HANDLE_MS = 200


def write_cut(
    clips: Sequence[CutClip],
    paths: Sequence[Path],
    options: ExportOptions,
    media: VideoLibrary | None,
) -> Fraction:
    """Write one cut to each path, and return its frame rate.

    Only a cut that includes a video has handles unasked. Handles of 0 keep every cut in place.
    """
    by_suffix = {path.suffix.lower(): path for path in paths}
    if by_suffix.keys() & {".otio", ".edl"}:
        require_library("opentimelineio", "an OTIO or EDL file")
        from narrspark.exports.cuts.edit_lists import write_edl, write_otio
    is_video = ".mp4" in by_suffix
    if is_video:
        if media is None:
            raise UsageError("an MP4 is cut from your videos; name their folder with --media")
        require_ffmpeg()
    footage = media.footage(clip.source for clip in clips) if media else {}
    for problem in dict.fromkeys(found.problem for found in footage.values() if found.problem):
        if is_video or not media:
            raise NarrsparkError(problem)
        media.say(f"A video's times and time code were not checked: {problem}")
    main = main_video(clips, footage)
    fps, handle_ms = options.fps or (main.fps if main else DEFAULT_FPS), options.handle_ms
    handle = _VIDEO_HANDLE_MS * is_video if handle_ms is None else handle_ms
    placed = place(clips, footage, fps, handle_ms=handle, on_shots=handle_ms != 0)
    if main and is_video:
        _write_video(placed, by_suffix[".mp4"], main.size, fps)
    if ".srt" in by_suffix:
        write_subtitles([one.clip for one in placed], by_suffix[".srt"])
    if ".otio" in by_suffix:
        write_otio(placed, by_suffix[".otio"], fps)
    if ".edl" in by_suffix:
        write_edl(placed, by_suffix[".edl"], fps)
    if media:
        for remark in _remarks(placed, fps, is_edl=".edl" in by_suffix):
            media.say(f"{paths[0].name}: {remark}")
    return fps


def _write_video(
    placed: Sequence[PlacedClip], path: Path, size: tuple[int, int], fps: Fraction
) -> None:
    stretches = [
        Excerpt(p.video, p.footage.sound, p.frames) for p in placed if p.footage and p.video
    ]
    with TemporaryDirectory() as scratch:
        subtitles = Path(scratch, "cut.srt")
        write_subtitles([one.clip for one in placed], subtitles)
        render(stretches, subtitles, path, size, fps)


def _remarks(placed: Sequence[PlacedClip], fps: Fraction, *, is_edl: bool) -> Iterator[str]:
    for number, one in enumerate(placed, 1):
        if one.scene_changes:
            times = ", ".join(clock(round(1000 * frame / fps)) for frame in one.scene_changes)
            source = one.clip.source.name
            yield f"clip {number} may run across a change of scene, at {times} in {source}"
    for video in dict.fromkeys(one.video for one in placed if is_edl):
        if video and video.fps != fps:
            yield (
                f"{video.file.name} runs at {float(video.fps):.5g} frames a second, but an EDL "
                f"has one rate, here {float(fps):.5g}; an .otio file conforms more safely"
            )

"""A cut as OpenTimelineIO or as a CMX 3600 EDL, for an editor to finish."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from narrspark.errors import NarrsparkError, UsageError
from narrspark.exports.cuts.clips import ESTIMATED, Clip, Source, frame_ranges
from narrspark.exports.cuts.ffmpeg import Video, probe
from narrspark.output.cells import printable

DEFAULT_FPS = Fraction(24)
_MOST_EVENTS = 999
_REEL = re.compile(r"[A-Za-z0-9]{1,8}")


def write_edit_list(
    clips: Sequence[Clip], path: Path, files: Mapping[Source, Path], fps: Fraction | None
) -> Fraction:
    """Write .otio or .edl, and return its rate: `fps`, or else the first video's."""
    videos: dict[Source, Video] = {}
    for source, file in files.items():
        with suppress(NarrsparkError):  # a list can point at a file that ffprobe cannot read
            videos[source] = probe(file)
    fps = fps or next((video.fps for video in videos.values()), DEFAULT_FPS)
    timeline = otio.schema.Timeline(_line(path.stem), global_start_time=RationalTime(0, float(fps)))
    for kind in (otio.schema.TrackKind.Video, otio.schema.TrackKind.Audio):
        items = [
            _item(clip, frames, fps, files.get(clip.source), videos.get(clip.source))
            for clip, frames in zip(clips, frame_ranges(clips, fps), strict=True)
        ]
        timeline.tracks.append(otio.schema.Track(kind, items, kind=kind))
    is_edl = path.suffix.lower() == ".edl"
    path.write_text(_edl(timeline, clips, fps) if is_edl else timeline.to_json_string(), "utf-8")
    return fps


def _item(
    clip: Clip, frames: range, fps: Fraction, file: Path | None, video: Video | None
) -> otio.schema.Clip:
    def span(first: int, count: int) -> TimeRange:
        return TimeRange(RationalTime(first, float(fps)), RationalTime(count, float(fps)))

    name = _line(clip.source.name)
    whole = span(0, round(video.seconds * fps)) if video and video.seconds else None
    caption = " ".join(caption.text for caption in clip.captions)
    item = otio.schema.Clip(
        name,
        media_reference=otio.schema.ExternalReference(file.as_uri(), whole)
        if file
        else otio.schema.MissingReference(name),
        source_range=span(frames.start, len(frames)),
        metadata={
            "narrspark": {"opens": clip.opens, "caption": caption, "time_estimated": clip.estimated}
        },
    )
    if clip.estimated:
        item.markers.append(otio.schema.Marker(ESTIMATED, span(frames.start, 0)))
    return item


def _edl(timeline: otio.schema.Timeline, clips: Sequence[Clip], fps: Fraction) -> str:
    if len(clips) > _MOST_EVENTS:
        raise UsageError(
            f"an EDL holds {_MOST_EVENTS} clips, not {len(clips)}; choose fewer with --episode"
        )
    rate = f"{float(fps):.5g}"
    if not RationalTime.is_smpte_timecode_rate(float(fps)):
        raise UsageError(f"an EDL has no time code for {rate} frames a second; give another --fps")
    reels = _reels([clip.source for clip in clips])
    for item, clip in zip(timeline.tracks[0], clips, strict=True):
        comments = [f"{rate} FPS", *([ESTIMATED.upper()] if clip.estimated else [])]
        item.metadata["cmx_3600"] = {"reel": reels[clip.source], "comments": comments}
    text = otio.adapters.write_to_string(timeline, "cmx_3600", rate=float(fps))
    # The adapter writes neither the counting mode nor the sound, which B adds to the picture.
    title, _, events = text.partition("\n")
    drops = ";" in RationalTime(0, float(fps)).to_timecode()
    events = re.sub(r"(?m)^(\d{3}  \S+ +)V", r"\1B", events)
    return f"{title}\nFCM: {'DROP' if drops else 'NON-DROP'} FRAME\n{events}"


def _reels(sources: Sequence[Source]) -> dict[Source, str]:
    """Episodes' ids, if they are short and tell the sources apart."""
    reels = {source: source.episode_id or "" for source in sources}
    if len(set(reels.values())) == len(reels) and all(map(_REEL.fullmatch, reels.values())):
        return reels
    return {source: f"R{number:03}" for number, source in enumerate(reels, 1)}


def _line(name: str) -> str:
    return " ".join(printable(name).split())

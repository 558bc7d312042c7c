"""A cut as OpenTimelineIO or as a CMX 3600 EDL, for an editor to finish."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path
from typing import Any

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from narrspark.errors import UsageError
from narrspark.exports.cuts.clips import ESTIMATED
from narrspark.exports.cuts.placing import PlacedClip
from narrspark.media.folders import Programme
from narrspark.media.sync import Fit
from narrspark.output.cells import printable

_SCENE_CHANGE = "scene may change"
_MOST_EVENTS = 999
_REEL = re.compile(r"[A-Za-z0-9]{1,8}")
_DROP_RATES = (Fraction(30000, 1001), Fraction(60000, 1001))


def write_otio(placed: Sequence[PlacedClip], path: Path, fps: Fraction) -> None:
    recaps = dict.fromkeys((p.clip.source.title_id, p.clip.opens) for p in placed if p.clip.opens)
    timeline = otio.schema.Timeline(
        _line(path.stem),
        global_start_time=RationalTime(0, float(fps)),
        metadata={"narrspark": {"recaps": list(map(list, recaps))}},
    )
    for kind in (otio.schema.TrackKind.Video, otio.schema.TrackKind.Audio):
        items = [_otio_clip(one, fps) for one in placed]
        timeline.tracks.append(otio.schema.Track(kind, items, kind=kind))
    path.write_text(timeline.to_json_string(), "utf-8")


def _otio_clip(placed: PlacedClip, fps: Fraction) -> otio.schema.Clip:
    video = placed.video
    zero = round(_first_frame(video.time_code, video.fps) * fps / video.fps) if video else 0

    def span(first: int, count: int) -> TimeRange:
        return TimeRange(RationalTime(zero + first, float(fps)), RationalTime(count, float(fps)))

    name = _name(placed)
    reference = otio.schema.MissingReference(name)
    if placed.footage:
        whole = span(0, round(video.seconds * fps)) if video and video.seconds else None
        # A plain path, since Resolve is reported not to find a file:// address.
        reference = otio.schema.ExternalReference(str(placed.footage.file), whole)
        reference.name = name
    return otio.schema.Clip(
        name,
        media_reference=reference,
        source_range=span(placed.frames.start, len(placed.frames)),
        metadata={"narrspark": _provenance(placed, float(zero / fps), fps)},
        markers=[otio.schema.Marker(text, span(frame, 0)) for frame, text in _markers(placed)],
    )


def _provenance(placed: PlacedClip, time_code_seconds: float, fps: Fraction) -> dict[str, Any]:
    """A stored time, in seconds, times `rate`, plus `zero_seconds`, is that time in the source.

    `exported` is the clip's range there, from which an editor's trims are told.
    """
    clip, fit = placed.clip, placed.footage.fit if placed.footage else Fit()
    return {
        "series_id": clip.source.title_id if clip.source.episode_id else None,
        "source_episode_id": clip.source.episode_id,
        "opens": clip.opens,
        "lines": [asdict(line) for line in clip.lines],
        "caption": " ".join(caption.text for caption in clip.captions),
        "time_estimated": clip.estimated,
        "exported": [
            time_code_seconds + float(frame / fps)
            for frame in (placed.frames.start, placed.frames.stop)
        ],
        "rate": fit.rate,
        "zero_seconds": time_code_seconds + fit.offset_ms / 1000,
    }


def write_edl(placed: Sequence[PlacedClip], path: Path, fps: Fraction) -> None:
    """OpenTimelineIO's adapter writes neither sound nor a non-drop count at NTSC's rates."""
    if len(placed) > _MOST_EVENTS:
        raise UsageError(
            f"an EDL holds {_MOST_EVENTS} clips, not {len(placed)}; choose fewer with --episode"
        )
    if not RationalTime.is_smpte_timecode_rate(float(fps)):
        raise UsageError(
            f"an EDL has no time code for {float(fps):.5g} frames a second; give another --fps"
        )
    path.write_text("\n".join([f"TITLE: {_line(path.stem)}", *_events(placed, fps), ""]), "utf-8")


def _events(placed: Sequence[PlacedClip], fps: Fraction) -> Iterator[str]:
    """The record side counts as the first source does."""
    reels = _reels([one.clip.source for one in placed])
    record_drops, stated, played = _drops(placed[0], fps), None, 0
    for number, one in enumerate(placed, 1):
        drops = _drops(one, fps)
        if drops != stated:
            yield f"FCM: {'DROP' if drops else 'NON-DROP'} FRAME"
        zero = _first_frame(one.video.time_code if one.video else None, fps)
        source = [_time_code(zero + n, fps, drops) for n in (one.frames.start, one.frames.stop)]
        record = [_time_code(played + n, fps, record_drops) for n in (0, len(one.frames))]
        times = " ".join(source + record)
        yield f"\n{number:03}  {reels[one.clip.source]:8} {_channels(one):5} C        {times}"
        yield f"* FROM CLIP NAME:  {_name(one)}"
        if one.footage:
            # Not "FROM CLIP:" or "FROM FILE:", after which Premiere loses the clip's name.
            yield f"* OTIO REFERENCE FROM: {_line(str(one.footage.file))}"
        for frame, text in _markers(one):
            yield f"* LOC: {_time_code(zero + frame, fps, drops)} RED     {text.upper()}"
        if one.clip.estimated:
            yield f"* {ESTIMATED.upper()}"
        yield f"* {float(fps):.5g} FPS"
        stated, played = drops, played + len(one.frames)


def _drops(placed: PlacedClip, fps: Fraction) -> bool:
    own = placed.video and placed.video.time_code
    return fps in _DROP_RATES and (not own or ";" in own)


def _first_frame(time_code: str | None, fps: Fraction) -> int:
    """How many frames a time code has counted."""
    if not time_code:
        return 0
    hours, minutes, seconds, frames = map(int, re.split("[:;]", time_code))
    minutes += 60 * hours
    # Two numbers in 30 are skipped at the start of each minute but the tenth.
    skipped = round(fps) // 15 if ";" in time_code and fps in _DROP_RATES else 0
    return (60 * minutes + seconds) * round(fps) + frames - skipped * (minutes - minutes // 10)


def _time_code(frame: int, fps: Fraction, drops: bool) -> str:
    return str(RationalTime(frame, float(fps)).to_timecode(float(fps), drops))


def _channels(placed: PlacedClip) -> str:
    """Picture with stereo sound, unless the video is known to have less."""
    if not (placed.footage and placed.video):
        return "AA/V"
    return {0: "V", 1: "B"}.get(sum(track.channels for track in placed.footage.sound), "AA/V")


def _markers(placed: PlacedClip) -> Iterator[tuple[int, str]]:
    if placed.clip.estimated:
        yield placed.frames.start, ESTIMATED
    yield from ((frame, _SCENE_CHANGE) for frame in placed.scene_changes)


def _reels(sources: Sequence[Programme]) -> dict[Programme, str]:
    """Episodes' ids, if they are short and tell the sources apart."""
    reels = {source: source.episode_id or "" for source in sources}
    if len(set(reels.values())) == len(reels) and all(map(_REEL.fullmatch, reels.values())):
        return reels
    return {source: f"R{number:03}" for number, source in enumerate(reels, 1)}


def _name(placed: PlacedClip) -> str:
    return _line(placed.footage.file.name if placed.footage else placed.clip.source.name)


def _line(name: str) -> str:
    return re.sub(r"[^\S ]", " ", printable(name))

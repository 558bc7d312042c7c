"""What a video file holds."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from narrspark.errors import InputError
from narrspark.media.ffmpeg import ffprobe
from narrspark.media.findings import remembered
from narrspark.media.tracks import Track, track_of

# In a recording, time stamps that step back, or on by more than this, have jumped.
JUMP_SECONDS = 1
_FASTEST_FPS = 120
_HDR_TRANSFERS = ("smpte2084", "arib-std-b67")
_TALLEST_SD = 576
_TIME_CODE = re.compile(r"\d\d:\d\d:\d\d[:;]\d\d")


@dataclass(frozen=True)
class Video:
    """`size` is as shown: upright, in square pixels. `origin` is the first frame's time stamp,
    and `lead` how long the file has run by then. `time_code` is the first frame's.

    A file that is not `indexed` cannot be entered at a key frame. `matrix` is what a player
    would take the colours' matrix to be.
    """

    file: Path
    size: tuple[int, int]
    fps: Fraction
    seconds: float | None
    origin: float
    lead: float
    time_code: str | None
    indexed: bool
    has_jumps: bool
    is_hdr: bool
    matrix: str
    sound: tuple[Track, ...]


def probe(file: Path) -> Video:
    found = json.loads(ffprobe("-of", "json", "-show_streams", "-show_format", file=file))
    streams, container = found["streams"], found["format"]
    pictures = [s for s in streams if s["codec_type"] == "video" and s.get("width")]
    picture = next((s for s in pictures if not s["disposition"]["attached_pic"]), None)
    if picture is None:
        raise InputError(str(file), "it holds no picture")
    fps, origin = _frame_rate(picture), float(picture.get("start_time", 0))
    seconds = float(picture.get("duration") or container.get("duration") or 0)
    indexed = not container["format_name"].startswith("mpeg")
    played = None if indexed else _seconds_between_jumps(file)
    codes = (part.get("tags", {}) for part in (picture, container, *streams))
    codes = (value for tags in codes for name, value in tags.items() if name.lower() == "timecode")
    is_untagged_hd = "color_space" not in picture and picture["height"] > _TALLEST_SD
    return Video(
        file,
        size=_shown_size(picture),
        fps=fps,
        seconds=played or seconds or None,
        origin=origin,
        lead=origin - float(container.get("start_time", 0)),
        time_code=next(filter(_TIME_CODE.fullmatch, codes), None),
        indexed=indexed,
        has_jumps=played is not None,
        is_hdr=picture.get("color_transfer") in _HDR_TRANSFERS,
        matrix="bt709" if is_untagged_hd else "auto",
        sound=tuple(track_of(s) for s in streams if s.get("channels")),
    )


def _shown_size(picture: Mapping[str, Any]) -> tuple[int, int]:
    width = picture["width"] * (_ratio(picture.get("sample_aspect_ratio")) or 1)
    size = round(width / 2) * 2, round(picture["height"] / 2) * 2
    turns = (side.get("rotation", 0) for side in picture.get("side_data_list", ()))
    return size[::-1] if any(round(turn) % 180 == 90 for turn in turns) else size


def _frame_rate(picture: Mapping[str, Any]) -> Fraction:
    """The base rate is the nominal one, except in interlaced or uneven streams."""
    base, mean = _ratio(picture.get("r_frame_rate")), _ratio(picture.get("avg_frame_rate"))
    fps = mean.limit_denominator(1001) if mean and not 0 < base < mean * 1.5 else base
    return min(fps or Fraction(25), Fraction(_FASTEST_FPS))


def _ratio(text: str | None) -> Fraction:
    """0 for one that ffprobe does not know."""
    try:
        return Fraction((text or "0").replace(":", "/"))
    except (ValueError, ZeroDivisionError):
        return Fraction(0)


def _seconds_between_jumps(file: Path) -> float | None:
    """How long a recording plays, or None if its time stamps never jump."""

    def measure() -> bytes:
        listed = ffprobe("-select_streams", "V:0", "-show_entries", "packet=dts_time", file=file)
        steps = np.diff([float(stamp) for stamp in re.findall(r"=(-?[\d.]+)", listed)])
        steady = steps[(steps >= 0) & (steps <= JUMP_SECONDS)]
        has_jumps = 0 < len(steady) < len(steps)
        return json.dumps(steady.mean() * (len(steps) + 1) if has_jumps else None).encode()

    seconds: float | None = json.loads(remembered(file, "seconds between jumps", measure))
    return seconds

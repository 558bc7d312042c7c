"""Stretches of videos joined as an MP4, with one size, frame rate and loudness."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from narrspark.errors import InputError
from narrspark.media.ffmpeg import ffmpeg
from narrspark.media.openings import Opening, open_stretch
from narrspark.media.sound import SAMPLE_RATE, levelled_sound
from narrspark.media.tracks import Track
from narrspark.media.videos import Video
from narrspark.text.times import clock

_ENCODING = (
    "-c:v libx264 -preset veryfast -crf 18 -x264-params stitchable=1 "
    "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv"
)
# Möbius leaves shadows and faces as they were graded, and compresses only the highlights.
_TONE_MAPPING = (
    "zscale=t=linear:npl=100,format=gbrpf32le,zscale=p=bt709,tonemap=mobius:param=0.5:desat=0,"
    "zscale=t=bt709:m=bt709:r=tv,format=yuv420p"
)


@dataclass(frozen=True)
class Excerpt:
    """`frames` count from the video's first, at the rate of the cut."""

    video: Video
    sound: Sequence[Track]
    frames: range


def render(
    stretches: Iterable[Excerpt], subtitles: Path, path: Path, size: tuple[int, int], fps: Fraction
) -> None:
    with TemporaryDirectory(dir=path.parent) as folder:
        scratch = Path(folder)
        parts, sound = scratch / "parts.txt", scratch / "sound.raw"
        with parts.open("w") as listing, sound.open("wb") as samples:
            for number, stretch in enumerate(stretches):
                part, frames = scratch / f"{number}.mp4", stretch.frames
                start, seconds = float(frames.start / fps), float(len(frames) / fps)
                with open_stretch(stretch.video, stretch.sound, start, start + seconds) as opening:
                    _encode_picture(opening, frames, fps, size, part)
                    length = round(seconds * SAMPLE_RATE)
                    samples.write(levelled_sound(opening, start, length, scratch))
                listing.write(f"file {part.name}\nduration {seconds:.6f}\n")
        ffmpeg(
            *("-f", "concat", "-i", parts),
            *("-f", "f32le", "-ar", str(SAMPLE_RATE), "-ac", "2", "-i", sound, "-i", subtitles),
            *("-c:v", "copy", "-c:a", "aac", "-b:a", "192k", "-c:s", "mov_text"),
            *("-movflags", "+faststart", "-f", "mp4", path),
            about=path,
        )


def _encode_picture(
    opening: Opening, frames: range, fps: Fraction, size: tuple[int, int], part: Path
) -> None:
    """ffmpeg turns a rotated picture upright before these filters see it."""
    video, (width, height) = opening.video, size
    filters = [
        opening.frames(frames, fps),
        *([_TONE_MAPPING] if video.is_hdr else []),
        f"scale=w='2*round(min({width},{height}*dar)/2)':h='2*round(min({height},{width}/dar)/2)'"
        f":in_color_matrix={video.matrix}:out_color_matrix=bt709:out_range=tv",
        f"format=yuv420p,pad={width}:{height}:-1:-1,setsar=1",
    ]
    log = ffmpeg(
        *(*opening.arguments, "-map", "0:V:0", "-vf", ",".join(filters), "-r", str(fps)),
        *_ENCODING.split(),
        *("-map_metadata", "-1", "-map_chapters", "-1", part),
        about=video.file,
    )
    if not re.search(rf"frame= *{len(frames)} ", log):
        start_ms = round(1000 * frames.start / fps)
        raise InputError(str(video.file), f"it has no picture at {clock(start_ms)}")

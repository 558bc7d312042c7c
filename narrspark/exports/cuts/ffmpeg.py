"""Running ffmpeg and ffprobe, with failures that name the file."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from narrspark.errors import NarrsparkError

_FASTEST_FPS = 120


@dataclass(frozen=True)
class Video:
    """`size` is in square pixels. `origin` is the first frame's time stamp, and `lead` how long
    the file has run by then. A file that is not `indexed` cannot be entered at a key frame.
    """

    file: Path
    size: tuple[int, int]
    fps: Fraction
    seconds: float | None
    origin: float
    lead: float
    has_sound: bool
    indexed: bool


def require_ffmpeg() -> None:
    for program in ("ffmpeg", "ffprobe"):
        if shutil.which(program) is None:
            raise NarrsparkError(
                f"cutting video needs {program}, and there is none on PATH: install ffmpeg "
                "(`sudo apt install ffmpeg`, or `brew install ffmpeg`)"
            )


def ffmpeg(*arguments: str | Path, about: Path) -> str:
    """Run it, and return its log."""
    return _run("ffmpeg", "-nostdin", "-nostats", *arguments, about=about).stderr


def probe(file: Path) -> Video:
    output = _run("ffprobe", "-of", "json", "-show_streams", "-show_format", file, about=file)
    found = json.loads(output.stdout)
    streams, container = found["streams"], found["format"]
    pictures = [s for s in streams if s.get("width") and not s["disposition"]["attached_pic"]]
    if not pictures:
        raise NarrsparkError(f"{file} holds no picture")
    picture = pictures[0]
    width = picture["width"] * (_ratio(picture.get("sample_aspect_ratio")) or 1)
    # The base rate is the nominal one, except in interlaced or uneven streams.
    base, mean = _ratio(picture.get("r_frame_rate")), _ratio(picture.get("avg_frame_rate"))
    fps = mean.limit_denominator(1001) if mean and not 0 < base < mean * 1.5 else base
    origin = float(picture.get("start_time", 0))
    lead = origin - float(container.get("start_time", 0))
    seconds = picture.get("duration") or container.get("duration")
    return Video(
        file,
        size=(round(width / 2) * 2, round(picture["height"] / 2) * 2),
        fps=min(fps or Fraction(25), Fraction(_FASTEST_FPS)),
        seconds=float(seconds) if seconds else None,
        origin=origin,
        lead=lead,
        has_sound=any(stream.get("codec_type") == "audio" for stream in streams),
        indexed=not container["format_name"].startswith("mpeg"),
    )


def _ratio(text: str | None) -> Fraction:
    """0 for one that ffprobe does not know."""
    try:
        return Fraction((text or "0").replace(":", "/"))
    except (ValueError, ZeroDivisionError):
        return Fraction(0)


def _run(program: str, *arguments: str | Path, about: Path) -> subprocess.CompletedProcess[str]:
    # Behind "file:", no name can be taken for an option or another protocol.
    words = [f"file:{word}" if isinstance(word, Path) else word for word in arguments]
    command = [program, "-hide_banner", "-loglevel", "level+info", *words]
    try:
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        raise NarrsparkError(f"cannot run {program}: {error.strerror}") from error
    if done.returncode:
        said = [line for line in done.stderr.splitlines() if "[error]" in line or "[fatal]" in line]
        cause = said[-1].rpartition("] ")[2] if said else f"exit status {done.returncode}"
        raise NarrsparkError(
            f"{program} failed on {about}: {cause.removeprefix(f'file:{about}: ')}"
        )
    return done

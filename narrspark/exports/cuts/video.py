"""A cut as an MP4, with one size, frame rate and loudness whatever its sources have."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from narrspark.errors import NarrsparkError
from narrspark.exports.cuts.clips import Clip, Source, frame_ranges, write_subtitles
from narrspark.exports.cuts.ffmpeg import Video, ffmpeg, probe
from narrspark.warehouse.series import clock

HANDLE_MS = 200
_SAMPLE_RATE = 48_000
_FADE_SAMPLES = _SAMPLE_RATE // 20
_TARGET_LUFS = -23  # EBU R 128
_SILENT_LUFS = -60
_PEAK = 0.89  # -1 dBFS
_LOUDNESS = re.compile(r"Integrated loudness:\s+I:\s+(-?[\d.]+) LUFS")
_ENCODING = (
    "-c:v libx264 -preset veryfast -crf 18 -x264-params stitchable=1 "
    "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv"
)


def write_video(
    clips: Sequence[Clip], path: Path, files: Mapping[Source, Path], fps: Fraction | None
) -> tuple[list[Clip], Fraction]:
    """Return the clips as they were cut, within their videos' ends, and the frame rate.

    The source that plays longest gives the size and, unless `fps` does, the rate.
    """
    videos = {source: probe(file) for source, file in files.items()}
    clips = [_within(clip, videos[clip.source]) for clip in clips]
    playing: Counter[Source] = Counter()
    for clip in clips:
        playing[clip.source] += clip.end_ms - clip.start_ms
    main = videos[playing.most_common(1)[0][0]]
    fps = fps or main.fps
    with TemporaryDirectory(dir=path.parent) as scratch:
        parts, sound, subtitles = (Path(scratch, n) for n in ("parts.txt", "sound.raw", "cut.srt"))
        with parts.open("w") as listing, sound.open("wb") as samples:
            for number, (clip, frames) in enumerate(
                zip(clips, frame_ranges(clips, fps), strict=True)
            ):
                part = Path(scratch, f"{number}.mp4")
                samples.write(_render(videos[clip.source], frames, fps, main.size, part))
                listing.write(f"file {part.name}\nduration {float(len(frames) / fps):.6f}\n")
        write_subtitles(clips, subtitles)
        ffmpeg(
            *("-f", "concat", "-i", parts),
            *("-f", "f32le", "-ar", str(_SAMPLE_RATE), "-ac", "2", "-i", sound, "-i", subtitles),
            *("-c:v", "copy", "-c:a", "aac", "-b:a", "192k", "-c:s", "mov_text"),
            *("-movflags", "+faststart", "-f", "mp4", path),
            about=path,
        )
    return clips, fps


def _within(clip: Clip, video: Video) -> Clip:
    if video.seconds is None:
        return clip
    end_ms = round(video.seconds * 1000)
    if (latest := max(caption.start_ms for caption in clip.captions)) >= end_ms:
        raise NarrsparkError(
            f"{video.file} ends at {clock(end_ms)}, before a line of {clip.source.name} at "
            f"{clock(latest)}; is it the version that the subtitles were made for?"
        )
    return replace(clip, end_ms=min(clip.end_ms, end_ms))


def _render(video: Video, frames: range, fps: Fraction, size: tuple[int, int], part: Path) -> bytes:
    """Encode a clip's picture to `part`, and return its sound, levelled and faded.

    Seeking only gets near. The filters then choose frames and samples by their own time stamps.
    """
    start, length = float(frames.start / fps), round(len(frames) / fps * _SAMPLE_RATE)
    seek = start + video.lead - (1 if video.indexed else 15)
    width, height = size
    picture = [
        "yadif=deint=interlaced",
        f"settb=AVTB,setpts=PTS-({video.origin})/TB,tpad=stop=-1:stop_mode=clone",
        f"fps={fps}:start_time={start:.6f},trim=end_frame={len(frames)},setpts=PTS-STARTPTS",
        f"scale=w='2*round(min({width},{height}*dar)/2)':h='2*round(min({height},{width}/dar)/2)'"
        ":out_color_matrix=bt709:out_range=tv",
        f"format=yuv420p,pad={width}:{height}:-1:-1,setsar=1",
    ]
    sound = [
        f"asetpts=PTS-({video.origin + start:.6f})/TB,atrim=start=0",
        f"aresample={_SAMPLE_RATE}:async=1:min_hard_comp=0.01:first_pts=0",
        f"aformat=sample_fmts=flt:channel_layouts=stereo,apad,atrim=end_sample={length}",
        "ebur128=framelog=verbose",
    ]
    raw = part.with_suffix(".raw")
    to_raw = ("-map", "0:a:0", "-af", ",".join(sound), "-f", "f32le", raw)
    log = ffmpeg(
        *(("-ss", f"{seek:.3f}") if seek > 0 else ()),
        *("-copyts", "-protocol_whitelist", "file", "-i", video.file),
        *("-map", "0:V:0", "-vf", ",".join(picture), "-r", str(fps), *_ENCODING.split()),
        *("-map_metadata", "-1", "-map_chapters", "-1", part),
        *(to_raw if video.has_sound else ()),
        about=video.file,
    )
    if not re.search(rf"frame= *{len(frames)} ", log):
        raise NarrsparkError(f"{video.file} has no picture at {clock(round(start * 1000))}")
    samples = np.zeros((length, 2), "<f4")
    if video.has_sound:
        heard = np.fromfile(raw, "<f4").reshape(-1, 2)[:length]
        samples[: len(heard)] = heard
    loudness = float([_SILENT_LUFS, *_LOUDNESS.findall(log)][-1])
    gain = 10 ** ((_TARGET_LUFS - loudness) / 20) if loudness > _SILENT_LUFS else 1
    gain = min(gain, _PEAK / max(float(np.abs(samples).max()), 1e-9))
    ramp = np.minimum(np.arange(length) / _FADE_SAMPLES, 1)
    return (samples * (gain * ramp * ramp[::-1])[:, None]).astype("<f4").tobytes()

"""Cuts written in the format that a file's name asks for."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

from narrspark.errors import NarrsparkError, UsageError
from narrspark.exports.cuts.clips import (
    Clip,
    Cut,
    Source,
    source_files,
    with_handles,
    write_subtitles,
)
from narrspark.exports.cuts.edit_lists import write_edit_list
from narrspark.exports.cuts.ffmpeg import require_ffmpeg
from narrspark.exports.cuts.video import HANDLE_MS, write_video
from narrspark.output.files import plain_name, replacing_folder
from narrspark.output.media import MediaFolder

CUT_SUFFIXES = (".srt", ".otio", ".edl", ".mp4")


def write_cut(
    clips: Sequence[Clip],
    path: Path,
    *,
    fps: Fraction | None,
    media: MediaFolder | None,
    handle_ms: int | None,
) -> Fraction | None:
    """Return the frame rate that was used. Only a video has handles unasked."""
    suffix = path.suffix.lower()
    if handle_ms is None:
        handle_ms = HANDLE_MS if suffix == ".mp4" else 0
    clips = with_handles(clips, handle_ms)
    if suffix == ".srt":
        write_subtitles(clips, path)
        return None
    files = source_files(clips, media) if media else {}
    _check_apart(files, {})
    if suffix != ".mp4":
        return write_edit_list(clips, path, files, fps)
    if media is None:
        raise UsageError("an MP4 is cut from your videos; name their folder with --media")
    require_ffmpeg()
    return write_video(clips, path, files, fps)[1]


def export_videos(
    cuts: Iterable[Cut],
    out: Path,
    media: MediaFolder,
    *,
    fps: Fraction | None,
    handle_ms: int | None,
) -> Iterator[Path | NarrsparkError]:
    """Add an MP4 of each cut to the folder `out`, with its subtitles and its edit list.

    Yield each video as it is finished, or the reason why that cut failed.
    """
    require_ffmpeg()
    taken: set[str] = set()
    owners: dict[Path, Source] = {}
    for cut in cuts:
        name = plain_name(cut.name, taken)
        try:
            clips = with_handles(cut.clips, HANDLE_MS if handle_ms is None else handle_ms)
            files = source_files(clips, media)
            _check_apart(files, owners)
            with replacing_folder(out, kind="video", adding=True) as stage:
                clips, rate = write_video(clips, stage / f"{name}.mp4", files, fps)
                write_subtitles(clips, stage / f"{name}.srt")
                write_edit_list(clips, stage / f"{name}.otio", files, rate)
        except UsageError:
            raise
        except NarrsparkError as error:
            yield NarrsparkError(f"{name}: {error}")
        else:
            yield out / f"{name}.mp4"


def _check_apart(files: dict[Source, Path], owners: dict[Path, Source]) -> None:
    for source, file in files.items():
        if (owner := owners.setdefault(file, source)) != source:
            raise UsageError(
                f"{file} could be {owner.name} or {source.name}; put each title's videos in a "
                "folder of its name, or choose one with --series or --film"
            )

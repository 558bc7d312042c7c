"""An episode's files, read into one record."""

import hashlib
import io
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from narrspark.errors import InputError
from narrspark.formats.episodes.notes import Notes, within_limits
from narrspark.formats.episodes.scenes import with_scenes
from narrspark.formats.episodes.subtitles import read_subtitles
from narrspark.formats.episodes.timing import add_times, lacking_warning
from narrspark.formats.episodes.transcripts import read_transcript, script_moments
from narrspark.formats.given_scenes import read_given_scenes
from narrspark.formats.language import language_warning
from narrspark.formats.left_out import left_out
from narrspark.formats.limits import MIB, Limits
from narrspark.formats.screenplay.scripts import read_script
from narrspark.formats.summaries import read_summary
from narrspark.records import Episode, Moment, Sentence
from narrspark.sources.files import Digest, FileRef, read_bytes
from narrspark.sources.listing import base_name
from narrspark.sources.series import EpisodeSource
from narrspark.sources.streams import opened
from narrspark.sources.videos import counted_rate, is_video

# A transcript with less than this share of its subtitles' sentences is only a stub.
MIN_TRANSCRIPT_SHARE = 0.05


def episode_digest(source: EpisodeSource, limits: Limits) -> Digest:
    """A hash of the episode's id and files. Neither moving them nor other episodes change it.

    Raises InputError if a file cannot be fetched. One that is too large counts by its size.
    """
    digest = hashlib.sha256(repr((source.episode_id, source.warnings)).encode())
    total = 0
    for kind, ref in source.refs():
        if ref.form in ("script", "scenes"):
            digest.update(ref.form.encode())
        if ref.is_in_row or is_video(ref.path):
            digest.update(kind.encode())
            digest.update(hashlib.sha256(content := read_bytes(ref, limits)).digest())
            total += len(content)
            continue
        with opened(ref.path) as stream:
            size = stream.seek(0, io.SEEK_END)
            stream.seek(0)
            content = stream.read() if size <= limits.max_file_mb * MIB else b""
        digest.update(f"{kind}{PurePosixPath(ref.path).suffix}{size}".encode())
        digest.update(hashlib.sha256(content).digest())
        digest.update(str(counted_rate(content, ref.path, ref.video) or "").encode())
        total += len(content)
    return Digest(digest.hexdigest(), total)


def load_episode(
    source: EpisodeSource,
    limits: Limits,
    *,
    encoding: str | None = None,
    until_ms: int | None = None,
    notes: dict[str, list[Notes]] | None = None,
) -> Episode:
    """A file that cannot be used leaves a warning, and the episode's other files stand in.

    Sentences come from the transcript, or else the subtitles, or else the synopsis. With
    `until_ms`, only the subtitles up to that time are read. `notes` is filled in by kind.
    """
    warnings, unused = list(source.warnings), {}
    dropped: list[str] = []
    texts: dict[str, tuple[Moment, ...]] = defaultdict(tuple)
    for kind in source.files if until_ms is None else source.files.keys() & {"subtitles"}:
        parts = {ref: Notes() for ref in source.files[kind].parts}
        try:
            texts[kind], remarks = read_parts(kind, parts, limits, encoding, until_ms)
            warnings += remarks
            dropped += left_out(kind, (run for own in parts.values() for run in own.dropped))
        except InputError as error:
            in_part = f"{base_name(error.path)}: " if len(parts) > 1 else ""
            unused[kind] = in_part + error.reason
        if notes is not None:
            notes[kind] = list(parts.values())
    transcript, subtitles, synopsis = texts["transcript"], texts["subtitles"], texts["synopsis"]
    if 0 < len(transcript) < MIN_TRANSCRIPT_SHARE * len(subtitles):
        unused["transcript"] = "it is all but empty, unlike the subtitles"
        transcript = ()
    timed = add_times(transcript, subtitles) if transcript and subtitles else None
    if transcript and subtitles and not timed:
        warnings.append("the subtitles do not match the transcript, so there are no times")
    if timed and (lacking := lacking_warning(timed)):
        warnings.append(lacking)
    moments = timed or transcript or subtitles or synopsis
    if transcript and source.files["transcript"].form != "scenes":
        moments = with_scenes(moments)
    if source.files and not moments:
        warnings.append("the episode is empty")
    not_used = [f"{kind} not used: {reason}" for kind, reason in unused.items()]
    return Episode(
        source.episode_id,
        source.position,
        source.adjacent,
        moments,
        tuple(sentence.text for sentence in synopsis),
        (*source.gap, *not_used, *warnings),
        tuple(Sentence(m.line, m.text) for m in texts["summary"] or synopsis),
        unused,
        tuple(dropped),
    )


def read_text(
    kind: str,
    data: bytes,
    ref: FileRef,
    limits: Limits,
    notes: Notes,
    encoding: str | None,
    until_ms: int | None = None,
) -> tuple[Moment, ...]:
    """One file of any of a series' kinds. Raises InputError if nothing in it can be used."""
    path = str(ref)
    told: Iterable[Moment]
    match ref.form or kind:
        case "transcript":
            told = read_transcript(data, path, limits, encoding=encoding, notes=notes)
        case "script":
            told = script_moments(read_script(data, path, limits, encoding=encoding), notes)
        case "scenes":
            told = script_moments(read_given_scenes(data, path, limits), notes, keep_all=True)
        case "subtitles":
            fps = counted_rate(data, path, ref.video)
            told = read_subtitles(
                data, path, limits, encoding=encoding, until_ms=until_ms, fps=fps, notes=notes
            )
        case _:
            sentences = read_summary(data, path, limits, encoding=encoding, notes=notes)
            told = (Moment(one.line, 0, "description", None, one.text) for one in sentences)
    moments = within_limits(told, path, limits, notes)
    if not moments:
        raise InputError(path, "it is empty of dialogue and description")
    if warning := language_warning(" ".join(moment.text for moment in moments)):
        notes.warnings.append(warning)
    return moments


def read_parts(
    kind: str,
    parts: dict[FileRef, Notes],
    limits: Limits,
    encoding: str | None,
    until_ms: int | None = None,
) -> tuple[tuple[Moment, ...], list[str]]:
    """The sentences and warnings of one text. Lines and times run on from part to part."""
    whole: tuple[Moment, ...] = ()
    warnings, lines = [], 0
    for ref, notes in parts.items():
        data = read_bytes(ref, limits)
        moments = read_text(kind, data, ref, limits, notes, encoding, until_ms)
        warnings += [f"{kind}: {warning}" for warning in notes.warnings]
        if whole:
            end_ms = whole[-1].end_ms or 0
            shift = end_ms if (moments[0].start_ms or 0) < end_ms else 0
            moments = tuple(_moved(moment, lines, whole[-1].scene + 1, shift) for moment in moments)
            times = f" and {shift:,} ms to its times" if shift else ""
            warnings.append(
                f"{kind}: {base_name(ref.path)} follows, with {lines:,} added to its lines{times}"
            )
        whole += moments
        lines = max(lines + len(data.splitlines()), *(moment.line for moment in moments))
    whole = within_limits(whole, ref.path, limits, notes)
    return tuple(m for m in whole if until_ms is None or (m.end_ms or 0) <= until_ms), warnings


def _moved(moment: Moment, lines: int, scenes: int, shift_ms: int) -> Moment:
    moment = replace(moment, line=moment.line + lines, scene=moment.scene + scenes)
    if moment.start_ms is None or moment.end_ms is None:
        return moment
    return replace(moment, start_ms=moment.start_ms + shift_ms, end_ms=moment.end_ms + shift_ms)

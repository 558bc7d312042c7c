"""An episode's files, read into one record."""

import hashlib
import io
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import TypeVar

from narrspark.errors import InputError
from narrspark.formats.episodes.subtitles import read_subtitles
from narrspark.formats.episodes.timing import add_times
from narrspark.formats.episodes.transcripts import read_transcript
from narrspark.formats.limits import MIB, Limits
from narrspark.formats.summaries import read_summary
from narrspark.records import Episode, Moment, Rejection
from narrspark.sources.files import read_bytes
from narrspark.sources.series import EpisodeSource
from narrspark.sources.streams import opened

# Five times a long episode. Every method compares each sentence with every other.
MAX_SENTENCES = 6000
# A transcript with less than this share of its subtitles' sentences is only a stub.
MIN_TRANSCRIPT_SHARE = 0.05
EMPTY = "the episode is empty"

_UNUSED = " not used: "

T = TypeVar("T")


def episode_digest(source: EpisodeSource, limits: Limits) -> str:
    """A hash of the episode's place and files. Moving the files does not change it.

    Raises InputError if a file cannot be fetched. One that is too large counts by its size.
    """
    digest = hashlib.sha256(repr((source.episode_id, source.position, source.warnings)).encode())
    for kind, ref in source.refs():
        with opened(ref.path) as stream:
            size = stream.seek(0, io.SEEK_END)
            stream.seek(0)
            content = stream.read() if size <= limits.max_file_mb * MIB else b""
        digest.update(f"{kind}{PurePosixPath(ref.path).suffix}{size}".encode())
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()


def load_episode(source: EpisodeSource, limits: Limits, *, encoding: str | None = None) -> Episode:
    """A file that cannot be used leaves a warning, and the episode's other files stand in.

    Sentences come from the transcript, or else the subtitles, or else the synopsis.
    """
    warnings = list(source.warnings)
    unused: dict[str, str] = {}

    def read(kind: str, parse: Callable[[bytes, str], tuple[T, ...]]) -> tuple[T, ...]:
        if kind not in source.files:
            return ()
        ref = source.files[kind]
        try:
            return _checked(parse(read_bytes(ref, limits), str(ref)), str(ref))
        except InputError as error:
            unused[kind] = error.reason
            return ()

    transcript = read("transcript", lambda data, path: read_transcript(data, path, limits))
    subtitles = read("subtitles", read_subtitles)
    synopsis = read("synopsis", read_summary)
    summary = read("summary", read_summary)
    if 0 < len(transcript) < MIN_TRANSCRIPT_SHARE * len(subtitles):
        unused["transcript"] = "it is all but empty, unlike the subtitles"
        transcript = ()
    warnings += [f"{kind}{_UNUSED}{reason}" for kind, reason in unused.items()]
    timed = add_times(transcript, subtitles) if transcript and subtitles else None
    if transcript and subtitles and not timed:
        warnings.append("the subtitles do not match the transcript, so there are no times")
    told = tuple(
        Moment(sentence.line, 0, "description", None, sentence.text) for sentence in synopsis
    )
    moments = timed or transcript or subtitles or told
    if source.files and not moments:
        warnings.append(EMPTY)
    texts = tuple(sentence.text for sentence in synopsis)
    return Episode(
        source.episode_id,
        source.position,
        source.adjacent,
        moments,
        texts,
        tuple(warnings),
        summary or synopsis,
        unused,
    )


def unused_files(source: EpisodeSource, warnings: Sequence[str]) -> dict[str, Rejection]:
    """By kind, the files that `load_episode` gave up on, going by its warnings."""
    reasons = {kind: reason for kind, _, reason in (w.partition(_UNUSED) for w in warnings)}
    return {
        kind: Rejection(source.series_id, str(ref), reasons[kind])
        for kind, ref in source.files.items()
        if kind in reasons
    }


def _checked(sentences: tuple[T, ...], path: str) -> tuple[T, ...]:
    if not sentences:
        raise InputError(path, "it is empty of dialogue and description")
    if len(sentences) > MAX_SENTENCES:
        raise InputError(path, f"it has over {MAX_SENTENCES:,} sentences; split it into episodes")
    return sentences

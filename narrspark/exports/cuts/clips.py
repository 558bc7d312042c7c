"""A cut: clips of episodes or of a film, played one after another."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import pysubs2

from narrspark.media.folders import Programme

ESTIMATED = "time estimated"
# SRT has no escapes, so a sign that would start a tag, an override, an ASS line break or a
# timing line gives way to its full-width twin.
_MARKUP_SIGN = re.compile(
    r"<(?=\s*/?\s*[A-Za-z])|\{(?=\\|[A-Za-z]:)|\\(?=[Nnh])|(?<=--)>|:(?=\d\d?[.,]\d)"
)
_FULL_WIDTH = str.maketrans("<>{\\:", "＜＞｛＼：")


@dataclass(frozen=True)
class Caption:
    """Its times are the source's."""

    start_ms: int
    end_ms: int
    text: str
    estimated: bool


@dataclass(frozen=True)
class StoredLine:
    """A pick as the warehouse has it, by which an edited list is read back."""

    start_line: int
    text: str
    start_ms: int | None
    end_ms: int | None


@dataclass(frozen=True)
class CutClip:
    """`opens` is the episode whose recap this belongs to."""

    source: Programme
    start_ms: int
    end_ms: int
    captions: Sequence[Caption]
    opens: str | None = None
    lines: Sequence[StoredLine] = ()

    @property
    def estimated(self) -> bool:
        return any(caption.estimated for caption in self.captions)


@dataclass(frozen=True)
class Cut:
    """`untimed` counts the picks or sentences that were left out for want of times."""

    name: str
    clips: Sequence[CutClip]
    untimed: int


def with_handles(clips: Sequence[CutClip], handle_ms: int) -> list[CutClip]:
    """Each clip longer at both ends. Neighbours in one source meet halfway, and never repeat."""
    starts = [max(0, clip.start_ms - handle_ms) for clip in clips]
    ends = [clip.end_ms + handle_ms for clip in clips]
    for i, (one, other) in enumerate(pairwise(clips)):
        if one.source == other.source and one.end_ms <= other.start_ms < ends[i] + handle_ms:
            ends[i] = starts[i + 1] = (one.end_ms + other.start_ms) // 2
    return [replace(c, start_ms=s, end_ms=e) for c, s, e in zip(clips, starts, ends, strict=True)]


def frame_ranges(clips: Iterable[CutClip], fps: Fraction) -> Iterator[range]:
    """Each clip's frames, counted from its source's first.

    Lengths are rounded on the cut's clock, so that it never drifts from its subtitles.
    """
    now = played = 0
    for clip in clips:
        now += clip.end_ms - clip.start_ms
        first, count = round(clip.start_ms * fps / 1000), max(1, round(now * fps / 1000) - played)
        yield range(first, first + count)
        played += count


def write_subtitles(clips: Iterable[CutClip], path: Path) -> None:
    subtitles, now = pysubs2.SSAFile(), 0
    for clip in clips:
        for caption in clip.captions:
            start, end = max(caption.start_ms, clip.start_ms), min(caption.end_ms, clip.end_ms)
            text = f"{caption.text} ({ESTIMATED})" if caption.estimated else caption.text
            shift = now - clip.start_ms
            subtitles.append(pysubs2.SSAEvent(start + shift, end + shift, _plain(text)))
        now += clip.end_ms - clip.start_ms
    subtitles.save(str(path), format_="srt", keep_ssa_tags=True)


def _plain(text: str) -> str:
    """`text` on one line, with nothing that a player would take for markup or for a new cue."""
    line = " ".join(text.split())
    return _MARKUP_SIGN.sub(lambda sign: sign[0].translate(_FULL_WIDTH), line)

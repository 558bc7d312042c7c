"""Lines to paragraphs, undoing hard wrapping, and the scenes that their marks show."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from narrspark.formats.episodes.cleaning import (
    is_divider,
    is_numbered_scene,
    is_scene_break,
    is_slugline,
    opens_scene,
    place_of,
)
from narrspark.formats.episodes.notes import Notes
from narrspark.formats.episodes.speakers import Cast, cue_of
from narrspark.formats.left_out import SCENE_MARKS
from narrspark.text.tokens import is_personal

MAX_WRAP_WIDTH = 100
WRAP_QUANTILE = 0.95
# A line that fills this much of the width may have been broken by the wrapping alone.
FULL_LINE = 0.8
# A kind of mark is kept to if there is one for every so many paragraphs.
MAX_MARKED_PARAGRAPHS = 100

_FINISHED = re.compile(r"(?:[.?!…)\]]|--)[\"'”’*]*$")


@dataclass(slots=True)
class Paragraph:
    """Joined lines that remember where each began. `marks` are the act and scene marks above."""

    marks: list[str] = field(default_factory=list)
    text: str = ""
    offsets: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def add(self, line: int, text: str) -> None:
        if self.text and not re.search(r"\w-$", self.text[-2:]):
            self.text += " "
        self.offsets.append(len(self.text))
        self.lines.append(line)
        self.text += text

    def line_at(self, offset: int) -> int:
        return self.lines[bisect_right(self.offsets, offset) - 1]


def paragraphs(rows: Sequence[tuple[int, str]], cast: Cast, notes: Notes) -> Iterator[Paragraph]:
    """`rows` are numbered lines. A speaker on a line of its own becomes a `Name:` label."""
    width = _wrap_width([line for _, line in rows])
    current, awaits_speech = Paragraph(), False
    for (_, previous), (number, line) in pairwise([(0, ""), *rows]):
        if not line:
            continue
        if divider := is_divider(line):
            notes.drop(number, SCENE_MARKS, line)
        cue = cue_of(line) if cast.cued or line.endswith(":") else None
        continues = awaits_speech or _continues(current, previous, line, cast, width)
        if current.text and (divider or cue or cast.starts_turn(line) or not continues):
            yield current
            current = Paragraph()
        if divider:
            current.marks.append(line)
        else:
            current.add(number, f"{cue}:" if cue else line)
        awaits_speech = bool(cue) or (awaits_speech and line[0] + line[-1] == "()")
    if current.text:
        yield current


def _wrap_width(lines: Sequence[str]) -> int | None:
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[int(WRAP_QUANTILE * len(lengths))] if lengths else 0
    unfinished = sum(line[:1].islower() for line in lines)
    return width if width <= MAX_WRAP_WIDTH and unfinished > len(lengths) / 20 else None


def _continues(current: Paragraph, previous: str, line: str, cast: Cast, width: int | None) -> bool:
    """Whether `line` carries on the paragraph that ends with `previous`."""
    if not previous or opens_scene(line):
        return False
    recent = current.text[-400:]
    inside_brackets = max(map(recent.rfind, "([")) > max(map(recent.rfind, ")]"))
    if inside_brackets or line[0].islower() or cast.cued:
        return True
    interrupts = line[0] + line[-1] in ("()", "[]") and not _FINISHED.search(previous)
    if interrupts and cast.starts_turn(current.text[:200]):
        return True
    if width is None:
        return False
    if recent.count('"') % 2 and not cast.is_subject_of(line):
        return True
    full = len(previous) + len(line.split()[0]) >= FULL_LINE * width
    if full and not _FINISHED.search(previous):
        return True
    return is_personal(line) or (full and not cast.is_subject_of(line))


def marked_scenes(body: Sequence[Paragraph]) -> Iterator[tuple[int, str | None]]:
    """Each paragraph's scene and heading, by the surest marks that the transcript keeps to.

    Where scenes are numbered or headed throughout, a "Cut to" is a cut within one.
    """
    numbered = [any(map(is_numbered_scene, paragraph.marks)) for paragraph in body]
    headed = [any(map(is_slugline, p.marks)) or place_of(p.text) is not None for p in body]
    least = max(2, len(body) / MAX_MARKED_PARAGRAPHS)
    broken = [any(map(is_scene_break, paragraph.marks)) for paragraph in body]
    if sum(broken) >= max(1, sum(numbered) / 2, sum(headed) / 2):
        starts = broken
    elif sum(numbered) >= max(least, sum(headed) / 2):
        starts = numbered
    elif sum(headed) >= least:
        starts = [own or bool(paragraph.marks) for own, paragraph in zip(headed, body, strict=True)]
    else:
        starts = [bool(paragraph.marks) or opens_scene(paragraph.text) for paragraph in body]
    scene, heading = 0, None
    for paragraph, start in zip(body, starts, strict=True):
        if start:
            scene, heading = scene + 1, _heading(paragraph)
        yield scene, heading


def _heading(paragraph: Paragraph) -> str | None:
    marks = [mark.strip("#[]*_=~- ") for mark in reversed(paragraph.marks)]
    slugline = next(filter(is_slugline, marks), None)
    return slugline or place_of(paragraph.text) or next(filter(is_numbered_scene, marks), None)

"""Two speeches typed side by side."""

import re
from dataclasses import replace
from typing import NamedTuple

from narrspark.formats.screenplay.conventions import in_capitals, possible_speaker
from narrspark.formats.screenplay.headings import standard_heading
from narrspark.formats.screenplay.typed.lines import Line

_GUTTER = re.compile(r" {2,}")
_CUE_GUTTER = re.compile(r"(?<! ) {4,}+(?!\()")
# A speech starts at most this far to the left of its cue.
_OVERHANG = 16


class DualDialogue(NamedTuple):
    """Each column is a speaker, with the cue followed by the lines of the speech."""

    columns: list[tuple[str, list[Line]]]
    line_count: int


def side_by_side(lines: list[Line], start: int) -> DualDialogue | None:
    """Both columns, if the line at `start` holds two cues with a speech under each."""
    cue = lines[start]
    halves = _CUE_GUTTER.split(cue.text)
    if len(halves) != 2:
        return None
    names = [name for half in halves if (name := possible_speaker(half)) and in_capitals(name)]
    if len(names) != 2:
        return None
    right_cue = cue.indent + len(cue.text) - len(halves[1])
    boundary = max(right_cue - _OVERHANG, cue.indent + len(halves[0]))
    left, right = [replace(cue, text=halves[0])], [replace(cue, text=halves[1])]
    end = start + 1
    while end < len(lines):
        line = lines[end]
        cut = _cut(line, boundary, right_cue)
        is_next = line.is_loud and (possible_speaker(line.text) or standard_heading(line.text))
        if line.gap or cut is None or is_next:
            break
        for column, text in ((left, line.text[:cut]), (right, line.text[cut:])):
            if text:
                column.append(replace(line, text=text.strip()))
        end += 1
    if not (left[1:] and right[1:]):
        return None
    return DualDialogue([(names[0], left), (names[1], right)], end - start)


def _cut(line: Line, boundary: int, right_cue: int) -> int | None:
    """Where the right column starts in the line's text; None if the line is in neither column."""
    starts = [x.end() for x in _GUTTER.finditer(line.text) if line.indent + x.end() >= boundary]
    if starts:
        return min(starts, key=lambda start: abs(line.indent + start - right_cue))
    if line.indent >= boundary:
        return 0
    return len(line.text) if line.indent + len(line.text) <= right_cue else None

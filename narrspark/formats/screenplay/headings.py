"""Which lines of a typed script are scene headings."""

from collections.abc import Callable
from typing import NamedTuple

from narrspark.formats.screenplay import conventions
from narrspark.formats.screenplay.conventions import SCENE_MARK
from narrspark.formats.screenplay.lines import Line

_MIN_HABIT = 3
_MIN_STANDARD_HEADINGS = 15


class Heading(NamedTuple):
    """One that is not certain could also be the middle of a sentence."""

    text: str
    is_certain: bool


def find_headings(lines: list[Line]) -> dict[int, Heading]:
    """Headings by line index.

    Other sluglines count only beside INT. and EXT. headings. A script that has next to none of
    those is split later, with a warning.
    """
    marked = {
        index: Heading(_marked_heading(line.text), is_certain=True)
        for index, line in enumerate(lines)
        if line.text.startswith(SCENE_MARK)
    }
    standard = {
        index: Heading(text, is_certain=text[:3].isupper())
        for index, line in enumerate(lines)
        if (text := conventions.standard_heading(line.text))
    }
    # ScriptBase-J's editors settled these scenes, and published labels count on their split.
    if marked:
        return standard | marked
    timed = _sluglines(lines, conventions.timed_heading, standard)
    others = _sluglines(lines, conventions.labelled_heading, standard)
    if len(timed) >= _MIN_HABIT:
        others = timed | others
    is_usual = len(standard) >= min(len(others), _MIN_STANDARD_HEADINGS)
    return others | standard if is_usual else standard


def _marked_heading(line: str) -> str:
    text = line.removeprefix(SCENE_MARK).strip()
    return conventions.standard_heading(text) or text or SCENE_MARK


def _sluglines(
    lines: list[Line], as_heading: Callable[[str], str | None], taken: dict[int, Heading]
) -> dict[int, Heading]:
    return {
        index: Heading(text, is_certain=False)
        for index, line in enumerate(lines)
        if line.is_loud and index not in taken and (text := as_heading(line.text))
    }

"""Typed screenplays: each line is read by its wording, its margin and the line before it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from narrspark.formats import conventions
from narrspark.formats.conventions import SCENE_MARK
from narrspark.formats.layout import INDENT_STEP, INLINE_CUE, Layout, measure
from narrspark.formats.lines import Line, join_wrapped, typed_lines
from narrspark.formats.pages import story_lines
from narrspark.records import Element, ElementKind

_NARRATION = re.compile(
    r"(?:He|She|They) [a-z]+s\b|(?P<subject>[A-Z]\w+) (?:[a-z]+s|and [A-Z]\w+)\b"
)
_LONGEST_ASIDE_LINES = 6


def read_rows(rows: Iterable[tuple[int, str]]) -> list[Element]:
    lines = story_lines(typed_lines(rows))
    if not lines:
        return []
    return _Parser(lines, measure(lines)).parse()


@dataclass(slots=True)
class _Paragraph:
    """An element being gathered. `margin` is a speech's indent, once its first words are seen."""

    kind: ElementKind
    first: Line
    last: Line
    texts: list[str] = field(default_factory=list)
    speaker: str | None = None
    margin: int | None = None
    aside_lines_left: int = 0

    def add(self, line: Line) -> None:
        self.texts.append(line.text)
        self.last = line
        if self.kind != "dialogue":
            return
        if line.text[0] == "(" or self.aside_lines_left:
            left = self.aside_lines_left or _LONGEST_ASIDE_LINES
            self.aside_lines_left = 0 if ")" in line.text else left - 1
        elif self.margin is None or line.opens_page:
            self.margin = line.indent

    def element(self) -> Element:
        text = join_wrapped(self.texts)
        if self.speaker and not text:
            return Element("action", None, self.first.text, self.first.number, self.last.number)
        return Element(self.kind, self.speaker, text, self.first.number, self.last.number)


class _Parser:
    def __init__(self, lines: list[Line], layout: Layout) -> None:
        self.lines = lines
        self.layout = layout
        self.paragraphs: list[_Paragraph] = []
        # Margins drift from page to page in text that was taken from a PDF.
        self.action_indent = layout.action_indent
        self.is_marked = any(line.text.startswith(SCENE_MARK) for line in lines)

    def parse(self) -> list[Element]:
        for line, below in zip(self.lines, [*self.lines[1:], None], strict=True):
            self._read(line, below)
        return [paragraph.element() for paragraph in self.paragraphs]

    def _read(self, line: Line, below: Line | None) -> None:
        current = self.paragraphs[-1] if self.paragraphs else None
        if (heading := self._heading(line, current)) is not None:
            self._open("heading", line, heading)
        elif current and self._completes(current, line):
            current.add(line)
        elif self._is_transition(line, current):
            self._open("transition", line, line.text)
        elif below and (speaker := self._speaker(line, below, current)):
            self._open_speech(line, speaker, current)
        elif self._open_inline_speech(line):
            pass
        elif current and self._continues(current, line):
            current.add(line)
        else:
            self._open("action", line, line.text)
            if len(line.text) > self.layout.speech_width + 8:
                self.action_indent = line.indent

    def _open(self, kind: ElementKind, line: Line, text: str) -> None:
        self.paragraphs.append(_Paragraph(kind, line, line, [text]))

    def _is_spaced(self, line: Line) -> bool:
        return line.gap > self.layout.line_gap

    def _heading(self, line: Line, current: _Paragraph | None) -> str | None:
        text = line.text
        if text.startswith(SCENE_MARK):
            return text.removeprefix(SCENE_MARK).strip() or text
        if heading := conventions.standard_heading(text):
            runs_on = current and not self._is_spaced(line) and not current.last.ends_sentence
            is_prose = runs_on and current and current.kind != "transition"
            return None if is_prose and not heading[:3].isupper() else heading
        if text[-1].islower() or self.is_marked:
            return None
        return conventions.numbered_heading(text)

    def _completes(self, current: _Paragraph, line: Line) -> bool:
        """Whether the line belongs to `current` whatever it looks like."""
        if current.kind == "heading":
            last = current.texts[-1]
            is_cut_short = last.endswith(("-", ",", "/")) or last.count("(") > last.count(")")
            is_time = conventions.names_time_of_day(f"- {line.text}") and len(last) > 40
            return (
                line.gap <= max(self.layout.line_gap, 0)
                and line.text.isupper()
                and (is_cut_short or is_time)
                and line.text not in self.layout.cast
            )
        if current.kind != "dialogue":
            return False
        if not current.texts:
            return True
        is_known = conventions.possible_speaker(line.text) in self.layout.cast
        if is_known:
            return False
        if current.aside_lines_left and not self._is_spaced(line):
            return True
        awaits_words = current.margin is None and current.last.text.endswith(")")
        return awaits_words and line.gap <= self.layout.cue_gap and not self._is_action(line)

    def _is_action(self, line: Line) -> bool:
        """Whether the margin alone shows that the line is outside any speech."""
        return self.layout.indents_speech and line.indent < self.action_indent + INDENT_STEP

    def _is_transition(self, line: Line, current: _Paragraph | None) -> bool:
        if not conventions.is_transition(line.text):
            return False
        if current is None or self._is_spaced(line) or current.kind in ("heading", "transition"):
            return True
        if current.kind == "dialogue":
            return line.indent != current.margin or line.text.endswith(":")
        return current.last.ends_sentence or line.indent != current.last.indent

    def _speaker(self, line: Line, below: Line, current: _Paragraph | None) -> str | None:
        layout = self.layout
        if line.text[0].islower() or not (name := conventions.possible_speaker(line.text)):
            return None
        is_known = name in layout.cast
        if not is_known and not conventions.in_capitals(name):
            return None
        if conventions.standard_heading(below.text) or below.text.startswith(SCENE_MARK):
            return None
        is_attached = below.gap <= max(layout.cue_gap, 0)
        is_indented = line.indent >= self.action_indent + INDENT_STEP
        if current and not self._is_spaced(line) and not line.opens_page:
            # In the midst of a paragraph, a word in capitals is only shouting.
            if abs(line.indent - current.last.indent) < 2 or line.indent == current.margin:
                is_finished = current.last.ends_sentence or current.kind in (
                    "heading",
                    "transition",
                )
                is_stepped = below.indent != line.indent
                if not (is_finished and (is_known or not layout.indents_cues)) and not (
                    is_known and is_stepped
                ):
                    return None
        if below.text[0] == "(" and (is_known or is_indented or is_attached):
            return name
        if not is_attached:
            is_speech_below = layout.indents_speech and not self._is_action(below)
            is_cue_below = conventions.possible_speaker(below.text) in layout.cast
            fits = len(below.text) <= layout.speech_width + 4
            if is_cue_below or not is_indented or conventions.is_transition(below.text):
                return None
            return (
                name
                if (is_known and fits) or (is_speech_below and below.indent < line.indent)
                else None
            )
        if is_known and is_indented:
            return name
        fits = layout.line_gap < 0 or len(below.text) <= layout.speech_width + 8
        if layout.indents_cues and not is_indented:
            is_stepped = below.indent != line.indent and not self._is_action(below)
            is_flat = not layout.indents_speech and below.indent == line.indent
            return (
                name
                if is_known
                and (is_stepped or (is_flat and fits))
                and conventions.possible_speaker(below.text) not in layout.cast
                else None
            )
        if self._is_action(below) and not (fits and line.indent > below.indent):
            return None
        return name if fits or is_known or layout.indents_speech else None

    def _open_speech(self, cue: Line, speaker: str, current: _Paragraph | None) -> None:
        if current and cue.opens_page and current.speaker == speaker:
            current.last, current.margin, current.aside_lines_left = cue, None, 0
        else:
            self.paragraphs.append(_Paragraph("dialogue", cue, cue, speaker=speaker))

    def _open_inline_speech(self, line: Line) -> bool:
        match = INLINE_CUE.match(line.text) if self.layout.inline_cast else None
        speaker = conventions.possible_speaker(match["cue"]) if match else None
        if not match or speaker not in self.layout.inline_cast:
            return False
        self.paragraphs.append(
            _Paragraph("dialogue", line, line, [match["speech"]], speaker, line.indent)
        )
        return True

    def _continues(self, current: _Paragraph, line: Line) -> bool:
        if current.kind == "dialogue":
            return self._continues_speech(current, line)
        if current.kind != "action":
            return False
        if line.opens_page:
            return not current.last.ends_sentence and not current.last.text.isupper()
        if self._is_spaced(line):
            return False
        if not self.layout.action_follows_unspaced:
            return True
        is_whole = current.last.ends_sentence or current.last.text.isupper()
        return not (is_whole and _would_fit(current.last, line, self.layout.action_width - 4))

    def _continues_speech(self, speech: _Paragraph, line: Line) -> bool:
        layout = self.layout
        last = speech.last
        if not speech.texts or last.text == "":
            return True
        is_wide = layout.line_gap >= 0 and len(line.text) > layout.speech_width + 8
        if speech.margin is None:
            return not (is_wide and self._is_action(line)) and (
                line.gap <= layout.cue_gap or not self._is_action(line)
            )
        if line.text[0] == "(" and not self._is_action(line):
            if line.gap <= max(layout.cue_gap, 0) or (not is_wide and line.indent > speech.margin):
                return True
        runs_on = line.text[0].islower() and not last.ends_sentence
        if self._is_spaced(line) or line.opens_page:
            if runs_on and not is_wide:
                return True
            if layout.indents_speech:
                return (
                    abs(line.indent - speech.margin) < 2
                    and not self._is_action(line)
                    and not is_wide
                )
            follows_aside = last.text[0] == "(" and last.text[-1] == ")"
            return follows_aside and not is_wide and line.gap <= max(layout.cue_gap, 0) + 1
        if line.indent <= speech.margin - INDENT_STEP:
            return runs_on and not is_wide
        if layout.indents_speech and not self._is_action(line):
            return True
        return not (layout.action_follows_unspaced and self._leaves_speech(last, line))

    def _leaves_speech(self, last: Line, line: Line) -> bool:
        """With no margin or blank line to go by: the width, the wrapping and the wording."""
        width = self.layout.speech_width
        if len(line.text) > width + 6:
            return True
        if not last.ends_sentence or last.text[-1] == ")" or line.text[0].islower():
            return False
        if _would_fit(last, line, width - 4):
            return True
        narration = _NARRATION.match(line.text)
        return bool(narration and (narration["subject"] or "").upper() in self.layout.cast)


def _would_fit(above: Line, line: Line, width: int) -> bool:
    """Whether the line's first word had room above, so that the break was the writer's choice."""
    return len(above.text) + 1 + len(line.text.partition(" ")[0]) <= width

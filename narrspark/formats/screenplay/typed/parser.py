"""Typed screenplays, which mark nothing: plain text, web pages and PDFs.

`pages` drops what is not story, and `layout` measures the script's habits. Then each line is read
once, by its wording, its margin and its neighbours.
"""

import re
from collections.abc import Iterable

from narrspark.formats.screenplay import conventions
from narrspark.formats.screenplay.headings import Form
from narrspark.formats.screenplay.typed import cues, wrapping
from narrspark.formats.screenplay.typed.dual_dialogue import side_by_side
from narrspark.formats.screenplay.typed.layout import measure
from narrspark.formats.screenplay.typed.lines import Line, typed_lines
from narrspark.formats.screenplay.typed.names import mark_names
from narrspark.formats.screenplay.typed.pages import story_lines
from narrspark.formats.screenplay.typed.paragraphs import Context, Paragraph
from narrspark.formats.screenplay.typed.run_together import with_line_ends
from narrspark.formats.screenplay.typed.sluglines import find_headings
from narrspark.records import Dropped, Element, ElementKind

_WORD = re.compile(r"\w")
_TRANSITION_INDENT = 38


def read_rows(rows: Iterable[tuple[int, str]], dropped: list[Dropped]) -> list[Element]:
    """The elements in (line number, text) rows. What is left out is added to `dropped`."""
    return read_lines(story_lines(typed_lines(with_line_ends(rows)), dropped))


def read_lines(lines: list[Line]) -> list[Element]:
    """The elements of lines that are all story."""
    return _Parser(lines).parse() if lines else []


def _closed(line: Line) -> Paragraph:
    """Stands in where no paragraph is open, since nothing continues a transition."""
    return Paragraph("transition", line, line)


class _Parser:
    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        mark_names(lines)
        layout = measure(lines)
        self.headings = find_headings(lines, layout)
        # Any other heading could also be the middle of a sentence.
        self.certain = {
            index
            for index, (text, form) in self.headings.items()
            if form == Form.MARKED or (form == Form.STANDARD and text[:3].isupper())
        }
        self.context = Context(layout, _closed(lines[0]), layout.action_indent)
        self.paragraphs: list[Paragraph] = []

    def parse(self) -> list[Element]:
        context, resume = self.context, 0
        for index, line in enumerate(self.lines):
            if index < resume:
                continue
            if wrapping.runs_on(context, line) and index not in self.headings:
                context.current.add(line)
            elif line.is_loud and "    " in line.text and (taken := self._read_columns(index)):
                resume = index + taken
            else:
                self._read_line(index)
        elements = (paragraph.element() for paragraph in self.paragraphs)
        return [x for x in elements if x.kind != "action" or _WORD.search(x.text)]

    def _open(self, paragraph: Paragraph) -> None:
        self.paragraphs.append(paragraph)
        self.context.current = paragraph

    def _read_columns(self, index: int) -> int:
        """The number of lines that dual dialogue takes up from here."""
        if (dual := side_by_side(self.lines, index)) is None:
            return 0
        for speaker, (cue, *speech) in dual.columns:
            self._open(Paragraph("dialogue", cue, speech[-1], [x.text for x in speech], speaker))
        self.context.current = _closed(self.lines[index])
        return dual.line_count

    def _read_line(self, index: int) -> None:
        context, line, below = self.context, self.lines[index], self._below(index)
        heading = self.headings.get(index)
        if heading and (index in self.certain or not context.is_mid_sentence(line)):
            kind: ElementKind = "action" if heading.form == Form.SHOT else "heading"
            self._open(Paragraph(kind, line, line, [heading.text]))
        elif wrapping.is_awaited(context, line, below):
            context.current.add(line)
        elif (line.is_loud or line.text[0] in "CDFcdf") and self._is_transition(line):
            self._open(Paragraph("transition", line, line, [line.text]))
        elif line.name and below and (speaker := cues.speaker(context, line, below)):
            self._open_speech(line, speaker)
        elif ": " in line.text and (speech := cues.inline_speech(context, line)):
            self._open(speech)
        elif wrapping.continues(context, line):
            context.current.add(line)
        else:
            self._open(Paragraph("action", line, line, [line.text]))
            if context.layout.is_wide(line):
                context.action_indent = line.indent

    def _below(self, index: int) -> Line | None:
        """The next line, unless the scene ends first."""
        is_last = index + 1 == len(self.lines) or index + 1 in self.certain
        return None if is_last else self.lines[index + 1]

    def _is_transition(self, line: Line) -> bool:
        context, current = self.context, self.context.current
        if not conventions.is_transition(line.text):
            is_flush_right = line.indent >= context.action_indent + _TRANSITION_INDENT
            return is_flush_right and line.text.isupper() and line.text.endswith(":")
        if current.kind == "dialogue" and not context.layout.is_spaced(line):
            is_in_speech = line.indent == current.margin and not context.layout.is_crowded
            return not is_in_speech or line.text.endswith(":")
        return not context.is_mid_sentence(line) or line.indent != current.last.indent

    def _open_speech(self, cue: Line, speaker: str) -> None:
        """A speech that crosses a page has its cue again, and stays one speech."""
        current = self.context.current
        if cue.opens_page and current.speaker == speaker:
            current.last, current.margin, current.aside_lines_left = cue, None, 0
        else:
            self._open(Paragraph("dialogue", cue, cue, speaker=speaker))

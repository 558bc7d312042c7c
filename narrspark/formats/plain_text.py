"""Typed screenplays: each line is read by its wording, its margin and its neighbours."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from narrspark.formats import conventions
from narrspark.formats.dual_dialogue import side_by_side
from narrspark.formats.headings import find_headings
from narrspark.formats.layout import INDENT_STEP, INLINE_CUE, cue_name, measure
from narrspark.formats.lines import Line, join_wrapped, typed_lines
from narrspark.formats.pages import story_lines
from narrspark.records import Element, ElementKind

_NARRATION = re.compile(r"(?P<subject>[A-Z]\w+) (?:[a-z]+s|and [A-Z]\w+)\b")
_WORD = re.compile(r"\w")
_LONGEST_ASIDE_LINES = 6
_FULL_HEADING_LINE = 45
_TRANSITION_INDENT = 38
# Typists and programs leave a line this much shorter than the widest before they wrap it.
_RAGGED_EDGE = 4


def read_rows(rows: Iterable[tuple[int, str]]) -> list[Element]:
    """The elements in (line number, text) rows."""
    lines = story_lines(typed_lines(rows))
    return _Parser(lines).parse() if lines else []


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
        lines = self.first.number, self.last.number
        if not self.texts:
            return Element("action", None, self.first.text, *lines)
        return Element(self.kind, self.speaker, join_wrapped(self.texts), *lines)


class _Parser:
    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        self.layout = measure(lines)
        # The script opens as if after a transition.
        self.current = _Paragraph("transition", lines[0], lines[0])
        self.paragraphs: list[_Paragraph] = []
        # Margins drift from page to page in text that was taken from a PDF.
        self.action_indent = self.layout.action_indent
        self.headings = find_headings(lines)

    def parse(self) -> list[Element]:
        index = 0
        while index < len(self.lines):
            index += self._read_columns(index) or self._read(index)
        elements = (paragraph.element() for paragraph in self.paragraphs)
        return [x for x in elements if x.kind != "action" or _WORD.search(x.text)]

    def _open(self, paragraph: _Paragraph) -> None:
        self.paragraphs.append(paragraph)
        self.current = paragraph

    def _read_columns(self, index: int) -> int:
        """The number of lines that dual dialogue takes up from here."""
        line = self.lines[index]
        columns = line.is_loud and "    " in line.text and side_by_side(self.lines, index)
        if not columns:
            return 0
        for speaker, (cue, *speech) in columns:
            self._open(_Paragraph("dialogue", cue, speech[-1], [x.text for x in speech], speaker))
        self.current = _Paragraph("transition", line, line)
        last = max(column[-1].number for _, column in columns)
        taken = 1
        while index + taken < len(self.lines) and self.lines[index + taken].number <= last:
            taken += 1
        return taken

    def _read(self, index: int) -> int:
        line = self.lines[index]
        is_last_of_scene = index + 1 == len(self.lines) or self._opens_scene(index + 1)
        below = None if is_last_of_scene else self.lines[index + 1]
        if heading := self._heading(index):
            self._open(_Paragraph("heading", line, line, [heading]))
        elif self._completes_heading(line, below) or self._completes_speech(line):
            self.current.add(line)
        elif self._is_transition(line):
            self._open(_Paragraph("transition", line, line, [line.text]))
        elif below and (speaker := self._speaker(line, below)):
            self._open_speech(line, speaker)
        elif speech := self._inline_speech(line):
            self._open(speech)
        elif self._continues_speech(line) or self._continues_action(line):
            self.current.add(line)
        else:
            self._open(_Paragraph("action", line, line, [line.text]))
            if self.layout.is_wide(line):
                self.action_indent = line.indent
        return 1

    def _is_indented(self, line: Line) -> bool:
        return line.indent >= self.action_indent + INDENT_STEP

    def _is_outdented(self, line: Line) -> bool:
        """Whether the margin alone shows that the line is outside any speech."""
        return self.layout.indents_speech and not self._is_indented(line)

    def _is_mid_sentence(self, line: Line) -> bool:
        current = self.current
        if current.kind not in ("action", "dialogue") or self.layout.is_spaced(line):
            return False
        return not current.last.ends_sentence and not line.opens_page

    def _is_in_cast(self, line: Line) -> bool:
        return line.is_loud and conventions.possible_speaker(line.text) in self.layout.cast

    def _opens_scene(self, index: int) -> bool:
        return index in self.headings and self.headings[index].is_certain

    def _heading(self, index: int) -> str | None:
        heading = self.headings.get(index)
        if heading is None or (not heading.is_certain and self._is_mid_sentence(self.lines[index])):
            return None
        return heading.text

    def _completes_heading(self, line: Line, below: Line | None) -> bool:
        """Whether the line is the rest of a heading that was too long for one."""
        if self.current.kind != "heading" or line.gap > max(self.layout.line_gap, 0):
            return False
        above = self.current.texts[-1]
        is_cut_short = above.endswith(("-", ",", "/")) or above.count("(") > above.count(")")
        ends_block = below is None or self.layout.is_spaced(below)
        is_full = len(above) >= _FULL_HEADING_LINE and not conventions.names_time_of_day(above)
        is_words = line.text.isupper() and not conventions.is_transition(line.text)
        return (
            is_words and (is_cut_short or (is_full and ends_block)) and not self._is_in_cast(line)
        )

    def _completes_speech(self, line: Line) -> bool:
        """Whether a cue or a parenthetical is waiting for this line, whatever it looks like."""
        speech = self.current
        if speech.kind != "dialogue" or (speech.margin is not None and not speech.aside_lines_left):
            return False
        if not speech.texts:
            return True
        if self._is_in_cast(line) or self._is_outdented(line):
            return False
        if speech.aside_lines_left:
            return not self.layout.is_spaced(line)
        return line.gap <= max(self.layout.cue_gap, 0) and not self.layout.is_wide(line)

    def _is_transition(self, line: Line) -> bool:
        if not conventions.is_transition(line.text):
            is_flush_right = line.indent >= self.action_indent + _TRANSITION_INDENT
            return is_flush_right and line.text.isupper() and line.text.endswith(":")
        current = self.current
        if current.kind == "dialogue" and not self.layout.is_spaced(line):
            is_in_speech = line.indent == current.margin and not self.layout.is_crowded
            return not is_in_speech or line.text.endswith(":")
        return not self._is_mid_sentence(line) or line.indent != current.last.indent

    def _speaker(self, line: Line, below: Line) -> str | None:
        name = cue_name(line, below, in_title_case=self.layout.has_title_case_cues)
        if name is None:
            return None
        is_known = name in self.layout.cast or conventions.has_voice_extension(line.text)
        if self._is_shouted(line, below, is_known=is_known):
            return None
        if below.gap <= max(self.layout.cue_gap, 0):
            return name if self._heads_speech(line, below, is_known=is_known) else None
        return name if self._heads_loose_speech(line, below, is_known=is_known) else None

    def _is_shouted(self, line: Line, below: Line, *, is_known: bool) -> bool:
        """Whether capitals in the midst of a paragraph are only more of that paragraph."""
        current = self.current
        if self.layout.is_spaced(line) or line.opens_page:
            return False
        if abs(line.indent - current.last.indent) > 1 and line.indent != current.margin:
            return False
        if self._is_mid_sentence(line):
            is_flat = not self.layout.indents_cues and self.layout.is_crowded
            return not (is_known and (is_flat or below.indent != line.indent))
        is_fresh = current.kind in ("heading", "transition")
        return not (
            is_known or is_fresh or (self.layout.is_crowded and not self.layout.indents_cues)
        )

    def _heads_speech(self, cue: Line, below: Line, *, is_known: bool) -> bool:
        """Whether a name with text right under it is a cue, and not a slugline."""
        layout = self.layout
        is_indented = self._is_indented(cue)
        if below.text[0] == "(" or (is_known and is_indented):
            return True
        fits = not layout.is_wide(below) and not self._is_in_cast(below)
        if self._is_outdented(below):
            return fits and cue.indent > below.indent
        if layout.indents_speech:
            is_centred_title = below.text.isupper() and below.indent > cue.indent - INDENT_STEP
            if is_centred_title and not is_known:
                return False
            return is_indented or (is_known and fits) or not layout.indents_cues
        if below.text[0].islower() or (layout.indents_cues and not is_indented):
            return is_known and fits
        return fits or is_known

    def _heads_loose_speech(self, cue: Line, below: Line, *, is_known: bool) -> bool:
        """Whether a name is a cue although a blank line follows it, against the script's habit."""
        layout = self.layout
        if self._is_in_cast(below) or conventions.is_transition(below.text):
            return False
        is_indented = self._is_indented(cue)
        if below.text[0] == "(":
            return is_known or is_indented
        if layout.indents_speech:
            return (
                is_indented and self._is_indented(below) and (is_known or below.indent < cue.indent)
            )
        return (
            is_known and not layout.is_wide(below) and (is_indented or not below.text[0].islower())
        )

    def _open_speech(self, cue: Line, speaker: str) -> None:
        """A speech that crosses a page has its cue again, and stays one speech."""
        current = self.current
        if cue.opens_page and current.speaker == speaker:
            current.last, current.margin, current.aside_lines_left = cue, None, 0
        else:
            self._open(_Paragraph("dialogue", cue, cue, speaker=speaker))

    def _inline_speech(self, line: Line) -> _Paragraph | None:
        match = INLINE_CUE.match(line.text) if self.layout.inline_cast else None
        if not match or (speaker := conventions.possible_speaker(match["cue"])) is None:
            return None
        if speaker not in self.layout.inline_cast:
            return None
        return _Paragraph("dialogue", line, line, [match["speech"]], speaker, line.indent)

    def _continues_action(self, line: Line) -> bool:
        last, layout = self.current.last, self.layout
        if self.current.kind != "action":
            return False
        is_whole = last.ends_sentence or last.text.isupper()
        if line.opens_page:
            return not is_whole
        if layout.is_spaced(line):
            return not is_whole and line.text[0].islower()
        return not (layout.is_crowded and is_whole and _had_room(last, line, layout.action_width))

    def _continues_speech(self, line: Line) -> bool:
        speech, layout = self.current, self.layout
        if speech.kind != "dialogue":
            return False
        last, is_wide = speech.last, layout.is_wide(line)
        if speech.margin is None:
            is_attached = line.gap <= max(layout.cue_gap, 0)
            return is_attached or not (is_wide or self._is_outdented(line))
        if line.text[0] == "(" and not self._is_outdented(line):
            is_inset = line.indent > speech.margin and not is_wide
            if is_inset or line.gap <= max(layout.cue_gap, 0):
                return True
        runs_on = not last.ends_sentence and line.text[0].islower() and not is_wide
        if layout.is_spaced(line) or line.opens_page:
            return runs_on or (not is_wide and self._resumes_speech(line, speech.margin))
        if line.indent <= speech.margin - INDENT_STEP:
            return runs_on or not (is_wide or self._is_outdented(line) or last.ends_sentence)
        if layout.indents_speech and self._is_indented(line):
            return True
        return not (layout.is_crowded and self._leaves_speech(line))

    def _resumes_speech(self, line: Line, margin: int) -> bool:
        """Whether a speech goes on after a blank line or a page break."""
        last = self.current.last
        if self.layout.indents_speech:
            return abs(line.indent - margin) <= 1 and self._is_indented(line)
        if last.text[0] == "(" and last.text[-1] == ")":
            return line.gap <= max(self.layout.cue_gap, 0) + 1
        # Some converters set every short line in capitals apart, as if it were a cue.
        is_broken_off = not last.ends_sentence and not line.opens_page
        return is_broken_off and self.layout.is_crowded and line.text.isupper()

    def _leaves_speech(self, line: Line) -> bool:
        """With no margin or blank line to go by: the width, the wrapping and the wording."""
        last, layout = self.current.last, self.layout
        if layout.is_wide(line):
            return True
        if not last.ends_sentence or last.text[-1] == ")" or line.text[0].islower():
            return False
        if _had_room(last, line, layout.speech_width) or len(line.text) > layout.speech_width + 2:
            return True
        narration = _NARRATION.match(line.text)
        return bool(narration and narration["subject"].upper() in layout.cast)


def _had_room(above: Line, line: Line, width: int) -> bool:
    """Whether the line's first word would have fitted above, so that the writer chose the break."""
    return len(above.text) + 1 + len(line.text.partition(" ")[0]) <= width - _RAGGED_EDGE

"""The typed-script parser's state: the paragraph being gathered, and the margin in force."""

from dataclasses import dataclass, field

from narrspark.formats.screenplay.typed.layout import Layout
from narrspark.formats.screenplay.typed.lines import INDENT_STEP, Line, join_wrapped
from narrspark.records import Element, ElementKind

_LONGEST_ASIDE_LINES = 6


@dataclass(slots=True)
class Paragraph:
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
        """A cue that no speech followed was action after all."""
        lines = self.first.number, self.last.number
        if not self.texts:
            return Element("action", None, self.first.text, *lines)
        return Element(self.kind, self.speaker, join_wrapped(self.texts), *lines)


@dataclass(slots=True)
class Context:
    """`action_indent` follows the latest action, as margins drift in text taken from a PDF."""

    layout: Layout
    current: Paragraph
    action_indent: int

    def is_indented(self, line: Line) -> bool:
        return line.indent >= self.action_indent + INDENT_STEP

    def is_outdented(self, line: Line) -> bool:
        """Whether the margin alone shows that the line is outside any speech."""
        return self.layout.indents_speech and not self.is_indented(line)

    def is_mid_sentence(self, line: Line) -> bool:
        if self.current.kind not in ("action", "dialogue") or self.layout.is_spaced(line):
            return False
        return not self.current.last.ends_sentence and not line.opens_page

    def is_in_cast(self, line: Line) -> bool:
        return line.name in self.layout.cast

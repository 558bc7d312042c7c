"""XML as a flat list of chosen elements, streamed through expat within limits."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from xml.parsers import expat

from narrspark.errors import InputError
from narrspark.formats.limits import Limits

# The text is decoded already, and expat would refuse blank lines above the declaration.
_DECLARATION = re.compile(r"\A(\s*+)<\?xml [^>\n]*>")


@dataclass(frozen=True, slots=True)
class Tags:
    """Which elements are blocks, which hold their text, and which are skipped whole."""

    blocks: Collection[str]
    texts: Collection[str] = ()
    skipped: Collection[str] = ()


@dataclass(slots=True)
class Block:
    """`pieces` is the text in its text elements; `loose_pieces` is any directly inside it."""

    tag: str
    attributes: dict[str, str]
    start_line: int
    end_line: int
    pieces: list[str] = field(default_factory=list)
    loose_pieces: list[str] = field(default_factory=list)


def read_blocks(text: str, path: str, limits: Limits, tags: Tags) -> list[Block]:
    """Blocks in the order that they open. Entities are never expanded, and nothing is fetched."""
    collector = _Collector(path, limits, tags)
    try:
        collector.parser.Parse(_DECLARATION.sub(r"\1", text), True)
    except expat.ExpatError as error:
        raise InputError(path, f"malformed XML: {error}") from error
    return collector.blocks


class _Collector:
    def __init__(self, path: str, limits: Limits, tags: Tags) -> None:
        self.path, self.limits, self.tags = path, limits, tags
        self.blocks: list[Block] = []
        self.open_tags: list[str] = []
        self.open_blocks: list[Block] = []
        self.skipped_depth = 0
        self.element_count = 0
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.specified_attributes = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = self._refuse_entity
        self.parser.SkippedEntityHandler = self._refuse_entity

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self.open_tags.append(tag)
        self.element_count += 1
        if len(self.open_tags) > self.limits.max_nesting:
            raise self.limits.exceeded("max_nesting", self.path, "the XML is nested too deeply")
        if self.element_count > self.limits.max_xml_elements:
            raise self.limits.exceeded("max_xml_elements", self.path, "too many XML elements")
        if self.skipped_depth or tag in self.tags.skipped:
            self.skipped_depth += 1
        elif tag in self.tags.blocks:
            if len(self.blocks) >= self.limits.max_lines:
                raise self.limits.exceeded("max_lines", self.path, "too many paragraphs")
            line = self.parser.CurrentLineNumber
            self.blocks.append(Block(tag, attributes, line, line))
            self.open_blocks.append(self.blocks[-1])

    def _end(self, tag: str) -> None:
        self.open_tags.pop()
        if self.skipped_depth:
            self.skipped_depth -= 1
        elif tag in self.tags.blocks:
            self.open_blocks.pop().end_line = self.parser.CurrentLineNumber

    def _text(self, text: str) -> None:
        if self.skipped_depth or not self.open_blocks:
            return
        block, tag = self.open_blocks[-1], self.open_tags[-1]
        if not self.tags.texts or tag in self.tags.texts:
            block.pieces.append(text)
        elif tag == block.tag and not text.isspace():
            block.loose_pieces.append(text)

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise InputError(
            self.path, f"the XML uses the entity {name!r}; entities are never expanded"
        )

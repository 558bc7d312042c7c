"""Scenes cut into sentences, and into passages of about equal length."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from narrspark.records import Element, Scene
from narrspark.text.sentences import split_sentences

PASSAGE_WORDS = 60
# The cut-off for a run of text without white space, as in Chinese.
_LONGEST_WORD = 20


@dataclass(frozen=True, slots=True)
class Passage:
    """A stretch of one scene, which `text` quotes as `Scene.text` has it.

    `action` is what nobody says in it. The lines are those of the paragraphs that it quotes.
    """

    scene_index: int
    text: str
    speakers: tuple[str, ...]
    action: str = ""
    start_ms: int | None = None
    end_ms: int | None = None
    start_line: int = 0
    end_line: int = 0

    @property
    def middle_line(self) -> int:
        return (self.start_line + self.end_line) // 2


@dataclass(frozen=True, slots=True)
class _Quote:
    element: Element
    text: str
    size: int
    opens_element: bool


def script_sentences(scenes: Sequence[Scene]) -> list[tuple[int, str]]:
    """(scene index, sentence). A sentence of dialogue stands behind its speaker's name."""
    return [
        (index, f"{element.speaker}: {text}" if element.speaker else text)
        for index, scene in enumerate(scenes)
        for element in scene.elements
        for text in split_sentences(element.text)
    ]


def split_passages(scenes: Sequence[Scene], *, words: int = PASSAGE_WORDS) -> list[Passage]:
    """Each scene in equal parts of about `words` words, cut between sentences. None is left out."""
    return [
        _passage(index, pieces)
        for index, scene in enumerate(scenes)
        for pieces in _parts([p for e in scene.elements for p in _pieces(e, words)], words)
    ]


def _size(text: str) -> int:
    return max(text.count(" ") + 1, len(text) // _LONGEST_WORD)


def _pieces(element: Element, words: int) -> Iterator[_Quote]:
    """The element whole if it is short, or else its sentences, with very long ones cut."""
    texts = [element.text] if _size(element.text) <= words // 2 else split_sentences(element.text)
    cuts = (cut for text in texts for cut in _cuts(text, words))
    for position, text in enumerate(cuts):
        yield _Quote(element, text, _size(text) + bool(element.speaker), position == 0)


def _cuts(text: str, words: int) -> list[str]:
    if _size(text) <= words:
        return [text]
    width = math.ceil(len(text) * words / _size(text))
    cuts, start = [], 0
    while start < len(text):
        space = text.rfind(" ", start + 1, start + width)
        end = space if space > 0 and start + width < len(text) else start + width
        cuts.append(text[start:end].strip())
        start = end
    return cuts


def _parts(pieces: list[_Quote], words: int) -> list[list[_Quote]]:
    total = sum(piece.size for piece in pieces)
    count = max(1, round(total / words))
    before, numbered = 0, []
    for piece in pieces:
        numbered.append((int((before + piece.size / 2) * count / total), piece))
        before += piece.size
    return [[p for _, p in part] for _, part in groupby(numbered, lambda pair: pair[0])] or [[]]


def _passage(scene_index: int, pieces: list[_Quote]) -> Passage:
    text = ""
    for piece in pieces:
        cue = f"{piece.element.speaker}: " if piece.element.speaker else ""
        text += f"\n{cue}{piece.text}" if piece.opens_element else f" {piece.text}"
    speakers = dict.fromkeys(piece.element.speaker for piece in pieces if piece.element.speaker)
    action = "\n".join(piece.text for piece in pieces if piece.element.kind != "dialogue")
    starts = [p.element.start_ms for p in pieces if p.element.start_ms is not None]
    ends = [p.element.end_ms for p in pieces if p.element.end_ms is not None]
    times = min(starts, default=None), max(ends, default=None)
    lines = (pieces[0].element.start_line, pieces[-1].element.end_line) if pieces else (0, 0)
    return Passage(scene_index, text.strip(), tuple(speakers), action, *times, *lines)

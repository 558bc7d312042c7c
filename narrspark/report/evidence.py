"""A scene's lines, with each link's evidence located in them."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from narrspark.warehouse.rows import Row

_WORD = re.compile(r"\w+")
_DIRECTION = re.compile(r"\([^()]*\)|\[[^][]*\]")
_LEAST_RUN = 3  # shorter runs of shared words match by chance


class Highlight(NamedTuple):
    start: int
    end: int
    sentence_index: int


class Piece(NamedTuple):
    """Text, the sentences that it is evidence for, and whether it is a direction in a speech."""

    text: str
    sentences: list[int]
    is_direction: bool = False


def marked_lines(lines: Sequence[Row], links: Sequence[Row]) -> Iterator[tuple[Row, list[Piece]]]:
    """A scene's lines below its heading. Evidence may overlap, and may run across lines."""
    written = [f"{x['speaker']}: {x['text']}" if x["speaker"] else x["text"] for x in lines]
    text = "\n".join(written)
    marks = [
        Highlight(*found, link["sentence_index"])
        for link in links
        if (found := locate(link["evidence"] or "", text))
    ]
    end = -1
    for line, whole in zip(lines, written, strict=True):
        end += len(whole) + 1
        if line["kind"] != "heading":
            start, spoken = end - len(line["text"]), line["kind"] == "dialogue"
            directions = [m.span() for m in _DIRECTION.finditer(text, start, end)] if spoken else []
            yield line, _pieces(text, start, end, marks, directions)


def locate(quote: str, text: str) -> tuple[int, int] | None:
    """Where `text` holds `quote`, allowing for changes of case, spacing and speakers' names."""
    if quote and (start := text.find(quote)) >= 0:
        return start, start + len(quote)
    words = list(_WORD.finditer(text))
    wanted = [word.casefold() for word in _WORD.findall(quote)]
    matcher = SequenceMatcher(None, [w[0].casefold() for w in words], wanted, autojunk=False)
    least = max(1, min(_LEAST_RUN, len(wanted)))
    runs = [run for run in matcher.get_matching_blocks() if run.size >= least]
    if not runs:
        return None
    return words[runs[0].a].start(), words[runs[-1].a + runs[-1].size - 1].end()


def _pieces(
    text: str, start: int, end: int, marks: list[Highlight], directions: list[tuple[int, int]]
) -> list[Piece]:
    if not marks and not directions:
        return [Piece(text[start:end], [])]
    bounds = (*((mark.start, mark.end) for mark in marks), *directions)
    edges = {edge for both in bounds for edge in both if start < edge < end}
    return [
        Piece(
            text[left:right],
            [mark.sentence_index for mark in marks if mark.start <= left < mark.end],
            any(first <= left < last for first, last in directions),
        )
        for left, right in pairwise([start, *sorted(edges), end])
    ]

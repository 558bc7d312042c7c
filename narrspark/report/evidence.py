"""A scene's text as screenplay lines, with each link's evidence located in it."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from narrspark.warehouse.rows import Row

_WORD = re.compile(r"\w+")
_LEAST_RUN = 3  # shorter runs of shared words match by chance


class Span(NamedTuple):
    start: int
    end: int
    sentence_index: int


class Piece(NamedTuple):
    """Text, and the sentences that it is evidence for."""

    text: str
    sentences: list[int]


class Line(NamedTuple):
    speaker: str | None
    pieces: list[Piece]


def marked_lines(scene: Row, links: Sequence[Row]) -> Iterator[Line]:
    """The lines below the heading. Evidence may overlap, and may run across lines."""
    text, speakers = scene["text"] or "", scene["characters"] or ()
    spans = [
        Span(*found, link["sentence_index"])
        for link in links
        if (found := locate(link["evidence"] or "", text))
    ]
    for line in re.finditer(".+", text):
        if line.start() == 0 and line[0] == scene["heading"]:
            continue
        cue, colon, _ = line[0].partition(": ")
        speaker = cue if colon and cue in speakers else None
        start = line.start() + (len(cue + colon) if speaker else 0)
        yield Line(speaker, _pieces(text, start, line.end(), spans))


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


def _pieces(text: str, start: int, end: int, spans: list[Span]) -> list[Piece]:
    if not spans:
        return [Piece(text[start:end], [])]
    edges = {edge for span in spans for edge in (span.start, span.end) if start < edge < end}
    return [
        Piece(text[left:right], [s.sentence_index for s in spans if s.start <= left < s.end])
        for left, right in pairwise([start, *sorted(edges), end])
    ]

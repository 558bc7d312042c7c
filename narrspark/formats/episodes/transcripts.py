"""Transcripts and episode screenplays, as sentences of dialogue and description."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePosixPath

from narrspark.formats.decoding import decode, split_lines
from narrspark.formats.episodes.cleaning import (
    clean_description,
    is_credit,
    is_slugline,
    opens_scene,
    strip_markup,
)
from narrspark.formats.episodes.paragraphs import Paragraph, paragraphs
from narrspark.formats.episodes.speakers import Cast, display_name, is_personal, label_of
from narrspark.formats.limits import Limits
from narrspark.formats.screenplay.scripts import read_script
from narrspark.formats.web_pages import page_rows
from narrspark.records import Moment, Script
from narrspark.text.sentences import split_sentences

SCREENPLAY_SUFFIXES = frozenset({".fountain", ".fdx", ".pdf", ".xml", ".spmd"})
PAGE_SUFFIXES = frozenset({".html", ".htm"})
# Credits are looked for in this many paragraphs at each end of the file.
CREDITS_REACH = 40

_ASIDE = re.compile(r"\[[^\[\]]*\]?|\((?:[^()]|\([^()]*\))*+\)?")
_QUOTE_MARK = re.compile('["“”]')
_WORD = re.compile(r"\w")


@dataclass(frozen=True, slots=True)
class _Stretch:
    """Part of a paragraph: one speaker's words, or description if `speaker` is None."""

    speaker: str | None
    start: int
    end: int


def read_transcript(data: bytes, path: str, limits: Limits) -> tuple[Moment, ...]:
    """An episode's sentences. There are none if the file holds only credits."""
    suffix = PurePosixPath(path).suffix.lower()
    if suffix in SCREENPLAY_SUFFIXES:
        return _screenplay_moments(read_script(data, path, limits))
    text = decode(data, path)
    if len(text) > limits.max_characters:
        raise limits.exceeded("max_characters", path, "the transcript is too long")
    if suffix in PAGE_SUFFIXES:
        rows = page_rows(text)
    else:
        rows = list(enumerate(split_lines(strip_markup(text)), start=1))
    if _is_screenplay([line for _, line in rows]):
        return _screenplay_moments(read_script(data, path, limits))
    rows = [(number, " ".join(line.split())) for number, line in rows]
    cast = Cast([line for _, line in rows])
    return tuple(_moments(_without_credits(list(paragraphs(rows, cast)), cast), cast))


def _is_screenplay(lines: Sequence[str]) -> bool:
    """Whether the text has sluglines and tells its elements apart by indentation."""
    filled = [line for line in lines if line.strip()]
    indented = sum(line.startswith(("\t", " " * 8)) for line in filled)
    labelled = sum(label_of(line.strip()) is not None for line in filled)
    return any(map(is_slugline, filled)) and indented > max(len(filled) / 4, 4 * labelled)


def _screenplay_moments(script: Script) -> tuple[Moment, ...]:
    moments = []
    for index, scene in enumerate(script.scenes):
        for element in scene.elements:
            if element.kind == "dialogue":
                speaker = display_name(element.speaker) if element.speaker else None
                moments += [
                    Moment(element.start_line, index, "dialogue", speaker, sentence)
                    for sentence in split_sentences(" ".join(_ASIDE.sub("", element.text).split()))
                ]
            elif element.kind == "action":
                events = filter(None, map(clean_description, split_sentences(element.text)))
                moments += [
                    Moment(element.start_line, index, "description", None, event)
                    for event in events
                ]
    return tuple(moments)


def _without_credits(body: list[Paragraph], cast: Cast) -> list[Paragraph]:
    """Drops all up to the last credit before anyone speaks, and from the first one afterwards."""
    spoken = [
        index
        for index, paragraph in enumerate(body)
        if any(turn.speaker in cast for turn in cast.turns(paragraph.text))
    ]
    first, last = (spoken[0], spoken[-1]) if spoken else (len(body), len(body))
    opening = [i for i in range(min(first, CREDITS_REACH)) if is_credit(body[i].text)]
    closing = range(max(last + 1, len(body) - CREDITS_REACH), len(body))
    end = next((i for i in closing if is_credit(body[i].text)), len(body))
    return body[opening[-1] + 1 if opening else 0 : end]


def _moments(body: Sequence[Paragraph], cast: Cast) -> Iterator[Moment]:
    stretches = [list(_turn_stretches(paragraph.text, cast)) for paragraph in body]
    openings = [
        paragraph.text[stretch.start : stretch.start + 1]
        for paragraph, own in zip(body, stretches, strict=True)
        for stretch in own
        if stretch.speaker
    ]
    quotes_speech = 2 * sum(mark in ('"', "“") for mark in openings) > len(openings)
    scene = 0
    for paragraph, own in zip(body, stretches, strict=True):
        scene += paragraph.after_break or opens_scene(paragraph.text)
        parts = _split_off_asides(paragraph.text, own)
        if quotes_speech:
            parts = _split_off_unquoted(paragraph.text, parts)
        for part in parts:
            yield from _sentences(paragraph, part, scene)


def _turn_stretches(text: str, cast: Cast) -> Iterator[_Stretch]:
    speaker, start = None, 0
    for turn in cast.turns(text):
        yield _Stretch(speaker, start, turn.start)
        if turn.narrated:
            yield _Stretch(None, turn.start, turn.speech)
        speaker, start = turn.speaker, turn.speech
    yield _Stretch(speaker, start, len(text))


def _split_off_asides(text: str, stretches: Iterable[_Stretch]) -> Iterator[_Stretch]:
    """Brackets hold description, wherever they stand."""
    for stretch in stretches:
        start = stretch.start
        for aside in _ASIDE.finditer(text, stretch.start, stretch.end):
            if stretch.speaker or aside[0].startswith("[") or aside.start() == stretch.start:
                yield _Stretch(stretch.speaker, start, aside.start())
                yield _Stretch(None, aside.start() + 1, aside.end() - (aside[0][-1] in ")]"))
                start = aside.end()
        yield _Stretch(stretch.speaker, start, stretch.end)


def _split_off_unquoted(text: str, stretches: Iterable[_Stretch]) -> Iterator[_Stretch]:
    """Where speech stands in quotation marks, what follows them is description."""
    for stretch in stretches:
        if not stretch.speaker:
            yield stretch
            continue
        marks = [m.start() for m in _QUOTE_MARK.finditer(text, stretch.start, stretch.end)]
        for before, end in pairwise([stretch.start - 1, *marks, stretch.end]):
            piece = text[before + 1 : end]
            after_closing = before in marks and piece.startswith(" ")
            narrates = after_closing and not is_personal(piece)
            yield _Stretch(None if narrates else stretch.speaker, before + 1, end)


def _sentences(paragraph: Paragraph, stretch: _Stretch, scene: int) -> Iterator[Moment]:
    offset = stretch.start
    for sentence in split_sentences(paragraph.text[stretch.start : stretch.end]):
        offset = max(offset, paragraph.text.find(sentence, offset))
        line = paragraph.line_at(offset)
        offset += len(sentence)
        text = sentence.strip(" -:,").replace("*", "")
        if text.count('"') == 1:
            text = text.strip('"')
        if stretch.speaker and _WORD.search(text):
            yield Moment(line, scene, "dialogue", stretch.speaker, text)
        elif not stretch.speaker and (event := clean_description(text)):
            yield Moment(line, scene, "description", None, event)

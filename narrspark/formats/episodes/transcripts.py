"""Transcripts and episode screenplays, as sentences of dialogue and description."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from pathlib import PurePosixPath

from narrspark.errors import InputError
from narrspark.formats.decoding import numbered_rows
from narrspark.formats.episodes.captions.unspoken import is_song_label
from narrspark.formats.episodes.cleaning import (
    clean_description,
    is_credit,
    is_disclaimer,
    is_preview_mark,
    is_slugline,
    strip_markup,
)
from narrspark.formats.episodes.forms import (
    plain_lines,
    with_bold_as_markdown,
    with_tables_flattened,
)
from narrspark.formats.episodes.letters import readable_text
from narrspark.formats.episodes.notes import Notes, check_length, within_limits
from narrspark.formats.episodes.paragraphs import Paragraph, marked_scenes, paragraphs
from narrspark.formats.episodes.scenes import scenes_of, with_scenes
from narrspark.formats.episodes.speakers import Cast, display_name, is_role, label_of
from narrspark.formats.language import language_warning
from narrspark.formats.left_out import SCENE_MARKS
from narrspark.formats.limits import Limits
from narrspark.formats.screenplay.scenes import scene_of
from narrspark.formats.screenplay.scripts import read_script
from narrspark.formats.topics import BY_TOPIC, by_topic
from narrspark.formats.web_pages import page_rows
from narrspark.records import Dropped, Element, Moment, MomentKind, Script
from narrspark.text.sentences import split_sentences
from narrspark.text.tokens import content_words, is_personal

SCREENPLAY_SUFFIXES = frozenset({".fountain", ".fdx", ".pdf", ".xml", ".spmd"})
PAGE_SUFFIXES = frozenset({".html", ".htm"})
# Credits are looked for in this many paragraphs at each end of the file.
CREDITS_REACH = 40
# A preview of the next episode lies within this many paragraphs of the end.
PREVIEW_REACH = 40

_ASIDE = re.compile(r"\[[^\[\]]*\]?|\((?:[^()]|\([^()]*\))*+\)?")
_PAGE = re.compile(r"\s*<(?:!doctype html|html|table)\b", re.IGNORECASE)
_BRACKETED_SENTENCE = re.compile(r"[(\[][^:@]*[a-z]{2}[.!?][)\]]")
_ENDS = re.compile(r"[.?!…][\"'”’*]*$")
# What a direction leaves behind in a sentence, where punctuation follows it.
_GAP = re.compile(r", ++(?=[,.?!])|[–—] ++(?=[–—])|(?<! ) {2,}+(?=[,.?!;:])")
_QUOTE_MARK = re.compile('["“”]')
_TRIVIAL = "trivial direction"
_WORD = re.compile(r"\w")


@dataclass(slots=True)
class _Stretch:
    """Part of a paragraph: one speaker's words, or description if `speaker` is None."""

    speaker: str | None
    start: int
    end: int


def read_transcript(
    data: bytes,
    path: str,
    limits: Limits,
    *,
    encoding: str | None = None,
    notes: Notes | None = None,
) -> tuple[Moment, ...]:
    """An episode's sentences. There are none if the file holds only credits."""
    notes = notes or Notes()
    return within_limits(_read(data, path, limits, encoding, notes), path, limits, notes)


def read_film_transcript(
    data: bytes, path: str, limits: Limits, *, encoding: str | None = None
) -> Script:
    """A transcript of a story that stands alone, in a script's shape."""
    notes = Notes()
    if not (moments := read_transcript(data, path, limits, encoding=encoding, notes=notes)):
        raise InputError(path, "the transcript is empty of dialogue and description")
    foreign = language_warning(" ".join(moment.text for moment in moments), "the transcript")
    warnings = (*notes.warnings, *filter(None, [foreign]))
    scenes = scenes_of(with_scenes(moments) if moments[-1].scene > moments[0].scene else moments)
    if len(scenes) == 1 and len(stretches := by_topic(scenes[0].elements)) > 1:
        scenes, warnings = tuple(map(scene_of, stretches)), (*warnings, BY_TOPIC)
    return Script(scenes, warnings, tuple(notes.dropped))


def _read(
    data: bytes, path: str, limits: Limits, encoding: str | None, notes: Notes
) -> Iterator[Moment]:
    suffix = PurePosixPath(path).suffix.lower()
    if suffix in SCREENPLAY_SUFFIXES:
        return script_moments(read_script(data, path, limits, encoding=encoding), notes)
    text = readable_text(data, path, limits, encoding)
    site: list[Dropped] = []
    if suffix in PAGE_SUFFIXES or _PAGE.match(text):
        rows = page_rows(with_bold_as_markdown(with_tables_flattened(text)), site)
    else:
        rows = numbered_rows(strip_markup(with_bold_as_markdown(text)))
    lines = [line for _, line in rows]
    check_length(map(str.strip, lines), path, limits)
    if _is_screenplay(lines):
        return script_moments(read_script(data, path, limits, encoding=encoding), notes)
    notes.dropped += site
    lines = plain_lines(lines)
    rows = [(number, line) for (number, _), line in zip(rows, lines, strict=True)]
    cast = Cast(lines)
    body = _without_credits(list(paragraphs(rows, cast, notes)), cast, notes)
    return _moments(_without_preview(body, notes), cast, notes)


def _without_preview(body: list[Paragraph], notes: Notes) -> list[Paragraph]:
    """A preview shows what has not happened yet, so neither a link nor a recap may use it."""
    for start in range(max(len(body) - PREVIEW_REACH, 1), len(body)):
        if any(map(is_preview_mark, body[start].marks)):
            text = " ".join(paragraph.text for paragraph in body[start:])
            reason = "preview of the next episode"
            notes.drop(body[start].lines[0], reason, text, end_line=body[-1].lines[-1])
            return body[:start]
    return body


def _is_screenplay(lines: Sequence[str]) -> bool:
    """Whether the text has sluglines and tells its elements apart by indentation."""
    filled = [line for line in lines if line.strip()]
    indented = sum(line.startswith(("\t", " " * 8)) for line in filled)
    labelled = sum(label_of(line.strip()) is not None for line in filled)
    return any(map(is_slugline, filled)) and indented > max(len(filled) / 4, 4 * labelled)


def script_moments(script: Script, notes: Notes, *, keep_all: bool = False) -> Iterator[Moment]:
    """With `keep_all`, no description is too trivial, and no scene is left without a sentence."""
    notes.dropped += script.dropped
    for index, scene in enumerate(script.scenes):
        moments = [
            Moment(element.start_line, index, kind, speaker, text, heading=scene.heading)
            for element in scene.elements
            for kind, speaker, text in _element_sentences(element, notes, keep_all=keep_all)
        ]
        if keep_all and not moments:
            moments = [Moment(scene.start_line, index, "description", None, scene.text)]
        yield from moments


def _element_sentences(
    element: Element, notes: Notes, *, keep_all: bool
) -> Iterator[tuple[MomentKind, str | None, str]]:
    if element.kind == "dialogue":
        speaker = display_name(element.speaker) if element.speaker else None
        for aside in _ASIDE.findall(element.text):
            notes.drop(element.start_line, _TRIVIAL, aside)
        for sentence in split_sentences(" ".join(_ASIDE.sub("", element.text).split())):
            yield "dialogue", speaker, sentence
    elif element.kind == "action":
        for sentence in split_sentences(element.text):
            if event := sentence if keep_all else clean_description(sentence):
                yield "description", None, event
            else:
                notes.drop(element.start_line, _TRIVIAL, sentence)
    elif element.kind == "transition":
        notes.drop(element.start_line, SCENE_MARKS, element.text)


def _without_credits(body: list[Paragraph], cast: Cast, notes: Notes) -> list[Paragraph]:
    """Drops credits, and what stands between one and the file's end unless it tells the story."""
    speakers = [[turn.speaker for turn in cast.turns(paragraph.text)] for paragraph in body]
    spoken = [i for i, names in enumerate(speakers) if any(name in cast for name in names)]
    first, last = (spoken[0], spoken[-1]) if spoken else (len(body), -1)
    head = range(min(first, CREDITS_REACH))
    tail = range(max(last + 1, len(body) - CREDITS_REACH, head.stop), len(body))
    credits = {
        index
        for index, (paragraph, names) in enumerate(zip(body, speakers, strict=True))
        if _is_credit(paragraph.text, names, at_edge=index in head or index in tail)
    }
    start = max(credits.intersection(head), default=0) if spoken else 0
    end = min(credits.intersection(tail), default=len(body))
    kept: list[Paragraph] = []
    marks: list[str] = []
    for index, paragraph in enumerate(body):
        text, marks = paragraph.text, marks + paragraph.marks
        is_story = (
            start <= index < end or _BRACKETED_SENTENCE.fullmatch(text) or cast.is_subject_of(text)
        )
        is_title = not spoken and index < max(credits, default=0) and not _ENDS.search(text)
        if index in credits or is_title or not is_story:
            notes.drop(paragraph.lines[0], "credit", text, end_line=paragraph.lines[-1])
        else:
            paragraph.marks, marks = marks, []
            kept.append(paragraph)
    return kept


def _is_credit(text: str, speakers: Sequence[str], *, at_edge: bool) -> bool:
    if speakers:
        return at_edge and not (is_personal(text) or is_role(speakers[0])) and is_credit(text)
    if at_edge:
        is_direction = _BRACKETED_SENTENCE.fullmatch(text) and not is_personal(text)
        return is_credit(text) or (not is_direction and is_disclaimer(text))
    return (" by" in text or "tarring" in text) and is_credit(text)


def _moments(body: Sequence[Paragraph], cast: Cast, notes: Notes) -> Iterator[Moment]:
    stretches = [list(_turn_stretches(paragraph.text, cast)) for paragraph in body]
    openings = [
        paragraph.text[stretch.start : stretch.start + 1]
        for paragraph, own in zip(body, stretches, strict=True)
        for stretch in own
        if stretch.speaker
    ]
    quotes_speech = 2 * sum(mark in ('"', "“") for mark in openings) > len(openings)
    for paragraph, own, (scene, heading) in zip(body, stretches, marked_scenes(body), strict=True):
        text, parts, asides = _split_off_asides(paragraph.text, own)
        if quotes_speech:
            parts = list(_split_off_unquoted(text, parts))
        found = [sentence for part in parts for sentence in _sentences(text, part)]
        found += [sentence for part in asides for sentence in _sentences(paragraph.text, part)]
        for offset, speaker, sentence in sorted(found, key=itemgetter(0)):
            line = paragraph.line_at(offset)
            if is_song_label(speaker):
                notes.drop(line, "song", sentence)
            elif speaker:
                yield Moment(line, scene, "dialogue", speaker, sentence, heading=heading)
            elif event := clean_description(sentence):
                yield Moment(line, scene, "description", None, event, heading=heading)
            else:
                notes.drop(line, _TRIVIAL, sentence)


def _turn_stretches(text: str, cast: Cast) -> Iterator[_Stretch]:
    speaker, start = None, 0
    for turn in cast.turns(text):
        if turn.start:
            yield _Stretch(speaker, start, turn.start)
        if turn.narrated:
            yield _Stretch(None, turn.start, turn.speech)
        speaker, start = turn.speaker, turn.speech
    yield _Stretch(speaker, start, len(text))


def _split_off_asides(
    text: str, stretches: Iterable[_Stretch]
) -> tuple[str, list[_Stretch], list[_Stretch]]:
    """The text with its brackets blanked, its stretches between them, and those within them.

    Brackets hold description wherever they stand, but cut no sentence in two.
    """
    if "(" not in text and "[" not in text:
        return text, list(stretches), []
    letters, parts, asides = list(text), [], []
    for stretch in stretches:
        start, resumed, said = stretch.start, stretch.start, ""
        for aside in _ASIDE.finditer(text, stretch.start, stretch.end):
            if not (stretch.speaker or aside[0].startswith("[") or aside.start() == stretch.start):
                continue
            said, resumed = text[resumed : aside.start()].strip() or said, aside.end()
            asides.append(_Stretch(None, aside.start() + 1, aside.end() - (aside[0][-1] in ")]")))
            letters[aside.start() : aside.end()] = " " * len(aside[0])
            if not _interrupts(said, text[aside.end() : min(aside.end() + 40, stretch.end)]):
                parts.append(_Stretch(stretch.speaker, start, aside.start()))
                start = aside.end()
        parts.append(_Stretch(stretch.speaker, start, stretch.end))
    return "".join(letters), parts, asides


def _interrupts(before: str, after: str) -> bool:
    """Whether one sentence runs from `before` a direction on into `after` it."""
    word = re.split(r"[^\w'’]", after.lstrip(" ,.…–—-"))[0]
    if before.endswith(("...", "…", "-", "–", "—")):
        return word[:1].islower()
    opens_sentence = (
        word.istitle() and word[:2] not in ("I", "I'", "I’") and not content_words(word)
    )
    is_finished = len(split_sentences(f"{before[-20:]} Xyz")) > 1
    return not is_finished and (before.endswith(",") or not opens_sentence)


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


def _sentences(text: str, stretch: _Stretch) -> Iterator[tuple[int, str | None, str]]:
    """Each sentence with its offset and its speaker."""
    offset = stretch.start
    for sentence in split_sentences(text[stretch.start : stretch.end]):
        start = max(offset, text.find(sentence, offset))
        offset = start + len(sentence)
        if "  " in sentence:
            sentence = " ".join(_GAP.sub("", sentence).split())
        sentence = sentence.strip(" -:,").replace("*", "")
        if sentence.count('"') == 1:
            sentence = sentence.strip('"')
        if _WORD.search(sentence):
            yield start, stretch.speaker, sentence

"""A synopsis, logline, cast list or note above a script's story, in any format."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from narrspark.formats.screenplay.heading_parts import parse_heading
from narrspark.formats.screenplay.headings import Form, is_shot, recognise

FRONT_MATTER = "a synopsis, cast list or note above the story"
LONGEST_FRONT_MATTER = 600
"""In lines or paragraphs."""

_LABEL = re.compile(
    r"[\W\d_]{0,40}(?:(?:the|a|an|main|principal|major|minor|supporting|other|brief|short"
    r"|one[ -]line|story|plot|film|production|script"
    r"|character|casting|historical|technical|general|introductory|preliminary|opening"
    r"|(?:author|writer|director)['’]?s?['’]?) ){0,3}(?:"
    r"(?P<cast>cast(?: list| (?:of|and) characters)?|(?:list of )?characters|players|roles"
    r"|character (?:list|breakdowns?|descriptions?|bios?)|dramatis person(?:ae|æ)|starring"
    r"|people(?: (?:in|of) the \w+)?|personnages|personajes|personen"
    r"|who['’]?s who|persons of the \w+|in order of appearance|locations|sets|set list)"
    r"|(?P<prose>synopsis|summary|treatment|outline|overview|story(?:line| so far)?|plot|foreword"
    r"|preface|introduction|back ?story|background|notes?(?: (?:to|for|on|from|about) [\w ]{1,30})?"
    r"|about (?:the|this) \w+|statement)"
    r"|(?P<short>log[ -]?line|tag[ -]?line|premise|concept|pitch|hook|genre|theme|tone|dedication"
    r"|settings?|(?:time|place|setting)(?: (?:and|&) (?:time|place|setting))?))"
    r"(?: ?\([^()]{0,40}\))?(?:[\W_]*\Z|[*_]*(?::| [-–—])(?P<inline>.+))",
    re.IGNORECASE,
)
_SETS = re.compile(r"\W*(?:sets?|locations?)(?: list)?\W*\Z", re.IGNORECASE)
_DEDICATION = re.compile(r"\b(?:movie|film|script|screenplay) is dedicated\b|\ADedicated to\b")
_NAME = r"[-•*\d. ]{0,4}(?:[A-ZÀ-Þ][\w'’.#/-]{0,30}+ ?|(?:de|van|von|the|and) ){1,5}+"
_ENTRY = re.compile(
    rf"{_NAME}(?:[-–—:(…]|(?<!\. )\s|(?<!\.)\Z|(?P<comma>,))|.{{1,40}}?\.{{4}}|[-•*] "
)
_SURE_ENTRY = re.compile(
    r"[^.]{1,40}\.{5,}+ ?\w|[A-Z][A-Z.' ]{1,30}(?:\(.{1,12}\) )?[-–—]+ +\w+ [a-z]"
)
_MIN_UNLABELLED_ENTRIES = 3
_OPENING = re.compile(
    r"[\W\d]{0,8}(?:FADE (?:IN|UP)|(?:COLD )?OPEN(?:ING| ON|\W*\Z)|TEASER|PROLOGUE"
    r"|ACT (?:ONE|I|1)\b|(?:SUPER|TITLE CARD)\b|(?i:fade in\b|we (?:hear|see|open|begin|fade|are)\b"
    r"|(?:(?:over|on|in|under|an?|the|total|pitch) ){0,2}"
    r"(?:black(?:ness| screen)?|darkness|silence)(?:[.,:!]| ?[-–—]|\Z)))"
)
_ABOUT_THE_WORK = re.compile(
    r"\b(?:cast|parts|roles?|characters?|actors?|played|script|screenplay|film|movie|story)\b"
)
_SENTENCE = re.compile(r"\b[a-z]{2,} \S+[.!?](?: |\Z)")
_SPACED = re.compile(r"(?:\S +){3,}\S\Z")
_LONGEST_ROLE = 30
_TELLING_LENGTH = 200


class Row(NamedTuple):
    """A line or a paragraph. `is_speech` says that it is surely someone's cue or words."""

    text: str
    opens_paragraph: bool
    is_speech: bool


def is_label(text: str) -> bool:
    """Whether the text names a section of front matter, such as CAST or `Logline: ...`."""
    return _LABEL.match(_closed_up(text)) is not None


def _closed_up(text: str) -> str:
    """The start of the text, with a label typed as `C A S T` in one word."""
    text = text[:_TELLING_LENGTH]
    return " ".join(re.sub(r"(?<=\S) (?=\S)", "", text).split()) if _SPACED.match(text) else text


def find_front_matter(rows: Iterable[Row]) -> range:
    """The rows to drop. A cold opening between them and the first heading is not among them."""
    front, has_heading, in_sets = [], False, False
    for row, below in pairwise(chain(rows, [Row("", True, False)])):
        if recognise(row.text, Form.TIMED) and not (in_sets and _is_listed_set(row, below)):
            has_heading = True
            break
        front.append(row._replace(text=_closed_up(row.text)))
        in_sets = bool(in_sets or _SETS.match(front[-1].text)) and not _OPENING.match(row.text)
    first = _first_section(front)
    if first is None:
        return range(0)
    end = _story_start(front, first)
    if end is None and not has_heading:
        return range(0)
    is_title_above = not any(_SENTENCE.search(row.text) for row in front[:first])
    return range(0 if is_title_above else first, len(front) if end is None else end)


def _is_listed_set(row: Row, below: Row) -> bool:
    """Unlike a scene, an entry of a set list has no time of day, and no action under it."""
    return parse_heading(row.text)[2] is None and below.text.isupper() and not below.is_speech


def _first_section(rows: Sequence[Row]) -> int | None:
    entries = []
    for index, row in enumerate(rows):
        if is_label(row.text) or _DEDICATION.search(row.text):
            return index
        # The first row may be the film's title, whatever it says.
        if _OPENING.match(row.text) and (index or "FADE" in row.text):
            break
        if _SURE_ENTRY.match(row.text) and not is_shot(row.text):
            entries.append(index)
            if len(entries) == _MIN_UNLABELLED_ENTRIES:
                return entries[0]
    return None


def _story_start(rows: Sequence[Row], first: int) -> int | None:
    """A list ends with its entries, a logline with its paragraph, prose only at a sign of story."""
    section, paragraphs = "cast", []
    after_section = None
    for index, row in enumerate(rows[first:], first):
        label = _LABEL.match(row.text)
        if label and (row.opens_paragraph or index == first or row.text[0].isupper()):
            section = "cast" if label["cast"] else "short" if label["short"] else "prose"
            # A note that stands behind its label is one paragraph, as a logline is.
            if label["inline"] and "note" in (label["prose"] or "").lower():
                section = "short"
            paragraphs, after_section = [index] if label["inline"] else [], None
        elif not paragraphs and not _OPENING.match(row.text):
            paragraphs.append(index)
        elif row.opens_paragraph:
            if row.is_speech and section != "cast":
                return after_section or (paragraphs[-1] if paragraphs[1:] else index)
            if _opens_story(row.text, section):
                return index if "FADE" in row.text else after_section or index
            is_entry = section == "cast" and _is_entry(row.text, rows[paragraphs[0]].text)
            is_over = section != "prose" and not is_entry
            if is_over and _may_be_story(row.text) and not _is_under_name(rows, index, section):
                after_section = after_section or index
            elif section == "cast" and _SURE_ENTRY.match(row.text):
                after_section = None
            paragraphs.append(index)
    return after_section


def _is_entry(text: str, first_entry: str) -> bool:
    """`Mara, sixty, ...` may as well be action, unless the list opened in that way."""
    entry, first = _ENTRY.match(text), _ENTRY.match(first_entry)
    return bool(entry and (not entry["comma"] or first is None or first["comma"]))


def _may_be_story(text: str) -> bool:
    is_sentence = len(text) > _LONGEST_ROLE or text.endswith((".", "!", "?"))
    return is_sentence and not text.isupper() and not _ABOUT_THE_WORK.search(text)


def _opens_story(text: str, section: str) -> bool:
    if _OPENING.match(text) or "(V.O.)" in text:
        return True
    heading = recognise(text)
    return bool(heading and heading.form in (Form.PLACE, Form.SHOT) and section != "cast")


def _is_under_name(rows: Sequence[Row], index: int, section: str) -> bool:
    """Whether the row describes a person whose name is a paragraph of its own."""
    return (
        section == "cast" and rows[index - 1].text.isupper() and not is_label(rows[index - 1].text)
    )

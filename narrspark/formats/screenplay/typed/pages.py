"""What the page adds to a typed script: page numbers, running headers, (MORE) and CONTINUED."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from narrspark.formats.left_out import as_dropped
from narrspark.formats.screenplay import conventions
from narrspark.formats.screenplay.front_matter import FRONT_MATTER
from narrspark.formats.screenplay.headings import SCENE_NUMBER, Form, recognise, standard_heading
from narrspark.formats.screenplay.typed.lines import Line
from narrspark.formats.screenplay.typed.title_page import (
    without_front_matter,
    without_site,
    without_title_page,
)
from narrspark.formats.web_pages import SITE
from narrspark.records import Dropped

_PAGE_NUMBER = (
    rf"[-(\[?–— ]*+(?:(?i:page|pg|p)\.? *+)?{SCENE_NUMBER}(?: of \d+)?[-.)\]?–— ]*+"
    rf"(?:(?<=  ){SCENE_NUMBER}\.?)?"
)
_CONTINUED = (
    rf"(?:\w )?(?:{SCENE_NUMBER}\.? *+)?"
    r"(?:\(? ?(?:CONTINUED|Continued|CONT['’]?D|OMIT(?:TED)?)[.:]? ?\)?|\( ?(?i:more) ?\)|-?MORE-?)"
    rf"[: ]*+(?:\(\d+\))? *+(?:{SCENE_NUMBER}\.?)?(?: ++\d+\.)?"
)
_CONTINUED_SUFFIX = re.compile(r"(?: -{1,2})? \(?CONT(?:INUED|['’]?D)?\.?\)?(?: \(\d+\))?\Z")
_FURNITURE = re.compile(rf"(?P<number>{_PAGE_NUMBER})|{_CONTINUED}|[-_=*~ ]{{5,}}")
_PAGE_AT_MARGIN = re.compile(r"(?:   |(?i:page|\bpg?\.) ?|[/ ]\d\d +)\d{1,3}[A-Z]?\.?\Z")
_FAR_PAGE_NUMBER = re.compile(r"\A\D.* {8}\d{1,3}[A-Z]?\.\Z")
_REVISION = re.compile(r"(?i:\b(?:rev|revised|revisions?|draft)\b).*\d[/.-]\d\d?[/.-]\d\d")
_DIGITS = frozenset("0123456789")
_NUMBERS = re.compile(r"\d+(?:[A-Z]\b)?| ")
_SENTENCE = re.compile(r"[a-z]{2} \S+[.!?,]\Z|[a-z][.!?,]\Z")
_LONGEST_HEADER = 160
_LONGEST_PAGE_NUMBER = 12
# A header recurs at least twice, and at least once in this many lines.
_MOST_LINES_PER_HEADER = 600
_MIN_EDGE_SHARE = 0.8
_MIN_PAGE_LINES = 4
_EDGE_LINES = 2
_CUE_OVERHANG = 20


def story_lines(lines: list[Line], dropped: list[Dropped]) -> list[Line]:
    """The lines that tell the story. One that follows page furniture is marked `opens_page`."""
    for reason, without in (
        (SITE, without_site),
        ("a page's number, header or footer", _without_furniture),
        (FRONT_MATTER, without_front_matter),
        ("the title page", without_title_page),
    ):
        kept = without(lines)
        dropped += _missing(lines, kept, reason) if len(kept) < len(lines) else []
        lines = kept
    return lines


def _missing(lines: list[Line], kept: list[Line], reason: str) -> Iterator[Dropped]:
    kept_ids = set(map(id, kept))
    for is_kept, run in groupby(lines, lambda line: id(line) in kept_ids):
        if not is_kept:
            yield from as_dropped(((line.number, line.text) for line in run), reason)


def _without_furniture(lines: list[Line]) -> list[Line]:
    furniture = {
        index
        for index, line in enumerate(lines)
        if (line.is_loud or line.text[0] in "(pPCc" or len(line.text) <= _LONGEST_PAGE_NUMBER)
        and _is_furniture(lines, index)
    }
    furniture |= _running_headers(lines, furniture)
    furniture |= _repeated_headings(lines, furniture)
    for index in furniture:
        if index + 1 < len(lines):
            lines[index + 1].opens_page = True
    return [line for index, line in enumerate(lines) if index not in furniture]


def _is_furniture(lines: list[Line], index: int) -> bool:
    line = lines[index]
    match = _FURNITURE.fullmatch(line.text) if len(line.text) <= _LONGEST_HEADER else None
    if match is None or not match["number"]:
        return match is not None
    below = lines[index + 1] if index + 1 < len(lines) else None
    if line.text[0].isalpha() and below and _is_speech_below(line, below):
        return not line.text[0].isupper() or line.text[:2].lower() in ("p.", "pa", "pg")
    return index == 0 or line.opens_page or not _belongs_below(lines[index - 1], line)


def _is_speech_below(line: Line, below: Line) -> bool:
    """R2-D2 and K9 look like scene numbers, but have a speech right under them."""
    return below.gap == 0 and below.indent <= line.indent and not below.text.isupper()


def _belongs_below(above: Line, number: Line) -> bool:
    """A number is story text as a whole speech, or as the last word of a wrapped sentence."""
    if number.gap or _FURNITURE.fullmatch(above.text):
        return False
    if number.indent == above.indent and not above.ends_sentence:
        return not standard_heading(above.text)
    name = conventions.possible_speaker(above.text)
    is_cue = above.text[0] == "(" or bool(name and conventions.in_capitals(name))
    return is_cue and above.indent - _CUE_OVERHANG <= number.indent <= above.indent


def _repeated_headings(lines: list[Line], furniture: set[int]) -> set[int]:
    """A scene's heading typed again at the top of a page, with CONTINUED behind it."""
    repeats = set()
    latest = None
    for index, line in enumerate(lines):
        if line.is_loud and (heading := standard_heading(line.text)):
            bare = _CONTINUED_SUFFIX.sub("", heading)
            opens_page = line.opens_page or index - 1 in furniture
            if opens_page and bare == latest != heading:
                repeats.add(index)
            latest = bare
    return repeats


def _running_headers(lines: list[Line], furniture: set[int]) -> set[int]:
    """Lines that recur, but for their numbers, at the edges of pages and next to nowhere else."""
    edges = {index + step for index in furniture for step in (-1, 1)}
    for index, line in enumerate(lines):
        if line.opens_page:
            edges.update(range(index - 1, index + _EDGE_LINES))
        if not _DIGITS.isdisjoint(line.text[-2:]) and _PAGE_AT_MARGIN.search(line.text):
            edges.add(index)
    edges = {index for index in edges - furniture if 0 <= index < len(lines)}

    by_wording = defaultdict(list)
    for index in sorted(edges):
        if len(lines[index].text) <= _LONGEST_HEADER:
            by_wording[_NUMBERS.sub("", lines[index].text)].append(index)
    elsewhere = Counter([line.text for line in lines])
    elsewhere.subtract(lines[index].text for index in edges)

    headers = set()
    for places in by_wording.values():
        text = lines[places[0]].text
        is_plainly_header = _REVISION.search(text) or _FAR_PAGE_NUMBER.search(text)
        recurs = (
            len(places) >= max(2, len(lines) / _MOST_LINES_PER_HEADER)
            and len(places) >= _MIN_EDGE_SHARE * (len(places) + elsewhere[text])
            and median(b - a for a, b in pairwise(places)) >= _MIN_PAGE_LINES
        )
        if (is_plainly_header or recurs) and not _is_story(lines, places):
            headers.update(places)
    return headers


def _is_story(lines: list[Line], places: list[int]) -> bool:
    """Whether these are headings, sentences or cues that just happen to open several pages."""
    text = lines[places[0]].text
    if recognise(text, Form.TIMED):
        return True
    if _PAGE_AT_MARGIN.search(text):
        return False
    if conventions.is_transition(text) or _SENTENCE.search(text) or text[0] == "(":
        return True
    name = conventions.possible_speaker(text)
    below = [lines[index + 1] for index in places if index + 1 < len(lines)]
    speeches = sum(x.gap == 0 and not _FURNITURE.fullmatch(x.text) for x in below)
    return bool(name and conventions.in_capitals(name) and speeches > len(places) / 2)

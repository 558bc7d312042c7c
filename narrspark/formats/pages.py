"""What the page adds to a typed script: title page, page numbers, running headers, CONTINUED."""

import re
from collections import defaultdict
from itertools import pairwise
from statistics import median

from narrspark.formats.conventions import (
    SCENE_MARK,
    SCENE_NUMBER,
    in_capitals,
    is_transition,
    possible_speaker,
    standard_heading,
)
from narrspark.formats.lines import Line

_PAGE_NUMBER = re.compile(
    rf"[-(\[?–— ]*+(?:(?i:page|pg|p)\.? *)?(?:{SCENE_NUMBER})(?: of \d+)?[-.)\]?–— ]*+"
    rf"(?:{SCENE_NUMBER}\.?)?"
)
_CONTINUED = re.compile(
    rf"(?:\w )?(?:{SCENE_NUMBER}\.? *+)?"
    r"(?:\(? ?(?:CONTINUED|Continued|CONT['’]?D|OMIT(?:TED)?)[.:]? ?\)?|\( ?(?i:more) ?\)|-?MORE-?)"
    rf"[: ]*+(?:\(\d+\))? *+(?:{SCENE_NUMBER}\.?)?(?: ++\d+\.)?"
)
_RULE = re.compile(r"[-_=*~ ]{5,}")
_PAGE_AT_MARGIN = re.compile(
    r"(?:   |(?i:\bpage|\bpg?\.) ?)\d{1,3}[A-Z]?\.?\Z|[/ ]\d\d +\d+\w?\.\Z"
)
_REVISION = re.compile(r"(?i:\b(?:rev|revised|revisions?|draft)\b).*\d[/.-]\d\d?[/.-]\d\d")
_DIGITS = re.compile(r"\d+[A-Z]?")
_LONGEST_HEADER = 160
_MIN_HEADER_REPEATS = 3
_MIN_PAGE_LINES = 12

_CREDIT = re.compile(
    r"^by\b(?! (?:the|a|an|now|then)\b)|\b(?:written|screenplay|story|script|adapted|directed"
    r"|created|teleplay|novel|rewrite|play) +by\b|^(?:an? |original |an original )*screenplay\b"
    r"|^written\b|^based (?:up)?on\b|\b(?:first|second|third|final|revised|shooting|production"
    r"|rough|\d\w\w) +(?:draft|script)\b|^draft\b|\bdraft\W*$|\brevisions?\b|\brev\. +\d|^revised\b"
    r"|copyright|©|all rights reserved|\bwga\b|transcri(?:pt|bed)| - by ",
    re.IGNORECASE,
)
_OPENING = re.compile(r"FADE (?:IN|UP)|(?:OVER|ON|IN) (?:BLACK|DARKNESS)|BLACK\b|DARKNESS\b")
_PROSE = re.compile(r"\b[a-z]+,? [a-z]+,? [a-z]+\b|\b[a-z]{2,}[.!?]")
_LONGEST_TITLE_PAGE = 80
_MOST_LINES_OF_NOTICE = 2
_CENTRED_INDENT = 8
_LONGEST_FOOTER = 8


def story_lines(lines: list[Line]) -> list[Line]:
    """The lines that tell the story. One that follows page furniture is marked `opens_page`."""
    furniture = [_is_furniture(line) for line in lines]
    for index in _running_headers(lines, furniture):
        furniture[index] = True
    kept = []
    page_turned = False
    for line, is_furniture in zip(lines, furniture, strict=True):
        if not is_furniture:
            line.opens_page |= page_turned
            kept.append(line)
        page_turned = is_furniture
    _restore_spoken_numbers(kept, lines, furniture)
    return _without_site_footer(kept[_title_page_length(kept) :] or kept)


def _is_furniture(line: Line) -> bool:
    text = line.text
    if len(text) > _LONGEST_HEADER:
        return False
    return bool(_PAGE_NUMBER.fullmatch(text) or _CONTINUED.fullmatch(text) or _RULE.fullmatch(text))


def _restore_spoken_numbers(kept: list[Line], lines: list[Line], furniture: list[bool]) -> None:
    pass


def _running_headers(lines: list[Line], furniture: list[bool]) -> list[int]:
    """Lines that recur a page apart, but for their digits, and hold or touch a page's edge."""
    by_wording = defaultdict(list)
    for index, line in enumerate(lines):
        if not furniture[index] and len(line.text) <= _LONGEST_HEADER:
            by_wording[_DIGITS.sub("", line.text).replace(" ", "")].append(index)

    def at_page_edge(index: int) -> bool:
        line = lines[index]
        is_beside = any(furniture[max(0, index - 1) : index + 2])
        return is_beside or line.opens_page or bool(_PAGE_AT_MARGIN.search(line.text))

    headers = []
    for places in by_wording.values():
        text = lines[places[0]].text
        if len(places) < _MIN_HEADER_REPEATS:
            if text[-1] in ".0123456789)" and _REVISION.search(text) and at_page_edge(places[0]):
                headers += places
        elif (
            sum(map(at_page_edge, places)) >= 0.8 * len(places)
            and median(b - a for a, b in pairwise(places)) >= _MIN_PAGE_LINES
            and not (standard_heading(text) or is_transition(text) or _is_cue(lines, places))
        ):
            headers += places
    return headers


def _is_cue(lines: list[Line], places: list[int]) -> bool:
    """A speaker who often opens a page has a speech right below, which a header has not."""
    name = possible_speaker(lines[places[0]].text)
    if not name or not in_capitals(name):
        return False
    below = [lines[index + 1] for index in places if index + 1 < len(lines)]
    return sum(x.gap == 0 and not _is_furniture(x) for x in below) > len(places) / 2


def _title_page_length(lines: list[Line]) -> int:
    """Up to the last credit before the story opens, and on over names, dates and addresses."""
    last_credit = -1
    prose = 0
    front = lines[:_LONGEST_TITLE_PAGE]
    for index, line in enumerate(front):
        if _opens_story(line.text) or prose > _MOST_LINES_OF_NOTICE:
            front = front[:index]
            break
        if _CREDIT.search(line.text):
            last_credit, prose = index, 0
        elif _PROSE.search(line.text):
            prose += 1
    if last_credit < 0:
        is_bare_title = len(front) == 1 < len(lines) and not _PROSE.search(front[0].text)
        return int(is_bare_title and front[0].indent >= lines[1].indent + _CENTRED_INDENT)
    end = last_credit + 1
    while end < len(front) and front[end].gap == 0 and not front[end - 1].ends_sentence:
        end += 1
    while end < len(front) and not _starts_prose(front, end):
        end += 1
    return end


def _opens_story(text: str) -> bool:
    return bool(text.startswith(SCENE_MARK) or standard_heading(text) or _OPENING.match(text))


def _starts_prose(front: list[Line], index: int) -> bool:
    """Whether this line is story text, or the cue or slugline right above some."""
    line = front[index]
    if _PROSE.search(line.text):
        return True
    return line.text.isupper() and any(_PROSE.search(x.text) for x in front[index + 1 : index + 2])


def _without_site_footer(lines: list[Line]) -> list[Line]:
    """IMSDb ends a page with the title, `Writers :`, `Genres :` and links."""
    for index in range(max(2, len(lines) - _LONGEST_FOOTER), len(lines)):
        if lines[index].text.startswith("Writers :"):
            return lines[: index - 1]
    return lines

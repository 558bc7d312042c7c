"""What comes before and after the story: a title page, and a web site's code and links."""

import re
from dataclasses import replace
from itertools import pairwise

from narrspark.formats.screenplay.conventions import has_voice_extension
from narrspark.formats.screenplay.front_matter import LONGEST_FRONT_MATTER, Row, find_front_matter
from narrspark.formats.screenplay.headings import Form, is_shot, recognise
from narrspark.formats.screenplay.typed.lines import INDENT_STEP, Line

_CODE = re.compile(
    r"\b(?:var|let|const) [\w$]+ ?=|\bfunction ?\w* ?\([\w, ]*\) ?\{|\bif ?\((?:window|top|self)\b"
    r"|\b(?:document|window|top|location)\.[a-z]\w+ ?[.(=]|^[\w$.]+ ?= ?\S.*;$|^[\w$.]+\(.*\);$"
    r"|^(?:try )?\{$|^\}[\s)]*(?:[;(]|catch|$)|^// ?-->|^<!--|^</?(?:div|img|script)\b"
    r"|\b(?:font|margin|text|background|padding)-[a-z]+ ?: ?[\w#\"]"
)
_SITE_FOOTER = re.compile(r"^Writers :|^Back to IMSDb|\bscripts\b.*\bfair use\b")
# The start of a line tells what it is, and some of these patterns would crawl over a huge one.
_TELLING_LENGTH = 300
_LONGEST_SITE_HEADER = 150
_LONGEST_SITE_FOOTER = 12

_BYLINE = (
    r"(?:^|(?i:written|screenplay|story|script|adapted|directed|created|play|novel|book|rewrite|-)"
    r" +)(?i:by):?(?: +[A-Z]|$)"
)
_ORIGIN = (
    r"^(?:an? )?(?:original )?(?:screenplay|written)\W*$|\bmovie script|^transcri(?:pt|bed)\b"
    r"|^\(?based (?:up)?on (?!a true|true|actual|real)"
)
_DRAFT = (
    r"\b(?:first|second|third|final|revised|shooting|production|rough|early|\d\w\w) +"
    r"(?:draft|script)\b|^(?:this |previous )?drafts?\b|(?:^|\d.*\b)revis(?:ed|ions?)\b"
    r"|\brevisions?\b.*\d|\brev\. +\d"
)
_CREDIT = re.compile(rf"{_BYLINE}|(?i:{_ORIGIN}|{_DRAFT})")
_WRITER = re.compile(r"(?i:(?:written |(?:an? )?(?:original )?screenplay )?by)(?::? +[A-Z]|:?$)")
_NOTICE = re.compile(
    r"copyright|©|all rights reserved|\bwga\b|\bthis (?:script|screenplay|material)\b"
    r"|educational(?: purposes| use|$)|property of|\w@\w+\.\w|\bwww\.|https?:|\.com\b",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"\W*\d* ?(?:FADE (?:IN|UP)|(?:(?:OVER|ON|IN) )?(?:BLACK|BLACKNESS|DARKNESS)\W*\d*$)"
)
_DATE = re.compile(r"\d\d?[/.-]\d\d?[/.-]\d{2,4}(?: \w+)?")
_PLAIN_WORD = re.compile(r"(?<![\w'’])(?!(?:and|of|the|by|in|on|an|to|de|van|von)\b)[a-z]{2,}")
_SENTENCE_END = re.compile(r"""[^\W\d]{3}[.!?]["”]?(?: |$)""")
_LONGEST_TITLE_PAGE = 80
_LONGEST_TITLE_LINE = 70
_MOST_SUBTITLE_LINES = 4
_LONGEST_BARE_TITLE_PAGE = 8
_LONGEST_BARE_TITLE = 2
_CENTRED_INDENT = 8


def _is_code(text: str) -> bool:
    """JavaScript or CSS, as is left behind when a web page is saved as text."""
    return _CODE.search(text, 0, _TELLING_LENGTH) is not None


def without_site(lines: list[Line]) -> list[Line]:
    """Without a web page's own head and foot, which code and a few stock phrases give away."""
    front = _before_story(lines[:_LONGEST_SITE_HEADER])
    start = max((index + 1 for index, line in enumerate(front) if _is_code(line.text)), default=0)
    for index in range(max(start + 2, len(lines) - _LONGEST_SITE_FOOTER), len(lines)):
        if footer := _SITE_FOOTER.search(lines[index].text, 0, _TELLING_LENGTH):
            # IMSDb repeats the film's title above its writers.
            lines = lines[: index - (footer[0] == "Writers :")]
            break
    return [x for x in lines[start:] if not (x.text[-1] in ";{}" and _is_code(x.text))]


def without_front_matter(lines: list[Line]) -> list[Line]:
    front = lines[: LONGEST_FRONT_MATTER + 1]
    least_gap = min((line.gap for line in front[1:]), default=0)
    is_uniform = all(line.gap == least_gap for line in front[1:])
    rows = (
        Row(
            line.text,
            (line.gap > least_gap or line.opens_page or is_uniform) and not line.text[0].islower(),
            line.text.isupper() and (has_voice_extension(line.text) or _is_inset(line, below)),
        )
        for line, below in pairwise(front)
    )
    section = find_front_matter(rows)
    return lines[: section.start] + lines[section.stop :]


def _is_inset(cue: Line, below: Line) -> bool:
    return not below.gap and cue.indent - INDENT_STEP >= below.indent >= _CENTRED_INDENT


def without_title_page(lines: list[Line]) -> list[Line]:
    """Drops opening lines only where a credit, a page break or brevity gives them away."""
    front = _before_story(lines[:_LONGEST_TITLE_PAGE])
    end = _credits_end([replace(line, text=line.text[:_TELLING_LENGTH]) for line in front])
    if not end and front and _DATE.fullmatch(front[0].text):
        end = 1
    elif end:
        while end < len(front) and _is_name_or_date(lines[end]) and not _heads_story(lines, end):
            end += 1
    while 0 < end < len(front) and _DATE.fullmatch(front[end].text):
        end += 1
    if end < len(front) < len(lines) and _is_bare_title(front[end:], lines[len(front)]):
        end = len(front)
    return lines[end:] or lines


def _before_story(lines: list[Line]) -> list[Line]:
    for index, line in enumerate(lines):
        if recognise(line.text, Form.TIMED) or _OPENING.match(line.text):
            return lines[:index]
    return lines


def _credits_end(lines: list[Line]) -> int:
    """Past the last credit or notice that no story text comes before."""
    end = subtitles = 0
    in_notice = False
    for index, line in enumerate(lines):
        runs_on = in_notice and line.gap == 0 and not lines[index - 1].ends_sentence
        in_notice = runs_on or _NOTICE.search(line.text) is not None
        is_sentence = bool(_PLAIN_WORD.search(line.text) and _SENTENCE_END.search(line.text))
        if in_notice or (_CREDIT.search(line.text) and not (is_sentence and _is_prose(line))):
            end, subtitles = index + 1, 0
        elif not _is_name_or_date(line):
            subtitles += 1
            if (is_sentence and not _is_logline(lines, index)) or subtitles > _MOST_SUBTITLE_LINES:
                break
    return end


def _is_logline(lines: list[Line], index: int) -> bool:
    """Whether the line is in a lone paragraph between the title and the writer's name."""
    starts = [i for i in range(1, len(lines)) if lines[i].gap][:2]
    if len(starts) < 2 or not starts[0] <= index < starts[1]:
        return False
    is_titled = _is_name_or_date(lines[0]) and not is_shot(lines[0].text)
    return is_titled and _WRITER.match(lines[starts[1]].text) is not None


def _is_prose(line: Line) -> bool:
    """Whether the words before a credit are a sentence's, as in `a letter written by Ann.`"""
    credit = _CREDIT.search(line.text)
    return bool(credit and len(_PLAIN_WORD.findall(line.text[: credit.start()])) > 1)


def _is_name_or_date(line: Line) -> bool:
    text = line.text
    is_short = len(" ".join(text.split())) <= _LONGEST_TITLE_LINE
    return is_short and not _PLAIN_WORD.search(text) and not text.endswith((",", ":", "!", "?"))


def _heads_story(lines: list[Line], index: int) -> bool:
    """Whether this is the cue or the slugline above the story's first words."""
    line, below = lines[index], lines[min(index + 1, len(lines) - 1)]
    is_story_below = not _is_name_or_date(below) and bool(_before_story([below]))
    return line.opens_page or (line.is_loud and is_story_below)


def _is_bare_title(front: list[Line], opening: Line) -> bool:
    """No sentence, and on a page of its own, or centred, or just a line or two of names."""
    if len(front) > _LONGEST_BARE_TITLE_PAGE:
        return False
    if any(_SENTENCE_END.search(line.text) for line in front):
        return False
    is_centred = all(line.indent >= opening.indent + _CENTRED_INDENT for line in front)
    is_names = all(_is_name_or_date(x) and not is_shot(x.text) for x in front)
    return opening.opens_page or (is_names and (is_centred or len(front) <= _LONGEST_BARE_TITLE))

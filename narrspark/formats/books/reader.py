"""A book as a scene for each chapter, and a play as its own scenes, or else its acts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from narrspark.formats.books.headings import Heading, Level, heading_of
from narrspark.formats.books.paragraphs import Paragraph, Troupe, elements_of, paragraphs_of
from narrspark.formats.left_out import SCENE_MARKS, Row, as_dropped
from narrspark.formats.screenplay.heading_parts import parse_heading
from narrspark.records import Dropped, Element, Scene, Script

FRONT_MATTER = "the title, contents or cast list above the story"

_LONGEST_TITLE = 90
# Text above the first chapter is story if it is this long, and nothing labels it otherwise.
_SHORTEST_OPENING = 300
# In a play, it is story if it holds this many speeches.
_MIN_OPENING_SPEECHES = 4
_FRONT_LABEL = re.compile(
    r"\W*(?:(?:table of )?contents|preface|foreword|introduction|dedicat|(?:the )?persons"
    r"|dramatis|(?:the )?characters|cast\b|copyright|produced by|transcribe)",
    re.IGNORECASE,
)
_THE_END = re.compile(r"\W*(?:THE END|The End|FINIS)\W*")
_ENDS_SENTENCE = re.compile(r"[.!?…,;:\"”'’)\]]$")
_MID_SENTENCE = re.compile(r" [a-z]+,?$")
_ACT = re.compile(r"\bact\b", re.IGNORECASE)
_THE_SAME = re.compile(r"\Athe same\W+", re.IGNORECASE)


@dataclass(slots=True)
class _Division:
    """`head` has the paragraphs of its heading, which is None above the first."""

    heading: Heading | None
    head: list[Paragraph] = field(default_factory=list)
    title: str = ""
    body: list[Paragraph] = field(default_factory=list)

    @property
    def level(self) -> Level | None:
        return self.heading.level if self.heading else None

    @property
    def rows(self) -> list[Row]:
        return [row for paragraph in self.head + self.body for row in paragraph.rows]


def read_book(rows: Sequence[Row]) -> Script | None:
    """None for text that is not divided as a book or a play is."""
    rows = [(number, " ".join(text.split())) for number, text in rows]
    troupe = Troupe(rows)
    paragraphs = paragraphs_of(rows, troupe)
    for levels in _possible_levels(paragraphs, troupe):
        front, story = _parted(_divisions(paragraphs, levels, troupe), troupe)
        if sum(bool(division.body) for division in story) > 1:
            dropped = as_dropped(front, FRONT_MATTER) + _cut_back_matter(story[-1])
            scenes = tuple(_scenes(story, troupe, dropped))
            return Script(scenes, dropped=tuple(dropped))
    return None


def _possible_levels(paragraphs: Sequence[Paragraph], troupe: Troupe) -> Iterator[set[Level]]:
    """The kinds of heading to believe, the surest first."""
    headings = [heading_of(paragraph.rows[0][1]) for paragraph in paragraphs]
    levels = [heading and heading.level for heading in headings]
    # An old screenplay may come in parts, which are far longer than its scenes.
    has_acts = any(x and x.level == Level.PART and _ACT.search(x.text) for x in headings)
    named = {Level.PROLOGUE, Level.PART} if has_acts or not troupe.is_play else {Level.PROLOGUE}
    if Level.CHAPTER in levels:
        yield named | {Level.CHAPTER}
    # A page's number may stand in mid-sentence, and a chapter's does not.
    numbered = [i for i, level in enumerate(levels) if level == Level.NUMBER and i]
    interrupting = sum(bool(_MID_SENTENCE.search(paragraphs[i - 1].text)) for i in numbered)
    if not troupe.is_play and numbered and 4 * interrupting < len(numbered):
        yield named | {Level.NUMBER}
    if Level.MARKED in levels or (Level.PART in levels and Level.PART in named):
        yield named | {Level.MARKED}
    if not troupe.is_play or any(x and "break" in x.text.lower() for x in headings):
        yield {Level.BREAK}


def _divisions(
    paragraphs: Sequence[Paragraph], levels: set[Level], troupe: Troupe
) -> list[_Division]:
    divisions = [_Division(None)]
    for paragraph in paragraphs:
        last, heading = divisions[-1], heading_of(paragraph.rows[0][1])
        below = [text for _, text in paragraph.rows[1:]]
        is_short = len(below) <= 1 and not any(map(heading_of, below))
        if heading and heading.level in levels and is_short:
            title = " ".join([heading.title, *below]).strip()
            divisions.append(_Division(heading, [paragraph], title))
        elif last.head and not (last.body or last.title) and _is_title(paragraph, last, troupe):
            last.head.append(paragraph)
            last.title = paragraph.text
        else:
            last.body.append(paragraph)
    return divisions


def _is_title(paragraph: Paragraph, division: _Division, troupe: Troupe) -> bool:
    text = paragraph.text
    if troupe.is_play or division.level in (Level.MARKED, Level.BREAK):
        return False
    is_sentence = _ENDS_SENTENCE.search(text) and not (text.isupper() or text.istitle())
    return len(text) <= _LONGEST_TITLE and not is_sentence and text[0] not in "\"“'‘"


def _parted(divisions: list[_Division], troupe: Troupe) -> tuple[list[Row], list[_Division]]:
    """The front matter, and the story. In a list of contents, no heading has text below it."""
    chapters = (Level.CHAPTER, Level.NUMBER)
    has_chapters = any(division.level in chapters and division.body for division in divisions)
    told = [
        index
        for index, (above, division) in enumerate(pairwise(divisions), 1)
        if division.body
        and (division.level != Level.PART or not has_chapters)
        and not _ends_contents(above, division, divisions[index + 1 :])
        and not _FRONT_LABEL.match(division.head[0].text)
    ]
    if not told:
        return [], []
    start = told[0]
    while start > 1 and divisions[start - 1].level == Level.PART != divisions[start].level:
        if len(divisions[start - 1].body) > 1:
            break
        start -= 1
    above = [paragraph for division in divisions[:start] for paragraph in division.body]
    if sum(map(troupe.is_regular_speech, above)) >= _MIN_OPENING_SPEECHES:
        return [], divisions
    front = [row for division in divisions[:start] for row in division.rows]
    heading = divisions[told[0]].heading
    if start == 1 and divisions[0].body and heading and _is_opening(divisions[0], heading):
        return [], divisions
    return front, divisions[start:]


def _ends_contents(above: _Division, division: _Division, later: list[_Division]) -> bool:
    """The last entry of the contents has the rest of the front matter below it."""
    is_within_part = above.level == Level.PART != division.level
    is_listed = above.heading and not above.body and not is_within_part
    is_later_begun = any(other.heading and other.heading.is_first for other in later)
    return bool(is_listed and division.heading and not division.heading.is_first and is_later_begun)


def _is_opening(top: _Division, first: Heading) -> bool:
    texts = [paragraph.text for paragraph in top.body]
    if first.level == Level.BREAK:
        return True
    if any(map(_FRONT_LABEL.match, texts)):
        return False
    prose = sum(len(text) for text in texts if _ENDS_SENTENCE.search(text))
    return prose >= _SHORTEST_OPENING or (prose > 0 and bool(first.number) and not first.is_first)


def _cut_back_matter(last: _Division) -> list[Dropped]:
    end = next((i for i, p in enumerate(last.body) if i and _THE_END.fullmatch(p.text)), None)
    if end is None:
        return []
    rows = [row for paragraph in last.body[end:] for row in paragraph.rows]
    del last.body[end:]
    return as_dropped(rows, "what follows the story's end")


def _scenes(story: list[_Division], troupe: Troupe, dropped: list[Dropped]) -> Iterator[Scene]:
    """A scene's heading names its act too, since each act counts its scenes anew."""
    act = ""
    for division in story:
        rows = [row for paragraph in division.head for row in paragraph.rows]
        own = " ".join(" ".join(p.text for p in division.head).strip("#*_ ").split())
        if division.level == Level.PART and troupe.is_play:
            act = own
        if not division.body or division.level == Level.BREAK:
            dropped += as_dropped(rows, SCENE_MARKS)
            own = ""
        if not division.body:
            continue
        is_in_act = division.level == Level.CHAPTER and not own.upper().startswith("ACT")
        heading = f"{act} {own}".strip() if is_in_act else own
        elements = [Element("heading", None, heading, rows[0][0], rows[-1][0])] if own else []
        elements += elements_of(division.body, troupe)
        place = _THE_SAME.sub("", division.title) if troupe.is_play else None
        lines = elements[0].start_line, elements[-1].end_line
        yield Scene(heading or None, *lines, tuple(elements), *parse_heading(place))

"""Fountain, by the syntax at fountain.io."""

import re
from collections.abc import Iterator
from itertools import groupby

from narrspark.formats.screenplay import conventions, headings
from narrspark.formats.screenplay.front_matter import is_label
from narrspark.formats.screenplay.tagged.parts import Part, Role, action_role, to_elements
from narrspark.records import Dropped, Element

_Row = tuple[int, str]

_TITLE_KEY = re.compile(
    r"(?i:title|credit|authors?|source|(?:draft )?date|contact|copyright|notes|revision)[:：]"
)
_MARKS = re.compile(r"^(?:\.[^\W\d]|@\w|!\w|>|#+ |= |~\w|/\*|\[\[)|\^$|#\w+#$", re.MULTILINE)
_NOTE = re.compile(r"\[\[(?:(?!\n\n|\[\[|\]\]).)*+\]\]", re.DOTALL)
_INLINE_NOTE = re.compile(r"\[\[[^\[\]]+\]\]|/\*[^*]+\*/")
_MARKED = "the title page, a note or the outline"
_OUTLINE = ("#", "=")
_FORCED_HEADING = re.compile(r"\.[^\W_]|\.[\"'(*_]")
_EMPHASIS = re.compile(r"(?<!\\)(\*{1,3}|_)(?=[^\s*])((?:(?!\1).){1,500}?)(?<=[^\s\\])\1")
_ESCAPE = re.compile(r"\\([*_])")
_REMOVED = "\x00"


def looks_like_fountain(text: str) -> bool:
    """A title page of keys, or Fountain's own marks, in a script set flush left."""
    line_count = text.count("\n") + 1
    title_page, _, body = text.partition("\n\n")
    if (
        not (title_page and body)
        or body.count("\n" + " " * 8) + body.count("\n\t") > line_count / 10
    ):
        return False
    return bool(_TITLE_KEY.match(text.lstrip())) or len(_MARKS.findall(text)) >= line_count / 200


def read_fountain(text: str, dropped: list[Dropped]) -> list[Element]:
    """What Fountain itself marks as no part of the script is added to `dropped`."""
    paragraphs = _paragraphs(_NOTE.sub(lambda note: _erased(note[0]), _without_boneyard(text)))
    if paragraphs and _TITLE_KEY.match(paragraphs[0][0][1]):
        del paragraphs[0]
    kept = {number for rows in paragraphs for number, _ in rows}
    filled = [row for row in enumerate(map(str.strip, text.split("\n")), 1) if row[1]]
    for is_kept, group in groupby(filled, lambda row: row[0] in kept):
        run = list(group)
        if is_kept:
            notes = ((number, x) for number, line in run for x in _INLINE_NOTE.findall(line))
            dropped += [Dropped(number, number, _MARKED, note) for number, note in notes]
        else:
            dropped.append(Dropped(run[0][0], run[-1][0], _MARKED, " ".join(x for _, x in run)))
    return to_elements(part for rows in paragraphs for part in _parts(rows))


def _erased(text: str) -> str:
    """A mark on each line of the text, so that later lines keep their numbers."""
    return _REMOVED + f"\n{_REMOVED}" * text.count("\n")


def _without_boneyard(text: str) -> str:
    kept = []
    position = 0
    while (start := text.find("/*", position)) >= 0 and (end := text.find("*/", start + 2)) >= 0:
        kept += [text[position:start], _erased(text[start:end])]
        position = end + 2
    return "".join([*kept, text[position:]])


def _single_spaced(text: str) -> list[_Row]:
    """The numbered lines. In a double-spaced text, even a blank line has another after it."""
    rows = list(enumerate(text.rstrip().split("\n"), 1))
    is_double = not any(line for _, line in rows[1::2]) and not all(line for _, line in rows[::2])
    return rows[::2] if is_double else rows


def _paragraphs(text: str) -> list[list[_Row]]:
    """Runs of lines between blank ones. Two spaces on an empty line hold a paragraph together."""
    paragraphs: list[list[_Row]] = [[]]
    is_front = True
    for number, raw in _single_spaced(text):
        line = raw.replace(_REMOVED, "").strip()
        is_front = is_front and not headings.standard_heading(line.removeprefix("."))
        # `# Synopsis` stays, to show what the text under it is.
        if is_front and line.startswith("#") and is_label(line):
            line = line.lstrip("# ")
        is_outline = line.startswith(_OUTLINE) and not (paragraphs[-1] and line[1:2].isdigit())
        if line and not is_outline:
            paragraphs[-1].append((number, line))
        elif raw != "  " and _REMOVED not in raw and paragraphs[-1]:
            paragraphs.append([])
    return [rows for rows in paragraphs if rows]


def _parts(rows: list[_Row]) -> Iterator[Part]:
    """Headings and transitions that open the paragraph, then one speech or one action."""
    start = 0
    for number, line in rows:
        if (single := _single_line(line, is_alone=len(rows) == 1)) is None:
            break
        yield Part(*single, number, number)
        start += 1
    if not (rows := rows[start:]):
        return
    number, first = rows[0]
    if len(rows) > 1 and _is_cue(first, rows[1][1]):
        yield Part("cue", _plain(first.removeprefix("@")), number, number)
        yield from (Part("dialogue", _plain(line.removeprefix("~")), n, n) for n, line in rows[1:])
    else:
        text = " ".join(_plain(_without_action_marks(line)) for _, line in rows)
        yield Part("action", text, number, rows[-1][0])


def _single_line(line: str, *, is_alone: bool) -> tuple[Role, str] | None:
    if line.startswith(("!", "@")):
        return None
    if _FORCED_HEADING.match(line):
        return "heading", headings.without_right_number(_plain(line[1:]))
    text = _plain(line)
    if text.startswith(">") and not text.endswith("<"):
        return "transition", text[1:]
    role = (
        "transition" if is_alone and text.isupper() and text.endswith("TO:") else action_role(text)
    )
    return None if role == "action" else (role, text)


def _is_cue(line: str, below: str) -> bool:
    if line.startswith(("@", "!", ">", "~", "(")):
        return line[0] == "@"
    name = conventions.speaker_name(_plain(line))
    # Chinese and Japanese have no capitals, so only a parenthetical can show a cue.
    is_caseless = name.isalpha() and name.upper() == name.lower()
    return conventions.in_capitals(name) or (is_caseless and below.startswith(("(", "（")))


def _without_action_marks(line: str) -> str:
    is_centred = line.startswith(">") and line.endswith("<")
    return line[1:-1] if is_centred else line.removeprefix("!").removeprefix("~")


def _plain(text: str) -> str:
    """Without the marks for italics, bold and underlining, which may nest."""
    if "*" not in text and "_" not in text:
        return text
    for _ in range(3):
        text = _EMPHASIS.sub(r"\2", text)
    return _ESCAPE.sub(r"\1", text)

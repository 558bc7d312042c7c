"""Lines of typed text, as plain text, HTML and PDF all hand them to the screenplay parser."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from narrspark.formats.decoding import visible

INDENT_STEP = 3
"""Margins closer than this many columns count as the same."""

_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u3000\v\u2028\u2029]")
_LOUD = re.compile(r"(?:Ma?c|D[eiu]|L[ae]|Mrs?\. |Dr\. |\d+[a-z]{1,2} )?(?:[^a-z]{3}|[^a-z]{1,2}$)")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d]-)\n(?=[a-z])")
_SENTENCE_ENDS = (*".!?\"'”’)…—", "--", " -")


@dataclass(slots=True)
class Line:
    """A line with text on it. `gap` counts the blank lines above it.

    A loud line opens in capitals, as cues and sluglines do. Most lines do not, and that one test
    spares them many others. `name` is set where the line has the shape of a speaker's cue.
    """

    number: int
    indent: int
    text: str
    gap: int
    is_loud: bool
    opens_page: bool
    ends_sentence: bool
    name: str | None = None


def typed_lines(rows: Iterable[tuple[int, str]]) -> list[Line]:
    """Measure (line number, text) rows, dropping blank ones and revision stars."""
    lines = []
    gap, opens_page = 0, False
    for number, row in rows:
        if not row:
            gap += 1
            continue
        if "\f" in row:
            row, opens_page = row.replace("\f", ""), True
        if not row.isascii():
            row = _ODD_SPACE.sub(" ", visible(row))
        row = (row.expandtabs() if "\t" in row else row).rstrip()
        if row[-1:] == "*":
            row = _without_stars(row)
        if text := row.lstrip():
            indent, is_loud = len(row) - len(text), _LOUD.match(text) is not None
            ends_sentence = text.endswith(_SENTENCE_ENDS)
            lines.append(Line(number, indent, text, gap, is_loud, opens_page, ends_sentence))
            gap, opens_page = 0, False
        else:
            gap += 1
    return lines


def _without_stars(row: str) -> str:
    """A star in the margin marks a revised line. One that closes *emphasis* stays."""
    bare = row.rstrip("* ")
    return bare if "*" not in bare or row[len(bare)] == " " else row


def join_wrapped(texts: Iterable[str]) -> str:
    """Wrapped lines as one, with single spaces. A word broken at a hyphen is closed up."""
    text = "\n".join(texts)
    text = (_BROKEN_WORD.sub("", text) if "-\n" in text else text).replace("\n", " ")
    return " ".join(text.split()) if "  " in text else text

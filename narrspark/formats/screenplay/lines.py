"""Lines of typed text, as plain text, HTML and PDF all hand them to the screenplay parser."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_INVISIBLE = re.compile("[\u200b-\u200d\u2060\ufeff\xad]")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u3000\v\u2028\u2029]")
_LOUD = re.compile(r"(?:Ma?c|D[eiu]|L[ae]|Mrs?\. |Dr\. |\d+[a-z]{1,2} )?(?:[^a-z]{3}|[^a-z]{1,2}$)")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d]-)\n(?=[a-z])")
_SENTENCE_ENDS = (*".!?\"'”’)…—", "--", " -")


@dataclass(slots=True)
class Line:
    """A line with text on it. `gap` counts the blank lines above it.

    A loud line opens in capitals, as cues and sluglines do. Most lines do not, and that one test
    spares them many others.
    """

    number: int
    indent: int
    text: str
    gap: int
    is_loud: bool
    opens_page: bool

    @property
    def ends_sentence(self) -> bool:
        return self.text.endswith(_SENTENCE_ENDS)


def typed_lines(rows: Iterable[tuple[int, str]]) -> list[Line]:
    """Measure (line number, text) rows, dropping blank ones and revision stars."""
    lines = []
    gap, opens_page = 0, False
    for number, row in rows:
        if "\f" in row:
            row, opens_page = row.replace("\f", ""), True
        if not row.isascii():
            row = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", row))
        row = row.expandtabs().rstrip()
        if row.endswith("*"):
            row = _without_stars(row)
        if text := row.lstrip():
            is_loud = _LOUD.match(text) is not None
            lines.append(Line(number, len(row) - len(text), text, gap, is_loud, opens_page))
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
    return " ".join((_BROKEN_WORD.sub("", text) if "-\n" in text else text).split())

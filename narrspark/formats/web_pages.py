"""Scripts in HTML, whole or as leftover tags in a text file, as rows of plain text."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser
from itertools import groupby
from operator import attrgetter

from narrspark.formats.left_out import as_dropped
from narrspark.formats.screenplay.headings import standard_heading
from narrspark.records import Dropped

SITE = "a web site's code or links"

_HIDDEN = ("script", "style", "title", "noscript", "nav", "select", "iframe")
_PARAGRAPHS = ("p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "table", "ul", "ol", "hr")
_ROWS = ("br", "div", "tr", "li", "center", "dd", "dt", "section", "article", "header", "footer")
_OTHERS = (
    "html", "head", "body", "meta", "link", "base", "pre", "a", "b", "i", "u", "s", "em", "strong",
    "span", "font", "tt", "code", "sup", "sub", "small", "big", "img", "td", "th", "tbody", "thead",
    "form", "input", "option", "button", "label", "dl", "main", "aside", "ins", "o:p", "!doctype",
)  # fmt: skip
_TAG = rf"/?(?:{'|'.join(_HIDDEN + _PARAGRAPHS + _ROWS + _OTHERS)})(?:[\s/][^<>]{{0,2000}})?>"
_MARKUP = re.compile(
    rf"<(?:{_TAG}|!--)|&(?:amp|nbsp|quot|apos|lt|gt|#\d+|#x\w+|\w\w?(?:squo|dquo|dash));",
    re.IGNORECASE,
)
_LITERAL_BRACKET = re.compile(rf"<(?!{_TAG}|!--|\?xml [^<>]{{0,200}}>)", re.IGNORECASE)
_UNKNOWN_BRACKET_IN_PAGE = re.compile(r"<(?=/|\w[\w:-]{0,40}\s[^<>=]{0,100}=)[^<>]{1,2000}>")
_OVERLONG_REFERENCE = re.compile(r"&(?=#\d{10})")
_OPENER = re.compile(rf"<({'|'.join(_HIDDEN)})\b[^<>]{{0,2000}}>|<!--", re.IGNORECASE)
_CLOSER = re.compile(rf"</({'|'.join(_HIDDEN)})>|-->", re.IGNORECASE)
_LINE_TAG = re.compile(r"<(?:br|p|div)\b", re.IGNORECASE)
_PREFORMATTED = re.compile(r"<pre\b", re.IGNORECASE)
_PAGE = re.compile(r"<(?:html|body|table)\b", re.IGNORECASE)
_SPACES = re.compile(r"[ \t]+")


@dataclass(slots=True)
class _Row:
    number: int
    pieces: list[str]
    is_preformatted: bool = False


def has_markup(text: str) -> bool:
    return ("<" in text or "&" in text) and _MARKUP.search(text) is not None


def page_rows(text: str, dropped: list[Dropped]) -> list[tuple[int, str]]:
    """(line in the file, text) for each row that a browser would show, without the site's own.

    The site's own text is added to `dropped`.
    """
    has_pre = _PREFORMATTED.search(text) is not None
    flows = not has_pre and len(_LINE_TAG.findall(text)) > text.count("\n") / 10
    reader = _Reader(flows=flows)
    reader.feed(_with_literal_brackets(text))
    reader.close()
    rows = reader.rows
    dropped += reader.hidden
    outside = ("".join(row.pieces).strip() for row in rows if not row.is_preformatted)
    if has_pre and _PAGE.search(text) and not any(map(standard_heading, outside)):
        for is_preformatted, group in groupby(rows, attrgetter("is_preformatted")):
            if not is_preformatted:
                dropped += as_dropped(((row.number, "".join(row.pieces)) for row in group), SITE)
        rows = [row for row in rows if row.is_preformatted]
    return [(row.number, "".join(row.pieces)) for row in rows]


def _with_literal_brackets(text: str) -> str:
    """Keep the parser from taking <sighs> for a tag, or all the story for unclosed code."""
    last_closers = {(x[1] or "!--").lower(): x.start() for x in _CLOSER.finditer(text)}

    def if_closed(opener: re.Match[str]) -> str:
        is_closed = last_closers.get((opener[1] or "!--").lower(), -1) > opener.start()
        return opener[0] if is_closed else "\n" * opener[0].count("\n")

    text = _LITERAL_BRACKET.sub(_bracket, _OPENER.sub(if_closed, text))
    return _OVERLONG_REFERENCE.sub("&amp;", text)


def _bracket(match: re.Match[str]) -> str:
    return "<" if _UNKNOWN_BRACKET_IN_PAGE.match(match.string, match.start()) else "&lt;"


class _Reader(HTMLParser):
    """Where text `flows`, tags break its rows. Elsewhere the file's own line ends do."""

    def __init__(self, *, flows: bool) -> None:
        super().__init__()
        self.flows = flows
        self.rows = [_Row(1, [])]
        self.hidden_by: str | None = None
        self.hidden: list[Dropped] = []
        self.in_pre = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _HIDDEN:
            self.hidden_by = self.hidden_by or tag
        elif tag in ("pre", "body"):
            self.hidden_by, self.in_pre = None, self.in_pre or tag == "pre"
        elif tag in ("td", "th") and self.rows[-1].pieces and not self.hidden_by:
            self.rows[-1].pieces.append("\t")
        self._break(tag)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._break(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag == self.hidden_by:
            self.hidden_by = None
        elif tag == "pre":
            self.in_pre = False
        if tag != "br":
            self._break(tag)

    def handle_data(self, data: str) -> None:
        if self.hidden_by:
            if data.strip():
                line = self.getpos()[0]
                self.hidden.append(
                    Dropped(line, line + data.rstrip().count("\n"), SITE, " ".join(data.split()))
                )
            return
        for offset, piece in enumerate(data.split("\n")):
            if not self.flows and offset:
                self.rows.append(_Row(0, [], self.in_pre))
            row = self.rows[-1]
            if self.flows:
                piece = _SPACES.sub(" ", f" {piece}" if offset else piece)
                piece = piece if row.pieces else piece.lstrip(" ")
            if not row.pieces:
                row.number, row.is_preformatted = self.getpos()[0] + offset, self.in_pre
            if piece:
                row.pieces.append(piece)

    def _break(self, tag: str) -> None:
        if not (tag in _ROWS or tag in _PARAGRAPHS or tag == "pre"):
            return
        if self.rows[-1].pieces or (self.flows and tag == "br"):
            self.rows.append(_Row(self.getpos()[0], [], self.in_pre))
        if self.flows and tag in _PARAGRAPHS and self.rows[1:] and self.rows[-2].pieces:
            self.rows.append(_Row(self.getpos()[0], []))

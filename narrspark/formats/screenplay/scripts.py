"""A screenplay, book or play to scenes. Content tells the formats apart; a name only hints."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from narrspark.errors import InputError
from narrspark.formats.books.licence import without_licence
from narrspark.formats.books.reader import read_book
from narrspark.formats.decoding import mended, numbered_rows, unmended_text, visible
from narrspark.formats.language import language_warning
from narrspark.formats.limits import Limits
from narrspark.formats.screenplay.conventions import is_transition
from narrspark.formats.screenplay.front_matter import (
    FRONT_MATTER,
    LONGEST_FRONT_MATTER,
    Row,
    find_front_matter,
)
from narrspark.formats.screenplay.headings import SCENE_MARK, Form, recognise
from narrspark.formats.screenplay.pdf.reader import pdf_text
from narrspark.formats.screenplay.scenes import build_script
from narrspark.formats.screenplay.tagged.corpus_xml import read_corpus_xml
from narrspark.formats.screenplay.tagged.fdx import read_fdx
from narrspark.formats.screenplay.tagged.fountain import looks_like_fountain, read_fountain
from narrspark.formats.screenplay.typed.parser import read_rows
from narrspark.formats.web_pages import has_markup, page_rows
from narrspark.records import Dropped, Element, Script

# A book comes with its scenes, and a screenplay as elements.
_Story = Script | list[Element]

_PDF = re.compile(rb"%PDF-\d")
_XML_ROOT = re.compile(
    r"\s*+(?P<declaration><\?xml[^>]*+>)?(?:\s*+(?:<!--.*?-->|<\?[^>]*+>))*+\s*+"
    r"(?:<(?P<doctype>!DOCTYPE\s++)?(?P<root>[\w:.-]++))?",
    re.DOTALL | re.IGNORECASE,
)
_SCENE_TAG = re.compile(r"<scene[\s>]")
_NOT_TEXT_SUFFIXES = (".pdf", ".fdx", ".xml")
_HEAD = 1024
_TOLD_CUT = re.compile(r"[(\[]?Cut (?:back )?to ")
# A book or a play may have a line or two that pass for a screenplay's.
_MIN_SCREENPLAY_SIGNS = 2
_MOST_LINES_A_SIGN = 1000


def read_script(data: bytes, path: str, limits: Limits, *, encoding: str | None = None) -> Script:
    """Raises InputError, with the cause, for a file that holds no readable story."""
    limits.check_file_size(len(data), path)
    dropped: list[Dropped] = []
    script = _read(data, path, limits, encoding, dropped)
    if not isinstance(script, Script):
        if not any(element.text.strip() for element in script):
            raise InputError(path, "the script is empty" if data.strip() else "the file is empty")
        limits.check_length(sum(len(element.text) for element in script), len(script), path)
        script = build_script(script, keep_split=SCENE_MARK.encode() in data)
    text = " ".join([element.text for scene in script.scenes for element in scene.elements])
    warnings = (*script.warnings, *filter(None, [language_warning(text, "the script")]))
    in_order = sorted([*dropped, *script.dropped], key=lambda run: run.start_line)
    return Script(script.scenes, warnings, tuple(in_order))


def _read(
    data: bytes, path: str, limits: Limits, encoding: str | None, dropped: list[Dropped]
) -> _Story:
    if _PDF.search(data, 0, _HEAD):
        return _from_rows(numbered_rows(pdf_text(data, path, limits)), dropped)
    text = unmended_text(data, path, encoding=encoding)
    match _xml_root(text):
        case "FinalDraft":
            return _without_front_matter(read_fdx(visible(mended(text)), path, limits), dropped)
        case str() if _SCENE_TAG.search(text):
            return read_corpus_xml(mended(text), path, limits)
        case str(root):
            raise InputError(path, f"XML of an unknown or malformed kind, with the root <{root}>")
    limits.check_length(len(text), text.count("\n"), path)
    story = _from_text(visible(mended(text)), path, limits, dropped)
    # A failed download leaves an error page under the name that was asked for.
    claims_format = path.lower().endswith(_NOT_TEXT_SUFFIXES)
    if claims_format and isinstance(story, list) and {x.kind for x in story} == {"action"}:
        claimed = path.rpartition(".")[2].upper()
        raise InputError(path, f"not a valid {claimed} file, and its text is no screenplay")
    return story


def _from_text(text: str, path: str, limits: Limits, dropped: list[Dropped]) -> _Story:
    if not path.lower().endswith((".fountain", ".spmd")):
        if has_markup(text):
            limits.check_length(len(text), text.count("<"), path)
            return _from_rows(page_rows(text, dropped), dropped)
        rows = numbered_rows(text)
        if not looks_like_fountain(text):
            return _from_rows(rows, dropped)
        if not _is_screenplay(rows) and (book := _as_book(rows)):
            return book
    return _without_front_matter(read_fountain(text, dropped), dropped)


def _from_rows(rows: Sequence[tuple[int, str]], dropped: list[Dropped]) -> _Story:
    if not _is_screenplay(rows):
        if book := _as_book(rows):
            return book
        rows, licence = without_licence(rows)
        dropped += licence
    return read_rows(rows, dropped)


def _as_book(rows: Sequence[tuple[int, str]]) -> Script | None:
    rows, licence = without_licence(rows)
    book = read_book(rows)
    return book and replace(book, dropped=(*licence, *book.dropped))


def _is_screenplay(rows: Sequence[tuple[int, str]]) -> bool:
    least = max(_MIN_SCREENPLAY_SIGNS, len(rows) // _MOST_LINES_A_SIGN)
    signs = filter(_is_sign_of_screenplay, (text.strip() for _, text in rows if text))
    return len(list(islice(signs, least))) == least


def _is_sign_of_screenplay(line: str) -> bool:
    """A slugline or a cut. A line with a number in both margins may be from a list of contents."""
    heading = recognise(line, Form.TIMED)
    is_cut = (is_transition(line) and "END" not in line) or bool(_TOLD_CUT.match(line))
    return is_cut or bool(heading and heading.form != Form.LABELLED)


def _without_front_matter(elements: list[Element], dropped: list[Dropped]) -> list[Element]:
    front = elements[:LONGEST_FRONT_MATTER]
    rows = (Row(_as_typed(x), opens_paragraph=True, is_speech=bool(x.speaker)) for x in front)
    if not (section := find_front_matter(rows)):
        return elements
    lines = elements[section[0]].start_line, elements[section[-1]].end_line
    dropped.append(Dropped(*lines, FRONT_MATTER, " ".join(elements[i].text for i in section)))
    return elements[: section.start] + elements[section.stop :]


def _as_typed(element: Element) -> str:
    if element.kind == "heading":
        return f"{SCENE_MARK} {element.text}"
    return f"{element.speaker}: {element.text}" if element.speaker else element.text


def _xml_root(text: str) -> str | None:
    """None unless the text is XML other than HTML, whose <script> holds code and no scenes."""
    match = _XML_ROOT.match(text)
    if match is None or (root := match["root"] or "").lower() == "html":
        return None
    is_xml = match["declaration"] or match["doctype"] or root == "FinalDraft"
    return root if is_xml or (root and _SCENE_TAG.search(text)) else None

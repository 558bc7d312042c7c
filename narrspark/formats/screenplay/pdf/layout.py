"""The child process of `reader.py`, which takes a PDF and prints its laid-out text."""

import contextlib
import ctypes
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import Literal, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from narrspark.formats.screenplay.pdf import REFUSED

# Distances are in widths of a character.
_NARROWEST_WORD_GAP, _WIDEST_WORD_GAP = 0.05, 0.25
_WIDEST_LETTER_GAP = 0.85
_OVERPRINT = 0.15
_COLUMN_GAP = 1.8
_SAME_ROW = 0.6
_TALLEST_ROW = 2.0
_WIDEST_MARGIN = 200
_MOST_BLANK_ROWS = 3
_MIN_CHARACTERS_PER_SCAN = 50
_MAX_UNMAPPED_SHARE = 0.3
_HYPHEN_AT_LINE_END = 2
_OCR = "run OCR on it first, as in `ocrmypdf --force-ocr script.pdf readable.pdf`"


class Glyph(NamedTuple):
    """`y` is the baseline, and grows down the page."""

    x: float
    y: float
    width: float
    letter: str
    follows_space: bool


def main() -> int:
    memory, seconds, characters = map(int, sys.argv[1:])
    _limit_resources(memory, seconds)
    try:
        output, status = _document_text(sys.stdin.buffer.read(), characters), 0
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        locked = "the PDF is encrypted; save a copy without its password"
        output, status = locked if is_locked else f"the PDF is damaged: {error}", REFUSED
    except ValueError as error:
        output, status = str(error), REFUSED
    sys.stdout.buffer.write(output.encode("utf-8", "replace"))
    return status


def _limit_resources(memory: int, seconds: int) -> None:
    """The parent keeps the time. The CPU limit ends a child whose parent was killed."""
    # Windows has no such limits, and macOS refuses the one on memory.
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds + 1, seconds + 1))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))


def _document_text(data: bytes, max_characters: int) -> str:
    pages = []
    characters = scans = 0
    for page in pdfium.PdfDocument(data):
        layer = page.get_textpage()
        characters += layer.count_chars()
        if characters > max_characters:
            raise ValueError(f"the PDF is too long (limits.max_characters is {max_characters})")
        glyphs = _glyphs(layer)
        if len(glyphs) < _MIN_CHARACTERS_PER_SCAN:
            scans += any(True for _ in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
        pages.append("".join(f"{row}\n" for row in _page_rows(glyphs)))
        page.close()
    text = "\f".join(pages)
    if not text.strip() or scans > len(pages) / 2:
        raise ValueError(f"the PDF has no text layer; if it is a scan, {_OCR}")
    if text.count("\ufffd") > _MAX_UNMAPPED_SHARE * len("".join(text.split())):
        raise ValueError(f"the PDF's fonts do not say which letters they draw; {_OCR}")
    return text


def _glyphs(layer: pdfium.PdfTextPage) -> list[Glyph]:
    """The characters that run in the page's main direction, which leaves out watermarks."""
    x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    by_angle = defaultdict(list)
    advances: dict[tuple[str, float], float] = {}
    follows_space = False
    for index in range(layer.count_chars()):
        letter = _letter(layer, index)
        if letter.isspace():
            # PDFium makes up spaces of its own, by a rule that letter spacing misleads.
            follows_space = follows_space or not raw.FPDFText_IsGenerated(layer.raw, index)
            continue
        raw.FPDFText_GetCharOrigin(layer.raw, index, x, y)
        raw.FPDFText_GetLooseCharBox(layer.raw, index, box)
        angle = _direction(layer, index)
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        width = abs(cos) * (box.right - box.left) + abs(sin) * (box.top - box.bottom)
        if (key := (letter, round(width, 2))) not in advances:
            advances[key] = _advance(layer, index, width)
        along, down = x.value * cos + y.value * sin, x.value * sin - y.value * cos
        by_angle[angle].append(Glyph(along, down, advances[key], letter, follows_space))
        follows_space = False
    upright = [glyphs for angle, glyphs in by_angle.items() if angle % 90 == 0]
    return max(upright, key=len, default=[])


def _letter(layer: pdfium.PdfTextPage, index: int) -> str:
    code = raw.FPDFText_GetUnicode(layer.raw, index)
    if code == _HYPHEN_AT_LINE_END:
        return "-"
    letter = chr(min(code, sys.maxunicode))
    # Without a map, PDFium hands over the glyph's number, which is right only for ASCII fonts.
    if not letter.isascii() and raw.FPDFText_HasUnicodeMapError(layer.raw, index):
        return "\ufffd"
    return letter if letter.isprintable() or letter.isspace() else "\ufffd"


def _advance(layer: pdfium.PdfTextPage, index: int, box_width: float) -> float:
    """How far the letter moves the pen. The box of an `f` reaches further, into the next gap."""
    width, matrix = ctypes.c_float(), raw.FS_MATRIX()
    font = raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(layer.raw, index))
    code, size = (
        raw.FPDFText_GetUnicode(layer.raw, index),
        raw.FPDFText_GetFontSize(layer.raw, index),
    )
    raw.FPDFFont_GetGlyphWidth(font, code, size, width)
    raw.FPDFText_GetMatrix(layer.raw, index, matrix)
    advance = width.value * math.hypot(matrix.a, matrix.b)
    return advance if box_width / 4 < advance < box_width else box_width


def _direction(layer: pdfium.PdfTextPage, index: int) -> int:
    """The baseline's angle, to ten degrees. PDFium's own angle would count slanted italics."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(layer.raw, index, matrix)
    return round(math.degrees(math.atan2(matrix.b, matrix.a)) / 10) * 10 % 360


def _page_rows(glyphs: list[Glyph]) -> Iterator[str]:
    if not glyphs:
        return
    unit = max(median(glyph.width for glyph in glyphs), 1.0)
    rows: list[list[Glyph]] = []
    for glyph in sorted(glyphs, key=lambda glyph: glyph.y):
        if not rows or glyph.y - rows[-1][0].y > _SAME_ROW * unit:
            rows.append([])
        rows[-1].append(glyph)
    steps = [below[0].y - above[0].y for above, below in pairwise(rows)]
    usual = Counter(map(round, steps)).most_common(1)[0][0] if steps else 1
    row_height = min(usual, _TALLEST_ROW * unit)
    left = min(0.0, *(glyph.x for glyph in glyphs))
    rows = [_in_order(row, unit) for row in rows]
    gaps = [[(b.x - a.x - a.width) / unit for a, b in pairwise(row)] for row in rows]
    for step, row, spaces in zip([0.0, *steps], rows, _spaces(gaps), strict=True):
        yield from [""] * min(round(step / row_height) - 1, _MOST_BLANK_ROWS)
        text = ""
        for glyph, space in zip(row, ["column", *spaces], strict=True):
            if space == "column":
                text = f"{text}  ".ljust(min(round((glyph.x - left) / unit), _WIDEST_MARGIN))
            elif space == "word" or glyph.follows_space:
                text += " "
            text += glyph.letter
        yield text


def _in_order(row: list[Glyph], unit: float) -> list[Glyph]:
    """From left to right, without the second strike of a letter made bold by overprinting."""
    row = sorted(row, key=lambda glyph: glyph.x)
    return row[:1] + [
        b for a, b in pairwise(row) if a.letter != b.letter or b.x - a.x > _OVERPRINT * unit
    ]


def _spaces(rows: list[list[float]]) -> Iterator[list[Literal["letter", "word", "column"]]]:
    """What each gap parts. Most part letters, so the page itself shows how tightly it is set."""
    on_page = _quantile([gap for row in rows for gap in row], 0.3)
    # A row may be spaced out alone, as a heading. One of single letters only looks so.
    own = [_quantile(row, 0.3) if row[2:] else on_page for row in rows]
    letter_gaps = [gap if gap < max(_WIDEST_LETTER_GAP, 1.2 * on_page) else on_page for gap in own]
    excess = [[gap - usual for gap in row] for row, usual in zip(rows, letter_gaps, strict=True)]
    between_words = _quantile([gap for row in excess for gap in row], 0.93)
    word = min(between_words / 2, _WIDEST_WORD_GAP)
    word = word if word >= _NARROWEST_WORD_GAP else _WIDEST_WORD_GAP
    for row, usual in zip(excess, letter_gaps, strict=True):
        column = _COLUMN_GAP * (1 + max(usual, 0))
        yield ["column" if gap > column else "word" if gap > word else "letter" for gap in row]


def _quantile(values: list[float], share: float) -> float:
    return sorted(values)[int(share * len(values))] if values else 0.0


if __name__ == "__main__":
    sys.exit(main())

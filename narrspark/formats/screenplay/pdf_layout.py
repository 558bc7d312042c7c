"""The child process of `pdf.py`: a PDF on standard input, its laid-out text on standard output."""

import contextlib
import ctypes
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from narrspark.formats.screenplay.pdf import REFUSED

# Distances are in widths of a character.
_WORD_GAP = 0.25
_COLUMN_GAP = 1.8
_SAME_ROW = 0.6
_TALLEST_ROW = 2.0
_WIDEST_MARGIN = 200
_MOST_BLANK_ROWS = 3
_MIN_CHARACTERS_PER_SCAN = 50
_MAX_UNMAPPED_SHARE = 0.3
_HYPHEN_AT_LINE_END = 2


class Glyph(NamedTuple):
    """`y` is the baseline, and grows down the page."""

    x: float
    y: float
    width: float
    letter: str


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
        raise ValueError("the PDF has no text layer; if it is a scan, run OCR on it first")
    if text.count("\ufffd") > _MAX_UNMAPPED_SHARE * len("".join(text.split())):
        raise ValueError("the PDF's fonts do not say which letters they draw; run OCR on it first")
    return text


def _glyphs(layer: pdfium.PdfTextPage) -> list[Glyph]:
    """The characters that run in the page's main direction, which leaves out watermarks."""
    x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    by_angle = defaultdict(list)
    for index in range(layer.count_chars()):
        letter = _letter(layer, index)
        if letter.isspace():
            continue
        raw.FPDFText_GetCharOrigin(layer.raw, index, x, y)
        raw.FPDFText_GetLooseCharBox(layer.raw, index, box)
        angle = _direction(layer, index)
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        width = abs(cos) * (box.right - box.left) + abs(sin) * (box.top - box.bottom)
        along, down = x.value * cos + y.value * sin, x.value * sin - y.value * cos
        by_angle[angle].append(Glyph(along, down, width, letter))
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
    for step, row in zip([0.0, *steps], rows, strict=True):
        yield from [""] * min(round(step / row_height) - 1, _MOST_BLANK_ROWS)
        yield _row_text(sorted(row, key=lambda glyph: glyph.x), unit, left)


def _row_text(row: list[Glyph], unit: float, left: float) -> str:
    text = ""
    edge = -math.inf
    for glyph in row:
        if glyph.x - edge > _COLUMN_GAP * unit:
            column = min(round((glyph.x - left) / unit), _WIDEST_MARGIN)
            text = f"{text}  ".ljust(column)
        elif glyph.x - edge > _WORD_GAP * unit:
            text += " "
        text += glyph.letter
        edge = glyph.x + glyph.width
    return text


if __name__ == "__main__":
    sys.exit(main())

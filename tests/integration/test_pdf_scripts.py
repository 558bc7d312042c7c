"""Each PDF is read in a child process."""

import pytest

from narrspark.errors import InputError
from narrspark.formats.limits import Limits
from narrspark.formats.screenplay.pdf.reader import pdf_text
from tests.screenplays import STORY, TYPED, pdf, pdf_page, read, story

SCAN = b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
LOCK = b"<< /Filter /Standard /V 1 /R 2 /P -1 /O <%s> /U <%s> >>" % (b"ab" * 32, b"cd" * 32)
REFUSED = {
    "no text layer": pdf([SCAN]),
    "if it is a scan, run OCR.*ocrmypdf": pdf([pdf_page("The Lamp"), SCAN, SCAN]),
    "encrypted": pdf([pdf_page(TYPED)], extra=LOCK, trailer=b"/Encrypt 4 0 R /ID [<00> <00>]"),
    "PDF is damaged": pdf([pdf_page(TYPED)])[:100],
}


def test_a_pdf_is_known_by_its_content():
    assert story(pdf([pdf_page("The Lamp"), pdf_page(TYPED)]), "script.txt") == STORY


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_pdf_is_refused_with_its_cause(cause):
    with pytest.raises(InputError, match=f"^script.txt: .*{cause}"):
        read(REFUSED[cause])


def test_a_long_pdf_names_its_limit():
    with pytest.raises(InputError, match="max_characters is 100"):
        read(pdf([pdf_page(TYPED)]), max_characters=100)


def test_bold_by_overprinting_doubles_no_letter():
    again = b"1 0 0 1 0.4 0 cm\n" + pdf_page(TYPED)
    assert story(pdf([pdf_page(TYPED) + again])) == STORY


def spaced_page(letter_gap, word_gap, only=""):
    """Moves the pen by thousandths of the font's size, and draws no spaces."""
    stream = b""
    for row, line in enumerate(TYPED.split("\n")):
        letters, words = (letter_gap, word_gap) if line.startswith(only) else (0, 600)
        shown = f" {-words} ".join(
            f" {-letters} ".join(f"<{x.encode('cp1252').hex()}>" for x in word)
            for word in line.split()
        )
        x, y = 40 + 7.2 * (len(line) - len(line.lstrip())), 720 - 12 * row
        stream += f"BT /F 12 Tf {x:.1f} {y} Td [{shown}] TJ ET\n".encode()
    return stream


@pytest.mark.parametrize("font", [b"Courier", b"Times-Italic"])
def test_letter_spacing_in_a_pdf_neither_loses_nor_adds_spaces(font):
    pages = [
        *(spaced_page(*gaps) for gaps in [(0, 80), (-60, 60), (200, 500), (600, 1800)]),
        spaced_page(300, 1200, only="INT"),
        *(b"%s\n%s" % (x, pdf_page(TYPED)) for x in (b"3 Tc", b"-1 Tc", b"-2.5 Tw")),
    ]
    text = pdf_text(pdf(pages, font=font), "a.pdf", Limits())
    assert [page.split() for page in text.split("\f")] == [TYPED.split()] * len(pages)


def test_a_pdf_that_balloons_or_hangs_is_refused():
    # Each of 3,000 calls of the form draws it anew: 30 million strings from a small file.
    drawing = b"BT /F 9 Tf (ha) Tj ET " * 10_000
    form = b"<< /Subtype /Form /BBox [0 0 9 9] /Length %d >>\nstream\n%s\nendstream"
    bomb = pdf(
        [b"/X Do " * 3000],
        extra=form % (len(drawing), drawing),
        resources=b"/XObject << /X 4 0 R >>",
    )
    with pytest.raises(InputError, match="max_pdf_seconds is 1"):
        read(bomb, max_pdf_seconds=1, max_pdf_memory_mb=4096)
    with pytest.raises(InputError, match="max_pdf_memory_mb is 150"):
        read(bomb, max_pdf_memory_mb=150)

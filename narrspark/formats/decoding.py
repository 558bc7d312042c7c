"""Bytes to text, and text to lines."""

import re
import unicodedata

import charset_normalizer
import ftfy
import ftfy.fixes

from narrspark.errors import InputError

# Latin-1 takes the five bytes that cp1252 leaves undefined; ftfy then reads it as cp1252.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_UNMARKED_UTF16 = ["utf_16_le", "utf_16_be"]
_SAMPLE = 65536
_MAX_CONTROL_SHARE = 0.04

_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a ZIP archive, such as a Word document",
    b"\xd0\xcf\x11\xe0": "a Word document",
    b"{\\rtf": "an RTF document",
    b"\x1f\x8b": "gzip-compressed data",
}
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f\ufeff]")
_MAYBE_MOJIBAKE = re.compile("[\x80-\x9f\xc2-\xf4]")


def detect_encoding(data: bytes) -> str:
    """The codec for UTF-8, UTF-16, UTF-32 or cp1252 text. Any bytes decode with the answer."""
    # Without its zero bytes as evidence, UTF-16 would also fit short cp1252 texts, as Chinese.
    unmarked = _UNMARKED_UTF16 if data.count(0) > len(data) / 4 else []
    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=_ENCODINGS + unmarked,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    return match.encoding if match else "latin_1"


def decode(data: bytes, path: str) -> str:
    """NFC text with LF line ends, mojibake mended and control characters dropped."""
    return mended(unmended_text(data, path))


def unmended_text(data: bytes, path: str) -> str:
    """The quick half of `decode`, for a caller that checks the text's length before mending."""
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise InputError(path, f"a binary file: {kind}; save it as plain text")
    text = data.decode(detect_encoding(data), "replace")
    text = ftfy.fixes.remove_terminal_escapes(text)
    sample = text[:_SAMPLE].strip("\x00\ufeff\x1a")
    if len(_CONTROL.findall(sample)) > _MAX_CONTROL_SHARE * len(sample):
        raise InputError(path, "a binary file, not text")
    return _CONTROL.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def mended(text: str) -> str:
    """Line by line, since a file may have been pasted together from several encodings."""
    if text.isascii():
        return text
    lines = (
        line if line.isascii() or not _MAYBE_MOJIBAKE.search(line) else ftfy.fix_encoding(line)
        for line in text.split("\n")
    )
    return unicodedata.normalize("NFC", "\n".join(lines))


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only. `str.splitlines` would also count form feeds."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")

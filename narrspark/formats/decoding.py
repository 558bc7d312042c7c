"""Bytes to text, and text to lines."""

import re
import unicodedata

import charset_normalizer
import ftfy
import ftfy.fixes

from narrspark.errors import InputError

# In order of preference. Latin-1 takes the five bytes that cp1252 lacks; ftfy mends the rest.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_SAMPLE = 65536
_MAX_CONTROL_SHARE = 0.04

_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a ZIP archive, such as a Word document",
    b"\xd0\xcf\x11\xe0": "a Word document",
    b"{\\rtf": "an RTF document",
    b"\x1f\x8b": "gzip-compressed data",
}
_LEFTOVER_BYTE = re.compile("[\x80-\x9f]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f\ufeff]")
# UTF-8 read as cp1252, or cp1252 read as Latin-1.
_MAYBE_MOJIBAKE = re.compile("[ÂÃÄÅÎÏÐÑ×ØÙ][^\x00-\x7f]|[ÂÃ] |[à-ô][^\x00-\x7f]{2}|â€|[\x80-\x9f]")


def detect_encoding(data: bytes) -> str:
    """The codec for UTF-8, UTF-16 or cp1252 text. Any bytes decode with the answer."""
    # UTF-16 without a BOM is offered only on evidence: nearly any bytes would pass as Chinese.
    sample = data[:_SAMPLE]
    high_bytes = {"utf_16_le": sample[1::2], "utf_16_be": sample[::2]}
    unmarked = [name for name, high in high_bytes.items() if high.count(0) > len(high) / 2]
    candidates = unmarked + _ENCODINGS
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=candidates, threshold=float("inf"), preemptive_behaviour=False
    )
    # The library's own ranking would read some valid UTF-8 as cp1252.
    fitting = {name for match in matches for name in match.could_be_from_charset}
    return next((name for name in candidates if name in fitting), _ENCODINGS[-1])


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
        _mended_line(line) if not line.isascii() and _MAYBE_MOJIBAKE.search(line) else line
        for line in text.split("\n")
    )
    return unicodedata.normalize("NFC", "\n".join(lines))


def _mended_line(line: str) -> str:
    return _LEFTOVER_BYTE.sub("", ftfy.fix_encoding(line))


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only. `str.splitlines` would also count form feeds."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")

"""Bytes to text, and text to lines."""

import re

import charset_normalizer
import ftfy

from narrspark.errors import InputError

# Latin-1 takes the five bytes that cp1252 leaves undefined; ftfy then reads it as cp1252.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_UNMARKED_UTF16 = ["utf_16_le", "utf_16_be"]
_SAMPLE = 65536
_MAX_CONTROL_SHARE = 0.04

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
    """Text with LF line ends, mojibake mended and control characters dropped."""
    text = data.decode(detect_encoding(data), "replace")
    sample = text[:_SAMPLE].strip("\x00\ufeff\x1a")
    if len(_CONTROL.findall(sample)) > _MAX_CONTROL_SHARE * len(sample):
        raise InputError(path, "a binary file, not text")
    text = _CONTROL.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    if text.isascii() or not _MAYBE_MOJIBAKE.search(text):
        return text
    return "\n".join(
        ftfy.fix_encoding(line) if _MAYBE_MOJIBAKE.search(line) else line
        for line in text.split("\n")
    )


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only. `str.splitlines` would also count form feeds."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")

"""Bytes to text, and text to lines."""

import re
import unicodedata

import chardet

from narrspark.errors import InputError

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
# Latin-1 takes the five bytes that cp1252 lacks.
_WESTERN = ["cp1252", "latin-1"]

_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a ZIP archive, such as a Word document",
    b"\xd0\xcf\x11\xe0": "a Word document",
    b"{\\rtf": "an RTF document",
    b"\x1f\x8b": "gzip-compressed data",
}
_LEFTOVER_BYTE = re.compile("[\x80-\x9f]")
# A control character, or a terminal's whole escape sequence.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ufeff](?:(?<=\x1b)\[[\d;]*[a-zA-Z])?")
# UTF-8 read as cp1252, or cp1252 read as Latin-1.
_MAYBE_MOJIBAKE = re.compile("[ÂÃÄÅÎÏÐÑ×ØÙ][^\x00-\x7f]|[ÂÃ] |[à-ô][^\x00-\x7f]{2}|â€|[\x80-\x9f]")
# Punctuation as it shows after passing between Windows and an old Mac, by how an apostrophe looks.
_PUNCTUATION = "‘’“”–—…"
_SWAPPED = {
    "í": str.maketrans(_PUNCTUATION.encode("cp1252").decode("mac_roman"), _PUNCTUATION),
    "Õ": str.maketrans(_PUNCTUATION.encode("mac_roman").decode("cp1252"), _PUNCTUATION),
}
_SWAPPED_APOSTROPHE = re.compile(
    r"([íÕ])(?:(?<=[aods]n.)t|(?<=\bI.)(?:m|ll|ve|d)|(?<=\b[Ii]t.|\b[Hh]e.)s|(?<=hat.|ere.)s"
    r"|(?<=[Yy]ou.)(?:re|ll|ve))\b"
)
# Joiners are kept between other scripts' letters, whose spelling needs them.
INVISIBLE = re.compile(
    r"[\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
    r"(?!(?<=[^\x00-\x7f][\u200c\u200d])[^\x00-\x7f])"
)
_CODE_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
# A word processor's break within a paragraph. Editors do not count it as a line's end.
_SOFT_BREAKS = "\v\u2028\u2029"


def codec_of(data: bytes, encoding: str | None = None) -> str | None:
    """UTF-8, UTF-16, or else `encoding`, which defaults to cp1252. None for binary data."""
    others = [encoding] if encoding else _WESTERN
    # The line ends keep a last accented letter from passing for cut-off UTF-8.
    whole = data + b"\n\n"
    return chardet.detect(
        whole,
        max_bytes=len(whole),
        include_encodings=_UNICODE + others,
        no_match_encoding=others[0],
        compat_names=False,
    )["encoding"]


def decode(data: bytes, path: str, *, encoding: str | None = None) -> str:
    """NFC text with LF line ends, mojibake mended and control characters dropped."""
    return mended(unmended_text(data, path, encoding=encoding))


def unmended_text(data: bytes, path: str, *, encoding: str | None = None) -> str:
    """The quick half of `decode`, for a caller that checks the text's length before mending."""
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise InputError(path, f"a binary file: {kind}; save it as plain text")
    if (codec := codec_of(data, encoding)) is None:
        raise InputError(path, "a binary file, not text")
    text = data.decode(codec, "replace")
    return _CONTROL.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def mended(text: str) -> str:
    """Line by line, since a file may have been pasted together from several encodings."""
    if text.isascii():
        return text
    if swapped := _SWAPPED_APOSTROPHE.search(text):
        text = text.translate(_SWAPPED[swapped[1]])
    lines = (
        _mended_line(line) if not line.isascii() and _MAYBE_MOJIBAKE.search(line) else line
        for line in text.split("\n")
    )
    return unicodedata.normalize("NFC", "\n".join(lines))


def visible(text: str) -> str:
    """Without direction marks, soft hyphens and their like, or a code fence around the text."""
    text = _CODE_FENCE.sub("", text) if "```" in text else text
    return text if text.isascii() else INVISIBLE.sub("", text)


def _mended_line(line: str) -> str:
    import ftfy

    return _LEFTOVER_BYTE.sub("", ftfy.fix_encoding(line))


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only. `str.splitlines` would also count form feeds."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def numbered_rows(text: str) -> list[tuple[int, str]]:
    """Each row that decoded text shows, behind the number of its line."""
    lines = enumerate(text.split("\n"), 1)
    if not any(mark in text for mark in _SOFT_BREAKS):
        return list(lines)
    return [(number, row) for number, line in lines for row in re.split(f"[{_SOFT_BREAKS}]", line)]

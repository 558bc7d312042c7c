"""Characters that are not what they seem: invisible marks, and a scanner's `l` for `I`."""

import html
import re

from narrspark.formats.decoding import INVISIBLE, mended, unmended_text, visible
from narrspark.formats.limits import Limits

# A scanned file shows at least this many confusions for each `I` that it has right.
MIN_CONFUSED_SHARE = 0.03

_REFERENCE = re.compile(r"&#?\w{3,20};")
_SURELY_I = re.compile(
    r"l(?<!\wl)(?<!\w['’]l)(?=['’](?:m|ll|ve|d)\b|t['’]s\b|sn['’]t\b|[tfn] [a-z]|f,|s (?:it|th))"
)
_BAR_FOR_I = re.compile(r"(?<![^\s\"“(-])\|(?=['’](?:m|ll|ve|d)\b|[tfns]\b| [a-z])")
_SURELY_L = re.compile(r"I(?<!\wI)(?=(?:ook|ik(?:e|ing)|ov(?:e|ing)|onel|ittle|eave|isten|ife))")
_LIKELY_I = re.compile(r"l(?<![\w'’.\\/<-]l)(?<!\d l)(?=[tfns]\b(?!\.)| [a-z]{2})")
_ENGLISH_I = re.compile(r"I(?<!\wI)(?=[tfns]?\b)")
_L_FOR_I = re.compile(
    r"l(?<![\w\\]l)(?<!\w['’]l)(?<!\d l)(?<!letter l)"
    r"(?!['’][aeiouhé]|bs?\b|-l[aeiou]|t\. [A-Z]|l[aeo])"
    r"(?=[b-df-hj-np-tv-xz]|\b)"
)
_CAPITALS = re.compile(r"\b(?=[A-Zl]*l)(?=l*[A-Z]l*[A-Z]|l[A-Z])[A-Zl]++\b")
_I_FOR_L = re.compile(r"(?<=[a-z])(?<!Mc)(?<!Mac)I++(?=[a-z])|(?<=[a-z'’])II\b")
_OPENING_I = re.compile(r"\bI(?=[aeiou][a-z])(?!an\b|ain|ago|o[wdnt])|(?<=[a-z]{2})I\b")


def readable_text(data: bytes, path: str, limits: Limits, encoding: str | None) -> str:
    """The file's text without direction marks and their like."""
    text = unmended_text(data, path, encoding=encoding)
    limits.check_length(len(text), text.count("\n"), path)
    text = _REFERENCE.sub(lambda x: "" if INVISIBLE.match(html.unescape(x[0])) else x[0], text)
    return visible(mended(text))


def with_scan_mended(text: str) -> str:
    """Puts `I` and `l` right in text that mixes them up, such as "lt's the FBl". Keeps lengths."""
    least = max(1, MIN_CONFUSED_SHARE * len(_ENGLISH_I.findall(text)), len(text) / 10_000)
    text, sure = _SURELY_I.subn("I", _SURELY_L.sub("l", _BAR_FOR_I.sub("I", text)))
    if sure + len(_LIKELY_I.findall(text)) >= least:
        text = _CAPITALS.sub(lambda word: word[0].replace("l", "I"), _L_FOR_I.sub("I", text))
    if "II" in text and len(_I_FOR_L.findall(text)) >= least:
        text = _OPENING_I.sub("l", _I_FOR_L.sub(lambda run: "l" * len(run[0]), text))
    return text

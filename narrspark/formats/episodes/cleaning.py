"""What a transcript holds beside the story: markup, credits, act breaks and camera talk."""

import re

MIN_DESCRIPTION_WORDS = 3

_MARKUP = re.compile(
    r"<!--[^<]*?-->|<(style|xml|script)\b(?:(?!<\1\b).)*?</\1>"
    r"|(?:<!)?\[(?:if (?:!|gte |lt |mso)[^\]\n]{0,30}|endif|an error occurred[^\]\n]{0,60})\]>?"
    r"|</?(?:[biup]|br|em|strong|font|span|div|pre)\b[^<>\n]{0,200}>",
    re.DOTALL | re.IGNORECASE,
)
_CREDIT = re.compile(
    r"\b(?:written|directed|transcribed|teleplay|story|edited) by\b|\btranscri(?:pt|be|ption)"
    r"|\bdisclaimer|\bcopy(?:right|left)|©|\binfringe|\ball rights\b|\bexecutive producer"
    r"|\b(?:guest|co)[- ]?star|\boriginal(?:ly)? (?:air|broadcast)|\bair ?date\b|\bdo not own\b"
    r"|\bproperty of\b|\bnot for profit\b|https?:|\bwww\.|\w@\w+\.\w|\bsend feedback\b",
    re.IGNORECASE,
)
_DIVIDER = re.compile(
    r"[\W_]*(?:(?:end of )?(?:act|part|scene) (?:\d+|[ivx]+|one|two|three|four|five)"
    r"|prologue|epilogue|teaser|cold open|commercial(?:s| break)?|(?:the )?end|black ?out"
    r"|(?:(?:opening|end|ending|closing) )?(?:credits?|titles)(?: roll| sequence)?"
    r"|to be continued|(?:fade|cut|dissolve) (?:in|out|to)(?: black)?)[\W_]*|[-~*=_# ]{3,}",
    re.IGNORECASE,
)
_SLUGLINE = re.compile(r"\W*(?:\d+\s+)?(?:INT|EXT)\b[./ ]|[^a-z]+- ?(?:DAY|NIGHT)[\s\d]*$")
_NEW_SCENE = re.compile(
    r"\W*(?:(?:cut|cuts|fade|dissolve)(?: back)? (?:to|in|into|up)\b|scene\b|meanwhile\b|later\b"
    r"|the scene (?:changes|cuts|shifts|switches)|exterior\b|interior\b)",
    re.IGNORECASE,
)
_INTRODUCTION = re.compile(
    r"(?:(?:(?:the )?(?:camera|scene|shot|view) )?"
    r"(?:cut|fade|dissolve|pan|zoom|switch|change|shift)(?:e?s)?"
    r"(?: (?:back|in|out|over|up|down))? (?:to|on|into)\b(?: (?:show|reveal))?:?\s*"
    r"|(?:an? |another )?(?:[\w-]+ ){0,2}?(?:shot|scene|close[- ]?up|view) (?:of|on)\s+"
    r"|we (?:can |now |then )?(?:see|hear)(?: that)?\s+)+",
    re.IGNORECASE,
)
_STAGECRAFT = re.compile(
    r"\b(?:music|theme|credits|commercials?|camera|screen|fades?|blackout|producer)\b",
    re.IGNORECASE,
)
_MAX_STAGECRAFT_WORDS = 6


def strip_markup(text: str) -> str:
    """`text` without the debris of web pages and word processors. Line numbers are kept."""
    return _MARKUP.sub(lambda match: re.sub(r"[^\r\n]", "", match[0]), text)


def is_credit(text: str) -> bool:
    return _CREDIT.search(text) is not None


def is_divider(line: str) -> bool:
    """Whether the line only marks a break, as "Act Two" or a rule of dashes does."""
    return _DIVIDER.fullmatch(line) is not None or is_slugline(line)


def is_slugline(line: str) -> bool:
    return _SLUGLINE.match(line) is not None


def opens_scene(description: str) -> bool:
    return _NEW_SCENE.match(description) is not None


def clean_description(sentence: str) -> str | None:
    """The sentence less any "Shot of", or None if it is trivial (Yu et al. 2016, section 3)."""
    introduction = _INTRODUCTION.match(sentence)
    event = sentence[introduction.end() :] if introduction else sentence
    length = len(event.split())
    if length < MIN_DESCRIPTION_WORDS:
        return None
    if length <= _MAX_STAGECRAFT_WORDS and _STAGECRAFT.search(event):
        return None
    return event[0].upper() + event[1:]

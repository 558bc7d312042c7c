"""What a transcript holds beside the story: markup, credits, act breaks and camera talk."""

import html
import re

MIN_DESCRIPTION_WORDS = 3

_MARKUP = re.compile(
    r"<!--[^<]*?-->|<(style|xml|script)\b(?:(?!<\1\b).)*?</\1>"
    r"|(?:<!)?\[(?:if (?:!|gte |lt |mso)[^\]\n]{0,30}|endif|an error occurred[^\]\n]{0,60})\]>?"
    r"|</?(?:[biup]|br|em|strong|font|span|div|pre)\b[^<>\n]{0,200}>",
    re.DOTALL | re.IGNORECASE,
)
# What is left of text that was escaped for a page.
_REFERENCE = re.compile(r"&(?:amp|quot|apos|lt|gt|nbsp|#\d{2,6}|#x[\da-fA-F]{2,5});")
_CREDIT_WORDS = re.compile(
    r"\b(?:written|directed|transcribed|teleplay|story|edited) by\b|\btranscri(?:pt|be|ption)"
    r"|\bdisclaimer|\bcopy(?:right|left)|©|\binfringe|\ball rights\b|\bexecutive producer"
    r"|\b(?:guest|co)[- ]?star|\boriginal(?:ly)? (?:air|broadcast)|\bair ?date\b|\bdo not own\b"
    r"|\bproperty of\b|\bnot for profit\b|https?:|\bwww\.|\w@\w+\.\w|\bsend feedback\b",
    re.IGNORECASE,
)
_JOB = (
    r"(?:written|directed|transcribed|transcript(?:ion)?|teleplay|story|edited|created|produced"
    r"|typed|corrected|corrections|script|screenplay|music|translated|provided|proofread)"
)
# What follows "Written by" in a credit: a handle or names, where a story goes on with a sentence.
_MAKERS = (
    r"(?:[^\s.]+\.?|(?:(?:[^a-z\s]\S*|and|for|by|with|de|van|von|aka)(?: |$))++"
    r"|[A-Z]\S* [A-Z]\S*\. .*)[\W_]*$"
)
_CREDIT_FORMS = (
    rf"(?:^|[.:)\]-] )[\W_]{{0,5}}(?i:(?:\w+ )?(?:{_JOB},? (?:and |& )?){{1,3}}by\b)"
    rf"(?::| {_MAKERS})",
    r"^[\W_]{0,5}(?i:(?:disclaimers?|transcri\w+|writers?|director|(?:executive )?producers?|cast"
    r"|copyright|source|starring|(?:original )?air ?date|aired|production code)(?:'s notes?)? ?:"
    r"|(?:(?:special )?guest|co)[- ]?star(?:ring|s?:|s?$)|starring\b|executive producers?\b"
    r"|transcri(?:bed|pt) (?:by|from|for) (?!the |an? |h[ie])|original(?:ly)? (?:air|broadcast))",
    r"^[\W_]{0,5}(?:©|\([cC]\) ?\d|(?i:copyright) (?:[\d©A-Z]|\([cC]\))|(?i:all rights reserved))",
    r"^[^.]{0,80}\b(?:Transcript|TRANSCRIPT)\b[^.]{0,40}$",
    r"^(?:\S+ ){0,6}<?(?:https?:|www\.)\S*[^.]$",
    r"(?i:\b(?:(?:this|these|my) transcript(?:ion)?s?|no (?:copyright )?infringement|not for profit"
    r"|send (?:\w+ )?(?:feedback|corrections|comments)|for entertainment (?:purposes )?only"
    r"|(?:do not|don't) own (?:\w+ ){0,3}(?:characters|rights|show|series)"
    r"|characters\b[^.]{0,60}\b(?:property of|belong to|copyright|owned by))\b)",
)
_CREDIT = re.compile("|".join(_CREDIT_FORMS))
_ABOUT_THE_FILE = re.compile(
    r"\b(?:I|[Mm]y|me|[Pp]lease|[Ee]pisodes?|[Ss]eason \d|(?:web)?site|[Ff]ans?|Inc|Ltd"
    r"|Productions?|Television|Studios?|Network)\b"
)
_DIVIDER = re.compile(
    r"[\W_]*+(?:(?:end of )?(?:act|part|scene) (?:\d+|[ivx]+|one|two|three|four|five)"
    r"|prologue|epilogue|teaser|cold open|commercial(?:s| break)?|(?:the )?end|black ?out"
    r"|(?:(?:opening|end|ending|closing) )?(?:credits?|titles)(?: roll| sequence)?"
    r"|to be continued|(?:fade|cut|dissolve) (?:in|out|to)(?: black)?)[\W_]*|[-~*=_# ]{3,}|# .*",
    re.IGNORECASE,
)
_SLUGLINE = re.compile(r"\W*+(?:\d+\s+)?(?:INT|EXT)\b[./ ]|[^a-z]{1,200}- ?(?:DAY|NIGHT)[\s\d]*$")
_NUMBERED_SCENE = re.compile(
    r"[\W_]*+scene #?(?:\d+[a-z]?|[ivx]+|one|two|three|four|five|six|seven|eight|nine|ten)\b"
    r"(?:[\W_]*$| ?[-–—:.] ?[^.]{1,60}[\W_]*$)",
    re.IGNORECASE,
)
_SCENE_BREAK = re.compile(r"[\W_]*+scene[ _-]?break[\W_]*", re.IGNORECASE)
_PREVIEW = re.compile(r"\[ ?next[ _]on ?\]", re.IGNORECASE)
_PLACE = re.compile(r"\W*+(?:scene|location|setting) ?[:–—-] ?([^,.;\[\]()]{1,80})", re.IGNORECASE)
_NEW_SCENE = re.compile(
    r"\W*+(?:(?:(?:the )?scene |we )?(?:cut|fade|dissolve|change|shift|switche?)s?(?: back)?"
    r" (?:to|in|into|up)\b(?!(?: [\w'-]+){0,3}? (?:shot|close[- ]?up|view|angle|pov|face)\b)"
    r"|(?:scene|location|setting)(?: ?[:–—-]| \d)|meanwhile\b|later\b|elsewhere\b|open on\b"
    r"|(?:the )?next (?:day|morning|night)\b|exterior\b|interior\b)",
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
    text = _MARKUP.sub(lambda match: "\n" * match[0].count("\n"), text)
    return _REFERENCE.sub(lambda match: html.unescape(match[0]).replace("\n", " "), text)


def mentions_credit(text: str) -> bool:
    return _CREDIT_WORDS.search(text) is not None


def is_credit(text: str) -> bool:
    """Whether the text is worded as a credit is, and not as a story that mentions a copyright."""
    return _CREDIT.search(text[:2000]) is not None


def is_disclaimer(text: str) -> bool:
    """Whether a transcriber speaks here, of rights or of the transcript itself."""
    mentions = {mention.lower() for mention in _CREDIT_WORDS.findall(text)}
    return len(mentions) > 2 or (bool(mentions) and _ABOUT_THE_FILE.search(text) is not None)


def is_divider(line: str) -> bool:
    """Whether the line only marks a break, as "Act Two" or a rule of dashes does."""
    is_scene_mark = is_slugline(line) or is_numbered_scene(line) or is_scene_break(line)
    return is_scene_mark or is_preview_mark(line) or _DIVIDER.fullmatch(line) is not None


def is_scene_break(line: str) -> bool:
    """Whether the line is SummScreen's `[SCENE_BREAK]`, however it is spelt."""
    return _SCENE_BREAK.fullmatch(line) is not None


def is_preview_mark(line: str) -> bool:
    """Whether the line is SummScreen's `[NEXT_ON]`, above scenes from the next episode."""
    return _PREVIEW.fullmatch(line) is not None


def is_slugline(line: str) -> bool:
    return _SLUGLINE.match(line) is not None


def is_numbered_scene(line: str) -> bool:
    return _NUMBERED_SCENE.match(line) is not None


def place_of(description: str) -> str | None:
    """The place in "[Scene: The quay, at dawn.]"."""
    place = _PLACE.match(description)
    return place[1].strip() if place else None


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

"""How screenplays write headings, transitions and speakers' cues, in any file format."""

import re
from functools import lru_cache

SCENE_MARK = ":SC:"
"""ScriptBase-J puts this before the headings that its editors added."""

SCENE_NUMBER = r"[A-Z]{0,2}-?\d{1,4}(?:[./-]\d{1,3})?(?:-?[A-Za-z]{1,2}\d?)??"

_LEFT_MARGIN = (
    rf"(?:[•*] *+)?(?:(?:(?i:scene|sc\.) ?|#|\d{{1,2}} )?(?P<number>{SCENE_NUMBER})"
    r"(?P=number)?[.,):]?[ -]*+|[A-Z][.)] ++)?"
)
_SIDE = r"(?:(?:INT|EXT)(?:ERIOR)?|ИНТ|НАТ)"
_SETTING = rf"(?:{_SIDE}(?:\.? ?[/\\&-] ?{_SIDE})?|I\.? ?/ ?E|E\.? ?/ ?I)"
_HEADING = re.compile(
    rf"{_LEFT_MARGIN}(?P<heading>(?:(?P<capitals>{_SETTING}|EST(?=[. ] ?[A-Z]))|(?i:{_SETTING}))"
    r"(?P<after>[.。:,;/–—-]| [–—-]| |$).*)"
)
_LABELLED_HEADING = re.compile(
    rf"{_LEFT_MARGIN}(?P<heading>[A-Z][A-Z' ]{{2,30}}(?:[.,:]| -+) +(?:INT|EXT)\..+)"
)
_NUMBERED = re.compile(rf"(?P<number>{SCENE_NUMBER})\.? *+(?P<heading>\D.*?\S) *(?P=number)\.?")
_LEFT_NUMBER = re.compile(rf"(?P<number>{SCENE_NUMBER})\.? ++")
_RIGHT_NUMBER = re.compile(rf"(?:  {SCENE_NUMBER}\.?| #[\w.-]+#)\Z")
_TIMES = r"DAY|NIGHT|MORNING|AFTERNOON|EVENING|DAWN|DUSK|SUNSET|SUNRISE|LATER|CONTINUOUS"
_TIME_OF_DAY = re.compile(rf" [-–—]{{1,2}} ?(?:[A-Z]+ ){{0,2}}(?:{_TIMES})\.?\Z", re.IGNORECASE)
_LONGEST_SLUGLINE = 120

_EFFECT = r"(?:CUT|FADE|DISSOLVE|WIPE|IRIS|CROSS-?FADE|TRANSITION)"
_MANNER = r"(?:SMASH|MATCH|JUMP|HARD|QUICK|SLOW|FAST|LAP|TIME|SHOCK|FLASH|STRAIGHT|CROSS|WE|AND)"
_TRANSITION = re.compile(
    rf"(?:\d+ +|\()?(?:(?:{_MANNER}[ -]){{0,2}}{_EFFECT}"
    r"(?: (?:BACK|IN|OUT|UP|DOWN|AWAY|THROUGH|THRU))*"
    r"(?: (?:TO|ON|FROM|INTO))?(?: BLACK| WHITE)?[ .:;)-]*|(?:[A-Z]+ ){1,3}TO ?:|(?:THE )?END\.?)"
    r"|(?i:(?:cut to|dissolve to|fade (?:in|out|to|to black))[.:]?)"
)
_LONGEST_TRANSITION = 40

_VOICE = r"\b(?:V[./]? ?O|O[./][SC])\b\.?|(?i:\bCONT(?:['’]?D\b|\.|INUED\b)\.?)"
_EXTENSION = re.compile(rf"[(\[{{][^()\[\]{{}}]*[)\]}}]?|{_VOICE}|[:^]$|^\d+\. ")
_VOICE_EXTENSION = re.compile(rf"\((?:{_VOICE})\)\Z")
_NAME = re.compile(r"[\w\"'#][\w .,'’\"#&/+-]*")
_SHORTENED = re.compile(r"\b(?:JR|SR|DR|MR|MRS|SGT|LT|ASST|[A-Z])\.\Z")
_MIXED_CASE_PART = re.compile(r"\b(?:Ma?c|D[eiu]|L[ae]|Mrs?\.|Dr\.|and\b)|(?<=\d)(?:st|nd|rd|th)")
_SHOT = re.compile(
    r"\b(?:ANGLES?|SHOTS?|CLOSER?|CLOSE-?UP|C\.?U|P\.?O\.?V|INSERT|MONTAGE|INTERCUT\w*|SUPERIMPOSE"
    r"|(?:SUB)?TITLES?|CREDITS|FLASHBACK|WIDER?|REVERSE|OMITTED|FADE|DISSOLVE|BACK TO|SCENE"
    r"|SEQUENCE|CAPTION)\b|^(?:PAN \w+|CUT|ON|OVER|IMAGE|NOTE)\b|\b(?:SUPER|LATER)$"
    r"|^(?:CAMERA|BLACK|SIGN|SFX|SOUND|MUSIC|CH[IY]RON|CARD|TEXT|LEGEND|GRAPHIC)$"
)
_LONGEST_CUE = 80
_MOST_NAME_WORDS = 5


def standard_heading(line: str) -> str | None:
    """An INT. or EXT. heading without its scene numbers, or None for any other line."""
    match = _HEADING.match(line)
    if match is None:
        return None
    heading = match["heading"]
    # "Interior designers agree" and "ext. 12" open like headings, but go on as prose.
    if not match["capitals"]:
        is_punctuated = match["after"].strip() not in ("", ",", ";")
        is_placed = is_punctuated and any(map(str.isalpha, line[match.end("after") :]))
        if not ((is_placed and match["after"] != "-") or names_time_of_day(heading)):
            return None
    return without_right_number(heading, match["number"])


def labelled_heading(line: str) -> str | None:
    """A heading such as `FLASHBACK - INT. CAR`, or one with its number in both margins."""
    if len(line) > _LONGEST_SLUGLINE:
        return None
    if "T." in line and (match := _LABELLED_HEADING.match(line)):
        return without_right_number(match["heading"], match["number"])
    match = _NUMBERED.fullmatch(line)
    return " ".join(match["heading"].split()) if match and match["heading"].isupper() else None


def timed_heading(line: str) -> str | None:
    """A heading that is just a place and a time of day, such as `HARBOUR - NIGHT`."""
    if len(line) > _LONGEST_SLUGLINE or not (line.isupper() and names_time_of_day(line)):
        return None
    number = _LEFT_NUMBER.match(line)
    heading = " ".join(line[number.end() if number else 0 :].split())
    place = _TIME_OF_DAY.sub("", heading)
    return heading if place[:1].isalpha() and ":" not in place and not is_shot(place) else None


def any_heading(line: str) -> str | None:
    return standard_heading(line) or labelled_heading(line) or timed_heading(line)


def without_right_number(heading: str, left_number: str | None = None) -> str:
    heading = heading.strip()
    if left_number and heading.rstrip(".").endswith(left_number):
        heading = heading.rstrip(".").removesuffix(left_number)
    return " ".join(_RIGHT_NUMBER.sub("", heading).split())


def names_time_of_day(line: str) -> bool:
    return _TIME_OF_DAY.search(line) is not None


def is_transition(line: str) -> bool:
    return len(line) <= _LONGEST_TRANSITION and _TRANSITION.fullmatch(line) is not None


def is_shot(line: str) -> bool:
    """Whether a line in capitals speaks of the camera or the edit, and so is no person or place."""
    return _SHOT.search(line) is not None


def speaker_name(cue: str) -> str:
    """The name in a cue, without extensions such as (O.S.) and (CONT'D)."""
    return " ".join(_EXTENSION.sub(" ", cue).split()) or cue.strip()


def has_voice_extension(cue: str) -> bool:
    """Only a cue ends in (V.O.), (O.S.) or (CONT'D)."""
    return _VOICE_EXTENSION.search(cue) is not None


def possible_speaker(line: str) -> str | None:
    """The name, if the line has the shape of a cue in any case. Only its place can confirm it."""
    return _possible_speaker(line) if len(line) <= _LONGEST_CUE and line[0] != "(" else None


@lru_cache(maxsize=1024)
def _possible_speaker(line: str) -> str | None:
    name = speaker_name(line)
    if name.count(" ") >= _MOST_NAME_WORDS or not _NAME.fullmatch(name):
        return None
    if name[-1] in ",-" or (name[-1] == "." and not _SHORTENED.search(name)):
        return None
    if not any(map(str.isalpha, name)) or is_shot(name) or is_transition(name):
        return None
    return None if standard_heading(line) or is_transition(line) else name


def in_capitals(name: str) -> bool:
    """True for McCLANE and 2nd GUARD as well."""
    return name.isupper() or _MIXED_CASE_PART.sub("", name).isupper()

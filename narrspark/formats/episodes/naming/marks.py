"""The marks that one file name may hold: seasons, episodes, parts, and a release's noise."""

import re
from collections import Counter
from collections.abc import Collection

from narrspark.formats.episodes.naming.dates import DATE

# More shows have a higher number than this in their title than have so many seasons.
MAX_LIKELY_SEASON = 12

_CARDINALS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty"""
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ROMANS = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_VALUES = {
    word: value
    for words in (_CARDINALS, _ORDINALS, _ROMANS)
    for value, word in enumerate(words.split(), start=1)
}
_SPELLED = rf"(?:{'|'.join(_CARDINALS.split() + _ROMANS.split())})(?![^\W\d_]|['’])"
_START = r"(?<![^\W\d_])(?<!['’])"
_GAP = r"[ ._-]{0,3}"

_SEASON_WORD = (
    r"(?:season|series|saison|staffel|seizoen|stagione|temporada|temp|sezona?|sezonul|s[äæ]song?"
    r"|sesong|kausi|évad|сезон|시즌|シーズン|book|volume)"
)
_SEASON = re.compile(
    rf"{_START}(?:{_SEASON_WORD}(?:[ ._#-]{{0,2}}(\d{{1,2}}|(?:19|20)\d\d)(?!\d)"
    rf"|[ ._-]({_SPELLED}))"
    rf"|(?<!\d)s[ .]?(\d{{1,2}})(?!\d)|({'|'.join(_ORDINALS.split())})[ ._-]{_SEASON_WORD})"
    r"(?![-–]s\d)",
    re.IGNORECASE,
)
_SEASON_BEHIND = re.compile(
    rf"(?<!\d)(\d{{1,2}})(?:(?:st|nd|rd|th|ª|º|[eè]me)[ ._]?{_SEASON_WORD}"
    r"|(?:-?й|-го|\.)?[ ._](?:сезон|sezon|temporada|évad|staffel|kausi))",
    re.IGNORECASE,
)
_COUNTED_FOLDER = re.compile(r"(?!dis[ck]|dvd|cd|bd|part)(\D*)(\d\d?)(\D*)", re.IGNORECASE)
_SPECIALS = re.compile(r"specials?|extras?", re.IGNORECASE)

# What may follow an episode's number: further episodes, a half, or the letter of a part.
_TAIL = (
    r"(?P<tail>(?:(?:[ ._]?(?:[-&+~,]|and)?[ ._]?(?:s\d+[ ._]?ep?|\d{1,2}x|ep?)|x"
    r"|[-+~&]|[ ._](?:[&+]|and)[ ._]?)\d{1,4}(?![\dpi]|bit))*)"
    r"(?P<half>[.,]5(?!\d|\.1\b|[a-z])|½)?(?P<letter>[a-d](?![^\W_]))?"
)
_EPISODE = r"(?P<episode>\d{1,4})(?!\d)"


def _mark(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern + _TAIL, re.IGNORECASE)


SEASON_AND_EPISODE = _mark(
    rf"(?<![a-z])[st](?P<season>\d{{1,4}}){_GAP}(?:x?ep?|c(?:ap)?)[ .]?{_EPISODE}"
)
CROSSED = _mark(
    r"(?<![\da-z])(?P<season>\d{1,2}|(?:19|20)\d\d)[x×](?!26[45])(?P<episode>\d{2,3})(?!\d)"
)
WORDED = _mark(rf"(?:{_START}(?<!\d)(?:episodes?[ ._#-]*|eps?[ ._#-]*|e)|#){_EPISODE}(?!\.\d\d\b)")
DOTTED = _mark(r"(?<![^\W_])(?<!\d\.)(?P<season>\d{1,2})\.(?P<episode>[0-3]\d)(?![^\W_]{2}|\d)")
PAIRED = _mark(
    r"(?<![^\W_])(?P<season>\d{1,2})(?: ?[x×] ?|[._-])(?P<episode>\d{1,2})(?![^\W_]{2}|\d)"
)
BARE = _mark(rf"(?<!\d){_EPISODE}(?!(?:st|nd|rd|th|am|pm)\b)")

_NOISE = re.compile(
    r"[\[(][\da-f]{8}[\])]|^\[[^\[\]]*[a-z][^\[\]]*\](?=.*\d)|(?<!\d)\d{3,4}(?:[pi]|x\d{3,4})(?![^\W_])"
    r"|(?<![a-z])(?:[xh]\.?26[45]|(?:ddp?|aac|e?ac3|dts|flac)[ .]?[257]\.[01]|e?ac3|mp[34]|[248]k"
    r"|(?:hi)?(?:8|10)-?(?:bits?|p)|utf-?8|\d\d(?:\.\d+)?fps)(?![^\W_])|(?<=\d)v\d(?!\d)"
    r"|(?<![^\W_])(?:19[3-9]\d|20[0-3]\d)(?![^\W_])",
    re.IGNORECASE,
)
_NUMBERED_TITLE = re.compile(r"(?P<words>\D*[^\W\d_])([._])(?P<number>\d\d)\2\d\d(?!\d)")
_PART = re.compile(
    rf"{_START}(?:part(?:e|ie)?|pt|teil|deel|cd|dis[ck]|часть){_GAP}(\d(?!\d)|0\d|{_SPELLED}|[a-d]\b)"
    r"(?: ?of ?\d)?|(?<!\d)(\d) ?of ?[2-4](?!\d)",
    re.IGNORECASE,
)


def _value(word: str) -> int:
    word = word.lower()
    return int(word) if word.isdigit() else _VALUES.get(word) or ord(word[0]) - ord("a") + 1


def season_mark(text: str) -> tuple[int, re.Match[str]] | None:
    """The season that the text names, in digits or in words, and where it does."""
    behind, ahead = _SEASON_BEHIND.search(text), _SEASON.search(text)
    # In "2 сезон 3 серия" the number after the word is the episode's.
    is_ordinal = behind and re.match(r"\d+(?:[^\W\d]|-|\. )", behind[0])
    takes_next = ahead and re.match(
        r"\W{0,2}(?:b[oö]l|сер|rész)", text[ahead.end() :], re.IGNORECASE
    )
    mark = behind if behind and (is_ordinal or takes_next) else ahead or behind
    return (_value(next(filter(None, mark.groups()))), mark) if mark else None


def folder_seasons(names: Collection[str]) -> dict[str, int]:
    """The seasons of folders that name one, or that differ from their siblings in a number."""
    counted = [mark for name in names if (mark := _COUNTED_FOLDER.fullmatch(name))]
    wordings = Counter((mark[1], mark[3]) for mark in counted)
    seasons = {m[0]: int(m[2]) for m in counted if m[0].isdigit() or wordings[m[1], m[3]] > 1}
    seasons |= {name: 0 for name in names if _SPECIALS.fullmatch(name)}
    return seasons | {name: found[0] for name in names if (found := season_mark(name))}


def numbered_title(paths: Collection[str], folder: str) -> str | None:
    """The title in `Pier.19.05` and `Pier.19.06`, unless a folder shows that 19 is a season."""
    starts = [_NUMBERED_TITLE.match(path.rpartition("/")[2]) for path in paths]
    titles = {(start["words"], int(start["number"])) if start else None for start in starts}
    if len(titles) != 1 or (title := titles.pop()) is None:
        return None
    words, number = title
    is_named = re.findall(r"[^\W_]+", words.lower()) == re.findall(r"[^\W_]+", folder.lower())
    is_season = is_named or any(season_mark(f"{folder}/{path}") for path in paths)
    return f"{words} {number}" if number > MAX_LIKELY_SEASON and not is_season else None


def without_noise(name: str) -> str:
    """The name with checksums, resolutions, codecs, dates and years blanked. Offsets are kept."""
    return _NOISE.sub(blank, DATE.sub(blank, name) if re.search(r"(?:19|20)\d\d", name) else name)


def blank(match: re.Match[str]) -> str:
    return "\0" * len(match[0])


def part_mark(text: str) -> tuple[int, re.Match[str]] | None:
    mark = _PART.search(text)
    return (_value(mark[1] or mark[2]), mark) if mark else None

"""Subtitle files as timed rows of text that know their lines.

pysubs2 keeps no line numbers, reads WebVTT as SRT and ignores an ASS file's `Format:`, so it
serves only for the rarer formats.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import normalize

from narrspark.errors import InputError
from narrspark.formats.episodes.notes import Notes

# How long a cue with no usable end is taken to last.
DEFAULT_CUE_MS = 2000
# How far past the last row the next one's text is looked for.
SEARCH_LINES = 200

_TIME = r"(?:(\d{1,3}): ?)?(\d{1,3}): ?(\d{1,2})(?:[,.:] ?(\d{1,6})|,(?= |$))?"
_TIMING = re.compile(
    rf"(?:\d+\s+)?-?{_TIME}(?:\s*(?:[-–—]+ ?(?:>|&gt;)|→)\s*|(?<=\.\d\d\d),)(?:-?{_TIME}|$)"
    r"(?:\s+[\w-]+:\S+)*\s*(?P<text>.*)"
)
_BROKEN_TIMING = re.compile(r"\S{0,3}\d\S{0,9}:\S{1,12}\s*-->.{0,40}|-->\s*\d\S{0,9}:\S+")
_CLOCK = re.compile(_TIME)
_ASIDE_BLOCK = re.compile(r"(?:NOTE|WEBVTT)(?:\s|$)|(?:STYLE|REGION)$")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]*)>|</v>")
_TAG = re.compile(
    r"<font [^<>]*\"(?![^<>]*>)|<rt\b[^<>]*>[^<>]*"
    r"|<(?:/ ?)?[a-zA-Z\d][^<>]*>|< /? ?[biu] ?>|\{[^{}]*\}"
)
_LINE_BREAK = re.compile(r"\n|<br ?/?>")
_ESCAPE = re.compile(r"\\[Nnh]")
# Outside ASS, its escapes are only left by converters. A path, or a word such as "\new", has none.
_LEFT_ESCAPE = re.compile(r"(?:\b[A-Za-z]:|\\)\\[^\s<{]+|\\N|\\[nh](?![a-z])|(?<=[.?!,])\\n")
_ESCAPED = {"\\N": "\n", "\\n": "\n", "\\h": " "}
_CUE_SETTINGS = re.compile(
    r"(?:(?:align|line|position|size|vertical|region|[XY][12]):[\w%.,-]+(?:\s+|$))+"
)

_STATED_RATE = re.compile(r"\{[01]\}\{[01]\}\d+(?:\.\d+)?")
_NO_RATE = (
    "MicroDVD subtitles count frames, and no video gives their rate; put the video beside them, "
    "or make the first line {1}{1}25 for 25 frames a second"
)

_EVENT_FIELDS = "layer, start, end, style, name, marginl, marginr, marginv, effect, text"
_EVENTS = re.compile(r"^\s*(?:\[Events\]|Dialogue:.*,\s*\d+:\d\d:\d\d)", re.IGNORECASE)
_DRAWING = re.compile(r"\{[^{}]*\\p[1-9][^{}]*\}[^{]*")
_KARAOKE = re.compile(r"\\(?:k[fot]?|K)\d")
_SONG = re.compile(
    r"(?<![A-Z])(?:OP|ED)(?![A-Za-z])|^op(?![a-z])|^ed[-_ \d]"
    r"|(?i:song|kara(?:oke|\b)|romaji|kanji|lyric|(?<![a-z])(?:opening|ending|insert|fx)(?![a-z]))"
)
_SIGN = re.compile(r"(?<![a-z])(?:signs?|(?:ep)?title|typeset\w*|credits?)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Row:
    """`voice` is the speaker that the format itself names."""

    line: int
    text: str
    voice: str | None = None


@dataclass(frozen=True, slots=True)
class Cue:
    start_ms: int
    end_ms: int
    rows: tuple[Row, ...]


def read_cues(lines: Sequence[str], path: str, notes: Notes, fps: float | None = None) -> list[Cue]:
    """The cues in order of time, without markup. `fps` is for a format that counts frames."""
    lines = [(normalize("NFKC", line) if "-->" in line else line).strip() for line in lines]
    timings = {
        index: timing
        for index, line in enumerate(lines)
        if ":" in line and (timing := _TIMING.match(line) or _BROKEN_TIMING.fullmatch(line))
    }
    first = next(filter(None, lines), "")
    if timings and not first.startswith("[Script Info]"):
        is_webvtt = first.startswith("WEBVTT") or path.lower().endswith(".vtt")
        cues = list(_blocks(lines, timings, notes, is_webvtt=is_webvtt))
    elif any(map(_EVENTS.match, lines)):
        cues = list(_events(lines, notes))
    elif not first or first.startswith("WEBVTT"):
        cues = []
    else:
        cues = list(_other_format(lines, path, fps))
    return sorted((cue for cue in cues if cue.rows), key=lambda cue: cue.start_ms)


def _milliseconds(groups: Sequence[str | None]) -> int:
    hours, minutes, seconds = (int(group or 0) for group in groups[:3])
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + int(f"{groups[3] or ''}000"[:3])


def _cue(start_ms: int, end_ms: int, rows: Iterator[Row]) -> Cue:
    return Cue(start_ms, end_ms if end_ms >= start_ms else start_ms + DEFAULT_CUE_MS, tuple(rows))


def _rows(
    lines: Sequence[tuple[int, str]],
    voice: str | None = None,
    escapes: re.Pattern[str] = _LEFT_ESCAPE,
) -> Iterator[Row]:
    """Numbered lines of cue text, cut wherever a break or a WebVTT voice span begins or ends."""
    for number, line in lines:
        for index, part in enumerate(_VOICE.split(line) if "<" in line else [line]):
            if index % 2:
                voice = html.unescape(part).strip() if part else None
                continue
            for piece in _LINE_BREAK.split(_unescaped(part, escapes)):
                if text := " ".join(_plain(piece).split()):
                    yield Row(number, text, voice)


def _unescaped(text: str, escapes: re.Pattern[str]) -> str:
    return escapes.sub(lambda found: _ESCAPED.get(found[0], found[0]), text)


def _plain(text: str) -> str:
    text = _TAG.sub("", text)
    # Longer references are no characters, and `html` refuses the longest of them.
    return html.unescape(re.sub(r"&(?=#\d{10})", "&amp;", text)) if "&" in text else text


def _blocks(
    lines: Sequence[str], timings: dict[int, re.Match[str]], notes: Notes, *, is_webvtt: bool
) -> Iterator[Cue]:
    """SRT and WebVTT (https://www.w3.org/TR/webvtt1/#file-parsing), however loosely typed."""
    above = [
        next((lines[i] for i in (at - 1, at - 2) if i >= 0 and lines[i]), "") for at in timings
    ]
    is_counted = 2 * sum(map(str.isdigit, above)) >= len(above)
    end = 0
    for at, stop in pairwise([*timings, len(lines)]):
        body = [index for index in range(at + 1, stop) if lines[index]]
        if body and stop < len(lines):
            is_identifier = body[-1] == stop - 1 and not lines[stop - 2]
            if is_identifier or (is_counted and lines[body[-1]].isdigit()):
                body.pop()
        if is_webvtt:
            asides = (i for i in body if not lines[i - 1] and _ASIDE_BLOCK.match(lines[i]))
            first_aside = next(asides, stop)
            body = [index for index in body if index < first_aside]
        texts = [(index + 1, lines[index]) for index in body]
        if texts and (settings := _CUE_SETTINGS.match(texts[0][1])):
            notes.drop(texts[0][0], "cue settings", settings[0])
            texts[0] = texts[0][0], texts[0][1][settings.end() :]
        if timings[at].re is _TIMING:
            groups = timings[at].groups()
            start, end = _milliseconds(groups[:4]), _milliseconds(groups[4:8])
            if groups[8] and not is_webvtt:
                texts.insert(0, (at + 1, groups[8]))
        else:
            start, end = end, end + DEFAULT_CUE_MS
            notes.drop(at + 1, "unreadable times", lines[at])
        yield _cue(start, end, _rows(texts))


def _events(lines: Sequence[str], notes: Notes) -> Iterator[Cue]:
    """The spoken events of an ASS or SSA file."""
    names, events = _EVENT_FIELDS.split(", "), []
    for number, line in enumerate(lines, start=1):
        key, _, rest = line.partition(":")
        if key.lower() == "format" and "start" in rest.lower():
            names = [name.strip().replace("actor", "name") for name in rest.lower().split(",")]
        elif key.lower() == "dialogue":
            events.append((number, dict(zip(names, rest.split(",", len(names) - 1), strict=False))))
    # Captions that light up word by word use karaoke's tags for all of their speech.
    has_plain = any(not _KARAOKE.search(event.get("text", "")) for _, event in events)
    for number, event in events:
        text, name = _DRAWING.sub("", event.get("text", "")), event.get("name", "").strip()
        style, effect = event.get("style", "").strip(), event.get("effect", "")
        start, end = (_CLOCK.search(event.get(key, "")) for key in ("start", "end"))
        if not (start and end and "text" in event):
            notes.drop(number, "unreadable event", lines[number - 1])
        elif _SONG.search(style) or _SONG.search(effect) or (has_plain and _KARAOKE.search(text)):
            notes.drop(number, "song", _plain(text))
        elif _SIGN.search(style) or _SIGN.fullmatch(name):
            notes.drop(number, "sign", _plain(text))
        else:
            rows = _rows([(number, text)], name if name and name != "NTP" else None, _ESCAPE)
            yield _cue(_milliseconds(start.groups()), _milliseconds(end.groups()), rows)


def _other_format(lines: Sequence[str], path: str, fps: float | None) -> Iterator[Cue]:
    import pysubs2

    has_rate = _STATED_RATE.fullmatch(next(filter(None, lines)))
    try:
        events = pysubs2.SSAFile.from_string("\n".join(lines), fps=None if has_rate else fps)
    except pysubs2.UnknownFPSError as error:
        raise InputError(path, _NO_RATE) from error
    except Exception as error:  # Its parsers let XML, JSON, key and type errors through.
        raise InputError(path, f"not SRT, WebVTT or ASS subtitles ({error})") from error
    letters = [_letters(line) for line in lines]
    index = 0
    for event in events:
        texts = []
        for row in event.plaintext.split("\n"):
            wanted = _letters(row)
            reach = range(index, min(index + SEARCH_LINES, len(lines)))
            index = next((i for i in reach if wanted in letters[i]), index)
            texts.append((index + 1, row))
        yield _cue(event.start, event.end, _rows(texts))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", _plain(text))

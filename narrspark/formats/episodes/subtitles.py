"""SRT, WebVTT and ASS subtitles, as timed sentences."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pysubs2

from narrspark.errors import InputError
from narrspark.formats.decoding import decode, split_lines
from narrspark.formats.episodes.paragraphs import Paragraph
from narrspark.formats.episodes.speakers import display_name
from narrspark.formats.limits import Limits
from narrspark.records import Moment
from narrspark.text.sentences import split_sentences
from narrspark.text.tokens import content_words

SCENE_SILENCE_MS = 4000
# Where more cues than this end without punctuation, a cue's end also ends its sentence.
MAX_UNPUNCTUATED_SHARE = 0.25
MAX_SENTENCE_CHARACTERS = 200
# How far past the last cue the next one's text is looked for.
SEARCH_LINES = 200

_TAG = re.compile(r"<[^<>]*>|\{[^{}]*\}")
_NOT_SPEECH = re.compile(
    r"www\.|https?:|\b(?:subtitle[sd]|subs|sync(?:ed|hro)?|ripped|caption(?:s|ed|ing)|transcript)"
    r"\b.{0,30}(?:\bby\b|:)|^\W*[♪♫#¶]",
    re.IGNORECASE,
)
_SPEAKER = re.compile(r"\[([A-Z][\w.']*(?: [A-Z][\w.']*)?)\]:? +(?=\S)|([A-Z][A-Z.' ]+): *")
_SOUND = re.compile(r"\[[^\[\]]*\]|\([^()]*\)")
_DASH = re.compile(r"(?:^|(?<=[.?!] ))(?:[-–—](?!-)|>>) *")
_MISSING_SPACE = re.compile(r"(?<=[a-z][.?!])(?=[A-Z][a-z' ])|(?<=[a-z],)(?=[A-Za-z])")
_FINISHED = re.compile(r"(?:[.?!…]|--)[\"'”’]*$")


@dataclass(frozen=True, slots=True)
class _Piece:
    """What one speaker says on one line of a cue."""

    line: int
    text: str
    new_voice: bool
    speaker: str | None
    start_ms: int
    end_ms: int
    ends_cue: bool


def read_subtitles(
    data: bytes, path: str, limits: Limits | None = None, *, encoding: str | None = None
) -> tuple[Moment, ...]:
    """The spoken sentences in order of time, without sound effects, lyrics and advertisements."""
    lines = split_lines(decode(data, path))
    if not any(line.strip() for line in lines):
        return ()
    try:
        cues = pysubs2.SSAFile.from_string("\n".join(lines))
    except (pysubs2.Pysubs2Error, ValueError, KeyError, IndexError) as error:
        raise InputError(path, f"not SRT, WebVTT or ASS subtitles ({error})") from error
    pieces = sorted(_pieces(cues, lines), key=lambda piece: piece.start_ms)
    moments: list[Moment] = []
    scene, last_end = 0, 0
    for speech in _speeches(pieces):
        scene += speech[0].start_ms - last_end > SCENE_SILENCE_MS
        last_end = speech[-1].end_ms
        moments += _sentences(speech, scene)
    return tuple(moments)


def _pieces(cues: pysubs2.SSAFile, lines: Sequence[str]) -> Iterator[_Piece]:
    letters = ["" if "-->" in line else _letters(line) for line in lines]
    index = 0
    for cue in cues:
        if cue.is_comment or cue.is_drawing or _NOT_SPEECH.search(cue.plaintext):
            continue
        rows = [row for row in cue.plaintext.split("\n") if row.strip()]
        total, done = sum(map(len, rows)), 0
        for row in rows:
            # pysubs2 keeps no line numbers.
            reach = range(index, min(index + SEARCH_LINES, len(lines)) if index else len(lines))
            wanted = _letters(row)
            index = next((i for i in reach if wanted in letters[i]), index)
            start = cue.start + (cue.end - cue.start) * done // total
            done += len(row)
            end = cue.start + (cue.end - cue.start) * done // total
            for text, new_voice, speaker in _voices(row):
                name = speaker or cue.name or None
                yield _Piece(index + 1, text, new_voice, name, start, end, ends_cue=done == total)
        index += 1


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", _TAG.sub("", text).replace("\\N", "").replace("\\h", ""))


def _voices(row: str) -> Iterator[tuple[str, bool, str | None]]:
    """The row cut at each change of speaker: text, whether the voice is new, and whose it is."""
    for index, part in enumerate(_DASH.split(html.unescape(_TAG.sub("", row)).strip())):
        label = _SPEAKER.match(part)
        text = " ".join(_SOUND.sub("", part[label.end() :] if label else part).split())
        if any(character.isalnum() for character in text):
            speaker = display_name(label[1] or label[2]) if label else None
            yield _MISSING_SPACE.sub(" ", text), index > 0 or bool(label), speaker


def _speeches(pieces: Sequence[_Piece]) -> Iterator[list[_Piece]]:
    """Runs of pieces that a sentence spans."""
    bare_ends = [piece.text[-1].isalnum() for piece in pieces if piece.ends_cue]
    punctuated = sum(bare_ends) <= MAX_UNPUNCTUATED_SHARE * len(bare_ends)
    speech: list[_Piece] = []
    for piece in pieces:
        if speech and _ends_before(speech, piece, punctuated=punctuated):
            yield speech
            speech = []
        speech.append(piece)
    if speech:
        yield speech


def _ends_before(speech: Sequence[_Piece], piece: _Piece, *, punctuated: bool) -> bool:
    last = speech[-1]
    trails_on = last.text.endswith(("...", "…")) and not piece.text[0].isupper()
    first_word = piece.text.split()[0]
    opens_sentence = first_word.istitle() and first_word != "I" and not content_words(first_word)
    return (
        piece.new_voice
        or piece.speaker not in (None, speech[0].speaker)
        or (bool(_FINISHED.search(last.text)) and not trails_on)
        or (last.ends_cue and last.text[-1].isalnum() and (opens_sentence or not punctuated))
        or piece.start_ms - last.end_ms > SCENE_SILENCE_MS
        or sum(len(earlier.text) for earlier in speech) > MAX_SENTENCE_CHARACTERS
    )


def _sentences(speech: Sequence[_Piece], scene: int) -> Iterator[Moment]:
    joined = Paragraph()
    for index, piece in enumerate(speech):
        joined.add(index, piece.text)
    offset = 0
    for sentence in split_sentences(joined.text):
        offset = max(offset, joined.text.find(sentence, offset))
        first = speech[joined.line_at(offset)]
        offset += len(sentence)
        last = speech[joined.line_at(offset - 1)]
        text = sentence[0].upper() + sentence[1:]
        end_ms = max(first.start_ms, last.end_ms)
        yield Moment(first.line, scene, "dialogue", speech[0].speaker, text, first.start_ms, end_ms)

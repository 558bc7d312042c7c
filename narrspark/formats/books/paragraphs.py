"""A book's or a play's paragraphs, and who speaks them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from narrspark.formats.books.headings import Level, heading_of
from narrspark.formats.left_out import Row
from narrspark.formats.screenplay.conventions import in_capitals, voice_owner
from narrspark.formats.screenplay.typed.lines import join_wrapped
from narrspark.records import Element
from narrspark.text.tokens import is_personal

# A text is a play if this share of its paragraphs open with the names of regular speakers.
MIN_SPEECH_SHARE = 0.25
# With fewer blank lines than this share, line ends part the paragraphs.
_MIN_BLANK_SHARE = 0.03
_LONGEST_WRAPPED_LINE = 100

_WORD = r"(?:(?i:mrs?|ms|dr|st|rev|prof|capt|sgt)\.|[A-ZÀ-Þ\d][\w'’#-]{0,25})"
_CUE = re.compile(
    rf"[_*]{{0,2}}(?P<name>{_WORD}(?: (?:(?:of|and|the|de|van|von) ){{0,2}}{_WORD}){{0,3}})"
    r"[_*]{0,2}(?P<aside> ?[(\[][^()\[\]]{0,200}[)\]])?(?:[.:][_*]{0,2}(?:\s+|$)|$)"
)
_DIRECTION = re.compile(
    r"[_ ]*(?:[(\[]|(?i:(?:re-?)?enter|exit|exeunt|curtain|act drop|tableau)\b)"
)
_FINISHED = re.compile(r"[.!?…)\]][\"'”’_]*$")


@dataclass(slots=True)
class Paragraph:
    rows: list[Row]

    @property
    def text(self) -> str:
        return join_wrapped(text for _, text in self.rows)

    def element(self) -> Element:
        return Element("action", None, self.text, self.rows[0][0], self.rows[-1][0])


class Troupe:
    """The names that open speeches, as `NORA.`, `Nora:` or a line of their own. Prose has none."""

    def __init__(self, rows: Sequence[Row]) -> None:
        lines = [text for _, text in rows]
        openings = [
            line
            for above, line in pairwise(["", *lines])
            if line and (not above or _FINISHED.search(above)) and not heading_of(line)
        ]
        turns = Counter(cue["name"] for cue in map(_possible_cue, openings) if cue)
        capitals = sum(count for name, count in turns.items() if in_capitals(name))
        self._has_capitals = 2 * capitals > turns.total()
        self._regulars = {
            name
            for name, count in turns.items()
            if count > 1 and in_capitals(name) == self._has_capitals
        }
        speeches = sum(turns[name] for name in self._regulars)
        self.is_play = speeches > 0 and speeches >= MIN_SPEECH_SHARE * len(openings)

    def cue(self, line: str, *, is_spaced: bool = True) -> re.Match[str] | None:
        """A name met only once needs capitals or a colon, and a place where a speech may start."""
        if not self.is_play or not (cue := _possible_cue(line)):
            return None
        name = cue["name"]
        is_marked = in_capitals(name) if self._has_capitals else ":" in cue[0]
        is_known = name in self._regulars or (is_marked and is_spaced and not heading_of(line))
        return cue if is_known else None

    def is_regular_speech(self, paragraph: Paragraph) -> bool:
        """Unlike an entry in a cast list, as in `NORA. A baker`, it asks, or says I or you."""
        cue = self.cue(paragraph.rows[0][1], is_spaced=False)
        speech = paragraph.text[cue.end() :] if cue else ""
        return "?" in speech or is_personal(speech)


def _possible_cue(line: str) -> re.Match[str] | None:
    cue = None if _DIRECTION.match(line) else _CUE.match(line)
    return cue if cue and any(map(str.isalpha, cue["name"])) else None


def paragraphs_of(rows: Sequence[Row], troupe: Troupe) -> list[Paragraph]:
    has_blanks = sum(not text for _, text in rows[:-1]) > _MIN_BLANK_SHARE * len(rows)
    cues = [bool(above) for (_, above), (_, line) in pairwise(rows) if troupe.cue(line)]
    are_cues_glued = 4 * sum(cues) > len(cues)
    found: list[Paragraph] = []
    for (_, above), (number, line) in pairwise([(0, ""), *rows]):
        if not line:
            continue
        is_ended = _FINISHED.search(above) is not None
        is_line_a_paragraph = len(above) > _LONGEST_WRAPPED_LINE or not has_blanks
        if (
            not above
            or (is_line_a_paragraph and is_ended)
            or (are_cues_glued and troupe.cue(line, is_spaced=is_ended))
            or _stands_alone(above, line, is_ended=is_ended)
        ):
            found.append(Paragraph([]))
        found[-1].rows.append((number, line))
    return found


def _stands_alone(above: str, line: str, *, is_ended: bool) -> bool:
    """Whether a heading parts the lines, though no blank one does."""
    upper, lower = heading_of(above), heading_of(line)
    if upper and upper.level != Level.NUMBER:
        return not upper.title or bool(lower) or is_ended or upper.level == Level.CHAPTER
    return bool(lower and lower.level != Level.NUMBER and (is_ended or above.isupper()))


def elements_of(paragraphs: Sequence[Paragraph], troupe: Troupe) -> Iterator[Element]:
    """Where directions stand in brackets, any other paragraph goes on with the last speech."""
    uncued = [p.text for p in paragraphs if not troupe.cue(p.rows[0][1])]
    marks_directions = 2 * sum(bool(_DIRECTION.match(text)) for text in uncued) > len(uncued)
    speaker, waiting = None, None
    for paragraph in paragraphs:
        (start, first), end = paragraph.rows[0], paragraph.rows[-1][0]
        if cue := troupe.cue(first):
            if waiting:
                yield waiting.element()
            speaker = voice_owner(cue["name"])
            rest = [cue["aside"] or "", first[cue.end() :], *(x for _, x in paragraph.rows[1:])]
            speech = join_wrapped(rest).strip()
            waiting = None if speech.removeprefix(rest[0].strip()) else paragraph
            if not waiting:
                yield Element("dialogue", speaker, speech, start, end)
        elif waiting:
            yield Element("dialogue", speaker, paragraph.text, waiting.rows[0][0], end)
            waiting = None
        elif speaker and marks_directions and not _DIRECTION.match(first):
            yield Element("dialogue", speaker, paragraph.text, start, end)
        else:
            yield paragraph.element()
    if waiting:
        yield waiting.element()

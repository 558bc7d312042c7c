"""Who speaks in a transcript, and where each turn begins."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from narrspark.formats.episodes.cleaning import is_credit, is_divider

MIN_TURNS = 2
# Names without a colon ("MARA Get down!") count only in a file that is written that way.
MIN_BARE_SHARE = 0.15

_NAME = r"(?:\d\. ?)?[^\W\d_a-z][\w.'’#/-]*(?: [\w.'’#&/-]+){0,3}?"
_VOICE = r"(?: (?i:voice[- ]?over|v\.?o\.?|o\.?s\.?))?(?: ?[(\[][^()\[\]]{0,80}[)\]])?"
_LABEL = re.compile(rf"({_NAME}){_VOICE} ?:(?!\d|//)\s*")
_CUE = re.compile(rf"([^\W\d_a-z][^a-z!?,:()]{{1,30}}?)(?<![.-]){_VOICE}")
_BARE_LABEL = re.compile(
    r"((?:MRS?\. |[MD][RS]\. )?[A-Z]{2,}(?: [A-Z#\d]{2,}){0,3}) +(?=[A-Z(\"'.])"
)
_GLUED_LABEL = re.compile(r"(?<=[a-z][.?!])\"? ?([A-Z]\w+): \"?[A-Z]")
_NOT_A_NAME = re.compile(
    r"(?:cut|fade|dissolve|previously|scene|notes?|title|caption|setting|location|revised"
    r"|episode|season|act|int|ext|interior|exterior|later|meanwhile|flash(?:back)?|end)\b",
    re.IGNORECASE,
)
_PERSONAL = re.compile(r"\b(?:i|i'?m|me|my|you|your|you'?re|our|us|let'?s)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Turn:
    """A paragraph's text from `start` to `speech` introduces what `speaker` says next."""

    speaker: str
    start: int
    speech: int
    narrated: bool = False


def is_personal(text: str) -> bool:
    """Whether the text says "I" or "you", as speech does and description does not."""
    return _PERSONAL.search(text) is not None


def display_name(label: str) -> str:
    return " ".join(word.capitalize() for word in label.split()) if label.isupper() else label


def label_of(line: str) -> re.Match[str] | None:
    """The `Name:` that starts a line."""
    label = _LABEL.match(line)
    return label if label and _could_be_name(label[1]) else None


def cue_of(line: str) -> str | None:
    """The name on a line that holds nothing else."""
    cue = _CUE.fullmatch(line) or _LABEL.fullmatch(line)
    return cue[1] if cue and _could_be_name(cue[1]) and not is_divider(line) else None


def _could_be_name(label: str) -> bool:
    return not _NOT_A_NAME.match(label) and not is_credit(label)


class Cast:
    """A transcript's regular speakers, and the way in which it names them."""

    def __init__(self, lines: Sequence[str]) -> None:
        lines = [line for line in lines if line]
        labelled = [label[1] for label in map(label_of, lines) if label]
        cued = [cue for cue in map(cue_of, lines) if cue]
        bare = [label[1] for label in map(_BARE_LABEL.match, lines) if label]
        self._bare = len(bare) > max(len(labelled), len(cued), MIN_BARE_SHARE * len(lines))
        self.cued = 2 * len(cued) > len(labelled) and not self._bare
        turns = Counter(name.lower() for name in labelled + cued + (bare if self._bare else []))
        glued = [name for line in lines for name in _GLUED_LABEL.findall(line)]
        turns.update(name.lower() for name in glued if _could_be_name(name))
        subjects = [label.split()[0].lower() for label in labelled if " " in label]
        turns.update([name for name in subjects if name in turns])
        self._names = {name for name, count in turns.items() if count >= MIN_TURNS}
        shortest_first = sorted(self._names, key=lambda name: (len(name), name))
        known = rf"(?=[^a-z])((?i:{'|'.join(map(re.escape, shortest_first)) or '(?!)'}))"
        self._subject = re.compile(rf"{known}(?: (?:\w+ly |then )?\w+(?:s|ing)\b| and [A-Z])")
        self._turn = re.compile(
            rf"(?:^|(?<=[.?!\"”)\]]))\s*{known}{_VOICE}(,? [a-z][^:.?!\"]{{0,120}})? ?:(?!\d)\s*"
        )

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._names

    def is_subject_of(self, text: str) -> bool:
        """Whether the text begins as "Mara opens ..." does."""
        return self._subject.match(text) is not None

    def starts_turn(self, line: str) -> bool:
        return next((turn.start == 0 for turn in self.turns(line)), False)

    def turns(self, paragraph: str) -> Iterator[Turn]:
        """Each turn of a paragraph: the one that opens it, and any glued on behind."""
        first = self._opening_turn(paragraph)
        if first:
            yield first
        for match in self._turn.finditer(paragraph, first.speech if first else 0):
            if not is_personal(match[2] or ""):
                yield Turn(display_name(match[1]), match.start(), match.end(), bool(match[2]))

    def _opening_turn(self, paragraph: str) -> Turn | None:
        label = label_of(paragraph) or (_BARE_LABEL.match(paragraph) if self._bare else None)
        if not label:
            return None
        name = label[1]
        regular = self._turn.match(paragraph)
        if regular and regular[2] and not regular[2].startswith(" and "):
            return None
        speech = paragraph[label.end() :]
        names_place = name not in self and self.is_subject_of(speech) and not is_personal(speech)
        return None if names_place else Turn(display_name(name), 0, label.end())

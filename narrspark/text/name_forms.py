"""A name as a story writes it: its titles, its own words, and how the text uses it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from narrspark.text.tokens import STOP_WORDS
from narrspark.text.truecasing import WORD, Truecaser

MAX_NAME_WORDS = 5

Name = tuple[str, ...]  # lower-case words

_MASCULINE = "mr mister sir lord father uncle brother king prince emperor duke count don herr"
_FEMININE = "mrs ms miss lady mother aunt sister queen princess empress countess madame frau ma"
_NEUTRAL = """
    adult agent admiral baby capt captain chief col colonel commander corporal det detective doctor
    dr gen general governor inspector judge lieutenant little lt major master mayor officer old
    older president principal private prof professor rev reverend senator sergeant sgt sheriff
    teenage young younger
"""
TITLES: dict[str, str | None] = {
    **dict.fromkeys(_NEUTRAL.split()),
    **dict.fromkeys(_MASCULINE.split(), "he"),
    **dict.fromkeys(_FEMININE.split(), "she"),
}
"""Each title, with the pronoun that it implies."""

_JOINERS = ("and", "of")
_CAPITAL, _REST = "[A-ZÀ-ÖØ-ÞΑ-ΩА-Я]", r"[^\W\d_]*+(?:-[^\W\d_]++)*+"
_AFTER_SHORT_TITLE = r"(?:(?<=[DMS][rstRST])|(?<=[LlGg][tT])|(?<=\b[A-Z]))"
_GAP = rf"(?: (?:(?:and|of|&|de|del|van|von) )?|{_AFTER_SHORT_TITLE}\. )"
# It opens with the capital, and only then looks behind, so that `re` can skip ahead to one.
RUN = re.compile(rf"{_CAPITAL}(?<![\w-].){_REST}(?:{_GAP}{_CAPITAL}{_REST})*+")
"""Capitalised words in a row."""

# "Ann sees her coat" tells Ann's pronoun, and "Ben sees her at the door" does not tell Ben's.
_POSSESSIVE_HER = r"her(?= (?!(?:an?|and|as|at|back|by|for|from|in|on|out|the|to|up|with)\b)[a-z])"
_NEXT_PRONOUN = re.compile(
    rf"(?:[ ,'’]+[a-z]+){{0,12}}?[ ,]+(?:(he|his|himself)|she|herself|{_POSSESSIVE_HER})\b"
)
_BEFORE_THINGS = ("the ", "The ", " in ", "In ", " on ", "On ")
_BEFORE_OBJECTS = (*_BEFORE_THINGS, "At ", " at ", " to ", " from ", " of ", " for ", " with ")


def words_of(run: str) -> list[str]:
    return WORD.findall(run.replace("&", "and"))


def own_words(name: Name, titles: Iterable[str]) -> Name:
    """The words that tell the name's bearer from others. A bare title, such as Captain, is one."""
    words = tuple(word for word in name if word not in titles and word not in ("the", *_JOINERS))
    return tuple(word for word in words if len(word) > 1 or word.isdigit()) or words or name[-1:]


def script_names(texts: Sequence[str], truecase: Truecaser) -> Counter[Name]:
    """Runs of words that keep their capitals when truecased."""
    names: Counter[Name] = Counter()
    for run, count in Counter(RUN.findall("\n".join(texts))).items():
        for name in _truecased(words_of(run), truecase):
            names[name] += count
    return names


def summary_names(text: str, truecase: Truecaser, cue_words: set[str]) -> Counter[Name]:
    """A summary is careful with capitals, so within a sentence `New York` is one name."""
    names: Counter[Name] = Counter()
    for run in RUN.finditer(text):
        words = words_of(run[0])
        is_inner = re.search(r"[\w,;] \Z", text[max(run.start() - 2, 0) : run.start()])
        if not (is_inner or truecase.is_name(words[0]) or words[0].lower() in TITLES):
            words = words[1:]
        for part in _apart(words, truecase, cue_words):
            name = tuple(word.lower() for word in part)
            if 1 < len(name) <= MAX_NAME_WORDS and name[0] not in STOP_WORDS - cue_words:
                names[name] += 1
            else:
                names.update(_truecased(part, truecase))
    return names


def _apart(words: list[str], truecase: Truecaser, cue_words: set[str]) -> Iterator[list[str]]:
    """`Ann and Ben` are two names, but `Salt and Coal` and `Bank of Skerry` are one each."""
    part: list[str] = []
    for word, after in zip(words, [*words[1:], ""], strict=False):
        if word not in _JOINERS:
            part.append(word)
            continue
        sides = [*part[-1:], after][: 1 if word == "of" else 2]
        if part and all(truecase.is_common(x) and x.lower() not in cue_words for x in sides):
            part.append(word)
        else:
            yield part
            part = []
    yield part


def _truecased(words: list[str], truecase: Truecaser) -> Iterator[Name]:
    """Each run of names, with the titles before it and the initials within it."""
    name: list[str] = []
    has_own_word = False
    for word in [*words, ""]:
        is_title = word.lower() in TITLES
        is_own = len(word) > 1 and not is_title and truecase.is_name(word)
        if has_own_word and len(word) == 1 and word not in "AI":
            name.append(word.lower())
            continue
        if not is_own and (has_own_word or not is_title):
            while name and len(name[-1]) == 1:
                name.pop()
            if 0 < len(name) <= MAX_NAME_WORDS and (has_own_word or len(name) == 1):
                yield tuple(name)
            name, has_own_word = [], False
        if is_own or is_title:
            name.append(word.lower())
            has_own_word = has_own_word or is_own


@dataclass(frozen=True, slots=True)
class Narration:
    """The summary and the action. In dialogue, a name is mostly the person spoken to."""

    text: str

    def pronoun(self, word: str) -> str | None:
        """The pronoun, he or she, that clearly follows the name most often."""
        votes: Counter[str] = Counter()
        for start, end in self._places(word.title()):
            is_subject = not self.text.endswith(_BEFORE_OBJECTS, 0, start)
            if is_subject and (following := _NEXT_PRONOUN.match(self.text, end)):
                votes["he" if following[1] else "she"] += 1
        return next((own for own, count in votes.items() if 3 * count > 2 * votes.total()), None)

    def is_thing(self, name: Name) -> bool:
        """Whether an article or a preposition of place mostly stands before the name."""
        starts = [start for start, _ in self._places(" ".join(name[:2]).title())]
        return 2 * sum(self.text.endswith(_BEFORE_THINGS, 0, at) for at in starts) > len(starts)

    def holds(self, name: Name) -> bool:
        written = " ".join(name)
        return written.title() in self.text or written.upper() in self.text

    def _places(self, written: str) -> Iterator[tuple[int, int]]:
        end = 0
        while (start := self.text.find(written, end)) >= 0:
            end = start + len(written)
            if not self.text[end : end + 1].isalpha():
                yield start, end

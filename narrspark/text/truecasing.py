"""Which capitalised words are names, judged by how the film itself writes them.

This is the unigram model of Lita et al. (2003), trained on the text that it corrects.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from narrspark.text.tokens import STOP_WORDS

# Any letters. `re` passes over plain ones much faster when they are named as a range.
_LETTERS = r"[^\W\d_][a-z]*+[^\W\d_]*+"
WORD = re.compile(rf"{_LETTERS}(?:-{_LETTERS})*+")
# The first word of a sentence, quotation or line has a capital whatever it is.
INNER_WORD = re.compile(rf" (?<=[\w,;] )({WORD.pattern})")


class Truecaser:
    def __init__(
        self, texts: Iterable[str], *, speakers: Collection[str] = (), summary: str = ""
    ) -> None:
        """A transcript may write names in lower case, so the `summary` decides for speakers'."""
        self._counts = counts = Counter(INNER_WORD.findall("\n".join(texts)))
        # One word that is a speech's whole cue is most likely a name, however the prose has it.
        self._forms = {word.lower(): word.title() for word in speakers if WORD.fullmatch(word)}
        for form, _ in reversed(counts.most_common()):
            if not form.isupper():
                self._forms[form.lower()] = form
        cue_words = set(WORD.findall(" ".join(speakers).lower())) - STOP_WORDS
        cue_words |= {speaker.lower() for speaker in speakers}
        told, inner = set(WORD.findall(summary)), set(INNER_WORD.findall(summary))
        for form in sorted(told):
            is_name = form[0].isupper() and (form in inner or form.lower() not in told)
            if is_name and form.lower() in cue_words and self(form).islower():
                self._forms[form.lower()] = form

    def __call__(self, word: str) -> str:
        """The word's usual form. One that is never seen in mid-sentence is taken to be common."""
        lower = word.lower()
        return lower if lower in STOP_WORDS and len(word) < 3 else self._forms.get(lower, lower)

    def is_name(self, word: str) -> bool:
        return word[0].isupper() and self(word)[0].isupper()

    def is_common(self, word: str) -> bool:
        """Whether the film ever writes the word in lower case."""
        return word.lower() in self._counts

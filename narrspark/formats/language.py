"""The warning for text that is not English, or that was decoded with the wrong encoding."""

import re

_WORD = re.compile(r"[^\W\d_]+")
# What the bytes of other alphabets become in cp1252.
_HIGH_LATIN = re.compile("[\xa1-\xff\ufffd]")
_OTHER_ALPHABET = re.compile("[^\x00-\u024f]")
# Common in English, and no words of the other languages in Latin letters.
_ENGLISH = frozenset(
    """
    the and you your it its that this with what she his him they them their there from have are
    were not but out who when then into about at don
    """.split()  # noqa: SIM905
)
_SAMPLE = 6000
_MIN_WORDS = 6
_MIN_ENGLISH_SHARE = 0.06
_MIN_KNOWN_SHARE = 0.6
_MAX_FOREIGN_SHARE = 0.4


def language_warning(text: str, subject: str = "the text") -> str | None:
    """None for English, and for text too short to tell. `subject` opens the warning."""
    start = max(len(text) - _SAMPLE, 0) // 2
    sample = text[start : start + _SAMPLE]
    words = _WORD.findall(sample.lower())
    letters = "".join(words)
    most = max(_MAX_FOREIGN_SHARE * len(letters), _MIN_WORDS)
    if len(_HIGH_LATIN.findall(sample)) > most:
        return (
            f"{subject} seems to be in another encoding, and not English; name it with the "
            "`encoding` setting, as in --set encoding=cp1251, or save the file as UTF-8"
        )
    if len(_OTHER_ALPHABET.findall(letters)) > most or _has_foreign_words(words):
        return (
            f"{subject} does not seem to be English, so results will be poor; if its letters "
            "look wrong, name the file's encoding with the `encoding` setting"
        )
    return None


def _has_foreign_words(words: list[str]) -> bool:
    """The dictionary is slow to load, so it judges only text without English's commonest words."""
    words_seen = set(words)
    if len(words_seen) < _MIN_WORDS:
        return False
    if sum(word in _ENGLISH for word in words) >= _MIN_ENGLISH_SHARE * len(words):
        return False
    from simplemma import is_known

    return sum(is_known(x, lang="en") for x in words_seen) < _MIN_KNOWN_SHARE * len(words_seen)

"""Words, stop words, stems and lemmas."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:'[^\W_]+)*")
# ASCII text gives the same words much faster once all that parts them is a space.
_ASCII_SPACES = re.sub(r"[^a-z0-9']", " ", bytes(range(128)).decode())
_QUOTE_MARK = re.compile(r"'(?:(?<![a-z0-9]')|(?![a-z0-9]))")
_CLITIC = re.compile(r"'(?:s|d|m|ll|re|ve)$")
_PERSONAL = re.compile(r"\b(?:i|i'?m|me|my|you|your|you'?re|our|us|let'?s)\b", re.IGNORECASE)
_ACCENT = re.compile("[\u0300-\u036f]")

STOP_WORDS = frozenset(
    """
    a about above after again against ain't all almost already also although always am among an
    and another any anyone anything are aren't around as at be because been before being below
    between both but by can can't cannot could couldn't did didn't do does doesn't doing don't
    down during each either else even ever every few for from further get gets got had hadn't
    has hasn't have haven't having he her here hers herself him himself his how however i if in
    into is isn't it its itself just may me meanwhile might more most much must my myself neither
    no nor not now of off oh on once one only onto or other others our ours ourselves out over own
    same shall she should shouldn't since so some something still such than that the their theirs
    them themselves then there these they this those though through thus to too toward towards
    under until up upon us very was wasn't we were weren't what when where whether which while who
    whom whose why will with within without won't would wouldn't yet you your yours yourself
    """.split()  # noqa: SIM905
)

_STEMMER = Stemmer.Stemmer("english", maxCacheSize=0)
_STEMMER_LOCK = threading.Lock()


def words(text: str) -> list[str]:
    """Lower-case words without accents. `'s` and its like are cut off, but `n't` stays."""
    return [_CLITIC.sub("", word) if "'" in word else word for word in _tokens(text)]


def _tokens(text: str) -> list[str]:
    text = text.lower().replace("’", "'")
    if text.isascii():
        return _QUOTE_MARK.sub(" ", text).translate(_ASCII_SPACES).split()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return _WORD.findall(unicodedata.normalize("NFC", bare))


def is_personal(text: str) -> bool:
    """Whether the text says "I" or "you", as speech does and description does not."""
    return _PERSONAL.search(text) is not None


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS]


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """The Snowball stem of a lower-case word."""
    with _STEMMER_LOCK:
        return str(_STEMMER.stemWord(word))


def stems(text: str) -> list[str]:
    """The stems of the content words."""
    return list(filter(None, map(_content_stem, _tokens(text))))


@lru_cache(maxsize=1 << 17)
def _content_stem(token: str) -> str | None:
    word = _CLITIC.sub("", token) if "'" in token else token
    return None if word in STOP_WORDS else stem(word)


def lemmas(text: str) -> list[str]:
    """The dictionary forms of the content words."""
    import simplemma

    return [simplemma.lemmatize(word, lang="en").lower() for word in content_words(text)]

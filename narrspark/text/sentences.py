"""Sentence boundaries in English prose and dialogue, by rule, in one pass."""

import re

# A full stop after one of these never ends a sentence, unless it is a short form too.
_TITLES = """
    mr mrs ms messrs mme mlle dr drs prof rev fr st ste mt ft sgt lt lieut col gen capt cpt cmdr
    cdr maj cpl pvt pfc adm det insp supt ofc gov sen rep pres hon atty asst vs v e.g i.e cf
    approx int ext msgr pr br sra srta comdr cmdre brig ens spc sfc ssgt amb mgr
    const comm commr adj
"""
# A full stop after one of these, or after initials, ends a sentence only before an opener.
_SHORT_FORMS = """
    jr sr inc ltd co corp bros dept univ ave blvd rd etc ph.d jan feb aug sept oct nov dec vol
    esq assn natl intl hwy mts apt st ft
"""
_OPENERS = """
    a an the he she it they we i you his her their its this that these those there then when while
    after before as at in on but and however meanwhile later soon now once although though with
    what why how where who if so during upon back years months weeks days eventually finally
    because despite since from by to for both one two all some no not nobody everyone together
"""
_NEVER_FINAL = frozenset(_TITLES.split())
_SELDOM_FINAL = frozenset(_SHORT_FORMS.split())
_BEFORE_NAMES = frozenset(f"{word}." for word in _NEVER_FINAL - {"st", "ste", "v", "vs"})
_NO_INITIALS = _NEVER_FINAL | {"i"}
_SENTENCE_OPENERS = frozenset(_OPENERS.split())

_CANDIDATE = re.compile(
    r"""(?P<stop>[.!?…](?<![.!?…].)[.!?…]*+)(?P<closers>["'”’»)\]]*+)\s++"""
    r"""(?=["'“‘«(\[¿¡]{0,3}(?P<next>\w+\.?))"""
)
_INITIALS = re.compile(r"(?:[^\W\d]\.)*[^\W\d]")
_LONGEST_ABBREVIATION = 12
_LONGEST_ASIDE = 80


def split_sentences(text: str) -> list[str]:
    """The sentences of `text`, stripped. Only the white space between them is lost."""
    sentences = []
    start = 0
    for candidate in _CANDIDATE.finditer(text):
        if _ends_sentence(text, candidate):
            sentences.append(text[start : candidate.end()].strip())
            start = candidate.end()
    if rest := text[start:].strip():
        sentences.append(rest)
    return sentences


def is_false_stop(before: str, after: str, *, opens_with_subject: bool = False) -> bool:
    """Whether a text that ends in an abbreviation goes on in the next, as `Mr.` does in `Voss`.

    `U.S.` may also end a sentence, and does if the caller knows that a subject follows.
    """
    last = before.rpartition(" ")[2]
    bare = last.rstrip(')"”')
    # A lost space may have left the initial on the word before it.
    is_glued = bare[-3:-2].islower() and bare[-2:-1].isupper() and "." not in bare[:-1]
    if is_glued:
        last, bare = last[len(bare) - 2 :], bare[-2:]
    word = _last_word(bare[:-1])
    is_short_form = word in _NEVER_FINAL or word in _SELDOM_FINAL or word == "no"
    if not (bare.endswith(".") and (is_short_form or _INITIALS.fullmatch(word))):
        return False
    if opens_with_subject and word not in _NEVER_FINAL and len(word) > 1 and last != before:
        return False
    is_possessive = after.startswith(("'s ", "’s "))
    return is_possessive or split_sentences(f"{last} {after[:_LONGEST_ASIDE]}")[0] != last


def _last_word(text: str) -> str:
    words = text[-_LONGEST_ABBREVIATION:].split()
    return words[-1].lstrip("\"'“‘([").rpartition("-")[2].lower() if words else ""


def _ends_sentence(text: str, candidate: re.Match[str]) -> bool:
    following, stop = candidate["next"], candidate.start()
    if following[0].islower() or _inside_brackets(text, candidate.end()):
        return False
    if candidate["stop"] != "." or candidate["closers"]:
        return True
    word = _last_word(text[max(0, stop - _LONGEST_ABBREVIATION) : stop])
    if word in _SELDOM_FINAL or (word not in _NO_INITIALS and _INITIALS.fullmatch(word)):
        # No title stands between an initial and its surname.
        is_titled = len(word) == 1 and following.lower() in _BEFORE_NAMES
        return is_titled or following.lower() in _SENTENCE_OPENERS
    return not (word in _NEVER_FINAL or (word == "no" and following[0].isdigit()))


def _inside_brackets(text: str, position: int) -> bool:
    opening = text.rfind("(", max(0, position - _LONGEST_ASIDE), position)
    return opening >= 0 and text.find(")", opening, position + _LONGEST_ASIDE) >= position

"""Long sentences cut into clauses, which often tell of different scenes."""

import re

MIN_WORDS = 5
MAX_CLAUSES = 8

_BOUNDARY = re.compile(
    r"""(?<=[;:])\s
    | (?<=,)\s (?=(?:and|but|while|then|who|which|where|so|after|before|only|\w+ing)\b)
    | \s (?=(?:but|while|before|after|until|and\sthen)\b)""",
    re.VERBOSE,
)


def split_clauses(sentence: str) -> list[str]:
    """The sentence's clauses. One too short to stand alone joins its neighbour."""
    first, *rest = _BOUNDARY.split(sentence)
    clauses = [first]
    for part in rest:
        if len(clauses) == MAX_CLAUSES or _is_short(part) or _is_short(clauses[-1]):
            clauses[-1] += f" {part}"
        else:
            clauses.append(part)
    return clauses


def _is_short(text: str) -> bool:
    return len(text.split(maxsplit=MIN_WORDS)) < MIN_WORDS

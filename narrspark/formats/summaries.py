"""Plot summaries: one sentence a line, in paragraphs, or hard-wrapped."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from narrspark.errors import InputError
from narrspark.formats.decoding import decode, split_lines
from narrspark.formats.limits import Limits
from narrspark.formats.web_pages import has_markup, page_rows
from narrspark.records import Sentence
from narrspark.text.sentences import split_sentences

# Lines stay the units when this share of them holds just one sentence.
_MIN_SINGLE_SHARE = 0.75
# Text counts as hard-wrapped when this share of its line breaks falls inside a sentence.
_MIN_WRAPPED_SHARE = 0.3

_TITLE = re.compile(
    r"[\W_]*(?:plot|synopsis|summary|story|storyline)(?: summary| synopsis| outline)?[\W_]*"
    r"(?:edit[\W_]*)?|=+[^=]+=+|#+ .*",
    re.IGNORECASE,
)
_LABEL = re.compile(r"\A(?:plot|synopsis|summary|plot summary): ", re.IGNORECASE)
_CITATION = re.compile(
    r" ?\[(?:\d+(?:[,–-] ?\d+)*|[a-z]|(?:note|nb|n) ?\d+|[a-z ]{1,30} needed|edit)\]", re.IGNORECASE
)
_BULLET = re.compile(r"\A(?:[-*•]|\d{1,3}[.)]) ")
_NAME_WORD = r"(?:[A-ZÀ-Þ][\w'’.-]*+|de[l]?|van|von|der|la|le|di|du)"
_ACTOR = rf"{_NAME_WORD}(?:,? {_NAME_WORD}){{1,3}}"
_CREDIT = re.compile(
    rf"(?<=\S) \((?:(?:played|voiced|portrayed) by |voice of )?{_ACTOR}(?:,? (?:and )?{_ACTOR})?\)"
)
_ENDS_SENTENCE = re.compile(r"""[.!?…]["'”’)\]]{0,3}\Z""")


def read_summary(data: bytes, path: str, limits: Limits | None = None) -> tuple[Sentence, ...]:
    """The summary's units, without titles, citation marks and actors' names."""
    limits = limits or Limits()
    if data.startswith(b"%PDF-"):
        raise InputError(path, "the summary is a PDF; save it as plain text")
    text = decode(data, path)
    if len(text) > limits.max_summary_characters:
        raise limits.exceeded("max_summary_characters", path, "the summary is too long")
    rows = page_rows(text) if has_markup(text) else enumerate(split_lines(text), 1)
    lines = list(_story_lines(rows))
    if _is_hard_wrapped(lines):
        units = [unit for paragraph in _paragraphs(lines) for unit in _sentences(paragraph)]
    elif sum(len(split_sentences(x.text)) == 1 for x in lines) >= _MIN_SINGLE_SHARE * len(lines):
        units = lines
    else:
        units = [unit for line in lines for unit in _sentences([line])]
    if not units:
        raise InputError(path, "the summary is empty")
    return tuple(Sentence(unit.line, _without_actors(unit.text)) for unit in units)


def _story_lines(rows: Iterable[tuple[int, str]]) -> Iterator[Sentence]:
    for number, raw in rows:
        line = _CITATION.sub("", " ".join(raw.split())).strip()
        if any(map(str.isalnum, line)) and not _TITLE.fullmatch(line):
            yield Sentence(number, _LABEL.sub("", _BULLET.sub("", line)))


def _is_hard_wrapped(lines: list[Sentence]) -> bool:
    breaks = [(a.text, b.text) for a, b in pairwise(lines) if b.line == a.line + 1]
    unfinished = [after for before, after in breaks if not _ENDS_SENTENCE.search(before)]
    # A list of sentences without full stops has unfinished lines too, but each opens in capitals.
    runs_on = any(after[0].islower() for after in unfinished)
    return runs_on and len(unfinished) >= _MIN_WRAPPED_SHARE * len(breaks)


def _paragraphs(lines: list[Sentence]) -> list[list[Sentence]]:
    paragraphs: list[list[Sentence]] = []
    for line in lines:
        if paragraphs and paragraphs[-1][-1].line == line.line - 1:
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _sentences(paragraph: list[Sentence]) -> Iterator[Sentence]:
    """Each sentence, with the line that it starts on."""
    line_ends = list(accumulate(len(line.text) + 1 for line in paragraph))
    offset = 0
    for text in split_sentences(" ".join(line.text for line in paragraph)):
        yield Sentence(paragraph[bisect_right(line_ends, offset)].line, text)
        offset += len(text) + 1


def _without_actors(text: str) -> str:
    """`Rick (Humphrey Bogart)` as `Rick`: the actor is no part of the story."""
    return _CREDIT.sub("", text)

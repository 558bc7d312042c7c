"""Plot summaries: one sentence a line, in paragraphs, or hard-wrapped."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from narrspark.errors import InputError
from narrspark.formats.decoding import mended, split_lines, unmended_text
from narrspark.formats.limits import Limits
from narrspark.formats.web_pages import has_markup, page_rows
from narrspark.records import Sentence
from narrspark.text.sentences import split_sentences

# Lines stay the units while they average no more sentences than this.
_MOST_SENTENCES_A_LINE = 1.25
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
_CREDITED_NAME = re.compile(
    rf"\b[A-Z]\S{{0,30}}{_CREDIT.pattern}|\((?:played|voiced|portrayed) by "
)
_ENDS_SENTENCE = re.compile(r"""[.!?…]["'”’)\]]{0,3}\Z""")


def read_summary(
    data: bytes, path: str, limits: Limits | None = None, *, encoding: str | None = None
) -> tuple[Sentence, ...]:
    """The summary's units, without titles, citation marks and actors' names."""
    limits = limits or Limits()
    text = unmended_text(data, path, encoding=encoding)
    if len(text) > limits.max_summary_characters:
        raise limits.exceeded("max_summary_characters", path, "the summary is too long")
    text = mended(text)
    rows = page_rows(text) if has_markup(text) else enumerate(split_lines(text), 1)
    lines = list(_story_lines(rows))
    if not lines:
        raise InputError(path, "the summary is empty")
    return _without_actors(_units(lines))


def _units(lines: list[Sentence]) -> list[Sentence]:
    paragraphs = _paragraphs(lines)
    if _is_hard_wrapped(paragraphs):
        return [unit for paragraph in paragraphs for unit in _sentences(paragraph)]
    sentences = [unit for line in lines for unit in _sentences([line])]
    return lines if len(sentences) <= _MOST_SENTENCES_A_LINE * len(lines) else sentences


def _story_lines(rows: Iterable[tuple[int, str]]) -> Iterator[Sentence]:
    for number, raw in rows:
        line = _CITATION.sub("", " ".join(raw.split())).strip()
        if any(map(str.isalnum, line)) and not _TITLE.fullmatch(line):
            yield Sentence(number, _LABEL.sub("", _BULLET.sub("", line)))


def _is_hard_wrapped(paragraphs: list[list[Sentence]]) -> bool:
    breaks = [(a.text, b.text) for lines in paragraphs for a, b in pairwise(lines)]
    unfinished = [after for before, after in breaks if not _ENDS_SENTENCE.search(before)]
    # A list of sentences without full stops has unfinished lines too, but each opens in capitals.
    runs_on = any(after[0].islower() for after in unfinished)
    return runs_on and len(unfinished) >= _MIN_WRAPPED_SHARE * len(breaks)


def _paragraphs(lines: list[Sentence]) -> list[list[Sentence]]:
    """Runs of lines at the closest spacing that the text has, be that single or double."""
    spacing = min((b.line - a.line for a, b in pairwise(lines)), default=1)
    paragraphs: list[list[Sentence]] = []
    for line in lines:
        if paragraphs and line.line - paragraphs[-1][-1].line <= spacing:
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


def _without_actors(units: list[Sentence]) -> tuple[Sentence, ...]:
    """`Mara (Ann Cole)` as `Mara`. Unless some follow a name, such brackets may hold places."""
    if not any(_CREDITED_NAME.search(unit.text) for unit in units):
        return tuple(units)
    return tuple(Sentence(unit.line, _CREDIT.sub("", unit.text)) for unit in units)

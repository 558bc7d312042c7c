"""Plot summaries: one sentence a line, in paragraphs, or hard-wrapped."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise

from narrspark.errors import InputError
from narrspark.formats.decoding import mended, numbered_rows, unmended_text, visible
from narrspark.formats.episodes.notes import Notes
from narrspark.formats.limits import Limits
from narrspark.formats.markdown import has_markdown, without_markdown
from narrspark.formats.summary_actors import without_actors
from narrspark.formats.summary_lines import plot_lines
from narrspark.formats.web_pages import has_markup, page_rows
from narrspark.formats.wiki_markup import has_wiki_markup, without_wiki_markup
from narrspark.records import Sentence
from narrspark.text.sentences import is_false_stop, split_sentences

# Lines stay the units while they average no more sentences than this.
_MOST_SENTENCES_A_LINE = 1.25
# Text counts as hard-wrapped when this share of its line breaks falls inside a sentence.
_MIN_WRAPPED_SHARE = 0.3
# And this share of those must show it: by the words on each side, or by a stop within a line.
_MIN_BROKEN_SHARE = 0.5

_ENDS_SENTENCE = re.compile(r"""[.!?…]["'”’)\]]{0,3}\Z""")
_BREAKS_OFF = re.compile(r"(?:,|\b(?:the|an?|and|or|but|of|from|into|near|his|their|its|whose))\Z")
_WORD_START = re.compile(r"(?<![^\W\d_])[^\W\d_]++(?=-\Z)")
_WORD_END = re.compile(r"(?!(?:and|or) )[^\W\d_]+")
_SUBJECT = re.compile(r"(?:\A|(?<=[a-z,] ))[A-Z][a-z]+(?= [a-z])")


def read_summary(
    data: bytes,
    path: str,
    limits: Limits | None = None,
    *,
    encoding: str | None = None,
    notes: Notes | None = None,
) -> tuple[Sentence, ...]:
    """The summary's units, without titles, citation marks and actors' names."""
    limits, notes = limits or Limits(), notes or Notes()
    text = unmended_text(data, path, encoding=encoding)
    if len(text) > limits.max_summary_characters:
        raise limits.exceeded("max_summary_characters", path, "the summary is too long")
    text = visible(mended(text))
    if has_markdown(text):
        text = without_markdown(text, notes)
    if has_wiki_markup(text):
        text = without_wiki_markup(text, path, notes)
    rows = page_rows(text, notes.dropped) if has_markup(text) else numbered_rows(text)
    lines = list(plot_lines(rows, notes))
    if not lines:
        raise InputError(path, "the summary is empty")
    return without_actors(_units(_with_whole_words(lines)), notes)


def _units(lines: list[Sentence]) -> list[Sentence]:
    if not any(line.text[0].isupper() or _ENDS_SENTENCE.search(line.text) for line in lines):
        return lines
    paragraphs = _paragraphs(lines)
    if _is_hard_wrapped(paragraphs):
        return [unit for paragraph in paragraphs for unit in _sentences(paragraph)]
    groups = _rejoined(lines)
    sentences = [unit for group in groups for unit in _sentences(group)]
    if len(sentences) > _MOST_SENTENCES_A_LINE * len(groups):
        return sentences
    return [Sentence(group[0].line, _joined(group)) for group in groups]


def _is_hard_wrapped(paragraphs: list[list[Sentence]]) -> bool:
    """A list of sentences may lack stops too, but its lines do not break in mid-sentence."""
    breaks = [(a.text, b.text) for lines in paragraphs for a, b in pairwise(lines)]
    unfinished = [pair for pair in breaks if not _ENDS_SENTENCE.search(pair[0])]
    if not unfinished or len(unfinished) < _MIN_WRAPPED_SHARE * len(breaks):
        return False
    broken = sum(_runs_on(*pair) or any(map(_has_inner_stop, pair)) for pair in unfinished)
    return broken >= _MIN_BROKEN_SHARE * len(unfinished)


def _has_inner_stop(line: str) -> bool:
    return len(split_sentences(line.lstrip("0123456789. "))) > 1


def _with_whole_words(lines: list[Sentence]) -> list[Sentence]:
    """A word that breaks at a line's end moves down. It loses its hyphen if it is known without."""
    whole = lines[:1]
    for line in lines[1:]:
        start, end = _WORD_START.search(whole[-1].text), _WORD_END.match(line.text)
        if start and end:
            from simplemma import is_known

            above = whole.pop()
            rest, _, broken = above.text.rpartition(" ")
            broken = broken[:-1] if is_known(start[0] + end[0], lang="en") else broken
            whole += [Sentence(above.line, rest)] if rest else []
            line = Sentence(line.line, broken + line.text)
        whole.append(line)
    return whole


def _rejoined(lines: list[Sentence]) -> list[list[Sentence]]:
    """Lines, with those together that a sentence splitter or a margin parted in mid-sentence."""
    groups = [lines[:1]]
    subjects = Counter(word for line in lines for word in _SUBJECT.findall(line.text))
    for above, line in pairwise(lines):
        is_subject = subjects[line.text.partition(" ")[0]] > 1
        if _runs_on(above.text, line.text) or is_false_stop(
            above.text, line.text, opens_with_subject=is_subject
        ):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _runs_on(before: str, after: str) -> bool:
    is_open = after[0].islower() and not _ENDS_SENTENCE.search(before)
    return is_open or _BREAKS_OFF.search(before) is not None


def _joined(lines: list[Sentence]) -> str:
    return " ".join(line.text for line in lines).replace(". 's ", ".'s ")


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

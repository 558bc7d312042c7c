"""Plot summaries: one sentence a line, in paragraphs, or hard-wrapped."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from narrspark.errors import InputError
from narrspark.formats.decoding import mended, split_lines, unmended_text
from narrspark.formats.limits import Limits
from narrspark.formats.markdown import has_markdown, without_markdown
from narrspark.formats.web_pages import has_markup, page_rows
from narrspark.formats.wiki_markup import has_wiki_markup, without_wiki_markup
from narrspark.records import Sentence
from narrspark.text.sentences import is_false_stop, split_sentences

# Lines stay the units while they average no more sentences than this.
_MOST_SENTENCES_A_LINE = 1.25
# Text counts as hard-wrapped when this share of its line breaks falls inside a sentence.
_MIN_WRAPPED_SHARE = 0.3

_TITLE = re.compile(
    r"[\W_]*(?:plot|synopsis|summary|story|storyline)(?: summary| synopsis| outline)?[\W_]*"
    r"(?:edit(?: \| edit source)?[\W_]*)?|=+[^=]+=+|#+ .*"
    r"|(?:main articles?|see also|further information): [^.]*|From Wikipedia, the free \w+",
    re.IGNORECASE,
)
_AFTER_PLOT = re.compile(
    r"[\W_]*(?:references|notes|footnotes|citations|sources|external links|see also|cast"
    r"|further reading|production|reception)[\W_]*(?:edit[\W_]*)?(?<![.!?])",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"(?:\d{1,3}\.? ?)?(?:Jump up ?)?[\^↑]|\[\^?\d{1,3}\]:? .*(?:\d{4}|https?:)")
_BANNER = re.compile(
    r"This (?:section|article)(?:['’]s plot summary)? (?:needs|may be too|does not cite|relies) "
    r"|.*\(Learn how and when to remove th"
)
_LABEL = re.compile(r"\A(?:plot|synopsis|summary|plot summary): ", re.IGNORECASE)
_CITATION = re.compile(
    r" ?\[(?:\^?\d+(?:[,–-] ?\d+)*|[a-z]|(?:note|nb|n|fn|lower-alpha) ?\d+|edit|sic|[a-z ]{1,40}\?"
    r"|[a-z -]{0,40}(?:needed|verification|source|link|research|citation(?: given)?|specify|vague"
    r"|ambiguous|clarify|dubious|disputed|discuss)(?: [–—-] discuss)?)\](?::\s?\d[\d–-]*)?",
    re.IGNORECASE,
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
_BREAKS_OFF = re.compile(r"(?:,|\b(?:the|an?|and|or|but|of|his|their|its|whose))\Z")
_WORD_START = re.compile(r"(?<![^\W\d_])[^\W\d_]++(?=-\Z)")
_WORD_END = re.compile(r"(?!(?:and|or) )[^\W\d_]+")
_SUBJECT = re.compile(r"(?:\A|(?<=[a-z,] ))[A-Z][a-z]+(?= [a-z])")
_PLOT = re.compile("plot|synopsis|summary|story", re.IGNORECASE)


def read_summary(
    data: bytes, path: str, limits: Limits | None = None, *, encoding: str | None = None
) -> tuple[Sentence, ...]:
    """The summary's units, without titles, citation marks and actors' names."""
    limits = limits or Limits()
    text = unmended_text(data, path, encoding=encoding)
    if len(text) > limits.max_summary_characters:
        raise limits.exceeded("max_summary_characters", path, "the summary is too long")
    text = mended(text)
    if has_markdown(text):
        text = without_markdown(text)
    if has_wiki_markup(text):
        text = without_wiki_markup(text, path)
    rows = page_rows(text) if has_markup(text) else enumerate(split_lines(text), 1)
    lines = list(_story_lines(rows))
    if not lines:
        raise InputError(path, "the summary is empty")
    return _without_actors(_units(_with_whole_words(lines)))


def _units(lines: list[Sentence]) -> list[Sentence]:
    paragraphs = _paragraphs(lines)
    if _is_hard_wrapped(paragraphs):
        return [unit for paragraph in paragraphs for unit in _sentences(paragraph)]
    groups = _rejoined(lines)
    sentences = [unit for group in groups for unit in _sentences(group)]
    if len(sentences) > _MOST_SENTENCES_A_LINE * len(groups):
        return sentences
    return [Sentence(group[0].line, _joined(group)) for group in groups]


def _story_lines(rows: Iterable[tuple[int, str]]) -> Iterator[Sentence]:
    """The lines of the plot, without the sections and footnotes that follow it in an article."""
    has_story = is_past_plot = False
    for number, raw in rows:
        raw = " ".join(raw.split())
        line = _CITATION.sub("", raw).strip()
        if _AFTER_PLOT.fullmatch(line) and line.lstrip("=# ")[:1].isupper():
            is_past_plot = has_story
        elif _TITLE.fullmatch(line):
            is_past_plot = is_past_plot and _PLOT.search(line) is None
        elif is_past_plot or _FOOTNOTE.match(raw) or _BANNER.match(raw):
            continue
        elif any(map(str.isalnum, line)):
            has_story = True
            yield Sentence(number, _LABEL.sub("", _BULLET.sub("", line)))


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


def _is_hard_wrapped(paragraphs: list[list[Sentence]]) -> bool:
    breaks = [(a.text, b.text) for lines in paragraphs for a, b in pairwise(lines)]
    unfinished = [pair for pair in breaks if not _ENDS_SENTENCE.search(pair[0])]
    if not unfinished or len(unfinished) < _MIN_WRAPPED_SHARE * len(breaks):
        return False
    # A list of sentences without full stops has unfinished lines too, but next to no stops.
    if any(_runs_on(*pair) for pair in unfinished):
        return True
    closed = [lines for lines in paragraphs if _ENDS_SENTENCE.search(lines[-1].text)]
    return 2 * len(closed) > len(paragraphs)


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


def _without_actors(units: list[Sentence]) -> tuple[Sentence, ...]:
    """`Mara (Ann Cole)` as `Mara`. Unless some follow a name, such brackets may hold places."""
    if not any(_CREDITED_NAME.search(unit.text) for unit in units):
        return tuple(units)
    return tuple(Sentence(unit.line, _CREDIT.sub("", unit.text)) for unit in units)

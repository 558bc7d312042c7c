"""What a typed script's own habits say about it: margins, spacing, line widths and cast."""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from narrspark.formats.screenplay.conventions import in_capitals, possible_speaker
from narrspark.formats.screenplay.headings import standard_heading
from narrspark.formats.screenplay.typed.lines import INDENT_STEP, Line

INLINE_CUE = re.compile(r"(?P<cue>[^\s:(][^:(]{0,30}(?:\([^()]{0,60}\) ?){0,3}): +(?P<speech>\S.*)")

_NARROWEST_SPEECH = 35
_WIDTH_SLACK = 8
_LONGEST_TYPED_LINE = 100
_MIN_CUES_TO_SIFT = 50
_MIN_OVERRUNS = 3
_OVERRUN_REACH = 5
# A habit that shows on a smaller share of lines than this is taken for an accident.
_MIN_SHARE = 0.03


@dataclass(frozen=True)
class Layout:
    line_gap: int
    """Blank lines within a paragraph: 1 if double spaced, -1 if every line is a paragraph."""
    cue_gap: int
    """Blank lines between a cue and its speech."""
    action_indent: int
    indents_cues: bool
    indents_speech: bool
    action_width: int
    speech_width: int
    is_crowded: bool
    """Whether a paragraph may start with neither a blank line nor a change of margin."""
    cast: frozenset[str]
    """Those with more than one cue."""
    inline_cast: frozenset[str]
    """Those who speak as `NAME: text`."""

    def is_wide(self, line: Line) -> bool:
        """Whether the line is too long to be part of a speech."""
        return len(line.text) > self.speech_width + _WIDTH_SLACK

    def is_spaced(self, line: Line) -> bool:
        return line.gap > self.line_gap

    def is_attached(self, line: Line) -> bool:
        """Whether the line is as close to the one above as a speech is to its cue."""
        return line.gap <= self.cue_gap


def measure(lines: list[Line]) -> Layout:
    """Learn the layout from the likely cues, the lines below them, and the widest lines."""
    cues = _likely_cues(lines)
    turns = Counter(cues.values())
    regular = [index for index, name in cues.items() if turns[name] > 1]
    if len(regular) < _MIN_CUES_TO_SIFT:
        regular = [index for index in cues if not lines[index + 1].gap] or list(cues)
    speeches = [index + 1 for index in regular if lines[index + 1].text[0] != "("]
    line_gap, is_wrapped = _spacing(lines)

    widths = (len(lines[index].text) for index in speeches)
    speech_width = max(_quantile(widths, 0.95), _NARROWEST_SPEECH) if is_wrapped else sys.maxsize
    action = _likely_action(lines, speech_width)
    action_indent = _quantile((line.indent for line in action), 0.5)
    cue_indent = _quantile((lines[index].indent for index in regular), 0.5)
    speech_indent = _quantile((lines[index].indent for index in speeches), 0.5)
    spaces_paragraphs = sum(line.gap > line_gap for line in lines[1:]) > _MIN_SHARE * len(lines)
    return Layout(
        line_gap=line_gap,
        cue_gap=max(line_gap, _quantile((lines[index + 1].gap for index in regular), 0.75)),
        action_indent=action_indent,
        indents_cues=cue_indent >= action_indent + INDENT_STEP,
        indents_speech=speech_indent >= action_indent + INDENT_STEP,
        action_width=_quantile((len(line.text) for line in action), 0.9),
        speech_width=speech_width,
        is_crowded=not spaces_paragraphs or _has_overruns(lines, speeches, speech_width, line_gap),
        cast=frozenset(name for name, count in turns.items() if count > 1),
        inline_cast=_inline_cast(lines, len(regular), turns),
    )


def _quantile(values: Iterable[int], share: float) -> int:
    ordered = sorted(values)
    return ordered[int(share * len(ordered))] if ordered else 0


def _likely_cues(lines: list[Line]) -> dict[int, str]:
    return {
        index: line.name
        for index, (line, below) in enumerate(pairwise(lines))
        if line.name and not below.text.isupper()
    }


def _spacing(lines: list[Line]) -> tuple[int, bool]:
    """The line gap, and whether paragraphs are wrapped. A sentence that runs on shows both."""
    run_ons = [b.gap for a, b in pairwise(lines) if not a.ends_sentence and b.text[0].islower()]
    if len(run_ons) > _MIN_SHARE * len(lines):
        return _quantile(run_ons, 0.5), True
    gaps = [line.gap for line in lines[1:]]
    least = _quantile(gaps, _MIN_SHARE)
    is_uniform = least == _quantile(gaps, 0.9)
    is_wrapped = all(len(line.text) <= _LONGEST_TYPED_LINE for line in lines)
    is_line_a_paragraph = is_uniform and (least > 0 or not is_wrapped)
    return least - is_line_a_paragraph, is_wrapped


def _likely_action(lines: list[Line], speech_width: int) -> list[Line]:
    """The wide lines; where widths tell nothing, those below headings, or else the leftmost."""
    wide = [line for line in lines if len(line.text) > speech_width + _WIDTH_SLACK]
    if len(wide) > _MIN_SHARE * len(lines):
        return wide
    margin = _quantile((line.indent for line in lines), 0.05)
    below_headings = [
        below
        for line, below in pairwise(lines)
        if line.is_loud and not below.is_loud and standard_heading(line.text)
    ]
    return below_headings or [line for line in lines if line.indent <= margin]


def _has_overruns(lines: list[Line], speeches: list[int], speech_width: int, line_gap: int) -> bool:
    """Whether the block under a cue often runs into a line too wide for a speech."""
    overruns = 0
    for start in speeches:
        for line in lines[start + 1 : start + 1 + _OVERRUN_REACH]:
            if line.gap > line_gap:
                break
            if len(line.text) > speech_width + _WIDTH_SLACK:
                overruns += 1
                break
    return overruns >= max(_MIN_OVERRUNS, _MIN_SHARE * len(speeches))


def _inline_cast(lines: list[Line], block_cues: int, turns: Counter[str]) -> frozenset[str]:
    """Every `NAME:` if that is how the script writes speeches, else only its known speakers."""
    matches = (INLINE_CUE.match(line.text) for line in lines if ": " in line.text)
    names = Counter(filter(None, (possible_speaker(match["cue"]) for match in matches if match)))
    speakers = {
        name: count
        for name, count in names.items()
        if in_capitals(name) or (count > 1 and name.istitle())
    }
    if speakers and sum(speakers.values()) >= block_cues:
        is_title_case = not all(map(in_capitals, speakers))
        return frozenset(x for x in names if x in speakers or (is_title_case and x.istitle()))
    if block_cues < _MIN_CUES_TO_SIFT:
        return frozenset(speakers)
    return frozenset(name for name in speakers if name in turns)

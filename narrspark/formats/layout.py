"""What a typed script's own habits say about it: margins, spacing, line widths and cast."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from narrspark.formats.conventions import in_capitals, possible_speaker, standard_heading
from narrspark.formats.lines import Line

INDENT_STEP = 3
"""Margins closer than this many columns count as the same."""

INLINE_CUE = re.compile(
    r"(?P<cue>[^\s:(][^:(]{0,30}?(?: ?\([^()]{0,60}\)){0,3}) ?: +(?P<speech>\S.*)"
)

_MIN_WRAPPED_SHARE = 0.03
_LONGEST_TYPED_LINE = 100


@dataclass(frozen=True)
class Layout:
    line_gap: int
    """Blank lines within a paragraph: 1 if double spaced, -1 if a line is a whole paragraph."""
    cue_gap: int
    """Blank lines between a cue and its speech."""
    action_indent: int
    indents_cues: bool
    indents_speech: bool
    action_width: int
    speech_width: int
    action_follows_unspaced: bool
    """Whether action may follow a speech with neither a blank line nor a change of margin."""
    cast: frozenset[str]
    inline_cast: frozenset[str]
    """Those who speak as `NAME: text`."""


def measure(lines: list[Line]) -> Layout:
    """Learn the layout from the likely cues: names with text right below them."""
    cues = _likely_cues(lines)
    turns = Counter(cues.values())
    regular = [index for index, name in cues.items() if turns[name] > 1] or list(cues)
    speeches = [index + 1 for index in regular if not lines[index + 1].text.startswith("(")]
    line_gap = _line_gap(lines)

    speech_width = _quantile((len(lines[index].text) for index in speeches), 0.95)
    wide = [line for line in lines if len(line.text) > speech_width + 8]
    action = wide if len(wide) > len(lines) / 50 else _action_by_place(lines)
    action_indent = _quantile((line.indent for line in action), 0.5)
    cue_indent = _quantile((lines[index].indent for index in regular), 0.5)
    speech_indent = _quantile((lines[index].indent for index in speeches), 0.5)
    return Layout(
        line_gap=line_gap,
        cue_gap=max(line_gap, _quantile((lines[i + 1].gap for i in regular), 0.75)),
        action_indent=action_indent,
        indents_cues=cue_indent >= action_indent + INDENT_STEP,
        indents_speech=speech_indent >= action_indent + INDENT_STEP,
        action_width=_quantile((len(line.text) for line in action), 0.9),
        speech_width=speech_width,
        action_follows_unspaced=_action_follows_unspaced(lines, speeches, speech_width, line_gap),
        cast=frozenset(name for name, count in turns.items() if count > 1),
        inline_cast=_inline_cast(lines, len(regular), turns),
    )


def _quantile(values: Iterable[int], share: float) -> int:
    ordered = sorted(values)
    return ordered[int(share * len(ordered))] if ordered else 0


def _likely_cues(lines: list[Line]) -> dict[int, str]:
    """Names by line index. One not in capitals must stand well to the right of its speech."""
    cues = {}
    for index, (line, below) in enumerate(pairwise(lines)):
        if not line.text[:1].isupper() and not line.text[:1].isdigit():
            continue
        is_set_off = line.indent >= below.indent + INDENT_STEP and not below.gap
        if not (is_set_off or line.text[1:2].isupper() or not line.text[1:2].isalpha()):
            continue
        name = possible_speaker(line.text)
        if not name or below.text.isupper() or standard_heading(line.text):
            continue
        if in_capitals(name) or (is_set_off and name.istitle()):
            cues[index] = name
    return cues


def _line_gap(lines: list[Line]) -> int:
    """A line that opens in lower case, after an unfinished one, shows the spacing of wrapping."""
    gaps = [b.gap for a, b in pairwise(lines) if b.text[0].islower() and not a.ends_sentence]
    is_unwrapped = len(gaps) < _MIN_WRAPPED_SHARE * len(lines)
    if is_unwrapped and any(len(line.text) > _LONGEST_TYPED_LINE for line in lines):
        return -1
    return min(line.gap for line in lines[1:] or lines) if is_unwrapped else _quantile(gaps, 0.5)


def _action_by_place(lines: list[Line]) -> list[Line]:
    """Where widths tell nothing: the lines below headings, or else the leftmost."""
    below_headings = [
        b for a, b in pairwise(lines) if standard_heading(a.text) and not b.text[:2].isupper()
    ]
    margin = _quantile((line.indent for line in lines), 0.05)
    return below_headings or [line for line in lines if line.indent <= margin]


def _action_follows_unspaced(
    lines: list[Line], speeches: list[int], speech_width: int, line_gap: int
) -> bool:
    """Seen from how often the block under a cue runs into a line too wide for a speech."""
    if all(line.gap <= line_gap for line in lines[1:]):
        return True
    overruns = 0
    for start in speeches:
        for line in lines[start + 1 : start + 6]:
            if line.gap > line_gap:
                break
            if len(line.text) > speech_width + 8:
                overruns += 1
                break
    return overruns > 0.03 * len(speeches)


def _inline_cast(lines: list[Line], block_cues: int, turns: Counter[str]) -> frozenset[str]:
    """Every `NAME:` if that is how the script writes speeches, else only its known speakers."""
    matches = (INLINE_CUE.match(line.text) for line in lines if ": " in line.text)
    labels = (possible_speaker(match["cue"]) for match in matches if match)
    names = Counter(name for name in labels if name and not standard_heading(name))
    speakers = {
        name: count
        for name, count in names.items()
        if in_capitals(name) or (count > 1 and name.istitle())
    }
    if sum(speakers.values()) >= block_cues:
        return frozenset(speakers)
    return frozenset(name for name in speakers if name in turns)

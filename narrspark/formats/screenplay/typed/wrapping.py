"""Whether a line of a typed script goes on with the paragraph above it."""

import re

from narrspark.formats.screenplay import conventions
from narrspark.formats.screenplay.heading_parts import parse_heading
from narrspark.formats.screenplay.headings import names_time_of_day
from narrspark.formats.screenplay.typed.lines import INDENT_STEP, Line
from narrspark.formats.screenplay.typed.paragraphs import Context

_NARRATION = re.compile(r"(?P<subject>[A-Z]\w+) (?:[a-z]+s|and [A-Z]\w+)\b")
_FULL_HEADING_LINE = 45
# Wrapped lines end up to this far short of the usual width, and up to this far past it.
_RAGGED_EDGE = 4
_OVERSHOOT = 2


def runs_on(context: Context, line: Line) -> bool:
    """The quick answer for half of all lines: plain text right under more at the same margin."""
    current, layout = context.current, context.layout
    if line.is_loud or line.name or line.gap or line.opens_page or layout.line_gap < 0:
        return False
    if line.text[:3].lower() in ("cut", "dis", "fad") or (layout.inline_cast and ": " in line.text):
        return False
    if current.kind == "action":
        return not layout.is_crowded
    return line.indent == current.margin and layout.indents_speech and context.is_indented(line)


def is_awaited(context: Context, line: Line, below: Line | None) -> bool:
    """Whether an unfinished heading, a cue or a parenthetical takes the line, whatever it says."""
    if context.current.kind == "heading":
        return _completes_heading(context, line, below)
    return context.current.kind == "dialogue" and _completes_speech(context, line)


def continues(context: Context, line: Line) -> bool:
    """For a line that is no heading, transition or cue."""
    if context.current.kind == "action":
        return _continues_action(context, line)
    return context.current.kind == "dialogue" and _continues_speech(context, line)


def _completes_heading(context: Context, line: Line, below: Line | None) -> bool:
    if not line.text.isupper():
        return False
    if line.gap > max(context.layout.line_gap, 0):
        return _is_only_time(context, line)
    if context.is_in_cast(line) or conventions.is_transition(line.text):
        return False
    above = context.current.texts[-1]
    is_cut_short = above.endswith(("-", ",", "/")) or above.count("(") > above.count(")")
    is_full = len(above) >= _FULL_HEADING_LINE and not names_time_of_day(above)
    is_last = below is None or context.layout.is_spaced(below)
    return is_cut_short or (is_full and is_last) or _is_only_time(context, line)


def _is_only_time(context: Context, line: Line) -> bool:
    """Whether the line holds just the time of day that the heading above it lacks."""
    _, location, time = parse_heading(line.text)
    return bool(time and not location and not parse_heading(context.current.texts[-1]).time_of_day)


def _completes_speech(context: Context, line: Line) -> bool:
    speech, layout = context.current, context.layout
    if not speech.texts:
        return True
    has_words = speech.margin is not None and not speech.aside_lines_left
    if has_words or context.is_in_cast(line) or context.is_outdented(line):
        return False
    if speech.aside_lines_left:
        return not layout.is_spaced(line)
    return layout.is_attached(line) and not layout.is_wide(line)


def _continues_action(context: Context, line: Line) -> bool:
    last, layout = context.current.last, context.layout
    is_whole = last.ends_sentence or last.text.isupper()
    if line.opens_page:
        return not is_whole
    if layout.is_spaced(line):
        return not is_whole and line.text[0].islower()
    return not (layout.is_crowded and is_whole and _had_room(last, line, layout.action_width))


def _continues_speech(context: Context, line: Line) -> bool:
    speech, layout = context.current, context.layout
    is_wide, is_outdented = layout.is_wide(line), context.is_outdented(line)
    if speech.margin is None:
        return layout.is_attached(line) or not (is_wide or is_outdented)
    is_aside = line.text[0] == "(" and not is_outdented
    if is_aside and (layout.is_attached(line) or (line.indent > speech.margin and not is_wide)):
        return True
    is_unfinished = not speech.last.ends_sentence
    is_same_sentence = is_unfinished and line.text[0].islower()
    if layout.is_spaced(line) or line.opens_page:
        return not is_wide and (is_same_sentence or _resumes_speech(context, line, speech.margin))
    if line.indent <= speech.margin - INDENT_STEP:
        return not is_wide and (is_same_sentence or (is_unfinished and not is_outdented))
    if layout.indents_speech and not is_outdented:
        return True
    return not (layout.is_crowded and _leaves_speech(context, line))


def _resumes_speech(context: Context, line: Line, margin: int) -> bool:
    """Whether a speech goes on after a blank line or a page break."""
    last, layout = context.current.last, context.layout
    if layout.indents_speech:
        return abs(line.indent - margin) <= 1 and context.is_indented(line)
    if last.text[0] == "(" and last.text[-1] == ")":
        return line.gap <= layout.cue_gap + 1
    # Some converters set every short line in capitals apart, as if it were a cue.
    is_broken_off = not last.ends_sentence and not line.opens_page
    return is_broken_off and layout.is_crowded and line.text.isupper()


def _leaves_speech(context: Context, line: Line) -> bool:
    """With no margin or blank line to go by: the width, the wrapping and the wording."""
    last, layout = context.current.last, context.layout
    if layout.is_wide(line):
        return True
    if not last.ends_sentence or last.text[-1] == ")" or line.text[0].islower():
        return False
    width = layout.speech_width
    if _had_room(last, line, width) or len(line.text) > width + _OVERSHOOT:
        return True
    narration = _NARRATION.match(line.text)
    return bool(narration and narration["subject"].upper() in layout.cast)


def _had_room(above: Line, line: Line, width: int) -> bool:
    """Whether the line's first word would have fitted above, so that the writer chose the break."""
    return len(above.text) + 1 + len(line.text.partition(" ")[0]) <= width - _RAGGED_EDGE

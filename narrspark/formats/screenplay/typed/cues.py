"""Whether a line of a typed script names the next speaker, or is a slugline or a shout."""

from narrspark.formats.screenplay import conventions
from narrspark.formats.screenplay.typed.layout import INLINE_CUE
from narrspark.formats.screenplay.typed.lines import INDENT_STEP, Line
from narrspark.formats.screenplay.typed.paragraphs import Context, Paragraph


def speaker(context: Context, line: Line, below: Line) -> str | None:
    """The name, if `line` is the cue of a speech that starts at `below`."""
    layout, name = context.layout, line.name
    if name is None:
        return None
    is_known = name in layout.cast or conventions.has_voice_extension(line.text)
    if _is_shouted(context, line, below, is_known=is_known):
        return None
    heads = _heads_speech if layout.is_attached(below) else _heads_loose_speech
    return name if heads(context, line, below, is_known=is_known) else None


def inline_speech(context: Context, line: Line) -> Paragraph | None:
    """The speech that a line of the form `NAME: text` opens."""
    cast = context.layout.inline_cast
    match = INLINE_CUE.match(line.text) if cast else None
    if match and (name := conventions.possible_speaker(match["cue"])) in cast:
        return Paragraph("dialogue", line, line, [match["speech"]], name, line.indent)
    return None


def _is_shouted(context: Context, line: Line, below: Line, *, is_known: bool) -> bool:
    """Whether capitals in the midst of a paragraph are only more of that paragraph."""
    current, layout = context.current, context.layout
    keeps_margin = abs(line.indent - current.last.indent) <= 1 or line.indent == current.margin
    if layout.is_spaced(line) or line.opens_page or not keeps_margin:
        return False
    is_flat = layout.is_crowded and not layout.indents_cues
    if context.is_mid_sentence(line):
        return not (is_known and (is_flat or below.indent != line.indent))
    return not (is_known or is_flat or current.kind in ("heading", "transition"))


def _heads_speech(context: Context, cue: Line, below: Line, *, is_known: bool) -> bool:
    """For a name with text right under it."""
    layout = context.layout
    is_indented = context.is_indented(cue)
    if below.text[0] == "(" or (is_known and is_indented):
        return True
    fits = not layout.is_wide(below) and not context.is_in_cast(below)
    if context.is_outdented(below):
        return fits and cue.indent > below.indent
    if layout.indents_speech:
        is_centred_title = below.text.isupper() and below.indent > cue.indent - INDENT_STEP
        is_placed = is_indented or not layout.indents_cues
        return (is_placed or fits) if is_known else (is_placed and not is_centred_title)
    if below.text[0].islower() or (layout.indents_cues and not is_indented):
        return is_known and fits
    return fits or is_known


def _heads_loose_speech(context: Context, cue: Line, below: Line, *, is_known: bool) -> bool:
    """For a name with a blank line under it, against the script's habit."""
    layout = context.layout
    if context.is_in_cast(below) or conventions.is_transition(below.text):
        return False
    is_indented = context.is_indented(cue)
    if below.text[0] == "(":
        return is_known or is_indented
    if layout.indents_speech:
        are_inset = is_indented and context.is_indented(below)
        return are_inset and (is_known or below.indent < cue.indent)
    return is_known and not layout.is_wide(below) and (is_indented or not below.text[0].islower())

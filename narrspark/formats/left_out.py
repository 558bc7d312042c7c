"""What a reader left out of a file, and one sentence on it for the story's warnings."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable

from narrspark.records import Dropped

Row = tuple[int, str]
"""A line's number and its text."""

SCENE_MARKS = "heading or break"
"""These are dropped as text but kept as scenes, so `parse` lists them and no warning does."""

_PLACES_QUOTED = 3
_QUOTE_LENGTH = 40


def as_dropped(rows: Iterable[Row], reason: str) -> list[Dropped]:
    """One record for the rows, or none if they are blank."""
    filled = [row for row in rows if row[1].strip()]
    text = " ".join(word for _, line in filled for word in line.split())
    return [Dropped(filled[0][0], filled[-1][0], reason, text)] if filled else []


def left_out(kind: str, dropped: Iterable[Dropped]) -> tuple[str, ...]:
    """One warning, or none. It has every reason, each with its first few places."""
    by_reason = defaultdict(list)
    for run in sorted(dropped, key=lambda run: run.start_line):
        if run.reason != SCENE_MARKS:
            by_reason[run.reason].append(run)
    parts = []
    for reason, runs in by_reason.items():
        places = [_place(run) for run in runs[:_PLACES_QUOTED]]
        more = f", and {len(runs) - len(places):,} more" if runs[len(places) :] else ""
        parts.append(f"{reason} ({', '.join(places)}{more})")
    return (f"left out of the {kind}: {'; '.join(parts)}",) if parts else ()


def _place(run: Dropped) -> str:
    is_one = run.start_line == run.end_line
    lines = f"line {run.start_line}" if is_one else f"lines {run.start_line}-{run.end_line}"
    quote = textwrap.shorten(run.text[: 2 * _QUOTE_LENGTH], _QUOTE_LENGTH, placeholder="…")
    return f"{lines} “{quote}”" if quote else lines

"""Project Gutenberg's notices, which stand above and below each of its texts."""

import re
from collections.abc import Sequence

from narrspark.formats.left_out import Row, as_dropped
from narrspark.records import Dropped

_START = re.compile(r"\s*\*+ ?(?:START OF TH\w+ PROJECT GUTENBERG|END\W*THE SMALL PRINT)", re.I)
_END = re.compile(r"[\s*]*End of (?:the |this )?Project Gutenberg", re.IGNORECASE)
_REASON = "Project Gutenberg's licence"


def without_licence(rows: Sequence[Row]) -> tuple[Sequence[Row], list[Dropped]]:
    end = next((i for i, (_, text) in enumerate(rows) if _END.match(text)), len(rows))
    start = next((i + 1 for i, (_, text) in enumerate(rows[:end]) if _START.match(text)), 0)
    return rows[start:end], [*as_dropped(rows[:start], _REASON), *as_dropped(rows[end:], _REASON)]

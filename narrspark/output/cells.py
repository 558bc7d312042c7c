"""Users' text made harmless for spreadsheets and terminals."""

import json
from typing import Any

_FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_CELL_BREAKS = ("\t", "\r", "\n")


def inert(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet might run it as a formula."""
    live = text.startswith(_CELL_BREAKS) or text.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{text}" if live else text


def csv_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return inert(value) if isinstance(value, str) else value


def printable(text: str) -> str:
    """`text` without the control characters that could steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)

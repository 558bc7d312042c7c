"""CSV cells that a spreadsheet shows as text."""

_FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_CELL_BREAKS = ("\t", "\r", "\n")


def inert(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet might run it as a formula."""
    live = text.startswith(_CELL_BREAKS) or text.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{text}" if live else text

"""A PDF's text layer, as typed text."""

REFUSED = 3
"""The child's exit status when its standard output holds a reason instead of the text."""

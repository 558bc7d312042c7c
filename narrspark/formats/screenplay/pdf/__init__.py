"""A PDF's text layer, as typed text."""

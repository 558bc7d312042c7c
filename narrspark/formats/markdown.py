"""Markdown's links and emphasis as the text that they show, with every line where it was."""

import re

from narrspark.formats.decoding import split_lines

_MARKUP = re.compile(r"\]\((?:https?:|[#/.])|(?<![\w*])(\*\*?|__?)\w[^\n*_]{0,200}\1(?![\w*])")
_SHOWN = ("text", "code_inline", "html_inline")


def has_markdown(text: str) -> bool:
    return _MARKUP.search(text) is not None


def without_markdown(text: str) -> str:
    """Headings and lists keep their marks, and HTML its tags. Pictures go."""
    from markdown_it import MarkdownIt

    parse = MarkdownIt().parseInline
    return "\n".join(
        "".join(token.content for token in parse(line)[0].children or () if token.type in _SHOWN)
        for line in split_lines(text)
    )

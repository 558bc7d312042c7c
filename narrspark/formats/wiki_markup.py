"""A wiki's source as the text that its page shows, with every line where it was."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mwparserfromhell.nodes import Node, Template
    from mwparserfromhell.wikicode import Wikicode

_MARKUP = re.compile(r"\[\[[^\[\]]|\{\{[^{}]|<ref[\s>/]|\[https?://|(?<!\S)'''?\w[^'\n]{0,200}''")
_OPENER = re.compile(r"\[\[|\{\{|\{\||\[https?:|<\w|<!--")
# The parser backtracks over markup that is never closed. No plot has nearly this much.
_MOST_OPENERS = 3000
_NOT_SHOWN_LINK = re.compile(r"\s*(?:File|Image|Category|Media|[a-z]{2}(?-i:(?<=[a-z]))):", re.I)
_NOT_SHOWN_TAGS = frozenset({"ref", "references", "gallery", "table", "sup", "script", "style"})
_SIGNS = {
    "nbsp": " ", "snd": " – ", "spnd": " – ", "spaced ndash": " – ", "ndash": "–", "mdash": "—",
    "em dash": "—", "en dash": "–", "'": "'", "'s": "'s", "' \"": "'\"", "\" '": "\"'",
}  # fmt: skip
# Templates that show some of their unnamed parameters, and which.
_SHOWN_PARAMETERS = {
    **dict.fromkeys(("nowrap", "nobr", "ill", "interlanguage link", "nihongo"), slice(1)),
    **dict.fromkeys(("abbr", "sic", "small", "em", "w", "us$", "usd", "frac"), slice(1)),
    **dict.fromkeys(("lang", "transl", "transliteration"), slice(-1, None)),
    **dict.fromkeys(("convert", "cvt"), slice(2)),
}
_SHIPS = frozenset({"uss", "hms", "rms", "ss", "mv"})


def has_wiki_markup(text: str) -> bool:
    return _MARKUP.search(text) is not None and len(_OPENER.findall(text)) <= _MOST_OPENERS


def without_wiki_markup(text: str) -> str:
    """Headings keep their `==`. References, pictures, tables and most templates go."""
    import mwparserfromhell

    pieces = []
    owed_lines = 0
    for node in mwparserfromhell.parse(text, skip_style_tags=True).nodes:
        shown = _shown(node)
        # Line ends inside a reference are made up for at the next that is shown.
        if owed_lines and "\n" in shown:
            pieces.append(shown.replace("\n", "\n" * (owed_lines + 1), 1))
            owed_lines = 0
        else:
            pieces.append(shown)
        owed_lines += max(str(node).count("\n") - shown.count("\n"), 0)
    return re.sub(r"'{2,5}|__[A-Z]+__", "", "".join(pieces))


def _text(code: "Wikicode | None") -> str:
    return "".join(map(_shown, code.nodes)) if code else ""


def _shown(node: "Node") -> str:
    from mwparserfromhell import nodes

    match node:
        case nodes.Wikilink():
            return "" if _NOT_SHOWN_LINK.match(str(node.title)) else _text(node.text or node.title)
        case nodes.ExternalLink():
            return _text(node.title) if node.brackets else str(node)
        case nodes.Template():
            return _template_text(node)
        case nodes.Tag():
            name = str(node.tag).lower()
            return " " if name == "br" else "" if name in _NOT_SHOWN_TAGS else _text(node.contents)
        case nodes.Heading():
            return f"== {_text(node.title).strip()} =="
        case nodes.HTMLEntity():
            return str(node.normalize())
        case nodes.Text():
            return str(node)
    return ""


def _template_text(template: "Template") -> str:
    name = str(template.name).strip().lower()
    values = [_text(x.value).strip() for x in template.params if not x.showkey]
    if name in _SHIPS:
        return " ".join([name.upper(), *values[:1]])
    if name in _SHOWN_PARAMETERS:
        return " ".join(values[_SHOWN_PARAMETERS[name]])
    return _SIGNS.get(name, "")

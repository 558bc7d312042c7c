"""The XML of two research corpora: ScriptBase-J (Gorinski and Lapata) and MovieSum."""

import re
from collections.abc import Iterator

from narrspark.formats.limits import Limits
from narrspark.formats.screenplay.tagged.parts import Part, Role, to_elements
from narrspark.formats.screenplay.tagged.xml_blocks import Block, Tags, read_blocks
from narrspark.records import Element

_SCRIPTBASE_ROLES: dict[str, Role] = {
    "stageDirection": "heading",
    "description": "action",
    "speech": "dialogue",
}
_MOVIESUM_ROLES: dict[str, Role] = {
    "stage_direction": "heading",
    "scene_description": "action",
    "character": "cue",
    "parenthetical": "dialogue",
    "dialogue": "dialogue",
}
_SCRIPTBASE_TAG = re.compile(r"<(?:stageDirection|description|speech)\b")

_ESCAPED_TOKENS = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
    "``": "“", "''": "”", "`": "‘",
}  # fmt: skip
_SPACE_FROM_TOKENIZING = re.compile(
    r" (?=(?:n't|'s|'re|'ve|'ll|'d|'m)\b|[.,;:!?%)\]}”])|(?<=[(\[{“‘$]) "
    r"|(?<=\b(?:gon|wan)) (?=na\b)",
    re.IGNORECASE,
)


def read_corpus_xml(text: str, path: str, limits: Limits) -> list[Element]:
    roles = _SCRIPTBASE_ROLES if _SCRIPTBASE_TAG.search(text) else _MOVIESUM_ROLES
    # Beside each word, ScriptBase keeps its lemma and tags, which are not text.
    texts = {"word"} if "</word>" in text else set()
    blocks = read_blocks(text, path, limits, Tags(blocks={"scene", *roles}, texts=texts))
    return to_elements(part for block in blocks for part in _parts(block, roles))


def _parts(block: Block, roles: dict[str, Role]) -> Iterator[Part]:
    if block.tag == "scene":
        yield Part("heading", "", block.start_line, block.start_line)
        return
    if speaker := block.attributes.get("speaker"):
        yield Part("cue", speaker, block.start_line, block.start_line)
    text = _untokenized(block.pieces or block.loose_pieces)
    yield Part(roles[block.tag], text, block.start_line, block.end_line)


def _untokenized(pieces: list[str]) -> str:
    """CoreNLP's tokens as running text: `do n't -LRB- yet -RRB-` as `don't (yet)`."""
    tokens = (_ESCAPED_TOKENS.get(token, token) for piece in pieces for token in piece.split())
    return _SPACE_FROM_TOKENIZING.sub("", " ".join(tokens))

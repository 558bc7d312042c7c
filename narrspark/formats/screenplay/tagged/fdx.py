"""Final Draft's XML."""

from narrspark.formats.limits import Limits
from narrspark.formats.screenplay.tagged.parts import Part, Role, action_role, to_elements
from narrspark.formats.screenplay.tagged.xml_blocks import Block, Tags, read_blocks
from narrspark.records import Element

# Notes, outlines, headers and the title page hold paragraphs too, but none of the script's.
_TAGS = Tags(
    blocks={"Paragraph"},
    texts={"Text"},
    skipped={
        "ScriptNote", "ScriptNotes", "SceneProperties", "TitlePage", "HeaderAndFooter",
        "UnanchoredScriptNotes", "OmittedScene", "ListItems", "AltCollection", "Outlines",
    },
)  # fmt: skip
_ROLES: dict[str, Role] = {
    "Scene Heading": "heading",
    "Character": "cue",
    "Parenthetical": "dialogue",
    "Dialogue": "dialogue",
    "Lyrics": "dialogue",
    "Transition": "transition",
}
_NOT_STORY = ("Outline", "Note", "Summary", "Cast List")


def read_fdx(text: str, path: str, limits: Limits) -> list[Element]:
    parts = map(_part, read_blocks(text, path, limits, _TAGS))
    return to_elements(part for part in parts if part)


def _part(paragraph: Block) -> Part | None:
    kind = paragraph.attributes.get("Type", "General")
    text = "".join(paragraph.pieces)
    if not text.strip() or kind.startswith(_NOT_STORY):
        return None
    role = _ROLES.get(kind) or action_role(text)
    # Final Draft shows these in capitals however they were typed.
    if kind in ("Scene Heading", "Character") and text.islower():
        text = text.upper()
    return Part(role, text, paragraph.start_line, paragraph.end_line)

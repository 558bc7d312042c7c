"""Text that came through a browser, a chat or a word processor reads as the typed one does."""

import re

import pytest

from narrspark.formats.episodes.transcripts import read_transcript
from narrspark.formats.limits import Limits
from narrspark.formats.screenplay.scripts import read_script
from narrspark.formats.summaries import read_summary

SCRIPT = "INT. SHED - NIGHT\n\nMara tars the hull.\n\nMARA\nThe river is rising.\n"
TRANSCRIPT = "Mara: The river is rising.\nOtto: Fetch the boat.\nMara: It's holed.\n"
SUMMARY = "The river is rising\nOtto fetches the boat\n"
ELEMENTS = [
    ("heading", None, "INT. SHED - NIGHT"),
    ("action", None, "Mara tars the hull."),
    ("dialogue", "MARA", "The river is rising."),
]
TURNS = [("Mara", "The river is rising."), ("Otto", "Fetch the boat."), ("Mara", "It's holed.")]

MARKS = {
    "direction marks": lambda text: re.sub(r"(?m)^(?=\S)", "\u200e", text),
    "zero-width spaces": lambda text: re.sub(r"(?m)(?<=\S)$", "\u200b", text),
    "soft hyphens": lambda text: text.replace("rising", "ris\xading"),
    "code fence": lambda text: f"```text\n{text}```\n",
}
BREAKS = {
    "line separators": lambda text: text.replace("\n", "\u2028"),
    "vertical tabs": lambda text: text.replace("\n", "\v"),
}
CHANGES = MARKS | BREAKS


def elements(text, name):
    (scene,) = read_script(text.encode(), name, Limits()).scenes
    return [(element.kind, element.speaker, element.text) for element in scene.elements]


def turns(text):
    return [(m.speaker, m.text) for m in read_transcript(text.encode(), "1x01.txt", Limits())]


@pytest.mark.parametrize("change", CHANGES)
def test_plain_text(change):
    pasted = CHANGES[change]
    assert elements(pasted(SCRIPT), "script.txt") == ELEMENTS
    assert turns(pasted(TRANSCRIPT)) == TURNS
    summary = read_summary(pasted(SUMMARY).encode(), "summary.txt")
    assert [sentence.text for sentence in summary] == SUMMARY.splitlines()


@pytest.mark.parametrize("change", MARKS)
def test_fountain(change):
    assert elements(MARKS[change](f"Title: Ebb\n\n{SCRIPT}"), "script.fountain") == ELEMENTS


def test_a_soft_break_starts_no_new_line_number():
    text = TRANSCRIPT.replace("\n", "\v", 1).encode()
    assert [moment.line for moment in read_transcript(text, "1x01.txt", Limits())] == [1, 1, 2]


def test_a_joiner_stays_within_an_emoji():
    action = "Mara tars the hull. \U0001f469\u200d\U0001f527"
    assert elements(SCRIPT.replace("Mara tars the hull.", action), "script.txt")[1][2] == action


def test_character_references_left_in_a_transcript():
    assert turns(TRANSCRIPT.replace("'", "&#39;")) == TURNS


@pytest.mark.parametrize("line_end", ["\n\n", "\r\r\n"])
def test_double_spaced_fountain_keeps_its_speeches(line_end):
    assert elements(SCRIPT.replace("\n", line_end), "shed.fountain") == ELEMENTS


def test_fountain_of_one_line_paragraphs_is_not_taken_for_double_spaced():
    text = "INT. SHED - NIGHT\n\nTHUNDER\n\nMara tars the hull.\n"
    assert [kind for kind, _, _ in elements(text, "shed.fountain")] == ["heading", *["action"] * 2]

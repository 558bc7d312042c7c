import re
import unicodedata

import pytest

from tests.screenplays import STORY, TYPED, elements, read, story

FLUSH_LEFT = re.sub(r"(?m)^ +", "", TYPED)


def without_blank_lines(text):
    return re.sub(r"\n+", "\n", text)


def with_second_heading(heading):
    return TYPED.replace("EXT. SHORE - NIGHT", heading)


def test_elements_know_their_lines():
    script = read(TYPED)
    assert [(x.start_line, x.end_line) for x in elements(script)[:4]] == [
        (1, 1), (3, 4), (6, 9), (11, 12),
    ]  # fmt: skip
    assert [(x.heading, x.start_line, x.end_line) for x in script.scenes] == [
        ("INT. LIGHTHOUSE - NIGHT", 1, 16),
        ("EXT. SHORE - NIGHT", 18, 26),
    ]


SAME_LINES = {
    "utf-8": TYPED.encode(),
    "utf-8 with BOM": TYPED.encode("utf-8-sig"),
    "utf-16": TYPED.encode("utf-16"),
    "utf-16 without BOM": TYPED.encode("utf-16-be"),
    "cp1252": TYPED.encode("cp1252"),
    "cp1252 with CR": TYPED.replace("\n", "\r").encode("cp1252"),
    "one stray cp1252 byte": TYPED.encode().replace("é".encode(), b"\xe9"),
    "mojibake": TYPED.encode().decode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", TYPED),
    "colour codes": TYPED.replace("Rain", "\x1b[1mRain\x1b[0m"),
    "CRLF": TYPED.replace("\n", "\r\n"),
    "tabs": TYPED.replace(" " * 10, "\t"),
    "form feeds": TYPED.replace("\nEXT.", "\n\fEXT.").replace("\n\nShe", "\n\f\nShe"),
    "non-breaking spaces": TYPED.replace(" ", "\xa0"),
    "revision stars": re.sub(r"(?m)^.*$", lambda line: f"{line[0]:70}*", TYPED),
    "no indentation": FLUSH_LEFT,
    "a wide margin": re.sub(r"(?m)^", " " * 15, TYPED),
    "leftover tags": re.sub(r"(?m)^( *[A-Z][A-Z. -]+\n)", r"<b>\1</b>", TYPED),
}


@pytest.mark.parametrize("kind", SAME_LINES)
def test_how_a_file_is_saved_changes_neither_text_nor_lines(kind):
    assert read(SAME_LINES[kind]).scenes == read(TYPED).scenes


RESPACED = {
    "as typed": TYPED,
    "double spacing": TYPED.replace("\n", "\n\n"),
    "double spacing, flush left": FLUSH_LEFT.replace("\n", "\n\n"),
    "no blank lines": without_blank_lines(TYPED),
    "no blank lines, flush left": without_blank_lines(FLUSH_LEFT),
    "a blank line under each cue": re.sub(r"(?m)^( {20}[A-Z].*\n)", r"\1\n", TYPED),
}


@pytest.mark.parametrize("kind", RESPACED)
def test_spacing_does_not_change_the_story(kind):
    assert story(RESPACED[kind]) == STORY


@pytest.mark.parametrize(
    ("typed", "heading"),
    [
        *(
            (x, x)
            for x in ("INT./EXT. CAR", "I/E. CAR", "EXT/INT. CAR", "INTERIOR BARN", "INT.BARN")
        ),
        *((x, x) for x in ("ext. shore - night", "Int. Barn", "EXT - ROOM 12", "EST. CITY")),
        ("FLASHBACK - EXT. SHORE", "FLASHBACK - EXT. SHORE"),
        ("12   EXT. SHORE", "EXT. SHORE"),
        ("EXT. SHORE            12", "EXT. SHORE"),
        ("12A  EXT. SHORE       12A", "EXT. SHORE"),
        ("A12. EXT. SHORE", "EXT. SHORE"),
        ("12EXT. SHORE12", "EXT. SHORE"),
        ("12AEXT. SHORE12A", "EXT. SHORE"),
        ("12   AT THE ROCKS     12", "AT THE ROCKS"),
        (":SC: THE SHORE", "THE SHORE"),
        ("EXT. SHORE -\nNIGHT", "EXT. SHORE - NIGHT"),
    ],
)
def test_headings(typed, heading):
    assert [x.heading for x in read(with_second_heading(typed)).scenes[1:]] == [heading]


@pytest.mark.parametrize(
    "line",
    ["...and the boat breaks.", "CLINT. HE WAVES.", "INTO THE WATER", "Interior lights go out."],
)
def test_lines_that_are_no_headings(line):
    script = read(with_second_heading(line))
    assert len(script.scenes) == 1
    assert line in script.scenes[0].text


def test_sluglines_split_a_script_without_headings():
    script = read(re.sub(r"(INT|EXT)\. | - NIGHT", "", TYPED))
    assert [scene.heading for scene in script.scenes] == ["LIGHTHOUSE", "SHORE"]
    assert "split on other sluglines" in script.warnings[0]


def test_transitions_split_a_script_without_sluglines():
    script = read(re.sub(r"(INT|EXT)\..*", "", TYPED))
    assert [scene.elements[0].text[:9] for scene in script.scenes] == ["Rain beat", "Tom wades"]
    assert "split on transitions" in script.warnings[0]


def test_cuts_told_in_the_action_are_the_last_resort():
    script = read("A man sleeps.\n\nThe scene dissolves to a harbour.\n\nA gull lands.\n")
    assert [scene.start_line for scene in script.scenes] == [1, 3]


def test_a_habit_of_sluglines_with_a_time_of_day_counts_beside_headings():
    more = "".join(f"\n{place} - DAWN\n\nGulls cry.\n" for place in ("PIER", "MARKET", "CHAPEL"))
    assert len(read(TYPED * 2 + more).scenes) == 7


@pytest.mark.parametrize(
    "front",
    [
        "THE LAMP\n\nWritten by\n\nA. Writer\n\nSecond draft\nMay 3, 1999\n\nFADE IN:\n\n",
        "The lamp\n\nan original screenplay\nby A. Writer\n\nCopyright 1999. Do not\ncopy it.\n\n",
        "          THE LAMP\n\n",
        "The lamp\nA. Writer\n12 Quay Street\n\f",
        "<b><!--\n</b>if (window!= top)\ntop.location.href=location.href\n<b>// -->\n</b>\n",
        "<script>\nif (window!= top)\ntop.location.href=location.href\n// -->\n",
        "Free scripts\nvar hits = count();\ntry {\nhits.send();\n} catch(e) {}\n#dia {\n}\n\n",
    ],
)
def test_title_pages_and_site_code_are_not_story(front):
    assert story(front + TYPED) == STORY


def test_a_site_footer_is_not_story():
    footer = "\n\nThe Lamp\nWriters :  A. Writer\nGenres :  Drama\nUser Comments\n\nBack to IMSDb"
    assert story(TYPED + footer) == STORY


@pytest.mark.parametrize("front", ["", "THE LAMP\n\nby A. Writer\n\n"])
@pytest.mark.parametrize("opening", ["A bell rings.", "We see a letter written by Mara."])
def test_story_before_the_first_heading_is_kept(front, opening):
    first = read(f"{front}{opening}\n\n{TYPED}").scenes[0]
    assert (first.heading, first.text) == (None, opening)


def page_break(page):
    return (
        f"\n{'(CONTINUED)':>60}\n\f\nTHE LAMP - Blue pages\n{page:>60}.\n\n1  CONTINUED: (2)  1\n\n"
    )


def test_speeches_and_action_stay_whole_across_pages():
    text = TYPED.replace("lamp\nby hand", f"lamp\n{page_break(2)}by hand").replace(
        "That is\n", f"That is\n{'(MORE)':>26}\n{page_break(3)}{'':20}MARA (CONT'D)\n"
    )
    assert story(text) == STORY


def test_a_heading_repeated_on_a_new_page_opens_no_scene():
    repeat = f"{'2.':>60}\n\nINT. LIGHTHOUSE - NIGHT (CONTINUED)\n\n"
    assert story(TYPED.replace("She drops", f"{repeat}She drops")) == STORY


def test_a_speech_that_is_only_a_number_is_no_page_number():
    assert story(TYPED.replace("I have it.", "42."))[-1] == ("dialogue", "MARA", "42.")


@pytest.mark.parametrize("text", [TYPED, FLUSH_LEFT], ids=["indented", "flush left"])
@pytest.mark.parametrize(
    ("cue", "speaker"),
    [
        *((x, x) for x in ("C-3PO", "GUARD #2", "AL", "K9", "McCOY", "DR. O'HARA", "ZOË", "CLINT")),
        ("TOM (O.S.) (CONT'D)", "TOM"),
        ("TOM (into radio)", "TOM"),
        ("TOM V.O.", "TOM"),
        ("TOM:", "TOM"),
    ],
)
def test_speakers(text, cue, speaker):
    assert story(text.replace("TOM (O.S.)", cue))[3] == ("dialogue", speaker, STORY[3][2])


def test_cues_in_title_case():
    text = re.sub(r"(?m)^ {20}(MARA|TOM)", lambda cue: cue[0].title(), TYPED)
    assert [speaker for _, speaker, _ in story(text) if speaker] == ["Mara", "Tom", "Tom", "Mara"]


def test_fade_out_is_not_a_person():
    assert story(f"{TYPED}\n{'':20}FADE OUT\n{'':10}The sea goes on.\n")[-2:] == [
        ("transition", None, "FADE OUT"),
        ("action", None, "The sea goes on."),
    ]


def test_inline_speeches():
    text = (
        "INT. HUT\n\nMARA: Shut the\ndoor.\nTOM (O.S.): It is shut.\n\nSUPER: 1911\n\nWind howls."
    )
    assert story(text)[1:] == [
        ("dialogue", "MARA", "Shut the door."),
        ("dialogue", "TOM", "It is shut."),
        ("action", None, "SUPER: 1911"),
        ("action", None, "Wind howls."),
    ]


def test_inline_speeches_in_title_case():
    text = "Mara: Row.\nTom: I am.\nMara: Faster.\nOld Sailor: Help!"
    assert [speaker for _, speaker, _ in story(text)] == ["Mara", "Tom", "Mara", "Old Sailor"]


def test_dual_dialogue():
    columns = f"\n{'':8}{'MARA':30}TOM\n  {'Pull it in,':30}I can't!\n  now!\n\nThe rope snaps.\n"
    assert story(TYPED + columns)[-3:] == [
        ("dialogue", "MARA", "Pull it in, now!"),
        ("dialogue", "TOM", "I can't!"),
        ("action", None, "The rope snaps."),
    ]


def test_doubtful_parses_get_warnings():
    assert read(TYPED * 8).warnings == ()
    assert read(TYPED).warnings == ("only 2 scenes found",)
    assert read("INT. HUT\n\nWind howls.\n\n" * 20).warnings == ("no dialogue found",)
    (warning,) = read(TYPED * 10 + "\nThe tide turns once more.\n" * 800).warnings
    assert warning.startswith("one huge scene, at lines 252-")

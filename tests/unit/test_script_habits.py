"""Scripts with front matter, bare sluglines, cues in mixed case, or in another language."""

import re

import pytest

from narrspark.formats.screenplay.heading_parts import parse_heading
from tests.screenplays import STORY, TYPED, read, story

FLUSH_LEFT = re.sub(r"(?m)^ +", "", TYPED)
TITLE = "          THE LAMP\n\n          by A. Writer\n\n"
PLOT = "An old keeper saves a crew from the rocks.\n\nThe village thanks her too late.\n\n"
FRONT_MATTER = [
    f"SYNOPSIS\n\n{PLOT}",
    f"Synopsis:\n{PLOT}",
    f"S Y N O P S I S\n\n{PLOT}",
    f"HISTORICAL NOTE\n\n{PLOT}",
    f"*** STORY OUTLINE ***\n\n{PLOT}",
    f"AUTHOR'S NOTE\n\n{PLOT}",
    f"A Note to the Reader\n\n{PLOT}\f",
    "LOGLINE: An old keeper must save a crew before\nthe tide turns.\n\n",
    "Logline - An old keeper saves a crew.\nGenre: Drama\n\n",
    f"PREMISE\n\nA lamp fails.\n\nTREATMENT\n\n{PLOT}FADE IN:\n\n",
    "CAST\n\nMARA - the keeper, sixty.\nTOM - her nephew. He cannot swim.\n\n",
    "Dramatis Personae\n\nMara, a keeper\n\nTom, her nephew\n\nA drowned sailor\n\n",
    "CHARACTERS:\n\nMARA (60) The keeper.\n\nTOM (19) Her nephew.\n\nAll parts may be doubled.\n\n",
    "MAIN CHARACTERS\n\nMARA\nThe keeper of the light.\n\nTOM\nHer nephew.\n\n",
    "CAST LIST\n\nMARA\n\nThe keeper of the light.\n\nTOM\n\nHer nephew.\n\n",
    "Cast (in order of appearance)\n\n1. Mara: the keeper.\n2. Tom: her nephew.\n\n",
    "THE PLAYERS\n\n- the keeper\n- her nephew\n\nTIME: 1911.\n\nPLACE: An island.\n\n",
    "Mara..........Ann Cole\nTom...........Rex Dam\nSailor........Ian Roe\n\n",
    "SETTING\n\nAn island in the north.\n\nIt is always raining there.\n\nFADE IN:\n\n",
    f"LOCATIONS\n\nTHE LAMP ROOM\n\nTHE SHORE\n\nSUMMARY\n\n{PLOT}",
    "SET LIST\n\nINTERIORS\n\nINT. LAMP ROOM\nINT. INN\n\nEXTERIORS\n\nEXT. SHORE\n\n",
    "ONE-LINE PITCH\n\nA keeper saves a crew.\n\nTHE PEOPLE\n------\nMara: a keeper.\n\n",
    "This film is dedicated to\nall keepers.\n\n",
]


@pytest.mark.parametrize("front", FRONT_MATTER)
@pytest.mark.parametrize("title", ["", TITLE])
def test_front_matter_is_not_story(title, front):
    assert story(title + front + TYPED) == STORY


@pytest.mark.parametrize(
    "front", [f"SYNOPSIS\n\n{PLOT}", f"# Synopsis\n\n{PLOT}", "**CAST**\n\nMARA\nThe keeper.\n\n"]
)
def test_nor_is_it_in_fountain(front):
    assert story(f"Title: The Lamp\n\n{front}{FLUSH_LEFT}", "a.fountain") == STORY


@pytest.mark.parametrize(
    ("front", "opening"),
    [
        (f"SYNOPSIS\n\n{PLOT}", "OVER BLACK.\n\nA bell rings."),
        (f"SYNOPSIS\n\n{PLOT}", "We hear a bell."),
        (f"SYNOPSIS\n\n{PLOT}", "FADE IN:\n\nA bell swings."),
        (f"SYNOPSIS\n\n{PLOT}", f"A bell rings.\n\n{'':20}MARA (V.O.)\n{'':10}It was winter."),
        ("LOGLINE: A keeper saves a crew.\n\n", "A bell rings far out at sea."),
        ("CAST\n\nMARA - the keeper.\nTOM - her nephew.\n\n", "Mara, half asleep, hears a bell."),
        (TITLE, "Cast iron gates swing in the wind.\n\nSetting out alone, a boat heads north."),
    ],
)
def test_a_cold_opening_stays(front, opening):
    alone = story(f"{opening}\n\n{TYPED}")
    assert len(alone) > len(STORY)
    assert story(f"{front}{opening}\n\n{TYPED}") == alone


def test_a_script_says_which_lines_were_dropped():
    text = f"{TITLE}A keeper's tale.\n\nCAST\n\nMARA - the keeper.\n\n{TYPED}\n{'2.':>60}\n"
    dropped = read(text).dropped
    assert [(run.start_line, run.end_line, run.reason) for run in dropped] == [
        (1, 3, "the title page"),
        (7, 9, "a synopsis, cast list or note above the story"),
        (38, 38, "a page's number, header or footer"),
    ]
    assert dropped[0].text.split() == " ".join(text.split("\n")[:3]).split()
    fountain = read(f"Title: The Lamp\n\n{FLUSH_LEFT}\n[[Cut\nthis?]]\n", "a.fountain")
    assert [(x.start_line, x.end_line) for x in fountain.dropped] == [(1, 1), (30, 31)]


def scene(heading, gap="\n\n"):
    return f"\n{heading}{gap}Gulls cry over the water.\n\n{'':20}TOM\n{'':10}Look there.\n"


def headings(text):
    return [scene.heading for scene in read(text).scenes]


@pytest.mark.parametrize("is_flush_left", [False, True])
@pytest.mark.parametrize(
    "places",
    [
        ["THE LAMP ROOM"],
        ["MARA'S COTTAGE", "A FISH MARKET", "TOP OF THE STAIRS"],
        ["PIER FOUR", "THE SKERRIES", "BOATSHED"],
        ["HARBOUR - NIGHT", "CHAPEL - DAWN", "THE POINT - LATER"],
        ["CUSTOMS OFFICE, MORNING", "LIFEBOAT STATION (NIGHT)"],
        ["IN THE KITCHEN", "BACK AT THE HARBOUR", "OUTSIDE THE INN"],
        ["THE ORANGERY", "THE OLD CISTERN"],
        ["UNDER THE PIER", "BEHIND THE CHAPEL"],
        ["THE KITCHEN.", "THE CELLAR:"],
        ["Harbour - Night", "Net Loft - Day"],
    ],
)
def test_bare_places_open_scenes_beside_headings(places, is_flush_left):
    text = TYPED + "".join(map(scene, places))
    assert headings(re.sub(r"(?m)^ +", "", text) if is_flush_left else text)[2:] == places


def test_a_place_may_be_named_like_a_thing_or_a_person():
    places = ["SIGNAL BOX", "ABOARD THE TRAWLER", "THE FREEZER", "TICKET WINDOW"]
    assert headings(TYPED + "".join(map(scene, places)) + scene("THE BOX"))[2:] == places


def test_a_logline_between_the_title_and_the_writer_is_not_story():
    assert story(f"THE LAMP\n\nA keeper saves a crew.\n\nWritten by Ann Cole\n\n{TYPED}") == STORY


def test_a_bare_place_may_have_a_number_and_no_blank_line():
    text = TYPED + scene("3   THE CELLAR") + scene("NET LOFT", "\n")
    assert headings(text)[2:] == ["THE CELLAR", "NET LOFT"]


@pytest.mark.parametrize(
    "line",
    ["ANGLE ON THE HOUSE", "CLOSE ON THE KEY", "MARA", "MARA'S HANDS", "BANG!", "SILENCE",
     "TOM ENTERS THE ROOM", "ACROSS THE ROOM", "INSERT - THE CHART", "THE HARBOUR MASTER",
     "BACK TO SCENE", "A LOUD CRASH", "MOMENTS LATER", "TOM'S POV - THE BEACH"],
)  # fmt: skip
def test_shots_people_and_sounds_open_none(line):
    text = TYPED + scene("THE CELLAR") + scene(line) + scene("THE PIER")
    assert headings(text)[2:] == ["THE CELLAR", "THE PIER"]


def test_one_bare_place_among_many_headings_is_a_turn_of_the_camera():
    assert len(headings(TYPED * 5 + scene("THE CELLAR"))) == 10


@pytest.mark.parametrize("name", ["PARK", "SCOUT MASTER WARD", "IRIS"])
@pytest.mark.parametrize("text", [TYPED, FLUSH_LEFT], ids=["indented", "flush left"])
def test_a_speaker_may_be_named_like_a_place_or_a_cut(text, name):
    assert [x.characters for x in read(text.replace("TOM", name)).scenes] == [
        ("MARA", name),
        (name, "MARA"),
    ]


SPACINGS = {
    "as typed": lambda text: text,
    "double": lambda text: text.replace("\n", "\n\n"),
    "no blank lines": lambda text: re.sub(r"\n+", "\n", text),
    "a blank line under each cue": lambda text: re.sub(r"(?m)^((?:MARA|TOM).*\n)", r"\1\n", text),
    "colons": lambda text: re.sub(r"(?m)^((?:MARA|TOM).*)", r"\1:", text),
}


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize(
    "names", [("Mara", "Tom"), ("Mara de Wit", "Dr. Reed"), ("Old woman", "2nd Sailor")]
)
def test_cues_in_mixed_case_flush_left(names, spacing):
    renamed = dict(zip(("MARA", "TOM"), names, strict=True))
    text = re.sub(r"(?m)^(MARA|TOM)", lambda x: renamed[x[0]], SPACINGS[spacing](FLUSH_LEFT))
    assert story(text) == [(kind, renamed.get(who), words) for kind, who, words in STORY]


def test_cues_in_mixed_case_beside_capitals_and_with_one_speech():
    text = FLUSH_LEFT.replace("\nTOM", "\nTom") + "\nHarbour Master\nWho goes there?\n"
    speakers = [who for _, who, _ in story(text) if who]
    assert speakers == ["MARA", "Tom", "Tom", "MARA", "Harbour Master"]


@pytest.mark.parametrize("cue", ["• TOM (O.S.)", ",TOM", "TOM (CONT'D) ;", "TOM (V.0.)"])
def test_a_scanners_specks_beside_a_cue(cue):
    assert story(TYPED.replace("TOM (O.S.)", cue)) == STORY


def test_a_huge_scene_is_split_where_the_speakers_change():
    def talk(a, b):
        return f"{a}: The tide is turning and we must go out now.\n{b}: Not in this wind.\n" * 100

    script = read(talk("MARA", "TOM") + talk("ANN", "REX") + talk("MARA", "IAN"))
    assert [x.characters for x in script.scenes] == [
        ("MARA", "TOM"), ("ANN", "REX"), ("MARA", "IAN"),
    ]  # fmt: skip
    assert "very long scenes were split" in script.warnings[0]


@pytest.mark.parametrize(
    ("heading", "parts"),
    [
        ("INT. HUT - NIGHT", ("INT", "HUT", "NIGHT")),
        ("ext. shore -- early morning", ("EXT", "SHORE", "MORNING")),
        ("INT./EXT. CAR - MOVING - DAY", ("INT", "CAR - MOVING", "DAY")),
        ("EXT/INT. CAR (DUSK)", ("EXT", "CAR", "DUSK")),
        ("I/E CAR, SUNRISE", ("INT", "CAR", "DAWN")),
        ("INTERIOR: MARA'S HOUSE - KITCHEN - LATER", ("INT", "MARA'S HOUSE - KITCHEN", None)),
        ("FLASHBACK - EXT. PIER - THAT NIGHT (1911)", ("EXT", "PIER", "NIGHT")),
        ("INT. NIGHT CLUB DAY", ("INT", "NIGHT CLUB", "DAY")),
        ("INT. DAY ROOM", ("INT", "DAY ROOM", None)),
        ("EXT. NIGHT. HARBOUR", ("EXT", "HARBOUR", "NIGHT")),
        ("INT.SUNDAY SCHOOL-DAY", ("INT", "SUNDAY SCHOOL", "DAY")),
        ("THE INTERIOR MINISTRY", (None, "THE INTERIOR MINISTRY", None)),
        ("HARBOUR - EXT. - DAY", ("EXT", "HARBOUR", "DAY")),
        ("HARBOUR - NIGHT", (None, "HARBOUR", "NIGHT")),
        (None, (None, None, None)),
    ],
)
def test_the_parts_of_a_heading(heading, parts):
    assert parse_heading(heading) == parts


def test_a_time_of_day_on_the_next_line_belongs_to_the_heading():
    second = read(TYPED.replace("SHORE - NIGHT", "SHORE\n\n- NIGHT")).scenes[1]
    assert (second.setting, second.location, second.time_of_day) == ("EXT", "SHORE", "NIGHT")


@pytest.mark.parametrize(
    "text",
    [
        "第1场 灯塔 夜 内\n\n雨打在玻璃上。\n\n玛拉：再撑一个晚上。",
        "SZENE 1\n\nRegen schlägt gegen das Glas.\n\nMARA\nNoch eine Nacht, altes Mädchen.",
        "1. INT. PHARE - NUIT\n\nLa pluie frappe la vitre.\n\nMARA\nEncore une nuit, ma vieille.",
        "INT. FARO - NOCHE\n\nLa lluvia golpea el cristal.\n\nMARA\nUna noche más, vieja amiga.",
    ],
)
def test_other_languages_get_a_warning(text):
    assert "does not seem to be English" in read(text).warnings[-1]

import pytest

from narrspark.formats.episodes.cleaning import clean_description
from narrspark.formats.episodes.transcripts import read_transcript
from narrspark.formats.limits import Limits

STORY = [
    (None, "Mara bolts the cellar door."),
    ("Mara", "Nobody goes down there until the river drops."),
    ("Otto", "My tools are down there."),
    ("Mara", "Then you should have carried them up."),
    ("Otto", "I was asleep."),
]
FORMS = {
    "bracketed": """[Mara bolts the cellar door.]
Mara: [Firmly.] Nobody goes down there until the river drops.
Otto: My tools are down there.
Mara: Then you should have carried them up.
Otto: I was asleep.""",
    "wrapped, with credits": """The Flood - Episode 3 Transcript
Written by: A. Writer
Disclaimer: I do not own these characters
and make no money from them.

~~~~~ Act One ~~~~~

Shot of Mara bolts the cellar door.

Mara:  Nobody goes down there until
the river drops.

Otto (sleepily):  My tools are down there.

Mara:  Then you should have carried
them up.

Otto:  I was asleep.

BLACK OUT
Executive Producer: A. Boss""",
    "speaker on its own line": """Mara bolts the cellar door.

MARA
(firmly)
Nobody goes down there until the river drops.

OTTO
My tools are down there.

MARA

Then you should have carried them up.

OTTO (O.S.)
I was asleep.""",
    "glued": """Mara bolts the cellar door.
Mara: Nobody goes down there until the river drops.Otto: My tools are down there.
Mara: Then you should have carried them up. Otto: I was asleep.""",
    "quoted": '''Mara bolts the cellar door.
Mara: "Nobody goes down there until the river drops." Sighs.
Otto: "My tools are down there."
Mara: "Then you should have carried them up."
Otto yawns: "I was asleep."''',
    "no colons": """Mara bolts the cellar door.
MARA Nobody goes down there until the river drops.
OTTO My tools are down there.
MARA Then you should have carried them up.
OTTO I was asleep.""",
    "web page debris": """<style>
p { margin: 0 }
</style>
(Mara bolts the cellar door.)
[if !supportEmptyParas] [endif]
<b>MARA:</b> Nobody goes down there until the river drops.<br>
OTTO VOICEOVER: My tools are down there.
MARA: Then you should have carried them up.
OTTO: I was asleep.""",
    "screenplay": """INT. KITCHEN - NIGHT

Mara bolts the cellar door.

                    MARA
          Nobody goes down there until the
          river drops.

                    OTTO
          My tools are down there.

                    MARA
          Then you should have carried them up.

                    OTTO
          I was asleep.""",
}


def read(text, name="S01E01.txt", encoding="utf-8"):
    return read_transcript(text.encode(encoding), name, Limits())


def story_of(moments):
    return [(moment.speaker, moment.text) for moment in moments]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_every_form_tells_the_same_story(form, newline, encoding):
    moments = read(FORMS[form].replace("\n", newline), encoding=encoding)
    assert story_of(moments) == STORY
    assert [moment.kind for moment in moments] == ["description", *["dialogue"] * 4]


def test_fountain_goes_through_the_screenplay_reader():
    text = "\n".join(line.strip() for line in FORMS["screenplay"].split("\n"))
    assert story_of(read(text, "S01E01.fountain")) == STORY


def test_a_saved_web_page_is_read_as_a_browser_shows_it():
    body = "".join(f"<p>{line}</p>" for line in FORMS["bracketed"].split("\n"))
    page = f"<html><head><title>The Flood</title></head>\n<body>{body}</body></html>"
    moments = read(page.replace("I was", "I&nbsp;was"), "S01E01.html")
    assert story_of(moments) == STORY
    assert {moment.line for moment in moments} == {2}


def test_a_sentence_has_the_line_on_which_it_starts():
    text = "Mara: Stay here. I will\nfetch the doctor. Keep him\nwarm.\n\nMara: Now."
    assert [(m.line, m.text) for m in read(text)] == [
        (1, "Stay here."),
        (1, "I will fetch the doctor."),
        (2, "Keep him warm."),
        (5, "Now."),
    ]


def test_an_action_inside_a_speech_is_a_description():
    assert story_of(read("Mara: Take it. (She hands Otto (gently) the key.) Go.")) == [
        ("Mara", "Take it."),
        (None, "She hands Otto (gently) the key."),
        ("Mara", "Go."),
    ]


def test_a_colon_in_a_speech_starts_no_turn():
    text = "Otto: Yes.\nOtto: Fine.\nMara: Wait. Otto and I agree: we sail at 6:30."
    assert story_of(read(text))[-1] == ("Mara", "Otto and I agree: we sail at 6:30.")


def test_cuts_and_act_breaks_start_scenes():
    text = "Mara: One.\nCut to the wet cellar stairs.\nMara: Two.\n\nAct Two\n\nMara: Three."
    assert [moment.scene for moment in read(text)] == [0, 1, 1, 2]


@pytest.mark.parametrize("text", ["", " \n\n", "The Flood Transcript\n\nWritten by A. Writer"])
def test_credits_alone_are_no_episode(text):
    assert read(text) == ()


@pytest.mark.parametrize(
    ("sentence", "cleaned"),
    [
        ("Shot of the river rising fast.", "The river rising fast."),
        ("Cut to a close-up of Otto's wet boots.", "Otto's wet boots."),
        ("We see Mara running home.", "Mara running home."),
        ("Mara cuts to the chase.", "Mara cuts to the chase."),
        ("Music on.", None),
        ("The theme music swells.", None),
    ],
)
def test_descriptions_are_cleaned_as_in_the_paper(sentence, cleaned):
    assert clean_description(sentence) == cleaned

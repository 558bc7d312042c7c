import html
import json
import random
import zipfile
from io import BytesIO

import pytest

from narrspark.cli.main import main
from narrspark.errors import InputError
from tests.screenplays import STORY, TYPED, elements, pdf, pdf_page, read, story

FOUNTAIN = """\
Title: The Lamp
Contact:
    12 Quay Street

# Act one

INT. LIGHTHOUSE - NIGHT #1#

= Mara at work.

Rain beats on the glass. **MARA**, sixty, winds the _great *lamp*_
by hand while the café sign far below goes dark. [[Or a bar?]]

/*
INT. CELLAR - DAY
*/

MARA
(to the lamp)
One more night, old girl.
\x20\x20
That is all I’m asking of you.

@TOM (O.S.)
There is a boat on the rocks!

!She drops the crank and runs for the stairs at the back.

> CUT TO:

===

.EXT. SHORE - NIGHT

> Tom wades out through the surf with a rope on his shoulder. <

TOM
~Hold on to the end!

MARA ^
I have it.
"""


def labelled(template, labels):
    """STORY as a line of XML for each heading, action, cue and speech."""
    for kind, speaker, text in STORY:
        if speaker:
            yield template.format(labels["cue"], f"{speaker} (V.O.)")
        yield template.format(labels[kind], text)


def fdx():
    types = {"heading": "Scene Heading", "cue": "Character"}
    types |= {kind: kind.title() for kind in ("action", "dialogue", "transition")}
    body = "\n".join(labelled('<Paragraph Type="{}"><Text>{}</Text></Paragraph>', types))
    note = "<ScriptNote><Paragraph><Text>Too wet?</Text></Paragraph></ScriptNote>"
    body = body.replace("Rain beats", f"Ra</Text>{note}<Text Style='Bold'>in</Text><Text> beats")
    title = "<TitlePage><Content><Paragraph><Text>The Lamp</Text></Paragraph></Content></TitlePage>"
    return f'<?xml version="1.0"?>\n<FinalDraft><Content>\n{body}</Content>{title}</FinalDraft>'


def web_page(body):
    head = "<head><title>Scripts</title><style>p {color: red}</style><script>a<b</script></head>"
    return f"<!DOCTYPE html>\n<html>{head}\n<body>{body}</body></html>"


SAVED_AS = {
    "script.fountain": FOUNTAIN,
    "script.fdx": fdx(),
    "script.html": web_page(f"<p>Top films</p><pre>\n{html.escape(TYPED)}</pre><a>Log in</a>"),
    "script.htm": web_page(
        "".join(f"{x}<br>\n" for x in TYPED.replace("  ", "&nbsp;" * 2).split("\n"))
    ),
}


@pytest.mark.parametrize("name", SAVED_AS)
@pytest.mark.parametrize("is_renamed", [False, True])
def test_every_format_is_known_by_its_content(name, is_renamed):
    assert story(SAVED_AS[name], "script.txt" if is_renamed else name) == STORY


@pytest.mark.parametrize("name", SAVED_AS)
def test_lines_are_those_of_the_users_file(name):
    lines = SAVED_AS[name].split("\n")
    for element in elements(read(SAVED_AS[name], name)):
        assert (element.speaker or element.text)[:2] in lines[element.start_line - 1]
        assert element.text.split()[-1] in lines[element.end_line - 1]


def test_fountain_forces_headings_and_speakers():
    assert story(".THE ATTIC\n\n@McKay\nHello.\n\n...he waits.\n\n!RUN\nfast", "a.fountain") == [
        ("heading", None, "THE ATTIC"),
        ("dialogue", "McKay", "Hello."),
        ("action", None, "...he waits."),
        ("action", None, "RUN fast"),
    ]


def test_fdx_heading_typed_as_action_still_opens_a_scene():
    assert story(fdx().replace('"Scene Heading"', '"Action"')) == STORY


def test_angle_brackets_in_the_story_are_not_tags():
    assert story("<b>INT. HUT</b>\n\nMara <sighs> &amp; x < y.\n")[1][2] == "Mara <sighs> & x < y."


def test_moviesum_xml():
    text = """<script><scene><stage_direction>INT. HUT</stage_direction>
        <scene_description>Wind &amp; rain .</scene_description><character>MARA</character>
        <parenthetical>( cold )</parenthetical><dialogue>Do n't go .</dialogue></scene>
        <scene><scene_description>Later.</scene_description></scene></script>"""
    script = read(text)
    assert [x.text for x in script.scenes] == [
        "INT. HUT\nWind & rain.\nMARA: (cold) Don't go.",
        "Later.",
    ]
    assert script.scenes[0].end_line == 3


def test_scriptbase_xml():
    def tokens(text):
        words = (f"<token><word>{x}</word><lemma>no</lemma></token>" for x in text.split())
        return f"<sentences><sentence>{''.join(words)}</sentence></sentences>"

    text = f"""<?xml version="1.0"?><script><scene count="1">
        <stageDirection>INT. HUT</stageDirection>
        <description>{tokens("Mara 's cold -LRB- very -RRB- .")}</description>
        <speech speaker="MARA">{tokens("I ca n't stay .")}</speech></scene></script>"""
    assert read(text).scenes[0].text == "INT. HUT\nMara's cold (very).\nMARA: I can't stay."


def test_a_watermark_is_left_out_of_a_pdf():
    watermark = b"BT /F 60 Tf .7 .7 -.7 .7 150 450 Tm (CONFIDENTIAL) Tj ET"
    assert story(pdf([pdf_page(TYPED) + watermark])) == STORY


def word_file():
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as document:
        document.writestr("word/document.xml", TYPED * 9)
    return buffer.getvalue()


REFUSED = {
    "file is empty": b"",
    "script is empty": "Title: The Lamp\n\n# Act one\n",
    "binary file": random.Random(1).randbytes(5000),
    "ZIP": word_file(),
    "RTF": r"{\rtf1\ansi INT. HUT\par Wind howls.}",
    "malformed XML": fdx()[:-20],
    "mismatched tag": "<script><scene></script>",
    "root <feed>": '<?xml version="1.0"?><feed/>',
    "entity 'a'": '<!DOCTYPE FinalDraft [<!ENTITY a "ha">]><FinalDraft>&a;</FinalDraft>',
    "entity 'b'": '<!DOCTYPE FinalDraft [<!ENTITY b SYSTEM "b.txt">]><FinalDraft>&b;</FinalDraft>',
    "max_nesting": "<FinalDraft>" + "<a>" * 1000,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_bad_input_is_refused_with_its_cause(cause):
    with pytest.raises(InputError, match=f"^script.txt: .*{cause}"):
        read(REFUSED[cause])


@pytest.mark.parametrize(
    ("limit", "value", "content"),
    [
        ("max_file_mb", 1, TYPED * 2000),
        ("max_characters", 100, TYPED),
        ("max_characters", 100, fdx()),
        ("max_lines", 5, TYPED),
        ("max_lines", 5, fdx()),
        ("max_lines", 5, "Wind.<br>" * 9),
        ("max_xml_elements", 5, fdx()),
    ],
    ids=lambda value: str(value)[:16],
)
def test_limits_name_themselves(limit, value, content):
    with pytest.raises(InputError, match=f"limits.{limit} is {value}"):
        read(content, **{limit: value})


def test_a_misnamed_file_is_refused_only_if_it_is_no_screenplay():
    assert story(TYPED, "script.pdf") == STORY
    with pytest.raises(InputError, match="not a valid PDF file"):
        read(web_page("<p>This page was not found.</p>"), "script.pdf")


def test_parse_prints_json(tmp_path, capsys):
    (tmp_path / "a.txt").write_text("INT. HUT\n\nMARA\nHello.\n")
    assert main(["parse", str(tmp_path / "a.txt")]) == 0
    heading = {
        "kind": "heading",
        "speaker": None,
        "text": "INT. HUT",
        "start_line": 1,
        "end_line": 1,
    }
    speech = {
        "kind": "dialogue",
        "speaker": "MARA",
        "text": "Hello.",
        "start_line": 3,
        "end_line": 4,
    }
    scene = {"heading": "INT. HUT", "start_line": 1, "end_line": 4, "elements": [heading, speech]}
    scene |= {"setting": "INT", "location": "HUT"}

    def without_nulls(values):
        return {key: value for key, value in values.items() if key == "speaker" or value}

    assert json.loads(capsys.readouterr().out, object_hook=without_nulls) == {
        "scenes": [scene],
        "warnings": ["only 1 scene found"],
    }


def test_parse_names_a_missing_file(tmp_path, capsys):
    assert main(["parse", str(tmp_path / "a.txt")]) == 1
    assert capsys.readouterr().err.endswith("a.txt: no such file\n")

"""No bytes crash a reader or make it crawl, and no story text is lost."""

import contextlib
import re
import textwrap

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from narrspark.errors import InputError
from narrspark.formats.corrections import read_corrections
from narrspark.formats.decoding import decode
from narrspark.formats.limits import Limits
from narrspark.formats.summaries import read_summary
from narrspark.sources.films import find_films, load_film
from narrspark.text.sentences import split_sentences
from tests.screenplays import SUMMARY, TYPED, archive, elements, pdf, pdf_page, read, story
from tests.timing import cpu_seconds
from tests.unit.test_script_formats import SAVED_AS

FRAGMENTS = [
    "INT. ", "12", "MARA", "TOM:", "(", ")", "(MORE)", "CUT TO:", ":SC:", "by ", "word", ".", "*",
    "\n", "\n\n", "\f", "     ", "\t", "<pre>", "<br>", "<!--", "-->", "<script>", "<![", "&#", "<",
    "<scene>", "<?xml ", "/*", "*/", "[[", "]]", "@", ">", "#", "_", "^", "Title:", "\0", "é", "-",
    "{{", "}}", "<ref>", "SYNOPSIS\n", "THE HUT\n", "Mara\n",
]  # fmt: skip
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]
SAMPLES = [TYPED.encode(), *(x.encode() for x in SAVED_AS.values() if isinstance(x, str))]


@st.composite
def damaged(draw, samples):
    data = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(st.binary(max_size=4)) + data[start + draw(st.integers(0, 40)) :]
    return data


ANY_BYTES = st.binary() | st.lists(st.sampled_from(FRAGMENTS), max_size=40).map(
    lambda fragments: "".join(fragments).encode()
)


@settings(max_examples=200)
@given(ANY_BYTES | damaged(SAMPLES), st.sampled_from(["a.txt", "a.fountain"]))
def test_no_bytes_crash_the_readers(data, name):
    with contextlib.suppress(InputError):
        assert all(unit.text for unit in read_summary(data, name))
    with contextlib.suppress(InputError):
        script = read(data, name)
        line_count = decode(data, name).count("\n") + 1
        assert all(1 <= x.start_line <= x.end_line <= line_count for x in elements(script))


@settings(max_examples=3)
@given(damaged([pdf([pdf_page(TYPED)])]), damaged([pdf_page(TYPED)]))
def test_no_damage_crashes_the_pdf_reader(file, drawing):
    """A crash of the child is reported as an InputError too, so the reason is what counts."""
    for data in (file, pdf([drawing])):
        try:
            reason = "" if read(data).scenes else "no scenes"
        except InputError as error:
            reason = error.reason
        assert re.fullmatch("|.*(?:damaged|no text layer|fonts|binary|empty).*", reason)


COLLECTIONS = {
    "a.tar.gz": archive({"a/script.txt": TYPED, "a/summary.txt": SUMMARY}),
    "a.csv": f'id,script_text,summary_text\na,"{TYPED}","{SUMMARY}"\n'.encode(),
    "a.jsonl": b'{"id": "a", "script": "INT. HUT\\nWind.", "summary_path": "a.csv"}\n',
}


@settings(max_examples=150)
@given(st.text("abc ABC,.\néèüñÉ’“”—…", max_size=60), st.sampled_from(ENCODINGS))
def test_text_survives_each_encoding(text, encoding):
    assume(not re.search(r"[éèñ][^\x00-\x7f]{2}", text))  # That is also how mojibake looks.
    assert decode(f"Mara: {text}".encode(encoding), "a.txt") == f"Mara: {text}"


@pytest.mark.parametrize("name", COLLECTIONS)
@given(data=st.data())
def test_a_damaged_collection_gives_films_or_rejections(tmp_path_factory, name, data):
    path = tmp_path_factory.mktemp("damaged") / name
    path.write_bytes(data.draw(damaged([COLLECTIONS[name]])))
    films, rejections = find_films([str(path)], limits=Limits())
    assert films or rejections
    for film in films:
        with contextlib.suppress(InputError):
            assert load_film(film, Limits()).scenes


TRICKY = "the a lamp rope Mara by written page 7 1911 more continued interior draft cut to RAIN"
WORDS = st.sampled_from(TRICKY.split())
PROSE = st.lists(WORDS, min_size=1, max_size=25).map(lambda x: f"Then {' '.join(x)} again.")
SPEAKERS = st.sampled_from([None, None, "MARA", "TOM", "GUARD #2"])
SCENES = st.lists(
    st.lists(st.tuples(SPEAKERS, PROSE), min_size=1, max_size=6), min_size=1, max_size=5
)


@settings(max_examples=150)
@given(SCENES, st.sampled_from([0, 10]), st.sampled_from(["\n", "\n\n"]), st.booleans())
def test_no_story_text_is_lost(scenes, indent, gap, is_double_spaced):
    blocks = []
    for number, scene in enumerate(scenes):
        blocks.append(f"INT. ROOM {number}")
        for speaker, text in scene:
            speech = textwrap.indent(textwrap.fill(text, 35), " " * indent)
            blocks.append(
                f"{'':{2 * indent or ''}}{speaker}\n{speech}"
                if speaker
                else textwrap.fill(text, 60)
            )
    typed = gap.join(blocks).replace("\n", "\n\n" if is_double_spaced else "\n")
    kept = " ".join(f"{speaker or ''} {text}" for _, speaker, text in story(typed))
    assert kept.split() == typed.split()


@settings(max_examples=40)
@given(SCENES)
def test_no_word_is_lost_from_fountain_or_xml(scenes):
    """The same story, with a label on each paragraph."""
    parts = []
    for number, scene in enumerate(scenes):
        parts.append(("Scene Heading", "stage_direction", f"INT. ROOM {number}"))
        for speaker, text in scene:
            parts += [("Character", "character", speaker)] if speaker else []
            parts.append(
                ("Dialogue", "dialogue", text) if speaker else ("Action", "scene_description", text)
            )
    files = {
        "a.fountain": "".join(text + "\n" * (1 + (x != "Character")) for x, _, text in parts),
        "a.fdx": "<FinalDraft>{}</FinalDraft>".format(
            "".join(
                f'<Paragraph Type="{x}"><Text>{text}</Text></Paragraph>' for x, _, text in parts
            )
        ),
        "a.xml": "<script><scene>{}</scene></script>".format(
            "".join(f"<{tag}>{text}</{tag}>" for _, tag, text in parts)
        ),
        "a.html": "".join(f"<p>{text}</p>\n" for _, _, text in parts),
    }
    for name, content in files.items():
        kept = " ".join(f"{speaker or ''} {text}" for _, speaker, text in story(content, name))
        assert kept.split() == " ".join(text for _, _, text in parts).split(), name


@given(st.lists(PROSE, min_size=1, max_size=8), st.integers(20, 200), st.booleans())
def test_a_summary_keeps_its_sentences_however_it_is_wrapped(sentences, width, is_wiki):
    text = " ".join(sentences)
    text = (
        text.replace("lamp", "[[Lantern|lamp]]").replace("rope", "rope{{cn}}") if is_wiki else text
    )
    units = read_summary(textwrap.fill(text, width).encode(), "summary.txt")
    assert " ".join(unit.text for unit in units) == " ".join(sentences)


@given(st.text('ab A.!?"(”)\n1…', max_size=60))
def test_splitting_sentences_loses_only_white_space(text):
    assert re.sub(r"\s", "", "".join(split_sentences(text))) == re.sub(r"\s", "", text)


@given(damaged([b"movie_id,scene_index,sentence_index,verdict\n" + b'"a",1,2,yes\n' * 9]))
def test_damaged_corrections_give_verdicts_or_problems(data):
    with contextlib.suppress(InputError):
        corrections, problems = read_corrections(data, "a.csv")
        assert all(x.ids and x.line not in problems for x in corrections)


REPEATED = [
    *FRAGMENTS, "A. ", "<a ", "(A ", "A  ", "a=", "<?a?>", "=a", "DAY ", "Aa ", "Mr.\n", "CAST\n",
    "{|}\n", "{{a|", '<ref name="', "[http://a ",
]  # fmt: skip


@pytest.mark.parametrize("fragment", REPEATED)
def test_no_repeated_fragment_takes_quadratic_time(fragment):
    """Quadratic work on 10,000 characters would take a second or more."""
    read_summary(b"[[Loads]] the wiki parser before the clock starts.", "a.txt")
    run = fragment * (10_000 // len(fragment))
    seconds = 0
    for text, readers in (
        (f"{run}x", (read, read_summary)),
        (f"INT. A{run}x\n\nMARA\nSo &#{run}x", (read, lambda data, _: read(data, "a.fountain"))),
        (f"[[A]]\n{run}x", (read_summary,)),
    ):
        seconds += sum(cpu_seconds(reader, text.encode(), "a.txt") for reader in readers)
    assert seconds < 0.9

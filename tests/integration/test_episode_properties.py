"""No crash, no word of speech lost, and time linear in size, for every reader of episodes."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from narrspark.errors import InputError
from narrspark.formats.episodes.names import Placing, place_files
from narrspark.formats.episodes.numbers import EpisodeNumber
from narrspark.formats.episodes.subtitles import read_subtitles
from narrspark.formats.episodes.transcripts import read_transcript
from narrspark.formats.limits import Limits
from tests.series_files import srt
from tests.timing import cpu_seconds

DEBRIS = [
    *"()[]{}<>\"*_#|:.,-♪l \t\n\u200e", "\n\n", "Mara", "OTTO", " opens it", "Cut to", "**", ">>",
    "00:01", " --> ", "\n0:01 --> 0:02\n", "<v Mara>", "</v>", "NOTE", "<tr><td>", "<td>",
    "&#", "99", "\\N", "Written by ", "www.", "SCENE 1", "INT. ",
    "\nDialogue: 0,0:00:01.00,0:00:02.00,,,0,0,0,,",
]  # fmt: skip
HEADS = ["", "WEBVTT\n\n", "1\n00:00:01,000 --> 00:00:02,000\n", "[Script Info]\n[Events]\n"]
WORDS = "river boat we row by the ripped synced written copyright sub lane Otto 7 café it's"

words = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=6)
sentences = st.builds(lambda own, end: f"We {' '.join(own)}{end}", words, st.sampled_from(".?!"))
talks = st.lists(
    st.tuples(st.sampled_from(["Mara", "Old Otto"]), sentences), min_size=4, max_size=8
)
debris = st.lists(st.sampled_from(DEBRIS), max_size=30).map("".join)


def transcript(text, name="1x01.txt"):
    return read_transcript(text.encode(), name, Limits())


def subtitles(text):
    return read_subtitles(text.encode(), "1x01.srt")


def words_of(texts):
    return re.findall(r"[\w']+", " ".join(texts).lower())


def assert_sound(moments, text):
    for moment in moments:
        assert moment.text.strip()
        assert 1 <= moment.line <= text.count("\n") + 1
        assert moment.start_ms is None or 0 <= moment.start_ms <= moment.end_ms


@given(debris, st.sampled_from(["1x01.txt", "1x01.md", "1x01.html"]))
def test_any_transcript_is_read_or_refused(text, name):
    with suppress(InputError):
        assert_sound(transcript(text, name), text)


@given(st.sampled_from(HEADS), debris)
def test_any_subtitles_are_read_or_refused(head, text):
    with suppress(InputError):
        assert_sound(subtitles(head + text), head + text)


NAME_PARTS = [
    *"SEx.-_ /[]()ab",
    "0",
    "1",
    "02",
    "5",
    "101",
    "2019",
    "Season ",
    "Ep",
    "Part ",
    "Mar",
]


@given(st.lists(st.lists(st.sampled_from(NAME_PARTS), max_size=10).map("".join), max_size=4))
def test_any_names_get_an_id_that_reads_back_or_a_reason(names):
    placed = place_files(names, guess=False)
    assert set(placed) == set(names)
    for placing in placed.values():
        if isinstance(placing, Placing):
            assert EpisodeNumber.from_id(str(placing.number)) == placing.number


@settings(max_examples=40)
@given(
    talks,
    st.sampled_from(["{}: {}\n", "**{}:** {}\n\n", "[00:10] {}: {}\n", "{}\n{}\n\n", "[{}] {}\n"]),
)
def test_a_transcript_loses_no_speech(talk, form):
    moments = transcript("".join(form.format(*turn) for turn in talk))
    assert words_of(m.text for m in moments if m.speaker) == words_of(text for _, text in talk)


@settings(max_examples=40)
@given(talks, st.sampled_from(["{1}", "- {1}", "{0}: {1}", "<v {0}>{1}", "[sighs]\n<i>{1}</i>"]))
def test_subtitles_lose_no_speech(talk, form):
    moments = subtitles(srt(*(form.format(*turn) for turn in talk)))
    assert words_of(moment.text for moment in moments) == words_of(text for _, text in talk)


def in_one_cue(text):
    return subtitles(srt(text))


def in_a_page(text):
    return transcript(text, "1x01.html")


@pytest.mark.parametrize("read", [transcript, in_a_page, in_one_cue])
def test_time_is_linear_in_size(read):
    pieces = [
        "(",
        "[a ",
        "<a ",
        "{",
        "*a ",
        "-",
        " ",
        "A ",
        "A: ",
        "1:1",
        "a (b) ",
        "<tr><td>a",
        "Ab\n",
    ]
    read("Mara: Warm up.")
    small, large = (sum(cpu_seconds(read, piece * n) for piece in pieces) for n in (200, 1600))
    assert large < 16 * small + 0.05


def test_time_is_linear_in_cues():
    small, large = (cpu_seconds(subtitles, srt(*["MARA: [sighs] row on"] * n)) for n in (200, 1600))
    assert large < 16 * small + 0.05

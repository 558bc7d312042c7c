import textwrap

import pytest

from narrspark.errors import InputError
from narrspark.formats.limits import Limits
from narrspark.formats.summaries import read_summary
from narrspark.text.sentences import split_sentences

SENTENCES = [
    "Mara keeps a lighthouse near St. Ives with Dr. Tom K. Reed Jr. and his dog.",
    'One night she shouts, "A boat!"',
    "They rescue two U.S. Navy sailors at 3 a.m. and row them home.",
    "The lamp goes out for good.",
]
PARAGRAPH = " ".join(SENTENCES)


def units(text):
    return [(unit.line, unit.text) for unit in read_summary(text.encode(), "summary.txt")]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(SENTENCES),
        "\r\n\r\n".join(SENTENCES),
        PARAGRAPH,
        f"{SENTENCES[0]} {SENTENCES[1]}\n\n{SENTENCES[2]}  {SENTENCES[3]}\n",
        f"{SENTENCES[0]} {SENTENCES[1]}\n{SENTENCES[2]}\n{SENTENCES[3]}\n",
        textwrap.fill(PARAGRAPH, 40),
        textwrap.fill(PARAGRAPH, 40).replace("\n", "\n\n"),
        "Plot\n" + textwrap.fill(PARAGRAPH, 72),
        f"== Plot ==\n{PARAGRAPH}",
        f"Plot[edit]\n\n{PARAGRAPH}",
        f"Plot summary: {PARAGRAPH}",
        f"<h2>Plot</h2><p>{PARAGRAPH}</p>",
        "\n".join(f"{number}. {text}" for number, text in enumerate(SENTENCES, 1)),
        PARAGRAPH.replace("dog.", "dog.[1][note 2]").replace("home.", "home[citation needed]."),
        PARAGRAPH.replace("Mara", "Mara (Ann B. Cole)").replace(
            "dog", "dog (voiced by Rex van Dam)"
        ),
    ],
)
def test_every_way_of_writing_gives_the_same_sentences(text):
    assert [text for _, text in units(text)] == SENTENCES


def test_lines_stay_units_even_if_one_holds_two_sentences():
    lines = [*SENTENCES, "Dawn comes. Gulls cry."]
    assert units("\n".join(lines)) == list(enumerate(lines, 1))


def test_lines_without_full_stops_stay_units():
    assert len(units("Mara lights the lamp\nTom sees a boat\nThey row out")) == 3


def test_wrapped_sentences_know_the_line_that_they_start_on():
    assert units("Plot\n\nMara lights\nthe lamp. Tom\nsleeps.\nDawn comes.") == [
        (3, "Mara lights the lamp."),
        (4, "Tom sleeps."),
        (6, "Dawn comes."),
    ]


def test_asides_that_are_not_actors_stay():
    text = "Mara (his aunt) joins the coast guard (RNLI) in her home town (Port Isaac)."
    assert units(text) == [(1, text)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"Plot\n", "empty"), (b"%PDF-1.4", "PDF"), (b"A b. " * 30, "too long")],
)
def test_unusable_summaries(data, cause):
    with pytest.raises(InputError, match=cause):
        read_summary(data, "summary.txt", Limits(max_summary_characters=100))


@pytest.mark.parametrize(
    "sentences",
    [
        ["He moves to the U.S.", "Then he sails."],
        ["Wait... what?", "No!", "So did I.", "Mara left."],
        ["She sees cell No. 4 (empty. Cold) at last.", "“Go,” he says."],
        ["It costs $3.50.", "12 men pay."],
    ],
)
def test_sentence_boundaries(sentences):
    assert split_sentences(" ".join(sentences)) == sentences

"""Episodes that cut between threads, with summaries that tell them plot by plot."""

from dataclasses import replace

import numpy as np

from narrspark.alignment.story import read_story
from narrspark.alignment.threads import thread_terms
from narrspark.formats.episodes.opening import announced_recap_lines
from narrspark.records import Element, Scene
from tests.unit.harbour import film
from tests.unit.test_aligning import aligned, linked

THREADS = {
    ("Ada", "Ben"): [
        "the stolen ledger",
        "the stolen ledger",
        "a ferry ticket",
        "the lighthouse",
        "rain",
    ],
    ("Cleo", "Dov"): [
        "a burnt cake",
        "the wedding ring",
        "the wedding ring",
        "a divorce lawyer",
        "tea",
    ],
    ("Edda", "Finn"): ["a lame horse", "the vet's bill", "an auction", "an empty stable", "supper"],
}
SUMMARY = [
    "In town Ada asks Ben about the stolen ledger.",
    "Then Ben buys Ada a ferry ticket to the lighthouse.",
    "At home Cleo serves Dov a burnt cake.",
    "Later Dov and Cleo quarrel over the wedding ring.",
    "So Cleo tells Dov of a divorce lawyer.",
    "Meanwhile Edda shows Finn a lame horse.",
    "In the end Finn and Edda stand in an empty stable.",
]


def talk(cast, subject):
    lines = [f"Listen, {cast[1]}, what of {subject}?", f"Never mind {subject}, {cast[0]}."]
    said = (Element("dialogue", n.upper(), text, 1, 1) for n, text in zip(cast, lines, strict=True))
    return Scene(None, 1, 1, tuple(said))


CUT_BETWEEN = [talk(cast, own[turn]) for turn in range(5) for cast, own in THREADS.items()]
ONE_BY_ONE = [talk(cast, subject) for cast, own in THREADS.items() for subject in own]
SERIAL = replace(film(CUT_BETWEEN, SUMMARY), kind="episode")


def test_only_an_episode_that_cuts_between_threads_is_a_serial():
    assert read_story(SERIAL).kind == "serial"
    assert read_story(replace(SERIAL, kind="film")).kind == "film"
    assert read_story(replace(SERIAL, scenes=tuple(ONE_BY_ONE))).kind != "serial"


def test_a_sentence_spans_the_scenes_of_its_thread():
    links = linked(aligned(SERIAL))
    assert [scene for scene, sentence in links if sentence == 0] == [0, 3]
    assert [scene for scene, sentence in links if sentence == 3] == [4, 7]
    assert {(1, 2), (10, 4), (2, 5), (11, 6)} <= set(links)


def test_an_episodes_own_previously_on_draws_no_link():
    def with_opening(first_words):
        quotes = [first_words, "Ada, the stolen ledger is in town.", "Ben asks about the ledger."]
        said = (Element("dialogue", "ADA", text, line, line) for line, text in enumerate(quotes, 2))
        rest = [replace(scene, elements=scene.elements * 3) for scene in ONE_BY_ONE[2:]]
        scenes = Scene(None, 2, 4, tuple(said)), *rest
        return {scene for scene, _ in linked(aligned(replace(SERIAL, scenes=scenes)))}

    assert 0 in with_opening("Good morning.")
    assert with_opening("Previously on Low Tide...") == with_opening("Good morning.") - {0}


def test_a_recap_runs_on_through_its_cuts():
    def scene(line, text, sentences=1):
        return Scene(None, line, line, (Element("dialogue", "ADA", text, line, line),) * sentences)

    cuts = [scene(line, "It is gone.") for line in (2, 3, 4)]
    scenes = [scene(1, "Previously on Low Tide..."), *cuts, scene(5, "Good morning.", 9)]
    assert announced_recap_lines(scenes) == range(1, 5)
    assert not announced_recap_lines(scenes[1:])


def test_order_counts_only_within_a_thread():
    story, chances = read_story(SERIAL), np.zeros((15, 2))
    chances[6, 0] = 1
    terms = thread_terms(story.kinship, story.scenes, chances)
    assert np.flatnonzero(terms["thread_disorder"][:, 1]).tolist() == [0, 3]
    assert terms["thread_previous"][:, 0].argmax() == 9
    assert terms["thread_following"][:, 0].argmax() == 3

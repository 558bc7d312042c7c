"""The cases of scripts and summaries in the test data, with the readings that its README gives."""

import pytest

from narrspark.formats.summaries import read_summary
from tests.screenplays import read, story


@pytest.fixture(scope="module")
def case(data):
    return lambda name: (data / "cases" / name).read_bytes()


@pytest.fixture(scope="module")
def film(case):
    return story(case("summary-hard-wrapped/script.txt"))


@pytest.mark.parametrize(
    "name",
    [
        "script-front-matter/script.txt",
        "script-mixed-case-cues/script.txt",
        "script-pdf-spacing/tight-words.pdf",
        "script-pdf-spacing/wide-letters.pdf",
    ],
)
def test_each_is_the_same_film(case, film, name):
    found = [(kind, who and who.upper().split()[0], text) for kind, who, text in story(case(name))]
    assert len(found) == 12
    assert found == film


def test_bare_sluglines(case):
    scenes = read(case("script-bare-sluglines/script.txt")).scenes
    assert [scene.setting for scene in scenes] == ["INT", None, "EXT", None, "INT", None]
    assert all(scene.heading and len(scene.characters) == 2 for scene in scenes)


def test_chinese_gets_a_warning(case):
    assert "English" in read(case("script-chinese-headings/script.txt")).warnings[-1]


def test_summaries(case):
    split, wiki, wrapped = (
        [unit.text for unit in read_summary(case(f"summary-{name}/summary.txt"), name)]
        for name in ("split-after-title", "wikipedia", "hard-wrapped")
    )
    assert " ".join(split).split() == case("summary-split-after-title/summary.txt").decode().split()
    assert len(split) == 6
    assert wiki == split
    assert [text.split()[-1] for text in wrapped] == ["car.", "Bellevue.", "him.", "Easter."]


def test_a_synopsis_page_is_no_scene_and_bare_sluglines_count(data):
    alien, fargo = (
        read((data / f"films/corpus/{name}_(film)/script.txt").read_bytes())
        for name in ("Alien", "Fargo")
    )
    assert alien.scenes[0].text.startswith("FADE IN")
    assert len(fargo.scenes) > 80


@pytest.mark.parametrize("name", ["Reservoir_Dogs", "Tin_Cup", "Bonnie_and_Clyde_(film)"])
def test_no_sentence_ends_in_an_abbreviation(data, name):
    units = read_summary((data / f"films/corpus/{name}/summary.txt").read_bytes(), name)
    assert [unit.text for unit in units if unit.text.endswith(("Mr.", "S.", "C.W."))] == []

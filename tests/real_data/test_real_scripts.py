import json
import re

import pytest

from benchmarks.line_scores import line_f1
from narrspark.errors import InputError
from narrspark.formats.limits import Limits
from narrspark.formats.summaries import read_summary
from narrspark.sources.films import find_films, load_film
from tests.screenplays import elements, read

SETTING = re.compile(r"INT|EXT")
MARKUP_OR_CODE = re.compile(
    r"</?(?:b|pre|script|html|div|img)\b|<!--|-->$|&(?:amp|lt|gt|nbsp);|top\.location|\bvar \w+ ="
    r"|document\.write|function ?\(|google_ad|font-family|IMSDb",
    re.MULTILINE,
)


def read_file(path):
    return read(path.read_bytes(), path.name)


def load_films(folder):
    sources, rejections = find_films([str(folder)], limits=Limits())
    assert rejections == []
    return {source.movie_id: load_film(source, Limits()) for source in sources}


def test_line_f1(data):
    labels = sorted(data.glob("formats/line_labels/*.json"))
    assert len(labels) == 20
    scores = line_f1((read_file(x.with_suffix(".txt")), json.loads(x.read_text())) for x in labels)
    assert min(scores.values()) >= 0.99, scores


def test_gold_films_have_the_counts_that_their_labels_use(data):
    films = load_films(data / "films/gold")
    assert len(films) == 10
    for name, film in films.items():
        gold = json.loads((data / f"labels/gold/{name}.json").read_text())
        counts = gold["num_scenes"], gold["num_summary_sentences"]
        assert (len(film.scenes), len(film.sentences)) == counts, name
        assert film.warnings == film.left_out, name


def test_the_corpus_is_read_cleanly(data):
    """A sixth of it. benchmarks/bench_reading.py reads it all."""
    sources, rejections = find_films([str(data / "films/corpus")], limits=Limits())
    assert (len(sources), rejections) == (120, [])
    for source in sources[::6]:
        scenes = load_film(source, Limits()).scenes
        assert len(scenes) >= 15, source.movie_id
        assert not MARKUP_OR_CODE.search("\n".join(x.text for x in scenes)), source.movie_id


@pytest.mark.parametrize(
    ("name", "standard", "forced"),
    [("Big-Fish", 192, 0), ("Brick-and-Steel", 6, 2), ("The-Last-Birthday-Card", 25, 23)],
)
def test_one_script_in_three_formats(data, name, standard, forced):
    scripts = [
        read_file(data / f"formats/same_script/{name}.{x}") for x in ("fountain", "fdx", "pdf")
    ]
    fountain, fdx, pdf = ([x.heading for x in script.scenes if x.heading] for script in scripts)
    assert fountain == fdx
    assert list(filter(SETTING.match, fountain)) == list(filter(SETTING.match, pdf))
    assert set(pdf) <= set(fountain)
    assert (len(list(filter(SETTING.match, pdf))), len(fountain)) == (standard, standard + forced)
    speakers = [[x.speaker for x in elements(script) if x.speaker] for script in scripts]
    assert speakers[0] == speakers[1] == speakers[2]


def test_an_imsdb_page(data):
    script = read_file(data / "formats/imsdb_html/Joker.html")
    assert len(script.scenes) > 100
    assert script.warnings == ()
    assert not MARKUP_OR_CODE.search("\n".join(scene.text for scene in script.scenes))


def test_other_parsers_samples_agree_across_formats_or_are_refused(data):
    folders = ("afterwriting", "fountain_reference_tests", "screenplain_tests", "screenplay_tools")
    texts, refused = {}, {}
    for path in (x for name in folders for x in (data / "formats" / name).glob("*.*")):
        try:
            texts[path] = "\n".join(scene.text for scene in read_file(path).scenes)
        except InputError as error:
            refused[path.name] = error.reason[:15]
    # Two hold only an outline. Two draw Chinese and Japanese with fonts that map to no letters.
    assert refused == {
        "SectionHeaders.fountain": "the script is e",
        "Synopses.fountain": "the script is e",
        "jp.pdf": "the PDF's fonts",
        "sc.pdf": "the PDF's fonts",
    }
    # One PDF lacks its source's non-Latin letters; the other wraps a cue over six lines.
    lossy = {"extended-characters.pdf", "client.pdf"}
    for path, text in texts.items():
        if path.suffix != ".fountain" and path.name not in lossy:
            assert text.split() == texts[path.with_suffix(".fountain")].split(), path.name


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

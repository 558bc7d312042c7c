import pytest

from narrspark.errors import InputError
from narrspark.formats.corrections import Correction, read_corrections
from narrspark.output.cells import inert

HEADER = "movie_id,scene_index,sentence_index,verdict\n"
CLEAN = f"{HEADER}Amélie,3,0,yes\n007,12,4,no\n"


def read(text, encoding="utf-8"):
    return read_corrections(text.encode(encoding), "fixes.csv")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        ("sep=;\r\n" + CLEAN.replace(",", ";").replace("3;", "3,0;"), "cp1252"),
        ("My verdicts\nVerdict\n,,,\n" + CLEAN.replace("\n", "\n\n"), "utf-8"),
        (CLEAN.replace(HEADER, "Movie ID, Scene Index, Sentence-Index, VERDICT\n"), "utf-8"),
        (CLEAN.replace("yes", " TRUE ").replace("no", "N").replace("12", "12.0"), "utf-8"),
        (CLEAN.replace("\n", ',"a, note"\n').replace("é", "e\u0301") + "lamp,1,1,,\n", "utf-8"),
        (CLEAN + HEADER, "utf-8"),
    ],
)
def test_every_way_of_saving_gives_the_same_verdicts(text, encoding):
    corrections, problems = read(text, encoding)
    assert [(x.ids, x.scene_index, x.sentence_index, x.verdict) for x in corrections] == [
        ({"movie_id": "Amélie"}, 3, 0, "yes"),
        ({"movie_id": "007"}, 12, 4, "no"),
    ]
    assert not problems


def test_films_and_episodes_in_one_file():
    text = f"series_id,episode_id,{HEADER},,{inert('-30-')},1,2,no\nHarbour,s01e02,,0,0,y\n"
    assert read(text)[0] == [
        Correction(2, {"movie_id": "-30-"}, 1, 2, "no"),
        Correction(3, {"series_id": "Harbour", "episode_id": "S01E02"}, 0, 0, "yes"),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,1,1,maybe", "the verdict 'maybe'"),
        ("a,-1,1,no", "the scene_index '-1'"),
        ("a,1,1.000,no", "the sentence_index '1.000'"),
        (",1,1,no", "either a movie_id"),
        ("Tide, Part 2,1,1,no", "more cells than the header"),
    ],
)
def test_a_bad_row_costs_only_itself(row, cause):
    corrections, problems = read(f"{CLEAN}{row}\n")
    assert (len(corrections), list(problems)) == (2, [4])
    assert cause in problems[4]


def test_a_pair_with_both_verdicts_gets_neither():
    corrections, problems = read(f"{CLEAN}007,12,4,yes\n")
    assert ([x.line for x in corrections], list(problems)) == ([2], [3, 4])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("verdict", "ok"), "no column verdict"),
        (CLEAN.replace("movie", "series"), "no column episode_id"),
        ("", "no header"),
    ],
)
def test_a_missing_column_is_named(text, cause):
    with pytest.raises(InputError, match=f"fixes.csv: {cause}"):
        read(text)

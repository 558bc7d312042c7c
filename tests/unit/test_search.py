"""Search, with stand-in models that know three topics, each in its own order."""

import json

import numpy as np
import pytest

from narrspark.cli.main import main
from narrspark.encoders.settings import EncoderSettings
from narrspark.errors import NarrsparkError
from narrspark.records import Entity
from narrspark.retrieval import meaning
from narrspark.retrieval.ranking import search
from narrspark.retrieval.wording import term_counts
from narrspark.text.tokens import stems, words
from narrspark.warehouse.reader import open_warehouse
from tests.stories import embedding_rows, film, lighthouse, merged
from tests.warehouses import write_warehouse

TOPICS = [{"romance", "kiss", "wed"}, {"blaze", "fire"}, {"ocean", "boat"}]
DEFAULT, OTHER, MISSING = (
    EncoderSettings(),
    *(EncoderSettings(model=m) for m in ("other", "gone")),
)


def topic_vectors(texts, encoder):
    rows = [[*(len(topic & set(words(text))) for topic in TOPICS), 0.3] for text in texts]
    vectors = np.array(rows, np.float32).reshape(-1, 4)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors[:, ::-1] if encoder == OTHER else vectors


@pytest.fixture(autouse=True)
def encoded(monkeypatch):
    """Every text that search encodes."""
    seen = []

    def encode(texts, encoder):
        if encoder == MISSING:
            raise NarrsparkError("no such model")
        seen.extend(texts)
        return topic_vectors(texts, encoder)

    monkeypatch.setattr(meaning, "encode", encode)
    return seen


def embedded(rows, encoder=DEFAULT):
    units = rows["summary_sentences"] + rows["scenes"]
    vectors = topic_vectors([unit["text"] for unit in units], encoder)
    indexes = [unit.get("scene_index") for unit in units]
    return rows | embedding_rows(units[0]["movie_id"], encoder, indexes, vectors)


def drama(movie_id, action, filler=1):
    return film(movie_id, [*["EXT. PORT\nA boat."] * filler, f"INT. HALL\n{action}"], ["So."])


def found(tmp_path, parts, text, **options):
    hits = search(open_warehouse(write_warehouse(tmp_path, merged(*parts))), text, **options)
    return [(hit.movie_id, hit.scene_index) for hit in hits]


def test_stored_vectors_find_a_scene_that_shares_no_word(tmp_path, encoded):
    films = [embedded(drama("A", "A fire.")), embedded(drama("B", "They kiss."))]
    assert found(tmp_path, films, "romance", limit=1) == [("B", 1)]
    assert encoded == ["romance"]


def test_scenes_are_found_through_their_sentences_by_confidence(tmp_path):
    scenes = ["INT. A\nHm.", "INT. B\nRings.", "INT. C\nRice."]
    rows = film("A", scenes, ["So.", "They wed."], [(1, 1, 0.4, ""), (2, 1, 0.9, "")])
    assert found(tmp_path, [embedded(rows)], "romance") == [("A", 2), ("A", 1), ("A", 0)]


def test_films_of_another_model_or_none_rank_on_one_scale(tmp_path):
    films = [
        embedded(drama("Lead 1", "A kiss, a fire, a boat.")),
        embedded(drama("Lead 2", "A fire.")),
        embedded(drama("Other", "They kiss.", filler=300), OTHER),
        drama("Bare", "A kiss by the fire."),
    ]
    assert found(tmp_path, films, "romance", limit=3) == [
        ("Other", 300),
        ("Bare", 1),
        ("Lead 1", 1),
    ]


def test_many_scenes_without_vectors_are_shortlisted_by_words(tmp_path, encoded, caplog):
    assert found(tmp_path, [drama("A", "Kissing.", filler=300)], "a kiss") == [("A", 300)]
    query, passage = encoded
    assert (query, words(passage)[-1]) == ("a kiss", "kissing")
    assert "only by shared words" in caplog.text


def test_vectors_that_cannot_be_used_are_passed_over(tmp_path, caplog):
    newer_draft = embedded(drama("Draft", "A fire.", filler=5))["embeddings"]
    films = [
        drama("Draft", "They kiss.") | {"embeddings": newer_draft},
        {"embeddings": embedded(drama("Not aligned yet", "They kiss."))["embeddings"]},
        embedded(drama("Lost", "They wed."), MISSING),
    ]
    assert found(tmp_path, films, "romance", limit=2) == [("Draft", 1), ("Lost", 1)]
    assert "Searching without gone" in caplog.text


def test_with_no_model_at_all_words_still_work(tmp_path, monkeypatch):
    monkeypatch.setattr(meaning.Query, "vector", lambda *_: None)
    assert found(tmp_path, [lighthouse()], "kettles") == [("Lighthouse", 1)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"films": ["the keeper"]}, {("B", 0), ("B", 1), ("B", 2)}),
        ({"character": "ben"}, {("A", 1), ("B", 1)}),
        ({"character": "Ada Marsh"}, {("A", 2)}),
        ({"character": "Ada", "films": ["B"]}, {("B", 2)}),
    ],
)
def test_filters_for_film_and_character(tmp_path, options, expected):
    ada = Entity("e0", "Ada Marsh", ("ADA",))
    films = [lighthouse("A", entities=[ada]), lighthouse("B", title="The Keeper")]
    assert set(found(tmp_path, map(embedded, films), "night", **options)) == expected


def test_term_counts_agree_with_stemming_every_word():
    texts = ["DYING, he dies--happily.", "", "Zoë's café\nskies; happy", "千尋の川", "undying"]
    terms = sorted(set(stems(" ".join(texts))))
    counts, _ = term_counts(texts, terms)
    assert counts.tolist() == [[stems(text).count(term) for term in terms] for text in texts]


def test_the_command_prints_hits_for_people_and_for_programs(tmp_path, capsys):
    write_warehouse(tmp_path, embedded(lighthouse("Light\x1b[2Jhouse")), "delta")
    command = ["search", str(tmp_path), "ocean", "--limit", "1"]
    assert main(command) == 0
    assert "Light [2Jhouse, scene 0, lines 1-2  EXT. ROCK - DAY" in capsys.readouterr().out
    assert main([*command, "--output", "jsonl"]) == 0
    hit = json.loads(capsys.readouterr().out)
    assert (hit["scene_index"], hit["sentences"]) == (0, ["Ada arrives."])
    assert "A boat lands." in hit["excerpt"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([" "], 2, "some text"),
        (["x", "--limit", "0"], 2, "at least 1"),
        (["x", "--film", "Nope"], 1, "no film is called 'Nope'"),
        (["x", "--character", "Zed"], 1, "no one called 'Zed'"),
    ],
)
def test_a_search_that_cannot_be_run_says_why(tmp_path, capsys, arguments, status, message):
    write_warehouse(tmp_path, lighthouse())
    assert main(["search", str(tmp_path), *arguments]) == status
    assert message in capsys.readouterr().err

import json

import pytest
from sklearn.metrics import precision_recall_fscore_support

from narrspark.cli.main import main
from narrspark.errors import InputError
from narrspark.evaluation.link_scores import score_links, tally
from narrspark.evaluation.links import Gold, as_gold, read_labels
from tests.warehouses import write_warehouse

LABELS = {
    "scene": {"scene0": ["sent0"], "scene1": [], "scene3": ["sent1", "sent2"]},
    "num_scenes": 4,
    "num_summary_sentences": 3,
}
PREDICTED = [(0, 0), (2, 1), (3, 2), (1, 1)]


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold").mkdir()
    (tmp_path / "gold/Reef.json").write_text(json.dumps(LABELS))
    return tmp_path / "gold"


@pytest.fixture
def evaluate(tmp_path, gold, capsys):
    def run(movie_ids, *flags, scenes=4):
        rows = {
            "movies": [
                {"movie_id": name, "scene_count": scenes, "sentence_count": 3} for name in movie_ids
            ],
            "alignments": [
                {"movie_id": movie_ids[0], "scene_index": i, "sentence_index": j}
                for i, j in PREDICTED
            ],
        }
        if not (tmp_path / "wh").exists():
            write_warehouse(tmp_path / "wh", rows)
        status = main(["evaluate", str(tmp_path / "wh"), "--gold", str(gold), *flags])
        return status, *capsys.readouterr()

    return run


def test_scores_equal_scikit_learns(gold):
    labels = read_labels(gold / "Reef.json")["Reef"]
    assert labels == Gold(frozenset({(0, 0), (3, 1), (3, 2)}), 4, 3)
    cells = [(i, j) for i in range(4) for j in range(3)]
    columns = [c in labels.links for c in cells], [c in PREDICTED for c in cells]
    s = score_links([tally(set(PREDICTED), labels)])
    for average, ours in (
        ("binary", (s.link_precision, s.link_recall, s.link_f1)),
        ("macro", (s.paper_precision, s.paper_recall, s.paper_f1)),
    ):
        assert ours == pytest.approx(precision_recall_fscore_support(*columns, average=average)[:3])


def test_a_label_file_may_name_its_film(gold):
    (gold / "other.json").write_text(json.dumps(LABELS | {"movie_id": "drafts/Reef: Two"}))
    assert list(read_labels(gold)) == ["Reef", "drafts/Reef: Two"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"scene": {}}',
        json.dumps(LABELS | {"scene": {"first": ["sent0"]}}),
        json.dumps(LABELS | {"scene": {"scene0": [1]}}),
    ],
)
def test_bad_labels_are_named(gold, text):
    (gold / "Bad.json").write_text(text)
    with pytest.raises(InputError, match=r"Bad\.json: not AligNarr labels"):
        read_labels(gold)


def test_the_table_puts_link_scores_first(evaluate):
    status, out, err = evaluate(["Reef", "Unlabelled"])
    header, reef, overall = (line.split() for line in out.splitlines())
    assert (status, err) == (0, "")
    assert header[:4] == ["film", "link_f1", "link_precision", "link_recall"]
    assert reef[:4] == ["Reef", "0.571", "0.500", "0.667"]
    assert overall == ["overall", *reef[1:]]


def test_a_missing_film_lowers_the_score_and_a_wrong_size_is_reported(evaluate, gold):
    (gold / "Lost.json").write_text(json.dumps(LABELS))
    _, out, err = evaluate(["Reef"], "--output", "json", scenes=5)
    assert json.loads(out)["overall"]["link_recall"] == pytest.approx(2 / 6)
    assert "Lost is not in the warehouse" in err
    assert "Reef has 5 scenes" in err


def test_a_lone_collection_is_found(evaluate):
    assert list(json.loads(evaluate(["a/Reef"], "--output", "json")[1])["films"]) == ["a/Reef"]


def test_two_collections_need_a_choice(evaluate):
    films = ["a/Reef", "b/Reef"]
    status, _, err = evaluate(films)
    assert status == 1
    assert "--collection" in err
    for collection, links in (("a", 4), ("b", 0)):
        out = evaluate(films, "--collection", collection, "--output", "json")[1]
        assert json.loads(out)["overall"]["links"] == links


def test_labels_of_other_films_are_an_error(evaluate):
    status, _, err = evaluate(["Fog"])
    assert status == 1
    assert "none of the labelled films" in err


SPANS = [
    {"sentence": "Ada lands on the rock.", "sure": [[1, 10]], "maybe": [[11, 20]]},
    {"sentence": "The lamp fails, and a ship nears.", "sure": [[11, 20], [21, 22]], "maybe": []},
]


def test_spans_fit_scenes_and_sentences_however_they_are_cut(tmp_path):
    (tmp_path / "Rock.json").write_text(json.dumps(SPANS), "utf-16")
    scenes = [(1, 4), (5, 10), (11, 24), (25, 40)]
    sentences = ["Ada lands on the rock.", "The lamp fails,", "and a ship nears.", "Years pass."]
    gold = as_gold(read_labels(tmp_path)["Rock"], scenes, sentences)
    assert gold.links == {(0, 0), (1, 0), (2, 1), (2, 2)}
    scores = score_links([tally({(0, 0), (1, 0), (2, 0), (0, 3)}, gold)])
    assert (scores.link_precision, scores.link_recall) == pytest.approx((2 / 4, 1 / 3))


@pytest.mark.parametrize("row", [{"sure": []}, {"sentence": "A.", "sure": [[9, 3]]}, "text"])
def test_bad_spans_are_named(gold, row):
    (gold / "Bad.json").write_text(json.dumps([row]))
    with pytest.raises(InputError, match=r"Bad\.json: not line-span labels"):
        read_labels(gold)


def test_episodes_are_scored_and_two_series_need_a_choice(tmp_path, capsys):
    (tmp_path / "S01E01.json").write_text(json.dumps(SPANS))
    ids = [{"series_id": name, "episode_id": "S01E01"} for name in ("rock", "sand")]
    scenes = [{"scene_index": i, "start_line": 10 * i + 1, "end_line": 10 * i + 10} for i in (0, 1)]
    sentences = [{"sentence_index": j, "text": row["sentence"]} for j, row in enumerate(SPANS)]
    rows = {
        "episodes": [each | {"position": 0} for each in ids],
        "episode_scenes": [each | row for each in ids for row in scenes],
        "episode_sentences": [each | row for each in ids for row in sentences],
        "episode_alignments": [ids[0] | {"scene_index": 1, "sentence_index": 1}],
    }
    write_warehouse(tmp_path / "wh", rows)
    command = ["evaluate", str(tmp_path / "wh"), "--gold", str(tmp_path), "--output", "json"]
    assert main(command) == 1
    assert "--series" in capsys.readouterr().err
    assert main([*command, "--series", "rock"]) == 0
    scores = json.loads(capsys.readouterr().out)["films"]["rock/S01E01"]
    assert (scores["link_precision"], scores["link_recall"]) == pytest.approx((1, 1 / 3))


@pytest.mark.parametrize(
    ("output", "expected"), [("table", ["moment_recall", "0.250"]), ("json", ['"moment_recall":'])]
)
def test_recap_labels_go_to_the_recap_scorer(evaluate, monkeypatch, output, expected):
    asked = []

    def scorer(snapshot, path, series):
        asked.append((path, series))
        return {"moment_recall": 0.25, "recaps": 3}

    monkeypatch.setattr("narrspark.evaluation.recaps.evaluate_recaps", scorer)
    flags = ("--gold", "tides.jsonl", "--series", "tides", "--output", output)
    status, out, _ = evaluate(["Reef"], *flags)
    assert (status, asked) == (0, [("tides.jsonl", "tides")])
    assert out.splitlines()[1].split()[: len(expected)] == expected

import csv
import io
import json

import pytest

from tests.warehouses import results, write_warehouse

HOSTILE = '=SUM(A1) [bold]"x"[/bold] ${env:HOME} \x1b[2J'
ROWS = {
    "summary_sentences": [
        {"movie_id": "m", "sentence_index": 0, "line": 1, "text": HOSTILE},
        {"movie_id": "m", "sentence_index": 1, "line": 2, "text": "Unlinked."},
    ],
    "scenes": [
        {"movie_id": "m", "scene_index": 0, "text": "zero", "characters": ["ANN", "BO"]},
        {"movie_id": "m", "scene_index": 1, "text": "one", "characters": ["BO"]},
    ],
    "alignments": [{"movie_id": "m", "scene_index": 1, "sentence_index": 0, "confidence": 0.9}],
}


@pytest.fixture
def warehouse(tmp_path):
    return write_warehouse(tmp_path / "wh", ROWS)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT sentence, scene FROM aligned_pairs", [[HOSTILE, "one"]]),
        ("SELECT text FROM unlinked_sentences", [["Unlinked."]]),
        ("SELECT scene_index, sentence_count FROM Salient_Scenes", [[1, 1]]),
        ("SELECT scene_index FROM character_scenes WHERE character = 'BO' ORDER BY 1", [[0], [1]]),
        ("SELECT NULL, 1.5, characters FROM scenes WHERE scene_index = 1", [[None, 1.5, ["BO"]]]),
        ("SELECT count(*) FROM recaps", [[0]]),
    ],
)
def test_views(cli, warehouse, query, expected):
    out = cli("sql", warehouse, query, "--output", "jsonl")[1]
    assert [list(json.loads(line).values()) for line in out.splitlines()] == expected


def test_users_text_stays_text(cli, warehouse):
    query = "SELECT text, -1 AS n FROM summary_sentences WHERE line = 1"
    as_csv = cli("sql", warehouse, query, "--output", "csv")[1]
    assert list(csv.reader(io.StringIO(as_csv))) == [["text", "n"], [f"'{HOSTILE}", "-1"]]
    as_table = cli("sql", warehouse, query)[1]
    assert '[bold]"x"[/bold] ${env:HOME}' in as_table
    assert "\x1b" not in as_table


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT txt FROM scenes", "`text`"),
        ("SELECT * FROM scene", "The views are movies, scenes"),
        ("SELEKT 1", "Syntax error"),
        ("SELECT 1 / scene_index FROM scenes", "DIVIDE_BY_ZERO"),
    ],
)
def test_a_bad_query_gets_one_line(cli, warehouse, query, message):
    status, out, err = cli("sql", warehouse, query)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err


@pytest.mark.parametrize("table_format", ["parquet", "delta"])
def test_views_are_read_only(cli, tmp_path, table_format):
    warehouse = write_warehouse(tmp_path / "wh", ROWS, table_format)
    before = results(warehouse)
    for query in ("DELETE FROM scenes", "INSERT OVERWRITE entities VALUES ('m', 'e', 'n', NULL)"):
        assert cli("sql", warehouse, query)[0] == 1
    assert results(warehouse) == before


def test_the_prompt_reads_statements_and_outlives_a_bad_one(cli, warehouse, monkeypatch):
    typed = "SELECT ';'\n AS a; -- it's a comment\nSELECT nothing;\nSELECT 2 AS b; SELECT 3 AS c"
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    status, out, err = cli("sql", warehouse, "--output", "jsonl")
    assert [json.loads(line) for line in out.splitlines()] == [{"a": ";"}, {"b": 2}, {"c": 3}]
    assert status == 1
    assert "`nothing`" in err

"""What a row of `export pairs` says beyond its two texts, and the requests for a model."""

import json
import random
import string

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from narrspark.evaluation.links import read_labels
from narrspark.llm.links import link_requests
from narrspark.llm.settings import LlmSettings
from narrspark.warehouse.tables import film_owner
from tests.exports import export, read_rows
from tests.stories import film, lighthouse, merged
from tests.timed_stories import timed_episode
from tests.warehouses import write_warehouse

WRONG_DRAFT = "the script may be another draft"


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    unsummarised = film("Bare", ["INT. A\nNothing."], [])
    rows = merged(lighthouse(warnings=[WRONG_DRAFT]), unsummarised, timed_episode())
    return write_warehouse(tmp_path_factory.mktemp("wh"), rows)


def pairs(warehouse, *options):
    out = warehouse.parent / f"{warehouse.name}.jsonl"
    assert export(warehouse, "pairs", out, *options) == 0
    return read_rows(out)


def test_evidence_has_offsets_and_lines(warehouse):
    rows = pairs(warehouse, "--film", "Lighthouse")
    assert [r["scene_text"][r["evidence_start"] : r["evidence_end"]] for r in rows] == [
        "A boat lands.",
        "BEN: The lamp has failed.",
        "A ship turns away.",
    ]
    lines = [(row["evidence_start_line"], row["evidence_end_line"]) for row in rows]
    assert lines == [(2, 2), (13, 13), (23, 23)]


def test_episodes_follow_films_with_their_times(warehouse):
    rows = pairs(warehouse)
    assert [row["movie_id"] for row in rows] == [*["Lighthouse"] * 3, None, None, None]
    assert (
        pairs(warehouse, "--series", "orchard")
        == pairs(warehouse, "--episode", "s01e01")
        == rows[3:]
    )
    assert [
        (r["episode_id"], r["start_ms"], r["end_ms"], r["time_estimated"]) for r in rows[3:]
    ] == [
        ("S01E01", 12_000, 13_000, True),
        ("S01E01", 2_000, 3_000, False),
        ("S01E01", None, None, None),
    ]
    assert rows[3]["source"] == "correction"
    assert {row["split"] for row in pairs(warehouse, "--splits", "8,1,1")} == {"train"}


def test_warnings_and_the_match_score_reach_every_export(warehouse, tmp_path, capsys):
    export(warehouse, "salience", tmp_path / "salience.jsonl")
    export(warehouse, "alignarr", tmp_path / "gold")
    [salience] = read_rows(tmp_path / "salience.jsonl")
    labels = json.loads((tmp_path / "gold/Lighthouse.json").read_text())
    for row in (salience, labels, pairs(warehouse, "--no-text")[0]):
        assert (row["match_score"], row["warnings"]) == (0.9, [WRONG_DRAFT])
    assert capsys.readouterr().err.count(f"Lighthouse: {WRONG_DRAFT}") == 3
    assert list(read_labels(tmp_path / "gold")) == ["Lighthouse"]


def test_csv_starts_with_a_byte_order_mark_and_holds_lists_as_json(warehouse, tmp_path):
    export(warehouse, "pairs", tmp_path / "pairs.csv")
    assert (tmp_path / "pairs.csv").read_bytes().startswith(b"\xef\xbb\xbfmovie_id,")
    assert json.loads(read_rows(tmp_path / "pairs.csv")[0]["warnings"]) == [WRONG_DRAFT]


def test_negatives_are_rejected_scenes_and_then_the_likest_unlinked(tmp_path):
    scenes = [
        "INT. BANK\nAda robs the vault.",
        "INT. BANK\nAda robs on, and runs from the vault.",
        "INT. HOME\nSoup.",
        "INT. BAR\nThey talk of the vault.",
        "INT. BANK\nAda robs the vault.",
        "INT. CAR\nAda drives.\nShe robs a vault again.",
        "INT. PARK\nBirds.",
        "INT. ZOO\nApes.",
    ]
    links = [(0, 0, 0.9, "Ada robs"), (5, 0, 0.1, "Ada drives.")]
    no = {"owner": film_owner("Heist"), "sentence_index": 0, "verdict": "no"}
    rows = film("Heist", scenes, ["Ada robs the vault."], links)
    rows["corrections"] = [no | {"scene_index": 7}, no | {"scene_index": None}]
    warehouse = write_warehouse(tmp_path / "wh", rows)
    [row] = pairs(warehouse, "--min-confidence", "0.5", "--negatives", "9")
    assert row["negative_scene_indexes"] == [7, 3, 2, 1, 6]
    assert row["negative_passages"][:2] == [scenes[7], scenes[3]]
    assert pairs(warehouse, "--negatives", "0")[0]["negative_passages"] == []


@pytest.mark.parametrize("place", [0, 150, 300])
@pytest.mark.parametrize("stop", [".", ""])
def test_a_passage_holds_its_evidence_and_fits_with_its_sentence(tmp_path, place, stop):
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    filler = [f"Rain {word} falls{stop}" for word in random.Random(0).choices(string.digits, k=300)]
    scene = "EXT. SEA\n" + " ".join([*filler[:place], "A whale sings.", *filler[place:]])
    scenes = [scene, "INT. HUT", scene.replace("sings", "sleeps")]
    rows = film("Sea", scenes, ["A whale is heard."], [(0, 0, 1, "A whale sings.")])
    warehouse = write_warehouse(tmp_path / "wh", rows)
    exact = ("--tokenizer", str(tmp_path / "tokenizer.json"), "--max-tokens", "128")
    for options, least, most in [((), 200, 512), (exact, 90, 128)]:
        [row] = pairs(warehouse, *options)
        assert row["passage"] == scene[row["passage_start"] : row["passage_end"]]
        assert "A whale sings." in row["passage"]
        assert "A whale sleeps." in row["negative_passages"][0] or not stop
        for passage in (row["passage"], row["negative_passages"][0]):
            assert least < len(tokenizer.encode(row["sentence_text"], passage)) + 3 <= most


def test_requests_are_those_that_an_endpoint_would_get(warehouse, tmp_path, capsys):
    out, config = tmp_path / "batch.jsonl", tmp_path / "job.toml"
    config.write_text('[llm]\nmodel = "small"\n[run]\nworkers = 1\n')
    assert export(warehouse, "requests", out, "--config", str(config)) == 0
    assert "requests: 2, about " in capsys.readouterr().out
    first, second = read_rows(out)
    rows = lighthouse()
    texts = ([row["text"] for row in rows[name]] for name in ("scenes", "summary_sentences"))
    [request] = link_requests(*texts, LlmSettings())
    assert (first["body"]["model"], first["body"]["messages"]) == ("small", request.messages)
    assert (
        export(warehouse, "requests", out, "--series", "Orchard", "--set", "llm.model=small") == 0
    )
    assert read_rows(out) == [second]


def test_twin_films_share_a_request(tmp_path):
    write_warehouse(tmp_path / "wh", merged(lighthouse("A"), lighthouse("B")))
    export(tmp_path / "wh", "requests", tmp_path / "batch.jsonl")
    assert len(read_rows(tmp_path / "batch.jsonl")) == 1


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("requests --set llm.context_tokens=100", 2, "llm.context_tokens is 100"),
        ("requests --set model=x", 2, "did you mean 'llm.model'"),
        ("requests --film Bare", 1, "holds no summary for Bare"),
        ("pairs --series Orchad", 1, "did you mean 'Orchard'"),
        ("pairs --episode S09E09", 1, "holds no summary for S09E09"),
        ("pairs --negatives -1", 2, "at least 0"),
        ("pairs --set llm.model=x", 2, "--set does not apply"),
    ],
)
def test_a_refusal_says_why(warehouse, tmp_path, capsys, arguments, status, message):
    kind, *options = arguments.split()
    assert export(warehouse, kind, tmp_path / "out.jsonl", *options) == status
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []

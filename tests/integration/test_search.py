"""Search with the real encoder, on warehouses that the commands wrote."""

import json
import subprocess
import sys

import pytest

from narrspark.cli.main import main
from narrspark.retrieval.searching import search
from tests.conftest import SAMPLE


@pytest.fixture(scope="module", params=["default", "fast"])
def warehouse(request, tmp_path_factory):
    out = tmp_path_factory.mktemp("wh")
    options = ["--preset", request.param, "--set", "run.workers=1", "--format", "parquet"]
    assert main(["align", str(SAMPLE / "films"), "--out", str(out), *options]) == 0
    return out


@pytest.mark.parametrize(
    ("text", "movie_id", "scenes"),
    [
        ("two people fall in love", "The Last Ferry", {7, 8}),
        ("nausea on a vessel", "The Last Ferry", {3, 4}),
        ("a painful injury", "Cold Storage", {9, 11}),
    ],
)
def test_the_sample_is_searched_by_meaning(warehouse, text, movie_id, scenes):
    (hit,) = search(warehouse, text, limit=1)
    assert hit.movie_id == movie_id
    assert hit.scene_index in scenes


def test_what_never_happens_is_not_found(warehouse):
    assert search(warehouse, "astronauts plant a flag on Mars") == []


def test_two_commands_can_build_one_index_at_once(tmp_path, cli):
    cli("align", SAMPLE / "films", "--out", tmp_path, "--set", "run.workers=1")
    command = [sys.executable, "-m", "narrspark", "search", tmp_path, "love", "--output", "jsonl"]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    first, second = (process.communicate()[0] for process in running)
    assert first == second
    assert json.loads(first.splitlines()[0])["movie_id"] == "The Last Ferry"

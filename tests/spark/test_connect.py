"""Spark Connect, against a server on loopback. tests/cluster runs every stage through it."""

import json
import os

from narrspark.spark import connect
from tests.conftest import SAMPLE
from tests.spark.servers import connect_server, free_port
from tests.warehouses import results, table


def test_both_jobs_and_sql_need_no_java_of_their_own(cli, environment, tmp_path, monkeypatch):
    warehouse, one_task = tmp_path / "wh", "--set=run.partitions=1"
    align = ("align", SAMPLE / "films/Cold Storage", "--preset=fast", one_task, "--out")
    recap = ("recap", SAMPLE / "series", one_task, "--out")
    assert (cli(*align, tmp_path / "local")[0], cli(*recap, tmp_path / "local")[0]) == (0, 0)
    with connect_server(tmp_path, environment) as url:
        monkeypatch.setenv("JAVA_HOME", str(tmp_path))
        assert cli(*align, warehouse, "--master", url)[0] == 0
        monkeypatch.setenv("SPARK_REMOTE", url)
        assert cli(*recap, warehouse)[0] == 0
        query = "SELECT count(*) AS links, version() AS spark FROM aligned_pairs"
        answer = json.loads(cli("sql", warehouse, query, "--output=jsonl")[1])
        status, _, err = cli("sql", warehouse, "SELECT * FROM scene")
    assert results(warehouse) == results(tmp_path / "local")
    assert {json.loads(run["versions"])["engine"] for run in table(warehouse, "runs")} == {"spark"}
    assert answer["links"] == len(table(warehouse, "alignments")) > 0
    assert (status, err.count("\n"), "The views are movies" in err) == (1, 1, True)
    assert "SPARK_CONNECT_MODE_ENABLED" not in os.environ


def test_a_server_that_is_not_there_is_named_without_its_token(cli, films, tmp_path, monkeypatch):
    monkeypatch.setattr(connect, "_ANSWER_SECONDS", 0.2)
    address = f"sc://127.0.0.1:{free_port()}"
    options = ("--preset=fast", "--master", f"{address}/;token=secret")
    status, _, err = cli("align", films, "--out", tmp_path / "wh", *options)
    assert (status, f"answered at {address} " in err, "secret" in err) == (1, True, False)
    assert not (tmp_path / "wh").exists()

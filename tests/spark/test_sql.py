import json
import subprocess
import sys
import time

import pytest

from narrspark.cli.results import print_result
from narrspark.spark import queries, register_views
from narrspark.spark.failures import SPARK_ERRORS
from tests.spark.servers import FEW_ROWS
from tests.sql_queries import EQUIVALENT, ROWS, SPARK_ONLY, answer, documented
from tests.warehouses import results, write_warehouse


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return write_warehouse(tmp_path_factory.mktemp("wh"), ROWS)


@pytest.fixture
def far_from_utc(monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def test_both_engines_give_the_same_answers(
    spark, cli, warehouse, capsys, monkeypatch, far_from_utc, subtests
):
    # The views are opened once, which halves the time.
    isolated = spark.newSession()
    isolated.conf.set("spark.sql.variable.substitute", "false")
    for key, value in FEW_ROWS.items():
        isolated.conf.set(key, value)
    register_views(isolated, warehouse)
    monkeypatch.setattr(queries, "register_named", lambda *_: None)
    for query in [*documented(), *EQUIVALENT]:
        with subtests.test(query[:60]):
            status, out, err = cli("sql", warehouse, query, "--engine=local", "--output=jsonl")
            assert (status, err) == (0, "")
            print_result(*queries.run_query(isolated, None, query, limit=1000), "jsonl")
            ours, sparks = answer(out), answer(capsys.readouterr().out)
            if query not in EQUIVALENT or "ORDER BY" not in query.rpartition(")")[2]:
                ours, sparks = sorted(ours, key=repr), sorted(sparks, key=repr)
            assert ours == sparks


def test_auto_sends_the_rest_to_spark(cli, warehouse):
    assert [query for query in SPARK_ONLY if cli("sql", warehouse, query)[0]] == []
    out = cli("sql", warehouse, "SELECT upper('ß') AS s, struct(1 AS a) AS t", "--output=jsonl")[1]
    assert json.loads(out) == {"s": "SS", "t": {"a": 1}}


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT txt FROM scenes", "`text`"),
        ("SELECT * FROM scene", "The views are movies, scenes"),
        ("SELECT * FORM scenes", "Syntax error"),
        ("SELECT 1 / scene_index FROM scenes", "DIVIDE_BY_ZERO"),
    ],
)
def test_a_bad_query_gets_one_line(cli, warehouse, query, message):
    status, out, err = cli("sql", warehouse, query, "--engine", "spark")
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err


@pytest.mark.parametrize("table_format", ["parquet", "delta"])
def test_views_are_read_only(spark, tmp_path, table_format):
    warehouse = write_warehouse(tmp_path / "wh", {"scenes": ROWS["scenes"]}, table_format)
    before = results(warehouse)
    register_views(spark, warehouse)
    values = ", ".join(["NULL"] * len(spark.table("scenes").columns))
    for verb in ("INSERT INTO", "INSERT OVERWRITE"):
        with pytest.raises(SPARK_ERRORS, match=r"UNSUPPORTED_INSERT\.RDD_BASED"):
            spark.sql(f"{verb} scenes VALUES ({values})")
    with pytest.raises(SPARK_ERRORS):
        spark.sql("DELETE FROM scenes")
    assert results(warehouse) == before


def test_a_local_query_imports_neither_pyspark_nor_pandas(warehouse):
    command = [sys.executable, "-X", "importtime", "-m", "narrspark", "sql", str(warehouse)]
    query = "SELECT count(*) FROM alignments WHERE confidence >= 0.8"
    run = subprocess.run([*command, query], capture_output=True, text=True, check=True)
    assert run.stdout.split()[-1] == "6"
    assert "duckdb" in run.stderr
    assert "pandas.core" not in run.stderr
    assert "pyspark" not in run.stderr

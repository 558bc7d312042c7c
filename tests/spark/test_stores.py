"""Inputs and warehouses in object stores. Azure's emulator is run by tests/cluster."""

import json
import subprocess
import sys
from collections import Counter
from dataclasses import asdict

import pytest

from narrspark.spark import register_views
from narrspark.stores import open_store
from narrspark.warehouse.manifest import Manifest
from tests.conftest import ROOT
from tests.spark import emulators
from tests.spark.emulators import BUCKET, PREFIX
from tests.sql_queries import ROWS
from tests.warehouses import write_warehouse


def in_new_process(function, variables, *arguments):
    """The clouds' clients read their variables and profiles once in a process."""
    program = "import faulthandler; faulthandler.dump_traceback_later(300, exit=True)\n"
    program += f"from tests.spark.store_user import {function}; {function}(*{arguments!r})"
    options = {"env": emulators.only(variables), "cwd": ROOT, "capture_output": True, "text": True}
    run = subprocess.run([sys.executable, "-c", program], **options)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def test_a_profile_with_rights_to_one_prefix_is_enough_on_s3(tmp_path):
    with emulators.s3(tmp_path) as s3:
        in_new_process("run_jobs", s3.variables, f"s3a://{BUCKET}/{PREFIX}", str(tmp_path))
    assert s3.refused == []


def test_jobs_on_google_cloud_storage(tmp_path):
    with emulators.google_cloud_storage() as variables:
        in_new_process("run_jobs", variables, f"gs://{BUCKET}/{PREFIX}", str(tmp_path))


def test_a_manifest_that_is_replaced_while_it_is_read_is_not_damaged(tmp_path):
    """S3's client asks for the length, and then for that many bytes."""
    key = f"{PREFIX}/wh/_narrspark/manifest.json"
    pins = [{"scenes": ["part-1.parquet"] * count} for count in (0, 1, 2, 3)]
    versions = (json.dumps(asdict(Manifest("parquet", pinned=pin))) for pin in pins)
    with emulators.s3(tmp_path) as s3:

        def commit(request=None):
            if (request is None or request.method == "GET") and (content := next(versions, None)):
                s3.put(key, content)

        commit()
        s3.before_answer = commit
        out = in_new_process("print_pins", s3.variables, f"s3://{BUCKET}/{PREFIX}/wh")
    assert json.loads(out) == pins[-1]


def test_spark_reads_a_bucket_with_no_connector(spark, monkeypatch):
    with emulators.google_cloud_storage() as variables:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        open_store.cache_clear()
        register_views(spark, write_warehouse(f"gs://{BUCKET}/wh", ROWS))
        texts = [row.text for row in spark.table("scenes").collect()]
    open_store.cache_clear()
    assert Counter(texts) == Counter(row.get("text") for row in ROWS["scenes"])


def test_spark_reads_a_folder_whose_name_looks_like_a_pattern(spark, tmp_path):
    register_views(spark, write_warehouse(tmp_path / "take [2]: final", ROWS))
    run = spark.table("runs").orderBy("run_id").first()
    assert run.started_at.timestamp() == ROWS["runs"][0]["started_at"].timestamp()


@pytest.mark.parametrize(
    ("warehouse", "message"),
    [("wasbs://c@a/wh", "s3://, gs://, abfss://"), ("abfss://container/wh", "CONTAINER@ACCOUNT")],
)
def test_a_location_that_cannot_work_is_refused(cli, films, warehouse, message):
    status, _, err = cli("align", films, "--out", warehouse)
    assert (status, message in err) == (1, True)

"""The jobs, the DataFrame stages and the views, through a Spark Connect server."""

import pytest

from narrspark import spark as stages
from narrspark.spark.connect import parallelism
from narrspark.spark.session import spark_session
from tests.spark import emulators
from tests.spark.servers import connect_server
from tests.spark.test_annotations import *  # noqa: F403  (the same tests, with this `spark`)
from tests.spark.test_stages import *  # noqa: F403
from tests.spark.test_stores import in_new_process
from tests.warehouses import table


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with emulators.s3(tmp_path_factory.mktemp("s3")) as store:
        yield store


@pytest.fixture(scope="module")
def url(tmp_path_factory, environment, s3):
    variables = emulators.only(s3.variables) | {"PATH": environment["PATH"]}
    with connect_server(tmp_path_factory.mktemp("connect"), variables) as started:
        yield started


@pytest.fixture
def spark(url):
    with spark_session(conf={"spark.master": url}) as session:
        yield session


def test_the_rows_are_the_local_ones(jobs, cli, url, tmp_path):
    for name, arguments in jobs.arguments.items():
        status, _, err = cli(name, *arguments, "--master", url, "--out", tmp_path / "wh")
        assert status == 0, err
    jobs.assert_same_rows(tmp_path / "wh")


def test_the_views_and_the_servers_cores(jobs, spark):
    stages.register_views(spark, jobs.local)
    assert spark.table("aligned_pairs").count() == len(table(jobs.local, "alignments"))
    assert parallelism(spark) == 2


def test_executors_reach_s3_with_the_same_profile(s3, url, tmp_path):
    root = f"s3://{emulators.BUCKET}/{emulators.PREFIX}"
    in_new_process("run_jobs", s3.variables | {"SPARK_REMOTE": url}, root, str(tmp_path))
    assert s3.refused == []

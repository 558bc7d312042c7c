import json
import os
import shutil
import subprocess
import sys

import boto3
import pytest

from tests.spark.servers import free_port, running, wait_for


@pytest.fixture
def s3(tmp_path, environment):
    """A client for a mock server on loopback, and an environment that knows no other."""
    port, log = free_port(), tmp_path / "server.log"
    endpoint = f"http://127.0.0.1:{port}"
    variables = {name: value for name, value in environment.items() if not name.startswith("AWS_")}
    variables |= {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    server = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", port]
    with running(server, log, env=variables):
        wait_for(lambda: "Running on" in log.read_text(), "the S3 server")
        client = boto3.client(
            "s3",
            endpoint_url=endpoint,
            aws_access_key_id="dummy",
            aws_secret_access_key="dummy",
            region_name="us-east-1",
        )
        client.create_bucket(Bucket="studio")
        yield client, variables


PROGRAM = """
import sys
from narrspark.cli.main import main
from narrspark.spark.jars import DELTA, S3
from narrspark.spark.session import spark_session

QUERY = "SELECT movie_id, count(*) AS links FROM alignments GROUP BY 1 ORDER BY 1"
FAST = ("--preset", "fast")
with spark_session([DELTA, S3]):
    for out, kind in (("s3://studio/delta", "delta"), ("s3a://studio/parquet", "parquet")):
        assert main(["align", "s3://studio/films", "--out", out, *FAST, "--format", kind]) == 0
        assert main(["sql", out, QUERY, "--output", "jsonl"]) == 0
"""


def test_inputs_and_warehouses_on_s3(s3, cli, films, tmp_path):
    client, variables = s3
    shutil.rmtree(films / "Cold Storage")
    (films / "Thirteen Strokes").rename(films / "13: [Strokes] é")
    for file in films.glob("*/*"):
        client.upload_file(file, "studio", f"films/{file.relative_to(films)}")
    run = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=variables, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr

    cli("align", films, "--out", tmp_path / "wh", "--preset", "fast", "--format", "parquet")
    query = "SELECT movie_id, link_count AS links FROM movies ORDER BY 1"
    local = cli("sql", tmp_path / "wh", query, "--output", "jsonl")[1]
    remote = [json.loads(line) for line in run.stdout.splitlines() if line.startswith("{")]
    assert len(remote) == 4
    assert remote == 2 * [json.loads(line) for line in local.splitlines()]

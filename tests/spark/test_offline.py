import subprocess

import pytest

from tests.spark.conftest import ROOT, SAMPLE


@pytest.fixture
def no_repository(tmp_path):
    """Spark's property for an Ivy that knows only an empty folder."""
    settings = tmp_path / "ivy.xml"
    settings.write_text(
        '<ivysettings><settings defaultResolver="none"/><resolvers>'
        f'<ibiblio name="none" m2compatible="true" root="{tmp_path.as_uri()}"/>'
        "</resolvers></ivysettings>"
    )
    return f"spark.jars.ivySettings={settings}"


def test_the_images_assets_serve_a_machine_with_no_internet(environment, no_repository, tmp_path):
    folders = {"NARRSPARK_JARS": f"{tmp_path}/jars", "NARRSPARK_MODELS": f"{tmp_path}/models"}
    fetched = subprocess.run(
        ROOT / "docker/fetch-assets.sh", env=environment | folders, capture_output=True, text=True
    )
    assert fetched.returncode == 0, fetched.stdout + fetched.stderr
    assert f"delta in {tmp_path}/jars" in fetched.stdout
    assert f"all-MiniLM-L6-v2 in {tmp_path}/models" in fetched.stdout

    offline = environment | folders | {"HF_HUB_OFFLINE": "1", "HF_HOME": f"{tmp_path}/empty"}
    submit = ["spark-submit", "--properties-file", ROOT / "conf/local.conf"]
    submit += ["--conf", no_repository, ROOT / "jobs/embed.py"]
    submit += [SAMPLE / "films/Cold Storage", "--out", tmp_path / "wh"]
    run = subprocess.run(submit, env=offline, capture_output=True, text=True)
    assert "1 embedded" in run.stdout, run.stdout + run.stderr
    assert not [word for word in (" WARN ", " INFO ") if word in run.stdout + run.stderr]


def test_jars_that_cannot_be_fetched_get_one_message(environment, no_repository, tmp_path):
    command = ["narrspark", "align", SAMPLE / "films", "--preset", "fast", "--out", tmp_path / "wh"]
    command += ["--conf", no_repository]
    variables = environment | {"NARRSPARK_JARS": f"{tmp_path}/jars"}
    run = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert run.returncode == 1
    assert len(run.stderr.splitlines()) == 2  # that it fetches, and that it cannot
    assert "--format parquet" in run.stderr
    assert not (tmp_path / "wh").exists()

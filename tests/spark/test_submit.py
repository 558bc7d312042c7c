"""spark-submit on a machine with no network and no narrspark, but for a zip and a folder."""

import shutil
import subprocess

from tests.conftest import ROOT, SAMPLE
from tests.spark.installs import python_without_narrspark
from tests.warehouses import results


def test_a_job_runs_from_a_zip_and_a_fetched_folder(cli, environment, tmp_path, monkeypatch):
    monkeypatch.setattr("narrspark.cli.commands.fetch.preset_models", list)
    status, out, err = cli("fetch", tmp_path / "assets", "--model", "all-MiniLM-L6-v2")
    assert status == 0, err
    folders = dict(line.removeprefix("export ").split("=") for line in out.splitlines())
    assert list((tmp_path / "assets/jars").glob("*/*delta-spark*.jar"))

    offline = {name: value for name, value in environment.items() if name != "PYTHONPATH"}
    offline |= {"HF_HUB_OFFLINE": "1", "HF_HOME": f"{tmp_path}/none", "HOME": "/proc", **folders}
    python = python_without_narrspark(tmp_path / "python")
    code = shutil.make_archive(tmp_path / "narrspark", "zip", ROOT, "narrspark")
    submit = ["spark-submit", "--properties-file", ROOT / "conf/local.conf", "--py-files", code]
    submit += ["--master", "local[1]", "--conf", f"spark.pyspark.python={python}"]
    arguments = (SAMPLE / "films/Cold Storage", "--format", "parquet", "--out")
    run = subprocess.run(
        [*submit, ROOT / "jobs/align.py", *arguments, tmp_path / "wh"],
        env=offline | {"TMPDIR": str(tmp_path)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert "1 aligned" in run.stdout, run.stdout + run.stderr
    assert not [word for word in (" WARN ", " INFO ") if word in run.stdout + run.stderr]
    cli("align", *arguments, tmp_path / "local")
    assert results(tmp_path / "wh") == results(tmp_path / "local")

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import narrspark
from narrspark.alignment.settings import PRESETS
from narrspark.api.running import changes_in, job_settings
from narrspark.cli import checks
from narrspark.cli.commands import align
from narrspark.cli.main import COMMANDS, build_parser, main


def test_help_imports_nothing_heavy():
    program = (
        "import sys; from narrspark.cli.main import build_parser; build_parser().format_help();"
        "print({'pyspark', 'torch', 'numpy', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_help_has_an_example_that_parses(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    examples = capsys.readouterr().out.partition("example:\n")[2].splitlines()
    assert examples
    for example in examples:
        assert build_parser().parse_args(shlex.split(example.partition(" > ")[0])[1:]).run


def test_help_lists_the_real_presets():
    assert set(align.PRESET_NAMES) == set(PRESETS)


def test_every_public_name_exists():
    assert all(getattr(narrspark, name) for name in narrspark.__all__)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--set", "min_confidense=0.5"], "did you mean 'min_confidence'"),
        (["--set", "solver=highs"], "did you mean 'paper.solver'"),
        (["--set", "run.batchsize=5"], "did you mean 'run.batch_size'"),
        (["--set", "paper.span=wide"], "bad value 'wide' for paper.span"),
        (["--set", "min_confidence=nan"], "bad value 'nan'"),
        (["--config", "absent.toml"], "absent.toml: No such file"),
        (["--master", "local[2]", "--conf", "spark.task.resource.gpu.amount=1"], "cannot assign"),
    ],
)
def test_bad_settings_stop_before_spark(tmp_path, capsys, monkeypatch, flags, message):
    monkeypatch.setattr("pyspark.sql.SparkSession.getActiveSession", lambda: None)
    monkeypatch.setattr("narrspark.spark.session._connect", pytest.fail)
    assert main(["align", str(tmp_path), "--out", str(tmp_path / "wh"), *flags]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "wh").exists()


def test_set_beats_the_file_which_beats_the_preset(tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text("[paper]\nspan = 3\nband = 0.5\n[run]\nbatch_size = 7\n", "utf-8-sig")
    flags = ["--preset", "paper", "--config", str(config), "--set", "paper.span=4"]
    args = build_parser().parse_args(["align", "x", "--out=y", *flags])
    settings, run = job_settings(PRESETS, args.preset, changes_in(args.config, args.settings))
    assert (settings.method, settings.paper.band, settings.paper.span) == ("paper", 0.5, 4)
    assert run.batch_size == 7
    assert settings == narrspark.align_settings("paper", config=config, settings={"paper.span": 4})


def test_broken_toml_is_named(tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text("span = = 3")
    with pytest.raises(narrspark.UsageError, match=r"settings\.toml: not valid.*line 1"):
        narrspark.align_settings(config=config)


def test_doctor_says_how_to_mend_each_fault(tmp_path, monkeypatch, capsys):
    for name in ("JAVA_HOME", "SPARK_HOME", "NARRSPARK_JARS"):
        monkeypatch.setenv(name, str(tmp_path))
    assert main(["doctor"]) == 1
    out = capsys.readouterr().out
    assert "note java" in out
    assert "mend or unset SPARK_HOME" in out
    assert "`narrspark fetch FOLDER`" in out


def test_doctor_names_a_package_out_of_range(monkeypatch):
    monkeypatch.setattr(checks, "requires", lambda _: ["pandas<1", "absent; extra == 'dev'"])
    (finding,) = checks.check_packages()
    assert finding.status == "FAIL"
    assert finding.text.endswith("pip install 'pandas<1'")


def test_the_example_files_are_valid():
    conf = Path(__file__).parents[2] / "conf"
    assert narrspark.align_settings(config=conf / "align.toml").paper.solver == "highs"
    assert narrspark.recap_settings(config=conf / "recap.toml").trem.next == "syn"

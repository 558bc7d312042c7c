"""`narrspark fit` on the sample films, with the preset that needs no model."""

import json
import shutil
from importlib.resources import files

import pytest

from narrspark import UsageError, align_film, align_settings
from narrspark.alignment.constants import fitted
from narrspark.alignment.matrices import standardised
from narrspark.alignment.settings import PRESETS, AlignSettings
from narrspark.cli.main import main
from narrspark.encoders.settings import EncoderSettings
from narrspark.evaluation.links import read_labels
from narrspark.fitting import link_teaching, links
from narrspark.fitting.link_labels import labelled_stories
from narrspark.stages.solve import score_film
from narrspark.warehouse.reader import open_warehouse
from tests.integration.test_encoders import save_bert
from tests.unit.test_aligning import aligned
from tests.unit.test_serials import SERIAL

SAMPLE = files("narrspark") / "sample"
FERRY = [SAMPLE / "films/The Last Ferry" / name for name in ("script.txt", "summary.txt")]
FAST = ("--preset", "fast", "--set", "run.workers=1")


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    out = tmp_path_factory.mktemp("fit") / "wh"
    assert main(["align", str(SAMPLE / "films"), "--out", str(out), "--format=parquet", *FAST]) == 0
    return out


def confidences(model=None):
    found = align_film(*FERRY, "fast", settings={"model": model and str(model)}).links
    return {(link.scene_index, link.sentence_index): link.confidence for link in found}


def test_a_fit_is_scored_and_used(cli, warehouse, tmp_path):
    model = tmp_path / "model.json"
    flags = ("--gold", SAMPLE / "labels", "--preset", "fast", "--afresh", "--out", model)
    status, out, err = cli("fit", warehouse, *flags)
    assert (status, err) == (0, "")
    assert ", before" in out
    assert ", after" in out
    assert fitted(str(model)).soft["episode"] == fitted().soft["episode"]
    assert confidences(model) != confidences()
    gold = read_labels(SAMPLE / "labels")["The Last Ferry"].links
    assert len(gold & confidences(model).keys()) >= 0.7 * len(gold)


def test_a_few_corrections_move_the_model_a_little(cli, warehouse, tmp_path):
    warehouse, model = shutil.copytree(warehouse, tmp_path / "wh"), tmp_path / "model.json"
    before = confidences()
    rows = [f"The Last Ferry,{scene},{sentence},no" for scene, sentence in list(before)[:3]]
    header = "movie_id,scene_index,sentence_index,verdict"
    (tmp_path / "fixes.csv").write_text("\n".join([header, *rows]))
    assert cli("import", warehouse, "corrections", tmp_path / "fixes.csv")[0] == 0
    status, out, _ = cli("fit", warehouse, "--preset", "fast", "--out", model)
    assert status == 0
    assert "cannot be held out" in out
    after = confidences(model)
    assert len(after.keys() ^ before.keys()) <= 1
    assert all(0 < before[pair] - after[pair] < 0.15 for pair in list(before)[:3])


def test_no_story_is_scored_by_its_own_labels(warehouse):
    labelled, _ = labelled_stories(open_warehouse(str(warehouse)), [str(SAMPLE / "labels")])
    first, *rest = stories = links.score_stories(labelled, PRESETS["fast"])
    held_out = links.held_out_fits(stories, PRESETS["fast"], fitted())
    assert held_out[0] == links.fit(rest, PRESETS["fast"], fitted())
    assert held_out[0] != links.fit([first, *rest], PRESETS["fast"], fitted())


def test_labels_for_another_draft_are_left_out(cli, warehouse, tmp_path):
    labels = json.loads((SAMPLE / "labels/The Last Ferry.json").read_text()) | {"num_scenes": 99}
    (tmp_path / "The Last Ferry.json").write_text(json.dumps(labels))
    status, _, err = cli("fit", warehouse, "--gold", tmp_path, "--out", tmp_path / "model")
    assert status == 2
    assert "left out" in err
    assert "no labelled story" in err
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{", "", "Invalid JSON"),
        ("nearby_words", "far_words", "differ in .*far_words"),
        ('"absent": 0', '"absent": 2', "absent"),
        ('"bias": ', '"bias": NaN, "was": ', "bias"),
    ],
)
def test_a_bad_model_is_named(tmp_path, old, new, cause):
    (tmp_path / "bad.json").write_text(fitted().to_json().decode().replace(old, new, 1))
    with pytest.raises(UsageError, match=rf"bad\.json: not a file .*{cause}"):
        confidences(tmp_path / "bad.json")


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"gone\.json: cannot be read"):
        confidences(tmp_path / "gone.json")


def test_a_file_from_the_last_release_keeps_its_encoder_and_its_weights(tmp_path):
    """That release named no encoder, and had no model for serials."""
    content = json.loads(fitted().to_json())
    del content["encoder"], content["soft"]["serial"]
    (old := tmp_path / "old.json").write_text(json.dumps(content))
    settings = align_settings(settings={"model": str(old)})
    assert settings.encoder.model == "sentence-transformers/all-MiniLM-L6-v2"
    assert align_settings(settings={"model": str(old), "encoder.model": "e5"}).encoder.model == "e5"
    assert confidences(old) == confidences()
    assert aligned(SERIAL, align_settings("fast", settings={"model": str(old)})).links


def test_a_taught_encoder_learns_and_its_file_names_it(cli, warehouse, tmp_path, monkeypatch):
    monkeypatch.setenv("NARRSPARK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(link_teaching, "_RATE", 1e-3)
    monkeypatch.setattr(link_teaching, "_ROUNDS", 10)
    monkeypatch.setattr(link_teaching, "_ANCHOR_WEIGHT", 0)
    start = EncoderSettings(model=save_bert(tmp_path / "bert", "BertModel"), precision="fp32")
    model, folder = tmp_path / "model.json", tmp_path / "taught"
    flags = ("--gold", SAMPLE / "labels", "--afresh", "--out", model, "--teach", folder)
    encoder = ("--set", f"encoder.model={start.model}", "--set", "encoder.precision=fp32")
    status, out, _ = cli("fit", warehouse, *flags, *encoder)
    assert (status, ", after" in out) == (0, True)
    taught = align_settings(settings={"model": str(model), "encoder.precision": "fp32"}).encoder
    assert taught.model == str(folder)

    labelled, _ = labelled_stories(open_warehouse(str(warehouse)), [str(SAMPLE / "labels")])
    [teacher], kept = link_teaching.split_labels(labelled)
    assert len(kept) == 2

    def rightness(encoder):
        story = score_film(teacher.film, AlignSettings(encoder=encoder)).story
        cosines = standardised(story.vectors @ story.sentences.vectors.T)
        return cosines[teacher.masks()[0][story.scenes]].mean()

    assert rightness(taught) > rightness(start) + 0.3
    status, _, err = cli("fit", warehouse, *flags, *encoder)
    assert (status, "exists already" in err) == (2, True)

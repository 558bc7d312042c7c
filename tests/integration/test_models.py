"""Finding, downloading and identifying models, against a hub on the loopback interface."""

import hashlib
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from huggingface_hub import constants

from narrspark.alignment.settings import PRESETS
from narrspark.cache import cache_folder
from narrspark.encoders import hub, model_files, models, taught
from narrspark.encoders.batches import length_batches
from narrspark.encoders.fetching import fetch_models
from narrspark.encoders.prompts import Prompts, read_prompts
from narrspark.encoders.settings import EncoderSettings
from narrspark.errors import NarrsparkError

OLD, NEW = "a" * 40, "b" * 40
FILES = {
    "config.json": b"{}",
    "modules.json": b'[{"path": "1_Pooling", "type": "models.Pooling"}]',
    "1_Pooling/config.json": b'{"mean": true}',
    "sentence_bert_config.json": b'{"max_seq_length": 9}',
    "tokenizer_config.json": b'{"do_lower_case": true}',
    "vocab.txt": b"fog",
    "model.safetensors": b"old weights",
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        state, parts = self.server.state, urlsplit(self.path).path.split("/")
        kind, revision, name = "resolve", parts[4], "/".join(parts[5:])
        if parts[1] == "api":
            kind, revision = [*parts, "revision", "main"][5:7]
        commit = NEW if revision == "main" else revision
        files = state.commits.get(commit)
        if files is None or name in state.refused:
            self.send_error(404)
            return
        if kind == "tree":
            tree = [{"type": "file", "path": n, "size": len(b), "oid": n} for n, b in files.items()]
            body = json.dumps(tree).encode()
        else:
            body = files.get(name) or json.dumps({"id": "acme/tiny", "sha": commit}).encode()
        self.send_response(200)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def private_caches(tmp_path, monkeypatch):
    monkeypatch.setenv("NARRSPARK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_XET_CACHE", str(tmp_path / "xet"))
    monkeypatch.delenv("NARRSPARK_MODELS", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))


@pytest.fixture
def served(monkeypatch):
    """acme/tiny, pinned at its older commit."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    commits = {OLD: FILES, NEW: FILES | {"model.safetensors": b"new weights"}}
    server.state = SimpleNamespace(commits=commits, refused=set())
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    pin = hub.Pin(OLD, hashlib.sha256(b"old weights").hexdigest())
    monkeypatch.setitem(hub.PINS, "acme/tiny", pin)
    yield server.state
    server.shutdown()
    server.server_close()


def write_model(folder, files=FILES):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def test_every_model_of_a_preset_is_pinned():
    used = {name for settings in PRESETS.values() for name in settings.models()}
    used = used - {taught.TAUGHT} | {taught.PUBLIC}  # the one is built from the other
    assert used <= set(hub.PINS) >= {PRESETS["paper"].paper.bert_model}


def test_a_pin_holds_unless_a_revision_is_named(served):
    assert models.resolve("acme/tiny@main").name == NEW
    assert models.resolve("acme/tiny").name == models.resolve(f"acme/tiny@{OLD}").name == OLD
    assert models.fingerprint("acme/tiny") != models.fingerprint("acme/tiny@main")
    with pytest.raises(NarrsparkError, match=r"\$NARRSPARK_MODELS/acme/tiny@v9"):
        models.resolve("acme/tiny@v9")


def test_a_mirror_without_the_pinned_commit_must_have_the_same_weights(served):
    del served.commits[OLD]
    with pytest.raises(NarrsparkError, match="or name acme/tiny@main"):
        models.resolve("acme/tiny")
    hub.PINS["acme/tiny"] = hub.Pin(OLD, hashlib.sha256(b"new weights").hexdigest())
    assert models.resolve("acme/tiny").name == NEW


@pytest.mark.parametrize("name", ["tokenizer_config.json", "model.safetensors"])
def test_a_half_finished_download_is_refused_and_then_finished(served, name):
    served.refused.add(name)
    with pytest.raises(NarrsparkError, match="cannot download"):
        models.resolve("acme/tiny")
    assert models.find_local("acme/tiny") is None
    served.refused.clear()
    (models.resolve("acme/tiny") / name).unlink()
    assert models.find_local("acme/tiny") is None
    assert (models.resolve("acme/tiny") / name).read_bytes() == FILES[name]


@pytest.mark.parametrize("name", ["modules.json", "1_Pooling/config.json", "vocab.txt"])
def test_a_folder_that_lacks_a_part_is_refused(tmp_path, name):
    (write_model(tmp_path / "model") / name).unlink()
    with pytest.raises(NarrsparkError, match=f"lacks {name.replace('vocab.txt', 'a vocabulary')}"):
        models.resolve(str(tmp_path / "model"))


def test_a_missing_shard_is_named(tmp_path):
    index = {"weight_map": {"a": "model.safetensors", "b": "model-2.safetensors"}}
    write_model(tmp_path, FILES | {"model.safetensors.index.json": json.dumps(index).encode()})
    assert model_files.missing_parts(tmp_path) == ["model-2.safetensors"]


def test_a_name_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(NarrsparkError, match="neither a folder nor"):
        models.resolve(str(tmp_path / "absent"))


def test_downloads_and_the_cache_move_when_home_cannot_hold_them(served, monkeypatch, tmp_path):
    (tmp_path / "home").touch()
    monkeypatch.setenv("NARRSPARK_CACHE", str(tmp_path / "home"))
    with pytest.raises(NarrsparkError, match="NARRSPARK_CACHE"):
        cache_folder()
    monkeypatch.delenv("NARRSPARK_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "home" / "hub"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert cache_folder().parent == tmp_path
    assert models.resolve("acme/tiny").is_relative_to(cache_folder())
    assert models.find_local("acme/tiny") == models.resolve("acme/tiny")


def test_a_fetched_model_keeps_its_revision_and_its_fingerprint(served, tmp_path, monkeypatch):
    names = ["acme/tiny", "acme/tiny@main"]
    before = [models.fingerprint(name) for name in names]
    wanted = [EncoderSettings(model=name, precision="fp32") for name in names]
    places = fetch_models(wanted, tmp_path / "models")
    assert [(place / "REVISION").read_text().strip() for place in places] == [OLD, NEW]
    monkeypatch.setenv("NARRSPARK_MODELS", str(tmp_path / "models"))
    assert [models.resolve(name) for name in names] == places
    assert [models.fingerprint(name) for name in names] == before
    (places[0] / "model.safetensors").write_bytes(b"own weights")
    assert models.fingerprint(names[0]) != before[0]


def test_a_second_run_fingerprints_without_hashing_or_a_network(served, monkeypatch):
    expected = models.fingerprint("acme/tiny@main")
    code = (
        "import hashlib; del hashlib.file_digest; "
        "from narrspark.encoders.models import fingerprint; print(fingerprint('acme/tiny@main'))"
    )
    monkeypatch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [expected]


@pytest.mark.parametrize(
    ("name", "query", "document"),
    [
        ("intfloat/e5-small-v2", "query: ", "passage: "),
        ("intfloat/multilingual-e5-large@main", "query: ", "passage: "),
        ("nomic-ai/nomic-embed-text-v1.5", "search_query: ", "search_document: "),
        ("intfloat/multilingual-e5-large-instruct", "", ""),
        ("e5-small-trials/all-MiniLM-L6-v2", "", ""),
    ],
)
def test_a_familys_prompts_are_known_by_name(tmp_path, name, query, document):
    assert read_prompts(name, tmp_path)[:2] == (query, document)


def test_declared_prompts_win_and_prompts_change_the_fingerprint(tmp_path):
    plain, e5 = write_model(tmp_path / "plain"), write_model(tmp_path / "e5-base")
    assert models.fingerprint(str(plain)) != models.fingerprint(str(e5))
    config = {"prompts": {"query": "Q ", "any": "A ", "document": ""}, "default_prompt_name": "any"}
    (e5 / "config_sentence_transformers.json").write_text(json.dumps(config))
    assert read_prompts(str(e5), e5) == Prompts("Q ", "A ", "A ")


def test_batches_are_sorted_and_within_budget():
    assert length_batches([3, 50, 4, 5, 2], budget=10) == [[1], [3, 2], [0, 4]]

"""The encoders, on a tiny BERT with random weights."""

import shutil
import string
import subprocess
import sys

import huggingface_hub
import numpy as np
import pytest

from narrspark.alignment.film import align
from narrspark.alignment.settings import PRESETS
from narrspark.encoders import models, torch_models
from narrspark.encoders.batches import length_batches
from narrspark.encoders.contextual import token_vectors
from narrspark.encoders.devices import Device, torch_device
from narrspark.encoders.pairs import relevance
from narrspark.encoders.sentences import encode, encode_groups
from narrspark.encoders.settings import EncoderSettings
from narrspark.encoders.words import word_vectors
from narrspark.errors import NarrsparkError
from narrspark.settings import override
from tests.unit.harbour import HARBOUR, LINKS

TEXTS = ["the reef", "a storm wrecks the trawler", "", "the reef", "fog " * 300, "船"]


def save_bert(folder, kind):
    import torch
    import transformers

    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{c}" for c in letters)]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=128,
        num_labels=1,
        initializer_range=0.2,
    )
    torch.manual_seed(0)
    getattr(transformers, kind)(config).save_pretrained(folder)
    transformers.BertTokenizer(vocab=vocabulary, model_max_length=128).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NARRSPARK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def int8(tmp_path_factory):
    return EncoderSettings(model=save_bert(tmp_path_factory.mktemp("bert"), "BertModel"))


def fp32(settings):
    return override(settings, {"precision": "fp32"})


def test_int8_agrees_with_fp32(int8):
    quantised, exact = encode(TEXTS, int8), encode(TEXTS, fp32(int8))
    assert quantised.dtype == exact.dtype == np.float32
    assert np.linalg.norm(quantised, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.diag(quantised @ exact.T).min() > 0.995 > exact[0] @ exact[1]
    assert encode([], int8).shape == (0, 32)


def test_results_depend_on_neither_threads_nor_neighbours(int8):
    texts = [f"{word} " * size for size in range(1, 30) for word in ("fog", "reef")]
    alone = encode(texts, int8, Device(threads=1))
    assert np.array_equal(encode_groups([TEXTS, texts], int8, Device(threads=4))[1], alone)


def test_a_converted_model_runs_without_torch(int8):
    encode(TEXTS, int8)
    code = (
        "import sys; from narrspark.encoders.sentences import *; "
        "settings = EncoderSettings(model=sys.argv[1]); prepare(settings); "
        "print(encode(['fog'], settings).shape, 'torch' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", code, int8.model], text=True)
    assert output.strip() == "(1, 32) False"


def test_the_reranker_agrees_with_fp32(tmp_path):
    settings = EncoderSettings(model=save_bert(tmp_path, "BertForSequenceClassification"))
    asked = [(query, passage) for query in TEXTS[:2] for passage in TEXTS]
    exact = relevance(asked, fp32(settings))
    assert relevance(asked, settings) == pytest.approx(exact, abs=float(np.ptp(exact)) / 5)


def test_token_vectors_cover_content_words_only(int8):
    texts = ["the fog, isn't it?", "so it is", "reef"]
    quantised, exact = dict(token_vectors(texts, int8)), dict(token_vectors(texts, fp32(int8)))
    assert [len(quantised[index]) for index in range(3)] == [len("fog"), 0, len("reef")]
    assert np.diag(quantised[0] @ exact[0].T).min() > 0.99


def test_the_overlaps_align_a_film(int8):
    changes = {"paper.similarity": "bm25*w2v*bert", "paper.bert_model": int8.model}
    settings = override(PRESETS["paper"], changes | {"encoder.model": int8.model})
    links = align(HARBOUR, None, settings).links
    assert set(LINKS[:2]) < {(link.scene_index, link.sentence_index) for link in links}


def test_batches_are_sorted_and_within_budget():
    assert length_batches([3, 50, 4, 5, 2], budget=10) == [[1], [3, 2], [0, 4]]


@pytest.mark.parametrize("layout", ["text", "binary", "glove"])
def test_word_vector_files(tmp_path, layout):
    from gensim.models import KeyedVectors

    table = KeyedVectors(2)
    table.add_vectors(["fog", "Oslo"], [[3, 4], [0, 2]])
    path = str(tmp_path / "vectors")
    table.save_word2vec_format(path, binary=layout == "binary", write_header=layout != "glove")
    vectors = word_vectors(["oslo", "zzyx", "fog"], path, EncoderSettings())
    assert vectors == pytest.approx(np.array([[0, 1], [0, 0], [0.6, 0.8]]))


@pytest.mark.parametrize("content", [b"", b"Dear reader, hello.\n", b"\x00\xff\xfe"])
def test_a_bad_word_vector_file_is_named(tmp_path, content):
    (tmp_path / "letter.txt").write_bytes(content)
    with pytest.raises(NarrsparkError, match=r"letter\.txt: not word vectors"):
        word_vectors(["fog"], str(tmp_path / "letter.txt"), EncoderSettings())


def test_a_fingerprint_follows_the_weights_and_not_the_place(int8, tmp_path, monkeypatch):
    copy = shutil.copytree(int8.model, tmp_path / "acme" / "tiny")
    monkeypatch.setenv("NARRSPARK_MODELS", str(tmp_path))
    assert models.resolve("acme/tiny") == copy.resolve()
    assert models.fingerprint("acme/tiny") == models.fingerprint(int8.model)
    with (copy / "model.safetensors").open("ab") as weights:
        weights.write(b"0")
    assert models.fingerprint("acme/tiny") != models.fingerprint(int8.model)


def test_a_model_that_cannot_be_had_gets_a_remedy(monkeypatch, tmp_path):
    def offline(*args, **options):
        raise OSError("no route to host")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", offline)
    assert models.find_local("acme/absent") is None
    with pytest.raises(NarrsparkError, match=r"no route.*\$NARRSPARK_MODELS/acme/absent"):
        models.resolve("acme/absent")
    with pytest.raises(NarrsparkError, match="neither a folder nor"):
        models.resolve(str(tmp_path / "absent"))
    with pytest.raises(NarrsparkError, match="cannot load this model"):
        encode(["fog"], EncoderSettings(model=str(tmp_path)))


def test_the_cache_moves_when_home_cannot_hold_it(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NARRSPARK_CACHE", str(tmp_path / "file"))
    with pytest.raises(NarrsparkError, match="NARRSPARK_CACHE"):
        models.cache_folder()
    monkeypatch.delenv("NARRSPARK_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert models.cache_folder().parent == tmp_path


def test_an_unusable_gpu_is_an_error(int8):
    with pytest.raises(NarrsparkError, match="GPU 99 was assigned"):
        encode(TEXTS, int8, Device(gpu="99"))


def test_a_gpu_address_is_found_among_the_visible_devices(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")
    assert torch_device(Device(gpu="6")) == "cuda:1"


def test_a_gpu_batches_across_groups_and_halves_the_batch_when_memory_runs_out(int8, monkeypatch):
    import torch

    calls = []

    class SmallGpu:
        def encode(self, texts, *, batch_size, **options):
            calls.append((len(texts), batch_size))
            if batch_size > 300:
                raise torch.cuda.OutOfMemoryError
            return [[len(text), 1] for text in texts]

    monkeypatch.setattr(torch_models, "torch_device", lambda device: "cuda:0")
    monkeypatch.setattr(torch_models, "_loaded", lambda *args: SmallGpu())
    groups = encode_groups([["a", ""], [], ["bb", "a"]], int8, Device(gpu="0"))
    assert calls == [(3, 1024), (3, 512), (3, 256)]
    assert [len(group) for group in groups] == [2, 0, 2]
    assert np.array_equal(groups[0][0], groups[2][1])

"""The protocol against llama.cpp's server. The model is too small for its links to be right."""

import json
import re
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest

from narrspark.llm.answers import AnswerStore
from narrspark.llm.client import ask
from narrspark.llm.links import link_requests
from narrspark.llm.settings import LlmSettings

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "dummy-key"
SCENES = ["INT. BARN - NIGHT\nMara lights a lamp.", "EXT. PIER - DAY\nTOM: The boat is gone."]
SENTENCES = ["Mara hides in a barn.", "Tom misses the boat."]

pytestmark = pytest.mark.skipif(
    not shutil.which("llama-server"), reason="llama.cpp's llama-server is not on the PATH"
)


def write_gguf(folder, path):
    """The hub has the model as safetensors, and llama.cpp's packages come without a converter."""
    import gguf
    import safetensors

    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary = json.loads((folder / "vocab.json").read_text("utf-8"))
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if t.startswith("<|") else kinds.NORMAL for t in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half_head = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, tensor in safetensors.deserialize((folder / "model.safetensors").read_bytes()):
        bfloats = np.frombuffer(tensor["data"], np.uint16).reshape(tensor["shape"])
        weights = (bfloats.astype(np.uint32) << 16).view(np.float32)
        if "q_proj" in name or "k_proj" in name:
            # llama.cpp rotates neighbouring pairs, where transformers rotates a head's halves.
            halves = weights.reshape(-1, 2, half_head, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def wait_until_ready(server, log):
    deadline = time.monotonic() + 180
    while server.poll() is None and time.monotonic() < deadline:
        if address := re.search(
            r"listening on (http://127\.0\.0\.1:\d+)", log.read_text("latin-1")
        ):
            with suppress(OSError), build_opener(ProxyHandler({})).open(f"{address[1]}/health"):
                return address[1]
        time.sleep(0.2)
    pytest.fail(f"llama-server did not start:\n{log.read_text('latin-1')[-2000:]}")


@pytest.fixture(scope="module")
def base_url(tmp_path_factory):
    from huggingface_hub import snapshot_download

    folder = tmp_path_factory.mktemp("llama")
    model, log = folder / "model.gguf", folder / "log"
    files = ["*.json", "merges.txt", "model.safetensors"]
    write_gguf(Path(snapshot_download(MODEL, allow_patterns=files)), model)
    options = f"--host 127.0.0.1 --port 0 --ctx-size 2048 --parallel 1 --threads 1 --api-key {KEY}"
    command = ["llama-server", "--model", model, "--temp", "0", *options.split()]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            yield f"{wait_until_ready(server, log)}/v1"
        finally:
            server.kill()
            model.unlink()


def test_the_server_follows_the_schema_within_the_estimated_tokens(base_url, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    llm, store = LlmSettings(base_url=base_url), AnswerStore(str(tmp_path))
    [request] = link_requests(SCENES, SENTENCES, llm)
    asked = ask([request], llm, store)
    assert asked.failures == {}
    assert len(json.loads(store.get(request, llm))["links"]) == 2
    assert request.tokens / 2 < asked.prompt_tokens + asked.answer_tokens <= request.tokens


@pytest.mark.parametrize(
    ("key", "reason"), [("wrong", "HTTP 401.*OPENAI_API_KEY"), (KEY, "HTTP 400.*context")]
)
def test_the_servers_refusals_are_explained(base_url, monkeypatch, key, reason):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    llm = LlmSettings(base_url=base_url)
    [request] = link_requests(SCENES * 100, SENTENCES, llm)
    assert re.search(reason, ask([request], llm, None).failures[request.key])

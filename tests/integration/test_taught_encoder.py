"""The shipped taught encoder, built from the real public model."""

import numpy as np
from safetensors.numpy import load_file

from narrspark.encoders import taught
from narrspark.encoders.model_files import read_json
from narrspark.encoders.models import resolve
from narrspark.encoders.sentences import encode
from narrspark.encoders.settings import EncoderSettings

TOLD = ["Odile apologises to her brother.", "Bram proposes marriage.", "The boat is wrecked."]
SHOWN = [
    "odile sorry was wrong forgive me you're my only brother",
    "bram kneels with ring will you be my wife",
    "waves smash hull on rocks ship sinks",
]


def test_it_has_three_layers_and_finds_what_a_sentence_tells():
    assert read_json(resolve(taught.TAUGHT) / "config.json")["num_hidden_layers"] == 3
    vectors = encode(TOLD + SHOWN, EncoderSettings(model=taught.TAUGHT))
    assert (vectors[:3] @ vectors[3:].T).argmax(axis=1).tolist() == [0, 1, 2]


def test_packing_it_again_loses_nothing(tmp_path):
    built, packed = resolve(taught.TAUGHT), tmp_path / "packed.npz"
    taught.pack(load_file(built / taught.WEIGHTS), packed)
    assert packed.stat().st_size < 12 << 20
    with np.load(packed) as again, np.load(taught.__file__.replace(".py", ".npz")) as shipped:
        assert set(again) == set(shipped)
        assert all(np.allclose(again[name], shipped[name]) for name in shipped)

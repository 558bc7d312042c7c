"""The only owners of torch, ONNX Runtime and gensim. Models load on first use."""

import os

# Each library reads its switch once, as it loads. See Privacy.md in the onnxruntime package.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

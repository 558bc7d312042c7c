"""The only owners of torch, ONNX Runtime and gensim. Models load on first use."""

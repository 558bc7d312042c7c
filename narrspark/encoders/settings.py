"""Which sentence encoder runs, and how."""

from typing import Literal

from pydantic import Field

from narrspark.settings import Settings

Precision = Literal["int8", "fp32"]


class EncoderSettings(Settings):
    """`precision` is the CPU's: int8 runs in ONNX Runtime and fp32 in torch. A GPU runs fp16."""

    model: str = Field("sentence-transformers/all-MiniLM-L6-v2", min_length=1)
    precision: Precision = "int8"

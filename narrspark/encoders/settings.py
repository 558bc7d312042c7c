"""Which sentence encoder runs, and how."""

from typing import Literal

from pydantic import Field

from narrspark.encoders.devices import Device
from narrspark.encoders.taught import PUBLIC, TAUGHT
from narrspark.settings import Settings


class EncoderSettings(Settings):
    """`precision` is the CPU's: int8 runs in ONNX Runtime and fp32 in torch. A GPU runs fp16.

    `max_tokens` cuts each text short, and `layers` keeps that many of the first and last layers.
    """

    model: str = Field(default=PUBLIC, min_length=1)
    precision: Literal["int8", "fp32"] = "int8"
    max_tokens: int | None = Field(default=None, ge=8)
    layers: int | None = Field(default=None, ge=1)

    def runs_in_int8(self, device: Device) -> bool:
        return self.precision == "int8" and device.gpu is None

    def with_model(self, model: str) -> "EncoderSettings":
        """Another model, whole, at the same precision."""
        return EncoderSettings(model=model, precision=self.precision)


LINK_ENCODER = EncoderSettings(model=TAUGHT)
"""The default of links and of search."""

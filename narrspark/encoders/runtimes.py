"""The choice between ONNX Runtime and torch."""

import numpy as np
from numpy.typing import NDArray

from narrspark.encoders import int8_models, torch_models
from narrspark.encoders.batches import Inputs, Outputs, Task
from narrspark.encoders.devices import Device
from narrspark.encoders.settings import EncoderSettings


def outputs(task: Task, inputs: Inputs, settings: EncoderSettings, device: Device) -> Outputs:
    runtime = int8_models if settings.runs_in_int8(device) else torch_models
    return runtime.outputs(task, inputs, settings, device)


def run(
    task: Task, inputs: Inputs, settings: EncoderSettings, device: Device
) -> NDArray[np.float32]:
    """A vector for each text, or a logit for each pair of texts."""
    rows = {index: row for index, _, row in outputs(task, inputs, settings, device)}
    return np.stack([rows[index] for index in range(len(inputs))])

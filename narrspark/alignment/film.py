"""One film, from its texts and their vectors to its links."""

from narrspark.alignment.settings import AlignSettings
from narrspark.alignment.stages import decide, prepare, propose, score
from narrspark.encoders.devices import CPU, Device
from narrspark.encoders.sentences import Vectors
from narrspark.records import Alignment, Film, TextToEmbed

__all__ = ["align", "passages_to_embed", "prepare"]


def passages_to_embed(film: Film, settings: AlignSettings) -> list[TextToEmbed]:
    return propose(film, settings).texts


def align(
    film: Film, vectors: Vectors | None, settings: AlignSettings, device: Device = CPU
) -> Alignment:
    return decide(score(propose(film, settings), vectors, settings, device), settings)

"""Embeddings, taken from the warehouse where it has them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from narrspark.encoders.devices import Device
from narrspark.encoders.sentences import Vectors, encode_groups
from narrspark.encoders.settings import EncoderSettings
from narrspark.pipeline.keys import work_key
from narrspark.records import TextToEmbed
from narrspark.warehouse.data_files import StoredRows
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import series_owner

_STORED_TYPE = np.dtype("<f4")


@dataclass
class Embedding:
    """A row of `embeddings`. `packed` stays None until it is found or computed."""

    owner: str
    key: str
    texts: Sequence[TextToEmbed]
    encoder: EncoderSettings
    packed: bytes | None = None
    is_new: bool = True

    @property
    def vectors(self) -> Vectors | None:
        return unpack(self.packed, len(self.texts))

    @property
    def has_roles(self) -> bool:
        """TREM's texts are all of one kind. A story's are its scenes' passages, and queries."""
        return not self.owner.startswith(series_owner(""))

    @property
    def queries(self) -> list[bool]:
        return [text.is_query for text in self.texts]

    def row(self) -> Row:
        return {
            "owner": self.owner,
            "embedding_key": self.key,
            "encoder": self.encoder.model_dump_json(),
            "scene_indexes": [text.scene_index for text in self.texts],
            "vectors": self.packed,
        }


def look_up(
    stored: StoredRows,
    owner: str,
    prefix: str,
    texts: Sequence[TextToEmbed],
    encoder: EncoderSettings,
    encoder_key: str,
) -> Embedding:
    """The embedding of `texts`, with its vectors if `stored` has them. Its key is `prefix:hash`."""
    content = json.dumps([(text.scene_index, text.text) for text in texts])
    key = f"{prefix}:{work_key(encoder_key, content)}"
    found = stored.rows(["vectors"], owner=owner, embedding_key=key) if texts else []
    packed = found[0]["vectors"] if found else None
    return Embedding(owner, key, texts, encoder, packed, is_new=bool(texts) and not found)


def compute(embeddings: Sequence[Embedding], device: Device) -> None:
    """Fill in the vectors that are missing."""
    missing = [embedding for embedding in embeddings if embedding.is_new]
    for encoder in {embedding.encoder for embedding in missing}:
        alike = [embedding for embedding in missing if embedding.encoder == encoder]
        groups = [[text.text for text in embedding.texts] for embedding in alike]
        queries = [e.queries for e in alike] if alike[0].has_roles else None
        found = encode_groups(groups, encoder, device, queries=queries)
        for embedding, vectors in zip(alike, found, strict=True):
            embedding.packed = pack(vectors)


def pack(vectors: Vectors) -> bytes:
    return vectors.astype(_STORED_TYPE).tobytes()


def unpack(packed: bytes | None, count: int) -> Vectors | None:
    return None if packed is None else np.frombuffer(packed, _STORED_TYPE).reshape(count, -1)

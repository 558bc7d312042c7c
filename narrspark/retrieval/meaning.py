"""How close scenes and sentences are to a query, by the cosine of their embeddings."""

import hashlib
import logging
import math
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from narrspark.alignment.passages import Passage, split_passages
from narrspark.encoders.models import fingerprint
from narrspark.encoders.sentences import Vectors, encode, encode_groups, unit_rows
from narrspark.encoders.settings import EncoderSettings
from narrspark.errors import NarrsparkError
from narrspark.records import Element, Scene
from narrspark.retrieval.entries import Packed, SceneEntry, pack
from narrspark.text.tokens import stems

_PASSAGES_A_SCENE = 4
_LOG = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Closeness:
    """The score of a scene by its own text, and of each of its aligned sentences."""

    own: float
    sentences: Sequence[float]


def query_vector(text: str, encoder: EncoderSettings) -> Vectors | None:
    try:
        return encode([text], encoder, queries=[True])[0]
    except NarrsparkError as error:
        _LOG.warning("Searching without %s: %s", encoder.model, error)
        return None


def stored_closeness(scene: SceneEntry, target: Vectors | None) -> Closeness:
    """What has no vector scores 0."""
    blank = Closeness(0, [0] * len(scene.sentences))
    if target is None or not len(scene.vectors):
        return blank
    found = _closeness(scene.vectors, scene.passage_count, target)
    return Closeness(found.own, found.sentences or blank.sentences)


def fresh_closeness(
    scenes: Sequence[SceneEntry], text: str, target: Vectors, encoder: EncoderSettings, folder: Path
) -> list[Closeness]:
    """Encodes each scene's likeliest passages and its sentences, unless `folder` has them."""
    from narrspark.alignment.story import condensed

    own = [
        [condensed(part) for part in likely_passages(scene.row["text"], text)[:_PASSAGES_A_SCENE]]
        for scene in scenes
    ]
    groups = [
        [*sorted(passages), *(sentence for sentence, _, _ in scene.sentences)]
        for passages, scene in zip(own, scenes, strict=True)
    ]
    found = zip(_remembered(groups, encoder, folder), own, strict=True)
    return [_closeness(vectors, len(passages), target) for vectors, passages in found]


def likely_passages(scene_text: str, query: str) -> list[Passage]:
    """A stored scene in the aligner's passages, those with the most of the query's words first."""
    lines = tuple(Element("action", None, line, 0, 0) for line in scene_text.splitlines())
    terms = set(stems(query))
    passages = split_passages([Scene(None, 0, 0, lines)])
    return sorted(passages, key=lambda part: -len(terms.intersection(stems(part.text))))


def _closeness(vectors: Packed, passage_count: int, target: Vectors) -> Closeness:
    """A scene scores halfway between its best passage and the mean of its passages."""
    rows = unit_rows(vectors.astype(np.float32))
    cosines, total = (rows @ target).tolist(), rows[:passage_count].sum(axis=0)
    whole = float(total @ target) / (math.sqrt(total @ total) or 1)
    best = max(cosines[:passage_count], default=0)
    return Closeness(max(0, (best + whole) / 2), cosines[passage_count:])


def _remembered(groups: list[list[str]], encoder: EncoderSettings, folder: Path) -> list[Packed]:
    """Each group is encoded alone, so that its vectors do not depend on earlier searches."""
    model = encoder.digest() + fingerprint(encoder.model)
    keys = [hashlib.sha256(ascii((model, group)).encode()).digest() for group in groups]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "vectors.sqlite", timeout=60)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, packed BLOB)")
        query = "SELECT * FROM vectors WHERE key = ?"
        known = dict(row for key in keys for row in store.execute(query, [key]))
        new = {key: group for key, group in zip(keys, groups, strict=True) if key not in known}
        roles = [[False] * len(group) for group in new.values()]
        encoded = encode_groups(list(new.values()), encoder, queries=roles)
        added = {key: pack(vectors).tobytes() for key, vectors in zip(new, encoded, strict=True)}
        with store:
            store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", added.items())
    known |= added
    return [
        np.frombuffer(known[key], np.int8).reshape(len(group), -1)
        for key, group in zip(keys, groups, strict=True)
    ]

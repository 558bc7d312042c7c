"""How close scenes and sentences are to a query, by the cosine of their embeddings."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.dataset as ds

from narrspark.alignment.passages import Excerpt, excerpts
from narrspark.encoders.sentences import Vectors, encode
from narrspark.encoders.settings import EncoderSettings
from narrspark.errors import NarrsparkError
from narrspark.records import Element, Scene
from narrspark.retrieval.scope import Key, Scope
from narrspark.text.tokens import stems
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import film_owner

_LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class Closeness:
    """Scores of scenes by their own text, and of summary sentences. What is absent scores 0."""

    scenes: dict[Key, float]
    sentences: dict[Key, float]


class Query:
    """A text, and its vector from each model that is asked for. A model is tried once."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._vectors: dict[str, Vectors | None] = {}

    def vector(self, encoder: EncoderSettings) -> Vectors | None:
        if encoder.model not in self._vectors:
            try:
                self._vectors[encoder.model] = encode([self.text], encoder)[0]
            except NarrsparkError as error:
                _LOG.warning("Searching without %s: %s", encoder.model, error)
                self._vectors[encoder.model] = None
        return self._vectors[encoder.model]


def stored_closeness(
    snapshot: Snapshot, scope: Scope, query: Query
) -> Iterator[tuple[str, EncoderSettings, Closeness]]:
    """(movie_id, encoder, cosines) for each film whose stored vectors can be used."""
    movies = {film_owner(movie_id): movie for movie_id, movie in scope.movies.items()}
    for row in snapshot.rows("embeddings", filter=ds.field("owner").isin(list(movies))):
        movie = movies[row["owner"]]
        if not _fits(row["scene_indexes"], movie):
            continue
        encoder = EncoderSettings.model_validate_json(row["encoder"])
        vectors = np.frombuffer(row["vectors"], "<f4").reshape(len(row["scene_indexes"]), -1)
        target = query.vector(encoder)
        if target is not None and len(target) == vectors.shape[1]:
            cosines = (vectors @ target).tolist()
            yield movie["movie_id"], encoder, _by_unit(cosines, row["scene_indexes"], movie)


def _fits(scene_indexes: list[int | None], movie: Row) -> bool:
    """`narrspark embed` may have stored vectors for a newer draft than the tables hold."""
    last = max((index for index in scene_indexes if index is not None), default=-1)
    return bool(0 <= last < movie["scene_count"])


def _by_unit(cosines: list[float], scene_indexes: list[int | None], movie: Row) -> Closeness:
    """A scene scores its best passage. The passages of no scene open with the summary."""
    movie_id = movie["movie_id"]
    scenes: dict[Key, float] = {}
    summary = []
    for index, cosine in zip(scene_indexes, cosines, strict=True):
        if index is None:
            summary.append(cosine)
        else:
            scenes[movie_id, index] = max(cosine, scenes.get((movie_id, index), 0))
    sentences = enumerate(summary[: movie["sentence_count"]])
    return Closeness(scenes, {(movie_id, index): cosine for index, cosine in sentences})


def fresh_cosines(
    texts: dict[Key, list[str]], target: Vectors, encoder: EncoderSettings
) -> dict[Key, float]:
    """The best cosine among each key's texts, which are encoded now."""
    flat = [(key, text) for key, own in texts.items() for text in own]
    cosines = encode([text for _, text in flat], encoder) @ target
    best: dict[Key, float] = {}
    for (key, _), cosine in zip(flat, cosines.tolist(), strict=True):
        best[key] = max(cosine, best.get(key, 0))
    return best


def likely_passages(scene_text: str, query: str) -> list[Excerpt]:
    """A stored scene in the aligner's passages, those with the most of the query's words first."""
    lines = tuple(Element("action", None, line, 0, 0) for line in scene_text.splitlines())
    terms = set(stems(query))
    passages = excerpts([Scene(None, 0, 0, lines)])
    return sorted(passages, key=lambda part: -len(terms.intersection(stems(part.text))))

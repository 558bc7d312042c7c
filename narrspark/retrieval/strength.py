"""Whether a query's best matches are good ones, or only the least bad."""

import math
from collections.abc import Sequence

import numpy as np

from narrspark.encoders.sentences import unit_rows
from narrspark.encoders.settings import EncoderSettings
from narrspark.encoders.taught import PUBLIC, TAUGHT
from narrspark.retrieval.entries import SceneEntry
from narrspark.retrieval.ranking import Ranking
from narrspark.text.word_vectors import stem_vectors

JUDGED = 10
_FEWEST_SCENES, _MOST_SCENES = 33, 1400  # the sizes that the rule was fitted for
_MOST_TERMS = 7  # a longer query earns no more credit for its length
_RELATED_WORDS_WEIGHT, _CREDIT_PER_TERM, _CHANCE_WEIGHT = 0.7, 0.045, 0.03
_LEAST_STRENGTH = 0.945
_LEAST_COVERAGE = 0.25
# A word that has no vector is mostly a name, which tells a little more than a usual word.
_UNKNOWN_WORD_WEIGHT = 1.2


def is_weak(ranking: Ranking, *, scenes: int, terms: Sequence[str]) -> bool:
    """A rule fitted to the queries of benchmarks/bench_search.py, for two encoders.

    Among more scenes, chance alone gives a better match. A long query is matched less fully. Other
    models' cosines have other scales, so with those only the words are judged, and only among many
    scenes.
    """
    best = ranking.matches[:JUDGED]
    coverage = max((match.coverage for match in best), default=0)
    if math.isclose(coverage, 1):
        return False
    if not _is_calibrated(ranking.encoder):
        return scenes >= _MOST_SCENES and bool(terms) and coverage < _LEAST_COVERAGE
    cosine = max((c for m in best for c in (m.meaning.own, *m.meaning.sentences)), default=0)
    related = max((_related_share(terms, match.scene) for match in best), default=0)
    size = math.log(min(max(scenes, _FEWEST_SCENES), _MOST_SCENES) / _FEWEST_SCENES)
    for_length = _CREDIT_PER_TERM * min(len(terms), _MOST_TERMS)
    strength = cosine + _RELATED_WORDS_WEIGHT * related + for_length - _CHANCE_WEIGHT * size
    return strength < _LEAST_STRENGTH


def _related_share(terms: Sequence[str], scene: SceneEntry) -> float:
    """From 0 to 1: how near each of the query's words comes to one of the scene's, on average."""
    if not terms:
        return 0.0
    held = sorted({*scene.terms, *(term for _, own, _ in scene.sentences for term in own)})
    asked = stem_vectors(terms)
    nearness = (unit_rows(asked) @ unit_rows(stem_vectors(held)).T).max(axis=1, initial=0)
    nearness[np.isin(terms, held)] = 1
    lengths = np.linalg.norm(asked, axis=1)
    return float(np.average(nearness, weights=np.where(lengths, lengths, _UNKNOWN_WORD_WEIGHT)))


def _is_calibrated(encoder: EncoderSettings | None) -> bool:
    names = [name.rpartition("/")[2] for name in (PUBLIC, TAUGHT)]
    return encoder is not None and not encoder.layers and any(n in encoder.model for n in names)

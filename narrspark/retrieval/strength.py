"""Whether a query's best matches are good ones, or only the least bad."""

import math
from collections.abc import Iterable

from narrspark.encoders.settings import EncoderSettings
from narrspark.encoders.taught import PUBLIC, TAUGHT
from narrspark.retrieval.meaning import Closeness, fresh_closeness, query_vector
from narrspark.retrieval.ranking import Ranking
from narrspark.retrieval.scope import Scope
from narrspark.text.tokens import stems

JUDGED = 10
_FEWEST_SCENES, _MOST_SCENES = 33, 1400  # the sizes that the rule was fitted for
_MOST_TERMS = 10  # beyond these, a true query's cosine no longer falls with its length
_CREDIT_PER_TERM = 0.02
_CHANCE_WEIGHT, _COVERAGE_WEIGHT = 0.085, 0.12
_LEAST_STRENGTH, _BEYOND_DOUBT = 0.33, 0.5
_LEAST_COVERAGE = 0.25


def is_weak(ranking: Ranking, scope: Scope, text: str) -> bool:
    """A rule fitted to the queries of benchmarks/bench_search.py, with all-MiniLM-L6-v2's cosines.

    The taught encoder ranks scenes better, but is worse at telling that none fits, so in doubt
    its original reads the best ones again. Other models' cosines have other scales, so with those
    only the words are judged, and only among many scenes.
    """
    best, terms = ranking.matches[:JUDGED], len(set(stems(text)))
    coverage = max((match.coverage for match in best), default=0)
    if math.isclose(coverage, 1):
        return False
    is_taught = _is_whole(ranking.encoder, TAUGHT)
    if not (is_taught or _is_whole(ranking.encoder, PUBLIC)):
        return scope.scene_count >= _MOST_SCENES and terms > 0 and coverage < _LEAST_COVERAGE
    credit = _credit(scope.scene_count, terms, coverage)
    strength = credit + _best_cosine(match.meaning for match in best)
    if is_taught and strength < _BEYOND_DOUBT:
        original, scenes = EncoderSettings(model=PUBLIC), [match.scene for match in best]
        if (target := query_vector(text, original)) is not None:
            again = fresh_closeness(scenes, text, target, original, scope.index.folder)
            strength = credit + _best_cosine(again)
    return strength < _LEAST_STRENGTH


def _credit(scenes: int, terms: int, coverage: float) -> float:
    """Among more scenes, chance alone gives a higher cosine, and a true match is likelier to hold
    the query's rare words. A long query is matched less fully."""
    size = math.log(min(max(scenes, _FEWEST_SCENES), _MOST_SCENES) / _FEWEST_SCENES)
    for_length = _CREDIT_PER_TERM * min(terms, _MOST_TERMS)
    return size * (_COVERAGE_WEIGHT * coverage - _CHANCE_WEIGHT) + for_length


def _best_cosine(scenes: Iterable[Closeness]) -> float:
    return max((cosine for scene in scenes for cosine in (scene.own, *scene.sentences)), default=0)


def _is_whole(encoder: EncoderSettings | None, model: str) -> bool:
    return encoder is not None and not encoder.layers and model.rpartition("/")[2] in encoder.model

"""Scenes ranked by meaning and wording, through their own text and their aligned sentences.

The index proposes a few hundred scenes, by BM25 and by the signs of their vectors. Only those are
scored, with statistics of the titles searched, so no score depends on the index's history.
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from narrspark.encoders.sentences import Vectors
from narrspark.encoders.settings import LINK_ENCODER, EncoderSettings
from narrspark.retrieval.documents import Key
from narrspark.retrieval.entries import SceneEntry
from narrspark.retrieval.meaning import Closeness, fresh_closeness, query_vector, stored_closeness
from narrspark.retrieval.scope import Scope
from narrspark.text.bm25 import idf, saturated
from narrspark.text.tokens import stems

_WORDING_SHARE = 0.25
_BY_WORDS, _BY_SUMMARY, _BY_SIGNS = 100, 20, 200
_SHORTLIST = 40
_FEW_ENOUGH_TO_ENCODE = 200
_LOG = logging.getLogger(__name__)

Scenes = dict[Key, SceneEntry]


@dataclass(frozen=True, slots=True)
class Match:
    """`wording` is BM25 as a share of the best. `coverage` is the share of the query's terms,
    weighted by rarity, that the scene or one of its sentences holds."""

    scene: SceneEntry
    meaning: Closeness
    wording: Closeness
    coverage: float

    @property
    def score(self) -> float:
        """A sentence that beats its scene draws the scene up, as far as their link is trusted."""
        own = _blend(self.meaning.own, self.wording.own)
        linked = zip(
            self.scene.sentences, self.meaning.sentences, self.wording.sentences, strict=True
        )
        lifts = (confidence * (_blend(m, w) - own) for (_, _, confidence), m, w in linked)
        return own + max([0, *lifts])


@dataclass(frozen=True, slots=True)
class Ranking:
    """`matches` come best first. `encoder` gave their cosines, unless no model could be loaded."""

    matches: list[Match]
    encoder: EncoderSettings | None


def rank(scope: Scope, text: str, limit: int) -> Ranking:
    """Cosines from two models cannot be compared. The model that embedded most titles therefore
    scores every result, and encodes the most promising of the other scenes on the spot."""
    index, terms = scope.index, sorted(set(stems(text)))
    targets = _targets(scope, text)
    lead = max(sorted(targets), key=lambda kind: len(scope.by_encoder[kind]), default=None)
    encoder = EncoderSettings.model_validate_json(lead[0]) if lead else LINK_ENCODER
    target = targets[lead] if lead else query_vector(text, encoder)
    led = {story.owner for story in scope.by_encoder[lead]} if lead else set()
    others = {s.owner for kind in targets.keys() - {lead} for s in scope.by_encoder[kind]}
    lacking = [] if target is None else _few_without_vectors(scope, led, others)

    scenes = _keyed(index.by_words("terms", terms, scope.of_scenes, _BY_WORDS + limit))
    scenes |= _keyed(index.by_words("summary", terms, scope.of_scenes, _BY_SUMMARY + limit))
    near = {kind: scope.codes[kind].nearest(targets[kind], _BY_SIGNS + limit) for kind in targets}
    scenes |= _keyed(index.scenes(set(lacking or ()).union(*near.values()) - scenes.keys()))
    wording, coverage = _wording(scope, terms, scenes)

    def match(key: Key, target: Vectors | None) -> Match:
        meaning = stored_closeness(scenes[key], target)
        return Match(scenes[key], meaning, wording[key], coverage[key])

    matches = {key: match(key, target if key[0] in led else None) for key in scenes}
    if target is None:
        return Ranking([matches[key] for key in _top(matches, limit)], None)
    size = max(limit, _SHORTLIST)
    if lacking is None:
        bare = (key for key, scene in scenes.items() if not (key[0] in led and scene.passage_count))
        lacking = _top({key: match(key, None) for key in bare}, size)
    for kind in targets.keys() - {lead}:
        lacking += _top({key: match(key, targets[kind]) for key in near[kind]}, size)
    if lacking:
        encoded = fresh_closeness([scenes[k] for k in lacking], text, target, encoder, index.folder)
        for key, fresh in zip(lacking, encoded, strict=True):
            matches[key] = Match(scenes[key], fresh, wording[key], coverage[key])
    return Ranking([matches[key] for key in _top(matches, limit)], encoder)


def _targets(scope: Scope, text: str) -> dict[tuple[str, int], Vectors]:
    """The query's vector for each encoder that can be loaded, and still fits its stored vectors."""
    found = {
        kind: query_vector(text, EncoderSettings.model_validate_json(kind[0]))
        for kind in scope.by_encoder
    }
    return {kind: v for kind, v in found.items() if v is not None and len(v) == kind[1]}


def _few_without_vectors(scope: Scope, led: set[str], others: set[str]) -> list[Key] | None:
    """The scenes that lack vectors, or None if they are too many. `others` have another model's."""
    found: list[Key] = []
    for owner, story in scope.stories.items():
        indexes = story.unembedded if owner in led else range(story.scene_count)
        if indexes and owner not in others:
            found += [(owner, index) for index in indexes if scope.allows(owner, index)]
        if len(found) > _FEW_ENOUGH_TO_ENCODE:
            _LOG.warning(
                "Many scenes have no usable embeddings, so they are found only by shared words. "
                "`narrspark embed` on the same inputs lets them be found by meaning."
            )
            return None
    return found


def _wording(
    scope: Scope, terms: Sequence[str], scenes: Scenes
) -> tuple[dict[Key, Closeness], dict[Key, float]]:
    """Each scene's BM25 and its sentences', and its coverage."""
    holders = [scope.index.holders(term, scope.of_stories) for term in terms]
    weights = idf(np.array(holders, np.int64), scope.scene_count)
    texts = [t for s in scenes.values() for t in (s.terms, *(own for _, own, _ in s.sentences))]
    counts, columns = np.zeros((len(texts), len(terms))), {t: c for c, t in enumerate(terms)}
    for row, text in enumerate(texts):
        for term in filter(columns.__contains__, text):
            counts[row, columns[term]] += 1
    lengths = np.array([len(text) for text in texts]) / scope.mean_length
    scores = (saturated(counts, lengths[:, None]) * weights).sum(axis=1)
    scores = (scores / (scores.max(initial=0) or 1)).tolist()
    held = (((counts > 0) * weights).sum(axis=1) / (weights.sum() or 1)).tolist()
    wording, coverage, start = {}, {}, 0
    for key, scene in scenes.items():
        end = start + 1 + len(scene.sentences)
        wording[key] = Closeness(scores[start], scores[start + 1 : end])
        coverage[key], start = max(held[start:end]), end
    return wording, coverage


def _blend(meaning: float, wording: float) -> float:
    return (1 - _WORDING_SHARE) * meaning + _WORDING_SHARE * wording


def _keyed(scenes: Iterable[SceneEntry]) -> Scenes:
    return {(scene.owner, scene.row["scene_index"]): scene for scene in scenes}


def _top(matches: dict[Key, Match], count: int) -> list[Key]:
    """The best positive scores, in order. Ties go by key, not by the order that rows came in."""
    ranked = sorted((-match.score, key) for key, match in matches.items())
    return [key for score, key in ranked[:count] if score < 0]

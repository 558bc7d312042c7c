"""Scenes ranked by meaning and wording, through their own text and their aligned sentences."""

import heapq
import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import pyarrow.dataset as ds

from narrspark.alignment.story import condensed
from narrspark.encoders.settings import EncoderSettings
from narrspark.errors import UsageError
from narrspark.retrieval.meaning import (
    Closeness,
    Query,
    fresh_cosines,
    likely_passages,
    stored_closeness,
)
from narrspark.retrieval.scope import Key, Scope, choose_scope
from narrspark.retrieval.wording import word_scores
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import among

_WORDING_SHARE = 0.3
_SHORTLIST = 40
_FEW_ENOUGH_TO_ENCODE = 200
_PASSAGES_A_SCENE = 4
_LOG = logging.getLogger(__name__)

Scores = dict[Key, float]


@dataclass(frozen=True)
class Hit:
    """`sentences` are the scene's aligned ones, the nearest to the query in wording first."""

    movie_id: str
    title: str
    scene_index: int
    heading: str | None
    start_line: int
    end_line: int
    characters: list[str]
    score: float
    sentences: list[str]
    excerpt: str


@dataclass(frozen=True)
class _Scorer:
    wording: Closeness
    links: dict[Key, list[tuple[Key, float]]]  # each scene's sentences, with their confidence

    def sentences_of(self, scenes: Iterable[Key]) -> set[Key]:
        return {sentence for scene in scenes for sentence, _ in self.links.get(scene, ())}

    def score(self, scenes: Iterable[Key], meaning: Closeness) -> Scores:
        """A sentence that beats its scene draws the scene up, as far as their link is trusted."""
        scores = {}
        for scene in scenes:
            own = _blend(scene, meaning.scenes, self.wording.scenes)
            lifts = (
                confidence * (_blend(sentence, meaning.sentences, self.wording.sentences) - own)
                for sentence, confidence in self.links.get(scene, ())
            )
            scores[scene] = own + max([0, *lifts])
        return scores


def search(
    snapshot: Snapshot,
    text: str,
    *,
    films: Sequence[str] = (),
    character: str | None = None,
    limit: int = 10,
) -> list[Hit]:
    """The best scenes for `text`, among those of `films` in which `character` speaks.

    Cosines from two models cannot be compared. The model that embedded most films therefore
    scores every result, and encodes the most promising scenes of the other films on the spot.
    """
    if not text.strip():
        raise UsageError("give some text to search for")
    scope, query = choose_scope(snapshot, films, character), Query(text)
    scorer = _scorer(snapshot, scope, text)
    size = max(limit, _SHORTLIST)

    best: defaultdict[str, Scores] = defaultdict(dict)  # by model
    encoders: dict[str, EncoderSettings] = {}  # by film
    for movie_id, encoder, meaning in stored_closeness(snapshot, scope, query):
        encoders[movie_id] = encoder
        scores = scorer.score(_keys(scope, [movie_id]), meaning)
        best[encoder.model] = _top(best[encoder.model] | scores, size)
    lead = _most_used(encoders.values())

    ranked = best.pop(lead.model, {})
    shortlist = [scene for scores in best.values() for scene in scores]
    shortlist += _by_wording(scope, scope.movies.keys() - encoders.keys(), scorer, size)
    if shortlist:
        meaning = _encode_now(snapshot, shortlist, scorer, query, lead)
        ranked |= scorer.score(shortlist, meaning)
    return _hits(snapshot, scope, _top(ranked, limit), scorer, text)


def _scorer(snapshot: Snapshot, scope: Scope, text: str) -> _Scorer:
    links = defaultdict(list)
    columns = ["movie_id", "scene_index", "sentence_index", "confidence"]
    for row in snapshot.rows("alignments", columns, among(scope.movies)):
        movie_id, scene, sentence, confidence = row.values()
        links[movie_id, scene].append(((movie_id, sentence), confidence or 0))
    wording = Closeness(
        word_scores(snapshot, "scenes", text, scope.movies),
        word_scores(snapshot, "summary_sentences", text, scope.movies),
    )
    return _Scorer(wording, links)


def _blend(key: Key, meaning: Scores, wording: Scores) -> float:
    return (1 - _WORDING_SHARE) * meaning.get(key, 0) + _WORDING_SHARE * wording.get(key, 0)


def _keys(scope: Scope, movie_ids: Iterable[str]) -> list[Key]:
    return [(movie_id, index) for movie_id in movie_ids for index in scope.scenes[movie_id]]


def _top(scores: Scores, count: int) -> Scores:
    """The best positive scores, in order. Ties go by key, not by the order that rows came in."""
    positive = (item for item in scores.items() if item[1] > 0)
    return dict(heapq.nsmallest(count, positive, key=lambda item: (-item[1], item[0])))


def _most_used(encoders: Iterable[EncoderSettings]) -> EncoderSettings:
    uses = Counter(sorted(encoders, key=repr))
    return max(uses, key=uses.__getitem__, default=EncoderSettings())


def _by_wording(scope: Scope, movie_ids: Collection[str], scorer: _Scorer, size: int) -> list[Key]:
    """The scenes worth encoding, among films that have no vectors."""
    scenes = _keys(scope, movie_ids)
    if len(scenes) <= _FEW_ENOUGH_TO_ENCODE:
        return scenes
    _LOG.warning(
        "No usable embeddings for %d of %d films, so their scenes are found only by shared words. "
        "Align them with the default preset to search them by meaning.",
        len(movie_ids),
        len(scope.movies),
    )
    return list(_top(scorer.score(scenes, Closeness({}, {})), size))


def _encode_now(
    snapshot: Snapshot, scenes: list[Key], scorer: _Scorer, query: Query, encoder: EncoderSettings
) -> Closeness:
    target = query.vector(encoder)
    if target is None:
        return Closeness({}, {})
    passages = {
        key: [*map(condensed, likely_passages(row["text"], query.text)[:_PASSAGES_A_SCENE])]
        for key, row in _rows(snapshot, "scenes", "scene_index", scenes).items()
    }
    sentences = _sentence_texts(snapshot, scorer.sentences_of(scenes))
    return Closeness(
        fresh_cosines(passages, target, encoder),
        fresh_cosines({key: [text] for key, text in sentences.items()}, target, encoder),
    )


def _hits(
    snapshot: Snapshot, scope: Scope, scores: Scores, scorer: _Scorer, text: str
) -> list[Hit]:
    scenes = _rows(snapshot, "scenes", "scene_index", scores)
    sentences = _sentence_texts(snapshot, scorer.sentences_of(scores))
    hits = []
    for key, score in scores.items():
        scene = scenes[key]
        linked = sorted(
            scorer.sentences_of([key]), key=lambda k: (-scorer.wording.sentences.get(k, 0), k)
        )
        hits.append(
            Hit(
                movie_id=scene["movie_id"],
                title=scope.movies[scene["movie_id"]]["title"],
                scene_index=scene["scene_index"],
                heading=scene["heading"],
                start_line=scene["start_line"],
                end_line=scene["end_line"],
                characters=scene["characters"],
                score=score,
                sentences=[sentences[sentence] for sentence in linked],
                excerpt=likely_passages(scene["text"], text)[0].text,
            )
        )
    return hits


def _sentence_texts(snapshot: Snapshot, keys: Collection[Key]) -> dict[Key, str]:
    rows = _rows(snapshot, "summary_sentences", "sentence_index", keys)
    return {key: row["text"] for key, row in rows.items()}


def _rows(snapshot: Snapshot, table: str, index: str, keys: Collection[Key]) -> dict[Key, Row]:
    """The rows with these keys, in key order."""
    if not keys:
        return {}
    movie_ids, indexes = map(set, zip(*keys, strict=True))
    near = snapshot.rows(table, filter=among(movie_ids) & ds.field(index).isin(list(indexes)))
    found = {(row["movie_id"], row[index]): row for row in near}
    return {key: found[key] for key in sorted(keys)}

"""Second opinions on a pair, as traits for a regression that also weighs the first one's odds."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from narrspark.alignment.evidence import best_passages, passage_support
from narrspark.alignment.matrices import Matrix, linked_pairs, log_odds, pair_mask
from narrspark.alignment.soft import Traits
from narrspark.alignment.story import Story
from narrspark.records import Reading

Scorer = Callable[[Sequence[tuple[str, str]]], NDArray[np.float32]]

# For a sentence, a cross-encoder reads this many passages of this many likely scenes.
_PASSAGES, _SCENES, _LEAST_CONFIDENCE = 2, 4, 0.05


def relevance(story: Story, confidence: Matrix, scorer: Scorer) -> Matrix:
    """(scenes, sentences): a cross-encoder's best logit for each likely pair, and NaN elsewhere."""
    ranks = np.argsort(np.argsort(-confidence, axis=0, kind="stable"), axis=0)
    support = passage_support(story)
    asked = [
        (pair, passage.text)
        for pair in linked_pairs((ranks < _SCENES) & (confidence >= _LEAST_CONFIDENCE))
        for passage in best_passages(story, support, pair)[:_PASSAGES]
    ]
    logits = scorer([(story.sentences.texts[pair[1]], text) for pair, text in asked])
    found = np.full(story.shape, np.nan)
    for (pair, _), logit in zip(asked, logits, strict=True):
        found[pair] = np.fmax(found[pair], logit)
    return found


def reranker_traits(confidence: Matrix, logits: Matrix) -> Traits:
    return {
        "odds": log_odds(confidence),
        "relevance": logits,
        "behind_best": np.fmax.reduce(logits, axis=0) - logits,
    }


def reading_traits(confidence: Matrix, reading: Reading) -> Traits:
    sure = pair_mask(reading.sure, confidence.shape)
    return {
        "odds": log_odds(confidence),
        "sure": sure * 1.0,
        "maybe": pair_mask(reading.maybe - reading.sure, confidence.shape) * 1.0,
        # The more scenes a reader is sure of for one sentence, the less each is worth.
        "sure_of_others": sure * np.log(sure.sum(axis=0).clip(min=1)),
    }

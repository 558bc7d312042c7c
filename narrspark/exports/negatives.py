"""Hard negatives: scenes of the same story that read like a sentence, but do not show it."""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from itertools import chain

import numpy as np
import pyarrow.dataset as ds

from narrspark.evaluation.links import Pair
from narrspark.exports.passages import Span, sentence_spans
from narrspark.text.bm25 import bm25
from narrspark.text.tokens import stems
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.stories import StoredStory
from narrspark.warehouse.tables import CORRECTIONS


def rejected_pairs(snapshot: Snapshot) -> defaultdict[str, set[Pair]]:
    """The pairs that a correction says no to, by their story's `owner`."""
    rejected = defaultdict(set)
    placed = (ds.field("verdict") == "no") & ds.field("scene_index").is_valid()
    for row in snapshot.rows(CORRECTIONS.name, ["owner", "scene_index", "sentence_index"], placed):
        rejected[row["owner"]].add((row["scene_index"], row["sentence_index"]))
    return rejected


def hard_negatives(
    story: StoredStory, rejected: Collection[Pair], count: int
) -> dict[int, list[int]]:
    """For each linked sentence, the scenes that a person rejected, and then the best by BM25.

    No scene is taken that has a link to the sentence, however weak, or the text of one that has.
    Those next to a linked scene come last, since an event often runs on into them.
    """
    linked = defaultdict(set)
    for link in story.links:
        linked[link["sentence_index"]].add(link["scene_index"])
    if not (linked and count):
        return {sentence: [] for sentence in linked}
    texts = [scene["text"] for scene in story.scenes]
    scores = bm25(
        [list(chain(*_stems(text))) for text in texts], [stems(s["text"]) for s in story.sentences]
    )

    def ranked(sentence: int, scenes: set[int]) -> list[int]:
        shown = {texts[scene] for scene in scenes}
        beside = {scene + step for scene in scenes for step in (-1, 1)}
        others = np.argsort(-scores[:, sentence], kind="stable").tolist()
        others.sort(key=lambda scene: ((scene, sentence) not in rejected, scene in beside))
        return [scene for scene in others if texts[scene] not in shown][:count]

    return {sentence: ranked(sentence, scenes) for sentence, scenes in linked.items()}


def likest_span(text: str, sentence: str) -> Span:
    """The sentence of a scene's `text` that shares most words with the summary's `sentence`."""
    wanted = set(stems(sentence))
    shared = [len(wanted.intersection(terms)) for terms in _stems(text)]
    return sentence_spans(text)[shared.index(max(shared))]


@lru_cache(maxsize=512)
def _stems(text: str) -> list[list[str]]:
    return [stems(text[start:end]) for start, end in sentence_spans(text)]

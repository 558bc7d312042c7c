import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi

from narrspark.alignment.paper import similarity
from narrspark.alignment.passages import PASSAGE_WORDS, split_passages
from narrspark.alignment.story import condensed
from narrspark.text.bm25 import bm25
from tests.unit.harbour import scene

TEXTS = st.lists(st.lists(st.sampled_from("abcdefg"), max_size=12), min_size=1, max_size=8)
EAST, NORTH_EAST, NORTH = np.array([[1, 0], [0.8, 0.6], [0, 1]], dtype=np.float32)


class LuceneBM25(BM25Okapi):
    def _calc_idf(self, holders):
        size = self.corpus_size
        self.idf = {term: np.log(1 + (size - n + 0.5) / (n + 0.5)) for term, n in holders.items()}


@given(TEXTS.filter(any), TEXTS)
def test_sparse_bm25_equals_rank_bm25(documents, queries):
    expected = np.column_stack([LuceneBM25(documents).get_scores(query) for query in queries])
    assert bm25(documents, queries) == pytest.approx(expected)


@pytest.mark.parametrize("others", [0, 1, 2, 9])
def test_a_shared_word_scores_above_zero_however_few_the_scenes(others):
    scores = similarity.document_relevance([["reef"]] + [["fog"]] * others, [["reef"]])
    assert scores[0, 0] > 0
    assert not scores[1:].any()


def test_sentence_similarity_is_the_scenes_best():
    script = np.array([NORTH, NORTH_EAST, -EAST])
    scores = similarity.sentence_similarity(script, [0, 0, 2], np.array([EAST]), scenes=3)
    assert scores[:, 0] == pytest.approx([0.8, 0, 0])


def test_word_overlap_counts_similar_words_and_unknown_ones_that_are_equal():
    vectors = np.array([EAST, NORTH_EAST, NORTH, 0 * EAST])
    scenes = [["wedding", "fog"], ["fog"], ["marry", "wedding", "zzyx"], []]
    words = ["marry", "wedding", "fog", "zzyx"]
    overlap = similarity.word_overlap(scenes, [["marry", "zzyx"]], words, vectors)
    assert overlap[:, 0] == pytest.approx([0.8, 0, 2, 0])


def test_entity_overlap_counts_each_entity_once():
    overlap = similarity.entity_overlap(["E1 E1 and E2", "E12"], ["E1 meets E2 and E1"])
    assert overlap[:, 0].tolist() == [2, 0]


def test_contextual_overlap_adds_each_tokens_best_match_in_the_scene():
    script = [([0], np.array([EAST, NORTH_EAST])), ([0, 1], np.array([NORTH_EAST]))]
    summary = [np.array([EAST, EAST]), np.zeros((0, 2), dtype=np.float32), np.array([NORTH])]
    overlap = similarity.contextual_overlap(script, summary, scenes=2)
    assert overlap == pytest.approx(np.array([[2, 0, 0], [1.6, 0, 0]]))


@pytest.mark.parametrize("text", ["The tide turns again. " * 200, "fog " * 900, "霧" * 9000])
def test_passages_quote_all_of_a_long_scene_in_short_parts(text):
    long = scene("Night.", ("ODILE", text.strip()))
    parts = [part.text for part in split_passages([long])]
    assert len(parts) > 5
    assert all(part in long.text and len(part.split()) <= 2 * PASSAGE_WORDS for part in parts)
    assert "".join("".join(parts).split()) == "".join(long.text.split())


def test_an_empty_scene_still_has_a_passage():
    assert [part.scene_index for part in split_passages([scene(), scene("Rain.")])] == [0, 1]


def test_condensing_drops_filler_and_repeated_cues():
    (passage,) = split_passages(
        [scene(("ANN", "Oh, the boat!"), ("BO", "Not it."), ("ANN", "It's: gone."))]
    )
    assert condensed(passage) == "ann boat bo not gone"

"""BM25 for one query over a whole table, in one pass and with no index.

Arrow splits the text, and Python stems only the few distinct tokens that could match.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from narrspark.retrieval.scope import Key
from narrspark.text.tokens import stems
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.stories import among

_K1, _B = 1.5, 0.75
_BATCH_ROWS = 4096
_STEM_TAIL = 2  # letters that a stem may not share with its word, as in dying and die
_INDEX_COLUMN = {"scenes": "scene_index", "summary_sentences": "sentence_index"}


def word_scores(
    snapshot: Snapshot, table: str, query: str, movie_ids: Collection[str]
) -> dict[Key, float]:
    """A score for each scene or sentence that shares a stem with the query. The best has 1."""
    terms = sorted(set(stems(query)))
    keys: list[Key] = []
    counts, lengths = [], []
    total_rows = total_length = 0
    for batch_keys, texts in _batches(snapshot, table, movie_ids) if terms else ():
        count, length = term_counts(texts, terms)
        matching = np.flatnonzero(count.any(axis=1))
        keys += [batch_keys[row] for row in matching]
        counts.append(count[matching])
        lengths.append(length[matching])
        total_rows += len(texts)
        total_length += int(length.sum())
    if not keys:
        return {}
    frequency = np.concatenate(counts)
    holders = np.count_nonzero(frequency, axis=0)
    # Lucene's IDF, which stays positive however common the term.
    idf = np.log1p((total_rows - holders + 0.5) / (holders + 0.5))
    damping = _K1 * (1 - _B + _B * np.concatenate(lengths) * total_rows / total_length)
    scores = (idf * frequency / (frequency + damping[:, None])).sum(axis=1)
    return dict(zip(keys, (scores / scores.max()).tolist(), strict=True))


def term_counts(
    texts: Sequence[str], terms: Sequence[str]
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """How often each text holds each stem, as (texts, terms), and each text's length in tokens."""
    split = pc.utf8_split_whitespace(pa.array(texts, pa.string()))
    tokens = pc.dictionary_encode(split.flatten())
    openings = [term[: max(1, len(term) - _STEM_TAIL)] for term in terms]
    pattern = "|".join([*openings, "[^[:ascii:]]"])
    likely = pc.match_substring_regex(tokens.dictionary, pattern, ignore_case=True)
    column = {term: index for index, term in enumerate(terms)}
    in_token = np.zeros((len(tokens.dictionary), len(terms)), np.float32)
    candidates = tokens.dictionary.filter(likely).to_pylist()
    for row, token in zip(np.flatnonzero(likely), candidates, strict=True):
        for term in stems(token):
            if term in column:
                in_token[row, column[term]] += 1
    token_ids = tokens.indices.to_numpy()
    hits = in_token.sum(axis=1)[token_ids] > 0
    counts = np.zeros((len(texts), len(terms)), np.float32)
    np.add.at(counts, pc.list_parent_indices(split).to_numpy()[hits], in_token[token_ids[hits]])
    return counts, pc.list_value_length(split).to_numpy()


def _batches(
    snapshot: Snapshot, table: str, movie_ids: Collection[str]
) -> Iterator[tuple[list[Key], list[str]]]:
    index = _INDEX_COLUMN[table]
    rows = snapshot.rows(table, ["movie_id", index, "text"], among(movie_ids))
    while batch := list(islice(rows, _BATCH_ROWS)):
        yield [(row["movie_id"], row[index]) for row in batch], [row["text"] for row in batch]

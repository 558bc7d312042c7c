"""Train, validation and test splits by film, with drafts of one film kept together."""

import hashlib
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import StoredStory

SPLITS = ("train", "validation", "test")

_LEAST_OVERLAP = 0.1
_SHINGLE_WORDS = 5
_SKETCH_SIZE = 512
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio
_BLOCK_FILMS = 256

Sketch = NDArray[np.uint64]


def assign_splits(films: Iterable[StoredStory], shares: Sequence[float]) -> dict[str, str]:
    """Each story's split, by its `story_id`. The same stories and shares give the same answer."""
    groups = sorted(draft_groups(films), key=lambda ids: hashlib.sha256(ids[0].encode()).digest())
    total = sum(map(len, groups))
    quotas = {n: total * s / sum(shares) for n, s in zip(SPLITS, shares, strict=True) if s > 0}
    first, *held_out = quotas
    splits: dict[str, str] = {}
    for name in reversed(held_out):
        for movie_id in _take(groups, quotas[name]):
            splits[movie_id] = name
    return splits | {movie_id: first for group in groups for movie_id in group}


def _take(groups: list[list[str]], quota: float) -> list[str]:
    """Remove groups that hold about `quota` films: at least one group, but never the last."""
    taken: list[str] = []
    for group in groups[::-1]:
        if len(groups) > 1 and len(taken) + len(group) <= max(1, round(quota)):
            taken += group
            groups.remove(group)
    if not taken and len(groups) > 1:
        taken = min(groups, key=len)
        groups.remove(taken)
    return taken


def draft_groups(films: Iterable[StoredStory]) -> list[list[str]]:
    """Ids of films that are joined by much the same script, or much the same summary."""
    ids, scripts, summaries = [], [], []
    for film in films:
        ids.append(film.story_id)
        scripts.append(_sketch(film.scenes))
        summaries.append(_sketch(film.sentences))
    if not ids:
        return []
    alike = _alike(scripts) + _alike(summaries)
    groups = defaultdict(list)
    for movie_id, group in zip(ids, connected_components(alike, directed=False)[1], strict=True):
        groups[group].append(movie_id)
    return [sorted(group) for group in groups.values()]


def _sketch(rows: Iterable[Row]) -> Sketch:
    """The smallest hashes of the text's runs of words: a bottom-k MinHash."""
    words = re.findall(r"\w+", " ".join(row["text"] for row in rows).lower())
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint64, len(words))
    width = min(_SHINGLE_WORDS, len(words))
    shingles = np.zeros(len(words) - width + 1, np.uint64)
    for offset in range(width):
        shingles = (shingles + hashes[offset : offset + len(shingles)]) * _MIXER
    return np.unique(shingles)[:_SKETCH_SIZE].copy()


def _alike(sketches: Sequence[Sketch]) -> sparse.csr_array:
    """Nonzero for each two sketches that have enough of the smaller one in common."""
    sizes = np.array([len(one) for one in sketches])
    _, columns = np.unique(np.concatenate(sketches), return_inverse=True)
    held = sparse.csr_array((np.ones(len(columns), np.float32), columns, [0, *np.cumsum(sizes)]))
    holders = held.T.tocsr()
    blocks = []
    for start in range(0, len(sizes), _BLOCK_FILMS):
        block = (held[start : start + _BLOCK_FILMS] @ holders).tocoo()
        block.data /= np.minimum(sizes[start + block.row], sizes[block.col])
        block.data[block.data < _LEAST_OVERLAP] = 0
        block.eliminate_zeros()
        blocks.append(block)
    return sparse.vstack(blocks, format="csr")

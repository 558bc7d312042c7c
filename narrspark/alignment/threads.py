"""The threads of an interleaved story: scenes with much the same cast, which others cut between.

A summary may tell the threads one after another, or cut between them too. Either way it tells
each thread in the order of its scenes, and one sentence often spans several of them.
"""

from collections.abc import Sequence

import numpy as np

from narrspark.alignment.matrices import Indices, Matrix
from narrspark.records import Scene
from narrspark.text.bm25 import count_terms, vocabulary

# More scenes than this are no single episode.
_MOST_SCENES = 500
# In an interleaved story, a scene is this much more like its likest later scene than its next.
_LEAST_INTERLEAVING = 0.45
# Few scenes alternate by chance, so those likenesses must also add up to this much.
_LEAST_IN_ALL = 9
# Over this many sentences, the pull of one sentence on another falls to 1/e.
_SENTENCE_REACH = 2.0
# Over this many scenes of a thread, so does the pull of one scene on another.
_SCENE_REACH = 0.5


def interleaved_kinship(scenes: Sequence[Scene]) -> Matrix | None:
    """(scenes, scenes), from 0 to 1: how alike two casts are. None unless the story interleaves."""
    if not _LEAST_IN_ALL <= len(scenes) <= _MOST_SCENES:
        return None
    speakers = [[e.speaker for e in scene.elements if e.speaker] for scene in scenes]
    casts = count_terms(speakers, vocabulary(speakers)).sqrt().toarray()
    casts /= np.linalg.norm(casts, axis=1, keepdims=True).clip(min=1)
    kinship: Matrix = (casts @ casts.T) ** 2
    np.fill_diagonal(kinship, 1)
    interleaving = np.triu(kinship, 2).max(axis=1).mean() - kinship.diagonal(1).mean()
    least = max(_LEAST_INTERLEAVING, _LEAST_IN_ALL / len(scenes))
    return kinship if interleaving >= least else None


def thread_terms(kinship: Matrix | None, scenes: Indices, chances: Matrix) -> dict[str, Matrix]:
    """What a scene's thread says of each pair, given the chances of all pairs.

    `scenes` has each passage's scene. `chances` and the terms are (scenes, sentences).
    """
    if kinship is None:
        return {}
    earlier, later = np.tril(kinship, -1), np.triu(kinship, 1)
    sentences = np.arange(chances.shape[1])
    ahead = sentences[None, :] - sentences[:, None]
    pull = np.exp((1 - np.abs(ahead)) / _SENTENCE_REACH)
    just_before, just_after = pull * (ahead > 0), pull * (ahead < 0)
    in_thread, lengths = kinship @ chances, np.bincount(scenes)
    out_of_order = later @ chances @ just_before + earlier @ chances @ just_after

    # How far its thread has come, in the script by each scene and in the summary by each sentence.
    shown = (earlier @ lengths + lengths / 2) / (kinship @ lengths)
    before, after = in_thread @ (ahead > 0), in_thread @ (ahead < 0)
    told = (before + 0.5) / (before + after + 1)

    def nearest(kin: Matrix) -> Matrix:
        """Each scene's kin from left to right, discounted by the kin that come first."""
        return np.asarray(kin * np.exp((kin - kin.cumsum(axis=1)) / _SCENE_REACH))

    return {
        "thread_neighbours": np.log1p(in_thread @ (just_before + just_after)),
        "thread_disorder": np.log1p(out_of_order),
        "thread_lag": np.abs(shown[:, None] - told),
        "thread_previous": nearest(earlier[:, ::-1])[:, ::-1] @ chances,
        "thread_following": nearest(later) @ chances,
    }

"""Fits recap/learned/appeal.json: a ridge regression from a clip's cues and shape to its mark."""

import math
from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge

from narrspark.recap.learned.appeal import FIRST, LAST, STEM
from narrspark.recap.learned.lines import Lines
from narrspark.recap.learned.spans import CLEAN_PAUSE
from narrspark.text.word_vectors import known_stems, stem_vectors

PENALTY = 120
MIN_CLIPS, MIN_SHOWS = 5, 4  # Rarer cues are names and catchphrases.
LEAST_WEIGHT = 0.01
# How freely a cue's weight may grow, by its first letters, against that of a word anywhere.
_FREEDOM = {"=": 3.0, FIRST: 0.7, LAST: 0.7}


class MarkedClip(NamedTuple):
    show: str
    cues: dict[str, float]
    mark: float


def shape(lines: Lines, first: int, last: int, names: Container[str]) -> dict[str, float]:
    """Fitted beside the cues, so that those need not stand for it. The cutter weighs it anew."""
    terms = [term for own in lines.terms[first : last + 1] for term in own]
    pauses = lines.pauses[first : last + 2].tolist()
    return {
        "=lone": first == last,
        "=lines": last - first,
        "=words": math.log(sum(lines.lengths[first : last + 1].tolist())),
        "=terms": math.log1p(len(set(terms))),
        "=names": math.sqrt(sum(term in names for term in terms)),
        "=pause within": math.log1p(max(pauses[1:-1], default=0)),
        "=pause before": math.log1p(min(pauses[0], CLEAN_PAUSE)),
        "=pause after": math.log1p(min(pauses[-1], CLEAN_PAUSE)),
    }


def line_cues(lines: Lines, row: int) -> tuple[list[str], list[str], list[str]]:
    """The cues that get a weight: in any line of a clip, in its first, and in its last."""
    cues = lines.cues(row)
    plain = [cue for cue in cues if " " not in cue or cue[0] in "^#"]
    return (
        [*plain, *(STEM + term for term in lines.terms[row])],
        [FIRST + cue for cue in plain],
        [LAST + cue for cue in cues if cue[0] in "^#" or cue[-1] == "$"],
    )


def clip_cues(lines: Lines, first: int, last: int, names: Container[str]) -> dict[str, float]:
    own = [line_cues(lines, row) for row in range(first, last + 1)]
    counts = Counter([*(cue for cues in own for cue in cues[0]), *own[0][1], *own[-1][2]])
    return {**counts, **shape(lines, first, last, names)}


def fit_appeal(clips: Sequence[MarkedClip]) -> dict[str, float]:
    vectorizer = DictVectorizer()
    table = sparse.csr_array(vectorizer.fit_transform([clip.cues for clip in clips]))
    cues, show = vectorizer.feature_names_, np.array([clip.show for clip in clips])
    uses = np.array([table[show == one].sign().sum(axis=0) for one in np.unique(show)])
    is_stem = np.array([cue.startswith(STEM) for cue in cues])
    freedom = np.array([_freedom(cue) for cue in cues]) * ~is_stem
    freedom *= (uses.sum(axis=0) >= MIN_CLIPS) & (np.count_nonzero(uses, axis=0) >= MIN_SHOWS)
    meanings = table @ (stem_vectors([cue[1:] for cue in cues]) * is_stem[:, None])
    design = sparse.hstack([table * freedom, meanings], "csr")
    fit = Ridge(PENALTY, solver="sparse_cg").fit(design, [clip.mark for clip in clips])
    on_cues, on_meaning = np.split(fit.coef_, [len(cues)])
    stems = known_stems()
    names = [*cues, *(STEM + stem for stem in stems)]
    weights = np.concatenate([on_cues * freedom, stem_vectors(stems) @ on_meaning])
    kept = zip(names, weights.round(2).tolist(), strict=True)
    return {name: weight for name, weight in kept if abs(weight) >= LEAST_WEIGHT}


def _freedom(cue: str) -> float:
    return next((own for start, own in _FREEDOM.items() if cue.startswith(start)), 1.0)

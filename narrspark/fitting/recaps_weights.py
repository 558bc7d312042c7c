"""The two regressions behind a model of recaps: which lines are quoted, and which passages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from narrspark.recap.learned.lines import Array
from narrspark.recap.learned.model import Weights

MIN_CUE_USES = 8
# A cue must be used by so many shows, and not mostly by one, or it is a name or a catchphrase.
MIN_CUE_SHOWS, MAX_SHOW_SHARE = 4, 0.6
WORD_C = 0.05
LEAST_WORD_WEIGHT = 0.004
PENALTY = 0.15
# How far a feature's weight in older passages may differ, as against its common weight.
OLDER_FREEDOM = 0.6


class WordFitter:
    """Logistic regression from the cues in a line to whether any recap quotes it."""

    def __init__(self, cues: Iterable[Sequence[str]], quoted: Array, show: Array) -> None:
        least = MIN_CUE_USES if len(quoted) > 100 * MIN_CUE_USES else 1
        counter = CountVectorizer(analyzer=list, min_df=least, dtype=np.float64)
        table = counter.fit_transform(cues)
        rates = np.vstack([table[show == one].mean(axis=0).A1 for one in np.unique(show)])
        common = np.ones(table.shape[1], dtype=bool)
        if len(rates) > MIN_CUE_SHOWS:
            common = (rates > 0).sum(axis=0) >= MIN_CUE_SHOWS
            common &= rates.max(axis=0) < MAX_SHOW_SHARE * rates.sum(axis=0)
        self._table, self._cues = table[:, common], counter.get_feature_names_out()[common]
        self._quoted = quoted

    def fit(self, rows: Array) -> dict[str, float]:
        if len(set(self._quoted[rows])) < 2:
            return {}
        model = LogisticRegression(
            C=WORD_C, solver="liblinear", dual=True, intercept_scaling=5, tol=0.01, random_state=0
        )
        weights = model.fit(self._table[rows], self._quoted[rows]).coef_[0].round(3).tolist()
        pairs = zip(self._cues, weights, strict=True)
        return {cue: weight for cue, weight in pairs if abs(weight) >= LEAST_WORD_WEIGHT}


@dataclass(frozen=True, slots=True)
class RecapExample:
    """A sample of one recap's passages. `stands_for` counts the passages that each represents."""

    features: dict[str, Array]
    older: Array
    quoted: Array
    stands_for: Array


def fit_passages(examples: Sequence[RecapExample], names: Sequence[str]) -> Weights:
    """A softmax over each recap's passages, fitted to where its quotations lie."""
    table = np.column_stack([np.concatenate([e.features[n] for e in examples]) for n in names])
    older, quoted, stands_for = (
        np.concatenate([getattr(example, name) for example in examples])
        for name in ("older", "quoted", "stands_for")
    )
    one = names.index("one")
    mean, spread = table.mean(axis=0), table.std(axis=0) + 0.01
    mean[one], spread[one] = 0, 0.5
    scaled = ((table - mean) / spread).astype(np.float32)
    side = np.where(older, OLDER_FREEDOM, -OLDER_FREEDOM)
    sizes = np.array([len(example.older) for example in examples])
    starts = np.cumsum(sizes) - sizes
    quoted = quoted / quoted.sum()
    totals = np.add.reduceat(quoted, starts)

    def loss(weights: Array) -> tuple[float, Array]:
        common, own = (scaled @ part for part in weights.reshape(2, -1).astype(np.float32))
        scores = common + side * own
        scores -= np.repeat(np.maximum.reduceat(scores, starts), sizes)
        odds = np.exp(scores) * stands_for
        sums = np.add.reduceat(odds, starts)
        errors = odds * np.repeat(totals / sums, sizes) - quoted
        gradient = np.concatenate([e.astype(np.float32) @ scaled for e in (errors, side * errors)])
        value = totals @ np.log(sums) - quoted @ scores + PENALTY / 2 * weights @ weights
        return float(value), gradient + PENALTY * weights

    start = np.zeros(2 * len(names))
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40})
    common, own = best.x.reshape(2, -1)
    raw = np.array([common - OLDER_FREEDOM * own, common + OLDER_FREEDOM * own]) / spread
    raw[:, one] -= raw @ mean
    return {name: (a, b) for name, (a, b) in zip(names, raw.T.round(4).tolist(), strict=True)}

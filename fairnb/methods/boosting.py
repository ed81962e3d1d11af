"""Gradient boosting (Friedman, 2001), with every cut of every column tried.

scikit-learn's `GradientBoostingClassifier` grows the same trees, but sorts
each column again at every node of each. Here a column is sorted once. Its
`HistGradientBoostingClassifier` is as quick, but is another model.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit, logit
from sklearn.utils.validation import check_is_fitted, validate_data

from fairnb.methods.bases import BinaryClassifier
from fairnb.metrics.counts import Array, Floats

# scikit-learn's defaults.
TREES = 100
DEPTH = 3
LEARNING_RATE = 0.1
_FLAT = 1e-150
_TIED = 1e-9


class _Rule(NamedTuple):
    """One side of a cut."""

    column: int
    threshold: np.float64
    above: bool

    def holds(self, X: Array) -> Array:
        return (X[:, self.column] > self.threshold) == self.above


class _Cuts:
    """A cut after each distinct value of each column, in one long list."""

    def __init__(self, X: Array) -> None:
        found = [np.unique(column, return_inverse=True) for column in X.T]
        sizes = [len(values) for values, _ in found]
        self.value = np.concatenate([values for values, _ in found])
        self.column = np.repeat(range(len(sizes)), sizes)
        ranks = np.column_stack([rank for _, rank in found])
        self.of_row = ranks + np.cumsum([0, *sizes[:-1]])

    def below(self, rows: Array, residual: Floats) -> Floats:
        """Per cut: how many of `rows` lie below it, and their residuals."""
        cuts, size = self.of_row.take(rows, axis=0), len(self.value)
        weights = residual[rows].repeat(cuts.shape[1])
        sums = [np.bincount(cuts.ravel(), w, size) for w in (None, weights)]
        # The running sum has passed every row once for each earlier column.
        passed = np.outer([len(rows), residual[rows].sum()], self.column)
        return np.cumsum(sums, axis=1, dtype=float) - passed


@dataclass(eq=False, repr=False)
class BoostedTrees(BinaryClassifier):
    """The model of a default `GradientBoostingClassifier`, for two labels.

    Of equally good cuts it takes the first, and scikit-learn may take another.
    It also cuts between values less than 1e-7 apart, as scikit-learn does not.
    """

    def fit(self, X: Any, y: Any) -> Self:
        label = self._learn_labels(X, y) == self.classes_[1]
        X = self._numbers(X)
        cuts, everyone = _Cuts(X), np.arange(len(X))
        self.start_ = logit(label.mean())
        self.leaves_ = []
        score = np.full(len(X), self.start_)
        for _ in range(TREES):
            chance = expit(score)
            residual, curvature = label - chance, chance * (1 - chance)
            below = cuts.below(everyone, residual)
            for rules, rows in _leaves(X, residual, cuts, everyone, below, ()):
                step = _newton_step(residual[rows], curvature[rows])
                score[rows] += step
                self.leaves_.append((rules, step))
        return self

    def decision_function(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = self._numbers(X)
        score = np.full(len(X), self.start_)
        for rules, value in self.leaves_:
            score += value * np.all([rule.holds(X) for rule in rules], axis=0)
        return score

    def predict_proba(self, X: Any) -> Floats:
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> Array:
        second = self.decision_function(X) >= 0
        return self.classes_[second.astype(int)]

    def _numbers(self, X: Any) -> Array:
        """In single precision, as scikit-learn's trees take them."""
        return validate_data(self, X, dtype=np.float32, order="F", reset=False)


def _leaves(
    X: Array,
    residual: Floats,
    cuts: _Cuts,
    rows: Array,
    below: Floats,
    rules: tuple[_Rule, ...],
) -> Iterator[tuple[tuple[_Rule, ...], Array]]:
    """The rules and rows of each leaf that grows from a node."""
    best = _best_cut(below) if len(rules) < DEPTH else None
    if best is None:
        yield rules, rows
        return
    column = cuts.column[best]
    values = X[:, column].take(rows)
    high = values > cuts.value[best]
    threshold = np.mean([values[~high].max(), values[high].min()], dtype=float)
    sides = {False: rows[~high], True: rows[high]}
    fewer, more = sorted(sides, key=lambda side: len(sides[side]))
    # What the smaller side lacks is on the larger. A last leaf needs neither.
    last = len(rules) + 1 == DEPTH
    part = below if last else cuts.below(sides[fewer], residual)
    for side, sums in ((fewer, part), (more, below - part)):
        longer = (*rules, _Rule(column, threshold, side))
        yield from _leaves(X, residual, cuts, sides[side], sums, longer)


def _newton_step(residual: Floats, curvature: Floats) -> float:
    """Nothing, in a leaf whose chances have all been rounded to 0 or 1."""
    if (bend := curvature.mean()) < _FLAT:
        return 0.0
    return LEARNING_RATE * residual.mean() / bend


def _best_cut(below: Floats) -> int | None:
    """The one that most reduces the squared residuals, if any parts rows."""
    count, total = below
    pairs = count * (count[-1] - count)
    excess = total - count * (total[-1] / count[-1])
    gain = np.where(pairs > 0, excess**2 / np.maximum(pairs, 1), -1)
    # Rounding, and so the order of the rows, must not break a tie.
    best = int(np.argmax(gain >= (1 - _TIED) * gain.max()))
    return best if pairs[best] else None

"""`BoostedTrees` against scikit-learn's `GradientBoostingClassifier`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.tree import DecisionTreeRegressor

from fairnb.methods import BoostedTrees


def table(rows, seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack(
        [
            rng.normal(size=rows),
            rng.poisson(3, rows),
            rng.random(rows) < 0.3,
            np.full(rows, 0.1),
            rng.lognormal(10, 1, rows).round(-3),
        ]
    )
    merit = X[:, 0] * (1 - 2 * X[:, 2]) + X[:, 1] / 2 - 2
    return X, (merit + rng.logistic(size=rows) > 0).astype(int)


def test_it_is_scikit_learns_model_unless_cuts_tie():
    same = []
    for seed in range(4):
        (X, y), (new, _) = table(1000, seed), table(1000, seed + 10)
        ours = BoostedTrees().fit(X, y)
        theirs = GradientBoostingClassifier(random_state=0).fit(X, y)
        assert np.mean(ours.predict(new) == theirs.predict(new)) > 0.95
        apart = abs(ours.predict_proba(new) - theirs.predict_proba(new))
        same.append(np.mean(apart < 1e-9) > 0.95)
    assert np.mean(same) >= 0.5


def test_where_cuts_tie_each_tree_is_still_as_good():
    X, y = table(1000, seed=1)
    X, model = X.astype(np.float32), BoostedTrees().fit(X, y)
    score, leaves = np.full(len(y), model.start_), iter(model.leaves_)
    for _ in range(100):
        residual, fitted = y - expit(score), np.full(len(y), np.nan)
        while np.isnan(fitted).any():
            rules, step = next(leaves)
            inside = np.all([rule.holds(X) for rule in rules], axis=0)
            fitted[inside] = residual[inside].mean()
            score[inside] += step
        tree = DecisionTreeRegressor(max_depth=3, random_state=0)
        expected = tree.fit(X, residual).predict(X)
        assert_allclose(np.var(residual - fitted), np.var(residual - expected))


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (np.ones((6, 2)), [0, 1, 1, 0, 1, 1]),
        (np.arange(6.0)[:, None], [0, 0, 0, 1, 1, 1]),
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]),
        ([[0], [1]], [1, 0]),
    ],
    ids=["constant", "separable", "exclusive or", "two rows"],
)
def test_degenerate_tables(X, y):
    ours = BoostedTrees().fit(X, y)
    theirs = GradientBoostingClassifier(random_state=0).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), 0, 1e-9)
    assert_array_equal(ours.predict(X), theirs.predict(X))


def test_no_coding_container_or_row_order_changes_a_decision():
    X, y = table(300, 0)
    words = np.array(["yes", "no"])
    frame = pd.DataFrame(X, columns=[*"abcde"])
    recoded = BoostedTrees().fit(frame[::-1], words[y][::-1])
    plain = BoostedTrees().fit(X, y)
    assert_array_equal(recoded.predict(frame), words[plain.predict(X)])


def test_a_column_in_tiny_units_is_still_cut():
    X, y = table(300, 0)
    tiny = X * 2.0**-40
    expected = BoostedTrees().fit(X, y).predict_proba(X)
    assert_allclose(BoostedTrees().fit(tiny, y).predict_proba(tiny), expected)


def test_a_missing_value_is_refused():
    X, y = table(50, 0)
    X[3, 1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        BoostedTrees().fit(X, y)

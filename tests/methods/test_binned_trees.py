import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from fairnb.methods.binned_trees import BinnedTrees

rng = np.random.default_rng(0)
X = rng.normal(size=(1600, 5))
Y = X.sum(axis=1) + rng.logistic(size=len(X)) > 0.5
X[:, 1], X[:, 2], X[:, 3], X[:, 4] = (
    X[:, 1].round(1),
    X[:, 2] > 0,
    7,
    X[:, 4].clip(0),
)
WEIGHTS = {
    "none": None,
    "equal": np.ones(800),
    "whole": rng.integers(3, size=800),
    "any": rng.exponential(size=800),
}


def assert_same_model(X, weight=None, **settings):
    ours, theirs = (
        kind(max_iter=8, random_state=0, **settings)
        .fit(X[:800], Y[:800], weight)
        .predict_proba(X)
        for kind in (BinnedTrees, HistGradientBoostingClassifier)
    )
    assert (ours == theirs).all()


@pytest.mark.parametrize("max_bins", [16, 255])
@pytest.mark.parametrize("weight", WEIGHTS)
def test_the_model_is_scikit_learns(weight, max_bins):
    assert_same_model(X, WEIGHTS[weight], max_bins=max_bins)


@pytest.mark.parametrize(
    "settings",
    [
        {"class_weight": "balanced"},
        {"categorical_features": [2]},
        {"early_stopping": True},
    ],
)
def test_with_other_settings(settings):
    assert_same_model(X, **settings)


def test_with_missing_values():
    assert_same_model(np.where(X < -1.5, np.nan, X))

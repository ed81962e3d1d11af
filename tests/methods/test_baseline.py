"""`logistic` against the scikit-learn pipeline that it stands for."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from fairnb.methods import logistic


def theirs(**settings):
    model = LogisticRegression(**{"max_iter": 1000, **settings})
    return Pipeline([("scale", StandardScaler()), ("model", model)])


def table(kind="plain"):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 300) if kind == "wide" else (800, 5))
    noise = 0 if kind == "separable" else rng.logistic(size=len(X))
    y = (X[:, 0] - X[:, 1] / 2 + noise > 0.7).astype(int)
    if kind == "constant":
        X[:, 2], X[:, 3] = 0.1, 0
    if kind == "collinear":
        X[:, 2], X[:, 3] = X[:, 0], X[:, 0] + X[:, 1]
    if kind == "far from zero":
        X = X * [1e-6, 1e6, 1, 1, 1] + [0, 0, 1e6, 0, 0]
    return X, y


KINDS = [
    "plain",
    "separable",
    "constant",
    "collinear",
    "wide",
    "far from zero",
]
WEIGHTS = [None, np.random.default_rng(1).integers(0, 4, 800)]


def both(X, y, weight=None, **settings):
    weight = None if weight is None else weight[: len(y)]
    return [
        make(**settings).fit(X, y, model__sample_weight=weight)
        for make in (logistic, theirs)
    ]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("weight", WEIGHTS)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"C": 0.01, "class_weight": "balanced"},
        {"C": np.inf, "class_weight": {0: 3}},
    ],
)
def test_the_default_solver_stops_where_scikit_learn_does(
    kind, weight, settings
):
    X, y = table(kind)
    ours, expected = both(X, y, weight, **settings)
    for step, other in zip(ours, expected, strict=True):
        assert vars(step).keys() >= {k for k in vars(other) if k[-1] == "_"}
    assert_allclose(ours[0].scale_, expected[0].scale_)
    assert_array_equal(ours[-1].n_iter_, expected[-1].n_iter_)
    assert_allclose(ours[-1].coef_, expected[-1].coef_, rtol=1e-5, atol=1e-7)
    assert_allclose(ours.predict_proba(X), expected.predict_proba(X), 0, 1e-6)


@pytest.mark.parametrize("kind", KINDS[:4])
@pytest.mark.parametrize("weight", WEIGHTS)
@pytest.mark.parametrize("solver", ["liblinear", "saga"])
@pytest.mark.parametrize("C", [0.02, 0.3])
def test_an_l1_penalty_has_the_minimum_of_the_solver_named(
    kind, weight, solver, C
):
    X, y = table(kind)
    settings = {"solver": solver, "l1_ratio": 1, "C": C, "random_state": 0}
    ours = logistic(**settings).fit(X, y, model__sample_weight=weight)
    exact = theirs(**settings, tol=1e-7, max_iter=10_000)
    exact.fit(X, y, model__sample_weight=weight)
    assert_allclose(ours.predict_proba(X), exact.predict_proba(X), 0, 2e-4)
    if kind != "collinear":  # Equal columns may share a coefficient any way.
        assert_array_equal(ours[-1].coef_ == 0, exact[-1].coef_ == 0)


@pytest.mark.parametrize(
    "settings",
    [
        {"fit_intercept": False},
        {"solver": "newton-cholesky"},
        {"solver": "liblinear"},
        {"solver": "saga", "l1_ratio": 0.5},
        {"solver": "liblinear", "l1_ratio": 1, "intercept_scaling": 9},
        # Enough for liblinear, though not for L-BFGS-B.
        {"solver": "liblinear", "l1_ratio": 1, "tol": 0.01, "max_iter": 5},
    ],
)
def test_other_settings_are_scikit_learns(settings):
    with warnings.catch_warnings(action="error"):
        ours, expected = both(*table(), random_state=0, **settings)
    assert_allclose(ours[-1].coef_, expected[-1].coef_, atol=1e-9)


@pytest.mark.parametrize("kind", KINDS[:4])
@pytest.mark.parametrize("solver", ["lbfgs", "liblinear", "saga"])
def test_the_books_settings_take_the_short_way(kind, solver, monkeypatch):
    monkeypatch.setattr(LogisticRegression, "fit", None)
    monkeypatch.setattr(StandardScaler, "fit", None)
    X, y = table(kind)
    model = logistic(solver=solver, l1_ratio=int(solver != "lbfgs"), C=0.1)
    assert model.fit(pd.DataFrame(X), y).score(X, y) > 0.7


def containers():
    X, y = table()
    frame = pd.DataFrame(X, columns=[*"abcde"])
    words = np.array(["yes", "no"])[y]
    return [
        (X.tolist(), y.tolist()),
        (X.astype(np.float32), y.astype(float)),
        (frame.assign(c=X[:, 2] > 0, d=X[:, 3].astype(int)), y == 1),
        (frame.astype("Float64"), pd.Series(y, dtype="Int64")),
        (frame, pd.Series(words, dtype="category")),
        (frame, words),
        (frame, y + (X[:, 2] > 1)),
    ]


@pytest.mark.parametrize(("X", "y"), containers())
def test_any_container_and_coding(X, y):
    ours, expected = both(X, y)
    ours = pickle.loads(pickle.dumps(ours))
    assert ours.classes_.dtype == np.asarray(y).dtype
    assert_array_equal(ours.predict(X), expected.predict(X))
    assert_allclose(ours.predict_proba(X), expected.predict_proba(X), 0, 1e-9)


def mistakes():
    X, y = table()
    return [
        (np.where(X > 2, np.nan, X), y, None, {}),
        (np.where(X > 2, np.inf, X), y, None, {}),
        (sparse.csr_array(X), y, None, {}),
        (X[:0], y[:0], None, {}),
        (X, y[1:], None, {}),
        (X, y * 0, None, {}),
        (X, y + 0.5, None, {}),
        (X, y, np.ones(3), {}),
        (X, y, np.where(y, np.nan, 1), {}),
        (X, y, np.zeros(len(y)), {}),
        (X, y, None, {"C": -1}),
        (X, y, None, {"l1_ratio": 1}),
    ]


@pytest.mark.parametrize(("X", "y", "weight", "settings"), mistakes())
def test_a_mistake_gets_scikit_learns_error(X, y, weight, settings):
    messages = []
    for make in (logistic, theirs):
        with pytest.raises(ValueError) as error:
            make(**settings).fit(X, y, model__sample_weight=weight)
        messages.append(str(error.value)[:20])
    assert messages[0] == messages[1]


def test_new_rows_need_the_training_columns():
    X, y = table()
    frame = pd.DataFrame(X, columns=[*"abcde"])
    with pytest.raises(NotFittedError):
        logistic()[0].transform(frame)
    model = logistic().set_output(transform="pandas").fit(frame, y)
    assert list(model[-1].feature_names_in_) == list(frame)
    assert_array_equal(frame, table()[0])
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[[*"edcba"]])


@pytest.mark.parametrize("settings", [{}, {"solver": "saga", "l1_ratio": 1}])
def test_a_fit_that_stops_short_warns(settings):
    with pytest.warns(ConvergenceWarning):
        logistic(max_iter=2, **settings).fit(*table())

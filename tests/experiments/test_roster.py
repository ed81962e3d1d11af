from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline

from fairnb.experiments import Fold, change, kfold, run
from fairnb.experiments.roster import (
    CANDIDATES,
    INNER_FOLDS,
    fit_roster,
    fit_rosters,
    jointly,
    subsample,
    train_adversaries,
)
from fairnb.methods import (
    AdversarialDebiasing,
    Augmentation,
    F1Threshold,
    RejectOption,
    Reweighing,
    Unaware,
)


@pytest.fixture
def fold(loans):
    return Fold(loans.take(range(400)), loans.take(range(400, 600)), 1, 2)


def estimators(fold, learner):
    """Each method as a reader would fit it, one at a time."""
    model, group = CANDIDATES[learner][0], fold.train.protected
    inner = StratifiedKFold(
        INNER_FOLDS, shuffle=True, random_state=fold.random_state
    )

    def tuned(scoring):
        grid = {"choice": CANDIDATES[learner]}
        steps = Pipeline([("choice", model)])
        return GridSearchCV(steps, grid, scoring=scoring, cv=inner)

    named = {
        "baseline": model,
        "tuned for ACC": tuned("accuracy"),
        "tuned for BACC": tuned("balanced_accuracy"),
        "F1 threshold": F1Threshold(model, folds=INNER_FOLDS),
        "unaware": Unaware(model, group=group),
        "augmented": Augmentation(model, group=group),
        "reweighed": Reweighing(model, group=group),
        "reject option": RejectOption(
            model, group=group, privileged=1, folds=INNER_FOLDS
        ),
    }
    if learner == "linear":
        named["adversarial"] = AdversarialDebiasing(
            group=group, criterion="statistical_parity"
        )
    return named


def test_rosters_fitted_together_are_those_fitted_alone(fold):
    folds = [fold, replace(fold, seed=2, train=fold.test, test=fold.train)]
    folds.append(replace(folds[-1], seed=3))
    for own, roster in zip(folds, fit_rosters(folds, "linear"), strict=True):
        alone = fit_roster(own, "linear").methods
        assert list(roster.methods) == list(alone)
        for name, method in roster.methods.items():
            assert method.test == pytest.approx(alone[name].test)


def test_each_fold_gets_its_own_adversary(loans):
    data, splits = loans.take(range(400)), kfold(3, seeds=1)
    adversary = train_adversaries([data], splits)
    model = AdversarialDebiasing(
        group=data.protected, criterion="statistical_parity"
    )

    def trial(fold):
        reordered = replace(fold, test=fold.test.take(range(99, -1, -1)))
        flipped = replace(fold.train, y=1 - fold.train.y)
        relabeled = replace(fold, train=flipped)
        assert adversary(fold) is adversary(fold)
        for own in (fold, reordered, relabeled):
            off = abs(adversary(own).test - own.probability(model))
            yield {"off": off.max()}

    assert run(trial, [data], splits, intervals=False).off.max() < 1e-9


@pytest.mark.parametrize("learner", CANDIDATES)
def test_sharing_scores_changes_no_decision(fold, learner):
    methods = fit_roster(fold, learner).methods
    expected = estimators(fold, learner)
    assert methods.keys() == expected.keys()
    for name, model in expected.items():
        fitted = fold.fit(model)
        on_train, on_test = methods[name].decide(fold)
        assert (on_train == fitted.predict(fold.train.X)).all(), name
        assert (on_test == fitted.predict(fold.test.X)).all(), name


def test_no_choice_sees_a_test_label(fold):
    flipped = replace(fold, test=replace(fold.test, y=1 - fold.test.y))
    first, second = (fit_roster(f, "linear") for f in (fold, flipped))
    assert (first.held_out == second.held_out).all()
    for name, method in first.methods.items():
        again = second.methods[name].decide(flipped)[1]
        assert (method.decide(fold)[1] == again).all(), name


def test_a_method_that_approves_everyone_is_marked(fold):
    rare = pd.Series(np.arange(400) % 20 > 0, fold.train.y.index).astype(int)
    lopsided = replace(fold, train=replace(fold.train, y=rare))
    assert fit_roster(lopsided, "linear").methods["reweighed"].warned
    assert not fit_roster(fold, "linear").methods["reweighed"].warned


def test_a_subsample_keeps_rows_whole(loans):
    part = subsample(loans, 100)
    assert part.X.index.nunique() == 100
    assert part.X.equals(loans.X.loc[part.y.index])
    assert part.X.equals(subsample(loans, 100).X)
    assert subsample(loans, 601).X.equals(loans.X)


@given(st.integers(1, 8), st.integers(2, 12), st.integers(0, 99))
def test_joint_intervals_are_bonferronis(methods, folds, seed):
    # So close together that no interval reaches an impossible accuracy.
    acc = np.random.default_rng(seed).normal(0.5, 0.005, (methods + 1, folds))
    results = pd.DataFrame(
        {"model": model, "fold": fold, "acc": value}
        for (model, fold), value in np.ndenumerate(acc)
    ).assign(data="d", seed=0, n_train=4, n_test=1)
    found = jointly(change(results, 0, metrics=["acc"]), folds)
    moved = acc[1:] - acc[0]
    error = moved.std(axis=1, ddof=1) * np.sqrt(1 / folds + 1 / 4)
    low, high = stats.t.interval(
        1 - 0.05 / methods, folds - 1, moved.mean(axis=1), error
    )
    assert np.allclose(found["low"], low)
    assert np.allclose(found["high"], high)


def test_bad_settings_are_named(fold):
    with pytest.raises(ValueError, match="learner='forest'"):
        fit_roster(fold, "forest")
    with pytest.raises(ValueError, match="max_rows"):
        subsample(fold.train, 0)
    with pytest.raises(ValueError, match="n_folds"):
        jointly(pd.DataFrame(), 1)

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairnb
from fairnb.methods import RejectOption, logistic
from fairnb.methods.aif360_loader import import_aif360
from fairnb.methods.reject_option import THRESHOLDS, approve, search_band
from fairnb.metrics import FairnessWarning


def scored(seed, n=300, n_groups=2):
    rng = np.random.default_rng(seed)
    group = rng.integers(n_groups, size=n)
    # Rounded, so that scores tie with each other and with the grid.
    score = np.clip(rng.normal(0.4 + 0.2 * (group == 1), 0.2), 0, 1).round(2)
    return score, (rng.random(n) < score).astype(int), group


@pytest.mark.parametrize(
    ("criterion", "metric_name", "seed", "every"),
    [
        ("statistical_parity", "Statistical parity difference", 0, 1),
        ("average_odds", "Average odds difference", 1, 9),
        ("equal_opportunity", "Equal opportunity difference", 2, 9),
    ],
)
def test_it_makes_aif360s_choice(criterion, metric_name, seed, every):
    # aif360 takes seconds over the whole grid, so it searches that once.
    middles = THRESHOLDS[::every]
    score, label, group = scored(seed)
    truth = import_aif360("datasets").BinaryLabelDataset(
        df=pd.DataFrame({"group": group, "y": label}),
        label_names=["y"],
        protected_attribute_names=["group"],
    )
    predicted = truth.copy(deepcopy=True)
    predicted.scores = score[:, None]
    peer = import_aif360(
        "algorithms.postprocessing"
    ).RejectOptionClassification(
        [{"group": 0}],
        [{"group": 1}],
        num_class_thresh=len(middles),
        metric_name=metric_name,
    )
    decisions = peer.fit(truth, predicted).predict(predicted).labels.ravel()
    band = search_band(
        score, label, group, criterion=criterion, thresholds=middles
    )
    assert band.met
    assert band[:2] == pytest.approx(
        (peer.classification_threshold, peer.ROC_margin)
    )
    assert (approve(score, group == 1, *band[:2]) == decisions).all()


def largest_gap_by_hand(criterion, decided, label, group):
    def rates(own):
        if criterion == "predictive_parity":
            return [label[own & decided].mean()]
        return [decided[own & (label == y)].mean() for y in (0, 1)]

    by_group = np.array([rates(group == code) for code in np.unique(group)])
    return np.abs(by_group - by_group[1]).max()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("criterion", ["predictive_parity", "equalized_odds"])
@pytest.mark.parametrize("n_groups", [2, 3])
@pytest.mark.parametrize("bound", [0.2, 0.1, 0.0])
def test_it_makes_brute_forces_choice(bound, n_groups, criterion):
    score, label, group = scored(3, n_groups=n_groups)
    middles = [0.4, 0.5]
    bands = [(t, margin) for t in middles for margin in np.linspace(0, t, 50)]
    bacc, gap = np.empty((2, len(bands)))
    for i, band in enumerate(bands):
        decided = approve(score, group == 1, *band)
        bacc[i] = np.mean([(decided[label == y] == y).mean() for y in (0, 1)])
        gap[i] = largest_gap_by_hand(criterion, decided, label, group)
    met = gap <= bound
    best = np.where(met, bacc, 0).argmax() if met.any() else np.nanargmin(gap)
    found = search_band(
        score,
        label,
        group,
        criterion=criterion,
        bound=bound,
        thresholds=middles,
    )
    assert found[:2] == bands[best]
    assert (abs(found.gap), found.met) == (gap[best], met.any())


@given(st.floats(0.1, 0.9), st.floats(0, 0.5), st.integers(0, 99))
def test_the_band_only_helps_one_group_and_hurts_the_other(t, margin, seed):
    score, _, group = scored(seed)
    moved = approve(score, group == 1, t, margin).astype(int) - (score > t)
    assert (moved[group == 0] >= 0).all()
    assert (moved[group == 1] <= 0).all()
    assert not moved[abs(score - t) > margin + 1e-12].any()


def test_a_bound_that_no_band_meets(loans):
    model = RejectOption(
        logistic(),
        group="sex",
        privileged=0,
        threshold=0.5,
        bound=0,
        random_state=0,
    )
    with pytest.warns(FairnessWarning) as caught:
        model.set_params(criterion="predictive_parity").fit(loans.X, loans.y)
    assert not model.search_.met
    assert f"smallest gap, {model.search_.gap:+.3f}" in str(caught[0].message)


@pytest.mark.filterwarnings("ignore:.*cancel in aod")
def test_the_searched_band_narrows_the_gap_on_new_rows(compas):
    train, test = compas.take(range(3000)), compas.take(range(3000, 6150))
    model = RejectOption(
        logistic(), group="race", privileged=1, random_state=0
    )
    decisions = model.fit(train.X, train.y).predict(test.X)
    table = fairnb.evaluate(
        test.y, decisions, group=test.group, privileged="Caucasian"
    )
    assert abs(table["spd"].item()) < 0.1 < 0.6 < table["acc"].item()


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"privileged": "man"}, "not one of the groups"),
        ({"margin": 10}, "margin"),
        ({"criterion": "odds"}, "'average_odds'"),
    ],
)
def test_a_bad_setting_is_named(loans, setting, cause):
    model = RejectOption(
        logistic(), **{"group": "sex", "privileged": 1, **setting}
    )
    with pytest.raises(ValueError, match=cause):
        model.fit(loans.X, loans.y)


def test_the_wrong_group_named_as_privileged_is_flagged(compas):
    model = RejectOption(logistic(), group="race", privileged=0, margin=0.1)
    with pytest.warns(FairnessWarning, match="already approves less often"):
        model.fit(compas.X, compas.y)

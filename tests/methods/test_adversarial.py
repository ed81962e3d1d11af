import tracemalloc

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit, log_softmax
from sklearn.base import clone

from fairnb.datasets.synthetic import planted_proxies
from fairnb.experiments import measure, noting_warning
from fairnb.methods import AdversarialDebiasing, Unaware, adversarial, logistic
from fairnb.methods.networks import (
    CLUES,
    SHARPNESS,
    Adam,
    Adversary,
    Predictor,
    glorot,
)
from fairnb.metrics import FairnessWarning


def numerical_gradient(loss, parameters):
    start = parameters.copy()

    def at(values):
        parameters[:] = values.reshape(start.shape)
        return loss()

    gradient = approx_fprime(start.ravel(), at, 1e-7)
    parameters[:] = start
    return pytest.approx(gradient.reshape(start.shape), abs=2e-6)


def loss_of_guessing(criterion, weights, logit, label, group):
    approved = expit(SHARPNESS * logit)
    decision, one = 2 * approved - 1, np.ones(len(label))
    clues = {
        "statistical_parity": [one, decision],
        "equalized_odds": [
            *(1 - label, label),
            *((1 - label) * decision, label * decision),
        ],
        "predictive_parity": [one, 2 * label - 1],
    }[criterion]
    losses = -log_softmax(weights @ clues, axis=0)[group, range(len(group))]
    if criterion != "predictive_parity":
        return losses.mean()
    sizes = np.bincount(group, approved) / approved.sum()
    return np.average(losses + np.log(sizes[group]), weights=approved)


@pytest.mark.parametrize("n_groups", [2, 3])
@pytest.mark.parametrize("hidden", [0, 4])
@pytest.mark.parametrize("criterion", CLUES)
def test_every_gradient_numerically(criterion, hidden, n_groups):
    rng = np.random.default_rng(0)
    X, group = (
        rng.normal(size=(2, 30, 4)),
        rng.integers(n_groups, size=(2, 30)),
    )
    label = (rng.random((2, 30)) < np.where(group, 0.9, 0.1)).astype(int)
    keep = rng.random((2, 30, hidden)) > 0.2, 1 / 0.8
    size = len(glorot(3, hidden, rng))
    predictor = Predictor(rng.normal(0, 0.5, (2, size)), hidden)
    adversary = Adversary(criterion, n_groups, stack=2)
    adversary.parameters[:] = rng.normal(0, 0.1, adversary.parameters.shape)
    # The first adversary reads the label rightly, and the second wrongly.
    adversary.parameters[:, 0, 1] = -1, 1

    def own_loss():
        logit = predictor.forward(X, *keep)[0][:, 0]
        return np.sum(np.logaddexp(0, logit) - label * logit) / 30

    def guessing():
        logit = predictor.forward(X, *keep)[0][:, 0]
        each = zip(adversary.parameters, logit, label, group, strict=True)
        return np.array([loss_of_guessing(criterion, *own) for own in each])

    logit, layer = predictor.forward(X, *keep)
    own_slope = (expit(logit) - label[:, None]) / 30
    gradient, slope = adversary.assess(logit, label, group)
    assert gradient == numerical_gradient(
        lambda: guessing().sum(), adversary.parameters
    )
    heeded = [1, criterion != "predictive_parity"]
    for slopes, loss in [
        (own_slope, own_loss),
        (slope, lambda: guessing() @ heeded),
    ]:
        analytic = predictor.backward(X, layer, slopes)
        assert analytic == numerical_gradient(loss, predictor.parameters)


@pytest.mark.filterwarnings("ignore:.*better than a coin")
@pytest.mark.parametrize("most_in_a_step", [1, 25_000, 10**7])
@pytest.mark.parametrize("hidden", [0, 5])
@pytest.mark.parametrize("criterion", CLUES)
def test_a_network_is_the_same_alone_or_in_any_stack(
    criterion, hidden, most_in_a_step, monkeypatch
):
    monkeypatch.setattr(adversarial, "MOST_IN_A_STEP", most_in_a_step)
    rng, trainings = np.random.default_rng(0), []
    shapes = 5 * [(301, 2)] + 2 * [(301, 3)] + [(90, 3), (301, 2)]
    for seed, (rows, groups) in enumerate(shapes):
        X = rng.normal(size=(rows, 6))
        X[:, 0] = rng.integers(groups, size=rows)
        trainings.append((X, X[:, :2].sum(axis=1) > 0.5, seed))
    model = AdversarialDebiasing(
        group=0,
        criterion=criterion,
        hidden=hidden,
        aware=False,
        strength=0.5,
        epochs=6,
        favorable=True,
        learning_rate=0.1,
    )
    copies = list(model.fit_copies(trainings))
    for (X, y, seed), copy in zip(trainings, copies, strict=True):
        alone = clone(model).set_params(random_state=seed).fit(X, y)
        assert copy.get_params() == alone.get_params()
        assert copy.predict_proba(X) == pytest.approx(
            alone.predict_proba(X), abs=1e-5 if hidden else 1e-10
        )
    assert model.random_state is None
    assert not hasattr(model, "classes_")


@pytest.mark.filterwarnings("ignore:.*better than a coin")
def test_more_copies_take_no_more_memory(loans):
    model = AdversarialDebiasing(group="sex", epochs=1, hidden=200, strength=0)

    def peak(copies):
        tracemalloc.start()
        for _ in model.fit_copies([(loans.X, loans.y, 0)] * copies):
            pass
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    model.fit(loans.X, loans.y)  # The first fit imports modules.
    assert peak(50) < 1.2 * peak(10)


def test_each_copy_warns_for_itself(loans):
    model = AdversarialDebiasing(group="sex", aware=False, strength=0)
    blank = (0 * loans.X).assign(sex=loans.X["sex"])
    copies = model.fit_copies((X, loans.y, 0) for X in (loans.X, blank) * 2)
    warned = [noting_warning(next, copies)[1] for _ in range(4)]
    assert warned == [False, True, False, True]


def test_adams_first_step_has_the_size_of_its_rate():
    position = np.zeros(2)
    Adam(position).step(np.array([50.0, -0.01]), rate=0.1)
    assert position == pytest.approx([-0.1, 0.1], abs=1e-4)


@pytest.fixture(scope="module")
def towns():
    return planted_proxies(3000, seed=11), planted_proxies(20_000, seed=12)


def held_out(towns, **settings):
    train, test = towns
    model = AdversarialDebiasing(
        group="sex", aware=False, random_state=0, **settings
    )
    scores = measure(test, model.fit(train.X, train.y).predict(test.X))
    return scores | {"fpr": 2 * scores["aod"] - scores["eod"]}


@pytest.mark.parametrize("hidden", [0, 16])
@pytest.mark.parametrize(
    ("criterion", "gaps", "strength"),
    [
        ("statistical_parity", ["spd"], 10),
        ("equalized_odds", ["eod", "fpr"], 10),
        ("predictive_parity", ["ppd"], 300),
    ],
)
def test_each_adversary_closes_its_own_gap(
    towns, criterion, gaps, strength, hidden
):
    before = held_out(towns, strength=0, hidden=hidden)
    after = held_out(
        towns, criterion=criterion, strength=strength, hidden=hidden
    )
    for gap in gaps:
        assert abs(after[gap]) < abs(before[gap]) / 3
    assert after["acc"] > 0.62


def test_without_an_adversary_it_is_logistic_regression(towns):
    train, test = towns
    ours = AdversarialDebiasing(
        group="sex", aware=False, strength=0, random_state=0
    )
    theirs = Unaware(logistic(), group="sex")
    p, q = (
        m.fit(train.X, train.y).predict_proba(test.X) for m in (ours, theirs)
    )
    assert abs(p - q).max() < 0.02


def test_an_unaware_predictor_never_sees_the_group(loans):
    model = AdversarialDebiasing(group="sex", aware=False, random_state=0).fit(
        loans.X, loans.y
    )
    flipped = loans.X.assign(sex=1 - loans.X["sex"])
    assert (model.predict_proba(loans.X) == model.predict_proba(flipped)).all()


def test_fewer_rows_than_one_batch():
    X = np.column_stack([np.arange(20) % 2, np.arange(20) // 2])
    y = (np.arange(20) >= 10).astype(int)
    assert (
        AdversarialDebiasing(group=0, random_state=0).fit(X, y).score(X, y)
        >= 0.9
    )


def test_predictive_parity_follows_the_favorable_label(loans):
    model = AdversarialDebiasing(
        group="sex", criterion="predictive_parity", random_state=0
    )
    expected = model.fit(loans.X, loans.y).predict(loans.X)
    flipped = model.set_params(favorable=0).fit(loans.X, 1 - loans.y)
    assert (flipped.predict(loans.X) == 1 - expected).all()


def test_one_decision_for_everyone_is_flagged(loans):
    X = loans.X[["sex"]].assign(constant=1.0)
    with pytest.warns(FairnessWarning, match="same decision"):
        AdversarialDebiasing(group="sex", aware=False).fit(X, loans.y)


@pytest.mark.parametrize(
    "setting",
    [
        {"criterion": "parity"},
        {"strength": -1},
        {"epochs": 0},
        {"dropout": 1},
        {"hidden": 2.5},
    ],
)
def test_a_bad_setting_is_named(loans, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        AdversarialDebiasing(group="sex", **setting).fit(loans.X, loans.y)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_missing_feature_is_an_error_not_a_refusal(loans, value):
    model = AdversarialDebiasing(group="sex", random_state=0).fit(
        loans.X, loans.y
    )
    with pytest.raises(ValueError, match="missing value in 600 rows"):
        model.predict(loans.X.assign(age=value))


@pytest.mark.filterwarnings("error")
def test_the_defaults_keep_a_useful_model_on_compas(compas):
    train, test = compas.take(range(4000)), compas.take(range(4000, 6150))
    model = AdversarialDebiasing(group="race", random_state=0)
    scores = measure(test, model.fit(train.X, train.y).predict(test.X))
    assert abs(scores["aod"]) < 0.06
    assert scores["acc"] > 0.63
    with pytest.warns(FairnessWarning, match="barely better than a coin"):
        model.set_params(aware=False).fit(train.X, train.y)

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fairnb
from fairnb.experiments import commonality as index
from fairnb.experiments import run, two_methods
from fairnb.experiments.two_methods import (
    MAIN,
    SETUPS,
    each_split,
    matched_band,
    one_split,
    overwrite,
    redraw,
    run_setups,
    splits,
)
from fairnb.methods import AdversarialDebiasing, Unaware, logistic


def test_the_papers_toy_example():
    holders = ["ABCG", "DG", "ABEG"]
    toy = pd.DataFrame(
        [[p in who for who in holders] for p in "ABCDEFG"]
    ).astype(int)
    assert (7 * index.commonality(toy, toy)).tolist() == pytest.approx(
        [8, 8, 4, 2, 4, 0, 10]
    )


@pytest.mark.parametrize(
    ("bias", "repaying"),
    [(overwrite(0.6), 0.4 * 201 / 310), (redraw(0.6), 0.4)],
)
def test_a_bias_touches_only_the_women(bias, repaying):
    german, rng = fairnb.load("german"), np.random.default_rng(0)
    women = german.group == "women"
    labels = pd.concat([bias(german, rng).y for _ in range(50)], axis=1)
    assert labels[~women].eq(german.y[~women], axis=0).all(axis=None)
    assert labels[women].mean(axis=None) == pytest.approx(repaying, abs=0.012)
    assert german.y.sum() == 700


def test_one_split_is_the_fold_of_that_seed_in_a_run():
    german = fairnb.load("german")
    folds = run(lambda fold: [{"given": fold}], [german], splits(3))["given"]
    alone = one_split(german, seed=2)
    assert alone.test.X.equals(folds[2].test.X)
    assert alone.random_state == folds[2].random_state


def test_running_setups_together_is_fitting_each_model_alone(monkeypatch):
    monkeypatch.setattr(two_methods, "FOLDS_AT_ONCE", 2)
    german = fairnb.load("german")
    setups = {n: SETUPS[n] for n in (MAIN, "mild bias", "SPD adversary")}
    runs = run_setups(
        lambda _, people: [{"people": people}],
        setups,
        each_split(german, 3),
        vary=lambda fold: replace(fold, number=1),
    )
    assert runs["setup"].tolist() == 3 * list(setups)
    for name, seed, people in runs.itertuples(index=False):
        fold = replace(setups[name].biased(one_split(german, seed)), number=1)
        models = {
            "score": Unaware(logistic(), group="sex"),
            "adversarial score": AdversarialDebiasing(
                group="sex", aware=False, **setups[name].adversary
            ),
        }
        assert people.index.equals(fold.test.X.index)
        for column, model in models.items():
            assert np.allclose(people[column], fold.probability(model))


def test_the_matched_band_takes_each_groups_top_scorers():
    people = pd.DataFrame(
        {
            "privileged": [True, True, True, False, False, False],
            "score": [0.9, 0.8, 0.7, 0.1, 0.3, 0.2],
            "adversarial": [False, False, True, True, False, True],
        }
    )
    assert matched_band(people).tolist() == [1, 0, 0, 0, 1, 1]


def decisions(reject_only, adversary_only):
    kinds = ["band"] * reject_only + ["adversary"] * adversary_only + ["both"]
    kind = pd.Series(kinds)
    return pd.DataFrame(
        {"reject option": kind != "adversary", "adversarial": kind != "band"}
    )


def test_the_groups_are_compared_by_welchs_test():
    values = pd.Series([1.0, 2, 2, 3, 5, 9, 100])
    result = index.compare_groups(values, decisions(4, 2))
    expected = stats.ttest_ind([1, 2, 2, 3], [5, 9], equal_var=False)
    assert (result["t"], result["p"]) == pytest.approx(tuple(expected))
    assert result["ad-only.mean"] == 7


def test_one_person_is_no_sample():
    result = index.compare_groups(pd.Series([1.0, 2, 9, 5]), decisions(2, 1))
    assert np.isnan([result["t"], result["p"], result["ad-only.sd"]]).all()


def test_a_link_through_the_score_alone_is_removed():
    rng = np.random.default_rng(0)
    score = pd.Series(rng.random(5000))
    values = -3 * score + rng.normal(0, 0.3, 5000)
    people = pd.DataFrame(
        {"score": score, "adversarial score": score + rng.normal(0, 0.1, 5000)}
    )
    assert values.corr(people["adversarial score"]) < -0.8
    assert abs(index.lift_correlation(values, people)) < 0.05


@pytest.mark.parametrize(
    ("values", "score"),
    [([2, 2, 2, 2, 2], [1, 2, 3, 4, 5]), ([1, 5, 2, 4, 3], [1, 1, 2, 3, 3])],
)
def test_no_correlation_is_made_of_rounding_errors(values, score):
    people = pd.DataFrame(
        {"score": score, "adversarial score": [3, 3, 1, 2, 2]}
    )
    assert np.isnan(index.lift_correlation(pd.Series(values), people / 10))

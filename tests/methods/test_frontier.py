"""The threshold searches, against brute force and against fairlearn."""

import itertools
import subprocess
import sys
import tracemalloc
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from fairlearn.postprocessing import ThresholdOptimizer
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from fairnb.methods import binning, frontier, windows
from fairnb.methods.frontier import (
    CRITERIA,
    largest_gap,
    search_frontier,
    search_minimum_rate,
    search_single_threshold,
    search_thresholds,
)

PARITY, OPPORTUNITY, ODDS = CRITERIA
LABELS = {"selection_rate": (0, 1), "tpr": (1,), "fpr": (0,)}
objectives = st.sampled_from(["acc", "bacc"])
# Rates of a few rows often differ by exactly one of these.
shares = st.integers(0, 30).map(lambda n: Fraction(n, 30))


@st.composite
def cases(draw):
    """A few weighted rows with many ties; each group has both labels."""
    rows = []
    for group in range(draw(st.integers(2, 3))):
        extra = draw(st.lists(st.integers(0, 1), max_size=5))
        rows += [
            (draw(st.integers(0, 4)), label, group, draw(st.integers(1, 3)))
            for label in [0, 1, *extra]
        ]
    return tuple(np.array(draw(st.permutations(rows))).T)


def share(chance, weight, among):
    total = sum(
        Fraction(c) * int(w)
        for c, w in zip(chance[among], weight[among], strict=True)
    )
    return total / int(weight[among].sum())


def exact_rates(case, chance, name):
    _, label, group, weight = case
    among = np.isin(label, LABELS[name])
    return [
        share(chance, weight, among & (group == g)) for g in np.unique(group)
    ]


def exact_gap(case, chance, criterion):
    rates = [exact_rates(case, chance, name) for name in CRITERIA[criterion]]
    return max(max(rate) - min(rate) for rate in rates)


def exact_objective(case, chance, objective):
    _, label, _, weight = case
    right = np.where(label, chance, 1 - chance)
    if objective == "acc":
        return share(right, weight, label >= 0)
    return sum(share(right, weight, label == y) for y in (0, 1)) / 2


def every_rule(case):
    score, _, group, _ = case
    options = [[-1, *np.unique(score[group == g])] for g in np.unique(group)]
    for thresholds in itertools.product(*options):
        yield (score > np.array(thresholds)[group]).astype(float)


def assert_best_of(allowed, rule, case, objective):
    """The rule is a best one, and approves all whom any best one does."""
    values = [exact_objective(case, chance, objective) for chance in allowed]
    best = [
        c for c, v in zip(allowed, values, strict=True) if v == max(values)
    ]
    assert (rule.chance(case[0], case[2]) == np.max(best, axis=0)).all()
    assert rule.objective == pytest.approx(float(max(values)))


def simulate(rows, groups, seed=0):
    rng = np.random.default_rng(seed)
    group = np.arange(rows) % groups
    score = rng.normal(group / groups, 1 + group / groups)
    return score, (score + rng.normal(size=rows) > 0.3).astype(int), group


@given(cases(), st.sampled_from([PARITY, OPPORTUNITY]), shares, objectives)
def test_fixed_thresholds_match_brute_force(case, criterion, bound, objective):
    settings = {"criterion": criterion, "bound": float(bound)}
    settings |= {"objective": objective, "weight": case[3]}
    rule = search_thresholds(*case[:3], **settings)
    with patch.object(frontier, "FEWEST_CUTS", 0):
        shortlisted = search_thresholds(*case[:3], **settings)
    assert (shortlisted.thresholds == rule.thresholds).all()
    allowed = [
        chance
        for chance in every_rule(case)
        if exact_gap(case, chance, criterion) <= bound
    ]
    assert_best_of(allowed, rule, case, objective)
    reached = exact_gap(case, rule.chance(case[0], case[2]), criterion)
    assert rule.gap == pytest.approx(float(reached))


@given(cases(), st.sampled_from(list(CRITERIA)), shares, objectives)
def test_mixtures_match_a_program_over_rows(case, criterion, bound, objective):
    """The oracle has no hull: any chances that rise with the score will do."""
    score, label, group, weight = case
    unit = np.eye(len(score))
    limits = [
        (unit[i] - unit[j], 0)
        for i, j in itertools.permutations(range(len(score)), 2)
        if group[i] == group[j] and score[i] <= score[j]
    ]
    for name in CRITERIA[criterion]:
        rates = np.array([exact_rates(case, row, name) for row in unit], float)
        pairs = itertools.permutations(rates.T, 2)
        limits += [(one - other, float(bound)) for one, other in pairs]
    base = exact_objective(case, 0 * unit[0], objective)
    cost = [float(base - exact_objective(case, r, objective)) for r in unit]
    best = base - linprog(cost, *zip(*limits, strict=True), bounds=(0, 1)).fun

    rule = search_thresholds(
        score,
        label,
        group,
        criterion=criterion,
        bound=float(bound),
        objective=objective,
        weight=weight,
        randomize=True,
    )
    chance = rule.chance(score, group)
    assert rule.objective == pytest.approx(best)
    assert float(exact_objective(case, chance, objective)) == pytest.approx(
        best
    )
    assert exact_gap(case, chance, criterion) <= bound + 1e-9
    assert rule.thresholds.shape[1] <= 3
    assert rule.count(*case) == pytest.approx(rule.table)


@given(
    cases(),
    st.sampled_from(["selection_rate", "tpr"]),
    st.lists(shares, min_size=3, max_size=3),
    objectives,
)
def test_minimum_rate_matches_brute_force(case, rate, floors, objective):
    floors = np.array(floors[: case[2].max() + 1])
    rule = search_minimum_rate(
        *case[:3],
        floor=floors.astype(float),
        rate=rate,
        objective=objective,
        weight=case[3],
    )
    allowed = [
        chance
        for chance in every_rule(case)
        if (exact_rates(case, chance, rate) >= floors).all()
    ]
    assert_best_of(allowed, rule, case, objective)


@given(cases(), objectives)
def test_single_threshold_matches_brute_force(case, objective):
    rule = search_single_threshold(
        *case[:3], criterion=ODDS, objective=objective, weight=case[3]
    )
    allowed = [(case[0] > t).astype(float) for t in range(-1, 5)]
    assert_best_of(allowed, rule, case, objective)
    reached = exact_gap(case, rule.chance(case[0], case[2]), ODDS)
    assert rule.gap == pytest.approx(float(reached))


@pytest.mark.parametrize("longest_scan", [0, np.inf])
@given(st.lists(st.integers(-9, 9), min_size=1, max_size=40))
def test_range_maxima(longest_scan, values):
    start, stop = np.triu_indices(len(values) + 1)
    expected = [
        max(values[i:j], default=0) for i, j in zip(start, stop, strict=True)
    ]
    with patch.object(windows, "LONGEST_SCAN", longest_scan):
        found = windows.range_maxima(np.array(values), start, stop)
    assert found.tolist() == expected


def awkward(seed):
    """Rows with ties, long tails, no signal or no noise, and odd weights."""
    rng = np.random.default_rng(seed)
    score, label, group = simulate(3000, rng.choice([2, 2, 3, 5]), seed)
    label = [label, label, score > 0, rng.permutation(label)][seed % 4]
    score = [score, score.round(1), score**7, score.clip(0, 1), -score]
    weight = [None, rng.integers(3, size=3000), 10 ** rng.uniform(-9, 0, 3000)]
    return (score[seed % 5], label, group), {
        "weight": weight[seed % 3],
        "objective": ["acc", "bacc", 0.8, 0, 1][rng.integers(5)],
        "bounds": [rng.choice([0, 0.001, 0.02, 0.1, 0.4, 1])],
    }


@pytest.mark.parametrize("criterion", [PARITY, OPPORTUNITY])
def test_the_shortcuts_change_no_threshold(criterion):
    for seed in range(60):
        rows, settings = awkward(seed)
        settings |= {"criterion": criterion}
        with patch.object(frontier, "FEWEST_CUTS", 0):
            (listed,) = search_frontier(*rows, **settings)
        with (
            patch.object(binning, "FEWEST_ROWS", 0),
            patch.object(windows, "BLOCK", 200),
        ):
            (binned,) = search_frontier(*rows, **settings)
        with patch.object(frontier, "FEWEST_CUTS", np.inf):
            (plain,) = search_frontier(*rows, **settings)
        assert (listed.thresholds == plain.thresholds).all()
        assert (binned.thresholds == plain.thresholds).all()


@pytest.mark.parametrize("criterion", [PARITY, ODDS])
def test_bins_change_no_mixture(criterion):
    for seed in range(30):
        rows, settings = awkward(seed)
        settings |= {"criterion": criterion, "randomize": True}
        (plain,) = search_frontier(*rows, **settings)
        with patch.object(binning, "FEWEST_ROWS", 0):
            (binned,) = search_frontier(*rows, **settings)
        table = binned.count(*rows, settings["weight"])
        assert table == pytest.approx(binned.table, abs=1e-7)
        if isinstance(settings["objective"], str):
            assert binned.objective == pytest.approx(plain.objective)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_many_rows_in_little_memory(criterion):
    rows = simulate(300_000, 2)
    tracemalloc.start()
    rule = search_thresholds(*rows, criterion=criterion, bound=0.02)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 80 * 300_000
    assert rule.count(*rows) == pytest.approx(rule.table)


def test_many_rows_and_a_group_with_no_weight():
    rows = simulate(60_000, 3)
    with pytest.raises(ValueError, match="Group 2 has no rows, or none"):
        search_thresholds(*rows, bound=0.1, weight=1.0 * (rows[2] < 2))


@pytest.mark.parametrize("bound", [0.004, 0.03, 0.2])
def test_twelve_groups_match_a_plain_loop_over_windows(bound):
    score, label, group = simulate(1500, 12)
    rates, right = [], []
    for g in range(12):
        own = group == g
        approved = score[own] >= np.append(score[own], np.inf)[:, None]
        rates.append(approved.mean(axis=1))
        right.append((approved == label[own]).sum(axis=1))
    rates, right = np.array(rates), np.array(right)
    best = max(
        np.where((low <= rates) & (rates <= low + bound), right, -np.inf)
        .max(axis=1)
        .sum()
        for low in np.unique(rates)
    )
    rule = search_thresholds(score, label, group, bound=bound)
    assert rule.objective == pytest.approx(best / 1500)


@pytest.mark.parametrize("criterion", [PARITY, OPPORTUNITY])
@pytest.mark.parametrize("seed", range(3))
def test_twelve_tied_weighted_groups_match_brute_force(criterion, seed):
    """Two scores in each group leave 3 ** 12 rules, few enough to try."""
    rng = np.random.default_rng(seed)
    group, score, label = np.indices((12, 2, 2)).reshape(3, -1).repeat(2, 1)
    weight = rng.uniform(0.1, 1, len(group)) * (1 + 2 * (score == label))
    counted = weight * np.isin(label, LABELS[CRITERIA[criterion][0]])
    right, low, high = np.zeros(1), np.ones(1), np.zeros(1)
    for own in group == np.arange(12)[:, None]:
        approved = score[own] > np.array([[-1], [0], [1]])
        rate = approved @ counted[own] / counted[own].sum()
        right = np.add.outer(right, (approved == label[own]) @ weight[own])
        low, high = np.minimum.outer(low, rate), np.maximum.outer(high, rate)
    bounds = np.linspace(0, 1, 21)
    best = [right[high - low <= bound + 1e-12].max() for bound in bounds]
    rules = search_frontier(
        score, label, group, criterion=criterion, bounds=bounds, weight=weight
    )
    assert best[0] < best[-1]
    assert [r.objective * weight.sum() for r in rules] == pytest.approx(best)


@pytest.mark.parametrize(
    ("criterion", "theirs"),
    [
        (PARITY, "demographic_parity"),
        (OPPORTUNITY, "true_positive_rate_parity"),
        (ODDS, "equalized_odds"),
    ],
)
@pytest.mark.parametrize(
    ("objective", "metric"),
    [("acc", accuracy_score), ("bacc", balanced_accuracy_score)],
)
def test_matches_fairlearn_at_bound_zero(criterion, theirs, objective, metric):
    x, label, group = simulate(900, 3)
    if objective == "bacc":
        # fairlearn averages each group's own balanced accuracy, which is the
        # overall one only if the groups share a base rate.
        cells = pd.Series(x).groupby([group, label])
        keep = (cells.cumcount() < 60 + 20 * label).to_numpy()
        x, label, group = x[keep], label[keep], group[keep]
    X = x[:, None]
    model = LogisticRegression().fit(X, label)
    peer = ThresholdOptimizer(
        estimator=model,
        constraints=theirs,
        objective=metric.__name__,
        prefit=True,
        grid_size=20_000,
    ).fit(X, label, sensitive_features=group)
    chance = peer._pmf_predict(X, sensitive_features=group)[:, 1]
    reached = metric(
        np.tile(label, 2),
        np.repeat([1, 0], len(label)),
        sample_weight=np.append(chance, 1 - chance),
    )
    settings = {"criterion": criterion, "bound": 0, "objective": objective}
    mixed = search_thresholds(x, label, group, randomize=True, **settings)
    assert reached - 1e-9 <= mixed.objective <= reached + 1e-4
    fixed = search_thresholds(x, label, group, **settings)
    assert fixed.objective <= mixed.objective + 1e-9
    assert max(fixed.gap, mixed.gap) < 1e-9


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_frontier_is_each_bound_searched_alone(criterion):
    rows, bounds = simulate(500, 4), [0.2, 0, 0.05, 1]
    rules = search_frontier(*rows, criterion=criterion, bounds=bounds)
    for bound, rule in zip(bounds, rules, strict=True):
        alone = search_thresholds(*rows, criterion=criterion, bound=bound)
        assert (rule.thresholds == alone.thresholds).all()
    assert rules[1].objective < rules[2].objective < rules[3].objective


def test_a_gap_equal_to_the_bound_meets_it():
    # 0.4 - 0.1 is 0.30000000000000004.
    label = np.r_[np.arange(10) < 4, np.arange(10) < 1]
    rows = (-np.tile(np.arange(10), 2), label, np.repeat([0, 1], 10))
    assert search_thresholds(*rows, bound=0.3).objective == 1
    assert search_thresholds(*rows, bound=0.3 - 1e-9).objective < 1


@pytest.mark.parametrize(
    ("low", "high"),
    [(1 + 2**-52, 1 + 2**-51), (1e308, 1.7e308), (0, 5e-324), (-3, 9)],
)
def test_a_threshold_separates_any_two_scores(low, high):
    score, label, group = [low, high] * 2, [0, 1] * 2, [0, 0, 1, 1]
    rule = search_thresholds(score, label, group, bound=0)
    assert rule.chance(score, group).tolist() == label


def test_thresholds_lie_midway_and_extend_to_new_scores():
    score, label, group = [1, 3, 5, 7], [0, 1, 1, 1], [0, 0, 1, 1]
    rule = search_thresholds(score, label, group, bound=1)
    assert rule.thresholds.tolist() == [[2], [-np.inf]]
    assert rule.chance([1.9, 2.1, -50], [0, 0, 1]).tolist() == [0, 1, 1]


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("scale", [1e-200, 0.1, 1e200])
def test_a_weight_counts_as_that_many_rows(criterion, scale):
    rows = simulate(300, 3)
    copies = np.random.default_rng(1).integers(0, 4, 300)
    settings = {"criterion": criterion, "bound": 0.03}
    weighted = search_thresholds(*rows, weight=scale * copies, **settings)
    repeated = search_thresholds(*(c.repeat(copies) for c in rows), **settings)
    assert weighted.objective == pytest.approx(repeated.objective)
    if criterion != ODDS:
        assert (weighted.thresholds == repeated.thresholds).all()


@pytest.mark.parametrize("criterion", CRITERIA)
def test_weights_of_very_different_sizes(criterion):
    rows = simulate(400, 3)
    weight = 10 ** np.random.default_rng(2).uniform(-20, 0, 400)
    rule = search_thresholds(
        *rows, criterion=criterion, bound=0.05, weight=weight
    )
    assert largest_gap(rule.count(*rows, weight), criterion) <= 0.05 + 1e-8


@pytest.mark.parametrize("criterion", [PARITY, ODDS])
def test_two_hundred_groups_in_little_memory(criterion):
    rows = simulate(100_000, 200)
    tracemalloc.start()
    rule = search_thresholds(*rows, criterion=criterion, bound=0.02)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 500 * 100_000
    assert largest_gap(rule.count(*rows), criterion) <= 0.02 + 1e-9
    assert rule.objective > 0.7


def test_a_floor_raises_no_threshold():
    rows = simulate(600, 3)
    free = search_thresholds(*rows, bound=1)
    floored = search_minimum_rate(*rows, floor=0.55)
    assert (floored.thresholds <= free.thresholds).all()
    assert floored.gap < free.gap


GOOD = {"score": [1, 2, 3, 4], "label": [0, 1, 0, 1], "group": [0, 0, 1, 1]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"score": [1, np.nan, np.inf, 4]}, "score is .* in 2 of 4"),
        ({"score": [1, None, 3, 4]}, "score is missing"),
        ({"score": np.ones((4, 2))}, "one value per row"),
        ({"score": [1, 2, 3]}, "differ in length"),
        ({"label": [1, 2, 1, 2]}, "label must be 1 .* holds 2"),
        ({"label": ["no", "yes"] * 2}, "label must be numbers"),
        ({"label": [1, 1, 1, 1]}, "same label"),
        ({"group": [0, 0, 0, 0]}, "Only one group"),
        ({"group": [1, 1, 2, 2]}, "Group 0 has no rows"),
        ({"group": [0, 0, 1, -1]}, "codes from 0 .* holds -1"),
        ({"group": [0, 0, 1, 0.5]}, "whole numbers"),
        ({"weight": [1, 1, 1, -1]}, "negative"),
        ({"weight": [1, 1, 0, 0]}, "Group 1 has no rows, or none with weight"),
        ({"bound": -0.1}, "bound must be"),
        ({"bound": np.nan}, "bound must be"),
        ({"criterion": "parity"}, "criterion='parity' is not"),
        ({"objective": "f1"}, "objective='f1' is not"),
        (
            {"label": [0, 1, 0, 0], "criterion": OPPORTUNITY},
            "group 1 has the favorable label, so its TPR",
        ),
        (
            {"label": [1, 1, 0, 1], "criterion": ODDS},
            "group 0 has the unfavorable label, so its FPR",
        ),
        (
            {
                "score": pd.Series([1, 2, 3, 4]),
                "label": pd.Series([0, 1, 0, 1])[::-1],
            },
            "different indexes",
        ),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        search_thresholds(**GOOD | {"bound": 0.1} | change)


@pytest.mark.parametrize("floor", [1.5, [0.5], [0.5, np.nan], None])
def test_bad_floors(floor):
    with pytest.raises(ValueError, match="floor must be"):
        search_minimum_rate(**GOOD, floor=floor)


def test_a_rule_refuses_rows_that_it_cannot_decide():
    rule = search_thresholds(**GOOD, bound=0.1)
    with pytest.raises(ValueError, match="from 0 to 1, but holds 2"):
        rule.chance([1.0], [2])
    with pytest.raises(ValueError, match="score is missing"):
        rule.chance([np.nan], [0])


def test_a_group_absent_from_new_rows_leaves_the_gap_undefined():
    rule = search_thresholds(**GOOD, bound=0.1)
    assert np.isnan(largest_gap(rule.count([1, 2], [0, 1], [0, 0]), PARITY))


def test_the_search_loads_neither_scikit_learn_nor_the_solver():
    script = (
        "import sys; from fairnb.methods.frontier import search_thresholds\n"
        f"search_thresholds(**{GOOD}, bound=0.1)\n"
        "assert not {'sklearn', 'scipy.optimize'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)

# %% [markdown]
# # Fixing the data
#
# An employer wants a model to screen applicants, and has only its own past
# decisions to train it on. Those decisions favored men, and a model that
# learns them well will do the same. Can we edit the records first, so that an
# ordinary model learns something better?
#
# Methods that do so are called *pre-processing*. A record has three things to
# edit, and this chapter runs five methods that choose differently among them.
#
# | Method | What it edits | Must new rows be edited too? |
# | --- | --- | --- |
# | Reweighing | How much a row counts | No |
# | Massaging | Labels | No |
# | Disparate impact remover | Features, one at a time | Yes |
# | Learning fair representations | Features, all together | Yes |
# | Optimized pre-processing | Features and labels | Their features |
#
# All five aim at [statistical parity](group_fairness.ipynb), the same
# approval rate in both groups. Yet each makes its promise about the *data*.
# We check that promise, and then ask separately what happens to *decisions*
# about people whom the method never saw.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - work out reweighing's weights and massaging's flips by hand;
# - say what each of five methods edits, and what it promises;
# - tell a promise about the data from a result about decisions;
# - test whether edited data still gives the group away.
#
# Allow 35 minutes to read, and 40 for the exercises.

# %% tags=["parameters"]
splits = 10
train_share = 0.7
prototypes = 5  # for the fair representation
parity_weight = 50.0  # likewise
lighter_weights = [1.0, 5.0]  # to compare with it
tolerance = 0.01  # the gap that optimized pre-processing may leave
budget = 0.15  # and the average distortion that it may cause

# %% tags=["hide-input"]
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from scipy import optimize, special, stats
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from fairnb import Dataset, load, plots
from fairnb.exercises import Check
from fairnb.experiments import (
    Fold,
    Rows,
    by_seed,
    change,
    group_codes,
    holdout,
    measure,
    run,
)
from fairnb.methods import Unaware, import_aif360, logistic
from fairnb.prose import (
    guard,
    introduce,
    say,
    stop_unless,
    summarize,
    with_intervals,
)

Array = np.ndarray

stop_unless(splits >= 2, "An interval needs 2 splits or more.")
stop_unless(0.2 <= train_share <= 0.9, "train_share must be from 0.2 to 0.9.")
stop_unless(prototypes >= 1, "prototypes must be at least 1.")
stop_unless(
    [0 <= weight < parity_weight for weight in lighter_weights],
    "lighter_weights needs one weight or more, from 0 to below parity_weight.",
)
stop_unless(0 <= tolerance <= 0.05, "tolerance must be from 0 to 0.05.")
stop_unless(budget > 0, "budget must be above 0.")

# %% [markdown]
# ## Ten applicants
#
# [Kamiran and Calders (2012)](../../book/references.md) explain their methods
# on ten invented job applicants. Four of the five men were hired, and two of
# the five women.

# %% tags=["hide-input"]
applicants = pd.DataFrame(
    [
        ("man", "yes", "board", 1),
        ("man", "yes", "board", 1),
        ("man", "yes", "board", 1),
        ("man", "no", "health care", 1),
        ("man", "no", "health care", 0),
        ("woman", "no", "education", 0),
        ("woman", "yes", "education", 0),
        ("woman", "yes", "health care", 1),
        ("woman", "no", "education", 0),
        ("woman", "yes", "board", 1),
    ],
    index=list("ABCDEFGHIJ"),
    columns=["sex", "native", "job", "hired"],
)
ten = Dataset.from_frame(
    applicants,
    name="Ten applicants",
    outcome="hired",
    favorable=1,
    group="sex",
    privileged="man",
    features=["native", "job"],
)
applicants

# %% [markdown]
# For real data we use the [COMPAS](../../book/data/compas.md) defendants, but
# not the vendor's score. Our own logistic regression predicts no rearrest from
# race, sex, age, counts of juvenile and prior offenses (*priors*), and whether
# the charge is a felony. To be "approved" is to be predicted not to be
# rearrested. The data calls Black defendants African-American, and white ones
# Caucasian.
#
# Each method learns from the training rows of a random split, and is judged on
# the test rows. We look closely at the first split, and compare the methods on
# all of them at the end.

# %%
compas = load("compas")
splitter = holdout(train_share, repeats=1, seeds=splits)
first = next(splitter(compas))
train, test = compas.take(first.train), compas.take(first.test)
introduce([compas])

# %% [markdown]
# Two helpers recur. One gives each row's group $S$, which is 1 for the
# privileged. The other gives the gap in the average of anything: unprivileged
# minus privileged.

# %%
S = group_codes


def gap(values: Array, data: Dataset, weight: Array | float = 1) -> float:
    unprivileged = np.average(values, weights=weight * (S(data) == 0))
    return unprivileged - np.average(values, weights=weight * S(data))


# %% [markdown]
# ## Reweighing: change how much each record counts
#
# Six of the ten were hired. If sex had nothing to do with it, we would expect
# three hired women, and there are two. So let each of them count 3/2 times.
# We would expect three hired men and there are four, so let each count 3/4.
# In general a row's weight is the expected share of its kind over the
# observed share:
#
# $$w(s, y) = \frac{P(S = s)\,P(y)}{P(S = s,\ y)}$$

# %%
observed = pd.crosstab(applicants.sex, applicants.hired, normalize=True)
expected = np.outer(observed.sum(axis=1), observed.sum(axis=0))
(expected / observed).round(2)

# %% [markdown]
# At work you would call aif360, a library of fairness methods
# ([Bellamy et al. 2018](../../book/references.md)). Its `Reweighing` looks
# for the group in the table's index.

# %%
preprocessing = import_aif360("sklearn.preprocessing")  # a quiet import


def reweigh(data: Dataset) -> Array:
    X = data.X.set_index(data.protected, drop=False)
    _, weight = preprocessing.Reweighing(data.protected).fit_transform(
        X, data.y
    )
    return weight


# %% [markdown]
# For the ten applicants it must give the weights that the tests of another
# library, fairlearn, quote from Kamiran and Calders. And it must keep its
# promise on COMPAS: the weighted base rates are equal.

# %%
published = [0.75, 0.75, 0.75, 0.75, 2, 0.67, 0.67, 1.5, 0.67, 1.5]
assert np.allclose(reweigh(ten).round(2), published)
assert np.isclose(gap(train.y, train, reweigh(train)), 0)

# %% [markdown]
# ## Massaging: change a few labels
#
# Not every model accepts weights. Massaging, from the same authors, rewrites
# history instead. It *promotes* a rejected woman to hired and *demotes* a
# hired man, so the number of hires stays the same. With $n_0$ women and $n_1$
# men, each such pair closes the gap in base rates by $1/n_0 + 1/n_1$. Here
# that is 0.4, the whole gap, so one pair is enough.
#
# Which pair? A first model, the *ranker*, scores everyone. We take the
# closest calls: the rejected woman with the highest score, and the hired man
# with the lowest.


# %%
def massage(data: Dataset) -> Array:
    s, y = S(data), data.y.to_numpy().copy()
    score = logistic().fit(data.X, y).predict_proba(data.X)[:, 1]
    pairs = max(0, round(-gap(y, data) / (1 / np.bincount(s)).sum()))
    rising = np.argsort(score, kind="stable")
    promote = rising[((s == 0) & (y == 0))[rising]][::-1][:pairs]
    demote = rising[((s == 1) & (y == 1))[rising]][:pairs]
    y[promote], y[demote] = 1, 0
    return y


applicants.assign(massaged=massage(ten)).query("hired != massaged")

# %% [markdown]
# The promise is equal base rates with the fewest flips. Ten people can be
# labeled in only 1,024 ways, so we can try them all.

# %%
labelings = np.array(list(product([0, 1], repeat=len(ten))))
equal = np.array([y for y in labelings if np.isclose(gap(y, ten), 0)])
fewest = (equal != ten.y.to_numpy()).sum(axis=1).min()
assert np.isclose(gap(massage(ten), ten), 0)
assert (massage(ten) != ten.y).sum() == fewest

# %% [markdown]
# When the groups differ in size, "fewest" needs its condition: *among edits
# that keep the number of favorable labels*. COMPAS shows why.

# %%
massaged, sizes = massage(train), np.bincount(S(train))
flips = (massaged != train.y).sum()
demotions_alone = round(-gap(train.y, train) * sizes[1])

# %%
say(
    f"""On its {len(train):,} training rows, massaging flips {flips} labels,
    and the gap in base rates goes from {gap(train.y, train):.3f} to
    {gap(massaged, train):z.3f}. Demoting people in the smaller group, and
    promoting nobody, would take only {demotions_alone} flips.""",
    check={
        "as many labels are favorable": massaged.sum() == train.y.sum(),
        "the gap closes": abs(gap(massaged, train)) <= (1 / sizes).sum() / 2,
        "demotions alone take fewer": demotions_alone < flips,
    },
)

# %% [markdown]
# ## The disparate impact remover: change each feature
#
# A model can treat the groups differently only if its inputs tell them apart.
# *Disparate impact* is the term in United States law for a rule that looks
# neutral and yet selects one group far less often. To prevent it,
# [Feldman et al. (2015)](../../book/references.md) leave the labels alone and
# *repair* each feature until it has the same distribution in both groups.
#
# Say three men score 300, 400 and 500 on a test, and three women 500, 600 and
# 900. The lowest of each group both get the average of 300 and 500, which is
# 400. The middle two get 500, and the top two 700. All that survives of a
# score is its rank within its own group.


# %%
def rank_among(known: Array, new: Array) -> Array:
    """The share of `known` below each value. A tie counts as half."""
    below = np.searchsorted(known, new, side="left")
    return (below + np.searchsorted(known, new, side="right")) / 2 / len(known)


def value_at(known: Array, rank: Array) -> Array:
    return np.interp(rank, (np.arange(len(known)) + 0.5) / len(known), known)


# %% [markdown]
# aif360's `DisparateImpactRemover` ranks whatever rows it is handed, and so
# cannot apply a repair learned on training rows to a new person. Ours
# remembers each group's training values.


# %%
def fit_repair(values: Array, s: Array) -> Callable[[Array, Array], Array]:
    known = [np.sort(values[s == group]) for group in (0, 1)]

    def repair(new: Array, new_s: Array) -> Array:
        ranks = [rank_among(own, new) for own in known]
        rank = np.where(new_s == 1, ranks[1], ranks[0])
        return np.mean([value_at(own, rank) for own in known], axis=0)

    return repair


# %%
six, s = np.array([300, 400, 500, 500, 600, 900]), np.repeat([0, 1], 3)
assert np.allclose(fit_repair(six, s)(six, s), [400, 500, 700] * 2)

# %% [markdown]
# With bell curves, the answer can be worked out in advance. Suppose that men's
# test scores have mean 50 and standard deviation 8, and women's 70 and 12.
# Both should end with mean 60 and standard deviation 10. A man's 66 and a
# woman's 94 each lie two standard deviations above their group's mean, so
# both should become 80.

# %%
evenly = (np.arange(5000) + 0.5) / 5000
men, women = stats.norm.ppf(evenly, 50, 8), stats.norm.ppf(evenly, 70, 12)
marks, s = np.concatenate([men, women]), np.repeat([0, 1], 5000)
repair = fit_repair(marks, s)
new_men, new_women = repair(marks, s).reshape(2, -1)

# %%
assert np.allclose(new_men, new_women)  # the same distribution
assert (np.diff(new_men) > 0).all()  # in the same order as before
assert np.allclose([new_men.mean(), new_men.std()], [60, 10], atol=0.02)
assert np.allclose(repair(np.array([66, 94]), np.arange(2)), 80, atol=0.02)

# %% [markdown]
# Real features are less obliging. We repair the ages and the counts in
# COMPAS. Sex and the degree of the charge have no order worth keeping, so
# they stay as they are. The group itself is dropped.


# %%
def repaired(train: Dataset, new: Dataset) -> pd.DataFrame:
    X = new.X.drop(columns=new.protected)
    for name in X.columns[train.X[X.columns].nunique() > 2]:
        repair = fit_repair(train.X[name].to_numpy(), S(train))
        X[name] = repair(X[name].to_numpy(), S(new))
    return X


after = repaired(train, test)

# %% [markdown]
# On new rows, too, nobody may overtake a member of their own group. And a
# person's repair must not depend on who else is in the batch.

# %%
for name, s in product(after, (0, 1)):
    in_order = test.X.loc[S(test) == s, name].sort_values().index
    assert after.loc[in_order, name].is_monotonic_increasing
assert repaired(train, test.take([0])).equals(after.iloc[:1])

# %% tags=["hide-input"]
features = {"age": "Age in years", "priors_count": "Prior offenses"}
stages = pd.concat({"as recorded": test.X, "repaired": after}, names=["stage"])
stages = stages.assign(group=np.tile(test.group, 2)).reset_index("stage")
figure = sns.displot(
    stages.rename(columns=features).melt(
        ["stage", "group"], features.values()
    ),
    x="value",
    hue="group",
    row="variable",
    col="stage",
    kind="ecdf",
    hue_order=[test.unprivileged, test.privileged],
    palette=[plots.COLORS["unprivileged"], plots.COLORS["privileged"]],
    height=2.3,
    facet_kws={"sharex": "row"},
)
figure.axes[1, 0].set_xlim(-1, 15)
plots.show(
    figure.set_axis_labels("", "Share at or below"),
    alt="""Cumulative distributions of age and of prior offenses on the test
    rows, by group. As recorded, Black defendants are younger and
    have more priors. After the repair the curves for age nearly coincide,
    while those for priors still differ at their large first steps.""",
)

# %% [markdown]
# The curves for age all but meet, and those for priors do not. We can measure
# that by the widest vertical distance between two curves, in points.


# %%
def distance(column: pd.Series) -> float:
    halves = (column[S(test) == s] for s in (0, 1))
    return 100 * stats.ks_2samp(*halves, method="asymp").statistic


apart = stages.groupby("stage")[list(features)].agg(distance)
apart.round().astype(int)

# %%
left = apart.loc["repaired"] / apart.loc["as recorded"]
no_priors = (test.X["priors_count"] == 0).groupby(S(test)).mean()
say(
    f"""The obstacle is ties: in these test rows, {no_priors[0]:.0%} of the
    {sum(S(test) == 0):,} Black defendants and {no_priors[1]:.0%} of the
    {sum(S(test)):,} white ones have no priors.""",
    check={
        "ages are mostly repaired": left.age < 0.5,
        "priors are not": left.priors_count > 0.5,
        "the tied blocks differ in size": no_priors[1] - no_priors[0] > 0.05,
    },
)

# %% [markdown]
# A rule that gives equal records equal values must move each block whole, and
# so can never make the two the same size. Full repair equalizes the
# distributions only of a feature without ties.
#
# ## Learning fair representations: replace the features
#
# [Zemel et al. (2013)](../../book/references.md) replace the whole record.
# They learn a few *prototypes*, imaginary typical people, and describe each
# real person only by a *membership* in each: shares that add up to 1 and are
# largest for the nearest prototypes. Each prototype has a score, and a
# person's score is the average of those, weighted by membership.
#
# Take two prototypes with scores 0.9 and 0.2. Someone who is 60% the first
# and 40% the second scores 0.62. If the *average* man and the *average* woman
# are both 60% and 40%, then both groups average 0.62. They would have equal
# averages whatever the two scores were, which is the point of the method.


# %%
def memberships(X: Array, centers: Array) -> Array:
    # Minus the squared distance, less a term that all prototypes share.
    nearness = 2 * centers @ X.T - (centers**2).sum(axis=1, keepdims=True)
    return special.softmax(nearness, axis=0).T


# %% [markdown]
# Training adds up three wishes: predict the label, keep enough to rebuild the
# features, and give both groups the same average memberships. Zemel et al.
# penalize the absolute gaps in membership. We square them, which keeps the
# loss smooth. aif360 0.6.1 has the method as `LFR`, but it fails with SciPy
# 1.18, which you may have if your Python is newer than 3.11. So the loss is
# written out here. Five prototypes and the weights 0.01 and 50 are the
# defaults of `LFR`; we try lighter weights on parity later. The second half of
# the function is its gradient, by the chain rule, and can be skipped.


# %%
def lfr_loss(
    flat: Array, X: Array, y: Array, s: Array, weight: float
) -> tuple[float, Array]:
    table = flat.reshape(-1, 1 + X.shape[1])  # a row for each prototype
    scores, centers = special.expit(table[:, 0]), table[:, 1:]
    M = memberships(X, centers).T  # a column for each person
    contrast = np.where(s == 0, 1, -1) / np.bincount(s)[s]
    R = (scores @ M).clip(1e-9, 1 - 1e-9)
    error, gaps = centers.T @ M - X.T, M @ contrast
    loss = (
        -np.log(np.where(y == 1, R, 1 - R)).mean()  # predict the label
        + 0.01 * (error**2).sum(axis=0).mean()  # rebuild the features
        + weight * (gaps**2).sum()  # hide the group
    )

    by_R, by_error = (R - y) / (R * (1 - R) * len(y)), 0.02 * error / len(y)
    by_M = np.outer(scores, by_R) + centers @ by_error
    by_M += 2 * weight * np.outer(gaps, contrast)
    by_near = M * (by_M - (by_M * M).sum(axis=0))
    by_centers = 2 * (by_near @ X - by_near.sum(axis=1)[:, None] * centers)
    by_scores = M @ by_R * scores * (1 - scores)
    return loss, np.c_[by_scores, by_centers + M @ by_error.T].ravel()


# %% [markdown]
# The gradient must agree with the slope of the loss, measured numerically.

# %%
rows = ten.X.to_numpy()[:, 1:], ten.y.to_numpy(), S(ten), 50
point = np.random.default_rng(0).normal(size=3 * ten.X.shape[1])
slope = optimize.approx_fprime(point, lambda at: lfr_loss(at, *rows)[0])
assert np.allclose(lfr_loss(point, *rows)[1], slope, atol=1e-4)

# %% [markdown]
# The loss has many local minima, so the result depends on the random start.
# We use one start for each split. The fitted encoder needs no group: that was
# used in training alone.


# %%
def fit_lfr(
    data: Dataset, k: int, seed: int, weight: float = parity_weight
) -> tuple[Callable, Array]:
    scaler = StandardScaler()
    X = scaler.fit_transform(data.X.drop(columns=data.protected))
    start = np.random.default_rng(seed).normal(0, 0.3, k * (1 + X.shape[1]))
    rows = X, data.y.to_numpy(), S(data), weight
    found = optimize.minimize(lfr_loss, start, rows, "L-BFGS-B", jac=True)
    stop_unless(found.success, "No minimum was found. Try a lighter weight.")
    table = found.x.reshape(k, -1)

    def encode(new: Dataset) -> Array:
        X = scaler.transform(new.X.drop(columns=new.protected))
        return memberships(X, table[:, 1:])

    return encode, special.expit(table[:, 0])


# %% [markdown]
# Here are each group's average memberships on the test rows, and each
# prototype's score.

# %%
encode, prototype_scores = fit_lfr(train, prototypes, seed=0)
average = pd.DataFrame(encode(test)).groupby(test.group.to_numpy()).mean().T
average.assign(score=prototype_scores).rename_axis("prototype").round(3)

# %%
new_gap = np.ptp(average.to_numpy(), axis=1).max()
encoded = gap(encode(test) @ prototype_scores, test)
plain = gap(logistic().fit(train.X, train.y).predict_proba(test.X)[:, 1], test)
say(
    f"""The memberships differ by at most {100 * new_gap:.1f} points, so the
    average scores are close too: the gap is {encoded:+.3f}, against
    {plain:+.3f} for plain logistic regression.""",
    check={
        "the memberships are close": new_gap < 0.05,
        "the scores are far closer than before": abs(encoded) < abs(plain) / 3,
    },
)

# %% [markdown]
# ## Optimized pre-processing: state the limits, and solve
#
# The methods so far each follow a recipe.
# [Calmon et al. (2017)](../../book/references.md) state what they want and
# let a solver find the edit. Sort the records into a few *kinds*, each a
# combination of features and label. For each group, the unknowns are the
# chances that a record of one kind is rewritten as another. They must:
#
# 1. bring the base rates within a `tolerance` of each other;
# 2. keep the average cost of the changes to each kind of record, its
#    *distortion*, within a `budget`;
# 3. subject to those, change the overall shares of the kinds least.
#
# We measure the last as the sum of the absolute changes in the shares. All
# three are then linear in the unknowns, which makes this a *linear program*:
# it minimizes a weighted sum of unknowns, under limits on other such sums.
# Many edits can tie, so a small extra term prefers the least distortion.
#
# aif360 0.6.1's `OptimPreproc` breaks when asked to transform rows, so we pass
# the program to SciPy ourselves. The folded function `fit_edit` only lays out
# those three rules, and you may skip it. It takes each group's `share` of
# people of each kind and the `cost` of each change, and returns
# `chance[s, i, j]`, the chance that kind `i` becomes kind `j` in group `s`.


# %% tags=["hide-input"]
def fit_edit(
    share: Array, cost: Array, tolerance: float, budget: float
) -> Array:
    """chance[s, i, j] that kind i becomes kind j. Odd kinds have y = 1."""
    k = len(cost)
    per_kind = np.kron(np.eye(2 * k), np.ones(k))  # sums over j
    costs = np.tile(cost.ravel(), 2)
    within = share / share.sum(axis=1, keepdims=True)
    rate_gap = np.kron((within * [[1], [-1]]).ravel(), np.arange(k) % 2)
    new_share, old_share = np.kron(share.ravel(), np.eye(k)), share.sum(axis=0)
    # k more unknowns bound each share's absolute change from above.
    no, bound = np.zeros((1, k)), -np.eye(k)
    limits = [
        (np.block([[rate_gap, no], [-rate_gap, no]]), [tolerance] * 2),
        (np.c_[per_kind * costs, no.repeat(2 * k, 0)], [budget] * 2 * k),
        (np.c_[new_share, bound], old_share),
        (np.c_[-new_share, bound], -old_share),
    ]
    found = optimize.linprog(
        np.r_[0.001 * share.repeat(k) * costs, np.ones(k)],
        *map(np.concatenate, zip(*limits, strict=True)),
        A_eq=np.c_[per_kind, no.repeat(2 * k, 0)],
        b_eq=np.ones(2 * k),
    )
    stop_unless(found.success, f"No edit fits within a budget of {budget}.")
    return found.x[:-k].reshape(2, k, k).clip(0, 1)


# %% [markdown]
# Try it on the ten applicants with just two kinds, rejected and hired, and a
# cost of 1 for a flip. To keep six hires and close the gap, one of the three
# rejected women must be hired, and one of the four hired men rejected. The
# solver should find those chances, 1/3 and 1/4: massaging, by lottery. With
# too small a budget it should refuse.

# %%
share, flip = np.array([[0.3, 0.2], [0.1, 0.4]]), 1 - np.eye(2)
chance = fit_edit(share, flip, tolerance=0, budget=0.5)
assert np.allclose([chance[0, 0, 1], chance[1, 1, 0]], [1 / 3, 1 / 4])
with suppress(ValueError):
    fit_edit(share, flip, tolerance=0, budget=0.2)
    raise AssertionError("This budget cannot close the gap.")

# %% [markdown]
# For COMPAS we use three bands of age, three of priors, and the label: 18
# kinds. A change costs the sum of its squared steps, so a flipped label or a
# move to the next band costs 1, and a jump of two bands 4. These costs are
# our own judgment, as they must be for anyone who uses the method.

# %%
kinds = np.array(list(product(range(3), range(3), range(2))))
cost = ((kinds[:, None] - kinds) ** 2).sum(axis=2)


def profile(data: Dataset) -> Array:
    """The bands as one number. A record's kind is 2 * profile + y."""
    age = np.digitize(data.X["age"], [25, 46])
    return 3 * age + np.digitize(data.X["priors_count"], [1, 4])


def shares(data: Dataset) -> Array:
    kind = 2 * profile(data) + data.y.to_numpy()
    people = np.bincount(18 * S(data) + kind, minlength=36)
    return people.reshape(2, 18) / len(data)


# %% [markdown]
# The edit must keep both of its limits on the training rows.

# %%
share = shares(train)
chance = fit_edit(share, cost, tolerance, budget)
moves = share[:, :, None] * chance  # the share of people who make each move
edited = moves.sum(axis=1)
base_rates = edited[:, 1::2].sum(axis=1) / edited.sum(axis=1)
assert np.ptp(base_rates) <= tolerance + 1e-6
assert (chance * cost).sum(axis=2).max() <= budget + 1e-6

# %%
differs = kinds[:, None] != kinds
relabeled = (moves * differs[..., 2]).sum()
rebanded = (moves * differs[..., :2].any(axis=2)).sum()
drift = abs(edited.sum(axis=0) - share.sum(axis=0)).sum()
say(
    f"""It flips {relabeled:.1%} of the labels and moves {rebanded:.1%} of the
    people to another band, yet the overall shares of the kinds change by
    {100 * drift:.1f} points in all.""",
    check={
        "the edit works mostly on labels": relabeled > 2 * rebanded,
        "the flips cancel": drift < relabeled / 10,
    },
)

# %% [markdown]
# The edit works mostly on labels, because the limit that we set is on labels.
# The shares can stay put because flips to favorable in one group cancel flips
# the other way in the other.
#
# Training rows draw their new kind from those chances. A new person has no
# label yet, so we average the chances over the labels that people of the same
# group and bands had in training, and keep only the bands that are drawn.


# %%
def draw(chances: Array, rng: np.random.Generator) -> Array:
    total = chances.cumsum(axis=1)
    return (total < rng.random((len(total), 1)) * total[:, -1:]).sum(axis=1)


def banded(kind: Array, data: Dataset) -> Array:
    """The group, then a 0/1 column for each band of age and of priors."""
    return np.c_[S(data), np.eye(3)[kinds[kind, :2]].reshape(-1, 6)]


# %%
def optimized(train: Dataset, new: Dataset, seed: int) -> Array:
    rng, share = np.random.default_rng(seed), shares(train)
    chance = fit_edit(share, cost, tolerance, budget)
    kind = draw(chance[S(train), 2 * profile(train) + train.y], rng)
    model = logistic().fit(banded(kind, train), kind % 2)
    unlabeled = (share[..., None] * chance).reshape(2, 9, 2, 18).sum(axis=2)
    chances = unlabeled[S(new), profile(new)]
    stop_unless(chances.any(axis=1), "Some bands have no training rows.")
    return model.predict(banded(draw(chances, rng), new))


# %% [markdown]
# ## What happens to new people?
#
# Now every method is fitted afresh on each split, and judged against the test
# rows' *unedited* labels. Where a method edits weights or labels, the model
# still sees the group. Where it edits only features, the model does not.
#
# Four more rules help to read the results. *Baseline* is logistic regression
# on the data as it is, and *unaware* only drops the group. *Bands only* sees
# the bands without the optimized edit, to show what the banding itself does.
# *One prototype* is a representation that keeps nothing. The five methods
# appear as *reweighed*, *massaged*, *repaired*, *represented* and *optimized*.


# %%
def decisions(fold: Fold) -> dict[str, Array]:
    train, test, seed = fold.train, fold.test, fold.random_state
    X, y = train.X, train.y
    weighted = logistic().fit(X, y, model__sample_weight=reweigh(train))
    on_repaired = logistic().fit(repaired(train, train), y)
    on_bands = logistic().fit(banded(2 * profile(train), train), y)
    encode, scores = fit_lfr(train, prototypes, seed)
    encode_one, score_one = fit_lfr(train, 1, seed)
    return {
        "baseline": fold.predict(logistic()),
        "unaware": fold.predict(Unaware(logistic(), group="race")),
        "reweighed": weighted.predict(test.X),
        "massaged": logistic().fit(X, massage(train)).predict(test.X),
        "repaired": on_repaired.predict(repaired(train, test)),
        "represented": encode(test) @ scores > 0.5,
        "one prototype": encode_one(test) @ score_one > 0.5,
        "bands only": on_bands.predict(banded(2 * profile(test), test)),
        "optimized": optimized(train, test, seed),
    }


# %%
def trial(fold: Fold) -> Rows:
    for name, decided in decisions(fold).items():
        yield {"model": name, **measure(fold.test, decided)}


results = run(trial, [compas], splitter)

# %% [markdown]
# The table gives the mean and standard deviation over the splits, for
# accuracy, [two gaps](group_fairness.ipynb) and the share approved. In the
# figure, each dot is a split and each bar a mean.

# %%
shown = ["acc", "spd", "aod", "approved"]
summarize(by_seed(results, "model", metrics=shown)).loc[compas.title]

# %% tags=["hide-input"]
panels = {
    "spd": "Gap in approvals",
    "acc": "Accuracy",
    "approved": "Share approved",
}
figure = sns.FacetGrid(
    results.rename(columns=panels).melt("model", panels.values()),
    col="variable",
    sharex=False,
    height=3.6,
)
dots = {"x": "value", "y": "model", "color": plots.COLORS["acc"]}
figure.map_dataframe(sns.stripplot, jitter=False, alpha=0.25, **dots)
bars = {"errorbar": None, "linestyle": "", "marker": "|", "markersize": 14}
figure.map_dataframe(sns.pointplot, **dots, **bars)
plots.zero_line(figure.axes[0, 0], vertical=True)
plots.show(
    figure.set_axis_labels("", ""),
    alt="""The gap in approval rates, the accuracy and the share approved under
    nine rules. The five methods lie nearer to a gap of zero than the baseline
    does. Four lose a little accuracy, and the representation much more. The
    rule with one prototype approves everyone, so it has no gap and the lowest
    accuracy.""",
    name="data-remedies",
)

# %% [markdown]
# The only perfect parity belongs to the single prototype, which has
# *collapsed*: it approves everyone. None of the five methods comes near that.
# Never read a gap without the share approved beside it.
#
# Here are their changes from the baseline on the same splits, with
# [95% intervals](../../book/verdicts.md#kinds-of-spread). For SPD it is the
# change in the gap's size, so negative means narrower.

# %%
five = ["reweighed", "massaged", "repaired", "represented", "optimized"]
compared = results[results["model"].isin(["baseline", *five])]
moved = change(compared, "baseline", metrics=["acc", "spd"]).loc[compas.title]
with_intervals(moved)

# %%
mean = results.groupby("model")[shown].mean()
price = 100 * (mean.acc.baseline - mean.acc)
say(
    f"""Dropping the group leaves a gap of {mean.spd.unaware:.3f}, most of the
    baseline's {mean.spd.baseline:.3f}. All five methods narrow it by more than
    chance would explain, for between {price[five].min():.1f} and
    {price[five].max():.1f} points of accuracy. Of the optimized edit's
    {price.optimized:.1f} points, {price["bands only"]:.1f} are lost by the
    banding alone.""",
    check={
        "one prototype approves all": mean.approved["one prototype"] == 1,
        "only it has no gap": mean.spd.drop("one prototype").abs() > 0.001,
        "no method comes near that": compared["approved"].between(0.1, 0.9),
        "most of the gap stays": mean.spd.unaware < mean.spd.baseline / 2 < 0,
        "all five narrow it": moved.high[:, "spd"] < 0,
        "all five cost accuracy": price[five] > 0,
        "banding costs a part": 0 < price["bands only"] < price.optimized,
        "two overshoot": mean.spd[["reweighed", "massaged"]] > 0,
        "the representation pays most": price[five].idxmax() == "represented",
    },
)

# %% tags=["hide-input"]
plots.slide(
    "edits-gap",
    f"""Dropping race takes the gap from {mean.spd.baseline:.2f} to
    {mean.spd.unaware:.2f}. Reweighing takes it to
    **{mean.spd.reweighed:+.2f}**.""",
    figure.axes.flat[0],
    alt="""The gap in approvals under nine rules. The five edits lie near zero,
    far from the baseline and the unaware model.""",
)

# %% tags=["hide-input"]
plots.slide(
    "edits-price",
    f"""The five edits cost from **{price[five].min():.1f} to
    {price[five].max():.1f} points** of accuracy.""",
    figure.axes.flat[1],
    alt="""Accuracy under nine rules. Four edits lose a little and the
    representation much more. One prototype loses the most.""",
)

# %% [markdown]
# Equal base rates do not make equal approval rates. Reweighing and massaging
# equalize the labels, and overshoot on the decisions. A decision depends on
# which side of the threshold a score falls, and none of these methods looks at
# that.
#
# The representation pays the most. It is also the only one of the five that
# decides without knowing the person's group. And its price belongs to the
# weight that we put on parity. Here it is with lighter weights, on the same
# splits.


# %%
def lighter(fold: Fold) -> Rows:
    for weight in sorted(lighter_weights):
        encode, scores = fit_lfr(
            fold.train, prototypes, fold.random_state, weight
        )
        decided = encode(fold.test) @ scores > 0.5
        yield {"model": f"weight {weight:g}", **measure(fold.test, decided)}


# %%
heavy = results[results["model"] == "represented"]
heavy = heavy.assign(model=f"weight {parity_weight:g}")
weighed = pd.concat([run(lighter, [compas], splitter), heavy])
by_weight = by_seed(weighed, "model", metrics=["acc", "spd", "approved"])
summarize(by_weight).loc[compas.title]

# %% [markdown]
# The lightest weight is about as accurate as the baseline, but leaves most of
# the gap. Each heavier one narrows the gap and lowers the accuracy. One
# setting shows one point on that path.

# %%
dial = by_weight.groupby("model", sort=False).mean()
lightest = dial.iloc[0]
guard(
    {
        "the lightest costs little": mean.acc.baseline - lightest.acc < 0.01,
        "it leaves most of the gap": lightest.spd < mean.spd.baseline / 2,
        "each heavier one narrows the gap": np.diff(dial.spd.abs()) < 0,
        "each lowers the accuracy": np.diff(dial.acc) < 0,
    }
)

# %% [markdown]
# ## Is the group really hidden?
#
# The repair and the representation are meant to yield data that is safe to
# hand to someone else. Let that someone try to recover race from it, with
# logistic regression and with a decision tree, which can single out any range
# of values. We measure success by the AUC, as we did for
# [proxies](individual_fairness.ipynb): 0.5 is guessing, and 1 is certainty.

# %%
tree = DecisionTreeClassifier(min_samples_leaf=20, random_state=0)


def guess_group(model: Any, view: Callable, fold: Fold) -> float:
    model.fit(view(fold.train), S(fold.train))
    guess = model.predict_proba(view(fold.test))[:, 1]
    return roc_auc_score(S(fold.test), guess)


# %%
def recover_group(fold: Fold) -> Rows:
    encode, _ = fit_lfr(fold.train, prototypes, fold.random_state)
    views = {
        "unaware": lambda data: data.X.drop(columns=data.protected),
        "repaired": lambda data: repaired(fold.train, data),
        "represented": encode,
    }
    for name, view in views.items():
        yield {
            "model": name,
            "logistic": guess_group(logistic(), view, fold),
            "decision tree": guess_group(tree, view, fold),
        }


# %%
recovered = run(recover_group, [compas], splitter)
auc = by_seed(recovered, "model", metrics=["logistic", "decision tree"])
summarize(auc).loc[compas.title]

# %% [markdown]
# Against logistic regression the repair helps, but does not hide the group.
# Sex and the degree of the charge were left unrepaired, and ties kept the
# counts from being repaired in full.
#
# Against the tree the repair backfires, and the AUC *rises*. Ties are again
# the cause. Each group's whole numbers are sent to their own set of repaired
# values, so the exact value can give the group away. The representation
# matched only the *average* memberships, and the tree still finds the group in
# it. Data that is fair for one model need not be fair for the next.

# %%
by_line, by_tree = (auc[name].groupby("model").mean() for name in auc)
guard(
    {
        "the repair helps, in part": 0.55 < by_line.repaired < by_line.unaware,
        "it backfires on a tree": by_tree.repaired > by_tree.unaware + 0.05,
        "a tree reads the representation": by_tree.represented > 0.55,
    }
)

# %% tags=["hide-input"]
plots.slide(
    "race-recovered",
    f"""A decision tree tells race from the plain features with an AUC of
    {by_tree.unaware:.2f}. From the repaired ones, it reaches
    **{by_tree.repaired:.2f}**.""",
)

# %% [markdown]
# ## What this does not show
#
# It does not show which method is best. We ran one data set, one model and
# mostly one setting of each method, and our representation and optimized edit
# are small versions of their authors'.
# [A later chapter](../beyond/every_method.ipynb) sets reweighing against other
# remedies on five data sets.
#
# Nor does it show that the data needed fixing. Every method here treats the
# whole gap as something to remove, and none can tell
# [where it came from](sources_of_bias.ipynb). If the labels are biased, some
# of the lost accuracy [may be a correction](../beyond/biased_labels.ipynb). If
# they are not, the edits put errors into true records. And all but the
# representation use a person's group at the moment of decision, which the law
# may [forbid](should_a_model_decide.ipynb#why-not-use-the-group-on-the-day).
#
# [The next chapter](fixing_models.ipynb) leaves the data alone and aims at
# the decisions directly.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: No woman was hired
#
# Suppose that H and J had been rejected too. Write down whether reweighing can
# keep its promise. Then work out the ten weights from the formula, and the
# gap in weighted hiring rates, women minus men. What does massaging do?

# %% tags=["starter"]
hired = applicants["hired"].mask(applicants["sex"] == "woman", 0)
new_weights = ...  # ten numbers, for A to J
weighted_gap = ...  # a number

# %% tags=["check"]
with Check("Why could no weights have closed it?") as check:
    check.answered(new_weights, weighted_gap)
    kind_size = hired.groupby([applicants["sex"], hired]).transform("size")
    by_formula = 5 * hired.map(hired.value_counts(normalize=True)) / kind_size
    check.close(
        new_weights,
        by_formula,
        "Each kind of applicant, weighted, should add up to its expected "
        "number. How many of the ten are hired now?",
    )
    check.close(
        weighted_gap,
        gap(hired, ten, by_formula),
        "Do not take the promise on trust. What is the women's weighted rate?",
    )

# %% tags=["solution"]
new_weights = np.array([2 / 4] * 4 + [3 / 1] + [3 / 5] * 5)
weighted_gap = gap(hired, ten, new_weights)

# %% tags=["solution"]
no_women = replace(ten, y=ten.y * S(ten))
rewritten = massage(no_women)
say(
    f"""Weighting takes the gap from {gap(hired, ten):.1f} only to
    {weighted_gap:.1f}. Massaging closes it, by flipping
    {(rewritten != no_women.y).sum()} of the ten labels.""",
    check={
        "weights only narrow the gap": gap(hired, ten) < weighted_gap < 0,
        "massaging closes it": np.isclose(gap(rewritten, ten), 0),
    },
)

# %% [markdown] tags=["solution"]
# Four of ten are hired, so we expect two hires and three rejections of each
# sex. The two expected hired women have no row to carry their weight, and a
# rate of zero stays zero under any weights. Reweighing can amplify only what
# happened at least once, while massaging can invent it.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Break the ties
#
# We blamed ties for the tree's success against the repair. Test that. Before
# repairing, add uniform noise between −0.5 and 0.5 to each of the `NUMBERS`,
# in the training and the test rows. What AUC does the tree reach now? What has
# become of two people with identical records?

# %% tags=["starter"]
NUMBERS = train.X.columns[train.X.nunique() > 2]


def jittered(data: Dataset, rng: np.random.Generator) -> Dataset:
    return ...  # replace(data, X=...), with noise in those columns


# %% tags=["check"]
with Check("Now repair the result, and let the tree guess.") as check:
    handed = replace(train, X=train.X.copy())
    shaken = jittered(handed, np.random.default_rng(0))
    check.answered(shaken)
    check.that(handed.X.equals(train.X), "Others use `data`. Change a copy.")
    shaken = check.numbers(getattr(shaken, "X", shaken), like=train.X)
    check.that(
        shaken[NUMBERS].nunique() == len(train),
        "There are still ties. Does each person get noise of their own?",
    )
    check.that(
        abs(shaken - train.X) <= 0.5,
        "Keep the noise within ±0.5, so that nobody overtakes anybody.",
    )
    check.that(
        (shaken == train.X).drop(columns=NUMBERS),
        "Leave the 0/1 columns alone. One of them is the group.",
    )


# %% tags=["solution"]
def jittered(data: Dataset, rng: np.random.Generator) -> Dataset:
    noisy = data.X[NUMBERS] + rng.uniform(-0.5, 0.5, data.X[NUMBERS].shape)
    return replace(data, X=data.X.assign(**noisy))


# %% tags=["solution"]
def guess_without_ties(fold: Fold) -> Rows:
    rng = np.random.default_rng(fold.random_state)
    old, new = jittered(fold.train, rng), jittered(fold.test, rng)
    noisy = replace(fold, train=old, test=new)
    yield {"auc": guess_group(tree, lambda data: repaired(old, data), noisy)}


untied = run(guess_without_ties, [compas], splitter)["auc"]

# %% tags=["solution"]
say(
    f"""The tree's AUC falls from {by_tree.repaired:.2f} to {untied.mean():.2f}
    (± {untied.std():.2f} between splits), so ties were the cause.""",
    check={"the repair now helps": 0.5 < untied.mean() < by_tree.unaware},
)

# %% [markdown] tags=["solution"]
# It is still above one half, since the repair treats each column alone and
# leaves two of them untouched. The price is a lottery: two people of one group
# with the same record now get different values, and may get different
# decisions.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: An edit that accuses nobody
#
# Forbid the optimized edit to mark anyone as rearrested who was not, as
# `gentle_cost` does. From the two base rates and `tolerance`, work out the
# smallest `budget` at which an edit still exists. Check it with `fit_edit`.

# %% tags=["starter"]
gentle_cost = cost + 1e5 * (kinds[:, None, 2] > kinds[:, 2])
p0, p1 = sorted(train.y.groupby(S(train)).mean())  # the lower one first
least_budget = ...  # a formula in p0, p1 and tolerance

# %% tags=["check"]
with Check("What does this edit do to the overall base rate?") as check:
    check.answered(least_budget)
    to_close = max(p1 - tolerance, p0) - p0
    check.avoids(
        least_budget, (p1 - p0) / (1 - p0), "Must the whole gap close?"
    )
    check.close(
        least_budget,
        to_close / (1 - p0),
        "The budget is an average over the people of one kind. Which people "
        "have to carry all of the flips?",
        within=0.003,
    )

# %% tags=["solution"]
least_budget = max(0, p1 - p0 - tolerance) / (1 - p0)
fit_edit(share, gentle_cost, tolerance, least_budget + 0.001)
with suppress(ValueError):
    fit_edit(share, gentle_cost, tolerance, least_budget - 0.001)
    raise AssertionError("A smaller budget will do.")

# %% tags=["solution"]
cleared = (p1 - p0 - tolerance) * (S(train) == 0).mean()
say(
    f"""The only way left is to raise the lower base rate by
    {100 * (p1 - p0 - tolerance):.0f} points. Those flips, at a cost of 1, all
    come from the {1 - p0:.0%} of Black defendants who were rearrested, so each
    needs a chance of {least_budget:.2f}. That is more than the chapter's
    budget of {budget}, which was enough when both groups shared the work.
    Nobody is falsely accused, but the overall base rate rises by
    {100 * cleared:.0f} points, so a model will understate the risk of
    rearrest.""",
    check={"it needs a larger budget": least_budget > budget},
)

# %% [markdown] tags=["exercise"]
# ### Exercise 4: Applicant D
#
# Massaging rewrote D's record to say that he was rejected. Reweighing made it
# count for three quarters. D keeps his job either way, but his younger
# brother, with the same record, applies next year. Which method would you
# rather defend to the two of them?

# %% [markdown] tags=["solution"]
# One case: reweighing. Every record stays true, the weights follow from four
# counts that anyone can check, and no ranker trained on the biased labels
# picks whose history to rewrite. But the brother is judged by the model, and
# both methods teach it to ask more of men than it did. On COMPAS they led to
# about the same accuracy, and both overshot. Massaging at least shows which
# past decisions the employer now disowns. A good answer separates the honesty
# of the records from the effect on the next applicant, and does not claim that
# leaving the labels alone leaves him unaffected.

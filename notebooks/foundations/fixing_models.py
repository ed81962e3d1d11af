# %% [markdown]
# # Fixing the model, or its decisions
#
# A lender finds that its model approves one group far less often than
# another. It could [edit the training data](fixing_data.ipynb) and hope. Or
# it could ask for what it wants directly: by changing what training rewards,
# which is called *in-processing*, or by keeping the model and changing how
# scores become decisions, which is *post-processing*.
#
# This chapter runs two methods of the first kind and four of the second. They
# do not all aim at the same [kind of fairness](group_fairness.ipynb). And two
# that close the same gap can do so at the expense of different people.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - narrow a gap with a penalty, with a bound in training, or with thresholds;
# - say which goal each method aims at, and check that it met it;
# - tell who gains and who loses an approval under each;
# - recognize a rule that is equal only because it has stopped deciding.
#
# Allow 35 minutes to read, and 35 for the exercises.

# %% tags=["parameters"]
splits = 10
train_share = 0.7
bound = 0.02  # the largest gap in approval rates that we accept
strengths = [0, 0.3, 1, 3, 10, 30, 100]  # of the penalty

# %% tags=["hide-input"]
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from fairlearn.reductions import DemographicParity
from scipy import optimize, special
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler

from fairnb import Dataset, load, plots, rates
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
from fairnb.methods import (
    cross_validated_scores,
    import_aif360,
    logistic,
    search_thresholds,
)
from fairnb.methods.baseline import Logistic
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
stop_unless(0 < bound < 0.2, "bound must be above 0 and below 0.2.")
stop_unless(np.diff(strengths) > 0, "strengths needs 2 or more, rising.")
stop_unless(strengths[0] >= 0, "No strength can be negative.")

# %% [markdown]
# ## Ten borrowers
#
# Each borrower has a group $S$, which is 1 for the privileged, and a score
# $R$, the model's probability that they will repay. The label $y$ says
# whether they did.


# %% tags=["hide-input"]
def tiny(s: Any, y: Any) -> Dataset:
    """A hand-made example, from its groups and labels."""
    return Dataset.from_frame(
        pd.DataFrame({"S": s, "y": y}),
        name="example",
        outcome="y",
        favorable=1,
        group="S",
        privileged=1,
        features=[],
    )


borrowers = pd.DataFrame(
    {
        "S": [1, 1, 1, 1, 1, 0, 0, 0, 0, 0],
        "R": [0.95, 0.85, 0.75, 0.55, 0.35, 0.85, 0.65, 0.45, 0.25, 0.15],
        "y": [1, 1, 1, 0, 0, 1, 1, 1, 0, 0],
    },
    index=list("ABCDEFGHIJ"),
)
ten = tiny(borrowers.S, borrowers.y)
borrowers

# %% [markdown]
# Approving the scores above 0.5 takes A to D from one group and only F and G
# from the other. The gap in approval rates, SPD, is 2/5 − 4/5 = −0.4. The
# lender can close it by also approving H and I, by refusing C and D, or by
# approving H and refusing D. The gap is zero each time, but it matters a good
# deal to C, D, H and I which is chosen.
#
# For real data we use the [COMPAS](../../book/data/compas.md) defendants, but
# not the vendor's score. As in the last chapter, our own logistic regression
# predicts no rearrest from race, sex, age, counts of juvenile and prior
# offenses, and whether the charge is a felony. To be "approved" is to be
# predicted not to be rearrested. The data calls Black defendants
# African-American, and white ones Caucasian.
#
# Every method is fitted on the training rows of a random split. We check its
# promise on the first split, and at the end judge it on the test rows of all
# of them.

# %%
compas = load("compas")
splitter = holdout(train_share, repeats=1, seeds=splits)
train = compas.take(next(splitter(compas)).train)
introduce([compas])

# %% [markdown]
# One helper recurs. A gap between the groups' averages is a weighted sum:
# each unprivileged row counts $+1/n_0$ and each privileged row $-1/n_1$,
# where $n_0$ and $n_1$ are the groups' sizes. So `contrast(data) @ values` is
# the gap in any `values`.

# %%
S = group_codes  # each row's group


def contrast(data: Dataset) -> Array:
    return np.where(S(data) == 0, 1, -1) / np.bincount(S(data))[S(data)]


assert np.isclose(contrast(ten) @ (borrowers.R > 0.5), -0.4)

# %% [markdown]
# ## A penalty in the loss
#
# Logistic regression chooses its coefficients to minimize the log loss. To
# make it care about a gap, add the gap to the loss. Approvals jump from 0 to
# 1 and give an optimizer no slope to follow, so we use the gap between the
# groups' average *scores*:
#
# $$\text{log loss} + \lambda\,(\bar R_{S=0} - \bar R_{S=1})^2$$
#
# The ten borrowers' averages are 0.47 and 0.69. At a strength of
# $\lambda = 10$ that would add $10 \times 0.22^2 = 0.484$ to the loss.
#
# The *prejudice remover* of
# [Kamishima et al. (2012)](../../book/references.md) is a method
# of this kind, with a different measure of how scores depend on the group.
# aif360 0.6.1 has it as `PrejudiceRemover`, which breaks if scikit-learn is
# upgraded to 1.10. We write out our simpler penalty instead.


# %%
def penalized_loss(
    w: Array, X: Array, y: Array, sides: Array, strength: float
) -> tuple[float, Array]:
    z = X @ w
    R = special.expit(z)
    loss = np.mean(np.logaddexp(0, z) - y * z) + strength * (sides @ R) ** 2
    by_z = (R - y) / len(y) + 2 * strength * (sides @ R) * sides * R * (1 - R)
    return loss, by_z @ X  # the loss, and its gradient


# %%
def fit_penalty(data: Dataset, strength: float) -> Callable[[Dataset], Array]:
    scaler = StandardScaler().fit(data.X)

    def design(rows: Dataset) -> Array:
        return np.c_[np.ones(len(rows)), scaler.transform(rows.X)]

    known = design(data), data.y.to_numpy(), contrast(data), strength
    start = np.zeros(1 + data.X.shape[1])
    found = optimize.minimize(penalized_loss, start, known, jac=True)
    stop_unless(found.success, "No minimum was found. Try a weaker penalty.")
    return lambda new: special.expit(design(new) @ found.x)


# %% [markdown]
# With no penalty this must be ordinary logistic regression, up to the slight
# shrinkage that scikit-learn applies by default. And each rise in strength
# must buy a smaller gap in scores with a larger log loss, on the training
# rows.

# %%
ordinary = logistic().fit(train.X, train.y).predict_proba(train.X)[:, 1]
unpenalized = fit_penalty(train, 0)(train)
path = [fit_penalty(train, strength)(train) for strength in strengths]
score_gaps = [abs(contrast(train) @ R) for R in path]
losses = [log_loss(train.y, R) for R in path]

# %%
guard(
    {
        "no penalty, no difference": abs(unpenalized - ordinary) < 0.01,
        "each rise narrows the gap": np.diff(score_gaps) < 0,
        "each rise adds to the loss": np.diff(losses) > 0,
    }
)

# %% [markdown]
# Both hold. But what counts is new people, so we follow the same path on each
# split's test rows. The bands are one standard deviation between splits.


# %%
def along_the_path(fold: Fold) -> Rows:
    for strength in strengths:
        R = fit_penalty(fold.train, strength)(fold.test)
        measured = measure(fold.test, R > 0.5)
        yield {
            "strength": f"{strength:g}",
            "approvals": measured["spd"],
            "scores": contrast(fold.test) @ R,
            "accuracy": measured["acc"],
        }


swept = run(along_the_path, [compas], splitter)

# %% tags=["hide-input"]
figure, ((left, right),) = plots.grid(1, 2)
for ax, column, color in [
    (left, "approvals", "spd"),
    (left, "scores", "f1"),
    (right, "accuracy", "acc"),
]:
    style = {"color": plots.COLORS[color], "label": column, "legend": False}
    sns.lineplot(swept, x="strength", y=column, errorbar="sd", ax=ax, **style)
plots.zero_line(left)
plots.label_lines(left)
left.set(xlabel="Strength of the penalty", ylabel="Gap on test rows")
right.set(xlabel="Strength of the penalty", ylabel="Accuracy on test rows")
plots.show(
    figure,
    alt="""As the penalty grows, the gap in average score rises toward zero,
    the gap in approval rates rises past zero, and accuracy falls a little.""",
)

# %%
ends = swept.groupby("strength", sort=False).mean(numeric_only=True)
weak, strong = ends.iloc[0], ends.iloc[-1]
say(
    f"""The strongest penalty all but closes the gap in scores, but takes the
    gap in approvals from {weak.approvals:.3f} past zero to
    {strong.approvals:+.3f}.""",
    check={
        "the gap in scores closes": abs(strong.scores) < abs(weak.scores) / 5,
        "the other changes sides": weak.approvals < 0 < strong.approvals,
        "accuracy falls": strong.accuracy < weak.accuracy,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "penalty",
    f"""With the gap in scores all but closed, the gap in approvals is
    **{strong.approvals:+.2f}**.""",
    left,
    alt="""As the penalty grows, the gap in average score rises toward zero,
    and the gap in approvals rises past it.""",
)

# %% [markdown]
# So equal average scores are not equal approval rates, and nothing tells us
# beforehand which strength will give them. We take the one with the smallest
# gap in approvals on the training rows.


# %%
def best_penalty(data: Dataset) -> Callable[[Dataset], Array]:
    fits = [fit_penalty(data, strength) for strength in strengths]
    return min(fits, key=lambda fit: abs(contrast(data) @ (fit(data) > 0.5)))


# %% [markdown]
# ## The reductions approach
#
# [Agarwal et al. (2018)](../../book/references.md) let us name the bound on
# the gap instead, and use any model that accepts weights. They *reduce* the
# fair problem to a series of ordinary ones.
#
# Put a price on the gap: pay a bonus for each unprivileged person approved,
# and charge a fee for each privileged one. Without it, approving someone who
# repays gains 1 (an error avoided), and approving someone who does not repay
# loses 1. With a bonus and a fee of 0.5, the ten borrowers' gains are:

# %%
gain = (2 * borrowers.y - 1) + 0.5 * np.where(borrowers.S == 0, 1, -1)
gain.to_frame("gain from approving").T

# %% [markdown]
# To collect the most gain, train an ordinary classifier with the sign of the
# gain as the label and its size as the weight. The full method repeats this,
# raising the price while the gap is too wide and lowering it after an
# overshoot. Its update rule gives it the name *exponentiated gradient*. The
# result is a lottery among the models trained on the way.
#
# aif360 runs it by calling another library, fairlearn, whose name for
# statistical parity is `DemographicParity`. Two details matter. The bound
# belongs in that object, and not in the argument `eps`, whatever aif360's
# documentation suggests. And it limits each group's distance from the
# *overall* rate, which for the smaller group is the gap times the larger
# group's share.

# %%
inprocessing = import_aif360("sklearn.inprocessing")  # a quiet import


def fit_reductions(
    data: Dataset, hide_group: bool = False
) -> Callable[[Dataset], Array]:
    larger_share = np.bincount(S(data)).max() / len(data)
    scaler = StandardScaler().set_output(transform="pandas").fit(data.X)
    model = inprocessing.ExponentiatedGradientReduction(
        prot_attr=data.protected,
        estimator=Logistic(),
        constraints=DemographicParity(difference_bound=bound * larger_share),
        drop_prot_attr=hide_group,
    ).fit(scaler.transform(data.X), data.y)
    return lambda new: model.predict_proba(scaler.transform(new.X))[:, 1]


# %% [markdown]
# Here `predict_proba` is not a probability of the outcome. It is the person's
# chance of approval in the lottery. (`predict` draws the lottery without a
# seed, so we will draw it ourselves.)

# %%
aware_chance = fit_reductions(train)(train)
trained_gap = contrast(train) @ aware_chance
by_lot = np.mean((aware_chance > 1e-6) & (aware_chance < 1 - 1e-6))

# %%
say(
    f"""The expected gap on the training rows is {trained_gap:+.3f}, within the
    bound of {bound}. For {by_lot:.1%} of these people, the decision depends on
    the draw.""",
    check={"the bound is met": abs(trained_gap) <= bound + 1e-6},
)

# %% [markdown]
# ## A threshold for each group
#
# The remaining methods leave the model alone, so they work even on a score
# bought from a vendor. They need scores like those that new people will get,
# and a model is too sure of the rows it was trained on. So we score each
# fifth of the training rows with a model fitted on the other four.


# %%
def held_out_scores(data: Dataset) -> Array:
    scores = cross_validated_scores(logistic(), data.X, data.y, random_state=0)
    return scores[:, 1]


R = held_out_scores(train)

# %% [markdown]
# The simplest repair gives each group its own threshold, $t_0$ and $t_1$.
# *Group thresholds* are the most accurate pair whose gap is within the bound.
# Only a threshold's place among its group's scores matters, so there are
# finitely many pairs, and `search_thresholds` finds the very best.
# [The price of fairness](../beyond/price_of_fairness.ipynb) shows how it does
# so without trying them all.


# %%
def group_thresholds(data: Dataset, R: Array) -> Array:
    rule = search_thresholds(R, data.y, S(data), bound=bound)
    return rule.thresholds[:, 0]


def apply(pair: Array, data: Dataset, R: Array) -> Array:
    return pair[S(data)] < R


# %% [markdown]
# The *shifted decision boundary* of
# [Fish, Kun and Lelkes (2016)](../../book/references.md) is more cautious.
# It leaves the privileged group's threshold at 0.5, and lowers the other just
# far enough. The people who gain are those whom the model was least sure
# about refusing.


# %%
def shifted_boundary(data: Dataset, R: Array) -> Array:
    own, target = np.sort(R[S(data) == 0]), np.mean(R[S(data) == 1] > 0.5)
    t0 = np.r_[0, own[own < 0.5], 0.5]
    approved = 1 - np.searchsorted(own, t0, side="right") / len(own)
    return np.array([t0[approved >= target - bound].max(), 0.5])


# %% [markdown]
# On the ten borrowers, the first should approve H and refuse D, which makes
# no errors. The second may not refuse D, so it has to approve both H and I.

# %%
for rule, by_hand in {
    group_thresholds: "ABCFGH",
    shifted_boundary: "ABCDFGHI",
}.items():
    pair = rule(ten, borrowers.R.to_numpy())
    approved = borrowers[apply(pair, ten, borrowers.R)]
    assert "".join(approved.index) == by_hand

# %% [markdown]
# On COMPAS we can draw the whole choice. For a fine grid of pairs, we work out
# the accuracy and the gap in approvals on the training rows.

# %%
best, shifted = group_thresholds(train, R), shifted_boundary(train, R)
tried = np.linspace(0, 1, 201)
approves = tried[:, None] < R  # a row for each threshold
correct = approves == train.y.to_numpy()
black, white = S(train) == 0, S(train) == 1


# %%
def gaps_among(rows: Array) -> Array:
    """The gap in approvals, with t0 across and t1 down."""
    rate0, rate1 = (
        approves[:, own & rows].mean(axis=1) for own in (black, white)
    )
    return rate0 - rate1[:, None]


spd = gaps_among(black | white)
right0, right1 = correct[:, black].sum(axis=1), correct[:, white].sum(axis=1)
acc = (right0 + right1[:, None]) / len(train)

# %% tags=["hide-input"]
figure, ((ax,),) = plots.grid(height=4.0)
ax.contourf(tried, tried, spd, [-bound, bound], colors="lightgray")
levels = np.round(acc.max() - [0.08, 0.05, 0.03, 0.01], 2)
lines = ax.contour(tried, tried, acc, levels, colors="gray", linewidths=0.6)
ax.set(xlim=(0.2, 0.8), ylim=(0.2, 0.8))
spots = [(tried[acc[75] >= level].max(), tried[75]) for level in levels]
ax.clabel(lines, fontsize=8, manual=spots)
ax.plot(0.5, 0.5, "o", color=plots.COLORS["baseline"], label="baseline")
ax.plot(
    *best, "s", c=plots.COLORS["group thresholds"], label="group thresholds"
)
ax.plot(*shifted, "D", color=plots.COLORS["spd"], label="shifted boundary")
ax.set_xlabel("Threshold for Black defendants")
ax.set_ylabel("Threshold for white defendants")
ax.set_title("Accuracy (lines), and the pairs within the bound (gray)")
ax.grid(False)
figure.legend(loc="outside lower center", ncols=3)
plots.show(
    figure,
    alt="""Contours of accuracy over the two thresholds, on the training rows.
    A narrow diagonal band holds the pairs that meet the bound. The
    baseline lies outside it, near the peak of accuracy. The shifted boundary
    reaches the band by moving straight left, and the group thresholds by
    moving left and up.""",
)

# %%
at_best, at_shift = (
    measure(train, apply(t, train, R)) for t in (best, shifted)
)
pair_gaps = np.abs([at_best["spd"], at_shift["spd"]])
say(
    f"""The most accurate pair lowers one bar, to {best[0]:.3f}, and raises the
    other, to {best[1]:.3f}. The shift lowers the first alone, and so must go
    further, to {shifted[0]:.3f}.""",
    check={
        "both meet the bound": pair_gaps <= bound,
        "no such pair is better": acc[abs(spd) <= bound] <= at_best["acc"],
        "the bars move as described": shifted[0] < best[0] < 0.5 < best[1],
    },
)

# %% [markdown]
# ## Equalized odds
#
# So far the goal has been equal approval rates. *Equalized odds* asks instead
# for equal TPR, the share approved among those with the favorable outcome,
# and equal FPR, the share approved among those without it. That is two
# equations, and moving thresholds will seldom solve both.
# [Hardt, Price and Srebro (2016)](../../book/references.md) solve them by
# overturning some decisions at random.
#
# Say the privileged group has TPR 0.8 and FPR 0.4, and the other 0.6 and 0.2.
# Keep each privileged approval with chance 5/6, and the first pair becomes
# 2/3 and 1/3. Overturn each unprivileged refusal with chance 1/6, and the
# second becomes 0.6 + 0.4/6 = 2/3 and 0.2 + 0.8/6 = 1/3. The odds are equal.
#
# aif360 finds such chances with a linear program. Its post-processors take
# their input as a `BinaryLabelDataset`: one with the true labels, and one
# with the model's scores and decisions.

# %%
datasets = import_aif360("datasets")
postprocessing = import_aif360("algorithms.postprocessing")
groups = {"unprivileged_groups": [{"S": 0}], "privileged_groups": [{"S": 1}]}


def wrap(data: Dataset, score: Any) -> Any:
    """aif360's container. A score above 0.5 has the favorable label."""
    score = np.asarray(score, float)
    wrapped = datasets.BinaryLabelDataset(
        df=pd.DataFrame({"S": S(data), "y": score > 0.5}),
        label_names=["y"],
        protected_attribute_names=["S"],
    )
    wrapped.scores = score.reshape(-1, 1)
    return wrapped


# %%
def fit_odds(data: Dataset, R: Array, seed: int = 0) -> Any:
    method = postprocessing.EqOddsPostprocessing(**groups, seed=seed)
    return method.fit(wrap(data, data.y), wrap(data, R))


def approval_chances(method: Any) -> Array:
    """The chance of approval, by group and by the model's own decision."""
    return method.model_params.x[::-1].reshape(2, 2)


# %% [markdown]
# Twenty people with the rates of our example should give the chances that we
# worked out.

# %%
twenty = tiny(s=np.repeat([1, 0], 10), y=np.tile(np.repeat([1, 0], 5), 2))
decided = np.concatenate([np.arange(5) < n for n in (4, 2, 3, 1)])
found = approval_chances(fit_odds(twenty, decided))
assert np.allclose(found, [[1 / 6, 1], [0, 5 / 6]])

# %% [markdown]
# On COMPAS, the expected TPR and FPR must be equal on the rows it was fitted
# on.

# %%
chances = approval_chances(fit_odds(train, R))
chance = pd.Series(chances[S(train), (R > 0.5).astype(int)], train.y.index)
odds = chance.groupby([train.group, train.y]).mean().unstack()
assert np.allclose(odds.iloc[0], odds.iloc[1])
odds.set_axis(["FPR", "TPR"], axis=1).round(3)

# %%
one = train.take(np.flatnonzero(black & (R <= 0.5))[:1])
alone = [
    fit_odds(train, R, seed).predict(wrap(one, [0])) for seed in range(20)
]
say(
    f"""To get there, the rule approves {chances[0, 0]:.0%} of the Black
    defendants whom the model refused, and refuses {1 - chances[1, 1]:.0%} of
    the white defendants whom it approved.""",
    check={
        "both kinds are overturned": chances[0, 0] > 0 and chances[1, 1] < 1,
        "no others are": np.isclose([chances[0, 1], chances[1, 0]], [1, 0]),
        "one person alone never is": [a.labels.item() == 0 for a in alone],
    },
)

# %% [markdown]
# They are picked by lot, with no regard to how close their scores were.
# aif360's `predict` overturns that share of each batch, rounded down. Given
# one person at a time, it therefore overturns nothing. To decide cases as they
# arrive, draw from the chances yourself.
#
# ## Calibrated equalized odds
#
# Sometimes the score itself is handed to a judge, and it should stay
# *calibrated*: in each group, 70% of those scored 0.7 have the favorable
# outcome. With unequal base rates, an imperfect score that is calibrated
# [cannot also](impossibility.ipynb) give the groups equal *average scores*,
# both among those with the favorable outcome and among those without it. That
# is equalized odds for scores. (Decisions made from a calibrated score can
# still have equal TPR and FPR.)
# [Pleiss et al. (2017)](../../book/references.md) show that calibration
# leaves room to equalize just *one* cost of error, such as the average of
# $1 - R$ among those with the favorable outcome. That is the FNR of a score:
# how far it falls short for people who deserved approval.
#
# Their method takes the group with the lower cost, and replaces a random
# share of its scores by the group's base rate. The base rate is calibrated
# but says nothing about the person, so the cost rises. Suppose that one
# group's cost is 0.2, and would be 0.5 with the base rate for everyone. To
# match another group's 0.3, withhold a third of its scores. To match 0.6, no
# share is enough.
#
# aif360 offers three costs: `"fnr"`; its mirror image `"fpr"`, the average
# $R$ among those without the favorable outcome; and `"weighted"`, which
# counts both and is in proportion to the average of $|y - R|$.


# %%
def fit_calibrated(data: Dataset, R: Array, cost: str, seed: int = 0) -> Any:
    method = postprocessing.CalibratedEqOddsPostprocessing(
        **groups, cost_constraint=cost, seed=seed
    )
    return method.fit(wrap(data, data.y), wrap(data, R))


def withheld(method: Any) -> Array:
    return np.array([method.unpriv_mix_rate, method.priv_mix_rate])


# %% [markdown]
# Four people make the example above: both base rates are 0.5, and the costs
# are 0.3 and 0.2.

# %%
four = tiny(s=[0, 0, 1, 1], y=[1, 0, 1, 0])
example = fit_calibrated(four, np.array([0.7, 0.3, 0.8, 0.2]), "fnr")
assert np.allclose(withheld(example), [0, 1 / 3])

# %% [markdown]
# What share of each group's scores must be withheld on COMPAS?

# %%
costs = ["fnr", "fpr", "weighted"]
needed = pd.DataFrame(
    [withheld(fit_calibrated(train, R, cost)) for cost in costs],
    index=costs,
    columns=[train.unprivileged, train.privileged],
)
needed.rename_axis(columns="share to withhold").round(2)

# %% [markdown]
# To equalize the FNR or the FPR, we would have to withhold more than all of
# one group's scores. aif360 raises no error: it withholds every score in the
# group, which gives all its members one decision. Always look at the share.
# Only the weighted cost can be equalized here, and in expectation over the
# lottery it is.

# %%
share = needed.loc["weighted"].to_numpy()[S(train)]
base_rate = train.y.groupby(S(train)).transform("mean")
expected = (1 - share) * abs(train.y - R) + share * abs(train.y - base_rate)

# %%
most = needed.max(axis=1)
guard(
    {
        "two costs need more than all scores": most[["fnr", "fpr"]] > 1,
        "the weighted cost needs some": 0 < most.weighted < 1,
        "it comes out equal": np.isclose(contrast(train) @ expected, 0),
    }
)

# %% [markdown]
# The method presupposes calibrated scores, and promises to keep them so. We
# measure both on every split's test rows. Sort a group's scores into five
# bands, and take the distance between each band's mean score and its share of
# favorable outcomes, averaged over people. Even perfect scores miss a little
# in a sample. To see how much, we also draw outcomes from the scores
# themselves.


# %%
def miscalibration(data: Dataset, y: Array, R: Array) -> pd.Series:
    band = np.digitize(R, [0.2, 0.4, 0.6, 0.8])
    miss = pd.Series(y - R).groupby([S(data), band]).sum().abs()
    error = miss.groupby(level=0).sum() / np.bincount(S(data))
    return error.set_axis(["Black defendants", "white defendants"])


# %%
def check_calibration(fold: Fold) -> Rows:
    train, test, seed = fold.train, fold.test, fold.random_state
    before = fold.probability(logistic())
    method = fit_calibrated(train, held_out_scores(train), "weighted", seed)
    after = method.predict(wrap(test, before)).scores.ravel()
    drawn = np.random.default_rng(seed).binomial(1, before)
    for name, y, scores in [
        ("before", test.y.to_numpy(), before),
        ("after", test.y.to_numpy(), after),
        ("chance alone", drawn, before),
    ]:
        yield {"scores": name, **miscalibration(test, y, scores)}


# %%
checked = run(check_calibration, [compas], splitter)
both = ["Black defendants", "white defendants"]
errors = by_seed(checked, "scores", metrics=both)
summarize(errors).loc[compas.title]

# %% [markdown]
# The scores miss by only a little more than chance alone would make them. So
# they are roughly calibrated, and the lottery leaves them so.

# %%
error = errors.groupby("scores").mean().T
excess = error.before - error["chance alone"]
guard(
    {
        "the scores are roughly calibrated": excess < 0.02,
        "the lottery leaves them so": error.after < error.before + 0.005,
    }
)

# %% [markdown]
# ## What happens to new people?
#
# Every promise so far was about the rows that a method was fitted on. Now we
# fit all six afresh on each split and apply them to its test rows. We also
# run calibrated equalized odds with the impossible FNR cost, as someone would
# who had not looked.


# %%
def by_thresholds(fold: Fold, R: Array, new_R: Array) -> dict[str, Array]:
    pairs = {
        "group thresholds": group_thresholds(fold.train, R),
        "shifted boundary": shifted_boundary(fold.train, R),
    }
    return {name: apply(t, fold.test, new_R) for name, t in pairs.items()}


# %%
def by_all_six(fold: Fold, R: Array, new_R: Array) -> dict[str, Array]:
    train, test, seed = fold.train, fold.test, fold.random_state
    lot = np.random.default_rng(seed).random(len(test))
    post = {
        "equalized odds": fit_odds(train, R, seed),
        "calibrated odds": fit_calibrated(train, R, "weighted", seed),
        "calibrated, FNR": fit_calibrated(train, R, "fnr", seed),
    }
    new = wrap(test, new_R)
    return {
        "penalty": best_penalty(train)(test) > 0.5,
        "reductions": lot < fit_reductions(train)(test),
        **by_thresholds(fold, R, new_R),
        **{name: p.predict(new).labels.ravel() for name, p in post.items()},
    }


# %% [markdown]
# Beside the usual metrics we record who gains an approval and who loses one,
# compared with the *baseline*, plain logistic regression. A rule that gives
# everyone the same decision has no gaps and no use. So we say that a rule has
# *collapsed* if a whole group gets the same decision.


# %%
def judge(data: Dataset, methods: Callable) -> pd.DataFrame:
    def trial(fold: Fold) -> Rows:
        test, new_R = fold.test, fold.probability(logistic())
        rules = methods(fold, held_out_scores(fold.train), new_R)
        for name, decided in {"baseline": new_R > 0.5, **rules}.items():
            rate = np.bincount(S(test), decided) / np.bincount(S(test))
            yield {
                "model": name,
                **measure(test, decided),
                "gained": np.mean((decided == 1) & (new_R <= 0.5)),
                "lost": np.mean((decided == 0) & (new_R > 0.5)),
                "collapsed": 0 in rate or 1 in rate,
            }

    return run(trial, [data], splitter)


# %%
results = judge(compas, by_all_six)

# %% [markdown]
# The table gives the mean and standard deviation over the splits, and the
# number of splits that collapsed. EOD is the gap in TPR, and AOD the average
# of the gaps in TPR and FPR, so equalized odds needs both to be zero.


# %% tags=["hide-input"]
def table(results: pd.DataFrame, *metrics: str) -> pd.DataFrame:
    cells = summarize(by_seed(results, "model", metrics=metrics)).droplevel(0)
    return cells.assign(collapsed=results.groupby("model")["collapsed"].sum())


table(results, "acc", "spd", "eod", "aod")

# %% [markdown]
# In the figure each dot is a split, and each bar a mean. PPV is the share of
# those approved who were not rearrested, and PPD is its gap.

# %% tags=["hide-input"]
panels = {
    "spd": "Approval gap",
    "ppd": "Gap in PPV",
    "gained": "Share who gain",
    "lost": "Share who lose",
}
collapsed = results.groupby("model")["collapsed"].transform("any")
named = results["model"].mask(collapsed, results["model"] + "\n(collapsed)")
figure = sns.FacetGrid(
    results.assign(model=named)
    .rename(columns=panels)
    .melt("model", panels.values()),
    col="variable",
    sharex=False,
    height=3.6,
)
dots = {"x": "value", "y": "model", "color": plots.COLORS["acc"]}
figure.map_dataframe(sns.stripplot, jitter=False, alpha=0.25, **dots)
bars = {"errorbar": None, "linestyle": "", "marker": "|", "markersize": 14}
figure.map_dataframe(sns.pointplot, **dots, **bars)
plots.zero_line(figure, vertical=True)
plots.show(
    figure.set_axis_labels("", ""),
    alt="""For each rule, a dot for each split and a bar at the mean of four
    measures: the gap in approval rates, the gap in PPV, and the shares of
    people who gain and lose an approval. The rules that close the first gap
    widen the second. Under the shifted boundary nobody loses an approval.""",
    name="model-remedies",
)

# %% [markdown]
# Here are the changes from the baseline on the same splits, with
# [95% intervals](../../book/verdicts.md#kinds-of-spread). For a gap it is the
# change in its size, so negative means narrower.

# %%
moved = change(results, "baseline", metrics=["acc", "spd", "ppd"]).loc[
    compas.title
]
with_intervals(moved)

# %% [markdown]
# ### Parity is within reach, but not guaranteed

# %%
parity = ["penalty", "reductions", "group thresholds", "shifted boundary"]
mean = results.groupby("model").mean(numeric_only=True)
price = 100 * (mean.acc.baseline - mean.acc)
miss = results["spd"].abs().groupby(results["model"]).mean()[parity]
bounded = results[results["model"].isin(parity[1:])]
outside = bounded["spd"].abs() > bound
margin = 2 * bounded.groupby("model")["spd"].std()

# %%
say(
    f"""The four methods that aim at parity come close to it, for
    {price[parity].min():.1f} to {price[parity].max():.1f} points of accuracy.
    Misses on the two sides cancel in a mean, so ignore their signs: a single
    split's gap then averages from {miss.min():.3f} to {miss.max():.3f}, and
    the penalty is the least steady. The three methods that met a bound in
    training exceeded it on the test rows in {outside.sum()} of {len(outside)}
    runs.""",
    check={
        "all four come close to parity": miss < 0.05,
        "all four cost accuracy": price[parity] > 0,
        "the penalty is the least steady": miss.idxmax() == "penalty",
        "about half exceed the bound": 1 / 3 < outside.mean() < 2 / 3,
        "training uses most of it": min(-trained_gap, *pair_gaps) > bound / 2,
        "the margin is more than the bound": margin > bound,
    },
)

# %% [markdown]
# They use up most of their allowance in training. From so near the edge,
# [noise](uncertainty.ipynb) in the training or test rows pushes about half the
# gaps over it, and more test rows would not cure that. Train to a tighter
# bound than you need, by about two standard errors of the gap. With as few
# test rows as ours, that margin is more than the whole bound.
#
# ### What else the methods do
#
# **They move different people.** Group thresholds give approvals to some
# defendants and take them from others. The shifted boundary takes none away,
# and so has to give many more.
#
# **Closing one gap opens another.** The four parity methods and equalized odds
# all widen the gap in PPV.
#
# **Calibrated equalized odds does not equalize decisions.** With the weighted
# cost, the gap in approvals widens. With the FNR cost it collapses, by
# approving every white defendant, and the gap grows further still.
#
# **The equalized odds lottery works on average, and costs the most of the
# six.** It overturns confident decisions as readily as close ones.

# %%
pair, shift = mean.loc["group thresholds"], mean.loc["shifted boundary"]
weighted, fnr = mean.loc["calibrated odds"], mean.loc["calibrated, FNR"]
lottery = mean.loc["equalized odds"]
guard(
    {
        "only the shift takes none away": shift.lost == 0 < pair.lost,
        "it gives many more": shift.gained > 1.5 * pair.gained > 0,
        "five widen PPD": moved.low[:, "ppd"][[*parity, "equalized odds"]] > 0,
        "calibration widens SPD": moved.low["calibrated odds", "spd"] > 0,
        "its FNR cost widens it further": fnr.spd < weighted.spd < 0,
        "it collapses, by approving": fnr.collapsed > 0 == fnr.lost,
        "the lottery works on average": lottery[["eod", "aod"]].abs() < 0.03,
        "it costs the most": price.idxmax() == "equalized odds",
    }
)

# %% tags=["hide-input"]
plots.slide(
    "ppv-widens",
    f"""Group thresholds take the gap in PPV from {mean.ppd.baseline:.2f} to
    **{pair.ppd:.2f}**.""",
    figure.axes.flat[1],
    alt="""The gap in PPV under eight rules. The four for parity and equalized
    odds all lie further from zero than the baseline.""",
)

# %% tags=["hide-input"]
plots.slide(
    "who-loses",
    f"""For about the same gap, group thresholds take approval from
    **{pair.lost:.0%}** of people, and the shifted boundary from
    {shift.lost:.0%}.""",
    figure.axes.flat[3],
    alt="""The share who lose an approval under eight rules. It is highest
    under the penalty, reductions and group thresholds, and zero under the
    shifted boundary.""",
)

# %% [markdown]
# ### Is that the price of equalized odds, or of the lottery?
#
# aif360's lottery sees only the decisions. Hardt et al. also give a version
# that uses the score. It draws each person's *threshold* by lot, from two or
# three for their group, so that the clearest cases are seldom overturned.
# `search_thresholds` finds the most accurate such rule. With a bound of zero,
# it has the same goal as aif360's.


# %%
def by_both_gaps(fold: Fold, R: Array, new_R: Array) -> dict[str, Array]:
    rule = search_thresholds(
        R, fold.train.y, S(fold.train), criterion="equalized_odds", bound=0
    )
    lot = np.random.default_rng(fold.random_state).random(len(new_R))
    return {"odds by thresholds": lot < rule.chance(new_R, S(fold.test))}


near_odds = judge(compas, by_both_gaps)
table(near_odds, "acc", "spd", "eod", "aod")

# %%
near = (
    near_odds.groupby("model")
    .mean(numeric_only=True)
    .loc["odds by thresholds"]
)
near_price = 100 * (mean.acc.baseline - near.acc)
say(
    f"""These thresholds too come close to equal odds on test rows, and cost
    {near_price:.1f} points of accuracy against the first lottery's
    {price["equalized odds"]:.1f}.""",
    check={
        "they come close": np.abs([near.eod, 2 * near.aod - near.eod]) < 0.05,
        "they cost less": 0 < near_price < price["equalized odds"] - 1,
    },
)

# %% [markdown]
# The price of a method is not the price of its goal.
#
# ## When parity is too cheap
#
# On COMPAS the two outcomes are about equally common. Where nearly everyone
# has the favorable one, approving everybody is both accurate and perfectly
# equal, and a search for the most accurate fair rule will head that way. Here
# are the two threshold methods on the
# [law school data](../../book/data/law.md).

# %%
law = load("law-first-try")
introduce([law])

# %%
law_results = judge(law, by_thresholds)
table(law_results, "acc", "bacc", "spd", "approved")

# %%
law_mean = law_results.groupby("model").mean(numeric_only=True)
before, after = law_mean.loc["baseline"], law_mean.loc["group thresholds"]
say(
    f"""Approving everyone would be right for the {law.y.mean():.1%} who
    passed, and group thresholds reach {after.acc:.1%} by approving
    {after.approved:.1%}. Balanced accuracy, which is 0.5 for a rule that
    ignores the person, falls from {before.bacc:.3f} to {after.bacc:.3f}.""",
    check={
        "they approve more people": after.approved > before.approved,
        "balanced accuracy falls": after.bacc < before.bacc - 0.03,
        "no rule collapses": ~law_results["collapsed"],
    },
)

# %% [markdown]
# Yet no rule counts as collapsed, for that catches only the extreme case.
# Read the share approved and the balanced accuracy as well.
#
# ## What this does not show
#
# Two more methods have chapters of their own. *Adversarial debiasing* is a
# penalty that learns: a second model tries to guess the group from the first
# one's scores. *Reject option classification* overturns the decisions nearest
# the threshold, in favor of the unprivileged group.
# [When to intervene](../hidden_choices/when_to_intervene.ipynb) sets them side
# by side, and [the credit study](../hidden_choices/credit_study.ipynb) follows
# them to the people they affect.
#
# Nothing here says which goal is right, or whether these means are
# [lawful](should_a_model_decide.ipynb#why-not-use-the-group-on-the-day).
# All six methods, as we ran them, use a person's group at the moment of
# decision, and three decide some cases by lot. Both kinds of equalized odds
# also take the labels as true, though a rearrest
# [records what the police did](sources_of_bias.ipynb) as well as what the
# person did. And the ranking by accuracy comes from one data set and one
# model. Later chapters [compare methods](../beyond/every_method.ipynb) on five
# data sets, and ask [who pays](../beyond/who_pays.ipynb) under each.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Two gaps for the price of one?
#
# *Equal opportunity* bounds only the gap in TPR. Predict whether the gap in
# FPR then `"closes"` to within the bound too, only `"narrows"`, or `"widens"`.
# Then find the best such thresholds for `R` on the training rows, with
# `search_thresholds` and its `criterion`.

# %% tags=["starter"]
fpr_gap_left = ...  # "closes", "narrows" or "widens"
opportunity_pair = ...  # two thresholds, as group_thresholds gives them

# %% tags=["check"]
with Check("Would that hold for any score?") as check:
    check.answered(fpr_gap_left, opportunity_pair)
    your_pair = getattr(opportunity_pair, "thresholds", opportunity_pair)
    your_pair = check.numbers(your_pair, like=np.zeros(2))
    aim = {"criterion": "equal_opportunity", "bound": bound}
    searched = search_thresholds(
        R, train.y, S(train), **aim
    ).thresholds.ravel()
    if np.allclose(your_pair, searched, atol=0.005):  # if it was rounded
        your_pair = searched
    plain, yours, ideal = (
        measure(train, apply(t, train, R))
        for t in (np.full(2, 0.5), your_pair, searched)
    )
    check.that(
        abs(yours["eod"]) <= bound + 1e-9,
        "The gap in TPR is outside `bound`. Did you bound approvals instead, "
        "or put the privileged group's threshold first?",
    )
    check.that(
        yours["acc"] > ideal["acc"] - 0.002,
        "That meets the bound, but a more accurate pair does too.",
    )
    was, now = (abs(2 * m["aod"] - m["eod"]) for m in (plain, yours))
    check.predicted(
        fpr_gap_left,
        ["closes", "narrows", "widens"],
        "closes" if now <= bound else "narrows" if now < was else "widens",
        "the gap in FPR",
    )

# %% tags=["solution"]
fpr_gap_left = "narrows"
opportunity_pair = search_thresholds(
    R, train.y, S(train), criterion="equal_opportunity", bound=bound
).thresholds[:, 0]

# %% tags=["solution"]
fpr_before, fpr_after = (
    rates(train.y, decided, group=S(train)).fpr.diff(-1).iloc[0]
    for decided in (R > 0.5, apply(opportunity_pair, train, R))
)
say(
    f"The gap in FPR narrows from {fpr_before:+.3f} to {fpr_after:+.3f}.",
    check={"it only narrows": bound < abs(fpr_after) < abs(fpr_before)},
)

# %% [markdown] tags=["solution"]
# Nobody asked it to, but a threshold moves a group's two rates the same way.
# It does not close, though. Once a group's TPR is set, its FPR depends on how
# well the score ranks that group, and a lower threshold cannot change the
# ranking. That is why equalized odds draws lots.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Parity without asking
#
# A lender may collect the group for training, but may not use it to decide.
# Fit the reductions approach so that it obeys this. Compare its expected
# accuracy on the training rows with that of `aware_chance`, from the chapter,
# and with that of approving everyone. Explain what you find.

# %% tags=["starter"]
blind = ...  # a function from rows to chances, as fit_reductions returns

# %% tags=["check"]
with Check("Now compare the accuracies.") as check:
    check.answered(blind)
    check.that(callable(blind), "Give the function itself, not its chances.")
    swapped = replace(
        train, X=train.X.assign(**{train.protected: 1 - S(train)})
    )
    yours = check.numbers(blind(train), like=train.y)
    check.that(
        np.isclose(check.numbers(blind(swapped), like=train.y), yours),
        "Changing only a person's group changes their chance. Look at the "
        "arguments of `fit_reductions`.",
    )
    check.that(
        abs(contrast(train) @ yours) <= bound + 1e-6,
        "Hiding the group is not enough. Is the gap within `bound`?",
    )
    # On some rows, no blind rule beats one decision for everyone.
    wrong = abs(train.y - yours).mean()
    check.that(
        wrong < min(train.y.mean(), 1 - train.y.mean()) - 1e-6
        or wrong
        < abs(train.y - fit_reductions(train, True)(train)).mean() + 0.002,
        "That is no more accurate than one decision for everyone.",
    )

# %% tags=["solution"]
blind = fit_reductions(train, hide_group=True)

# %% tags=["solution"]
with_group = 1 - abs(train.y - aware_chance).mean()
without = 1 - abs(train.y - blind(train)).mean()
floor = train.y.mean()
say(
    f"""Expected accuracy falls from {with_group:.1%} to {without:.1%}, and
    approving everyone would give {floor:.1%}.""",
    check={"most of it is gone": floor < without < (floor + with_group) / 2},
)

# %% [markdown] tags=["solution"]
# Most of what the model knew is gone. Age and prior offenses predict rearrest,
# and they also differ between the groups. A rule that sees the group can use
# them in full and offset the difference. A linear rule that does not see it
# has to give up much of their use. So the ban protects people from being
# treated differently by group, at the price of many more errors.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: The letter
#
# Calibrated equalized odds makes one group's scores less informative, and
# nobody's more so. Write the letter that explains this to someone whose good
# score was withheld. Could you write a better one for any other method here?

# %% [markdown] tags=["solution"]
# An honest letter says: "Our model rated you a low risk. It is less accurate
# for another group than for yours, so we drew lots, and reported your group's
# average in place of your score. This did not change anyone's score in the
# other group." It is hard to sign, because it names a loss and no gain. The
# best defense is that a tool should not serve one group better than another,
# and that the cost gives its owner a reason to improve it.
#
# The shifted boundary's letter is the easiest, since nobody loses an approval.
# But its cost falls on people who get no letter: those harmed by the added
# wrong approvals. And a lender with a fixed number of loans cannot use it.
# Group thresholds must tell some people that the same score would have passed
# in the other group. That is unwelcome, but unlike a lot it is a reason, which
# can be checked and contested.

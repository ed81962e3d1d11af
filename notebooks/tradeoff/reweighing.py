# %% [markdown]
# # Can reweighing close the gap, and at what price?
#
# If one group had the favorable outcome less often in the past, a model will
# learn to approve it less often. Reweighing
# ([Kamiran and Calders 2012](../../book/references.md)) changes no one's
# record. It changes how much each record counts, so that the model trains on
# a world in which outcome and group are unrelated.

# %% [markdown] tags=["paper"]
# Section 7.4 of the paper reports that this nearly closes the gap for at most
# 3% of accuracy, and that on LAW it *raises* balanced accuracy by 29%. That
# rise is the paper's most striking evidence that fairness can help accuracy.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - compute reweighing's weights, and measure what they cost in accuracy;
# - trace a surprising published number to a likely cause;
# - explain how a reweighed model uses the group to close the gap.
#
# Allow 15 minutes to read, and 35 for the exercises.

# %% tags=["parameters"]
datasets = ["compas", "law"]
folds = 10
seeds = 10
train_share = 0.7  # for Table 8; the paper does not give its share

# %% tags=["hide-input"]
from collections.abc import Callable

import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import display
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score

from fairnb import claims, findings, plots
from fairnb.datasets import Dataset, load_all
from fairnb.exercises import Check
from fairnb.experiments import (
    Fold,
    Rows,
    by_seed,
    change,
    compare,
    holdout,
    kfold,
    measure,
    run,
)
from fairnb.methods import Reweighing, Unaware, import_aif360, logistic
from fairnb.prose import introduce, say, stop_unless, summarize, with_intervals

stop_unless(0 < train_share < 1, "train_share must be between 0 and 1.")

# %%
studies = load_all(datasets)
introduce(studies)

# %% [markdown] tags=["paper"]
# The paper gets its weights from aif360, and so do we. Our tests take it at
# its word. Against the baseline on the same folds, SPD and AOD must shrink by
# more than half, and LAW's balanced accuracy must rise.
#
# The paper also weights the test rows, in its Table 8, and says three things
# about that.
#
# - *The results change little:* no metric but balanced accuracy may move by
#   0.06, a little over its own largest move.
# - *Unstratified splits explain the drop in LAW's balanced accuracy:* they
#   must account for half of it.
# - *Accuracy is lost only because training and test rows differ:* on weighted
#   test rows, the reweighed model must be within 0.005 of the baseline, or
#   better.

# %% [markdown]
# ## The weights
#
# As in [Fixing the data](../foundations/fixing_data.ipynb), reweighing asks
# what share of people each group would have with each outcome if the two were
# independent, and weights every row to make it so.


# %%
def weights_by_hand(data: Dataset) -> pd.DataFrame:
    observed = pd.crosstab(data.group, data.y, normalize=True)
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0))
    return expected / observed


pd.concat({data.title: weights_by_hand(data) for data in studies}).round(3)

# %% [markdown]
# A weight above 1 goes to a combination that is rarer than independence would
# make it. aif360 expects the group in the table's index, and gives the same
# weights.

# %%
preprocessing = import_aif360("sklearn.preprocessing")  # a quiet import


def weights_by_aif360(data: Dataset) -> pd.Series:
    X = data.X.set_index(data.protected, drop=False)
    _, weight = preprocessing.Reweighing(data.protected).fit_transform(
        X, data.y
    )
    return pd.Series(weight, data.y.index)


for data in studies:
    per_cell = weights_by_aif360(data).groupby([data.group, data.y]).mean()
    assert np.allclose(per_cell.unstack(), weights_by_hand(data))

# %% [markdown]
# ## Table 7: weight the training rows
#
# `fairnb.methods.Reweighing` computes those weights from each fold's training
# rows and hands them to the model. The test rows stay as they are.


# %%
def with_and_without(fold: Fold) -> Rows:
    reweighed = Reweighing(logistic(), group=fold.train.protected)
    for name, model in [("baseline", logistic()), ("reweighed", reweighed)]:
        decisions = fold.predict(model)
        kept = {"truth": fold.test.y, "decisions": decisions}
        yield {"model": name, **kept, **measure(fold.test, decisions)}


results = run(with_and_without, studies, kfold(folds, seeds))

# %%
table7 = by_seed(results, "model")
summarize(table7)

# %% [markdown]
# As changes from the baseline, with 95% intervals:

# %%
with_intervals(change(results, "baseline", metrics=["acc", "bacc", "spd"]))

# %% [markdown]
# ## Table 8: weight the test rows too
#
# If the labels are unfair, it is odd to be marked against them. So we can also
# weight the test rows, and score the model in the rebalanced world. To see
# which change matters, we weight neither, the test rows, the training rows and
# both, on ten random splits for each seed.

# %% [markdown] tags=["paper"]
# The paper's Table 8 is the last of them. Its splits are not stratified, so
# neither are ours.


# %%
def in_both_worlds(fold: Fold) -> Rows:
    test, weight = fold.test, weights_by_aif360(fold.test)
    plain = fold.predict(logistic())
    reweighed = fold.predict(Reweighing(logistic(), group=test.protected))
    yield {"model": "baseline", **measure(test, plain)}
    yield {"model": "test weighted", **measure(test, plain, weight)}
    yield {"model": "training weighted", **measure(test, reweighed)}
    yield {"model": "both weighted", **measure(test, reweighed, weight)}


splits = holdout(train_share, repeats=10, seeds=seeds)
table8 = by_seed(run(in_both_worlds, studies, splits), "model")
summarize(table8)

# %% tags=["answer"]
findings.against_baseline(
    results, studies, {"reweighed": "Reweighing"}, also="bacc"
)

# %% [markdown]
# ## On COMPAS, the gap changes sides
#
# From here on we set these results against the paper's.

# %%
compas, law = claims.papers_data("p1", studies)
mean = table7.groupby(["data", "model"]).mean()
before = mean.loc[compas.title, "baseline"]
after = mean.loc[compas.title, "reweighed"]
loss = 1 - after.acc / before.acc

# %%
say(
    f"""On COMPAS, SPD goes from {before.spd:.3f} to {after.spd:+.3f}, for
    {100 * (before.acc - after.acc):.1f} points of accuracy, or {loss:.2%} of
    its value.""",
    check={
        "the gap changes sides": before.spd < 0 < after.spd,
        "the gap narrows": abs(after.spd) < abs(before.spd),
        "the loss rounds to 3%": round(100 * loss) == 3,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "reweighed",
    f"""On COMPAS, reweighing takes the gap in approvals from {before.spd:.2f}
    to {after.spd:+.2f}, for **{100 * (before.acc - after.acc):.1f} points** of
    accuracy.""",
)

# %% [markdown]
# The gap has not only narrowed but changed sides, since reweighing balances
# the *labels* and promises nothing exact about decisions. The paper calls its
# own such change an improvement of 116%. A gap cannot shrink by more than all
# of itself, so we report the gaps. The paper puts the loss of accuracy at
# "0.1–3%", and ours rounds to the same 3%. Such percentages follow from the
# cells of its tables, so we judge the cells and not the percentages.
#
# ## A number that does not match

# %%
law_bacc = mean.loc[law.title, "bacc"]
best_fold = results.loc[results["data"] == law.title, "bacc"].max()

# %%
say(
    f"""On {law.title} our balanced accuracy *falls*, from
    {law_bacc.baseline:.3f} to {law_bacc.reweighed:.3f}. The paper says that it
    rises.""",
    check={"balanced accuracy falls": law_bacc.reweighed < law_bacc.baseline},
)

# %% tags=["hide-input"]
# The paper's numbers are of its own edition.
printed = np.nan if law.stand_in else claims.published("p1.t7.law.bacc")
if not law.stand_in:
    display(
        say(
            f"""Its score goes from {claims.published("p1.t4.law.bacc")} to
            {printed}. No choice of folds comes close to a difference that
            large. Something else must have been computed.""",
            check={"no fold reaches the paper's value": best_fold < printed},
        )
    )

# %% [markdown]
# ## Balanced accuracy, the wrong way round
#
# In scikit-learn, a metric takes the truth first and the decisions second.
# Accuracy and F1 do not care about the order. Balanced accuracy does. Take a
# hundred students of whom ten fail, and a timid model that flags just one of
# them.

# %%
passed = np.repeat([0, 1], [10, 90])
approved = np.repeat([0, 1], [1, 99])
print(f"truth first:    {balanced_accuracy_score(passed, approved):.3f}")
print(f"decision first: {balanced_accuracy_score(approved, passed):.3f}")

# %% [markdown]
# With the truth first, the question is "of those who failed, how many did we
# catch?". With the arguments swapped it becomes "of those we flagged, how
# many failed?", and a model that flags only the surest cases looks excellent.
# Python raises no error either way. Here are both calls on our folds.

# %%
results["swapped"] = list(
    map(balanced_accuracy_score, results["decisions"], results["truth"])
)
both_ways = by_seed(results, "model", metrics=["bacc", "swapped"])
summarize(both_ways.rename(columns={"bacc": "truth first"}))

# %% tags=["hide-input"]
calls = results.rename(columns={"bacc": "truth first"}).melt(
    ["data", "model"], ["truth first", "swapped"], var_name="call"
)
grid = sns.catplot(
    calls,
    x="value",
    y="call",
    hue="model",
    col="data",
    kind="point",
    errorbar="sd",
    linestyle="none",
    dodge=0.3,
    palette=plots.COLORS,
    height=2.6,
)
grid.set_axis_labels("Balanced accuracy", "")
for ax, data in zip(grid.axes.flat, studies, strict=True):
    if not data.stand_in:
        value = claims.published(f"p1.t7.{data.name}.bacc")
        ax.axvline(value, color=plots.COLORS["published"], linestyle=":")
        ax.annotate(" Table 7", (value, -0.35), fontsize=9)
plots.show(
    grid,
    alt="""Balanced accuracy of the baseline and the reweighed model, with the
    arguments in the right order and swapped, each with one standard deviation
    between folds. A dotted line marks the paper's value, where it has one.""",
    name="swapped-arguments",
)

# %%
swapped = both_ways["swapped"].groupby(["data", "model"]).mean()
law_swapped = swapped[law.title]
compas_shift = swapped[compas.title, "reweighed"] - after.bacc

# %%
say(
    f"""With the arguments swapped, the reweighed model on {law.title} scores
    {law_swapped.reweighed:.3f}, and the baseline {law_swapped.baseline:.3f}.
    On COMPAS, where the outcomes are nearly balanced, the order moves the
    score by only {compas_shift:.3f}, which is easy to miss.""",
    check={
        "the swap alone makes a large gain": (
            law_swapped.reweighed > law_bacc.baseline + 0.1
        ),
        "with both swapped, the baseline is no worse": (
            law_swapped.baseline >= law_swapped.reweighed
        ),
        "COMPAS barely moves": abs(compas_shift) < 0.01,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "swapped",
    f"""The reweighed model scores {law_bacc.reweighed:.2f}. With the arguments
    swapped, it scores **{law_swapped.reweighed:.2f}**.""",
    grid.axes_dict[law.title],
    alt="""Balanced accuracy of the baseline and the reweighed model on LAW.
    Both score far higher with the arguments swapped, and the baseline leads
    either way.""",
)

# %% [markdown]
# So a large gain appears when a swapped score is compared with an unswapped
# baseline, and vanishes when both are swapped. We cannot know what the authors
# ran. The verdicts below test whether the swapped call gives their very
# number, here and again in [the chapter on augmentation](augmentation.ipynb).
# That test needs the paper's edition of LAW.

# %%
stratified = table7.loc[(law.title, "reweighed"), "bacc"]
unstratified = table8.loc[(law.title, "training weighted"), "bacc"]
by_splits = abs((stratified - unstratified).mean())
by_swap = law_swapped.reweighed - law_bacc.reweighed

# %%
say(
    f"""The paper's two tables disagree on LAW's balanced accuracy, which it
    puts down to the unstratified splits. On {law.title}
    those move our score by {by_splits:.3f}, and swapping the arguments moves
    it by {by_swap:.3f}.""",
    check={
        "the splits matter little": by_splits < 0.01,
        "the swap matters far more": by_swap > 0.1,
    },
)

# %% [markdown]
# ## Published against reproduced


# %% tags=["hide-input"]
def judge_tables(data: Dataset) -> list[claims.Claim]:
    name, row = data.name.upper(), (data.title, "reweighed")
    other_way = both_ways.loc[row, "swapped"].to_frame("bacc")
    return claims.table_row(
        f"p1.t7.{data.name}",
        f"{name}, training rows reweighed",
        table7.loc[row],
        variants={"the arguments of balanced accuracy swapped": other_way},
        data=data,
    ) + claims.table_row(
        f"p1.t8.{data.name}",
        f"{name}, all rows reweighed",
        table8.loc[data.title, "both weighted"],
        data=data,
    )


def printed_fall(data: Dataset, metric: str) -> float:
    """The share by which a metric shrinks from Table 4 to Table 7."""
    old, new = (f"p1.{table}.{data.name}.{metric}" for table in ("t4", "t7"))
    return -claims.published_change(new, old) / abs(claims.published(old))


# %% tags=["hide-input"]
def judge_words(data: Dataset) -> list[claims.Claim]:
    old, new = (table7.loc[data.title, m] for m in ("baseline", "reweighed"))
    both = table8.loc[data.title, "both weighted"]
    fall = 1 - new.abs() / old.abs()
    return claims.findings(
        f"p1.words.reweighing.{data.name}",
        {
            "spd": fall["spd"],
            "aod": fall["aod"],
            "tables-agree": (both - new)
            .drop(columns="bacc")
            .abs()
            .max(axis=1),
            "mismatch": (both - table8.loc[data.title, "test weighted"]).acc,
        },
        published={gap: printed_fall(data, gap) for gap in ("spd", "aod")},
        data=data,
    )


# %% tags=["hide-input"]
plain_bacc = table7.loc[(law.title, "baseline"), "bacc"]
printed_drop = -claims.published_change("p1.t8.law.bacc", "p1.t7.law.bacc")
false_gain = both_ways.loc[(law.title, "reweighed"), "swapped"] - plain_bacc
one_swapped = "the arguments swapped for this model but not the baseline"
claims.report(
    *(judge_tables(data) + judge_words(data) for data in studies),
    claims.findings(
        "p1.words.reweighing.law",
        {
            "bacc-rises": stratified - plain_bacc,
            "stratification": stratified - unstratified,
        },
        variants={"bacc-rises": {one_swapped: false_gain}},
        published={"stratification": printed_drop},
        data=law,
    ),
)

# %% [markdown]
# ## What this does not show
#
# The reweighed model still sees the group, and can narrow the gap by giving
# two people with identical records different scores. That may be what justice
# asks for, or unlawful, or both; no metric here decides it. And the loss of
# accuracy is measured against the recorded labels. If those are biased, some
# of the new "errors" [may be corrections](../beyond/biased_labels.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: The same record, the other race
#
# The starter fits both models on COMPAS. Predict which one depends more on
# race itself. Then, for each, find the share of defendants whose decision
# changes when only the `race` column is flipped.

# %% tags=["starter"]
fitted = {
    "baseline": logistic().fit(compas.X, compas.y),
    "reweighed": Reweighing(logistic(), group="race").fit(compas.X, compas.y),
}
leans_more = ...  # "baseline" or "reweighed"
turns_on_race = {"baseline": ..., "reweighed": ...}  # shares

# %% tags=["check"]
with Check("In whose favor does each model use it?") as check:
    check.answered(leans_more, turns_on_race)
    turned = pd.Series(0.0, list(fitted))
    for which, one in fitted.items():
        as_0, as_1 = (one.predict(compas.X.assign(race=s)) for s in (0, 1))
        turned[which] = (as_0 != as_1).mean()
    check.close(
        turns_on_race,
        turned,
        "Compare each person with their own copy, whose race is `1 - race`. "
        "Everyone's must change, in both groups.",
    )
    check.predicted(
        leans_more, fitted, turned.idxmax(), "the model that leans more"
    )

# %% tags=["solution"]
leans_more = "reweighed"
flipped = compas.X.assign(race=1 - compas.X["race"])
turns_on_race = {
    name: (model.predict(compas.X) != model.predict(flipped)).mean()
    for name, model in fitted.items()
}

# %% tags=["solution"]
plain_coef = fitted["baseline"][-1].coef_[0]
fair_coef = fitted["reweighed"].estimator_[-1].coef_[0]
others_move = abs(fair_coef - plain_coef)[1:].max()

# %% tags=["solution"]
say(
    f"""Race decides the case for {turns_on_race["baseline"]:.0%} of defendants
    under the baseline, and for {turns_on_race["reweighed"]:.0%} under the
    reweighed model. The coefficient on being white goes from
    {plain_coef[0]:+.2f} to {fair_coef[0]:+.2f}, and no other moves by more
    than {others_move:.2f}.""",
    check={
        "the reweighed model leans far more on race": (
            turns_on_race["reweighed"] > 3 * turns_on_race["baseline"]
        ),
        "it gives Black defendants a bonus": fair_coef[0] < 0 < plain_coef[0],
        "the other features are left alone": others_move < 0.03,
    },
)

# %% [markdown] tags=["solution"]
# The baseline's gap came mostly through the other features. Reweighing leaves
# them alone and offsets them with a bonus for Black defendants, much like
# [a threshold for each group](../beyond/every_method.ipynb).

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Reweigh, but do not look
#
# Suppose that race may be used in training, but not in deciding.
# `Unaware(model, group="race")` hides the column from `model`. Combine it with
# `Reweighing`, so that the weights use race and the regression does not. How
# much of the effect is left on COMPAS, and why?

# %% tags=["starter"]
blind = ...  # a model, not yet fitted

# %% tags=["check"]
with Check("Score it with `compare`, and explain its gap.") as check:
    check.answered(blind)
    check.that(
        isinstance(blind, Reweighing),
        "The weights need the group, so `Reweighing` must get the table "
        "before the column is hidden. Which wrapper goes outside?",
    )
    tried = clone(blind).fit(compas.X, compas.y)
    scores = [tried.predict_proba(compas.X.assign(race=r)) for r in (0, 1)]
    check.that(np.isclose(*scores), "The regression can still see race.")
    by_race = Reweighing(logistic(), group="race").fit(compas.X, compas.y)
    check.that(
        np.isclose(tried.weights_, by_race.weights_),
        "The weights must come from race.",
    )

# %% tags=["solution"]
hidden = Unaware(logistic(), group="race")
blind = Reweighing(hidden, group="race")
pair = {"hidden": hidden, "hidden and reweighed": blind}
blind_runs = compare(pair, [compas], kfold(folds, seeds=1))
blind_spd = blind_runs.groupby("model")["spd"].mean()

# %% tags=["solution"]
say(
    f"""SPD is {blind_spd["hidden and reweighed"]:.3f}, against
    {blind_spd["hidden"]:.3f} for hiding race with no weights,
    {before.spd:.3f} for the baseline and {after.spd:+.3f} in Table 7.""",
    check={
        "the weights add almost nothing": np.ptp(blind_spd) < 0.02,
        "most of the gap remains": blind_spd < 0.75 * before.spd,
    },
)

# %% [markdown] tags=["solution"]
# Almost none of the effect is left. The weights shift each group's base rate,
# and the model's way to follow them was the coefficient on race. Reweighing is
# filed under pre-processing, but here it works only if each defendant's race
# is used on the day.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: A test that would have caught it
#
# Write a unit test for a function `bacc(truth, decisions)`. It must return
# true for balanced accuracy, and false for a version that swaps its arguments.
# Use a few rows that you can score by hand, with both values in each list.


# %% tags=["starter"]
def passes(bacc: Callable) -> bool:
    return ...


# %% tags=["check"]
with Check("Why would a test on perfect decisions miss it?") as check:
    check.that(
        check.passes(passes, balanced_accuracy_score),
        "The test rejects the correct function. Average the share right among "
        "true 0s and the share right among true 1s.",
    )
    check.that(
        not check.passes(passes, lambda a, b: balanced_accuracy_score(b, a)),
        "The swapped version passes too. Make the two kinds of error unequal "
        "in number, and one outcome rare.",
    )


# %% tags=["solution"]
def passes(bacc: Callable) -> bool:
    found = bacc([0, 0, 1, 1, 1, 1], [0, 1, 1, 1, 1, 1])
    return np.isclose(found, (1 / 2 + 4 / 4) / 2)


# %% [markdown] tags=["solution"]
# The decisions find one of two failures and all four passes, which averages
# 0.75. Swapped, the one refusal is right and so are four of five approvals,
# which averages 0.9. Swapping the arguments exchanges false positives with
# false negatives, so any example with equally many of each passes both ways.
# That includes the first test that most people write, in which every decision
# is right.

# %% [markdown] tags=["exercise"]
# ### Exercise 4: Write to the authors
#
# Draft a short note to the paper's authors about LAW's balanced accuracy. Say
# what you know, what you only suspect, and what would settle it. Does the rest
# of their case for reweighing survive?

# %% [markdown] tags=["solution"]
# We know that, following the paper's steps, we get its other scores in that
# row of Table 7, and that our balanced accuracy falls where theirs rises. We
# also know that swapping the arguments gives a number very near theirs. We
# suspect that this is what happened, but a match is no proof, since another
# difference could give the same number. The line of code would settle it, and
# so would one fold's confusion matrix.
#
# The main finding survives: reweighing removes most of the gap for little
# accuracy. What falls is the evidence that it also makes the model better. A
# good note keeps the observation apart from the guess, and asks for something
# that is easy to send.

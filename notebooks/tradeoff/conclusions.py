# %% [markdown]
# # Which remedy works, and at what price?
#
# Someone who must narrow a gap has several remedies to choose from, and each
# changes who is refused. Here they run on the same folds, against the same
# baseline, and are tested on real people only. They include
# [moving the threshold](threshold.ipynb) to where F1 is best,
# [reweighing](reweighing.ipynb) the training rows, and giving those rows
# [twins](augmentation.ipynb) in the other group.

# %% [markdown] tags=["paper"]
# The paper closes, in Sections 8 and 9, by saying that fairness and accuracy
# need not be traded, and may even help each other. How much of that survives?

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - compare remedies by their paired changes from one baseline;
# - say which of the paper's conclusions hold, and in what sense;
# - show how the choice of gap, or a fault in the labels, changes the verdict.
#
# Allow 15 minutes to read, and 30 for the exercises.

# %% tags=["parameters"]
datasets = ["compas", "law"]
folds = 10
seeds = 10

# %% tags=["hide-input"]
from dataclasses import replace

import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from fairnb import claims, findings, plots
from fairnb.datasets import Dataset, load_all
from fairnb.exercises import Check
from fairnb.experiments import Fold, Rows, change, compare, kfold, run
from fairnb.methods import Augmentation, F1Threshold, Reweighing, logistic
from fairnb.prose import guard, introduce, say, with_intervals

# %%
studies = load_all(datasets)
introduce(studies)

# %% [markdown] tags=["paper"]
# A conclusion is a claim about people beyond the sample, so here a change
# counts only if its 95% interval excludes zero. We test three statements.
#
# - *Fairness need not cost accuracy:* some remedy clearly narrows SPD on some
#   data set, while the interval rules out losing 0.005 of accuracy.
# - *The two may help each other:* some remedy clearly narrows SPD and clearly
#   raises one of the paper's three scores.
# - *Augmentation increases both:* the same, for augmentation.

# %% [markdown]
# ## Three remedies, side by side
#
# These three need no setting to be chosen for them, so they can run on any
# table. Each meets the same test rows as the baseline, fold by fold, and we
# keep the differences.


# %%
def remedies(data: Dataset) -> dict:
    return {
        "baseline": logistic(),
        "F1-best threshold": F1Threshold(logistic()),
        "reweighed": Reweighing(logistic(), group=data.protected),
        "all twins": Augmentation(logistic(), group=data.protected),
    }


results = compare(remedies, studies, kfold(folds, seeds))

# %% tags=["hide-input"]
titles = {
    "spd": "Size of the gap (SPD)\n← fairer",
    "acc": "Accuracy (ACC)\nbetter →",
    "bacc": "Balanced accuracy\n(BACC) better →",
    "f1": "F1\nbetter →",
}
family = {
    "F1-best threshold": "threshold",
    "reweighed": "reweighed",
    "all twins": "augmented",
}


def side_by_side(points: pd.DataFrame, key: str) -> sns.FacetGrid:
    grid = plots.intervals(
        points,
        x="change",
        y="model",
        hue="model",
        row="data",
        col="metric",
        palette={name: plots.COLORS[kind] for name, kind in family.items()},
        legend=False,
        sharex=False,
        aspect=5,
        height=0.9 + 0.2 * len(points.index.unique("model")),
    )
    grid.set_titles("").set_axis_labels("", "")
    for ax, title in zip(grid.axes[0], titles.values(), strict=True):
        ax.set_title(title, loc="center", fontsize=9)
    for ax, data in zip(grid.axes[:, 0], studies, strict=True):
        ax.set_ylabel(data.title, fontweight="bold")
    x_label = f"Change from the baseline, in percentage points\n{key}"
    grid.figure.supxlabel(x_label, fontsize=10)
    plots.zero_line(grid, vertical=True)
    return grid


# %%
three = 100 * change(results, "baseline", metrics=list(titles))
plots.show(
    side_by_side(three, key="● mean, with 95% interval"),
    alt="""For each remedy and data set, the change from the baseline in the
    size of the gap, accuracy, balanced accuracy and F1, with 95% intervals.
    The table below holds the numbers.""",
)

# %% [markdown]
# A remedy that helped on both counts would sit left of the line in the first
# panel, and right of it in another. Each panel has its own scale. Here are
# the numbers behind the dots, in percentage points. An interval for the size
# of a gap is lopsided where that gap might have either sign, since
# [it then covers both](../../book/verdicts.md#kinds-of-spread).

# %%
with_intervals(three, digits=1)

# %% tags=["answer"]
subjects = {
    "F1-best threshold": "Moving the threshold",
    "reweighed": "Reweighing",
    "all twins": "Adding twins",
}
findings.against_baseline(results, studies, subjects)

# %% [markdown]
# ## The paper's remedies, and its numbers
#
# The paper prints settings for each of its data sets. That adds its two
# [tuned models](tuning.ipynb) and its own threshold. Our "augmented" model now
# gets only the share of twins that the paper picks.

# %%
compas, law = claims.papers_data("p1", studies)
settings = claims.settings("p1")


def as_printed(data: Dataset) -> dict:
    tuned = settings["tuned"][data.name]
    line, share = (settings[s][data.name] for s in ("threshold", "twin_share"))
    return {
        "augmented": Augmentation(logistic(), group="race", share=share),
        "tuned for ACC": logistic(**tuned["acc"]),
        "tuned for BACC": logistic(**tuned["bacc"]),
        "paper's threshold": FixedThresholdClassifier(
            logistic(), threshold=line
        ),
    }


# %%
papers_runs = compare(as_printed, studies, kfold(folds, seeds))

# %%
every_run = pd.concat([papers_runs, results[results["model"] != "all twins"]])
six = 100 * change(every_run, "baseline", metrics=list(titles))

# %% [markdown]
# Each of its tables, less its own baseline, gives a published change to set
# beside ours. We draw LAW's only when we have the paper's edition.

# %% tags=["hide-input"]
printed_rows = {  # for COMPAS, and for LAW
    "tuned for ACC": ("t5.compas", "t5.law-acc"),
    "tuned for BACC": ("t5.compas", "t5.law-bacc"),
    "paper's threshold": ("t6.compas", "t6.law"),
    "reweighed": ("t7.compas", "t7.law"),
    "augmented": ("t9.compas-train", "t9.law-train"),
}
published = 100 * pd.Series(
    {
        (data.title, remedy, metric): claims.published_change(
            f"p1.{row}.{metric}", f"p1.t4.{data.name}.{metric}"
        )
        for remedy, rows in printed_rows.items()
        for data, row in zip(studies, rows, strict=True)
        for metric in titles
        if not data.stand_in  # the paper's numbers are of its own edition
    }
)
pairs = six.assign(published=published).dropna()

# %% tags=["hide-input"]
family |= {
    "tuned for ACC": "tuned",
    "tuned for BACC": "tuned",
    "paper's threshold": "threshold",
    "augmented": "augmented",
}
grid = side_by_side(six, key="● ours, with 95% interval      ◇ published")
for (title, metric), own in pairs.reset_index().groupby(["data", "metric"]):
    ax = grid.axes_dict[title, metric]
    ax.hlines(
        own.model, own.change, own.published, "black", ":", linewidth=0.8
    )
    ax.plot(own.published, own.model, "Dk", mfc="none", mew=0.7, ms=7)
    ax.margins(0.1)
plots.show(
    grid,
    name="headline",
    alt="""For six remedies on each data set, the change from the baseline in
    the size of the gap, accuracy, balanced accuracy and F1, with 95% intervals
    and any published values. The table below holds our numbers.""",
)

# %%
with_intervals(six, digits=1)

# %% [markdown]
# That is a lot to take in. So we ask the table directly which remedies clearly
# narrow the gap, and what each of those clearly does to the three scores.

# %%
low, high = six["low"].unstack("metric"), six["high"].unstack("metric")
rises, falls = low > 0, high < 0
narrows = falls["spd"]
effects = pd.DataFrame("unclear", low.index, ["acc", "bacc", "f1"])
effects = effects.mask(rises, "rises").mask(falls, "falls")
effects[narrows].rename(columns=str.upper)

# %% [markdown]
# ## The answer

# %%
points = six["change"].unstack("metric")
on_compas, on_law = points.loc[compas.title], points.loc[law.title]
reweighed, augmented = on_compas.loc["reweighed"], on_compas.loc["augmented"]
baseline = (
    100
    * results.query("model == 'baseline'")
    .groupby("data")[["acc", "spd"]]
    .mean()
)

# %%
say(
    f"""**A little fairness is free, and more has a price.** A model that
    predicts rearrest approves Black defendants
    {-baseline.spd[compas.title]:.0f} percentage points less often than white
    ones. That gap narrows by {-augmented.spd:.0f} points at no detectable
    cost, or by {-reweighed.spd:.0f} for {-reweighed.acc:.1f} points of
    accuracy. The big gains in balanced accuracy that the study credits to two
    fairness methods appear in our runs only if that metric is computed the
    wrong way round.""",
    name="answer",
    check={
        "twins clearly narrow the gap": narrows[compas.title, "augmented"],
        "they cost nothing clear": ~falls.loc[compas.title, "augmented"].drop(
            "spd"
        ),
        "reweighing clearly costs accuracy": falls.acc[
            compas.title, "reweighed"
        ],
        "only F1 ever rises with fairness": ~rises.loc[
            narrows, ["acc", "bacc"]
        ],
    },
)

# %% tags=["hide-input"]
plots.slide(
    "free-and-paid",
    f"""On COMPAS, **{-augmented.spd:.0f} points** of a gap of
    {-baseline.spd[compas.title]:.0f} go at no detectable cost. Removing
    {-reweighed.spd:.0f} costs {-reweighed.acc:.1f} points of accuracy.""",
    grid.axes_dict[compas.title, "spd"],
    alt="""The change in the gap under six remedies on COMPAS, ours and as
    published. Reweighing narrows it by far the most.""",
)

# %% [markdown]
# **Most of the paper's numbers hold.** With its printed settings and
# thresholds, most of its diamonds sit on our dots.
# [The scorecard](../../book/scorecard.md) has each one.
#
# **The price can be worth paying.** The paper says that reweighing buys a lot
# of parity for a little accuracy, and that stands.

# %%
law_reweighed = on_law.loc["reweighed"]
lead = baseline.acc[law.title] - 100 * law.y.mean()
misses = (pairs["published"] - pairs["change"]).abs()

# %%
say(
    f"""On COMPAS, each point of accuracy buys
    {reweighed.spd / reweighed.acc:.0f} points of parity. On {law.title} the
    gap narrows by {-law_reweighed.spd:.1f} points for {-law_reweighed.acc:.1f}
    of accuracy. Treat that bargain with suspicion: the baseline is only
    {lead:.1f} points more accurate than approving everyone, so there is little
    accuracy to lose.""",
    check={
        "most diamonds sit on our dots": misses.quantile(0.75) < 0.5,
        "a point buys much parity": reweighed.spd < 5 * reweighed.acc < 0,
        "LAW's gap and accuracy fall": law_reweighed[["spd", "acc"]] < 0,
        "approving everyone is nearly as good": 0 < lead < 2,
    },
)

# %% [markdown]
# **The two large gains do not hold.** They were the paper's strongest evidence
# that the two aims help each other.

# %%
in_print = "on its own edition"
if not law.stand_in:
    gains = published[law.title, :, "bacc"]
    in_print = f"by {gains.reweighed:.1f} and {gains.augmented:.1f} points"

# %%
say(
    f"""The paper has reweighing and augmentation raise LAW's balanced
    accuracy {in_print}. On {law.title} we find changes of
    {law_reweighed.bacc:+.1f} and {on_law.bacc["augmented"]:+.1f} points: the
    reweighed model misses even more of the students who fail.""",
    check={
        "reweighing lowers it": law_reweighed.bacc < 0,
        "twins do not clearly raise it": low.bacc[law.title, "augmented"] <= 0,
    },
)

# %% [markdown]
# **Among the remedies, only F1 ever rises with fairness.** The paper counts F1
# as a measure of accuracy, so by its own terms the thesis passes, and our
# scorecard says so. But F1 rewards approving more people.

# %%
lowered = on_compas.loc["F1-best threshold"]
say(
    f"""A lower threshold on COMPAS narrows the gap by {-lowered.spd:.0f}
    points and raises F1 by {lowered.f1:.1f}, while it makes {-lowered.acc:.1f}
    more wrong decisions in every hundred.""",
    check={
        "the gap narrows as F1 rises": lowered.spd < 0 < lowered.f1,
        "accuracy falls": lowered.acc < 0,
    },
)

# %% [markdown]
# **Better information can help both.** The paper's best evidence lies outside
# the figure. Hide a defendant's prior offenses from the model, and see what is
# gained by giving them back.

# %%
no_priors = FunctionTransformer(lambda X: X.drop(columns="priors_count"))
pair = {"without": make_pipeline(no_priors, logistic()), "with": logistic()}
with_priors = compare(pair, [compas], kfold(folds, seeds))
informed = 100 * change(with_priors, "without").loc[compas.title, "with"]

# %%
say(
    f"""Accuracy rises by {informed.change.acc:.1f} points, *and* the gap
    narrows by {-informed.change.spd:.0f}.""",
    check={"both are clear": informed.high.spd < 0 < informed.low.acc},
)

# %% [markdown]
# But [on LAW more features widen it](feature_set_size.ipynb), and
# [more rows](training_set_size.ipynb) do not close it.
#
# **The choice of metric decides the story.** Tuning LAW for balanced accuracy
# raises that score, and widens the gap by more than any remedy narrows it
# there. The same model is a great improvement or a disaster, according to the
# column that you read. The paper ends by asking us to choose a definition of
# accuracy as carefully as a definition of fairness. Our results bear that out.

# %%
guard(
    {
        "tuning raises balanced accuracy": rises.bacc[
            law.title, "tuned for BACC"
        ],
        "it widens the gap more than any remedy narrows it": (
            on_law.spd["tuned for BACC"] > -on_law.spd.min()
        ),
    }
)

# %% [markdown]
# ## Published against reproduced


# %% tags=["hide-input"]
def cases(chosen: pd.Series) -> int:
    """Both tunings are one remedy, and so are both thresholds."""
    return len({(data, family[name]) for data, name in chosen.index[chosen]})


helps_both = narrows & rises.drop(columns="spd").any(axis=1)
counts = {
    "no-loss": cases(narrows & (low["acc"] / 100 > -0.005)),
    "help-each-other": cases(helps_both),
    "augmentation": helps_both.xs("augmented", level="model").sum(),
}
claims.report(claims.findings("p1.words.conclusions", counts, data=studies))

# %% [markdown]
# ## What this does not show
#
# This is one linear model, with fairness reduced to one gap between two
# groups. None of these remedies looks for the best accuracy that a given gap
# allows, so the prices here may be
# [higher than they need be](../beyond/price_of_fairness.ipynb). The intervals
# are not adjusted for the number of comparisons.
#
# Above all, accuracy here means agreement with recorded outcomes. If those
# records are biased against a group, a fairer model could be closer to the
# truth and still score lower.

# %% [markdown]
# The paper raises that possibility, and its experiments cannot test it,
# because nobody has the true labels.
# [A later chapter](../beyond/biased_labels.ipynb) plants a known bias to find
# out, and [another](../beyond/what_we_know.ipynb) tries the paper's findings
# on five data sets. First,
# [the next part](../hidden_choices/when_to_intervene.ipynb) asks what these
# averages hide: which people a remedy helps.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Another gap
#
# Reweighing removes most of COMPAS's SPD. Predict what it does to PPD, the gap
# in how often an approval turns out right. `results` has a column `ppd`: use
# `change` to find how its size moves.

# %% tags=["starter"]
ppd_goes = ...  # "narrower" or "wider"
ppd_change = ...  # one number: reweighed against the baseline, on COMPAS

# %% tags=["check"]
with Check("Which chapter of Foundations saw this coming?") as check:
    check.answered(ppd_goes, ppd_change)
    signed = results.groupby(["data", "model"])["ppd"].mean()[compas.title]
    check.avoids(
        ppd_change,
        signed["reweighed"] - signed["baseline"],
        "That is the change in the signed gap. A negative gap that falls is "
        "getting bigger. Compare the sizes.",
    )
    grown = abs(signed["reweighed"]) - abs(signed["baseline"])
    check.close(ppd_change, grown, 'Give `change` `metrics=["ppd"]`.')
    went = "wider" if grown > 0 else "narrower"
    check.predicted(ppd_goes, ["narrower", "wider"], went, "PPD")

# %% tags=["solution"]
ppd_goes = "wider"
in_ppd = change(results, "baseline", metrics=["ppd"])
ppd_change, ppd_low, ppd_high = in_ppd.loc[compas.title, "reweighed", "ppd"]

# %% tags=["solution"]
say(
    f"""PPD widens by {100 * ppd_change:.1f} points, with an interval from
    {100 * ppd_low:.1f} to {100 * ppd_high:.1f}.""",
    check={"it clearly widens": ppd_low > 0},
)

# %% [markdown] tags=["solution"]
# Reweighing approves more Black defendants and fewer white ones from near the
# threshold, so an approval comes to mean less in one group and more in the
# other. With unequal base rates
# [some such conflict is certain](../foundations/impossibility.ipynb). Had the
# figure's first column been PPD, the best remedy would have looked less
# accurate *and* less fair.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: When the labels are wrong
#
# Treat COMPAS's labels as the truth, and spoil a copy: record a random 30% of
# the Black defendants who were not rearrested as rearrested. Finish `spoil`,
# so that models train on the spoiled labels and are tested on the true ones.
# Does reweighing still cost accuracy? Explain.


# %% tags=["starter"]
def spoil(train: Dataset, seed: int) -> Dataset:
    return ...  # replace(train, y=the new labels), drawn with this seed


def on_true_labels(fold: Fold) -> Rows:  # for run(..., [compas], kfold(...))
    spoiled = replace(fold, train=spoil(fold.train, fold.random_state))
    for name in ["baseline", "reweighed"]:
        yield {"model": name, **spoiled.score(remedies(fold.train)[name])}


# %% tags=["check"]
with Check("Now run `on_true_labels`, and use `change`.") as check:
    returned = spoil(replace(compas, y=compas.y.copy()), 0)
    check.answered(returned)
    check.that(
        isinstance(returned, Dataset),
        "Return the whole data set, with `replace(train, y=...)`.",
    )
    lost = compas.y - check.numbers(returned.y, like=compas.y)
    check.that(
        lost[compas.group == compas.privileged] == 0,
        "White defendants' labels must stay as they are.",
    )
    check.that(lost >= 0, "Labels may change only from 1 to 0.")
    at_risk = compas.y[compas.group == compas.unprivileged].sum()
    check.that(
        abs(lost.sum() - 0.3 * at_risk) < 4 * np.sqrt(0.3 * 0.7 * at_risk),
        "About 30% of Black defendants' favorable labels should be lost.",
    )


# %% tags=["solution"]
def spoil(train: Dataset, seed: int) -> Dataset:
    unlucky = np.random.default_rng(seed).random(len(train)) < 0.3
    wronged = unlucky & (train.group == train.unprivileged)
    return replace(train, y=train.y.mask(wronged, 0))


spoiled_runs = run(on_true_labels, [compas], kfold(10, seeds=1))
repaired = change(spoiled_runs, "baseline", metrics=["acc", "spd"])
with_intervals(repaired)

# %% tags=["solution"]
repair = 100 * repaired.loc[compas.title, "reweighed"]
say(
    f"""The clear loss of {-reweighed.acc:.1f} points has become a gain of
    {repair.change.acc:.1f}, though its interval does not rule out a loss. The
    gap narrows by {-repair.change.spd:.0f} points.""",
    check={
        "the gain is not a sure one": repair.low.acc < 0 < repair.change.acc,
        "the gap clearly narrows": repair.high.spd < 0,
    },
)

# %% [markdown] tags=["solution"]
# The baseline has learned the planted bias, so it starts from a far wider gap
# than in the chapter. Reweighing undoes that bias, which helps. It also erases
# the real difference in base rates, which still costs. So even this much bias
# does not make fairness a sure gain, and we could see any gain only because we
# had kept the true labels for the test.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Two audiences
#
# Pick the COMPAS row of the figure that you would defend to a judge, and the
# one that you would defend to a defendant. Write two sentences for each, and
# give the strongest objection that you expect.

# %% [markdown] tags=["solution"]
# To a judge: the augmented model. It is as accurate as the baseline, its gap
# is a little narrower, and race plays no part in any one decision. The
# objection is that most of the gap remains.
#
# To a defendant, it depends on which one. A Black defendant may prefer
# reweighing, which nearly equalizes the approval rates, but a white defendant
# with the same record can object to being refused because of race. The lower
# threshold can be defended to both, since it narrows the gap and refuses
# nobody whom the baseline approved. Its cost falls on people outside the
# table, because more of those approved are rearrested. A good answer names who
# bears the cost of its choice.

# %% [markdown]
# # Does anything beat a threshold for each group?
#
# A lender has been told to approve women more nearly as often as men. It can
# hide a column, reweigh its records, invent twins or train against an
# adversary. Or it can keep the model that it has, and draw the line at a
# different score for each group. Whichever it picks, every point of accuracy
# lost is one more person in a hundred wrongly refused or wrongly approved.
#
# [The last chapter](price_of_fairness.ipynb) computed what those thresholds
# can reach. [Cruz and Hardt (2024)](../../book/references.md) found that, for
# parity in error rates, no method which they tried did better than thresholds
# on the most accurate model. We ask the same of the methods in this book, for
# parity in approvals.
#
# One condition runs through the whole chapter. The thresholds, and every
# remedy that we set against them, need each person's group on the day of the
# decision. A lender may not know it, or may not be allowed to use it.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - compare a method with thresholds at the same gap, on the same rows;
# - tell a loss shown to be small from one that merely went undetected;
# - spot a frontier that has seen the test rows.
#
# Allow 25 minutes to read, and 30 for the exercises.

# %% tags=["parameters"]
datasets = ["compas", "law-first-try", "german", "adult", "bank"]
learners = ["linear", "boosted"]
max_rows = 10_000  # for the first round only; the duels use every row
folds = 5
seeds = 3
margin = 0.01  # a loss of accuracy below this counts as none
parity = 0.01  # the bound on the gap that stands for "closed"

# %% tags=["hide-input"]
from dataclasses import replace

import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import display
from sklearn.base import BaseEstimator

from fairnb import plots
from fairnb.datasets import load_all
from fairnb.exercises import Check
from fairnb.experiments import (
    Contender,
    Fold,
    Roster,
    Rows,
    boosted,
    change,
    fit_roster,
    group_codes,
    holdout,
    jointly,
    kfold,
    measure,
    noting_warning,
    run,
    subsample,
    train_adversaries,
)
from fairnb.methods import (
    Reweighing,
    cross_validated_scores,
    logistic,
    search_band,
    search_frontier,
    search_thresholds,
)
from fairnb.prose import guard, introduce, say, stop_unless, with_intervals

sns.set_context({"axes.titlesize": 9})  # five panels to a row
stop_unless(
    sorted(learners) in (["linear"], ["boosted"], ["boosted", "linear"]),
    'learners must list "linear", "boosted" or both.',
)
stop_unless(max_rows >= 1000, "max_rows must be at least 1,000.")
stop_unless(folds >= 2 and seeds >= 1, "Use at least 2 folds and 1 seed.")
stop_unless(0 <= parity < 1, "parity must be at least 0, and below 1.")

# %% [markdown]
# ## Three questions, and their tests
#
# 1. **Which methods narrow the gap at all?** Beating a method that leaves the
#    gap alone proves nothing. So a method goes on to the duels only if it
#    removes at least half of the baseline's gap, in the median case. That is
#    measured on training rows, and accuracy plays no part in it.
# 2. **Does any of those beat thresholds?** In each fold, a method gets a
#    *rival*: the best thresholds on the baseline's score whose gap on the
#    training rows is no wider than the method's own there. Both are then
#    scored on the test rows. The method wins if the interval for its lead lies
#    above zero, and loses if it lies below.
# 3. **Where is fairness free?** A loss that we fail to detect may still be
#    large, so we set a margin of one point. Closing the gap is *free* if the
#    interval for the change in accuracy lies wholly above −1 point. It *costs*
#    if the interval lies wholly below −1, and otherwise the case is *open*.
#
# Intervals are paired by fold and allow for
# [overlapping training rows](../../book/verdicts.md#kinds-of-spread).
# Each family of comparisons is widened by Bonferroni's correction, so that all
# of its intervals hold together with 95% confidence.

# %%
studies = load_all(datasets)
introduce(studies)

# %% [markdown]
# ## Which methods narrow the gap?
#
# Each method is built around two baselines, or *learners*. The *linear* one is
# [paper 1's logistic regression](../tradeoff/baselines.ipynb). The *boosted*
# one adds up fifty small decision trees, each fitted to the errors of those
# before it. Both see the group.
#
# - **[Tuned](../tradeoff/tuning.ipynb) for ACC, or for BACC:** the best of
#   four settings. The linear model's include the penalties and class weights
#   of paper 1's winners. The trees' vary the leaves and the class weights.
# - **[F1 threshold](../tradeoff/threshold.ipynb):** one threshold for
#   everyone, with the best F1.
# - **[Unaware](../foundations/individual_fairness.ipynb):** the group's column
#   is removed.
# - **[Augmented](../tradeoff/augmentation.ipynb):** every training row gets
#   its twin.
# - **[Reweighed](../tradeoff/reweighing.ipynb):** weights make label and group
#   independent.
# - **[Adversarial](../hidden_choices/when_to_intervene.ipynb),** for
#   statistical parity. It trains its own logistic model by gradient descent
#   and cannot wrap trees, so it has no boosted entry.
# - **Reject option:** the band with the best balanced accuracy whose gap is
#   within five points. Unlike paper 2's, it need not be centered on one half.
#
# `fit_roster` fits them all. That is slow, and this round needs no precision,
# so it uses three splits of at most `max_rows` rows.


# %%
def first_round(fold: Fold) -> Rows:
    for learner in learners:
        for name, method in fit_roster(fold, learner).methods.items():
            on_train, _ = method.decide(fold)
            gap = abs(measure(fold.train, on_train)["spd"])
            yield {"learner": learner, "model": name, "gap": gap}


# %%
samples = [subsample(data, max_rows) for data in studies]
screened = run(first_round, samples, holdout(0.8, repeats=3, seeds=1))

# %% [markdown]
# A *case* is one data set with one learner. Here is the percentage of the
# baseline's gap that each method leaves, over the cases. Above 100, it has
# made the gap wider.

# %%
gaps = screened.pivot_table("gap", ["data", "learner"], "model", sort=False)
left = 100 * gaps.div(gaps["baseline"], axis=0).drop(columns="baseline")
entrants = list(left.columns[left.median() <= 50])
left.agg(["min", "median", "max"]).T.round().astype("Int64").rename_axis(None)

# %% [markdown]
# Three methods go on: reweighing, the adversary and reject option. Hiding the
# group and adding twins usually leave most of the gap, since other columns
# stand in for the group. Tuning and the F1 threshold were never aimed at the
# gap, and the F1 threshold narrows it in some cases and multiplies it in
# others. Where favorable labels are rare, it lowers the bar, and a lower bar
# lets in the privileged group first.

# %%
guard(
    {
        "reweighing, the adversary and reject option alone go on": (
            set(entrants)
            == {"reweighed", "adversarial", "reject option"} & set(left)
        ),
        "the F1 threshold narrows some gaps and doubles others": (
            left["F1 threshold"].min() < 100 < left["F1 threshold"].max() / 2
        ),
    }
)

# %% [markdown]
# ## The duels
#
# A small lead takes many rows to see, so from here on every case gets all of
# its rows. Giving more only to the cases that looked close would be a second
# try for the lucky ones.
#
# Whatever is chosen, a band or a threshold, is chosen on `held_out`: scores
# from three-fold cross-validation inside the training rows. Chosen on the test
# rows, it would have seen the answers, and would win for that reason alone.
#
# The adversaries of all folds train first, since that is quicker together.

# %%
splits = kfold(folds, seeds)
adversary = train_adversaries(studies if "linear" in learners else [], splits)

# %%
models = {"linear": logistic(), "boosted": boosted()}


def fitted(fold: Fold, model: BaseEstimator) -> Contender:
    model, warned = noting_warning(fold.fit, model)
    scores = (model.predict_proba(part.X) for part in (fold.train, fold.test))
    return Contender(*(score[:, 1] for score in scores), warned=warned)


# %%
def fit_entrants(fold: Fold, learner: str) -> Roster:
    train, group = fold.train, fold.train.protected
    model = fold.seeded(models[learner])
    held_out = cross_validated_scores(
        model, train.X, train.y, folds=3, random_state=fold.random_state
    )[:, 1]
    band = search_band(held_out, train.y.to_numpy(), group_codes(train))
    baseline = fitted(fold, model)
    methods = {
        "baseline": baseline,
        "reweighed": fitted(fold, Reweighing(model, group=group)),
        "reject option": replace(
            baseline, threshold=band.threshold, margin=band.margin
        ),
    }
    if learner == "linear":
        methods["adversarial"] = adversary(fold)
    return Roster(methods, held_out)


# %% [markdown]
# The thresholds need no new model. For each bound on the gap, we search the
# baseline's held-out scores, and measure the rule on the test rows.


# %%
def thresholds(fold: Fold, roster: Roster, bounds: list, aim: str) -> list:
    train = roster.held_out, fold.train.y.to_numpy(), group_codes(fold.train)
    test = roster.methods["baseline"].test, group_codes(fold.test)
    rules = search_frontier(*train, bounds=bounds, objective=aim)
    return [measure(fold.test, rule.chance(*test)) for rule in rules]


# %% [markdown]
# A method that leaves a wide gap has an easier job, so its rival's bound is
# the method's own gap. Reject option aims at balanced accuracy, so that is
# its `score` and its rival's. The others are scored by accuracy. The baseline
# gets a rival too, as a control.


# %%
def duels(fold: Fold, roster: Roster) -> Rows:
    for name, method in roster.methods.items():
        aim = "bacc" if name == "reject option" else "acc"
        on_train, on_test = method.decide(fold)
        gap = abs(measure(fold.train, on_train)["spd"])
        (rival,) = thresholds(fold, roster, [gap], aim)
        own = measure(fold.test, on_test) | {"warned": method.warned}
        yield {"model": name, "side": "method", "score": own[aim], **own}
        yield {"model": name, "side": "rival", "score": rival[aim], **rival}


# %% [markdown]
# We also trace the whole frontier, and keep the plain rule from which its
# price is measured. For accuracy that is a threshold of one half. For balanced
# accuracy it is the share of favorable labels, which is the best threshold if
# the scores are calibrated. (The last chapter measured from the best
# thresholds with no bound. Here we ask what a lender gives up from the rule
# that it would otherwise use.)

# %%
bounds = sorted({parity, 0.025, *np.arange(1, 7) / 20, 1})


def frontier(fold: Fold, roster: Roster) -> Rows:
    for aim, usual in {"acc": 0.5, "bacc": fold.train.y.mean()}.items():
        plain = measure(fold.test, roster.methods["baseline"].test > usual)
        yield {"model": aim, "side": "plain", "score": plain[aim], **plain}
        traced = thresholds(fold, roster, bounds, aim)
        for bound, found in zip(bounds, traced, strict=True):
            labels = {"model": aim, "side": "frontier", "bound": bound}
            yield {**labels, "score": found[aim], **found}


# %% [markdown]
# Every method and every rival meets the same folds.


# %%
def contest(fold: Fold) -> Rows:
    for learner in learners:
        roster = fit_entrants(fold, learner)
        for row in [*duels(fold, roster), *frontier(fold, roster)]:
            yield {"learner": learner, **row}


# %%
results = run(contest, studies, splits)

# %% [markdown]
# First, a picture of the methods that aim at accuracy. Each line is a
# frontier, and each marker is a method's average over the test folds.

# %% tags=["hide-input"]
methods = results.query("side == 'method'")
traced = results.query("side == 'frontier' and model == 'acc'")
case, position = ["data", "learner"], ["spd", "acc"]
lines = 100 * traced.groupby([*case, "bound"])[position].mean()
points = 100 * methods.groupby([*case, "model"], sort=False)[position].mean()
points = points.query("model != 'reject option'").reset_index()
points["label"] = points.learner + ", " + points.model
colors = {
    "linear": plots.COLORS["acc"],
    "boosted": plots.COLORS["boosted trees"],
}
shapes = {"baseline": "o", "reweighed": "D", "adversarial": "^"}
grid = sns.relplot(
    points,
    x="spd",
    y="acc",
    hue="label",
    style="label",
    palette=dict(zip(points.label, points.learner.map(colors), strict=True)),
    markers=dict(zip(points.label, points.model.map(shapes), strict=True)),
    col="data",
    s=45,
    height=3.4,
    facet_kws={"sharex": False, "sharey": False},
)
look = {"hue": "learner", "palette": colors, "lw": 1, "legend": False}
for title, ax in grid.axes_dict.items():
    sns.lineplot(lines.xs(title), x="spd", y="acc", ax=ax, **look)
    ax.locator_params(nbins=4, steps=[1, 2, 5, 10])
grid.figure.suptitle("Lines: a threshold for each group", size=10)
grid.set_axis_labels("Gap (points)", "Accuracy (%)")
plots.zero_line(grid, vertical=True)
plots.show(
    grid,
    name="every-method",
    alt="""For five data sets, accuracy against the gap in approvals. Lines
    show what a threshold for each group reaches on a linear and on a boosted
    score. Markers show the baseline, reweighing and the adversary, and lie
    near their lines or below them, except on the small German Credit. Most
    lines fall as the gap closes.""",
)

# %% [markdown]
# Up is more accurate, and nearer the vertical line is fairer. Each panel has
# its own scale, and a line ends on the left where thresholds have no bound to
# meet. Reweighing has no dial, so it stops short of parity on Adult, and with
# the linear model it overshoots on COMPAS.
#
# A marker above the line of its own color has not yet won, since it may have
# been lucky in its test rows. The test compares it with its rival fold by
# fold.
#
# ## Does anything beat thresholds?


# %%
def paired(rows: pd.DataFrame, before: str, metric: str) -> pd.DataFrame:
    """The other side minus `before`, in points, with joint intervals."""
    cases = {
        case: change(own, before, by="side", metrics=[metric])
        for case, own in rows.groupby(["learner", "model"], sort=False)
    }
    moved = pd.concat(cases, names=["learner", "model"])
    return 100 * jointly(moved, folds * seeds).droplevel(["side", "metric"])


duel = results.query("side in ['method', 'rival']")
lead = paired(duel.query("model != 'baseline'"), "rival", "score")
control = paired(duel.query("model == 'baseline'"), "rival", "score")

# %% tags=["hide-input"]
grid = plots.intervals(
    lead,
    "change",
    "model",
    hue="learner",
    palette=colors,
    dodge=0.3 if len(learners) > 1 else False,
    col="data",
    sharex=False,
    height=2.4,
)
grid.set_axis_labels("Lead (points)", "")
plots.zero_line(grid, vertical=True)
plots.show(
    grid,
    alt="""The lead of reweighing, reject option and the adversary over their
    rival thresholds, on five data sets and two models. Every interval includes
    zero. They are narrow on the large data sets, wide on German Credit.""",
)

# %% [markdown]
# **No method is shown to beat thresholds,** and none is shown to lose. That
# says little until we know what lead the test could have seen. To win, an
# estimate had to exceed half the width of its interval, and a true lead of
# just that size would be missed half the time. The top of the interval is the
# largest lead that is still plausible. Here are both, in points.

# %%
lead["needed"] = (lead.high - lead.low) / 2
seen = {
    "largest estimate": ("change", "max"),
    "needed to win, from": ("needed", "min"),
    "to": ("needed", "max"),
    "largest plausible": ("high", "max"),
}
lead.groupby("data", sort=False).agg(**seen).round(1).rename_axis(None)

# %%
say(
    f"""
    Of the {len(lead)} duels, {(lead.high < 0.5).sum()} rule out a lead of half
    a point, and {(lead.high < 1).sum()} rule out one point. The control is a
    warning against reading much into a small lead: the baseline, which does
    nothing, is ahead of its own rival by up to {control.change.max():.1f}
    points, also within noise.
    """,
    check={
        "no method wins": lead.low <= 0,
        "no method loses": lead.high >= 0,
        "the baseline is ahead, within noise": (
            control.low.max() < 0 < control.change.max()
        ),
    },
)

# %% [markdown]
# An exact search fits some accidents of the rows that it is given, which is
# how doing nothing can come out ahead. German Credit is too small to tell us
# much either way.
#
# ### Were the duels fair?
#
# The gaps were matched on training rows. If the rivals kept wider gaps on the
# test rows, their accuracy would have been bought unfairly.

# %%
reached = duel.pivot_table("spd", ["data", "learner", "model"], "side")
wider = 100 * (reached.rival.abs() - reached.method.abs())
warned = methods.warned.astype(float).groupby(methods.model).sum()

# %%
say(
    f"""
    They did not: no rival's average gap is wider than its method's by more
    than {wider.max():.1f} points. We did keep {warned.sum():.0f} fits in which
    the adversary warned that it was barely better than a coin, by balanced
    accuracy, so that its small gap says little.
    """,
    check={
        "no rival's gap is a point wider than its method's": wider < 1,
        "only the adversary warned": (
            set(warned.index[warned > 0]) == {"adversarial"}
        ),
    },
)

# %% [markdown]
# ## Where is fairness free?
#
# Since nothing did clearly better, we take the price of thresholds as the
# price of parity, for a lender who may use the group. Here is what closing the
# gap does to accuracy and to balanced accuracy, in points, from the plain rule
# for each.


# %%
def verdict(moved: pd.DataFrame) -> pd.Series:
    tests = [moved.low > -100 * margin, moved.high < -100 * margin]
    return pd.Series(np.select(tests, ["free", "costs"], "open"), moved.index)


closing = results.query("side == 'plain' or bound == @parity")
price = paired(closing, "plain", "score").rename_axis(
    index={"model": "metric"}
)
verdicts = verdict(price).unstack("metric")
table = with_intervals(price, digits=1)
table + ": " + verdicts.reindex(table.index).to_numpy()

# %% [markdown]
# **Parity is shown to be free in one place: accuracy on Bank.** That is less
# than it seems. These models approve very few of Bank's clients, so few
# decisions have to change. Those few fall on one small group, as
# [a later chapter](who_pays.ipynb) shows. On LAW the loss of accuracy is
# small for a like reason: parity is reached by approving nearly everyone.
#
# **It is shown to cost** accuracy on Adult, and balanced accuracy on LAW,
# Adult and Bank. The other cases are open, and an open case is not a free one.

# %%
closed = closing.query("side == 'frontier'")
at_parity = closed.groupby(["model", "data", "learner"])[["spd", "approved"]]
at_parity = 100 * at_parity.mean()
approved = at_parity.approved["acc"]


def where(metric: str, word: str) -> set[str]:
    """The data sets with that verdict, for either learner."""
    return set(verdicts[verdicts[metric] == word].index.unique("data"))


# %%
say(
    f"""
    When chosen for accuracy, these rules approve {approved.min():.0f}% to
    {approved.max():.0f}% of people, by data set. On test rows, none leaves an
    average gap of more than {at_parity.spd.abs().max():.1f} points.
    """,
    check={
        "accuracy is free on Bank alone": where("acc", "free") == {"Bank"},
        "balanced accuracy is never free": (
            price.low.xs("bacc", level="metric") <= -100 * margin
        ),
        "accuracy costs on Adult alone": where("acc", "costs") == {"Adult"},
        "balanced accuracy costs on LAW, Adult and Bank": (
            where("bacc", "costs") == {"LAW (first try)", "Adult", "Bank"}
        ),
        "Bank approves very few": approved.filter(like="Bank") < 5,
        "LAW approves nearly everyone": approved.filter(like="LAW") > 95,
    },
)

# %% [markdown]
# ### And the other methods?
#
# We compare each one's accuracy with its baseline's, and count the cases.

# %%
remedies = methods.query("model != 'baseline'")
baselines = methods.query("model == 'baseline'").assign(side="baseline")
before = [baselines.assign(model=name) for name in remedies.model.unique()]
both = pd.concat([remedies, *before])
both = both.query("model != 'adversarial' or learner == 'linear'")
toll = paired(both, "baseline", "acc")
verdict(toll).groupby("model").value_counts().unstack(fill_value=0)

# %%
worst = toll.query("data != 'Bank'").low.droplevel("learner")
costly = (toll.high < -100 * margin).groupby("model").sum()
guard(
    {
        "outside Bank, only reweighing on Adult is free": (
            set(worst.index[worst > -100 * margin]) == {("reweighed", "Adult")}
        ),
        "reject option costs most often": costly.idxmax() == "reject option",
    }
)

# %% [markdown]
# Outside Bank, only reweighing on Adult is free, and there it leaves much of
# the gap. Reject option costs most often, since it gives up accuracy on
# purpose, to gain balanced accuracy.
#
# ### The model can matter more than the method
#
# This comparison is exploratory: the first figure suggested it, when drawn
# with both `learners`. On Adult, the boosted line ends about as high as the
# linear one begins. So we set the boosted model at parity against the linear
# one with no constraint at all.

# %%
old, new = max(learners), min(learners)  # "linear" and "boosted"
two_rules = closing.query(
    "(learner == @old and side == 'plain') or (learner == @new and bound >= 0)"
).query("model == 'acc'")
swap = paired(two_rules.assign(learner=new), "plain", "acc").xs(new)
on_adult = verdict(swap).filter(like="Adult")

# %% tags=["hide-input"]
if old == new:
    display(say("Put both models in `learners` to make this comparison."))
else:
    display(
        with_intervals(swap.rename_axis(index={"model": "metric"}), digits=1),
        say(
            """On Adult, changing to boosted trees and closing the gap in one
            step is free, by our margin.""",
            check={"on Adult it is free": on_adult == "free"},
        ),
    )

# %% [markdown]
# Parity still has its price, but a better model can pay it. A study that
# changed both at once could report that fairness cost nothing, and credit the
# wrong cause.
#
# ## What we found

# %%
lost = -price.change.unstack("metric")
say(
    f"""
    If each decision may use the person's group, closing the gap costs little
    accuracy. A threshold for each group lost an estimated {lost.acc.min():.1f}
    to {lost.acc.max():.1f} points of it on {len(studies)} data sets, and
    {lost.bacc.min():.1f} to {lost.bacc.max():.1f} of balanced accuracy. The
    loss was shown to be under a point only for accuracy on Bank, where almost
    nobody is approved.

    No method that usually halves the gap was shown to beat those thresholds at
    the same gap, in {len(lead)} comparisons. To be seen, a lead had to reach
    {lead.needed.min():.1f} to {lead.needed.max():.1f} points, by case, and
    {(lead.high < 0.5).sum()} comparisons rule out half a point. These methods,
    too, were given the group on the day of the decision.
    """,
    name="beyond-every_method",
    check={
        "little accuracy is lost": lost.acc.between(0, 2.5),
        "only accuracy on Bank is shown to lose under a point": (
            set(price[price.low > -1].index.droplevel("learner"))
            == {("acc", "Bank")}
        ),
        "no method wins": lead.low <= 0,
    },
)

# %% [markdown]
# ## What this does not show
#
# Every price here is for a rule that sees the group. Where that is forbidden,
# [the next chapter](blind.ipynb) finds that it can be far higher.
#
# We compared gaps in approvals, between two groups, and each method ran at one
# setting. The tuning grids are small, and the trees modest. A wider search, or
# an adversary with a hidden layer, might find a better *score*, and thresholds
# would then have to be tried on that score. A method that fell in the first
# round may still halve the gap on some one data set. And every accuracy is
# measured against the recorded labels, which
# [may themselves be biased](biased_labels.ipynb). Last, two rules that tie on
# this page may approve different people, which is
# [a question of its own](who_pays.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Peek at the answers
#
# It is tempting to draw a frontier on the test rows. Finish `peek`, which
# chooses the most accurate thresholds within `parity` on the very rows that
# judge them. Predict on which data set that flatters accuracy most. Then run
# it with `run(peek, studies, kfold(folds, 1))`, and compare with `honest`.

# %% tags=["starter"]
learner = learners[0]
honest = closed.query("learner == @learner and model == 'acc' and seed == 0")


def peek(fold: Fold) -> Rows:
    # Score the test rows with fold.probability(models[learner]), and search
    # with search_thresholds. Return a list that holds one result of `measure`.
    return ...


most_flattered = ...  # a data set's title, such as "COMPAS"

# %% tags=["check"]
with Check("Compare that with the leads in the second figure.") as check:
    split = next(kfold(folds, 1)(studies[0]))
    trial = Fold(*map(studies[0].take, [split.train, split.test]), 0, 0)
    returned = peek(trial)
    check.answered(most_flattered, returned)
    hint = "`run` needs a list of results, so put yours in `[...]`."
    check.that(not isinstance(returned, dict), hint)
    R, S = trial.probability(models[learner]), group_codes(trial.test)
    (best,) = search_frontier(R, trial.test.y, S, bounds=[parity])
    check.that(
        np.isclose(next(iter(returned))["acc"], best.objective),
        "Search with the test rows' labels, for accuracy, within `parity`.",
    )
    with_peek = run(peek, studies, kfold(folds, 1)).groupby("data").acc.mean()
    added = with_peek - honest.groupby("data").acc.mean()
    check.predicted(
        most_flattered, added.index, added.idxmax(), "the most flattered"
    )


# %% tags=["solution"]
def peek(fold: Fold) -> Rows:
    score, group = fold.probability(models[learner]), group_codes(fold.test)
    rule = search_thresholds(score, fold.test.y, group, bound=parity)
    return [measure(fold.test, rule.chance(score, group))]


most_flattered = "German Credit"
peeked = run(peek, studies, kfold(folds, 1))

# %% tags=["solution"]
flattery = 100 * (
    peeked.groupby("data").acc.mean() - honest.groupby("data").acc.mean()
)
flattery.round(1).to_frame("points added by peeking").T

# %% tags=["solution"]
guard(
    {
        "German Credit is flattered most": (
            flattery.idxmax() == "German Credit"
        ),
        "peeking gains more than parity costs there": (
            flattery.max() > lost.acc[learner, flattery.idxmax()]
        ),
    }
)

# %% [markdown] tags=["solution"]
# German Credit has the fewest test rows, so each person is worth the most, and
# the search puts each threshold wherever a few of them happen to fall well.
# The gain is more than the price of parity that we estimated there. A frontier
# drawn this way would make fairness look free, and every honest method look
# wasteful.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Choose the margin afterward
#
# For the linear model's accuracy, find the smallest margin, in points, at
# which each data set would be called free. Set it beside the estimated loss.
# Why are the two so different on some data sets, and what could an author do
# who picked the margin after seeing them?

# %% tags=["starter"]
linear_price = price.xs((learners[0], "acc"), level=["learner", "metric"])
free_beyond = ...  # points, for each data set

# %% tags=["check"]
with Check("Now subtract the estimated loss. What is left?") as check:
    check.answered(free_beyond)
    check.avoids(
        free_beyond,
        -linear_price["change"],
        "That is the estimate. What must the whole *interval* do?",
        within=0.05,
    )
    check.close(
        free_beyond,
        -linear_price["low"],
        "A margin is a positive number. Minus the margin must just touch "
        "the interval, from below.",
        within=0.05,
        share=False,
    )

# %% tags=["solution"]
free_beyond = -linear_price["low"]
beside = {"estimated loss": -linear_price["change"], "margin": free_beyond}
pd.DataFrame(beside).round(1)

# %% [markdown] tags=["solution"]
# The margin must cover the loss *and* our doubt about it, so the fewer rows a
# data set has, the more it needs. With a margin above the largest of these, an
# author could announce that parity is free on every data set, and change no
# number. A margin says what loss would matter to people. That cannot be
# learned from the table, so it has to come first.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Question the vendor
#
# A vendor reports that its method makes a model fairer "with no significant
# loss of accuracy", on 1,000 applicants. Use German Credit's rows in the table
# of prices to argue what the vendor should be asked to show.

# %% [markdown] tags=["solution"]
# German Credit has 1,000 applicants too. Its intervals include zero, so we
# could make the same boast, and they also include losses well beyond our
# margin. "Not significant" is what a small study says about almost anything.
#
# Ask for four things. First, the interval for the loss, against a margin named
# in advance. Second, the gap and each group's approval rate on rows that the
# method never saw, since approving everyone also closes a gap. Third, the same
# learner before and after, so that a better model is not paying the bill.
# Fourth, a threshold for each group on the old model at the same gap, as the
# rival to beat.
#
# The vendor has one good reply: that you may not use the group at the moment
# of decision, and that its method does not. Then a tie with thresholds would
# be worth paying for.

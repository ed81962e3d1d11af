# %% [markdown]
# # When the decision may not use the group
#
# [The last chapter](every_method.ipynb) closed gaps cheaply, with a threshold
# for each group. A lender who does that may refuse you where it would approve
# your double of another race or sex. In lending and hiring that is
# [usually unlawful](../foundations/should_a_model_decide.ipynb). What does
# parity cost if the group may be used to *build* the rule, but not to *apply*
# it? Such a rule is *blind*; one that reads it is *aware*.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - build a rule that closes a gap without reading the group;
# - state its price in accuracy and in approvals, beside an aware rule's;
# - say whom it moves inside each group, and what makes it costly.
#
# Allow 25 minutes to read, and 35 for the exercises.

# %% tags=["parameters"]
bound = 0.01  # the widest gap in approval rates that counts as parity
max_rows = 20_000  # larger data sets are cut down to this, at random
rival_rows = 2000  # the training rows when slower methods join in
folds = 5

# %% [markdown]
# ## Three questions, and their tests
#
# A rule's *price* is the accuracy that it loses on test rows, against a
# baseline that sees every column and ignores the gap.
#
# 1. **Does blind parity cost more?** It does if the blind rule is less
#    accurate than the aware one at the same bound.
# 2. **Do the two choose different people?** They do if, trained on separate
#    rows, they disagree more than each does with itself, on average.
# 3. **Can the price be foreseen** from how well the features predict the
#    group? Not if two simulated worlds alike in that have different prices.
#
# The first two tests ask that an interval exclude zero. Intervals are paired
# by fold and allow for overlapping training rows. For a test, we widen them
# until they all hold together with 95% confidence. The rest is description. A
# number after ± is a standard deviation between folds.

# %% tags=["hide-input"]
import warnings
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import seaborn as sns
from fairlearn.reductions import DemographicParity, ExponentiatedGradient
from matplotlib.figure import Figure
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from fairnb import experiments, load, methods, plots
from fairnb.exercises import Check
from fairnb.experiments import Fold, Rows, change, jointly, kfold, measure, run
from fairnb.methods import BlindThreshold, GroupThresholds, logistic
from fairnb.prose import guard, introduce, say, stop_unless

stop_unless(0 <= bound < 1, "The bound is a share, from 0 up to 1.")
stop_unless(min(max_rows, rival_rows) >= 1000, "Keep at least 1,000 rows.")
# Some rules treat nearly everyone alike. A table below shows which.
warnings.filterwarnings("ignore", ".*(same decision|better than a coin)")
warnings.filterwarnings("ignore", module="fairlearn")

# %%
DATASETS = ["compas", "law-first-try", "german", "adult", "bank"]
LEARNERS = {"linear": logistic(), "boosted": experiments.boosted()}
studies = [experiments.subsample(load(name), max_rows) for name in DATASETS]
introduce(studies)

# %% [markdown]
# ## The rule
#
# Approving one more person raises their group's approval rate by one over the
# group's size. A blind rule cannot know which group that is, but it can bet.
# If $q$ is the chance that the person is privileged, given their features, and
# $\pi$ is the privileged share of all people, the gap is expected to widen in
# proportion to $q / \pi - (1 - q) / (1 - \pi)$. Call that their *proxy*.
#
# So we train two models on half of COMPAS, one for the outcome and one for the
# group. The rule takes a multiple of each person's proxy off their score, and
# never reads their race. That multiple is its *tilt*. Here are the gap (`spd`)
# and the accuracy on the other half, at three tilts that we picked by hand.

# %%
learning, judging = experiments.random_parts(studies[0], 2, seed=0)
known, new = (part.X.drop(columns="race") for part in (learning, judging))
score = logistic().fit(known, learning.y).predict_proba(new)[:, 1]
q = logistic().fit(known, learning.X["race"]).predict_proba(new)[:, 1]
share = learning.X["race"].mean()
proxy = q / share - (1 - q) / (1 - share)
tilted = {t: measure(judging, score - t * proxy > 0.5) for t in [0, 0.1, 0.25]}
pd.DataFrame(tilted).loc[["spd", "acc"]].rename_axis(columns="tilt").round(2)

# %% [markdown]
# [Menon and Williamson (2018)](../../book/references.md) show that the best
# fair classifier cuts the score at a threshold that varies by person, as this
# one does. `BlindThreshold` searches for the tilt and the cutoff on held-out
# training rows, and one fit gives its rule for every bound.
#
# ## Two prices
#
# In each fold we fit the baseline, an aware rule and a blind one. We note the
# share of each group that gains or loses the baseline's approval.


# %%
def rules(fold: Fold, model: object, bounds: list[float]) -> Rows:
    train, test, score = fold.train, fold.test, fold.probability(model)
    group, new_group = map(experiments.group_codes, (train, test))
    yield {"model": "baseline", "bound": 1, "decided": score > 0.5}
    held_out = methods.cross_validated_scores(
        model, train.X, train.y, folds=2, random_state=fold.random_state
    )[:, 1]
    aware = methods.search_frontier(held_out, train.y, group, bounds=bounds)
    blind = fold.fit(BlindThreshold(model, group=train.protected))
    reading = blind.score_and_proxy(test.X)
    auc = roc_auc_score(new_group, reading[1])
    for cuts, tilted in zip(aware, blind.frontier(bounds), strict=True):
        by_group = cuts.chance(score, new_group) == 1
        by_proxy = tilted.rule_.lead(*reading) > 0
        row = {"bound": tilted.bound, "group's AUC": auc}
        yield {**row, "model": "aware", "decided": by_group}
        yield {**row, "model": "blind", "decided": by_proxy}


def at_parity(fold: Fold) -> Rows:
    privileged = experiments.group_codes(fold.test) == 1
    sides = {"unprivileged": ~privileged, "privileged": privileged}
    for learner, model in LEARNERS.items():
        found = list(rules(fold, model, [bound]))
        for row in found:
            now, before = row["decided"], found[0]["decided"]
            for side, own in sides.items():
                row[f"{side} gain"] = np.mean((now & ~before)[own])
                row[f"{side} lose"] = np.mean((before & ~now)[own])
            yield {"learner": learner, **row, **measure(fold.test, now)}


results = run(at_parity, studies, kfold(folds, seeds=1))


# %% tags=["hide-input"]
def accuracy_against(model: str) -> pd.DataFrame:
    each = results.groupby("learner", sort=False)
    changes = {name: change(own, model, metrics=["acc"]) for name, own in each}
    return 100 * pd.concat(changes, names=["learner"]).droplevel("metric")


prices = -accuracy_against("baseline")
COLORS = [plots.COLORS["group thresholds"], plots.COLORS["spd"]]
names = {"aware": "may use the group", "blind": "may not"}
subjects = {
    "COMPAS": "Rearrest, by race\n(COMPAS)",
    "Adult": "Income, by sex\n(Adult)",
    "German Credit": "Loans, by sex\n(German Credit)",
    "LAW (first try)": "Bar exam, by race\n(LAW, first try)",
    "Bank": "Sales, by age\n(Bank)",
}
shown = prices.loc["linear"].rename(index=names | subjects)
order = list(subjects.values())
# Narrow, for a phone: the front page and the README show this one.
figure = Figure((4.2, 4.2), layout="constrained")
ax = figure.subplots()
look = {"hue": "model", "palette": COLORS}
marks = {"markers": ["o", "s"], "dodge": 0.3, "order": order, **look}
plots.intervals(shown, "change", "data", ax=ax, **marks)
plots.zero_line(ax, vertical=True)
ax.set(xlabel="Right decisions lost, per 100 people", ylabel="")
ax.legend(title="The decision", loc="lower right", frameon=True)
ax.locator_params("x", nbins=4)
title = """Equal approval rates can cost far more
when a person's group is off limits"""
figure.suptitle(title, weight="bold")
alt = """Accuracy that a linear model loses to equal approval rates, with 95%
intervals. A rule that may use the group loses little on all five data sets.
One that may not loses far more on COMPAS, and more on Adult."""
plots.show(figure, alt=alt, name="blind")

# %% [markdown]
# Those are the linear model's prices, in points, with 95% intervals. Here they
# are again, beside the boosted model's.

# %% tags=["hide-input"]
form = "{0.change:z.1f} ({0.high:z.1f} to {0.low:z.1f})".format
written = prices.apply(form, axis=1).str.replace("-", "−")
written.unstack("model").swaplevel().loc[list(subjects)]

# %%
aware, blind = (prices.change[:, :, name].unstack(0) for name in names)
DEAR = ["COMPAS", "Adult"]
compas, adult = (prices.loc["linear", name, "blind"] for name in DEAR)
extra = jointly(accuracy_against("aware").xs("blind", level="model"), folds)
dearer = (extra["high"] < 0).unstack("learner")
say(
    f"""
    Holding the gap in approvals to {100 * bound:g} in a hundred costs
    {aware.min(axis=None):.1f} to {aware.max(axis=None):.1f} points of accuracy
    on five data sets, with linear or boosted models, if each decision may use
    the person's group. If it may not, a linear model loses {compas.change:.1f}
    points on COMPAS (95% interval {compas.high:.1f} to {compas.low:.1f}) and
    {adult.change:.1f} on Adult ({adult.high:.1f} to {adult.low:.1f}), and a
    boosted one about as much. Both ways are cheap on LAW and Bank, where
    nearly everyone gets the same decision; German Credit is too small to tell.
    """,
    name="beyond-blind",
    check={
        "blind is dearer on both": dearer.loc[DEAR].all(axis=1),
        "it is nowhere else": ~dearer.drop(DEAR).any(axis=1),
        "with the group it costs under two points": aware < 2,
        "without, about 11 on COMPAS and 4 to 5 on Adult": [
            10 < compas.change < 12,
            3.5 < adult.change < 5.5,
        ],
        "the learners agree": abs(blind.linear - blind.boosted)[DEAR] < 1.5,
        "two stay cheap": blind.max(axis=1)[["LAW (first try)", "Bank"]] < 1.5,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "blind",
    f"""On COMPAS, parity costs {aware.linear.COMPAS:.1f} points of accuracy if
    a decision may use the group, and **{compas.change:.1f}** if it may
    not.""",
    ax,
    alt="""Accuracy lost to parity on five data sets. A rule that may not use
    the group loses far more on COMPAS, and more on Adult.""",
    title="",
    xlabel="Points of accuracy lost, linear model",
)

# %% [markdown]
# So the first test finds that blind parity costs more on COMPAS and Adult,
# with both learners. A price says little until you know who is still approved.
# Here are the linear rules in percent, with how well the features predict the
# group (an AUC of 50 is a coin, and 100 is certainty). The bound is met on
# training rows, so the gap on test rows scatters around it.


# %% tags=["hide-input"]
def with_spread(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    percent = 100 * table.set_index(["data", "model"])[columns]
    by_rule = percent.groupby(["data", "model"], sort=False)
    cells = by_rule.agg(lambda x: f"{x.mean():.1f} ± {x.std():.1f}")
    return cells.replace({"-": "−", "nan ± nan": ""}, regex=True)


linear = results.query("learner == 'linear'")
with_spread(linear, ["spd", "acc", "approved", "group's AUC"])

# %%
mean = linear.pivot_table(["approved", "acc"], "data", "model")
law, bank = mean.approved.blind[["LAW (first try)", "Bank"]]
say(
    f"""
    The blind rule approves {law:.1%} of LAW and {bank:.1%} of Bank. On COMPAS
    it is right {mean.acc.blind["COMPAS"]:.0%} of the time, and approving
    everyone would be right {studies[0].y.mean():.0%} of the time.
    """,
    check={"nearly all are treated alike": [law > 0.97, bank < 0.03]},
)

# %% [markdown]
# ## Would another method do better?
#
# We add the package's other remedies that can run blind, and fairlearn's
# exponentiated gradient ([Agarwal et al., 2018](../../book/references.md)),
# which decides by lot among many models. It is slow, so here all methods learn
# from `rival_rows` rows at most, in three folds, with coarser boosted trees.
# Adversarial debiasing brings its own model, so it appears only beside the
# linear ones.


# %%
def rivals(fold: Fold, model: object, learner: str) -> Rows:
    name = fold.train.protected
    others = {"unaware": methods.Unaware(model, group=name)}
    others["reweighed"] = methods.Reweighing(others["unaware"], group=name)
    if learner == "linear":
        others["adversarial"] = methods.AdversarialDebiasing(
            group=name, criterion="statistical_parity", aware=False
        )
    for label, method in others.items():
        yield {"model": label, "decided": fold.predict(method)}
    X, new = (part.X.drop(columns=name) for part in (fold.train, fold.test))
    group = fold.train.X[name]
    # fairlearn bounds each group's distance from the overall rate.
    distance = bound * max(group.mean(), 1 - group.mean())
    parity = DemographicParity(difference_bound=distance)
    weights = ("model__" if learner == "linear" else "") + "sample_weight"
    peer = ExponentiatedGradient(model, parity, sample_weight_name=weights)
    peer.fit(X, fold.train.y, sensitive_features=group)
    yield {"model": "fairlearn", "decided": peer.predict(new, random_state=0)}


def every_rule(fold: Fold) -> Rows:
    fold = replace(fold, train=experiments.subsample(fold.train, rival_rows))
    coarse = LEARNERS | {"boosted": experiments.boosted(max_bins=32)}
    for learner, model in coarse.items():
        frontiers = rules(fold, model, [0.01, 0.03, 0.06, 0.1, 0.15, 1])
        for row in [*frontiers, *rivals(fold, model, learner)]:
            scores = measure(fold.test, row["decided"])
            point = {"gap": -100 * scores["spd"], "acc": 100 * scores["acc"]}
            yield {"learner": learner, "bound": 1, **row, **point}


field = run(every_rule, studies, kfold(3, seeds=1))

# %% tags=["hide-input"]
each = field.groupby(["learner", "data", "model", "bound"], sort=False)
points = each[["gap", "acc"]].mean().join(each["acc"].std().rename("sd"))
palette = dict(plots.COLORS, aware=COLORS[0], blind=COLORS[1], fairlearn="k")
marks = {"hue": "model", "style": "model", "palette": palette, "height": 2.6}
own_scales = {"facet_kws": {"sharey": "col"}, "row": "learner", "col": "data"}
grid = sns.relplot(points, x="gap", y="acc", **marks, **own_scales)
for (learner, data, model), own in points.groupby(level=[0, 1, 2]):
    ax = grid.axes_dict[learner, data]
    ax.errorbar(own.gap, own.acc, own.sd, color=palette[model], linewidth=0.8)
grid.set_titles("{col_name}\n{row_name}", size=9)
alt = """Accuracy against the gap, for five data sets and two learners. On
COMPAS and Adult the blind frontier falls away from the aware one as the gap
closes, and the other blind methods lie near the blind frontier."""
plots.show(grid.set_axis_labels("Gap, points", "Accuracy, %"), alt=alt)

# %%
ends = points.xs(1, level="bound").unstack("model").query("data in @DEAR")
gap, acc = ends.gap, ends.acc.loc["linear"]
left = gap[["unaware", "reweighed"]].min(axis=1) / gap.baseline
closers = ["fairlearn", "adversarial"]
lost = acc.baseline - acc[closers].max(axis=1)
guard(
    {
        "most of the gap is left": left > 0.5,
        "both close it": gap.loc["linear", closers].abs().max(axis=1) < 5,
        "both lose over 3 points": lost > 3,
        "its trees miss the bound": gap.fairlearn["boosted", "COMPAS"] > 5,
    }
)

# %% [markdown]
# The lines are the two frontiers, and whiskers are one standard deviation. On
# COMPAS and Adult, none of these methods escapes the price. Hiding the group
# (*unaware*), with or without reweighing, leaves most of the gap. The
# adversary and fairlearn's linear model close it, and pay. fairlearn's trees
# keep more accuracy on COMPAS because they miss the bound on new rows. On the
# other three data sets, mind the narrow scales: so few folds cannot rank the
# methods.
#
# ## Who gains, and who loses?
#
# An aware rule moves each group's threshold, so inside a group it keeps people
# in order. A blind rule reorders them. Here is the percent of each group that
# gains or loses the linear baseline's approval.

# %%
moves = linear.query("model != 'baseline'")
with_spread(moves, list(moves.filter(like="privileged")))

# %% [markdown]
# On COMPAS the blind rule takes approval from some Black defendants, whom
# parity was meant to help, and gives it to some white ones. It favors whoever
# *resembles* the unprivileged group. Look at whom our rule from the start of
# the chapter moves, at its largest tilt.

# %%
shift = np.sign((score - 0.25 * proxy > 0.5) * 1 - (score > 0.5))
fate = pd.Series(shift, new.index).map({1: "gain", 0: "same", -1: "lose"})
traits = new[["age", "priors_count"]].groupby([judging.group, fate]).median()
traits.assign(people=new.groupby([judging.group, fate]).size())

# %%
lose = moves.pivot_table("unprivileged lose", "data", "model").loc["COMPAS"]
gainers, losers = (traits.xs(way, level=1) for way in ("gain", "lose"))
guard(
    {
        "only blind costs Black defendants": lose.blind > 0.05 > lose.aware,
        "gainers are younger": gainers.age < losers.age,
        "they have more priors": gainers.priors_count > losers.priors_count,
    }
)

# %% [markdown]
# By their medians, those who gain in either group are younger than those who
# lose, and have *more* prior offenses. This is the discrimination within a
# group of which
# [Lipton, Chouldechova and McAuley (2018)](../../book/references.md) warn.
#
# For the second test we train the linear rules on two separate halves, and
# find the percent of test rows on which they differ. The *excess* is the third
# column less the mean of the first two.


# %%
def twice(fold: Fold) -> Rows:
    halves = experiments.random_parts(fold.train, 2, fold.random_state)
    (_, aware, blind), (_, aware_again, blind_again) = (
        [row["decided"] for row in rules(own, logistic(), [bound])]
        for own in (replace(fold, train=half) for half in halves)
    )
    own = np.mean([aware != aware_again, blind != blind_again], axis=1)
    apart = np.mean([aware != blind_again, blind != aware_again])
    row = {"aware, retrained": own[0], "blind, retrained": own[1]}
    row |= {"aware against blind": apart, "excess": apart - own.mean()}
    yield {"model": "linear", **row}


differ = run(twice, studies, kfold(folds, seeds=1))
with_spread(differ, list(differ.columns[-4:])).droplevel("model")

# %%
each = differ.groupby("data")
excess = {title: experiments.estimate(own, "excess") for title, own in each}
excess = pd.DataFrame(excess, ["change", "low", "high"]).T
clear = jointly(excess, folds).query("low > 0").index
guard({"it is clear on two": set(clear) == set(DEAR)})

# %% [markdown]
# The excess over retraining passes the test on COMPAS and Adult, the two data
# sets where blindness is costly. There, "who pays" has no one answer: it
# depends on whether the rule may read the group.
#
# ## Can you foresee the price?
#
# Features that reveal the group should let a blind rule copy an aware one. Yet
# Adult's features reveal it best of the five, and its price is the second
# highest. Five data sets are five points, so we simulate. Outcomes depend on
# *merit* alone, in which one group has a head start. A second feature is a
# *clue* to the group and nothing else. We set its strength to get the AUC that
# we want.


# %%
def world(head_start: float, auc: float, seed: int) -> Rows:
    rng = np.random.default_rng(seed)
    group = rng.integers(2, size=14_000)
    merit = rng.normal(head_start * (group - 0.5))
    y = (2 * merit + rng.logistic(size=len(group)) > 0).astype(int)
    clue = rng.normal(np.sqrt(2 * norm.ppf(auc) ** 2 - head_start**2) * group)
    X = np.column_stack([group, merit, clue])
    train, test = (X[:4000], y[:4000]), (X[4000:], y[4000:])
    baseline = logistic().fit(*train).score(*test)
    for name, rule in [("aware", GroupThresholds), ("blind", BlindThreshold)]:
        model = rule(logistic(), group=0, bound=bound, folds=2, random_state=0)
        lost = 100 * (baseline - model.fit(*train).score(*test))
        yield {"start": head_start, "auc": auc, "model": name, "price": lost}


settings = product([0.3, 0.7], [0.7, 0.75, 0.8, 0.9, 0.99], range(5))
worlds = pd.DataFrame(row for each in settings for row in world(*each))

# %% tags=["hide-input"]
marks = {"col": "start", "kind": "line", "errorbar": "sd", "height": 3}
grid = sns.relplot(worlds, x="auc", y="price", **marks, **look)
grid.set_axis_labels("How well features reveal the group (AUC)", "Points lost")
alt = """The simulated blind price falls toward the aware one as the group gets
easier to predict. At one AUC, it is far higher with a larger head start."""
plots.show(grid.set_titles("A head start of {col_name} in merit"), alt=alt)

# %%
blind = worlds.query("model == 'blind'").groupby(["auc", "start"])["price"]
cost, sd = blind.mean().unstack(), blind.std().unstack()
aucs = linear.groupby("data")["group's AUC"].mean()
say(
    f"""
    At an AUC of 0.7, blind parity costs {cost.loc[0.7, 0.3]:.1f} ±
    {sd.loc[0.7, 0.3]:.1f} points in one world and {cost.loc[0.7, 0.7]:.1f} ±
    {sd.loc[0.7, 0.7]:.1f} in the other, over five draws of each.
    """,
    check={
        "the worlds differ": cost.loc[0.7, 0.7] > 2 * cost.loc[0.7, 0.3],
        "a better clue is cheaper": cost.loc[0.99] < cost.loc[0.7] / 2,
        "Adult reveals the group best": aucs.idxmax() == "Adult",
        "COMPAS reveals it least": aucs.idxmin() == "COMPAS",
    },
)

# %% [markdown]
# So the AUC alone does not foresee the price. Within one world a better clue
# makes blindness cheaper. But a larger head start leaves a wider gap to close,
# and the group then shows mainly through merit, so that to tilt against one is
# to tilt against the other. COMPAS looks like that: its features reveal race
# least well, and by the same age and record that predict rearrest. The price
# also has a ceiling, since one decision for everyone has no gap. On LAW and
# Bank that is nearly as accurate as the model. These are readings, not tests.
# To know your own price, fit the frontier.
#
# ## What this does not show
#
# - **That a blind rule is lawful.** It is built from proxies in order to treat
#   groups differently, and a court may see it as using the group after all. US
#   lending rules
#   [name such proxies](../foundations/should_a_model_decide.ipynb).
# - **The lowest possible price.** Better features or models may lower it. We
#   tried two learners, one criterion and two groups, and designed the rule on
#   COMPAS and simulated data.
# - **What is lost in truth.** Accuracy here is agreement with labels that
#   [may be biased](biased_labels.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: No tilt at all
#
# One cutoff on the plain `score` is blind too. Among the cutoffs 0, 0.01, ...,
# 1, find the most accurate on `judging` whose SPD is within 0.05 of zero. What
# share of people does it approve?

# %% tags=["starter"]
share_approved = ...  # of everyone in `judging`

# %% tags=["check"]
with Check("What is left of the model?") as check:
    check.answered(share_approved)
    yours = check.numbers(share_approved, share=True)
    cuts = pd.DataFrame(measure(judging, score > c / 100) for c in range(101))
    fair = cuts[cuts["spd"].abs() <= 0.05].nlargest(1, "acc", keep="all")
    near = abs(fair["approved"] - yours) < 0.006
    check.that(near.any(), "Keep the small gaps, then take the most accurate.")

# %% tags=["solution"]
tried = pd.DataFrame(measure(judging, score > c / 100) for c in range(101))
share_approved = tried.approved[tried.query("abs(spd) <= 0.05").acc.idxmax()]
print(f"{share_approved:.0%} are approved.")

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Equal opportunity
#
# Fit a `BlindThreshold` on `learning` that keeps the two races' true positive
# rates within 0.02. How much accuracy does it lose on `judging`, against the
# rule with no tilt?

# %% tags=["starter"]
opportunity = ...  # a fitted model

# %% tags=["check"]
with Check("Whose approvals does this criterion ignore?") as check:
    check.answered(opportunity)
    check.that(isinstance(opportunity, BlindThreshold), "Use BlindThreshold.")
    check.that(opportunity.group == "race", "The group is `race`.")
    hint = "Which criterion compares true positive rates?"
    check.that(opportunity.criterion == "equal_opportunity", hint)
    check.that(opportunity.bound <= 0.02, "The bound allows a wider gap.")
    check.that(hasattr(opportunity, "rule_"), "Now fit it.")

# %% tags=["solution"]
aim = {"criterion": "equal_opportunity", "bound": 0.02, "random_state": 0}
opportunity = BlindThreshold(logistic(), group="race", **aim)
decided = opportunity.fit(learning.X, learning.y).predict(new)
pd.Series(measure(judging, decided))[["acc", "eod", "approved"]].round(2)

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Explain a refusal
#
# An older Black defendant with no record is approved by the baseline and by
# the aware rule, and flagged by the blind one. Tell them why. Which rule has
# treated them more according to race?

# %% [markdown] tags=["solution"]
# The true reason is that their age and record are more usual among white
# defendants, whom the rule had to approve less. You can argue that only the
# aware rule classifies by race, since the blind one never reads it. Or you can
# argue that the blind rule acts on a guess at race, guesses wrong, and hides
# that it did. A good answer says whether the wrong lies in the input or the
# aim.

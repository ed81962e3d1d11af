# %% [markdown]
# # Who pays?
#
# A bank approves men more often than women, and promises to close the gap. It
# can keep that promise by approving more women, or by approving fewer men. Its
# report will show a gap of zero either way. Which does it do, if it asks only
# for the most accurate rule?
#
# And if two banks narrow the same gap by the same amount, would you have got a
# loan from both? [Paper 2](../hidden_choices/credit_study.ipynb) asked that of
# one pair of methods, and [Krco et al. (2023)](../../book/references.md) found
# that methods which look alike in their metrics affect different people. We
# ask it of every pair from [our roster of methods](every_method.ipynb).
#
# Every rule here needs each person's group on the day of the decision. A rule
# that may not use it [sends the bill to other people](blind.ipynb).

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - recognize leveling down, and weigh a minimum rate against it;
# - match methods in fairness before asking whom each one moves;
# - split a disagreement into a systematic part and retraining noise.
#
# Allow 30 minutes to read, and 35 for the exercises.

# %% tags=["parameters"]
datasets = ["compas", "law-first-try", "german", "adult", "bank"]
max_rows = 20_000  # larger data sets are cut down to this, at random
folds = 5
seeds = 3
learner = "linear"  # or "boosted", which has no adversary
remaining = 0.5  # the share of the baseline's gap that every method leaves

# %% tags=["hide-input"]
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
import seaborn as sns
from numpy.typing import NDArray
from scipy.special import logit

from fairnb import Dataset, plots
from fairnb.datasets import load_all
from fairnb.exercises import Check
from fairnb.experiments import (
    Contender,
    Fold,
    Roster,
    Rows,
    change,
    estimate,
    fit_rosters,
    group_codes,
    jointly,
    kfold,
    measure,
    run,
    subsample,
    sweep,
)
from fairnb.methods import search_minimum_rate, search_thresholds
from fairnb.prose import guard, introduce, say, stop_unless, with_intervals

sns.set_context({"axes.titlesize": 9})  # five panels to a row
stop_unless(
    set(datasets) <= {"compas", "law-first-try", "german", "adult", "bank"},
    "Choose datasets from compas, law-first-try, german, adult and bank.",
)
stop_unless(max_rows >= 1000, "max_rows must be at least 1,000.")
stop_unless(0 <= remaining < 1, "remaining must be at least 0, and below 1.")

# %% [markdown]
# ## Three questions, and their tests
#
# 1. **Is parity reached by leveling down?** It is if thresholds that close the
#    whole gap approve fewer of the privileged group than the baseline did.
# 2. **Do equally fair methods choose different people?** Any two models
#    disagree a little. We ask whether two methods disagree by more than each
#    does with itself, when it is trained again on other rows.
# 3. **Is a group moved as one?** We cut each group in two by a second trait,
#    and ask whether a method changes the two parts' approval rates alike.
#
# Each test asks that an interval exclude zero. As in the last chapters, the
# intervals are paired by fold, allow for overlapping training rows, and are
# widened so that all those of one test hold together with 95% confidence.

# %%
studies = [subsample(data, max_rows) for data in load_all(datasets)]
introduce(studies)

# %% [markdown]
# The second question needs every method trained twice. So in each fold we cut
# the training rows into two halves, with nobody in common, and fit the
# whole roster of methods on each.


# %%
class Training(NamedTuple):
    roster: Roster
    labels: NDArray
    groups: NDArray
    test: Dataset


def halves(fold: Fold) -> Rows:
    rng = np.random.default_rng(fold.random_state)
    parts = np.array_split(rng.permutation(len(fold.train)), 2)
    for half, rows in enumerate(parts):
        yield {"half": half, "own": replace(fold, train=fold.train.take(rows))}


def train_twice(data: Dataset) -> pd.DataFrame:
    table = run(halves, [data], kfold(folds, seeds))
    own = list(table.pop("own"))
    table["training"] = [
        Training(roster, f.train.y.to_numpy(), group_codes(f.train), f.test)
        for f, roster in zip(own, fit_rosters(own, learner), strict=True)
    ]
    return table


# %%
trainings = pd.concat(sweep(train_twice, [[data] for data in studies]))

# %% [markdown]
# A person *gains* if a rule approves them and the baseline, trained on the
# same rows, did not. They *lose* if it is the other way around. For any rule,
# we record each group's approval rate, and who gains and loses as a share of
# all the test rows.


# %%
def record(training: Training, decided: NDArray) -> dict:
    before = training.roster.methods["baseline"].test > 0.5
    found = {"decided": decided, "before": before, "test": training.test}
    for code, group in enumerate(["unprivileged", "privileged"]):
        member = group_codes(training.test) == code
        found[group] = decided[member].mean()
        found[f"{group} gain"] = np.mean(member & decided & ~before)
        found[f"{group} lose"] = np.mean(member & before & ~decided)
    return found | measure(training.test, decided)


def in_each_training(trial: Callable[[Training], Rows]) -> pd.DataFrame:
    return pd.DataFrame(
        labels | row
        for labels in trainings.to_dict("records")
        for row in trial(labels.pop("training"))
    )


# %% [markdown]
# ## Leveling down, or up
#
# A gap can be closed from either end. Closing it from above takes approval
# from one group, and by itself gives nothing to the other.
# [Mittelstadt, Wachter and Russell (2023)](../../book/references.md) call that
# *leveling down*, and propose minimum rates in place of parity.
#
# We try both, a quarter of the way at a time. *Parity* tightens a bound on the
# gap, down to one point. A *minimum rate* puts no bound on the gap. It demands
# that every group be approved at some rate, and we raise that floor from the
# baseline's lower rate to its higher. Each takes the most accurate thresholds
# that meet its demand, on cross-validated scores of the training rows.


# %%
def choose(search: Callable, training: Training, **demand: float) -> dict:
    roster, labels, groups, test = training
    rule = search(roster.held_out, labels, groups, **demand)
    chance = rule.chance(roster.methods["baseline"].test, group_codes(test))
    return record(training, chance == 1)


def close_the_gap(training: Training) -> Rows:
    baseline = training.roster.methods["baseline"].test > 0.5
    yield {"rule": "baseline", **record(training, baseline)}
    usual = pd.Series(training.roster.held_out > 0.5).groupby(training.groups)
    low, high = sorted(usual.mean())
    for step in np.linspace(0, 1, 5):
        left = (1 - step) * (high - low)
        equal = choose(search_thresholds, training, bound=max(left, 0.01))
        raised = choose(search_minimum_rate, training, floor=high - left)
        yield {"rule": "parity", "step": step, **equal}
        yield {"rule": "minimum rate", "step": step, **raised}


paths = in_each_training(close_the_gap)

# %% tags=["hide-input"]
groups = ["unprivileged", "privileged"]
rates = paths.melt(["data", "rule", "step"], groups, "group", "rate")
rates[["step", "rate"]] *= 100
grid = sns.relplot(
    rates.query("rule != 'baseline'"),
    x="step",
    y="rate",
    hue="group",
    row="rule",
    col="data",
    kind="line",
    errorbar="sd",
    palette=plots.COLORS,
    height=2.2,
    facet_kws={"sharey": "col"},
)
usual = rates.query("rule == 'baseline'").groupby(["data", "group"]).rate
for (_, title), ax in grid.axes_dict.items():
    for group, rate in usual.mean()[title].items():
        ax.axhline(rate, color=plots.COLORS[group], linestyle=":")
grid.set_titles("{col_name}").set_xlabels("Gap to\nclose (%)")
for rule, ax in zip(grid.row_names, grid.axes[:, 0], strict=True):
    ax.set_ylabel(f"Approved (%)\nunder {rule}")
plots.show(
    grid,
    name="leveling",
    alt="""Each group's approval rate as the gap is closed, by parity in the
    top row and by a minimum rate in the bottom row. On COMPAS, Adult and Bank,
    parity lowers the privileged group's rate. A minimum rate holds it up, and
    raises the other group further.""",
)

# %% [markdown]
# The dotted lines are the baseline's rates, and the shading is one standard
# deviation between trainings. A path need not start on its dotted line, since
# even its first rule chooses a threshold for each group anew, for accuracy.
#
# The tests use the right end of each path. The table's first three columns
# are changes from the baseline in a group's approval rate, and the last
# compares the two rules' accuracy, all in points.

# %%
same_fold = ["data", "seed", "fold", "n_train", "n_test"]
ends = paths.query("rule == 'baseline' or step == 1")


def effect(after: str, before: str, metric: str) -> pd.DataFrame:
    two = ends[ends["rule"].isin([after, before])]
    two = two.groupby([*same_fold, "rule"], sort=False)[metric].mean()
    moved = change(two.reset_index(), before, by="rule", metrics=[metric])
    return 100 * jointly(moved, folds * seeds).droplevel(["rule", "metric"])


# %%
down = effect("parity", "baseline", "privileged")
helped = effect("parity", "baseline", "unprivileged")
lifted = effect("minimum rate", "baseline", "unprivileged")
price = effect("minimum rate", "parity", "acc")
effects = {
    "parity: privileged": down,
    "parity: unprivileged": helped,
    "minimum rate: unprivileged": lifted,
    "accuracy: minimum rate minus parity": price,
}
with_intervals(pd.concat(effects, names=["metric"]), digits=1)

# %% [markdown]
# **Parity levels down on COMPAS, Adult and Bank.** On the first two the gap
# closes from both ends. Bank is the pure case: its privileged group is small,
# so the cheapest way to parity is to bring it down to the rest. On LAW the
# small group is the unprivileged one, and the same arithmetic levels *up*. On
# German Credit, the privileged group's change is within noise.
#
# Not all of a fall is parity's doing. As an exploratory check, we take the
# pure case, and see how far its path has fallen before any gap is asked to
# close.

# %%
leveled_down = down.index[down.high < 0]
pure = helped.change.idxmin()
at_end = 100 * ends.groupby(["rule", "data"]).mean(numeric_only=True)
start, floor = at_end.loc["baseline"], at_end.loc["minimum rate"]
unforced = paths.query("data == @pure and rule == 'parity' and step == 0")
anew = start.privileged[pure] - 100 * unforced.privileged.mean()
fall = -down.change

# %% tags=["hide-input"]
plots.slide(
    "leveling-down",
    f"""On {studies[0].title}, parity by a threshold for each group lowers the
    privileged group's approval rate by **{fall[studies[0].title]:.0f}
    points**.""",
    grid.axes[0, 0],
    alt="""As the gap is closed, the privileged group's approval rate falls
    further than the other group's rises.""",
    xlabel="Gap to close (%)",
)

# %% tags=["hide-input"]
plots.slide(
    "minimum-rate",
    f"""A minimum rate lowers neither group. It approves
    **{floor.unprivileged[studies[0].title]:.0f}%** of the unprivileged one, up
    from {start.unprivileged[studies[0].title]:.0f}%.""",
    grid.axes[1, 0],
    alt="""As the floor is raised, the unprivileged group's approval rate
    climbs toward the other's, which does not fall.""",
    xlabel="Gap to close (%)",
)

# %%
say(
    f"""
    On {pure}, the privileged group's rate falls by {fall[pure]:.0f} points.
    About half of that, {anew:.0f} points, comes from choosing thresholds anew.
    """,
    check={
        "parity levels down on COMPAS, Adult and Bank alone": (
            set(leveled_down) == {"COMPAS", "Adult", "Bank"}
        ),
        "the unprivileged gain everywhere but on Bank": (
            set(helped.index[helped.low <= 0]) == {"Bank"}
        ),
        "about half of the fall comes first": 0.35 < anew / fall[pure] < 0.65,
    },
)

# %% [markdown]
# **A minimum rate avoids leveling down, at a price.** At the end of its path,
# no group's average rate is below the baseline's. But it is less accurate than
# parity wherever parity leveled down, clearly so on Adult and Bank. There must
# also be more to give out. And a floor promises no parity, since a group may
# rise above it.

# %%
say(
    f"""
    On {pure}, approvals go from {start.approved[pure]:.0f}% of all people to
    {floor.approved[pure]:.0f}%. On {floor.spd.idxmin()}, the floor leaves a
    gap of {-floor.spd.min():.0f} points.
    """,
    check={
        "no group's rate falls": floor[groups].ge(start[groups]).all(),
        "it is less accurate than parity": price.change[leveled_down] < 0,
        "the loss is clear on Adult and Bank": (
            {"Adult", "Bank"} <= set(price.index[price.high < 0])
        ),
        "a floor leaves a gap somewhere": floor.spd.min() < -1,
    },
)

# %% [markdown]
# ## Making the methods equally fair
#
# Left to themselves the methods reach very different gaps, and a strong remedy
# moves more people than a weak one. To compare whom they move, we adjust each
# until it leaves half of the baseline's gap.
#
# Most have no dial, so we give them all the same one, a `strength`. It works
# on how far each score lies above the threshold, in log-odds. A strength of 0
# is the baseline, 1 is the method, and anything between is a blend. A method
# that falls short at 1 is helped by a band, as in reject option: any further
# strength is a `push`, up for the unprivileged and down for the privileged.


# %%
def log_odds(method: Contender) -> NDArray:
    score = np.concatenate([method.train, method.test])
    return logit(score.clip(1e-9, 1 - 1e-9)) - logit(method.threshold)


def decide(
    baseline: NDArray, own: NDArray, push: NDArray, strength: float
) -> NDArray:
    blend = baseline + min(strength, 1) * (own - baseline)
    return blend + max(strength - 1, 0) * push > 0


# %% [markdown]
# We find the least strength that is enough by bisection, looking only at the
# gap on the training rows.


# %%
def gap(decided: NDArray, groups: NDArray) -> float:
    return decided[groups == 0].mean() - decided[groups == 1].mean()


def halve_the_gap(training: Training, method: Contender) -> dict:
    baseline, n = training.roster.methods["baseline"], len(training.groups)
    start = gap(baseline.train > 0.5, training.groups)
    everyone = np.concatenate([training.groups, group_codes(training.test)])
    push = np.sign(start) * (2 * everyone - 1)
    dial = log_odds(baseline), log_odds(method), push

    def enough(strength: float) -> bool:
        left = gap(decide(*dial, strength)[:n], training.groups)
        return np.sign(start) * left <= remaining * abs(start)

    options = np.linspace(*((0, 1) if enough(1) else (1, 11)), 4001)
    least = options[bisect_left(options[:-1], True, key=enough)]
    return {"strength": least, **record(training, decide(*dial, least)[n:])}


# %% [markdown]
# Two methods have a dial already. Reject option here is paper 2's, the
# baseline with a band around one half. Group thresholds take the target as
# their bound.


# %%
def equally_fair(training: Training) -> Rows:
    methods = training.roster.methods.copy()
    baseline = methods["reject option"] = methods.pop("baseline")
    for name, method in methods.items():
        yield {"method": name, **halve_the_gap(training, method)}
    bound = remaining * abs(gap(baseline.train > 0.5, training.groups))
    within_bound = choose(search_thresholds, training, bound=bound)
    yield {"method": "group thresholds", **within_bound}


halved = in_each_training(equally_fair)

# %% [markdown]
# Does the match hold for new people? Here is the target for SPD on the test
# rows, in points, beside the range of the methods' averages.

# %%
reached = 100 * halved.groupby(["data", "method"]).spd.agg(["mean", "std"])
match = reached.groupby("data").agg(
    lowest=("mean", "min"), highest=("mean", "max"), sd=("std", "median")
)
match.insert(0, "target", remaining * start.spd)
match.round(1).rename(columns={"sd": "sd between trainings"})

# %% [markdown]
# It does, roughly. Group thresholds overdo it, since their bound is only a
# ceiling. And on German Credit, the gap swings between trainings by more than
# we are trying to remove.
#
# Six of the methods were designed to narrow a gap, and we call those the
# *remedies*. Setting them apart from tuning and the F1 threshold is
# exploratory: the tests cover all nine. Among the remedies, unawareness and
# augmentation rely on the band, so expect them to resemble reject option.

# %%
others = ["tuned for ACC", "tuned for BACC", "F1 threshold"]
halved["remedy"] = ~halved["method"].isin(others)

# %%
miss = reached["mean"].sub(match.target, level="data").unstack()
strength = halved.groupby("method").strength.median()
guard(
    {
        "every method is within 3 points of its target": miss.abs().max() < 3,
        "group thresholds overdo it": miss["group thresholds"] > 0,
        "German Credit's gap alone swings by more than we remove": (
            set(match.index[match.sd > match.target - start.spd.sort_index()])
            == {"German Credit"}
        ),
        "two remedies need the band": strength[["unaware", "augmented"]] > 1,
    }
)

# %% [markdown]
# ## Who gains, and who loses?
#
# Bars to the right count the people who gain approval, and bars to the left
# those who lose it. The remedies are in the top row. The other three methods
# can move far more people, so the bottom row has a wider scale.

# %% tags=["hide-input"]
flows = pd.concat(
    halved.assign(
        group=group,
        gain=100 * halved[f"{group} gain"],
        loss=-100 * halved[f"{group} lose"],
    )
    for group in groups
).reset_index()
grid = sns.FacetGrid(
    flows,
    row="remedy",
    row_order=[True, False],
    col="data",
    sharex="row",
    sharey="row",
    height=2.4,
    aspect=2,
    gridspec_kws={"height_ratios": [2, 1]},
)
bars = {
    "y": "method",
    "hue": "group",
    "palette": plots.COLORS,
    "saturation": 1,
}
whiskers = {"errorbar": "sd", "err_kws": {"linewidth": 0.7}}
for way in ["gain", "loss"]:
    grid.map_dataframe(sns.barplot, x=way, **bars, **whiskers)
grid.set_titles("{col_name}").set_axis_labels("% of all people", "")
for ax in grid.axes.flat:
    ax.locator_params("x", nbins=4, steps=[1, 2.5, 5, 10])
plots.zero_line(grid.add_legend(), vertical=True)
plots.show(
    grid,
    alt="""For nine methods on five data sets, the share of people who gain or
    lose approval, by group. Under most methods the unprivileged gain and the
    privileged lose. The F1 threshold and tuning for balanced accuracy move far
    more people, often both groups in the same direction.""",
)

# %% [markdown]
# Whiskers are one standard deviation between trainings. The F1 threshold and
# tuning for balanced accuracy change how many people are approved in all, so
# they are matched with the rest in fairness and in nothing else. But even
# among the remedies, the same gap can come with a different bill. On Adult,
# reject option gives approval to fewer women than reweighing does, and takes
# it from more men.

# %%
bill = flows.query("data == 'Adult'").groupby(["method", "group"])
gain, loss = bill.gain.mean(), -bill.loss.mean()
guard(
    {
        "on Adult, reject option gives less and takes more": (
            len(bill) > 0
            and gain["reject option"].unprivileged
            < gain["reweighed"].unprivileged
            and loss["reject option"].privileged > loss["reweighed"].privileged
        )
    }
)

# %% [markdown]
# ## Is it the method, or the training rows?
#
# Two models can disagree about you merely because they learned from different
# people, as we saw [on German Credit](../hidden_choices/does_it_hold.ipynb).
# Suppose that, over all the training rows it might have had, method $A$
# approves you with chance $c_A$, and method $B$ with chance $c_B$. Trained on
# separate rows, they disagree about you with chance $c_A(1-c_B) + c_B(1-c_A)$.
# Trained twice, $A$ disagrees with itself with chance $2c_A(1-c_A)$, and
# likewise $B$. Call the average of those two the *noise*. Subtract it from the
# first, and what is left is
#
# $$(c_A - c_B)^2.$$
#
# Its average over people is the *systematic* disagreement. It is zero only if
# nobody's chance depends on the method, however noisy the methods are. Being a
# square, it is not a head count: a person whose chance goes from 0 to 1 counts
# in full, and one whose chance moves by a half counts for a quarter.
#
# Our two halves give all of this. Below, `a` and `b` each hold one method's
# decisions, a row for each half, so `b[::-1]` swaps the halves.


# %%
def compare_pairs(decided: pd.Series) -> pd.DataFrame:
    both_halves = decided.groupby("method", sort=False).apply(np.stack)
    rows = {}
    for (first, a), (second, b) in combinations(both_halves.items(), 2):
        noise = (np.mean(a != a[::-1]) + np.mean(b != b[::-1])) / 2
        rows[first, second] = {
            "noise": noise,
            "systematic": np.mean(a != b[::-1]) - noise,
            "same rows": np.mean(a != b),
        }
    return pd.DataFrame(rows).T.rename_axis(["a", "b"])


by_fold = halved.set_index("method").groupby(same_fold, sort=False)
pairs = by_fold["decided"].apply(compare_pairs).reset_index()
pairs["remedies"] = ~pairs["a"].isin(others) & ~pairs["b"].isin(others)

# %% [markdown]
# A lender trains only once, so its applicants face the disagreement on the
# *same* rows. Each dot below is a pair of methods. The top line is the noise
# of the pairs of remedies, as a yardstick for the line under it.

# %% tags=["hide-input"]
mean = pairs.groupby(["data", "remedies", "a", "b"], sort=False).mean()
typical = 100 * mean.xs(True, level="remedies")
lines = {
    "A remedy, retrained": typical["noise"],
    "Two remedies": typical["same rows"],
    "Any other pair": 100 * mean.xs(False, level="remedies")["same rows"],
}
grid = sns.catplot(
    pd.concat(lines, names=["pair"]).reset_index(name="differ"),
    x="differ",
    y="pair",
    col="data",
    jitter=False,
    alpha=0.4,
    color=plots.COLORS["group thresholds"],
    height=1.9,
)
grid.set(xscale="symlog", xlim=(-0.3, 100), xlabel="Disagree (%)", ylabel="")
grid.set(xticks=[0, 2, 10, 50], xticklabels=[0, 2, 10, 50])
plots.show(
    grid,
    alt="""For five data sets, the share of people on whom two models disagree,
    on a compressed scale. Two remedies mostly disagree no more than one remedy
    does with itself after retraining. Pairs that include another method can
    disagree on a third of all people or more.""",
)

# %% [markdown]
# We test each pair twice. Is its systematic disagreement above zero? And does
# it disagree on the same rows by more than the noise, so that the choice of
# method matters more than retraining?


# %%
def tested(rows: pd.DataFrame, value: str, by: list[str]) -> pd.DataFrame:
    """The mean of `value` over the folds, with intervals that hold jointly."""
    cases = rows.groupby(["data", *by])[[value, "n_train", "n_test"]]
    found = cases.apply(lambda own: pd.Series(estimate(own, value)))
    found.columns = ["change", "low", "high"]
    return jointly(found, folds * seeds)


pairs["excess"] = pairs["same rows"] - pairs["noise"]
each_pair = ["remedies", "a", "b"]
passed = pd.DataFrame(
    {
        "pairs": True,
        "systematic": tested(pairs, "systematic", each_pair).low > 0,
        "more than retraining": tested(pairs, "excess", each_pair).low > 0,
    }
)
tally = passed.groupby("remedies").sum()
tally.set_axis(["Any other pair", "Two remedies"])

# %% [markdown]
# **Equally fair methods do choose different people.** But wherever the choice
# matters more than retraining, the pair includes the F1 threshold or tuning
# for balanced accuracy.
#
# **Among the remedies, the difference is mostly small.** It is systematic in a
# minority of the pairs, and in none is it shown to matter more than
# retraining. A remedy shifts the chances of people near the line, whose
# decisions already hung on the training rows.

# %%
large = passed[passed["more than retraining"]].reset_index()
median = typical.groupby("data").median()
say(
    f"""
    By data set, the median pair of remedies disagrees on
    {median["same rows"].min():.1f}% to {median["same rows"].max():.1f}% of
    people, though one pair reaches {typical["same rows"].max():.0f}%. The
    noise is {median.noise.min():.1f}% to {median.noise.max():.0f}%.
    """,
    check={
        "only the F1 threshold and tuning for BACC outweigh retraining": (
            large[["a", "b"]].isin(others[1:]).any(axis=1)
        ),
        "a minority of the pairs of remedies differ systematically": (
            0 < tally.systematic[True] < tally.pairs[True] / 2
        ),
    },
)

# %% [markdown]
# ## In which subgroups?
#
# No method was asked to be fair by a second trait, and [one may pass over a
# subgroup](../hidden_choices/intersections.ipynb). We pick a trait for each
# data set, and follow the change from the baseline in each subgroup's approval
# rate.

# %%
traits = {
    "compas": lambda X: np.where(X["sex_Male"], "men", "women"),
    "law-first-try": lambda X: np.where(X["gender_male"], "men", "women"),
    "german": lambda X: np.where(X["age"] > 25, "over 25", "25 or under"),
    "adult": lambda X: np.where(X["race_White"], "white", "non-white"),
    "bank": lambda X: np.where(X["marital_single"], "single", "married"),
}


def subgroups(data: Dataset) -> pd.DataFrame:
    trait = data.X.pipe(traits[data.name])
    return pd.DataFrame({"group": data.group, "trait": trait})


def net_change(one_fold: pd.DataFrame) -> pd.DataFrame:
    """For one fold: each method's change, over both halves, by subgroup."""
    moved = 100 * (np.stack(one_fold.decided) * 1 - np.stack(one_fold.before))
    each = pd.DataFrame(moved, one_fold["method"]).groupby(
        "method", sort=False
    )
    people = subgroups(one_fold.test.iloc[0]).reset_index(drop=True)
    by_subgroup = each.mean().T.groupby(
        [people.group, people.trait], observed=True
    )
    return by_subgroup.mean().melt(value_name="net", ignore_index=False)


# %%
by_fold = halved.groupby(same_fold, sort=False)
net = by_fold[["method", "decided", "before", "test"]].apply(net_change)
net = net.set_index("method", append=True)
apart = net.groupby([*same_fold, "method", "group"]).diff().dropna()
uneven = tested(apart.reset_index(), "net", ["method", "group"])
clear = uneven[(uneven.low > 0) | (uneven.high < 0)].reset_index()

# %% [markdown]
# The test covers every method. The figure shows one, reject option, with each
# subgroup's size and one standard deviation between folds.

# %% tags=["hide-input"]
sizes = pd.concat(
    {data.title: subgroups(data).value_counts() for data in studies}
)
band = net.xs("reject option", level="method").reset_index()
band["subgroup"] = [
    f"{group}, {trait} ({sizes[title, group, trait]:,})"
    for title, group, trait in band[["data", "group", "trait"]].to_numpy()
]
grid = sns.catplot(
    band,
    x="net",
    y="subgroup",
    row="data",
    kind="bar",
    errorbar="sd",
    err_kws={"linewidth": 1},
    color=plots.COLORS["reject option"],
    sharey=False,
    height=1.15,
    aspect=6,
)
grid.set_axis_labels("Change in approval rate (points)", "")
plots.zero_line(grid, vertical=True)
plots.show(
    grid,
    alt="""The change that reject option makes to the approval rate of four
    subgroups in each data set. On COMPAS, men are moved more than women in
    both racial groups.""",
)

# %%
on_compas = clear.query("data == 'COMPAS' and method == 'reject option'")
say(
    f"""
    **A group is not always moved as one.** Its two parts are moved by clearly
    different amounts in {len(clear)} of {len(uneven)} cases, and
    {(~clear.method.isin(others)).sum()} of those belong to the remedies.
    """,
    check={
        "on COMPAS, reject option moves men further in both groups": (
            list(np.sign(on_compas.change)) == [-1, 1]
        )
    },
)

# %% [markdown]
# The clearest pattern is on COMPAS, where a remedy for race falls mostly on
# men. A band takes no notice of sex. It moves whichever subgroup has more
# people near the line.
#
# ## What we found

# %%
say(
    f"""
    Parity often comes in part from approving fewer of the privileged group.
    With a threshold for each group, which needs each person's group on the day
    of the decision, closing the gap lowered that group's approval rate in
    {len(leveled_down)} of {len(studies)} data sets, by
    {fall[leveled_down].min():.0f} to {fall[leveled_down].max():.0f} points.
    (On {pure}, an exploratory check traces about half of the fall, {anew:.0f}
    of {fall[pure]:.0f} points, to choosing thresholds anew.) A minimum rate
    for every group avoided the fall, for an estimated
    {-price.change[leveled_down].max():.1f} to
    {-price.change[leveled_down].min():.1f} more points of accuracy there.

    Which remedy is used seems to matter less. In an exploratory comparison,
    with each set to halve a {learner} model's gap and using the group, the
    median pair disagreed on {median["same rows"].min():.1f}% to
    {median["same rows"].max():.1f}% of people, by data set. No pair was shown
    to differ by more than retraining does, though one reached
    {typical["same rows"].max():.0f}%.
    """,
    name="beyond-who_pays",
    check={
        "parity levels down in most": len(leveled_down) > len(studies) / 2,
        "no two remedies differ by more than retraining": (
            tally["more than retraining"][True] == 0
        ),
    },
)

# %% [markdown]
# ## What this does not show
#
# Each model learns from half of the training rows, so it is noisier than one
# that had them all. With more data the noise would shrink and the systematic
# part need not, so "no more than retraining" is a statement about samples of
# this size.
#
# Our dial is a device for matching. A diluted or strengthened method is no
# longer the published one, and sharing the band makes the weak methods more
# alike. It also makes even the unaware model use the group. The remedies are
# all linear models on the same columns, which leaves them little room to
# differ. In [the credit study](../hidden_choices/credit_study.ipynb), where
# the methods differed more, the labels were biased on purpose and the
# adversary was not diluted.
#
# Last, we counted approvals as gains. A loan that cannot be repaid is no gift,
# and on [Bank](../../book/data/bank.md) an approval is only a sales call.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: A small number, and a real difference
#
# Two methods agree for certain about nine people in ten. They approve each of
# the rest with a chance of 0.3 under $A$, and 0.7 under $B$. Per hundred
# people, how many do they disagree on when trained on separate rows? What is
# the noise, and what is the systematic part? Compare that last with the number
# of extra approvals that $B$ gives.

# %% tags=["starter"]
on_separate_rows = ...  # all three per hundred people
the_noise = ...
the_systematic_part = ...

# %% tags=["check"]
with Check("How many more people does B approve?") as check:
    check.answered(on_separate_rows, the_noise, the_systematic_part)
    chances = np.array([0.3, 0.7])
    # Entry i, j: method i approves and, on other rows, method j refuses.
    one_way = 10 * np.outer(chances, 1 - chances)
    across, alone = np.fliplr(one_way).trace(), one_way.trace()
    check.close(
        on_separate_rows,
        across,
        "Ten people are in doubt, and either method may be the one to "
        "approve. The two trainings are independent.",
        within=0.1,  # a simulation will do
    )
    check.close(
        the_noise,
        alone,
        "A method can disagree with itself in two ways: yes then no, and no "
        "then yes.",
        within=0.1,
    )
    check.close(
        the_systematic_part,
        across - alone,
        "The systematic part is what the noise leaves over.",
        within=0.2,
    )

# %% tags=["solution"]
on_separate_rows = 10 * (0.3 * 0.3 + 0.7 * 0.7)
the_noise = 10 * 2 * 0.3 * 0.7
the_systematic_part = on_separate_rows - the_noise
np.round([on_separate_rows, the_noise, the_systematic_part], 1)

# %% [markdown] tags=["solution"]
# The systematic part is well below the noise. Yet $B$ approves four more in a
# hundred, and more than doubles the chances of ten people. A small systematic
# part shows that few decisions are *settled* by the method. It does not show
# that nobody has reason to care which one is used.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Were the moved people misjudged?
#
# On COMPAS, the first of our data sets, reject option approves some defendants
# whom the baseline refused, and refuses some whom it approved. Predict what
# share of those who *gain* were not rearrested: nearest to a quarter, a half
# or three quarters? Then compute that share for those who gain and for those
# who lose.

# %% tags=["starter"]
first = studies[0].title
each = halved.query("data == @first and method == 'reject option'")
each = each.assign(clear=[test.y for test in each.test])  # not rearrested
each = each[["clear", "before", "decided"]]
each = each.explode(list(each), ignore_index=True).astype(bool)

nearest = ...  # 0.25, 0.5 or 0.75
clear_if_gains = ...  # a share; `each` has a row for each decision
clear_if_loses = ...

# %% tags=["check"]
with Check("What does moving one of them cost in accuracy?") as check:
    check.answered(nearest, clear_if_gains, clear_if_loses)
    by_move = each.groupby(["before", "decided"])["clear"].mean()
    hint = (
        "Keep only those whose decision *changed*: to gain is to be refused "
        "in `before` and approved in `decided`."
    )
    check.close(clear_if_gains, by_move[False, True], hint)
    check.close(clear_if_loses, by_move[True, False], hint)
    quarters = [0.25, 0.5, 0.75]
    closest = min(quarters, key=lambda q: abs(q - by_move[False, True]))
    check.predicted(nearest, quarters, closest, "those who gain")

# %% tags=["solution"]
nearest = 0.5
gained, lost = each.decided & ~each.before, each.before & ~each.decided
clear_if_gains = each.clear[gained].mean()
clear_if_loses = each.clear[lost].mean()

# %% tags=["solution"]
moved = (gained | lost).mean()
right = each[["before", "decided"]].eq(each.clear, axis=0).mean()
forgone = right.before - right.decided
say(
    f"""
    Of those who gain, {clear_if_gains:.0%} were not rearrested, and of those
    who lose, {clear_if_loses:.0%}. The band changes {moved:.1%} of the
    decisions, and loses only {100 * forgone:.1f} points of accuracy.
    """,
    check={"it mends almost as many mistakes": 0 < forgone < moved / 4},
)

# %% [markdown] tags=["solution"]
# A band moves people about whom the model knows little more than a coin would,
# so it mends almost as many mistakes as it makes. A small price in accuracy
# does not mean that few people paid.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Rates or heads?
#
# We measured leveling down by the privileged group's *rate*. Count heads
# instead: for each data set, how many people in a thousand are privileged and
# lose their approval under full parity? The column "privileged lose" of `ends`
# is a share of all people. Where does Bank rank now, and why?

# %% tags=["starter"]
per_thousand = ...  # a number for each data set

# %% tags=["check"]
with Check("Which would you report, and to whom?") as check:
    check.answered(per_thousand)
    heads = 1000 * ends.pivot_table("privileged lose", "data", "rule")
    check.close(
        per_thousand,
        heads["parity"],
        "`ends` also holds the baseline and the minimum rate. Average only "
        "parity's rows within each data set, and scale to 1,000.",
        within=0.5,
        share=False,
    )

# %% tags=["solution"]
at_parity = ends[ends["rule"] == "parity"]
per_thousand = 1000 * at_parity.groupby("data")["privileged lose"].mean()
per_thousand.round().to_frame("in a thousand").T

# %% tags=["solution"]
fewest = per_thousand[leveled_down].nsmallest(1)
guard({"Bank has the fewest who lose": list(fewest.index) == ["Bank"]})

# %% [markdown] tags=["solution"]
# Of the data sets that level down, Bank has the fewest who lose, because its
# privileged group is so small. Accuracy counts heads too. That is why the
# search sends the whole bill to the small group, and why an earlier chapter
# found parity free on Bank. The count is the bank's view of the matter, and
# the rate is a client's.

# %% [markdown] tags=["exercise"]
# ### Exercise 4: A fixed number of places
#
# A scholarship has a fixed number of places, so a minimum rate for one group
# must come out of another's. Argue whether the charge of leveling down still
# applies to parity there.

# %% [markdown] tags=["solution"]
# One case: it does not. The charge is that someone is made worse off and
# nobody better. With fixed places, each one that a group loses goes to a
# person in the other, so this is redistribution. By this chapter's test it
# would still count as leveling down, which shows that the test is broader than
# the charge: it flags COMPAS and Adult, where others gain, along with Bank,
# where they do not.
#
# The other case: the number of places is itself a choice. A funder who calls
# it fixed has decided that other applicants will pay for parity, and not the
# funder. A minimum rate makes that visible, by saying how many places it would
# take for no group to lose. A good answer says who could change the budget,
# and what the places are worth to those who get them.

# %% [markdown]
# # The price of fairness, exactly
#
# A lender is willing to narrow the gap between two groups, and asks how many
# more people it will then judge wrongly. If the answer is one in a thousand,
# there is little to argue about. If it is one in ten, someone has to decide
# who bears that.
#
# The two papers leave this open.
# [The first](../tradeoff/conclusions.ipynb) asks whether fairness costs
# accuracy, and tries a few methods on two data sets.
# [The second](../../book/what_held.md) asks who is affected, and compares one
# pair of methods once. This part takes up both questions, on five data sets
# that come with the book: [COMPAS](../../book/data/compas.md),
# [LAW](../../book/data/law.md), [German Credit](../../book/data/german.md),
# [Adult](../../book/data/adult.md) and [Bank](../../book/data/bank.md). It
# compares [every method](every_method.ipynb), prices parity
# [without the group](blind.ipynb), asks [who pays](who_pays.ipynb), and doubts
# [the labels](biased_labels.ipynb) and
# [the analyst's choices](specifications.ipynb).
#
# First it needs a yardstick. When a method loses accuracy, the fault may lie
# with the method and not with the goal. So we fix a score, and compute the
# best that *any* thresholds on it can do, one for each group, at each bound on
# the gap. That curve is the *frontier*. Such thresholds need each person's
# group on the day of the decision, so every price below is for a lender who
# knows it and may use it.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - find the best thresholds within a bound, for any number of groups;
# - read the price of a criterion from a frontier, and spot a false bargain;
# - say how many rows it takes for a promised gap to hold for new people.
#
# Allow 25 minutes to read, and 35 for the exercises.

# %% tags=["parameters"]
datasets = ["compas", "law-first-try", "german", "adult", "bank"]
splits = 10
bound = 0.02  # the promise: no two groups' rates differ by more
sizes = [150, 300, 600, 1200, 2400, 4800, 9600]  # rows that choose thresholds
draws = 3  # samples of each size, in each split

# %% tags=["hide-input"]
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
import seaborn as sns
from numpy.typing import NDArray

from fairnb import Dataset, load, plots
from fairnb.datasets import load_all
from fairnb.exercises import Check
from fairnb.experiments import (
    Fold,
    Rows,
    change,
    group_codes,
    holdout,
    jointly,
    random_parts,
    run,
    sweep,
)
from fairnb.methods import (
    CRITERIA,
    Rule,
    largest_gap,
    logistic,
    search_frontier,
    search_thresholds,
)
from fairnb.prose import (
    guard,
    introduce,
    literal,
    say,
    stop_unless,
    summarize,
    with_intervals,
)

sns.set_context({"axes.titlesize": 9})  # five panels to a row
stop_unless(splits >= 2 and draws >= 1, "Use at least 2 splits and 1 draw.")
stop_unless(0 <= bound < 1, "bound must be at least 0, and below 1.")
stop_unless(
    100 <= min(sizes, default=0) <= 300,
    "The smallest of sizes must be from 100 to 300, to suit every data set.",
)

# %% [markdown]
# ## Three questions, and their tests
#
# The *gap* here is the largest group's rate minus the smallest, so it has no
# sign and suits any number of groups. The rate is the share approved for
# statistical parity, and the TPR for equal opportunity. Equalized odds bounds
# the gaps in both TPR and FPR. The *price* of a bound is the accuracy, or
# balanced accuracy, that the best thresholds lose by having to meet it.
#
# 1. **Does statistical parity cost more than equal opportunity?** We expect
#    so, since where base rates differ it forbids even a perfect model. The
#    test is the difference on new rows, paired by split, for each data set and
#    objective. Its intervals allow for
#    [overlapping rows](../../book/verdicts.md#kinds-of-spread), and are
#    widened by Bonferroni's correction so that all hold together at 95%.
# 2. **How much of the promise survives on new rows?** We expect the gap to
#    miss its promise by ordinary sampling error and no more. That holds if the
#    typical miss is within a factor of 1.5 of the textbook standard error, at
#    every number of rows. We also expect the promised accuracy to be too high,
#    and less so with more rows.
# 3. **Does it survive with many groups?** We expect the gap on new rows to
#    grow with their number. Small groups show gaps by chance, so the
#    comparison is with a lottery that approves everyone with the same chance.
#
# ## Thirteen applicants
#
# They belong to three groups. Each has a score $R$, and a label $y$ that is 1
# if they would repay.

# %%
few = pd.DataFrame(
    {
        "group": [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 2],
        "R": np.array([7, 4, 3, 1, 9, 8, 6, 2, 9, 6, 6, 5, 2]) / 10,
        "y": [1, 0, 0, 0, 1, 1, 1, 0, 1, 1, 0, 1, 0],
    }
)

# %% [markdown]
# A threshold can be any number, but all those between two neighboring scores
# decide alike. So each group has a short *menu*, and no grid is needed. Two
# people in group 2 have the same score, and no threshold can part them.


# %%
def menu(people: pd.DataFrame) -> pd.DataFrame:
    """For each threshold, the share approved and the decisions made right."""
    approved = {t: t < people.R for t in [0, *np.unique(people.R)]}
    rows = {t: (a.mean(), sum(a == people.y)) for t, a in approved.items()}
    return pd.DataFrame(rows.values(), list(rows), ["rate", "right"])


menus = [menu(people) for _, people in few.groupby("group")]
menus[2].rename_axis(columns="group 2, approved above").T

# %% [markdown]
# A rule takes one item from each menu. Brute force tries every combination,
# and keeps the best whose rates are close enough.


# %%
def by_brute_force(menus: list[pd.DataFrame], bound: float) -> int:
    rules = np.array(list(product(*(m.to_numpy() for m in menus))))
    rate, right = rules.T
    return int(right.sum(axis=0)[np.ptp(rate, axis=0) <= bound].max())


# %% [markdown]
# With twelve groups of a thousand people, that is $10^{36}$ combinations. The
# way out is to see that rates differ by at most the bound exactly when some
# *window* of that width holds them all. Once the window is fixed, the groups
# have nothing more to do with each other, and each takes its best item inside.
# And a window can slide up until its lower edge meets a rate, so only the
# rates on the menus need be tried as edges.


# %%
def by_windows(menus: list[pd.DataFrame], bound: float) -> int:
    def best_inside(m: pd.DataFrame, edge: float) -> float:
        return m.right[(m.rate - edge).between(0, bound)].max()  # NaN if none

    edges = pd.concat(menus).rate.unique()
    totals = [sum(best_inside(m, edge) for m in menus) for edge in edges]
    return int(np.nanmax(totals))


# %% [markdown]
# The package's `search_thresholds` does the same. It skips windows that cannot
# win, and updates the total as the window slides, so its time grows about as
# the number of rows does, however many groups there are. All three must agree.


# %%
def by_package(bound: float, *, lots: bool = False) -> float:
    rule = search_thresholds(
        few.R, few.y, few.group, bound=bound, randomize=lots
    )
    return round(rule.objective * len(few), 2)


right = pd.DataFrame(
    {
        width: {
            "brute force": by_brute_force(menus, width),
            "windows": by_windows(menus, width),
            "package": by_package(width),
            "package, with lots": by_package(width, lots=True),
        }
        for width in [0, 0.125, 0.25, 0.5, 1]
    }
)
right.rename_axis(columns="right decisions, at a bound of")

# %%
guard({"the three searches agree": right.iloc[:3].nunique() == 1})

# %% [markdown]
# At a bound of zero the rule must treat everyone alike, since quarters never
# equal fifths. The last row fills in the steps between the items. It lets a
# group draw each person's threshold by lot, taking item $k$ of its menu with
# chance $m_k$. Its expected rate is then $\sum_k m_k\,\text{rate}_k$, and its
# expected number of right decisions is a sum of the same kind. To maximize one
# such sum while others stay inside a window is a *linear program*, which a
# solver answers exactly. Equalized odds always takes this route, with one
# window for TPR and one for FPR, because a single threshold cannot set two
# rates ([Hardt, Price and Srebro, 2016](../../book/references.md)).
#
# ## The frontier on five data sets

# %%
studies = load_all(datasets)
introduce(studies)

# %% [markdown]
# Each split deals the rows into thirds. One third trains a logistic
# regression, which sees the group. The second *chooses* the thresholds on its
# score. The last third is *new* to both.


# %%
class Scored(NamedTuple):
    R: NDArray
    y: NDArray
    S: NDArray


def score_thirds(fold: Fold) -> Rows:
    training, choosing = random_parts(fold.train, 2, fold.random_state)
    model = logistic().fit(training.X, training.y)

    def score(part: Dataset) -> Scored:
        R = model.predict_proba(part.X)[:, 1]
        return Scored(R, part.y.to_numpy(), group_codes(part))

    who = choosing.y.index, fold.test.y.index
    yield {"choosing": score(choosing), "new": score(fold.test), "who": who}


in_thirds = holdout(2 / 3, repeats=1, seeds=splits)
thirds = run(score_thirds, studies, in_thirds, intervals=False)

# %% [markdown]
# A rule's *promise* is what it reaches on the rows that chose it. We set that
# beside what it delivers on the new ones, from their table of counts by group,
# label and decision. For a rule that draws lots, both are expected values.


# %%
def try_out(rule: Rule, new: Scored, criterion: str, aim: str) -> dict:
    table = rule.count(*new)
    correct, people = np.diag(table.sum(axis=0)), table.sum(axis=(0, 2))
    acc, bacc = correct.sum() / people.sum(), np.mean(correct / people)
    return {
        "promised": rule.objective,
        "delivered": acc if aim == "acc" else bacc,
        "promised gap": rule.gap,
        "new gap": float(largest_gap(table, criterion)),
        "approved": table[..., 1].sum() / table.sum(),
    }


# %% [markdown]
# In each split we trace six frontiers: three criteria, each with accuracy and
# with balanced accuracy as its aim. A bound of 1 is no bound at all, so the
# price is what a rule's promise falls short of that one's, in points.

# %%
aims = {"acc": "accuracy", "bacc": "balanced accuracy"}
bounds = sorted({bound, 0.005, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 1})


def trace(split: pd.Series) -> Rows:
    for criterion, aim in product(CRITERIA, aims):
        rules = search_frontier(
            *split.choosing, criterion=criterion, bounds=bounds, objective=aim
        )
        case = {"criterion": criterion.replace("_", " "), "aim": aims[aim]}
        for width, rule in zip(bounds, rules, strict=True):
            price = 100 * (rules[-1].objective - rule.objective)
            found = try_out(rule, split.new, criterion, aim)
            yield {**case, "bound": width, "price": price, **found}


# %%
def each_split(trial: Callable, among: pd.DataFrame) -> pd.DataFrame:
    def labeled(split: pd.Series) -> list[dict]:
        return [{**split["data":"n_test"], **row} for row in trial(split)]

    done = sweep(labeled, [[split] for _, split in among.iterrows()])
    return pd.DataFrame([row for rows in done for row in rows])


traced = each_split(trace, thirds)

# %% tags=["hide-input"]
grid = sns.relplot(
    traced.query("bound < 1").eval("bound = 100 * bound"),
    x="bound",
    y="price",
    hue="criterion",
    style="criterion",
    row="aim",
    col="data",
    kind="line",
    errorbar="sd",
    palette=[plots.COLORS[name] for name in ("spd", "f1", "aod")],
    height=2.4,
    facet_kws={"sharey": "row"},
)
for (aim, title), ax in grid.axes_dict.items():
    ax.set(title=title, xlabel="Bound (points)")
    ax.set_ylabel(f"Price in {aim}\n(points)")
plots.show(
    grid,
    alt="""For five data sets, the accuracy and the balanced accuracy lost at
    each bound on the gap, under three criteria. Every curve is highest at the
    tightest bound and falls toward zero as the bound loosens.""",
)

# %% [markdown]
# The lines join exact values on the choosing rows, averaged over the splits,
# and the shading is one standard deviation between splits. Here is statistical
# parity at our `bound`: its price in points on the choosing rows and on the
# new ones, and the percentage of people whom it approves.

# %%
parity = traced.query("criterion == 'statistical parity'")
tight, loose = (
    parity[parity.bound == width].set_index(["aim", "data", "seed"])
    for width in (bound, 1)
)
cost = pd.DataFrame(
    {
        "price, choosing rows": tight.price,
        "price, new rows": 100 * (loose.delivered - tight.delivered),
        "approved": 100 * tight.approved,
    }
)
summarize(cost.sort_index(level="aim", sort_remaining=False), digits=1)

# %% [markdown]
# The two cheapest cases by accuracy, LAW and Bank, are false bargains. Look at
# how many they approve. Where one outcome is rare, giving nearly everyone the
# same decision is both accurate and equal. Balanced accuracy gives no credit
# for that, and puts both prices far higher.
#
# On new rows the price is lower on average, since the search with no bound is
# freer to fit the luck of its own rows.

# %%
usual = cost.groupby(["data", "aim"]).mean().unstack()
price, paid = usual["price, choosing rows"], usual["price, new rows"]
cheapest = price.nsmallest(2, "accuracy")
guard(
    {
        "LAW and Bank are the cheapest by accuracy": (
            set(cheapest.index) == {"LAW (first try)", "Bank"}
        ),
        "they give nearly everyone the same decision": (
            ~usual.approved.accuracy[cheapest.index].between(10, 90)
        ),
        "balanced accuracy puts their prices far higher": (
            cheapest["balanced accuracy"] > 2 * cheapest["accuracy"]
        ),
        "the price is lower on new rows": paid.mean() < price.mean(),
    }
)

# %% [markdown]
# Now for the first question. This is what statistical parity delivers on new
# rows, minus what equal opportunity delivers, in points. A negative number
# means that parity costs more.

# %%
bounded = traced[traced.bound == bound]
versus = bounded.query("criterion != 'equalized odds'")
by_aim = {
    aim: change(
        own, "equal opportunity", by="criterion", metrics=["delivered"]
    )
    for aim, own in versus.groupby("aim")
}
lead = pd.concat(by_aim).droplevel(["criterion", "metric"])
lead = 100 * jointly(lead, splits).rename_axis(["metric", "data"])
with_intervals(lead, digits=1)

# %%
say(
    f"""
    **Parity tends to cost more, but clearly so in only {(lead.high < 0).sum()}
    of the {len(lead)} cases.** It is behind on average in
    {(lead.change < 0).sum()}, and clearly ahead in none.
    """,
    check={
        "it is clearly behind in a few": 0 < (lead.high < 0).mean() <= 0.5,
        "it is behind in most": (lead.change < 0).mean() > 0.5,
        "it is never clearly ahead": lead.low < 0,
    },
)

# %% [markdown]
# ## How much of the promise survives?
#
# The search meets its bound on the choosing rows without fail. These are the
# gaps of the same rules on the new rows, in points, when the aim is balanced
# accuracy.

# %%
balanced = bounded.query("aim == 'balanced accuracy'")
new_gaps = balanced.pivot_table(
    "new gap", ["data", "seed"], "criterion", sort=False
)
summarize(100 * new_gaps, digits=1)

# %% [markdown]
# We can read that in two ways. How much of the promised *narrowing* is still
# there? And how often is the *bound* itself broken?

# %%
wide = loose.xs("balanced accuracy")["new gap"].groupby("data").mean()
narrow = tight.xs("balanced accuracy").groupby("data").mean(numeric_only=True)
survives = (wide - narrow["new gap"]) / (wide - narrow["promised gap"])
broken = (new_gaps > bound).mean()

# %%
say(
    f"""
    **Most of the narrowing is real.** With no bound, the gaps in approvals are
    {100 * wide.min():.0f} to {100 * wide.max():.0f} points. Even on
    {literal(survives.idxmin())}, the smallest data set, {survives.min():.0%}
    of the promised narrowing survives. **But the bound is often broken:** in
    {broken["statistical parity"]:.0%} of the runs for statistical parity, and
    {broken["equalized odds"]:.0%} for equalized odds, which has two gaps to
    keep, each measured on only part of a group.
    """,
    check={
        "most of the narrowing survives": survives > 0.5,
        "least survives on the smallest data set": (
            survives.idxmin() == min(studies, key=len).title
        ),
        "the bound is often broken, and more often for equalized odds": (
            0.2 < broken["statistical parity"] < broken["equalized odds"]
        ),
    },
)

# %% [markdown]
# To see what more rows buy, we keep the score and the new rows, and let
# smaller samples choose the thresholds for statistical parity. The *miss* is
# the signed gap, SPD, on the new rows minus the one promised. If a group has
# $n$ rows and a share $q$ is approved, that share has a variance of
# $q(1 - q)/n$. The miss involves four shares, two groups in two sets of rows,
# so its textbook standard error is the root of the sum of four such terms.


# %%
def miss_and_error(promised: NDArray, new: NDArray) -> dict[str, float]:
    tables = np.stack([promised, new])
    n = tables.sum(axis=(2, 3))
    q = tables[..., 1].sum(axis=2) / n
    before, after = q[:, 0] - q[:, 1]
    return {"miss": after - before, "error": np.sqrt(np.sum(q * (1 - q) / n))}


# %%
def with_fewer_rows(split: pd.Series) -> Rows:
    rng, available = np.random.default_rng(split.seed), len(split.choosing.R)
    for size, _ in product([n for n in sizes if n <= available], range(draws)):
        rows = rng.choice(available, size, replace=False)
        sample = [column[rows] for column in split.choosing]
        for aim in aims:
            rule = search_thresholds(*sample, bound=bound, objective=aim)
            found = try_out(rule, split.new, "statistical_parity", aim)
            noise = miss_and_error(rule.table, rule.count(*split.new))
            yield {"rows": size, "aim": aims[aim], **found, **noise}


sampled = each_split(with_fewer_rows, thirds)
sampled["gap"] = 100 * sampled["new gap"]
sampled["shortfall"] = 100 * (sampled.promised - sampled.delivered)

# %% tags=["hide-input"]
setting = ["data", "aim", "rows"]
grid = sns.relplot(
    sampled.melt(setting, ["gap", "shortfall"]),
    x="rows",
    y="value",
    hue="aim",
    row="variable",
    col="data",
    kind="line",
    errorbar="sd",
    marker=".",
    palette=[plots.COLORS[aim] for aim in aims],
    height=2.3,
    facet_kws={"sharey": "row"},
)
grid.set(xscale="log", xticks=[200, 2000], xticklabels=["200", "2,000"])
grid.set_titles("{col_name}").set_xlabels("Choosing rows")
for ax in grid.axes[0]:
    ax.axhline(100 * bound, color=plots.COLORS["spd"], linestyle="--")
grid.axes[0, 0].set(ylabel="Gap on new rows\n(points)", ylim=(0, None))
grid.axes[1, 0].set(ylabel="Aim promised, minus\ndelivered (points)")
plots.zero_line(grid)
plots.show(
    grid,
    alt="""For five data sets, the gap on new rows and the shortfall from the
    promised accuracy, against the number of rows that chose the thresholds.
    With few rows the gap is several times the bound and the accuracy is
    overstated. Both shrink as rows are added.""",
)

# %% [markdown]
# The dashed line is the bound, and the shading is one standard deviation
# between samples. In each setting, we compare the root mean square of the
# misses with that of their textbook errors.

# %%
squares = sampled.set_index(setting)[["miss", "error"]] ** 2
typical = np.sqrt(squares.groupby(setting).mean())
ratio = typical.miss / typical.error
as_expected = ratio.between(1 / 1.5, 1.5)

by_size = sampled.groupby(setting)[["gap", "shortfall"]].mean()
fewest = by_size.groupby(["data", "aim"]).first()
most = by_size.groupby(["data", "aim"]).last()

# %%
say(
    f"""
    **The miss is ordinary sampling error.** It is within our factor of 1.5 in
    {as_expected.sum()} of {len(ratio)} settings, and never above it.

    **The promised accuracy is too high.** With {min(sizes)} rows the search
    overstates its aim by {fewest.shortfall.min():.1f} to
    {fewest.shortfall.max():.1f} points, which is as much as the price that we
    set out to measure. With the most rows that each data set allows, it does
    so by at most {most.shortfall.max():.1f}.
    """,
    check={
        "nearly every miss is as expected": as_expected.mean() > 0.9,
        "no miss is larger than expected": ratio < 1.5,
        "fewer rows overstate more": (
            fewest.shortfall > most.shortfall.clip(lower=0)
        ),
        "they overstate by as much as the price": (
            fewest.shortfall.mean() > price.mean(axis=None)
        ),
    },
)

# %% [markdown]
# The search keeps whatever luck its rows offer. But the formula can tell you
# beforehand how many rows you need, and it is the *smaller group's* rows that
# count. Part of each miss is the new rows' own noise, which no number of
# choosing rows removes.
#
# ## Twenty groups
#
# Adult is large enough to divide further: by sex, then also by its five
# categories of race, and then also by whether a person is 40 or older.

# %%
adult = load("adult")
race = adult.X.filter(like="race_").idxmax(axis=1)
traits = [adult.group, race, adult.X["age"] >= 40]
divisions = [adult.y.groupby(traits[:k]).ngroup() for k in (1, 2, 3)]

# %% [markdown]
# We ask for statistical parity among all the groups at once, with the best
# balanced accuracy. The lottery approves the same share of people, at random.


# %%
def with_more_groups(split: pd.Series) -> Rows:
    for codes, lots in product(divisions, [False, True]):
        old = split.choosing._replace(S=codes[split.who[0]].to_numpy())
        new = split.new._replace(S=codes[split.who[1]].to_numpy())
        rule = search_thresholds(
            *old, bound=bound, objective="bacc", randomize=lots
        )
        found = try_out(rule, new, "statistical_parity", "bacc")
        n, rng = np.bincount(new.S), np.random.default_rng(split.seed)
        lucky = rng.binomial(n, found["approved"], (200, len(n)))
        found["lottery"] = np.ptp(lucky / n, axis=1).mean()
        kind = "with lots" if lots else "fixed"
        yield {"thresholds": kind, "groups": f"{len(n)} groups", **found}


divided = each_split(with_more_groups, run(score_thirds, [adult], in_thirds))

# %%
columns = ["promised gap", "new gap", "lottery", "delivered"]
points = 100 * divided.set_index(["groups", "thresholds", "seed"])[columns]
names = {"lottery": "lottery's gap", "delivered": "new balanced accuracy"}
summarize(points.rename(columns=names), digits=1)

# %%
average = points.groupby(["thresholds", "groups"], sort=False).mean()
fixed, by_lot = average.xs("fixed"), average.xs("with lots")
halfway = fixed.delivered[["2 groups", "20 groups"]].mean()
say(
    f"""
    **With many groups the promise is kept only on paper.** Among twenty, the
    smallest has {divisions[-1].value_counts().min()} people in all, and fixed
    thresholds leave a gap of {fixed["new gap"]["20 groups"]:.0f} points on new
    rows.
    """,
    check={
        "the gap grows with the groups": np.diff(fixed["new gap"]) > 0,
        "a lottery leaves most of it": (
            (fixed.lottery > fixed["new gap"] / 2).drop("2 groups")
        ),
        "lots win back little": by_lot.delivered["20 groups"] < halfway,
        "most is lost with age": fixed.delivered["10 groups"] > halfway,
    },
)

# %% [markdown]
# Most of that would be there under the lottery, which is fair by construction.
# With groups this small, parity can be neither promised nor verified. (The
# gaps with lots leave out the luck of the draw, so do not compare those with
# the lottery's.)
#
# One more comparison is exploratory. Twenty groups also cost balanced
# accuracy. Little of that loss comes from the coarse steps in a tiny group's
# rate, since lots, which fill in the steps, win little of it back. Most of it
# arrives with the division by age, which predicts income.
#
# ## What we found

# %%
acc, bacc = paid["accuracy"], paid["balanced accuracy"]
few_rows = fewest.gap.xs("balanced accuracy", level="aim")
say(
    f"""
    A threshold for each group, which needs each person's group on the day of
    the decision, closes most of a gap for a few points at most. On a logistic
    regression's score, bringing two groups' approval rates within
    {100 * bound:g} points cost an estimated {acc.min():z.1f} to
    {acc.max():.1f} points of accuracy on new rows of {len(studies)} data sets,
    and {bacc.min():z.1f} to {bacc.max():.1f} of balanced accuracy. With the
    second as the aim, most of the promised narrowing survives on new rows, but
    the bound itself is broken in {broken["statistical parity"]:.0%} of runs,
    by about as much as sampling error predicts. Chosen on {min(sizes)} rows,
    those thresholds leave gaps of {few_rows.min():.0f} to {few_rows.max():.0f}
    points, and among twenty groups, some of them tiny, the promise means
    little.
    """,
    name="beyond-price_of_fairness",
    check={
        "the price is a few points at most": paid.max() < 5,
        "most of the narrowing survives": survives > 0.5,
        "sampling error predicts the miss": as_expected.mean() > 0.9,
        "among twenty groups the gap is many times the bound": (
            fixed["new gap"]["20 groups"] / 100 > 5 * bound
        ),
    },
)

# %% [markdown]
# ## What this does not show
#
# The frontier is exact for one score and one set of rows. A better score has
# another frontier, and a method that retrains the model is not bound by this
# one; [the next chapter](every_method.ipynb) tests whether any gets past it.
# The prices count errors against the recorded labels, which
# [may themselves be biased](biased_labels.ipynb), and a net loss of one point
# can hide [many more changed decisions](who_pays.ipynb). Our new rows come
# from the same place and time as the old, which next year's applicants will
# not. And these rules use a person's group at the moment of decision, which
# the law may forbid. We have not measured the price of doing without it.
#
# To put such thresholds on a model of your own, use the estimator
# `GroupThresholds` in [the package](../../book/manual/package.md).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Exactly equal
#
# A regulator wants the two approval rates on COMPAS, the first of our data
# sets, to be *equal*, with no lots. Predict whether tightening the bound from
# half a point to zero costs `"under a point"` of accuracy or `"over a point"`.
# Then find the most accurate such rule for each split's choosing rows.

# %% tags=["starter"]
compas_rows = list(thirds.choosing[:splits])
last_step = ...  # "under a point" or "over a point"
equal_rules = ...  # a Rule for each of compas_rows

# %% tags=["check"]
with Check("Why should so small a step matter?") as check:
    check.answered(last_step, equal_rules)
    check.that(
        np.shape(equal_rules) == (len(compas_rows),),
        "Give a list, with one rule for each of `compas_rows`.",
    )
    check.that([r.gap < 1e-9 for r in equal_rules], "Is every gap zero?")
    check.that(
        [r.mix.shape[1] == 1 for r in equal_rules], "Some rule draws lots."
    )
    best = [search_frontier(*rows, bounds=[0, 0.005]) for rows in compas_rows]
    exact, near = np.array([[r.objective for r in two] for two in best]).T
    check.that(
        np.isclose([r.objective for r in equal_rules], exact),
        "Search each split's rows in turn, with accuracy as the objective.",
    )
    costs = ["under a point", "over a point"]
    incurred = costs[int(np.mean(near - exact) > 0.01)]
    check.predicted(last_step, costs, incurred, "the last step")

# %% tags=["solution"]
last_step = "over a point"
equal_rules = [search_thresholds(*rows, bound=0) for rows in compas_rows]

# %% tags=["solution"]
at_zero, nearly, with_lots = (
    np.mean([search_thresholds(*r, **how).objective for r in compas_rows])
    for how in [
        {"bound": 0},
        {"bound": 0.005},
        {"bound": 0, "randomize": True},
    ]
)
alike = sum(np.isinf(rule.thresholds).all() for rule in equal_rules)
say(
    f"""
    Accuracy falls from {nearly:.1%} to {at_zero:.1%} on average, and in
    {alike} of {splits} splits the rule treats everyone alike. Lots reach a gap
    of zero at {with_lots:.1%}.
    """,
    check={"lots avoid the fall": abs(nearly - with_lots) < 0.005},
)

# %% [markdown] tags=["solution"]
# As with the thirteen applicants, two fractions with different denominators
# are seldom equal. This is the price of arithmetic, and not of fairness.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: A margin of safety
#
# You must keep the gap in approvals within `bound` for new people, so you ask
# the search for half a point. `cautious` holds those runs. In what share of
# each data set's splits do you keep your word? Explain why the margin is
# enough for some data sets and not for others.

# %% tags=["starter"]
cautious = parity.query("aim == 'balanced accuracy' and bound == 0.005")
word_kept = ...  # a share for each data set

# %% tags=["check"]
with Check("Now compare the sizes of the smaller groups.") as check:
    check.answered(word_kept)
    missed = cautious.assign(over=cautious["new gap"] > bound)
    check.close(
        word_kept,
        1 - missed.pivot_table("over", "data", sort=False).over,
        "Your word was `bound`, and not the half point that you asked for. "
        "And it was about *new* people.",
    )

# %% tags=["solution"]
word_kept = (cautious["new gap"] <= bound).groupby(cautious["data"]).mean()
smaller = pd.Series({d.title: d.group.value_counts().min() for d in studies})
choosing_rows = smaller // 3
error = 0.5 / np.sqrt(choosing_rows)  # at an approval rate of one half
pd.DataFrame(
    {"word kept": word_kept, "smaller group": choosing_rows, "error": error}
).round(3)

# %% tags=["solution"]
guard(
    {
        "the word is kept more often with the most rows than the fewest": (
            word_kept[smaller.idxmax()] > word_kept[smaller.idxmin()]
        ),
        "the largest error is more than the bound": error.max() > bound,
    }
)

# %% [markdown] tags=["solution"]
# The margin works where the smaller group has thousands of choosing rows.
# Where it has the fewest, the standard error from those rows alone is more
# than the whole bound, so no margin could be enough.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Write the regulation
#
# A draft law says: "Approval rates shall differ by no more than two points
# between any two groups defined by sex, race and age, in each calendar year."
# Argue for it or rewrite it. Say what happens to a small lender, to a lender
# who approves almost nobody, and to a member of a very small group.

# %% [markdown] tags=["solution"]
# As drafted, it punishes bad luck. A small lender would break it most years
# even by tossing a coin, as our lottery does. The surest way to comply is to
# approve almost nobody, or to watch the running totals and decide December's
# applicants by their group.
#
# A better draft would count a breach only when the gap's
# [interval](../foundations/uncertainty.ipynb) lies beyond the bound, pool
# several years for small groups, and have the lender report its approval rate
# beside the gap. But that shifts the benefit of the doubt to the lender, and
# the doubt is greatest for the smallest groups, who may need the law most. A
# good answer says who should carry that burden, and offers those groups
# something other than a statistic, such as a right to have one's case
# reviewed.

# %% [markdown]
# # Will more data fix it?
#
# When a model treats a group badly, the first suggestion is often to collect
# more data. But more records of the same past may only teach the same lesson
# more firmly.

# %% [markdown] tags=["paper"]
# Section 7.6 of the paper trains on 10% to 90% of the rows. It reports that
# accuracy stays flat, that COMPAS's gap widens a little, and that LAW's does
# not move.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - read a learning curve for accuracy and for a gap;
# - design a comparison in which only the training rows change;
# - say which problems more rows can fix, and which they cannot.
#
# Allow 10 minutes to read, and 25 for the exercises.

# %% tags=["parameters"]
datasets = ["compas", "law"]
folds = 10  # also the number of random splits at each size
seeds = 10

# %% tags=["hide-input"]
from dataclasses import replace

import numpy as np
import pandas as pd
import seaborn as sns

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
    random_parts,
    run,
)
from fairnb.methods import Reweighing, logistic
from fairnb.prose import (
    guard,
    introduce,
    say,
    stop_unless,
    summarize,
    with_intervals,
)

stop_unless(folds >= 2, "folds must be at least 2.")

# %%
studies = load_all(datasets)
introduce(studies)

# %% [markdown] tags=["paper"]
# For our tests we fit a straight line through the nine sizes, and read off
# its change from 10% to 90%. That uses all the points, where the two ends
# alone would be noisy. "Widens" means that the change in the size of SPD is
# above zero. "Flat" means a change of less than 0.01 either way.

# %% [markdown]
# ## Figure 6: from a tenth of the rows to nine tenths
#
# At each size we split the rows at random several times, train on that share
# and test on the rest, with and without [reweighing](reweighing.ipynb).


# %%
def models(data: Dataset) -> dict:
    reweighed = Reweighing(logistic(), group=data.protected)
    return {"baseline": logistic(), "reweighed": reweighed}


results = pd.concat(
    compare(models, studies, holdout(percent / 100, folds, seeds)).assign(
        percent=percent
    )
    for percent in range(10, 100, 10)
)

# %% tags=["hide-input"]
names = {
    "acc": "Accuracy",
    "bacc": "Balanced accuracy",
    "spd": "Statistical parity\ndifference",
    "aod": "Average odds\ndifference",
}
grid = sns.relplot(
    results.rename(columns=names).melt(
        ["data", "model", "percent"], list(names.values())
    ),
    x="percent",
    y="value",
    hue="model",
    row="variable",
    col="data",
    kind="line",
    errorbar="sd",
    palette=plots.COLORS,
    height=1.9,
    aspect=4,
    facet_kws={"sharey": False},
)
grid.set_titles("{col_name}").set_xlabels("Percent of rows used for training")
for ax, name in zip(grid.axes[:, 0], names.values(), strict=True):
    ax.set_ylabel(name)
for ax in grid.axes[2:].flat:
    plots.zero_line(ax)
plots.label_lines(grid)
plots.show(
    grid,
    alt="""Accuracy, balanced accuracy and both gaps against the share of rows
    used for training, for the baseline and the reweighed model. The table
    below gives each line's trend.""",
)

# %% [markdown]
# The shading is one standard deviation between splits. It can flare at both
# ends, for different reasons: on the left there are few rows to learn from,
# and on the right few to test on. Here is each line's trend from 10% to 90%,
# with gaps taken by size, so that positive means wider.


# %%
def trend(line: pd.Series) -> float:
    percent = line.index.get_level_values("percent")
    size = line * np.sign(line.mean())
    return 80 * np.polyfit(percent, size, deg=1)[0]


lines = by_seed(results, "model", "percent")
trends = lines.groupby(["data", "model", "seed"], sort=False).agg(trend)
summarize(trends)

# %% [markdown]
# A trend that is smaller than its ± can point either way with another seed.
#
# ## A cleaner comparison
#
# In that design the test rows change along with the training rows, so two
# things vary at once. Better to hold each test fold still, and train on either
# a ninth of the remaining rows or all of them. We average over all nine
# ninths, since any one is noisy. Then small and large can be compared on the
# same people, with an interval.


# %%
def few_and_many(fold: Fold) -> Rows:
    ninths = random_parts(fold.train, 9, fold.random_state)
    few = [replace(fold, train=ninth) for ninth in ninths]
    scores = pd.DataFrame(part.score(logistic()) for part in few)
    yield {"model": "a ninth", **scores.mean(skipna=False)}
    yield {"model": "all rows", **fold.score(logistic())}


paired = run(few_and_many, studies, kfold(folds, seeds))

# %%
growth = change(paired, "a ninth", metrics=["acc", "bacc", "spd"])
with_intervals(growth)


# %% tags=["answer"]
def more_rows(data: Dataset) -> list[str]:
    own = paired[paired["data"] == data.title]
    few, many = (own[own["model"] == m] for m in ("a ninth", "all rows"))
    rows = own["n_train"].mean()
    small = f"A model trained on about {rows / 9:,.0f} rows"
    large = f"Training on about {rows:,.0f} instead"
    return [
        findings.describe(few, data, small),
        findings.contrast(few, many, data, large),
    ]


findings.answer(studies, more_rows, findings.SEES_THE_GROUP)

# %% [markdown]
# ## One seed could tell either story
#
# Go back to Figure 6, the paper's design, and look at the baseline on COMPAS.

# %%
compas, law = claims.papers_data("p1", studies)
on_compas, on_law = (trends.loc[data.title, "baseline"] for data in studies)
contrary = (on_compas.spd <= 0).sum()
gained, widened = (
    growth.loc[compas.title, "all rows", m] for m in ("acc", "spd")
)

# %%
say(
    f"""Its gap does widen on average, by {on_compas.spd.mean():.3f}. But the
    trend points the other way with {contrary} of our {seeds} seeds, and
    one seed is what a single figure shows. With the test rows held
    still, nine times the rows widen the gap by {100 * widened.change:.1f}
    points and buy {100 * gained.change:.1f} of accuracy.""",
    check={
        "the gap widens on average": on_compas.spd.mean() > 0,
        "some seeds point the other way": contrary > 0,
        "held still, the gap clearly widens": widened.low > 0,
        "held still, accuracy clearly rises": gained.low > 0,
        "nothing much happens on LAW": on_law.mean().abs() < 0.01,
    },
)

# %% [markdown]
# Both changes are small, but clear. So the paper's effect is there, though its
# own design is too noisy to show it. On LAW nothing much happens.
#
# ## More rows do not close the gap
#
# Set the distance between the figure's two lines for SPD beside the larger of
# their trends.

# %%
level = lines["spd"].unstack("model").groupby("data").mean()
slope = trends["spd"].unstack("model").groupby("data").mean()
by_remedy = level["reweighed"] - level["baseline"]
by_rows = slope.abs().max(axis=1)
pd.DataFrame({"reweighing": by_remedy, "more rows": by_rows}).round(3)

# %%
guard(
    {
        "reweighing moves the gap far more": by_remedy > 3 * by_rows,
        "more rows come nowhere near closing it": (
            growth.xs("spd", level="metric")["low"] > -0.02
        ),
    }
)

# %% [markdown]
# On neither data set does more data come near closing the gap. What you train
# *for* matters far more than how much you train *on*.
#
# ## Published against reproduced
#
# A finding must hold with
# [nine seeds in ten](../../book/verdicts.md#the-tests). In the paper's design
# the trends are so noisy that even "no effect" can fail by chance. Where a
# finding fails, we try it again with the test rows held still. We refined that
# second design after seeing how noisy a single ninth was.


# %% tags=["hide-input"]
def judge(data: Dataset) -> list[claims.Claim]:
    trending = trends.loc[data.title, "baseline"][["spd", "acc"]]
    sizes = by_seed(paired, "model").loc[data.title].abs()
    grown = sizes.loc["all rows"] - sizes.loc["a ninth"]
    return claims.findings(
        f"p1.words.rows.{data.name}",
        dict(trending),
        variants={m: {"the test rows held still": grown[m]} for m in trending},
        data=data,
    )


claims.report(*map(judge, studies))

# %% [markdown]
# ## What this does not show
#
# A linear model with a few columns soon runs out of things to learn, and a
# more flexible one might keep changing for much longer. And these are more
# rows *of the same kind*. New data from people who were missing, or with
# [better labels](../beyond/biased_labels.ipynb), is a different remedy, which
# this experiment does not test.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Thirty small counties
#
# Thirty counties each train the baseline on about a hundred COMPAS records of
# their own, and all are tested on the same people. Their accuracy will be a
# little lower. Predict whether their gaps will all favor the same group. Then
# score each one.

# %% tags=["starter"]
pool, public = (compas.take(range(i, len(compas), 2)) for i in (0, 1))
counties = random_parts(pool, 30, seed=0)
all_one_way = ...  # "yes" or "no"
county_spd = ...  # a list: each county's SPD on `public`

# %% tags=["check"]
with Check("How would you audit one of these counties?") as check:
    check.answered(all_one_way, county_spd)
    in_order = np.sort(
        [Fold(c, public, 0, 0).score(logistic())["spd"] for c in counties]
    )
    ranks = check.numbers(county_spd, like=in_order).argsort().argsort()
    check.close(
        county_spd,
        in_order[ranks],
        "Train on each county and test on `public`. A `Fold` takes the "
        "training rows, the test rows, a seed and a number.",
    )
    agree = "no" if in_order[0] < 0 < in_order[-1] else "yes"
    check.predicted(
        all_one_way, ["yes", "no"], agree, "all favoring one group"
    )

# %% tags=["solution"]
all_one_way = "no"
small = pd.DataFrame(
    Fold(county, public, seed=0, number=0).score(logistic())
    for county in counties
)
county_spd = list(small["spd"])
lowest, highest = min(county_spd), max(county_spd)

# %% tags=["solution"]
say(
    f"""SPD runs from {lowest:.2f} to {highest:+.2f}. Its
    standard deviation is {100 * small.spd.std():.0f} points, where that of
    accuracy is {100 * small.acc.std():.0f}.""",
    check={
        "the gaps point both ways": lowest < 0 < highest,
        "they vary far more than accuracy": (
            small.spd.std() > 3 * small.acc.std()
        ),
    },
)

# %% [markdown] tags=["solution"]
# A small error in the group's coefficient moves a whole group at once, and
# mostly moves people near the threshold, where it costs little accuracy. More
# rows do not remove the gap, but they do stop it from being a lottery.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Equal representation
#
# Non-white students are a small part of LAW, and a colleague blames the gap on
# that. From `enrolled`, build a training set with all of its non-white
# students and equally many white ones, drawn at random. Test on `examined`.
# Explain why the gap does what it does.

# %% tags=["starter"]
enrolled, examined = (law.take(range(i, len(law), 2)) for i in (0, 1))
even = ...  # enrolled.take(positions), for a list of row positions

# %% tags=["check"]
with Check("Now score Fold(even, examined, 0, 0).") as check:
    check.answered(even)
    check.that(
        isinstance(even, type(enrolled)),
        "Pass the positions to `enrolled.take`, which gives a data set.",
    )
    fewest = enrolled.group.value_counts().min()
    check.that(
        even.group.value_counts() == fewest,
        "Each *group* must have as many rows as the smaller one has in "
        "`enrolled`. Leave the outcomes as they fall.",
    )
    now, was = (p.y.groupby(p.X["race"]).mean() for p in (even, enrolled))
    check.that(
        abs(now - was) <= 4 * np.sqrt(was * (1 - was) / fewest),
        "A group's pass rate has moved. Draw at random, whatever the outcome.",
    )

# %% tags=["solution"]
minority = np.flatnonzero(enrolled.group == law.unprivileged)
majority = np.flatnonzero(enrolled.group == law.privileged)
drawn = np.random.default_rng(0).permutation(majority)[: len(minority)]
even = enrolled.take([*minority, *drawn])
as_is, evened = (
    Fold(part, examined, 0, 0).score(logistic()) for part in (enrolled, even)
)

# %% tags=["solution"]
say(
    f"""Non-white students go from {len(minority) / len(enrolled):.0%} of the
    training rows to half, and SPD goes from {as_is["spd"]:.3f} to
    {evened["spd"]:.3f}. The model already had {len(minority):,} of them to
    learn from.""",
    check={"the gap is still there": evened["spd"] < 0.7 * as_is["spd"] < 0},
)

# %% [markdown] tags=["solution"]
# The gap is still there. It comes from the groups' different grades and pass
# rates, which drawing rows at random within a group leaves as they were.
# Reweighing works because it changes each group's mix of *outcomes*, not the
# groups' sizes.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Spend the budget
#
# An agency with a model like COMPAS's baseline has money for one thing: ten
# times as many records, one more fact about each person, or a careful check of
# a thousand labels. It wants a fairer model. Advise it, using this chapter and
# [the last](feature_set_size.ipynb).

# %% [markdown] tags=["solution"]
# More records are the weakest choice. With thousands of rows the curves are
# nearly flat, and no gap came near closing along them. They would be worth
# buying for an agency as small as those of Exercise 1, or for a group too
# small to audit.
#
# A new fact can do much more, as prior offenses did, but on LAW the
# informative features widened the gap, and nobody knows in advance which kind
# they are buying. Checking labels improves no score. It is still the only
# choice that can tell whether the gap reflects what people did or what was
# recorded, and so whether it ought to be closed. A good answer says what it
# believes causes the gap, and spends the money on that.

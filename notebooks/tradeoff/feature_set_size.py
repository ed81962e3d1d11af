# %% [markdown]
# # Does knowing more about a person make the decision fairer?
#
# A model that knows little about you has to lean on your group. Tell it more,
# the argument goes, and it can treat you as an individual. Here the features
# are added one at a time, in the order of the table and then in many random
# orders, to see which of them move the gap.

# %% [markdown] tags=["paper"]
# From two fixed orders, Section 7.5 of the paper concludes that what matters
# is *which* feature arrives, not *how many* there are. Two orders can only
# suggest that, so the random ones are our addition.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - trace how accuracy and the gap move as a model learns more about people;
# - separate the effect of which features it has from that of how many;
# - explain why more information can narrow one gap and widen another.
#
# Allow 15 minutes to read, and 30 for the exercises.

# %% tags=["parameters"]
datasets = ["compas", "law"]
folds = 10
seeds = 10
orders = 10  # random orders for each seed
order_folds = 5

# %% tags=["hide-input"]
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from fairnb import claims, findings, plots
from fairnb.datasets import Dataset, load_all
from fairnb.exercises import Check
from fairnb.experiments import Fold, Rows, by_seed, column_scorer, kfold, run
from fairnb.prose import guard, introduce, say, stop_unless, summarize

stop_unless(
    min(orders, order_folds) >= 2, "Use at least 2 orders and 2 folds."
)

# %%
studies = load_all(datasets)
stop_unless(
    [len(data.features) > 3 for data in studies],
    "This chapter needs at least three features, besides the group.",
)
introduce(studies)

# %% [markdown] tags=["paper"]
# Our tests follow the paper's reading of its figures, with "the gap" meaning
# the size of SPD.
#
# - In the first order, going from three columns to all of them narrows the
#   gap and raises accuracy on COMPAS, and widens the gap on LAW.
# - The gap narrows at the step that adds `priors_count` to COMPAS, and widens
#   at the step that adds `index6040` to LAW in the second order.
# - In the second order, the columns after COMPAS's first three narrow the gap
#   by less than 0.01.
# - In the first order, LAW's accuracy varies by less than 0.01, and so does
#   its gap from seven columns on.
# - *Which, not how many:* over random orders, the number of features accounts
#   for less than half of the variation in the gap.

# %% [markdown]
# ## Figure 4: one column at a time
#
# The experiment is simple: keep some columns, fit, and measure. The group is
# always the first column, and the smallest model has three. `column_scorer`
# gives a function that fits the baseline on whichever columns it is handed.
#
# In the book's own tables, each 0/1 column of a category is a step. In any
# other, a feature's columns arrive together and count as one, since each fold
# makes its own.


# %%
def columns_of(data: Dataset, features: Sequence[str]) -> list[str]:
    return [data.protected, *(c for f in features for c in data.features[f])]


def growing(fold: Fold, order: Sequence[str]) -> Rows:
    data, score, known = fold.train, column_scorer(fold), []
    steps = {name: data.features[name] for name in [data.protected, *order]}
    if data.bundled:
        steps = {column: [column] for column in columns_of(data, order)}
    for size, (added, columns) in enumerate(steps.items(), 1):
        known += columns
        if size >= 3:
            yield {"size": size, "added": added, **score(known)}


# %%
def in_table_order(fold: Fold) -> Rows:
    return growing(fold, list(fold.train.features)[1:])


first = run(in_table_order, studies, kfold(folds, seeds))


# %% tags=["hide-input"]
def growth_curves(results: pd.DataFrame) -> Figure:
    x_label = "Last column added, and the count"
    figure, axes = plots.metric_curves(results, studies, "size", x_label)
    figure.set_figheight(5.8)
    added = results.groupby(["data", "size"])["added"].first()
    for (_, ax), data in zip(axes, studies, strict=True):
        labels = {
            n: f"{name:.24}  {n}" for n, name in added[data.title].items()
        }
        ax.set_xticks(list(labels), labels.values(), rotation=90, fontsize=8)
    return figure


plots.show(
    growth_curves(first),
    alt="""Three scores and two gaps as columns are added in the order of the
    table. The horizontal axis names the column added at each step.""",
)

# %% [markdown]
# The shading is one standard deviation between folds. A step in a curve
# belongs to the column named under its right end, but only in this company: a
# column that arrives late may find that an earlier one has told its story.
#
# ## Which features, or how many?
#
# Now draw the order at random, many times. A feature with several categories
# arrives whole. Each seed has its own orders and its own folds.


# %%
def random_orders(fold: Fold) -> Rows:
    features = list(fold.train.features)[1:]
    rng = np.random.default_rng(fold.seed)
    score_columns = column_scorer(fold)

    @cache  # different orders pass through the same set
    def score(chosen: tuple[str, ...]) -> dict:
        return score_columns(columns_of(fold.train, chosen))

    for order in range(orders):
        shuffled = rng.permutation(features).tolist()
        for n, added in enumerate(shuffled, 1):
            step = {"order": order, "features": n, "added": added}
            yield {**step, **score(tuple(sorted(shuffled[:n])))}


# %%
folds_of_paths = run(random_orders, studies, kfold(order_folds, seeds))

# %% [markdown]
# Average over the folds, and each order becomes a path. From here on the gap
# is taken by size, so a negative step narrows it.

# %%
keys = ["data", "seed", "order", "features", "added"]
paths = folds_of_paths.groupby(keys, sort=False)["spd"].mean().abs()
paths = paths.reset_index(name="gap")
paths["path"] = paths.groupby(["data", "seed", "order"]).ngroup()
paths["step"] = paths.groupby("path")["gap"].diff()

# %% tags=["hide-input"]
grid = sns.FacetGrid(paths, col="data", sharex=False, sharey=False, aspect=2.6)
thin = {"color": plots.COLORS["spd"], "alpha": 0.15, "linewidth": 0.8}
along = {"x": "features", "y": "gap"}
grid.map_dataframe(sns.lineplot, **along, units="path", estimator=None, **thin)
grid.map_dataframe(
    sns.lineplot, **along, errorbar=None, color="black", label="mean"
)
grid.set_axis_labels("Features besides the group", "Size of SPD")
plots.label_lines(grid.set(ylim=(0, None)))
plots.show(
    grid,
    alt="""The size of the gap along each random order of features, as a thin
    line, and the mean of all the orders.""",
)

# %% [markdown]
# Every path ends at the same model. If the count were all that mattered, they
# would also take the same road. To see what parts them, file every step of
# every path under the feature that it added.

# %% tags=["hide-input"]
typical = paths.groupby(["data", "added"])["step"].transform("mean")
steps = paths.assign(typical=typical, added=paths["added"].str.wrap(24))
grid = sns.catplot(
    steps.sort_values("typical", ascending=False),
    x="step",
    y="added",
    col="data",
    col_order=paths["data"].unique(),
    jitter=False,
    marker="|",
    linewidth=1,
    color=plots.COLORS["spd"],
    alpha=0.3,
    sharex=False,
    sharey=False,
    height=max(2.9, 0.25 * paths["features"].max()),
    aspect=2.6,
)
grid.map(sns.scatterplot, "typical", "added", color="black", zorder=3)
grid.set_axis_labels("Change in the gap (dot: mean)", "")
plots.zero_line(grid, vertical=True)
plots.show(
    grid,
    alt="""For each feature, the change in the size of the gap at every step
    that adds it, and the mean of those changes.""",
)

# %% [markdown]
# To put a number on it, predict each model's gap from its count of features
# alone, using the mean for that count. Whatever variation is left over comes
# from which features they are, since within a seed nothing else differs.


# %%
def accounted_for(gap: pd.Series, known: list[pd.Series]) -> float:
    left_over = gap - gap.groupby(known).transform("mean")
    return 1 - left_over.var() / gap.var() if gap.var() else np.nan


due_to_count = paths.groupby(["data", "seed"])[["gap", "features"]].apply(
    lambda models: accounted_for(models["gap"], [models["features"]])
)
summarize(due_to_count.to_frame("share due to the count"), digits=2)


# %% tags=["answer"]
def which_features(data: Dataset) -> list[str]:
    own = first[first["data"] == data.title]
    fewest, every = (own[own["size"] == n] for n in (3, own["size"].max()))
    two = " and ".join(map(findings.quoted, list(data.features)[1:3]))
    small = f"A model that knows only the group, {two}"
    moves = paths[paths["data"] == data.title].groupby("added")["step"].mean()
    most = moves.fillna(0).abs().idxmax()
    return [
        findings.describe(fewest, data, small),
        findings.contrast(fewest, every, data, "Adding the other features"),
        "Over random orders, no feature changes the size of the gap more than "
        f"{findings.quoted(most)}, at {100 * moves[most]:+z.1f} points on "
        "average. That describes these rows and has no interval. Some feature "
        "must come top, even if none matters.",
    ]


findings.answer(studies, which_features, findings.SEES_THE_GROUP)

# %% [markdown]
# ## More knowledge narrows one gap and widens the other
#
# To read Figure 4 closely, lay it out with a row for each seed and a column
# for each step.

# %%
compas, law = claims.papers_data("p1", studies)


def by_step(results: pd.DataFrame, data: Dataset, metric: str) -> pd.DataFrame:
    per_seed = by_seed(results, "added", metrics=[metric])
    return per_seed.loc[data.title, metric].abs().unstack("added", sort=False)


compas_gap, law_gap = (by_step(first, data, "spd") for data in studies)
compas_moves = compas_gap.mean().diff()
at_first = by_step(first, law, "approved").mean().iloc[0]

# %%
say(
    f"""On COMPAS the largest single move comes with `priors_count`, which
    narrows the gap by {-100 * compas_moves.priors_count:.0f} points. On
    {law.title} the gap *widens*, but look at why it began so small: with three
    columns, the model approves {at_first:.1%} of students.""",
    check={
        "priors_count narrows the gap": compas_moves.priors_count < 0,
        "no move is larger": compas_moves.abs().idxmax() == "priors_count",
        "LAW's gap widens": law_gap.iloc[:, -1] > law_gap.iloc[:, 0],
        "at first nearly everyone is approved": at_first > 0.97,
    },
)

# %% [markdown]
# Without prior offenses, the COMPAS model has little to go on, and its
# decisions follow the group more closely. The early LAW model has simply not
# learned enough to refuse many students.
#
# ## Figure 5: the paper's second order
#
# The paper makes its case with one more order for each data set. If the count
# were what mattered, these curves would look much like those of Figure 4.

# %%
printed_order = claims.settings("p1")["second_order"]


def in_second_order(fold: Fold) -> Rows:
    data = fold.train
    order = [
        name for name in printed_order[data.name] if name in data.features
    ]
    return growing(fold, order)


second = run(in_second_order, studies, kfold(folds, seeds))

# %% tags=["hide-input"]
plots.show(
    growth_curves(second),
    alt="""Three scores and two gaps as columns are added in the second order.
    The horizontal axis names the column added at each step.""",
)

# %% [markdown]
# ## A second look at the count

# %%
share = due_to_count.groupby("data").mean()
say(
    f"""Over random orders, the count accounts for {share[compas.title]:.0%} of
    the variation on COMPAS, which passes our test, and {share[law.title]:.0%}
    on {law.title}, which does not.""",
    check={"only COMPAS passes": share[compas.title] < 0.5 < share[law.title]},
)

# %% [markdown]
# Yet we saw most of LAW's features doing next to nothing. How can both be
# true? The count can predict the gap without causing it: the more features you
# draw, the likelier you are to have drawn the few that matter.
#
# We added this check after seeing the result above, so it is only a variant.
# Use half of the orders to pick the four features whose steps are largest in
# size. On the other half, ask whether the count still tells us anything once
# we know which of those four are in.


# %%
def second_look(data: Dataset) -> dict:
    own = paths[paths["data"] == data.title]
    choosing, judging = (own[own["order"] % 2 == half] for half in (0, 1))
    strength = choosing["step"].abs().groupby(choosing["added"]).mean()
    four = strength.nlargest(4).index
    gap, count, path = judging["gap"], judging["features"], judging["path"]
    present = [judging["added"].eq(f).groupby(path).cummax() for f in four]
    return {
        "the four": ", ".join(four),
        "count alone": accounted_for(gap, [count]),
        "which of the four": accounted_for(gap, present),
        "both": accounted_for(gap, [*present, count]),
    }


shares = pd.DataFrame(map(second_look, studies), [d.title for d in studies])
shares.round(2)

# %%
which, both = shares["which of the four"], shares["both"]
guard(
    {
        "four features tell more than the count": (
            which > shares["count alone"]
        ),
        "on LAW the count then adds little": (both - which)[law.title] < 0.06,
    }
)

# %% [markdown]
# Knowing which of four features are present tells us more than the count does,
# and on LAW the count then adds little. This supports the paper's reading on
# both data sets: a few features carry the effect. Our first test was too blunt
# to see it on LAW, because with random orders more features do, on average,
# mean a wider gap there.
#
# ## Published against reproduced
#
# The second look is held to the same bound as the first. The count and the
# four features each account for some variation that the other does not, and
# the count's part of that must be under half. If only the count mattered, it
# would have all of it. A pass makes the finding *explained*, not *reproduced*.


# %% tags=["hide-input"]
def overall(table: pd.DataFrame) -> pd.Series:
    return table.iloc[:, -1] - table.iloc[:, 0]


from_seven_columns = law_gap.iloc[:, 7 - 3 :]
measured = {
    "law.levels-off": from_seven_columns.agg(np.ptp, axis=1),
    "law.accuracy": by_step(first, law, "acc").agg(np.ptp, axis=1),
    "compas.more-narrows": overall(compas_gap),
    "compas.more-accurate": overall(by_step(first, compas, "acc")),
    "compas.priors": compas_gap.diff(axis=1)["priors_count"],
    "compas.after-priors": overall(by_step(second, compas, "spd")),
    "law.more-widens": overall(law_gap),
    # The bundled edition has no such column.
    "law.index": by_step(second, law, "spd").diff(axis=1).get("index6040"),
    "compas.which": due_to_count[compas.title],
    "law.which": due_to_count[law.title],
}
only_count, only_four = both - which, both - shares["count alone"]
counts_part = only_count / (only_count + only_four)
later = "a later check, which sets the count against the four main features"
variants = {f"{d.name}.which": {later: counts_part[d.title]} for d in studies}
claims.report(
    claim
    for ending, values in measured.items()
    for claim in claims.findings(
        "p1.words.features",
        {ending: values},
        variants=variants,
        data=law if ending.startswith("law") else compas,
    )
)

# %% [markdown]
# ## What this does not show
#
# A feature that widens the gap is not thereby a biased feature. It may record
# unequal treatment, or a real difference with unjust causes, or merely give
# the model the confidence to refuse anyone at all. These curves cannot tell
# which. Every model here also sees the group, and one that does not could
# respond to new features quite differently.
# [The choice of features](../beyond/specifications.ipynb) is only one of many
# that move a gap.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Nothing but the group
#
# The figures start at three columns. Go back to one: predict the SPD of a
# model that sees the group and nothing else, on each data set.
# [The base rates](data.ipynb) are all that you need. Then check with the
# starter's `scorers`, which take a list of columns.

# %% tags=["starter"]
scorers = {  # with so little to learn, we fit and test on all rows
    d.title: column_scorer(Fold(d, d, seed=0, number=0)) for d in studies
}
compas_spd = ...  # both as the scorers give them, whatever you predicted
law_spd = ...

# %% tags=["check"]
with Check("Why do the two come out so differently?") as check:
    check.answered(compas_spd, law_spd)
    for study, guess in [(compas, compas_spd), (law, law_spd)]:
        check.close(
            guess,
            scorers[study.title]([study.protected])["spd"],
            "Everyone in a group gets the same score, its base rate. What "
            "does a threshold of one half then do to the whole group?",
        )

# %% tags=["solution"]
compas_spd, law_spd = (
    scorers[d.title]([d.protected])["spd"] for d in (compas, law)
)
compas_base, law_base = (d.y.groupby(d.X["race"]).mean() for d in studies)

# %% tags=["solution"]
say(
    f"""SPD is {compas_spd:.0f} on COMPAS and {law_spd:.0f} on {law.title}: the
    widest gap possible, and none. COMPAS's base rates are {compas_base[0]:.2f}
    and {compas_base[1]:.2f}, and LAW's are {law_base[0]:.2f} and
    {law_base[1]:.2f}.""",
    check={
        "COMPAS has the widest gap possible": compas_spd == -1,
        "LAW has none": law_spd == 0,
        "COMPAS's lower base rate is nearly one half": compas_base[0] > 0.47,
    },
)

# %% [markdown] tags=["solution"]
# Each person's score is their group's base rate. COMPAS's lie on either side
# of one half, so one whole group is refused and the other approved. On LAW
# everyone is approved. That is why more features narrow one gap and widen the
# other: they start from opposite extremes. COMPAS's is a precarious one. Raise
# the lower base rate a little, and that gap would be zero too.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Without the group
#
# Repeat Figure 4 for COMPAS with the group left out of every model. The
# starter's `score_on` scores a list of columns on one split. List the SPD with
# the first of the other columns, the first two, and so on. Do more features
# still narrow the gap? Explain.

# %% tags=["starter"]
alternate = (compas.take(range(i, len(compas), 2)) for i in (0, 1))
score_on = column_scorer(Fold(*alternate, seed=0, number=0))
others = list(compas.X.columns.drop(compas.protected))
unaware_path = ...  # a list, with an SPD for each count of columns

# %% tags=["check"]
with Check("Compare both ends with Figure 4.") as check:
    check.answered(unaware_path)
    check.close(
        unaware_path,
        [score_on(others[: n + 1])["spd"] for n in range(len(others))],
        "Each model keeps the earlier columns and adds one more. None has the "
        "group.",
    )

# %% tags=["solution"]
counts = range(1, len(others) + 1)
unaware_path = [score_on(others[:n])["spd"] for n in counts]
with_the_group = score_on(list(compas.X))["spd"]
pd.DataFrame({"SPD": unaware_path}, others).round(2)

# %% tags=["solution"]
say(
    f"""The direction reverses: SPD goes from {unaware_path[0]:.2f} to
    {unaware_path[-1]:.2f}. With the group as well, it ends at
    {with_the_group:.2f}.""",
    check={
        "the gap widens": (
            unaware_path[-1] < unaware_path[1] < unaware_path[0] <= 0
        ),
        "both end near each other": (
            abs(unaware_path[-1] - with_the_group) < 0.08
        ),
    },
)

# %% [markdown] tags=["solution"]
# A model that sees the group starts by leaning on it, and other features
# relieve it of that. A model that does not starts with little to tell the
# groups apart, and gains more with each feature that differs between them,
# such as age and prior offenses. Both end in nearly the same place. So "more
# features are fairer" described the starting point.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: The best of many
#
# An analyst tries many sets of features, and publishes the one with the
# smallest gap as "a fair model". Use the figure of random orders to say how
# misleading that could be on each data set. What would you ask to see?

# %% [markdown] tags=["solution"]
# On LAW, the smallest gaps belong to models that know too little to refuse
# anyone, so the analyst could publish a gap near zero for a model that does
# nothing. On COMPAS the thin lines spread widely at every small count, and the
# lowest lies well under the full model's gap. Some of that is real and some is
# the luck of being the least of many.
#
# Ask for every set that was tried, for accuracy and the share approved beside
# each gap, and for the chosen set's results on rows that took no part in the
# choice. A good answer also grants that the search can be right: if a set is
# as accurate and has a smaller gap on new people, there is good reason to use
# it.

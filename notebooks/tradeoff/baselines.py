# %% [markdown]
# # What does an ordinary model do?
#
# Train a model for accuracy, give fairness no thought, and let it decide. How
# often is it right, and whom does it turn down?

# %% [markdown] tags=["paper"]
# Section 7.1 of the paper answers with a logistic regression (its Table 4) and
# two tree ensembles (its Figure 3). Every later chapter is measured against
# this starting point.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - compute the three scores and two gaps that this part reports;
# - tell the spread between folds, the spread between seeds and an interval
#   apart;
# - check whether a model with a smaller gap is only a noisier one.
#
# Allow 15 minutes to read, and 30 for the exercises.

# %% tags=["parameters"]
datasets = ["compas", "law"]
folds = 10
seeds = 10
tree_seeds = 3  # a tree ensemble takes about a hundred times as long to fit

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import seaborn as sns
from joblib import parallel_config
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

import fairnb
from fairnb import claims, findings, plots
from fairnb.datasets import load_all
from fairnb.exercises import Check
from fairnb.experiments import Fold, by_seed, change, compare, kfold
from fairnb.methods import BoostedTrees, logistic
from fairnb.prose import introduce, say, stop_unless, summarize, with_intervals

stop_unless(tree_seeds >= 1, "tree_seeds must be at least 1.")

# %%
studies = load_all(datasets)
introduce(studies)

# %% [markdown]
# ## Five numbers, once by hand
#
# Take one data set, train on three quarters of it, and decide on the rest.
# `logistic()` scales each feature and fits a logistic regression, which
# *approves* anyone whose chance of the favorable outcome it puts above one
# half. This is our **baseline**.

# %%
data = studies[0]
everyone = data.fixed_order()  # the same, however the table was sorted
strata = data.strata.take(everyone)
rows = train_test_split(everyone, stratify=strata, random_state=0)
fold = Fold(*map(data.take, rows), seed=0, number=0)

# %%
train, test = fold.train, fold.test
model = logistic().fit(train.X, train.y)
approved = pd.Series(model.predict(test.X), test.y.index, name="approved")

# %% [markdown]
# Every metric comes from one small table: people counted by group, by outcome
# and by decision.

# %%
pd.crosstab([test.group, test.y], approved)

# %% [markdown]
# Three metrics ignore the groups and ask how good the decisions are.
#
# - **Accuracy** (ACC) is the share of decisions that match the outcome.
# - **Balanced accuracy** (BACC) is that share among people with $y = 1$ and
#   among people with $y = 0$, averaged. A rare outcome counts as much as a
#   common one.
# - **F1** compares the correct approvals with the errors of both kinds. It
#   gives no credit for a correct refusal.

# %%
correct = approved == test.y
acc = correct.mean()
bacc = correct.groupby(test.y).mean().mean()
f1 = 2 * (approved & test.y).sum() / (approved.sum() + test.y.sum())

# %% [markdown]
# Two more compare the groups, always as unprivileged minus privileged, so a
# negative gap means fewer approvals for the unprivileged group. The
# **statistical parity difference** compares approval rates:
#
# $$\text{SPD} = P(\hat y = 1 \mid S = 0) - P(\hat y = 1 \mid S = 1).$$
#
# The **average odds difference** compares like with like. It takes the same
# gap among people with $y = 1$ (the true positive rate, TPR) and among people
# with $y = 0$ (the false positive rate, FPR), and averages the two:
#
# $$\text{AOD} = \tfrac12 (\Delta\text{TPR} + \Delta\text{FPR}).$$


# %%
def gap(decisions: pd.Series) -> float:
    rate = decisions.groupby(test.group, observed=True).mean()
    return rate[data.unprivileged] - rate[data.privileged]


spd = gap(approved)
aod = (gap(approved[test.y == 1]) + gap(approved[test.y == 0])) / 2

# %% [markdown]
# `fairnb.evaluate` computes the same five, and from here on we let the
# package do it.

# %%
scores = fairnb.evaluate(
    test.y, approved, group=test.group, privileged=data.privileged
)
assert np.allclose(scores.iloc[0, :5], [acc, bacc, f1, spd, aod])
scores.round(3)

# %% [markdown]
# The last two columns are the gap in TPR alone (EOD) and the gap in how often
# an approval turns out right (PPD). Each gap belongs to
# [one idea of fairness](../foundations/group_fairness.ipynb): SPD to
# statistical parity, EOD to equal opportunity, AOD to equalized odds and PPD
# to predictive parity. An AOD of zero is not enough for equalized odds, since
# opposite gaps in TPR and FPR cancel. When we say only "the gap", we mean SPD.

# %% [markdown] tags=["paper"]
# If you read the paper alongside, expect three differences from these
# standard definitions. Its Table 1 conditions statistical parity on the
# outcome, its Equation 4 adds a condition on $y = 0$ to equal opportunity
# (both of which turn them into equalized odds), and its Section 6.4 files AOD
# under sufficiency. None of this affects its numbers.

# %% [markdown]
# ## Table 4: the logistic baseline
#
# One split could be a lucky one. It is better to average over stratified
# folds, so that everyone is tested once. We repeat that with several seeds of
# the shuffle: `compare` scores each model on each fold, `by_seed` averages
# each seed's folds, and the ± shows how far that average moves from seed to
# seed. For scale, we add a "model" that approves everyone.

# %%
models = {
    "baseline": logistic(),
    "approve everyone": DummyClassifier(strategy="constant", constant=1),
}
results = compare(models, studies, kfold(folds, seeds))

# %%
table4 = by_seed(results, "model")
summarize(table4)

# %% [markdown]
# Read the baseline's accuracy against the row below it, and not against 100%.
# A rule that knows nothing has no gap, and where one outcome is common, it can
# be accurate too.
#
# ## Figure 3: does another model do better?
#
# A random forest and gradient-boosted trees can find patterns that a linear
# model cannot. Both have scikit-learn's default settings. `BoostedTrees` is a
# quicker way to the model of its `GradientBoostingClassifier`.

# %% [markdown] tags=["paper"]
# The paper names no settings for them. It reads six things from its figure,
# and these are our tests.
#
# - On COMPAS, the forest is fairer: its SPD is smaller in size.
# - On COMPAS, the boosted trees are more accurate.
# - Fairness is less steady than accuracy: for the baseline, SPD has the
#   larger standard deviation between folds.
# - LAW is steadier than COMPAS, in both accuracy and SPD.
# - On LAW, SPD is steadier than AOD.
# - On LAW, the two gaps differ by more than the two ensembles do.

# %%
ensembles = {
    "baseline": logistic(),
    "forest": RandomForestClassifier(),
    "boosted trees": BoostedTrees(),
}
with parallel_config(n_jobs=-1):  # on every core that is free
    trees = compare(ensembles, studies, kfold(folds, tree_seeds))

# %%
per_seed = by_seed(trees, "model")
summarize(per_seed)

# %% [markdown]
# Those are averages. In the figure each dot is one fold, which is what you
# might have got from a single split. Each data set has its own scale for
# accuracy.

# %% tags=["hide-input"]
grid = sns.relplot(
    trees.rename(columns={"spd": "SPD", "aod": "AOD"}).melt(
        ["data", "model", "acc"], ["SPD", "AOD"]
    ),
    x="value",
    y="acc",
    hue="model",
    style="model",
    row="variable",
    col="data",
    palette=plots.COLORS,
    alpha=0.7,
    height=2.6,
    aspect=3,
    facet_kws={"sharey": "col"},
)
grid.set_axis_labels("Gap between groups", "Accuracy")
plots.zero_line(grid, vertical=True)
plots.show(
    grid,
    alt="""For each data set, accuracy against each gap for three models, with
    a dot for each fold. The table above gives the means.""",
)

# %% [markdown]
# The scatter of the dots is the spread *between folds*. The ± in the tables is
# a different thing: it belongs to the average of all folds.
#
# Neither spread says whether one model would beat another on *new* people,
# since every seed reshuffles the same ones. For that we compare models fold by
# fold with `change`, which gives
# [a 95% interval](../../book/verdicts.md#kinds-of-spread) that allows for the
# reuse of rows. It compares gaps by size, so a negative change is a narrower
# gap.

# %%
against_baseline = change(trees, "baseline", metrics=["acc", "bacc", "spd"])
with_intervals(against_baseline)

# %% tags=["answer"]
subjects = {"forest": "A random forest", "boosted trees": "A boosted ensemble"}
findings.against_baseline(trees, studies, subjects)

# %% [markdown]
# ## On COMPAS, a gap that outcomes do not explain
#
# Black defendants were rearrested more often, so some of the baseline's gap
# might only follow the outcomes. But comparing like with like removes little.

# %%
compas, law = claims.papers_data("p1", studies)
on_compas = table4.loc[compas.title, "baseline"].mean()
printed_aod = claims.published("p1.t4.compas.aod")

# %%
say(
    f"""The gap is {-100 * on_compas.spd:.0f} percentage points, and between
    people with the *same* outcome it still averages
    {-100 * on_compas.aod:.0f}. The paper's Equation 7 defines AOD without the
    ½, which would give {2 * on_compas.aod:.3f}. Its table prints
    {printed_aod:.3f}, so it evidently uses the usual definition, as we do.""",
    check={
        "most of the gap remains": on_compas.aod < 0.75 * on_compas.spd < 0,
        "our AOD is the printed one": abs(on_compas.aod - printed_aod) < 0.02,
    },
)

# %% [markdown]
# ## On LAW, an accuracy that means little
#
# LAW's baseline sounds far better, until you see that approving everyone
# scores nearly as well.

# %%
on_law = table4.loc[law.title, "baseline"].mean()
baseline_folds = results[results["model"] == "baseline"]
approving = baseline_folds.groupby("data")["approved"].mean()

# %%
say(
    f"""The model approves {approving[law.title]:.1%} of students. Its balanced
    accuracy, {on_law.bacc:.3f} where a coin would get 0.5, shows that it
    misses most of those who fail.""",
    check={
        "approving everyone is nearly as good": (
            on_law.acc - law.y.mean() < 0.03
        ),
        "it misses most who fail": on_law.bacc < 0.7,
    },
)

# %% [markdown]
# ## The forest is fairer, and more often wrong

# %%
forest = against_baseline.loc[compas.title, "forest"]
boosted = against_baseline.loc[compas.title, "boosted trees"]
by_threshold = claims.published_change("p1.t6.compas.spd", "p1.t4.compas.spd")

# %%
say(
    f"""On COMPAS the forest narrows the gap by {-100 * forest.change.spd:.0f}
    points, and loses {-100 * forest.change.acc:.1f} points of accuracy.""",
    check={
        "the forest clearly narrows the gap": forest.high.spd < 0,
        "the forest clearly loses accuracy": forest.high.acc < 0,
        "boosting leaves accuracy alone": (
            boosted.low.acc < 0 < boosted.high.acc
        ),
        "boosting leaves most of the gap": (
            boosted.change.spd > on_compas.spd / 2
        ),
        "the ensembles differ about as much as the threshold moves the gap": (
            abs(forest.change.spd - boosted.change.spd - by_threshold) < 0.02
        ),
    },
)

# %% [markdown]
# Noise alone can do this, since decisions made by a coin have no gap at all.
# The boosted trees cannot be told apart from the baseline in accuracy, and
# leave most of its gap in place. So far, this looks like a trade-off. Note
# too that the choice between these two ensembles moves the gap about as far as
# [the paper's threshold](threshold.ipynb) will.
#
# ## Published against reproduced

# %% tags=["hide-input"]
by_forest = per_seed.xs("forest", level="model")
by_boosting = per_seed.xs("boosted trees", level="model")
forest_lead = (by_forest.abs() - by_boosting.abs()).loc[compas.title]
between_gaps = (by_forest + by_boosting).eval("abs(spd - aod) / 2")
between_models = (by_forest - by_boosting)[["spd", "aod"]].abs().max(axis=1)
sd = baseline_folds.groupby(["data", "seed"])[["acc", "spd", "aod"]].std()
compas_sd, law_sd = sd.loc[compas.title], sd.loc[law.title]

of_compas = {
    "forest-fairer": forest_lead["spd"],
    "boosted-accurate": -forest_lead["acc"],
    "fairness-varies": compas_sd["spd"] / compas_sd["acc"],
}
of_law = {
    "fairness-varies": law_sd["spd"] / law_sd["acc"],
    "metric-not-model": (between_gaps - between_models)[law.title],
    "steadier": (law_sd / compas_sd)[["acc", "spd"]].max(axis=1),
    "spd-steadier": law_sd["spd"] / law_sd["aod"],
}
claims.report(
    *(
        claims.table_row(
            f"p1.t4.{data.name}",
            f"{data.name.upper()}, baseline",
            table4.loc[data.title, "baseline"],
            data=data,
        )
        for data in studies
    ),
    claims.findings("p1.words.baselines.compas", of_compas, data=compas),
    claims.findings("p1.words.baselines.law", of_law, data=law),
)

# %% [markdown]
# ## What this does not show
#
# The tree ensembles are untuned, and a forest with default settings can
# memorize a small table, so this is no ranking of model families. Nor is a
# gap that varies between folds a sign of an unstable *model*: a difference
# between two rates, each from part of a fold, is noisier than one rate from
# all of it, even for a fixed rule.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Fairness by coin
#
# Take the baseline on COMPAS, whose mean scores are in `on_compas`. For a
# random quarter of the defendants, throw its decision away and toss a fair
# coin. Work out the accuracy and SPD to expect, without running a model. How
# does this "method" compare with the forest?

# %% tags=["starter"]
coin_acc = ...  # a share
coin_spd = ...  # with its sign

# %% tags=["check"]
with Check("Now find the forest in the chapter's tables.") as check:
    check.answered(coin_acc, coin_spd)
    check.avoids(coin_acc, 0.75 * on_compas.acc, "A coin is not always wrong.")
    check.close(
        coin_acc,
        (3 * on_compas.acc + 0.5) / 4,
        "Average the model's accuracy and the coin's, each by its share.",
        within=0.002,
    )
    check.close(
        coin_spd,
        3 * on_compas.spd / 4,
        "How often does the coin approve each group? Keep the gap's sign.",
        within=0.002,
    )

# %% tags=["solution"]
coin_acc = 0.75 * on_compas.acc + 0.25 * 0.5
coin_spd = 0.75 * on_compas.spd + 0.25 * 0
coin_loss, coin_gain = on_compas.acc - coin_acc, coin_spd - on_compas.spd

# %% tags=["solution"]
say(
    f"""The coin narrows the gap by {100 * coin_gain:.1f} points for
    {100 * coin_loss:.1f} of accuracy. The forest narrowed it by
    {-100 * forest.change.spd:.1f} for {-100 * forest.change.acc:.1f}.""",
    check={
        "the coin does most of that": coin_gain > -forest.change.spd / 2,
        "the price is similar": abs(coin_loss + forest.change.acc) < 0.015,
    },
)

# %% [markdown] tags=["solution"]
# So most of the forest's fairness can be had at about the same price from a
# device that knows nothing. Ask of any remedy whether it beats the coin.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: A forest that cannot memorize
#
# By default a tree splits until it can tell single training rows apart. Give
# the forest `min_samples_leaf=20`, so that each leaf must hold twenty people,
# and score it on the chapter's first split with `fold.score`. Explain what
# happens to its accuracy and its gap.

# %% tags=["starter"]
calm_forest = ...  # a model
calm = ...  # what fold.score gives for it

# %% tags=["check"]
with Check("Compare it with the default forest on this split.") as check:
    check.answered(calm_forest, calm)
    check.that(
        isinstance(calm_forest, RandomForestClassifier),
        "`calm_forest` should be a `RandomForestClassifier`.",
    )
    check.that(
        calm_forest.min_samples_leaf == 20,
        "Limit the size of a *leaf*. A node of twenty can still be split "
        "into nineteen and one.",
    )
    check.close(
        calm,
        fold.score(calm_forest),
        "Give that same forest to `fold.score`, which tests it on rows that "
        "it never saw.",
    )

# %% tags=["solution"]
calm_forest = RandomForestClassifier(min_samples_leaf=20)
calm = fold.score(calm_forest)
wild = fold.score(RandomForestClassifier())

# %% tags=["solution"]
say(
    f"""On this split, accuracy rises from {wild["acc"]:.1%} to
    {calm["acc"]:.1%}, and SPD goes from {wild["spd"]:.2f} to
    {calm["spd"]:.2f}. The baseline has {acc:.1%} and {spd:.2f}.""",
    check={
        "accuracy rises": calm["acc"] > wild["acc"] + 0.02,
        "the gap widens": calm["spd"] < wild["spd"] - 0.05,
        "the gap is back near the baseline's": abs(calm["spd"] - spd) < 0.05,
    },
)

# %% [markdown] tags=["solution"]
# The default forest had learned accidents of its training rows, which act on
# new people much like the coin of Exercise 1. Take the noise away and the gap
# comes back. Its fairness was a symptom of overfitting.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: The brochure
#
# A vendor advertises the LAW baseline as both more accurate and fairer than
# the COMPAS one, and quotes ACC and SPD from Table 4. Every number is true.
# Write the reply that a dean should send, and name two more numbers to ask
# for.

# %% [markdown] tags=["solution"]
# Scores on different data do not rank models. Most students pass, so approving
# everyone is nearly as accurate as this model, and has no gap at all. A small
# SPD is also easy when few people are refused: it cannot exceed the larger of
# the two refusal rates.
#
# The dean should ask for balanced accuracy, or simply the share of failing
# students whom the model finds, set beside the rule that approves everyone.
# And she should ask for each group's refusal rate, since a difference of a few
# points can mean that one group is refused many times as often. A good answer
# asks what doing nothing would score.

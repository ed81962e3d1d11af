# %% [markdown]
# # What if everyone had a twin in the other group?
#
# Picture a world in which group made no difference: for every person there is
# a twin, with the same record and the same outcome, in the other group.
# [Sharma et al. (2020)](../../book/references.md) propose adding such twins
# to the data, the most realistic first.

# %% [markdown] tags=["paper"]
# Section 7.7 of the paper reports that this can remove the gap at no cost in
# accuracy, and that it raises LAW's balanced accuracy by about 35%. We rebuild
# the method, and then ask what the twins actually do.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - build twins, and say what training on all of them does to a linear model;
# - spot a test set that guarantees its own result;
# - check whether a method's effect depends on a setting that nobody reported.
#
# Allow 20 minutes to read, and 30 for the exercises.

# %% tags=["parameters"]
datasets = ["compas", "law"]
folds = 10
seeds = 10
curve_seeds = 3  # for the curves, which fit eleven shares of twins
centers = 5  # k-means centers for each group and label

# %% tags=["hide-input"]
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import seaborn as sns
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

from fairnb import claims, findings, plots
from fairnb.datasets import Dataset, load_all
from fairnb.exercises import Check
from fairnb.experiments import (
    Fold,
    Rows,
    by_seed,
    change,
    compare,
    kfold,
    measure,
    run,
)
from fairnb.methods import (
    Augmentation,
    Unaware,
    augment,
    logistic,
    realism,
    twins,
)
from fairnb.prose import introduce, say, stop_unless, summarize, with_intervals

stop_unless(
    min(seeds, curve_seeds) >= 1, "Each count of seeds must be 1 or more."
)
stop_unless(centers >= 1, "centers must be at least 1.")

# %%
studies = load_all(datasets)
introduce(studies)

# %% [markdown] tags=["paper"]
# The paper adds twins in two ways, and we test what it says of each.
#
# - *To training and test rows alike.* With all twins, SPD must be within 0.01
#   of zero and smaller than at any other share. On the way there, accuracy
#   must vary by less than 0.01.
# - *To the training rows only*, at a share that it picks for each data set.
#   SPD must be smaller in size than the baseline's, accuracy must stay within
#   0.01 of it, and balanced accuracy must rise. The share must be the fairest
#   one, to within 0.001. And since the paper also calls these results not
#   significantly different from the baseline, the interval for the change in
#   SPD must include zero.

# %% [markdown]
# ## Twins, and how realistic they are
#
# Making a twin takes one line: copy the row and flip its group.

# %%
data = studies[0]
flipped = data.X.assign(**{data.protected: 1 - data.X[data.protected]})
assert flipped.equals(twins(data.X, group=data.protected))

# %% [markdown]
# Some twins look nothing like anyone in the group that they join. To score
# them, summarize the real people of each group and label by a few typical
# points, the centers that k-means clustering finds: it sorts people into $k$
# clusters of similar records, and averages each. A twin's *realism* is 1 over
# its distance to the farthest center of the people it joins.
#
# Here is that distance for the twins who join the privileged group with a
# favorable label.

# %%
points = scale(data.X.drop(columns=data.protected).to_numpy())
privileged, favorable = data.group == data.privileged, data.y == 1
real, joining = points[privileged & favorable], ~privileged & favorable
k = min(centers, len(np.unique(real, axis=0)))
typical = KMeans(k, random_state=0).fit(real).cluster_centers_
farthest = cdist(points[joining], typical).max(axis=1)

# %% [markdown]
# The package does the same for all four combinations.


# %%
def realism_of(data: Dataset, k: int = centers, seed: int = 0) -> np.ndarray:
    group = data.protected
    return realism(data.X, data.y, group=group, centers=k, random_state=seed)


assert np.allclose(1 / realism_of(data)[joining], farthest)

# %% [markdown]
# ## Adding twins, from none to all
#
# `with_twins` adds a share of the twins to a table, in order of priority.


# %%
def with_twins(data: Dataset, share: float, priority: np.ndarray) -> Dataset:
    group = data.protected
    X, y = augment(data.X, data.y, group=group, share=share, priority=priority)
    names = pd.Categorical([data.unprivileged, data.privileged])
    member = pd.Series(names[X[group].to_numpy(int)])
    return replace(data, X=X, y=pd.Series(y), group=member, raw=None)


# %% [markdown]
# Only the training rows get twins, and realism is scored from those rows
# alone, so every model is tested on real people. We add two controls. One
# takes the twins in random order, to see whether realism matters. The other
# adds no twins, and simply hides the group from the model.

# %%
percents = range(0, 101, 10)


def in_training(fold: Fold) -> Rows:
    rng = np.random.default_rng(fold.random_state)
    priorities = {
        "most realistic first": realism_of(fold.train, seed=fold.random_state),
        "random order": rng.random(len(fold.train)),
    }
    unaware = fold.score(Unaware(logistic(), group=fold.train.protected))
    for percent in percents:
        for name, priority in priorities.items():
            train = with_twins(fold.train, percent / 100, priority)
            scores = replace(fold, train=train).score(logistic())
            yield {"model": name, "percent": percent, **scores}
        yield {"model": "group hidden", "percent": percent, **unaware}


# %%
curves = run(in_training, studies, kfold(folds, curve_seeds))

# %% tags=["hide-input"]
lines = curves.rename(columns={"acc": "Accuracy", "spd": "SPD"}).melt(
    ["data", "model", "percent"], ["Accuracy", "SPD"]
)
grid = sns.relplot(
    lines,
    x="percent",
    y="value",
    hue="model",
    style="model",
    row="variable",
    col="data",
    kind="line",
    errorbar="sd",
    err_kws={"alpha": 0.08, "linewidth": 0},
    palette=[plots.COLORS[c] for c in ("augmented", "baseline", "unaware")],
    height=2.6,
    aspect=3,
    facet_kws={"sharey": False},
)
grid.set_axis_labels("Percent of twins added", "On real test rows")
for ax in grid.axes[1]:
    plots.zero_line(ax)
plots.show(
    grid,
    alt="""Accuracy and statistical parity difference on real test rows as
    twins are added to the training rows, most realistic first or in random
    order. At 100% both meet the line of a model that never sees the group.""",
)

# %% [markdown]
# The shading is one standard deviation between folds.
#
# At 100% the curves meet the model that never saw the group, and that is no
# accident. When every row has its twin, the group says nothing at all about
# the label, so its coefficient is zero. The other coefficients see each person
# twice, which is the same as doubling [the setting `C`](tuning.ipynb). Solve
# both models precisely and they agree on everyone:


# %%
def largest_disagreement(data: Dataset) -> float:
    group, exact = data.protected, {"solver": "newton-cholesky", "tol": 1e-10}
    twinned = Augmentation(logistic(**exact), group=group)
    unaware = Unaware(logistic(C=2, **exact), group=group)
    p, q = (
        m.fit(data.X, data.y).predict_proba(data.X) for m in (twinned, unaware)
    )
    return abs(p - q).max()


assert all(largest_disagreement(data) < 1e-6 for data in studies)

# %% [markdown]
# So for this model, full augmentation is a roundabout way of deleting a
# column. Whatever the other features reveal about the group is untouched.
#
# ## Does the number of centers matter?
#
# The method leaves that number open. With all twins or none it cannot matter,
# so we look in between, at 40%. First, who gets a twin? In random order, it
# would be 40% of every group and label.

# %%
center_counts = [1, 2, 5, 10, 20]


def share_with_a_twin(data: Dataset) -> pd.DataFrame:
    data = data.take(data.fixed_order())
    scores = {f"k = {k}": realism_of(data, k) for k in center_counts}
    chosen = pd.DataFrame(scores, data.y.index).rank(pct=True) > 0.6
    return chosen.groupby([data.group, data.y], observed=True).mean()


who = pd.concat({data.title: share_with_a_twin(data) for data in studies})
who.round(2)

# %% [markdown]
# And what that does to the model, tested on real people:


# %%
def by_centers(fold: Fold) -> Rows:
    for k in center_counts:
        group = fold.train.protected
        model = Augmentation(logistic(), group=group, share=0.4, centers=k)
        yield {"centers": f"k = {k}", **fold.score(model)}


center_runs = run(by_centers, studies, kfold(folds, curve_seeds))

# %%
by_k = by_seed(center_runs, "centers")
summarize(by_k)

# %% [markdown]
# ## With every twin, and with none
#
# Giving everyone a twin leaves no setting to choose. Here is what that changes
# from the baseline, with 95% intervals, beside simply hiding the group.


# %%
def all_or_none(data: Dataset) -> dict:
    return {
        "baseline": logistic(),
        "all twins": Augmentation(logistic(), group=data.protected),
        "group hidden": Unaware(logistic(), group=data.protected),
    }


results = compare(all_or_none, studies, kfold(folds, seeds))

# %%
with_intervals(change(results, "baseline", metrics=["acc", "bacc", "spd"]))

# %% tags=["answer"]
subjects = {"all twins": "Giving every training row a twin"}
findings.against_baseline(results, studies, subjects, also="bacc")

# %% [markdown]
# ## Reweighing, with weights that nobody chose
#
# The paper does not give its number of centers, and on COMPAS that number
# matters a great deal.

# %%
compas, law = claims.papers_data("p1", studies)
gap_by_k = by_k.loc[compas.title, "spd"].groupby("centers").mean()
at_40 = curves.query("data == @compas.title and percent == 40")
at_40 = at_40.groupby("model")[["acc", "spd"]].mean()
realistic, random = (
    at_40.loc["most realistic first"],
    at_40.loc["random order"],
)

# %%
say(
    f"""The same 40% of twins gives an SPD anywhere from {gap_by_k.min():.2f}
    to {gap_by_k.max():.2f}, against {random.spd:.2f} in random order. With our
    {centers} centers, realistic twins do worse there than random ones, in
    accuracy and in the gap.""",
    check={
        "some centers do much worse": gap_by_k.min() < random.spd - 0.05,
        "some do much better": gap_by_k.max() > random.spd + 0.05,
        "realistic twins do worse than random ones": realistic < random,
        "twins go out unevenly": np.ptp(who.loc[compas.title, "k = 5"]) > 0.5,
    },
)

# %% [markdown]
# The table of who gets a twin shows why. The score depends on the *farthest*
# center, so one center that lands on a few unusual people marks down every
# twin bound for that group and label. The "most realistic" twins then come
# from some combinations and not from others, which rewrites the base rates.
#
# ## Figure 7: twins in the test rows too
#
# So far we have followed the paper's second way of augmenting. In its first,
# the twins join the whole table *before* it is split, so they turn up among
# the test rows too.

# %%
ranking = {data.title: realism_of(data) for data in studies}


def enlarged(percent: int) -> list[Dataset]:
    return [with_twins(d, percent / 100, ranking[d.title]) for d in studies]


# %%
plain, splits = {"baseline": logistic()}, kfold(folds, curve_seeds)
everywhere = pd.concat(
    compare(plain, enlarged(percent), splits).assign(percent=percent)
    for percent in percents
)

# %% tags=["hide-input"]
x_label = "Percent of twins added"
figure, _ = plots.metric_curves(everywhere, studies, "percent", x_label)
plots.show(
    figure,
    alt="""Three scores and two gaps as twins are added to training and test
    rows alike. Both gaps end near zero when every row has its twin.""",
)

# %% [markdown]
# The hump in COMPAS's accuracy is no better model. Look at which twins come
# first.

# %%
figure7 = by_seed(everywhere, "percent")
curve = figure7.loc[compas.title].groupby("percent").mean()
early_twins = with_twins(compas, 0.5, ranking[compas.title]).y[len(compas) :]

# %%
say(
    f"""Of the first half, {early_twins.mean():.0%} have the favorable label,
    against {compas.y.mean():.0%} of real people.""",
    check={
        "early twins are lopsided": early_twins.mean() > compas.y.mean() + 0.2,
        "accuracy has a hump": curve.acc[50] > curve.acc[0],
        "balanced accuracy falls": curve.bacc[50] < curve.bacc[0],
    },
)

# %% [markdown]
# So the test itself gets easier. Balanced accuracy, which is not fooled by
# that, falls.
#
# The gaps end at zero, but that tells us nothing about the model. Once every
# test row has its twin, the two groups are *the same people*, and any model
# that ignores the group approves them equally often. The gap has been removed
# from the test, and real applicants do not come in pairs. Worse, a test row's
# twin is usually among the training rows, label and all, which a flexible
# model could memorize.
#
# ## Table 9: a small gain for free, and no large one
#
# The row "training" gives twins to the training rows only, at the share that
# the paper picks for each data set. The row "training and test" gives every
# row its twin before the split. Since the paper reports a leap in balanced
# accuracy, we also compute that with
# [its arguments swapped](reweighing.ipynb).


# %%
def both_ways(fold: Fold, model: BaseEstimator) -> Rows:
    decisions = fold.predict(model)
    swapped = balanced_accuracy_score(decisions, fold.test.y)
    yield {"swapped": swapped, **measure(fold.test, decisions)}


def at_papers_share(fold: Fold) -> Rows:
    share = claims.settings("p1")["twin_share"][fold.train.name]
    model = Augmentation(
        logistic(), group="race", share=share, centers=centers
    )
    return both_ways(fold, model)


# %%
splits = kfold(folds, seeds)
training = run(at_papers_share, studies, splits)
doubled_runs = run(lambda f: both_ways(f, logistic()), enlarged(100), splits)

# %%
ours = [
    training.assign(model="training"),
    doubled_runs.assign(model="training and test"),
]
table9 = by_seed(pd.concat([results, *ours]), "model")
swapped = by_seed(pd.concat(ours), "model", metrics=["swapped"])["swapped"]
summarize(table9)

# %%
moved = change(pd.concat([results, ours[0]]), "baseline")
moved = moved.xs("training", level="model")
cost = moved.xs("acc", level="metric")
narrowing = -moved.loc[(compas.title, "spd"), "change"]
compas_gap = -table9.loc[(compas.title, "baseline"), "spd"].mean()
law_bacc = table9.loc[law.title, "bacc"].groupby("model").mean()
law_swapped = swapped[law.title].groupby("model").mean()
in_print = ""
if not law.stand_in:  # The paper's numbers are of its own edition.
    ids = [f"p1.t9.law-{rows}.bacc" for rows in ("train", "both")]
    in_print = "The paper prints {} and {}.".format(
        *map(claims.published, ids)
    )

# %%
say(
    f"""At the paper's shares, and tested on real people, augmentation costs no
    accuracy that we can detect, and narrows COMPAS's gap from {compas_gap:.3f}
    to {compas_gap - narrowing:.3f}.

    On {law.title} the leap in balanced accuracy appears only with the
    arguments swapped, when those two rows score {law_swapped["training"]:.3f}
    and {law_swapped["training and test"]:.3f}. {in_print}""",
    check={
        "no change in accuracy is clear": cost["low"] * cost["high"] < 0,
        "the gap narrows a little": 0 < narrowing < compas_gap / 4,
        "balanced accuracy does not rise": (
            law_bacc < law_bacc.baseline + 0.005
        ),
        "the swap makes it leap": law_swapped > law_bacc.baseline + 0.1,
    },
)

# %% [markdown]
# ## Published against reproduced
#
# Read some of these verdicts with care. Those about the curves, and LAW's
# training row at 40%, depend on the number of centers, which we had to guess.
# COMPAS's training row uses every twin, so the guess plays no part in it, and
# we cannot explain where it differs.

# %% tags=["hide-input"]
twin_share = claims.settings("p1")["twin_share"]


def judge_table(data: Dataset) -> Iterator[claims.Claim]:
    for key, model in [("both", "training and test"), ("train", "training")]:
        other_way = swapped.loc[data.title, model].to_frame("bacc")
        variants = {"the arguments of balanced accuracy swapped": other_way}
        if key == "train" and twin_share[data.name] < 1:
            variants["all of the twins"] = table9.loc[data.title, "all twins"]
        yield from claims.table_row(
            f"p1.t9.{data.name}-{key}",
            f"{data.name.upper()}, twins in {model} rows",
            table9.loc[data.title, model],
            variants=variants,
            data=data,
        )


def above_the_rest(spd: pd.Series, percent: int) -> pd.Series:
    """The gap at one share of twins, minus the smallest at any other."""
    gaps = spd.abs().unstack("percent")
    return gaps[percent] - gaps.drop(columns=percent).min(axis=1)


# %% tags=["hide-input"]
def judge_words(data: Dataset) -> list[claims.Claim]:
    own, along = table9.loc[data.title], figure7.loc[data.title]
    before = own.loc["baseline"].abs()
    shift = own.loc["training"].abs() - before
    on_real_rows = by_seed(curves, "model", "percent").loc[data.title, "spd"]
    false_gain = swapped.loc[data.title, "training"] - before["bacc"]
    one_swapped = "the arguments swapped for this model but not the baseline"
    return claims.findings(
        f"p1.words.augmentation.{data.name}",
        {
            "closes": own.loc["training and test", "spd"],
            "narrows": shift["spd"],
            "free": shift["acc"],
            "bacc-rises": shift["bacc"],
            "steady": along["acc"].groupby("seed").agg(np.ptp),
            "fairest-at-all": above_the_rest(along["spd"], 100),
            "not-significant": moved.loc[(data.title, "spd"), "high"],
            "best-share": above_the_rest(
                on_real_rows["most realistic first"],
                round(100 * twin_share[data.name]),
            ),
        },
        variants={"bacc-rises": {one_swapped: false_gain}},
        data=data,
    )


claims.report(*([*judge_table(data), *judge_words(data)] for data in studies))

# %% [markdown]
# ## What this does not show
#
# A twin keeps every feature and changes only the group. Had a person really
# been born into the other group, much else in their record might have differed
# too, so a twin is no
# [counterfactual](../foundations/individual_fairness.ipynb). Our realism score
# is also one reading of a brief description: the scaling of the features and
# the number of centers are our choices.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: A harsh rule meets its twins
#
# A court approves only defendants with no prior offenses, a rule that needs no
# training. Predict its SPD on COMPAS once every row has its twin. Then
# `measure` it on the real people and on the doubled table.

# %% tags=["starter"]
doubled = with_twins(compas, 1.0, ranking[compas.title])
spd_real = ...  # both as measured, whatever you predicted
spd_doubled = ...

# %% tags=["check"]
with Check("Which rules could fail the second test?") as check:
    check.answered(spd_real, spd_doubled)
    for table, yours in [(compas, spd_real), (doubled, spd_doubled)]:
        refusals = table.X.priors_count.gt(0).groupby(table.X.race).mean()
        check.close(
            yours,
            refusals.diff().iloc[-1],
            "A decision of 1 approves, and goes to those whose `priors_count` "
            "is zero. Apply the rule to each table's own rows.",
        )

# %% tags=["solution"]
spd_real, spd_doubled = (
    measure(table, table.X["priors_count"] == 0)["spd"]
    for table in (compas, doubled)
)

# %% tags=["solution"]
say(
    f"""SPD is {spd_real:.3f} on real people and exactly {spd_doubled:.0f} on
    the doubled table.""",
    check={
        "the rule has a gap on real people": spd_real < -0.05,
        "it has none on the doubled table": spd_doubled == 0,
    },
)

# %% [markdown] tags=["solution"]
# Nothing was trained and no real person's decision changed. Every rule that
# does not read the group passes this test, even one that goes by a perfect
# stand-in for it, since a twin keeps the stand-in.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: A twin in the training rows
#
# Swap the logistic model for `DecisionTreeClassifier()`, which can memorize.
# The starter splits LAW after adding all twins. Build the honest fold from
# `split(law)`, with twins in its training rows only. Score the tree on both,
# and explain the difference in balanced accuracy.


# %% tags=["starter"]
def split(table: Dataset) -> Fold:
    order = np.random.default_rng(0).permutation(len(table))
    test, train = np.split(order, [len(table) // 5])
    return Fold(table.take(train), table.take(test), seed=0, number=0)


leaky = split(with_twins(law, 1.0, np.ones(len(law))))
honest = ...  # a Fold

# %% tags=["check"]
with Check("Now call `.score` on both folds.") as check:
    check.answered(honest)
    check.that(isinstance(honest, Fold), "`honest` should be a `Fold`.")
    first_split = split(law)
    check.that(
        honest.test.X.equals(first_split.test.X),
        "The test rows must be the real people of `split(law)`. Split first.",
    )
    paired = first_split.train.X.assign(race=0.5).mean()
    check.that(
        np.isclose(honest.train.X.mean(), paired, rtol=0, atol=1e-6),
        "Give each training row its twin, with `with_twins`, and nobody else.",
    )

# %% tags=["solution"]
unmixed = split(law)
every_twin = with_twins(unmixed.train, 1.0, np.ones(len(unmixed.train)))
honest = replace(unmixed, train=every_twin)
with_leak, without_leak = (
    fold.score(DecisionTreeClassifier())["bacc"] for fold in (leaky, honest)
)

# %% tags=["solution"]
say(
    f"""Balanced accuracy is {with_leak:.2f} when twins come before the split,
    and {without_leak:.2f} on real people.""",
    check={
        "the tree profits from the leak": with_leak > without_leak + 0.15,
        "the logistic model does not": (
            law_bacc["training and test"] < law_bacc.baseline + 0.02
        ),
    },
)

# %% [markdown] tags=["solution"]
# Four test rows in five have a twin among the training rows, with the same
# grades and the same label, and the tree looks it up. The paper's logistic
# model is too stiff to profit from the leak. Anyone who copied the design with
# a more flexible model would report a breakthrough.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Twins, or a deleted column?
#
# A vendor says that its logistic model "was trained on a world without
# discrimination", since every training row had a twin. A rival just deleted
# the group's column. A buyer asks you which is fairer. Answer in a paragraph,
# and say what would change your mind.

# %% [markdown] tags=["solution"]
# They are the same model, up to the strength of the penalty, so neither is
# fairer. Both give two people with the same record the same decision. Both
# keep whatever gap the other features carry, which on COMPAS is most of it.
# The twins' world is not free of discrimination: it copies every arrest record
# unchanged, however that record came about. The rival's method is easier to
# explain and to verify.
#
# The two could differ with another kind of model, or with only some of the
# twins, though this chapter found that the result then turns on an arbitrary
# setting. A good answer asks for both models' gaps on real people who were
# held out before any twin was made.

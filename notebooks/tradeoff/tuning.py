# %% [markdown]
# # Does a better-tuned model treat people more alike?
#
# Every error lands on somebody. A hopeful argument says that a model with
# fewer errors has fewer to spread unevenly, so tuning for accuracy should
# improve fairness for free.

# %% [markdown] tags=["paper"]
# Section 7.2 of the paper tries it, and reports that tuning for accuracy
# narrows the gap a little, while tuning for *balanced* accuracy can widen it a
# great deal.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - search a grid of settings, and judge the winner on rows that it never saw;
# - explain why the objective matters more to the gap than the search does;
# - recognize a setting that closes the gap by deciding nothing.
#
# Allow 15 minutes to read, and 30 for the exercises.

# %% tags=["parameters"]
datasets = ["compas", "law"]
folds = 10
seeds = 10
search_folds = 5  # each search is judged on one of these, which it never saw
repeats = 2  # of the stratified 5-fold inside each search

# %% tags=["hide-input"]
import pandas as pd
import seaborn as sns
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
from sklearn.pipeline import Pipeline

from fairnb import claims, findings, plots
from fairnb.datasets import Dataset, load_all
from fairnb.exercises import Check
from fairnb.experiments import Fold, Rows, by_seed, change, compare, kfold, run
from fairnb.methods import logistic
from fairnb.prose import introduce, say, stop_unless, summarize, with_intervals

stop_unless(
    min(folds, search_folds) >= 2, "Each count of folds must be 2 or more."
)
stop_unless(min(seeds, repeats) >= 1, "seeds and repeats must be at least 1.")

# %%
studies = load_all(datasets)
introduce(studies)

# %% [markdown] tags=["paper"]
# Our tests, before any search:
#
# - *Tuning for accuracy narrows the gap* if the paper's winning settings give
#   a smaller SPD, in size, than the baseline. *Tuning LAW for balanced
#   accuracy widens it* if they give a larger one.
# - *Those settings are the best* if, in our search, they score within 0.005
#   of the top.

# %% [markdown]
# ## The search
#
# A logistic regression has three settings worth turning. `C` says how freely
# the coefficients may grow. The penalty either shrinks them all (L2, written
# `l1_ratio=0`) or sets some to zero (L1, `l1_ratio=1`). And
# `class_weight="balanced"` makes the rare outcome count as much as the common
# one. The *solver* names scikit-learn's algorithm for the fitting, and not
# every solver handles both penalties. (For L1, `logistic()` reaches the named
# solver's minimum by a quicker route.)

# %%
ridge = {"solver": ["lbfgs"], "l1_ratio": [0], "C": [0.001, 0.01, 0.1, 1, 10]}
lasso = {"solver": ["liblinear"], "l1_ratio": [1], "C": [0.001, 0.01, 0.1, 1]}
saga = {"solver": ["saga"], "l1_ratio": [1], "C": [0.1]}
either_weight = {"class_weight": [None, "balanced"]}
settings_grid = [ridge | either_weight, lasso | either_weight, saga]

# %% [markdown] tags=["paper"]
# The paper prints its winners but not its grid, so this grid is ours. It
# includes all of the paper's winners. The `saga` solver appears only once,
# because it solves nearly the same problem as `liblinear`.

# %% [markdown]
# One search scores every setting on two objectives, accuracy and balanced
# accuracy, by repeated stratified 5-fold cross-validation. Scaling is part of
# the model, so it is learned anew inside each of those folds.


# %%
def objectives(model: Pipeline, X: pd.DataFrame, y: pd.Series) -> dict:
    correct = model.predict(X) == y
    return {"acc": correct.mean(), "bacc": correct.groupby(y).mean().mean()}


def search(fold: Fold) -> dict:
    inner = RepeatedStratifiedKFold(
        n_splits=5, n_repeats=repeats, random_state=fold.random_state
    )
    steps = [{f"model__{k}": v for k, v in g.items()} for g in settings_grid]
    searcher = GridSearchCV(
        logistic(), steps, scoring=objectives, cv=inner, refit=False
    )
    return fold.fit(searcher).cv_results_


# %% [markdown]
# The winner's score in a search flatters it, because it was picked for having
# that score. So each search sees only training rows, and we score every
# setting a second time on test rows that took no part in the choice.


# %%
def describe(settings: dict) -> str:
    penalty = "L1" if settings["l1_ratio"] else "L2"
    balanced = ", balanced" if settings.get("class_weight") else ""
    return f"{penalty} {settings['solver']}, C={settings['C']:g}{balanced}"


def search_then_test(fold: Fold) -> Rows:
    found = search(fold)
    for i, step in enumerate(found["params"]):
        settings = {k.removeprefix("model__"): v for k, v in step.items()}
        yield {
            "setting": describe(settings),
            "search_acc": found["mean_test_acc"][i],
            "search_bacc": found["mean_test_bacc"][i],
            **fold.score(logistic(**settings)),
        }


# %%
tried = run(search_then_test, studies, kfold(search_folds, seeds=1))

# %% [markdown]
# Here are the winners, and in how many of the searches each came first.

# %%
searches = tried.groupby(["data", "fold"], sort=False)
winners = pd.concat(
    tried.loc[searches[f"search_{o}"].idxmax()].assign(
        model=f"for {o.upper()}"
    )
    for o in ("acc", "bacc")
)
winners.groupby(["data", "model", "setting"]).size().to_frame("searches won")

# %% [markdown]
# When the winner changes with the rows, many settings are close to tied. Here
# is the whole grid, with a point for each setting. The higher a point, the
# better it scores, and the nearer the vertical line, the smaller its gap.

# %% tags=["hide-input"]
means = tried.groupby(["data", "setting"], sort=False).mean()
points = means.rename(columns={"acc": "Accuracy", "bacc": "Balanced accuracy"})
points = points.reset_index().melt(
    ["data", "setting", "spd"], ["Accuracy", "Balanced accuracy"]
)
weighted = points["setting"].str.endswith("balanced")
weights = weighted.map({False: "equal weights", True: "balanced weights"})
grid = sns.relplot(
    points,
    x="spd",
    y="value",
    hue=weights,
    style=weights,
    row="variable",
    col="data",
    palette=[plots.COLORS["baseline"], plots.COLORS["tuned"]],
    markers=["o", "^"],
    s=50,
    alpha=0.7,
    height=2.6,
    aspect=3,
    facet_kws={"sharey": False},
)
grid.set_axis_labels("Statistical parity difference", "Score on test rows")
plots.zero_line(grid, vertical=True)
plots.show(
    grid,
    alt="""Each setting of the grid as a point: its accuracy and balanced
    accuracy on test rows against its statistical parity difference. Settings
    with and without balanced class weights have different markers.""",
)

# %% [markdown]
# ## The winners, on rows they never saw
#
# The baseline is one of the grid's settings, so we can compare each search's
# winner with it on the same test rows.

# %%
untuned = tried[tried["setting"] == "L2 lbfgs, C=1"].assign(model="baseline")
side_by_side = pd.concat([untuned, winners])
summarize(by_seed(side_by_side, "model"))

# %% [markdown]
# As changes from the baseline, with 95% intervals. Tuning has found something
# only where an interval leaves out zero.

# %%
gains = change(side_by_side, "baseline", metrics=["acc", "bacc", "spd"])
with_intervals(gains)

# %% tags=["answer"]
subjects = {
    "for ACC": "Tuning for accuracy",
    "for BACC": "Tuning for balanced accuracy",
}
findings.against_baseline(side_by_side, studies, subjects, also="bacc")

# %% [markdown]
# ## The objective matters more than the search
#
# Tuning for accuracy finds no accuracy to gain, on either data set. Was the
# hopeful argument wrong, then? Not quite. Leave out the settings that decide
# alike for everyone, and look across the rest of COMPAS's grid.

# %%
compas, law = claims.papers_data("p1", studies)
deciding = means.loc[compas.title].query("0 < approved < 1")
together = deciding["acc"].corr(deciding["spd"].abs())
acc_gain = gains.xs(("for ACC", "acc"), level=("model", "metric"))

# %%
say(
    f"""There, accuracy and the size of the gap have a correlation of
    {together:.2f}.""",
    check={
        "neither interval shows a gain in accuracy": acc_gain["low"] <= 0,
        "tuning barely moves accuracy": acc_gain["change"].abs() < 0.005,
        "the more accurate settings have smaller gaps": together < -0.5,
    },
)

# %% [markdown]
# The more accurate settings do tend to have smaller gaps, but the baseline was
# already near the top. Tuning LAW for balanced accuracy is another matter.
# Balanced weights make the model take failure seriously.

# %%
approving = side_by_side.groupby(["data", "model"])["approved"].mean()
before, after = approving[law.title][["baseline", "for BACC"]]
balanced = gains.loc[law.title, "for BACC"]

# %%
say(
    f"""On {law.title} it approves {after:.0%} of students instead of
    {before:.0%}. Balanced accuracy rises by {100 * balanced.change.bacc:.0f}
    points, and the gap widens by {100 * balanced.change.spd:.0f}.""",
    check={
        "it approves fewer students": after < before,
        "balanced accuracy clearly rises": balanced.low.bacc > 0,
        "the gap clearly widens": balanced.low.spd > 0,
    },
)

# %% [markdown]
# The baseline's gap was smaller because it refused so few.
#
# ## Table 5: the paper's winners
#
# For the published numbers we take the paper's settings as given, and use the
# same folds as for [the baseline](baselines.ipynb).

# %%
printed = claims.settings("p1")["tuned"]


def printed_winners(data: Dataset) -> dict:
    return {
        "baseline": logistic(),
        "for ACC": logistic(**printed[data.name]["acc"]),
        "for BACC": logistic(**printed[data.name]["bacc"]),
    }


# %%
results = compare(printed_winners, studies, kfold(folds, seeds))

# %%
table5 = by_seed(results, "model")
size = table5["spd"].abs().unstack("model")
widening = size.sub(size["baseline"], axis="index")
slight = widening["for ACC"].groupby("data").mean()
summarize(table5)

# %%
say(
    f"""With the settings for accuracy, the gap narrows by
    {-100 * slight[compas.title]:.2f} points on COMPAS and
    {-100 * slight[law.title]:.2f} on {law.title}.""",
    check={"each narrows, by under a point": slight.between(-0.01, 0)},
)

# %% [markdown]
# That is the direction that the paper reports, and it leaves nearly all of the
# gap in place.
#
# ## Published against reproduced


# %% tags=["hide-input"]
def shortfall(data: Dataset) -> float:
    """How far the printed settings fall below the best in our search."""
    scores = means.loc[data.title]
    behind = scores.max() - scores
    return max(
        behind.loc[describe(settings), f"search_{objective}"]
        for objective, settings in printed[data.name].items()
    )


rows = [
    ("p1.t5.compas", "COMPAS, tuned", compas, "for ACC"),
    ("p1.t5.law-acc", "LAW, tuned for ACC", law, "for ACC"),
    ("p1.t5.law-bacc", "LAW, tuned for BACC", law, "for BACC"),
]
statements = [
    ("compas.narrows", compas, widening.loc[compas.title, "for ACC"]),
    ("law.narrows", law, widening.loc[law.title, "for ACC"]),
    ("law.widens", law, widening.loc[law.title, "for BACC"]),
    ("compas.winners", compas, shortfall(compas)),
    ("law.winners", law, shortfall(law)),
]
claims.report(
    *(
        claims.table_row(row, name, table5.loc[data.title, model], data=data)
        for row, name, data, model in rows
    ),
    *(
        claims.findings("p1.words.tuning", {ending: values}, data=data)
        for ending, data, values in statements
    ),
)

# %% [markdown]
# ## What this does not show
#
# A logistic regression with thousands of rows and a handful of columns has
# little to tune. A model that overfits badly could gain real accuracy from a
# search, and its gap might then move either way. Our intervals rest on few
# folds, since each needs a search of its own.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: A perfectly fair setting
#
# On COMPAS, the figure has points with no gap at all. Predict whom those
# models approve. Then find the settings in `tried`, and read their `approved`
# column.

# %% tags=["starter"]
they_approve = ...  # "everyone", "no one" or "half of each group"
gapless = ...  # the names of the settings, in a list

# %% tags=["check"]
with Check("What did the penalty do to the coefficients?") as check:
    check.answered(they_approve, gapless)
    on_grid = tried[tried["data"] == compas.title].set_index("setting")
    level = on_grid["spd"].eq(0).groupby("setting")
    named = check.options(gapless, level.groups)
    always, ever = ({*z.index[z]} for z in (level.all(), level.any()))
    check.that(
        always <= named <= ever,
        "Keep COMPAS's rows, and list every setting whose `spd` is zero. Gaps "
        "are negative here, so the lowest SPD is the widest gap.",
    )
    whom = ["no one", "half of each group", "everyone"]
    found = whom[round(2 * on_grid.query("spd == 0")["approved"].mean())]
    check.predicted(they_approve, whom, found, "whom they approve")

# %% tags=["solution"]
they_approve = "no one"
no_gap = tried.query("data == @compas.title and spd == 0")
gapless = list(no_gap["setting"].unique())
no_gap.groupby("setting")[["acc", "approved"]].mean().round(3)

# %% tags=["solution"]
emptied = logistic(solver="liblinear", l1_ratio=1, C=0.001)
emptied_score = emptied.fit(compas.X, compas.y).predict_proba(compas.X)

# %% tags=["solution"]
say(
    f"""They approve no one, and are right {no_gap["acc"].mean():.1%} of the
    time, which is worse than a coin.""",
    check={
        "every score is one half": emptied_score == 0.5,
        "they approve no one": no_gap["approved"] == 0,
        "a coin does better": no_gap["acc"] < 0.5,
    },
)

# %% [markdown] tags=["solution"]
# So strong an L1 penalty sets every coefficient to zero. You might expect the
# model to fall back on the commoner outcome and approve everyone. But
# `liblinear` penalizes the intercept too, so every score is exactly one half,
# and a tie is a refusal. A search for the smallest gap would have picked it.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Balanced weights, without the weights
#
# Did balanced weights teach the model anything new about LAW's students? The
# starter fits both models on half of the rows. Find one threshold for the
# *baseline's* scores that makes nearly the same decisions as the balanced
# model, and explain why it lies where it does.

# %% tags=["starter"]
fitting, judging = (law.take(range(i, len(law), 2)) for i in (0, 1))
halves = Fold(fitting, judging, seed=0, number=0)
plain_score = halves.probability(logistic())
balanced_decision = halves.predict(logistic(class_weight="balanced"))
same_at = ...  # approve where plain_score is above this

# %% tags=["check"]
with Check("Which number from the data chapter is that near?") as check:
    check.answered(same_at)
    by_line = plain_score > check.numbers(same_at, share=True)
    check.that(
        (by_line == balanced_decision).mean() > 0.95,
        "More than one decision in twenty differs. Balanced weights refuse "
        "more students. Which way must the threshold move for that?",
    )

# %% tags=["solution"]
same_at = fitting.y.mean()
agreement = ((plain_score > same_at) == balanced_decision).mean()

# %% tags=["solution"]
say(
    f"""At the pass rate itself, {same_at:.3f}, the two agree on
    {agreement:.1%} of {len(judging):,} students.""",
    check={"they nearly always agree": agreement > 0.97},
)

# %% [markdown] tags=["solution"]
# Balanced weights make passing and failing equally common, so an average
# student scores about one half, and the model refuses whoever is less likely
# to pass than the average. The ranking of students hardly changes. The large
# effect of "tuning" was a move of the threshold, which is
# [the next chapter's](threshold.ipynb) subject.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Tutoring or expulsion
#
# One school will offer tutoring to the students whom its model expects to
# fail. Another will expel them. Which objective suits each, and does a wide
# gap mean the same thing in both?

# %% [markdown] tags=["solution"]
# For tutoring, a missed student is the costly mistake and a needless offer is
# cheap. That suits balanced accuracy, which finds far more of those who fail.
# The wide gap then means that more help goes to the group that fails more
# often, and narrowing it would take help away from them.
#
# For expulsion, the costly mistake is to end the career of someone who would
# have passed, and most of those whom the balanced model picks out would have.
# Accuracy is the less harmful objective, and a good answer may well say that
# no model here is fit for the purpose. The same gap now measures a harm. SPD
# cannot tell the two schools apart, because it does not know what a decision
# does to a person.

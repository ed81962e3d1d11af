# %% [markdown]
# # The book's study, on your table and your model
#
# If a model approves one group less often than another, what would it cost to
# narrow that gap? Who would gain and lose? Would another analyst have found
# the same gap? Some remedies need each person's group *on the day of the
# decision*, when it may be unknown or unlawful to use, so we keep them apart.

# %% [markdown] tags=["paper"]
# Here it runs on COMPAS, around a logistic regression. To run it on
# [your own table](../../book/manual/building.md#the-whole-study), and on a
# scikit-learn model that a file of yours defines:
#
# ```sh
# fairnb run study --data loans.toml -p model my_models.py:pipeline
# ```

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - compare every remedy around a model of your own, on the same folds;
# - price a bound on the gap, with and without the group on the day;
# - count the people whom a remedy helps and harms.
#
# Allow 15 minutes to read, and 25 for the exercises.

# %% tags=["parameters"]
datasets = ["compas"]  # one name, description or Dataset
model = ""  # "file.py:name", or an estimator; by default logistic regression
bound = 0.05  # the largest gap in approvals that a remedy may aim for
folds = 5
seeds = 2
export = ""  # a folder for the tables as CSV, and the figures as SVG

# %% tags=["hide-input"]
from itertools import count, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from joblib import parallel_config

from fairnb import experiments, findings, methods, plots
from fairnb.datasets import Dataset, load_all
from fairnb.exercises import Check
from fairnb.experiments import Fold, Rows, kfold, measure, noting_warning, run
from fairnb.files.export import write_csv
from fairnb.prose import introduce, literal, stop_unless

stop_unless(len(datasets) == 1, "The study takes one table at a time.")
stop_unless(0 <= bound <= 1, "bound must be from 0 to 1, such as 0.05.")
stop_unless(not Path(export).is_file(), "export must be a folder, not a file.")

# %%
(data,) = load_all(datasets)
own = methods.logistic() if model == "" else experiments.load_model(model)
group, splits = data.protected, kfold(folds, seeds)
introduce([data]) if model == "" else introduce([data], baseline="your model")

# %% [markdown]
# A pipeline that names text columns gets them as text, and fills in missing
# values by itself.
#
# ## Every method
#
# Every remedy but the adversary wraps the baseline, and all make their choices
# on training rows. Group thresholds and the blind threshold search for the
# most accurate rule whose gap is within `bound`, and reject option for the
# best in balanced accuracy. *Twins* are copies of the training rows with the
# other group.

# %%
aim = {"group": group, "bound": bound}
remedies = {
    "group thresholds": methods.GroupThresholds(own, **aim, folds=3),
    "blind threshold": methods.BlindThreshold(own, **aim),
    "reject option": methods.RejectOption(own, **aim, privileged=1, folds=3),
    "reweighing": methods.Reweighing(own, group=group),
    "twins": methods.Augmentation(own, group=group),
    "hiding the group": methods.Unaware(own, group=group),
    "F1 threshold": methods.F1Threshold(own, folds=3),
    "adversary": methods.AdversarialDebiasing(
        group=group, criterion="statistical_parity"
    ),
}

# %% [markdown]
# Not every remedy can wrap every model: a threshold needs probabilities, and
# reweighing needs a model that takes weights. So we try each once.

# %%
whole, left_out = Fold(data, data, seed=0, number=0), {}
whole.predict(own)
for name, remedy in remedies.items():
    try:
        noting_warning(whole.fit, remedy)
    except (ValueError, TypeError) as error:
        # A list in the message could hold someone's values.
        left_out[name] = str(error).partition("\n")[0].partition("[")[0]
if model != "":
    left_out["adversary"] = "It trains a model of its own, and wraps none."
remedies = {name: m for name, m in remedies.items() if name not in left_out}

# %% [markdown]
# Whether a fitted model needs the group is something that we can test. Give
# every test row the other group, and see whether any score moves. If none
# does, any value will do in that column.


# %%
def needs_group(fitted: Any, X: pd.DataFrame) -> bool:
    outputs = ["decision_function", "predict_proba", "predict"]
    score = next(getattr(fitted, o) for o in outputs if hasattr(fitted, o))
    return not np.allclose(score(X), score(X.assign(**{group: 1 - X[group]})))


def every_method(fold: Fold) -> Rows:
    test, before = fold.test, fold.predict(own)
    for name, method in {"baseline": own, **remedies}.items():
        fitted, warned = noting_warning(fold.fit, method)
        after = fitted.predict(test.X)
        yield {
            "model": name,
            **measure(test, after),
            "needs group": needs_group(fitted, test.X),
            "warned": warned,
            "gain": test.y.index[after > before],
            "lose": test.y.index[after < before],
        }


with parallel_config(n_jobs=-1):  # on every core that is free
    results = run(every_method, [data], splits)

# %% [markdown]
# The table is in percent, on test rows, and gives the gap's 95% interval. A
# fit *warns* if it gives everyone one decision, barely beats a coin, misses
# its bound, works against the group that is behind, or has too few of a group.

# %% tags=["hide-input"]
of = dict(list(results.groupby("model", sort=False)))
needs = results.groupby("model", sort=False)["needs group"].any()
gaps = pd.DataFrame(
    [experiments.estimate(rows, "spd") for rows in of.values()], list(of)
).rename(columns={"mean": "gap"})
scores = results.groupby("model")[["acc", "bacc", "approved", "warned"]].mean()
compared = 100 * gaps.join(scores).rename_axis("method")
compared.insert(0, "needs group", needs.map({True: "yes", False: "no"}))
compared.round(1).rename_axis(None)

# %% tags=["hide-input"]
ON_THE_DAY = {"yes": "needs the group on the day", "no": "does not need it"}
tints = [plots.COLORS[name] for name in ("group thresholds", "unaware")]
kinds = compared.assign(kind=compared["needs group"].map(ON_THE_DAY))
palette = dict(zip(ON_THE_DAY.values(), tints, strict=True))
gap_plot = plots.intervals(
    kinds, "gap", "method", hue="kind", palette=palette, height=3.2
).set_axis_labels("Gap in approvals, in points", "")
plots.zero_line(gap_plot, vertical=True)
plots.show(gap_plot, alt="Each method's gap, with its 95% interval.")

# %% [markdown]
# ## Two frontiers
#
# Tightening the bound step by step traces what each smaller gap costs. One
# frontier gives each group its own threshold. The other is *blind*: it uses
# the group in training only, and leans on whatever stands in for it.

# %%
BOUNDS = sorted({0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 1, bound})


def both_frontiers(fold: Fold) -> Rows:
    train, test, decided = fold.train, fold.test, {}
    if "group thresholds" in remedies:
        held_out = methods.cross_validated_scores(
            fold.seeded(own), train.X, train.y, folds=3,
            random_state=fold.random_state,
        )[:, 1]  # fmt: skip
        rules = methods.search_frontier(
            held_out, train.y, train.X[group], bounds=BOUNDS
        )
        score = fold.probability(own), test.X[group]
        decided["group thresholds"] = [rule.chance(*score) for rule in rules]
    if blind := remedies.get("blind threshold"):
        steps = noting_warning(fold.fit, blind)[0].frontier(BOUNDS)
        decided["blind threshold"] = [step.predict(test.X) for step in steps]
    for name, each in decided.items():
        for limit, decisions in zip(BOUNDS, each, strict=True):
            yield {"method": name, "bound": limit, **measure(test, decisions)}


traced = run(both_frontiers, [data], splits, intervals=False)

# %% [markdown]
# Each point is one bound, averaged over the folds. Read the two panels
# together: a gap can also be closed by approving everyone, or no one. A
# remedy that was left out has no frontier.

# %% tags=["hide-input"]
shown = {"acc": "Accuracy (%)", "approved": "People approved (%)"}
traced = traced.reindex(columns=["method", "bound", "spd", *shown])
frontiers = 100 * traced.groupby(["method", "bound"], sort=False).mean()
frontier_plot, (axes,) = plots.grid(columns=2)
for ax, (column, label) in zip(axes, shown.items(), strict=True):
    for name, line in frontiers.groupby("method", sort=False):
        tint = tints[name == "blind threshold"]
        ax.plot(line["spd"], line[column], ".-", color=tint, label=name)
    ax.plot(*compared.loc["baseline", ["gap", column]], "k*", label="baseline")
    ax.set(xlabel="Gap in approvals, in points", ylabel=label)
    plots.zero_line(ax, vertical=True)
axes[0].legend()
plots.show(frontier_plot, alt="Accuracy and approvals against the gap.")

# %% [markdown]
# ## Who gains, and who loses?
#
# A person *gains* if the remedy approves them and the baseline does not, and
# *loses* in the opposite case. Here is the percentage of each group that does.


# %%
def percent_who(rows: pd.DataFrame, move: str) -> pd.Series:
    moved = data.group.loc[np.concatenate(rows[move].tolist())]
    return 100 * moved.value_counts() / (seeds * data.group.value_counts())


moves = pd.DataFrame(
    [
        (
            name,
            side,
            *(percent_who(of[name], m)[side] for m in ("gain", "lose")),
        )
        for name in remedies
        for side in (data.unprivileged, data.privileged)
    ],
    columns=["method", "group", "gain", "lose"],
).set_index(["method", "group"])
moves.round(1).rename_axis([None, None])

# %% [markdown]
# ## Would another analyst have found the same gap?
#
# Before any remedy, an analyst picks a model, shows it the group or not, and
# cuts its scores somewhere. We take every path through those choices. The
# second cutoff approves as many training rows as had the favorable outcome.

# %%
learners = {"logistic": methods.logistic(), "boosted": experiments.boosted()}
if model != "" and hasattr(whole.seeded(own), "predict_proba"):
    learners["yours"] = own
CHOICES = ["model", "group", "cutoff"]


def every_path(fold: Fold) -> Rows:
    for (name, one), seen in product(learners.items(), ["seen", "hidden"]):
        hidden = methods.Unaware(one, group=group)
        fitted = fold.fit(one if seen == "seen" else hidden)
        train = fitted.predict_proba(fold.train.X)[:, 1]
        test = fitted.predict_proba(fold.test.X)[:, 1]
        matched = np.quantile(train, 1 - fold.train.y.mean())
        for cutoff, value in {"one half": 0.5, "base rate": matched}.items():
            path = {"model": name, "group": seen, "cutoff": cutoff}
            yield path | measure(fold.test, test > value)


tried = run(every_path, [data], splits, intervals=False)
paths = 100 * tried.groupby(CHOICES)[["spd", "acc", "approved"]].mean()

# %% tags=["hide-input"]
path_plot = sns.catplot(
    paths.reset_index(), x="spd", y="model", hue="group", col="cutoff",
    kind="point", linestyle="none", errorbar=None, dodge=0.2, height=2.4,
    palette={"seen": tints[0], "hidden": tints[1]}, markers=["o", "s"],
).set_axis_labels("Gap in approvals, in points", "")  # fmt: skip
plots.zero_line(path_plot.set_titles("Cutoff: {col_name}"), vertical=True)
for text in path_plot.legend.texts:
    text.set_text(f"group {text.get_text()}")
plots.show(
    path_plot, alt="The gap for each model, cutoff and use of the group."
)

# %% tags=["hide-input"]
tables = {"methods": compared, "frontiers": frontiers, "moves": moves}
figures = {"methods": gap_plot, "frontiers": frontier_plot}
tables["choices"], figures["choices"] = paths, path_plot
if export:
    places = (Path(export).expanduser() / f"study-{n}" for n in count(1))
    folder = next(place for place in places if not place.exists())
    folder.mkdir(parents=True)
    for name, table in tables.items():
        write_csv(table, folder / f"{name}.csv")
    for name, drawn in figures.items():
        drawn.figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
    print(f"The tables and figures are in {folder.name}.")

# %% [markdown] tags=["paper"]
# ## The result


# %% tags=["answer", "hide-input"]
def in_words(name: str) -> str:
    (gain, lose), (gain_too, lose_too) = moves.loc[name].to_numpy()
    effect = findings.contrast(of["baseline"], of[name], data, "This remedy")
    return f"""**{name.capitalize()}.** {effect} Of
{findings.quoted(data.unprivileged)}, {gain:.1f}% gain an approval and
{lose:.1f}% lose one; of {findings.quoted(data.privileged)}, {gain_too:.1f}%
gain and {lose_too:.1f}% lose."""


def in_short(data: Dataset) -> list[str]:
    return [
        findings.describe(of["baseline"], data, "The baseline model"),
        *findings.by_need_of_group(results),
        *map(in_words, list(remedies)[:2]),
        f"""**Other choices.** With no remedy, {len(paths)} choices of model,
cutoff and use of the group put the gap between {paths["spd"].min():+z.1f} and
{paths["spd"].max():+z.1f} points. Below zero,
{findings.quoted(data.unprivileged)} is approved less often.""",
        *(f"*Left out: {k}.* {literal(why)}" for k, why in left_out.items()),
    ]


findings.answer([data], in_short)

# %% [markdown]
# ## What this does not show
#
# Each interval stands alone, so among many remedies one can look good by
# luck. The frontiers, the gains and the choices have no intervals. Accuracy is
# measured against the recorded outcomes, which
# [may themselves be biased](../beyond/biased_labels.ipynb). Only the gap in
# approvals is bounded, and closing it can widen others. A remedy that does not
# need the group may still lean on its proxies, and nothing here says whether
# that is lawful.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: If you may not ask
#
# Suppose that nobody's group is known on the day. Of the methods in `compared`
# that you could still use, which leaves the smallest gap, in either direction?

# %% tags=["starter"]
usable = ...  # a method's name

# %% tags=["check"]
with Check("Now compare its accuracy with that of group thresholds.") as check:
    check.answered(usable)
    named = check.option(usable, needs.index)
    check.that(not needs[named], "That one needs the group on the day.")
    sizes = compared["gap"][~needs].abs().round(1)  # as the table shows them
    check.that(
        sizes[named] == sizes.min(),
        "Another leaves less. Compare sizes, whatever their signs.",
    )

# %% tags=["solution"]
usable = compared[compared["needs group"] == "no"]["gap"].abs().idxmin()

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Count people, not points
#
# `moves` is in percent of each group. In the whole table, how many people lose
# an approval under group thresholds? `data.group` has each person's group.

# %% tags=["starter"]
losers = ...  # a number of people

# %% tags=["check"]
with Check("What would you tell one of them?") as check:
    check.answered(losers)
    check.close(
        losers,
        of["group thresholds"]["lose"].map(len).sum() / seeds,
        "Take each group's `lose` as a percentage of that group's own size.",
        within=1 + 0.0005 * len(data),  # The table shows rounded percents.
        share=False,
    )

# %% tags=["solution"]
percent = moves.loc["group thresholds", "lose"]
losers = round((percent * data.group.value_counts()).sum() / 100)

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Search for the smallest gap
#
# A colleague tunes a model with `GridSearchCV`, and scores each setting by its
# gap alone. Which settings will win, and what should they do instead?

# %% [markdown] tags=["solution"]
# Those that learn least, since a model that ignores its rows treats all groups
# alike. [`FairnessScorer`](../../book/manual/package.md#scorers) gives its
# worst score to one decision for everyone, and warns of a coin, but a weak
# model can still win. It is better to score accuracy too, and take the most
# accurate setting within a bound on the gap, as the frontiers above do.

# %% [markdown]
# # Where should the line be drawn?
#
# A model gives each person a probability, and somebody must decide how much is
# enough. The custom is one half, but nothing makes it right.
# Here the threshold moves to where F1 is highest. What does that do to the gap
# between the groups, and to accuracy?

# %% [markdown] tags=["paper"]
# Section 7.3 of the paper finds that the gap shrinks as F1 rises. Is that
# accuracy and fairness rising together?

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - read scores and gaps off a sweep of thresholds;
# - choose a threshold on training rows, and say how firmly the data fix it;
# - derive a threshold from the costs of the two mistakes.
#
# Allow 15 minutes to read, and 30 for the exercises.

# %% tags=["parameters"]
datasets = ["compas", "law"]
folds = 10
seeds = 10

# %% tags=["hide-input"]
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from fairnb import claims, findings, plots
from fairnb.datasets import Dataset, load_all
from fairnb.exercises import Check
from fairnb.experiments import (
    Fold,
    Rows,
    by_seed,
    change,
    kfold,
    measure,
    measure_thresholds,
    run,
)
from fairnb.methods import F1Threshold, logistic
from fairnb.prose import introduce, say, summarize, with_intervals

# %%
studies = load_all(datasets)
introduce(studies)

# %% [markdown] tags=["paper"]
# The paper searches with Yellowbrick, a plotting library, and says that the
# best threshold narrows the gaps by 26% to 31%. Those percentages follow from
# the cells of its Tables 4 and 6, so we judge the cells. We also take the
# threshold that is best *on the training rows*, and test three directions on
# the test rows: SPD narrows, F1 rises, and balanced accuracy falls. If one
# fails, we try the thresholds that the paper prints. And accuracy must lose
# less than 5% of its value.

# %% [markdown]
# ## Try every threshold
#
# The model stays the same throughout. We fit it once per fold, and approve
# whoever scores above 0.01, then above 0.02, and so on.

# %%
thresholds = np.arange(1, 100) / 100


def every_threshold(fold: Fold) -> Rows:
    score = fold.probability(logistic())
    return measure_thresholds(fold.test, score, thresholds)


sweep = run(every_threshold, studies, kfold(folds, seeds))
mean = sweep.groupby(["data", "threshold"]).mean()

# %% tags=["hide-input"]
figure, axes = plots.metric_curves(sweep, studies, "threshold", "Threshold")
for (top, bottom), data in zip(axes, studies, strict=True):
    peak, color = mean.loc[data.title, "f1"].idxmax(), plots.COLORS["f1"]
    top.axvline(peak, color=color, linestyle=":")
    bottom.axvline(peak, color=color, linestyle=":")
    bottom.text(peak, bottom.get_ylim()[0], " best F1", c=color, va="bottom")
plots.show(
    figure,
    alt="""Accuracy, balanced accuracy, F1 and both gaps against the
    threshold. Near a threshold of zero everyone is approved and the gaps
    vanish. A dotted line marks the best F1.""",
)

# %% [markdown]
# The shading is one standard deviation between folds. Look at the left edge of
# the lower panels: as the threshold nears zero everyone comes to be approved,
# and then there is no gap.
#
# ## Find the best F1
#
# The search is one line: for each seed, average F1 over the folds and take the
# peak.

# %%
f1 = by_seed(sweep, "threshold")["f1"].unstack("threshold")
best = f1.idxmax(axis=1).to_frame("best threshold")
summarize(best, digits=2)

# %% [markdown]
# A peak means little if the summit is a plateau. These are the lowest and the
# highest thresholds whose F1 is within 0.001 of the best:


# %%
def plateau(curve: pd.Series) -> pd.Series:
    near = curve.index[curve >= curve.max() - 0.001]
    return pd.Series({"from": near.min(), "to": near.max(), "F1": curve.max()})


plateaus = f1.groupby("data", sort=False).mean().apply(plateau, axis=1)
plateaus.round(3)

# %% [markdown]
# A small spread between seeds is deceptive, since every seed reshuffles the
# same people. To see how far the peak would move with *other* people, give
# everyone an *out-of-fold* score, from the model that did not train on them.
# Then draw people at random with replacement, and find the peak again.


# %%
def out_of_fold(data: Dataset) -> np.ndarray:
    def scores(fold: Fold) -> Rows:
        score = fold.probability(logistic())
        yield {"score": pd.Series(score, fold.test.y.index)}

    parts = run(scores, [data], kfold(folds, seeds=1))["score"]
    return pd.concat(list(parts)).sort_index().to_numpy()


def peaks_of_resamples(data: Dataset) -> Iterator[float]:
    score, everyone = out_of_fold(data), data.fixed_order()
    rng = np.random.default_rng(0)
    for _ in range(200):
        rows = rng.choice(everyone, len(data))
        curve = measure_thresholds(data.take(rows), score[rows], thresholds)
        yield max(curve, key=lambda point: point["f1"])["threshold"]


# %%
peaks = pd.DataFrame({d.title: list(peaks_of_resamples(d)) for d in studies})
middle_95 = peaks.quantile([0.025, 0.975], interpolation="nearest")
middle_95.set_axis(["2.5% of peaks are below", "2.5% are above"]).T

# %% [markdown]
# The wider that range, the less the word "best" should impress you.
#
# ## Choose on one set of rows, judge on another
#
# Those peaks were found on the test rows, which a real decision maker never
# has. `F1Threshold` runs the same search by cross-validation *inside* the
# training rows, and only then meets the test rows.


# %%
def chosen_in_training(fold: Fold) -> Rows:
    model = fold.fit(F1Threshold(logistic()))
    decisions = model.predict(fold.test.X)
    yield {"threshold": model.threshold_, **measure(fold.test, decisions)}


chosen = run(chosen_in_training, studies, kfold(folds, seeds))

# %%
chosen.groupby("data")["threshold"].agg(["min", "median", "max"])

# %% [markdown]
# Each fold has chosen a threshold of its own. Here is what those choices
# change, against the usual one half, with 95% intervals.

# %%
at_half = sweep[sweep["threshold"] == 0.5].assign(model="one half")
results = pd.concat([at_half, chosen.assign(model="chosen in training")])
moved = change(results, "one half", metrics=["acc", "f1", "spd"])
with_intervals(moved)


# %% tags=["answer"]
def moving_the_line(data: Dataset) -> list[str]:
    before, after = (t[t["data"] == data.title] for t in (at_half, chosen))
    move = (
        "Moving the threshold from 0.5 to the best for F1 (a median of "
        f"{after['threshold'].median():.2f} over the folds)"
    )
    return [
        findings.describe(before, data, "The baseline model"),
        findings.contrast(before, after, data, move, also="f1"),
    ]


findings.answer(studies, moving_the_line, findings.SEES_THE_GROUP)

# %% [markdown]
# ## On COMPAS, F1 and fairness rise for one reason
#
# The peak has a reason to lie below one half. F1 ignores correct refusals, so
# it prefers a model that approves more people. If scores are
# [calibrated](../foundations/group_fairness.ipynb) (of those scored 0.3, 30%
# have the favorable outcome), the best threshold is half of the best F1
# ([Lipton et al. 2014](../../book/references.md)).

# %%
compas, law = claims.papers_data("p1", studies)
compas_peak = mean.loc[compas.title, "f1"].idxmax()
if_calibrated = plateaus.loc[compas.title, "F1"] / 2
approving = results.groupby(["data", "model"])["approved"].mean()[compas.title]
on_compas = moved.loc[compas.title, "chosen in training"]

# %%
say(
    f"""That would be {if_calibrated:.2f} here. The peak is near
    {compas_peak:.2f}, so these scores are not quite calibrated. Moving the
    line takes the share approved from {approving["one half"]:.0%} to
    {approving["chosen in training"]:.0%}.""",
    check={
        "the peak is below one half": compas_peak < 0.5,
        "it is above the calibrated one": (
            middle_95[compas.title] > if_calibrated
        ),
        "F1 clearly rises": on_compas.low.f1 > 0,
        "the gap clearly narrows": on_compas.high.spd < 0,
        "accuracy clearly falls": on_compas.high.acc < 0,
    },
)

# %% [markdown]
# That one change both raises F1 and narrows the gap, on rows that the choice
# never saw. The effect is real. But plain accuracy *falls*, so whether this
# counts as "more accurate and fairer" depends entirely on whether F1 is what
# you care about.
#
# ## On LAW, the best threshold is mostly noise

# %%
low, high = plateaus.loc[law.title, ["from", "to"]]
law_gap = mean.loc[law.title, "spd"]
on_law = moved.loc[law.title, "chosen in training"]

# %%
say(
    f"""On {law.title}, every threshold from {low:.2f} to {high:.2f} is within
    0.001 of the best F1, and across that range SPD runs from
    {law_gap[low]:.3f} to {law_gap[high]:.3f}.""",
    check={
        "the summit is a plateau": high - low > 0.1,
        "the gap varies much across it": (
            law_gap[high] < 1.5 * law_gap[low] < 0
        ),
        "other people move the peak": np.ptp(middle_95[law.title]) > 0.05,
        "the search narrows the gap": on_law.change.spd < 0,
        "F1 does not move": abs(on_law.change.f1) < 0.001,
        "any lower threshold narrows it": law_gap.loc[:0.49] > law_gap[0.5],
        "the lower, the more": law_gap[0.2] > law_gap[0.3] > law_gap[0.4],
    },
)

# %% [markdown]
# F1 hardly cares where the line goes, and the gap cares a great deal. The
# search does narrow the gap, while F1 does not move. But any threshold below
# one half would have narrowed it, and the lower the more. How much "optimizing
# F1" helps is an accident of where on the plateau the search stops, for the
# paper as for us.
#
# ## Table 6: the paper's thresholds
#
# The paper prints one threshold for each data set. We read those off the
# sweep, and set them beside ours.

# %%
printed = claims.settings("p1")["threshold"]
by_title = {data.title: printed[data.name] for data in studies}
as_printed = sweep[sweep["threshold"] == sweep["data"].map(by_title)]
all_three = pd.concat([results, as_printed.assign(model="the paper's")])
table6 = by_seed(all_three, "model")
summarize(table6)

# %% [markdown]
# ## Published against reproduced


# %% tags=["hide-input"]
def effects(data: Dataset, model: str) -> dict:
    """What a threshold changes from one half, by the id of each finding."""
    half, new = (table6.loc[data.title, m].abs() for m in ("one half", model))
    lost = 1 - new["acc"] / half["acc"]
    return {"acc": lost, **(new - half)[["spd", "bacc", "f1"]]}


# %% tags=["hide-input"]
def judge(data: Dataset) -> Iterator[claims.Claim]:
    row, name = f"p1.t6.{data.name}", data.name.upper()
    yield claims.number(
        f"{row}.threshold",
        f"{name}: the threshold with the best F1",
        best.loc[data.title, "best threshold"],
        data=data,
    )
    yield from claims.table_row(
        row,
        f"{name}, the paper's threshold",
        table6.loc[data.title, "the paper's"],
        data=data,
    )
    theirs = effects(data, "the paper's")
    variant = f"the paper's threshold of {printed[data.name]}"
    yield from claims.findings(
        f"p1.words.threshold.{data.name}",
        effects(data, "chosen in training"),
        variants={k: {variant: v} for k, v in theirs.items() if k != "acc"},
        data=data,
    )


claims.report(*map(judge, studies))

# %% [markdown]
# ## What this does not show
#
# One threshold for everyone is a blunt tool, which closes the gap only by
# approving nearly everyone or nearly no one.
# [A threshold for each group](../foundations/fixing_models.ipynb) can close it
# at any approval rate, though it treats equal scores unequally. And F1 is no
# substitute for knowing what a wrongful refusal and a wrongful approval cost.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: The other positive
#
# F1 depends on which outcome is called positive, and ProPublica would have
# chosen rearrest. Predict whether COMPAS's best threshold then lies below or
# above one half. Find it among `thresholds`, still approving the scores above
# it. Does "optimizing F1" still narrow the gap?

# %% tags=["starter"]
compas_score = out_of_fold(compas)
side_of_half = ...  # "below" or "above"
other_best = ...  # the threshold with the best F1 for rearrest

# %% tags=["check"]
with Check("Now read its gap from the first figure.") as check:
    check.answered(side_of_half, other_best)
    your_line = check.numbers(other_best, share=True)
    yours, *others = (
        f1_score(compas.y, compas_score > t, pos_label=0, zero_division=0)
        for t in [your_line, *thresholds]
    )
    check.that(
        yours > max(others) - 0.001,
        "That is near the peak for the favorable outcome. A true positive is "
        "now someone who was refused and rearrested."
        if abs(your_line - compas_peak) < 0.035
        else "F1 is twice the correct refusals, over the number refused plus "
        "the number rearrested. Another threshold scores higher.",
    )
    sides = {-1: "below", 0: "one half", 1: "above"}
    lies = sides[np.sign(thresholds[np.argmax(others)] - 0.5)]
    check.predicted(side_of_half, ["below", "above"], lies, "the threshold")


# %% tags=["solution"]
def f1_of_rearrest(threshold: float) -> float:
    refused, rearrested = compas_score <= threshold, compas.y == 0
    hit = (refused & rearrested).sum()
    return 2 * hit / (refused.sum() + rearrested.sum())


side_of_half, other_best = "above", max(thresholds, key=f1_of_rearrest)
usual, ours, other = (
    mean.loc[compas.title, t] for t in (0.5, compas_peak, other_best)
)

# %% tags=["solution"]
say(
    f"""The best threshold is now {other_best:.2f}, and the share approved
    falls to {other.approved:.0%}. SPD is {other.spd:.2f}, against
    {usual.spd:.2f} at one half and {ours.spd:.2f} at the chapter's peak.""",
    check={
        "fewer are approved": other.approved < usual.approved,
        "the gain in fairness has all but gone": (
            other.spd - usual.spd < (ours.spd - usual.spd) / 3
        ),
    },
)

# %% [markdown] tags=["solution"]
# F1 rewards predicting whatever is called positive. The gain in fairness has
# all but gone: it came from which outcome we had coded as 1.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Start from the costs
#
# A court holds that a wrongful refusal is three times as bad as a wrongful
# approval. Take the score $R$ as a person's true chance of the favorable
# outcome, and derive the threshold with the lowest expected cost. Look up its
# SPD on COMPAS in `mean`, and explain the change.

# %% tags=["starter"]
by_cost = ...  # a threshold
spd_by_cost = ...  # from mean.loc[compas.title]

# %% tags=["check"]
with Check("How many people does the court now refuse?") as check:
    check.answered(by_cost, spd_by_cost)
    check.avoids(
        by_cost,
        3 / 4,
        "If refusing wrongly is the worse mistake, should approval be harder "
        "to get, or easier?",
    )
    check.close(
        by_cost,
        1 / 4,
        "At the threshold, both decisions have the same expected cost. With "
        "what chance is a refusal wrong, and with what chance an approval?",
    )
    check.close(
        spd_by_cost,
        mean.loc[(compas.title, 1 / 4), "spd"],
        "The threshold is right. Read the `spd` column at that row.",
    )

# %% [markdown] tags=["solution"]
# Refusing someone costs $3R$ on average and approving costs $1 - R$. The court
# should approve whenever $3R > 1 - R$.

# %% tags=["solution"]
by_cost = 1 / (1 + 3)
lenient = mean.loc[compas.title, by_cost]
spd_by_cost = lenient.spd
usual, ours = (mean.loc[compas.title, t] for t in (0.5, compas_peak))

# %% tags=["solution"]
say(
    f"""At {by_cost}, SPD is {spd_by_cost:.2f}. That is narrower than at F1's
    peak, because only {1 - lenient.approved:.0%} of defendants are refused.
    Accuracy drops to {lenient.acc:.1%}.""",
    check={
        "the gap is narrower than at F1's peak": ours.spd < spd_by_cost < 0,
        "accuracy drops": lenient.acc < usual.acc,
    },
)

# %% [markdown] tags=["solution"]
# The drop need not trouble this court. Accuracy counts both mistakes alike,
# and the court does not.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: A rule with a loophole
#
# A regulator proposes that any model is acceptable if its SPD is within 0.05
# of zero. Use the first figure to show how an agency could comply without
# changing its model. Then amend the rule.

# %% [markdown] tags=["solution"]
# On COMPAS the gap vanishes at both edges. The agency can set the threshold
# near zero and release nearly everyone, or near one and hold nearly everyone.
# The second complies by making both groups worse off.
#
# One amendment is to publish each group's approval rate beside the gap, and to
# require that the model clearly beat the better of "approve everyone" and
# "refuse everyone". Another is a floor under each group's approval rate, which
# cannot be met by refusing more people. A good answer sees that a gap says
# nothing about levels.
# [The price of fairness](../beyond/price_of_fairness.ipynb) finds the most
# accurate way to meet such a bound.

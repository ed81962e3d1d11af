# %% [markdown]
# # Does it matter when you intervene?
#
# A bank finds that its model refuses women too often. One engineer proposes
# to retrain it with a fairness goal. Another proposes to keep it, and adjust
# its decisions afterward. Both promise the same gap and the same accuracy, so
# the choice looks like a technical detail.
#
# [Aler Tubella, Barsotti, Koçer and Mendez (2022)](../../book/references.md),
# "the paper" in this part and "paper 2" after it, argue that it is an ethical
# choice, because the two fixes give the loans to *different women*. This
# chapter builds both methods on invented applicants, where we know the truth.
# The next ones put the paper's evidence to the test. For a course, three
# chapters carry the argument: this one, [the credit study](credit_study.ipynb)
# and [the test of who is helped](commonality.ipynb).

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - apply reject option by hand, as a threshold for each group;
# - say what an adversary must see to close each kind of gap;
# - predict which applicants each method helps, and when it overshoots.
#
# Allow 20 minutes to read, and 30 for the exercises.

# %% tags=["parameters"]
applicants = 3000
seeds = 10
margin = 0.1

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.base import clone

import fairnb
from fairnb import plots
from fairnb.datasets import planted_proxies
from fairnb.exercises import Check
from fairnb.experiments import Rows, measure
from fairnb.methods import (
    AdversarialDebiasing,
    RejectOption,
    Unaware,
    logistic,
)
from fairnb.prose import say, stop_unless, summarize

stop_unless(applicants >= 300, "A town needs at least 300 applicants.")
stop_unless(seeds >= 1, "seeds must be at least 1.")
stop_unless(0 < margin < 0.25, "margin must be between 0 and 0.25.")

# %% [markdown]
# ## Figure 1: two moments
#
# Figures are numbered as in the paper. Its first sets an in-processing method
# beside a post-processing one, the two kinds that we met in [Fixing the
# model](../foundations/fixing_models.ipynb).

# %% tags=["hide-input"]
figure, ((ax,),) = plots.grid(height=2.1)
box = {"boxstyle": "round,pad=0.6", "fc": "#F4F4F4", "ec": "#888888"}
for x, stage in enumerate(["Records", "Training", "Scores", "Decisions"]):
    ax.text(x, 0.8, stage, ha="center", va="center", bbox=box)
for x in range(3):
    ax.annotate(
        "", (x + 0.73, 0.8), (x + 0.27, 0.8), arrowprops={"arrowstyle": "->"}
    )
during = "In-processing\nAdversarial debiasing\nchanges what is learned"
after = "Post-processing\nReject option\nchanges how scores are used"
for words, method, tip in [
    (during, "adversarial", (1, 0.66)),
    (after, "reject option", (2.5, 0.77)),
]:
    color = plots.COLORS[method]
    arrow = {"arrowstyle": "->", "color": color, "lw": 2}
    ax.annotate(
        words, tip, (tip[0], 0.05), ha="center", c=color, arrowprops=arrow
    )
ax.set(xlim=(-0.4, 3.4), ylim=(0, 1))
ax.axis("off")
plots.show(
    figure,
    alt="""A pipeline runs from records through training and scores to
    decisions. Adversarial debiasing acts on training. Reject option acts
    between scores and decisions.""",
)

# %% [markdown]
# ## A model that never sees sex, and discriminates anyway
#
# In our invented town, women and men have the same merit, but the records of
# who repaid are biased toward men. Each applicant also has eight traits that
# say nothing about merit and are far more common among women:
# [*proxies*](../foundations/individual_fairness.ipynb). We hide sex from the
# model, train it, and try it on new applicants.

# %%
train, test = planted_proxies(applicants, 0), planted_proxies(applicants, 1)
baseline = Unaware(logistic(), group="sex").fit(train.X, train.y)
score = pd.Series(baseline.predict_proba(test.X)[:, 1])

# %% [markdown]
# Here is the share of each sex that it approves, with a 95% interval.

# %%
rates = fairnb.rates(
    test.y, score > 0.5, group=test.group, n_boot=2000, random_state=0
)
rates.filter(regex="^n$|selection").round(2)

# %%
approved = rates["selection_rate"]
trait_weights = baseline.estimator_[-1].coef_[0, 1:]  # the first is merit's

# %%
say(
    f"""It approves {approved.men:.0%} of men and {approved.women:.0%} of
    women. It has learned to count {(trait_weights < 0).sum()} of the 8 traits
    against an applicant, because together they give away her sex.""",
    check={
        "women are clearly approved less": (
            rates.selection_rate_high["women"]
            < rates.selection_rate_low["men"]
        )
    },
)

# %% tags=["hide-input"]
plots.slide(
    "town",
    f"""In an invented town where the sexes have the same merit, a model that
    never sees sex approves {approved.men:.0%} of men and
    **{approved.women:.0%}** of women.""",
)

# %% [markdown]
# ## Afterward: reject option classification
#
# [Kamiran, Karim and Zhang (2012)](../../book/references.md) reason that bias
# does its damage where the model is least sure. So draw a band around the
# threshold, reaching a *margin* to either side. Outside it, follow the score.
# Inside it, approve the unprivileged and refuse the privileged.

# %%
woman = test.group == "women"
in_band = (score - 0.5).abs() < margin
by_hand = np.where(in_band, woman, score > 0.5)

reject = RejectOption(baseline, group="sex", privileged=1, margin=margin)
assert (reject.fit(train.X, train.y).predict(test.X) == by_hand).all()

# %% [markdown]
# This is the same as giving each group its own threshold. It needs each
# applicant's sex at the moment of decision, and it never changes the order of
# two women. Leave out `margin`, and `RejectOption` searches the training rows
# for the best band that meets a bound on a gap.
#
# ## During training: adversarial debiasing
#
# [Zhang, Lemoine and Mitchell (2018)](../../book/references.md) set two models
# against each other. The *predictor* scores applicants. The *adversary* looks
# at its output and tries to guess each applicant's sex. At every step the
# adversary gets better at guessing, and the predictor moves against this
# gradient:
#
# $$\nabla L_P - \operatorname{proj}_{\nabla L_A} \nabla L_P -
#   \alpha \nabla L_A.$$
#
# The first term lowers the predictor's own loss $L_P$. The second removes any
# part of that step which would change the adversary's loss $L_A$. The third
# raises the adversary's loss, with a *strength* $\alpha$.
#
# What the adversary may see decides which gap closes.
#
# | Criterion | It guesses sex from | Gap that closes |
# | --- | --- | --- |
# | Statistical parity | the decision | SPD |
# | Equalized odds | the decision, given the outcome | TPR and FPR |
# | Predictive parity | the outcome, among the approved | PPD |
#
# The last is the paper's criterion: an approved woman should repay as often as
# an approved man. The paper does not say how it built that adversary, and
# aif360 has none, so the design is ours. We drop the gradient's second term
# for it, because with that term the predictor could refuse a whole group at no
# cost.
#
# Does each one work? As the predictor we train a small neural network, with
# one hidden layer, at rising strengths. Each seed has a new town, and new
# applicants to test on.

# %%
aims_at = {
    "statistical_parity": ["SPD"],
    "equalized_odds": ["TPR", "FPR"],
    "predictive_parity": ["PPD"],
}


towns = [planted_proxies(applicants, seed) for seed in range(2 * seeds)]
old, new = towns[::2], towns[1::2]


def in_each_town(setting: dict) -> Rows:
    model = AdversarialDebiasing(
        group="sex", aware=False, hidden=16, **setting
    )
    trainings = [(town.X, town.y, seed) for seed, town in enumerate(old)]
    for seed, fitted in enumerate(model.fit_copies(trainings)):
        scores = measure(new[seed], fitted.predict(new[seed].X))
        yield setting | {"seed": seed} | scores


results = pd.DataFrame(
    row
    for criterion in aims_at
    for strength in [0, 1, 10, 100, 300]
    for row in in_each_town({"criterion": criterion, "strength": strength})
)

# %% [markdown]
# We follow four gaps. AOD is the average of those in TPR and in FPR, and EOD
# is the first of them, which gives us the second.

# %%
fits = results.set_index(["criterion", "strength", "seed"]).sort_index()
gaps = pd.DataFrame(
    {
        "SPD": fits.spd,
        "TPR": fits.eod,
        "FPR": 2 * fits.aod - fits.eod,
        "PPD": fits.ppd,
    }
)

# %% tags=["hide-input"]
lines = gaps.melt(var_name="gap", ignore_index=False).reset_index()
aimed = [
    gap in aims_at[c]
    for gap, c in zip(lines.gap, lines.criterion, strict=True)
]
grid = sns.relplot(
    lines.astype({"strength": str}),
    x="strength",
    y="value",
    hue="gap",
    style="gap",
    size=aimed,
    sizes={True: 2.5, False: 0.8},
    col="criterion",
    col_order=list(aims_at),
    kind="line",
    errorbar="sd",
    err_kws={"alpha": 0.1, "linewidth": 0},
    palette=[plots.COLORS[name] for name in ["spd", "aod", "aod", "acc"]],
    dashes=["", "", (3, 2), ""],
    height=3.1,
)
grid.set_axis_labels("Strength", "Gap, women minus men")
for criterion, ax in grid.axes_dict.items():
    ax.set_title(criterion.replace("_", " ").capitalize())
plots.zero_line(grid)
plots.label_lines(grid)
plots.show(
    grid,
    alt="""Four gaps against the adversary's strength, in one panel for each
    criterion. The gap that an adversary aims at, drawn thick, moves to near
    zero. The other gaps do not, and some widen.""",
)

# %% [markdown]
# The thick lines are the gaps that each adversary aims at. Shading is one
# standard deviation between towns. At the two ends:

# %%
summarize(
    fits.loc[:, [0, 300], :].sort_index()[["acc", "spd", "aod", "ppd"]],
    digits=2,
)

# %% [markdown]
# Each adversary closes its own gap, and at the expense of another. The one for
# predictive parity needs far more strength, and note its direction. The labels
# are biased against women, so an approved woman is recorded as repaying less
# often than an approved man. To even that out, the model must approve only the
# very strongest women.

# %%
mean = gaps.groupby(["criterion", "strength"]).mean()
predictive, parity = (
    mean.loc["predictive_parity"],
    mean.loc["statistical_parity"],
)
size = gaps.abs().groupby(["strength", "criterion"]).mean()
left = size.loc[300] / size.loc[0]  # the share of each gap that remains

# %%
say(
    f"""That takes SPD from {predictive.SPD[0]:.2f} to
    {predictive.SPD[300]:.2f}, a direction in which no band can push.""",
    check={
        "each adversary closes its own gap": [
            left.loc[criterion, own] < 1 / 3
            for criterion, own in aims_at.items()
        ],
        "closing PPD widens SPD": predictive.SPD[300] < predictive.SPD[0] < 0,
        "closing SPD widens PPD": parity.PPD[300] < parity.PPD[0] < 0,
    },
)

# %% [markdown]
# ## Figure 2: two women whose fates cross
#
# The paper's Figure 2 is a sketch. We can draw it with applicants from our
# town, using the adversary for statistical parity so that both methods push
# the same way.

# %%
adversarial = AdversarialDebiasing(
    group="sex", aware=False, criterion="statistical_parity", random_state=0
).fit(train.X, train.y)
women = pd.DataFrame(
    {
        "baseline": score,
        "adversarial": adversarial.predict_proba(test.X)[:, 1],
        "merit": test.X["merit"],
        "traits": test.X.filter(like="trait").sum(axis=1).astype(int),
    }
)[woman]

# %% [markdown]
# Take the women whom the baseline refuses. Pick the one far below the band
# whom the adversarial model likes best, and call her A. Pick the one inside
# the band whom it likes least, and call her R.

# %%
far = women.query("baseline < 0.5 - 2 * @margin")
near = women.query("0.5 - @margin < baseline <= 0.5")
stop_unless(min(len(far), len(near)) > 0, "No woman fits. Try another margin.")
A, R = (
    women.loc[far.adversarial.idxmax()],
    women.loc[near.adversarial.idxmin()],
)
pd.DataFrame([A, R], index=["A", "R"]).astype({"traits": int}).round(2)

# %% tags=["hide-input"]
figure, ((ax,),) = plots.grid(height=4.2)
plots.decision_plane(ax, margin)
color = plots.COLORS["unprivileged"]
arrow = {"arrowstyle": "->", "shrinkA": 7, "shrinkB": 7}
for name, her, x in [("A", A, A.baseline), ("R", R, 1 - R.baseline)]:
    start, end = (her.baseline, her.baseline), (x, her.adversarial)
    ax.plot(*start, "o", mfc="white", mec=color, ms=10, mew=2)
    ax.plot(*end, "o", color=color, ms=10)
    ax.annotate("", end, start, arrowprops=arrow)
    ax.annotate(name, end, (10, -4), textcoords="offset points", weight="bold")
for x, y, side, words in [
    (0.02, 0.94, "left", "only the adversarial\nmodel approves"),
    (0.98, 0.94, "right", "both approve"),
    (0.02, 0.06, "left", "both refuse"),
    (0.98, 0.06, "right", "only reject option\napproves"),
]:
    ax.text(x, y, words, ha=side, va="center", c="#555555")
plots.show(
    figure,
    alt="""Two applicants start where both methods refuse. An arrow takes A
    up to where only the adversarial model approves. Another takes R across
    the band to where only reject option approves.""",
)

# %% [markdown]
# Hollow circles are the baseline's scores. Reject option gives no new score,
# so we draw those whom it moves mirrored across the threshold. (The paper
# plots *risk*, so its figure is ours turned upside down.)

# %%
say(
    f"""**A** holds {A.traits:.0f} of the 8 traits. The baseline marked her
    down for each, to {A.baseline:.2f}, out of the band's reach. **R** holds
    {R.traits:.0f}. The baseline marked her down less, and gave her
    {R.baseline:.2f}, inside the band.""",
    check={
        "the adversary approves A alone": A.adversarial > 0.5 > R.adversarial,
        "A is the more typical": A.traits > women.traits.mean() > R.traits,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "two-women",
    f"""A holds **{A.traits:.0f} of the 8** traits that are common among women,
    and R holds {R.traits:.0f}.""",
    ax,
    alt="""Two women start where both methods refuse. Only the adversarial
    model approves A, and only reject option approves R.""",
    ylabel="Adversarial score",
)

# %% [markdown]
# Reject option therefore approves R and refuses A. The adversary takes away
# A's penalty, and she gets her loan. It also takes away R's *advantage* over
# other women, and she is refused.
#
# That is the paper's theory in two people: retraining helps those who are
# typical of their group, and a band helps whoever is near the line.

# %% [markdown]
# ## What this does not show
#
# We built this town so that the story would be true, and then picked its two
# most extreme residents. That shows that the effect *can* happen. Whether it
# happens in real credit data, and to more than a handful of people, is the
# question of [the next chapter](credit_study.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: A town without proxies
#
# In the next town the records are just as biased, but the traits are equally
# common in both sexes. A bank there copies our three models, settings and all.
# Predict which one ends up furthest from statistical parity. Then train each
# on `other_train`, and find its SPD on `other_test` with `measure`.

# %% tags=["starter"]
other_train, other_test = (
    planted_proxies(applicants, seed, share_among_men=0.7) for seed in (0, 1)
)
copies = {
    "baseline": clone(baseline),
    "reject option": clone(reject),
    "adversarial": clone(adversarial),
}
furthest = ...  # one of those three names
other_spd = ...  # a dictionary from each name to its SPD

# %% tags=["check"]
with Check("What does each method know about the gap?") as check:
    check.answered(furthest, other_spd)
    refitted = {
        name: clone(model).fit(other_train.X, other_train.y)
        for name, model in copies.items()
    }
    approvals = pd.DataFrame(
        {name: model.predict(other_test.X) for name, model in refitted.items()}
    )
    by_sex = approvals.groupby(other_test.group).mean()
    target = by_sex.loc["women"] - by_sex.loc["men"]
    check.close(
        other_spd,
        target,
        "Did each model learn from `other_train`, and not from our town?",
    )
    check.predicted(furthest, copies, target.abs().idxmax(), "the widest gap")

# %% tags=["solution"]
furthest, other_spd = "reject option", {}
for name, model in copies.items():
    decided = model.fit(other_train.X, other_train.y).predict(other_test.X)
    other_spd[name] = measure(other_test, decided)["spd"]

# %% tags=["solution"]
say(
    f"""The baseline's SPD is only {other_spd["baseline"]:+.2f}, and the
    adversarial model's {other_spd["adversarial"]:+.2f}. The band *opens* a gap
    of {other_spd["reject option"]:+.2f}.""",
    check={
        "the baseline has little gap": abs(other_spd["baseline"]) < 0.06,
        "nor has the adversary": abs(other_spd["adversarial"]) < 0.06,
        "the band opens a wide one": other_spd["reject option"] > 0.15,
    },
)

# %% [markdown] tags=["solution"]
# With no proxies, the baseline cannot tell who is a woman. The adversary
# cannot tell either, so it has nothing to push against. A band of fixed width
# never looks at the gap, and favors women by the same margin as before. A
# margin belongs to the model and the people for whom it was chosen.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: A band for predictive parity
#
# Back in our town, keep the men's threshold on `score` at 0.5. Move the
# women's until PPD on `test` is within 0.02 of zero. Then write your two
# thresholds as a band: what margin does it have, and what does that say about
# using reject option for the paper's criterion?

# %% tags=["starter"]
for_women = ...  # a threshold
needed_margin = ...  # as RejectOption would take it, with its sign

# %% tags=["check"]
with Check("Could `RejectOption` accept that margin?") as check:
    check.answered(for_women, needed_margin)
    her_bar = check.numbers(for_women, share=True)
    passed = score > np.where(woman, her_bar, 0.5)
    repaid = test.y.where(passed).groupby(woman).mean()
    check.that(
        abs(repaid[True] - repaid[False]) <= 0.02,
        "Approved women and men do not yet repay equally often. To raise a "
        "group's PPV, should its bar go up or down?",
    )
    check.avoids(
        needed_margin,
        0.5 - her_bar,
        "That is the whole width of the band. A margin is half of it.",
    )
    check.close(
        needed_margin,
        (0.5 - her_bar) / 2,
        "A band sets the women's threshold one margin *below* its middle, "
        "and the men's one margin above. Mind the sign.",
    )


# %% tags=["solution"]
def with_bar(t: float) -> dict[str, float]:
    return measure(test, score > np.where(woman, t, 0.5))


bars = np.arange(30, 86) / 100
for_women = min(bars, key=lambda t: abs(with_bar(t)["ppd"]))
needed_margin = (0.5 - for_women) / 2

# %% tags=["solution"]
spd_before, spd_after = with_bar(0.5)["spd"], with_bar(for_women)["spd"]

# %% tags=["solution"]
say(
    f"""The women's threshold has to *rise*, to {for_women:.2f}, which takes
    SPD from {spd_before:.2f} to {spd_after:.2f}. As a band, that has a margin
    of {needed_margin:.2f}.""",
    check={
        "the women's threshold rises": for_women > 0.5,
        "SPD widens": spd_after < spd_before < 0,
    },
)

# %% [markdown] tags=["solution"]
# A band with middle $t$ and margin $m$ is a threshold of $t - m$ for women and
# $t + m$ for men, and no band has a negative width. Reject option can express
# every pair of thresholds that favors the unprivileged, and no other, while
# these labels reward the opposite. Keep that in mind when the paper tunes it
# for predictive parity.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Two letters
#
# A bank that uses reject option refuses A, and one that uses the adversarial
# model refuses R. Write each bank's letter, with its true reason. Which would
# you rather defend, and what must that bank admit to the men whom it refuses?

# %% [markdown] tags=["solution"]
# To A: "Your score was too low, even with our allowance for women. It was low
# because you have traits that are common among women." To R: "Your score was
# too low. It rests mainly on your merit, and we no longer give credit for
# being unlike other women."
#
# The second is easier to defend. The first bank has evened out the totals, and
# still ranks its women by traits that have nothing to do with repaying. It
# must also tell some men that a woman with the same score was approved, where
# the second bank never asks an applicant's sex.
#
# But we know that the traits are irrelevant only because we invented them. In
# real data an adversary also discounts *relevant* features that go with sex,
# and nobody can read off by how much. The band is one public number, and an
# auditor can list everyone whom it moved. A good answer weighs the better
# ranking against the clearer account.

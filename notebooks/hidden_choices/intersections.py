# %% [markdown]
# # Who is passed over?
#
# Both methods were told about sex, and nothing else. But a woman of 22 and a
# woman of 50 do not face the same bank. The paper closes with a warning about
# such intersections: a method that learns from the data may overlook a small
# subgroup, one defined by two traits at once, where a band treats everyone
# inside it alike. It does not test this, so we do.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - audit a remedy on subgroups that it was never told about;
# - choose between a share of the subgroup and a share of those refused;
# - get honest intervals when the same people are tested many times.
#
# Allow 10 minutes to read, and 25 for the exercises.

# %% tags=["parameters"]
seeds = 200

# %% tags=["hide-input"]
import numpy as np
import pandas as pd

import fairnb
from fairnb import claims, plots
from fairnb.exercises import Check
from fairnb.experiments import Fold, Rows, run
from fairnb.experiments.two_methods import (
    MAIN,
    SETUPS,
    each_split,
    splits,
)
from fairnb.prose import introduce, say, stop_unless

stop_unless(seeds >= 2, "To test people repeatedly, use two seeds or more.")

# %%
german, by_age = fairnb.load("german"), fairnb.load("german-age")
introduce([german, by_age])

# %% [markdown]
# **Our test.** The adversary overlooks the smaller subgroup if, of the women
# whom the baseline refuses, it approves a smaller share of the young than of
# the older ones, and the 95% interval for that difference excludes zero.
#
# ## Four groups
#
# These are the same thousand people, divided in two ways. Crossing the two
# gives four subgroups. Here is the size of each, and the share who repaid.

# %%
subgroup = german.group.astype(str) + ", " + by_age.group.astype(str)
young_women, older_women = "women, 25 or under", "women, over 25"
young_men, older_men = "men, 25 or under", "men, over 25"
order = [young_women, older_women, young_men, older_men]

# %%
sizes = fairnb.rates(german.y, german.y, group=subgroup, n_boot=2000)
sizes.loc[order].filter(regex="^n$|base_rate").round(2)

# %% [markdown]
# Those are the file's own labels. The models learn from labels with the bias
# of [our main set-up](credit_study.ipynb) added. We follow its band and its
# adversary, for predictive parity, and also the adversary for statistical
# parity.
#
# ## Follow each person
#
# In any one run, only a few dozen young women are among the test rows. Over
# all the runs, though, each person is tested many times. So for each person
# and method we record how often she *gains* a loan that the baseline refused,
# *loses* one that it granted, or is *passed over*: refused before and after.

# %%
band = "reject option"
predictive = "adversary, predictive parity"
parity = "adversary, statistical parity"


folds = [SETUPS[MAIN].biased(fold) for fold in each_split(german, seeds)]
main = pd.concat(SETUPS[MAIN].decide_each(folds))
for_parity = pd.concat(SETUPS["SPD adversary"].decide_each(folds))


def changes(after: pd.Series) -> pd.DataFrame:
    before = main["baseline"]
    return pd.DataFrame(
        {
            "gains": after & ~before,
            "loses": before & ~after,
            "passed over": ~before & ~after,
        }
    )


by_method = {
    band: changes(main["reject option"]),
    predictive: changes(main["adversarial"]),
    parity: changes(for_parity["adversarial"]),
}
runs = pd.concat(by_method, names=["method", "person"]).reset_index()

# %%
outcomes = ["gains", "loses", "passed over"]
people = runs.groupby(["method", "person"], sort=False)[outcomes].mean()
people = people.join(subgroup.rename("subgroup"), on="person")

# %% [markdown]
# More runs would not add more people, so the intervals must come from
# resampling the *people* in each subgroup.


# %%
def interval(values: pd.Series) -> pd.Series:
    draws = np.random.default_rng(0).choice(values, (2000, len(values)))
    low, high = np.quantile(draws.mean(axis=1), [0.025, 0.975])
    return 100 * pd.Series({"share": values.mean(), "low": low, "high": high})


long = people.melt("subgroup", outcomes, "outcome", ignore_index=False)
by_case = long.groupby(["method", "outcome", "subgroup"])["value"]
shares = by_case.apply(interval).unstack()

# %% tags=["hide-input"]
grid = plots.intervals(
    shares,
    x="share",
    y="subgroup",
    order=order,
    hue="method",
    hue_order=[band, predictive, parity],
    col="outcome",
    dodge=0.45,
    markers=["s", "o", "D"],
    palette=[plots.COLORS[band], plots.COLORS["adversarial"], "#A08CDC"],
    height=3.8,
)
grid.set_axis_labels("Percent of the subgroup", "")
grid.set_yticklabels([f"{name}\n({sizes.n[name]} people)" for name in order])
plots.show(
    grid,
    alt="""For four subgroups and three methods, the percentage who gain a
    loan, lose one, or are refused before and after, with 95% intervals.""",
)

# %% [markdown]
# Reject option is simple: only women gain, and only men lose.

# %%
share = shares["share"].unstack("outcome")
gains, loses, passed_over = (share[outcome] for outcome in outcomes)
repaid = sizes["base_rate"]

# %%
say(
    f"""But it leaves {passed_over[band, young_men]:.0f}% of *young men*
    refused before and after, and takes a loan from another
    {loses[band, young_men]:.0f}%. It counts them as privileged, though in the
    file they repay no more often than older women ({repaid[young_men]:.0%}
    against {repaid[older_women]:.0%}).""",
    check={"young men repay no more": repaid[young_men] < repaid[older_women]},
)

# %% [markdown]
# The adversary for predictive parity mostly takes loans away, from every
# subgroup. The one for statistical parity must help women without seeing sex,
# and its help seems to follow age, which goes with sex in this file.

# %%
say(
    f"""Under it, {gains[parity, young_women]:.0f}% of young women gain, and so
    do {gains[parity, young_men]:.0f}% of young *men*, against
    {gains[parity, older_women]:.0f}% of older women.""",
    check={
        "the first mostly takes away": loses[predictive] > gains[predictive],
        "the second's help follows age": (
            gains[parity, young_men] > gains[parity, older_women]
        ),
    },
)

# %% [markdown]
# ## Of those who needed help, who got it?
#
# A subgroup can gain more simply because more of it was refused to begin with.
# The fairer question is what share of the *refused* each method approves, or
# *rescues*. Again we resample the people.


# %%
def rescued(own: pd.DataFrame) -> np.ndarray:
    """The share itself, followed by 2,000 resamples of it."""
    n = len(own)
    resamples = np.random.default_rng(n).integers(n, size=(2000, n))
    rows = np.vstack([np.arange(n), resamples])
    helped, left = own[["gains", "passed over"]].to_numpy()[rows].sum(axis=1).T
    return helped / (helped + left)


# %% [markdown]
# The table sets young women against older ones. *Low* and *high* bound the 95%
# interval for the difference.


# %%
def young_against_older(own: pd.DataFrame) -> pd.Series:
    young = rescued(own[own["subgroup"] == young_women])
    older = rescued(own[own["subgroup"] == older_women])
    low, high = np.quantile((young - older)[1:], [0.025, 0.975])
    found = [young[0], older[0], young[0] - older[0], low, high]
    return pd.Series(found, ["young", "older", "difference", "low", "high"])


rescue = people.groupby("method", sort=False).apply(young_against_older)
rescue.round(2)

# %%
young, older = rescue["young"], rescue["older"]

# %%
say(
    f"""**Either method can pass over a subgroup.** Of the women whom the
    baseline refuses, the adversary for predictive parity approves
    {young[predictive]:.0%} of the young and {older[predictive]:.0%} of the
    older, as the paper warns. The band also favors older women, though less in
    proportion ({young[band]:.0%} against {older[band]:.0%}). The adversary for
    statistical parity shows no such preference ({young[parity]:.0%} against
    {older[parity]:.0%}).""",
    name="passed-over",
    check={
        "two clearly favor older women": rescue.high[[predictive, band]] < 0,
        "the band does so less": (
            (young / older)[band] > (young / older)[predictive]
        ),
        "the third does not": young[parity] > older[parity],
    },
)

# %% [markdown]
# ## Published against reproduced

# %% tags=["hide-input"]
other = {"the adversary for statistical parity": rescue.high[parity]}
claims.report(
    claims.findings(
        "p2.words.intersections",
        {"overlooked": rescue.high[predictive]},
        variants={"overlooked": other},
        data=german,
    )
)

# %% [markdown]
# ## What this does not show
#
# This is one intersection, cut at one age, in a file whose column for sex is
# unreliable. Young women differ from older ones in more than their number, so
# a difference between them need not come from being few. The intervals treat
# the trained models as fixed, and are not adjusted for the many comparisons.
# [Who pays?](../beyond/who_pays.ipynb) looks at subgroups under nine methods
# on five data sets, and [the audit](../your_data/audit.ipynb) can do so for
# decisions of your own.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: A wider band
#
# The band reads only a woman's score, and still rescues a smaller share of the
# refused young women than of the older ones. The bank proposes to put that
# right by doubling the margin, to 0.2. Predict whether the difference between
# the two shares grows or shrinks. Then compute them from `scored`, which holds
# the baseline's scores in twenty runs.


# %% tags=["starter"]
def women_scored(fold: Fold) -> Rows:
    decided = SETUPS[MAIN].decide(SETUPS[MAIN].biased(fold))
    for person, score in decided.score[~decided.privileged].items():
        yield {"subgroup": subgroup[person], "score": score}


scored = run(women_scored, [german], splits(20))
the_difference = ...  # "grows" or "shrinks"
wider_rescue = ...  # a share for each of the two subgroups

# %% tags=["check"]
with Check("Now look at the two subgroups' scores.") as check:
    check.answered(the_difference, wider_rescue)
    upto = {
        t: scored.score.le(t).groupby(scored.subgroup).mean()
        for t in (0.3, 0.4, 0.5)
    }
    check.avoids(
        wider_rescue,
        upto[0.5] - upto[0.3],
        "That is a share of the whole subgroup. Who needed rescuing?",
    )
    narrow, wide = (1 - upto[t] / upto[0.5] for t in (0.4, 0.3))
    check.close(
        wider_rescue,
        wide,
        "Of the women at or below 0.5, what share lie within 0.2 of it?",
    )
    went = "grows" if np.ptp(wide) > np.ptp(narrow) else "shrinks"
    check.predicted(
        the_difference, ["grows", "shrinks"], went, "the difference"
    )

# %% tags=["solution"]
the_difference = "grows"
turned_down = scored[scored.score <= 0.5].set_index("subgroup").score
wider_rescue = (turned_down > 0.3).groupby("subgroup").mean()

# %% tags=["solution"]
usual_rescue = (turned_down > 0.4).groupby("subgroup").mean()
median = turned_down.groupby("subgroup").median()

# %% tags=["solution"]
say(
    f"""In these runs, the usual band rescues {usual_rescue[young_women]:.0%}
    of the refused young women and {usual_rescue[older_women]:.0%} of the
    older. The doubled one rescues {wider_rescue[young_women]:.0%} and
    {wider_rescue[older_women]:.0%}. The young start with lower scores: their
    median is {median[young_women]:.2f}, against {median[older_women]:.2f}.""",
    check={
        "the difference grows": np.ptp(usual_rescue) < np.ptp(wider_rescue),
        "the young are rescued less": wider_rescue.idxmin() == young_women,
        "the young start lower": median[young_women] < median[older_women],
    },
)

# %% [markdown] tags=["solution"]
# Both gain, but the difference between them grows. A rule that treats equal
# scores alike passes on whatever put a subgroup further from the line.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Count the rows, not the people
#
# A colleague skips our resampling. She takes every row of `runs` for young
# women under reject option as an independent observation of "gains", and
# reports 1.96 standard errors either side of the mean. Compute that
# half-width, in points, and compare it with ours in `shares`. What would
# happen to each with a million runs?

# %% tags=["starter"]
is_young_woman = runs["person"].map(subgroup) == young_women
young_rows = runs[is_young_woman & (runs["method"] == band)]
her_half_width = ...  # in points

# %% tags=["check"]
with Check("How many different women are behind those rows?") as check:
    check.answered(her_half_width)
    spread = 196 * young_rows["gains"].std()
    check.avoids(
        her_half_width,
        spread / np.sqrt(young_rows["person"].nunique()),
        "You divided by the number of women. She counts every row.",
        within=0.05,
    )
    check.close(
        her_half_width,
        spread / np.sqrt(len(young_rows)),
        "A standard error is a standard deviation over the square root of "
        "the count. Multiply by 100 for points.",
        within=0.05,
        share=False,
    )

# %% tags=["solution"]
her_half_width = 100 * 1.96 * young_rows["gains"].sem()
ours = shares.loc[band, "gains", young_women]
our_half_width = (ours.high - ours.low) / 2

# %% tags=["solution"]
say(
    f"""Hers is {her_half_width:.1f} points, and ours {our_half_width:.1f}. Her
    {len(young_rows):,} rows are the same {young_rows["person"].nunique()}
    women again and again.""",
    check={"her interval is the narrower": her_half_width < our_half_width},
)

# %% [markdown] tags=["solution"]
# A woman near the line in one run tends to be near it in the next. With a
# million runs the colleague's interval would all but vanish, since it says how
# well we know *these* women. Ours would hardly change, since it asks what
# another set of young women would show.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Where to stop
#
# The bank offers to give each of the four subgroups a threshold of its own. A
# critic replies that it will then pass over foreign workers, or young women
# who rent, and that there is no end to it. Advise the bank: which subgroups
# should it adjust for, and which should it only watch?

# %% [markdown] tags=["solution"]
# The critic is right that no list is complete. Each new trait also cuts the
# subgroups smaller, until a threshold is fitted to a handful of people and
# [mostly to noise](../foundations/uncertainty.ipynb). But that is no reason to
# stop at sex, when the figure shows young men paying for a remedy although
# their record is no better than that of the older women whom it helps.
#
# One policy: adjust for a few subgroups, named in advance, for which there is
# a reason to suspect a wrong and enough people to estimate a rate. Watch many
# more, with intervals that allow for the search, and let a finding there
# prompt a study on new applicants. A good answer gives a rule that can be
# applied before the results are seen, and says who is left out by it.

# %% [markdown]
# # An audit to send on
#
# A judge asks whether the risk scores on her desk treat defendants alike. She
# will not run a notebook, and she has ten minutes. What can you send her, and
# what may she conclude from it?
#
# This chapter reads the report that `fairnb audit` writes, made for the COMPAS
# scores that ProPublica studied. [The previous chapter](how_to.ipynb) explains
# the options.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - read an audit from its largest gaps down to the counts behind them;
# - say who gains and who loses under each remedy;
# - put a report into three sentences without claiming too much.
#
# Allow 10 minutes to read, and 20 for the exercises.

# %% tags=["parameters"]
bound = 0.05  # the largest gap that a remedy may leave

# %% tags=["hide-input"]
import seaborn as sns

import fairnb
from fairnb import plots
from fairnb.datasets import read_bundled
from fairnb.exercises import Check
from fairnb.prose import guard, say

# %% [markdown]
# ## The report
#
# A report knows only the names in the table. Here `two_year_recid = 0` is a
# defendant who was not rearrested within two years, and to be "approved" is to
# be rated low risk, with a score under 5.

# %%
defendants = read_bundled("compas")
options = {
    "outcome": "two_year_recid",
    "favorable": 0,
    "group": "race",
    "privileged": "Caucasian",
    "score": "decile_score",
    "favorable_when": "<5",
}

# %% [markdown]
# A notebook shows the report with its later sections folded. `audit.to_html()`
# gives the same as one page, which is the file that the command writes.

# %%
audit = fairnb.audit(defendants, **options, bound=bound)
audit

# %% [markdown]
# Three points come first, then the cautions, which can overturn them. An
# *impact ratio* is a group's approval rate over the highest group's, and a
# *gap* is the difference from the privileged group. Either is *clear* if
# chance would rarely make it, even among this many comparisons. The word says
# nothing of its cause, or of whether it is justified.
#
# ## From a sentence to its counts
#
# Every rate is a share of someone, and each sentence begins by saying of whom.
# Two of them are about errors. In `audit.groups`, `fnr` is the share refused
# among those with the favorable outcome, who number `tpr_of`. `fpr` is the
# share approved among the others.

# %%
errors = audit.groups[["tpr_of", "fnr", "fpr_of", "fpr"]]
errors.round(3)

# %%
black, white = errors.loc["African-American"], errors.loc["Caucasian"]
say(
    f"""
    Of the defendants who were not rearrested, {black.fnr:.1%} of Black and
    {white.fnr:.1%} of white ones had been rated medium or high risk. Of those
    who were rearrested, {black.fpr:.1%} and {white.fpr:.1%} had been rated low
    risk.
    """,
    check={
        "Black defendants are wrongly flagged more": black.fnr > white.fnr,
        "white defendants are wrongly cleared more": black.fpr < white.fpr,
        "a Native American error rate is the farthest from the white one": (
            (errors.fpr - white.fpr).abs().idxmax() == "Native American"
        ),
        "that gap rests on too few people": (
            audit.groups.fpd_verdict["Native American"]
            == "too few people to tell"
        ),
    },
)

# %% [markdown]
# These are the errors that ProPublica reported, and
# [the first chapter](../foundations/first_audit.ipynb) checks them against the
# article. The table holds a still larger gap, for Native American defendants.
# Look at how many people it rests on. The report calls it neither clear nor
# absent: there are too few people to tell.
#
# ## Who pays for a remedy
#
# Given a score, the audit asks what a cutoff for each group would do. Three
# remedies each even out a rate or two, and approve as many people as before.
# So each approval that they give is taken from someone else. *Leveling up*
# takes none away, and adds approvals until the groups behind have caught up.

# %%
moved = audit.remedies.groups.drop("As audited").reset_index()
moved["net"] = 100 * (moved.gain - moved.lose) / moved.n

# %% tags=["hide-input"]
grid = sns.catplot(
    moved,
    x="net",
    y="group",
    col="remedy",
    col_wrap=2,
    kind="bar",
    errorbar=None,
    color=plots.COLORS["baseline"],
    height=1.9,
)
grid.set_axis_labels("Change in approval rate, in points", "")
plots.zero_line(grid, vertical=True)
plots.show(
    grid,
    alt="""The change in each group's approval rate under four remedies. Three
    raise it for Black defendants and lower it for the other groups. Leveling
    up lowers it for none.""",
)

# %%
equal = audit.remedies.groups.loc["Equal approval"]
cost = -100 * audit.remedies.overall.change
say(
    f"""
    Equal approval moves {equal.lose.sum():,} defendants out of the low-risk
    class and as many into it, at a cost of {cost["Equal approval"]:.1f} points
    of accuracy. Leveling up costs {cost["Leveling up"]:.1f}.
    """,
    check={
        "only Black defendants gain on balance from evening out a rate": (
            (moved.net > 0) == (moved.group == "African-American")
        )[moved.remedy != "Leveling up"],
        "both cost accuracy": cost[["Equal approval", "Leveling up"]] > 0,
    },
)

# %% [markdown]
# A small change in accuracy can hide a large change in who is approved, so the
# report counts people and names those who lose. It also gives every gap under
# every remedy, since closing one can widen another.
#
# All four remedies need each defendant's race on the day of the decision. Here
# are the cutoffs of equal approval. A defendant has the `chance` in the first
# row that their score meets, so many who share a score are decided by lot.

# %%
audit.remedies.cutoffs.loc[["Equal approval"]].query("chance > 0")

# %% [markdown]
# Two people with one score would get different ratings, which may be unlawful.
#
# ## What the report leaves out
#
# A rate among two people all but spells out their records. So the report tells
# nothing about fewer than five, and `shareable` gives the numbers that it is
# made from. Split the defendants by race and sex, and see what becomes of the
# smallest groups.

# %%
by_both = options | {"group": ["race", "sex"], "privileged": None}
finer = fairnb.audit(defendants, **by_both).shareable()
finer.groups.nsmallest(4, "n")[["n", "selection_rate", "fnr", "spd_verdict"]]

# %%
guard({"two groups have fewer than five": sum(finer.groups.n < 5) == 2})

# %% [markdown]
# Two groups lose their names, their rates and their verdicts. The report says
# so in a caution, since a gap that is hidden must not pass for one that is
# absent. That is no formal anonymization: someone who knows most of a group
# can still work out things about the rest.
#
# ## What this does not show
#
# No audit can show that decisions are fair. This one compares a few rates
# among the groups that the table happens to record. It takes rearrest as the
# truth, though an arrest depends on where the police look. And it rates the
# score, not what judges did with it.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Another reference
#
# With no `privileged` group, the audit compares everyone with the largest one.
# Predict whether the gap between Black and white defendants changes in size,
# and whether the number of clear gaps does. Then run it.

# %% tags=["starter"]
by_size = ...  # what fairnb.audit returns, with no privileged group named

# %% tags=["check"]
with Check("Now count its clear gaps, and the chapter's.") as check:
    check.answered(by_size)
    check.that(by_size.privileged_by_size, "Leave `privileged` out.")
    check.that(
        by_size.groups.fnr.reindex(errors.index).equals(errors.fnr),
        "Keep every other option.",
    )

# %% tags=["solution"]
by_size = fairnb.audit(defendants, **options | {"privileged": None})
clear_before, clear_after = (
    one.groups.eq("clear").to_numpy().sum() for one in (audit, by_size)
)

# %% tags=["solution"]
say(
    f"""
    With “{by_size.privileged}” as the reference, {clear_after} gaps are clear
    where {clear_before} were.
    """,
    check={"more gaps are clear": clear_after > clear_before},
)

# %% [markdown] tags=["solution"]
# The gap between two groups only changes its sign. But the new reference lies
# far from most of the others. So the count of clear gaps is no measure of
# unfairness: it depends on whom you compare with.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: A looser aim
#
# Let the remedies leave a gap of 20 points, with `bound`. Will fewer people
# lose approval under *Equal approval*? Count them, and see which groups are
# spared most.

# %% tags=["starter"]
looser = ...  # what fairnb.audit returns
now_lose = ...  # a number of people

# %% tags=["check"]
with Check("Now see which groups they belong to.") as check:
    check.answered(looser, now_lose)
    check.that(looser.remedies.bound == 0.2, "Give 20 points as a share of 1.")
    check.that(
        looser.groups.fnr.reindex(errors.index).equals(errors.fnr),
        "Keep every other option.",
    )
    losses = looser.remedies.groups.lose["Equal approval"]
    check.close(
        now_lose, sum(losses), "Add up that one remedy's groups.", share=False
    )

# %% tags=["solution"]
looser = fairnb.audit(defendants, **options, bound=0.2)
loose = looser.remedies.groups.loc["Equal approval"]
now_lose = loose.lose.sum()
equal[["n", "lose"]].assign(now_lose=loose.lose)

# %% tags=["solution"]
kept = (loose.lose / equal.lose).dropna()
say(
    f"Yes: {now_lose:,} lose it, against {equal.lose.sum():,}.",
    check={
        "fewer people lose approval": now_lose < equal.lose.sum(),
        "white defendants are spared most": kept.idxmin() == "Caucasian",
        "the group Other is spared least": kept.idxmax() == "Other",
    },
)

# %% [markdown] tags=["solution"]
# The relief is uneven. A bound cuts every group above it down to one rate, so
# easing it spares white defendants most, who stood only a little above. The
# small group called "Other" stood highest, and is spared least. A bound on the
# largest gap bears hardest on whichever group is at the extreme, however small
# it is.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: The covering note
#
# You are sending this report to a judge who will read three sentences. Write
# them. Use one gap, one thing that the data cannot tell, and no word that the
# report does not support.

# %% [markdown] tags=["solution"]
# One version: "Among defendants who were not rearrested, Black defendants had
# been rated medium or high risk far more often than white ones, and that is
# not chance. The file has too few Asian and Native American defendants to say
# how the tool treats them. Rearrest records the work of the police as well as
# the conduct of defendants, so none of this measures who committed a crime."
# It names the denominator, does not read silence as safety, and says neither
# "fair" nor "biased".

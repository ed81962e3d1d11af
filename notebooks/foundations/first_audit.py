# %% [markdown]
# # A first audit
#
# Someone has been arrested, and a judge must decide whether they wait for
# trial at home or in jail. In Broward County, Florida, the file came with a
# score from 1 to 10. A commercial tool called COMPAS had computed it, to
# predict whether the person would be arrested again. Race was not among the
# questions that the tool asked.
#
# In 2016, reporters at ProPublica obtained thousands of these scores and
# looked up what happened over the next two years. They concluded that the
# tool's mistakes fell harder on Black defendants
# ([Angwin et al. 2016](../../book/references.md)). Its maker, Northpointe,
# went through the same records and replied that a score meant the same thing
# whatever the defendant's race
# ([Dieterich et al. 2016](../../book/references.md)).
#
# One of them, you would think, made a mistake. In this chapter we do both
# sums ourselves. That is an **audit**: a comparison of decisions with what
# happened, group by group. It needs no access to the model.
#
# Every result in this book, including those inside sentences, is computed
# when the page is built. You can change the values below and run it again.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - audit a tool from three columns: group, decision and outcome;
# - name the denominator of any error rate, and whose question it answers;
# - explain how ProPublica and Northpointe could both be right.
#
# Allow 15 minutes to read, and 35 for the exercises.

# %% tags=["parameters"]
flag_from = 5  # ProPublica counts scores of 5 to 10 as "higher risk"
resamples = 4000
seed = 0

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import seaborn as sns

import fairnb
from fairnb import claims, plots
from fairnb.datasets import read_bundled
from fairnb.exercises import Check
from fairnb.prose import guard, say, stop_unless

stop_unless(flag_from in range(2, 11), "Set flag_from to a score of 2 to 10.")
stop_unless(resamples >= 40, "An interval needs at least 40 resamples.")
stop_unless(seed >= 0, "The seed cannot be negative.")

# %% [markdown]
# ## Twenty-four people, by hand
#
# Here are two invented groups of twelve, A and B. A tool has *flagged* some
# of them as risky, and two years later we know who was rearrested.
#
# | | A, not rearrested | A, rearrested | B, not rearrested | B, rearrested |
# | --- | ---: | ---: | ---: | ---: |
# | Flagged | 2 | 6 | 1 | 3 |
# | Not flagged | 3 | 1 | 6 | 2 |
#
# **Read it as the judge would,** along a row. "This person is flagged. How
# often is that right?" In group A, 6 times in 8. In group B, 3 times in 4.
# The same. "This one is not flagged." That is right 3 times in 4 in group A
# and 6 times in 8 in group B. The same again, so the judge has no need to ask
# which group anyone is in.
#
# **Now read it as a defendant would,** down a column. "I am not going to be
# rearrested. What is the chance that I am flagged anyway?" In group A, 2 in
# 5. In group B, 1 in 7.
#
# Nothing changed but the denominator. Keep both readings in mind as we turn
# to real people.
#
# ## The records
#
# Each row of [ProPublica's file](../../book/data/compas.md) is one defendant.
# An audit needs three columns: the group, the tool's output and the outcome.

# %%
everyone = read_bundled("compas")
everyone[["race", "decile_score", "two_year_recid"]].head()

# %%
everyone["race"].value_counts().to_frame("people")

# %% [markdown]
# The dispute was about the two largest groups, which we will call Black and
# white as ProPublica did. We come back to the other four in
# [the chapter on uncertainty](uncertainty.ipynb). A score is not yet a
# decision, so we follow ProPublica in drawing a line across the scale.

# %%
everyone["flagged"] = everyone["decile_score"] >= flag_from
everyone["rearrested"] = everyone["two_year_recid"] == 1
names = {"African-American": "Black", "Caucasian": "White"}
people = everyone.assign(race=everyone["race"].map(names))
people = people.dropna(subset="race")

# %% [markdown]
# Count them as we counted the twenty-four. Both sides' arguments come from
# these eight numbers. Each group's four are its **confusion matrix**.

# %%
counts = pd.crosstab(people.flagged, [people.race, people.rearrested])
counts

# %% [markdown]
# ## ProPublica's reading
#
# Start from what happened, and ask what the tool had said. There are two ways
# to be wrong, and each has its own denominator. The harsh mistake, which can
# cost a person their liberty, is to flag someone who then stays clear of
# arrest. The lenient one is to miss someone who is then rearrested.

# %%
stayed_clear = people[~people.rearrested]
wrongly_flagged = stayed_clear.groupby("race").flagged.mean()
missed = 1 - people[people.rearrested].groupby("race").flagged.mean()

# %%
actual_gap = wrongly_flagged.Black - wrongly_flagged.White
say(
    f"""
    Of the {counts["Black", False].sum():,} Black defendants who were not
    rearrested, **{wrongly_flagged.Black:.1%}** had been flagged. Of the
    {counts["White", False].sum():,} white defendants who were not,
    **{wrongly_flagged.White:.1%}** had. The lenient mistake ran the other way:
    among those who were rearrested, the tool had missed {missed.White:.1%} of
    white defendants and {missed.Black:.1%} of Black defendants.
    """,
    check={
        "far more Black defendants are wrongly flagged": actual_gap > 0.15,
        "far more white ones are missed": missed.White - missed.Black > 0.15,
    },
)

# %% [markdown]
# ## Northpointe's reading
#
# Start from what the tool said, and ask what happened. A judge cannot know who
# will be rearrested, so this is the only reading available on the day.

# %%
if_flagged = people[people.flagged].groupby("race").rearrested.mean()
if_not = people[~people.flagged].groupby("race").rearrested.mean()

# %%
more = pd.Series([r.Black - r.White for r in (if_flagged, if_not)])
say(
    f"""
    Of those flagged, **{if_flagged.Black:.1%}** of Black defendants and
    **{if_flagged.White:.1%}** of white defendants were rearrested. Of those
    not flagged, {if_not.Black:.1%} and {if_not.White:.1%} were.
    """,
    check={"Black rates are a little higher": more.between(0, 0.1)},
)

# %% [markdown]
# These rates are far closer together than ProPublica's. What difference
# remains does not suggest that the tool overstated Black defendants' risk of
# rearrest: flagged or not, they were rearrested a little more often.
#
# ## Both readings in one call
#
# `fairnb.rates` computes all such rates, with intervals. It follows the
# [convention of this book](../../book/notation.md): 1, or "positive", is what
# a person would *want*. So $y = 1$ is "not rearrested", and the decision
# $\hat y = 1$, which we call "approved", is "not flagged".
#
# ProPublica's positive is the opposite one. A person wrongly flagged is a
# false positive in its articles and a false *negative* here. When in doubt,
# name the mistake in words.

# %%
y, approved = 1 - people.rearrested, 1 - people.flagged
rates = fairnb.rates(y, approved, group=people.race, n_boot=resamples)
rates[["n", "base_rate", "fnr", "fpr", "ppv", "npv"]].round(3)

# %% [markdown]
# The **base rate** is the share of a group with the favorable outcome. The
# other four columns are our four rates under their usual names, which
# [the next chapter](group_fairness.ipynb) spells out.

# %%
assert np.allclose(rates["fnr"], wrongly_flagged)
assert np.allclose(rates["fpr"], missed)
assert np.allclose(rates["npv"], if_flagged)
assert np.allclose(rates["ppv"], 1 - if_not)

# %% [markdown]
# Here are all four in one picture. Each line is a 95% **interval**: the range
# of rates that could plausibly have produced these counts.

# %% tags=["hide-input"]
questions = {
    "ProPublica: of those not rearrested, how many were flagged?": "fnr",
    "ProPublica: of those rearrested, how many were not flagged?": "fpr",
    "Northpointe: of those flagged, how many were rearrested?": "npv",
    "Northpointe: of those not flagged, how many were not rearrested?": "ppv",
}
ends = ["percent", "low", "high"]
answers = {
    question: 100 * rates.filter(like=rate).set_axis(ends, axis=1)
    for question, rate in questions.items()
}
answers = pd.concat(answers, names=["question"])

# %% tags=["hide-input"]
colors = {
    "Black": plots.COLORS["unprivileged"],
    "White": plots.COLORS["privileged"],
}
grid = plots.intervals(
    answers, "percent", "race", row="question", hue="race", palette=colors
)
for (question, race), row in answers.iterrows():
    label = f"{row.percent:.0f}%"
    grid.axes_dict[question].text(row.high + 1, race, label, va="center")
grid.set_axis_labels("Percent of defendants, with 95% interval", "")
grid.set(xlim=(0, 100)).figure.set_figheight(4.2)
plots.show(
    grid,
    alt="""Four rates for Black and white defendants. The two that start from
    what happened are far apart, in opposite directions. The two that start
    from what the tool said are close together.""",
    name="two-readings",
)

# %% tags=["hide-input"]
plots.slide(
    "wrongly-flagged",
    f"""**{wrongly_flagged.Black:.0%}** of Black defendants who were not
    rearrested had been flagged, and {wrongly_flagged.White:.0%} of white
    ones.""",
    grid.axes.flat[0],
    alt="""The share flagged among those not rearrested is far higher for Black
    defendants than for white ones. The intervals are far apart.""",
    title="Of those not rearrested, how many were flagged?",
    xlabel="Percent of defendants, with 95% interval",
)

# %% tags=["hide-input"]
plots.slide(
    "flags-come-true",
    f"""A flag came true for **{if_flagged.Black:.0%}** of Black defendants,
    and for {if_flagged.White:.0%} of white ones.""",
    grid.axes.flat[2],
    alt="""The share rearrested among those flagged is nearly the same for
    Black and white defendants, and a little higher for the first.""",
    title="Of those flagged, how many were rearrested?",
    xlabel="Percent of defendants, with 95% interval",
)

# %% [markdown]
# Could the gaps be chance? `fairnb.evaluate` subtracts one group's rates from
# the other's, and puts an interval on each difference. It calls the gap of the
# first panel `eod`, and that of the last `ppd`.

# %%
groups = {"group": people.race, "privileged": "White"}
gaps = fairnb.evaluate(
    y, approved, **groups, n_boot=resamples, random_state=seed
).loc["Black"]

# %%
say(
    f"""
    The gap in the first panel is between {-100 * gaps.eod_high:.0f} and
    {-100 * gaps.eod_low:.0f} percentage points, and the gap in the last is
    between {-100 * gaps.ppd_high:.0f} and {-100 * gaps.ppd_low:.0f}.
    """,
    check={
        "neither interval reaches zero": gaps[["eod_high", "ppd_high"]] < 0,
        "the second panel's lines are apart": (
            rates.fpr_high.Black < rates.fpr_low.White
        ),
    },
)

# %% [markdown]
# Neither interval reaches zero, and the second panel's lines do not overlap.
# So chance is a poor explanation for both of ProPublica's gaps, and for one of
# Northpointe's too. Northpointe is nearly right, not exactly.
#
# ## Why both are right
#
# Undo the line that we drew, and look at all ten scores. For each score and
# group, we want the number of people and the share who were rearrested.

# %%
by_score = people.groupby(["decile_score", "race"]).rearrested
size, risk = by_score.size().unstack(), by_score.mean().unstack()

# %% tags=["hide-input"]
figure, ((left, right),) = plots.grid(1, 2, height=3.2, sharex=True)
style = {"x": "decile_score", "hue": "race", "palette": colors, "marker": "o"}
sns.lineplot(people, y="rearrested", errorbar=("se", 1.96), ax=left, **style)
left.set(title="What a score means", ylim=(0, 1))
left.set_ylabel("Share rearrested, with 95% interval")
share = (size / size.sum()).stack().reset_index(name="share")
sns.lineplot(share, y="share", ax=right, **style)
right.set(title="Who gets which score", ylim=(0, None))
right.set_ylabel("Share of the group")
for ax in (left, right):
    ax.axvspan(flag_from - 0.5, 10.5, color=plots.COLORS["faint"], alpha=0.15)
    ax.text(0.97, 0.94, "flagged", transform=ax.transAxes, ha="right")
    ax.set(xlabel="COMPAS score", xticks=risk.index, xlim=(0.5, 10.5))
    ax.yaxis.set_major_formatter("{x:.0%}")
    plots.label_lines(ax)
plots.show(
    figure,
    alt="""Left: the share rearrested climbs with the score along nearly the
    same path for both groups. Right: Black defendants are spread about evenly
    over the ten scores, while white defendants crowd into the lowest.""",
    name="scores-by-race",
)

# %%
apart = (risk.Black - risk.White).abs().mean()
overall = people.groupby("race")[["rearrested", "flagged"]].mean()
black, white = overall.loc["Black"], overall.loc["White"]
say(
    f"""
    The left panel is Northpointe's case: the two curves climb together, on
    average {100 * apart:.0f} percentage points apart. The right panel is the
    source of ProPublica's: in this file, {black.rearrested:.0%} of Black
    defendants were rearrested and {white.rearrested:.0%} of white defendants.
    The scores follow suit, so {black.flagged:.0%} of one group were flagged
    and {white.flagged:.0%} of the other.
    """,
    check={
        "the curves climb together": apart < 0.05,
        "more Black defendants are rearrested, and flagged": black > white,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "score-means",
    f"""At the same score, the groups are on average **{100 * apart:.0f}
    percentage points** apart.""",
    left,
    alt="""The share rearrested climbs with the COMPAS score along nearly the
    same path for Black and white defendants.""",
    ylabel="Share rearrested",
)

# %% tags=["hide-input"]
plots.slide(
    "score-spread",
    f"""**{black.flagged:.0%}** of Black defendants were flagged, and
    {white.flagged:.0%} of white ones.""",
    right,
    alt="""Black defendants are spread about evenly over the ten scores, while
    white defendants crowd into the lowest.""",
)

# %% [markdown]
# Every score is wrong about some of the people who get it. A group with more
# high scores therefore has more people who get a high score and are never
# rearrested.
#
# We can test that explanation. Suppose that Northpointe were *exactly* right,
# and each score carried one risk of rearrest for both groups. Leave everyone's
# score as it is, and work out who would be wrongly flagged.

# %%
one_risk = people.groupby("decile_score").rearrested.mean()
clear = size.mul(1 - one_risk, axis=0)  # expected number not rearrested
would_be = clear.loc[flag_from:].sum() / clear.sum()

# %%
ideal_gap = would_be.Black - would_be.White
say(
    f"""
    The tool would wrongly flag {would_be.Black:.1%} of Black defendants and
    {would_be.White:.1%} of white defendants: a gap of {100 * ideal_gap:.0f}
    points, where the real one is {100 * actual_gap:.0f}.
    """,
    check={"nearly all of the gap remains": ideal_gap > 0.9 * actual_gap > 0},
)

# %% [markdown]
# Making the vendor's claim perfectly true leaves the reporters' finding
# standing.
#
# So the two sides did not disagree about arithmetic. One held that people who
# go on to the same outcome should run the same risk of a mistake. The other
# held that the same flag should mean the same thing. Both are reasonable
# things to mean by "fair", and when base rates differ,
# [no realistic tool can offer both](impossibility.ipynb). Which to give up is
# a question about people, and the table cannot answer it.
#
# ## Published against reproduced
#
# Whenever this book reruns a published result, it judges the outcome by
# [one rule](../../book/verdicts.md) and enters it in
# [the scorecard](../../book/scorecard.md). Here, each of ProPublica's four
# rates must be within half a percentage point of ours.

# %% tags=["hide-input"]
mistakes = {
    "flagged-not-rearrested": ("not rearrested", "flagged", wrongly_flagged),
    "rearrested-not-flagged": ("rearrested", "not flagged", missed),
}
claims.report(
    claims.number(
        f"propublica.{race.lower()}.{key}",
        f"{race} defendants who were {outcome}: the share {label}",
        rate[race],
        data=fairnb.load("compas"),
    )
    for key, (outcome, label, rate) in mistakes.items()
    for race in ["Black", "White"]
)

# %% tags=["hide-input"]
percent = 100 * wrongly_flagged.Black
say(
    f"""
    The first row differs in its last digit, and rounding can account for it:
    our rate is {percent:.3f}%, or {percent:.2f}% to two places, which a second
    rounding turns into the published figure.
    """,
    check={"two roundings give ProPublica's rate": 44.845 <= percent < 44.85},
)

# %% [markdown]
# ## What this does not show
#
# Both sides treated rearrest as the truth. An arrest records what the police
# did as well as what the person did. If one group is watched more closely, a
# score can predict arrests equally well for everyone and still overstate that
# group's offending, and [no rate on this page would show
# it](sources_of_bias.ipynb). Nor does the file say why the base rates differ.
#
# We audited a score, not the judges: a flag is not a detention, and a person
# who is detained has less chance to be rearrested. The records cover one
# county and two years, and have
# [faults of their own](../../book/data/compas.md#known-faults).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: A higher line
#
# The county decides to flag only scores of 8 and above. Fewer people in both
# groups will be wrongly flagged. Predict whether the disparity grows or
# shrinks, once as a *difference* between the two rates and once as their
# *ratio*. Then compute the rates. A wrong prediction costs you nothing, here
# or in any later exercise, so leave it as you wrote it.

# %% tags=["starter"]
difference = ...  # "grows" or "shrinks"
ratio = ...  # "grows" or "shrinks"
wrongly_at_8 = ...  # a share for each race, like wrongly_flagged

# %% tags=["check"]
with Check("A report could pick either, so give both rates.") as check:
    check.answered(difference, ratio, wrongly_at_8)
    at_8 = fairnb.rates(y, people.decile_score < 8, group=people.race)
    check.avoids(
        wrongly_at_8,
        1 - at_8.selection_rate,
        "That is the share of everyone. Who can be *wrongly* flagged?",
    )
    check.close(
        wrongly_at_8,
        at_8.fnr,
        "Among those not rearrested, find each race's share with 8 or more.",
    )
    ways = {1: "grows", -1: "shrinks", 0: "no change"}
    for about, guess, scale in [
        ("the difference", difference, np.asarray),
        ("the ratio", ratio, np.log),
    ]:
        grew = np.sign(np.ptp(scale(at_8.fnr)) - np.ptp(scale(rates.fnr)))
        check.predicted(guess, ["grows", "shrinks"], ways[grew], about)

# %% tags=["solution"]
difference, ratio = "shrinks", "grows"
high_score = stayed_clear.decile_score >= 8
wrongly_at_8 = high_score.groupby(stayed_clear.race).mean()

# %% tags=["solution"]
lines = pd.DataFrame({"before": wrongly_flagged, "after": wrongly_at_8}).T
lines["difference"] = lines.Black - lines.White
lines["ratio"] = lines.Black / lines.White
lines.round(3)

# %% tags=["solution"]
change = lines.loc["after"] - lines.loc["before"]
guard({"only the ratio grows": change.difference < 0 < change.ratio})

# %% [markdown] tags=["solution"]
# The difference falls because two small rates cannot be far apart. The ratio
# rises because the highest scores are where the groups are most unequally
# represented. The county could announce progress and its critics the opposite,
# from the same two numbers.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: A fault in the file
#
# After April 1, 2014, the file admits only people who were rearrested. Keep
# the rows of `people` with `compas_screening_date <= "2014-04-01"`, and
# recompute the first rate of each side. One does not move at all. Explain why,
# and say whether the fault changes who wins the argument.

# %% tags=["starter"]
early = ...  # the rows to keep
early_wrongly_flagged = ...  # ProPublica's rate, for each race
early_if_flagged = ...  # Northpointe's rate, for each race

# %% tags=["check"]
with Check("Now explain why only one of them moved.") as check:
    check.answered(early, early_wrongly_flagged, early_if_flagged)
    late = people.compas_screening_date.gt("2014-04-01")
    dates = check.rows(early, people).compas_screening_date
    check.that(
        len(dates) == (~late).sum() and dates.le("2014-04-01").all(),
        "Start from `people`, and keep April 1 itself and every day before.",
    )
    kept = fairnb.rates(y[~late], approved[~late], group=people.race[~late])
    check.close(
        early_wrongly_flagged,
        kept.fnr,
        "ProPublica starts from those who were not rearrested.",
    )
    check.avoids(
        early_if_flagged,
        if_flagged,
        "Northpointe's rate still comes from all the rows. Use `early`.",
    )
    check.close(
        early_if_flagged,
        kept.npv,
        "Northpointe starts from those flagged: what share were rearrested?",
    )

# %% tags=["solution"]
early = people[people.compas_screening_date <= "2014-04-01"]
early_wrongly_flagged = early[~early.rearrested].groupby("race").flagged.mean()
early_if_flagged = early[early.flagged].groupby("race").rearrested.mean()

# %% tags=["solution"]
say(
    f"""
    All {len(people) - len(early):,} people that we dropped were rearrested.
    Without them, a flag comes true for {early_if_flagged.Black:.1%} of Black
    defendants, not {if_flagged.Black:.1%}, and for
    {early_if_flagged.White:.1%} of white defendants, not
    {if_flagged.White:.1%}.
    """,
    check={
        "all were rearrested": people.rearrested.drop(early.index),
        "fewer flags come true": early_if_flagged < if_flagged,
        "the groups stay close": (
            0 < early_if_flagged.Black - early_if_flagged.White < 0.1
        ),
    },
)

# %% [markdown] tags=["solution"]
# None of them was in the denominator of ProPublica's rate, which stays as it
# was. Northpointe's denominator mixes both outcomes, and the extra people had
# inflated its rate. The tool looks less accurate, but the two groups fall
# together, and each side keeps its argument.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Satisfy both sides
#
# Add people to group B of the small table until its chance of being wrongly
# flagged is also 2 in 5, keeping both of the judge's rates at 3 in 4. What has
# happened to its base rate? Could you have avoided that?

# %% tags=["starter"]
flagged_b = [..., ...]  # not rearrested, rearrested; now [1, 3]
unflagged_b = [..., ...]  # now [6, 2]

# %% tags=["check"]
with Check("Now compare its base rate with group A's.") as check:
    check.answered(flagged_b, unflagged_b)
    new_b = np.array(
        [check.numbers(row, like=[0, 0]) for row in (flagged_b, unflagged_b)]
    )
    check.that(new_b % 1 == 0, "People come in whole numbers.")
    check.that(new_b >= [[1, 3], [6, 2]], "Add people, but remove nobody.")
    check.that(
        5 * new_b[0, 0] == 2 * new_b[:, 0].sum(),
        "Of those not rearrested, 2 in 5 must be flagged. Start there.",
    )
    check.that(
        4 * np.fliplr(new_b).diagonal() == 3 * new_b.sum(axis=1),
        "The defendant is satisfied, but the judge is not. Along each row, "
        "the tool must still be right 3 times in 4.",
    )

# %% tags=["solution"]
flagged_b = [4, 12]
unflagged_b = [6, 2]

# %% [markdown] tags=["solution"]
# Now 10 of B's 24 people are not rearrested. That is 5 in 12, exactly A's base
# rate, and it could not have been otherwise. For every 5 people who are not
# rearrested, 2 must be flagged and 3 not. The judge's rates then call for 6
# rearrested people beside the 2, and 1 beside the 3. We have rebuilt group A.
# Both sides are satisfied only once the base rates are equal.

# %% [markdown] tags=["exercise"]
# ### Exercise 4: Advise the county
#
# The county will publish one comparison between the groups each year, and asks
# you which: the share wrongly flagged, or the share of flags that come true.
# Argue for one in a paragraph. Say who is protected by your choice, and what
# could go wrong without its showing.

# %% [markdown] tags=["solution"]
# One case: publish the share wrongly flagged. A flag can cost someone their
# liberty, and this rate describes the people who bear that cost without having
# been rearrested. The vendor already has a reason to watch whether flags come
# true, and nobody has one to watch this. But the county could narrow the gap
# just by flagging fewer people, as in Exercise 1, or by making a flag mean
# less in one group, and the published number would show neither.
#
# The opposite case can be made as well: a judge acts on the flag, and if it
# means different things by race, the judge is misled or must take race into
# account. A good answer of either kind names the denominator, names the people
# in it, and admits what the other rate would have caught.

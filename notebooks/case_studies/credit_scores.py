# %% [markdown]
# # A loan today, a score tomorrow
#
# Someone with a poor credit score asks for a loan. If the bank refuses, they
# lose the chance to show that they can repay. If it agrees and they fall
# behind, their score drops, and the next loan is harder to get. Would a rule
# that makes the bank lend more to their group be doing them a favor?
#
# Two papers put this question to the same tables.
# [Hardt, Price and Srebro (2016)](../../book/references.md) asked who gets a
# loan under each of five rules, and what each rule costs the bank.
# [Liu et al. (2018)](../../book/references.md) asked what happens next.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - turn a fairness criterion into thresholds, and put a price on it;
# - follow a rule one step further, to the scores that it leaves behind;
# - say when parity lowers a group's scores, and what that result assumes.
#
# Allow 15 minutes to read, and 25 for the exercises.

# %% tags=["parameters"]
loss = 4  # one default wipes out the bank's profit on this many repaid loans

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import seaborn as sns

from fairnb import claims, plots
from fairnb.datasets import read_bundled
from fairnb.exercises import Check
from fairnb.methods import search_single_threshold, search_thresholds
from fairnb.playable import Playable, thousandths
from fairnb.prose import guard, say, stop_unless

stop_unless(0.1 <= loss <= 50, "Set loss to a number from 0.1 to 50.")

# %% [markdown]
# ## The tables
#
# [The data](../../book/data/case_studies.md) come from a Federal Reserve study
# of TransUnion's TransRisk scores in 2003. No row is a person. For each group
# and each percentile of the score, we have the number of people (worked out
# from percentages, so not whole) and the share who went on to *repay*. That
# means only that none of their accounts fell 90 days behind in the next 18 to
# 24 months.

# %%
tables = read_bundled("transrisk")
tables[tables.percentile == 30].round(2)

# %% tags=["hide-input"]
colors = {
    "White": plots.COLORS["privileged"],
    "Black": plots.COLORS["unprivileged"],
    "Hispanic": plots.COLORS["bacc"],
    "Asian": plots.COLORS["aod"],
}
figure, ((left, right),) = plots.grid(1, 2, sharex=True, sharey=True)
style = {"x": "percentile", "hue": "race", "palette": colors}
sns.lineplot(tables, y="repay", ax=left, legend=False, **style)
left.set(title="Who repays, at each score", ylabel="Share")
sns.ecdfplot(tables, weights="people", ax=right, **style)
right.set(title="Who has this score or a lower one", ylabel="")
sns.move_legend(right, "lower right", title=None)
for ax in (left, right):
    ax.set_xlabel("Percentile of the score")
    ax.yaxis.set_major_formatter("{x:.0%}")
plots.show(
    figure,
    alt="""Left: in all four groups, the share who repay climbs steeply over
    the lower half of the scores. Right: Black people's scores crowd into the
    lowest percentiles, and Hispanic people's do so less strongly.""",
)

# %% [markdown]
# The Black group has lower scores, and at most scores it also repays less
# often. Any bank holds the first against it. A bank that is free to use race
# adds the second, by setting that group a higher threshold.
#
# ## Five rules
#
# A bank profits from a loan if the chance of repayment is above some
# *break-even* point. Each rule lets it earn as much as it can, on one
# condition.
#
# | Rule | What must be the same in every group |
# | --- | --- |
# | Maximum profit | Nothing |
# | Race blind | The threshold |
# | Equal opportunity | The share approved, among those who would repay |
# | Equalized odds | That, and the share among those who would not |
# | Parity | The share approved, among everyone |
#
# The book's [threshold search](../beyond/price_of_fairness.ipynb) solves all
# five. It expects labels, so we enter each row twice: once weighted by those
# who repay, and once by those who default. To make two rates exactly equal,
# it may have to draw a person's threshold by lot.

# %%
CRITERIA = {
    "Equal opportunity": "equal_opportunity",
    "Equalized odds": "equalized_odds",
    "Parity": "statistical_parity",
}


def five_rules(table: pd.DataFrame, break_even: float) -> pd.DataFrame:
    """Each row's chance of a loan, with a column for each rule."""
    score, group = table.percentile, pd.factorize(table.race)[0]
    rows = np.tile(score, 2), np.repeat([1, 0], len(table)), np.tile(group, 2)
    weight = np.r_[table.repay, 1 - table.repay] * np.tile(table.people, 2)
    bank = {"objective": break_even, "weight": weight}
    rules = {
        "Maximum profit": search_thresholds(*rows, bound=1, **bank),
        "Race blind": search_single_threshold(*rows, **bank),
    }
    for name, criterion in CRITERIA.items():
        rules[name] = search_thresholds(
            *rows, criterion=criterion, bound=0, randomize=True, **bank
        )
    chances = {name: rule.chance(score, group) for name, rule in rules.items()}
    return pd.DataFrame(chances, index=table.index)


def by_race(values: pd.DataFrame, weight: pd.Series) -> pd.DataFrame:
    """Each column's weighted mean in each group."""
    share = weight / weight.groupby(tables.race).transform("sum")
    return values.mul(share, axis=0).groupby(tables.race).sum().T


# %% [markdown]
# Hardt et al. put the break-even point at 82%. Here is the share
# of each group's *would-be repayers* who get a loan, and beside it the share
# of the greatest possible profit that the bank keeps.

# %%
lent = five_rules(tables, break_even=0.82)
profit = lent.mul(tables.people * (tables.repay - 0.82), axis=0).sum()
kept = profit / profit["Maximum profit"]
served = by_race(lent, tables.people * tables.repay)
served.assign(**{"Profit kept": kept}).round(2)

# %%
blind = served.loc["Race blind"]
say(
    f"""
    A race-blind bank keeps {kept["Race blind"]:.0%} of the profit. But it
    lends to {blind.White:.0%} of the white people who would repay, and to only
    {blind.Black:.0%} of the Black people who would. Equal opportunity closes
    that gap and keeps {kept["Equal opportunity"]:.0%}. Parity reverses it, and
    keeps {kept["Parity"]:.0%}.
    """,
    check={
        "free to use race, it lends less": served.Black.iloc[0] < blind.Black,
        "one threshold leaves a gap": blind.White - blind.Black > 0.1,
        "parity reverses the gap": served.Black.Parity > served.White.Parity,
        "equal opportunity refuses more white repayers": (
            served.White["Equal opportunity"] < blind.White
        ),
    },
)

# %% [markdown]
# The bank is not the only one who pays: part of the gap closes because fewer
# white people who would repay get a loan. Still, so far every extra loan has
# counted as a gain for whoever gets it.
#
# ## The day after
#
# Liu et al. keep the Black and white groups, put the scores on the
# familiar scale of 300 to 850, and add one assumption. Repaying a loan raises
# your score by 75 points, defaulting lowers it by 150, and a refusal leaves it
# alone. The change in a group's mean score is a rule's **delayed impact**.

# %%
BANDS = np.arange(300, 851, 50)
# The percentage of people in each band, from the authors' code.
PERCENT = [2.1, 4.2, 5.4, 6.5, 7.9, 9.6, 12.0, 13.8, 17.0, 15.8, 5.7]

two = tables[tables.race.isin(["Black", "White"])].copy()
two["score"] = np.interp(two.percentile, np.cumsum([0, *PERCENT]), BANDS)
two["up"] = (two.score + 75).clip(upper=850)
two["down"] = (two.score - 150).clip(lower=300)
two["change"] = two.repay * two.up + (1 - two.repay) * two.down - two.score

# %% [markdown]
# They describe the bank by its `loss`: how many repaid loans it takes to pay
# for one default. At a loss of 4, it breaks even when four borrowers in five
# repay. We follow their three rules.

# %%
THREE = ["Maximum profit", "Equal opportunity", "Parity"]
losses = sorted({*range(1, 13), loss})
loans = {cost: five_rules(two, cost / (1 + cost))[THREE] for cost in losses}
approved = {cost: by_race(loans[cost], two.people) for cost in losses}
drift = {
    cost: by_race(loans[cost].mul(two.change, axis=0), two.people)
    for cost in losses
}

# %% [markdown]
# To see what decides the result, lend to the Black group from its highest
# score downward, and keep a running total of the change in its mean.

# %%
black = two[two.race == "Black"].sort_values("score", ascending=False)
share = black.people / black.people.sum()
reached, total_change = share.cumsum(), (share * black.change).cumsum()

# %% tags=["hide-input"]
figure, ((ax,),) = plots.grid()
ax.plot(reached, total_change, color=colors["Black"])
for rule, marker in zip(THREE, "os^", strict=True):
    point = approved[loss].Black[rule], drift[loss].Black[rule]
    ax.plot(*point, marker, color="black", label=rule)
ax.legend(title=f"At a loss of {loss:g}", loc="lower left")
ax.set_xlabel("Share of the Black group that gets a loan")
ax.set_ylabel("Change in its mean score")
ax.xaxis.set_major_formatter("{x:.0%}")
plots.zero_line(ax)
plots.show(
    figure,
    alt="""As more of the Black group gets a loan, the change in its mean score
    rises to a low peak, then falls through zero and far below it. Maximum
    profit, equal opportunity and parity are three points along the curve.""",
)

# %%
best, too_many = reached[total_change.idxmax()], reached[total_change < 0]
moved = drift[loss].Black
say(
    f"""
    The group's mean gains most when {best:.0%} of it gets a loan, and ends
    lower than it began once {too_many.min():.0%} does. At a loss of {loss:g},
    parity lends to {approved[loss].Black.Parity:.0%}, and the mean moves by
    **{moved.Parity:+.1f} points**. Under equal opportunity it moves by
    {moved["Equal opportunity"]:+.1f}, and under maximum profit by
    {moved["Maximum profit"]:+.1f}.
    """,
    check={"the curve rises before it falls": 0.05 < best < too_many.min()},
)

# %% tags=["hide-input"]
plots.slide(
    "day-after",
    f"""In this model, parity moves the group's mean score by
    **{moved.Parity:+.0f} points**, and equal opportunity by
    {moved["Equal opportunity"]:+.0f}.""",
    ax,
    alt="""As more of the Black group gets a loan, the change in its mean score
    rises to a low peak, then falls far below zero. Three rules are points on
    the curve.""",
)

# %% [markdown]
# The first loans go to people who nearly always repay. Later ones go to people
# who are likely to default, and the gains are used up. Parity knows nothing of
# this curve. It asks for one approval rate, and the bank picks a rate that
# suits its much larger white market.
#
# ## Move the bank's loss
#
# The more a default costs the bank, the less it lends. Move the slider, or
# change `loss` in the notebook, and watch the lowest scores under parity. A
# hollow opens at each threshold, because every borrower moves up or down.


# %% tags=["hide-input"]
def spread(chance: pd.Series | float) -> np.ndarray:
    """The Black group's share in each band, once its loans have ended."""
    ends = [black.score, black.up, black.down]
    odds = [1 - chance, chance * black.repay, chance * (1 - black.repay)]
    return np.histogram(ends, BANDS, weights=[share * p for p in odds])[0]


before = spread(0.0)
after = {
    cost: [spread(loans[cost].loc[black.index, rule]) for rule in THREE]
    for cost in losses
}
figure, (axes,) = plots.grid(1, 3, height=2.6, sharey=True)
for ax, rule, shares in zip(axes, THREE, after[loss], strict=True):
    ax.stairs(shares, BANDS, fill=True, color=colors["Black"], label="After")
    ax.stairs(before, BANDS, color="black", label="Before")
    ax.set(title=rule, xlabel="Score")
axes[0].set_ylabel("Share of the Black group")
axes[0].yaxis.set_major_formatter("{x:.0%}")
axes[0].legend()
picture = plots.show(
    figure,
    alt="""The Black group's scores before and after one round of loans, under
    three rules. Each empties the scores just above its threshold. Parity lends
    the most, and moves the most people down into the lowest bands.""",
)

# %% tags=["hide-input"]
Playable(
    "drift",
    {
        "losses": losses,
        "start": losses.index(loss),
        "rules": THREE,
        "color": colors["Black"],
        "before": thousandths(before),
        "after": [thousandths(after[cost]) for cost in losses],
        "approved": [thousandths(approved[cost].T) for cost in losses],
        "drift": [drift[cost].T.round(1).to_numpy() for cost in losses],
    },
    picture,
)

# %%
by_loss = pd.DataFrame({cost: drift[cost].Black for cost in range(1, 13)}).T
harmless = by_loss.index[by_loss.Parity > 0].min()
cautious = by_loss.loc[10]
say(
    f"""
    Parity lowers the Black group's mean at every whole loss below {harmless}.
    At a loss of 10 it raises it by {cautious.Parity:.1f} points and equal
    opportunity by {cautious["Equal opportunity"]:.1f}, where maximum profit
    manages only {cautious["Maximum profit"]:.1f}.
    """,
    check={
        "parity harms only at low losses": (
            (by_loss.Parity < 0) == (by_loss.index < harmless)
        ),
        "at 10, maximum profit helps least": cautious.idxmin() == THREE[0],
    },
)

# %% [markdown]
# So the lesson is not that fairness backfires. A cautious bank stops short of
# the peak, and a rule that pushes it along the curve helps. The same rule
# pushes a bolder bank too far. The criterion alone cannot tell you which bank
# you have.
#
# ## Published against reproduced
#
# The numbers of Hardt et al. are quoted at second hand. For Liu et al. we have
# the authors' code and a reader's summary of the results, so we judge only
# their directions. We keep a score within 300 to 850 after a repayment and
# after a default, where their code limits only the average of the two.

# %% tags=["hide-input"]
sizes = tables.groupby("race").people.sum().round()
shares_kept = {
    "blind": kept["Race blind"],
    "opportunity": kept["Equal opportunity"],
    "odds": kept["Equalized odds"],
    "parity": kept["Parity"],
}
directions = {
    "loss4.parity.harm": by_loss.Parity[4],
    "loss10.parity.harm": cautious.Parity,
    "loss10.opportunity.harm": cautious["Equal opportunity"],
    "loss10.maxutil.harm": cautious["Maximum profit"],
}
black_share = sizes.Black / (sizes.Black + sizes.White)
claims.report(
    claims.numbers(
        "hardt", shares_kept | {"n": sizes.sum()}, data="TransRisk"
    ),
    claims.numbers("liu", {"share_black": black_share}, data="TransRisk"),
    claims.findings("liu", directions, data="TransRisk"),
    folded=True,
)

# %% tags=["hide-input"]
miss = {
    rule: abs(ours - claims.published(f"hardt.{rule}"))
    for rule, ours in shares_kept.items()
}
say(
    f"""
    Our bank keeps {kept.Parity:.1%} of its profit under
    parity, against a published {claims.published("hardt.parity"):.1%}, and we
    do not know why. And the tables add up to {sizes.sum():,.0f} people, where
    the paper cites a sample of {claims.published("hardt.n"):,.0f}.
    """,
    check={
        "of the profits, only parity's differs": (
            [rule for rule in miss if miss[rule] > 0.005] == ["parity"]
        ),
    },
)

# %% [markdown]
# ## What this does not show
#
# Nobody's score was seen to move. The 75 and the 150 are assumptions, the
# model runs for one round, and a refusal costs nothing in it, even to someone
# who then borrows on worse terms. A score is also not a life: the model leaves
# out whatever the loan paid for.
#
# The label records trouble on accounts that people already had, on the terms
# that they were given. We treated it as their chance of repaying a new loan.
# The tables do not say why the groups' scores differ, and we chose and scored
# each rule on the same tables. Four of the five rules set thresholds by race,
# which for a real lender is
# [usually unlawful](../foundations/should_a_model_decide.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: The borrower's break-even point
#
# Ignore the ends of the scale. At what chance of repaying does a loan leave a
# person's expected score unchanged? At what `loss` would the bank break even
# at that same chance? Use the two answers to explain why maximum profit lies
# to the left of the peak when the loss is 4.

# %% tags=["starter"]
neutral_chance = ...  # between 0 and 1
matching_loss = ...

# %% tags=["check"]
with Check("Now compare that with a loss of 4.") as check:
    check.answered(neutral_chance, matching_loss)
    rise, fall = 75, 150
    check.close(
        neutral_chance,
        fall / (rise + fall),
        "The expected rise must equal the expected fall.",
    )
    check.close(
        matching_loss,
        fall / rise,
        "The bank gains 1 if the loan is repaid, and loses `loss` if not.",
        within=0.05,
    )

# %% tags=["solution"]
neutral_chance = 150 / (75 + 150)
matching_loss = 150 / 75

# %% [markdown] tags=["solution"]
# The borrower breaks even at two chances in three, as does a bank whose loss
# is 2. A bank with a loss of 4 wants four chances in five. So each loan that
# it makes raises the expected score, and it refuses some that would have too.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Behind the mean
#
# At a loss of 4, parity lowers the Black group's mean score. Predict whether
# most of its borrowers end with a lower score. Then compute the share of them
# who repay. `loans[4].Parity` has the chance of a loan for each row of `two`.

# %% tags=["starter"]
share_who_repay = ...  # of the Black people who get a loan

# %% tags=["check"]
with Check("Is that what you predicted from the mean?") as check:
    check.answered(share_who_repay)
    repaid = by_race(loans[4].mul(two.repay, axis=0), two.people).Black.Parity
    check.avoids(
        share_who_repay,
        repaid,
        "That is a share of the whole group. Divide by those who get a loan.",
    )
    check.close(
        share_who_repay,
        repaid / approved[4].Black.Parity,
        "Weight each Black row by its people times its chance of a loan.",
        within=0.005,
    )

# %% tags=["solution"]
borrowers = black.people * loans[4].Parity[black.index]
share_who_repay = np.average(black.repay, weights=borrowers)
round(float(share_who_repay), 3)

# %% tags=["solution"]
guard({"most repay, but under two in three": 0.5 < share_who_repay < 2 / 3})

# %% [markdown] tags=["solution"]
# Most of them repay, and gain. The mean falls because a default counts twice
# as much as a repayment. "The group is harmed" adds up different people's
# gains and losses at a rate of exchange that the modeler chose.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Advise the regulator
#
# A bank cites this chapter to argue that no fairness rule should bind it.
# Reply in a paragraph. Name two things that you would measure before you
# chose a rule.

# %% [markdown] tags=["solution"]
# The chapter shows harm from some rules at some losses. At others, the bank
# left to itself does least for the Black group's scores, and it refuses a
# larger share of the Black people who would repay than of the white. A good
# answer asks for the bank's real loss, and for what happens to people just
# above and just below its threshold, including those whom it refuses. It may
# add that smaller loans or a gentler penalty would change the curve itself.

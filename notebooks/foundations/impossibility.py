# %% [markdown]
# # Why you cannot have them all
#
# A county has read [both sides of the COMPAS dispute](first_audit.ipynb) and
# writes both into the contract for its next tool. The tool must make each kind
# of mistake equally often in every group, and an approval must be equally
# reliable in every group. What should it expect to be delivered?
#
# Almost certainly nothing. The obstacle is not a shortage of data or skill,
# and it would stop a human judge as surely as a model. It takes three lines of
# algebra to see.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - work out a group's PPV from its base rate and its error rates;
# - show which definitions of fairness exclude each other, and when they do
#   not;
# - measure how large a gap the conflict forces on a real tool.
#
# Allow 20 minutes to read, and 40 for the exercises.

# %% tags=["parameters"]
cutoff = 4  # approve scores up to this one, as ProPublica did
resamples = 4000
seed = 0

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import seaborn as sns
from numpy.typing import ArrayLike
from sklearn.model_selection import train_test_split

import fairnb
from fairnb import plots
from fairnb.datasets import read_bundled
from fairnb.exercises import Check
from fairnb.prose import say, stop_unless

stop_unless(cutoff in range(1, 10), "Set cutoff to a score of 1 to 9.")
stop_unless(resamples >= 40, "An interval needs at least 40 resamples.")
stop_unless(seed >= 0, "The seed cannot be negative.")

# %% [markdown]
# ## Try it on two hundred people
#
# Two groups of 100 apply for loans. In group A, 60 would repay, and in group
# B, 30. A rule meets [equalized odds](group_fairness.ipynb): in both groups it
# approves 80% of those who would repay (the TPR) and 20% of those who would
# not (the FPR).
#
# | Group | Rightly approved | Wrongly approved | Share right (PPV) |
# | --- | --- | --- | --- |
# | A | 80% of 60 = 48 | 20% of 40 = 8 | 48 / 56 = 86% |
# | B | 80% of 30 = 24 | 20% of 70 = 14 | 24 / 38 = 63% |
#
# Predictive parity fails. To bring B's PPV up to A's, we could cut its wrong
# approvals from 14 to 4. But then its FPR is 4 in 70, and the odds are no
# longer equal. We had no freedom in the last column: the first two fixed it.
#
# ## The same thing in symbols
#
# Write $p$ for a group's base rate, the share with the favorable outcome. A
# share $p \cdot \text{TPR}$ of the group is rightly approved and a share
# $(1 - p) \cdot \text{FPR}$ wrongly, so
#
# $$\text{PPV} = \frac{p \cdot \text{TPR}}
# {p \cdot \text{TPR} + (1 - p) \cdot \text{FPR}}.$$


# %%
def forced_ppv(p: float, tpr: ArrayLike, fpr: ArrayLike) -> ArrayLike:
    return p * tpr / (p * tpr + (1 - p) * fpr)


assert np.isclose(forced_ppv(0.6, tpr=0.8, fpr=0.2), 48 / 56)
assert np.isclose(forced_ppv(0.3, tpr=0.8, fpr=0.2), 24 / 38)

# %% [markdown]
# Solve for FPR, with $\text{TPR} = 1 - \text{FNR}$, and you have the identity
# of [Chouldechova (2017)](../../book/references.md):
#
# $$\text{FPR} = \frac{p}{1 - p} \cdot \frac{1 - \text{PPV}}{\text{PPV}}
# \cdot (1 - \text{FNR}).$$
#
# Now suppose that two groups have the same FPR, the same FNR and the same PPV.
# Every term but $p / (1 - p)$ is the same in both, so that term must be the
# same too, unless it is multiplied by zero.
#
# > **If base rates differ, equalized odds and predictive parity cannot both
# > hold,** unless nobody is wrongly approved, or nobody is rightly approved.
#
# The first exception includes a perfect predictor. Neither describes a tool
# that you are likely to be offered.
#
# ### The other two pairs
#
# Statistical parity gets on no better with either of them. Write $q$ for a
# group's selection rate, and count the approved people by their outcome:
#
# $$q = p \cdot \text{TPR} + (1 - p) \cdot \text{FPR}.$$
#
# If both groups share a TPR and an FPR, subtracting the privileged group's
# equation (base rate $p_1$) from the other's ($p_0$) leaves
#
# $$\text{SPD} = (p_0 - p_1)(\text{TPR} - \text{FPR}).$$
#
# So **separation and independence** hold together only if the base rates are
# equal, or if TPR equals FPR, as it does for a coin toss. Next count the
# people with the favorable outcome by their decision:
#
# $$p = q \cdot \text{PPV} + (1 - q)(1 - \text{NPV}).$$
#
# If the groups share $q$, PPV and NPV, they share $p$. So **sufficiency and
# independence** hold together only if the base rates are equal.
#
# ### Scores have a conflict of their own
#
# Suppose that we report a score $R$ and make no decision.
# [Kleinberg et al. (2017)](../../book/references.md) found a similar obstacle.
# Let $\bar R_{y=1}$ be the mean score of a group's members with $y = 1$, and
# $\bar R_{y=0}$ that of the rest. A calibrated score averages to the base
# rate, so
#
# $$p = p \, \bar R_{y=1} + (1 - p) \, \bar R_{y=0}, \quad\text{or}\quad
# p \, (1 - \bar R_{y=1} + \bar R_{y=0}) = \bar R_{y=0}.$$
#
# If people with the same outcome get the same mean score in both groups, this
# gives both groups the same $p$. The one way out is $\bar R_{y=1} = 1$ and
# $\bar R_{y=0} = 0$, which is perfect prediction again.
#
# ### What is not forbidden
#
# One result is about decisions and the other about mean scores. Neither stops
# a calibrated *score* from giving *decisions* with equalized odds. Take our
# two hundred people, and score each by the share who repay among those with
# the same group and decision: 48/56 or 12/44 in A, and 24/38 or 6/62 in B.
# That score is calibrated by construction. Now approve everyone above 0.5.

# %%
counts = [48, 8, 12, 32, 24, 14, 6, 56]
group = np.repeat(list("AAAABBBB"), counts)
decision = np.repeat([1, 1, 0, 0] * 2, counts)
repaid = pd.Series(np.repeat([1, 0] * 4, counts))

# %%
score = repaid.groupby([group, decision]).transform("mean")
toy = fairnb.rates(repaid, score > 0.5, group=group)
assert np.allclose(toy[["tpr", "fpr"]], [0.8, 0.2])  # equalized odds
toy[["n", "base_rate", "tpr", "fpr", "ppv"]].round(2)

# %% [markdown]
# The score means the same in both groups, and the odds are equal. What differs
# is the meaning of an *approval*, as the theorem says it must.
#
# ## On COMPAS
#
# As before, $y = 1$ is "not rearrested", and to be approved is not to be
# flagged. So FPR is the share of rearrested people whom the tool missed.

# %%
people = read_bundled("compas")
names = {"African-American": "Black", "Caucasian": "White"}
people = people.assign(race=people.race.map(names)).dropna(subset="race")
people["y"] = 1 - people["two_year_recid"]

# %%
rates = fairnb.rates(
    people.y, people.decile_score <= cutoff, group=people.race
)
p, ppv, fnr = rates.base_rate, rates.ppv, rates.fnr
rates["implied fpr"] = p / (1 - p) * (1 - ppv) / ppv * (1 - fnr)
assert np.allclose(rates["implied fpr"], rates.fpr)
rates[["n", "base_rate", "ppv", "fnr", "fpr", "implied fpr"]].round(3)

# %% [markdown]
# The identity holds, so we can use it to ask about tools that nobody has
# built. Imagine one that gives Black defendants exactly the error rates that
# white defendants have now.

# %%
white = rates.loc["White"]
would_be = forced_ppv(p.Black, white.tpr, white.fpr)

# %%
say(
    f"""
    An approval would then be right for {would_be:.1%} of Black defendants and
    {white.ppv:.1%} of white defendants. The gap in PPV would grow from
    {100 * (ppv.White - ppv.Black):.1f} points to
    {100 * (ppv.White - would_be):.1f}.
    """,
    check={"the gap in PPV grows": would_be < ppv.Black < ppv.White},
)

# %% [markdown]
# To predict that, we did not need to know how the tool would work.
#
# ### Move the line and watch
#
# A county cannot rewrite COMPAS, but it could use a different cutoff for each
# group. (A cutoff is the highest score that is approved, so raising it flags
# fewer people.) Keep the cutoff for white defendants, and try each one for
# Black defendants. Since we are about to choose among them, we choose on half
# of the people and keep the other half to judge the choice.

# %%
choosing, judging = train_test_split(
    people, test_size=0.5, stratify=people[["race", "y"]], random_state=seed
)

# %% [markdown]
# A rule is now a pair of cutoffs, and we want each group's rates under it.


# %%
def approve(rows: pd.DataFrame, black: int, white: int) -> pd.Series:
    return rows.decile_score <= rows.race.map({"Black": black, "White": white})


def rates_at(rows: pd.DataFrame, black: int, white: int) -> pd.DataFrame:
    approved = approve(rows, black, white)
    return fairnb.rates(rows.y, approved, group=rows.race, n_boot=resamples)


# %% [markdown]
# Try all nine, and note which brings the groups closest on each rate. The
# shading in the figure shows 95% intervals.

# %%
cutoffs = range(1, 10)
sweep = {c: rates_at(choosing, c, cutoff) for c in cutoffs}
sweep = pd.concat(sweep, names=["cutoff"])
gaps = sweep.xs("Black", level="race") - sweep.xs("White", level="race")
closest = gaps[["tpr", "fpr", "ppv"]].abs().idxmin()

# %% tags=["hide-input"]
colors = {
    "Black": plots.COLORS["unprivileged"],
    "White": plots.COLORS["privileged"],
}
meanings = {
    "tpr": "Not rearrested: percent approved",
    "fpr": "Rearrested: percent approved",
    "ppv": "Approved: percent not rearrested",
}
figure, (axes,) = plots.grid(1, 3, height=3.2)
for ax, (rate, words) in zip(axes, meanings.items(), strict=True):
    ends = {"low": f"{rate}_low", "high": f"{rate}_high"}
    style = {"hue": "race", "palette": colors, "legend": ax is axes[-1]}
    plots.bands(100 * sweep, "cutoff", rate, **ends, **style, ax=ax)
    ax.axvline(closest[rate], color="#666666", linestyle=":")
    ax.text(closest[rate] + 0.2, 3, "closest", color="#666666", fontsize=9)
    ax.set(title=rate.upper(), xlabel="", ylabel=words)
    ax.set(xticks=cutoffs, ylim=(0, 100))
plots.label_lines(axes[-1])
axes[1].set_xlabel("Highest score approved for Black defendants")
plots.show(
    figure,
    alt="""TPR, FPR and PPV for Black defendants as their cutoff rises from 1
    to 9, against a level line for white defendants, with 95% bands. TPR and
    FPR rise to meet that line at a lenient cutoff. PPV falls, and meets it at
    a strict one.""",
    name="moving-cutoff",
)

# %% [markdown]
# Now take the cutoff that comes closest to equalized odds, and the one closest
# to predictive parity.

# %%
for_odds = gaps[["tpr", "fpr"]].abs().max(axis=1).idxmin()
for_ppv = closest["ppv"]

# %% [markdown]
# The other half of the people judges them. For a pair of cutoffs, `judge`
# gives each gap in points, Black minus white, with its 95% interval.


# %%
def judge(black: int, white: int) -> pd.DataFrame:
    approved = approve(judging, black, white)
    options = {"group": judging.race, "privileged": "White"}
    options |= {"n_boot": resamples, "random_state": seed}
    usual = fairnb.evaluate(judging.y, approved, **options).iloc[0]
    # With the outcome reversed, EOD is the gap in FPR.
    turned = fairnb.evaluate(1 - judging.y, approved, **options).iloc[0]
    rows = {
        "TPR": usual.filter(like="eod").to_numpy(),
        "FPR": turned.filter(like="eod").to_numpy(),
        "PPV": usual.filter(like="ppd").to_numpy(),
        "Selection rate": usual.filter(like="spd").to_numpy(),
    }
    return 100 * pd.DataFrame(rows, ["gap", "low", "high"]).T


now, odds, parity = (judge(c, cutoff) for c in [cutoff, for_odds, for_ppv])

# %% tags=["hide-input"]
rules = {"One cutoff": now, "For equal odds": odds, "For equal PPV": parity}
judged = pd.concat(rules, names=["rule", "rate"])
grid = plots.intervals(
    judged, "gap", "rate", col="rule", height=2.2, color="k"
)
plots.zero_line(grid, vertical=True)
plots.show(
    grid.set_axis_labels("Black minus white, points", ""),
    alt="""Four gaps with 95% intervals, under three rules. With one cutoff,
    the gaps in TPR and FPR are wide and that in PPV is narrow. The cutoff for
    equal odds brings the first two near zero and widens the third. The cutoff
    for equal PPV does the opposite.""",
)

# %%
sizes = judging.race.value_counts()
say(
    f"""
    Among these {sizes.Black:,} Black and {sizes.White:,} white defendants,
    raising the cutoff to {for_odds} nearly equalizes both error rates, and
    widens the gap in PPV from {-now.gap.PPV:.0f} points to
    {-odds.gap.PPV:.0f}. Lowering it to {for_ppv} brings the PPVs within
    {abs(parity.gap.PPV):.0f} points, and widens the gap in TPR from
    {-now.gap.TPR:.0f} points to {-parity.gap.TPR:.0f}.
    """,
    check={
        "the repairs pull in opposite directions": for_ppv < cutoff < for_odds,
        "one nearly equalizes the odds": odds.gap[["TPR", "FPR"]].abs() < 5,
        "it widens the gap in PPV": odds.gap.PPV < now.gap.PPV < 0,
        "the other narrows that gap": abs(parity.gap.PPV) < abs(now.gap.PPV),
        "it widens the gap in TPR": parity.gap.TPR < now.gap.TPR < 0,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "equal-odds",
    f"""A cutoff of {for_odds} for Black defendants nearly evens the errors.
    The gap in PPV grows from {-now.gap.PPV:.0f} points to
    **{-odds.gap.PPV:.0f}**.""",
    grid.axes.flat[1],
    alt="""Four gaps with 95% intervals. Those in TPR and FPR are near zero,
    and the one in PPV is the widest.""",
)

# %% tags=["hide-input"]
plots.slide(
    "equal-ppv",
    f"""A cutoff of {for_ppv} nearly evens the PPV. The gap in TPR grows from
    {-now.gap.TPR:.0f} points to **{-parity.gap.TPR:.0f}**.""",
    grid.axes.flat[2],
    alt="""Four gaps with 95% intervals. The one in PPV is near zero, and those
    in TPR, FPR and selection rate are wide.""",
)

# %% [markdown]
# The two repairs pull the same lever in opposite directions. Both also treat
# two people with the same score differently because of their race, which the
# law may forbid.
#
# ## How close could any tool come?
#
# The theorem forbids exact equality. It does not say that the gap must be
# large. For every TPR and FPR that a tool might give to both groups, the
# formula tells us the gap in PPV that comes with them.
#
# Each point of the figure is a possible tool, and along a gray line the forced
# gap is the number on that line. The dots are COMPAS at cutoffs 1 to 9. Such a
# path of TPR against FPR, as the cutoff moves, is called an **ROC curve**.

# %%
fpr, tpr = np.meshgrid(*[np.linspace(0.001, 0.999, 400)] * 2)
price = forced_ppv(p.White, tpr, fpr) - forced_ppv(p.Black, tpr, fpr)
roc = pd.concat({c: rates_at(people, c, c) for c in cutoffs})

# %% tags=["hide-input"]
_, ((ax,),) = plots.grid(height=3.9)
useful = np.ma.masked_where(tpr < fpr, 100 * price)
lines = ax.contour(fpr, tpr, useful, [2, 5, 8, 10, 11], colors="#888888")
for number in ax.clabel(lines, fmt="%d", colors="#444444"):
    number.set_rotation(0)
ax.plot([0, 1], [0, 1], color=plots.COLORS["faint"], linestyle=":")
ax.text(0.72, 0.64, "a coin toss", color="#666666", fontsize=9)
sns.lineplot(
    roc, x="fpr", y="tpr", hue="race", palette=colors, marker="o", ax=ax
)
for (c, race), spot in roc.iterrows():
    shift = 0.025 if race == "White" else -0.055
    ax.text(spot.fpr, spot.tpr + shift, c, color=colors[race], fontsize=9)
sns.move_legend(ax, "lower right", title="COMPAS at each cutoff")
ax.set(xlim=(0, 1), ylim=(0, 1.05))
ax.set_title("The gap in PPV, in points, that equalized odds would force")
ax.set_xlabel("FPR: share of the rearrested who are approved")
ax.set_ylabel("TPR: share of the rest who are approved")
plots.show(
    ax,
    alt="""Contours of the forced gap in PPV over false and true positive
    rates. The gap is small only near the left edge, where almost no one is
    wrongly approved. COMPAS's curves for both groups run much nearer the
    diagonal, where the gap is largest.""",
)

# %% [markdown]
# A coin toss has the whole gap between the base rates as its gap in PPV, since
# its approvals say nothing. The gap shrinks as a tool makes fewer wrong
# approvals for each right one, so better prediction does ease the conflict.
# But it would have to be far better. How low an FPR would bring the gap under
# 2 points?

# %%
better = tpr >= fpr  # than a coin toss
needed = fpr[better & (tpr <= white.tpr) & (price < 0.02)].max()

# %%
in_order = price[better][np.argsort((fpr / tpr)[better])]
say(
    f"""
    The base rates here are {100 * (p.White - p.Black):.0f} points apart. To
    approve {white.tpr:.0%} of those not rearrested, as COMPAS does for white
    defendants, with a gap under 2 points, a tool would need an FPR of about
    {needed:.0%}. COMPAS's, for the same defendants, is {white.fpr:.0%}.
    """,
    check={
        "better tools have smaller gaps": np.diff(in_order) > -1e-12,
        "the tool would have to be far better": needed < white.fpr / 5,
    },
)

# %% [markdown]
# ## What this does not show
#
# "No tool can meet every definition" does not mean that every tool is as fair
# as it could be. A tool can fail all of them, by more than the algebra
# demands. The result asks you to choose a definition and defend the choice.
#
# It also takes the base rates as given. They are rates of *rearrest*, which
# depend on policing, and on [how the file was put
# together](../../book/data/compas.md#known-faults). If the difference between
# them comes from [a biased label](sources_of_bias.ipynb), so does the
# conflict. And it concerns who is flagged, not what a flag does. A county that
# answered a flag with a reminder of the court date, and not with a cell, would
# have the same table and much less at stake.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: The least bad pair of cutoffs
#
# The county gives up on exact equality. It asks for the pair of cutoffs, one
# for each group, whose *largest* gap in TPR, FPR and PPV is smallest. Predict
# whether that pair approves more people than the tool does now, or fewer. Then
# finish the function, search all 81 pairs on `choosing`, and `judge` the
# best on the other half.

# %% tags=["starter"]
approves = ...  # "more" or "fewer"
at = {c: rates_at(choosing, c, c)[["tpr", "fpr", "ppv"]] for c in cutoffs}


def worst_gap(black: int, white: int) -> float:
    """Compare at[black].loc["Black"] with at[white].loc["White"]."""
    return ...


best = ...  # the cutoffs, as (Black, white)


# %% tags=["check"]
with Check("Would you recommend that pair?") as check:
    check.answered(approves, worst_gap(1, 1), best)
    check.numbers(worst_gap(1, 1))
    apart = {
        (b, w): np.subtract(at[b].loc["Black"], at[w].loc["White"])
        for b in cutoffs
        for w in cutoffs
    }
    widest = {pair: np.linalg.norm(apart[pair], np.inf) for pair in apart}
    yours = {pair: worst_gap(*pair) for pair in apart}
    check.avoids(
        yours,
        {pair: apart[pair].max() for pair in apart},
        "A gap counts in either direction, whatever its sign.",
    )
    check.close(yours, widest, "Return the size of the one widest gap.")
    chosen = tuple(check.numbers(best, like={"Black": 0, "White": 0}))
    check.that(chosen in widest, "Each cutoff is a whole number from 1 to 9.")
    check.that(
        widest[chosen] == min(widest.values()),
        "Your function is right, but another pair has a smaller gap. Is the "
        "cutoff for Black defendants first?",
    )
    after, before = (
        approve(choosing, *pair).sum() for pair in (chosen, (cutoff, cutoff))
    )
    ways = {1: "more", -1: "fewer", 0: "as many"}
    check.predicted(
        approves, ["more", "fewer"], ways[np.sign(after - before)], "approvals"
    )


# %% tags=["solution"]
def worst_gap(black: int, white: int) -> float:
    return (at[black].loc["Black"] - at[white].loc["White"]).abs().max()


approves = "fewer"
pairs = [(black, white) for black in cutoffs for white in cutoffs]
best = min(pairs, key=lambda pair: worst_gap(*pair))
judge(*best).round(1)

# %% tags=["solution"]
strict, today = rates_at(judging, *best), rates_at(judging, cutoff, cutoff)
say(
    f"""
    The search picks a cutoff of {best[0]} for Black defendants and {best[1]}
    for white defendants, with a largest gap of {100 * worst_gap(*best):.1f}
    points on the rows that chose it; the table is for the other half. It gets
    there by approving only {strict.selection_rate.Black:.0%} of Black
    defendants and {strict.selection_rate.White:.0%} of white defendants, down
    from {today.selection_rate.Black:.0%} and {today.selection_rate.White:.0%}.
    """,
    check={
        "fewer are approved": strict.selection_rate < today.selection_rate,
        "fewer are wrongly approved": strict.fpr < today.fpr,
        "most of those not rearrested are flagged": strict.tpr < 0.5,
    },
)

# %% [markdown] tags=["solution"]
# That is a step toward the theorem's first exception, where nobody is wrongly
# approved. Most people who would not be rearrested are now flagged, in both
# groups. Small gaps are not the same as good treatment.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Use the loophole
#
# For the two hundred applicants, change the rule's TPR and FPR so that it
# meets equalized odds *and* predictive parity. It must approve someone, and it
# must not be perfect. Compute each group's NPV, the share of those refused who
# would not have repaid. Then explain why such a rule cannot equalize NPV too.

# %% tags=["starter"]
new_tpr, new_fpr = ..., ...  # the same in both groups
repays = pd.Series({"A": 0.6, "B": 0.3})
new_npv = ...  # a share for each group

# %% tags=["check"]
with Check("What would it take to make the NPVs equal?") as check:
    check.answered(new_tpr, new_fpr, new_npv)
    your_tpr, your_fpr = (
        check.numbers(rate, share=True) for rate in (new_tpr, new_fpr)
    )
    check.that(
        0 < your_tpr <= 1 and 0 <= your_fpr <= 1,
        "Give shares between 0 and 1, and approve someone who would repay.",
    )
    check.that(
        np.ptp(forced_ppv(repays, your_tpr, your_fpr)) < 1e-9,
        "The two PPVs still differ. Read the theorem's exceptions again.",
    )
    check.that(your_tpr < 1, "That rule is perfect. Let it make mistakes.")
    check.close(
        new_npv,
        forced_ppv(1 - repays, 1 - your_fpr, 1 - your_tpr),
        "Count each group's refusals, the right ones and the wrong ones.",
    )

# %% tags=["solution"]
new_tpr, new_fpr = 0.5, 0.0
rightly_refused = (1 - repays) * (1 - new_fpr)
wrongly_refused = repays * (1 - new_tpr)
new_npv = rightly_refused / (rightly_refused + wrongly_refused)
new_npv.round(2).to_frame("NPV")

# %% [markdown] tags=["solution"]
# With no wrong approvals, every approval is right and both PPVs are 100%,
# whatever the TPR. The conflict moves to the refusals.
#
# With an FPR of zero, $1 / \text{NPV} = 1 + \text{FNR} \cdot p / (1 - p)$. The
# groups share the FNR and differ in $p$, so their NPVs are equal only if the
# FNR is zero too. That is the perfect rule.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Ten loans fewer
#
# Cutting group B's wrong approvals from 14 to 4 gave us equal opportunity and
# predictive parity together. The lender calls that the fairest rule on offer.
# Say why it does not contradict the theorem. Then argue for or against it on
# behalf of group B: who is worse off, and would they see it as a harm?

# %% [markdown] tags=["solution"]
# The theorem needs both error rates to be equal. Equal opportunity asks only
# for the TPR, which leaves the FPR free to take up the difference.
#
# The ten people who lose their loans are all in group B, and none would have
# repaid. One can argue that they lose nothing: a loan that ends in default
# brings debt and a ruined record, and everyone in B who would repay has the
# same chance as before. Against that, an applicant who would not repay now has
# a 1 in 5 chance in group A and 4 in 70 in group B, for no reason but the
# group. If the approval were release from jail, nobody would call the refusal
# a kindness. A good answer turns on whether a wrong approval benefits the
# person who gets it, which no table of counts can say.

# %% [markdown]
# # What should be equal?
#
# A lender approves four of five applicants from one group and one of five
# from another. Is that unfair? You will want to know more: who would have
# repaid, whether the applicants were alike, what a refusal costs them. Each
# of those questions leads to a different definition of **group fairness**,
# and each definition asks that one particular rate be the same in every
# group.
#
# This chapter builds the definitions on ten people, applies them to a real
# model, and ends with a way to choose among them.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - compute each gap by hand, and name the people in its denominator;
# - sort a definition into independence, separation or sufficiency;
# - explain why a calibrated score can still fail predictive parity;
# - choose a metric for a decision, and say what it overlooks.
#
# Allow 30 minutes to read, and 35 for the exercises.

# %% tags=["parameters"]
threshold = 0.5
resamples = 4000
seed = 0

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.model_selection import train_test_split

import fairnb
from fairnb import plots
from fairnb.exercises import Check
from fairnb.experiments import measure
from fairnb.methods import import_aif360, logistic
from fairnb.metrics import counts
from fairnb.playable import Playable, thousandths
from fairnb.prose import introduce, say, stop_unless

stop_unless(0 < threshold < 1, "Set a threshold above 0 and below 1.")
stop_unless(resamples >= 40, "An interval needs at least 40 resamples.")
stop_unless(seed >= 0, "The seed cannot be negative.")

# %% [markdown]
# ## Ten applicants
#
# Each person has a group $S$, an outcome $y$ and a decision $\hat y$. For both
# $y$ and $\hat y$, 1 is favorable: repaid, approved. The group that we suspect
# of having the advantage is called **privileged** ($S = 1$), here A, and the
# other **unprivileged** ($S = 0$). In this invented case we know even what the
# refused applicants would have done.

# %%
loans = pd.DataFrame({"group": list("AAAAABBBBB")})
loans["repaid"] = [1, 1, 1, 0, 0, 1, 1, 1, 0, 0]
loans["approved"] = [1, 1, 1, 1, 0, 1, 0, 0, 0, 0]
loans.T

# %% [markdown]
# A **gap** is always the unprivileged group's rate minus the privileged
# group's. The definitions differ only in which column is averaged, and among
# whom, so one function serves for all of them.


# %%
def gap(column: str, among: pd.DataFrame) -> float:
    rate = among.groupby("group")[column].mean()
    return float(rate["B"] - rate["A"])


# %% [markdown]
# ### Among everyone
#
# **Statistical parity**, or demographic parity, asks that both groups be
# approved equally often. The share approved is the *selection rate*, and its
# gap is the statistical parity difference:
#
# $$\text{SPD} = P(\hat y = 1 \mid S = 0) - P(\hat y = 1 \mid S = 1).$$
#
# Here that is $1/5 - 4/5$. It never looks at $y$, which is its weakness if the
# outcomes are trustworthy and its strength if they are not.

# %%
spd = gap("approved", among=loans)

# %% [markdown]
# ### Among people with the same outcome
#
# The **true positive rate** (TPR) is the share approved among those with
# $y = 1$; the rest of them, wrongly refused, are the false negative rate
# (FNR). The **false positive rate** (FPR) is the share approved among those
# with $y = 0$.
#
# **Equal opportunity** asks for equal TPRs: someone who would repay has the
# same chance of a loan in either group. Its gap, EOD, is $1/3 - 3/3$.
# **Equalized odds** asks for equal FPRs as well, and that gap is $0/2 - 1/2$
# ([Hardt et al. 2016](../../book/references.md)). The average odds difference,
# AOD, is the mean of the two gaps.

# %%
eod = gap("approved", among=loans.query("repaid == 1"))
fpr_gap = gap("approved", among=loans.query("repaid == 0"))
aod = (eod + fpr_gap) / 2

# %% [markdown]
# Beware of that mean. Gaps of $+0.3$ and $-0.3$ give an AOD of zero, and odds
# that are anything but equal.
#
# ### Among people with the same decision
#
# The **positive predictive value** (PPV) is the share with $y = 1$ among those
# approved. **Predictive parity** asks that it be equal, so that an approval is
# equally good news about anyone. Its gap, PPD, is $1/1 - 3/4$. (The mirror
# image, the share with $y = 0$ among those refused, is the negative predictive
# value, NPV.)

# %%
ppd = gap("repaid", among=loans.query("approved == 1"))
by_hand = pd.Series({"spd": spd, "eod": eod, "aod": aod, "ppd": ppd})
assert np.allclose(by_hand, [-3 / 5, -2 / 3, -7 / 12, 1 / 4])
by_hand.round(3).to_frame("B minus A").T

# %% [markdown]
# PPD has the opposite sign, but it is no good news for B. Only B's surest
# applicant got a loan, so B's loans are repaid more often. A high PPV can be
# the mark of a higher bar.
#
# ## Three families
#
# The three choices of "among whom" are three statements of independence,
# written $\perp$ ([Barocas et al. 2019](../../book/references.md)).
#
# - **Independence**, $\hat y \perp S$: the group says nothing about the
#   decision. This is statistical parity.
# - **Separation**, $\hat y \perp S \mid y$: once you know the outcome, the
#   group says nothing about the decision. This is equalized odds, and equal
#   opportunity is half of it.
# - **Sufficiency**, $y \perp S \mid \hat y$: once you know the decision, the
#   group says nothing about the outcome. This is equal PPV and equal NPV, and
#   predictive parity is half of it.
#
# ## A real model
#
# Suppose that a law school excuses students from a compulsory extra course if
# a model expects them to pass the bar exam at the first try. The policy is our
# invention, but [the students](../../book/data/law.md) are real. We train a
# logistic regression on half of them, with grades, test scores and personal
# details, race among them, and audit it on the other half. `data.take` picks
# out the people at the given positions.

# %%
data = fairnb.load("law-first-try")
rows = train_test_split(
    range(len(data)), test_size=0.5, stratify=data.y, random_state=seed
)
train, test = map(data.take, rows)

# %% [markdown]
# The model gives each student a **score** $R$, its probability for the
# favorable outcome. A **threshold** $t$ turns the score into a decision:
# approved if $R > t$. Our `logistic()` scales the features and then fits
# scikit-learn's logistic regression. These are the students whom we audit:

# %%
model = logistic().fit(train.X, train.y)
score = pd.Series(model.predict_proba(test.X)[:, 1], test.y.index)
approved = (score > threshold).astype(int)
introduce([test])

# %% [markdown]
# ### Is it any good?
#
# Ask this first, since a rule that approves everyone has no gap in selection
# rate, TPR or FPR. Three measures are common.
#
# - **Accuracy** (`acc`) is the share of decisions that match the outcome.
# - **Balanced accuracy** (`bacc`) is that share among people with $y = 1$ and
#   among people with $y = 0$, averaged. A rare outcome counts as much as a
#   common one.
# - **F1** is the harmonic mean of TPR and PPV,
#   $2 \cdot \text{TPR} \cdot \text{PPV} / (\text{TPR} + \text{PPV})$. It gives
#   no credit for a correct refusal.
#
# `fairnb.evaluate` computes these and the four gaps, each with the low and
# high ends of [a 95% interval](uncertainty.ipynb). We lay them out in a table.

# %%
groups = {"group": test.group, "privileged": test.privileged}
quality, gaps = ["acc", "bacc", "f1"], ["spd", "eod", "aod", "ppd"]


def audit(decisions: pd.Series) -> pd.DataFrame:
    row = fairnb.evaluate(
        test.y, decisions, **groups, n_boot=resamples, random_state=seed
    ).iloc[0]
    metrics = gaps + quality
    cells = [[row[m], row[f"{m}_low"], row[f"{m}_high"]] for m in metrics]
    return pd.DataFrame(cells, metrics, ["value", "low", "high"])


# %% [markdown]
# Set the model beside a rule that needs no model, and approves everyone. For
# that, `measure` gives the same metrics without intervals.

# %%
found = audit(approved)
lazy = pd.Series(measure(test, np.ones(len(test))), name="approve everyone")
found.loc[quality].join(lazy).round(3)

# %%
ours = found.value
say(
    f"""
    An accuracy of {ours.acc:.1%} sounds good until you see that approving
    everyone scores {lazy.acc:.1%}, because that many students pass. The model
    finds only {1 - approved[test.y == 0].mean():.0%} of those who will fail.
    """,
    check={
        "failing is rare": lazy.acc > 0.85,
        "accuracy and F1 hardly tell the two rules apart": (
            (ours - lazy)[["acc", "f1"]].abs() < 0.02
        ),
        "balanced accuracy is far lower": ours.bacc < ours.acc - 0.2,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "approve-everyone",
    f"""Our model of who passes the bar exam is right for {ours.acc:.1%} of
    students. Approving everyone is right for **{lazy.acc:.1%}**.""",
)

# %% [markdown]
# F1 hardly tells the two rules apart either. When one outcome is much rarer
# than the other, the data is called **imbalanced**, and of the three measures
# only balanced accuracy shows how much is missed.
#
# ### Its gaps
#
# Look at each group's own rates before you subtract them.

# %%
rates = fairnb.rates(test.y, approved, group=test.group)
rates[["n", "base_rate", "selection_rate", "tpr", "fpr", "ppv"]].round(3)

# %% [markdown]
# The gaps belong to the decisions, not to the model alone. So we also audit a
# stricter threshold on the same scores, one that approves only students whose
# chances are better than the average in the training rows.

# %%
strict = train.y.mean()
stricter = audit(score > strict)
both = {f"t = {threshold:.2f}": found, f"stricter, t = {strict:.2f}": stricter}
pd.concat(both, axis=1).round(3)

# %%
change = stricter.value - ours
say(
    f"""
    At $t = {threshold}$, the four gaps are all clearly below zero. A non-white
    student who will pass is {-100 * ours.eod:.0f} percentage points less
    likely to be excused than a white student who will pass.
    """,
    check={
        "all four gaps are clearly below zero": found.high[gaps] < 0,
        "PPD shrinks": abs(stricter.value.ppd) < abs(ours.ppd),
        "EOD widens": change.eod < 0,
        "accuracy falls as balanced accuracy rises": (
            change.acc < 0 < change.bacc
        ),
    },
)

# %% [markdown]
# The stricter threshold shrinks PPD and widens EOD. It also lowers accuracy
# and raises balanced accuracy. Whether it is "fairer", and even whether it is
# "better", depends on which row you read.
#
# ### The four-fifths ratio
#
# Selection rates can be divided as well as subtracted. United States
# guidelines on employment generally treat a rate below four fifths of the
# highest group's as evidence of adverse impact
# ([Uniform Guidelines 1978](../../book/references.md)). Software often calls
# this ratio *disparate impact*. For its interval, we redraw each group's
# count of approvals many times.

# %%
ratio = rates.selection_rate.min() / rates.selection_rate.max()
rng = np.random.default_rng(seed)
redrawn = rng.binomial(rates.n, rates.selection_rate, (resamples, 2))
redrawn = redrawn / rates.n.to_numpy()
low, high = np.quantile(redrawn.min(1) / redrawn.max(1), [0.025, 0.975])

# %%
refused = 1 - rates.selection_rate
times = refused["Non-White"] / refused["White"]
say(
    f"""
    The ratio is {ratio:.3f}, with an interval from {low:.3f} to {high:.3f}, so
    another sample of students could put it on either side of the line. And
    the same decisions, counted by refusals, send non-white students to the
    course {times:.0f} times as often.
    """,
    check={
        "the interval includes four fifths": low < 0.8 < high,
        "refusals are far more unequal": times > 2,
    },
)

# %% [markdown]
# The ratio is a rule of thumb for when to look closer, and passing it
# certifies nothing. The guidelines themselves say that smaller differences can
# count.
#
# At work you may meet these metrics in the toolkit aif360
# ([Bellamy et al. 2018](../../book/references.md)), which gives the same
# numbers.

# %%
aif = import_aif360("sklearn.metrics")  # aif360.sklearn.metrics, quietly
who = {"prot_attr": test.group, "priv_group": test.privileged}
for metric, value in [
    (aif.statistical_parity_difference, ours.spd),
    (aif.equal_opportunity_difference, ours.eod),
    (aif.average_odds_difference, ours.aod),
    (aif.disparate_impact_ratio, ratio),
]:
    assert np.isclose(metric(test.y, approved, **who), value)

# %% [markdown]
# ### A threshold for each group
#
# Nothing in the arithmetic makes the two groups share a threshold. Below, each
# group's students are spread out by score, those who passed above the axis and
# those who failed below it. Everyone to the right of the threshold is
# approved, so the solid share of the upper bars is the TPR, and of the lower
# bars the FPR.
#
# On the book's site you can move both thresholds. Close one gap, and see what
# happens to the others. Can you close them all, and still refuse someone? You
# are choosing on the audited students themselves, so a gap that you close here
# would open a little on new ones. [A later
# chapter](../beyond/price_of_fairness.ipynb) finds the best pair of
# thresholds, and measures how much.

# %% tags=["hide-input"]
# Counts by threshold, group (unprivileged first), outcome and decision.
cuts = np.arange(41) / 40
code = (test.group == test.privileged).to_numpy(int)
at_cut = counts.count_at_thresholds(
    code, test.y.to_numpy(), score.to_numpy(), 2, cuts
)

# %% tags=["hide-input"]
# Every metric that the sliders can show, for every pair of thresholds.
first, second = np.broadcast_arrays(at_cut[:, None, 0], at_cut[None, :, 1])
at_pair = np.stack([first, second], axis=2)
pair_rates = counts.group_rates(at_pair)
pairs = {name: v[..., 0] for name, v in counts.gaps(at_pair, 1).items()}
pairs["fpr_gap"] = counts.gap(pair_rates["fpr"], 1)[..., 0]
selected = pair_rates["selection_rate"]
with np.errstate(invalid="ignore"):
    pairs["ratio"] = selected.min(-1) / selected.max(-1)
pairs |= counts.performance(at_pair)

# %% tags=["hide-input"]
colors = {
    test.unprivileged: plots.COLORS["unprivileged"],
    test.privileged: plots.COLORS["privileged"],
}
figure, (axes,) = plots.grid(1, 2, height=2.8, sharey=True)
axes[0].set(ylabel="Share of that outcome", ylim=(-0.11, 0.5))
panels = []
for ax, name, own in zip(axes, colors, at_cut.swapaxes(0, 1), strict=True):
    people = own[0].sum(axis=-1).astype(int)
    failed, passed = np.diff(own[..., 0], axis=0).T / people[:, None]
    bars = {"width": 0.023, "align": "edge", "color": colors[name]}
    ax.bar(cuts[:-1], failed + passed, bottom=-failed, **bars)
    ax.axvspan(0, threshold, color="white", alpha=0.6)
    ax.axvline(threshold, color="black", linewidth=1)
    ax.text(0.02, 0.04, f"{people[1]:,} passed")
    ax.text(0.02, -0.05, f"{people[0]:,} failed", va="top")
    ax.set(title=f"{name} students", xlabel="Score")
    ax.yaxis.set_major_formatter(lambda share, _: f"{abs(share):.0%}")
    plots.zero_line(ax)
    shown = counts.group_rates(own, ["selection_rate", "tpr", "fpr", "ppv"])
    panels.append(
        {
            "name": name,
            "color": colors[name],
            "people": people,
            "shares": thousandths([failed, passed]),
            "approved": own[..., 1].astype(int),
            "rates": {rate: thousandths(v) for rate, v in shown.items()},
        }
    )

# %% tags=["hide-input"]
Playable(
    "thresholds",
    {
        "thresholds": cuts,
        "start": np.abs(cuts - threshold).argmin(),
        "groups": panels,
        "pairs": {name: thousandths(v) for name, v in pairs.items()},
    },
    plots.show(
        figure,
        alt="""The scores of non-white and of white students, with those who
        passed above the axis, those who failed below it, and a line at the
        threshold. White students' scores crowd near 1, and non-white
        students' spread much further down.""",
    ),
)

# %% [markdown]
# ### Among people with the same grades
#
# The school may answer that the groups' grades differ, and that grades are a
# proper reason to require a course. **Conditional statistical parity** accepts
# such an argument. It names *legitimate factors* $L$ and asks for parity only
# among people who share them, $\hat y \perp S \mid L$. Take the fifths of the
# class by law school grades, `zgpa`, as $L$, and find the share approved in
# each fifth and group, with its interval.


# %%
def shares(ones: pd.Series, band: pd.Series) -> pd.DataFrame:
    cells = ones.groupby([band, test.group], observed=True)
    table = cells.agg(n="size", share="mean")
    ends = [binomtest(c.sum(), len(c)).proportion_ci() for _, c in cells]
    table[["low", "high"]] = ends
    return table


# %%
edges = [-np.inf, *train.X["zgpa"].quantile([0.2, 0.4, 0.6, 0.8]), np.inf]
fifths = ["lowest", "second", "middle", "fourth", "highest"]
grades = pd.cut(test.X["zgpa"], edges, labels=fifths)
shares(approved, grades).round(3)

# %% [markdown]
# The lowest fifth looks damning, but a fifth is a wide band, and the groups'
# grades can differ inside it. So we need a control: a rule that looks at
# grades alone, and approves about as many students as the model does. It meets
# conditional parity exactly, so any gap that it shows is not unequal treatment
# of equal grades.

# %%
refusals = np.mean(model.predict_proba(train.X)[:, 1] <= threshold)
grades_only = test.X["zgpa"] > train.X["zgpa"].quantile(refusals)

# %% [markdown]
# For each rule, we take the gap inside every band and average those gaps,
# weighting a band by its number of non-white students. Then we narrow the
# bands. The 95% intervals come from redrawing the counts, as for the ratio.


# %%
def gap_within(decisions: pd.Series, bands: int) -> pd.Series:
    cuts = train.X["zgpa"].quantile(np.arange(1, bands) / bands)
    band = np.searchsorted(cuts, test.X["zgpa"])
    cells = decisions.groupby([band, test.group])
    n, rate = cells.size().unstack(), cells.mean().unstack()
    drawn = rng.binomial(n, rate, (resamples, *n.shape)) / n.to_numpy()
    sign = np.where(n.columns == "White", -1, 1)
    weight = (n["Non-White"] / n["Non-White"].sum()).to_numpy()
    low, high = np.quantile(drawn @ sign @ weight, [0.025, 0.975])
    return pd.Series({"gap": rate @ sign @ weight, "low": low, "high": high})


# %%
by_model, by_grades = (
    pd.DataFrame({n: gap_within(rule, n) for n in [1, 5, 10, 20]}).T
    for rule in (approved, grades_only)
)
within = pd.concat({"The model": by_model, "Grades alone": by_grades}, axis=1)
within.rename_axis("bands").round(3)

# %%
lowest = test.group[grades == "lowest"]
model_gap, false_gap = (
    rule.groupby(lowest).mean().diff(-1)["Non-White"]
    for rule in (approved, grades_only)
)
say(
    f"""
    In the lowest fifth the model's gap is {model_gap:.2f}, but grades alone
    give {false_gap:.2f} there. With twenty bands, the control's average gap
    all but vanishes ({by_grades.gap[20]:.3f}), helped by a cutoff that falls
    near a band's edge. The model's goes from {by_model.gap[1]:.2f} with one
    band, which is SPD, to {by_model.gap[20]:.2f}.
    """,
    check={
        "the control shows part of the gap": model_gap < false_gap < -0.1,
        "narrow bands clear the control": abs(by_grades.gap[20]) < 0.02,
        "its cutoff is near a band's edge": abs(refusals - 1 / 20) < 0.01,
        "the model's gap shrinks": by_model.gap[1] < by_model.gap[20],
        "it stays beyond the control's": by_model.high[20] < by_grades.low[20],
    },
)

# %% [markdown]
# So these grades account for part of the gap, and the model still fails
# conditional parity.
#
# Everything hangs on the choice of $L$. Condition on all of the model's inputs
# but the group, and any model that ignores the group passes. And if grading is
# itself unfair, conditioning on grades hides that unfairness from the audit.
#
# ### Among people with the same score
#
# A score is **calibrated** within groups if it means what it says in each:
#
# $$P(y = 1 \mid R = r, S = s) = r.$$
#
# Of the students who score 0.7, in either group, 70% should pass. This implies
# sufficiency, with the score in place of the decision. To check it, sort the
# students into bands of score, and compare each band's mean score with its
# pass rate.

# %%
band = pd.cut(score, [0, 0.4, 0.6, 0.8, 0.9, 1]).rename("band")
calibration = shares(test.y, band)
calibration["score"] = score.groupby([band, test.group], observed=True).mean()

# %% tags=["hide-input"]
figure, (axes,) = plots.grid(1, 2, height=3.4, sharex=True, sharey=True)
for ax, (name, color) in zip(axes, colors.items(), strict=True):
    own = calibration.xs(name, level=1)
    ax.plot([0, 1], [0, 1], color=plots.COLORS["faint"], linewidth=1)
    ax.text(0.08, 0.02, "← perfect calibration", c="#666666", fontsize=9)
    ax.vlines(own.score, own.low, own.high, color=color)
    ax.plot(own.score, own.share, "o", color=color, markersize=4)
    for point in own.itertuples():
        ax.text(point.score + 0.015, point.low - 0.04, f"{point.n:,}", size=8)
    ax.set(title=f"{name} students", xlabel="Mean score in the band")
    ax.set(xlim=(0, 1.08), ylim=(0, 1.02))
axes[0].set_ylabel("Share who passed, with 95% interval")
plots.show(
    figure,
    alt="""Pass rate against mean score in five bands, for non-white and for
    white students, each point labeled with its number of students. In both
    groups the points lie near the diagonal of perfect calibration.""",
)

# %% [markdown]
# The number beside each point is its count of students. We can average the
# distance from the diagonal over all of them.

# %%
miss = (calibration.share - calibration.score).abs()
off = (miss * calibration.n).groupby(level=1).sum() / rates.n
typical = score.where(approved == 1).groupby(test.group).mean()

# %%
say(
    f"""
    Score and pass rate differ by {100 * off["Non-White"]:.1f} points in the
    non-white group and {100 * off["White"]:.1f} in the white group. But among
    the approved students, the scores average {typical["Non-White"]:.2f} in one
    group and {typical["White"]:.2f} in the other.
    """,
    check={
        "the scores are nearly calibrated": off < 0.03,
        "predictive parity fails": found.high.ppd < 0,
        "the approved students' scores account for PPD": (
            abs(typical["Non-White"] - typical["White"] - ours.ppd) < 0.03
        ),
    },
)

# %% [markdown]
# So the scores are nearly calibrated, and yet the decisions failed predictive
# parity. The two are not the same test. "Approved" lumps together every score
# above $t$, and one group's lump holds higher scores than the other's.
#
# ## Choosing a metric
#
# Choose before you see the numbers, or you will choose the one that flatters
# the model. Ask these questions in order.
#
# **1. [Should a model decide this](should_a_model_decide.ipynb) at all?** If
# not, equal rates will only spread a bad system evenly. Our school could offer
# its course to all.
#
# **2. Which decision is the favorable one, and to whom?** We counted being
# excused as a benefit. If the course is valuable help, the student who is
# harmed is the one who is excused and then fails. Ask the people affected.
#
# **3. Do you trust the label?** Separation and sufficiency both take $y$ as
# the truth, and [inherit its bias](sources_of_bias.ipynb). Often $y$ is not
# even recorded for the people who were refused.
#
# **4. Which harm matters most?**
#
# | If | Look at | It overlooks |
# | --- | --- | --- |
# | Access matters, or $y$ is suspect | Statistical parity | Who is qualified |
# | Some reasons are agreed to be proper | Conditional parity | Bias in them |
# | Wrong refusals do the harm | Equal opportunity | Wrong approvals |
# | Both mistakes do harm | Equalized odds | Why base rates differ |
# | Approvals are taken at face value | Predictive parity | Those refused |
# | Scores are read as probabilities | Calibration | Who bears the mistakes |
#
# **5. What will you give up?** You [cannot usually have two families at
# once](impossibility.ipynb). Commit to one, and report the others beside it,
# with each group's own rates, its size and [an interval](uncertainty.ipynb). A
# gap can close because [one group was made worse
# off](../beyond/who_pays.ipynb), and only the rates will tell you.
#
# ## What this does not show
#
# Every definition here compares averages. A model can meet any of them and
# treat [two similar people](individual_fairness.ipynb) very differently, and
# "non-white" merges groups whose rates may differ. None of them is
# [a legal test](should_a_model_decide.ipynb#two-wrongs-in-law). Our intervals
# are for this one fitted model, and leave out how it would change with other
# training rows.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Fool two metrics
#
# Change the decisions on the ten applicants so that statistical parity holds
# and AOD is positive, which seems to favor B, while B's reliable borrowers are
# approved less often than A's. In each group, the first three repaid. Whom did
# you have to approve?

# %% tags=["starter"]
for_a = ...  # five decisions, such as [1, 1, 1, 1, 0]
for_b = ...

# %% tags=["check"]
with Check("Would B thank you for those loans?") as check:
    check.answered(for_a, for_b)
    five_each = [check.numbers(own, np.zeros(5)) for own in (for_a, for_b)]
    check.that(np.isin(five_each, [0, 1]), "Each decision is 0 or 1.")
    yours = loans.assign(approved=np.ravel(five_each))
    check.that(gap("approved", yours) == 0, "Approve equally many of each.")
    apart = [gap("approved", own) for _, own in yours.groupby("repaid")]
    check.that(
        apart[1] < 0, "Of those who repaid, approve fewer in B than in A."
    )
    check.that(sum(apart) > 0, "The gap in FPR must outweigh that in TPR.")

# %% tags=["solution"]
for_a, for_b = [1, 1, 1, 0, 0], [1, 0, 0, 1, 1]

# %% [markdown] tags=["solution"]
# Approve A's three reliable borrowers, and in B one reliable borrower and both
# who default. SPD is zero. EOD is $1/3 - 3/3$ and the gap in FPR is
# $2/2 - 0/2$, so their mean, AOD, is positive. A lender can meet a quota by
# lending carelessly in one group, and then point to that group's defaults.
# Look at the gaps in TPR and FPR before their mean.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: The course as a benefit
#
# Take the view that the course is valuable help, so that being sent to it is
# the favorable decision. Predict which of the four gaps only change sign, and
# which become a different quantity. Then call `fairnb.evaluate` on `approved`
# with `favorable=0`. Which group now looks ill served?

# %% tags=["starter"]
only_change_sign = ...  # a list, from "spd", "eod", "aod" and "ppd"
as_help = ...  # what fairnb.evaluate returns

# %% tags=["check"]
with Check("Who is missed by the course, among those who fail?") as check:
    check.answered(only_change_sign, as_help)
    mirrored = fairnb.evaluate(1 - test.y, 1 - approved, **groups).iloc[0]
    check.close(
        as_help[gaps] if np.size(as_help) > len(gaps) else as_help,
        mirrored[gaps].astype(float),
        "Keep `test.y`, `approved` and the groups as in `audit`. Add only "
        "`favorable=0`.",
    )
    flipped = {
        name for name in gaps if np.isclose(mirrored[name], -ours[name])
    }
    check.predicted(only_change_sign, gaps, flipped, "a mere change of sign")

# %% tags=["solution"]
only_change_sign = ["spd", "aod"]
as_help = fairnb.evaluate(test.y, approved, **groups, favorable=0).iloc[0]

# %% tags=["solution"]
say(
    f"""
    SPD and AOD change sign, to {as_help.spd:+.2f} and {as_help.aod:+.2f},
    since they count the same people as before. EOD now starts from the
    students who will *fail*, and goes from {ours.eod:.2f} to
    {as_help.eod:+.2f}. PPD starts from those sent to the course, and is
    {as_help.ppd:+.2f}. It is now white students who look ill served: of those
    who will fail, {1 - rates.fpr["White"]:.0%} get the help, against
    {1 - rates.fpr["Non-White"]:.0%} of non-white students.
    """,
    check={"EOD turns against white students": as_help.eod > 0 > ours.eod},
)

# %% [markdown] tags=["solution"]
# No decision has changed, only our view of what a student would want.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: A score that knows only race
#
# Give every audited student their own group's pass rate as a score. Is that
# score calibrated within groups? Apply a threshold of 0.8 and compute SPD.
# What does the result tell you about calibration as a safeguard?

# %% tags=["starter"]
crude_score = ...  # a number for each student in `test`
is_calibrated = ...  # "yes" or "no"
crude_spd = ...

# %% tags=["check"]
with Check("What else would you ask of a score?") as check:
    check.answered(crude_score, is_calibrated, crude_spd)
    check.close(
        crude_score,
        rates.base_rate[test.group].set_axis(test.y.index),
        "Use the share of the group who *passed*, not the share approved.",
    )
    check.choice(
        is_calibrated,
        ["yes", "no"],
        "8a798890",
        "Of the students who get each score, what share pass?",
    )
    check.close(
        crude_spd,
        rates.base_rate.gt(0.8) @ np.where(rates.index == "White", -1, 1),
        "Who is above 0.8? Take the non-white rate minus the white one.",
        share=True,
    )

# %% tags=["solution"]
crude_score = test.y.groupby(test.group).transform("mean")
is_calibrated = "yes"
crude_spd = measure(test, crude_score > 0.8)["spd"]

# %% tags=["solution"]
say(
    f"""
    It is perfectly calibrated: of the students who score
    {crude_score.min():.2f}, exactly that share pass, and likewise for
    {crude_score.max():.2f}. The threshold then excuses every white student
    and no other, for an SPD of {crude_spd:.0f}.
    """,
    check={"only white students are excused, and all are": crude_spd == -1},
)

# %% [markdown] tags=["solution"]
# Calibration asks that a score be true on average. It does not ask that the
# score use anything about the person, so a rule that is nothing but race can
# meet it.

# %% [markdown] tags=["exercise"]
# ### Exercise 4: Advise the school
#
# The course takes a summer, in which a student could have earned money, and it
# helps a little. Go through the five questions above, and recommend one metric
# to the school. Say what it overlooks.

# %% [markdown] tags=["solution"]
# One case: equal opportunity. A lost summer is a sure harm and the help is
# slight, so the worst mistake is to send a student who would have passed, and
# EOD asks whether that falls equally. The label is an exam result that is
# recorded for everyone, which makes it more trustworthy than most. EOD
# overlooks those who are excused and then fail, so report the gap in FPR
# beside it. It also accepts the exam as a fair test.
#
# A good answer may stop at the first question. The model finds only a minority
# of those who will fail, so the school could tell each student their score and
# let them choose. Whichever you recommend, name the harm first and the metric
# second.

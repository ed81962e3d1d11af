# %% [markdown]
# # How sure are we?
#
# An auditor splits a court's defendants by race, sex and age, and finds that
# one group is wrongly flagged far more often than another. Should the county
# withdraw its tool? Before anyone acts, we need to know how large a gap the
# same audit would find in a tool that treated every group alike.
#
# The opposite mistake matters as much. A group can be so small that an audit
# "finds nothing" however badly it is treated.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - put an interval on a gap, and tell "no gap" from "too few people to tell";
# - find by shuffling how large a gap chance alone would open;
# - correct an audit for the number of groups that it searched.
#
# Allow 25 minutes to read, and 45 for the exercises.

# %% tags=["parameters"]
resamples = 4000
shuffles = 4000
alpha = 0.05  # the share of false alarms that we will put up with
seed = 0

# %% tags=["hide-input"]
import warnings
from collections.abc import Callable
from itertools import combinations, product

import numpy as np
import pandas as pd
import seaborn as sns
from scipy.stats import binom, fisher_exact, hypergeom

import fairnb
from fairnb import plots
from fairnb.datasets import read_bundled
from fairnb.exercises import Check
from fairnb.metrics import FairnessWarning
from fairnb.prose import guard, say, stop_unless

stop_unless(resamples >= 40, "An interval needs at least 40 resamples.")
stop_unless(0 < alpha < 1, "Set alpha above 0 and below 1.")
stop_unless(shuffles * alpha >= 1, "Use at least 1 / alpha shuffles.")
stop_unless(seed >= 0, "The seed cannot be negative.")
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Ten people and a coincidence
#
# An office approves four of five men and two of five women, a gap of 40
# points. Suppose that sex played no part, and these six people would have been
# approved regardless. Then any five of the ten might as well have been the
# women. We can list every such choice and see how often the gap is as wide.

# %%
decisions = [1, 1, 1, 1, 0, 1, 1, 0, 0, 0]
women = np.array([sum(five) for five in combinations(decisions, 5)])
men = sum(decisions) - women  # approvals, for each choice of five
as_wide = abs(women - men) >= 4 - 2

# %%
say(
    f"""
    It is in {as_wide.sum()} of the {len(as_wide)} choices, or
    {as_wide.mean():.0%}, so this gap is no more surprising than a coin landing
    heads.
    """,
    check={"about half the choices are as wide": 0.45 < as_wide.mean() < 0.55},
)

# %% [markdown]
# That share is a **p-value**: how often chance alone gives a result at least
# as extreme as ours. By custom, a gap is called *significant* if its p-value
# is at most 0.05.
#
# ## An interval for a gap
#
# A p-value asks whether a gap could be zero. An **interval** says more: how
# large or small it could be. Return to [COMPAS](first_audit.ipynb), with all
# of its defendants, and to the mistake that ProPublica cared about most, being
# flagged and then not rearrested. In this book's terms that is the false
# negative rate, FNR.

# %%
people = read_bundled("compas")
names = {"African-American": "Black", "Caucasian": "White"}
people["race"] = people["race"].replace(names)
people["y"] = 1 - people["two_year_recid"]
people["flagged"] = (people["decile_score"] >= 5).astype(int)
clear = people[people.y == 1].copy()  # those who were not rearrested

# %% [markdown]
# Other defendants might have come before the court, and the rates would have
# come out a little differently. The **bootstrap** imitates this. It draws a
# new sample from the one we have, with replacement, and does so many times.
# The middle 95% of the results is the interval.


# %%
def bootstrap(flagged: pd.Series) -> np.ndarray:
    values, n = flagged.to_numpy(), len(flagged)
    return np.array([rng.choice(values, n).mean() for _ in range(resamples)])


def interval(column: str, one: str, other: str) -> np.ndarray:
    a, b = (clear.flagged[clear[column] == name] for name in (one, other))
    return np.quantile(bootstrap(a) - bootstrap(b), [0.025, 0.975])


# %%
race_low, race_high = 100 * interval("race", "Black", "White")
sex_low, sex_high = 100 * interval("sex", "Female", "Male")

# %%
by_sex = clear.groupby("sex").flagged.agg(rate="mean", n="size")
say(
    f"""
    Black defendants are wrongly flagged more often than white defendants by
    {race_low:.0f} to {race_high:.0f} points. Women are wrongly flagged at a
    rate of {by_sex.rate.Female:.1%} (of {by_sex.n.Female:,}) and men at
    {by_sex.rate.Male:.1%} (of {by_sex.n.Male:,}), and the interval for that
    gap runs from {sex_low:+.1f} to {sex_high:+.1f} points.
    """,
    check={
        "the gap by race is far from zero": race_low > 10,
        "the interval by sex includes zero": sex_low < 0 < sex_high,
        "it is narrow": max(-sex_low, sex_high) < 5,
    },
)

# %% [markdown]
# Chance does not explain the gap by race. The interval by sex includes zero,
# so that gap is not significant. It is also narrow, so any real gap is small.
# Those are two separate conclusions, and the second needs a lot of people.
#
# ## Small groups
#
# Four of the file's six racial groups were left out of the first audit. With
# `n_boot`, `fairnb.rates` gives an interval for each. It also has a warning
# for us, which we read from the table's notes.

# %%
with warnings.catch_warnings(action="ignore", category=FairnessWarning):
    rates = fairnb.rates(
        people.y, 1 - people.flagged, group=people.race, n_boot=resamples
    )
counted = clear.groupby("race").flagged.agg(flagged="sum", people="size")

# %%
say(f"> {' '.join(rates.attrs['notes'])}")

# %% tags=["hide-input"]
table = counted.join(100 * rates).sort_values("people", ascending=False)
colors = dict.fromkeys(table.index, plots.COLORS["baseline"])
colors["Black"] = plots.COLORS["unprivileged"]
colors["White"] = plots.COLORS["privileged"]
style = {"hue": "race", "palette": colors, "height": 2.8}
grid = plots.intervals(
    table, "fnr", "race", low="fnr_low", high="fnr_high", **style
)
for row in table.itertuples():
    label = f"{row.flagged:,} of {row.people:,}"
    grid.ax.text(row.fnr_high + 1, row.Index, label, va="center", size=9)
words = "Percent flagged among those not rearrested, with 95% interval"
plots.show(
    grid.set(xlim=(0, 90), xlabel=words, ylabel=""),
    alt="""The rate of wrong flags in six racial groups, largest group first.
    The intervals widen as the groups shrink. The one for Native American
    defendants spans the rates of both Black and white defendants.""",
    name="small-groups",
)

# %%
native = rates.loc["Native American"]
say(
    f"""
    Of {native.n:.0f} Native American defendants,
    {counted.people["Native American"]} were not rearrested, and the interval
    for their rate runs from {native.fnr_low:.0%} to {native.fnr_high:.0%}.
    """,
    check={
        "it reaches below the white rate": native.fnr_low < rates.fnr.White,
        "it reaches above the Black rate": native.fnr_high > rates.fnr.Black,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "small-groups",
    f"""For Native American defendants, the rate could be anywhere from
    **{native.fnr_low:.0%} to {native.fnr_high:.0%}**.""",
    grid.ax,
    alt="""The rate of wrong flags in six racial groups. The intervals widen as
    the groups shrink, and the last spans the rates of both Black and white
    defendants.""",
    xlabel="Percent wrongly flagged, with 95% interval",
)

# %% [markdown]
# What counts is the size of a rate's *denominator*. These defendants may be
# treated better than white defendants, or worse than Black defendants. The
# honest report is "we cannot tell", never "we found no disparity".
#
# ### An interval that keeps its promise
#
# Those intervals did not come from the bootstrap, which fails in groups this
# small. If none of five people was flagged, none is in any resample, and the
# interval is "0% to 0%". Yet a true rate of 30% would give no flags in five
# about one time in six.
#
# That objection is itself a method. Try every true rate, and rule one out only
# if it would rarely give so few flags, or rarely so many: less than 2.5% of
# the time. The rates that are left make the **exact interval** of
# [Clopper and Pearson (1934)](../../book/references.md).

# %%
true_rates = np.arange(1001) / 1000


def exact(flags: int, n: int) -> tuple[float, float]:
    so_few = binom.cdf(flags, n, true_rates)
    so_many = binom.sf(flags - 1, n, true_rates)
    left = true_rates[(so_few >= 0.025) & (so_many >= 0.025)]
    return left.min(), left.max()


# %% [markdown]
# This is the interval that `fairnb.rates` gave us, to the third decimal.

# %%
for race, (flags, n) in counted.iterrows():
    ends = rates.loc[race, ["fnr_low", "fnr_high"]]
    assert np.allclose(exact(flags, n), ends, atol=0.001)

# %% [markdown]
# The package gets there without a search, by
# [imagining one more person](../../book/manual/package.md#intervals): one who
# was not flagged for the low end, and one who was for the high end. For a gap,
# `fairnb.evaluate` draws many plausible rates for both groups in that way,
# leaning one group low and the other high.
#
# A 95% interval should contain the true rate in 95% of samples. We can test
# that. Invent a true rate, work out the interval for every count of flags that
# a group of $n$ could show, and add up the chances of the counts whose
# interval is right. That is its **coverage**. We try true rates from 5% to
# 95%.


# %%
def coverage(method: Callable, n: int) -> np.ndarray:
    low, high = np.transpose([method(flags, n) for flags in range(n + 1)])
    truth = true_rates[50:951:5, None]
    chance = binom.pmf(np.arange(n + 1), n, truth)
    return (chance * ((low <= truth) & (truth <= high))).sum(axis=1)


# %% [markdown]
# To test the bootstrap too, we need not resample, since the count of flags in
# a resample is binomial. The table gives each method's average coverage and
# its worst, for groups of five sizes.


# %%
def resampled(flags: int, n: int) -> np.ndarray:
    return binom.ppf([0.025, 0.975], n, flags / n) / n


def summary(method: Callable) -> pd.DataFrame:
    by_size = pd.DataFrame(
        {n: coverage(method, n) for n in [2, 5, 10, 30, 100]}
    )
    return pd.DataFrame({"average": by_size.mean(), "worst": by_size.min()})


covered = pd.concat(
    {"Bootstrap": summary(resampled), "Exact": summary(exact)}, axis=1
)
covered.rename_axis("people").map("{:.1%}".format)

# %%
plain, kept = covered["Bootstrap"], covered["Exact"]
say(
    f"""
    For five people, the bootstrap's "95%" interval is right
    {plain.average[5]:.1%} of the time on average, and {plain.worst[5]:.1%} at
    the worst true rate. The exact one never falls below 95%, and for five
    people it averages {kept.average[5]:.1%}.
    """,
    check={
        "the bootstrap fails for five people": plain.average[5] < 0.85,
        "the exact interval always covers 95%": kept.worst >= 0.95,
        "it covers more than it must in small groups": kept.average[5] > 0.97,
    },
)

# %% [markdown]
# That surplus is the price of the promise. To be right at *every* true rate,
# the exact interval is wider than it needs to be at most of them, above all in
# small groups. In an audit we would rather say "we cannot tell" too often than
# be sure and wrong.
#
# ## Many intersections
#
# A tool can treat women and men alike overall, and still treat young Black
# women differently from everyone else. So a careful audit looks at
# **intersections** of attributes. But each attribute that we add makes more
# groups and smaller ones. Here are five ways to divide the same people.

# %%
ages = ["under 25", "25 to 45", "over 45"]
clear["ages"] = pd.cut(clear.age, [0, 24, 45, np.inf], labels=ages)
splits = {
    "sex": ["sex"],
    "race": ["race"],
    "race, sex": ["race", "sex"],
    "race, sex, age": ["race", "sex", "ages"],
    "race, sex, age, charge": ["race", "sex", "ages", "c_charge_degree"],
}
groups = {
    name: clear.groupby(by, observed=True) for name, by in splits.items()
}
sizes = {name: grouped.size() for name, grouped in groups.items()}
real = {name: grouped.flagged.sum() for name, grouped in groups.items()}

# %% [markdown]
# To see what noise alone does, do what we did with the ten: **shuffle** the
# group labels among the people. The groups keep their sizes and the tool makes
# the same number of mistakes, but no group is treated differently, because
# membership is now random. Every gap that remains is noise.


# %%
def shuffled(size: pd.Series) -> np.ndarray:
    """Wrong flags in each group (columns), for each shuffle (rows)."""
    group = np.repeat(np.arange(len(size)), size)
    flagged = clear.flagged.to_numpy()
    draws = (rng.permutation(group) for _ in range(shuffles))
    return np.array([np.bincount(g, flagged) for g in draws], dtype=int)


noise = {name: shuffled(size) for name, size in sizes.items()}

# %% [markdown]
# A common summary of an audit is its largest gap, the highest group's rate
# minus the lowest's. We compute it for all groups, and again without those of
# fewer than 30 people.


# %%
def largest_gap(flags: np.ndarray, split: str, least: int = 1) -> np.ndarray:
    size = sizes[split].to_numpy()
    rate = np.asarray(flags) / size
    return 100 * np.ptp(rate[..., size >= least], axis=-1)


# %%
rows = []
for least, split in product([1, 30], splits):
    by_chance = largest_gap(noise[split], split, least)
    seen = largest_gap(real[split], split, least)
    rows.append(
        [least, split, seen, *np.percentile(by_chance, [2.5, 50, 97.5])]
    )
columns = ["least", "split", "real", "low", "typical", "high"]
gaps = pd.DataFrame(rows, columns=columns)

# %% tags=["hide-input"]
panels = {1: "All groups", 30: "Groups of 30 or more"}
labels = {
    name: f"{name}\n({len(sizes[name])} groups in all)" for name in sizes
}
table = gaps.assign(panel=gaps.least.map(panels), split=gaps.split.map(labels))
bars = {"lw": 7, "color": "#BBBBBB", "solid_capstyle": "butt", "zorder": 1}
ticks = {"marker": "|", "markersize": 12, "color": "#444444"}
grid = plots.intervals(
    table, "typical", "split", col="panel", height=3.2, err_kws=bars, **ticks
)
grid.map(sns.scatterplot, "real", "split", marker="D", color="k", zorder=4)
key = "diamond: the real groups\nbar: 95% of shuffles\ntick: their median"
grid.axes[0, 1].text(102, -0.35, key, ha="right", va="top", fontsize=9)
plots.show(
    grid.set(ylim=(4.5, -0.5)).set_axis_labels("Largest gap, in points", ""),
    alt="""The largest gap between groups after shuffling, for five ever finer
    divisions. With all groups, noise grows from a few points to the whole
    scale, and hides the real gap. Among groups of 30 or more, noise is smaller
    and the real gap lies beyond it in every division that includes race.""",
    name="shuffled-gaps",
)

# %%
split, finest = "race, sex", "race, sex, age, charge"
by_chance = largest_gap(noise[split], split)
seen = largest_gap(real[split], split)
as_large, alone = np.mean(by_chance >= seen), sum(sizes[split] == 1)
say(
    f"""
    By race and sex, the real largest gap is {seen:.0f} points. That would make
    a headline, yet {as_large:.0%} of shuffles give one at least as large, and
    their median is {np.median(by_chance):.0f}. The summary is ruled by the
    smallest groups, of which {alone} hold a single person.
    """,
    check={
        "most shuffles give as large a gap": as_large > 0.5,
        "several groups hold one person": alone > 1,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "shuffles",
    f"""By race and sex, **{as_large:.0%}** of shuffles give a gap at least as
    large as the real one.""",
    grid.axes.flat[0],
    alt="""The largest gap between groups, for five ever finer divisions. With
    race and sex or more, the real gap lies inside the range that shuffling
    gives.""",
    title="◆ real     gray: 95% of shuffles",
)

# %% [markdown]
# It cannot even see the gap between Black and white defendants that we know to
# be real. Dropping small groups helps, at the price of ignoring the people in
# them.

# %%
whole, trimmed = (gaps[gaps.least == n].set_index("split") for n in [1, 30])
say(
    f"""
    Even then, noise typically opens a gap of {trimmed.typical[finest]:.0f}
    points in the finest division.
    """,
    check={
        "dropping helps": trimmed.typical[finest] < whole.typical[finest],
        "the real gaps then show": (trimmed.real > trimmed.high).drop("sex"),
    },
)

# %% [markdown]
# ## A test that allows for the search
#
# It is better to weigh each group's gap against its size. For one group, the
# count of flags under shuffling follows a known law, the hypergeometric
# distribution. That gives an exact p-value for "this group differs from
# everyone else": the chance of a count as far out as ours, doubled because we
# would have noticed either direction.


# %%
def p_values(flags: np.ndarray, size: pd.Series) -> np.ndarray:
    columns, total = [], clear.flagged.sum()
    for seen, n in zip(flags.T, size, strict=True):
        chance = hypergeom.pmf(np.arange(n + 1), len(clear), total, n)
        tail = np.minimum(chance.cumsum(), chance[::-1].cumsum()[::-1])
        columns.append(np.minimum(1, 2 * tail[seen]))
    return np.array(columns).T


# %% [markdown]
# Each such test raises a false alarm at most one time in twenty. But we run
# dozens, and will report whichever goes off. There are two standard
# corrections.
#
# - **Bonferroni's** multiplies each p-value by the number of groups.
# - **Correcting by shuffling** asks how often the *smallest* p-value in a
#   whole shuffled audit is as small as ours
#   ([Westfall and Young 1993](../../book/references.md)). The search is
#   repeated in every shuffle, so it is paid for.

# %%
smallest = {
    name: np.sort(p_values(noise[name], size).min(axis=1))
    for name, size in sizes.items()
}


def corrected(p: np.ndarray, split: str) -> np.ndarray:
    as_small = np.searchsorted(smallest[split], p, side="right")
    return (as_small + 1) / (shuffles + 1)  # our own audit counts as one


# %% [markdown]
# We need not take either on trust. Make fresh shuffles, which the correction
# has never seen, audit each as if it were real, and count the audits that call
# any gap real. Every one of those is a false alarm. We also try a tempting
# shortcut: bootstrap the largest gap, and call it real if its interval
# excludes zero.


# %%
def bootstrap_alarms(audits: np.ndarray, split: str) -> np.ndarray:
    n = sizes[split].to_numpy()
    redrawn = (rng.binomial(n, flags / n, (100, len(n))) for flags in audits)
    widest = [largest_gap(flags, split) for flags in redrawn]
    return np.quantile(widest, 0.025, axis=1) > 0


# %%
def false_alarms(split: str) -> dict[str, float]:
    size = sizes[split]
    fresh = shuffled(size)
    p = p_values(fresh, size).min(axis=1)
    return {
        "Bootstrap": np.mean(bootstrap_alarms(fresh, split)),
        "Uncorrected": np.mean(p <= alpha),
        "Bonferroni": np.mean(p * len(size) <= alpha),
        "Shuffling": np.mean(corrected(p, split) <= alpha),
    }


alarms = pd.DataFrame({split: false_alarms(split) for split in splits}).T
alarms.map("{:.1%}".format)

# %%
# Both the correction and this measurement of it rest on random shuffles.
error = np.sqrt(2 * alpha * (1 - alpha) / shuffles)
say(
    f"""
    The shortcut is the worst: by race and sex it raises a false alarm in
    {alarms.Bootstrap[split]:.0%} of audits. Uncorrected tests do so in
    {alarms.Uncorrected[finest]:.0%} of the finest audits. Corrected by
    shuffling, the rate lies between {alarms.Shuffling.min():.1%} and
    {alarms.Shuffling.max():.1%}, against a target of {100 * alpha:g}%; with
    {shuffles:,} shuffles, such a rate is good to about {200 * error:.1f}
    points either way.
    """,
    check={
        "the shortcut nearly always goes off": alarms.Bootstrap[split] > 0.9,
        "uncorrected tests often do": alarms.Uncorrected[finest] > 5 * alpha,
        "both corrections are safe": (
            alarms[["Bonferroni", "Shuffling"]] < alpha + 3 * error
        ),
        "Bonferroni's is the more cautious": (
            alarms.Bonferroni[finest] < alarms.Shuffling[finest]
        ),
    },
)

# %% tags=["hide-input"]
plots.slide(
    "false-alarms",
    f"""Where no group differs, a search of {len(sizes[finest])} groups finds
    one in **{alarms.Uncorrected[finest]:.0%}** of audits. Corrected for the
    search, it does in {alarms.Shuffling[finest]:.0%}.""",
)

# %% [markdown]
# The shortcut fails because a largest gap cannot be negative, so its interval
# almost never reaches zero. Bonferroni's correction is safe, but more cautious
# than we asked. It charges full price for groups too small ever to raise an
# alarm.
#
# ### What survives
#
# A test that never went off would have no false alarms either. Here is the
# corrected test on the real groups, by race and sex. A p-value shown as 0.000
# is merely too small for three decimals.

# %%
audit = pd.DataFrame({"people": sizes[split], "flagged": real[split]})
audit["rate"] = audit.flagged / audit.people
audit["p"] = p_values(audit.flagged.to_numpy(), audit.people)
audit["corrected p"] = corrected(audit["p"], split)
audit.sort_values("p").round({"rate": 2, "p": 3, "corrected p": 3})

# %%
stands = audit[audit["corrected p"] <= alpha]
overall = clear.flagged.mean()
higher = stands[stands.rate > overall]
say(
    f"""
    Of {len(audit)} groups, {len(stands)} differ from the rest by more than the
    search can explain. Black men and Black women are wrongly flagged more
    often than the overall {overall:.0%}, and the other
    {len(stands) - len(higher)} less often. About the {sum(audit.people < 30)}
    groups of fewer than 30 people the test reaches no conclusion, which is a
    reason to gather more data on them.
    """,
    check={
        "Black men and Black women alone stand out above": (
            set(higher.index) == {("Black", "Male"), ("Black", "Female")}
        ),
        "no small group stands out": stands.people >= 30,
    },
)

# %% [markdown]
# The corrected test finds what the largest gap missed.
#
# When you report an audit, then, give every rate its denominator and its
# interval. Say how many comparisons you made, and correct for all of them. And
# keep "no gap" apart from "too few people to tell".
#
# ## What this does not show
#
# Significant does not mean important: with enough people, a gap of a tenth of
# a point is significant. Nor does it give a cause. Our test compares each
# group with everyone else, so one large group that is treated badly makes the
# others look well treated. We measured false alarms where *no* group differs,
# and for one rate. Searching over several metrics or thresholds needs a
# correction too.
#
# All of these methods assume that the rows are independent, and that they
# resemble the people you care about. An interval allows for the luck of the
# sample. It knows nothing of [a biased label](sources_of_bias.ipynb), another
# county or next year.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: A larger office
#
# Keep the office's rates of 80% for men and 40% for women, with equal numbers
# of each. Predict the smallest of 20, 40, 80 and 160 people at which the gap
# is significant at 0.05. Then write the p-value. Listing the choices soon
# becomes hopeless, but `hypergeom.cdf(k, total, approvals, women)` is the
# chance that at most `k` of the women are approved.

# %% tags=["starter"]
enough = ...  # 20, 40, 80 or 160


def office_p(total: int) -> float:
    return ...


# %% tags=["check"]
with Check("The gap never changed. Only the evidence did.") as check:
    check.answered(enough, office_p(10))
    check.avoids(
        office_p(10),
        as_wide.mean() / 2,
        "That is half of what we counted for ten people. Would a gap in the "
        "other direction not have been as striking?",
    )
    fisher = {
        10 * k: fisher_exact(k * np.array([[4, 1], [2, 3]])).pvalue
        for k in [1, 2, 4, 8, 16]
    }
    check.close(
        {total: office_p(total) for total in fisher},
        fisher,
        "How many women are approved in an office of `total` people? For ten, "
        "you should get the share that we counted at the start.",
    )
    fewest = min(total for total in fisher if fisher[total] <= 0.05)
    check.predicted(enough, [20, 40, 80, 160], fewest, "the smallest office")


# %% tags=["solution"]
def office_p(total: int) -> float:
    women, approvals = total // 2, total * 6 // 10
    return 2 * hypergeom.cdf(women * 4 // 10, total, approvals, women)


enough = min(n for n in [20, 40, 80, 160] if office_p(n) <= 0.05)
pd.DataFrame({n: office_p(n) for n in [10, 20, 40, 80]}, ["p"]).round(3)

# %% tags=["solution"]
guard({"it takes 40 people": enough == 40})

# %% [markdown] tags=["solution"]
# One tail is doubled because the groups are the same size, which makes the
# other its mirror image. An office of 20 can approve men at twice the rate of
# women and show "no significant difference". The next size up cannot.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Plant a disparity
#
# The chapter counted false alarms. Now make the disparity real: flag one group
# at a rate 15 points above the overall one, and count how often the audit by
# race and sex finds it, once it is `corrected`. That share is the test's
# **power**. Explain what it would mean if such an audit reported nothing about
# Asian men, or about Hispanic women.

# %% tags=["starter"]
planted_rate = clear.flagged.mean() + 0.15
three = [("Asian", "Male"), ("Hispanic", "Female"), ("Black", "Female")]
planted_in = sizes["race, sex"][three]
planter = np.random.default_rng(seed)
planted = planter.binomial(planted_in, planted_rate, (4000, 3))  # by audit
power = ...  # three shares, one for each column

# %% tags=["check"]
with Check("Now say what silence about a small group is worth.") as check:
    check.answered(power)
    raw = p_values(planted, planted_in)
    check.avoids(
        power,
        np.mean(raw <= alpha, axis=0),
        "That is the power of one test alone. The audit looks at every group, "
        "and has to pay for the search.",
        within=0.02,
    )
    check.close(
        power,
        np.mean(corrected(raw, "race, sex") <= alpha, axis=0),
        "Take `p_values` of the planted flags, pass them to `corrected`, and "
        "find the share of each column that is significant.",
        within=0.02,
    )

# %% tags=["solution"]
after_search = corrected(p_values(planted, planted_in), "race, sex")
power = (after_search <= alpha).mean(axis=0)

# %% tags=["solution"]
few, some, many = planted_in
uncorrected = (p_values(planted, planted_in) <= alpha).mean(axis=0)
say(
    f"""
    The same disparity is found in {power[0]:.0%} of audits among the {few}
    Asian men, {power[1]:.0%} among the {some} Hispanic women and
    {power[2]:.1%} among the {many} Black women, each to within about
    {100 / np.sqrt(len(planted)):.0f} points.
    """,
    check={
        "it is nearly always missed in the first group": power[0] < 0.15,
        "it is missed about half the time in the second": 0.4 < power[1] < 0.6,
        "it is nearly always found in the third": power[2] > 0.95,
        "small groups pay": (uncorrected - power)[:2] > 0.05,
    },
)

# %% [markdown] tags=["solution"]
# The audit misses it about half the time in the second group and nearly always
# in the first, so its silence is weak evidence that they are treated like
# everyone else. The correction that keeps false alarms down is paid for mostly
# by small groups.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: The worst group, a second time
#
# An audit names its worst-treated group, and next year someone measures that
# group again. Below, 1,000 pairs of shuffles stand for the two years, in the
# finest division's groups of 30 or more. Predict whether the named group's
# second rate is "as high" as its first, "average", or "between" the two. Then
# compute it.

# %% tags=["starter"]
second_rate = ...  # "as high", "average" or "between"
large = sizes[finest].to_numpy() >= 30
by_shuffle = noise[finest][:, large] / sizes[finest].to_numpy()[large]
this_year, next_year = np.random.default_rng(seed).choice(
    by_shuffle, (2, 1000)
)
named_rate = this_year.max(axis=1)  # a row for each audit
again_rate = ...  # the same group's rate in next_year, for each audit

# %% tags=["check"]
with Check("What does that suggest about a published audit?") as check:
    check.answered(second_rate, again_rate)
    check.avoids(
        again_rate,
        next_year.max(axis=1),
        "That is next year's worst group, which may be a different one.",
    )
    yours = check.numbers(again_rate, like=named_rate, share=True)
    fits = np.isclose(next_year, yours[:, None], atol=0.005)
    check.that(
        (fits & (this_year == named_rate[:, None])).any(axis=1),
        "Find the column that is highest in each row of `this_year`.",
    )
    ways = ["average", "between", "as high"]
    marks = np.linspace(next_year.mean(), named_rate.mean(), 3)
    happened = ways[abs(marks - yours.mean()).argmin()]
    check.predicted(second_rate, ways, happened, "the second rate")

# %% tags=["solution"]
second_rate = "average"
named = this_year.argmax(axis=1)
again_rate = next_year[np.arange(len(named)), named]

# %% tags=["solution"]
say(
    f"""
    The named group's rate averages {named_rate.mean():.0%} in the year that it
    is named and {again_rate.mean():.0%} in the next, when the overall rate is
    {overall:.0%}.
    """,
    check={
        "the named group stands out": named_rate.mean() > overall + 0.05,
        "it is average next year": abs(again_rate.mean() - overall) < 0.01,
    },
)

# %% [markdown] tags=["solution"]
# No group is treated differently here, so all of its excess was luck, and luck
# does not repeat. In a real audit the worst group's rate is part treatment and
# part luck. Expect it to fall when measured again, even if nobody has fixed
# anything.

# %% [markdown] tags=["exercise"]
# ### Exercise 4: What to tell the county
#
# A draft report says, "We found no significant disparity for Native American
# defendants." A colleague would drop the group from the report, since its
# numbers mean so little. Argue for what the report should say, and write the
# sentence.

# %% [markdown] tags=["solution"]
# The draft is true and misleading: a reader will hear "treated equally" from a
# test that could hardly have found otherwise. Dropping the group hides that
# anything is unknown, and small groups would then never be audited at all. One
# better sentence: "Too few Native American defendants were scored for us to
# tell how they are treated; the records are consistent with a rate of wrong
# flags below that of white defendants, and with one above that of Black
# defendants." It should come with the count, the interval and a plan, such as
# pooling several years. The colleague has one strong point, which a good
# answer meets: counts this small can identify individuals.

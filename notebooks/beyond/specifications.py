# %% [markdown]
# # Would another analyst have found the same gap?
#
# Two careful people get the COMPAS file and the same question: how much less
# often would a model of rearrest approve Black defendants than others? One
# drops the doubtful records and the other keeps them. One lets the model see
# race and the other does not. Neither has made a mistake, and each reports a
# single number. How far apart can those numbers be, and which of their
# choices should a reader ask about?
#
# Rather than defend one path, we take them all. Sorting the results gives a
# *specification curve*
# ([Simonsohn, Simmons and Nelson 2020](../../book/references.md)).

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - list the choices that lie behind one reported gap;
# - read a specification curve, and say what in it is robust;
# - rank choices against the noise of a split, and say what the ranking hides.
#
# Allow 25 minutes to read, and 30 for the exercises.

# %% tags=["parameters"]
folds = 10  # for cross-validation, as in paper 1
holdouts = 6  # single random splits, at least 3
train_share = 0.7  # of each single split
trees = 30  # in the forest, and rounds of boosting
resamples = 2000  # for the interval of each cross-validated analysis

# %% tags=["hide-input"]
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import ShuffleSplit, StratifiedKFold

import fairnb
from fairnb import claims, plots
from fairnb.datasets import read_bundled
from fairnb.exercises import Check
from fairnb.experiments import boosted, sweep
from fairnb.methods import logistic
from fairnb.metrics import counts
from fairnb.prose import say, stop_unless

stop_unless(folds >= 2 and holdouts >= 3, "Use 2+ folds and 3+ holdouts.")
stop_unless(0.1 <= train_share <= 0.9, "Keep train_share from 0.1 to 0.9.")
stop_unless(trees >= 1 and resamples >= 100, "Use 1+ trees, 100+ resamples.")

# %% [markdown]
# ## The questions, and their tests
#
# We follow four gaps: in approvals (SPD), in approvals among those who were
# not rearrested (EOD), the average of that and the same gap among those who
# were (AOD), and in how often an approved person was not rearrested (PPD).
#
# 1. **Is the direction robust?** Yes, if at least 95% of all analyses give
#    the gap the same sign.
# 2. **Is the size robust?** Yes, if the middle 90% of the cross-validated
#    analyses lie within 5 points of their median.
# 3. **Which choices matter?** We change one choice, hold the others fixed,
#    and average how far the gap moves. A choice matters if that is further
#    than the gap moves when only the random split is redrawn.
# 4. **Is paper 1 typical?** Yes, if its published baseline lies in the middle
#    half of the cross-validated analyses. As a check on the machinery, our
#    analysis with its choices must land within a point of it.
#
# ## Seven choices
#
# The first three decide who is studied. **The filter** is ProPublica's: it
# drops people whose screening was not within 30 days of their arrest, since
# the score may belong to another charge. **The dates** can be all of them, or
# can stop at a *two-year cutoff*. That drops people screened after April 1,
# 2014, of whom [the file](../../book/data/compas.md#known-faults) keeps only
# the rearrested. [Paper 1](../tradeoff/baselines.ipynb) drops nobody for
# either reason. In each list below, its choice comes first.

# %%
people = read_bundled("compas")
y = 1 - people["two_year_recid"].to_numpy()
everyone = np.ones(len(people), bool)
timely = people["days_b_screening_arrest"].abs().le(30).to_numpy()
early = people["compas_screening_date"].le("2014-04-01").to_numpy()
FILTERS = {"no filter": everyone, "ProPublica's filter": timely}
DATES = {"all dates": everyone, "two-year cutoff": early}

# %% [markdown]
# **The groups.** The file has six categories of race and a gap needs two. An
# analyst can keep only Black ("African-American") and white ("Caucasian")
# defendants, or keep everyone and merge the rest with either side. Each entry
# below marks the privileged side, $S = 1$.

# %%
black = people["race"].eq("African-American").to_numpy()
white = people["race"].eq("Caucasian").to_numpy()
POPULATIONS = [
    (black | white, {"Black vs. white": white}),
    (everyone, {"Black vs. all others": ~black, "non-white vs. white": white}),
]

# %% [markdown]
# These are the sizes of the two sides, with nobody dropped and after both
# cuts. A single split tests only part of each.

# %% tags=["hide-input"]
sizes = {
    (groups, cut): np.bincount(S[kept & passed])
    for kept, sides in POPULATIONS
    for groups, S in sides.items()
    for cut, passed in [
        ("nobody dropped", everyone),
        ("both cuts", timely & early),
    ]
}
pd.DataFrame(sizes, ["unprivileged", "privileged"]).T

# %% [markdown]
# **The features** run from paper 1's eight, which include race, down to age
# and the number of prior offenses. **The model** is a logistic regression or
# one of two small ensembles of trees.

# %%
RECORD = ["age", "priors_count", "c_charge_degree"]
RECORD += ["juv_fel_count", "juv_misd_count", "juv_other_count"]
FEATURES = {
    "all eight": [*RECORD, "sex", "race"],
    "without race": [*RECORD, "sex"],
    "without race or sex": RECORD,
    "age and priors": RECORD[:2],
}

# %%
MODELS = {
    "logistic": logistic(),
    "forest": RandomForestClassifier(
        trees, min_samples_leaf=20, random_state=0
    ),
    "boosted trees": boosted(
        max_iter=trees, max_depth=3, learning_rate=0.2, random_state=0
    ),
}

# %% [markdown]
# **The threshold** can be one half, or the more lenient value that paper 1
# [found best for F1](../tradeoff/threshold.ipynb). It can also come from a
# quota: refuse as many people as were rearrested, or as many as COMPAS itself
# rated high risk (8 or more out of 10). A quota becomes a threshold on the
# training rows. Paper 1's value is taken as it is printed, although the paper
# chose it on these same people.

# %%
high_risk = people["decile_score"].ge(8).to_numpy()
best_f1 = claims.settings("p1")["threshold"]["compas"]


def thresholds(score: np.ndarray, train: np.ndarray) -> dict[str, float]:
    return {
        "one half": 0.5,
        "paper 1's best F1": best_f1,
        "quota: rearrested": np.quantile(score[train], 1 - y[train].mean()),
        "quota: high risk": np.quantile(score[train], high_risk[train].mean()),
    }


# %% [markdown]
# **The split** is either cross-validation, which tests everyone once, or one
# of several single random splits. We divide the whole file before dropping
# anyone. A person thus stays on the same side whatever the other choices are,
# and changing the filter does not secretly redraw the split.

# %%
CROSSED = "cross-validated"
stratified = StratifiedKFold(folds, shuffle=True, random_state=0)
single = ShuffleSplit(holdouts, train_size=train_share, random_state=0)
SPLITS = {CROSSED: list(stratified.split(people, y))}
SPLITS |= {f"split {i}": [rows] for i, rows in enumerate(single.split(y), 1)}

# %% [markdown]
# ## Every combination
#
# One fit serves all four thresholds. `decide` gives the decisions on the test
# rows, with a column for each. Many people share all their features, so it
# scores each kind of person once.


# %%
def decide(
    kinds: np.ndarray,
    kind: np.ndarray,
    kept: np.ndarray,
    model: str,
    split: str,
) -> Iterator[pd.DataFrame]:
    for train, test in SPLITS[split]:
        train, test = train[kept[train]], test[kept[test]]
        fitted = clone(MODELS[model]).fit(kinds[kind[train]], y[train])
        score = fitted.predict_proba(kinds)[kind, 1]
        cuts = thresholds(score, train)
        yield pd.DataFrame({k: score[test] > t for k, t in cuts.items()}, test)


# %% [markdown]
# A cross-validated analysis pools its folds' decisions, and also gets a 95%
# interval for each gap. For later, we keep the share that it refuses, and the
# ratio of the two groups' rates of refusal.

# %%
GAPS = ["spd", "eod", "aod", "ppd"]


def audit(approved: pd.Series, S: np.ndarray, split: str) -> dict[str, float]:
    label, side = y[approved.index], S[approved.index]
    decision = approved.to_numpy()
    if split != CROSSED:
        table = counts.count(side, label, decision, 2)
        return {name: gap[0] for name, gap in counts.gaps(table, 1).items()}
    options = {"privileged": True, "n_boot": resamples, "random_state": 0}
    found = fairnb.evaluate(label, decision, group=side, **options).iloc[0]
    refused = ~decision
    ratio = refused[~side].mean() / refused[side].mean()
    return {**found, "refused": refused.mean(), "ratio": ratio}


# %% [markdown]
# `analyze` takes the choices that need a fit of their own, and tries every
# split, grouping and threshold on them.


# %%
def analyze(
    filter_: str, dates: str, population: tuple, features: str, model: str
) -> dict[tuple, dict]:
    included, sides = population
    kept = FILTERS[filter_] & DATES[dates] & included
    coded = pd.get_dummies(people[FEATURES[features]], drop_first=True)
    X = coded.loc[:, coded[kept].nunique() > 1]
    kinds = X.drop_duplicates().to_numpy(float)
    kind = X.groupby(list(X), sort=False).ngroup().to_numpy()
    found = {}
    for split in SPLITS:
        decisions = pd.concat(decide(kinds, kind, kept, model, split))
        for groups, threshold in product(sides, decisions):
            path = filter_, dates, groups, features, model, threshold, split
            found[path] = audit(decisions[threshold], sides[groups], split)
    return found


# %%
recipes = product(FILTERS, DATES, POPULATIONS, FEATURES, MODELS)
batches = sweep(analyze, list(recipes))

# %% [markdown]
# From here on the gaps are in points, and `crossed` holds the cross-validated
# analyses.

# %%
CHOICES = ["filter", "dates", "groups", "features", "model", "threshold"]
rows = {path: gaps for batch in batches for path, gaps in batch.items()}
results = pd.DataFrame.from_dict(rows, orient="index")
results = results.rename_axis([*CHOICES, "split"])
results[results.columns.drop("ratio")] *= 100
crossed = results.xs(CROSSED, level="split")

# %% [markdown]
# ## The curve
#
# The top panel sorts the analyses by their SPD. Beneath it, each analysis has
# a tick in the row of every option that it took. An option whose ticks crowd
# to the left widens the gap, and one with ticks everywhere makes little
# difference. Compare left with right within a row: the last row is darker only
# because there are more single splits.

# %%
printed = 100 * claims.published("p1.t4.compas.spd")
printed_f1 = 100 * claims.published("p1.t6.compas.spd")

# %% tags=["hide-input"]
paths = results.index.to_frame(index=False)
paths["split"] = paths["split"].where(paths["split"] == CROSSED, "single")
paths["place"] = place = results["spd"].rank(method="first").to_numpy()
ticks = paths.melt("place", var_name="choice", value_name="option")

figure, ((top,), (bottom,)) = plots.grid(
    2, height=7.6, sharex=True, height_ratios=[2, 3.4]
)
top.vlines(place, results["spd_low"], results["spd_high"], "#D5D5D5", lw=0.6)
top.plot(place, results["spd"], ".", color=plots.COLORS["spd"], markersize=2)
for name, value in [("baseline", printed), ("best F1", printed_f1)]:
    point = (results["spd"] < value).sum(), value
    top.plot(*point, "D", color=plots.COLORS["published"], markersize=5)
    top.text(point[0] + 40, value - 4.5, f"Paper 1, {name}", size=9)
plots.zero_line(top)
top.set_ylabel("Gap in approvals (SPD), points")
top.set_title("Gray: 95% intervals of cross-validated analyses", size=9)
style = {"marker": "|", "size": 9, "linewidth": 0.15, "jitter": False}
style |= {"hue": "choice", "palette": (["black", "#0072B2"] * 4)[:7]}
option = ticks["choice"] + ": " + ticks["option"].str.replace(":", ",")
sns.stripplot(ticks, x="place", y=option, legend=False, ax=bottom, **style)
bottom.set(xlabel="Analyses, from the widest gap to the narrowest", ylabel="")
bottom.grid(visible=False)
plots.show(
    figure,
    alt=f"""The gap in approvals in {len(results):,} analyses, sorted, from
    {results.spd.min():.0f} to {results.spd.max():.0f} points. Paper 1's
    baseline is near the wide end, and its best-F1 threshold near the middle.
    Rows of ticks below show each analysis's options. The widest gaps mostly
    use all eight features and the strictest quota.""",
)

# %% [markdown]
# Here are the tests of the first two questions, for all four gaps. Direction
# is judged on all the analyses, and size on the cross-validated ones.

# %%
low, median, high = (crossed[GAPS].quantile(q) for q in (0.05, 0.5, 0.95))
negative = (results[GAPS] < 0).mean()
same_sign = np.maximum(negative, 1 - negative) >= 0.95
same_size = (median - low <= 5) & (high - median <= 5)

# %% tags=["hide-input"]
tests = {"% below zero": 100 * negative, "direction is robust": same_sign}
tests |= {"5th percentile": low, "median": median, "95th": high}
pd.DataFrame(tests | {"size is robust": same_size}).round(1).rename(str.upper)

# %% [markdown]
# **The direction is robust, and the size is not.** Every analysis approves the
# unprivileged group less often, also among the people who were not rearrested.

# %%
width = (crossed["spd_high"] - crossed["spd_low"]).median()
unclear = (crossed["ppd_high"] >= 0).mean()

# %%
say(
    f"""
    None of the {len(results):,} analyses, even with race hidden, brings SPD
    within {-results.spd.max():.1f} points of zero. Yet the middle 90% of the
    {len(crossed):,} cross-validated ones span {high.spd - low.spd:.0f} points,
    where one analysis's interval is typically {width:.0f} points wide.
    """,
    check={
        "every direction is robust": same_sign,
        "every analysis has SPD and EOD below 0": results[["spd", "eod"]] < 0,
        "PPD alone has a robust size": same_size == (same_size.index == "ppd"),
        "the span is wider than an interval": high.spd - low.spd > width,
    },
)

# %% [markdown]
# Such an interval says what the same fitted rule would do to other people. It
# allows neither for other choices nor for training on other people. The one in
# [the last chapter](biased_labels.ipynb) retrains the model, and is wider.
#
# PPD passes both tests, but the second is easy for a gap this small.

# %%
say(
    f"""
    And its interval includes zero in {unclear:.0%} of the cross-validated
    analyses, so one analyst could report no evidence against predictive parity
    and another a clear violation, both correctly.
    """,
    check={
        "both kinds of analysis are common": 0.1 < unclear < 0.9,
        "no interval lies above zero": crossed["ppd_low"] < 0,
    },
)

# %% [markdown]
# ## Which choices move the gap?
#
# Take every pair of analyses that differ in one choice alone, and average the
# distance between their gaps. We do that on each split separately, to see
# whether the ranking itself is luck.


# %%
def distances(choice: str, analyses: pd.DataFrame) -> pd.DataFrame:
    parts = {
        option: part.droplevel(choice)
        for option, part in analyses[GAPS].groupby(choice)
    }
    pairs = combinations(parts, 2)
    return pd.concat({(a, b): abs(parts[a] - parts[b]) for a, b in pairs})


# %%
per_split = pd.concat(
    {c: distances(c, results).groupby("split").mean() for c in CHOICES},
    names=["choice"],
)
moves = per_split.groupby("choice").mean().sort_values("spd", ascending=False)

# %% [markdown]
# The yardstick is the same distance between two single splits of one recipe.
# In the figure it is the dashed line, and a choice to its right *matters*.

# %%
singles = results.drop(CROSSED, level="split")
redrawn = distances("split", singles).groupby(level=[0, 1]).mean()
noise = redrawn.mean()

# %% tags=["hide-input"]
ranked = per_split.loc[moves.index].reset_index("choice")
ranked = pd.concat([ranked, redrawn.assign(choice="redrawing the split")])
POINTS = {"kind": "point", "linestyle": "none", "markersize": 3}
POINTS |= {"color": "black", "err_kws": {"linewidth": 1.5}, "height": 3}
NAMES = ["Approvals\n(SPD)", "If not rearrested\n(EOD)"]
NAMES += ["Average odds\n(AOD)", "Predictive value\n(PPD)"]
tidy = ranked.set_index("choice").set_axis(NAMES, axis=1)
tidy = tidy.melt(var_name="gap", ignore_index=False).reset_index()
grid = sns.catplot(
    tidy, x="value", y="choice", col="gap", errorbar=("pi", 100), **POINTS
)
for ax, gap in zip(grid.axes.flat, GAPS, strict=True):
    ax.axvline(noise[gap], color="#888888", linestyle="--", linewidth=0.8)
grid.set(xlim=(0, None), xlabel="", ylabel="")
grid.figure.supxlabel(
    "Points by which the gap moves (mean, and range over the splits)", size=10
)
plots.show(
    grid,
    alt="""How far each choice moves each of four gaps, against the noise of
    redrawing the split. The threshold is first for every gap.""",
)

# %% [markdown]
# The threshold moves SPD the most, on every split. Next come the groups and
# the dates, and the same three lead for EOD and AOD. For PPD only the
# threshold beats the noise. Choosing among these algorithms does less to the
# gap than choosing whom to count.

# %%
BIG = ["threshold", "groups", "dates"]
by_split = per_split["spd"].unstack("choice")
leading, others = moves.loc[BIG].drop(columns="ppd"), moves.drop(BIG)

# %%
say(
    f"""
    For SPD, the features ({moves.spd.features:.1f} points), the model
    ({moves.spd.model:.1f}) and the filter ({moves.spd["filter"]:.1f}) are all
    about the size of the noise ({noise.spd:.1f}). Do not make much of which
    side they fall on: the yardstick rests on only {holdouts} splits, whose
    pairs range from {redrawn.spd.min():.1f} to {redrawn.spd.max():.1f}.
    """,
    check={
        "the threshold always leads": by_split.idxmax(axis=1) == "threshold",
        "it leads for every gap": moves.idxmax() == "threshold",
        "three choices lead": leading.min() > others[leading.columns].max(),
        "they beat the noise": leading > noise[leading.columns],
        "for PPD, one does": (moves.ppd > noise.ppd).sum() == 1,
        "the rest are near it": (others.spd / noise.spd).between(2 / 3, 3 / 2),
    },
)

# %% [markdown]
# ## Where paper 1 sits
#
# The paper's baseline takes the first option of every choice. From there we
# change one thing at a time.

# %%
baseline = ("no filter", "all dates", "Black vs. white")
baseline += ("all eight", "logistic", "one half")
changed = crossed.index.to_frame() != list(baseline)
nearby = crossed[changed.sum(axis=1) <= 1]
nearby.index = [
    min(set(path) - set(baseline), default="paper 1's choices")
    for path in nearby.index
]

# %% tags=["hide-input"]
table = nearby.sort_values("spd").reset_index(names="option")
ends = {"low": "spd_low", "high": "spd_high", "color": plots.COLORS["spd"]}
grid = plots.intervals(table, "spd", "option", height=3.2, **ends)
grid.refline(x=printed, color="black", linewidth=0.8)
grid.set(xlabel="SPD in points, with 95% interval (dashed: as printed)")
plots.show(
    grid.set(ylabel=""),
    alt="""SPD with paper 1's choices, and with each other option in turn. A
    few options widen the gap a little, and several narrow it a lot.""",
)

# %%
ours = crossed.loc[baseline]
printed_aod = 100 * claims.published("p1.t4.compas.aod")
wider, wider_aod = (crossed[["spd", "aod"]] < [printed, printed_aod]).mean()
wider_alike = (crossed["spd"].xs(baseline[2], level="groups") < printed).mean()

# %%
say(
    f"""
    With the paper's choices we get SPD {ours.spd:.1f} and AOD {ours.aod:.1f},
    and it prints {printed:.1f} and {printed_aod:.1f}, so the machinery passes
    its check. But **the paper's gap is not typical**: only {wider:.0%} of the
    cross-validated analyses have a wider SPD, and {wider_aod:.0%} a wider AOD.
    As an exploratory aside, {wider_alike:.0%} have a wider SPD among those
    that compare the paper's two groups.
    """,
    check={
        "our SPD is within a point": abs(ours.spd - printed) < 1,
        "our AOD is within a point": abs(ours.aod - printed_aod) < 1,
        "under a quarter are wider": max(wider, wider_aod, wider_alike) < 0.25,
    },
)

# %% [markdown]
# That is no fault, since every one of its choices is a natural default. It
# does mean that its remedies start from a gap near the top of the range.
#
# ## Why the threshold matters
#
# This section is exploratory. A rule that approves everyone has no gap, so a
# gap in points must vanish in the end as a rule grows lenient.
# [A ratio need not](../foundations/first_audit.ipynb). Here are the median and
# the middle 90% of the cross-validated analyses, from lenient to strict.

# %%
leniency = crossed.groupby("threshold").median().sort_values("refused")
lenient, strict = leniency.iloc[0], leniency.iloc[-1]

# %% tags=["hide-input"]
TITLES = {"refused": "Refused, %", "spd": "SPD, points"}
TITLES |= {"ratio": "Refusal ratio", "ppd": "PPD, points"}
tidy = crossed[list(TITLES)].rename(columns=TITLES).melt(ignore_index=False)
style = POINTS | {"estimator": "median", "errorbar": ("pi", 90), "height": 2}
style |= {"order": leniency.index, "sharex": False, "col": "variable"}
grid = sns.catplot(tidy.reset_index(), x="value", y="threshold", **style)
plots.show(
    grid.set(xlabel="", ylabel=""),
    alt="""Four thresholds. The more people one refuses, the wider its SPD, but
    the lower its ratio of refusals and the narrower its PPD.""",
)

# %% [markdown]
# Leniency narrows SPD. Yet it raises the ratio of the unprivileged group's
# refusals to the other's, and it widens PPD. Over all the analyses, a path
# that narrows one of those two gaps tends to widen the other.
#
# Leniency also explains why the dates matter. The two-year cutoff drops only
# rearrested people, so everyone's score rises.

# %%
repaired = nearby.loc["two-year cutoff"]
by_cutoff = distances("dates", crossed).groupby("threshold").mean()["spd"]
fixed, level = by_cutoff[["one half", "quota: high risk"]]

# %%
say(
    f"""
    With paper 1's other choices, the share refused then falls from
    {ours.refused:.0f}% to {repaired.refused:.0f}%. At a threshold of one half
    the cutoff moves SPD by {fixed:.1f} points on average, but by only
    {level:.1f} under the quota that keeps refusals about level, so report the
    share refused beside any gap.
    """,
    check={
        "leniency narrows SPD": strict.spd < lenient.spd < 0,
        "it raises the ratio": lenient.ratio > strict.ratio > 1,
        "it widens PPD": lenient.ppd < strict.ppd < 0,
        "the two gaps pull apart": crossed.spd.corr(crossed.ppd) < -0.3,
        "the cutoff drops only the rearrested": y[~early] == 0,
        "fewer are then refused": repaired.refused < ours.refused,
        "a quota takes away most of its effect": level < fixed / 2,
    },
)

# %% [markdown]
# ## What we found

# %%
say(
    f"""
    In all {len(results):,} defensible analyses of COMPAS, the model approves
    Black (or non-white) defendants less often than the other group, even among
    people who were not rearrested. The size of that gap is not robust: the
    middle 90% of cross-validated analyses put it between {-high.spd:.0f} and
    {-low.spd:.0f} points, and paper 1's {-printed:.0f} is wider than
    {1 - wider:.0%} of them. The threshold moves it most
    ({moves.spd.threshold:.1f} points on average), then the choice of groups
    ({moves.spd.groups:.1f}) and the two-year cutoff ({moves.spd.dates:.1f}).
    The choice of model ({moves.spd.model:.1f}) moves it about as much as
    redrawing a random split ({noise.spd:.1f}).
    """,
    check={"the choices rank in this order": list(moves.index[:3]) == BIG},
    name="beyond-specifications",
)

# %% [markdown]
# ## What this does not show
#
# The analyses all use the same people, so their agreement is not thousands of
# confirmations, and a share of analyses is not a probability. The list is
# ours. A choice ranks high partly because we gave it options that lie far
# apart, and our three models are all small and smooth: the deep forest of
# [the baselines](../tradeoff/baselines.ipynb) is not among them. Nor is the
# median the right answer. Some options are better than others, as the two-year
# cutoff repairs a known fault, and some change the question, as the groups do.
#
# Split noise is a yardstick and not a test of significance. A choice that
# moves the gap by less can still move it the same way every time. And every
# path takes rearrest as the truth, so a fault in
# [the label](biased_labels.ipynb) is shared by all of them. So is the data
# set, which [the appendix](what_we_know.ipynb) changes.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: A very strict rule
#
# In the last figure, the more people a rule refused, the wider its SPD.
# Predict what happens to SPD, and to the ratio of refusals, when a quota goes
# from refusing 40% to refusing 90%. Then write the rule, and try it on these
# scores, which use paper 1's features and the first single split.

# %% tags=["starter"]
fit_on, try_on = (part[(black | white)[part]] for part in SPLITS["split 1"][0])
eight = pd.get_dummies(people[FEATURES["all eight"]], drop_first=True)
eight = eight.to_numpy(float)
scored = logistic().fit(eight[fit_on], y[fit_on]).predict_proba(eight)[:, 1]

spd_then = ...  # "widens" or "narrows"


def refuses(quota: float) -> np.ndarray:
    return ...  # True or False for each row of `try_on`


# %% tags=["check"]
with Check("Now try quotas from 2% to 98%.") as check:
    check.answered(spd_then, refuses(0.9))
    score, is_white, widths = scored[try_on], white[try_on], []
    for asked in (0.4, 0.9):
        refused = check.numbers(refuses(asked), like=score) == 1
        hint = "Refuse a share of people, with True. A quota is not a score."
        check.that(abs(refused.mean() - asked) < 0.05, hint)
        hint = "A high score is *good* for the person. Refuse the lowest."
        check.that(score[refused].max() <= score[~refused].min(), hint)
        widths += [abs(refused[is_white].mean() - refused[~is_white].mean())]
    went = "widens" if widths[1] > widths[0] else "narrows"
    check.predicted(spd_then, ["widens", "narrows"], went, "SPD")


# %% tags=["solution"]
spd_then = "narrows"


def refuses(quota: float) -> np.ndarray:
    return scored[try_on] <= np.quantile(scored[fit_on], quota)


# %% tags=["solution"]
refusals = pd.DataFrame({quota: refuses(quota) for quota in (0.4, 0.9)})
of_black, of_white = refusals.groupby(white[try_on]).mean().to_numpy()
spd, ratio = 100 * (of_white - of_black), of_black / of_white
approval_ratio = (1 - of_white) / (1 - of_black)

# %% tags=["solution"]
say(
    f"""
    On this split SPD narrows from {spd[0]:.0f} points to {spd[1]:.0f}, and the
    ratio of refusals falls from {ratio[0]:.1f} to {ratio[1]:.1f}, so the harsh
    rule looks the fairer. Yet white defendants are now *approved*
    {approval_ratio[1]:.1f} times as often as Black ones, up from
    {approval_ratio[0]:.1f}.
    """,
    check={
        "SPD narrows": spd[0] < spd[1] < 0,
        "the ratio of refusals falls": ratio[1] < ratio[0],
        "that of approvals rises": approval_ratio[1] > approval_ratio[0],
    },
)

# %% [markdown] tags=["solution"]
# A gap in points vanishes at both ends of the scale, and the chapter's
# thresholds were all on one side of the hump.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Another list of options
#
# A county with a fixed number of cells would consider only the two quotas.
# Keep those analyses, and rank the six choices again with `distances`. Which
# choice falls furthest, and why?

# %% tags=["starter"]
with_quota = ...  # the rows of `results` that use either quota
quota_moves = ...  # for each of CHOICES, the mean distance in SPD

# %% tags=["check"]
with Check("Compare it with `moves.spd`.") as check:
    check.answered(with_quota, quota_moves)
    by_quota = results.query("threshold.str.contains('quota')")
    check.that(
        set(check.rows(with_quota, results).index) == set(by_quota.index),
        "Keep both quotas, and every split of each.",
    )
    check.avoids(quota_moves, moves.spd, "That still uses all of `results`.")
    check.close(
        quota_moves,
        {c: distances(c, by_quota)["spd"].mean() for c in CHOICES},
        "For each choice, average the column `spd` of its distances.",
        within=0.05,
        share=False,
    )

# %% tags=["solution"]
used = results.index.get_level_values("threshold")
with_quota = results[used.str.startswith("quota")]
quota_moves = pd.Series(
    {choice: distances(choice, with_quota).spd.mean() for choice in CHOICES}
)

# %% tags=["solution"]
say(
    f"""
    The dates fall from {moves.spd.dates:.1f} points to
    {quota_moves.dates:.1f}, while the threshold goes from
    {moves.spd.threshold:.1f} to {quota_moves.threshold:.1f}.
    """,
    check={
        "the dates fall most": (quota_moves - moves.spd).idxmin() == "dates",
        "the threshold rises": quota_moves.threshold > moves.spd.threshold,
        "the quotas are the extremes": (
            leniency.refused.filter(like="quota").tolist()
            == [leniency.refused.min(), leniency.refused.max()]
        ),
    },
)

# %% [markdown] tags=["solution"]
# The two-year cutoff raises everyone's score. A fixed threshold then lets more
# people through, while a quota rises with the scores. And the threshold gains
# because we kept its two most distant options. How much a choice matters
# depends on the options that are listed, for it and for the others.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: The vendor's number
#
# A vendor reports the narrowest SPD in `crossed`, and describes each of its
# choices truthfully. Find that analysis. Then argue for the rule that a
# regulator should adopt in response: one fixed recipe, a recipe declared in
# advance, or the whole curve. What does your rule lose?

# %% tags=["solution"]
vendor = crossed.loc[crossed.spd.idxmax()]
pd.Series(vendor.name, CHOICES).to_frame("the vendor chooses")

# %% tags=["solution"]
say(
    f"""
    It reports an SPD of {vendor.spd:.0f} points, against {ours.spd:.0f} with
    paper 1's choices. It need not add that its rule refuses only
    {vendor.refused:.0f}% of people, or that it refuses the unprivileged group
    {vendor.ratio:.1f} times as often as the other.
    """,
    check={
        "its rule is lenient": vendor.refused < 0.6 * ours.refused,
        "its ratio is far from even": vendor.ratio > 1.5,
    },
)

# %% [markdown] tags=["solution"]
# One case: fix the people and the groups, and demand the model and threshold
# that are really in use, with the share refused. That makes vendors
# comparable, but builds the regulator's own blind spots into every audit. A
# declared recipe stops the search only if the vendor has not yet seen the
# data. The whole curve hides least, but someone still writes the list of
# options, as Exercise 2 showed. A good answer separates the choices that
# change decisions from those that change only the measurement.

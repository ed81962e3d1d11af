# %% [markdown]
# # What if the labels are wrong?
#
# A defendant goes down as rearrested after a stop that would not have happened
# to someone of another race. A model that would have approved her is now
# marked wrong, and a model that refused her is marked right. If there are
# enough such people, the accuracy that
# [reweighing seems to cost](../tradeoff/reweighing.ipynb) is no cost at all:
# the fairer model is the better one, and the test is at fault.
#
# [Every price so far](every_method.ipynb) was measured against the recorded
# labels. Doubting them is the strongest case for
# [paper 1's thesis](../tradeoff/conclusions.ipynb) that fairness can help
# accuracy, and [Wick, Panda and Tristan (2019)](../../book/references.md) make
# it with controlled experiments.
# [Foundations](../foundations/sources_of_bias.ipynb) showed that an audit
# cannot tell biased labels from groups that really differ. Here we mix the
# two, and ask how much of a gap must be bias before closing it pays.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - tell measured from true accuracy, and say when the two part ways;
# - estimate how much label bias it takes for reweighing to pay;
# - explain why that depends on *whose* records are wrong.
#
# Allow 25 minutes to read, and 35 for the exercises.

# %% tags=["parameters"]
seeds = 12  # runs of the simulation at each setting
train_size = 4000
test_size = 10000
setbacks = [0.0, 0.2, 0.4, 0.6]  # true differences, in standard deviations
most_bias = 0.5  # the dial runs from minus this to plus this
steps = 8  # settings of the dial on each side of zero
folds = 5  # for COMPAS
shuffles = 10  # of COMPAS's folds
resamples = 200  # of COMPAS's defendants, for the intervals

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

import fairnb
from fairnb import plots
from fairnb.exercises import Check
from fairnb.experiments import sweep
from fairnb.methods import Reweighing, Unaware, logistic
from fairnb.prose import introduce, say, stop_unless

stop_unless(min(seeds, steps, folds) >= 2, "Use 2+ seeds, steps and folds.")
stop_unless(shuffles >= 1 and resamples >= 2, "Use 1+ shuffles, 2+ resamples.")
stop_unless(min(train_size, test_size) >= 200, "Draw 200 people or more.")
stop_unless(0 < most_bias <= 0.9, "Keep most_bias above 0, and up to 0.9.")
stop_unless(min(setbacks) == 0 < max(setbacks), "Use setbacks of 0 and above.")

# %% [markdown]
# ## The questions, and their tests
#
# *Measured* accuracy is agreement with the recorded label $y$. *True* accuracy
# is agreement with $y^*$, the label that an even-handed record would hold.
# Every model learns from $y$. A *gain* is the reweighed model's accuracy minus
# the baseline's on the same test rows, and we say that accuracy rises or falls
# only if the gain's 95% interval excludes zero.
#
# 1. **Can measured accuracy fall while true accuracy rises?** We look for such
#    settings with equal and with unequal true base rates, with no bias, and
#    with bias against either group.
# 2. **Where is the break-even point?** We predict that bias must make up about
#    half of the recorded gap in base rates. The prediction holds if the
#    break-even share lies between 40% and 60% for every true difference.
# 3. **Is reweighing the best use of knowing the bias?** We compare it with a
#    threshold corrected for the known bias, and count the settings at which
#    each beats the other in true accuracy.
# 4. **How much bias would COMPAS need?** For each of four forms of bias, we
#    estimate the break-even share with a 95% interval. A form can rescue
#    reweighing if the whole interval is below 100%, so that the groups' true
#    base rates need not be reversed.
#
# Why half? Suppose that the records put the groups a distance $g$ apart, of
# which $b$ is bias. The baseline believes the records, so it misjudges the
# distance by $b$. Reweighing treats the groups as alike, so it misjudges it by
# $g - b$. The second error is the smaller when $b > g/2$. This is only a
# sketch, since it takes errors of one size to cost the same either way.
#
# ## A world with two dials
#
# Two groups of equal size apply for loans, and the chance of repaying rises
# with income. The first dial, `setback`, lowers the unprivileged group's
# incomes, so that its members really do repay less often. The second, `bias`,
# is the share of its repayments that are recorded as defaults. A negative
# value wrongs the privileged group instead.


# %%
def draw(
    size: int, setback: float, bias: float, rng: np.random.Generator
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    S = rng.integers(2, size=size)
    income = rng.normal(size=size) - setback * (S == 0)
    truth = rng.random(size) < expit(2 * income)
    wronged = rng.random(size) < error_rate(S, bias)
    X = pd.DataFrame({"S": S, "income": income})
    return X, truth.astype(int), (truth & ~wronged).astype(int)


def error_rate(S: np.ndarray, bias: float) -> np.ndarray:
    return abs(bias) * np.where(bias > 0, 1 - S, S)


# %% [markdown]
# Gains and gaps are in points.


# %%
def gain(before: np.ndarray, after: np.ndarray, label: np.ndarray) -> float:
    return 100 * ((after == label).mean() - (before == label).mean())


def gap(label: np.ndarray, S: np.ndarray) -> float:
    return 100 * (label[S == 0].mean() - label[S == 1].mean())


# %% [markdown]
# The baseline and the reweighed model both see the group, as in paper 1. The
# *corrected threshold* of question 3 uses the baseline's score. If a share $e$
# of a group's repayments goes unrecorded, a true chance of one half shows up
# as $(1 - e)/2$, so that is where the group's threshold belongs.


# %%
def simulate(setback: float, bias: float, seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    X, _, y = draw(train_size, setback, bias, rng)
    baseline = logistic().fit(X, y)
    reweighed = Reweighing(logistic(), group="S").fit(X, y)

    X, truth, y = draw(test_size, setback, bias, rng)
    S, score = X["S"].to_numpy(), baseline.predict_proba(X)[:, 1]
    before, after = score > 0.5, reweighed.predict(X)
    corrected = score > (1 - error_rate(S, bias)) / 2
    return {
        "measured": gain(before, after, y),
        "true": gain(before, after, truth),
        "corrected": gain(before, corrected, truth),
        "lead": gain(after, corrected, truth),
        "true gap": gap(truth, S),
        "recorded gap": gap(y, S),
        "SPD before": gap(before, S),
        "SPD after": gap(after, S),
    }


# %%
biases = most_bias * np.arange(-steps, steps + 1) / steps
settings = pd.MultiIndex.from_product(
    [sorted(set(setbacks)), biases, range(seeds)],
    names=["setback", "bias", "seed"],
)
results = pd.DataFrame(sweep(simulate, settings), settings)

# %% [markdown]
# Each seed draws new people, so the bands in the figure, and each ± below it,
# are ordinary 95% *t* intervals over seeds.
#
# Start at the center of a panel, where the records are right, and move to the
# right as more of the unprivileged group is wronged. The dashed line is what
# an auditor would measure, and the solid line is the truth.

# %%
by_setting = results.groupby(["setback", "bias"])
critical = stats.t.ppf(0.975, seeds - 1)
mean, margin = by_setting.mean(), critical * by_setting.sem()
rises, falls = mean - margin > 0, mean + margin < 0
hidden_gain = falls["measured"] & rises["true"]

# %% tags=["hide-input"]
LINES = {
    "true": "reweighed, true",
    "measured": "reweighed, measured",
    "corrected": "corrected threshold, true",
}
ends = {"gain": mean, "low": mean - margin, "high": mean + margin}
tidy = pd.DataFrame({end: t[list(LINES)].stack() for end, t in ends.items()})
tidy = tidy.rename(LINES).reset_index(names=["setback", "bias", "line"])
colors = [plots.COLORS[c] for c in ["reweighed"] * 2 + ["group thresholds"]]
style = {"hue": "line", "style": "line", "palette": colors, "height": 2.7}
grid = plots.bands(tidy, "bias", "gain", col="setback", col_wrap=2, **style)
for setback, ax in grid.axes_dict.items():
    for bias in biases[hidden_gain[setback]]:
        edges = bias + np.array([-0.5, 0.5]) * most_bias / steps
        ax.axvspan(*edges, color="#FBF3E2", linewidth=0, zorder=0)
    size = -mean["true gap"][setback, 0]
    ax.set_title(
        f"True gap of {size:.0f} points" if setback else "No true gap"
    )
plots.zero_line(grid)
grid.set_axis_labels(
    "Share of repayments misrecorded\n← privileged | unprivileged →",
    "Gain in accuracy, points",
)
plots.show(
    grid,
    alt="""Gain in accuracy against label bias, in a panel for each true gap.
    Reweighing's measured gain is near or below zero throughout. Its true gain
    is positive under strong bias against either group, and dips below zero
    around no bias, over a range that widens with the true gap. A threshold
    corrected for the known bias gains more than reweighing.""",
)

# %% [markdown]
# **The trade-off can be an illusion.** Wherever the figure is tan, measured
# accuracy falls while true accuracy rises. And measured accuracy never gives
# the good news, since the baseline was trained to match the very records that
# it is judged by.

# %%
widest, strong = max(setbacks), biases[steps + (3 * steps) // 4]
illusion, give_or_take = mean.loc[0, strong], margin.loc[0, strong]

# %%
say(
    f"""
    With equal true base rates and {strong:.1%} of the unprivileged group's
    repayments misrecorded, reweighing's measured gain is
    {illusion.measured:+.1f} ± {give_or_take.measured:.1f} points and its true
    gain {illusion.true:+.1f} ± {give_or_take.true:.1f}, over {seeds} runs with
    about {test_size // 2:,} test rows from each group.
    """,
    check={
        "measured falls there while true rises": hidden_gain[0, strong],
        "measured accuracy rises nowhere": ~rises["measured"],
    },
)

# %% [markdown]
# **With no bias the trade-off is real.** The two accuracies are then the same.
# If the groups are alike there is nothing to gain or lose. With a wide true
# gap there is a loss, and a little bias does not change that.
#
# **Bias the other way can understate a real loss.** Wronging the privileged
# group makes a true gap look smaller, and reweighing shrinks it further. Only
# when such bias turns the recorded gap around does reweighing help again, now
# by favoring the privileged group.
#
# **Knowing the bias beats reweighing**, whose merit is that it needs no such
# knowledge.

# %%
worst = widest, mean["true"][widest].idxmin()
understated = (mean + margin)["true"] < (mean - margin)["measured"]
helps_privileged = mean[rises["true"]].query("bias < 0")
say(
    f"""
    The corrected threshold has the higher true accuracy at
    {rises["lead"].sum()} of the {len(mean)} settings, and the lower at none.
    """,
    check={
        "equal groups lose nothing": not (rises | falls)["true"][0, 0],
        "a wide gap with little or no bias is a loss": (
            falls["true"][widest].iloc[steps : steps + 2]
        ),
        "the worst loss is understated": worst[1] < 0 and understated[worst],
        "the gap must turn around": helps_privileged["recorded gap"] > 0,
        "knowing the bias never loses": ~falls["lead"],
    },
)

# %% [markdown]
# ## How much of the gap must be bias?
#
# Turn the dial up from zero, and note where the true gain first crosses zero.
# The *break-even share* is the part of the recorded gap that is bias at that
# point. If the true gap is 9 points and the recorded one 12, it is 25%. Its
# 95% interval, from `low` to `high`, comes from resampling the seeds.


# %%
def break_even(setback: float, chosen: np.ndarray) -> float:
    curves = results.loc[setback].loc[0:].unstack("bias").iloc[chosen].mean()
    share = 100 * (1 - curves["true gap"] / curves["recorded gap"]).to_numpy()
    gains = curves["true"].to_numpy()
    if (gains <= 0).all():
        return np.nan
    first = (gains > 0).argmax()
    around = slice(max(first - 1, 0), first + 1)
    return np.interp(0, gains[around], share[around])


# %%
def with_interval(estimate: pd.Series, draws: pd.DataFrame) -> pd.DataFrame:
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    return pd.DataFrame({"estimate": estimate, "low": low, "high": high})


# %%
redraws = np.random.default_rng(0).integers(seeds, size=(resamples, seeds))
unequal = sorted(set(setbacks) - {0})
needed = with_interval(
    pd.Series({s: break_even(s, np.arange(seeds)) for s in unequal}),
    pd.DataFrame({s: [break_even(s, r) for r in redraws] for s in unequal}),
)

# %%
needed.round(1).rename_axis(index="setback", columns="break-even share, %")

# %% [markdown]
# **Our prediction fails.** Reweighing breaks even short of the 40% to 60% that
# we named. With the smallest true gap there is so little to lose that the
# share is poorly known, so the evidence lies in the wider ones.
#
# Here is an explanation, found afterwards and so exploratory. The sketch
# assumed that reweighing closes the whole gap in approvals. A remedy that
# removes only a fraction $k$ of the distance is off by $|kg - b|$, which is
# less than $b$ when $b > kg/2$. So the gentler the remedy, the less bias it
# should take to justify it.

# %%
against = mean.loc[unequal].query("bias >= 0")
closed = 1 - against["SPD after"] / against["SPD before"]
width = needed["high"] - needed["low"]
say(
    f"""
    Here reweighing closes only {closed.min():.0%} to {closed.max():.0%} of the
    gap, which would put the break-even share at {closed.min() / 2:.0%} to
    {closed.max() / 2:.0%}: nearer, though still on the high side.
    """,
    check={
        "every share is under 40%": needed["estimate"] < 40,
        "the first is the least sure": width.iloc[0] == width.max(),
        "the others are clearly under 40%": needed["high"].iloc[1:] < 40,
        "this is nearer": closed.mean() / 2 < 0.4,
        "it is still high": needed["estimate"].mean() < 50 * closed.mean(),
    },
)

# %% [markdown]
# ## How wrong would COMPAS have to be?
#
# For real defendants there is no $y^*$. But we can suppose that the record is
# wrong in a stated way, and ask how many wrong records it takes to put
# reweighing ahead, much as [Fogliato, G'Sell and Chouldechova
# (2020)](../../book/references.md) do for audits of risk scores.

# %%
compas = fairnb.load("compas")
introduce([compas])

# %% [markdown]
# Both models are trained on the records as they are, and each defendant is
# decided by models that never saw them. `moved` is +1 for someone whom only
# the reweighed model approves, −1 for someone whom only the baseline approves,
# and 0 if they agree. For later we also keep a gentler remedy, which moves the
# two groups' thresholds apart until the gap on the training rows is halved.


# %%
def shift_that_halves(score: np.ndarray, S: np.ndarray) -> float:
    shifts = np.linspace(0, 0.2, 101)
    refused = [
        np.sort(own).searchsorted(threshold, "right") / len(own)
        for own, threshold in [
            (score[S == 0], 0.5 - shifts),
            (score[S == 1], 0.5 + shifts),
        ]
    ]
    gaps = refused[1] - refused[0]
    return shifts[abs(gaps - gaps[0] / 2).argmin()]


# %%
def cross_validate(
    X: pd.DataFrame, y: np.ndarray, group: str, fold: np.ndarray
) -> pd.DataFrame:
    score, after, shift = np.zeros((3, len(y)))
    S, place = X[group].to_numpy(), X.columns.get_loc(group)
    X, y = X.to_numpy(float), np.asarray(y)  # arrays are quicker to divide
    for number in range(folds):
        test = fold == number
        baseline = logistic().fit(X[~test], y[~test])
        reweighed = Reweighing(logistic(), group=place).fit(X[~test], y[~test])
        scores = baseline.predict_proba(X)[:, 1]
        score[test] = scores[test]
        shift[test] = shift_that_halves(scores[~test], S[~test])
        after[test] = reweighed.predict(X[test])
    rows = pd.DataFrame({"S": S, "y": y})
    rows["halved"] = 1.0 * (score > 0.5 + shift * (2 * S - 1))
    rows = rows.assign(score=score, before=score > 0.5, after=after)
    return rows.assign(moved=after - rows["before"])


# %% [markdown]
# Correcting a record changes the comparison only if that person was moved. If
# a Black defendant whom only reweighing approves should not have been
# rearrested, reweighing gains a right answer and the baseline loses one: a
# swing of two. So everything depends on *whose* records are wrong, which the
# data cannot tell us. We try four forms. In each, the other group's records
# are right, and the features are taken as they are.
#
# | Form | Wrong records fall at random among | Look-alikes |
# | --- | --- | --- |
# | Extra arrests | Black defendants with $y^* = 1$ | Black, $y = 1$ |
# | Doubtful arrests | Black defendants with $y = 0$ | Black, $y = 0$ |
# | Missed arrests | White defendants with $y^* = 0$ | White, $y = 0$ |
# | Doubtful clean records | White defendants with $y = 1$ | White, $y = 1$ |
#
# In the first two, a Black defendant has an arrest that a white one would not
# have had. In the others, a white defendant escapes one that a Black one would
# have had.
#
# The first two sound alike, but strike different people. Extra arrests, the
# simulation's form, fall at random on those who would have stayed clear. The
# victims therefore have the ages and priors of the ones who *did* stay clear.
# Doubtful arrests are a random part of the rearrests, so the victims look like
# everyone else who was rearrested.
#
# That resemblance is what lets us compute. We cannot see whose records are
# wrong, but we can see how often their look-alikes were moved.

# %%
FORMS = {  # the group wronged or spared, and the label of its look-alikes
    "extra arrests": (0, 1),
    "doubtful arrests": (0, 0),
    "missed arrests": (1, 0),
    "doubtful clean records": (1, 1),
}


def swing(rows: pd.DataFrame, form: str) -> float:
    """What reweighing gains on the baseline, per corrected record."""
    S, y = FORMS[form]
    alike = rows["moved"][(rows["S"] == S) & (rows["y"] == y)]
    return 2 * alike.mean() * (1 if S == 0 else -1)


# %% [markdown]
# Before trusting that, we try it where the truth is known. Given only the
# records, the decisions and the *number* of wrong labels in a fresh simulated
# world, it should recover the true gain.


# %%
def recover(seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    X, truth, y = draw(test_size, widest, strong, rng)
    rows = cross_validate(X, y, "S", np.arange(test_size) % folds)
    measured = gain(rows["before"], rows["after"], y)
    hidden = 100 * (truth != y).mean() * swing(rows, "extra arrests")
    true = gain(rows["before"], rows["after"], truth)
    return {"measured": measured, "inferred": measured + hidden, "true": true}


trial = pd.DataFrame(map(recover, range(seeds, 2 * seeds)))

# %%
miss = trial["inferred"] - trial["true"]
say(
    f"""
    The measured gain is {trial.measured.mean():+.2f} points, the inferred one
    {trial.inferred.mean():+.2f} and the true one {trial.true.mean():+.2f}. So
    the error is {miss.mean():+z.2f}, give or take {critical * miss.sem():.2f}
    (a 95% interval over {seeds} worlds), and the method works.
    """,
    check={"the error could be 0": abs(miss.mean()) < critical * miss.sem()},
)

# %% [markdown]
# Reweighing breaks even when the swings make up for the right answers that it
# loses on the records. We give that number of wrong records as a share of the
# gap in base rates, and as a share of the *suspect* records: Black defendants'
# rearrests in the first two forms, and white defendants' clean records in the
# others.


# %%
def records_needed(rows: pd.DataFrame, form: str) -> float:
    lost = -gain(rows["before"], rows["after"], rows["y"]) / 100 * len(rows)
    return lost / swing(rows, form)


def share_of_gap(rows: pd.DataFrame, form: str) -> float:
    people = (rows["S"] == FORMS[form][0]).sum()
    wrong = 100 * records_needed(rows, form) / people
    return 100 * wrong / -gap(rows["y"], rows["S"])


# %% tags=["hide-input"]
def quantities(rows: pd.DataFrame) -> pd.Series:
    recorded = -gap(rows["y"], rows["S"])
    black = rows[rows["S"] == 0]
    safest = black.nlargest(len(black) // 10, "score")
    found = {
        ("all", "cost"): gain(rows["after"], rows["before"], rows["y"]),
        ("all", "recorded gap"): recorded,
        ("all", "safest rearrested"): 100 * (1 - safest["y"].mean()),
        ("SPD", "before"): gap(rows["before"], rows["S"]),
        ("SPD", "after"): gap(rows["after"], rows["S"]),
    }
    halved = rows.assign(after=rows.halved, moved=rows.halved - rows.before)
    for form, (S, _) in FORMS.items():
        found["halved", form] = share_of_gap(halved, form)
        wrong, labels = records_needed(rows, form), rows["y"][rows["S"] == S]
        found["records", form] = wrong
        found["of gap", form] = share_of_gap(rows, form)
        found["of suspect", form] = 100 * wrong / (labels == S).sum()
    return pd.Series(found).sort_index()


# %% [markdown]
# The estimate averages over shuffles of the folds. For the interval we
# resample the defendants and train everything again, keeping the copies of a
# person in one fold so that no model is tested on someone it has seen.


# %%
def study(seed: int, resample: bool) -> pd.Series:
    rng, n = np.random.default_rng(seed), len(compas)
    fold = rng.permutation(n) % folds
    chosen = rng.integers(n, size=n) if resample else np.arange(n)
    data = compas.take(chosen)
    rows = cross_validate(data.X, data.y, data.protected, fold[chosen])
    return quantities(rows)


# %%
shuffled = pd.DataFrame(sweep(study, [(s, False) for s in range(shuffles)]))
resampled = pd.DataFrame(sweep(study, [(s, True) for s in range(resamples)]))

# %%
found = with_interval(shuffled.mean(), resampled)
share, extra = found.loc["of gap"], found.xs("extra arrests", level=1)
cost, recorded = found.loc["all", "cost"], found.loc["all", "recorded gap"]

# %% [markdown]
# The figure shows what each form needs for reweighing to break even. At 100%
# of the gap, the dashed line, the groups have the same true base rate. Beyond
# it, Black defendants would truly be the less likely to be rearrested.

# %% tags=["hide-input"]
TITLES = {"records": "Wrong records", "of gap": "% of the gap"}
TITLES |= {"of suspect": "% of suspect records"}
tidy = found.loc[list(TITLES)].rename(TITLES).rename_axis(["unit", "form"])
style = {"color": plots.COLORS["reweighed"], "height": 2.2, "sharex": False}
style |= {"order": list(FORMS), "col_order": list(TITLES.values())}
grid = plots.intervals(tidy, "estimate", "form", col="unit", **style)
grid.axes[0, 1].axvline(100, color="#888888", linestyle="--", linewidth=0.8)
grid.set(xlim=(0, None), xlabel="", ylabel="")
grid.figure.supxlabel("Needed to break even, with 95% intervals", size=10)
plots.show(
    grid,
    alt="""The bias that reweighing needs to break even on COMPAS, under four
    forms. Each estimate is near the whole recorded gap or beyond it, inside a
    wide interval that reaches well to either side of the whole gap.""",
)

# %%
say(
    f"""
    On the records, reweighing costs {cost.estimate:.1f} points of accuracy
    (95% interval {cost.low:.1f} to {cost.high:.1f}), and the base rates are
    {recorded.estimate:.1f} points apart ({recorded.low:.1f} to
    {recorded.high:.1f}). Under extra arrests it breaks even if about
    {extra.estimate.records:.0f} rearrests of Black defendants would not have
    happened to a white defendant.
    """,
    check={
        "reweighing clearly has a cost": cost.low > 0,
        "no form passes": share["high"] > 100,
        "each estimate is near the whole gap, or over": share["estimate"] > 90,
        "each reaches well below 100%": share["low"] < 80,
        "none reaches down to a third": share["low"] > 100 / 3,
    },
)

# %% [markdown]
# **No form passes our test.** For reweighing to break even, our best estimate
# is that bias would have to be roughly the whole gap, or more. But the
# intervals are wide, and each reaches well below 100%, so we have not shown
# that reweighing *loses* if the groups truly behave alike. What they do
# exclude is a modest bias: under all four forms, with a third of the gap due
# to bias, reweighing is still behind.
#
# ### A gentler remedy needs less
#
# That answer is about reweighing, which overshoots here. So we also ask it of
# the `halved` decisions, from thresholds that only halve the gap. They were
# added afterward, and are exploratory. (We first tried the most accurate such
# thresholds, which vary too much between resamples to give an interval.)

# %%
gentler = found.loc["halved"]
gentler.round().rename_axis(columns="% of the gap")

# %% [markdown]
# By these estimates, they break even at about half the bias that reweighing
# needs. But the intervals are wider still: they run from below zero, where no
# bias is needed, to more than the whole gap.
#
# ### Three more observations
#
# These are exploratory too.

# %%
spd, safest = found.loc["SPD"], found.loc["all", "safest rearrested"]
k = 1 - spd.estimate.after / spd.estimate.before
spared = compas.y[compas.group == compas.unprivileged].sum()
risk = 100 * extra.loc["records"] / (extra.loc["records"] + spared)
fewest = cost.estimate / 100 * len(compas) / 2

# %%
say(
    f"""
    - **Reweighing is no gentle remedy here**: it takes SPD from
      {spd.estimate.before:.0f} points (with retraining, an interval of
      {spd.low.before:.0f} to {spd.high.before:.0f}) past zero, to
      {spd.estimate.after:+.0f} ({spd.low.after:+.0f} to
      {spd.high.after:+.0f}). For that, our sketch asks that bias be
      {k / 2:.0%} of the recorded gap: more than in the simulation, but less
      than we estimate.
    - **Extra arrests are near their limit**: at break-even, every Black
      defendant who would otherwise stay clear runs a {risk.estimate:.0f}% risk
      of one. Only {safest.estimate:.0f}% ({safest.low:.0f}% to
      {safest.high:.0f}%) of the tenth with the best scores were rearrested at
      all, so nearly all of those arrests would have to be bias, and the top of
      this form's interval is more bias than the records can hold.
    - **Without a form, there is no answer**: about {fewest:.0f} wrong records
      would do if reweighing moved each of those people the right way, and no
      number would if it moved none.
    """,
    check={
        "SPD changes sides": spd.high.before < 0 < spd.low.after,
        "the sketch lies between": (
            needed.estimate.max() < 50 * k < share.estimate.min()
        ),
        "the risk is near the limit": safest.low < risk.estimate < safest.high,
        "the top of its interval is past it": risk.high > safest.high,
    },
)

# %% [markdown]
# So bias that falls mostly on borderline cases would need less than the figure
# says.
#
# ## What we found

# %%
say(
    f"""
    When labels are biased, the cost of fairness can be an illusion: in a
    simulation with equal true base rates and strong bias, reweighing lost
    {-illusion.measured:.1f} points of measured accuracy while gaining
    {illusion.true:.1f} of true accuracy. Where the simulated groups really
    differed, it broke even once bias made up an estimated
    {needed.estimate.min():.0f}% to {needed.estimate.max():.0f}% of the
    recorded gap (intervals from {needed.low.min():.0f}% to
    {needed.high.max():.0f}%), and closing a wide gap that held no bias was a
    real loss. On COMPAS the answer depends on the remedy, and is very
    uncertain: for reweighing to break even, bias that strikes Black defendants
    at random would have to be an estimated {extra.estimate["of gap"]:.0f}% of
    the gap in rearrest rates, with a wide 95% interval from
    {extra.low["of gap"]:.0f}% to {extra.high["of gap"]:.0f}%.
    Thresholds that only halve the gap would need an estimated
    {gentler.estimate.min():.0f}% to {gentler.estimate.max():.0f}%, by the form
    of the bias. The data cannot say how much there is, and far less would do
    if it fell mainly on borderline cases.
    """,
    check={
        "every interval is wide": share["high"] - share["low"] > 50,
        "the gentler remedy needs about half": (
            (gentler.estimate / share.estimate).between(0.3, 0.7)
        ),
        "its intervals span 0 to 100%": [gentler.low < 0, gentler.high > 100],
        "borderline cases need far less": fewest < extra.estimate.records / 2,
    },
    name="beyond-biased_labels",
)

# %% [markdown]
# ## What this does not show
#
# We have estimated how much bias it *would take*, and nothing about how much
# there is. That needs evidence from outside the file. Our $y^*$ is an
# even-handed record of arrests, which is still not a record of what people
# did. The features are taken as true, although prior offenses come from the
# same policing as the label, and we keep paper 1's rows, although after
# April 1, 2014 the file
# [admits only the rearrested](../../book/data/compas.md).
# [The next chapter](specifications.ipynb) shows how much that matters.
#
# The simulation has one feature, one form of bias and one remedy, and its
# break-even share plainly does not carry over to COMPAS. Its intervals are not
# adjusted for the number of settings, which share their seeds. Accuracy also
# counts a wrong refusal and a wrong approval alike. And a remedy that does not
# pay for itself in accuracy may be owed all the same.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Just hide the group
#
# In this world the groups are truly alike, and the bias is `strong`. Fit
# `Unaware(logistic(), group="S")` to the records. Predict how much of
# reweighing's true gain it achieves, and then compute its true gain over the
# baseline on the new people.

# %% tags=["starter"]
generator = np.random.default_rng(0)
X_old, _, y_old = draw(train_size, 0, strong, generator)
X_new, truth_new, y_new = draw(test_size, 0, strong, generator)
by_baseline = logistic().fit(X_old, y_old).predict(X_new)
weighted = Reweighing(logistic(), group="S").fit(X_old, y_old).predict(X_new)

achieves = ...  # "little", "about half" or "about all"
by_unaware = ...  # its decisions on X_new
unaware_gain = ...  # in points

# %% tags=["check"]
with Check("Why should hiding the group work here?") as check:
    check.answered(achieves, by_unaware, unaware_gain)
    yours = check.numbers(by_unaware, like=by_baseline)
    unseeing = Unaware(logistic(), group="S").fit(X_old, y_old).predict(X_new)
    hint = "Hide the group, fit on the old records, and decide on `X_new`."
    check.that((yours == unseeing).mean() > 0.99, hint)
    hint = "That is the gain that an auditor would *measure*."
    check.avoids(
        unaware_gain, gain(by_baseline, yours, y_new), hint, within=0.05
    )
    hint = "`gain` takes the old decisions, the new ones, and then the labels."
    true_gain = gain(by_baseline, yours, truth_new)
    check.close(unaware_gain, true_gain, hint, within=0.05, share=False)
    marks = np.array([0.25, 0.75]) * gain(by_baseline, weighted, truth_new)
    amounts = ["little", "about half", "about all"]
    reached = amounts[(true_gain > marks).sum()]
    check.predicted(achieves, amounts, reached, "its share of the gain")

# %% tags=["solution"]
achieves = "about all"
by_unaware = Unaware(logistic(), group="S").fit(X_old, y_old).predict(X_new)
unaware_gain = gain(by_baseline, by_unaware, truth_new)

# %% tags=["solution"]
weighted_gain = gain(by_baseline, weighted, truth_new)
say(
    f"""
    On these people, hiding the group gains {unaware_gain:.1f} points of true
    accuracy, and reweighing {weighted_gain:.1f} (its average over runs was
    {illusion.true:.1f}). But the unaware model approves only
    {by_unaware.mean():.0%} of people, when {truth_new.mean():.0%} would repay.
    """,
    check={
        "the gains are alike": 0.75 < unaware_gain / weighted_gain < 1.33,
        "too few are approved": by_unaware.mean() < truth_new.mean() - 0.05,
        "the corrected threshold does better": rises["lead"][0, strong],
    },
)

# %% [markdown] tags=["solution"]
# Income is no [proxy](../foundations/individual_fairness.ipynb) when the
# groups are alike, so the bias can reach one group's decisions only through
# the column `S`. Neither remedy removes the false defaults. Both spread them
# over everyone, which is why the corrected threshold does better still.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Bias in the close calls
#
# Try a fifth form. Suppose that the wrong records are the rearrests of Black
# defendants whose baseline `score` is nearest to 0.5. Write a function that
# corrects the `n` nearest, and find how many it takes for reweighing to break
# even. Explain the difference from the chapter's four forms.

# %% tags=["starter"]
in_turn = np.arange(len(compas)) % folds
decided = cross_validate(compas.X, compas.y, compas.protected, in_turn)


def put_right(n: int) -> pd.Series:
    return ...  # decided["y"], with n labels changed to 1


# %% tags=["check"]
with Check("Now raise `n` until `gain` reaches zero.") as check:
    suspect = (decided["S"] == 0) & (decided["y"] == 0)
    away = (decided["score"] - 0.5).abs()
    for count in (100, 30):
        mended = put_right(count)
        check.answered(mended)
        changed = check.numbers(mended, like=decided["y"]) != decided["y"]
        check.that(
            changed.sum() == (changed & suspect).sum() == count,
            "Change exactly `n` labels, in a copy. Choose only among Black "
            "defendants (`S` is 0) who were rearrested (`y` is 0).",
        )
        check.that(
            away[changed].max() <= away[suspect & ~changed].min(),
            "A close call is *near* the threshold, on either side of it.",
        )


# %% tags=["solution"]
def put_right(n: int) -> pd.Series:
    away = (decided.query("S == 0 and y == 0")["score"] - 0.5).abs()
    return decided["y"].mask(decided.index.isin(away.nsmallest(n).index), 1)


# %% tags=["solution"]
tried = np.arange(0, 1000, 10)
gains = [gain(decided.before, decided.after, put_right(n)) for n in tried]
enough = pd.Series(tried)[np.array(gains) >= 0].min()
at_random = records_needed(decided, "doubtful arrests")

# %% tags=["solution"]
say(
    f"""
    On these folds about {enough} records are enough, where doubtful arrests
    need {at_random:.0f}.
    """,
    check={"close calls need far fewer": 0 < enough < 0.6 * at_random},
)

# %% [markdown] tags=["solution"]
# A correction counts only if reweighing moved that person, and those whom it
# moves lie just under the threshold. The same amount of bias can rescue a
# remedy or not, depending on where it falls. Note that a close call for the
# model need not be one for the officer who makes the arrest.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Two points of accuracy
#
# A county says that reweighing "costs two points of accuracy" and declines to
# use it. A public defender answers that the two points are an artifact of
# policing. Argue for one of them from this chapter, and name the evidence from
# outside the file that would change your mind.

# %% [markdown] tags=["solution"]
# For the county: to say that the labels are biased is not enough. Under each
# of four forms, a modest bias leaves reweighing behind, and the best estimate,
# a very rough one, is that it breaks even only if about the whole gap is bias.
#
# For the defender: the two points are measured against arrests, and the
# simulation shows such a measure falling while true accuracy rises. The
# intervals allow break-even well short of the whole gap, and bias in the close
# calls needs far less. Nor need a remedy be free to be owed.
#
# Either should ask for an outcome that depends less on the police, such as
# self-reported offending, or arrests that began with a victim's call. A good
# answer asks that evidence *whose* records are wrong, as well as how many.

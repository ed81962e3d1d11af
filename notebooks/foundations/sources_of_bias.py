# %% [markdown]
# # Where does bias come from?
#
# A lender finds that its model refuses one group more often than another.
# Should it collect more data, correct its records, change its model, or look
# outside the bank altogether? That depends on where the gap came from, and
# "the data is biased" does not say.
#
# We will build a lender with nothing wrong with it, break it in six ways, one
# at a time, and see which metrics notice. The names follow
# [Suresh and Guttag (2021)](../../book/references.md), with a separate one
# for faults in the label.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - name six sources of bias, and the stage at which each one enters;
# - plant a fault in a simulation, and measure its harm against a control;
# - say which metrics notice which faults, and why an alarm names no cause.
#
# Allow 25 minutes to read, and 35 for the exercises.

# %% tags=["parameters"]
seeds = 100  # runs of each lender
control_seeds = 300  # further runs of the control, to learn what is normal
people = 4000  # in each of the training rows, benchmark and population
minority = 0.3  # the unprivileged group's share of people
setback = 1.0  # historical: standard deviations lost in each feature
sampled = 30  # representation: unprivileged people in the training rows
noise = 1.5  # measurement: standard deviation of the error in each feature
mislabeled = 0.3  # label: the share of repayments recorded as defaults

# %% tags=["hide-input"]
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import seaborn as sns
from numpy.random import Generator
from scipy import stats
from scipy.special import expit

import fairnb
from fairnb import plots
from fairnb.exercises import Check
from fairnb.methods.baseline import Logistic
from fairnb.prose import guard, say, stop_unless, summarize

stop_unless(min(seeds, control_seeds) >= 2, "Each needs 2 seeds or more.")
stop_unless(0 < minority <= 0.5, "minority must be above 0, and at most 0.5.")
stop_unless(minority * people >= 100, "The minority needs 100 people or more.")
stop_unless(sampled >= 10, "sampled must be at least 10.")
stop_unless(noise >= 0, "noise cannot be negative.")
stop_unless(0 <= mislabeled < 1, "mislabeled must be from 0 to below 1.")

# %% [markdown]
# ## Why real data cannot tell us
#
# Take two groups of 100 borrowers, 60 of whom repay in each. In the
# unprivileged group ($S = 0$), 20 repayments are wrongly recorded as defaults.
# A model learns the records perfectly, and approves exactly those recorded as
# repaying. We audit it twice.

# %%
S = np.repeat([1, 0], 100)
repaid = np.repeat([1, 0, 1, 0], [60, 40, 60, 40])
recorded = np.repeat([1, 0, 1, 0], [60, 40, 40, 60])
approved = recorded

# %%
twice = pd.concat(
    fairnb.evaluate(y, approved, group=S, privileged=1)
    for y in (recorded, repaid)
).set_axis(["against the records", "against the truth"])
assert np.allclose(twice[["acc", "eod"]], [[1, 0], [0.9, -1 / 3]])
twice[["acc", "spd", "eod"]].round(2).rename(columns=str.upper)

# %% [markdown]
# Against the records the model makes no errors, and has equal opportunity:
# EOD, the gap in approvals among those who repay, is 0. In truth it refuses a
# third of the unprivileged people who repay, and none of the privileged. An
# auditor has only the first row, and would see that same row if the records
# were right and the groups really differed. The
# [COMPAS data](../../book/data/compas.md) leaves us in just that position.

# %%
compas = fairnb.load("compas")
observed = fairnb.rates(
    compas.y, compas.y, group=compas.group, n_boot=2000, random_state=0
)
observed[["n", "base_rate", "base_rate_low", "base_rate_high"]].round(3)

# %%
black, white = (
    observed.loc[compas.unprivileged],
    observed.loc[compas.privileged],
)
say(
    f"""Of Black defendants ("African-American" in the data)
    {black.base_rate:.0%} were not rearrested, against {white.base_rate:.0%} of
    white ("Caucasian") ones. The groups may have behaved alike, and been
    policed differently: it would be enough that about
    {1 - black.base_rate / white.base_rate:.0%} of the Black defendants who
    would otherwise have had no new arrest were arrested.""",
    check={"the rates differ": black.base_rate_high < white.base_rate_low},
)

# %% [markdown]
# Or they may have behaved differently. Both stories, and every mixture of
# them, give this table.
#
# ### When cost stood in for illness
#
# It takes a second measure to expose a label.
# [Obermeyer et al. (2019)](../../book/references.md) had one, for a commercial
# score that picked US patients for extra care. The score never saw race. Its
# label was next year's medical cost, and at any score Black and white patients
# went on to cost about the same: it was calibrated.
#
# But medical records showed that Black patients at the cutoff had 4.8 chronic
# conditions on average, and white patients 3.8. Less was spent on Black
# patients who were just as ill, so the score took them for healthier. Closing
# that gap would have raised their share of those picked from 17.7% to 46.5%.
# (We lack the records, and only quote these numbers.) The bills were accurate.
# The fault was in choosing them as the label.
#
# ## A lender with nothing wrong
#
# In a simulation we know the truth. Each applicant has two features, income
# and savings, in standard deviations from the average. The groups have the
# same distribution of both, and are equally likely to repay. They differ in
# one harmless way: repayment depends mostly on income in the privileged group,
# and mostly on savings in the other.

# %%
FEATURES = ["income", "savings"]
Table = pd.DataFrame


def features(rows: Table) -> np.ndarray:
    return np.column_stack([rows[name].to_numpy() for name in FEATURES])


def repays(rows: Table) -> np.ndarray:
    X, privileged = features(rows), rows["S"].to_numpy() == 1
    chance = expit(np.where(privileged, X @ [2.0, 0.5], X @ [0.5, 2.0]))
    return (rows["luck"].to_numpy() < chance).astype(int)


# %%
def draw(rng: Generator) -> Table:
    income, savings = rng.normal(size=(people, 2)).T
    S, luck = (rng.random(people) > minority).astype(int), rng.random(people)
    rows = {"income": income, "savings": savings, "S": S, "luck": luck}
    truth = repays(Table(rows))
    return Table(rows | {"truth": truth, "y": truth})


# %% [markdown]
# The column `truth` says who repays in this just world, and no bias will
# touch it. (`luck` is the random draw that turns a chance into an outcome.)
# The lender sees only `S`, the features and the label `y`. It fits a logistic
# regression for each group, and approves a score above 0.5. This is our
# *control*.

# %%
Scorer = Callable[[Table], np.ndarray]


def one_model(train: Table) -> Scorer:
    both = train["y"].nunique() == 2
    stop_unless(both, "A group has only one outcome. Weaken the faults.")
    model = Logistic().fit(features(train), train["y"])
    (weights,), intercept = model.coef_, model.intercept_
    return lambda rows: expit(features(rows) @ weights + intercept)


def model_per_group(train: Table) -> Scorer:
    score0, score1 = (one_model(train[train["S"] == s]) for s in (0, 1))
    return lambda rows: np.where(rows["S"] == 1, score1(rows), score0(rows))


# %% [markdown]
# There are four places to plant a fault: in everyone's data, in the choice of
# training rows, in the model, and in the *benchmark*, the test rows on which
# the lender audits itself.


# %%
def unchanged(rows: Table, rng: Generator) -> Table:
    return rows


@dataclass
class Lender:
    data: Callable = unchanged
    training: Callable = unchanged
    model: Callable = model_per_group
    benchmark: Callable = unchanged


lenders = {"control": Lender()}

# %% [markdown]
# ## Six faults
#
# **Historical bias** is in the world itself. Past exclusion has left the
# unprivileged group with less income and less savings, so its members really
# do default more often. Every record is correct, and better data collection
# would change nothing.


# %%
def held_back(rows: Table, rng: Generator) -> Table:
    lost = setback * (rows["S"] == 0)
    poorer = rows.assign(**{name: rows[name] - lost for name in FEATURES})
    return poorer.assign(y=repays(poorer))


lenders["historical"] = Lender(data=held_back)

# %% [markdown]
# **Representation bias** is in who was sampled. The lender has had few
# unprivileged customers, so it has few to learn from.


# %%
def few_customers(rows: Table, rng: Generator) -> Table:
    return rows.drop(rows.index[rows["S"] == 0][sampled:])


lenders["representation"] = Lender(training=few_customers)

# %% [markdown]
# **Measurement bias** is in the features. The lender reads them from bank
# statements, which give a poor picture of people who deal in cash. Our errors
# are as often too high as too low.


# %%
def badly_measured(rows: Table, rng: Generator) -> Table:
    error = rng.normal(0, noise, (len(rows), 2))
    error[rows["S"] == 1] = 0
    return rows.assign(**(rows[FEATURES] + error))


lenders["measurement"] = Lender(data=badly_measured)

# %% [markdown]
# **Label bias** is in the outcome. A late payment is forgiven in one group
# and written down as a default in the other. The benchmark comes from the
# same records as the training rows, so it has the same fault.


# %%
def harshly_judged(rows: Table, rng: Generator) -> Table:
    wronged = (rows["S"] == 0) & (rng.random(len(rows)) < mislabeled)
    return rows.assign(y=rows["y"].mask(wronged, 0))


lenders["label"] = Lender(data=harshly_judged)

# %% [markdown]
# **Aggregation bias** is in the model. The data is perfect, but one formula
# has to serve two groups for whom the features mean different things, and the
# larger group pulls it their way.

# %%
lenders["aggregation"] = Lender(model=one_model)

# %% [markdown]
# **Evaluation bias** is in the benchmark. Unprivileged applicants get into it
# only if their case is simple, with income and savings both above average or
# both below. This changes no decision, only what the lender believes. So we
# plant it twice: alone, and on top of aggregation bias, where there is
# something to hide.


# %%
def simple_cases(rows: Table, rng: Generator) -> Table:
    return rows[(rows["S"] == 1) | (rows["income"] * rows["savings"] > 0)]


lenders["evaluation"] = Lender(benchmark=simple_cases)
BOTH = "aggregation + evaluation"
lenders[BOTH] = Lender(model=one_model, benchmark=simple_cases)

# %% [markdown]
# ## The audit, and the truth
#
# The lender's audit takes seven gaps on its benchmark, each unprivileged
# minus privileged. Six compare a rate: the base rate of the labels, the
# approval rate (SPD), the approval rate among those recorded as repaying
# (EOD) and among those recorded as defaulting (FPR), the share of approved
# people who repay (PPD), and accuracy. The seventh compares the mean
# *residual*: by how much a group's repayment rate exceeds its mean score.
# [Calibrated](group_fairness.ipynb) scores have a mean residual of zero, but
# so can scores that are far from calibrated.

# %%
GAPS = {
    "base_rate": "base rate",
    "selection_rate": "SPD",
    "tpr": "EOD",
    "fpr": "FPR",
    "ppv": "PPD",
    "acc": "accuracy",
    "residual": "residual",
}


def audit(rows: Table, score: np.ndarray) -> dict[str, float]:
    y, S = rows["y"].to_numpy(), rows["S"].to_numpy()
    rates = fairnb.rates(y, score > 0.5, group=S).to_dict()
    rates["residual"] = np.bincount(S, y - score) / np.bincount(S)
    return {name: rates[of][0] - rates[of][1] for of, name in GAPS.items()}


# %% [markdown]
# We can also see what the lender cannot. In a fresh population, we count the
# people who are refused although they *would repay in the just world*. This
# is not the lender's FNR, which goes by its labels: under historical bias,
# many of these people really do default. Each run thus draws three sets of
# people: the training rows, the benchmark and that population.


# %%
def simulate(lender: Lender, drawn: list[Table], rng: Generator) -> dict:
    train, benchmark, everyone = (lender.data(rows, rng) for rows in drawn)
    score = lender.model(lender.training(train, rng))
    benchmark = lender.benchmark(benchmark, rng)
    S, would_repay = everyone["S"].to_numpy(), everyone["truth"].to_numpy()
    refused = would_repay * (score(everyone) <= 0.5)
    share = np.bincount(S, refused) / np.bincount(S, would_repay)
    return {
        **audit(benchmark, score(benchmark)),
        "unprivileged": share[0],
        "privileged": share[1],
    }


# %% [markdown]
# Every lender meets the same people on a given seed, so any difference between
# two lenders is due to their faults. All results are in percentage points.


# %%
def repeat(lenders: dict[str, Lender], seeds: range) -> Table:
    runs = {}
    for seed in seeds:
        rng = np.random.default_rng(seed)
        drawn = [draw(rng) for _ in range(3)]
        for name, lender in lenders.items():
            runs[name, seed] = simulate(lender, drawn, rng)
    return 100 * pd.DataFrame(runs).T.rename_axis(["lender", "seed"])


# %%
results = repeat(lenders, range(seeds))

# %% tags=["hide-input"]
figure = sns.catplot(
    results.reset_index().melt("lender", ["unprivileged", "privileged"]),
    x="value",
    y="lender",
    hue="variable",
    kind="point",
    errorbar=("pi", 95),
    dodge=0.3,
    linestyle="none",
    linewidth=1.5,
    palette=plots.COLORS,
    height=3.8,
)
label = "Refused, % of those who would repay in the just world"
figure.set_axis_labels(f"{label}\n(mean, and 95% of runs)", "")
plots.show(
    figure.set(xlim=(0, None)),
    alt="""Of those who would repay in the just world, the share whom each
    lender refuses, by group. The control treats the groups alike. Historical,
    label, measurement and aggregation bias raise the unprivileged share.
    Representation bias makes it vary widely, and evaluation bias changes
    nothing.""",
    name="six-faults",
)

# %% [markdown]
# Even the control refuses some who would repay, and as many in each group,
# because no model can foresee luck. A fault's *harm* is how much it raises
# that share in the unprivileged group, compared with the control on the same
# seed. Here it is in points, with the margin of its 95% interval.

# %%
refused = results["unprivileged"].unstack("lender")[list(lenders)]
harm = refused.sub(refused["control"], axis=0)
margin = stats.t.ppf(0.975, seeds - 1) * harm.sem()
pd.DataFrame({"harm": harm.mean(), "±": margin}).round(1)

# %%
HARMFUL = ["historical", "label", "measurement", "aggregation"]
mean = results.groupby("lender").mean()
control, spread = mean.loc["control"], refused.std()
lead = control.unprivileged - control.privileged
low, high = refused.representation.quantile([0.025, 0.975])
say(
    f"""Historical, measurement, label and aggregation bias do harm in every
    one of {seeds} runs, each with about {minority * people:,.0f} unprivileged
    people among {people:,} at every stage. Representation bias is a gamble: in
    95% of runs, a model fitted to {sampled} people refuses from {low:.0f}% to
    {high:.0f}% of the unprivileged repayers.""",
    check={
        "the control is even": abs(lead) < 1,
        "four faults do harm in every run": harm[HARMFUL] > 0,
        "few rows are a gamble": spread.representation > 3 * spread.control,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "six-faults",
    f"""In this simulation, false records of default take wrong refusals from
    {control.unprivileged:.0f}% of a group to
    **{mean.unprivileged.label:.0f}%**.""",
    figure.ax,
    alt="""The share of would-be repayers whom each lender refuses, by group.
    Historical, label, measurement and aggregation bias raise the unprivileged
    share.""",
    xlabel="Repayers refused, %",
)

# %% [markdown]
# Do not read the harms as a ranking, since we chose each fault's strength.
# Here is what the lender's own audit shows, as the mean and standard deviation
# over the runs.

# %%
gaps = results[list(GAPS.values())]
summarize(gaps, digits=0)

# %% [markdown]
# Compare the last row with aggregation alone. The model is the same, and so is
# every decision. On a fair benchmark it is less accurate for the unprivileged
# group. On the simple cases it looks *more* accurate for them. A lender who
# trusted that benchmark would worry about the wrong group.

# %%
guard(
    {
        "the decisions are the same": refused[BOTH] == refused.aggregation,
        "it is less accurate": gaps.accuracy.aggregation.quantile(0.975) < 0,
        "it looks more accurate": gaps.accuracy[BOTH].quantile(0.025) > 0,
    }
)

# %% [markdown]
# ## Three biases that come after the audit
#
# These arise in use, and leave no trace in a table of labels and predictions.
#
# **Deployment bias** is using a model for a job that it was not built for, as
# when a loan score screens tenants. Compare its stated purpose with its use.
#
# **Interpretation bias** is reading into a score what it does not say: an
# officer takes "high risk" to mean "will default", when most such people
# repay. Audit the officers' final decisions too.
#
# **Automation bias** is deferring to the model because it is a model, so that
# human review passes every error through. Try the reviewers on cases where it
# is known to be wrong.
#
# ## Which metric notices which bias?
#
# No gap is exactly zero, even for the control. So we run the control again on
# fresh seeds, and call the middle 95% of each gap's values normal. A metric
# *raises an alarm* when it falls outside that range, in either direction.

# %%
fresh = range(seeds, seeds + control_seeds)
normal = repeat({"control": Lender()}, fresh)[gaps.columns]

# %%
inside = (gaps >= normal.quantile(0.025)) & (gaps <= normal.quantile(0.975))
alarms = 100 * (~inside).groupby("lender", sort=False).mean()

# %% tags=["hide-input"]
figure, ((ax,),) = plots.grid(height=3.4)
sns.heatmap(alarms, annot=True, fmt=".0f", cmap="Purples", cbar=False, ax=ax)
ax.set(title="Runs in which each gap raises an alarm (%)", ylabel="")
plots.show(
    ax,
    alt="""How often each of seven gaps raises an alarm for each lender. The
    control has few alarms. Accuracy has the most, and the residual the fewest.
    Historical and label bias set off the same six gaps.""",
)

# %%
say(
    f"""Each entry is good to within about {100 / seeds**0.5:.0f} points (two
    standard errors at worst), leaving aside the error in the normal range, so
    the control's row should be near 5.""",
    check={"the control seldom has an alarm": alarms.loc["control"] < 15},
)

# %% [markdown]
# Say that a metric *notices* a fault if it raises an alarm in at least 80% of
# runs.
#
# - **SPD can miss real harm.** It misses aggregation bias, which here approves
#   both groups equally often but picks the wrong people. In most runs it
#   misses measurement bias too.
# - **The accuracy gap notices the most:** at these strengths, every fault but
#   representation bias. But it does not say who is harmed. Under historical
#   bias the model is *more* accurate for the group held back.
# - **The mean residual misses historical, measurement and label bias.** A
#   logistic regression fitted to one group agrees on average with that group's
#   labels, whether or not the labels, the features or the world are fair. It
#   misses aggregation bias too, for a reason that we test below.
# - **An alarm does not name its cause.** Historical and label bias both set
#   off the base rate, SPD and EOD, all in the same direction. In one the
#   records are true and in the other they are false, and the remedies have
#   nothing in common.
# - **Representation bias has no steady sign.** SPD often raises an alarm, now
#   for one group and now for the other. Counting each group's training rows
#   would find the fault every time.
# - **An alarm need not mean harm.** Evaluation bias alone changes no decision,
#   yet the accuracy gap notices it.
#
# A metric can tell you to look. What is wrong, you learn by asking how the
# rows, the features and the labels came to be.

# %%
notices = alarms >= 80
missed = list(alarms.index[~notices.accuracy])
alike = ["historical", "label"], ["base rate", "SPD", "EOD"]
favored = (gaps.SPD.representation > 0).mean()
guard(
    {
        "SPD misses aggregation bias": alarms.SPD.aggregation < 15,
        "both groups are approved as often": abs(mean.SPD.aggregation) < 1,
        "SPD mostly misses measurement bias": alarms.SPD.measurement < 50,
        "accuracy notices the most": notices.sum().idxmax() == "accuracy",
        "it misses one fault": missed == ["control", "representation"],
        "it favors those held back": mean.accuracy.historical > 0,
        "the residual misses four faults": alarms.residual[HARMFUL] < 15,
        "two faults set off the same alarms": notices.loc[alike],
        "those point the same way": mean.loc[alike] < 0,
        "few rows often set off SPD": alarms.SPD.representation > 50,
        "they favor either group": 0.25 < favored < 0.75,
        "evaluation bias does no harm": harm.evaluation == 0,
    }
)

# %% [markdown]
# ### The same faults at another lender
#
# Two of those results lean on how we built the lender. Label bias met a model
# for each group, where many lenders have one model that never sees the group.
# And aggregation bias met features that average zero, which puts both groups'
# repayment rates and mean scores at one half. We change each in turn. In the
# second, everyone has more income and less savings.


# %%
def off_center(rows: Table, rng: Generator) -> Table:
    moved = rows.assign(**(rows[FEATURES] + [0.5, -0.5]))
    return moved.assign(y=repays(moved))


# %%
others = {
    "label, one model": Lender(data=harshly_judged, model=one_model),
    "aggregation, off center": Lender(data=off_center, model=one_model),
}
elsewhere = repeat(others, range(seeds))[["SPD", "residual"]]
summarize(elsewhere, digits=0)

# %% [markdown]
# Under label bias the two metrics trade places. One model cannot single out
# the group with the false defaults, so SPD closes and the gap in residuals
# opens. Off center, aggregation bias opens that gap too: it had passed only by
# symmetry. Which metric notices a fault depends on the model and the
# population as well as on the fault.

# %%
lowest_normal = normal.residual.quantile(0.025)
guard(
    {
        "SPD closes": abs(elsewhere.SPD["label, one model"].mean()) < 2,
        "the residuals part": elsewhere.residual < lowest_normal,
    }
)

# %% [markdown]
# ## What this does not show
#
# The alarms belong to this simulation. Each bias has many forms and we
# planted one, at one strength; with a larger benchmark, weaker faults would
# raise alarms too. The residual compares only means, and a full
# calibration curve can see more. Real faults come several at once, with no
# control to say what is normal and no record of the people who were refused.
# Calling historical bias a *harm* is a moral judgment, which
# [the next chapter](should_a_model_decide.ipynb) examines.
# [A later one](../beyond/biased_labels.ipynb) asks how much of a gap must be
# label bias before a remedy pays.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: A steady error
#
# Our measurement errors ran both ways. Write a fault that instead understates
# every unprivileged income by one standard deviation, with no noise. People
# repay as before. Predict under which model it does more harm, and then try
# both with `repeat(..., range(10))`. What does that say about
# [hiding the group](individual_fairness.ipynb)?


# %% tags=["starter"]
def understated(rows: Table, rng: Generator) -> Table:
    return ...  # a changed copy of `rows`


more_harm_under = ...  # "one_model" or "model_per_group"

# %% tags=["check"]
with Check("Now run both lenders, and see how large the harm is.") as check:
    sample = draw(np.random.default_rng(0))
    handed = sample.copy()
    seen = understated(handed, np.random.default_rng(0))
    check.answered(seen, more_harm_under)
    check.that(handed.equals(sample), "Lenders share `rows`. Change a copy.")
    check.that(seen.shape == sample.shape, "Return every row and column.")
    before, after = (t.set_index("luck").sort_index() for t in (sample, seen))
    check.that(
        after["y"] == before["y"],
        "Some people now default who used to repay. That is historical bias. "
        "Here only the lender's reading of their income is wrong.",
    )
    check.close(
        before[FEATURES] - after[FEATURES],
        np.outer(before["S"] == 0, [1, 0]),
        "Lower the income alone, by 1, and only where `S` is 0.",
        within=0.2,  # A sample's standard deviation is not exactly 1.
    )
    models = {"one_model": one_model, "model_per_group": model_per_group}
    tried = {k: Lender(data=understated, model=m) for k, m in models.items()}
    refusals = repeat(tried, range(2))["unprivileged"].groupby("lender").mean()
    check.predicted(more_harm_under, models, refusals.idxmax(), "more harm")


# %% tags=["solution"]
def understated(rows: Table, rng: Generator) -> Table:
    return rows.assign(income=rows["income"] - (rows["S"] == 0))


more_harm_under = "one_model"

# %% tags=["solution"]
steady = {
    "control": Lender(data=understated),
    "aggregation": Lender(data=understated, model=one_model),
}
with_error = repeat(steady, range(min(seeds, 10)))["unprivileged"]
added = (with_error - results["unprivileged"]).dropna().unstack("lender")

# %% tags=["solution"]
say(
    f"""Against each lender without the error, the share of unprivileged
    repayers who are refused moves by {added.control.mean():z.1f} points with a
    model for each group, and rises by {added.aggregation.mean():.0f} with one
    model (± {added.aggregation.std():.0f} between runs).""",
    check={
        "a model for each group is unharmed": added.control.abs() < 0.5,
        "one model does harm in every run": added.aggregation > 5,
    },
)

# %% [markdown] tags=["solution"]
# A group's own model learns that its incomes read low, and its intercept makes
# up for it. A lender who may not see the group cannot correct a measurement
# that is wrong for that group.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Balance the training rows
#
# The lender with one model hears that the larger group pulls it their way. So
# it drops privileged training rows until the groups are the same size. Write
# that step and run the lender. Explain what happens to its gaps, and to the
# repayers in *each* group. Is the fault cured?


# %% tags=["starter"]
def balanced(rows: Table, rng: Generator) -> Table:
    return ...  # the rows to keep


# %% tags=["check"]
with Check("Run `Lender(training=balanced, model=one_model)`.") as check:
    sample = draw(np.random.default_rng(0))
    kept = balanced(sample.copy(), np.random.default_rng(0))
    check.answered(kept)
    kept = check.rows(kept, sample)
    fewer, sizes = np.bincount(sample["S"]).min(), kept["S"].value_counts()
    check.that(
        len(sizes) == 2 and sizes.min() >= fewer,
        "Keep every row of the smaller group, and as many of the larger.",
    )
    check.that(
        sizes == fewer,
        "A group is still too large. Count the rows that you *keep*.",
    )
    check.that(
        kept["luck"].is_unique
        and abs(kept["y"].mean() - sample["y"].mean()) < 1.5 / np.sqrt(fewer),
        "Keep each row at most once, and do not choose by who repaid.",
    )


# %% tags=["solution"]
def balanced(rows: Table, rng: Generator) -> Table:
    return rows.groupby("S").head(rows["S"].value_counts().min())


# %% tags=["solution"]
even_lender = {"balanced": Lender(training=balanced, model=one_model)}
even, lopsided = repeat(even_lender, range(20)).mean(), mean.loc["aggregation"]

# %% tags=["solution"]
say(
    f"""Over 20 runs, all seven gaps average within
    {even[gaps.columns].abs().max():.1f} points of zero. But the lender refuses
    {even.unprivileged:.0f}% of unprivileged repayers, down from
    {lopsided.unprivileged:.0f}%, and {even.privileged:.0f}% of privileged
    ones, up from {lopsided.privileged:.0f}%, where the control refused
    {control.unprivileged:.0f}%.""",
    check={
        "the gaps vanish": even[gaps.columns].abs() < 2,
        "the unprivileged gain": even.unprivileged < lopsided.unprivileged,
        "the privileged lose": even.privileged > lopsided.privileged,
        "the harm remains": even.unprivileged > control.unprivileged + 2,
    },
)

# %% [markdown] tags=["solution"]
# One formula still fits neither group, and now fails them equally. An audit of
# gaps cannot see a fault that everyone shares.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Two hundred files
#
# A lender's audit shows gaps in the base rate, SPD and EOD. The cause could be
# historical bias or label bias. You may pay to learn what really happened to
# 200 of its loans. Argue for which 200, and say what you would advise after
# each possible result.

# %% [markdown] tags=["solution"]
# Label bias of this chapter's kind hides among the recorded defaults, so files
# from anywhere else are mostly wasted. Draw 100 defaults at random from each
# group, and count those who in fact repaid. The privileged hundred are needed
# too: errors that are equally common in both groups would not explain a gap.
#
# If the unprivileged group's defaults are wrong far more often, correct the
# labels and train again. If not, the records are probably true, and better
# bookkeeping will help nobody. Whether to lend differently is then a question
# of what the lender owes. A good answer also says what its sample would miss:
# ours cannot find privileged defaults that were written down as repayments.

# %% [markdown]
# # Who is in the data?
#
# A model can only learn what was written down. So before any model: how many
# people are in each group, and how often did each have the favorable outcome?

# %% [markdown] tags=["paper"]
# This part of the book asks what fairness costs. A judge wants to know whether
# a defendant will be arrested again. A law school wants to know whether a
# student will pass the bar exam. If a model answers for them, must it become
# less accurate in order to treat two groups alike?
#
# [Langenberg, Ma, Ermakova and Fabian (2023)](../../book/references.md), "the
# paper" in this part and "paper 1" in later ones, say that it need not, and
# that the two aims may even help each other. The chapters of this part rerun
# their experiments in order. This one covers Sections 6.1 and 6.2, which
# describe the data. For a course, three chapters carry the argument:
# [baselines](baselines.ipynb), [reweighing](reweighing.ipynb) and
# [what survives](conclusions.ipynb).
#
# [COMPAS](../../book/data/compas.md) holds the defendants of
# [our first audit](../foundations/first_audit.ipynb). We now set the vendor's
# score aside, and predict rearrest ourselves. [LAW](../../book/data/law.md)
# follows students who began law school in 1991. A model *approves* someone
# when it predicts the good outcome, and the *gap* is the difference between
# two groups' approval rates.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - say who is in each data set, and what its label records;
# - work out from the base rates alone what parity must cost a perfect model;
# - tell when a high accuracy, or one fold's rate, means little.
#
# Allow 10 minutes to read, and 25 for the exercises.

# %% tags=["parameters"]
datasets = ["compas", "law"]
folds = 10
seeds = 10

# %% tags=["hide-input"]
from textwrap import fill

import pandas as pd
import seaborn as sns

import fairnb
from fairnb import claims, findings, plots
from fairnb.datasets import Dataset, load_all, read_bundled, read_law_file
from fairnb.exercises import Check
from fairnb.experiments import Estimate, Fold, Rows, kfold, run
from fairnb.prose import introduce, say

# %%
studies = load_all(datasets)
introduce(studies)

# %% [markdown]
# ## From a file to a table
#
# Every data set is brought into one shape. The label $y$ is 1 for the outcome
# that a person would want. The group $S$ is 1 for the *privileged* group, the
# one that the other is compared with. Here is each step, with the rows that
# remain after it.

# %%
steps = {d.title: pd.DataFrame(d.steps).set_index("action") for d in studies}
pd.concat(steps).rename_axis([None, None])

# %% [markdown]
# These are the columns that the models will see. The group is among them, so
# the models are free to use it directly.

# %%
for data in studies:
    print(f"{data.title}, {data.X.shape[1]} columns:")
    print(fill(", ".join(data.X), initial_indent="  ", subsequent_indent="  "))

# %% [markdown] tags=["paper"]
# The paper's models see the group too. In COMPAS, the counts are of earlier
# offenses, as a juvenile and in all. In LAW, `lsat` and `ugpa` are the
# entrance test and college grades, `index6040` blends the two, and `zfygpa`
# and `zgpa` are first-year and overall law school grades.

# %% [markdown]
# One step is missing on purpose. The features still have to be scaled, but a
# scale computed now would let test rows influence training. Each model does
# it later, from its own training rows.

# %% [markdown]
# ## Do the groups differ before any model sees them?
#
# A group's *base rate* is the share of its members who had the favorable
# outcome. Passing the label to `fairnb.rates` as if it were also the decision
# gives each base rate with a 95% interval.


# %%
def base_rates(data: Dataset) -> pd.DataFrame:
    table = fairnb.rates(
        data.y, data.y, group=data.group, n_boot=2000, random_state=0
    )
    return table[["n", "base_rate", "base_rate_low", "base_rate_high"]]


rates = pd.concat({data.title: base_rates(data) for data in studies})
rates.round(3)

# %% [markdown] tags=["paper"]
# The paper's Figure 2 draws these shares as pies. Bars show the sizes of the
# groups as well.

# %% tags=["hide-input"]
people = pd.DataFrame(
    {
        "data": data.title,
        "who": f"{getattr(data, side)},\n{data.outcomes[y]}",
        "side": side,
        "People": data.cell_sizes().loc[getattr(data, side), y],
    }
    for data in studies
    for side in ("unprivileged", "privileged")
    for y in (1, 0)
)
grid = sns.catplot(
    people,
    x="People",
    y="who",
    hue="side",
    col="data",
    kind="bar",
    palette=plots.COLORS,
    saturation=1,
    legend=False,
    sharex=False,
    sharey=False,
    height=2.9,
    aspect=2.6,
)
for ax in grid.set(ylabel="").axes.flat:
    ax.margins(x=0.5)
    for bars in ax.containers:
        total = bars.datavalues.sum()
        labels = [f"{n:,.0f} ({n / total:.0%})" for n in bars.datavalues]
        ax.bar_label(bars, labels, padding=3, fontsize=8)
plots.show(
    grid,
    alt="""Bars for each data set count the people in each group who had the
    favorable and the unfavorable outcome. The table above gives the rates.""",
)

# %% [markdown]
# ## How many people does one fold hold?
#
# The experiments use *cross-validation*: they split the rows into equal parts,
# or *folds*, and test on each in turn after training on the rest. A rate is
# only as steady as the number of people under it, so it pays to know the
# smallest combination of group and outcome in a test fold.
#
# Every experiment uses the pattern below. `kfold` makes *stratified* folds,
# each with the same share of favorable labels, and shuffles the rows anew for
# each seed. `run` calls a function on each `Fold`, which has `train` and
# `test` rows, and collects whatever it yields into one table.


# %%
def smallest_cell(fold: Fold) -> Rows:
    yield {"people": pd.crosstab(fold.test.group, fold.test.y).min(axis=None)}


cells = run(smallest_cell, studies, kfold(folds, seeds))
cells.groupby("data", sort=False)["people"].agg(["min", "median", "max"])

# %%
say(
    f"""In the smallest of these, one decision moves a rate by
    {100 / max(cells["people"].min(), 1):.0f} percentage points."""
)

# %% [markdown]
# That is why no result here rests on one fold.
#
# ## What a perfect model would do
#
# Imagine a model that predicts every label correctly. Its approvals are the
# favorable outcomes themselves, so its gap is the gap in base rates.


# %% tags=["answer"]
def perfect_model(data: Dataset) -> list[str]:
    scores = fairnb.evaluate(
        data.y,
        data.y,
        group=data.group,
        privileged=data.privileged,
        n_boot=2000,
        random_state=0,
    )
    gap = Estimate(*scores[["spd", "spd_low", "spd_high"]].iloc[0])
    shares = " and ".join(
        f"{share:.1%} of {findings.quoted(group)}"
        for group, share in rates.loc[data.title, "base_rate"].items()
    )
    return [
        f"Of {len(data):,} people, {shares} had the favorable outcome. A "
        "model that got everyone right would therefore approve "
        f"{findings.groups_apart(gap, data)}."
    ]


findings.answer(studies, perfect_model)

# %% [markdown]
# ## Parity requires errors, and accuracy can be empty
#
# Two things follow from these rates, and the rest of this part keeps meeting
# them. First, even a perfect model has a gap. Equal approval rates therefore
# *require* some errors, as long as these labels define what an error is.

# %%
compas, law = claims.papers_data("p1", studies)
unfavorable = 1 - rates["base_rate"]
black, white = unfavorable[compas.title][["African-American", "Caucasian"]]
others_failing, white_failing = unfavorable[law.title][["Non-White", "White"]]

# %%
say(
    f"""Second, {law.y.mean():.1%} of the students in {law.title} passed, so
    saying "pass" to everyone is right that often.""",
    check={
        "COMPAS's base rates differ": black > white,
        "LAW's base rates differ": others_failing > white_failing,
        "most students pass": law.y.mean() > 0.85,
    },
)

# %% [markdown]
# That rule also treats the groups identically. On this data, high accuracy
# together with a small gap can mean that the model does next to nothing.
#
# ## What the labels measure
#
# **COMPAS records arrests.** An arrest takes an action by the police as well
# as a person to arrest, and nothing in the file separates the two. The file
# also has a fault, found by [Barenstein (2019)](../../book/references.md). Its
# records end in April 2016, so only people screened (given a risk score) by
# April 2014 could be followed for two years. See who was kept after that.

# %%
everyone = read_bundled("compas")
late = everyone["compas_screening_date"] > "2014-04-01"
screened = late.map({False: "by April 1, 2014", True: "later"})
rearrest = everyone.groupby(screened.rename("screened"))["two_year_recid"]
rearrest.agg(people="size", rearrested="mean").round(3)

# %%
in_time, later = rearrest.mean()
say(
    f"""Everyone screened later was rearrested, which lifts the file's rate
    from {in_time:.1%} to {everyone["two_year_recid"].mean():.1%}.""",
    check={"everyone screened later was rearrested": later == 1},
)

# %% [markdown]
# Those who were not rearrested had simply been left out. We keep these rows,
# as the paper does. We also skip ProPublica's own filter, which drops anyone
# not screened within 30 days of arrest: the paper mentions no such step.
# [The page on COMPAS](../../book/data/compas.md) lists its other faults.
#
# **LAW records an exam result**, among people who were admitted to law school
# and stayed until the exam. The paper describes the label as passing on the
# first try. Its file has a separate column for the first try, `bar1`, so with
# that edition at hand we can look.

# %%
passed_later = None
if not law.stand_in:
    passed = read_law_file().dropna().query("pass_bar == 1")
    passed_later = (passed["bar1"] == "F").sum()
    print(f"{passed_later:,} of {len(passed):,} who passed had failed before.")

# %% [markdown]
# The label in the paper's file is the *eventual* pass, so it also reflects who
# was able to sit the exam again. The bundled edition, which Foundations used,
# records the first try, and its pass rates are lower.
# [The page on LAW](../../book/data/law.md) has more.
#
# ## Published against reproduced
#
# Nothing here is random, so each statement is checked directly against the
# table. [How verdicts are reached](../../book/verdicts.md) explains the
# columns.

# %% tags=["hide-input"]
sizes = law.group.value_counts()
counts = [
    ("rows", "LAW: rows", len(law)),
    ("white", "LAW: white students", sizes["White"]),
    ("non-white", "LAW: non-white students", sizes["Non-White"]),
]
of_compas = {"rearrested": black - max(0.5, white)}
of_law = {
    "failure-ratio": others_failing / white_failing,
    "who-fails": (law.group[law.y == 0] == "Non-White").mean(),
    "class-share": None if law.stand_in else 1 - law.y.mean(),
    "first-try": passed_later,
}
mix_up = {
    "the share of non-white students instead": sizes["Non-White"] / len(law)
}
claims.report(
    [
        claims.number(f"p1.data.law.{ending}", words, count, data=law)
        for ending, words, count in counts
    ],
    claims.findings("p1.words.data.compas", of_compas, data=compas),
    claims.findings(
        "p1.words.data.law", of_law, variants={"class-share": mix_up}, data=law
    ),
)

# %% [markdown]
# The row counts can be checked only on the paper's edition. There, following
# its steps leaves us short of its count, and we have not found out why. It may
# have used a slightly different extract of the same study. Keep this in mind
# wherever a LAW number differs in the third decimal.

# %% [markdown]
# ## What this does not show
#
# A difference in base rates says nothing about its cause. It may come from
# unequal chances, unequal treatment, or who entered the file at all. Every
# "accuracy" in the experiments is agreement with these labels, and inherits
# [whatever is wrong with them](../foundations/sources_of_bias.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: The cheapest way to parity
#
# A model predicts every COMPAS label correctly. You may close its gap by
# approving more Black defendants, or by refusing more white ones. Predict
# which takes fewer wrong decisions. Then work out both numbers from `rates`.

# %% tags=["starter"]
cheaper = ...  # "approve" or "refuse"
to_approve = ...  # a number of Black defendants
to_refuse = ...  # a number of white defendants

# %% tags=["check"]
with Check("Would you choose the cheaper way?") as check:
    check.answered(cheaper, to_approve, to_refuse)
    tally = compas.cell_sizes()
    heads = tally.sum(axis=1).to_numpy()
    behind, ahead = tally[1] / heads
    needed = (ahead - behind) * heads
    for side, yours in enumerate([to_approve, to_refuse]):
        check.close(
            yours,
            needed[side],
            "That leaves a gap. A rate is a share of one group, so how far "
            "does one reversed decision move it in each? Keep three decimals "
            "of each rate.",
            within=0.0015 * heads[side],
        )
    ways = ["approve", "refuse"]
    check.predicted(cheaper, ways, ways[needed.argmin()], "the cheaper way")

# %% tags=["solution"]
cheaper = "refuse"
group_size = rates.loc[compas.title, "n"]
to_approve = round((black - white) * group_size["African-American"])
to_refuse = round((black - white) * group_size["Caucasian"])

# %% tags=["solution"]
say(
    f"""It takes {to_approve} wrong approvals or {to_refuse} wrong refusals,
    which is {100 * to_approve / len(compas):.1f} or
    {100 * to_refuse / len(compas):.1f} points of accuracy.""",
    check={"refusing takes fewer errors": to_refuse < to_approve},
)

# %% [markdown] tags=["solution"]
# One decision moves a rate further in a smaller group, and here the privileged
# group is the smaller. So the most accurate way to parity helps no defendant
# at all. Accuracy counts the errors, and does not ask who bears them.
# [Who pays?](../beyond/who_pays.ipynb) does.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: What two groups hide
#
# Split COMPAS by the column `sex_Male` of `compas.X`, and compute the gap in
# base rates among women and among men. Explain why the overall gap is not
# halfway between the two.

# %% tags=["starter"]
gap_among_women = ...  # unprivileged minus privileged, as a share
gap_among_men = ...

# %% tags=["check"]
with Check("Now count the people behind each gap.") as check:
    check.answered(gap_among_women, gap_among_men)
    for male, yours in enumerate([gap_among_women, gap_among_men]):
        among = compas.y[compas.X["sex_Male"] == male]
        spd = -among.groupby(compas.X["race"]).mean().diff().iloc[-1]
        check.avoids(
            yours,
            -spd,
            "Check the sign. The base rate is the share *not* rearrested, "
            "and the privileged group's is the one subtracted.",
        )
        check.close(yours, spd, "Within one sex, compare the means of `y`.")

# %% tags=["solution"]
men = compas.X["sex_Male"] == 1
by_sex = compas.y.groupby([compas.group, men], observed=True).mean()
gaps = by_sex["African-American"] - by_sex["Caucasian"]
gap_among_women, gap_among_men = gaps
overall = white - black

# %% tags=["solution"]
say(
    f"""The gap is {100 * gap_among_women:.0f} points among the
    {(~men).sum():,} women and {100 * gap_among_men:.0f} among the
    {men.sum():,} men. Overall it is {100 * overall:.0f}, close to the men's,
    because they are {men.mean():.0%} of the file.""",
    check={
        "the women's gap is far smaller": overall < 3 * gap_among_women < 0,
        "the overall gap is near the men's": (
            abs(overall - gap_among_men) < 0.03
        ),
    },
)

# %% [markdown] tags=["solution"]
# A remedy sized for the overall gap could overshoot badly for women, and no
# table with two groups would show it.
# [A later chapter](../hidden_choices/intersections.ipynb) looks at such
# intersections.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Which pass?
#
# A law school wants a model to help decide admissions. It can train on passing
# the bar exam at the first try, or on passing eventually. Argue for one label.
# Then name the people about whom neither says anything.

# %% [markdown] tags=["solution"]
# One case: use the eventual pass. The school's aim is to train lawyers, and
# someone who passes at the second try is a lawyer. The first try also rewards
# whoever could pay for a preparation course and stop working to take it.
# Against this, sitting again takes money and time too, so some of those
# recorded as never passing could not afford to go on. Neither label measures
# ability alone.
#
# Both are missing for everyone who was refused admission or left before the
# exam. Those are the applicants most like the ones whom the model will refuse,
# and it can be neither trained nor tested on them. A good answer ties the
# label to the decision, and sees that the file was filtered by an earlier one.

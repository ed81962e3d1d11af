# %% [markdown]
# # Does it hold?
#
# A woman is refused by one debiased model and approved by another. Was that
# the choice of method, or would the *same* method have changed its mind on
# another day? The paper has no control for that. It does say, without showing
# the runs, that its finding survives a different band and a stronger bias
# that works through other features. We try all of these.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - set a difference between methods against the noise of retraining;
# - tell a finding that fails from a test that could not be made;
# - try a test on data where the answer is known to be yes, and to be no.
#
# Allow 20 minutes to read, and 30 for the exercises.

# %% tags=["parameters"]
seeds = 200

# %% tags=["hide-input"]
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import seaborn as sns

import fairnb
from fairnb import claims, plots
from fairnb.datasets import Dataset, planted_proxies
from fairnb.exercises import Check
from fairnb.experiments import Fold, Rows, run
from fairnb.experiments.commonality import (
    binary_features,
    compare_groups,
    index_of,
    lift_correlation,
    shares_significant,
)
from fairnb.experiments.two_methods import (
    MAIN,
    SETUPS,
    Bias,
    both_adversaries,
    each_split,
    matched_band,
    overwrite,
    run_setups,
    splits,
)
from fairnb.methods import approve
from fairnb.prose import introduce, say, stop_unless, summarize

stop_unless(seeds >= 1, "seeds must be at least 1.")

# %%
german, by_age = fairnb.load("german"), fairnb.load("german-age")
introduce([german, by_age])

# %% [markdown]
# **Our tests.** The choice of method matters beyond noise if, in nine runs out
# of ten, the two methods disagree on more people than the adversary disagrees
# with itself under another seed, even when they are matched to approve equally
# many of each sex. [The commonality effect](commonality.ipynb), that the women
# whom only the adversary approves are the more typical, is robust to a change
# if its test is still significant, in the published direction, in most runs:
# at every width of band, at a stronger bias, and with a causal bias. Where too
# few runs can be tested for that to be possible, we *cannot tell*.
#
# ## The missing control
#
# For each run of four of [our set-ups](credit_study.ipynb), we train the
# adversarial model again with only its seed changed. Reject option has nothing
# random in it, so we also retrain both on a resample of the training rows, as
# if the bank had had other customers. The same 300 people are judged each
# time, and we count those whose decision changes.

# %%
folds = each_split(german, seeds)
four = [MAIN, "SPD adversary", "mild bias", "mild bias, aif360's network"]


def resampled(fold: Fold) -> Fold:
    rows = np.random.default_rng([fold.seed, 2]).integers(700, size=700)
    return replace(fold, train=fold.train.take(rows))


def decisions(vary: Callable[[Fold], Fold]) -> pd.Series:
    """A table of people for each set-up and seed."""
    setups = {name: SETUPS[name] for name in four}
    runs = run_setups(lambda _, table: [{"table": table}], setups, folds, vary)
    return runs.set_index(["setup", "seed"])["table"]


first = decisions(lambda fold: fold)
reseeded = decisions(lambda fold: replace(fold, number=1))
retrained = decisions(resampled)


# %%
def disagreement(a: pd.Series, b: pd.Series) -> int:
    return int((a != b).sum())


def against_itself(setup: str, seed: int) -> Iterator[tuple]:
    people = first[setup, seed]
    new_seed, new_rows = reseeded[setup, seed], retrained[setup, seed]
    adversarial, band = people["adversarial"], people["reject option"]
    for pair, both in {
        "between the methods": (adversarial, band),
        "the same, matched": (adversarial, matched_band(people)),
        "adversarial, new seed": (adversarial, new_seed["adversarial"]),
        "adversarial, new rows": (adversarial, new_rows["adversarial"]),
        "reject option, new rows": (band, new_rows["reject option"]),
    }.items():
        yield setup, seed, pair, disagreement(*both)


control = pd.DataFrame(
    [row for key in first.index for row in against_itself(*key)],
    columns=["setup", "seed", "pair", "people"],
)

# %% tags=["hide-input"]
whose = 2 * ["published"] + 2 * ["adversarial"] + ["reject option"]
grid = sns.catplot(
    control,
    x="people",
    y="pair",
    hue="pair",
    col="setup",
    col_wrap=2,
    kind="point",
    estimator="median",
    errorbar=("pi", 95),
    palette=[plots.COLORS[name] for name in whose],
    height=2,
)
grid.set_axis_labels("People of 300 decided differently", "")
plots.show(
    grid,
    alt="""For four set-ups, how many people the two methods disagree on,
    beside how many each disagrees with itself on after a new seed or new
    training rows. Each has its median and the central 95% of runs.""",
)

# %% [markdown]
# Each point is a median, and each line the central 95% of runs. The black ones
# set one method against the other, and the colored ones a method against
# itself.

# %%
moved = control.pivot(index=["setup", "seed"], columns="pair", values="people")
typical = moved.groupby("setup").median()
matched, new_seed, new_rows = (
    typical["the same, matched"],
    typical["adversarial, new seed"],
    typical["adversarial, new rows"],
)

# %%
say(
    f"""**Between equally good models, the method matters more than the seed,
    but less than the sample.** Take the mild bias, where the two methods can
    be matched in accuracy and fairness. They then disagree on a median of
    {matched["mild bias"]:.0f} people. The adversarial model disagrees with
    *itself* on {new_seed["mild bias"]:.0f} when only its seed changes, and on
    {new_rows["mild bias"]:.0f} when its training rows are resampled.""",
    name="noise",
    check={
        "the method beats the seed": (matched > new_seed)["mild bias"],
        "the sample beats the method": (new_rows > matched)["mild bias"],
        "the main set-up is an exception": matched[MAIN] > new_rows[MAIN],
    },
)

# %% [markdown]
# The main set-up is the exception. Its adversary does so much damage that the
# matched methods disagree on more people than new rows change.
#
# ## Turning the dials
#
# From here on we follow two things at once: how many people the methods
# disagree on, and the paper's test of commonality, on all binary features. A
# run shows the *effect* if that test is significant in the published
# direction.


# %%
def observe(fold: Fold, people: pd.DataFrame) -> dict:
    index = index_of(fold, binary_features(fold))
    test = compare_groups(index, people)
    differ = people["adversarial"] != people["reject option"]
    return test | {
        "effect": test["p"] < 0.05 and test["t"] < 0,
        "disagree": 100 * differ.mean(),
        "correlation": lift_correlation(index, people),
    }


# %% [markdown]
# Each experiment runs with two adversaries. One is for predictive parity, the
# paper's criterion. The other is for statistical parity, and so pushes the
# same way as the band.
#
# The first dial is the width of the band. Reject option comes after training,
# so turning it takes no new model.


# %%
def each_margin(fold: Fold) -> Rows:
    aims = {"statistical parity": "SPD adversary", "predictive parity": MAIN}
    for aim, setup in aims.items():
        people = first[setup, fold.seed].copy()
        score, man = people["score"], people["privileged"]
        for margin in [0, 0.05, 0.1, 0.15, 0.2, 0.3]:
            people["reject option"] = approve(score, man, 0.5, margin)
            yield {"case": margin, "adversary": aim, **observe(fold, people)}


margins = run(each_margin, [german], splits(seeds))

# %% [markdown]
# The second is the strength of the bias: the chance that a woman's label is
# overwritten. That changes the training rows, so every model is trained anew.


# %%
def under(bias: Bias, folds: list[Fold], case: str | float) -> pd.DataFrame:
    setups = both_adversaries(bias)
    runs = run_setups(lambda f, people: [observe(f, people)], setups, folds)
    return runs.rename(columns={"setup": "adversary"}).assign(case=case)


as_worded = margins.query("case == 0.1").assign(case=0.6)  # run already
chances = pd.concat(
    [as_worded] + [under(overwrite(c), folds, c) for c in [0, 0.2, 0.4, 0.8]]
)

# %% tags=["hide-input"]
labels = ["Half the band's width", "Chance of overwriting a label"]
dials = pd.concat([margins, chances], keys=labels, names=["dial", "row"])
alike = dials.groupby(["dial", "case", "adversary"])
dials["effect"] = 100 * alike["effect"].transform("mean")
grid = sns.relplot(
    dials.reset_index().melt(alike.keys, ["disagree", "effect"]),
    x="case",
    y="value",
    style="adversary",
    row="variable",
    col="dial",
    kind="line",
    errorbar="sd",
    color=plots.COLORS["adversarial"],
    height=2.4,
    facet_kws={"sharex": "col", "sharey": "row"},
).set_titles("")
top, bottom = grid.axes
top[0].set(ylabel="Percent of people\ndecided differently", ylim=(0, None))
bottom[0].set(ylabel="Percent of runs with the\ncommonality effect")
for ax, label in zip(bottom, labels, strict=True):
    ax.axhline(50, color="black", linestyle=":")
    ax.annotate("needed", (0, 52), fontsize=9)
    ax.set(xlabel=label, ylim=(-3, 100))
plots.show(
    grid,
    alt="""Above, the share of people on whom the methods disagree. Below, the
    share of runs with a significant commonality effect. Both are shown against
    the band's width and the strength of the bias, for two adversaries.""",
)

# %% [markdown]
# Each line is an adversary, named by its aim, and shading is one standard
# deviation between runs. The disagreement is robust: it is there at every
# width, and grows with the bias. The commonality effect never reaches the
# dotted line, though at some settings too few runs can be tested for it to.


# %%
def average(runs: pd.DataFrame, column: str = "effect") -> pd.DataFrame:
    """A row for each case, and a column for each adversary."""
    return runs.pivot_table(column, "case", "adversary")


at_best = max(average(runs).max(axis=None) for runs in (margins, chances))

# %%
say(
    f"At the best setting of either dial, {at_best:.0%} of runs show it.",
    check={
        "they disagree at every width": average(margins, "disagree") > 5,
        "disagreement grows with the bias": (
            average(chances, "disagree").diff().dropna() > 0
        ),
        "the effect is never in most runs": at_best < 0.5,
    },
)

# %% [markdown]
# ## A bias with causes, and another group
#
# So far the bias has touched only the label. The paper also mentions a bias
# that works through causal links, without saying which. Here is ours. Six in
# ten women are held back: that gives them one fixed category of savings, of
# employment and of housing, and each of *them* then defaults with a chance of
# 0.8. Now sex really does have proxies.


# %%
def held_back(data: Dataset, rng: np.random.Generator) -> Dataset:
    hit = (data.group == "women") & (rng.random(len(data)) < 0.6)
    defaults = hit & (rng.random(len(data)) < 0.8)
    X = data.X.copy()
    codes = {"savings": "A61", "employment": "A72", "housing": "A151"}
    for feature, code in codes.items():
        X.loc[hit, data.features[feature]] = 0.0
        X.loc[hit, f"{feature}_{code}"] = 1.0
    return replace(data, X=X, y=data.y.mask(defaults, 0))


causal = under(held_back, folds, "causal bias")

# %% [markdown]
# And because this file's column for sex is unreliable, we repeat the study
# with age in its place: the bias as worded, against those aged 25 or under.
# The paper never tests age, so this is our question, and gets no verdict.

# %%
aged = under(overwrite(0.6), each_split(by_age, seeds), "by age")

# %% [markdown]
# In the table, the correlation is the last chapter's test that uses everyone.
# The last three columns are the paper's test: how often it could be made, and
# how often it was significant each way.


# %%
def overview(runs: pd.DataFrame) -> pd.DataFrame:
    runs = runs.set_index(["case", "adversary", "seed"])
    tests = runs.groupby(level=[0, 1]).apply(shares_significant)
    spread = summarize(runs[["disagree", "correlation"]], digits=2)
    spread.columns = ["% of people disagreed on", "correlation with index"]
    return spread.assign(**tests.map("{:.0%}".format))


overview(pd.concat([causal, aged]))

# %%
with_causes = average(causal).loc["causal bias"]
testable = causal.groupby("adversary")["p"].count()

# %%
say(
    f"""With the causal bias and the adversary for statistical parity, the
    paper's effect appears in {with_causes["statistical parity"]:.0%} of runs.
    With our adversary for predictive parity, the test can be made in
    {testable["predictive parity"]} of {seeds}.""",
    check={
        "proxies bring the effect": with_causes["statistical parity"] > 0.5,
        "one adversary lacks it": with_causes["predictive parity"] < 0.5,
        "the methods disagree by age": average(aged, "disagree") > 5,
        "most runs by age lack the effect": average(aged) < 0.5,
    },
)

# %% [markdown]
# So proxies make the difference. By age, the methods disagree as they do by
# sex, and most runs show no effect or cannot be tested.
#
# ## Can the test see the effect at all?
#
# A test that never fires proves nothing. So we return to the invented town of
# [this part's first chapter](when_to_intervene.ipynb), where the theory is
# true by design, with as many applicants as German Credit and with three times
# as many. As a control, a third town has the same traits in equal measure in
# both sexes. There, any "effect" is a false alarm.


# %%
def town(n: int, share: float, seed: int) -> Fold:
    everyone = planted_proxies(n, seed, share_among_men=share)
    train, test = np.split(np.arange(n), [7 * n // 10])
    return Fold(everyone.take(train), everyone.take(test), seed, number=0)


towns = pd.concat(
    under(overwrite(0), [town(n, share, s) for s in range(seeds)], name)
    for name, n, share in [
        ("proxies, 1,000", 1000, 0.25),
        ("proxies, 3,000", 3000, 0.25),
        ("no proxies, 1,000", 1000, 0.7),
    ]
)

# %%
overview(towns)

# %%
small, large = average(towns).loc[
    ["proxies, 1,000", "proxies, 3,000"], "statistical parity"
]
no_proxies = towns.loc[towns["case"] == "no proxies, 1,000", "p"].dropna()
false_alarms = (no_proxies < 0.05).mean()

# %%
say(
    f"""**The effect is real where its conditions hold.** In an invented
    population with strong proxies, and with an adversary for statistical
    parity, the paper's test finds it in {small:.0%} of runs with 1,000
    applicants and {large:.0%} with 3,000. On German Credit it finds it in
    {with_causes["statistical parity"]:.0%}, once we give the bias causal
    links, as the paper also did.

    But one significant run proves little. In a population with *no* proxies,
    the test fired, in one direction or the other, in {false_alarms:.0%} of the
    {len(no_proxies)} runs where it could be made. A trained model puts chance
    weights on its features, and the test mistakes those for a pattern.""",
    name="mechanism",
    check={
        "the test often finds a planted effect": 0.3 < small <= large,
        "it needs that adversary": average(towns)["predictive parity"] < 0.5,
        "false alarms are far above 5%": false_alarms > 0.15,
    },
)

# %% [markdown]
# ## Published against reproduced
#
# A finding is robust to a dial only if it survives the worst setting, so that
# is the one we judge. The paper's criterion decides the verdict, and the other
# adversary counts as a variant. The rule is also told how often the test could
# be made, since a setting that leaves nobody to test can never pass.


# %% tags=["hide-input"]
def at_worst(runs: pd.DataFrame, adversary: str) -> claims.ShareOfRuns:
    cases = runs[runs["adversary"] == adversary].groupby("case")
    lowest = cases[["p", "t"]].apply(shares_significant).min()
    return claims.ShareOfRuns(lowest["as published"], lowest["testable"])


excess = moved["the same, matched"] - moved["adversarial, new seed"]
others = {f"“{name}”": excess[name] for name in typical.index.drop(MAIN)}
changes = {
    "band": margins.query("case > 0"),
    "stronger": chances.query("case > 0.6"),
    "causal": causal,
}
values, variants = {"beyond-noise": excess[MAIN]}, {"beyond-noise": others}
for key, runs in changes.items():
    values[key] = at_worst(runs, "predictive parity")
    other = at_worst(runs, "statistical parity")
    variants[key] = {"the adversary for statistical parity": other}
claims.report(
    claims.findings("p2.words.robust", values, variants=variants, data=german)
)

# %% [markdown]
# ## What this does not show
#
# How much an adversary disagrees with itself depends on how it is trained, so
# the paper's may have been steadier or wilder than ours. Our causal bias and
# our town are two designs out of many, and we built both so that the effect
# would have a chance. And this is still one pair of methods on one data set.
# [Who pays?](../beyond/who_pays.ipynb) takes the control to every pair, on
# five.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: A committee
#
# The bank wants decisions that do not hang on a seed, so it averages the
# scores of ten adversarial models. Below are twenty, trained on one split with
# the mild bias. Predict which of the first figure's disagreements averaging
# will cut by the larger fraction: that between seeds, or that with the matched
# band. Then form two committees, of the first ten and of the last ten, and
# count.

# %% tags=["starter"]
mild = SETUPS["mild bias"]
one = mild.biased(folds[0])
members = mild.decide_each([replace(one, number=i) for i in range(20)])
votes = pd.DataFrame([m["adversarial score"] for m in members])  # a row each


def from_band(decided: pd.Series) -> int:
    band = matched_band(members[0].assign(adversarial=decided))
    return disagreement(decided, band)


cut_most = ...  # "seeds" or "band"
between_committees = ...  # a number of people
first_from_band = ...  # the same, for the first committee against the band

# %% tags=["check"]
with Check("What would a committee do about new training rows?") as check:
    check.answered(cut_most, between_committees, first_from_band)
    teams = votes.groupby(np.arange(20) // 10).mean().gt(0.5)
    left = {
        "seeds": teams.nunique().eq(2).sum(),
        "band": from_band(teams.loc[0]),
    }
    check.close(
        between_committees,
        left["seeds"],
        "Average each committee's *scores*, approve above 0.5, and count "
        "people with `disagreement`.",
    )
    check.close(
        first_from_band,
        left["band"],
        "Give `from_band` the first committee's decisions, not its scores.",
    )
    alone = [decided for _, decided in votes.gt(0.5).iterrows()]
    at_first = {
        "seeds": np.mean([*map(disagreement, alone[:10], alone[10:])]),
        "band": np.mean([*map(from_band, alone)]),
    }
    kept = pd.Series(left) / pd.Series(at_first)
    check.predicted(cut_most, kept.index, kept.idxmin(), "the larger cut")

# %% tags=["solution"]
cut_most = "seeds"
first_ten, last_ten = votes[:10].mean() > 0.5, votes[10:].mean() > 0.5
between_committees = disagreement(first_ten, last_ten)
first_from_band = from_band(first_ten)

# %% tags=["solution"]
singly = [member["adversarial"] for member in members]
seed_alone = np.mean([*map(disagreement, singly[:10], singly[10:])])
band_alone = np.mean([*map(from_band, singly)])

# %% tags=["solution"]
say(
    f"""On this split, two single models disagree on {seed_alone:.0f} people on
    average, and the two committees on {between_committees}. The disagreement
    with the band stays: {band_alone:.0f} people for a single model, and
    {first_from_band} for a committee.""",
    check={
        "averaging cuts the seeds' part more": (
            between_committees / seed_alone < first_from_band / band_alone
        ),
        "the band's part stays": first_from_band > 0.75 * band_alone,
    },
)

# %% [markdown] tags=["solution"]
# Averaging cancels what differs between the members, and keeps what they
# share: the method, and also the training rows. A committee of seeds makes a
# decision repeatable, and leaves the larger sources of chance and choice where
# they were.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Why the wide band fails
#
# In the second figure, the commonality effect is all but absent at the widest
# band. Is that evidence against it? From `margins`, where the margin is the
# `case`, find the share of runs at each margin in which the test could be made
# at all, pooling the two adversaries. A test that could not be made has no
# `p`. Explain the trend.

# %% tags=["starter"]
could_test = ...  # a share for each margin

# %% tags=["check"]
with Check("Which of the two groups of women ran out, and why?") as check:
    check.answered(could_test)
    said = margins.groupby("case")[["p", "t"]].apply(shares_significant)
    check.avoids(
        could_test,
        said["as published"] + said["opposite"],
        "That is how often the test was significant. How often did it exist?",
    )
    check.close(
        could_test,
        said["testable"],
        "For each margin, find the share of rows where `p` is not missing.",
    )

# %% tags=["solution"]
could_test = margins["p"].notna().groupby(margins["case"]).mean()
women_left = margins.groupby("case")["ad-only.n"].mean()

# %% tags=["solution"]
say(
    f"""The test can be made in {could_test[0]:.0%} of runs with no band, and
    in {could_test[0.3]:.0%} with the widest. The women whom the adversary
    alone approves fall from {women_left[0]:.1f} in an average run to
    {women_left[0.3]:.1f}.""",
    check={
        "with no band the test can be made": could_test[0] > 0.5,
        "with the widest it seldom can": could_test[0.3] < 0.2,
        "hardly any woman is left": women_left[0.3] < 1,
    },
)

# %% [markdown] tags=["solution"]
# The widest band approves every woman who scores above 0.2, so hardly any is
# left for the adversary alone. The paper's *test* could not pass there even if
# its theory were true, which is why our verdict is *cannot tell*. The narrow
# bands are the better evidence, since there the test can be made and most runs
# still do not find the effect.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Refused by a seed
#
# An applicant learns that another seed would have approved her. The group
# statistics are the same either way. Has she been treated unfairly? Say what,
# if anything, the bank owes her.

# %% [markdown] tags=["solution"]
# One case: she has not. The evidence cannot separate her from others near the
# line, someone has to be refused, and a seed is a lottery that takes no notice
# of who she is. We accept lotteries between equal claims.
#
# The other: a fair lottery is announced, and is drawn again next time. This
# one was drawn once and passed off as a judgment of her, and if every lender
# buys the same model she loses it everywhere. The bank owes her the truth,
# that her case was too close to call, and a second look at such cases.
#
# A good answer notices that fixing the seed, or averaging over seeds, does not
# end the matter. The first figure shows that more decisions hang on which
# customers happened to be in the training rows.

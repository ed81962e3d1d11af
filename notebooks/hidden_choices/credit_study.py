# %% [markdown]
# # Same fairness, different people?
#
# Two ways of debiasing a model can look alike in every rate, and still approve
# different people. *Reject option* keeps a model's scores, and inside a band
# of ±0.1 around the threshold it approves the unprivileged group and refuses
# the privileged one. *Adversarial debiasing* retrains the model against an
# adversary that tries to guess each person's group.

# %% [markdown] tags=["paper"]
# Three hundred people apply for a loan. Two debiased models judge them, one by
# [each of these methods](when_to_intervene.ipynb), and the paper reports that
# the models, though equally accurate and equally fair, disagree about 114.
# That is from one run: one split, one draw of an injected bias, one training
# of an adversary. We first try the methods on the records as they stand. Then
# we make the paper's run, and make it hundreds of times.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - place one published run among many runs of the same study;
# - test whether two methods are equally accurate and equally fair;
# - separate *how many* a method approves from *whom*.
#
# Allow 30 minutes to read, and 30 for the exercises.

# %% tags=["parameters"]
datasets = ["german"]
seeds = 200
first_seeds = 30  # the first experiment uses at most this many of them
added_bias = 0.0  # in that one, the chance of spoiling an unprivileged label
shown_seed = 0  # the run that is drawn: the first, fixed before looking

# %% tags=["hide-input"]
from dataclasses import replace

import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.model_selection import cross_val_predict
from sklearn.utils import resample

import fairnb
from fairnb import claims, findings, plots
from fairnb.datasets import Dataset, load_all
from fairnb.exercises import Check
from fairnb.experiments import Fold, Rows, by_seed, change, measure, run
from fairnb.experiments.two_methods import (
    BIASES,
    MAIN,
    MARGIN,
    PREDICTIVE,
    SETUPS,
    Bias,
    Setup,
    both_adversaries,
    each_split,
    matched_band,
    one_split,
    overwrite,
    run_setups,
    splits,
)
from fairnb.methods import (
    AdversarialDebiasing,
    Unaware,
    approve,
    logistic,
    search_band,
)
from fairnb.playable import Playable, thousandths
from fairnb.prose import (
    guard,
    introduce,
    say,
    stop_unless,
    summarize,
    with_intervals,
)

stop_unless(len(datasets) == 1, "This chapter takes one data set at a time.")
stop_unless(0 <= added_bias <= 1, "added_bias must be from 0 to 1.")
stop_unless(first_seeds >= 1, "first_seeds must be at least 1.")
stop_unless(shown_seed >= 0, "shown_seed must be 0 or more.")

# %%
studies = load_all(datasets)
introduce(studies)

# %% [markdown] tags=["paper"]
# These are a German bank's records of loans, and of whether each was repaid.
# They hold sex and marital status in one coded column, and we follow the paper
# in reading it by the usual code table, although it is wrong. [The data's
# page](../../book/data/german.md) explains, and [a later
# chapter](does_it_hold.ipynb) repeats the study by age.

# %% [markdown]
# ## Two methods, the same people
#
# In each run we train on 70% of the people and decide on the rest. No model
# sees the group, though the band needs it at the moment of decision. A
# *set-up* is an adversary, and a bias to add to the labels, if any. One of our
# two adversaries aims at *statistical parity*: equal approval rates. The other
# aims at *predictive parity*: an approval should turn out right equally often
# in both groups. PPD is the gap in that rate.
#
# A method that approves more of a group is bound to decide differently. But
# reject option is just a threshold for each group, so we can also set those
# thresholds to approve exactly as many of each as the adversarial model does.
# Whatever this *matched band* decides differently is about who, not how many.
#
# For scale, we can set the adversarial model against itself too, *retrained*
# on a resample of its training rows.

# %%
methods = ["baseline", "adversarial", "reject option"]


def resampled(fold: Fold) -> Fold:
    strata = fold.train.strata
    rows = resample(
        range(len(strata)), stratify=strata, random_state=fold.seed
    )
    return replace(fold, train=fold.train.take(rows))


def both_methods(fold: Fold, people: pd.DataFrame, **more: pd.Series) -> Rows:
    people = people.assign(label=fold.test.y)
    decided = {method: people[method] for method in methods}
    decided |= {"matched band": matched_band(people), **more}
    adversarial = people["adversarial"].to_numpy()
    for model, decisions in decided.items():
        differ = (decisions.to_numpy() != adversarial).sum()
        row = {"model": model, "people": people, "disagree": differ}
        yield row | measure(fold.test, decisions)


# %%
def with_each_adversary(fold: Fold) -> Rows:
    for name, setup in both_adversaries(overwrite(added_bias)).items():
        biased = setup.biased(fold)
        people, again = setup.decide_each([biased, resampled(biased)])
        for row in both_methods(biased, people, retrained=again.adversarial):
            yield {"setup": name, **row}


first = run(with_each_adversary, studies, splits(min(seeds, first_seeds)))

# %% [markdown]
# ## What each does to accuracy and to the gaps
#
# Here is each method's change from the baseline, with its 95% interval. A
# negative change in a gap means a narrower one.

# %%
of = dict(list(first.groupby(["setup", "model"])))
contenders = {
    "baseline": of["statistical parity", "baseline"],
    "reject option": of["statistical parity", "reject option"],
    "adversary for statistical parity": of[
        "statistical parity", "adversarial"
    ],
    "adversary for predictive parity": of["predictive parity", "adversarial"],
}
named = pd.concat(rows.assign(model=name) for name, rows in contenders.items())
with_intervals(change(named, "baseline", metrics=["acc", "spd", "ppd"]))

# %% [markdown]
# And here is where that leaves them, with the share of people approved.

# %%
summarize(by_seed(named, "model", metrics=["acc", "spd", "ppd", "approved"]))

# %% [markdown]
# ## On what percent of people do they disagree?
#
# Each row is an adversarial model, named by its aim, and each column a rival
# to it. If the matched band differs from it no more than its retrained self
# does, the choice of method moves no more people than the luck of the sample.

# %%
rivals = ["reject option", "matched band", "retrained"]
first["percent"] = 100 * first["disagree"] / first["n_test"]
apart = first.pivot(index=["setup", "seed"], columns="model", values="percent")
summarize(apart[rivals].rename_axis(columns="against"), digits=1)


# %% tags=["answer", "hide-input"]
def disagreement(aim: str) -> str:
    band, matched, itself = apart.loc[aim, rivals].mean()
    low, high = apart.loc[aim, "reject option"].agg(["min", "max"])
    runs = of[aim, "adversarial"]["people"]
    weak = sum(people["near chance"].any() for people in runs)
    return f"""**Reject option and the adversary for {aim} decide differently
on {band:.1f}% of people** ({low:.1f}% to {high:.1f}% over our runs), and on
{matched:.1f}% at matched approval rates. After a resample of its training
rows, that adversarial model differs from itself on {itself:.1f}%. It was
barely better than a coin in {weak} of {len(runs)} runs."""


def in_short(data: Dataset) -> list[str]:
    baseline, band, parity, _ = contenders.values()
    adversary = "The adversary for statistical parity"
    return [
        findings.labels_used(added_bias, data),
        findings.describe(baseline, data, "The baseline, blind to the group,"),
        findings.contrast(baseline, band, data, "Reject option"),
        findings.contrast(baseline, parity, data, adversary),
        disagreement("statistical parity"),
        disagreement("predictive parity"),
    ]


on_the_day = """Reject option needs each person's group on the day of the
decision, and the adversary does not."""
findings.answer(studies, in_short, on_the_day)

# %% [markdown]
# ## The paper injects a bias
#
# The paper does not use the records as they stand. It plants a bias by marking
# each woman as having defaulted with a probability of 60%, and says that this
# takes the correlation between being a woman and defaulting from −0.007 to
# about 0.18. Its words and its number can be read in four ways.
#
# - **As worded:** overwrite her label with "defaulted" 60% of the time.
# - **Redrawn:** replace her label by a new one, "defaulted" 60% of the time.
# - **Mild:** overwrite it 18% of the time, a chance that we chose because it
#   gives the published correlation.
# - **Coded the other way:** as worded, but with the file's two outcomes
#   swapped, so that "defaulted" names the loans that were repaid.

# %%
(german,) = claims.papers_data("p2", studies)
stop_unless(seeds >= 2, "The rest of the chapter needs two seeds or more.")


def other_way(bias: Bias) -> Bias:
    return lambda data, rng: bias(replace(data, y=1 - data.y), rng)


readings = {
    "no bias": overwrite(0),
    **BIASES,
    "other way, no bias": other_way(overwrite(0)),
    "other way": other_way(BIASES["as worded"]),
}


def each_bias(fold: Fold) -> Rows:
    for name, bias in readings.items():
        biased = Setup(bias).biased(fold)
        sex = pd.concat([biased.train.X["sex"], biased.test.X["sex"]])
        label = pd.concat([biased.train.y, biased.test.y])
        yield {"bias": name, "correlation": sex.corr(label)}


planted = run(each_bias, [german], splits(seeds))

# %%
correlation = planted.pivot(index="seed", columns="bias", values="correlation")
lowest, highest = correlation["other way"].quantile([0.025, 0.975])
summarize(planted.set_index(["bias", "seed"])[["correlation"]])

# %%
say(
    f"""The file's own correlation is {correlation["no bias"].mean():.3f}, not
    −0.007, and the bias as worded takes it to
    {correlation["as worded"].mean():.2f}, not 0.18. Coded the other way, it
    starts at {correlation["other way, no bias"].mean():.3f}, and the paper's
    own 60% takes it to {correlation["other way"].mean():.3f} ({lowest:.3f} to
    {highest:.3f} in the central 95% of runs).""",
    check={
        "the file's is well above the paper's": correlation["no bias"] > 0.05,
        "so is the biased one": correlation["as worded"].mean() > 0.3,
        "the other coding covers 0.18": lowest <= 0.18 <= highest,
    },
)

# %% [markdown]
# That last reading covers the paper's 0.18 with nothing fitted. It also gives
# the first correlation the paper's sign, though not its size. We cannot know
# which the authors used, so our main set-up follows their words, and the
# redrawn and the mild bias run beside it. All our models keep the file's own
# coding.
#
# **Our tests.** A number from the paper's one run passes if it lies within
# the central 95% of ours. For its findings in words:
#
# - The baseline is biased although it never sees sex, if SPD is negative.
# - The methods disagree on many people, if on more than a tenth.
# - The adversary, unlike the band, changes decisions far from the threshold.
# - The methods are equivalent, if on average they are within 0.02 in accuracy
#   and within 0.05 in PPD.
# - This holds for any definition of fairness, if under each of three criteria
#   they disagree on over 5% even when matched in approval rates.
# - Each one debiases, if on average it shrinks PPD.
#
# ## Figure 3: one run
#
# We train on 700 people and decide on 300. The paper's settings are not in the
# text that we had, so these are ours: a band of ±0.1, and an unaware logistic
# predictor against our adversary for predictive parity, the paper's stated
# criterion, at a strength of 10. This is our *main* set-up, written out.

# %%
fold = SETUPS[MAIN].biased(one_split(german, shown_seed))
man = fold.test.group == "men"

score = fold.probability(Unaware(logistic(), group="sex"))
by_band = approve(score, man, threshold=0.5, margin=MARGIN)
adversary = AdversarialDebiasing(
    group="sex", aware=False, criterion="predictive_parity", strength=10
)
by_adversary = fold.predict(adversary)

# %% [markdown]
# A set-up's `decide` does just that, and returns a row for each person.

# %%
people = SETUPS[MAIN].decide(fold)
assert (people["reject option"] == by_band).all()
assert (people["adversarial"] == by_adversary).all()

# %% tags=["hide-input"]
colors = {
    "women": plots.COLORS["unprivileged"],
    "men": plots.COLORS["privileged"],
}
sex = fold.test.group.astype(str)
moved = people["reject option"] != people["baseline"]
grid = sns.relplot(
    x=people["score"].mask(moved, 1 - people["score"]),
    y=people["adversarial score"],
    hue=sex,
    style=sex,
    palette=colors,
    markers={"women": "^", "men": "o"},
    alpha=0.8,
    height=5.4,
)
plots.decision_plane(grid.ax, MARGIN)
grid.set(ylim=(-0.17, 1.17), yticks=np.linspace(0, 1, 6))
for right, top, words in [
    (False, False, "both refuse"),
    (False, True, "only adversarial approves"),
    (True, False, "only reject option approves"),
    (True, True, "both approve"),
]:
    men = man[(by_band == right) & (by_adversary == top)]
    text = f"{words}\n{(~men).sum()} women, {men.sum()} men"
    side = "right" if right else "left"
    grid.ax.text(int(right), 1.1 if top else -0.1, text, ha=side, va="center")
plots.show(
    grid,
    alt="""Each of 300 applicants by their score under the two methods, marked
    by sex, in four quadrants. Each corner gives its count of women and men,
    for the run that is shown.""",
    name="two-methods",
)

# %% [markdown]
# Reject option gives no new score, so those whom it moves are mirrored across
# the threshold. That is why the band holds women on its right and men on its
# left. The scores are chances of *repaying*, where the paper plots risk.
#
# ### As the band widens
#
# The band's width is our guess, so widen it, on the same run and against the
# same adversary. At each width, we count the women and the men in each of the
# four quadrants.

# %%
margins = np.arange(51) / 100
at_margin = np.array([approve(score, man, 0.5, m) for m in margins])
quadrant = 2 * at_margin + by_adversary  # from 0, both refuse, to 3
sizes = np.array(
    [
        [np.bincount(q[own], minlength=4) for own in (~man, man)]
        for q in quadrant
    ]
)

# %% [markdown]
# On the book's site you can widen it yourself, and pick out one applicant at a
# time: who is the first to lose a loan, and who never gets one?

# %% tags=["hide-input"]
figure, (axes,) = plots.grid(1, 2, height=2.8, sharey=True)
for ax, method, q in zip(
    axes, ["reject option", "adversarial"], [2, 1], strict=True
):
    for side, (name, color) in enumerate(colors.items()):
        label = f"{name}\n(of {(sex == name).sum()})"
        ax.plot(margins, sizes[:, side, q], color=color, label=label)
    ax.axvline(MARGIN, color=plots.COLORS["baseline"], linestyle=":")
    ax.set(title=f"Only {method} approves", xlabel="Half the band's width")
axes[0].set_ylabel("People")
for ax in axes:
    plots.label_lines(ax)
picture = plots.show(
    figure,
    alt="""The women and the men whom only one method approves, against the
    band's width, with our width dotted. As it widens, reject option alone
    approves more women, and the adversarial model alone more men.""",
)


# %% tags=["hide-input"]
def three_metrics(decisions: np.ndarray) -> list:
    found = measure(fold.test, decisions)
    return thousandths([found[name] for name in ["acc", "spd", "ppd"]])


applicants = fold.test.X[["age", "duration"]].astype(int)
applicants = applicants.assign(
    group=man.astype(int),
    score=thousandths(score),
    baseline=people["baseline"].astype(int),
    adversarialScore=thousandths(people["adversarial score"]),
    adversarial=by_adversary,
    movedAt=(at_margin == at_margin[0]).sum(axis=0),
)
values = {
    "margins": margins,
    "start": np.abs(margins - MARGIN).argmin(),
    "groups": [{"name": name, "color": c} for name, c in colors.items()],
    "people": applicants.iloc[np.argsort(score)].to_dict("list"),
    "sizes": sizes,
    "disagree": (at_margin != by_adversary).sum(axis=1),
    "band": [three_metrics(decisions) for decisions in at_margin],
    "adversarial": three_metrics(by_adversary),
}
Playable("quadrants", values, picture)

# %% [markdown]
# ## The disagreement is no fluke
#
# Now repeat everything with new seeds, and under seven more set-ups: the other
# readings of the bias, other adversaries, and a network with aif360's size,
# strength and learning rate. In the table, *hidden* is the width of the
# predictor's hidden layer, and 0 means a logistic model.

# %% tags=["hide-input"]
bias_names = {bias: name for name, bias in BIASES.items()}
settings = {
    name: AdversarialDebiasing(group="sex", **setup.adversary).get_params()
    | {"bias": bias_names[setup.bias]}
    for name, setup in SETUPS.items()
}
pd.DataFrame(settings).T[["bias", "criterion", "strength", "hidden"]]

# %%
folds = each_split(german, seeds)
results = run_setups(both_methods, SETUPS, folds)

# %% [markdown]
# In every run we count what the paper counts in its one.


# %%
def counts(people: pd.DataFrame) -> dict[str, int]:
    columns = ["adversarial", "reject option", "privileged"]
    ad, roc, man = people[columns].to_numpy().T
    kinds = {
        "split": True,
        "agree": ad == roc,
        "roc-only": roc & ~ad,
        "ad-only": ad & ~roc,
    }
    whom = {"": man | ~man, ".women": ~man, ".men": man}
    return {k + w: (kinds[k] & whom[w]).sum() for w in whom for k in kinds}


by_model = results.set_index(["setup", "seed", "model"]).unstack()
in_each_run = by_model["people", "baseline"]
runs = pd.DataFrame(map(counts, in_each_run), in_each_run.index)

# %% tags=["hide-input"]
titles = {
    "agree": "Methods agree",
    "roc-only.women": "Women whom\nonly reject option\napproves",
    "ad-only.women": "Women whom\nonly adversarial\napproves",
}
grid = sns.catplot(
    runs.reset_index().melt("setup", list(titles), "count", "People"),
    x="People",
    y="setup",
    order=list(SETUPS),
    col="count",
    kind="point",
    estimator="median",
    errorbar=("pi", 95),
    linestyle="none",
    color=plots.COLORS["baseline"],
    sharex=False,
    height=3.7,
).set_ylabels("")
for key, ax in grid.axes_dict.items():
    value = claims.published(f"p2.{key}")
    ax.axvline(value, color=plots.COLORS["published"], linestyle=":")
    ax.annotate(" paper", (value, -0.5), fontsize=9)
    ax.set(title=titles[key], ylim=(len(SETUPS) - 0.5, -1))
plots.show(
    grid,
    alt="""For eight set-ups, the median and central 95% of three counts over
    our runs. A dotted line marks the paper's count in each panel.""",
)

# %% [markdown]
# Each bar is the central 95% of our runs. Here is where the published run
# falls among those of the main set-up, for every count that it gives.

# %% tags=["hide-input"]
kinds = {
    "split": "Tested",
    "agree": "Methods agree",
    "roc-only": "Only reject option approves",
    "ad-only": "Only adversarial approves",
}
sexes = {"": "", ".women": ": women", ".men": ": men"}
in_words = {k + s: kinds[k] + sexes[s] for k in kinds for s in sexes}
del in_words["split"]  # always 300
printed = pd.Series({key: claims.published(f"p2.{key}") for key in in_words})
main = runs.loc[MAIN, printed.index]
pd.DataFrame(
    {
        "published": printed,
        "run shown": pd.Series(counts(people))[printed.index],
        "median": main.median(),
        "lowest": main.min(),
        "highest": main.max(),
        "runs below it": (main < printed).sum(),
    }
).round().astype(int).rename(index=in_words)

# %%
disagree = by_model["disagree", "reject option"]
median = disagree.groupby("setup").median()
by_setup = runs[printed.index].groupby("setup")
low, high = by_setup.quantile(0.025), by_setup.quantile(0.975)
covered = ((low <= printed) & (printed <= high)).sum(axis=1)
mild = [name for name in SETUPS if name.startswith("mild")]

# %%
say(
    f"""In the main set-up the methods disagree on a median of
    {median[MAIN]:.0f} people, and our central 95% covers {covered[MAIN]} of
    the paper's {len(printed)} counts. With a gentler adversary it covers only
    {covered["gentler adversary"]}, and with the mild bias the median is
    {median["mild bias"]:.0f}.""",
    check={
        "nearly every run has many": disagree[MAIN].quantile(0.025) > 30,
        "gentler covers fewer": covered["gentler adversary"] < covered[MAIN],
        "no mild run comes near 114": disagree[mild] < 90,
        "mild set-ups miss most counts": covered[mild] < len(printed) / 2,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "many-runs",
    f"""The methods agree on a median of **{300 - median[MAIN]:.0f}** of 300
    people in our main set-up, and on {300 - median["mild bias"]:.0f} with a
    mild bias.""",
    grid.axes_dict["agree"],
    alt="""The number of people on whom the methods agree, in eight set-ups.
    The paper's count lies at the low end of ours.""",
)

# %% [markdown]
# So the disagreement is no fluke of one run, but its size depends heavily on
# our guesses. The mild bias gives the paper's correlation, and with it no run
# comes near 114. None of these set-ups gives both the paper's correlation and
# its counts.
#
# ## In the main set-up, they are not equally fair
#
# The argument needs them to be, and equally accurate too. If one method is
# simply fairer than the other, it is no surprise that they approve different
# people.

# %%
three = [MAIN, "mild bias", "SPD adversary"]
scores = results.set_index(["setup", "model", "seed"]).sort_index()
scores = scores[["acc", "spd", "ppd", "disagree"]]
summarize(scores.loc[three, methods, :].drop(columns="disagree"), digits=2)

# %%
mean = scores.groupby(["setup", "model"]).mean()
base, adv, band = (mean.loc[MAIN, method] for method in methods)
repaying = np.mean([people.label for people in in_each_run[MAIN]])

# %%
say(
    f"""In the main set-up, reject option makes predictive parity *worse*, from
    {base.ppd:.2f} to {band.ppd:.2f}. The adversary gets to {adv.ppd:.2f},
    which is no parity either. Its accuracy is {adv.acc:.2f}, where approving
    everyone scores {repaying:.2f}.""",
    check={
        "the band widens PPD": band.ppd < base.ppd,
        "the adversary narrows it only in part": base.ppd < adv.ppd < -0.2,
        "they move SPD in opposite directions": adv.spd < base.spd < band.spd,
        "both lose accuracy": max(band.acc, adv.acc) < base.acc,
        "approving everyone does as well": adv.acc < repaying + 0.01,
    },
)

# %% [markdown]
# The premise fails on fairness. On approval rates the two methods even move in
# opposite directions. Both lose accuracy, and the adversary does no better
# than approving everyone, so much of this disagreement is plain damage.
#
# Perhaps our band is just the wrong one. The paper says that both methods
# were tuned for predictive parity, so let a search choose the margin, with
# a bound of 0.05 on PPD. It uses cross-validated scores of the training rows.


# %%
def searched_band(fold: Fold) -> Rows:
    for name, bias in BIASES.items():
        train = Setup(bias).biased(fold).train
        X, y = train.X.drop(columns="sex").to_numpy(), train.y.to_numpy()
        score = cross_val_predict(logistic(), X, y, method="predict_proba")
        band = search_band(
            score[:, 1],
            y,
            train.X["sex"].to_numpy(int),
            criterion="predictive_parity",
            thresholds=[0.5],
        )
        yield {"bias": name, **band._asdict()}


bands = run(searched_band, [german], splits(seeds))

# %%
searched = bands.groupby("bias", sort=False).agg(
    {"met": "mean", "margin": "median", "gap": "median"}
)
searched.columns = ["share meeting the bound", "median margin", "median PPD"]
searched.round(2)

# %%
guard({"a band seldom meets the bound": searched.iloc[:, 0] < 0.1})

# %% [markdown]
# The search seldom finds one, and it cannot do better. A band approves more
# women, whose corrupted labels then count against them.
#
# ## At matched levels, they still differ
#
# The matched band at least removes the difference in fairness by one measure.
# It uses no labels, and makes SPD identical. (If that takes a higher threshold
# for women, the band's roles are reversed.) The last column counts the people
# whom it decides differently from the adversarial model.

# %%
summarize(scores.loc[three, ["adversarial", "matched band"], :], digits=2)

# %%
level = mean.xs("matched band", level="model")
unequal = (level - mean.xs("adversarial", level="model")).abs().loc[three[1:]]
fewer, more = level.loc[three[1:], "disagree"]

# %%
say(
    f"""**The methods do approve different people.** Make them approve exactly
    as many women and as many men, in set-ups where they then match in accuracy
    and in predictive parity too, and they still disagree on {fewer:.0f} to
    {more:.0f} of 300 applicants. We come near the paper's 114 (with a median
    of {median[MAIN]:.0f}) only when the two are not equally fair, and one is
    too damaged to use.""",
    name="different-people",
    check={
        "matched methods still disagree": 10 < fewer < more,
        "they match in accuracy": unequal["acc"] < 0.02,
        "they match in PPD": unequal["ppd"] < 0.05,
        "the main ones are not equally fair": adv.ppd > band.ppd + 0.05,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "matched",
    f"""Matched in approvals, accuracy and predictive parity, the two methods
    still disagree on **{fewer:.0f} to {more:.0f}** of 300 applicants.""",
)

# %% [markdown]
# ## How much is the adversary's doing?
#
# The adversary's strength is our guess, so turn it. At zero, the "adversarial"
# model is just the baseline again, and whatever disagreement remains is the
# band's alone. *Matched* is the disagreement with the matched band.

# %%
strengths = {
    f"strength {strength}": Setup(
        adversary=PREDICTIVE | {"strength": strength}
    )
    for strength in [0, 1, 3, 10, 100]
}
turned = run_setups(both_methods, strengths, folds)

# %% [markdown]
# The last column counts the runs in which the package warned that the model
# was barely better than a coin.

# %% tags=["hide-input"]
of_model = turned.set_index(["model", "setup", "seed"]).xs
dial = of_model("adversarial").assign(
    disagree=of_model("reject option")["disagree"],
    matched=of_model("matched band")["disagree"],
)
weak = dial["people"].map(lambda people: people["near chance"].any())
dial = dial[["disagree", "matched", "acc", "ppd"]]
at_strength = dial.groupby("setup", sort=False).mean()
off, strongest = at_strength.iloc[0], at_strength.iloc[-1]
summarize(dial, digits=2).assign(
    **{"near chance": weak.groupby("setup").sum()}
)

# %%
say(
    f"""With the adversary off, the methods already disagree on
    {off.disagree:.0f} people, enough to pass our test of "many". The matched
    count is the telling one, since it starts at {off.matched:.0f}. It then
    grows with the strength, to {strongest.matched:.0f}, while accuracy falls.
    Even the strongest adversary leaves a PPD of {strongest.ppd:.2f}.""",
    check={
        "the band alone moves a tenth": off.disagree > 30,
        "the matched count starts near zero": off.matched < 5,
        "it grows with strength": np.diff(at_strength["matched"]) > 0,
        "accuracy falls": strongest.acc < off.acc,
    },
)

# %% [markdown]
# The paper's count is within reach of this dial, so our agreeing with it is
# weak evidence that we have rebuilt its model.
#
# ## Published against reproduced
#
# The main set-up decides each verdict, and the other seven are its variants. A
# gap is compared by its size, on the side where it usually lies.


# %% tags=["hide-input"]
def difference(metric: str, a: str, b: str) -> pd.Series:
    side = np.sign(by_model[metric].groupby("setup").transform("mean"))
    size = by_model[metric] * side
    return (size[a] - size[b]).dropna()


def changed_outside_band(people: pd.DataFrame) -> int:
    changed = people["adversarial"] != people["baseline"]
    return (changed & ((people["score"] - 0.5).abs() > MARGIN)).sum()


def variants(values: pd.Series) -> dict[str, pd.Series]:
    return {f"“{name}”": values[name] for name in SETUPS if name != MAIN}


measures = {
    "biased": by_model["spd", "baseline"],
    "disagree": disagree / 300,
    "far": in_each_run.map(changed_outside_band),
    "same-accuracy": difference("acc", "adversarial", "reject option"),
    "same-fairness": difference("ppd", "adversarial", "reject option"),
    "adversary-debiases": difference("ppd", "adversarial", "baseline"),
    "band-debiases": difference("ppd", "reject option", "baseline"),
}
each_criterion = [MAIN, "odds adversary", "SPD adversary"]
matched = by_model["disagree", "matched band"][each_criterion] / 300

# %% tags=["hide-input"]
recoded = "the label coded the other way"
claims.report(
    claims.number(
        "p2.corr.before",
        "Correlation of being a woman with default, in the file",
        correlation["no bias"].mean(),
        variants={recoded: correlation["other way, no bias"].mean()},
        data=german,
    ),
    claims.one_run(
        "p2.corr.after",
        "The same correlation, after the bias",
        correlation["as worded"],
        variants={
            recoded: correlation["other way"],
            "the redrawn bias": correlation["redrawn"],
            "the mild bias, which was chosen to give it": correlation["mild"],
        },
        data=german,
    ),
    [
        claims.one_run(
            f"p2.{key}",
            words,
            runs.loc[MAIN, key],
            variants=variants(runs[key]),
            data=german,
        )
        for key, words in in_words.items()
    ],
    claims.findings(
        "p2.words.study",
        {"any-definition": matched.groupby("seed").min()}
        | {key: values[MAIN] for key, values in measures.items()},
        variants={key: variants(values) for key, values in measures.items()},
        data=german,
    ),
)

# %% [markdown]
# ## What this does not show
#
# The band's width and each adversary's strength are fixed, not tuned to the
# table, and other settings would move every count. The band always favors the
# unprivileged group, so it widens a gap that runs the other way. Where a model
# is barely better than a coin, some of its disagreement is plain damage. And
# accuracy is agreement with the labels, whatever is wrong with them.

# %% [markdown]
# Our adversary and our band are guesses at the paper's, so a count that
# differs may only mean that we guessed wrong. With seven variants to try, a
# count that is [*explained*](../../book/verdicts.md) is weak evidence too. And
# all our runs reuse the same thousand people, with labels that we corrupted
# ourselves: accuracy and PPD are measured against those corrupted labels, as
# in the paper.
#
# We have counted the people on whom the methods disagree. We have not yet
# asked [who they are](commonality.ipynb), or whether, with the paper's bias,
# one method would [disagree as much with itself](does_it_hold.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: The labels before we spoiled them
#
# Both methods lose accuracy against the corrupted labels. But they were meant
# to undo that corruption, so perhaps they win against the *original* ones.
# Predict which of the three models does best by those. Then find out from
# `judged`, which holds ten runs of the main set-up.


# %% tags=["starter"]
def with_both_labels(fold: Fold) -> Rows:
    biased = SETUPS[MAIN].biased(fold)
    decided = SETUPS[MAIN].decide(biased)
    labels = {"original": fold.test.y == 1, "corrupted": biased.test.y == 1}
    return decided.assign(**labels).to_dict("records")


judged = run(with_both_labels, [german], splits(10))
truly_best = ...  # one of `methods`
true_accuracy = ...  # a share for each of `methods`

# %% tags=["check"]
with Check("Compare each with approving everyone.") as check:
    check.answered(truly_best, true_accuracy)
    wrong_by = {
        labels: judged[methods].ne(judged[labels], axis=0).mean()
        for labels in ["original", "corrupted"]
    }
    check.avoids(
        true_accuracy,
        1 - wrong_by["corrupted"],
        "Those are the chapter's accuracies. Use the other labels.",
    )
    check.close(
        true_accuracy,
        1 - wrong_by["original"],
        "For each method, how often does its column equal `original`?",
    )
    check.predicted(
        truly_best, methods, wrong_by["original"].idxmin(), "the best model"
    )

# %% tags=["solution"]
truly_best = "baseline"
true_accuracy = judged[methods].eq(judged.original, axis=0).mean()
by_sex = judged.groupby("privileged")[[*methods, "original"]].mean()

# %% tags=["solution"]
say(
    f"""The baseline still wins, with {true_accuracy["baseline"]:.2f} against
    {true_accuracy["reject option"]:.2f} for the band and
    {true_accuracy["adversarial"]:.2f} for the adversary. Approving everyone
    scores {judged.original.mean():.2f}.""",
    check={
        "the baseline wins": true_accuracy.idxmax() == "baseline",
        "it refuses too many of each sex": by_sex.baseline < by_sex.original,
        "the adversary refuses more": (
            judged.adversarial.mean() < judged.baseline.mean()
        ),
    },
)

# %% [markdown] tags=["solution"]
# The baseline cannot see sex, so it spread the false defaults over both sexes,
# and refuses too many of each. The band makes that worse for men while it
# mends it for women, and the adversary refuses still more people. Neither
# method knows which labels were spoiled. [A later
# chapter](../beyond/biased_labels.ipynb) finds when a remedy does recover the
# truth.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Audit an oracle
#
# Replace the model by an oracle, which approves exactly the people who really
# repaid. Find its PPD in the run that we drew, against the corrupted labels of
# `fold.test`. Explain the number from the way that the bias was injected. What
# does it say about predictive parity as this bank's goal?

# %% tags=["starter"]
oracle = german.y[fold.test.y.index]  # the original labels, as decisions
oracle_ppd = ...  # women minus men, as a share

# %% tags=["check"]
with Check("Where have you seen that number before?") as check:
    check.answered(oracle_ppd)
    check.avoids(
        oracle_ppd,
        0,
        "By the original labels it is perfect. The auditor has only the "
        "corrupted ones.",
    )
    repays = fairnb.rates(fold.test.y, oracle, group=fold.test.group).ppv
    check.close(
        oracle_ppd,
        repays["women"] - repays["men"],
        "Among the approved, take the share recorded as repaying: women's "
        "minus men's.",
    )

# %% tags=["solution"]
oracle_ppd = measure(fold.test, oracle)["ppd"]

# %% tags=["solution"]
say(
    f"It is {oracle_ppd:.2f}, for decisions without a single mistake.",
    check={"the oracle's PPD is near −0.6": -0.8 < oracle_ppd < -0.4},
)

# %% [markdown] tags=["solution"]
# Every man whom the oracle approves is recorded as repaying. Each woman's
# label was overwritten with a chance of 0.6, so on average its PPD is −0.6.
# The overwriting was random, and no feature can tell a model whose label
# survived. Here PPD mostly measures the damage to the labels, and a model can
# shrink it much only by approving men who default. It is the wrong goal when
# the labels are what is biased.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Choose your Figure 3
#
# `disagree[MAIN]` holds each seed's count of people on whom the methods
# disagree. Find the seeds that would make the most and the least dramatic
# figure. (To see them, set `shown_seed` and run the chapter again.) Both runs
# are real. What would be wrong with publishing either, and what should go
# beside it?

# %% tags=["starter"]
most_dramatic = ...  # a seed
least_dramatic = ...

# %% tags=["check"]
with Check("Now write the caption that each would need.") as check:
    check.answered(most_dramatic, least_dramatic)
    for yours, extreme in [(most_dramatic, "max"), (least_dramatic, "min")]:
        check.that(
            disagree[MAIN].get(check.numbers(yours))
            == disagree[MAIN].agg(extreme),
            "Give the seeds, not their counts. The most dramatic figure is "
            "the one with the most disagreement.",
        )

# %% tags=["solution"]
most_dramatic = disagree[MAIN].idxmax()
least_dramatic = disagree[MAIN].idxmin()
most, least = disagree[MAIN].max(), disagree[MAIN].min()

# %% tags=["solution"]
say(
    f"""Seed {most_dramatic} gives {most} people and seed {least_dramatic}
    gives {least}, from the same data and the same code. The paper's 114 is no
    such extreme: {(disagree[MAIN] >= 114).mean():.0%} of our runs reach
    it.""",
    check={"114 lies between our extremes": least < 114 < most},
)

# %% [markdown] tags=["solution"]
# A reader takes a single figure to be typical, and cannot see how many were
# passed over. So fix the seed before looking, and give the spread beside it.

# %% [markdown] tags=["exercise"]
# ### Exercise 4: Whose decision is it?
#
# Take the mild bias at matched levels, where the two methods tie in accuracy
# and in both gaps. The bank's engineer says that the choice between them is
# therefore hers, like the choice of a library. Argue for or against.

# %% [markdown] tags=["solution"]
# Against: the tie is in totals, and loans go to people. Some applicants get a
# loan under one method and not under the other, so the choice allocates
# credit. Whoever answers for the bank's lending should make it, and should
# record why. That is the paper's position.
#
# For: every choice that an engineer makes, down to a seed, moves someone near
# the line, and a board cannot vote on them all. A choice needs an ethical
# decision only if it moves people *systematically*, favoring one kind of
# applicant over another.
#
# A good answer sees that the two sides differ on a question of fact, which the
# count alone cannot settle. The next two chapters test it.

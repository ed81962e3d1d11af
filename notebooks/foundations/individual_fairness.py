# %% [markdown]
# # Was this person treated fairly?
#
# A law school turns an applicant down. She is told that the school admits
# every group at the same rate, and is not consoled: a classmate with her
# grades and her test score got in. Rates for groups cannot answer her. This
# chapter tries three ideas that speak of one person at a time.
#
# | Idea | It compares her with | It needs |
# | --- | --- | --- |
# | Awareness | people similar to her | a measure of similarity |
# | Unawareness | people with the same record | only a deleted column |
# | Counterfactual fairness | herself, in another group | a model of causes |

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - check a rule against a similarity metric, and say why cutoffs fail;
# - find the proxies that remain when the group's column is deleted;
# - compute a counterfactual, and list the assumptions that it rests on;
# - explain why the three ideas disagree about the same two people.
#
# Allow 25 minutes to read, and 35 for the exercises.

# %% tags=["parameters"]
folds = 5
seeds = 3
places = 0.5  # the share of applicants that the school can admit
compared = 600  # applicants in each test fold whose pairs are all checked

# %% tags=["hide-input"]
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
import seaborn as sns
from scipy.spatial.distance import pdist
from scipy.special import logit
from scipy.stats import levene, percentileofscore
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from fairnb import load, plots
from fairnb.exercises import Check
from fairnb.experiments import Fold, Rows, by_seed, change, kfold, measure, run
from fairnb.methods import Unaware, import_aif360, logistic
from fairnb.prose import (
    guard,
    introduce,
    say,
    stop_unless,
    summarize,
    with_intervals,
)

stop_unless(2 <= folds <= 50, "folds must be from 2 to 50.")
stop_unless(0.05 <= places <= 0.95, "places must be from 0.05 to 0.95.")
stop_unless(100 <= compared <= 3000, "compared must be from 100 to 3,000.")

# %% [markdown]
# ## Awareness: similar people, similar chances
#
# [Dwork et al. (2012)](../../book/references.md) begin with a *similarity
# metric* $d(i, j)$, which says how much two people differ in the ways that
# ought to matter for this decision. A rule gives each person a chance $c$ of
# approval, and it is fair if no two chances differ by more than the two
# people do:
#
# $$|c_i - c_j| \le d(i, j) \quad \text{for every pair } i, j.$$
#
# This is called a *Lipschitz condition*. Suppose that one point on the Law
# School Admission Test (LSAT) may be worth at most 0.1 of a chance, and
# nothing else may be worth anything. Here are four applicants and three
# rules: admit from 37 up; do the same with a bonus for the privileged group
# ($S = 1$); or hold a lottery whose odds rise with the test result.

# %%
four = pd.DataFrame({"S": [1, 0, 0, 1], "lsat": [36, 36, 37, 48]}, [*"ABCD"])
four["cutoff"] = (four["lsat"] >= 37).astype(float)
four["bonus"] = (four["lsat"] + 2 * four["S"] >= 37).astype(float)
four["lottery"] = (0.5 + 0.08 * (four["lsat"] - 37)).clip(0, 1)
four

# %% [markdown]
# A and B are at distance 0, so the bonus, which admits only one of them,
# fails. So does the plain cutoff: B and C are 0.1 apart, and their chances
# are a whole 1 apart. The lottery separates them by 0.08, which is allowed.
# SciPy's `pdist` lists the distance between every pair of rows, so it can
# check all six pairs.


# %%
ROUNDING = 1e-9


def unfair_pairs(chance: Any, position: Any) -> np.ndarray:
    """For each pair, whether their chances differ by more than they do."""
    distance = pdist(position, "cityblock")  # the sum over the columns
    return pdist(np.c_[chance], "cityblock") > distance + ROUNDING


# %% [markdown]
# In the table, `True` marks a pair that the rule treats unfairly.

# %%
broken = four[["cutoff", "bonus", "lottery"]].apply(
    unfair_pairs, position=0.1 * four[["lsat"]]
)
assert broken.sum().tolist() == [2, 2, 0]
broken.set_axis(["AB", "AC", "AD", "BC", "BD", "CD"]).T

# %% [markdown]
# Wherever a cutoff falls, it can have near neighbors on both sides. That is
# why the definition speaks of chances.
#
# ### Real applicants
#
# The [LAW data](../../book/data/law.md) follows people who entered law school
# in the United States in 1991. We imagine a school that wants students who
# will pass the bar exam, and must choose among these people.

# %%
data = load("law-first-try")
introduce([data])

# %% [markdown]
# It may use their *record*: the LSAT, which then ran to 48, and the
# undergraduate grade point average (GPA). The *aware* model also sees race.
# (The word means only that. It has nothing to do with satisfying fairness
# through awareness.) The *unaware* model does not. Most of these students
# pass, so a threshold of 0.5 would admit nearly all. We set the threshold
# where it fills the school's places on the training rows.

# %%
RECORD = ["lsat", "ugpa"]
FORM = ["race", *RECORD]
models = {"aware": logistic(), "unaware": Unaware(logistic(), group="race")}


# %%
class School:
    """A fitted model, and the threshold that fills the places."""

    def __init__(self, model: Any, fold: Fold) -> None:
        self.model = clone(model).fit(fold.train.X[FORM], fold.train.y)
        self.threshold = np.quantile(self.score(fold.train.X), 1 - places)

    def score(self, X: pd.DataFrame) -> np.ndarray:
        return self.model.predict_proba(X[FORM])[:, 1]

    def admits(self, X: pd.DataFrame) -> np.ndarray:
        return (self.score(X) > self.threshold).astype(int)


# %% [markdown]
# Our metric keeps 0.1 for an LSAT point, and allows the same for a tenth of a
# grade point. Nothing in the data gives these figures. They are an opinion
# about merit, and we chose them for being round.
#
# To obey the metric, we turn the unaware model into a lottery. Its
# *log-odds*, $\log(R / (1 - R))$, rise in a straight line with the LSAT and
# with the GPA. We flatten them until neither slope exceeds its allowance, and
# give an applicant at the old threshold an even chance.

# %%
ALLOWED = pd.Series({"lsat": 0.1, "ugpa": 1.0})


def lottery(school: School, X: pd.DataFrame) -> np.ndarray:
    scale, model = school.model.estimator_
    steepness = (np.abs(model.coef_[0]) / scale.scale_ / ALLOWED).max()
    margin = logit(school.score(X)) - logit(school.threshold)
    return np.clip(0.5 + margin / steepness, 0, 1)


# %% [markdown]
# ### Three rules on new rows
#
# We judge each rule on rows that it never saw, by **cross-validation**. The
# rows are cut into *folds*, each fold takes a turn as the test rows, and the
# whole is repeated with several random cuts, one for each seed. A ± is the
# standard deviation between cuts, which is tiny because they reuse the same
# people; [the 95% intervals](../../book/verdicts.md#kinds-of-spread) allow
# for that.
#
# A few helpers do this work from here on. `run` calls our function once for
# each `Fold`, which holds the `train` and `test` rows, and stacks the rows
# that the function hands back with `yield` into one table. `measure` gives
# accuracy and the gaps for a set of decisions. `by_seed` averages the folds of
# each cut, and `change` subtracts one rule's results from another's, fold by
# fold, and adds a 95% interval.
#
# Of every rule we ask two things: the *pass rate*, which is the share of those
# admitted who passed the bar, and SPD, the Non-White admission rate minus the
# White one.


# %%
def outcomes(fold: Fold, admitted: np.ndarray) -> dict[str, float]:
    passed = fold.test.y[admitted == 1].mean()
    return {"pass rate": passed, **measure(fold.test, admitted)}


# %% [markdown]
# In each fold we also check every pair in a random sample of the applicants.
# The table gives the share of *unfair pairs*, among all of them and among
# those with the *same record*.


# %%
def check_pairs(fold: Fold) -> Rows:
    X, rng = fold.test.X, np.random.default_rng(fold.random_state)
    schools = {name: School(model, fold) for name, model in models.items()}
    chances = {name: school.admits(X) for name, school in schools.items()}
    chances["lottery"] = lottery(schools["unaware"], X)
    some = rng.choice(len(X), min(compared, len(X)), replace=False)
    position = (X[RECORD] * ALLOWED).iloc[some]
    for name, chance in chances.items():
        unfair = unfair_pairs(chance[some], position)
        yield {
            "model": name,
            "unfair pairs": unfair.mean(),
            "same record": unfair[pdist(position) == 0].mean(),
            **outcomes(fold, rng.binomial(1, chance)),
        }


# %%
splits = kfold(folds, seeds)
pairs = run(check_pairs, [data], splits)
shown = ["unfair pairs", "same record", "pass rate", "spd"]
summarize(by_seed(pairs, "model", metrics=shown).loc[data.title])

# %% [markdown]
# The aware school splits even applicants with the very same record. The
# unaware one never does, but its cutoff still breaks the condition. The
# lottery breaks it for no pair, in any fold. What does that cost?

# %%
rule = pairs.groupby("model")[shown].mean()
against_cutoff = change(pairs, "unaware", metrics=["pass rate"])
price = -100 * against_cutoff.loc[data.title, "lottery", "pass rate"]

# %%
say(
    f"""The lottery lowers the pass rate of those admitted by
    {price.change:.1f} points (95% interval {price.high:.1f} to
    {price.low:.1f}). And it still admits Non-White applicants
    {-100 * rule.spd.lottery:.0f} points less often than White ones.""",
    check={
        "the aware school splits equals": rule["same record"].aware > 0,
        "the unaware school does not": rule["same record"].unaware == 0,
        "its cutoff is unfair to some": rule["unfair pairs"].unaware > 0,
        "the lottery is unfair to none": rule["unfair pairs"].lottery == 0,
        "the lottery lowers the pass rate": price.high > 0,
        "the lottery leaves a wide gap": rule.spd.lottery < -0.1,
    },
)

# %% [markdown]
# Our metric takes the records at face value, so a difference between the
# groups' records passes straight through a rule that obeys it.
#
# At work you may meet a looser relative, aif360's *consistency*: one minus
# the average difference between a person's decision and the mean decision of
# their five nearest neighbors (the person may be one of the five). Here it is
# on one split, which we keep for the examples below.

# %%
rows = train_test_split(range(len(data)), stratify=data.y, random_state=0)
example = Fold(*map(data.take, rows), seed=0, number=0)
train, test = example.train.X, example.test.X
unaware = School(models["unaware"], example)

# %%
consistency = import_aif360("sklearn.metrics").consistency_score(
    test[RECORD] * ALLOWED, unaware.admits(test)
)

# %%
alike = test.groupby(RECORD).transform("size")
above_half = np.mean(unaware.score(test) > 0.5)
say(
    f"""On these {len(test):,} test rows the unaware cutoff has a consistency
    of {consistency:.3f}, though we have just seen it fail the definition.""",
    check={
        "consistency is nearly perfect": consistency > 0.98,
        "a threshold of 0.5 admits nearly all": above_half > 0.95,
        "most share a record with their neighbors": alike.median() >= 5,
    },
)

# %% [markdown]
# Records are coarse, so a person's nearest neighbors mostly have the same one.
# An average over neighbors says little about the people at the edge.
#
# ## Unawareness: delete the column
#
# *Fairness through unawareness* asks only that the rule not use the group.
# That guarantees the same treatment for the same record. It does not hide the
# group, because other features can stand in for it. Such a feature is a
# *proxy*, and the way to find proxies is to predict the group from them.
#
# We score that prediction by its AUC: the chance that, given one person from
# each group, it ranks them the right way round. (It is the area under
# [the ROC curve](impossibility.ipynb).) Guessing gets 0.5. Accuracy would
# mislead here, since answering "White" every time is usually right.

# %%
income = data.features["fam_inc"]
clues = {
    "GPA": ["ugpa"],
    "family income": income,
    "LSAT": ["lsat"],
    "LSAT, GPA and income": [*RECORD, *income],
    "all columns but race": data.X.columns.drop("race"),
}


# %%
def guess_race(fold: Fold) -> Rows:
    for name, columns in clues.items():
        model = logistic().fit(fold.train.X[columns], fold.train.X["race"])
        guess = model.predict_proba(fold.test.X[columns])[:, 1]
        auc = roc_auc_score(fold.test.X["race"], guess)
        yield {"clues": name, "auc": auc}


guesses = run(guess_race, [data], splits)

# %% tags=["hide-input"]
figure = sns.catplot(
    guesses,
    x="auc",
    y="clues",
    kind="point",
    errorbar="sd",
    linestyle="none",
    linewidth=1.5,
    color=plots.COLORS["acc"],
    height=2.3,
)
figure.refline(x=0.5, linestyle=":").ax.text(0.505, 4, "guessing")
figure.set_axis_labels("How well race can be told (AUC ± sd of folds)", "")
plots.show(
    figure.set(xlim=(0.48, 1)),
    alt="""The AUC for predicting race from five sets of features. Each beats
    guessing, a dotted line at 0.5. The LSAT is the best single clue, and all
    the columns together do best.""",
    name="proxies",
)

# %%
auc, gap = guesses.groupby("clues")["auc"].mean(), -100 * rule.spd
say(
    f"""The LSAT alone tells the groups apart with an AUC of {auc.LSAT:.2f},
    and all the columns, which include the law school's tier and the grades
    earned there, reach {auc.max():.2f}. Deleting race takes the gap in
    admissions from {gap.aware:.0f} points only to {gap.unaware:.0f}.""",
    check={
        "every clue beats guessing": guesses["auc"] > 0.5,
        "all the columns do best": auc.idxmax() == "all columns but race",
        "the LSAT is the best alone": auc[["GPA", "family income"]] < auc.LSAT,
        "most of the gap stays": gap.aware / 2 < gap.unaware < gap.aware,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "proxies",
    f"""Deleting race takes the gap in admissions from {gap.aware:.0f} points
    only to **{gap.unaware:.0f}**.""",
    figure.ax,
    alt="""The AUC for telling race from five sets of features. Each beats
    guessing, and all the columns together do best.""",
    xlabel="How well race can be told (AUC)",
)

# %% [markdown]
# Nor can we simply go on deleting proxies, for the strongest of the three
# tried alone is the admission test itself.
#
# ## Counterfactual fairness: the same person in another life
#
# Unawareness imagines changing an applicant's race and nothing else. But had
# she grown up in the other group, she might have had other schools, other
# tutors and so another record.
# [Kusner et al. (2017)](../../book/references.md) call a prediction
# *counterfactually fair* if it would have been the same in that other life.
#
# No data set records a life that was not lived. We need a *causal model*,
# which says what affects what. Its graph has an arrow from each cause to its
# effect.

# %% tags=["hide-input"]
nodes = {
    "race, S": (0, 1),
    "background, U\n(not observed)": (2, 1),
    "LSAT": (1, 2),
    "GPA": (1, 0),
    "passes\nthe bar, y": (1, 1),
}
figure, ((ax,),) = plots.grid(height=2.6)
box = {"boxstyle": "round,pad=0.5", "facecolor": "white"}
race, background, lsat, gpa, passes = (
    ax.text(*place, name, ha="center", va="center", bbox=box)
    for name, place in nodes.items()
)
arrows = product([race, background], [lsat, gpa, passes])
for cause, effect in [*arrows, (lsat, passes), (gpa, passes)]:
    arrow = {"arrowstyle": "-|>", "color": "black", "shrinkA": 7, "shrinkB": 7}
    arrow |= {"patchA": cause, "patchB": effect}
    ends = effect.get_position(), cause.get_position()
    ax.annotate("", *ends, arrowprops=arrow)
ax.set(xlim=(-0.5, 2.5), ylim=(-0.3, 2.3))
ax.set_axis_off()
plots.show(
    figure,
    alt="""A causal graph. Race and an unobserved background each point to
    LSAT, GPA and passing the bar. LSAT and GPA also point to passing the bar.
    Nothing points to race, and nothing joins race to background.""",
)

# %% [markdown]
# *Background*, $U$, is everything about a person that race did not affect,
# from talent to luck on the day. An arrow out of race stands for the ways in
# which a society treats people of that race. The equations are as simple as
# can be:
#
# $$\text{LSAT} = \mu_\text{LSAT}(S) + U_\text{LSAT}, \qquad
#   \text{GPA} = \mu_\text{GPA}(S) + U_\text{GPA},$$
#
# where $\mu(S)$ is the mean in group $S$. They assume four things.
#
# 1. **Background is independent of race.** The whole difference between the
#    groups' records is an effect of race, and none of it comes from a common
#    cause or from who got into this data.
# 2. **Race shifts everyone's record by the same amount.**
# 3. **LSAT and GPA do not cause each other.** They go together because the
#    two parts of $U$ do.
# 4. **Every path from race to the record is unfair**, so none may count.
#
# A counterfactual then takes three steps. Suppose that the mean LSAT is 33 in
# B's group and 38 in the other. First *infer* her background: she scored 36,
# so $U = 36 - 33 = 3$. Then *change* her group. Last, *recompute* her record
# from the same background: $38 + 3 = 41$. An unaware rule that admits from 37
# up refuses her in this life and admits her in the other. A rule that looks
# only at $U$ sees 3 in both.


# %%
class Background(TransformerMixin, BaseEstimator):
    """The causal model. `transform` infers U from race and the record."""

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.means_ = X.groupby("race")[RECORD].mean()
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return X[RECORD] - self.means_.loc[X["race"]].to_numpy()


# %%
def shifted(train: pd.DataFrame, X: pd.DataFrame) -> pd.DataFrame:
    """The people in X, had each been in the other group."""
    causes = Background().fit(train)
    u = causes.transform(X)  # infer
    race = 1 - X["race"]  # change
    record = u + causes.means_.loc[race].to_numpy()  # recompute
    return record.assign(race=race)[FORM]


# %% [markdown]
# Given those two means, the code must send B from 36 to 41.

# %%
means = pd.DataFrame({"race": [0, 1], "lsat": [33, 38], "ugpa": [3.0, 3.25]})
b = pd.DataFrame({"race": [0], "lsat": [36], "ugpa": [3.5]})
assert shifted(means, b).iloc[0].tolist() == [1, 41, 3.75]

# %% [markdown]
# The *causal* school predicts from $U$ alone. It has to know each applicant's
# race in order to take its effect out. The group means, like everything else,
# come from the training rows.

# %%
models["causal"] = make_pipeline(Background(), logistic())
schools = {name: School(model, example) for name, model in models.items()}
other_life = shifted(train, test)

# %% [markdown]
# Now each school can score every test applicant twice. A person on the
# diagonal has the same score in both lives.

# %% tags=["hide-input"]
both_lives = pd.concat(
    example.test.group.to_frame("group").assign(
        school=name, here=school.score(test), there=school.score(other_life)
    )
    for name, school in schools.items()
)
figure = sns.relplot(
    both_lives,
    x="here",
    y="there",
    col="school",
    hue="group",
    hue_order=[data.unprivileged, data.privileged],
    palette=[plots.COLORS["unprivileged"], plots.COLORS["privileged"]],
    s=12,
    linewidth=0,
    height=3.2,
)
for ax in figure.axes.flat:
    ax.plot([0, 1], [0, 1], color="gray", linewidth=0.8, zorder=1)
plots.show(
    figure.set_axis_labels("Score in this life", "Score in the other group"),
    alt="""Each test applicant's score against their score had they been in
    the other group. For the aware and unaware models, Non-White applicants
    lie above the diagonal and White applicants below it. For the causal
    model everyone lies on the diagonal.""",
)

# %% [markdown]
# Here is the same test in every fold. How far does a score move on average,
# and for what share of people does the decision flip?


# %%
def two_lives(fold: Fold, counterfactual: Callable = shifted) -> Rows:
    X, other = fold.test.X, counterfactual(fold.train.X, fold.test.X)
    for name, model in models.items():
        school = School(model, fold)
        moved = school.score(other) - school.score(X)
        toward_white = np.where(X["race"] == 0, moved, -moved)
        yield {
            "model": name,
            "score moves": np.abs(moved).mean(),
            "higher if White": np.mean(toward_white > ROUNDING),
            "flips": np.mean(school.admits(other) != school.admits(X)),
            **outcomes(fold, school.admits(X)),
        }


# %%
lives = run(two_lives, [data], splits)
shown = ["score moves", "flips", "higher if White"]
summarize(by_seed(lives, "model", metrics=shown).loc[data.title])

# %% [markdown]
# The causal school keeps its promise: no score moves, and no decision flips.
# Under the other two, *every* applicant scores higher as White than as
# Non-White. Even the unaware school, which never sees race, would decide
# otherwise for many of them.
#
# Here is what the promise costs and buys, as changes from the unaware school
# with 95% intervals. For SPD it is the change in the gap's size, so negative
# means narrower.

# %%
against_unaware = change(lives, "unaware", metrics=["pass rate", "spd"])
with_intervals(against_unaware.loc[data.title])

# %%
life = lives.groupby("model").mean(numeric_only=True)
causal, others = life.loc["causal"], life.drop("causal")
fall = -100 * against_unaware.loc[data.title, "causal", "pass rate"]
say(
    f"""The gap all but closes, to {causal.spd:.3f}, and the pass rate of those
    admitted falls by {fall.change:.1f} points.""",
    check={
        "no causal score moves": causal["score moves"] < ROUNDING,
        "no causal decision flips": causal.flips == 0,
        "the others always favor White": others["higher if White"] == 1,
        "many of their decisions flip": others.flips > 0.1,
        "the gap all but closes": abs(causal.spd) < 0.05,
        "the pass rate falls": fall.high > 0,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "other-life",
    f"""If our causal model is right, a school that never sees race would
    decide otherwise for **{life.flips.unaware:.0%}** of applicants.""",
    figure.axes_dict["unaware"],
    alt="""Each score against the score in the other group. Non-White
    applicants lie above the diagonal, and White ones below it.""",
    ylabel="Score in the other group",
)

# %% [markdown]
# The closing is no discovery. We assumed that $U$ is independent of race, and
# if it is, any rule that uses only $U$ has statistical parity.
#
# ### What if the causal model is wrong?
#
# The causal school was tested in a world made from its own equations, so
# that test could catch a slip in the code but not a false assumption. The
# first two assumptions do have a consequence that we can see: $U$ should be
# spread alike in both groups. Here is the standard deviation of its LSAT part.

# %%
u = Background().fit(train).transform(test)["lsat"].groupby(example.test.group)
u.agg(["size", "std"]).round(2)

# %%
unequal = levene(*(values for _, values in u))
off_scale = (other_life["lsat"] > data.X["lsat"].max()).sum()
say(
    f"""The spreads differ by more than chance would give, and our model hands
    {off_scale} of the test applicants an LSAT above the top of the scale.""",
    check={
        "the spreads clearly differ": unequal.pvalue < 0.001,
        "some scores leave the scale": off_scale > 0,
    },
)

# %% [markdown]
# Here is a rival model with the same graph. In the other group, a person
# would keep their *rank* within the group, not their distance from its mean.


# %%
def same_rank(train: pd.DataFrame, X: pd.DataFrame) -> pd.DataFrame:
    other = X[FORM].assign(race=1 - X["race"])
    for race, column in product([0, 1], RECORD):
        own, peers = X["race"] == race, train["race"] == race
        values = train[column]
        rank = percentileofscore(values[peers], X[column][own], "mean")
        other.loc[own, column] = np.percentile(values[~peers], rank)
    return other


# %%
rival = run(partial(two_lives, counterfactual=same_rank), [data], splits)
summarize(by_seed(rival, "model", metrics=shown[:2]).loc[data.title])

# %%
flips = rival.groupby("model")["flips"].mean()
say(
    f"""In the rival's world the causal school's decision flips for
    {flips.causal:.1%} of applicants: far fewer than the unaware school's
    {flips.unaware:.0%}, but not none.""",
    check={"far fewer flip, but some": 0 < flips.causal < flips.unaware / 3},
)

# %% [markdown]
# A model is counterfactually fair only *relative to a causal model*, and data
# can refute a causal model but never single out the true one.
#
# ## The ideas disagree
#
# Return to the applicant and her classmate. Give them the same record and
# different races, and ask each school.

# %%
classmates = pd.DataFrame({"race": [0, 1], "lsat": 36, "ugpa": 3.2})
scores = pd.DataFrame(
    {name: school.score(classmates) for name, school in schools.items()},
    index=["Non-White", "White"],
)
scores.round(3)

# %%
lead = scores.loc["White"] - scores.loc["Non-White"]
guard({"the three disagree": lead.causal < lead.unaware == 0 < lead.aware})

# %% [markdown]
# The aware school prefers the White classmate, the unaware school cannot
# tell them apart, and the causal school prefers the Non-White one, for whom
# the same record implies a stronger background. By our similarity metric that
# is unfair. By a metric that measured distance in $U$, the two would not be
# similar at all. Each idea rests on a view of what a person should get credit
# for, and [the next chapter](sources_of_bias.ipynb) shows why the data alone
# cannot supply one.
#
# ## What this does not show
#
# Everyone in this data was admitted to a law school and reached the bar exam,
# so it says nothing of real rejected applicants, and that selection alone
# could break the first assumption. "Non-White" merges groups with different
# histories. Whether it even makes sense to change a person's race and hold
# the rest of them fixed is open to dispute. Our lottery is one rule that obeys
# the metric; Dwork et al. find the best one, by linear programming. And a
# rule that uses race, even to remove its effect, may be
# [unlawful](should_a_model_decide.ipynb#why-not-use-the-group-on-the-day).
# [Who pays?](../beyond/who_pays.ipynb) returns to individuals, and
# follows them through the remedies for a gap between groups.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: A quick audit
#
# An auditor changes only `race` in the test rows, leaves each record as it is,
# and counts the decisions that flip. Predict how the causal school's flips
# compare with the aware school's. Then run her audit on all three schools, and
# explain why it disagrees with ours.

# %% tags=["starter"]
causal_flips = ...  # "none", "far fewer", "about as many" or "far more"
relabeled = ...  # `test`, with everyone in the other group
quick_flips = ...  # a dictionary: each school's share of flipped decisions

# %% tags=["check"]
with Check("Which audit would the rejected applicant ask for?") as check:
    check.answered(causal_flips, relabeled, quick_flips)
    check.that(
        check.numbers(relabeled["race"], test["race"]) == 1 - test["race"],
        "Change everyone's group: 0 becomes 1, and 1 becomes 0.",
    )
    check.close(
        relabeled[RECORD],
        test[RECORD],
        "The records have moved too, as in our audit. Hers leaves them alone.",
    )
    hers = test.assign(race=test["race"] == 0).astype({"race": int})
    flipped = pd.DataFrame(
        {name: s.admits(hers) ^ s.admits(test) for name, s in schools.items()}
    )
    check.avoids(quick_flips, flipped.sum(), "Give shares, not counts.")
    check.close(
        quick_flips,
        flipped.mean(),
        "Compare each person's two decisions, and count flips either way.",
    )
    times = flipped.causal.sum() / max(flipped.aware.sum(), 1)
    sizes = ["none", "far fewer", "about as many", "far more"]
    happened = sizes[np.searchsorted([0, 0.5, 2], times)]
    check.predicted(causal_flips, sizes, happened, "the causal school's flips")

# %% tags=["solution"]
causal_flips = "about as many"
relabeled = test.assign(race=1 - test["race"])
quick_flips = {
    name: (own.admits(relabeled) != own.admits(test)).mean()
    for name, own in schools.items()
}

# %% tags=["solution"]
quick = pd.Series(quick_flips)
say(
    f"""The unaware school flips no decision, the aware school
    {quick.aware:.0%} of them, and the causal school {quick.causal:.0%}.""",
    check={
        "the unaware school flips none": quick.unaware == 0,
        "the others are alike": 0.8 < quick.causal / quick.aware < 1.25,
    },
)

# %% [markdown] tags=["solution"]
# The only school that passed our audit fails hers. She asks whether race
# matters *given the record*, and the causal school uses race on purpose, to
# undo its effect on the record. We asked whether race matters *in all*, by way
# of the record too. An audit that swaps one column has already taken the side
# of unawareness.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: A stricter metric
#
# A committee decides that a record should count for only a tenth as much as
# `ALLOWED` says. Reshape the lottery's chances so that they obey the new
# metric, still favor better records, and fill about the same places. Explain
# what happens to SPD and to the pass rate. Which rule obeys *every* metric?

# %% tags=["starter"]
old_chance = lottery(unaware, test)
new_chance = ...  # an array like old_chance

# %% tags=["check"]
with Check("Now find its SPD and its pass rate.") as check:
    check.answered(new_chance)
    yours = check.numbers(new_chance, like=old_chance, share=True)
    check.that(
        ~unfair_pairs(yours[:500], test[RECORD][:500] * ALLOWED / 10),
        "Some pairs still differ by more than the new metric allows.",
    )
    check.that(
        min(abs(yours.mean() - p) for p in (places, old_chance.mean())) < 0.05,
        "That obeys the metric, but how many places does it fill? Toward "
        "which value should the chances shrink?",
    )
    check.that(
        np.cov(yours, old_chance)[0, 1] > 0.05 * old_chance.var(),
        "Better records should keep as much advantage as the metric allows.",
    )

# %% tags=["solution"]
new_chance = places + (old_chance - places) / 10

# %% tags=["solution"]
old_pass = np.average(example.test.y, weights=old_chance)
new_pass = np.average(example.test.y, weights=new_chance)
hat = example.test.y.mean()
say(
    f"""On this one split the expected pass rate falls from {old_pass:.1%} to
    {new_pass:.1%}, most of the way to the {hat:.1%} of drawing names from a
    hat.""",
    check={"it falls most of the way": hat < new_pass < (hat + old_pass) / 2},
)

# %% [markdown] tags=["solution"]
# Every difference between two chances shrinks tenfold, so the expected SPD
# does too. The hat obeys every metric, since it gives everyone the same
# chance. The condition limits how differently people are treated, and never
# asks that a rule be useful.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Answer the applicant
#
# A White applicant is refused by the causal school, and her Non-White
# classmate with the same record is admitted. Write the school's reply in a
# paragraph. Then write her best objection, aimed at one of the causal model's
# four assumptions. Could any data settle it?

# %% [markdown] tags=["solution"]
# The school can say that it rewards what an applicant brought to her
# circumstances. The same record was harder to earn in the other group, and had
# she been born into it, her decision would have been the same.
#
# Her strongest objection is to the second assumption. The school credits every
# Non-White applicant with the same hardship and every White one with the same
# advantage, though she may have grown up poor and her classmate rich. Data can
# count against that assumption, as the unequal spreads did, and a model with
# family income might do better. The fourth assumption is another matter:
# whether a path is *unfair* is a moral claim, which no data can test. A good
# answer tells the two kinds apart.

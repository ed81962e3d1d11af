# %% [markdown]
# # Whom does each method help?
#
# *Reject option* keeps a model's scores, and inside a band of ±0.1 around the
# threshold it approves the unprivileged group and refuses the privileged one.
# *Adversarial debiasing* retrains the model against an adversary that tries to
# guess each person's group. If the two approve different people, is there a
# pattern to which ones? One theory says that retraining helps those who are
# *typical* of their group, while a band helps whoever is near the threshold.

# %% [markdown] tags=["paper"]
# That is the paper's theory, and we saw it come true in [an invented
# town](when_to_intervene.ipynb). Its evidence is one significance test between
# two groups of women, of whom one group has four members. We first try the
# theory on the records as they stand. Then we add the paper's bias, and repeat
# its test.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - compute the commonality index, and say what its coding decides;
# - judge a significance test that rests on a handful of people;
# - turn a theory into a prediction that uses every row.
#
# Allow 15 minutes to read, and 30 for the exercises.

# %% tags=["parameters"]
datasets = ["german"]
seeds = 200
first_seeds = 30  # the first experiment uses at most this many of them
added_bias = 0.0  # in that one, the chance of spoiling an unprivileged label

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import seaborn as sns
from scipy import stats

from fairnb import claims, findings, plots
from fairnb.datasets import Dataset, load_all
from fairnb.exercises import Check
from fairnb.experiments import Fold, Rows, by_seed, estimate, run
from fairnb.experiments.commonality import (
    beyond_score,
    binary_features,
    commonality,
    compare_groups,
    index_of,
    lift_correlation,
    shares_significant,
)
from fairnb.experiments.two_methods import (
    MAIN,
    SETUPS,
    both_adversaries,
    each_split,
    overwrite,
    run_setups,
    splits,
)
from fairnb.prose import introduce, say, stop_unless, summarize

stop_unless(len(datasets) == 1, "This chapter takes one data set at a time.")
stop_unless(0 <= added_bias <= 1, "added_bias must be from 0 to 1.")
stop_unless(first_seeds >= 1, "first_seeds must be at least 1.")

# %%
studies = load_all(datasets)
introduce(studies)

# %% tags=["hide-input"]
(data,) = studies
stop_unless(
    len(binary_features(Fold(data, data, seed=0, number=0))) > 0,
    "The index needs a feature that is yes or no, or text. Name one, or list "
    "a column of codes under categorical.",
)
stop_unless(
    (data.group == data.unprivileged).sum() >= findings.SMALL_GROUP,
    f"A correlation within the group {data.unprivileged!r} needs at least "
    f"{findings.SMALL_GROUP} of its members.",
)

# %% [markdown]
# ## How typical is each person?
#
# Take an invented group of seven people, A to G, and three yes-or-no features.
# A feature is as *common* as the share of the group who hold it. A person's
# **commonality index** is the sum of those shares over the features that they
# hold.

# %% [markdown] tags=["paper"]
# This is the paper's toy example, which we rebuilt from its text.

# %%
holders = {"feature 1": "ABCG", "feature 2": "DG", "feature 3": "ABEG"}
toy = pd.DataFrame(0, index=list("ABCDEFG"), columns=list(holders))
for feature, who in holders.items():
    toy.loc[list(who), feature] = 1

# %%
shares = toy.mean()
index = toy @ shares
assert np.allclose(index, commonality(toy, group=toy))
toy.assign(index=(7 * index).map("{:.0f}/7".format))

# %% [markdown]
# G holds everything and scores highest, and F holds nothing and scores zero.
# Notice that *lacking* a feature never counts, even when most of the group
# lack it too. The index therefore depends on which way each question is put.
#
# In a real table we take every yes-or-no column, including each category of a
# text feature. The shares come from the unprivileged training rows.
#
# ## Does retraining favor the typical?
#
# The theory makes a prediction about everyone in the group. Of two people with
# the same baseline score, the adversarial model should give the more typical
# one the higher score.
#
# `lift_correlation` measures that on the unprivileged test rows of a 70/30
# split. It takes the index and the adversarial model's score, and removes from
# each what the baseline's score accounts for, by fitting a parabola and
# subtracting it. Then it correlates what is left. The theory says that the
# result is positive.


# %%
def typical_and_favored(fold: Fold, people: pd.DataFrame, lists: dict) -> Rows:
    for features, columns in lists.items():
        index = index_of(fold, columns)
        yield {
            "features": features,
            "correlation": lift_correlation(index, people),
            "people": people.loc[index.index].assign(index=index),
        }


# %% [markdown]
# We try two adversaries. One aims at equal approval rates (*statistical
# parity*), and the other at approvals that turn out right equally often in
# both groups (*predictive parity*).

# %%
adversaries = both_adversaries(overwrite(added_bias))


def with_each_adversary(fold: Fold) -> Rows:
    lists = {"all": binary_features(fold)}
    for name, setup in adversaries.items():
        people = setup.decide(setup.biased(fold))
        for row in typical_and_favored(fold, people, lists):
            yield {"setup": name, **row}


first = run(with_each_adversary, studies, splits(min(seeds, first_seeds)))

# %%
summarize(by_seed(first, "setup", metrics=["correlation"]), digits=2)


# %% tags=["answer", "hide-input"]
def favors(aim: str) -> str:
    found = estimate(first[first["setup"] == aim], "correlation")
    mean, low, high = np.clip(found, -1, 1)
    if np.isnan(low):
        return f"""The adversary for {aim} cannot be judged. That takes two
splits or more, and test rows that vary in index and in score in every one."""
    verdict = {
        1: "favors the more",
        -1: "favors the less",
        0: "does not clearly favor the more or the less",
    }[np.sign(mean) * found.clear]
    return f"""The adversary for {aim} {verdict} typical members of
{findings.quoted(data.unprivileged)}. Among equals in baseline score, its score
correlates with the index at {mean:+z.2f} (95% interval {low:z.2f} to
{high:z.2f})."""


def in_short(data: Dataset) -> list[str]:
    return [findings.labels_used(added_bias, data), *map(favors, adversaries)]


findings.answer(studies, in_short)

# %% [markdown]
# ## The published test
#
# From here on the labels carry the paper's bias, and we use the runs and the
# eight set-ups of [the last chapter](credit_study.ipynb).
#
# The paper compares the women whom only reject option approves with those whom
# only the adversarial model approves. It uses Welch's test, which asks whether
# two means differ by more than their spreads would explain. Its statistic, t,
# is negative if the adversary's women are the more typical. Its own summary is
# enough to redo the arithmetic.

# %%
(german,) = claims.papers_data("p2", studies)
stop_unless(seeds >= 2, "The rest of the chapter needs two seeds or more.")


def summary(group: str) -> list[float]:
    ids = [f"index.{group}.mean", f"index.{group}.sd", f"{group}.women"]
    return [claims.published(f"p2.{id}") for id in ids]


many, few = summary("roc-only"), summary("ad-only")  # each: mean, sd, size
t, p = stats.ttest_ind_from_stats(*many, *few, equal_var=False)

# %%
say(
    f"""From the published means, deviations and counts we get t = {t:.2f} and
    p = {p:.3f}. The paper prints t = {claims.published("p2.index.t")}.""",
    check={"t is as printed": abs(t - claims.published("p2.index.t")) < 0.05},
)

# %% [markdown]
# So the arithmetic is right. The question is whether another run would say the
# same.
#
# **Our tests.** The paper's significance test passes if it is significant at
# 5%, in the published direction, in most of our runs. We also test its theory
# more directly. The correlation that we met above must on average be positive.
# And among the women whom the baseline refuses, being *rescued*, or approved
# after all, by the band must on average correlate with the index by less than
# 0.1 either way.
#
# ## Which features?
#
# The paper's list of binary features is in a table that we did not have. So
# we try three lists, each drawn up from the training rows.
#
# - **All:** every 0/1 column. This is our main choice, since it takes no
#   judgment.
# - **Commonest:** the eight columns that the most women hold.
# - **Proxies:** the eight that most set women apart from men. If the theory
#   is right, this list should show it best.


# %%
def feature_lists(fold: Fold) -> dict[str, list[str]]:
    columns = binary_features(fold)
    women, men = fold.train.X.groupby("sex")[columns].mean().to_numpy()
    return {
        "all": columns,
        "commonest": list(pd.Series(women, columns).nlargest(8).index),
        "proxies": list(pd.Series(women - men, columns).nlargest(8).index),
    }


folds = each_split(german, seeds)
lists_in = {fold.seed: feature_lists(fold) for fold in folds}
results = run_setups(
    lambda f, people: typical_and_favored(f, people, lists_in[f.seed]),
    SETUPS,
    folds,
)
results = results.set_index(["setup", "features", "seed"]).sort_index()

# %% [markdown]
# One more thing could produce the published result. The two groups of women
# differ in their baseline score by construction: reject option approves every
# woman above 0.4, so those whom only the adversary approves all lie below it.
# If typical women simply score lower, the groups will differ in the index
# whatever the adversary does. So we run the test twice, the second time on
# what is left of the index once the score is accounted for.


# %%
def welch(women: pd.DataFrame, given_score: bool = False) -> pd.Series:
    index = women["index"]
    if given_score:
        index = beyond_score(index, women["score"])
    return pd.Series(compare_groups(index, women))


as_is = results["people"].apply(welch)
given_score = results["people"].apply(welch, given_score=True)

# %% [markdown]
# ## There is often hardly anyone to test
#
# Welch's test needs at least two women in each group.

# %%
sizes = (
    as_is.xs("all", level="features")
    .groupby("setup")
    .agg({"roc-only.n": "median", "ad-only.n": "median", "p": "count"})
)
sizes.loc[list(SETUPS)].astype(int).set_axis(
    [
        "median women, reject option only",
        "median women, adversarial only",
        "testable runs",
    ],
    axis=1,
)

# %% [markdown]
# And here is what the test says, as a percentage of all runs. A run that
# cannot be tested counts as not significant, so where fewer than half are
# testable, no effect could reach the dotted line that our test asks for. Such
# a set-up is no evidence against the paper, and does not count as a failure.

# %%
tests = pd.concat({"index as is": as_is, "index given score": given_score})
tests = tests.rename_axis(["index", "setup", "features", "seed"])
percent = 100 * tests.groupby(level=[0, 1, 2]).apply(shares_significant)

# %% tags=["hide-input"]
grid = sns.catplot(
    percent.reset_index(),
    x="as published",
    y="setup",
    order=list(SETUPS),
    hue="index",
    col="features",
    kind="point",
    errorbar=None,
    linestyle="none",
    markers=["o", "s"],
    markersize=4,
    dodge=0.3,
    palette=[plots.COLORS["adversarial"], plots.COLORS["baseline"]],
    height=3.8,
)
grid.set_titles("List: {col_name}").refline(x=50, color="k", linestyle=":")
grid.set(xlim=(-4, 100), xlabel="", ylabel="")
grid.axes[0, 1].set_xlabel(
    "Percent of runs significant in the published direction"
)
plots.show(
    grid,
    alt="""For eight set-ups and three lists of features, the percentage of
    runs in which the test is significant in the published direction, with
    and without accounting for the score. A dotted line marks half.""",
)

# %%
in_main = percent.loc["index as is", MAIN, "all"]
found = percent.loc["index as is", "as published"]
best_setup, best_features = best = found.idxmax()
adjusted = percent.loc["index given score", "as published"][best]

# %%
say(
    f"""In the main set-up, the published result appears in
    {in_main["as published"]:.0f}% of runs, and its *opposite* in
    {in_main["opposite"]:.0f}%. In {100 - in_main["testable"]:.0f}% there are
    too few women to test: the median size of the second group is
    {sizes.loc[MAIN, "ad-only.n"]:.0f}, against the paper's four.

    The best of our {len(found)} combinations is “{best_setup}” with the
    features “{best_features}”, at {found[best]:.0f}%. Accounting for the score
    takes that to {adjusted:.0f}%, so what effect there is does not come from
    the score alone.""",
    check={
        "the main set-up seldom shows it": in_main["as published"] < 5,
        "our second group is smaller": sizes.loc[MAIN, "ad-only.n"] < 4,
        "most of the effect outlasts the score": adjusted > found[best] / 2,
    },
)

# %% [markdown]
# ## With all the women, it depends on the adversary
#
# A test on a handful of people can miss a real effect. The correlation with
# which we began uses all the women in each run's test rows. Here it is under
# the paper's bias, for each set-up and each list of features.

# %%
lift = results["correlation"].unstack("features")
mean_lift = lift.groupby("setup").mean()
summarize(lift.loc[list(SETUPS)].add_prefix("list: "), digits=2)

# %%
say(
    f"""**Whether retraining favors typical women depends on the adversary.**
    One for statistical parity does: given the baseline's score, its own
    correlates with the index at {mean_lift.proxies["SPD adversary"]:+.2f}, if
    the index is built from features that set women apart. With our adversary
    for predictive parity, the paper's stated criterion, the correlation is
    {mean_lift.proxies[MAIN]:+.2f}. With that one, the paper's test could be
    made in {sizes.loc[MAIN, "p"]} of {seeds} runs, and gave the published
    result in {in_main["as published"] * seeds / 100:.0f}.""",
    name="typical-women",
    check={
        "one adversary favors the typical": mean_lift.loc["SPD adversary"] > 0,
        "the other does not": mean_lift.loc[MAIN] < 0,
    },
)

# %% [markdown]
# That leaves the other half of the theory: that the band takes no notice of
# how typical a woman is. Among those whom the baseline refuses, we correlate
# the index with being rescued, in each run of the main set-up.


# %%
def rescue_correlation(women: pd.DataFrame) -> float:
    refused = women[~women["baseline"]]
    return refused["index"].corr(refused["reject option"].astype(int))


by_band = results.loc[(MAIN, "all"), "people"].map(rescue_correlation)
by_band.agg(["mean", "std"]).to_frame("correlation with rescue").round(2)

# %% [markdown]
# ## Published against reproduced
#
# The main set-up with all features decides each verdict. The other
# combinations are its variants. The published t and p are one test, so they
# get one verdict.

# %% tags=["hide-input"]
main = as_is.loc[MAIN, "all"]
lists = ["all", "commonest", "proxies"]
others = {
    f"“{setup}” and the features “{features}”": (setup, features)
    for setup in SETUPS
    for features in lists
    if (setup, features) != (MAIN, "all")
}
groups = {"roc-only": "reject option", "ad-only": "adversarial debiasing"}
summaries = [
    claims.one_run(
        f"p2.index.{group}.{statistic}",
        f"Index of the women approved only by {method}: {statistic}",
        main[f"{group}.{statistic}"],
        variants={
            f"the features “{name}”": as_is.loc[MAIN, name][
                f"{group}.{statistic}"
            ]
            for name in lists[1:]
        },
        data=german,
    )
    for group, method in groups.items()
    for statistic in ["mean", "sd"]
]

# %% tags=["hide-input"]
correlations = {name: results.correlation[key] for name, key in others.items()}
claims.report(
    summaries,
    claims.significance(
        "p2.index.t",
        "The adversary's women are the more typical: t, with its p",
        main,
        show="t",
        sign=-1,
        variants={name: as_is.loc[key] for name, key in others.items()},
        data=german,
    ),
    claims.numbers("p2.index", {"p": None}, data=german),
    claims.findings(
        "p2.words.index",
        {"band": by_band, "typical": lift.loc[MAIN, "all"]},
        variants={"typical": correlations},
        data=german,
    ),
)

# %% [markdown]
# ## What this does not show
#
# A trained model puts chance weights on its features, and those alone can make
# a correlation. So this describes models trained on these rows, and need not
# hold for others. And the index is one way to be typical among many: the same
# people, with the questions put another way, would be ranked differently.

# %% [markdown]
# The size of the index depends on how many features it sums, so its published
# means and deviations say more about our lists than about the paper. The
# paper's own list may behave differently from all three of ours. And failing
# to find an effect among a few women is not finding that there is none: the
# [next chapter](does_it_hold.ipynb) checks that this test can see the effect
# when it is there.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Ask it the other way
#
# Reverse feature 2 of the toy example, so that 1 means "does not hold it".
# Nobody has changed, and G was the most typical. Predict whether she still is,
# and then compute the index. Last, write an index that such a change leaves
# alone, by giving credit for *lacking* what most people lack.

# %% tags=["starter"]
reworded = toy.assign(**{"feature 2": 1 - toy["feature 2"]})
still_g = ...  # "yes" or "no"
reworded_index = ...  # a number for each person, such as 1.29 for 9/7


def either_way(table: pd.DataFrame) -> pd.Series:
    return ...


# %% tags=["check"]
with Check("Who is the most typical by your index?") as check:
    check.answered(still_g, reworded_index, either_way(toy.copy()))
    recomputed = pd.Series(commonality(reworded, group=reworded), toy.index)
    check.close(
        reworded_index,
        recomputed,
        "Reversing a feature changes its share too. Did you recompute it?",
    )
    as_asked = check.numbers(either_way(toy.copy()), like=recomputed)
    for question in toy:
        turned = either_way(toy.assign(**{question: 1 - toy[question]}))
        check.that(
            np.isclose(check.numbers(turned, like=recomputed), as_asked),
            f"`either_way` depends on the wording of {question}. What should "
            "a 0 earn?",
        )
    check.that(
        as_asked["A"] > as_asked[["C", "D", "G"]],
        "A is with the majority on every feature. C, D and G are not.",
    )
    leads = "yes" if recomputed.idxmax() == "G" else "no"
    check.predicted(still_g, ["yes", "no"], leads, "G staying first")

# %% tags=["solution"]
still_g, reworded_index = "no", reworded @ reworded.mean()


def either_way(table: pd.DataFrame) -> pd.Series:
    held = table.mean()
    return table @ held + (1 - table) @ (1 - held)


# %% tags=["solution"]
ahead_of_g = (reworded_index > reworded_index["G"]).sum()
first_two = set(either_way(toy).nlargest(2).index)

# %% tags=["solution"]
say(
    f"{ahead_of_g} of the other six are now more typical than G.",
    check={
        "G is overtaken": ahead_of_g > 0,
        "the new index puts A and B first": first_two == {"A", "B"},
    },
)

# %% [markdown] tags=["solution"]
# She was first because she held the most features, a rare one among them, and
# even a rare feature adds to the index. The new index credits each answer with
# the share of the group who give the same one. It puts A and B first, who are
# with the majority on everything, however the questions are worded.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: One woman fewer
#
# `many` and `few` hold the published mean, deviation and size of each group.
# Shrink the group of four to three, and then to two, and find Welch's p-value
# each time. The statistic t stays large, so why does p move so much?

# %% tags=["starter"]
p_with = {3: ..., 2: ...}  # two-sided, as in the chapter

# %% tags=["check"]
with Check("Now look at t, and explain the p-values.") as check:
    check.answered(p_with)
    fewer = (*many, *few[:2], np.array([3, 2]))
    if_pooled, if_welch = (
        pd.Series(stats.ttest_ind_from_stats(*fewer, same).pvalue, [3, 2])
        for same in (True, False)
    )
    check.avoids(
        p_with,
        if_pooled,
        "SciPy assumes equal spreads unless told not to. Welch does not.",
    )
    check.close(p_with, if_welch, "Change only the last entry of `few`.")

# %% tags=["solution"]
shrunk = {
    n: stats.ttest_ind_from_stats(*many, *few[:2], n, equal_var=False)
    for n in (3, 2)
}
p_with = {n: test.pvalue for n, test in shrunk.items()}

# %% tags=["solution"]
say(
    f"""With three women p is {p_with[3]:.3f}, and with two it is
    {p_with[2]:.2f}, though t is still {shrunk[2].statistic:.1f}.""",
    check={
        "three women suffice, and two do not": p_with[3] < 0.05 < p_with[2],
        "t stays large": abs(shrunk[2].statistic) > 3,
        "we often have two or fewer": main["ad-only.n"].le(2).mean() > 0.25,
    },
)

# %% [markdown] tags=["solution"]
# Nearly all the uncertainty comes from the small group, whose spread is itself
# estimated from those few women, so the test demands a very large t. Our runs
# often have two such women or fewer. They could miss an effect as large as the
# published one, which is why we added a test that uses everyone.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Twenty-four tries
#
# An analyst has one split of the data, and tries all eight set-ups with all
# three lists. In what share of our splits could she report at least one test
# that is significant at 5%, in the published direction? In what share could
# her rival report the opposite? Guess, then use the columns `p` and `t` of
# `as_is`, where each seed is one split.

# %% tags=["starter"]
could_confirm = ...  # a share of the seeds
could_refute = ...

# %% tags=["check"]
with Check("Compare them with the best point in the figure.") as check:
    check.answered(could_confirm, could_refute)
    by_split = as_is.groupby("seed").apply(shares_significant)
    for yours, direction in [
        (could_confirm, "as published"),
        (could_refute, "opposite"),
    ]:
        check.avoids(
            yours,
            by_split[direction].mean(),
            "That is a share of all the tests. She needs only one in her "
            "split.",
        )
        check.close(
            yours,
            by_split[direction].gt(0).mean(),
            "Group by seed, and ask if any test passes. The published t is "
            "negative.",
        )

# %% tags=["solution"]
fired = as_is["p"] < 0.05
could_confirm = (fired & (as_is["t"] < 0)).groupby("seed").any().mean()
could_refute = (fired & (as_is["t"] > 0)).groupby("seed").any().mean()

# %% tags=["solution"]
say(
    f"""She could confirm the theory in {could_confirm:.0%} of splits, and her
    rival could refute it in {could_refute:.0%}.""",
    check={"either could, often": min(could_confirm, could_refute) > 0.1},
)

# %% [markdown] tags=["solution"]
# These are not all false alarms, since different adversaries really do lean
# different ways. But a reader who is shown one test cannot tell which case it
# is. That is why we name a main set-up, and count the variants that we tried.
# Nothing here says that the paper's authors tried more than one.

# %% [markdown] tags=["exercise"]
# ### Exercise 4: The typical or the borderline?
#
# Suppose that the theory is true, and that either method will give the same
# number of women a loan. Is it better to help the typical members of the
# group, or the borderline ones? Argue the side that you like less.

# %% [markdown] tags=["solution"]
# For the typical: a model that cannot see sex discriminates through proxies,
# so the women who hold the most proxies were marked down the most. Helping
# them returns what was taken. A band gives as much to a woman who was never
# marked down at all.
#
# For the borderline: they are the refused women likeliest to repay, if the
# score means anything, so the loans do the least damage to borrower and bank.
# And "typical" is the analyst's construction, as Exercise 1 showed. A woman
# should not have to resemble other women to be helped, and those who do not
# may be [a minority within the group](intersections.ipynb).
#
# The first case treats the remedy as compensation for a wrong, and needs to
# know how the wrong was done. The second treats it as the cheapest way to a
# target, and needs to trust the score's order. A good answer says which it
# assumes.

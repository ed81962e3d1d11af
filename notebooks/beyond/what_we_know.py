# %% [markdown]
# # Would it be true of anyone else?
#
# One paper studied defendants and law students, and the other a thousand
# borrowers. You will probably be deciding about somebody else. Which of their
# findings can you take with you?
#
# This chapter puts what the two papers say in words to five data sets. On a
# first visit, read [Three answers](#three-answers), skip to
# [the table](#the-table), and come back to a test when you want to lean on it.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - turn a finding in words into a quantity, a bound and one of three answers;
# - say which of the papers' findings hold on other data, and which reverse;
# - tell *fails* from *cannot tell*, and say what would settle the second.
#
# Allow 30 minutes to read, and 30 for the exercises.

# %% tags=["parameters"]
max_rows = 10_000  # paper 1's tests use a random sample of a larger data set
folds = 10
seeds = 3  # the search, the trees and the curve of twins use only the first
trees = 30  # in each ensemble
orders = 20  # random orders of the features
runs = 30  # of paper 2's experiment

# %% tags=["hide-input"]
import fnmatch
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import HTML
from joblib import parallel_config
from scipy import stats
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from fairnb import claims, experiments, methods, plots
from fairnb.claims import Bound, above, below, between
from fairnb.datasets import Dataset, load_all
from fairnb.exercises import Check
from fairnb.experiments import Fold, Rows, commonality, kfold, measure, run
from fairnb.experiments import two_methods as paper2
from fairnb.methods import F1Threshold, Reweighing, logistic
from fairnb.prose import guard, introduce, say, stop_unless

parallel_config(n_jobs=-1)  # on every core that is free
stop_unless(max_rows >= 3000, "Keep 3,000 rows or more: some groups are rare.")
stop_unless(2 <= folds <= 15, "Use 2 to 15 folds, so that each has everyone.")
stop_unless(min(trees, orders, runs) >= 2, "Use 2+ trees, orders and runs.")

# %% [markdown]
# The data sets are [COMPAS](../../book/data/compas.md),
# [LAW](../../book/data/law.md), [German Credit](../../book/data/german.md),
# [Adult](../../book/data/adult.md) and [Bank](../../book/data/bank.md). Paper
# 1's tests see at most `max_rows` of each. The unprivileged group comes first.

# %%
whole = load_all(["compas", "law-first-try", "german", "adult", "bank"])
studies = [experiments.subsample(data, max_rows) for data in whole]
compas, law, german, adult, bank = titles = [data.title for data in studies]
introduce(studies)

# %% [markdown]
# ## Three answers
#
# Take the name of the data set out of a finding, and what remains is a
# *statement* that could be true anywhere: "the remedy narrows the gap". We
# turn it into a quantity (the change in the gap's size) and a bound (below 0),
# taken from the chapter that reproduced the finding.
#
# The statement **holds** if the quantity's whole 95% interval meets the bound,
# and **fails** if none of it does. Otherwise, or if the quantity is undefined,
# we **cannot tell**. So an interval from −0.08 to −0.02 holds, one from 0.01
# to 0.05 fails, and with one from −0.03 to 0.01 we cannot tell.

# %%
FAILS, CANNOT_TELL, HOLDS = -1, 0, 1


def judge(quantity: pd.DataFrame, bound: Bound) -> pd.DataFrame:
    low, high = quantity["low"], quantity["high"]
    inside = (bound.low < low) & (high < bound.high)
    outside = (high <= bound.low) | (bound.high <= low)
    answer = np.select([inside, outside], [HOLDS, FAILS], CANNOT_TELL)
    return quantity.assign(bound=bound.words, answer=answer)


# %% [markdown]
# A statement with several conditions gets the worst of their answers. One that
# can come true in several ways, such as "some remedy is free", gets the answer
# of its best way. Each becomes a row of the table, and remembers its findings'
# ids in [the scorecard](../../book/scorecard.md), and the data they are about.

# %%
statements = {}


class Statement:
    def __init__(self, chapter: str, words: str, ending: str = "") -> None:
        self.ids, self.conditions = f"{chapter}.{ending}", []
        self.about = [german] if chapter.startswith("p2") else [compas, law]
        if ending.startswith(("compas.", "law.")):
            self.about = [law] if ending.startswith("law.") else [compas]
        statements[words] = self

    def must(self, quantity: pd.DataFrame, be: Bound, way: str = "") -> None:
        self.conditions.append(judge(quantity, be).assign(way=way))

    def answers(self) -> pd.Series:
        ways = pd.concat(self.conditions).groupby(["data", "way"])
        return ways["answer"].min().groupby("data").max()


# %% [markdown]
# The rule for summing up a row is also fixed in advance. A statement
# **travels** if it holds on three data sets and fails on none. It **depends**
# on the data if it holds on one and fails on another. It has **no support** if
# it fails somewhere and holds nowhere. The rest stay **open**.


# %%
def overall(answers: pd.Series) -> str:
    holds, fails = (answers == HOLDS).sum(), (answers == FAILS).sum()
    if fails:
        return "depends" if holds else "no support"
    return "travels" if holds >= 3 else "open"


# %% [markdown]
# Most quantities are an `average` over folds, or how far a model has `moved` a
# metric from the baseline's on the same folds. Both get
# [the corrected interval](../../book/verdicts.md#kinds-of-spread), and a gap
# is compared by its size. For "the gap halves", `times=0.5` compares with that
# share of the baseline. A quantity that is undefined in some folds is averaged
# over the rest, if they are at least half.

# %% tags=["hide-input"]
folds_of = {}


def record(results: pd.DataFrame) -> None:
    by_fold = results.set_index(["data", "seed", "fold"])
    folds_of.update(list(by_fold.groupby("model")))


def on_each(name: str, rows: pd.DataFrame, interval: Callable) -> pd.DataFrame:
    ends = {title: [*interval(own)] for title, own in rows.groupby("data")}
    table = pd.DataFrame(ends, ["estimate", "low", "high"]).T.reindex(titles)
    return table.rename_axis("data").assign(quantity=name)


def defined(rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
    known = rows[[*columns]].notna().all(axis=1)
    enough = known.groupby("data").transform("mean") >= 0.5
    return rows[known & enough].reset_index()


def average(model: str, formula: str) -> pd.DataFrame:
    rows = defined(folds_of[model].eval(f"value = {formula}"), "value")
    interval = partial(experiments.estimate, metric="value")
    return on_each(f"{model}: {formula}", rows, interval)


def moved(
    model: str, metric: str, against: str = "baseline", times: float = 1
) -> pd.DataFrame:
    def interval(own: pd.DataFrame) -> tuple:
        before = own.assign(**{metric: own["old"]})
        return experiments.paired_change(before, own, metric)

    rows = folds_of[model].assign(old=times * folds_of[against][metric])
    name = f"{metric.upper()}: {model} − {times:g} × {against}"
    name = name.replace(" 1 ×", "")
    return on_each(name, defined(rows, metric, "old"), interval)


# %% [markdown]
# ## Paper 1's tests
#
# "The gap" is the size of SPD. All the experiments use the same folds.
#
# ### The labels
#
# [Before any model](../tradeoff/data.ipynb), who has the unfavorable label?


# %%
def labels(fold: Fold) -> Rows:
    S, unfavorable = fold.test.X[fold.test.protected], 1 - fold.test.y
    unprivileged, privileged = unfavorable.groupby(S).mean()
    rates = {"unprivileged": unprivileged, "privileged": privileged}
    yield {"model": "label", "share": 1 - S[unfavorable == 1].mean(), **rates}


record(run(labels, studies, kfold(folds, seeds)))

# %%
state = partial(Statement, "p1.words.data")
row = state("The unprivileged fare worse in the labels", "compas.rearrested")
row.must(average("label", "unprivileged - privileged"), above(0))
row = state("The unprivileged fare over four times worse", "law.failure-ratio")
row.must(average("label", "unprivileged - 4 * privileged"), above(0))
row = state("Most who fare badly are unprivileged", "law.who-fails")
row.must(average("label", "share"), above(0.5))

# %% [markdown]
# ### The threshold, and reweighing
#
# One experiment fits the baseline and both remedies. It also scores on test
# rows that are themselves reweighed, as one of the paper's tables does.


# %%
def threshold_and_weights(fold: Fold) -> Rows:
    test, group = fold.test, fold.test.protected
    best_f1 = fold.fit(F1Threshold(logistic()))
    yield {"model": "threshold", **measure(test, best_f1.predict(test.X))}
    weigher = methods.import_aif360("sklearn.preprocessing").Reweighing(group)
    _, weights = weigher.fit_transform(test.X.set_index(group), test.y)
    for name, decided in [
        ("baseline", best_f1.estimator_.predict(test.X)),
        ("reweighed", fold.predict(Reweighing(logistic(), group=group))),
    ]:
        plain = pd.Series(measure(test, decided))
        weighted = pd.Series(measure(test, decided, weights))
        yield {"model": name, **plain}
        yield {"model": f"weighted {name}", **weighted}
        yield {"model": f"weighted − plain {name}", **(weighted - plain)}


record(run(threshold_and_weights, studies, kfold(folds, seeds)))

# %% [markdown]
# [The threshold](../tradeoff/threshold.ipynb) has the best F1 in training. We
# give the paper's range for its effect five points to spare on each side.

# %%
state = partial(Statement, "p1.words.threshold")
row = state("The F1-best threshold narrows the gap", "*.spd")
row.must(moved("threshold", "spd"), below(0))
row = state("The F1-best threshold narrows gaps by 26% to 31%")
for gap in ["spd", "aod"]:
    row.must(moved("threshold", gap, times=0.79), below(0))
    row.must(moved("threshold", gap, times=0.64), above(0))
row = state("The F1-best threshold raises F1", "*.f1")
row.must(moved("threshold", "f1"), above(0))
row = state("The F1-best threshold lowers BACC", "*.bacc")
row.must(moved("threshold", "bacc"), below(0))
row = state("The F1-best threshold costs under 5% of accuracy", "*.acc")
row.must(moved("threshold", "acc", times=0.95), above(0))

# %% [markdown]
# [Reweighing](../tradeoff/reweighing.ipynb) is said to do much, for little.

# %%
state = partial(Statement, "p1.words.reweighing")
for gap in ["spd", "aod"]:
    row = state(f"Reweighing more than halves {gap.upper()}", f"*.{gap}")
    row.must(moved("reweighed", gap, times=0.5), below(0))
row = state("Reweighing costs under 3% of accuracy")
row.must(moved("reweighed", "acc", times=0.97), above(0))
row = state("Reweighing raises BACC", "law.bacc-rises")
row.must(moved("reweighed", "bacc"), above(0))
row = state("On weighted test rows, reweighing is free", "*.mismatch")
gain = moved("weighted reweighed", "acc", "weighted baseline")
row.must(gain, above(-0.005))
row = state("Weighting the test rows too changes little", "*.tables-agree")
for metric in ["acc", "f1", "spd", "aod"]:
    shift = average("weighted − plain reweighed", metric)
    row.must(shift, between(-0.06, 0.06))

# %% [markdown]
# ### Models, and tuning
#
# The paper's winning settings belong to its own data, so each fold searches
# [the same grid](../tradeoff/tuning.ipynb), less `saga`, on a quarter of its
# training rows. [The ensembles](../tradeoff/baselines.ipynb) have `trees`
# trees in place of 100, and boosting takes longer steps to match.

# %% tags=["hide-input"]
lasso = {"l1_ratio": 1, "solver": "liblinear"}
penalties = [{"C": C} for C in [0.001, 0.01, 0.1, 1, 10]]
penalties += [{"C": C, **lasso} for C in [0.001, 0.01, 0.1, 1]]
grid = [
    logistic(**penalty, class_weight=weights)
    for penalty, weights in product(penalties, [None, "balanced"])
]


def search_and_trees(fold: Fold) -> Rows:
    quarter = next(kfold(4, seeds=1)(fold.train))
    train, test = map(fold.train.take, (quarter.train, quarter.test))
    inner = replace(fold, train=train, test=test)
    tried = pd.DataFrame(inner.score(model) for model in grid)
    for metric, winner in tried[["acc", "bacc"]].idxmax().items():
        yield {"model": f"tuned for {metric}", **fold.score(grid[winner])}
    boosting = GradientBoostingClassifier(
        n_estimators=trees, learning_rate=10 / trees
    )
    forest = pd.Series(fold.score(RandomForestClassifier(trees)))
    boosted = pd.Series(fold.score(boosting))
    apart = (forest.spd - forest.aod + boosted.spd - boosted.aod) / 2
    yield {"model": "forest", **forest}
    yield {"model": "boosted", **boosted}
    yield {"model": "(forest − boosted)", **(forest - boosted)}
    yield {"model": "(SPD − AOD)", "spd": apart, "aod": apart}


record(run(search_and_trees, studies, kfold(folds, seeds=1)))

# %%
state = partial(Statement, "p1.words.tuning")
row = state("Tuning for accuracy narrows the gap", "*.narrows")
row.must(moved("tuned for acc", "spd"), below(0))
row = state("Tuning for BACC widens the gap", "law.widens")
row.must(moved("tuned for bacc", "spd"), above(0))

# %% [markdown]
# To see which of two metrics varies more between folds, we give the ratio of
# their standard deviations an *F* interval. The metric matters more
# than the model if SPD and AOD lie further apart than the ensembles do.


# %%
def spread_ratio(first: str, second: str) -> pd.DataFrame:
    def interval(own: pd.DataFrame) -> np.ndarray:
        variance = own.groupby("seed")[[first, second]].var().mean()
        freedom = seeds * (folds - 1)
        reach = stats.f.ppf(0.975, freedom, freedom) ** np.array([0, -1, 1])
        return np.sqrt(reach * variance[first] / variance[second])

    return on_each(f"sd of {first} ÷ {second}", folds_of["baseline"], interval)


# %%
state = partial(Statement, "p1.words.baselines")
row = state("A forest is fairer than boosting", "compas.forest-fairer")
row.must(moved("forest", "spd", "boosted"), below(0))
row = state("Boosting beats a forest's accuracy", "compas.boosted-accurate")
row.must(moved("boosted", "acc", "forest"), above(0))
row = state("SPD is less steady than accuracy", "*.fairness-varies")
row.must(spread_ratio("spd", "acc"), above(1))
row = state("SPD is steadier than AOD", "law.spd-steadier")
row.must(spread_ratio("spd", "aod"), below(1))
row = state("The metric matters more than the model", "law.metric-not-model")
for gap in ["spd", "aod"]:
    row.must(moved("(SPD − AOD)", gap, "(forest − boosted)"), above(0))

# %% [markdown]
# ### Features and rows
#
# We compare the first three [columns](../tradeoff/feature_set_size.ipynb), or
# seven, with all of them. For [rows](../tradeoff/training_set_size.ipynb) we
# use that chapter's second design: a ninth of the training rows against all of
# them, on the same test rows.


# %%
def less_data(fold: Fold) -> Rows:
    score = experiments.column_scorer(fold)
    for size in [3, 7]:
        yield {"model": f"{size} columns", **score(list(fold.train.X)[:size])}
    ninths = experiments.random_parts(fold.train, 9, fold.random_state)
    models = [logistic().fit(p.X.to_numpy(float), p.y) for p in ninths]
    new = fold.test.X.to_numpy(float)
    scores = [measure(fold.test, model.predict(new)) for model in models]
    yield {"model": "a ninth", **pd.DataFrame(scores).mean(skipna=False)}


record(run(less_data, studies, kfold(folds, seeds)))

# %% [markdown]
# If it matters which features come in, and not how many, then over random
# orders their count should explain under half of the variation in the gap.
# This test uses one even split, and resamples the orders for its interval.


# %% tags=["hide-input"]
def random_orders(fold: Fold) -> Rows:
    data, rng = fold.train, np.random.default_rng(fold.seed)
    score = experiments.column_scorer(fold)

    @cache  # different orders pass through the same set
    def gap(*chosen: str) -> float:
        columns = [c for feature in chosen for c in data.features[feature]]
        return abs(score([data.protected, *columns])["spd"])

    for _ in range(orders):
        order = rng.permutation(list(data.features)[1:]).tolist()
        sets = [sorted(order[: n + 1]) for n in range(len(order))]
        yield {"gaps": [gap(*chosen) for chosen in sets]}


def due_to_count(own: pd.DataFrame) -> list[float]:
    draws = np.random.default_rng(0).integers(orders, size=(2000, orders))
    gaps = np.stack(own["gaps"])[np.vstack([np.arange(orders), draws])]
    share = gaps.mean(axis=1).var(axis=1) / gaps.var(axis=(1, 2))
    return [share[0], *np.quantile(share[1:], [0.025, 0.975])]


paths = run(random_orders, studies, experiments.holdout(0.5, 1, seeds=1))

# %%
flat = between(-0.01, 0.01)
state = partial(Statement, "p1.words.features")
row = state("More features narrow the gap", "compas.more-narrows")
row.must(moved("baseline", "spd", "3 columns"), below(0))
row = state("More features widen the gap", "law.more-widens")
row.must(moved("baseline", "spd", "3 columns"), above(0))
row = state("Past seven columns, the gap barely moves", "law.levels-off")
row.must(moved("baseline", "spd", "7 columns"), flat)
row = state("More features raise accuracy", "compas.more-accurate")
row.must(moved("baseline", "acc", "3 columns"), above(0))
row = state("More features barely change accuracy", "law.accuracy")
row.must(moved("baseline", "acc", "3 columns"), flat)
row = state("What matters is which features, not how many", "*.which")
row.must(on_each("share due to the count", paths, due_to_count), below(0.5))

# %%
state = partial(Statement, "p1.words.rows")
row = state("More rows widen the gap", "compas.spd")
row.must(moved("baseline", "spd", "a ninth"), above(0))
row = state("More rows leave the gap flat", "law.spd")
row.must(moved("baseline", "spd", "a ninth"), flat)
row = state("More rows leave accuracy flat", "*.acc")
row.must(moved("baseline", "acc", "a ninth"), flat)

# %% [markdown]
# ### Twins
#
# [Twins](../tradeoff/augmentation.ipynb) are copies of rows with the group
# flipped. We add them in steps of 20%, not 10%. The paper's share is 40% on
# LAW and all of them elsewhere. A *twinned* test gives the test rows twins
# too, after the split, so that one model serves both ways of testing.

# %% tags=["hide-input"]
shares = [0.2, 0.4, 0.6, 0.8, 1.0]
papers_share = pd.Series(1.0, titles)
papers_share[law] = claims.settings("p1")["twin_share"]["law"]


def with_twins(data: Dataset, shares: list, seed: int) -> Iterator[Dataset]:
    rows = {"X": data.X, "y": data.y, "group": data.protected}
    priority = methods.realism(**rows, random_state=seed)
    for share in shares:
        X, y = methods.augment(**rows, share=share, priority=priority)
        names = pd.Categorical.from_codes(
            X[data.protected].astype(int), [data.unprivileged, data.privileged]
        )
        yield replace(data, X=X, y=pd.Series(y), group=pd.Series(names))


def twins(fold: Fold) -> Rows:
    printed = papers_share[fold.train.title]
    tried = shares if fold.seed == 0 else [printed]
    trains = with_twins(fold.train, tried, fold.random_state)
    tests = with_twins(fold.test, tried, fold.random_state)
    for share, train in zip(tried, trains, strict=True):
        model = logistic().fit(train.X, train.y)
        real = measure(fold.test, model.predict(fold.test.X))
        if share == printed:
            yield {"model": "twins", **real}
        if fold.seed == 0:
            test = next(tests)
            twinned = measure(test, model.predict(test.X))
            yield {"model": f"{share:.0%} twins", **real}
            yield {"model": f"{share:.0%} twinned", **twinned}


record(run(twins, studies, kfold(folds, seeds)))

# %%
state = partial(Statement, "p1.words.augmentation")
twinned = [f"{share:.0%} twinned" for share in shares]
row = state("On a twinned test, the gap vanishes", "*.closes")
row.must(average("100% twinned", "spd"), flat)
row = state("On a twinned test, all twins is fairest", "*.fairest-at-all")
for fewer in ["baseline", *twinned[:-1]]:
    row.must(moved("100% twinned", "spd", fewer), below(0))
row = state("On a twinned test, accuracy stays the same", "*.steady")
for model in twinned:
    row.must(moved(model, "acc"), flat)

# %%
row = state("Twins narrow the gap", "*.narrows")
row.must(moved("twins", "spd"), below(0))
row = state("Twins leave accuracy the same", "*.free")
row.must(moved("twins", "acc"), flat)
row = state("Twins raise BACC", "*.bacc-rises")
row.must(moved("twins", "bacc"), above(0))
row = state("The paper's share of twins is the fairest", "*.best-share")
for share in [0, *shares]:
    rival = moved(
        f"{share:.0%} twins" if share else "baseline", "spd", "twins"
    )
    row.must(rival[papers_share != share], above(-0.001))

# %% [markdown]
# ### The thesis
#
# [Fairness need not cost accuracy](../tradeoff/conclusions.ipynb), and may
# even help it. Any one remedy would bear that out, so each is a `way`.

# %%
state = partial(Statement, "p1.words.conclusions")
free = state("Some remedy narrows the gap for free", "no-loss")
helps = state("Some remedy helps the gap and a score", "help-each-other")
twins_help = state("Twins narrow the gap and raise a score", "augmentation")
tunings = ["tuned for acc", "tuned for bacc"]
for remedy in [*tunings, "threshold", "reweighed", "twins"]:
    shift = moved(remedy, "spd")
    free.must(shift, below(0), way=remedy)
    free.must(moved(remedy, "acc"), above(-0.005), way=remedy)
    rows = [helps, twins_help] if remedy == "twins" else [helps]
    for row, score in product(rows, ["acc", "bacc", "f1"]):
        row.must(shift, below(0), way=f"{remedy} {score}")
        row.must(moved(remedy, score), above(0), way=f"{remedy} {score}")

# %% [markdown]
# ## Paper 2's tests
#
# Each run draws 1,000 people from a whole data set, trains on 700 and decides
# on 300. It uses the main set-up of
# [the credit study](../hidden_choices/credit_study.ipynb): the labels are
# biased on purpose, reject option overrules scores in a *band* of ±0.1 around
# the threshold, and the adversary aims at predictive parity. We make `runs`
# runs where those chapters make 200, and test the average where they ask for
# nine runs in ten.
#
# One question is who is decided differently: by the two methods, by the same
# two when *matched* in approval rates under each of three criteria, and by the
# adversary under [another seed](../hidden_choices/does_it_hold.ipynb).

# %% tags=["hide-input"]
main = paper2.SETUPS[paper2.MAIN]


def who_differs(people: pd.DataFrame, others: dict) -> Iterator[tuple]:
    decided = people["adversarial"]
    reseeded = others["reseeded"]["adversarial"]
    far = (people["score"] - 0.5).abs() > paper2.MARGIN
    yield "disagree", (decided != people["reject option"]).mean()
    yield "changed_outside", (far & (decided != people["baseline"])).mean()
    yield "reseeded", (decided != reseeded).mean()
    for name, own in [
        ("matched_ppd", people),
        ("matched_odds", others["odds adversary"]),
        ("matched_spd", others["SPD adversary"]),
    ]:
        yield name, (own["adversarial"] != paper2.matched_band(own)).mean()


# %% [markdown]
# The other is who is helped, among the unprivileged whom the baseline refuses.
# Is it [the typical](../hidden_choices/commonality.ipynb), by an index of all
# the 0/1 columns? Is [a minority](../hidden_choices/intersections.ipynb)
# overlooked? The paper's own test is also run with other bands, a stronger
# bias and a causal one. That gives six in ten of the group the second
# commonest value of three features, and most of those the unfavorable label.

# %%
minority = {compas: "sex_Male == 0", law: "parttime == 1", german: "age <= 25"}
minority |= {adult: "age <= 25", bank: "marital_single == 1"}


# %% tags=["hide-input"]
def finds_typical(fold: Fold, people: pd.DataFrame) -> bool:
    index = commonality.index_of(fold, commonality.binary_features(fold))
    test = commonality.compare_groups(index, people)
    return test["p"] < 0.05 and test["t"] < 0


def who_is_helped(fold: Fold, people: pd.DataFrame) -> Iterator[tuple]:
    index = commonality.index_of(fold, commonality.binary_features(fold))
    refused = people.loc[index.index].query("not baseline")
    few = fold.test.X.eval(minority[fold.test.title])[refused.index]
    rescued, by_band = refused["adversarial"], refused["reject option"]
    yield "minority_lead", rescued[few].mean() - rescued[~few].mean()
    yield "adversary_correlation", commonality.lift_correlation(index, people)
    if min(by_band.nunique(), index[refused.index].nunique()) > 1:
        yield "band_correlation", index.corr(by_band.astype(int))
    for width in [0.05, 0.1, 0.15, 0.2, 0.3]:
        band = methods.approve(people.score, people.privileged, 0.5, width)
        widened = people.assign(**{"reject option": band})
        yield f"band of {width}", finds_typical(fold, widened)


def causal_bias(everyone: Dataset) -> Callable:
    blocks = [everyone.X[c] for c in list(everyone.features.values())[1:]]
    categorical = [X for X in blocks if X.isin([0, 1]).all(axis=None)][:3]
    columns = [column for X in categorical for column in X]
    values = [v for X in categorical for v in X.value_counts().index[1]]

    def bias(data: Dataset, rng: np.random.Generator) -> Dataset:
        hit = (data.group != data.privileged) & (rng.random(len(data)) < 0.6)
        X = data.X.copy()
        X.loc[hit, columns] = values
        y = data.y.mask(hit & (rng.random(len(data)) < 0.8), 0)
        return replace(data, X=X, y=y)

    return bias


# %%
def a_thousand(data: Dataset, seed: int) -> Fold:
    rows = np.random.default_rng(seed).permutation(len(data))
    return Fold(data.take(rows[:700]), data.take(rows[700:1000]), seed, 0)


def two_methods(fold: Fold, people: pd.DataFrame, others: dict) -> Rows:
    yield {"model": "unaware", **measure(fold.test, people["baseline"])}
    for method in ["adversarial", "reject option"]:
        yield {"model": method, **measure(fold.test, people[method])}
    both = dict([*who_differs(people, others), *who_is_helped(fold, people)])
    for bias in ["stronger bias", "causal bias"]:
        both[bias] = others[bias]
    yield {"model": "methods", **both}


# %% [markdown]
# `decide_each` trains the adversaries of all the runs side by side.


# %%
def every_run(data: Dataset) -> pd.DataFrame:
    drawn = [a_thousand(data, seed) for seed in range(runs)]
    biased = [main.biased(fold) for fold in drawn]
    others = {
        name: paper2.SETUPS[name].decide_each(biased)
        for name in ["odds adversary", "SPD adversary"]
    }
    reseeded = [replace(fold, number=1) for fold in biased]
    others["reseeded"] = main.decide_each(reseeded)
    for name, setup in [
        ("stronger bias", paper2.Setup(paper2.overwrite(0.8))),
        ("causal bias", paper2.Setup(causal_bias(data))),
    ]:
        own = [setup.biased(fold) for fold in drawn]
        others[name] = list(map(finds_typical, own, setup.decide_each(own)))
    rows = []
    for seed, people in enumerate(main.decide_each(biased)):
        same_run = {name: each[seed] for name, each in others.items()}
        for row in two_methods(biased[seed], people, same_run):
            rows.append({"data": data.title, "seed": seed, **row})
    return pd.DataFrame(rows).assign(fold=0, n_test=300)


trials = pd.concat(experiments.sweep(every_run, [[data] for data in whole]))

# %% [markdown]
# ### The two methods
#
# The corrected interval allows for runs that share people. On German Credit
# they share everyone, and on Adult hardly anyone, so in place of the 700
# training rows we give it the number of people outside the test rows.

# %%
population = trials["data"].map({data.title: len(data) for data in whole})
record(trials.assign(n_train=population - trials["n_test"]))

# %%
state = partial(Statement, "p2.words.study")
row = state("The baseline is biased without seeing the group", "biased")
row.must(average("unaware", "spd"), below(0))
row = state("The adversary improves predictive parity", "adversary-debiases")
row.must(moved("adversarial", "ppd", "unaware"), below(0))
row = state("Reject option improves predictive parity", "band-debiases")
row.must(moved("reject option", "ppd", "unaware"), below(0))
row = state("The methods are equally accurate", "same-accuracy")
row.must(moved("adversarial", "acc", "reject option"), between(-0.02, 0.02))
row = state("The methods are equally fair", "same-fairness")
row.must(moved("adversarial", "ppd", "reject option"), between(-0.05, 0.05))

# %%
row = state("The methods often disagree", "disagree")
row.must(average("methods", "disagree"), above(0.1))
row = state("Matched methods disagree under any criterion", "any-definition")
for criterion in ["ppd", "odds", "spd"]:
    row.must(average("methods", f"matched_{criterion}"), above(0.05))
row = state("The adversary changes decisions outside the band", "far")
row.must(average("methods", "changed_outside"), above(0))

# %% [markdown]
# ### Who is helped
#
# The paper's test must be significant, in its direction, in most runs. That
# share gets an exact binomial interval.


# %%
def share_of_runs(case: str) -> pd.DataFrame:
    def interval(own: pd.DataFrame) -> list[float]:
        test = stats.binomtest(own[case].astype(int).sum(), len(own))
        return [test.statistic, *test.proportion_ci()]

    return on_each(f"share of runs, {case}", folds_of["methods"], interval)


# %%
state = partial(Statement, "p2.words")
row = state("The method matters more than the seed", "robust.beyond-noise")
row.must(average("methods", "matched_ppd - reseeded"), above(0))
row = state("The adversary favors the typical", "index.typical")
row.must(average("methods", "adversary_correlation"), above(0))
row = state("Reject option takes no notice of who is typical", "index.band")
row.must(average("methods", "band_correlation"), between(-0.1, 0.1))
row = state("The adversary overlooks a minority", "intersections.overlooked")
row.must(average("methods", "minority_lead"), below(0))

# %%
row = Statement("p2", "Paper 2's test finds the typical favored", "index.t")
row.must(share_of_runs("band of 0.1"), above(0.5))
row = state("That test does so at any width of band", "robust.band")
for width in [0.05, 0.15, 0.2, 0.3]:
    row.must(share_of_runs(f"band of {width}"), above(0.5))
for bias in ["stronger", "causal"]:
    row = state(f"That test does so with a {bias} bias", f"robust.{bias}")
    row.must(share_of_runs(f"{bias} bias"), above(0.5))

# %% [markdown]
# ## The table
#
# A star marks the data that a paper was speaking of. *No support* does not
# mean that a paper was wrong about its own data: for that, read the stars.

# %%
by_statement = {words: row.answers() for words, row in statements.items()}
answers = pd.DataFrame(by_statement).T[titles]
kind = answers.apply(overall, axis=1)
kinds = ["travels", "depends", "no support", "open"]
tally = kind.value_counts().reindex(kinds, fill_value=0)

# %% tags=["hide-input"]
WORDS = {HOLDS: "holds", FAILS: "fails", CANNOT_TELL: "cannot tell"}
cells = answers.map(WORDS.get)
for words, row in statements.items():
    cells.loc[words, row.about] += "*"
sizes = tally[tally > 0]
figure, axes = plots.grid(len(sizes), height=12.5, height_ratios=sizes)
style = {"cmap": ["#F2B48A", "#F2F2F2", "#9CCBE8"], "vmin": -1, "vmax": 1}
style |= {"cbar": False, "fmt": "", "linewidths": 1, "annot_kws": {"size": 8}}
style |= {"xticklabels": ["COMPAS", "LAW", "German", "Adult", "Bank"]}
for name, ax in zip(sizes.index, axes.flat, strict=True):
    own = kind == name
    sns.heatmap(answers[own], annot=cells[own], yticklabels=1, ax=ax, **style)
    ax.tick_params(length=0, labeltop=True, labelbottom=False, rotation=0)
    ax.set(title=name.capitalize(), xlabel="")
    ax.grid(visible=False)
plots.show(
    figure,
    alt=f"""Whether each of {len(answers)} statements holds on each of five
    data sets. The folded tables below give every answer in words.""",
)

# %% tags=["hide-input"]
page = "<summary>Every quantity, with its bound and 95% interval</summary>"
INTERVAL = "{estimate:z.3f} [{low:z.3f},\N{NO-BREAK SPACE}{high:z.3f}]"
for words, row in statements.items():
    tests = pd.concat(row.conditions).dropna()
    tests["text"] = [INTERVAL.format(**t) for t in tests.to_dict("records")]
    tests["test"] = tests["quantity"] + " must be " + tests["bound"]
    table = tests.pivot_table("text", "test", "data", "first", sort=False)
    table = pd.concat([cells.loc[[words]], table]).rename_axis(columns=None)
    page += table.replace("-", "−", regex=True).to_html(na_rep="", border=0)
HTML(f"<details>{page}</details>")

# %% [markdown]
# ## Reading the table
#
# The answers follow from tests that we fixed beforehand. The reasons that we
# offer for them came afterwards, and are exploratory. With smaller parameters
# more cells say *cannot tell*, and text that leans on one of them is marked.
#
# **What travels.** Most usefully, reweighing buys much parity for little
# accuracy. Some remedy is even free, but that row picks the best of five with
# no correction for the choice, and counts any narrowing at all, so it is an
# easier test than [closing the gap](every_method.ipynb). Two warnings travel
# too. The gap varies more between folds than accuracy does, and tuning for
# BACC widens it on the three data sets with the most lopsided labels.
#
# **What belonged to the data.** The sharpest case is the F1-best threshold,
# which paper 1 recommends. It always approves more people. Where most are
# approved already, as in both of the paper's data sets, the newcomers help the
# unprivileged group to catch up. On Adult and Bank, where few are, the
# privileged group gains faster. More features raise accuracy everywhere, but
# widen some gaps. In those cases the smallest model gives nearly everyone the
# same decision, which leaves little room for one. Twins widen Adult's alone.

# %%
approved = pd.concat(folds_of).groupby(level=[0, "data"])["approved"].mean()
lopsided = pd.Series([data.y.var() for data in studies], titles).rank() <= 3
one_sided = (approved["3 columns"][titles] - 0.5).abs() > 0.4
holds, fails = answers.T == HOLDS, answers.T == FAILS
travels = kind == "travels"
guard(
    {
        "reweighing buys much": travels["Reweighing more than halves SPD"],
        "it costs little": travels["Reweighing costs under 3% of accuracy"],
        "some remedy is free": travels["Some remedy narrows the gap for free"],
        "SPD varies more": travels["SPD is less steady than accuracy"],
        "tuning for BACC widens the gap where labels are lopsided": (
            holds["Tuning for BACC widens the gap"] == lopsided
        ),
        "more are approved": approved["threshold"] > approved["baseline"],
        "features raise accuracy": holds["More features raise accuracy"],
        "those are one-sided": one_sided[holds["More features widen the gap"]],
        "twins widen only Adult's gap": (
            fails["Twins narrow the gap"] == (holds.index == adult)
        ),
    }
)

# %% [markdown]
# **What finds no support.** Reweighing mostly lowers BACC, and twins clearly
# raise it nowhere. Paper 1's hope that a remedy can help fairness and accuracy
# at once is borne out in a single case: the threshold, on COMPAS, if accuracy
# means F1. Elsewhere we cannot rule a small gain out, so that row stays open.
#
# **The method matters more than the seed, but not as paper 2 explains.** How
# many people it moves depends on the data, and nowhere can we show that the
# methods are equally fair, or that the adversary favors the typical.
# [Who pays?](who_pays.ipynb) uses a harder yardstick, that of training on
# other people, and finds far less between the methods. Its labels have no
# planted bias, its models see the group, and it closes only half of the gap.

# %%
ways = pd.concat(helps.conditions).groupby(["data", "way"])["answer"].min()
helping = set(ways.index[ways == HOLDS])
undecided = (answers == CANNOT_TELL).sum()
say(
    f"""
    **We cannot tell** in {undecided.sum()} of the {answers.size} cells, and in
    {undecided[german]} of German Credit's {len(answers)}: a thousand people
    are too few to settle most of these questions.
    """,
    check={
        "reweighing lowers BACC": fails["Reweighing raises BACC"].sum() >= 3,
        "twins raise it nowhere": ~holds["Twins raise BACC"],
        "one case helps both": helping == {(compas, "threshold f1")},
        "none rules that out": helps.answers() != FAILS,
        "the method matters": travels["The method matters more than the seed"],
        "how much depends": kind["The methods often disagree"] == "depends",
        "equal fairness is not shown": ~holds["The methods are equally fair"],
        "German Credit settles under half": undecided[german] > len(kind) / 2,
    },
)

# %% [markdown]
# ## Against the scorecard
#
# Most starred cells also have a verdict in the scorecard, which
# [asks less](../../book/verdicts.md). There a finding must survive reshuffling
# the same people. Here it must be likely to hold for others like them, with
# fewer seeds and runs, and on a sample of LAW's first-try edition, whichever
# edition the scorecard used. We count *explained* as failing. We skip what it
# left undecided, and the thesis, which it judges on two data sets at once.

# %%
verdicts = claims.verdicts()
agreement = {}
for words, row in statements.items():
    for title in row.about:
        ids = row.ids.replace(".*.", ".law." if title == law else ".compas.")
        given = {verdicts[id] for id in fnmatch.filter(verdicts, ids)}
        if given - {"not checked", "cannot tell"} and "conclusions" not in ids:
            there = FAILS if given & {"differs", "explained"} else HOLDS
            agreement[words, title] = there * answers.loc[words, title]
same, unsure, opposite = (
    {cell for cell in agreement if agreement[cell] == n} for n in (1, 0, -1)
)

# %%
say(
    f"""
    Of the {len(agreement)} starred cells with a verdict, we give the same
    answer in {len(same)}, cannot tell in {len(unsure)}, and give the opposite
    answer in {len(opposite)}.
    """
    if verdicts
    else "There are no verdicts to compare: the book has to be built first.",
    check={
        "only the change of design below turns an answer around": (
            opposite <= {("More rows widen the gap", compas)}
        )
    },
)

# %% [markdown]
# A change of design can turn an answer around. To see whether more rows widen
# COMPAS's gap we hold the test rows still, while the scorecard goes by the
# paper's noisier design.
#
# Every finding has a row here, but for those that cannot be put to other data:
#
# - what describes one file: how many of LAW's students fail, what its label
#   means, and that over half of Black defendants were rearrested;
# - that LAW is steadier than COMPAS, that the printed settings win the search,
#   and why Tables 7 and 8 differ;
# - what the columns `priors_count` and `index6040` do to the gap;
# - that twins make no significant difference, which depends on sample size.

# %% tags=["hide-input"]
no_row = ["class-share", "first-try", "law.steadier", "winners"]
no_row += ["stratification", "*priors", "law.index", "not-significant"]
known = [s.ids for s in statements.values()] + [f"*.{end}" for end in no_row]
listed = {id for ids in known for id in fnmatch.filter(verdicts, ids)}
findings = set(fnmatch.filter(verdicts, "p[12].words.*"))
guard({"every finding has a row or a reason": findings <= listed})

# %% [markdown]
# ## What we now know

# %%
cost = -100 * moved("reweighed", "acc")["estimate"]
by_threshold = 100 * moved("threshold", "spd")["estimate"]
lenient = approved["baseline"][titles] > 0.5
say(
    f"""
    **Only some of the two papers' findings carry over.** Of {len(answers)}
    statements that we put to five data sets, {tally["travels"]} travel,
    {tally["depends"]} depend on the data, {tally["no support"]} find no
    support and {tally["open"]} stay open, though they are not independent and
    a few hold by construction. Reweighing narrows the gap on all five for an
    estimated {cost.max():.1f} points of accuracy or less, but clearly raises
    balanced accuracy on none. The threshold with the best F1 narrows the gap
    where most people are approved, and widens it, by up to
    {by_threshold.max():.0f} points, where few are. On
    {holds["The method matters more than the seed"].sum()} of the five, the
    choice of method decides who is approved beyond the noise of a new seed,
    but on none does our adversary for predictive parity clearly favor a
    group's typical members.
    """,
    name="beyond-what_we_know",
    check={
        "reweighing narrows every gap": moved("reweighed", "spd")["high"] < 0,
        "it raises BACC nowhere": ~holds["Reweighing raises BACC"],
        "few are approved on Adult and Bank alone": (
            set(lenient.index[~lenient]) == {adult, bank}
        ),
        "the threshold narrows the gap where most are, and else widens it": (
            answers.loc["The F1-best threshold narrows the gap"]
            == np.where(lenient, HOLDS, FAILS)
        ),
        "the typical gain nowhere": ~holds["The adversary favors the typical"],
    },
)

# %% [markdown]
# [The advice](../../book/advice.md) turns the chapters beyond the papers
# into what to do on your own data.
#
# ## What this does not show
#
# Five data sets are no sample of the world. They are old, much used, and each
# reduced to two groups, and a statement that travels among them may stop at
# the sixth. The tests were fixed before this chapter ran, but with the earlier
# chapters' results on three of the data sets in hand.
#
# The rows are neither independent nor equally important. The intervals are
# approximate and not adjusted for their number, so expect a few cells to be
# wrong, and read the folded tables before leaning on one. *Cannot tell* is no
# evidence against a statement. The twinned tests are noisier than in their
# chapter, since a small test fold ranks its own twins.
#
# Paper 2's rows describe our main set-up, which is a guess at the paper's.
# With an adversary for statistical parity, its explanation
# [fares better](../hidden_choices/does_it_hold.ipynb). Its bias is also an odd
# fit for Bank, where the unprivileged group is nearly everyone.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Turn the label over
#
# The F1-best threshold widened the gap on Adult. Suppose that the favorable
# outcome were the *lower* income, as for a benefit. The people, the features
# and the baseline's accuracy stay the same. Predict whether that threshold
# still widens the gap. Then make the data set, and test it with
# `run(threshold_and_weights, [benefit], kfold(5, seeds=1))` and
# `experiments.change`.

# %% tags=["starter"]
incomes = studies[titles.index(adult)]
benefit = ...  # replace(incomes, ...)
still_widens = ...  # "yes" or "no"

# %% tags=["check"]
with Check("Now run it, and look at the share approved.") as check:
    check.answered(benefit, still_widens)
    hint = "Make a whole data set, with `replace(incomes, y=...)`."
    check.that(isinstance(benefit, Dataset), hint)
    check.that(benefit.X.equals(incomes.X), "Leave the people as they are.")
    check.that(benefit.y + incomes.y == 1, "Turn every label over.")
    over = [replace(incomes, y=1 - incomes.y)]
    tested = run(threshold_and_weights, over, kfold(5, seeds=1))
    tested = tested.query("model in ['baseline', 'threshold']")
    least = experiments.change(tested, "baseline", metrics=["spd"])["low"]
    widens = "yes" if least.item() > 0 else "no"
    check.predicted(still_widens, ["yes", "no"], widens, "a clear widening")

# %% tags=["solution"]
benefit, still_widens = replace(incomes, y=1 - incomes.y), "no"
turned = run(threshold_and_weights, [benefit], kfold(5, seeds=1))
turned = turned.query("model in ['baseline', 'threshold']")
shift = 100 * experiments.change(turned, "baseline", metrics=["spd"]).iloc[0]
granted = turned.groupby("model")["approved"].mean()

# %% tags=["solution"]
say(
    f"""
    The size of the gap changes by {shift.change:+.1f} points (95% interval
    {shift.low:+.1f} to {shift.high:+.1f}), where it had changed by
    {by_threshold[adult]:+.1f}. The threshold again approves more people,
    {granted.threshold:.0%} against {granted.baseline:.0%}.
    """,
    check={
        "the widening is gone": shift.high < by_threshold[adult] / 2,
        "it adds to a majority": granted.threshold > granted.baseline > 0.5,
    },
)

# %% [markdown] tags=["solution"]
# But that now takes it toward approving everyone, where there is no gap. Five
# folds are few for showing that the gap narrows, but the widening is gone,
# with the very same people. It came from which outcome we called favorable.

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Move the bound
#
# A lender will give up only 0.5% of its accuracy, where the table allows
# reweighing 3%. Write that condition with `judge` and `moved`, and apply
# `overall` to its answers. Does it travel? What changed, if no model did?

# %% tags=["starter"]
stricter = ...  # judge(moved(...), ...)

# %% tags=["check"]
with Check('Now try `overall(stricter["answer"])`.') as check:
    check.answered(stricter)
    hint = "Pass the quantity and its bound to `judge`."
    check.that("answer" in pd.DataFrame(stricter), hint)
    accuracy = average("baseline", "acc")["estimate"]
    spare = 0.005 * accuracy - cost / 100
    hint = "`times` is the share of the baseline's accuracy that is *kept*."
    check.that((stricter["estimate"] - spare).abs() < 1e-4, hint)
    hint = "The quantity is right. On which side of zero must it lie?"
    check.that(stricter["bound"] == above(0).words, hint)

# %% tags=["solution"]
stricter = judge(moved("reweighed", "acc", times=0.995), above(0))

# %% tags=["solution"]
say(
    f"""No: our rule now says *{overall(stricter["answer"])}*.""",
    check={"it now fails somewhere": (stricter["answer"] == FAILS).any()},
)

# %% [markdown] tags=["solution"]
# The costs are the same as before. A row reports on a bound as well as on a
# remedy, and the bound was someone else's idea of "cheap". Bring your own.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: More seeds, or more people?
#
# A colleague offers to settle German Credit's *cannot tell* cells by running
# 1,000 seeds in place of our `seeds`, each with the same `folds`. Guess how
# much narrower the intervals would get. Then work it out from
# [the standard error](../../book/verdicts.md#kinds-of-spread), with $s$ fixed.

# %% tags=["starter"]
remaining = ...  # the new standard error, as a share of the old

# %% tags=["check"]
with Check("What would narrow them, then?") as check:
    check.answered(remaining)
    hint = "Seeds bring no new people. Which term does not depend on them?"
    check.avoids(remaining, np.sqrt(seeds / 1000), hint, within=0.01)
    now, then = (1 / (n * folds) + 1 / (folds - 1) for n in (seeds, 1000))
    hint = "Count every fold of every seed. Each tests 1 in `folds` people."
    check.close(remaining, np.sqrt(then / now), hint)

# %% tags=["solution"]
shared = 1 / (folds - 1)  # test rows over training rows
remaining = np.sqrt(
    (1 / (1000 * folds) + shared) / (1 / (seeds * folds) + shared)
)

# %% tags=["solution"]
bacc = moved("reweighed", "bacc").loc[german]
margin = remaining * (bacc.high - bacc.estimate)
say(
    f"""
    It falls only to {remaining:.0%} of what it was. Reweighing's change in
    German Credit's BACC would still be in doubt, at {bacc.estimate:+z.3f} give
    or take {margin:.3f}.
    """,
    check={"the interval still includes zero": abs(bacc.estimate) < margin},
)

# %% [markdown] tags=["solution"]
# Seeds shrink only the first term, which was already the smaller. The second
# is there because every seed reuses the same people. Four times as many people
# would about halve $s$ itself, and German Credit has no more to give.

# %% [markdown] tags=["exercise"]
# ### Exercise 4: One remedy for every lender
#
# A regulator wants to recommend one remedy to every lender, on the strength of
# this table. Make the case for one, and name the row that you would most want
# to see tested on a lender's own data first.

# %% [markdown] tags=["solution"]
# The best case is for reweighing. It narrowed the gap on all five data sets at
# a small cost, while the F1-best threshold widened it where approvals are
# rare, and twins did on Adult. Test its cost first, by the lender's own bound.
#
# But the table holds only the papers' remedies, and not
# [a threshold for each group](every_method.ipynb). Only one of its data sets
# is about loans, and there we can tell least. And a narrower SPD says nothing
# of [who pays](who_pays.ipynb). A good answer notices one of these, and may
# require [a test](../your_data/how_to.ipynb) and leave the remedy open.

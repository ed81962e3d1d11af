# %% [markdown]
# # Do two features match COMPAS?
#
# A defendant who is flagged by COMPAS cannot check the score, because its
# formula is not public. One defense of such a tool is that it predicts better
# than anything simple could. Is that so? Or could the court do as well with a
# rule that fits on a card, and that anyone can contest?
#
# [Dressel and Farid (2018)](../../book/references.md) reported that a model
# with two features, age and the number of prior offenses, is about as accurate
# as COMPAS. We rerun their comparison on the records of
# [the first audit](../foundations/first_audit.ipynb), and then ask what
# "about as accurate" leaves out.

# %% [markdown] tags=["goals"]
# **After this chapter you can**
#
# - test a secret score against a simple model, on people new to that model;
# - show that equal accuracy means neither equal errors nor equal decisions;
# - say what ProPublica's "45% more likely" is a ratio of.
#
# Allow 15 minutes to read, and 25 for the exercises.

# %% tags=["parameters"]
cut = 0.5  # the model flags anyone whose chance of rearrest is above this
splits = 100  # for each seed
seeds = 10

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from statsmodels.formula.api import logit

from fairnb import claims, plots
from fairnb.datasets import read_bundled
from fairnb.exercises import Check
from fairnb.prose import guard, say, stop_unless

stop_unless(0.1 <= cut <= 0.9, "Set cut to a chance from 0.1 to 0.9.")
stop_unless(splits >= 2 and seeds >= 1, "Use at least 2 splits and 1 seed.")

# %% [markdown]
# ## A rule that fits on a card
#
# We use everyone in [ProPublica's file](../../book/data/compas.md) from
# Broward County, and count a COMPAS score of 5 or more as a flag. The label is
# a new *arrest* within two years, which records what the police did as well as
# what the person did.

# %%
people = read_bundled("compas")
people["flagged"] = (people.decile_score >= 5).astype(int)
people["black"] = (people.race == "African-American").astype(int)
rearrested = people.two_year_recid.to_numpy(bool)
compas = people.flagged.to_numpy(bool)
X = people[["age", "priors_count"]].to_numpy(float)

# %% [markdown]
# The rival is a logistic regression. With two features, its whole rule is a
# straight line, which we can draw over the decisions of COMPAS.

# %%
card = LogisticRegression(solver="newton-cholesky").fit(X, rearrested)
(per_year, per_prior), (intercept,) = card.coef_[0], card.intercept_

# %% tags=["hide-input"]
cells = people.groupby(["age", "priors_count"]).flagged.agg(["mean", "size"])
figure, ((ax,),) = plots.grid(height=3.6)
ages, priors = cells.index.to_frame().to_numpy().T
dots = ax.scatter(
    ages, priors, 4 * cells["size"] ** 0.6, cells["mean"], cmap="viridis_r"
)
figure.colorbar(dots, label="Share flagged by COMPAS", format="{x:.0%}")
at_age_zero = (np.log(cut / (1 - cut)) - intercept) / per_prior
ax.axline((0, at_age_zero), slope=-per_year / per_prior, color="black")
ax.set(xlim=(17, 71), ylim=(-1, 21), yticks=range(0, 21, 5))
ax.set(xlabel="Age (up to 70)", ylabel="Prior offenses (up to 20)")
ax.set_title("The model flags everyone above the line")
plots.show(
    figure,
    alt="""Defendants by age and prior offenses. COMPAS mostly flags those who
    are young or have many priors. The model's line rises with age, and runs
    roughly along the edge of that region.""",
)

# %% [markdown]
# A larger dot holds more people. The model never saw a COMPAS score, yet both
# flag long records, and both need fewer priors to flag the young.
#
# ## A fair contest
#
# That model has seen the outcomes that it would be tested on. So we follow the
# paper: train on a random 80% of the people, test on the rest, and repeat.

# %%
tested, risk, base_rate = [], [], []
for seed, split in np.ndindex(seeds, splits):
    rng = np.random.default_rng([seed, split])
    test, train = np.split(rng.permutation(len(X)), [len(X) // 5])
    model = LogisticRegression(solver="newton-cholesky")
    model.fit(X[train], rearrested[train])
    tested.append(test)
    risk.append(model.predict_proba(X[test])[:, 1])
    base_rate.append([rearrested[train].mean()])
tested, risk = np.array(tested), np.array(risk)

# %% [markdown]
# We score both tools on the same test rows. The studies on this page all call
# rearrest "positive", so here `fpr` is the share wrongly flagged and `fnr` the
# share missed. That is the reverse of the rest of the book.

# %%
GROUPS = {"black": "African-American", "white": "Caucasian"}


def measures(flagged: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    """Accuracy and errors, for each split's `rows` and their flags."""
    arrested = rearrested[rows]
    wrong = flagged != arrested
    found = {"acc": 1 - wrong.mean(axis=1)}
    for name, race in GROUPS.items():
        own = people.race.eq(race).to_numpy()[rows]
        found[f"acc_{name}"] = 1 - wrong.mean(axis=1, where=own)
        found[f"fpr_{name}"] = wrong.mean(axis=1, where=own & ~arrested)
        found[f"fnr_{name}"] = wrong.mean(axis=1, where=own & arrested)
    return pd.DataFrame(found)


secret, simple = measures(compas[tested], tested), measures(risk > cut, tested)
pd.DataFrame({"COMPAS": secret.mean(), "Two features": simple.mean()}).round(3)

# %% [markdown]
# [Barenstein (2019)](../../book/references.md) showed that, of the people
# screened after April 1, 2014, the file holds only those who were rearrested.
# So we also score the tools without those late rows. And since 5 need not be
# the most accurate place to cut a COMPAS score, we try its other cuts too.

# %%
lead = 100 * (simple.acc - secret.acc)
# Nadeau and Bengio's correction, 20 / 80, allows for splits that share people.
margin = 1.96 * lead.std() * np.sqrt(1 / len(lead) + 20 / 80)
early = people.compas_screening_date.le("2014-04-01").to_numpy()
simple_early, secret_early = (
    np.mean(flagged == rearrested[tested], where=early[tested])
    for flagged in (risk > cut, compas[tested])
)
at_best = max(
    np.mean(people.decile_score.gt(k) == rearrested) for k in range(10)
)

# %%
say(
    f"""
    Two features are right for **{simple.acc.mean():.1%}** of people, and
    COMPAS for **{secret.acc.mean():.1%}**. The difference has a 95% interval
    of {lead.mean() - margin:.1f} to {lead.mean() + margin:.1f} points. Without
    the late rows they score {simple_early:.1%} and {secret_early:.1%}, where
    flagging nobody would score {1 - rearrested[early].mean():.1%}. On all
    the rows, COMPAS at its best cut scores {at_best:.1%}.
    """,
    check={
        "two features are no less accurate": lead.mean() - margin > 0,
        "no cut of COMPAS does better": simple.acc.mean() > at_best,
        "nor are they without the late rows": simple_early > secret_early,
    },
)

# %% tags=["hide-input"]
plots.slide(
    "card",
    f"""Age and priors are right for **{simple.acc.mean():.0%}** of new
    people, and COMPAS for {secret.acc.mean():.0%}.""",
    ax,
    alt="""Defendants by age and prior offenses. COMPAS mostly flags the young
    and those with many priors, and the line of the model runs along the edge
    of that region.""",
    ylabel="Prior offenses",
)

# %% [markdown]
# The headline holds. On these records, secrecy buys no accuracy.
#
# ## The same accuracy, other mistakes
#
# Dressel and Farid also found that the two tools make much the same errors in
# each group. Our table disagrees: the model wrongly flags far fewer people,
# and misses more. But a model gives a chance, and someone must choose where to
# cut it. Let us try other cuts.

# %%
cuts = np.linspace(0.3, 0.7, 17)
sweep = pd.DataFrame([measures(risk > at, tested).mean() for at in cuts], cuts)

# %% tags=["hide-input"]
figure, ((left, right),) = plots.grid(1, 2, sharex=True, sharey=True)
lines = [
    (left, "acc", "Everyone", plots.COLORS["acc"]),
    (right, "fpr_black", "Black", plots.COLORS["unprivileged"]),
    (right, "fpr_white", "White", plots.COLORS["privileged"]),
]
for ax, name, label, color in lines:
    sns.lineplot(sweep[name], ax=ax, color=color, label=label)
    ax.axhline(claims.published(f"df.lr2.{name}"), color=color, linestyle=":")
for ax, title in [(left, "Accuracy"), (right, "Wrongly flagged")]:
    ax.axvline(rearrested.mean(), color=plots.COLORS["faint"], zorder=1)
    ax.text(rearrested.mean(), 0.95, " share rearrested", fontsize=9)
    ax.set(title=title, xlabel="Cut", ylim=(0, 1))
    ax.yaxis.set_major_formatter("{x:.0%}")
left.set_ylabel("Ours (solid) and published (dotted)")
left.get_legend().remove()
plots.show(
    figure,
    alt="""Accuracy has a broad peak near a cut of 0.5. The share wrongly
    flagged falls steeply as the cut rises, and stays higher for Black
    defendants. The curves meet the published rates near a cut of 0.45.""",
)

# %% [markdown]
# Our curves meet the published rates where the cut equals the share of people
# who were rearrested. Here is the model with that cut.

# %%
lower = measures(risk > base_rate, tested)
disagree = ((risk > base_rate) != compas[tested]).mean()

# %%
was, now = simple.mean(), lower.mean()
say(
    f"""
    Moving the cut from {cut:g} to {np.mean(base_rate):.2f} takes accuracy from
    {was.acc:.1%} to {now.acc:.1%}. It takes the share of Black defendants
    wrongly flagged from **{was.fpr_black:.1%}** to **{now.fpr_black:.1%}**,
    and of white defendants from {was.fpr_white:.1%} to {now.fpr_white:.1%}.
    The errors now look like those of COMPAS, yet the two tools decide
    differently for **{disagree:.0%}** of the people.
    """,
    check={
        "the first cut wrongly flags far fewer": (
            was.fpr_black < secret.fpr_black.mean() - 0.1
        ),
        "the errors now resemble COMPAS's": (now - secret.mean()).abs() < 0.07,
        "the tools often disagree": disagree > 0.1,
        "the gap is there at every cut": sweep.fpr_black > sweep.fpr_white,
    },
)

# %% [markdown]
# So tools that look alike in a table can treat the same defendant differently.
# And no cut in the figure closes the gap between the groups, although the
# model is public and never sees race. Age and priors differ by group in these
# records, and that is enough.
#
# ## Is COMPAS only age and priors?
#
# If it were, race would tell us nothing more about who is flagged once those
# two are known. [Chouldechova (2017)](../../book/references.md) ran such a
# test on Black and white defendants who were not rearrested, holding sex and
# the degree of the charge fixed as well.

# %%
people["male"] = (people.sex == "Male").astype(int)
people["misd"] = (people.c_charge_degree == "M").astype(int)
people["priors"], people["recid"] = people.priors_count, people.two_year_recid
both = people[people.race.isin(GROUPS.values())]
clear = both[both.recid == 0]
alone = logit("flagged ~ black", clear).fit(disp=0)
formula = "flagged ~ black + age + male + priors + misd"
adjusted = logit(formula, clear).fit(disp=0)

# %%
raw_odds = np.exp(alone.params.black)
low, high = np.exp(adjusted.conf_int().loc["black"])
say(
    f"""
    A Black defendant's odds of a wrong flag are {raw_odds:.2f} times a white
    defendant's. With the controls they are {np.exp(adjusted.params.black):.2f}
    times as high (95% interval {low:.2f} to {high:.2f}).
    """,
    check={"the gap shrinks and stays": 1 < low < high < raw_odds},
)

# %% [markdown]
# The gap shrinks and stays. That does not show that COMPAS uses race: it may
# use other things that go with race, or use age in a way that a straight line
# misses. ProPublica fitted a similar model, to everyone who was screened
# within 30 days of arrest.

# %%
timely = people[people.days_b_screening_arrest.abs() <= 30].eval("""
    female = 1 - male
    young = 1 * (age < 25)
    old = 1 * (age >= 45)
""")
others = ["Asian", "Hispanic", "Native American", "Other"]
timely["other"] = timely.race.where(timely.race.isin(others), "(neither)")
formula = "flagged ~ black + other + female + young + old + priors + misd"
theirs = logit(f"{formula} + recid", timely).fit(disp=0).params
odds = np.exp([theirs.Intercept, theirs.Intercept + theirs.black])
if_white, if_black = odds / (1 + odds)

# %%
say(
    f"""
    A man of 25 to 44 with no priors, charged with a felony and not rearrested,
    gets a {if_white:.1%} chance of a flag if he is white, and {if_black:.1%}
    if he is Black. That is the well-known "{if_black / if_white - 1:.0%} more
    likely", a ratio of chances for this one kind of person. The ratio of odds,
    which the model holds the same for everyone, is {np.exp(theirs.black):.2f}.
    """
)

# %% [markdown]
# ## Published against reproduced
#
# We judge the two-feature model at `cut`. The lower cut was found by looking
# at the published rates, so it can earn only
# [*explained*](../../book/verdicts.md). The paper's seven-feature model needs
# the crime charged, which our copy of the file leaves out.

# %% tags=["hide-input"]
batch = np.repeat(range(seeds), splits)
whole = measures(compas[None], np.arange(len(X))[None]).iloc[0]
at_base_rate = {
    name: {"the cut at the share rearrested": values}
    for name, values in lower.groupby(batch).mean().items()
}
claims.report(
    claims.numbers("df.compas", whole, data="COMPAS"),
    claims.numbers(
        "df.lr2",
        simple.groupby(batch).mean(),
        data="COMPAS",
        variants=at_base_rate,
    ),
    claims.numbers("df.lr7", dict.fromkeys(simple), data="COMPAS"),
    folded=True,
)

# %% [markdown]
# The next three tables judge ProPublica's notebook, Chouldechova and
# Barenstein, whose numbers need no random split. Chouldechova's measure of how
# far apart the groups' scores lie (total variation distance) passes only
# narrowly, on all her rows with no 30-day filter.


# %% tags=["hide-input"]
def errors(rows: pd.DataFrame, flag_from: int = 5) -> pd.Series:
    flagged, arrested = rows.decile_score >= flag_from, rows.recid == 1
    found = {
        "n": len(rows),
        "fpr": flagged[~arrested].mean(),
        "fnr": 1 - flagged[arrested].mean(),
        "ppv": arrested[flagged].mean(),
        "npv": 1 - arrested[~flagged].mean(),
    }
    return pd.Series(found)


def named(prefix: str, values: pd.Series) -> dict[str, float]:
    return dict(values.rename({"Intercept": "const"}).add_prefix(f"{prefix}."))


black, white = (people[people.race == race] for race in GROUPS.values())
propublica = named("all", errors(people))
for name, rows in {"black": black, "white": white}.items():
    propublica |= named(name, errors(rows))
    propublica |= named(f"high.{name}", errors(rows, 8)[["fpr", "fnr"]])
propublica |= named("logit", theirs[~theirs.index.str.startswith("other")])
propublica |= {"logit.n": len(timely), "logit.rr_black": if_black / if_white}
propublica["cox.concordance"] = None
claims.report(claims.numbers("pp", propublica, data="COMPAS"), folded=True)

# %% tags=["hide-input"]
scores = pd.crosstab(both.decile_score, both.black, normalize="columns")
within = both.decile_score - both.groupby("race").decile_score.transform(
    "mean"
)
apart = black.decile_score.mean() - white.decile_score.mean()
chouldechova = {
    "base_black": black.recid.mean(),
    "base_white": white.recid.mean(),
    "ppv_white": errors(white).ppv,
    "cohen_d": apart / within.std(ddof=2),
    "tv": (scores[1] - scores[0]).abs().sum() / 2,
    **named("t3", alone.params),
    **named("t4", adjusted.params),
}
claims.report(claims.numbers("chou", chouldechova, data="COMPAS"), folded=True)

# %% tags=["hide-input"]
barenstein = {
    "dropped": (~early).sum(),
    "base_before": rearrested.mean(),
    "inflation": rearrested.mean() / rearrested[early].mean() - 1,
    "cut.base": rearrested[early].mean(),
    "cut.acc": (compas == rearrested)[early].mean(),
    **named("cut", errors(people[early])),
}
claims.report(claims.numbers("bar", barenstein, data="COMPAS"), folded=True)

# %% [markdown]
# ## What this does not show
#
# Our model learned from this county's own outcomes, with this very label.
# COMPAS had to give its scores before those outcomes existed. The contest
# shows what a county could build for itself, and not how the card would do
# elsewhere. The file's ages are also those of 2016, not of the screening.
#
# Accuracy counts a wrong flag and a miss alike, which a court need not. Both
# tools predict arrests, and a count of priors is itself a product of policing.
# A rule on a card can be contested, but that does not make it just. We did not
# rerun the paper's other experiment, in which laypeople made the predictions.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Write the card
#
# The model's log-odds of rearrest are
# `intercept + per_year * age + per_prior * priors`. How many years of age
# cancel one prior offense? What is the fewest number of priors that puts a
# 40-year-old's chance above one half?

# %% tags=["starter"]
years_per_prior = ...
priors_at_40 = ...  # a whole number

# %% tags=["check"]
with Check("Could a defendant check that by hand?") as check:
    check.answered(years_per_prior, priors_at_40)
    check.close(
        years_per_prior,
        per_prior / -per_year,
        "Adding that many years and one prior must leave the sum as it was.",
        within=0.05,
        share=False,
    )
    count = check.numbers(priors_at_40)
    check.that(count % 1 == 0, "Priors come in whole numbers.")
    check.that(
        count == card.predict([[40, n] for n in range(100)]).argmax(),
        "A chance of one half is log-odds of 0. Find the first count above.",
    )

# %% tags=["solution"]
years_per_prior = -per_prior / per_year
priors_at_40 = max(0, int(-(intercept + 40 * per_year) // per_prior) + 1)
print(f"{years_per_prior:.1f} years, and {priors_at_40} priors")

# %% [markdown] tags=["solution"]
# The card is now open to an argument that COMPAS is spared: should being a few
# years younger count against someone as much as an offense does?

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Would one feature do?
#
# The AUC compares rankings, and needs no cut. Use `roc_auc_score` on
# all the rows, to see how well the COMPAS score (`decile_score`),
# `priors_count` alone and `age` alone each rank people by their risk of
# rearrest.

# %% tags=["starter"]
auc = {"compas": ..., "priors": ..., "age": ...}

# %% tags=["check"]
with Check("How much of the way from 0.5 does one feature get?") as check:
    check.answered(auc)
    columns = {
        "compas": "decile_score",
        "priors": "priors_count",
        "age": "age",
    }
    raw = {k: roc_auc_score(rearrested, people[c]) for k, c in columns.items()}
    check.avoids(auc, raw, "Who is at higher risk, the old or the young?")
    check.close(
        auc,
        raw | {"age": 1 - raw["age"]},
        "Rank by the whole score of 1 to 10, by the count of priors, and by "
        "age in years, so that the higher risk comes out higher.",
    )

# %% tags=["solution"]
auc = {
    "compas": roc_auc_score(rearrested, people.decile_score),
    "priors": roc_auc_score(rearrested, people.priors_count),
    "age": roc_auc_score(rearrested, -people.age),
}
pd.Series(auc).round(3)

# %% tags=["solution"]
guard({"both fall short": max(auc["age"], auc["priors"]) < auc["compas"]})

# %% [markdown] tags=["solution"]
# Neither feature alone matches COMPAS. Age needs a minus sign, because the
# young are rearrested more often.

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Advise the county
#
# An official concludes: "The card is as accurate and has no race in it, so
# switching will end the disparity, and nobody will be worse off." Reply in a
# paragraph. Is there still a reason to switch?

# %% [markdown] tags=["solution"]
# Both conclusions fail. The card wrongly flags Black defendants more often
# too, and it flags some people whom COMPAS would have passed. The reason to
# switch is that the rule can be read, checked and contested, at no cost in
# accuracy here. A good answer adds that the county must then choose the cut in
# public, since accuracy barely notices a choice that changes who is flagged.

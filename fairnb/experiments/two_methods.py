"""Paper 2's experiment: bias the labels, apply two methods, compare people."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from fairnb.datasets import Dataset
from fairnb.experiments.fit_warnings import noting_warning
from fairnb.experiments.measures import group_codes
from fairnb.experiments.runs import Fold, Rows
from fairnb.experiments.splits import Splitter, holdout
from fairnb.experiments.sweeps import sweep
from fairnb.methods import AdversarialDebiasing, logistic
from fairnb.methods.reject_option import approve
from fairnb.metrics.counts import Floats

Bias = Callable[[Dataset, np.random.Generator], Dataset]
Trial = Callable[[Fold, pd.DataFrame], Rows]

# Enough for their adversaries to fill a stack.
FOLDS_AT_ONCE = 50
MARGIN = 0.1
PARITY = {"criterion": "statistical_parity"}
PREDICTIVE = {"criterion": "predictive_parity", "strength": 10}
AIF360_NETWORK = {
    "criterion": "equalized_odds",
    "hidden": 200,
    "strength": 0.1,
    "learning_rate": 0.001,
}


def splits(seeds: int) -> Splitter:
    """One random 70/30 split for each seed."""
    return holdout(0.7, repeats=1, seeds=seeds)


def each_split(data: Dataset, seeds: int) -> list[Fold]:
    """The folds that `splits` makes."""
    return [
        Fold(data.take(split.train), data.take(split.test), split.seed, 0)
        for split in splits(seeds)(data)
    ]


def one_split(data: Dataset, seed: int) -> Fold:
    """The fold that `splits` makes with this seed."""
    *_, split = splits(seed + 1)(data)
    return Fold(data.take(split.train), data.take(split.test), seed, number=0)


def overwrite(chance: float) -> Bias:
    """Mark each unprivileged row as unfavorable with this chance."""

    def bias(data: Dataset, rng: np.random.Generator) -> Dataset:
        drawn = rng.random(len(data)) < chance
        label = data.y.to_numpy(copy=True)
        label[drawn & (group_codes(data) == 0)] = 0
        return replace(data, y=pd.Series(label, data.y.index, name="y"))

    return bias


def redraw(chance: float) -> Bias:
    """Draw each unprivileged label anew: unfavorable with this chance."""

    def bias(data: Dataset, rng: np.random.Generator) -> Dataset:
        wiped = data.y.where(data.group == data.privileged, 1)
        return overwrite(chance)(replace(data, y=wiped), rng)

    return bias


# What the paper's account of its bias could mean. The last is the chance that
# gives the correlation which the paper reports.
BIASES = {
    "as worded": overwrite(0.6),
    "redrawn": redraw(0.6),
    "mild": overwrite(0.18),
}


@dataclass(frozen=True)
class Setup:
    """A bias, and the settings of `AdversarialDebiasing`."""

    bias: Bias = BIASES["as worded"]
    adversary: dict[str, Any] = field(default_factory=PREDICTIVE.copy)

    def biased(self, fold: Fold) -> Fold:
        """`fold` with the bias in its training and its test rows."""
        # A stream of its own, apart from the one that seeds the predictor.
        rng = np.random.default_rng([fold.random_state, 1])
        return replace(
            fold,
            train=self.bias(fold.train, rng),
            test=self.bias(fold.test, rng),
        )

    def decide(self, fold: Fold) -> pd.DataFrame:
        """Each test person's scores and decisions; `fold` is `biased`.

        "near chance" says that the adversarial model was barely better than
        a coin on its training rows.
        """
        return self.decide_each([fold])[0]

    def decide_each(self, folds: Sequence[Fold]) -> list[pd.DataFrame]:
        """`decide` for folds of one data set, whose adversaries train as one
        stack."""
        return list(self._beside([*map(_baseline_score, folds)], folds))

    def _beside(
        self, scores: list[Floats], folds: Sequence[Fold]
    ) -> Iterator[pd.DataFrame]:
        models = AdversarialDebiasing(
            group=folds[0].train.protected, aware=False, **self.adversary
        ).fit_copies((f.train.X, f.train.y, f.random_state) for f in folds)
        for fold, score in zip(folds, scores, strict=True):
            model, near_chance = noting_warning(next, models)
            debiased = model.predict_proba(fold.test.X)[:, 1]
            privileged = group_codes(fold.test) == 1
            columns = {
                "privileged": privileged,
                "score": score,
                "adversarial score": debiased,
                "baseline": score > 0.5,
                "adversarial": debiased > 0.5,
                "reject option": approve(score, privileged, 0.5, MARGIN),
                "near chance": np.full(len(score), near_chance),
            }
            yield pd.DataFrame(columns, fold.test.X.index)


def _baseline_score(fold: Fold) -> Floats:
    """From every column but the first, which is the group."""
    train, test = (d.X.to_numpy(float)[:, 1:] for d in (fold.train, fold.test))
    model = logistic().fit(train, fold.train.y.to_numpy())
    return model.predict_proba(test)[:, 1]


def run_setups(
    trial: Trial,
    setups: Mapping[str, Setup],
    folds: Sequence[Fold],
    vary: Callable[[Fold], Fold] = lambda fold: fold,
) -> pd.DataFrame:
    """Every row that `trial` yields, labeled with its set-up and seed.

    `trial` gets each biased fold, and what `decide` makes of it. `vary` can
    change a fold between the two. Set-ups with one bias share a baseline.
    """

    def rows_of(some: Sequence[Fold]) -> Rows:
        shared, rows = {}, []
        for name, setup in setups.items():
            if setup.bias not in shared:
                biased = [vary(setup.biased(fold)) for fold in some]
                shared[setup.bias] = [*map(_baseline_score, biased)], biased
            scores, biased = shared[setup.bias]
            decided = setup._beside(scores, biased)
            for fold, people in zip(biased, decided, strict=True):
                labels = {"setup": name, "seed": fold.seed}
                rows += [{**labels, **row} for row in trial(fold, people)]
        return rows

    starts = range(0, len(folds), FOLDS_AT_ONCE)
    batches = sweep(rows_of, [[folds[i : i + FOLDS_AT_ONCE]] for i in starts])
    rows = pd.DataFrame([row for batch in batches for row in batch])
    return rows.sort_values("seed", kind="stable", ignore_index=True)


MAIN = "main"
SETUPS = {
    MAIN: Setup(),
    "redrawn bias": Setup(BIASES["redrawn"]),
    "mild bias": Setup(BIASES["mild"]),
    "gentler adversary": Setup(adversary={**PREDICTIVE, "strength": 3}),
    "odds adversary": Setup(adversary={"criterion": "equalized_odds"}),
    "SPD adversary": Setup(adversary=PARITY),
    "mild bias, SPD adversary": Setup(BIASES["mild"], PARITY),
    "mild bias, aif360's network": Setup(BIASES["mild"], AIF360_NETWORK),
}


def both_adversaries(bias: Bias) -> dict[str, Setup]:
    """One bias, with the adversary for each of two criteria."""
    return {
        "statistical parity": Setup(bias, PARITY),
        "predictive parity": Setup(bias, PREDICTIVE),
    }


def matched_band(people: pd.DataFrame) -> pd.Series:
    """The baseline's top scorers, as many per group as the adversary takes."""
    group, taken = (
        people[c].to_numpy() for c in ("privileged", "adversarial")
    )
    best_first = np.argsort(-people["score"].to_numpy(), kind="stable")
    approved = np.zeros(len(people), bool)
    for member in (group, ~group):
        ranked = best_first[member[best_first]]
        approved[ranked[: taken[member].sum()]] = True
    return pd.Series(approved, people.index)

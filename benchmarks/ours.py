"""fairnb's side of each race: public calls, with their checks."""

from typing import Any

import numpy as np
import pandas as pd

import fairnb
from benchmarks.shared import (
    BOUND,
    FEWEST_COLUMNS,
    MANY_SEEDS,
    RESAMPLES,
    Call,
    spelled,
)
from fairnb.experiments import METRICS, Fold, Rows, kfold, run
from fairnb.experiments.feature_sets import column_scorer
from fairnb.experiments.two_methods import AIF360_NETWORK
from fairnb.methods import AdversarialDebiasing, BlindThreshold, logistic
from fairnb.methods.frontier import search_thresholds
from fairnb.methods.reject_option import search_band


def five_metrics(
    truth: Any,
    decision: Any,
    group: Any,
    weight: Any = None,
    dtype: Any = None,
) -> Call:
    group, privileged = spelled(group, dtype)
    return lambda: fairnb.evaluate(
        truth,
        decision,
        group=group,
        privileged=privileged,
        sample_weight=weight,
    ).to_numpy()[0, :5]


def group_rates(truth: Any, decision: Any, group: Any) -> Call:
    wanted = ["selection_rate", "tpr", "fpr"]
    return lambda: fairnb.rates(truth, decision, group=group)[wanted]


def intervals(truth: Any, decision: Any, group: Any) -> Call:
    ends = ["selection_rate_low", "selection_rate_high"]
    return lambda: (
        fairnb.rates(truth, decision, group=group, **RESAMPLES)[ends].T
    )


def reject_option(truth: Any, score: Any, group: Any) -> Call:
    return lambda: search_band(score, truth, group)[:2]


def thresholds(truth: Any, score: Any, group: Any, gap: float = BOUND) -> Call:
    return lambda: search_thresholds(score, truth, group, bound=gap).chance(
        score, group
    )


def adversarial(X: Any, y: Any, n: int) -> Call:
    table = pd.DataFrame(X)
    model = AdversarialDebiasing(
        group=0, epochs=50, random_state=0, **AIF360_NETWORK
    )
    return lambda: model.fit(table[:n], y[:n]).predict(table[n:])


def adversarial_many(X: Any, y: Any, n: int) -> Call:
    train, test = pd.DataFrame(X[:n]), pd.DataFrame(X[n:])
    model = AdversarialDebiasing(group=0, epochs=50, **AIF360_NETWORK)
    trainings = [(train, y[:n], seed) for seed in range(MANY_SEEDS)]
    return lambda: [copy.predict(test) for copy in model.fit_copies(trainings)]


def blind_model() -> BlindThreshold:
    return BlindThreshold(logistic(), group=0, bound=BOUND, random_state=0)


def blind(X: Any, y: Any, n: int) -> Call:
    return lambda: blind_model().fit(X[:n], y[:n]).predict(X[n:, 1:])


def study(tables: dict[str, Any], seeds: int) -> Call:
    studies = list(map(fairnb.load, tables))

    def growing(fold: Fold) -> Rows:
        score, columns = column_scorer(fold), list(fold.train.X)
        for size in range(FEWEST_COLUMNS, len(columns) + 1):
            yield {"size": size, **score(columns[:size])}

    def call() -> Any:
        results = run(growing, studies, kfold(10, seeds))
        by_size = results.sort_values(["data", "size"], kind="stable")
        return np.abs(by_size[METRICS].to_numpy())

    return call

"""The peers' side of each race. It runs in their environment.

Imports, and putting the input into the form that a peer wants, are not timed.
"""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.shared import (
    BOUND,
    FEWEST_COLUMNS,
    MANY_SEEDS,
    RESAMPLES,
    Call,
    spelled,
)

_SIDES = [{"group": 0}], [{"group": 1}]


def five_metrics(
    truth: Any,
    decision: Any,
    group: Any,
    weight: Any = None,
    dtype: Any = None,
) -> Call:
    from aif360.sklearn import metrics as aif360
    from sklearn import metrics as sklearn

    group, privileged = spelled(group, dtype)
    indexed = pd.Series(truth, index=group)
    overall = {"sample_weight": weight}
    gap = {"priv_group": privileged, **overall}
    return lambda: [
        sklearn.accuracy_score(truth, decision, **overall),
        sklearn.balanced_accuracy_score(truth, decision, **overall),
        sklearn.f1_score(truth, decision, **overall),
        aif360.statistical_parity_difference(indexed, decision, **gap),
        aif360.average_odds_difference(indexed, decision, **gap),
    ]


def group_rates(truth: Any, decision: Any, group: Any) -> Call:
    from fairlearn import metrics

    # Its MetricFrame takes many times as long as grouping the rows by hand.
    wanted = [
        metrics.selection_rate,
        metrics.true_positive_rate,
        metrics.false_positive_rate,
    ]
    table = pd.DataFrame(
        {"truth": truth, "decision": decision, "group": group}
    )
    return lambda: [
        [rate(own["truth"], own["decision"]) for rate in wanted]
        for _, own in table.groupby("group")
    ]


def intervals(truth: Any, decision: Any, group: Any) -> Call:
    from fairlearn.metrics import MetricFrame, selection_rate

    return lambda: np.array(
        MetricFrame(
            metrics=selection_rate,
            y_true=truth,
            y_pred=decision,
            sensitive_features=group,
            ci_quantiles=[0.025, 0.975],
            **RESAMPLES,
        ).by_group_ci
    )


def reject_option(truth: Any, score: Any, group: Any) -> Call:
    from aif360.algorithms.postprocessing import RejectOptionClassification

    labeled = _labeled(group[:, None], truth)
    scored = labeled.copy(deepcopy=True)
    scored.scores = score[:, None]

    def call() -> Any:
        peer = RejectOptionClassification(*_SIDES).fit(labeled, scored)
        return peer.classification_threshold, peer.ROC_margin

    return call


def thresholds(truth: Any, score: Any, group: Any) -> Call:
    from oxonfair import DataDict, FairPredictor, group_metrics

    data = DataDict(truth, np.column_stack([1 - score, score]), group)
    aim = group_metrics.accuracy, group_metrics.demographic_parity, BOUND
    return lambda: np.asarray(
        FairPredictor(None, data).fit(*aim).predict(data)
    )


def adversarial(X: Any, y: Any, n: int) -> Call:
    import tensorflow.compat.v1 as tf
    from aif360.algorithms.inprocessing import AdversarialDebiasing

    tf.disable_eager_execution()
    train, test = _labeled(X[:n], y[:n]), _labeled(X[n:], y[n:])
    one_thread = tf.ConfigProto(
        intra_op_parallelism_threads=1, inter_op_parallelism_threads=1
    )

    def call(seed: int = 0) -> Any:
        tf.reset_default_graph()
        with tf.Session(config=one_thread) as session:
            peer = AdversarialDebiasing(*_SIDES, "net", session, seed=seed)
            return peer.fit(train).predict(test).labels.ravel()

    return call


def adversarial_many(X: Any, y: Any, n: int) -> Call:
    one: Any = adversarial(X, y, n)
    return lambda: [one(seed) for seed in range(MANY_SEEDS)]


def blind(X: Any, y: Any, n: int) -> Call:
    from fairlearn.reductions import DemographicParity, ExponentiatedGradient
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    group, features = X[:n, 0], X[:, 1:]
    # Its bound is on each group's distance from the overall rate.
    bound = BOUND * max(group.mean(), 1 - group.mean())

    def call() -> Any:
        peer = ExponentiatedGradient(
            model,
            DemographicParity(difference_bound=bound),
            sample_weight_name="logisticregression__sample_weight",
        )
        peer.fit(features[:n], y[:n], sensitive_features=group)
        return peer.predict(features[n:], random_state=0)

    return call


def study(tables: dict[str, Any], seeds: int) -> Call:
    from aif360.sklearn import metrics as aif360
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_validate
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    scoring = {
        "acc": "accuracy",
        "bacc": "balanced_accuracy",
        "f1": "f1",
        "spd": aif360.make_scorer(aif360.statistical_parity_difference),
        "aod": aif360.make_scorer(aif360.average_odds_difference),
    }

    def call() -> Any:
        rows = []
        for X, y, folds in tables.values():
            indexed = pd.Series(y, index=X[:, 0])
            for size in range(FEWEST_COLUMNS, X.shape[1] + 1):
                found = cross_validate(
                    model, X[:, :size], indexed, cv=folds, scoring=scoring
                )
                rows += zip(
                    *(found[f"test_{m}"] for m in scoring), strict=True
                )
        # aif360's scorers drop a gap's sign.
        return np.abs(rows)

    return call


def _labeled(X: Any, y: Any) -> Any:
    from aif360.datasets import BinaryLabelDataset

    return BinaryLabelDataset(
        df=pd.DataFrame(X).rename(columns={0: "group"}).assign(y=y),
        label_names=["y"],
        protected_attribute_names=["group"],
    )

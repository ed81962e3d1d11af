"""Every method on the same rows, around a linear or a boosted model.

Tuning, the F1 threshold and reject option all choose by cross-validated
scores. Their estimators would each refit the same model to get them, so here
the scores are computed once and shared.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import HistGradientBoostingClassifier

from fairnb.datasets import Dataset
from fairnb.experiments.fit_warnings import noting_warning
from fairnb.experiments.measures import group_codes, measure
from fairnb.experiments.runs import Fold
from fairnb.experiments.splits import Splitter
from fairnb.methods import (
    AdversarialDebiasing,
    Augmentation,
    Reweighing,
    Unaware,
    approve,
    cross_validated_scores,
    logistic,
    search_band,
)
from fairnb.methods.binned_trees import BinnedTrees
from fairnb.methods.threshold import best_f1_threshold
from fairnb.metrics.counts import Array, Floats
from fairnb.metrics.settings import check_choice, check_number

INNER_FOLDS = 3


def boosted(**settings: Any) -> HistGradientBoostingClassifier:
    """Fifty small trees: scikit-learn's default is for larger tables."""
    small = {"max_iter": 50, "learning_rate": 0.15, "max_leaf_nodes": 8}
    # Early stopping would set rows aside, in the larger data sets only.
    return BinnedTrees(**small | {"early_stopping": False} | settings)


_SPARSE = {"l1_ratio": 1, "solver": "liblinear"}
# What tuning chooses from. The first of each is the baseline.
CANDIDATES = {
    "linear": [
        logistic(),
        logistic(C=0.1, **_SPARSE),
        logistic(class_weight="balanced"),
        logistic(C=0.01, class_weight="balanced", **_SPARSE),
    ],
    "boosted": [
        boosted(),
        boosted(max_leaf_nodes=4),
        boosted(max_leaf_nodes=16),
        boosted(max_leaf_nodes=4, class_weight="balanced"),
    ],
}


@dataclass(frozen=True, eq=False)
class Contender:
    """One fitted method: its scores, and where it cuts them.

    Attributes:
        train, test: The probability of the favorable label for those rows.
        threshold, margin: As in reject option. Most methods have no margin.
        warned: Whether fitting it raised a `FairnessWarning`.
    """

    train: Floats
    test: Floats
    threshold: float = 0.5
    margin: float = 0.0
    warned: bool = False

    def decide(self, fold: Fold) -> tuple[Array, Array]:
        """Who is approved among the training rows, and the test rows."""
        cut = self.threshold, self.margin
        return (
            approve(self.train, group_codes(fold.train), *cut),
            approve(self.test, group_codes(fold.test), *cut),
        )


class Roster(NamedTuple):
    """The methods by name, and the baseline's cross-validated scores of the
    training rows, on which to choose a threshold for each group."""

    methods: dict[str, Contender]
    held_out: Floats


def fit_roster(fold: Fold, learner: str) -> Roster:
    """Fit each method on `fold.train`, around the baseline of `learner`.

    The adversary trains a logistic model of its own by gradient descent and
    cannot wrap trees, so it is absent when `learner` is "boosted".
    """
    (roster,) = fit_rosters([fold], learner)
    return roster


def fit_rosters(folds: Sequence[Fold], learner: str) -> list[Roster]:
    """`fit_roster` for folds of one data set, whose adversaries train side
    by side."""
    check_choice("learner", learner, CANDIDATES)
    if learner == "boosted":
        return [_roster(fold, learner, {}) for fold in folds]
    return [
        _roster(fold, learner, {"adversarial": adversary})
        for fold, adversary in zip(folds, _adversaries(folds), strict=True)
    ]


def train_adversaries(
    studies: Iterable[Dataset], splits: Splitter
) -> Callable[[Fold], Contender]:
    """Train the roster's adversary on all folds of one size side by side.

    Returns a function from a fold to its adversary. For a fold that is not
    among those, the function trains one.
    """

    def name(fold: Fold) -> tuple:
        # By content, since a changed label or feature keeps its row's name.
        tables = fold.train.X, fold.train.y, fold.test.X
        checksums = (crc32(t.to_numpy(float).tobytes("F")) for t in tables)
        return fold.train.title, fold.random_state, *checksums

    trained: dict[tuple, Contender] = {}
    for data in studies:
        by_size = sorted(splits(data), key=lambda split: len(split.train))
        for _, alike in groupby(by_size, lambda split: len(split.train)):
            folds = [
                Fold(data.take(s.train), data.take(s.test), s.seed, s.number)
                for s in alike
            ]
            trained |= zip(map(name, folds), _adversaries(folds), strict=True)
    return lambda fold: trained.get(name(fold)) or next(_adversaries([fold]))


def _adversaries(folds: Sequence[Fold]) -> Iterator[Contender]:
    copies = AdversarialDebiasing(
        group=folds[0].train.protected, criterion="statistical_parity"
    ).fit_copies((f.train.X, f.train.y, f.random_state) for f in folds)
    for fold in folds:
        yield _contender(fold, *noting_warning(next, copies))


def _roster(fold: Fold, learner: str, extra: dict[str, Contender]) -> Roster:
    candidates, group = CANDIDATES[learner], fold.train.protected
    held_out = [_held_out(fold, model) for model in candidates]
    merit = pd.DataFrame(measure(fold.train, s > 0.5) for s in held_out)
    for_acc, for_bacc = (int(merit[o].argmax()) for o in ("acc", "bacc"))
    fitted = {i: _fit(fold, candidates[i]) for i in {0, for_acc, for_bacc}}

    label = fold.train.y.to_numpy()
    best_f1 = best_f1_threshold(held_out[0], label)
    band = search_band(held_out[0], label, group_codes(fold.train))
    retrained = {
        "unaware": Unaware(candidates[0], group=group),
        "augmented": Augmentation(candidates[0], group=group),
        "reweighed": Reweighing(candidates[0], group=group),
    }
    methods = {
        "baseline": fitted[0],
        "tuned for ACC": fitted[for_acc],
        "tuned for BACC": fitted[for_bacc],
        "F1 threshold": replace(fitted[0], threshold=best_f1),
        **{name: _fit(fold, model) for name, model in retrained.items()},
        **extra,
        "reject option": replace(
            fitted[0], threshold=band.threshold, margin=band.margin
        ),
    }
    return Roster(methods, held_out[0])


def subsample(data: Dataset, max_rows: int) -> Dataset:
    """At most `max_rows` of the rows, at random but always the same ones."""
    check_number("max_rows", max_rows, 1, whole=True)
    shuffled = np.random.default_rng(0).permutation(len(data))
    return data.take(np.sort(shuffled[:max_rows]))


def jointly(changes: pd.DataFrame, n_folds: int) -> pd.DataFrame:
    """Widen `change`'s intervals so that all hold at once, at 95%.

    This is Bonferroni's correction for as many comparisons as there are
    rows. `n_folds` counts the folds behind each row, over all seeds.
    """
    check_number("n_folds", n_folds, 2, whole=True)
    alone, together = stats.t.isf([0.025, 0.025 / len(changes)], n_folds - 1)
    middle = changes["change"]
    return changes.assign(
        low=middle + together / alone * (changes["low"] - middle),
        high=middle + together / alone * (changes["high"] - middle),
    )


def _held_out(fold: Fold, model: Any) -> Floats:
    return cross_validated_scores(
        fold.seeded(model),
        fold.train.X.to_numpy(float),
        fold.train.y,
        folds=INNER_FOLDS,
        random_state=fold.random_state,
    )[:, 1]


def _fit(fold: Fold, model: Any) -> Contender:
    return _contender(fold, *noting_warning(fold.fit, model))


def _contender(fold: Fold, model: Any, warned: bool) -> Contender:
    return Contender(
        model.predict_proba(fold.train.X)[:, 1],
        model.predict_proba(fold.test.X)[:, 1],
        warned=warned,
    )

"""Paper 2's index of how typical a person is of their group, and its test."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from fairnb.experiments.measures import group_codes
from fairnb.experiments.runs import Fold
from fairnb.metrics.counts import Array, Floats


def commonality(people: Any, group: Any) -> Any:
    """Each person's sum, over the 0/1 features they hold, of the share of
    `group` who hold it too."""
    return people @ group.mean(axis=0)


def binary_features(fold: Fold) -> list[str]:
    """Every 0/1 column but the group, which is the first."""
    values = fold.train.X.to_numpy()
    binary = ((values == 0) | (values == 1)).all(axis=0)
    return fold.train.X.columns[binary].tolist()[1:]


def index_of(fold: Fold, columns: list[str]) -> pd.Series:
    """The index of the unprivileged test rows, against the training ones."""
    places = [*map(fold.train.X.columns.get_loc, columns)]
    in_train, in_test = (group_codes(d) == 0 for d in (fold.train, fold.test))
    index = commonality(
        fold.test.X.to_numpy(float)[in_test][:, places],
        fold.train.X.to_numpy(float)[in_train][:, places],
    )
    return pd.Series(index, fold.test.X.index[in_test])


def beyond_score(values: Any, score: Any) -> Any:
    """What is left of `values` after a parabola in the score is taken out."""
    score = np.asarray(score)
    return values - np.polyval(np.polyfit(score, values, 2), score)


def compare_groups(index: pd.Series, people: pd.DataFrame) -> dict[str, float]:
    """Welch's test between those whom only one method approves.

    t is negative if the adversary's people are the more typical, as the paper
    found. What a group is too small to give is NaN.
    """
    band, adversary = _of(index, people, "reject option", "adversarial")
    roc = _summary(index.to_numpy()[band & ~adversary])
    ad = _summary(index.to_numpy()[adversary & ~band])
    t = p = np.nan
    if min(roc["n"], ad["n"]) >= 2:
        t, p = stats.ttest_ind_from_stats(
            *(roc["mean"], roc["sd"], roc["n"]),
            *(ad["mean"], ad["sd"], ad["n"]),
            equal_var=False,
        )
    result = {"t": t, "p": p}
    for name, summary in [("roc-only", roc), ("ad-only", ad)]:
        result |= {f"{name}.{key}": value for key, value in summary.items()}
    return result


def lift_correlation(index: pd.Series, people: pd.DataFrame) -> float:
    """Among equals in baseline score, does the adversary favor the typical?

    Unlike `compare_groups`, this uses every unprivileged test row. It is NaN
    if the index does not vary, or if a parabola can pass through every score.
    """
    values = index.to_numpy()
    score, debiased = _of(index, people, "score", "adversarial score")
    if len(np.unique(values)) < 2 or len(np.unique(score)) <= 3:
        return np.nan
    lift = beyond_score(debiased, score)
    return np.corrcoef(lift, beyond_score(values, score))[0, 1]


def _of(index: pd.Series, people: pd.DataFrame, *columns: str) -> list[Array]:
    """These columns for the people in `index`, as arrays.

    On a hundred rows, pandas takes several times as long as the sums do.
    """
    rows = people.index.get_indexer(index.index)
    if (rows < 0).any():
        raise ValueError("The index has people on whom nothing was decided.")
    return [people[column].to_numpy()[rows] for column in columns]


def _summary(values: Floats) -> dict[str, float]:
    return {
        "n": len(values),
        "mean": values.mean() if len(values) else np.nan,
        "sd": values.std(ddof=1) if len(values) > 1 else np.nan,
    }


def shares_significant(runs: pd.DataFrame) -> pd.Series:
    """The share of runs that could be tested, and what the tests said."""
    significant = runs["p"] < 0.05
    return pd.Series(
        {
            "testable": runs["p"].notna().mean(),
            "as published": (significant & (runs["t"] < 0)).mean(),
            "opposite": (significant & (runs["t"] > 0)).mean(),
        }
    )

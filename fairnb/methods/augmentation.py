"""Augmentation with group-flipped twins (Sharma et al., 2020).

aif360 does not have this method.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale

from fairnb.methods.bases import GroupedWrapper, as_table
from fairnb.metrics import inputs
from fairnb.metrics.counts import Array, Floats
from fairnb.metrics.settings import check_number


def _two_groups(X: pd.DataFrame, group: Any) -> tuple[Array, pd.Index]:
    codes, names = inputs.encode_groups(X[group])
    if len(names) > 2:
        raise ValueError(
            "A twin belongs to the other group, so there must be two, not "
            f"{inputs.listing(names)}."
        )
    return codes, names


def twins(X: pd.DataFrame, *, group: Any) -> pd.DataFrame:
    """A copy of each row that differs only in its group."""
    flipped = X.copy()
    flipped[group] = _other_group(X, group)
    return flipped


def _other_group(X: pd.DataFrame, group: Any) -> pd.Index:
    codes, names = _two_groups(X, group)
    return names[1 - codes].astype(X[group].dtype)


def realism(
    X: pd.DataFrame,
    y: Any,
    *,
    group: Any,
    centers: int = 5,
    random_state: int | None = None,
) -> Floats:
    """How much each row's twin resembles the real rows that it would join.

    The score is 1 over the twin's largest distance to the k-means centers of
    the real rows with its new group and its label, on standardized features.
    """
    codes, names = _two_groups(X, group)
    check_number("centers", centers, 1, whole=True)
    # A twin and the rows it joins share a group, so that column adds nothing.
    points = scale(X.drop(columns=group).to_numpy(float))
    labels = np.asarray(y)
    farthest = np.empty(len(X))
    for label in np.unique(labels).tolist():
        for code in (0, 1):
            real = points[(labels == label) & (codes == code)]
            if not len(real):
                raise ValueError(
                    f"No row of group {names.tolist()[code]!r} has the label "
                    f"{label!r}, so twins have nobody to resemble."
                )
            k = _distinct_rows(real, most=centers)
            clusters = KMeans(k, random_state=random_state).fit(real)
            joining = (labels == label) & (codes != code)
            distances = cdist(points[joining], clusters.cluster_centers_)
            farthest[joining] = distances.max(axis=1)
    with np.errstate(divide="ignore"):
        return 1 / farthest


def _distinct_rows(points: Floats, most: int) -> int:
    seen = set()
    for point in points:
        seen.add(tuple(point.tolist()))
        if len(seen) == most:
            break
    return len(seen)


def augment(
    X: pd.DataFrame, y: Any, *, group: Any, share: float, priority: Any
) -> tuple[pd.DataFrame, Array]:
    """The rows, then the twins of the `share` with the highest priority."""
    check_number("share", share, 0, 1)
    ranked = np.argsort(-np.asarray(priority), kind="stable")
    chosen = ranked[: round(share * len(X))]
    rows = np.concatenate([np.arange(len(X)), chosen])
    enlarged = X.take(rows)
    enlarged.index = pd.RangeIndex(len(rows))
    column: Any = enlarged.columns.get_loc(group)
    enlarged.iloc[len(X) :, column] = _other_group(X, group)[chosen]
    return enlarged, np.asarray(y)[rows]


@dataclass(eq=False, repr=False)
class Augmentation(GroupedWrapper):
    """Train `estimator` on the rows and their most realistic twins.

    Args:
        estimator: Any classifier.
        group: The column of X that holds the two groups.
        share: How many twins to add, as a share of the rows.
        centers: The k-means centers per group and label; see `realism`.
        random_state: The seed of k-means.
    """

    estimator: Any
    _: KW_ONLY
    group: Any
    share: float = 1.0
    centers: int = 5
    random_state: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        check_number("share", self.share, 0, 1)
        y, X = self._learn_labels(X, y), as_table(X)
        self._learn_groups(X)
        priority = np.zeros(len(X))
        # With all of the twins or none, there is nothing to rank.
        if 0 < self.share < 1:
            priority = realism(
                X,
                y,
                group=self.group,
                centers=self.centers,
                random_state=self.random_state,
            )
        enlarged = augment(
            X, y, group=self.group, share=self.share, priority=priority
        )
        self.estimator_ = clone(self.estimator).fit(*enlarged)
        self._warn_if_useless(self.estimator_.predict(X))
        return self

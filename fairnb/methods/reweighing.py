"""Reweighing (Kamiran and Calders, 2012).

aif360 computes the weights. The wrapper is ours because its `ReweighingMeta`
cannot be scored by current scikit-learn.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from fairnb.methods.aif360_loader import import_aif360
from fairnb.methods.bases import GroupedWrapper, as_table
from fairnb.methods.weighted_fit import fit_copy
from fairnb.metrics.counts import Array, Floats


@dataclass(eq=False, repr=False)
class Reweighing(GroupedWrapper):
    """Train `estimator` on rows weighted to make label and group independent.

    Args:
        estimator: A classifier that takes `sample_weight`, or a pipeline,
            search or ensemble of such classifiers.
        group: The column of X that holds the group. The model sees it too.

    Attributes:
        weights_: The weight for each group (row) and label (column).
    """

    estimator: Any
    _: KW_ONLY
    group: Any

    def fit(self, X: Any, y: Any) -> Self:
        y, X = self._learn_labels(X, y), as_table(X)
        codes = self._learn_groups(X)
        cell = 2 * codes + (y == self.classes_[1])
        sizes = np.bincount(cell, minlength=2 * len(self.groups_))
        for code, label in np.argwhere(sizes.reshape(-1, 2) == 0)[:1]:
            raise ValueError(
                f"No training row of group {self.groups_.tolist()[code]!r} "
                f"has the label {self.classes_.tolist()[label]!r}, so no "
                "weights can make label and group independent."
            )
        factors = _factors(sizes)
        self.weights_ = pd.DataFrame(factors, self.groups_, self.classes_)
        weight = factors.ravel()[cell]
        self.estimator_ = fit_copy(self.estimator, X, y, weight)
        self._warn_if_useless(self.estimator_.predict(X))
        return self


def _factors(sizes: Array) -> Floats:
    """aif360's weights, from one row for each group and label."""
    group, label = np.divmod(range(len(sizes)), 2)
    reweigher = import_aif360("sklearn.preprocessing").Reweighing("group")
    # aif360 reads the group from the index.
    cells = pd.DataFrame(index=pd.Index(group, name="group"))
    reweigher.fit_transform(cells, label, sample_weight=sizes)
    return reweigher.reweigh_factors_

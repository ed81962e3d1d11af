"""scikit-learn's boosted trees, with its bins found sooner.

Given weights, it sorts a column again for each of 254 percentiles, which can
take longer than growing fifty trees.
"""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from fairnb.metrics.counts import Array, Floats


class BinnedTrees(HistGradientBoostingClassifier):
    """`HistGradientBoostingClassifier`: the same bins, so the same trees."""

    def _bin_data(
        self, X: Floats, sample_weight: Any, is_training_data: bool
    ) -> Array:
        mapper = self._bin_mapper
        if (
            not is_training_data
            or self.is_categorical_ is not None
            or len(X) > mapper.subsample
            or not np.isfinite(X).all()
        ):
            return super()._bin_data(X, sample_weight, is_training_data)
        edges = [_edges(c, sample_weight, self.max_bins) for c in X.T]
        mapper.bin_thresholds_ = edges
        n_bins = [len(own) + 1 for own in edges]
        mapper.n_bins_non_missing_ = np.array(n_bins, np.uint32)
        mapper.is_categorical_ = np.zeros(len(edges), np.uint8)
        mapper.missing_values_bin_idx_ = self.max_bins
        return mapper.transform(X)


def _edges(column: Floats, weight: Floats | None, max_bins: int) -> Floats:
    """Midway between the column's values, or at percentiles if it has many."""
    if weight is not None and not weight.all():
        column, weight = column[weight != 0], weight[weight != 0]
    values = np.unique(column)
    if len(values) <= max_bins:
        return (values[:-1] + values[1:]) / 2
    percent = np.linspace(0, 100, max_bins + 1)[1:-1]
    if weight is None:
        method: Any = "averaged_inverted_cdf"
        return np.unique(np.percentile(column, percent, method=method))
    order = column.argsort()
    column, below = column[order], weight[order].cumsum()
    wanted = percent / 100 * below[-1]
    place = below.searchsorted(wanted)
    own, following = column.take([place, place + 1], mode="clip")
    inside = below[place] - wanted > np.finfo(float).eps
    return np.unique(np.where(inside, own, (own + following) / 2))

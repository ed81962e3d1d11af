"""The model that every intervention is compared with.

The book fits it tens of thousands of times, on tables so narrow that
scikit-learn spends longer checking and copying them than fitting. Its two
steps therefore take a short way through a table of plain numbers, and leave
any other input or setting to the scikit-learn class that they extend.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fairnb.methods.log_loss import LogLoss, fit_lasso, fit_ridge
from fairnb.metrics.counts import Floats

_PLAIN_TYPES = {np.dtype(kind) for kind in (float, int, bool)}
_USUAL_SETTINGS = {
    "penalty": "deprecated",
    "dual": False,
    "fit_intercept": True,
    "intercept_scaling": 1,
    "verbose": 0,
    "warm_start": False,
    "n_jobs": None,
}
# On a wider table, the solvers that are made for an L1 penalty win.
_LASSO_ROWS_PER_COLUMN = 100


def logistic(**settings: Any) -> Pipeline:
    """Logistic regression on features scaled by the training rows alone.

    `settings` are those of scikit-learn's `LogisticRegression`.
    """
    model = Logistic(**{"max_iter": 1000, **settings})
    return Pipeline([("scale", Scaler()), ("model", model)])


class Scaler(StandardScaler):
    """`StandardScaler`, with fewer passes over a table of plain numbers."""

    def fit_transform(self, X: Any, y: Any = None, **options: Any) -> Any:
        values = _plain_numbers(X)
        if values is None or options or not self._is_usual():
            return super().fit_transform(X, y, **options)
        validate_data(self, X, skip_check_array=True)
        n, self.mean_ = len(values), values.mean(axis=0)
        centered = values - self.mean_
        self.n_samples_seen_ = np.float64(n)
        self.var_ = np.einsum("ij,ij->j", centered, centered) / n
        # What rounding alone leaves of a constant column is not a spread.
        rounding = (n * self.mean_ * np.finfo(float).eps) ** 2
        self.scale_ = np.sqrt(np.where(self.var_ > rounding, self.var_, 1))
        centered /= self.scale_
        return centered

    def transform(self, X: Any, copy: bool | None = None) -> Any:
        values = _plain_numbers(X)
        if values is None or copy is False or not self._is_usual():
            return super().transform(X, copy)
        check_is_fitted(self)
        validate_data(self, X, skip_check_array=True, reset=False)
        centered = values - self.mean_
        centered /= self.scale_
        return centered

    def _is_usual(self) -> bool:
        return self.with_mean and self.with_std and self.copy


class Logistic(LogisticRegression):
    """`LogisticRegression`, quicker for two classes and plain numbers.

    With the default solver it takes scikit-learn's very steps. With an L1
    penalty on a long table, it minimizes the objective of `liblinear` or
    `saga` by L-BFGS-B, which correlated columns slow down far less.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._validate_params()
        values = _plain_numbers(X)
        usual = values is not None and self._is_usual(*values.shape)
        found = usual and self._loss(values, np.asarray(y), sample_weight)
        if not found:
            return super().fit(X, y, sample_weight)
        classes, loss = found
        settings = loss, self.C, self.tol, self.max_iter
        if self.l1_ratio == 0:
            result = fit_ridge(*settings)
        else:
            # Only liblinear penalizes the intercept.
            result = fit_lasso(*settings, free_intercept=self.solver == "saga")
        if not result.success:
            # The solver that was asked for may do better, or else will warn.
            return super().fit(X, y, sample_weight)
        validate_data(self, X, skip_check_array=True)
        self.classes_, self.n_iter_ = classes, np.array([result.nit], np.int32)
        self.coef_, self.intercept_ = result.x[None, :-1], result.x[-1:]
        return self

    def _is_usual(self, rows: int, columns: int) -> bool:
        if any(getattr(self, k) != v for k, v in _USUAL_SETTINGS.items()):
            return False
        if self.solver == "lbfgs":
            return self.l1_ratio == 0
        return (
            self.solver in ("liblinear", "saga")
            and self.l1_ratio == 1
            and np.isfinite(self.C)
            and rows >= _LASSO_ROWS_PER_COLUMN * columns
        )

    def _loss(self, X: Any, y: Any, weight: Any) -> tuple[Any, LogLoss] | None:
        """The classes and their loss, if there are two and both count."""
        weight = np.ones(len(X)) if weight is None else np.asarray(weight)
        if not y.shape == weight.shape == (len(X),):
            return None
        if y.dtype.kind not in "biu":
            check_classification_targets(y)
        classes = np.sort(pd.unique(y)).astype(y.dtype)
        if len(classes) != 2 or weight.dtype.kind not in "biuf":
            return None
        second = y == classes[1]
        totals = np.array([weight[~second].sum(), weight[second].sum()], float)
        if weight.min() < 0 or not all(0 < n < np.inf for n in totals):
            return None
        if self.class_weight is not None:
            factor = compute_class_weight(
                self.class_weight,
                classes=classes,
                y=classes,
                sample_weight=totals,
            )
            weight = weight * np.where(second, factor[1], factor[0])
        return classes, LogLoss(X, second, weight.astype(float, copy=False))


def _plain_numbers(X: Any) -> Floats | None:
    """A table of finite doubles, column by column in memory; else None."""
    if isinstance(X, pd.DataFrame) and set(X.dtypes.tolist()) <= _PLAIN_TYPES:
        X = X.to_numpy(float)
    if type(X) is not np.ndarray or X.dtype != np.float64 or X.ndim != 2:
        return None
    return np.asfortranarray(X) if X.size and np.isfinite(X).all() else None

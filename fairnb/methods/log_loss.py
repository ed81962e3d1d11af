"""The objective of a logistic regression, minimized by SciPy's L-BFGS-B."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import Bounds, OptimizeResult, minimize

from fairnb.metrics.counts import Array, Floats

# From here on, log(1 + exp(x)) equals x to the last bit.
_LINEAR_FROM = 40.0
# Which coefficients are exactly zero depends on very small slopes.
_LASSO_STRICTNESS = 100


class LogLoss:
    """The mean loss and its gradient, for coefficients and then intercept."""

    def __init__(self, X: Floats, label: Array, weight: Floats) -> None:
        self.X = X
        self.size = X.shape[1] + 1
        self.total_weight = weight.sum()
        self.share = weight / self.total_weight
        self.sign = 1.0 - 2.0 * label
        self.signed_share = self.sign * self.share

    def __call__(self, beta: Floats) -> tuple[float, Floats]:
        wrong_log_odds = self.sign * (self.X @ beta[:-1] + beta[-1])
        capped = np.minimum(wrong_log_odds, _LINEAR_FROM)
        wrong_odds = np.exp(capped)
        loss = np.log1p(wrong_odds) + (wrong_log_odds - capped)
        error = self.signed_share * wrong_odds / (1 + wrong_odds)
        gradient = np.append(error @ self.X, error.sum())
        return float(self.share @ loss), gradient


def fit_ridge(
    loss: LogLoss, C: float, tol: float, max_iter: int
) -> OptimizeResult:
    """The minimum under an L2 penalty."""
    strength = np.full(loss.size, 1 / (C * loss.total_weight))
    strength[-1] = 0

    def objective(beta: Floats) -> tuple[float, Floats]:
        value, gradient = loss(beta)
        pull = strength * beta
        return value + float(pull @ beta) / 2, gradient + pull

    return _minimize(objective, loss.size, tol, max_iter)


def fit_lasso(
    loss: LogLoss, C: float, tol: float, max_iter: int, *, free_intercept: bool
) -> OptimizeResult:
    """The minimum under an L1 penalty.

    That penalty is smooth in a coefficient's positive and negative parts.
    """
    strength = np.full((2, loss.size), 1 / (C * loss.total_weight))
    if free_intercept:
        strength[:, -1] = 0
    strength = strength.ravel()

    def joined(parts: Floats) -> Floats:
        return parts[: loss.size] - parts[loss.size :]

    def objective(parts: Floats) -> tuple[float, Floats]:
        value, gradient = loss(joined(parts))
        return value + float(strength @ parts), np.append(
            gradient, -gradient
        ) + strength

    result = _minimize(
        objective,
        len(strength),
        tol / _LASSO_STRICTNESS,
        max_iter,
        Bounds(0, np.inf),
    )
    result.x = joined(result.x)
    return result


def _minimize(
    objective: Callable[[Floats], tuple[float, Floats]],
    size: int,
    tol: float,
    max_iter: int,
    bounds: Any = None,
) -> OptimizeResult:
    """With scikit-learn's start and options, so as to stop where it does."""
    return minimize(
        objective,
        np.zeros(size),
        method="L-BFGS-B",
        jac=True,
        bounds=bounds,
        options={
            "maxiter": max_iter,
            "maxls": 50,
            "gtol": tol,
            "ftol": 64 * np.finfo(float).eps,
        },
    )

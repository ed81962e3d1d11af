"""A group against the reference, by a logistic regression on controls."""

import numpy as np

from fairnb.auditing.rows import Rows
from fairnb.auditing.uncertainty import Estimate, quintiles, variance, weights
from fairnb.metrics.counts import Array, Floats

MAX_CELLS = 100_000_000
MAX_TERMS = 500
# Of the rarer decision. With fewer, a logistic regression exaggerates.
FEWEST_PER_TERM = 5
# Controls that are this much likelier in one group have no match in the other.
MOST_LOPSIDED = 100
# Too weak to move an estimate. It keeps one finite where controls repeat each
# other, or where everyone of some kind got the same decision.
_RIDGE = 1e-4
_ROWS_IN_CACHE = 2048


class Regression:
    """Rows of two groups, and the columns to hold equal."""

    def __init__(self, rows: Rows, columns: list[str]) -> None:
        self.rows, self.own = rows, rows.group != rows.privileged
        self.n = weights(rows)
        numbers = rows.frame[columns].select_dtypes("number")
        labels = rows.frame[columns].drop(columns=numbers.columns)
        terms = 1 + 5 * numbers.shape[1] + labels.nunique().sum()
        if terms > MAX_TERMS or terms * len(self.n) > MAX_CELLS:
            raise ValueError(
                f"--adjust-for would need {terms:,.0f} terms for "
                f"{len(self.n):,} rows, which is too many. Name fewer "
                "columns, merge rare values, or use --within."
            )
        straight, bends = [np.ones(len(self.n))], []
        for _, column in labels.items():
            straight += [column == value for value in column.unique()]
        for x in numbers.to_numpy().T:
            mean = np.average(x, weights=self.n)
            scale = np.average((x - mean) ** 2, weights=self.n) ** 0.5 or 1
            straight.append((x - mean) / scale)
            knots = quintiles(x, rows.count)
            knots = knots[(knots > x.min()) & (knots < x.max())]
            bends += [np.maximum(x - knot, 0) / scale for knot in knots]
        self.bent = np.array(straight + bends).T
        self.straight = self.bent[:, : len(straight)]
        self.n_terms = len(straight) - labels.shape[1] + 1

    def chance(self, of: Array) -> Floats:
        """For each row, how often `of` is true of rows with such controls."""
        return _logistic(self.bent @ _fit(self.bent, of, self.n))

    def comparable(self) -> Array:
        chance = self.chance(self.own)
        own = chance * (self.n @ ~self.own)
        other = (1 - chance) * (self.n @ self.own)
        return np.maximum(own, other) < MOST_LOPSIDED * np.minimum(own, other)

    def has_enough(self, bends: int = 0) -> bool:
        rarer = np.bincount(self.rows.approved, self.n, 2).min()
        return bool(rarer >= FEWEST_PER_TERM * (self.n_terms + bends))

    def estimates(self) -> list[Estimate]:
        """The one to report, then any other that its interval must cover.

        A straight line through a curve leaves a gap where there is none. So
        a model whose numbers bend checks the usual one, and may overrule it.
        """
        straight = self._estimate(self.straight)
        bends = self.bent.shape[1] - self.straight.shape[1]
        if not bends or not self.has_enough(bends):
            return [straight]
        bent = self._estimate(self.bent)
        agree = abs(bent.gap - straight.gap) < 1.96 * bent.variance**0.5
        return [straight, bent] if agree else [bent]

    def _estimate(self, controls: Floats) -> Estimate:
        n, y = self.n, self.rows.approved
        X = np.vstack([controls.T, self.own]).T
        beta = _fit(X, y, n)
        base = controls @ beta[:-1]
        as_own, as_other = _logistic(base + beta[-1]), _logistic(base)
        share = n / n.sum()
        gap = share @ (as_own - as_other)
        own, other = (share * p * (1 - p) for p in (as_own, as_other))
        slope = np.append((own - other) @ controls, own.sum())
        inverse = np.linalg.inv(_curvature(beta, X, y, n))
        error = y - np.where(self.own, as_own, as_other)
        error *= np.sqrt(n.sum() / (n.sum() - self.n_terms))
        influence = X @ (inverse @ slope) * error
        influence += (as_own - as_other - gap) / n.sum()
        of_odds = variance(X @ inverse[-1] * error, self.rows)
        of_odds = max(of_odds, inverse[-1, -1])
        spread = variance(influence, self.rows)
        # Where a side's rare decision is commoner among everyone, one more
        # such decision moves the gap by more than that person's share.
        for side, steep in [(self.own, own), (~self.own, other)]:
            step = steep.sum() / n.sum() / max(steep @ side, 1e-300)
            spread += 3 * max(min(step, 1) ** 2 - (n @ side) ** -2, 0)
        return Estimate(gap, spread, beta[-1], of_odds)


def _logistic(x: Floats) -> Floats:
    return (1 + np.tanh(x / 2)) / 2


def _curvature(beta: Floats, X: Floats, y: Array, n: Floats) -> Floats:
    p = _logistic(X @ beta)
    root, total = np.sqrt(n * p * (1 - p)), _RIDGE * np.eye(len(beta))
    for start in range(0, len(X), _ROWS_IN_CACHE):
        rows = slice(start, start + _ROWS_IN_CACHE)
        weighted = X[rows].T * root[rows]
        total += weighted @ weighted.T
    return total


def _loss(
    beta: Floats, X: Floats, y: Array, n: Floats
) -> tuple[float, Floats]:
    x = X @ beta
    # Several times as fast as np.logaddexp(0, x).
    softplus = np.maximum(x, 0) + np.log1p(np.exp(-abs(x)))
    loss = n @ (softplus - y * x) + _RIDGE * beta @ beta / 2
    return float(loss), (n * (_logistic(x) - y)) @ X + _RIDGE * beta


def _fit(X: Floats, y: Array, n: Floats) -> Floats:
    from scipy.optimize import minimize

    start = np.zeros(X.shape[1])
    return minimize(
        _loss, start, (X, y, n), "trust-exact", True, _curvature, tol=1e-7
    ).x

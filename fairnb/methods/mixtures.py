"""The best random mixture of cuts for each group, by a linear program.

Drawing a threshold at random reaches any point under a group's ROC hull
(Hardt, Price and Srebro, 2016). Rates and accuracy are linear in the chances
of the hull's corners, so the best chances solve a linear program.
"""

import numpy as np

from fairnb.methods.cuts import ROUNDING, SLACK, Cuts
from fairnb.metrics.counts import Array, Floats

# The solver's default, 1e-7, would let a gap pass its bound by that much.
TOLERANCES = {
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
}


def hull_corners(approved: Floats) -> Array:
    """Which of one group's cuts are corners of its upper ROC hull."""
    from scipy.optimize import isotonic_regression

    negative, positive = np.diff(approved)
    size = negative + positive
    # A weight can be too small to move a running total.
    steps = np.flatnonzero(size)
    # Pooling steps until the favorable share only falls traces the hull.
    pooled = isotonic_regression(
        positive[steps] / size[steps], weights=size[steps], increasing=False
    )
    return np.append(0, [*steps[pooled.blocks[1:-1]], len(size)])


def near_hull(cuts: Cuts) -> Array:
    """Whether a corner might lie on the way from each cut to the next.

    It is for cuts that have others between them, which are not listed.
    """
    near = np.zeros(len(cuts.lowest), bool)
    for span, totals in zip(cuts.spans, cuts.totals, strict=True):
        fp, tp = cuts.approved[:, span]
        corners = hull_corners(cuts.approved[:, span])
        hull = np.interp(fp[:-1], fp[corners], tp[corners])
        near[span][:-1] = tp[1:] >= hull - SLACK * totals[1]
        # The hull has no corner along its level end.
        near[span][tp.searchsorted(tp[-1]) + 1 :] = False
    return near


class Mixtures:
    """The part of the program that every bound shares.

    Its variables are each corner's chance, then the lower edge of a window
    for each rate. Each group's rate must lie in that window.
    """

    def __init__(self, cuts: Cuts, rates: list[Floats], gain: Floats) -> None:
        from scipy import sparse

        self.corners = np.concatenate(
            [
                span.start + hull_corners(cuts.approved[:, span])
                for span in cuts.spans
            ]
        )
        self.group = cuts.group[self.corners]
        self.n_groups, n_corners = len(cuts.spans), len(self.corners)
        self.cost = np.append(-gain[self.corners], np.zeros(len(rates)))

        def block(values: Floats, edge: int | None = None) -> sparse.coo_array:
            """A row per group: its corners' values, minus a window's edge."""
            edges = np.zeros((self.n_groups, len(rates)))
            if edge is not None:
                edges[:, edge] = -1
            own = sparse.coo_array(
                (values, (self.group, np.arange(n_corners)))
            )
            return sparse.hstack([own, sparse.coo_array(edges)])

        self.total_chance = block(np.ones(n_corners))
        above_edge = sparse.vstack(
            [block(rate[self.corners], i) for i, rate in enumerate(rates)]
        )
        self.in_window = sparse.vstack([above_edge, -above_edge])

    def best(self, bound: float) -> tuple[Array, Floats]:
        """Each group's cuts and their chances, padded with chances of 0."""
        from scipy.optimize import linprog

        solution = linprog(
            self.cost,
            A_ub=self.in_window,
            b_ub=np.repeat([bound, 0], self.in_window.shape[0] // 2),
            A_eq=self.total_chance,
            b_eq=np.ones(self.n_groups),
            # The simplex method ends at a vertex: three cuts a group at most.
            method="highs-ds",
            options=TOLERANCES,
        )
        if not solution.success:
            raise RuntimeError(
                f"The linear program failed: {solution.message}"
            )
        used = np.flatnonzero(solution.x[: len(self.corners)] > ROUNDING)
        group = self.group[used]
        first = np.searchsorted(group, np.arange(self.n_groups))
        column = np.arange(len(used)) - first[group]
        chosen = np.tile(self.corners[used[first], None], column.max() + 1)
        mix = np.zeros(chosen.shape)
        chosen[group, column] = self.corners[used]
        mix[group, column] = solution.x[used]
        return chosen, mix / mix.sum(axis=1, keepdims=True)

"""The best rules that cut a score after tilting it against a group's proxy.

Each tilt is one way to rank people without their group. Every tilt is tried
with every cutoff, and the rules that no other beats on both counts are kept.
"""

from typing import NamedTuple

import numpy as np

from fairnb.methods.cuts import ROUNDING
from fairnb.methods.rule import CRITERIA, largest_gap
from fairnb.methods.windows import last_best
from fairnb.metrics import counts
from fairnb.metrics.counts import Array, Floats

# From ranking by the score alone to ranking by little but the proxy.
SLOPES = np.tan(np.linspace(0, np.pi / 2, 40, endpoint=False))
MOST_CUTOFFS = 400


class BlindRule(NamedTuple):
    """Approve if `score - tilt * proxy > cutoff`.

    `objective` and `gap` are what it reached on the rows that chose it.
    """

    tilt: float
    cutoff: float
    objective: float
    gap: float

    def lead(self, score: Floats, proxy: Floats) -> Floats:
        """Above 0 for those who are approved."""
        return score - self.tilt * proxy - self.cutoff


def search_tilts(
    score: Floats,
    proxy: Floats,
    label: Array,
    group: Array,
    criterion: str,
    objective: str,
    share: float | None = None,
) -> list[BlindRule]:
    """The frontier, from the narrowest gap to the best rule with no tilt.

    `proxy` is high for those who resemble group 1 more than group 0.
    Given a `share` to approve, each tilt has only the cutoff nearest to it.
    """
    cells = [(group == g) & (label == y) for g in (0, 1) for y in (0, 1)]
    cells = [np.flatnonzero(cell) for cell in cells]

    _, tables = _every_cut(score, cells, share)
    plain = last_best(counts.performance(tables)[objective])
    (rate,) = counts.group_rates(tables[plain], CRITERIA[criterion]).values()
    # A proxy that says nothing has no spread, and no tilt would use it.
    unit = score.std() / proxy.std() if np.ptp(proxy) > ROUNDING else 0
    tilts = np.sign(rate[1] - rate[0]) * unit * SLOPES

    cutoffs, tried = zip(
        *(_every_cut(score - tilt * proxy, cells, share) for tilt in tilts),
        strict=True,
    )
    # Stored cell by cell, since the formulas read one cell of every table.
    tables = np.asfortranarray(np.concatenate(tried))
    reached = counts.performance(tables)[objective]
    gap = largest_gap(tables, criterion)
    tilt = np.repeat(tilts, [len(own) for own in cutoffs])
    rules = np.column_stack([tilt, np.concatenate(cutoffs), reached, gap])

    order = gap.argsort()
    order = order[gap[order] < gap[plain]]
    # Most rules are beaten by one before them, and need no finer sorting.
    order = np.sort(
        order[reached[order] == np.maximum.accumulate(reached[order])]
    )
    order = order[np.lexsort([-reached[order], gap[order]])]
    record = np.maximum.accumulate(reached[order])
    kept = order[np.diff(record, prepend=-1) > ROUNDING]
    return [BlindRule(*rule) for rule in rules[[*kept, plain]].tolist()]


def within(rules: list[BlindRule], bound: float) -> BlindRule:
    """The frontier's choice. A score that meets the bound is not tilted."""
    met = [rule for rule in rules if rule.gap <= bound + ROUNDING]
    return met[-1] if met else rules[0]


def _every_cut(
    tilted: Floats, cells: list[Array], share: float | None
) -> tuple[Floats, Floats]:
    """Cutoffs from refusing all to approving all, and each one's counts."""
    # Identical rows can get scores that differ in the last bit.
    values = np.sort(tilted.round(10))
    (steps,) = (values[:-1] != values[1:]).nonzero()
    steps = steps[:: len(steps) // MOST_CUTOFFS + 1]
    between = (values[steps] + values[steps + 1]) / 2
    cutoffs = np.concatenate([[np.inf], between[::-1], [-np.inf]])
    table = np.empty((len(cutoffs), len(cells), 2))
    for cell, rows in enumerate(cells):
        refused = np.sort(tilted.take(rows)).searchsorted(cutoffs, "right")
        table[:, cell, 0], table[:, cell, 1] = refused, len(rows) - refused
    if share is not None:
        off = abs(table[..., 1].sum(axis=1) - share * len(tilted))
        cutoffs, table = cutoffs[[off.argmin()]], table[[off.argmin()]]
    return cutoffs, table.reshape(-1, 2, 2, 2)

"""The best cut for each group, with all their rates inside one window.

Rates differ by at most `bound` exactly when a window of that width holds them
all, and its lower edge can be taken to be one of them. Given the window, each
group takes its best cut inside, whatever the others do. As the window slides,
a group's best changes only when one of its own cuts enters or leaves, so
adding up those changes scores every window in O(n log n) for any number of
groups.
"""

from itertools import pairwise

import numpy as np

from fairnb.methods.cuts import BLOCK, ROUNDING
from fairnb.metrics.counts import Array, Floats

# Ranges that cover each value more often than this are not scanned.
LONGEST_SCAN = 300


def last_best(gain: Floats) -> int:
    """The position of the largest gain; the last, if several tie."""
    return int((gain >= gain.max() - ROUNDING).nonzero()[0][-1])


def range_maxima(values: Floats, start: Array, stop: Array) -> Floats:
    """`values[start:stop].max()` for each range; 0 for an empty one."""
    lengths = stop - start
    if lengths.sum() > LONGEST_SCAN * len(values):
        return _by_doubling(values, start, stop)
    ends = np.array([start, stop]).T.ravel()
    maxima = np.maximum.reduceat(np.concatenate([values, [0]]), ends)
    return maxima[::2] * (lengths > 0)


def _by_doubling(values: Floats, start: Array, stop: Array) -> Floats:
    """Two runs whose length is a power of two cover any range."""
    maxima, runs, length = np.zeros(len(start)), values, 1
    level = np.frexp(stop - start)[1]
    for current in range(1, level.max() + 1):
        here = (level == current).nonzero()[0]
        maxima[here] = np.maximum(runs[start[here]], runs[stop[here] - length])
        runs, length = np.maximum(runs[:-length], runs[length:]), 2 * length
    return maxima


def best_in_window(
    starts: Array, rate: Floats, gain: Floats, bound: float
) -> Array:
    """Each group's cut. Of equally good rules, the one approving most.

    `starts` says where each group's cuts begin, and where the last ones end.
    """
    # Each group's rates are in order already, which a stable sort uses.
    edges, width = np.sort(rate, kind="stable"), bound + ROUNDING

    def reached(low: float, high: float) -> Array:
        """The cuts in any window whose edge is from `low` to `high`."""
        return (low <= rate) & (rate - width <= high)

    totals = np.empty(len(edges))
    # A part of the windows at a time, to save memory.
    step = max(BLOCK, len(edges) // 16)
    for part in (slice(i, i + step) for i in range(0, len(edges), step)):
        (near,) = reached(edges[part][0], edges[part][-1]).nonzero()
        totals[part] = _totals(
            near.searchsorted(starts),
            gain[near],
            enters=edges[part].searchsorted(rate[near] - width),
            leaves=edges[part].searchsorted(rate[near], "right"),
        )
    edge = edges[last_best(totals)]
    gain = np.where(reached(edge, edge), gain, -np.inf)
    return np.array([i + last_best(gain[i:j]) for i, j in pairwise(starts)])


def _totals(
    starts: Array, gain: Floats, enters: Array, leaves: Array
) -> Floats:
    """Each window's best gain; -inf where some group has no cut in it.

    A cut is in the windows `enters:leaves`.
    """
    n_cuts, n_groups = len(gain), len(starts) - 1
    when = np.concatenate([enters, leaves])
    # Puts each group's events after those of the group before.
    sizes = starts[1:] - starts[:-1]
    offset = starts[:-1].repeat(sizes) * (leaves.max() + 1)
    order = (when.reshape(2, -1) + offset).argsort(axis=None, kind="stable")
    when = when[order]
    # After each event, the group's cuts in the window are start:stop.
    stop = (order < n_cuts).cumsum()
    start = np.arange(1, len(order) + 1) - stop

    def summed_over_groups(state: Floats) -> Floats:
        # A group's last event empties it, so the next starts from 0.
        changes = state - np.concatenate([[0], state[:-1]])
        return np.bincount(when, changes).cumsum()[:-1]

    total = summed_over_groups(range_maxima(gain, start, stop))
    present = summed_over_groups(stop > start)
    return np.where(present == n_groups, total, -np.inf)

"""Rule out most cuts at a glance, so that the exact search has few to try.

A grid of windows gives a gain that some rule is sure to reach, and for each
stretch of the grid a gain that no rule there can pass. Only stretches whose
hope is as high as the sure gain can hold a best rule.
"""

from math import isqrt

import numpy as np

from fairnb.methods.cuts import SLACK, Cuts
from fairnb.methods.windows import range_maxima
from fairnb.metrics.counts import Array, Floats


def shortlist(
    cuts: Cuts, rate: Floats, gain: Floats, hope: Floats, bound: float
) -> Array:
    """A mask of the cuts, true for all that any best rule uses.

    `hope` caps the gain from each cut up to the next, in case there are cuts
    between them that are not listed. The mask then speaks for those too.
    """
    stretches = 2 * isqrt(len(rate) // len(cuts.spans))
    edges = np.arange(stretches + 1) / stretches
    limits = np.add.outer([0, bound - SLACK, -SLACK, bound + SLACK], edges)
    sure, hoped, ranges = np.zeros(len(edges)), np.zeros(stretches), []
    for span in cuts.spans:
        # The group's cuts surely in each window, and those perhaps in it.
        start, stop, wide_start, wide_stop = rate[span].searchsorted(limits)
        # A stretch runs to the next edge, and may start between two cuts.
        wide_start = np.maximum(wide_start[:-1] - 1, 0)
        wide_stop = wide_stop[1:]
        sure += range_maxima(gain[span], start, stop)
        sure[start >= stop] = -np.inf
        hoped += range_maxima(hope[span], wide_start, wide_stop)
        ranges.append((span, start, stop, wide_start, wide_stop))
    (left,) = (hoped >= sure.max() - SLACK).nonzero()
    first, last = left[0], left[-1]

    listed = np.zeros(len(rate), bool)
    for span, start, stop, wide_start, wide_stop in ranges:
        own_gain, own_hope, own = gain[span], hope[span] + SLACK, listed[span]
        low, high = wide_start[first], wide_stop[last]
        own[low:high] = True
        # Each window left holds the rest of `rising` from any cut in it, and
        # the start of `falling` up to any cut in it. Only records can win.
        rising, falling = slice(low, stop[first]), slice(start[last + 1], high)
        to_come = np.maximum.accumulate(own_gain[rising][::-1])[::-1]
        own[rising] &= own_hope[rising] >= to_come
        so_far = np.maximum.accumulate(own_gain[falling])
        own[falling] &= own_hope[falling] >= so_far
    return listed

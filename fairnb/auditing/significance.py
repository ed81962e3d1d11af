"""Which gaps chance would rarely make, however many are looked at.

Fisher's test is exact at any group size, and Holm's correction holds however
the comparisons depend on one another. So if groups do not differ, at most 5%
of audits call any gap clear.
"""

from functools import partial

import numpy as np

from fairnb.metrics.counts import Floats

LEVEL = 0.05


@partial(np.vectorize, otypes=[float])
def fisher(hits: int, of: int, other_hits: int, other_of: int) -> float:
    """Twice the smaller tail for two shares; NaN if either is of nobody.

    SciPy has it, but importing `scipy.stats` doubles the time of an audit.
    """
    if not (of > 0 and other_of > 0):
        return np.nan
    all_hits, misses = hits + other_hits, of + other_of - hits - other_hits
    # By Hoeffding's bound, what lies farther out is below the smallest float.
    mean = of * (all_hits / (of + other_of))
    reach = 20 * np.sqrt(min(of, other_of, all_hits, misses)) + 1
    least = max(0, of - misses, np.floor(mean - reach))
    k = np.arange(least, min(of, all_hits, np.ceil(mean + reach)) + 1.0)
    # The hypergeometric chance of each k, over that of the k before it.
    steps = (all_hits - k + 1) * (of - k + 1)
    steps = steps[1:] / (k * (misses - of + k))[1:]
    logs = np.append(0, np.log(steps).cumsum())
    chance = np.exp(logs - logs.max())
    tail = min(chance[k <= hits].sum(), chance[k >= hits].sum())
    return min(2 * tail / chance.sum(), 1.0)


def holm(p: Floats) -> Floats:
    """p-values adjusted for their number. A NaN is no comparison."""
    tested = np.count_nonzero(~np.isnan(p))
    order = np.argsort(p, axis=None)[:tested]
    stepped = np.maximum.accumulate(p.flat[order] * np.arange(tested, 0, -1))
    adjusted = np.full(p.shape, np.nan)
    adjusted.flat[order] = np.minimum(stepped, 1)
    return adjusted

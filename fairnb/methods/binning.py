"""Find the cuts of millions of rows, sorting only the rows that matter.

Counting rows into bins of scores takes no sort, and gives the cuts between
bins. A search can tell from those which bins may hold its answer. Each run of
other bins then becomes one tied score, which leaves that answer as it was.
"""

from collections.abc import Callable

import numpy as np

from fairnb.methods.cuts import Cuts, ScoredRows, blocks, find_cuts
from fairnb.metrics.counts import Array, Floats

# Fewer rows than this, in all or in an average group, are sorted at once.
FEWEST_ROWS, FEWEST_IN_GROUP = 50_000, 500


def cuts_that_matter(
    rows: ScoredRows, promising: Callable[[Cuts], Array]
) -> Cuts:
    """`find_cuts`, less many that cannot be chosen.

    `promising` takes the cuts between bins, and marks each one whose next bin
    may hold or touch a cut that is chosen.
    """
    n_groups = int(rows.group.max()) + 1
    if len(rows.score) < max(FEWEST_ROWS, FEWEST_IN_GROUP * n_groups):
        return find_cuts(rows)
    bin_of_row, weight = _count_into_bins(rows, n_groups)
    (used,) = (weight[:, 0] + weight[:, 1]).nonzero()
    group = (used // (len(weight) // n_groups)).astype(rows.group.dtype)
    rank = -used.astype(float)
    coarse = find_cuts(_as_rows(rank, group, weight[used]), n_groups)
    # No bin follows a group's last cut.
    kept = np.delete(promising(coarse), coarse.starts[1:] - 1)
    if kept.mean() > 0.5:
        return find_cuts(rows)

    starts_run = ~kept & np.append(True, kept[:-1] | (np.diff(group) > 0))
    fetched = _rows_in(used[kept | starts_run], bin_of_row, len(weight))
    # Any score from a run's first bin can stand for the whole run.
    score = np.empty(len(weight))
    score[bin_of_row[fetched]] = rows.score[fetched]
    merged = _as_rows(
        score[used[starts_run]],
        group[starts_run],
        np.add.reduceat(weight[used[~kept]], starts_run[~kept].nonzero()[0]),
    )
    singly = fetched[_rows_in(used[kept], bin_of_row[fetched], len(weight))]
    both = zip(rows, merged, strict=True)
    return find_cuts(ScoredRows(*(np.append(a[singly], b) for a, b in both)))


def _count_into_bins(rows: ScoredRows, n_groups: int) -> tuple[Array, Floats]:
    """Each row's bin, and each bin's weight by label.

    Bins run group by group, from high scores to low. Their width affects
    only how many rows are left to sort.
    """
    n_rows = len(rows.score)
    # A ROC curve strays from its hull by about the cube root of its rows.
    n_bins = int(4 * (n_rows / n_groups) ** (2 / 3))
    # Halved, so that no difference overflows.
    some = rows.score[:: n_rows // 5000 + 1] / 2
    low, high = np.quantile(some, [0.001, 0.999])
    bin_of_row = np.empty(n_rows, np.int32)
    weight = np.zeros(2 * n_groups * n_bins)
    for block in blocks(n_rows):
        score = rows.score[block]
        depth = (high - (0.5 * score).clip(low, high)) / (high - low or 1)
        own = (depth * (n_bins - 1)).astype(np.intp)
        own += rows.group[block] * np.intp(n_bins)
        bin_of_row[block] = own
        cell = 2 * own + rows.label[block]
        np.add.at(weight, cell, rows.weight[block].astype(float))
    return bin_of_row, weight.reshape(-1, 2)


def _rows_in(bins: Array, bin_of_row: Array, n_bins: int) -> Array:
    wanted = np.zeros(n_bins, bool)
    wanted[bins] = True
    return np.concatenate(
        [
            block.start + wanted.take(bin_of_row[block]).nonzero()[0]
            for block in blocks(len(bin_of_row))
        ]
    )


def _as_rows(score: Floats, group: Array, weight: Floats) -> ScoredRows:
    """Two rows for each score, one with each label."""
    label = np.tile([False, True], len(score))
    return ScoredRows(score.repeat(2), label, group.repeat(2), weight.ravel())

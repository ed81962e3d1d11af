"""Every threshold that a group can be given, and what each one decides."""

from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from fairnb.metrics import inputs
from fairnb.metrics.counts import AMONG, Array, Floats

# Rates or objectives this close are equal: 0.4 - 0.1 is not above 0.3.
ROUNDING = 1e-12
# Far above any rounding, for ruling a cut out.
SLACK = 1e-9
# Arrays this long stay in the processor's cache.
BLOCK = 2**15


class ScoredRows(NamedTuple):
    """Checked columns: finite scores, 0/1 labels and group codes."""

    score: Floats
    label: Array
    group: Array
    weight: Array


class Cuts:
    """All groups' cuts end to end, each from refusing all to approving all.

    Attributes:
        lowest: The lowest score that each cut approves, or inf.
        approved: The weight that each cut (column) approves, by label (row).
        starts: Where each group's cuts begin, and where the last ones end.
        totals: The weight of each group (row) and label (column).
    """

    def __init__(
        self, lowest: Floats, approved: Floats, starts: Array
    ) -> None:
        self.lowest, self.approved = lowest, approved
        self.starts = starts
        self.spans = [slice(*ends) for ends in pairwise(starts.tolist())]
        self.totals = approved.take(starts[1:] - 1, axis=1).T

    @property
    def group(self) -> Array:
        return np.repeat(np.arange(len(self.spans)), np.diff(self.starts))

    def threshold(self, chosen: Array) -> Floats:
        """Midway from those cuts' lowest approved score to the next."""
        above = self.lowest[chosen]
        below = self.lowest.take(chosen + 1, mode="wrap")
        middle = above / 2 + below / 2
        # Between adjacent floats the middle can round up to the higher score.
        middle = np.where((middle == above) & (above < np.inf), below, middle)
        return np.where(below < np.inf, middle, -np.inf)

    def table(self, approved: Floats) -> Floats:
        """The table of counts, given what is approved by label and group."""
        return np.array([self.totals.T - approved, approved]).T

    def rate(self, name: str) -> Floats:
        """The share that each cut approves, of those whom the rate counts."""
        labels, _ = AMONG[name]
        rate = self.approved[labels].sum(axis=0)
        for span in self.spans:
            rate[span] /= rate[span.stop - 1]
        return rate

    def gain(self, objective: str | float) -> Floats:
        """What each cut adds to the objective, over refusing its group."""
        cost, benefit = self._stakes(objective)
        return benefit * self.approved[1] - cost * self.approved[0]

    def hope(self, objective: str | float) -> Floats:
        """The gain, were only the favorable added on the way to the next."""
        cost, benefit = self._stakes(objective)
        fp, tp = self.approved
        return benefit * np.maximum(tp, np.roll(tp, -1)) - cost * fp

    def _stakes(self, objective: str | float) -> tuple[float, float]:
        """What a wrong approval costs, and what a right one brings."""
        negative, positive = self.totals.sum(axis=0).tolist()
        if objective == "bacc":
            return 0.5 / negative, 0.5 / positive
        everyone = negative + positive
        if isinstance(objective, str):
            return 1 / everyone, 1 / everyone
        return objective / everyone, (1 - objective) / everyone


def blocks(n_rows: int) -> list[slice]:
    return [slice(i, i + BLOCK) for i in range(0, n_rows, BLOCK)]


def check_rows(score: Any, label: Any, group: Any, weight: Any) -> ScoredRows:
    given = {"score": score, "label": label, "group": group}
    if weight is not None:
        given["weight"] = weight
    columns = aligned_numbers(given)
    label = columns["label"].astype(bool, copy=False)
    if len(other := columns["label"][label != columns["label"]]):
        raise ValueError(
            "label must be 1 for the favorable outcome and 0 for the other, "
            f"but holds {inputs.listing(np.unique(other), 5)}."
        )
    return ScoredRows(
        columns["score"].astype(float, copy=False),
        label,
        check_codes(columns["group"], inputs.MAX_GROUPS),
        # Whole numbers add up faster.
        np.ones(len(label), np.uint8)
        if weight is None
        else inputs.encode_weights(columns["weight"]),
    )


def aligned_numbers(given: dict[str, Any]) -> dict[str, Array]:
    """Columns of finite numbers whose rows match, as arrays."""
    columns = {name: inputs.as_column(v, name) for name, v in given.items()}
    inputs.check_aligned(columns)
    return {name: _finite(column, name) for name, column in columns.items()}


def check_codes(group: Array, n_groups: int) -> Array:
    if group.dtype.kind == "f" and (group % 1).any():
        raise ValueError("group must hold whole numbers: codes from 0.")
    codes = np.empty(len(group), np.int16)
    for block in blocks(len(group)):
        if group[block].min() < 0 or group[block].max() >= n_groups:
            outside = np.unique(group[(group < 0) | (group >= n_groups)])
            raise ValueError(
                f"group must hold codes from 0 to {n_groups - 1}, but holds "
                f"{inputs.listing(outside, 5)}."
            )
        codes[block] = group[block]
    return codes


def find_cuts(rows: ScoredRows, n_groups: int | None = None) -> Cuts:
    """One cut between each pair of neighboring scores in each group."""
    n_groups = n_groups or int(rows.group.max()) + 1
    if not rows.weight.all():
        rows = ScoredRows(*(column[rows.weight > 0] for column in rows))
    order = rows.group.argsort(kind="stable")
    ends = rows.group.take(order).searchsorted(np.arange(n_groups + 1))
    if len(empty := (ends[1:] == ends[:-1]).nonzero()[0]):
        raise ValueError(
            f"Group {inputs.listing(empty)} has no rows, or none with weight. "
            "Codes must run from 0 with no hole."
        )
    lowest, approved = zip(
        *(_one_group(rows, order[i:j]) for i, j in pairwise(ends)), strict=True
    )
    starts = np.array([0, *accumulate(map(len, lowest))])
    joined = np.concatenate(approved, axis=1, dtype=float)
    return Cuts(np.concatenate(lowest), joined, starts)


def _one_group(rows: ScoredRows, own: Array) -> tuple[Floats, Array]:
    """Each cut's lowest score, and the weight that it approves by label."""
    ranked = own.take(rows.score.take(own).argsort())[::-1]
    score = np.concatenate([[np.inf], rows.score[ranked], [-np.inf]])
    weight = rows.weight[ranked]
    favorable = weight * rows.label[ranked]
    approved = np.zeros((2, len(own) + 1), np.result_type(weight, int))
    approved[0, 1:], approved[1, 1:] = weight - favorable, favorable
    approved.cumsum(axis=1, out=approved)
    (ends_tie,) = (score[:-1] != score[1:]).nonzero()
    return score.take(ends_tie), approved.take(ends_tie, axis=1)


def _finite(column: Any, name: str) -> Array:
    values = np.asarray(column)
    if values.dtype.kind not in "biuf":
        try:
            values = values.astype(float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name} must be numbers: {error}.") from None
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        bad = np.count_nonzero(~np.isfinite(values))
        raise ValueError(
            f"{name} is missing or infinite in {bad:,} of {len(values):,} "
            "rows."
        )
    return values

"""Thresholds for each group, and how they decide."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from fairnb.methods.cuts import (
    aligned_numbers,
    blocks,
    check_codes,
    check_rows,
)
from fairnb.metrics import counts
from fairnb.metrics.counts import Floats
from fairnb.metrics.settings import check_choice

# The rates that each criterion asks the groups to share.
CRITERIA = {
    "statistical_parity": ("selection_rate",),
    "equal_opportunity": ("tpr",),
    "equalized_odds": ("tpr", "fpr"),
}
# Reject option's search takes two more.
BAND_CRITERIA = CRITERIA | {
    "average_odds": ("tpr", "fpr"),
    "predictive_parity": ("ppv",),
}


def largest_gap(table: Floats, criterion: str) -> Floats:
    """The largest group rate minus the smallest, from a table of counts.

    For equalized odds it is the larger of the gaps in TPR and in FPR. It is
    NaN if any group's rate is undefined.
    """
    check_choice("criterion", criterion, CRITERIA)
    rates = counts.group_rates(table, CRITERIA[criterion]).values()
    return reduce(np.maximum, (np.ptp(rate, axis=-1) for rate in rates))


@dataclass(frozen=True, eq=False)
class Rule:
    """A search's choice, and what it reached on the rows that chose it.

    Attributes:
        thresholds: A row for each group; a score above the threshold is
            approved. There is one column, unless the rule draws each
            person's threshold at random from up to three. `inf` refuses
            everyone and `-inf` approves everyone.
        mix: The chance of drawing each of those thresholds.
        objective: The balanced accuracy reached, if that was the aim, and
            otherwise the accuracy.
        gap: The largest group rate minus the smallest.
        table: The expected group × label × decision counts.
    """

    thresholds: Floats
    mix: Floats
    objective: float
    gap: float
    table: Floats

    def chance(self, score: Any, group: Any) -> Floats:
        """Each row's probability of approval."""
        columns = aligned_numbers({"score": score, "group": group})
        codes = check_codes(columns["group"], len(self.thresholds))
        draws = list(zip(self.thresholds.T, self.mix.T, strict=True))
        chance = np.zeros(len(codes))
        for block in blocks(len(codes)):
            own, scores = codes[block].astype(np.intp), columns["score"][block]
            for threshold, mix in draws:
                chance[block] += mix.take(own) * (scores > threshold.take(own))
            # Dividing makes passing every threshold exactly 1.
            chance[block] /= self.mix.sum(axis=1).take(own)
        return chance

    def count(
        self, score: Any, label: Any, group: Any, weight: Any = None
    ) -> Floats:
        """The expected table of counts on any rows, for `metrics.counts`."""
        rows = check_rows(score, label, group, weight)
        chance = self.chance(rows.score, rows.group)
        refused, approved = (
            counts.count(
                rows.group,
                rows.label,
                np.full(len(chance), decision),
                len(self.thresholds),
                rows.weight * share,
            )
            for decision, share in enumerate([1 - chance, chance])
        )
        return refused + approved

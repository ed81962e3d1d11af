"""The best that thresholds on a given score can do, found with no grid.

fairlearn's `ThresholdOptimizer` searches a grid of rates and always draws
its thresholds at random; aif360 has no search under a bound.

Every search takes a finite `score`, a `label` with 1 favorable, `group` as
codes from 0, and optional relative weights. Tied scores in a group get the
same decision, and a threshold lies midway between two neighboring scores.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from fairnb.methods.binning import cuts_that_matter
from fairnb.methods.cuts import (
    ROUNDING,
    Cuts,
    ScoredRows,
    check_rows,
    find_cuts,
)
from fairnb.methods.mixtures import Mixtures, near_hull
from fairnb.methods.rule import CRITERIA, Rule, largest_gap
from fairnb.methods.shortlist import shortlist
from fairnb.methods.windows import best_in_window, last_best
from fairnb.metrics import counts, inputs
from fairnb.metrics.counts import Array, Floats
from fairnb.metrics.settings import check_choice, check_number

__all__ = [
    "CRITERIA",
    "OBJECTIVES",
    "Rule",
    "largest_gap",
    "search_frontier",
    "search_minimum_rate",
    "search_single_threshold",
    "search_thresholds",
]

OBJECTIVES = ("acc", "bacc")
# With fewer cuts in an average group, a shortlist saves no time.
FEWEST_CUTS = 400
_FLOORED = {
    "selection_rate": "statistical_parity",
    "tpr": "equal_opportunity",
}
_LABEL_NEEDED = {"tpr": 1, "fpr": 0}


def search_thresholds(
    score: Any,
    label: Any,
    group: Any,
    *,
    criterion: str = "statistical_parity",
    bound: float,
    objective: str | float = "acc",
    weight: Any = None,
    randomize: bool = False,
) -> Rule:
    """The best thresholds, one per group, whose gap is at most `bound`.

    Some rule always meets the bound, since one decision for everyone does.
    Without `randomize`, that may be the only one when the bound is finer than
    the steps in a group's rate. Of equally good fixed thresholds, the lowest
    are chosen.

    Args:
        criterion: A key of `CRITERIA`.
        bound: The most by which any two groups' rates may differ.
        objective: `"acc"` or `"bacc"`, over all groups together. Or the
            chance of the favorable label at which an approval breaks even:
            at 0.8, a wrong approval costs as much as four wrong refusals.
        randomize: Let each person's threshold be drawn at random. Equalized
            odds always does, as one threshold cannot set two rates.
    """
    (rule,) = search_frontier(
        score,
        label,
        group,
        criterion=criterion,
        bounds=[bound],
        objective=objective,
        weight=weight,
        randomize=randomize,
    )
    return rule


def search_frontier(
    score: Any,
    label: Any,
    group: Any,
    *,
    criterion: str = "statistical_parity",
    bounds: Iterable[float],
    objective: str | float = "acc",
    weight: Any = None,
    randomize: bool = False,
) -> list[Rule]:
    """`search_thresholds` at each of `bounds`, sorting the rows only once."""
    if not isinstance(bounds, Iterable):
        raise ValueError(f"bounds must be a list of numbers, not {bounds!r}.")
    bounds = list(bounds)
    for bound in bounds:
        check_number("bound", bound, 0, 1)
    bounds = [float(bound) for bound in bounds]
    rows = check_rows(score, label, group, weight)
    check_choice("criterion", criterion, CRITERIA)
    if randomize or len(CRITERIA[criterion]) > 1:
        return _mixed_rules(rows, criterion, bounds, objective)
    return _fixed_rules(rows, criterion, bounds, objective)


def search_minimum_rate(
    score: Any,
    label: Any,
    group: Any,
    *,
    floor: Any,
    rate: str = "selection_rate",
    objective: str | float = "acc",
    weight: Any = None,
) -> Rule:
    """The best thresholds that give every group a rate of at least `floor`.

    This levels up: no group's threshold is above the one that it would get
    with no floor. The rule's `gap` is the one in `rate`, and is not bounded.

    Args:
        floor: One number for all groups, or one for each in order of code.
        rate: `"selection_rate"` or `"tpr"`.
    """
    check_choice("rate", rate, _FLOORED)
    cuts = find_cuts(check_rows(score, label, group, weight))
    _check_search(cuts, _FLOORED[rate], objective)
    floors = _floors(floor, len(cuts.spans))[cuts.group]
    allowed = cuts.rate(rate) >= floors - ROUNDING
    gain = np.where(allowed, cuts.gain(objective), -np.inf)
    chosen = [span.start + last_best(gain[span]) for span in cuts.spans]
    return _rule(cuts, _FLOORED[rate], objective, np.array(chosen))


def search_single_threshold(
    score: Any,
    label: Any,
    group: Any,
    *,
    criterion: str = "statistical_parity",
    objective: str | float = "acc",
    weight: Any = None,
) -> Rule:
    """The best threshold shared by everyone; the lowest, if several tie.

    `group` and `criterion` play no part in the choice. They say which gap
    the rule reports.
    """
    rows = check_rows(score, label, group, weight)
    cuts = find_cuts(rows)
    _check_search(cuts, criterion, objective)
    pooled = find_cuts(rows._replace(group=np.zeros_like(rows.group)))
    threshold = pooled.threshold(np.array(last_best(pooled.gain(objective))))
    thresholds = np.full((len(cuts.spans), 1), threshold)
    table = counts.count(
        rows.group,
        rows.label,
        rows.score > threshold,
        len(thresholds),
        rows.weight,
    )
    mix = np.ones(thresholds.shape)
    return _measured(thresholds, mix, table, criterion, objective)


def check_labels(totals: Floats, criterion: str, names: Any) -> None:
    """Refuse a group whose rate is undefined, given weights by label."""
    check_choice("criterion", criterion, CRITERIA)
    for rate in CRITERIA[criterion]:
        if rate not in _LABEL_NEEDED:
            continue
        needed = _LABEL_NEEDED[rate]
        if lacking := [
            names[i] for i in np.flatnonzero(totals[:, needed] == 0)
        ]:
            raise ValueError(
                f"Nobody in group {inputs.listing(lacking)} has the "
                f"{'favorable' if needed else 'unfavorable'} label, so its "
                f"{rate.upper()} is undefined. Merge it with another group, "
                "or use statistical parity."
            )


def _mixed_rules(
    rows: ScoredRows, criterion: str, bounds: list[float], aim: str | float
) -> list[Rule]:
    cuts = cuts_that_matter(rows, near_hull)
    _check_search(cuts, criterion, aim)
    rates = [cuts.rate(name) for name in CRITERIA[criterion]]
    mixtures = Mixtures(cuts, rates, cuts.gain(aim))
    return [_rule(cuts, criterion, aim, *mixtures.best(b)) for b in bounds]


def _fixed_rules(
    rows: ScoredRows, criterion: str, bounds: list[float], aim: str | float
) -> list[Rule]:
    def rate_and_gain(cuts: Cuts) -> tuple[Floats, Floats]:
        _check_search(cuts, criterion, aim)
        return cuts.rate(*CRITERIA[criterion]), cuts.gain(aim)

    def promising(coarse: Cuts) -> Array:
        known = coarse, *rate_and_gain(coarse), coarse.hope(aim)
        listed = np.zeros(len(coarse.lowest), bool)
        for bound in bounds:
            listed |= shortlist(*known, bound)
        return listed

    cuts = cuts_that_matter(rows, promising)
    rate, gain = rate_and_gain(cuts)

    def best(bound: float) -> Array:
        if len(rate) < FEWEST_CUTS * len(cuts.spans):
            return best_in_window(cuts.starts, rate, gain, bound)
        (listed,) = shortlist(cuts, rate, gain, gain, bound).nonzero()
        starts = listed.searchsorted(cuts.starts)
        return listed[
            best_in_window(starts, rate[listed], gain[listed], bound)
        ]

    return [_rule(cuts, criterion, aim, best(bound)) for bound in bounds]


def _check_search(cuts: Cuts, criterion: str, objective: str | float) -> None:
    if isinstance(objective, str):
        check_choice("objective", objective, OBJECTIVES)
    else:
        check_number("objective", objective, 0, 1)
    totals = cuts.totals
    if len(totals) < 2:
        raise ValueError(
            "Only one group is present, so there is nothing to compare it "
            "with."
        )
    if not totals.any(axis=0).all():
        raise ValueError(
            "Every row has the same label, so there is nothing for a "
            "threshold to separate."
        )
    check_labels(totals, criterion, range(len(totals)))


def _floors(floor: Any, n_groups: int) -> Floats:
    floors = [floor] * n_groups if np.ndim(floor) == 0 else list(floor)
    if len(floors) != n_groups:
        raise ValueError(
            f"floor must be one number, or one for each of the {n_groups} "
            f"groups, but has {len(floors)}."
        )
    for value in floors:
        check_number("floor", value, 0, 1)
    return np.array(floors, float)


def _rule(
    cuts: Cuts,
    criterion: str,
    objective: str | float,
    chosen: Array,
    mix: Floats | None = None,
) -> Rule:
    if mix is None:
        chosen, mix = chosen[:, None], np.ones((len(chosen), 1))
    table = cuts.table((cuts.approved[:, chosen] * mix).sum(axis=-1))
    return _measured(cuts.threshold(chosen), mix, table, criterion, objective)


def _measured(
    thresholds: Floats,
    mix: Floats,
    table: Floats,
    criterion: str,
    objective: str | float,
) -> Rule:
    name = objective if isinstance(objective, str) else "acc"
    reached = float(counts.performance(table)[name])
    gap = float(largest_gap(table, criterion))
    return Rule(thresholds, mix, reached, gap, table)

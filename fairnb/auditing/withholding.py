"""The one rule for what a report leaves out.

A report tells nothing about fewer than five people. It is made from counts
that were blanked beforehand, so that no total, correction or random draw can
carry what they held.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fairnb.auditing.comparisons import GAPS, compare
from fairnb.auditing.impact import with_ratios
from fairnb.auditing.phrases import counted, quoted
from fairnb.auditing.repeats import SMALLEST_SHOWN, Repeats, few
from fairnb.auditing.rows import Rows
from fairnb.metrics import inputs
from fairnb.metrics.counts import Array

if TYPE_CHECKING:
    from fairnb.auditing.result import Audit

_OF_DECISIONS = ("selection_rate", "spd")


def shown_rows(rows: Rows) -> Rows:
    """Without the groups whose rates are withheld."""
    small = few(rows.repeats.people["selection_rate"])
    return rows.take(~small[rows.group])


def shown_in_ratios(rows: Rows, by: Sequence[str]) -> Rows:
    """The same, where a blank in one of several columns is a value too."""
    columns = (rows.frame[name].cat for name in by)
    codes, values = inputs.intersect(
        (
            (own.codes.to_numpy(np.int16) + 1, [None, *own.categories])
            for own in columns
        ),
        check_limit=lambda _: None,
    )
    cells = replace(rows, group=codes, values={str(v): v for v in values})
    return rows.take(~few(cells.repeats.people["selection_rate"])[codes])


def withhold(audit: "Audit") -> "Audit":
    """A copy of `audit` that is the same whatever the few are, or did."""
    audit = replace(audit, shared={}, **audit.shared)
    audit = _without_the_few(_without_names(audit))
    unknown = audit.groups.index[audit.groups["base_rate"].isna()]
    further = audit.further.shareable(unknown, bool(audit.person))
    groups = further.beside(with_ratios(audit.groups, audit.impact))
    return replace(audit, groups=groups, further=further)


def _without_the_few(audit: "Audit") -> "Audit":
    people, names = audit.repeats.people, audit.groups.index
    small = few(people["selection_rate"]) | ~names.isin(audit.values)
    # If few of a group were approved, were refused or had one outcome, its
    # other rates would give their outcomes away by subtraction.
    any_few = few(np.array(list(people.values()))).any(axis=0)
    thin = small | (any_few & bool(audit.outcomes))
    if not thin.any():
        return audit
    audit = _without_numbers(audit, small, thin)
    withheld = []
    if small.any():
        groups = counted(small.sum(), "group", "groups")
        withheld.append(f"the rates of {groups} of that size")
    if len(partly := names[thin & ~small]):
        withheld.append(
            f"all but the approvals of {quoted(map(audit.name, partly), 4)}"
        )
    if remedies := audit.remedies:
        left_out = [name for name in remedies.left_out if name in audit.values]
        left_out += names.difference(list(audit.values)).tolist()
        remedies = replace(remedies, left_out=left_out)
        if not partly.isin(left_out).all():
            remedies = None
            withheld.append("the remedies")
    caution = (
        f"To tell nothing about fewer than {SMALLEST_SHOWN} people, this "
        f"report withholds {'; '.join(withheld)}. That may hide a clear gap, "
        "which the audit's JSON would show."
    )
    cautions = [*audit.input_cautions, caution]
    return replace(audit, remedies=remedies, input_cautions=cautions)


def _without_names(audit: "Audit") -> "Audit":
    """Small groups go last, since a place in the alphabet hints at a name."""
    sizes = audit.groups[["people", "n", "dropped"]]
    # With `person`, any number of dropped rows may be about one of them.
    people = sizes["people"] + (0 if audit.person else sizes["dropped"])
    named = sizes.index[people >= SMALLEST_SHOWN]
    unnamed = sizes.drop(named).sort_values(sizes.columns.tolist()).index
    aliases = {name: f"(unnamed {i})" for i, name in enumerate(unnamed, 1)}
    order = sizes.index.get_indexer(named.append(unnamed))
    values = {name: audit.values[name] for name in named}
    private = set(chain(*audit.values.values())) - set(chain(*values.values()))
    quotes = [*map(repr, private), *map("“{}”".format, private)]
    if audit.person:
        # A spelling is quoted if five rows hold it, and all may be one's.
        quotes.append("count as one value")

    def without_quotes(texts: list[str]) -> list[str]:
        return [t for t in texts if not any(quote in t for quote in quotes)]

    return replace(
        audit,
        groups=audit.groups.iloc[order].rename(index=aliases),
        counts=audit.counts[order],
        repeats=audit.repeats.take(order),
        values=values,
        privileged=aliases.get(audit.privileged, audit.privileged),
        input_cautions=without_quotes(audit.input_cautions),
        notes=without_quotes(audit.notes),
    )


def _without_numbers(audit: "Audit", small: Array, thin: Array) -> "Audit":
    table, outcomes = audit.counts.copy(), audit.outcomes
    # The thin all get the favorable outcome, and the small are all approved.
    table[thin, 1], table[thin, 0] = table[thin].sum(axis=1), 0
    table[small, 1, 1], table[small, 1, 0] = table[small, 1].sum(axis=1), 0
    people, inflation = {}, {}
    for rate, own in audit.repeats.people.items():
        blank = small if rate == "selection_rate" else thin
        people[rate] = np.where(blank, audit.groups["people"], own)
        inflation[rate] = np.where(blank, 1, audit.repeats.inflation[rate])
    repeats = Repeats(people, inflation)
    if outcomes and not table[:, 0].any():
        # Naming the other outcome would tell that one of the few had it.
        outcomes = outcomes[0], outcomes[0].replace(" = ", " ≠ ", 1)
    reference = audit.groups.index.tolist().index(audit.privileged)
    hidden = np.array([small, *[thin] * (len(GAPS) - 1)])
    # A gap would give away the rate at either end of it.
    hidden |= hidden[:, [reference]]
    groups = compare(
        table,
        reference,
        has_outcome=bool(outcomes),
        repeats=repeats,
        withheld=hidden,
    ).set_axis(audit.groups.index)
    numbers = groups.columns.drop(
        ["n", "people", *groups.filter(like="_verdict")]
    )
    values = groups[numbers].to_numpy(float, copy=True)
    values[small] = np.nan
    values[np.ix_(thin, ~numbers.str.startswith(_OF_DECISIONS))] = np.nan
    for gap, rows in zip(GAPS.values(), hidden, strict=True):
        values[np.ix_(rows, numbers.str.startswith(gap))] = np.nan
    blanked = pd.DataFrame(values, groups.index, numbers)
    groups = groups.drop(columns=numbers).join(blanked)[groups.columns]
    groups.insert(1, "dropped", audit.groups["dropped"])
    return replace(
        audit, groups=groups, counts=table, repeats=repeats, outcomes=outcomes
    )

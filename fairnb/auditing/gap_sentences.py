"""An audit's gaps in plain sentences. None of them says "fair"."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import pandas as pd

from fairnb.auditing.comparisons import (
    CHANCE,
    CLEAR,
    GAPS,
    TOO_FEW,
    UNDEFINED,
    WITHHELD,
)
from fairnb.auditing.phrases import counted, percent, points

if TYPE_CHECKING:
    from fairnb.auditing.result import Audit

MOST_IN_A_SUMMARY = 5
_OTHER_VERDICTS = {
    CHANCE: "could be chance",
    TOO_FEW: "had too few people to tell",
    UNDEFINED: "could not be made",
    WITHHELD: "had to be withheld",
}


def list_rates(audit: "Audit") -> pd.DataFrame:
    """A row for each rate and group, with the largest groups first.

    A rate is the share, `among` some people, of those `who` something. For
    `tpr` it is those refused, since that is the error that hurts.
    """
    questions = [("everyone", "were approved")]
    if audit.outcomes:
        good, bad = audit.outcomes
        questions += [
            (f"those with {good}", "were refused"),
            (f"those with {bad}", "were approved"),
            ("those approved", f"had {good}"),
        ]
    groups = audit.groups.sort_values("n", ascending=False, kind="stable")
    tables = []
    for (rate, gap), (among, who) in zip(
        GAPS.items(), questions, strict=False
    ):
        table = {
            "of": groups[f"{rate}_of"],
            "verdict": groups[f"{gap}_verdict"],
        }
        turned = rate == "tpr"
        for end, other in [("", ""), ("_low", "_high"), ("_high", "_low")]:
            table[f"rate{end}"] = groups[f"{'fnr' if turned else rate}{end}"]
            table[f"gap{end}"] = (
                -groups[f"{gap}{other}"] if turned else groups[f"{gap}{end}"]
            )
        reference = table["rate"][audit.privileged]
        alike = {"among": among, "who": who, "reference": reference}
        tables.append(pd.DataFrame(table | alike))
    return pd.concat(tables).reset_index()


def setting(audit: "Audit") -> str:
    """Who was audited, and what the words mean."""
    people = f"{audit.groups['people'].sum():,} people"
    rows = f"{audit.rows:,} rows of {people}" if audit.person else people
    dropped = f", after dropping {audit.dropped:,}" if audit.dropped else ""
    why = ""
    if audit.privileged_by_size:
        sizes = audit.groups["n"]
        known = "known " if sizes[audit.privileged] < sizes.max() else ""
        why = f", the largest {known}group, since no privileged one was named"
    outcome = (
        f"The favorable outcome is {audit.outcomes[0]}."
        if audit.outcomes
        else "With no outcome column, only approval rates can be compared."
    )
    return (
        f"{rows}{dropped}, in {len(audit.groups)} groups by "
        f"{' and '.join(audit.by)}. Each gap is to "
        f"“{audit.name(audit.privileged)}”{why}. “Approved” means "
        f"{audit.approved}. {outcome}"
    )


def read_gaps(audit: "Audit") -> tuple[str, list[str], str]:
    """A headline, the gaps to read first, and what to know beside them."""
    gaps = list_rates(audit).dropna(subset="verdict")
    n = Counter(gaps["verdict"])
    # With nothing clear, the nearest thing to it is still worth seeing.
    listed = [CLEAR] if n[CLEAR] else [CHANCE, TOO_FEW, UNDEFINED]
    gaps = gaps.sort_values("gap", key=abs, ascending=False, kind="stable")
    first = [
        f"{verdict.capitalize()}. {_sentence(audit, gap)}"
        for verdict in listed
        for gap in gaps[gaps["verdict"] == verdict].itertuples()
    ][:MOST_IN_A_SUMMARY]
    return _headline(n), first, _beside(audit, n[CLEAR])


def main_error(audit: "Audit") -> str:
    """The largest clear gap among those that need outcomes."""
    gaps = list_rates(audit).query("among != 'everyone'")
    clear = gaps[gaps["verdict"] == CLEAR]
    if clear.empty:
        return (
            "No gap in errors is clear, which does not show that there is "
            "none."
        )
    gap = clear.iloc[clear["gap"].abs().argmax()]
    return f"{_rates(audit, gap)}. That is the largest clear gap in errors."


def _headline(n: Counter[str]) -> str:
    clear = (
        counted(n[CLEAR], "gap is", "gaps are") if n[CLEAR] else "no gap is"
    )
    others = [
        f"{n[verdict]} {words}"
        for verdict, words in _OTHER_VERDICTS.items()
        if n[verdict]
    ]
    total = counted(n.total(), "comparison", "comparisons")
    return f"Of {total}, {', '.join([f'{clear} clear', *others])}."


def _beside(audit: "Audit", clear: int) -> str:
    if not clear:
        return "That none is clear does not show that there is no gap."
    sentences = []
    if (rest := clear - MOST_IN_A_SUMMARY) > 0:
        more = counted(rest, "more gap is", "more gaps are")
        sentences.append(f"{more} clear, and no larger than these.")
    if not audit.person:
        sentences.append(
            "“Clear” assumes that no person is in the table twice. If some "
            "are, name their column with --person."
        )
    return " ".join(sentences)


def _sentence(audit: "Audit", gap: Any) -> str:
    own, other = audit.name(gap.group), audit.name(audit.privileged)
    if gap.verdict == UNDEFINED:
        if gap.among == "everyone":
            return f"“{own}” has no complete row."
        return (
            f"Nobody in “{other if gap.of else own}” is among {gap.among}, so "
            f"“{own}” cannot be compared on that."
        )
    return (
        f"{_rates(audit, gap)}: a gap of {points(gap.gap)} points (95% "
        f"interval {points(gap.gap_low)} to {points(gap.gap_high)})."
    )


def _rates(audit: "Audit", gap: Any) -> str:
    opening = "Overall" if gap.among == "everyone" else f"Of {gap.among}"
    return (
        f"{opening}, {percent(gap.rate)} of “{audit.name(gap.group)}” and "
        f"{percent(gap.reference)} of “{audit.name(audit.privileged)}” "
        f"{gap.who}"
    )

"""The scorecard's parts, from the claims that the notebooks reported."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from markupsafe import Markup

from fairnb.claims.papers import find_in_book, read_paper
from fairnb.claims.record import VERDICTS
from fairnb.claims.tables import (
    claims_table,
    kind_of,
    link_to,
    paper_of,
    tally,
    tally_list,
)
from fairnb.playable import placeholder

Row = Mapping[str, Any]
Rows = Sequence[Row]

# The verdicts of the last build, by id.
REACHED = "_build/verdicts.json"
# A phone shows the label in place of the column's heading.
_COUNT = Markup('<a href="{}" data-label="{}">{}</a>')


def verdicts() -> dict[str, str]:
    """The verdicts that the other chapters reached, by id.

    A build runs a chapter that calls this after the rest. Elsewhere they are
    those of the book's last build, and none if there has been none.
    """
    path = find_in_book(REACHED)
    return json.loads(path.read_bytes()) if path else {}


def check_unique(rows: Rows) -> None:
    ids = Counter(row["id"] for row in rows)
    if repeated := [id for id, count in ids.items() if count > 1]:
        raise ValueError(f"Claims reported twice: {', '.join(repeated)}.")


def fragments(rows: Rows, book: Path) -> dict[str, str]:
    """Markdown that the scorecard includes, by name.

    Case studies come last, and are tallied apart.
    """
    by_paper = _split(rows, paper_of)
    papers = {prefix: read_paper(prefix, book) for prefix in by_paper}
    cited = {p: paper.get("citation", p) for p, paper in papers.items()}
    cases = [p for p, paper in papers.items() if paper.get("case_study")]
    main = [prefix for prefix in papers if prefix not in cases]
    sections = [_raw(placeholder("scorecard", {"verdicts": VERDICTS}))]
    for prefix in main + cases:
        chapters = _split(by_paper[prefix], itemgetter("chapter"))
        sections.append(f"## {cited[prefix]}\n")
        sections += [
            f"### {chapter}\n\n{_raw(claims_table(part, root='../'))}"
            for chapter, part in chapters.items()
        ]
    by_kind = [
        _overview_line(f"{cited[prefix]}: {kind}", part, kind=kind)
        for prefix in main
        for kind in ("numbers", "findings")
        if (part := _split(by_paper[prefix], kind_of).get(kind))
    ]
    by_case = [_overview_line(cited[p], by_paper[p]) for p in cases]
    main_rows = [row for prefix in main for row in by_paper[prefix]]
    counts = _raw(tally_list(main_rows, attribute="href"))
    return {
        "tally": counts + _empty_matches(main_rows),
        "overview": _overview(by_kind),
        "case-studies": _overview(by_case),
        "scorecard": "\n".join(sections),
    }


def _empty_matches(rows: Rows) -> str:
    marks = Counter(row.get("shows_nothing") for row in rows)
    if not marks[True]:
        return ""
    return (
        "\nSome matches show nothing: a rule that approves everyone also "
        f"matches {marks[True]} of the {marks[True] + marks[False]} scores "
        "and gaps that we reproduce from the published tables.\n"
    )


def _overview(lines: list[str]) -> str:
    if not lines:
        return ""
    head = [
        f"| Claims | {' | '.join(VERDICTS)} | total |",
        "| --- |" + " ---: |" * (len(VERDICTS) + 1),
    ]
    table = "\n".join(head + lines)
    return f"```{{table}}\n:class: overview\n\n{table}\n```\n"


def _overview_line(name: str, rows: Rows, **filters: str) -> str:
    def cell(count: int, label: str, **verdict: str) -> str:
        address = link_to(rows, **filters, **verdict)
        return _COUNT.format(address, label, count) if count else "0"

    cells = [cell(n, word, verdict=word) for word, n in tally(rows).items()]
    return f"| {name} | {' | '.join(cells)} | {cell(len(rows), 'in all')} |"


def _split(rows: Rows, key: Callable[[Row], str]) -> dict[str, list[Row]]:
    parts: dict[str, list[Row]] = {}
    for row in rows:
        parts.setdefault(key(row), []).append(row)
    return parts


def changed_verdicts(rows: Rows, accepted: Path) -> list[str]:
    """Each difference from the verdicts that someone last looked at."""
    before = {}
    if accepted.exists():
        before = json.loads(accepted.read_text(encoding="utf-8"))
    now = {row["id"]: row["verdict"] for row in rows}
    return [
        f"{id}: {before.get(id, 'absent')} -> {now.get(id, 'absent')}"
        for id in sorted(before.keys() | now.keys())
        if before.get(id) != now.get(id)
    ]


def write_verdicts(rows: Rows, path: Path) -> None:
    by_id = {row["id"]: row["verdict"] for row in rows}
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(by_id, indent=1, sort_keys=True)
    path.write_text(text + "\n", encoding="utf-8", newline="\n")


def _raw(html: str) -> str:
    return f"````{{raw}} html\n{html}\n````\n"

"""Claims as HTML, for the end of a chapter and for the scorecard."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from fairnb import lab
from fairnb.claims.record import NOT_CHECKED, VERDICTS, Claim
from fairnb.prose.outputs import Message, Output


def report(*claims: Claim | Iterable[Claim], folded: bool = False) -> Output:
    """Show claims with their verdicts, and enter them in the scorecard.

    `folded` shows their tally, and the table only on request.
    """
    rows = [
        asdict(claim)
        for item in claims
        for claim in ([item] if isinstance(item, Claim) else item)
    ]
    if lab.is_scaled_down():
        withheld = {"verdict": NOT_CHECKED, "note": lab.NO_VERDICT}
        rows = [row | withheld | {"shows_nothing": None} for row in rows]
    plain = "\n".join(f"{row['id']}: {row['verdict']}" for row in rows)
    table = claims_table(rows)
    if folded:
        # Only the site has a scorecard, so fairnb.js completes these links.
        counts = tally_list(rows, attribute="data-scorecard")
        summary = "<summary>Every claim</summary>"
        table = f"{counts}<details>{summary}{table}</details>"
    data = {"text/html": table, "text/plain": plain}
    return Output(data, Message(claims=rows))


def tally(rows: Sequence[Mapping[str, Any]]) -> dict[str, int]:
    """How many claims have each verdict."""
    counts = Counter(row["verdict"] for row in rows)
    return {verdict: counts[verdict] for verdict in VERDICTS}


def tally_list(rows: Sequence[Mapping[str, Any]], attribute: str) -> str:
    """The tally, with each count's link in `attribute`."""
    links = {verdict: link_to(rows, verdict=verdict) for verdict in VERDICTS}
    return render(
        "tally.html", tally=tally(rows), links=links, attribute=attribute
    )


def link_to(rows: Sequence[Mapping[str, Any]], **filters: str) -> str:
    """The scorecard's address from book/, filtered to these rows' papers."""
    papers = ",".join(dict.fromkeys(map(paper_of, rows)))
    query = urlencode({"paper": papers, **filters}, safe=",")
    return f"scorecard.html?{query}#filter"


def paper_of(row: Mapping[str, Any]) -> str:
    """The prefix of a claim's id, which names its file in book/papers."""
    return row["id"].partition(".")[0]


def kind_of(row: Mapping[str, Any]) -> str:
    """The scorecard sets a paper's findings apart from its numbers."""
    return "findings" if row["kind"] == "finding" else "numbers"


def claims_table(rows: Sequence[Mapping[str, Any]], root: str = "") -> str:
    """A row links to its `url`, if it has one, under the site's `root`."""
    return render("claims.html", rows=rows, root=root)


def render(template: str, **values: Any) -> str:
    """Fill in one of the templates beside this module."""
    return _templates().get_template(template).render(**values)


def _figure(value: float | None, row: Mapping[str, Any]) -> str:
    """`value`, with the decimals that suit its claim's other numbers."""
    if value is None:
        return ""
    known = [
        row[key] for key in ("published", "reproduced") if row[key] is not None
    ]
    size = max(map(abs, known))
    digits = 3
    if value == round(value) and (size >= 2 or not row["sd"]):
        digits = 0
    elif size >= 4:
        digits = 1
    elif size < 0.01 and row["kind"] == "finding":
        digits = 4
    return f"{value:z,.{digits}f}".replace("-", "−")


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("fairnb.claims"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.filters["figure"] = _figure
    environment.filters["kind"] = kind_of
    return environment

"""The report is the same page, whatever a few people are called or did."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter

import fairnb
from fairnb.auditing import export

pytestmark = pytest.mark.usefixtures("few_resamples")

LOANS = {
    "group": "sex",
    "outcome": "repaid",
    "favorable": "yes",
    "decision": "approved",
}
ANSWERS = ["yes", "no"]


@pytest.fixture
def many(applicants):
    new = np.where(applicants["income"] > -0.3, "yes", "no")
    return applicants.assign(new=new).head(600)


def with_rows(table, n, **columns):
    return pd.concat([table, table.head(n).assign(**columns)])


def pages(tables, **options):
    """Each different report, with what would be exported beside it."""
    audits = (fairnb.audit(table, **LOANS | options) for table in tables)
    return {audit.to_html() + exported(audit.shareable()) for audit in audits}


def exported(audit):
    tables = [table.to_csv() for table in export.tables(audit).values()]
    return "".join([*tables, *export.figures(audit).values()])


def tally(*cells):
    """Rows from (group, outcome, decision, how many)."""
    rows = [row for *row, n in cells for _ in range(n)]
    return pd.DataFrame(rows, columns=["sex", "repaid", "approved"])


@pytest.mark.parametrize("size", [1, 4])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"score": "score"},
        {"group": ["sex", "purpose"]},
        {"outcome": None},
        {"decision": ["new", "approved"]},
    ],
    ids=["decisions", "remedies", "intersections", "no outcome", "challenger"],
)
def test_a_small_group_leaves_no_trace(many, size, options):
    (page,) = pages(
        (
            with_rows(many, size, sex=name, repaid=y, approved=d, score=s)
            for name, y, d, s in [
                ("Aaron", "yes", "yes", 0.9),
                ("Zoe", "no", "no", 0.1),
                ("NA", "yes", "no", 0.2),
                ("genderqueer", "no", "yes", 0.8),
            ]
        ),
        **options,
    )
    assert "this report withholds" in page


@pytest.mark.parametrize("purpose", ["boat", None])
def test_no_column_alone_gives_away_a_small_intersection(many, purpose):
    (page,) = pages(
        (
            with_rows(many, 3, sex="male", purpose=purpose, approved=answer)
            for answer in ANSWERS
        ),
        group=["sex", "purpose"],
        drop_missing=True,
    )
    assert "These tables leave out 3 rows" in page


def test_a_few_whom_a_challenger_treats_otherwise_keep_their_outcomes(many):
    tables = []
    for outcome in ANSWERS:
        table = many.assign(new=many["approved"])
        refused = table.query("approved == 'no' and sex == 'male'")
        table.loc[refused.index[refused["repaid"] == outcome][:2], "new"] = (
            "yes"
        )
        tables.append(table)
    (page,) = pages(tables, decision=["approved", "new"])
    assert "by outcome leave out “<bdi>male</bdi>”" in page


def test_a_table_of_nothing_but_small_groups_has_a_report(many):
    table = many.groupby(["sex", "approved"]).head(2)
    (page,) = pages([table], decision=["approved", "new"])
    assert "male" not in page


def test_five_people_are_shown(many):
    (page,) = pages([with_rows(many, 5, sex="Zoe", approved="no")])
    assert "Zoe" in page
    assert "0.0%" in page.split("Zoe</bdi><br>")[1].split("</tr>")[0]


def test_small_groups_can_trade_places_in_the_alphabet(many):
    tables = [
        with_rows(with_rows(many, 1, sex=one), 3, sex=three)
        for one, three in ["az", "za"]
    ]
    one, other = (fairnb.audit(t, **LOANS).shareable() for t in tables)
    assert one.to_json() == other.to_json()


@pytest.mark.parametrize("repaid", [[None], [None, "yes", "no"]])
def test_dropped_rows_do_not_name_their_group(many, repaid):
    tables = [
        with_rows(many, len(repaid), sex=name, repaid=repaid)
        for name in ["Aaron", "Zoe"]
    ]
    (page,) = pages(tables, drop_missing=True, score="score")
    assert "Incomplete rows were dropped: 1 " in page


def test_a_large_group_that_was_dropped_whole_is_named(many):
    table = with_rows(many, 50, sex="other", repaid=None)
    (page,) = pages([table], drop_missing=True)
    assert "50 of “<bdi>other</bdi>” (100% of that group)" in page


def test_a_note_on_spelling_names_only_a_group_that_is_shown(many):
    many = with_rows(many, 20, sex="MALE")
    tables = [
        with_rows(many, 2, sex=names)
        for names in [["Zoe", "ZOE"], ["O'Neil", "o'neil"]]
    ]
    (page,) = pages(tables)
    assert "MALE" in page


@pytest.mark.parametrize("dropped", [0, 6])
def test_many_rows_of_one_person_are_one_person(many, dropped):
    tables = [
        with_rows(
            many,
            12,
            id=1,
            sex=[name, name.upper()] * 6,
            repaid=[None] * dropped + [answer] * (12 - dropped),
            approved=answer,
        )
        for name, answer in zip(["Aaron", "Zoe"], ANSWERS, strict=True)
    ]
    (page,) = pages(tables, person="id", drop_missing=True, score="score")
    assert f"{612 - dropped} rows of 601 people" in page


def test_a_table_of_counts_withholds_by_people_and_not_by_rows(many):
    table = with_rows(many, 2, sex="Zoe")
    counted = table.value_counts(["sex", "repaid", "approved"]).reset_index()
    assert pages([counted], count="count") == pages([table])


def test_a_small_reference_gives_nothing_away_through_the_gaps(many):
    found = set()
    for name, answer in zip(["Aaron", "Zoe"], ANSWERS, strict=True):
        table = with_rows(many, 3, sex=name, repaid=answer, approved=answer)
        found |= pages([table], privileged=name)
    (page,) = found
    assert "8 had to be withheld" in page


@pytest.mark.parametrize("privileged", ["male", "other"])
@pytest.mark.parametrize(("few", "most"), [ANSWERS, ANSWERS[::-1]])
def test_a_few_with_one_decision_keep_their_outcomes(
    applicants, privileged, few, most
):
    rest = tally(("other", "yes", most, 60), ("other", "no", most, 60))
    tables = [
        pd.concat([applicants.head(600), rest, tally(("other", y, few, 3))])
        for y in ANSWERS
    ]
    (page,) = pages(
        [table.fillna({"score": 0.5}) for table in tables],
        privileged=privileged,
        score="score",
    )
    assert "all but the approvals of “<bdi>other</bdi>”; the remedies" in page
    assert ("2.4%" if few == "yes" else "97.6%") in page


def test_a_few_with_one_outcome_cannot_be_found_by_subtraction(many):
    # Thirty are approved each time, of whom 0 to 3 did not repay.
    tables = [
        pd.concat(
            [
                many,
                tally(
                    ("other", "no", "yes", k),
                    ("other", "no", "no", 3 - k),
                    ("other", "yes", "yes", 30 - k),
                    ("other", "yes", "no", 27 + k),
                ),
            ]
        )
        for k in range(4)
    ]
    assert len(pages(tables)) == 1


def test_holms_correction_carries_nothing():
    # B's own p-value lies between 0.05 / 2 and 0.05.
    base = tally(
        *[("A", "yes", "yes", 190), ("A", "yes", "no", 10)],
        *[("B", "yes", "yes", 177), ("B", "yes", "no", 23)],
    )
    tables = [with_rows(base, 4, sex="C", approved=d) for d in ANSWERS]
    options = {"outcome": None, "privileged": "A"}
    audits = [fairnb.audit(t, **LOANS | options) for t in tables]
    verdicts = [a.groups.loc["B", "spd_verdict"] for a in audits]
    assert verdicts == ["could be chance", "clear"]
    (page,) = pages(tables, **options)
    assert "That may hide a clear gap" in page


@pytest.mark.parametrize(
    "everyone_else",
    [
        {"approved": "yes"},
        {"repaid": "yes"},
        {"approved": lambda table: table["repaid"]},
    ],
    ids=["approved", "repaid", "decided rightly"],
)
def test_being_the_only_exception_does_not_show(many, everyone_else):
    tables = [
        with_rows(
            many.assign(**everyone_else), 1, sex="Z", repaid=y, approved=d
        )
        for y, d in product(ANSWERS, ANSWERS)
    ]
    assert len(pages(tables)) == 1


def test_a_notebook_shows_no_more_than_the_page(many):
    result = fairnb.audit(with_rows(many, 2, sex="Zoe"), **LOANS)
    saved, _ = DisplayFormatter().format(result)
    assert set(saved) == {"text/html", "text/plain"}
    assert "Zoe" not in str(saved) + result.shareable().to_json()
    assert "Zoe" in result.to_json()


@pytest.mark.parametrize("seed", range(20))
def test_what_is_shown_is_true_and_among_five_or_more(seed):
    rng = np.random.default_rng(seed)
    cells = product("ABCDE", ANSWERS, ANSWERS)
    scale = dict(zip("ABCDE", rng.choice([1, 4, 40], 5), strict=True))
    table = tally(
        *((*c, rng.poisson(scale[c[0]] * rng.random())) for c in cells)
    )
    result = fairnb.audit(table, **LOANS, favorable_decision="yes")
    shown = result.shareable().groups.filter(regex="^[A-E]$", axis=0)
    full = result.groups.loc[shown.index]
    for rate, gap in [
        ("selection_rate", "spd"),
        ("tpr", "eod"),
        ("ppv", "ppd"),
    ]:
        known = shown[rate].notna()
        assert (full.loc[known, f"{rate}_of"] >= 5).all()
        for name in [rate, gap, f"{rate}_low", f"{gap}_low"]:
            assert shown[name].dropna().equals(full[name][shown[name].notna()])
        assert not (shown[f"{gap}_p"] < full[f"{gap}_p"]).any()
    assert "nan" not in result.to_html()


@pytest.mark.parametrize("option", ["within", "adjust_for", "search"])
def test_a_small_group_leaves_no_trace_in_a_closer_look(many, option):
    tables = [
        with_rows(many, 4, sex=name, approved=d, purpose=purpose)
        for name, d, purpose in [("Aaron", "yes", "car"), ("Zoe", "no", "ark")]
    ]
    assert len(pages(tables, **{option: "purpose"})) == 1


@pytest.mark.parametrize("sexes", [["female"], ["female", "male"]])
def test_a_small_stratum_is_not_named_or_left_to_subtraction(many, sexes):
    table = with_rows(many, len(sexes), sex=sexes, purpose="yacht")
    result = fairnb.audit(table, **LOANS, within="purpose")
    shared = result.shareable()
    assert "yacht" in result.to_json()
    assert "yacht" not in result.to_html() + shared.to_json()
    assert len(shared.further.strata) == 1


def test_one_stratum_does_not_give_away_the_few_outside_it(many):
    table = with_rows(
        many.assign(purpose="car"), 2, purpose="yacht", sex="male"
    )
    result = fairnb.audit(table, **LOANS, within="purpose")
    assert pd.notna(result.groups.loc["female", "odds_ratio"])
    shared = result.shareable()
    assert shared.groups.filter(regex="adjusted$|odds").isna().all(axis=None)
    assert shared.further.strata.empty


def test_a_subgroup_that_was_not_confirmed_is_not_named(many):
    result = fairnb.audit(many, **LOANS, search="purpose")
    assert result.further.subgroup["where"].startswith("purpose = ")
    assert result.shareable().further.subgroup == {"confirmed": False}


@pytest.mark.parametrize("copies", [1, 6])
@pytest.mark.parametrize("n", [40, 90, 400])
def test_no_band_of_scores_holds_a_few_people(applicants, n, copies):
    table = applicants.head(n)
    result = fairnb.audit(
        pd.concat([table] * copies), **LOANS, score="score", person="id"
    )
    found = result.shareable().further.scores
    assert (found.calibration["n"] >= 5 * copies).all()
    edges = sorted({-1, *found.cutoffs["cutoff"], found.audited_cutoff, 2})
    bands = pd.cut(table["score"], edges, right=False)
    assert len(edges) > 2
    sizes = pd.crosstab(bands, table["sex"])
    # The audited cutoff says no more than the approvals, which are shown.
    approvals = pd.crosstab(table["approved"], table["sex"])
    for sex, own in sizes.items():
        assert set(own[own.between(1, 4)]) <= set(approvals[sex])


@pytest.mark.parametrize("group", [["g"], ["g", "h"]])
def test_the_median_does_not_give_the_few_away(group):
    table = pd.DataFrame({"g": ["A", "B"] * 50 + ["C"] * 3, "h": "x"})
    table.loc[:9, "h"] = None
    low, high = (
        fairnb.audit(
            table.assign(s=[*range(100), own, own, own]),
            group=group,
            score="s",
            favorable_when=">median",
            drop_missing=True,
        )
        for own in (0, 100)
    )
    assert low.approved == "s > 48, the median"
    assert low.shareable().approved.startswith("s > 49.5, the median of all")
    assert low.to_html() == high.to_html()


def test_one_persons_spellings_are_not_quoted():
    table = pd.DataFrame({"g": ["A", "B"] * 30, "d": [0, 1, 1] * 20})
    table["site"] = ["Tromso", "TROMSO"] * 5 + ["Oslo"] * 50
    table["p"] = [0] * 10 + list(range(1, 51))
    table.loc[:9, "g"] = "A"
    found = fairnb.audit(
        table, group="g", decision="d", within="site", person="p"
    )
    assert "tromso" not in found.to_html().lower()

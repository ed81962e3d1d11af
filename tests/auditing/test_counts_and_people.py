"""Tables in which a row is not one person."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import fairnb
from fairnb.auditing import comparisons
from fairnb.auditing.repeats import Repeats
from fairnb.datasets import read_bundled
from fairnb.metrics.counts import count

LOANS = {"group": "sex", "outcome": "repaid", "favorable": "yes"}
DECIDED = LOANS | {"decision": "approved"}
SAVERS = {
    "csv": lambda table, path: table.to_csv(path),
    "xlsx": lambda table, path: table.to_excel(path, startrow=2),
    "parquet": lambda table, path: table.to_parquet(path),
}


def tabulate(rows, columns, name="n"):
    return rows.groupby(columns, dropna=False).size().reset_index(name=name)


@pytest.mark.parametrize(
    "options",
    [
        {"decision": "approved"},
        {"decision": "approved", "score": "score"},
        {"score": "score", "favorable_when": ">0.6", "person": "id"},
        {"features": ["score", "purpose"]},
    ],
)
@pytest.mark.usefixtures("few_resamples")
def test_counts_give_the_report_of_the_rows(applicants, options):
    rows = applicants.head(2000).assign(
        score=applicants["score"].round(2),
        id=applicants["id"] % 700,
        sex=applicants["sex"].mask(applicants.index < 12, "other"),
        repaid=applicants["repaid"].mask(applicants.index % 50 == 0),
    )
    kept = ["sex", "repaid", "approved", "score", "purpose"]
    rows = rows[kept + ["id"] * ("person" in options)]
    table = tabulate(rows, list(rows))
    nobody = table.head(1).assign(sex="unheard of", n=0)
    options = LOANS | options | {"drop_missing": True}
    counted = fairnb.audit(pd.concat([table, nobody]), **options, count="n")
    assert counted.to_json() == fairnb.audit(rows, **options).to_json()


@pytest.mark.parametrize("bad", [-1, 2.5, None])
def test_a_bad_count_is_refused_even_if_rows_may_be_dropped(table_t, bad):
    table = table_t.assign(k=[bad] + [3] * 9)
    with pytest.raises(ValueError, match="The count 'k'"):
        fairnb.audit(
            table, group="g", decision="d", count="k", drop_missing=True
        )


@pytest.mark.parametrize("ending", SAVERS)
def test_a_file_of_counts_or_of_copies_is_refused(
    applicants, tmp_path, ending
):
    path = tmp_path / f"table.{ending}"
    table = tabulate(applicants, ["sex", "purpose", "approved", "repaid"], "k")
    SAVERS[ending](table.assign(share=table["k"] / 6000), path)
    with pytest.raises(ValueError, match="--count 'k'"):
        fairnb.audit(path, **DECIDED)
    copies = pd.concat([applicants.head(60)] * 2, ignore_index=True)
    SAVERS[ending](copies, path)
    with pytest.raises(ValueError, match="--person 'id'"):
        fairnb.audit(path, **DECIDED)
    assert (
        fairnb.audit(path, **DECIDED, person="id").groups["people"].sum() == 60
    )


@pytest.mark.parametrize(
    "columns",
    [["sex", "approved"], ["sex", "approved", "repaid", "purpose", "score"]],
)
def test_counts_are_refused_however_few_or_sparse(applicants, columns):
    table = tabulate(applicants.round(1), columns, "Freq")
    with pytest.raises(ValueError, match="--count 'Freq'"):
        fairnb.audit(table, group="sex", decision="approved", favorable="yes")


@pytest.mark.parametrize("n", [20, 100, 6000])
def test_ordinary_columns_are_not_taken_for_counts_or_people(applicants, n):
    rng = np.random.default_rng(n)
    table = applicants.head(n).assign(
        count=rng.poisson(3, n),
        branch_id=rng.integers(0, 1 + n // 5, n),
        sex_id=(applicants["sex"] == "male").astype(int),
        tags=[["a"]] * n,
    )
    assert fairnb.audit(table, **DECIDED).rows == n


@pytest.mark.parametrize("rows", [30, None])
def test_nor_are_those_of_a_bundled_table(rows):
    table = read_bundled("compas")[:rows]
    options = {"score": "decile_score", "favorable_when": "<5"}
    assert fairnb.audit(table, group="sex", **options).rows == len(table)


def test_copies_of_each_row_change_no_interval_or_verdict(applicants):
    people = applicants.head(900)
    once = fairnb.audit(people, **DECIDED, score="score")
    thrice = fairnb.audit(
        pd.concat([people] * 3), **DECIDED, score="score", person="id"
    )
    same = once.groups.filter(regex="^(?!n$|.*_of$)")
    pd.testing.assert_frame_equal(thrice.groups[same.columns], same)
    same = once.remedies.overall.drop(columns="extra_approvals")
    pd.testing.assert_frame_equal(thrice.remedies.overall[same.columns], same)


def repeated(rng, people, spread):
    """Two groups that do not differ, with one to eight rows to a person."""
    person = np.arange(2 * people).repeat(rng.integers(1, 9, 2 * people))
    chance = expit(spread * rng.normal(size=2 * people))[person]
    label, approved = rng.random((2, len(person))) < chance
    return person, person % 2, label, approved


def test_inflation_agrees_with_resampling_people():
    rng = np.random.default_rng(0)
    person, group, label, approved = repeated(rng, 1000, 2)
    found = Repeats.of(person, group, label, approved, 2, None)
    own = (group == 0) & label
    hits, rows = (
        np.bincount(person[own] // 2, w) for w in (approved[own], None)
    )
    drawn = rng.integers(0, len(rows), (4000, len(rows)))
    variance = (hits[drawn].sum(axis=1) / rows[drawn].sum(axis=1)).var()
    rate = approved[own].mean()
    expected = variance / (rate * (1 - rate) / own.sum())
    assert found.inflation["tpr"][0] == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(("people", "spread"), [(8, 3), (60, 3), (60, 0)])
def test_repeated_people_raise_no_false_alarms(monkeypatch, people, spread):
    monkeypatch.setattr(comparisons, "RESAMPLES", 200)
    rng, alarms, covered = np.random.default_rng(0), 0, 0
    for _ in range(150):
        person, *cells = repeated(rng, people, spread)
        repeats = Repeats.of(person, *cells, 2, None)
        found = comparisons.compare(
            count(*cells, 2), 0, has_outcome=True, repeats=repeats
        ).loc[1]
        alarms += (found.filter(like="_verdict") == comparisons.CLEAR).any()
        covered += found["spd_low"] <= 0 <= found["spd_high"]
    # At a true 5%, more than 14 in 150 has a chance under 1%.
    assert alarms <= 14
    assert covered >= 150 - 14

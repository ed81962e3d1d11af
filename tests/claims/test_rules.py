import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup
from sklearn.metrics import f1_score

from fairnb import claims
from fairnb.claims import scorecard
from fairnb.claims.papers import printed, read_paper

ROOT = Path(__file__).parents[2]
ID, PUBLISHED = "p1.t4.compas.acc", 0.675
UNIT_SPREAD = np.array([-1, 1] * 5) / np.std([-1, 1] * 5, ddof=1)


def seeds(off_by, sd=0.0):
    return PUBLISHED + off_by + sd * UNIT_SPREAD


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        (seeds(0.0049), "reproduced"),
        (seeds(-0.0051), "differs"),
        (seeds(0.0199, sd=0.01), "reproduced"),
        (seeds(0.0201, sd=0.01), "differs"),
        (PUBLISHED, "reproduced"),
        (seeds(0)[:9], "not checked"),
    ],
)
def test_a_published_number(compas, values, verdict):
    assert claims.number(ID, "", values, data=compas).verdict == verdict


def test_a_variant_explains_only_what_failed(compas):
    def judge(ours, **variants):
        return claims.number(ID, "", ours, data=compas, variants=variants)

    explained = judge(seeds(0.1), far=seeds(0.2), near=seeds(0))
    assert explained.verdict == "explained"
    assert explained.reproduced == pytest.approx(0.775)
    assert "near: 0.675" in explained.note
    assert judge(seeds(0.1), far=seeds(0.2)).verdict == "differs"
    assert judge(seeds(0), near=seeds(0)).verdict == "reproduced"


def test_an_undefined_value_or_unknown_id_is_an_error(compas):
    with pytest.raises(ValueError, match="defined number"):
        claims.number(ID, "", seeds(np.nan), data=compas)
    with pytest.raises(ValueError, match="no number"):
        claims.number("p1.t99", "", 0.5, data=compas)


def finding(values, data, statement="It rises"):
    return claims.finding(
        "id",
        statement,
        where="",
        measure="It",
        values=values,
        must_be=claims.above(0),
        data=data,
    )


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ([1] * 9 + [-1], "reproduced"),
        ([100] * 8 + [-1] * 2, "differs"),
        ([1, 1, -1], "differs"),
        (0, "differs"),
    ],
)
def test_a_finding_needs_nine_seeds_in_ten(compas, values, verdict):
    assert finding(values, compas).verdict == verdict


def test_on_average_the_whole_interval_must_meet_the_bound(compas):
    def verdict(mean):
        return claims.finding(
            "id",
            "",
            where="",
            measure="",
            values=mean + UNIT_SPREAD,
            must_be=claims.above(0),
            on_average=True,
            data=compas,
        ).verdict

    assert (verdict(0.63), verdict(0.61)) == ("reproduced", "differs")


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        (np.linspace(0, 200, 201), "reproduced"),
        (np.linspace(0, 190, 201), "differs"),
        (np.linspace(0, 200, 199), "not checked"),
        ([186] * 30 + [np.nan] * 170, "cannot tell"),
    ],
)
def test_one_published_run(compas, values, verdict):
    assert (
        claims.one_run("p2.agree", "", values, data=compas).verdict == verdict
    )


@pytest.mark.parametrize(
    ("hits", "the_rest", "verdict"),
    [
        (101, (-1, 0.5), "reproduced"),
        (100, (9, 0.001), "differs"),
        (101, (np.nan, np.nan), "reproduced"),
        (100, (np.nan, np.nan), "cannot tell"),
    ],
)
def test_a_significance_test_must_recur_in_most_runs(
    compas, hits, the_rest, verdict
):
    runs = pd.DataFrame(
        [(-5, 0.01)] * hits + [the_rest] * (200 - hits), columns=["t", "p"]
    )
    claim = claims.significance(
        "p2.index.t", "", runs, show="t", sign=-1, data=compas
    )
    assert claim.verdict == verdict


def insignificant(testable):
    p = [0.5] * testable + [np.nan] * (200 - testable)
    return pd.DataFrame({"t": -1.0, "p": p})


@pytest.mark.parametrize(
    ("testable", "verdict", "fails"),
    [(101, "differs", "Also fails"), (100, "cannot tell", "Fails")],
)
def test_a_variant_that_could_not_pass_is_no_failure(
    compas, testable, verdict, fails
):
    variants = {f"v{n}": insignificant(n) for n in (0, 50, 100, 101)}
    claim = claims.significance(
        "p2.index.t",
        "",
        insignificant(testable),
        show="t",
        sign=-1,
        variants=variants,
        data=compas,
    )
    assert claim.verdict == verdict
    assert claim.note == (
        f"{fails} with v101. "
        "Too few runs could be tested with 3 of the 4 variants."
    )


@pytest.mark.parametrize(
    ("ours", "variant", "verdict"),
    [
        ((0.6, 0.6), (0, 0), "reproduced"),
        ((0.5, 0.51), (0, 0), "differs"),
        ((0.5, 0.5), (0, 1), "cannot tell"),
        ((0, 0), (0.6, 0.9), "explained"),
    ],
)
def test_a_share_of_runs_must_be_able_to_reach_its_bound(
    compas, ours, variant, verdict
):
    (claim,) = claims.findings(
        "p2.words.robust",
        {"band": claims.ShareOfRuns(*ours)},
        variants={"band": {"other": claims.ShareOfRuns(*variant)}},
        data=compas,
    )
    assert (claim.verdict, claim.reproduced) == (verdict, ours[0])


def test_a_match_shows_nothing_if_approving_everyone_matches_too(compas):
    row = {"acc": 0.655, "bacc": 0.9, "f1": 0.699, "spd": 0.043}
    everyone = f1_score(compas.y, np.ones(len(compas)))
    assert everyone == pytest.approx(row["f1"], abs=0.005)
    per_seed = pd.DataFrame([row] * 10)
    judged = claims.table_row("p1.t7.compas", "", per_seed, data=compas)
    assert [(c.verdict, c.shows_nothing) for c in judged] == [
        ("reproduced", False),
        ("differs", None),
        ("reproduced", True),
        ("reproduced", False),
    ]
    rows = [asdict(claim) | {"chapter": "One"} for claim in judged]
    parts = scorecard.fragments(rows, ROOT)
    assert parts["scorecard"].count("shows nothing") == 1
    assert "1 of the 3" in parts["tally"]


def test_claims_and_verdicts_stored_by_the_last_release_still_open(tmp_path):
    stored = """[{"id": "p2.index.p", "kind": "run", "statement": "Typical",
    "where": "Text", "data": "German Credit", "test": "Most runs.",
    "published": 0.012, "reproduced": 0.3, "sd": 0.2, "verdict": "differs",
    "note": "", "notebook": "a.ipynb", "chapter": "A", "url": "a.html"}]"""
    (row,) = json.loads(stored)
    assert claims.Claim(**dict(list(row.items())[:-3])).shows_nothing is None
    parts = scorecard.fragments([row], ROOT)
    assert "Typical" in parts["scorecard"] and "differs" in parts["tally"]
    assert not any("nothing" in part for part in parts.values())

    accepted = tmp_path / "law.json"
    accepted.write_text('{"p2.index.p": "differs", "p2.gone": "not checked"}')
    now = [row | {"verdict": "cannot tell"}]
    assert scorecard.changed_verdicts(now, accepted) == [
        "p2.gone: not checked -> absent",
        "p2.index.p: differs -> cannot tell",
    ]


def test_a_stand_in_settles_directions_but_not_numbers(compas):
    other = replace(compas, stand_in=True, title="Other edition")
    number = claims.number(ID, "", seeds(0), data=other)
    assert (number.verdict, number.reproduced) == ("not checked", None)
    direction = finding(1, other)
    assert direction.verdict == "reproduced"
    assert "Other edition" in direction.statement
    assert finding(None, other).verdict == "not checked"


def test_a_statement_stays_text(compas):
    shown = claims.report(finding(1, compas, "<script>x</script>"))
    assert "&lt;script&gt;x" in shown.data["text/html"]


@pytest.mark.parametrize("edition", ["law", "law-first-try"])
def test_every_published_number_has_a_verdict_or_a_reason(edition):
    accepted = ROOT / "book" / "verdicts" / f"{edition}.json"
    verdicts = json.loads(accepted.read_text())
    ids = [
        f"{path.stem}.{key}"
        for path in (ROOT / "book" / "papers").glob("*.toml")
        for numbers in read_paper(path.stem)["numbers"].values()
        for key in numbers
    ]
    assert len(ids) > 100
    unchecked = {id for id in ids if verdicts[id] == "not checked"}
    explained = {id for id in ids if "unchecked" in printed(id)}
    of_law = {id for id in ids if ".law" in id and id.startswith("p1.")}
    assert unchecked - explained == (set() if edition == "law" else of_law)


@pytest.mark.parametrize("prefix", ["p1", "p2"])
def test_every_stated_finding_has_a_verdict(prefix):
    verdicts = json.loads((ROOT / "book/verdicts/law.json").read_text())
    stated = {f"{prefix}.{key}" for key in read_paper(prefix)["findings"]}
    assert stated == {id for id in verdicts if f"{prefix}.words." in id}


def test_other_data_ends_a_chapter_with_a_sentence(compas):
    with pytest.raises(ValueError) as stopped:
        claims.papers_data("p1", [compas])
    (sentence,) = stopped.value._render_traceback_()
    assert "datasets = ['compas', 'law']" in sentence


def test_a_case_study_is_judged_from_its_file_and_tallied_apart(
    tmp_path, monkeypatch
):
    (tmp_path / "book/papers").mkdir(parents=True)
    (tmp_path / "book/papers/x.toml").write_text(
        'citation = "X"\ncase_study = true\n[numbers.Text]\n'
        'a = { value = 0.5, statement = "A" }\n'
        'b = { value = 2, statement = "B", unchecked = "No data." }'
    )
    monkeypatch.chdir(tmp_path)
    judged = claims.numbers("x", {"a": 0.4, "b": None}, data="Counts")
    assert [(c.statement, c.data, c.verdict, c.note) for c in judged] == [
        ("A", "Counts", "differs", ""),
        ("B", "Counts", "not checked", "No data."),
    ]
    main = claims.number(ID, "", PUBLISHED, data="COMPAS")
    shown = claims.report(judged, main, folded=True)
    counts = Markup(shown.data["text/html"]).striptags()
    assert counts.startswith("1 reproduced 1 differs 1 not checked Every")
    rows = [row | {"chapter": "One"} for row in shown.message["claims"]]
    parts = scorecard.fragments(rows, tmp_path)
    assert "differs" not in parts["tally"] and "| X |" in parts["case-studies"]
    assert parts["scorecard"].index("## L") < parts["scorecard"].index("## X")

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import fairnb
from fairnb.auditing import remedies
from fairnb.auditing.repeats import Repeats
from fairnb.auditing.rules import Queues, decide
from fairnb.metrics import counts

OPTIONS = {
    "group": "sex",
    "outcome": "repaid",
    "favorable": "yes",
    "score": "score",
    "favorable_when": ">=0.7",
}
AIMS = {
    "Equal approval": ["selection_rate"],
    "Equal opportunity": ["tpr"],
    "Equalized odds": ["tpr", "fpr"],
    "Leveling up": ["selection_rate"],
}


@pytest.fixture(scope="module")
def compared(applicants):
    return fairnb.audit(applicants, **OPTIONS).remedies


def test_gains_and_losses_add_up_to_the_change_in_approvals(compared):
    groups = compared.groups
    approved = groups["selection_rate"] * groups["n"]
    change = approved - approved["As audited"].reindex(groups.index, level=1)
    np.testing.assert_allclose(change, groups["gain"] - groups["lose"], atol=2)
    assert groups.loc["As audited", "n"].sum() == 6000


@pytest.mark.parametrize("seed", range(40))
def test_any_scores_meet_the_bound_with_todays_approvals(seed):
    """Even tied, capped, useless or backward ones, in tiny groups."""
    rng = np.random.default_rng(seed)
    shape = (20, rng.integers(2, 6), 2 * rng.integers(1, 30), 2)
    steps = rng.poisson(rng.exponential(size=shape) ** 3).astype(float)
    steps[:, :, 0, 1] += 1
    steps[:, :, -1, 0] += 1
    queues, bound = Queues(steps), rng.choice([0, 0.02, 0.1, 0.4])
    for name, chance in decide(queues, bound):
        decided = np.stack([1 - chance, chance], axis=-1)
        assert decided.min() > -1e-9
        table = np.einsum("rgsl,rgsd->rgld", steps, decided)
        rates = counts.group_rates(table)
        for rate in AIMS.get(name, []):
            assert np.ptp(rates[rate], axis=1).max() < bound + 1e-6
        if name != "Leveling up":
            extra = queues.extra(rates["selection_rate"])
            np.testing.assert_allclose(extra, 0, atol=1e-6)


def test_equal_approval_agrees_with_swapping_one_person_at_a_time(
    applicants, compared
):
    queue = applicants.sort_values("score", ascending=False)
    women, men = (own for _, own in queue.groupby("sex"))
    w, m = ((own["score"] >= 0.7).sum() for own in (women, men))
    swaps = next(
        k
        for k in range(m)
        if (m - k) / len(men) - (w + k) / len(women) <= 0.05
    )
    gained, lost = women.iloc[w : w + swaps], men.iloc[m - swaps : m]
    repaid = [(own["repaid"] == "yes").sum() for own in (gained, lost)]
    moved = compared.groups.loc["Equal approval", ["gain", "lose"]]
    np.testing.assert_allclose(moved, np.eye(2) * swaps, atol=1)
    # The people inside the band at a cutoff count by their average.
    assert compared.overall.loc["Equal approval", "change"] == pytest.approx(
        2 * (repaid[0] - repaid[1]) / 6000, abs=0.001
    )


def test_leveling_up_alone_approves_more_and_takes_nothing_away(compared):
    moved, extra = compared.groups, compared.overall["extra_approvals"]
    assert moved.loc["Leveling up", "lose"].sum() == 0
    assert moved.loc[("Leveling up", "male"), "gain"] == 0
    assert extra.index[extra != 0].tolist() == ["Leveling up"]


def test_decisions_that_meet_the_bound_are_left_alone(applicants):
    found = fairnb.audit(applicants, **OPTIONS | {"group": "purpose"}).remedies
    assert found.overall["left_alone"].tolist() == [False] + [True] * 4
    assert not found.overall["change"].any()
    assert not found.groups[["gain", "lose"]].any(axis=None)


def test_a_cap_that_many_share_is_split_by_lot(applicants, compared):
    capped = applicants.assign(score=applicants["score"].clip(upper=0.7))
    overall = fairnb.audit(capped, **OPTIONS).remedies.overall
    assert overall.loc["Equal approval", "by_lot"]
    assert overall.loc["Equal approval", "selection_rate"] == pytest.approx(
        0.05
    )
    assert not compared.overall.loc["Equal approval", "by_lot"]


def test_the_direction_of_the_score_makes_no_difference(applicants, compared):
    risk = applicants.assign(score=-applicants["score"])
    by_rule = OPTIONS | {"favorable_when": "<=-0.7"}
    by_column = OPTIONS | {"favorable_when": None, "decision": "approved"}
    for options in (by_rule, by_column):
        other = fairnb.audit(risk, **options).remedies
        pd.testing.assert_frame_equal(other.groups, compared.groups)


@pytest.mark.parametrize(
    "options",
    [
        {"score": "coarse", "favorable_when": ">=0.7"},
        {"score": "coarse", "decision": "approved"},
        {"score": "coarse", "decision": "approved", "features": "purpose"},
        {"features": ["income", "purpose"]},
        {"features": ["coarse", "purpose"]},
        {"features": ["coarse", "purpose"], "person": "id"},
    ],
)
@pytest.mark.usefixtures("few_resamples")
def test_any_order_of_rows_gives_one_report(applicants, options):
    table = applicants.head(1500)
    table = table.assign(coarse=table["score"].round(1), id=table["id"] // 2)
    first, second = (
        fairnb.audit(
            rows, group="sex", outcome="repaid", favorable="yes", **options
        )
        for rows in (table, table.sample(frac=1, random_state=0))
    )
    assert first.remedies
    assert first.to_json() == second.to_json()


def test_small_groups_are_left_out_and_change_nothing(applicants, compared):
    others = applicants.head(40).assign(sex="other", score=0.75)
    found = fairnb.audit(pd.concat([others, applicants]), **OPTIONS).remedies
    assert found.left_out == ["other"]
    assert found.overall.equals(compared.overall)
    few = fairnb.audit(applicants.head(150), **OPTIONS)
    assert few.remedies is None
    assert "two groups of at least 100" in few.notes[0]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"score": "risk", "favorable_when": "<4"},
        {"score": "noisy", "favorable_when": None, "decision": "approved"},
    ],
)
def test_applying_the_cutoffs_gives_each_remedys_rates(applicants, options):
    noise = np.random.default_rng(0).normal(0, 0.1, len(applicants))
    table = applicants.assign(
        risk=(10 - 10 * applicants["score"]).round(),
        noisy=applicants["score"] + noise,
    )
    options = OPTIONS | options
    found = fairnb.audit(table, **options).remedies
    score, now = table[options["score"]], table["approved"] == "yes"
    among = {"those now approved": now, "those now refused": ~now}
    for (remedy, sex), rules in found.cutoffs.groupby(level=[0, 1]):
        chance = pd.Series(np.nan, table.index)
        for rule in rules.itertuples():
            fails = score.lt if rule.sign == ">=" else score.gt
            meets = ~fails(rule.cutoff) & among.get(rule.among, True)
            chance[meets & chance.isna()] = rule.chance
        own = chance[table["sex"] == sex]
        rates = [own.mean(skipna=False), own[table["repaid"] == "yes"].mean()]
        expected = found.groups.loc[(remedy, sex), ["selection_rate", "tpr"]]
        assert rates == pytest.approx(expected.tolist(), abs=0.001)
    blind = found.overall.index[~found.overall["needs_group"]]
    assert set(blind) <= {"As audited", "One cutoff for all"}


def test_the_blind_rule_narrows_the_gap_through_a_proxy(applicants):
    noise = np.random.default_rng(0).normal(0, 0.5, len(applicants))
    table = applicants.assign(hint=noise + applicants["sex"].eq("male"))
    table = table.head(2000)
    found = fairnb.audit(table, **OPTIONS, features=["hint"]).remedies
    before, blind = found.overall.loc[["As audited", "Blind rule"]].iloc
    assert before["selection_rate"] > 0.15
    assert blind["selection_rate"] < 0.05 + blind["selection_rate_margin"]
    assert not blind["needs_group"]
    assert blind["acc"] - before["acc"] == pytest.approx(blind["change"])
    assert blind["change_low"] < blind["change"] < blind["change_high"]


def test_the_blind_rule_is_not_credited_with_approving_more():
    rng = np.random.default_rng(0)
    b = rng.random(1500) < 0.4
    score = rng.normal(-0.6 * b)
    repaid = 1 * (rng.random(1500) < expit(1.5 * score + 1))
    table = pd.DataFrame({"b": b, "score": score, "repaid": repaid})
    blind = fairnb.audit(
        table.assign(hint=rng.normal(1.5 * b)),
        group="b",
        outcome="repaid",
        score="score",
        favorable_when=">0.5",
        features="hint",
    ).remedies.overall.loc["Blind rule"]
    assert blind["extra_approvals"] == 0
    assert blind["change_low"] < 0
    assert blind["selection_rate"] < 0.05 + blind["selection_rate_margin"]


def test_the_blind_rule_is_judged_on_other_people(applicants):
    # Fitted to these rows, so many columns of noise would predict them well.
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(400, 80))).add_prefix("x")
    table = noise.join(applicants).assign(
        repaid=rng.choice(["yes", "no"], 400)
    )
    found = fairnb.audit(table, **OPTIONS, features=list(noise)).remedies
    assert not found.overall.loc["Blind rule", "left_alone"]
    assert found.overall.loc["Blind rule", "acc"] < 0.5 + 3 * 0.025


def test_an_audit_goes_on_where_no_blind_rule_can_be_had(applicants):
    options = OPTIONS | {"group": ["sex", "purpose"], "features": "income"}
    result = fairnb.audit(applicants, **options)
    assert "Blind rule" not in result.remedies.overall.index
    assert "No blind rule is tried" in repr(result)


def population(shift):
    """Group × score × label: six scores, which tell less in the second."""
    score = np.linspace(-2, 2, 6)
    density = np.exp(-((score - [[0], [shift]]) ** 2) / 2)
    chance = expit([[1.5], [0.8]] * score + 0.8)
    cells = np.stack([density * (1 - chance), density * chance], axis=-1)
    return cells / cells.sum()


def compare(cells):
    group, score, label = np.indices(cells.shape).reshape(3, -1)
    rows = remedies.Scored(
        1.0 * score, label > 0, score > 2, group, cells.ravel()
    )
    table = counts.count(group, rows.label, rows.approved, 2, rows.people)
    return remedies.compare_remedies(
        rows, Repeats.none(table), ["a", "b"], 0.05
    ).overall.drop("As audited")


@pytest.mark.parametrize("shift", [0, -0.8])
def test_intervals_cover_the_effect_in_the_population(monkeypatch, shift):
    monkeypatch.setattr(remedies, "RESAMPLES", 60)
    cells, rng = population(shift), np.random.default_rng(0)
    truth, covered = compare((1e9 * cells).round())["change"], []
    for drawn in rng.multinomial(1500, cells.ravel(), 40):
        found = compare(drawn.reshape(cells.shape).astype(float))
        covered.append(
            truth.between(found["change_low"], found["change_high"])
        )
    # At a true 95%, more than six misses in 40 has a chance of 0.3%.
    assert np.sum(covered, axis=0).min() >= 34

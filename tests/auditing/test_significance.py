import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from fairnb.auditing import comparisons
from fairnb.auditing.comparisons import CLEAR, GAPS, compare
from fairnb.auditing.significance import fisher, holm
from fairnb.datasets import read_bundled
from fairnb.metrics.counts import count, group_rates


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 300), min_size=4, max_size=4))
@example([2_000_000, 3_000_000, 2_002_000, 2_998_000])
@example([4000, 0, 0, 5000])
@example([3, 9_000_000, 9, 8_000_000])
@example([0, 7, 0, 9])
def test_fisher_doubles_scipys_smaller_tail(cells):
    a, b, c, d = cells
    p = fisher(*np.array([a, a + b, c, c + d], float))
    tails = [
        fisher_exact([[a, b], [c, d]], alternative=side).pvalue
        for side in ("less", "greater")
    ]
    expected = min(1, 2 * min(tails)) if a + b and c + d else np.nan
    np.testing.assert_allclose(p, expected, rtol=1e-6, atol=1e-12)


def test_holm_by_hand():
    p = np.array([[0.01, 0.04, np.nan], [0.03, 0.005, 0.6]])
    expected = [[0.04, 0.09, np.nan], [0.09, 0.025, 0.6]]
    np.testing.assert_allclose(holm(p), expected)


@pytest.mark.parametrize("by", [["sex"], ["race", "sex"]])
def test_shuffled_groups_are_rarely_called_clear(monkeypatch, by):
    # The intervals play no part in the tests, and take most of the time.
    monkeypatch.setattr(comparisons, "_gap_ends", lambda *_: {})
    compas = read_bundled("compas")
    codes = compas.groupby(by).ngroup().to_numpy()
    label = compas["two_year_recid"].to_numpy() == 0
    approved = compas["decile_score"].to_numpy() < 5

    def any_clear(group):
        table = count(group, label, approved, codes.max() + 1)
        found = compare(table, np.bincount(codes).argmax(), has_outcome=True)
        return (found.filter(like="_verdict") == CLEAR).any(axis=None)

    rng = np.random.default_rng(0)
    alarms = sum(any_clear(rng.permutation(codes)) for _ in range(400))
    assert any_clear(codes)
    # At a true 5%, 400 shuffles pass 30 alarms about one time in a hundred.
    assert alarms <= 30


@pytest.mark.parametrize("size", [5, 10, 30, 100, 1000, 5000])
def test_intervals_cover_the_truth(monkeypatch, size):
    monkeypatch.setattr(comparisons, "RESAMPLES", 400)
    # The tests play no part in the intervals, and take most of the time.
    monkeypatch.setattr(comparisons, "_tests", lambda *_: {})
    rng = np.random.default_rng(size)
    covered = {name: [] for name in [*GAPS, *GAPS.values()]}
    for _ in range(100):
        base, tpr, fpr = rng.random((3, 11))
        cells = np.array(
            [
                [(1 - base) * (1 - fpr), (1 - base) * fpr],
                [base * (1 - tpr), base * tpr],
            ]
        ).transpose(2, 0, 1)
        table = rng.multinomial(size, cells.reshape(11, 4)).reshape(11, 2, 2)
        found = compare(table.astype(float), 0, has_outcome=True)
        truth = group_rates(cells)
        for rate, gap in GAPS.items():
            truth[gap] = truth[rate] - truth[rate][0]
        for name, hits in covered.items():
            low, high = (
                found[f"{name}_{end}"].to_numpy() for end in ("low", "high")
            )
            inside = (low <= truth[name]) & (truth[name] <= high)
            hits.extend(inside[1:][~np.isnan(low[1:])])
    shares = {name: np.mean(hits) for name, hits in covered.items()}
    assert min(shares.values()) >= 0.93, shares

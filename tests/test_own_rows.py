import numpy as np

from fairnb import own_rows
from fairnb.datasets import load_all, read_bundled


def test_students_rates_differ_more_than_even_samples_would(monkeypatch):
    whole = read_bundled("compas").assign(row=lambda table: table.index)
    shares, rates = [], []
    for student in range(20):
        monkeypatch.setenv(own_rows.STUDENT, str(student))
        part = own_rows.of("compas", whole)
        assert part.equals(whole.loc[part.row].reset_index(drop=True))
        shares.append(len(part) / len(whole))
        rates.append(part.two_year_recid.mean())
    assert part.equals(own_rows.of("compas", whole))
    assert np.allclose(shares, 0.5, atol=0.05)
    assert np.std(rates) > 3 * np.sqrt(0.25 / len(whole))


def test_a_problem_set_has_whole_tables_and_the_bundled_law(monkeypatch):
    whole = read_bundled("transrisk")
    monkeypatch.setenv(own_rows.STUDENT, "ann")
    monkeypatch.setenv(own_rows.BUNDLED_ONLY, "1")
    assert read_bundled("transrisk").equals(whole)
    (law,) = load_all(["law"])
    assert law.stand_in and len(law) < 12_000

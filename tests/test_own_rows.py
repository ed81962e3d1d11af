from fairnb import exercises, own_rows
from fairnb.datasets import load_all, read_bundled


def test_a_students_rows_are_about_half_and_always_the_same(monkeypatch):
    whole = read_bundled("compas").assign(row=lambda table: table.index)
    monkeypatch.setenv(own_rows.STUDENT, "ann")
    part = own_rows.of("compas", whole)
    assert part.equals(whole.loc[part.row].reset_index(drop=True))
    assert part.equals(own_rows.of("compas", whole))
    assert 0.45 < len(part) / len(whole) < 0.55


def test_a_copied_number_seldom_passes(monkeypatch):
    def wrongly_at_8(table):
        races = table.race.isin(["African-American", "Caucasian"])
        clear = table[races & (table.two_year_recid == 0)]
        return (clear.decile_score >= 8).groupby(clear.race).mean()

    def passes(answer, target):
        with exercises.Check() as check:
            check.close(answer, target, "")
        return check.outcome == "right"

    monkeypatch.setattr(exercises, "display", lambda shown: None)
    whole, own = read_bundled("compas"), []
    for student in range(1, 301):
        monkeypatch.setenv(own_rows.STUDENT, f"s{student:02}")
        own.append(wrongly_at_8(own_rows.of("compas", whole)))
    sources = {
        "the site": [wrongly_at_8(whole)] * len(own),
        "a classmate": [own[-1], *own[:-1]],
    }
    for source, answers in sources.items():
        for decimals in (3, 2):
            copied = [answer.round(decimals) for answer in answers]
            passed = sum(map(passes, copied, own))
            print(f"From {source}, {decimals} decimals: {passed} pass")
            # Of even samples, a quarter would pass.
            assert passed < len(own) / 10


def test_a_problem_set_has_whole_tables_and_the_bundled_law(monkeypatch):
    whole = read_bundled("transrisk")
    monkeypatch.setenv(own_rows.STUDENT, "ann")
    monkeypatch.setenv(own_rows.BUNDLED_ONLY, "1")
    assert read_bundled("transrisk").equals(whole)
    (law,) = load_all(["law"])
    assert law.stand_in and len(law) < 12_000

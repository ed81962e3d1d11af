import threading
import time
from dataclasses import replace

import pytest

from fairnb.builder import cache as cache_module
from fairnb.builder import dependencies, pairing
from fairnb.builder.cache import Cache
from fairnb.builder.execute import execute
from fairnb.builder.job import Job
from fairnb.shipped import PACKAGE


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "runs")


def run(book, cache, code):
    script = book.chapter("one", code)
    job = Job(script, pairing.read(script), script.parent, {"FAIRNB_DATA": ""})
    result = execute(job, lambda: None, threading.Event())
    cache.store(job, result)
    return job, result


def test_only_the_libraries_and_modules_it_imported_count(
    book, cache, monkeypatch
):
    job, result = run(book, cache, "import fairnb.lab, tabulate")
    assert str(PACKAGE / "lab.py") in result.files
    assert str(PACKAGE / "plots.py") not in result.files
    real = cache_module.library_version
    for upgraded, still_fresh in [("fairlearn", True), ("tabulate", False)]:
        monkeypatch.setattr(
            cache_module,
            "library_version",
            lambda name, new=upgraded: "99" if name == new else real(name),
        )
        assert bool(cache.fresh(job)) is still_fresh


@pytest.mark.parametrize(
    ("name", "still_fresh"), [("german", True), ("law", False)]
)
def test_the_edition_counts_only_if_law_was_loaded(
    book, cache, name, still_fresh
):
    code = f"from fairnb.datasets import load_all; load_all([{name!r}])"
    job, result = run(book, cache, code)
    assert cache.fresh(job)
    assert any(path.endswith(".csv.gz") for path in result.files)
    other = replace(job, environment={"FAIRNB_DATA": "elsewhere"})
    assert bool(cache.fresh(other)) is still_fresh


def test_a_described_table_counts(book, cache, loan_table, write_loans):
    path = write_loans(loan_table)
    job, _ = run(book, cache, f"import fairnb; fairnb.load({str(path)!r})")
    assert cache.fresh(job)
    write_loans(loan_table[:500])
    assert cache.fresh(job) is None


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("read('2020.csv')", ["2020.csv"]),
        ("read(f'{year}.csv')", ["2020.csv", "2021.csv"]),
        ("read(Path('data') / name)", ["a.txt"]),
        ("read(f'data/{name}.txt')", ["a.txt"]),
        ("%time read('../here/data/a.txt')", ["a.txt"]),
        ("say('Done.' + '' + '.' + '/' + '\\0' + 'x.ipynb')", []),
    ],
)
def test_the_files_that_code_may_name(tmp_path, monkeypatch, code, names):
    (tmp_path / "here" / "data").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "here")
    for name in ["2020.csv", "2021.csv", "data/a.txt", "one.ipynb"]:
        (tmp_path / "here" / name).touch()
    found = {path.name for path in dependencies.named_files(code)}
    assert sorted(found) == names


def test_a_file_saved_during_the_run_makes_it_stale(book, cache):
    data = book.write("notebooks/data.txt", "old")
    job, result = run(book, cache, "open('data.txt').read()")
    time.sleep(0.01)
    data.write_text("new")
    cache.store(job, result)
    assert cache.fresh(job) is None


def test_a_damaged_or_altered_record_is_only_stale(book, cache):
    job, _ = run(book, cache, "print(1000 + 1, 'people')")
    (path,) = cache.folder.iterdir()
    record = path.read_bytes()
    assert cache.fresh(job) and b"1001 people" in record
    for other in (record.replace(b"1001 p", b"2002 p"), record[:-9], b"[]"):
        path.write_bytes(other)
        assert cache.fresh(job) is None

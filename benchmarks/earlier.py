"""Today's commands against the same commands at an earlier commit."""

import io
import json
import re
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import inputs
from benchmarks.commands import build_twice, copy_of_book
from benchmarks.peers import ROOT
from benchmarks.results import OUTPUT, Bench, Record, compared
from benchmarks.timing import time_command

COMMIT = "4fd2a00"
HOME = OUTPUT / "earlier"
PEER = f"fairnb at {COMMIT}"
ROWS = 20_000
DESCRIPTION = """\
path = "loans.csv"
outcome = "repaid"
favorable = "yes"
group = "sex"
privileged = "male"
features = ["income", "debt", "age", "years", "purpose", "region"]
"""


def cold_build(name: str, bench: Bench) -> Iterator[Record]:
    """Each build fails unless it reaches the verdicts that it has recorded."""
    _, earlier = _commands()
    with copy_of_book(HOME) as book:
        build = [*earlier, "build", "--verdicts", "check", "--book", book]
        their = time_command(build, bench.clock, runs=1)
    our, _ = build_twice(bench.clock)
    yield compared(name, "The whole book", PEER, 2, our, their)


def report(name: str, bench: Bench) -> Iterator[Record]:
    times, rates = [], []
    with tempfile.TemporaryDirectory() as folder:
        audit = ["audit", _write_loans(folder), "--group", "sex"]
        audit += ["--outcome", "repaid", "--favorable", "yes"]
        audit += ["--score", "score", "--favorable-when", ">0.6"]
        page = ["--out", Path(folder, "report.html"), "--overwrite"]
        for fairnb in _commands():
            times.append(time_command([*fairnb, *audit, *page], bench.clock))
            printed = subprocess.check_output([*fairnb, *audit, "--json"])
            groups = json.loads(printed)["groups"]
            rates.append(sorted((g["tpr"], g["fpr"]) for g in groups))
    np.testing.assert_allclose(*rates, rtol=0, atol=1e-10)
    yield compared(name, f"`audit`'s page, {ROWS:,} rows", PEER, 3, *times)


def own_table(name: str, bench: Bench) -> Iterator[Record]:
    times, accuracies = [], []
    for fairnb, source in zip(_commands(), (ROOT, HOME), strict=True):
        with copy_of_book(source) as book:
            description = _write_loans(book.parent).with_suffix(".toml")
            description.write_text(DESCRIPTION)
            run = ["run", "baselines", "--data", description, "--book", book]
            times.append(time_command([*fairnb, *run], bench.clock, runs=1))
            (notebook,) = book.glob("_build/runs/*/baselines.ipynb")
            accuracies.append(_accuracies(notebook.read_text("utf-8")))
    # The two deal the rows into different folds.
    np.testing.assert_allclose(*accuracies, rtol=0, atol=0.005)
    work = f"`run baselines --data`, {ROWS:,} rows"
    yield compared(name, work, PEER, 4, *times)


@cache
def _commands() -> list[list[str | Path]]:
    """Today's, then the commit's, with the libraries that it had locked."""
    if not HOME.exists():
        packed = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(packed)) as sources:
            sources.extractall(HOME, filter="data")
    sync = ["sync", "--frozen", "--compile-bytecode", "-p", sys.executable]
    uv = [sys.executable, "-m", "uv", "--quiet", "--project", HOME]
    subprocess.run([*uv, *sync], check=True)
    # With -P, the folder that we are in cannot stand in for the package.
    pythons = [sys.executable, HOME / ".venv" / "bin" / "python"]
    return [[python, "-P", "-m", "fairnb"] for python in pythons]


def _write_loans(folder: str | Path) -> Path:
    file = Path(folder, "loans.csv")
    inputs.loans(ROWS).to_csv(file, index=False)
    return file


def _accuracies(notebook: str) -> list[float]:
    """The first number in each model's first row of a table."""
    return [
        float(re.findall(rf"{model} +(0\.\d+)", notebook)[0])
        for model in ("baseline", "forest", "boosted trees")
    ]

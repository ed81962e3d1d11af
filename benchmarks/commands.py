"""Starting up, and building the book."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from benchmarks.peers import ROOT
from benchmarks.results import Bench, Record, alone, compared
from benchmarks.timing import Timed, time_command

STARTS = {
    "python": ("Python alone", ["-c", ""]),
    "import": ("`import fairnb`", ["-c", "import fairnb"]),
    "evaluate": (
        "`from fairnb import evaluate`",
        ["-c", "from fairnb import evaluate"],
    ),
    "methods": (
        "`from fairnb.methods import Reweighing`",
        ["-c", "from fairnb.methods import Reweighing"],
    ),
    "help": ("`fairnb --help`", ["-m", "fairnb", "--help"]),
}


def start(name: str, bench: Bench) -> Iterator[Record]:
    for key, (work, arguments) in STARTS.items():
        timed = time_command([sys.executable, *arguments], bench.clock, runs=3)
        yield alone(f"{name}-{key}", work, timed)


def rebuild(name: str, bench: Bench) -> Iterator[Record]:
    cold, warm = build_twice(bench.clock)
    yield compared(name, "Nothing changed", "A cold build", 50, warm, cold)
    for stem, seconds in re.findall(r"(\w+) ran in (\d+) s", cold.answer):
        yield alone(f"{name}-{stem}", stem, Timed(None, float(seconds)))


@cache
def build_twice(clock: str) -> tuple[Timed, Timed]:
    """A cold build of the book, and the next."""
    with copy_of_book(ROOT) as book:
        build = [sys.executable, "-m", "fairnb", "build", "--book", book]
        build += ["--verdicts", "check"]
        cold = time_command(build, clock, runs=1)
        site = _contents(book / "_build" / "html")
        warm = time_command(build, clock)
        if re.search(r"Notebooks: [1-9]", warm.answer):
            raise AssertionError(f"The rebuild ran notebooks:\n{warm.answer}")
        if _contents(book / "_build" / "html") != site:
            raise AssertionError("The rebuild changed the site.")
    return cold, warm


@contextmanager
def copy_of_book(source: Path) -> Iterator[Path]:
    """So that the reader's own build is kept."""
    with tempfile.TemporaryDirectory() as folder:
        skipped = shutil.ignore_patterns("_build", ".*")
        yield shutil.copytree(source, Path(folder, "book"), ignore=skipped)


def _contents(folder: Path) -> dict[Path, bytes]:
    return {p: p.read_bytes() for p in folder.rglob("*") if p.is_file()}

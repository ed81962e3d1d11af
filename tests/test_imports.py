import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from fairnb.shipped import PACKAGE

EVERYTHING = """
import fairnb.datasets, fairnb.experiments, fairnb.methods
from fairnb import *
from fairnb.methods import *
"""
AUDIT = """
import fairnb, pandas
rows = pandas.DataFrame({"sex": [*"FM"] * 20, "hired": [1, 1, 0, 1] * 10})
fairnb.audit(rows[1:], group="sex", decision="hired")
"""
HELP = """
from fairnb.cli import main
main(["--help"], standalone_mode=False)
"""


@pytest.mark.parametrize(
    ("program", "absent"),
    [
        ("import fairnb", {"numpy", "pandas"}),
        (HELP, {"numpy", "pandas"}),
        ("from fairnb import evaluate", {"sklearn", "scipy"}),
        (AUDIT, {"sklearn", "scipy.stats"}),
        (EVERYTHING, set()),
    ],
    ids=["package", "help", "evaluate", "audit", "everything"],
)
def test_only_what_is_needed_is_loaded(program, absent):
    program += "\nimport sys; print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", program])
    loaded = set(printed.decode().splitlines()[-1].split())
    assert "fairnb" in loaded
    assert not loaded & {"aif360", "matplotlib", *absent}


# From the top. A module may import from its own line, and from those below.
LAYERS = [
    "__main__",
    "cli",
    "grading",
    "builder",
    "answers claims exercises findings lab playable plots prose",
    "__init__",
    "auditing",
    "experiments",
    "methods",
    "datasets files",
    "metrics",
    "consulted lazy own_rows shipped",
]
DEPTH = {name: i for i, line in enumerate(LAYERS) for name in line.split()}


def imported_by(path):
    """The parts of the package that it imports, even inside a function."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if hasattr(node, "module") else ""
            for alias in node.names:
                package, *parts = f"{start}{alias.name}".split(".")
                if package == "fairnb":
                    yield parts[0] if parts else "__init__"


def test_imports_run_down_the_layers():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {part}"
        for path in PACKAGE.rglob("*.py")
        for part in imported_by(path)
        if DEPTH.get(part, DEPTH["__init__"])
        < DEPTH[Path(path.relative_to(PACKAGE).parts[0]).stem]
    ]
    assert not upward


@pytest.mark.parametrize("part", ["", ".methods", ".experiments", ".prose"])
def test_every_lazy_name_can_be_found(part):
    package = import_module(f"fairnb{part}")
    assert package.__all__
    assert {*package.__all__} <= {*dir(package)}
    assert all(hasattr(package, name) for name in package.__all__)
    assert not hasattr(package, "misspelled")

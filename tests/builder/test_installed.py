"""The package as people install it, built from a checkout full of litter.

The wheel is unpacked on a path of its own, ahead of the checkout. Only the
libraries are this environment's, so nothing is downloaded.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib import import_module
from pathlib import Path

import pytest
import yaml
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from fairnb.builder import pairing, teaching
from fairnb.cli import main

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
LITTER = [
    "bar_pass_prediction.csv",
    "book/_generated/litter.md",
    "book/data/bar_pass_prediction.csv",
    "fairnb/__pycache__/litter.pyc",
    "fairnb/datasets/files/bar_pass_prediction.csv.gz",
    "litter.csv",
    "notebooks/.ipynb_checkpoints/litter.ipynb",
    "notebooks/_build/litter.ipynb",
    "notebooks/tradeoff/bar_pass_prediction.csv",
    "notebooks/your_data/litter-audit.html",
    "notebooks/your_data/litter.csv",
]
SHORT_CONTENTS = """
format: jb-book
root: book/manual/commands
chapters:
  - file: notebooks/foundations/first_audit
  - file: book/manual/api
"""


def build(builder, source, kind="standard"):
    made = builder(str(source)).build(
        directory=str(source.parent / kind), versions=[kind]
    )
    return next(made)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packing") / "checkout"
    unwanted = shutil.ignore_patterns(".git", ".venv", ".*_cache", "_build")
    shutil.copytree(ROOT, folder, ignore=unwanted)
    for name in LITTER:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("litter")
    return folder


@pytest.fixture(scope="module")
def wheel(checkout):
    with zipfile.ZipFile(build(WheelBuilder, checkout)) as archive:
        yield archive


@pytest.fixture
def fairnb(wheel, tmp_path):
    """Runs the wheel's command, and checks that it left the package alone."""
    packages = tmp_path / "site-packages"
    wheel.extractall(packages)
    environment = os.environ | {
        "PYTHONPATH": str(packages),
        "PYTHONIOENCODING": "cp1252",
        # As on a first run, with no cache of fonts.
        "MPLCONFIGDIR": str(tmp_path / "fonts"),
    }

    def files():
        found = packages.rglob("*")
        return {
            path: path.stat().st_mtime_ns
            for path in found
            if path.is_file() and path.suffix != ".pyc"
        }

    def run(command, folder, fails=False):
        folder.mkdir(exist_ok=True)
        before = files()
        done = subprocess.run(
            [sys.executable, "-m", "fairnb", *command.split()],
            cwd=folder,
            env=environment,
            capture_output=True,
            encoding="cp1252",
        )
        assert done.returncode == fails, done.stderr
        assert files() == before
        return done.stdout + done.stderr

    run.package = packages / "fairnb"
    return run


def strays(names):
    return [n for n in names if re.search("litter|bar_pass|__pycache__", n)]


def test_the_wheel_has_no_litter(wheel):
    assert not strays(wheel.namelist())


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="Needs a checkout")
def test_the_wheel_has_every_file_that_git_has(wheel):
    command = ["git", "ls-files", "fairnb", "book", "notebooks", "_*.yml"]
    tracked = subprocess.check_output(command, cwd=ROOT, text=True).split()
    packed = {name.removeprefix("fairnb/_book/") for name in wheel.namelist()}
    assert "_toc.yml" in tracked
    assert not {name for name in tracked if (ROOT / name).exists()} - packed


def test_the_sdist_has_no_litter_and_makes_the_same_wheel(
    checkout, wheel, tmp_path
):
    with tarfile.open(build(SdistBuilder, checkout)) as archive:
        assert not strays(archive.getnames())
        archive.extractall(tmp_path, filter="data")
    with zipfile.ZipFile(build(WheelBuilder, *tmp_path.iterdir())) as again:
        assert sorted(again.namelist()) == sorted(wheel.namelist())


def test_an_editable_install_holds_no_copy(checkout):
    with zipfile.ZipFile(build(WheelBuilder, checkout, "editable")) as archive:
        (link,) = (n for n in archive.namelist() if ".dist-info/" not in n)
        assert Path(archive.read(link).decode().strip()) == checkout


def test_audit_needs_no_book_and_no_unicode(fairnb, loan_table, tmp_path):
    table = loan_table.replace({"woman": "女"})
    table.assign(approved=(table["income"] > 0) * 1).to_csv(tmp_path / "l.csv")
    said = fairnb("audit l.csv --group sex --decision approved", tmp_path)
    assert "\\u5973" in said
    assert "女" in (tmp_path / "l-audit.html").read_text("utf-8")


def test_without_init_only_the_current_folder_is_written(fairnb, tmp_path):
    for command in ("build --verdicts accept", "sync --from py"):
        assert "fairnb init" in fairnb(command, tmp_path, fails=True)
    (fairnb.package / "_book/notebooks/saves.py").write_text(
        "# %% [markdown]\n# # Saves\n\n# %%\nopen('saved', 'w').close()\n"
    )
    pairing.sync(fairnb.package / "_book/notebooks/saves.py", ".py")
    fairnb("run saves", tmp_path / "work")
    assert (tmp_path / "work/saved").exists()
    assert (tmp_path / "work/_build/runs/saves/index.html").exists()
    fairnb("handouts first_audit", tmp_path / "work")
    assert list(tmp_path.glob("work/_build/handouts/**/*first_audit.ipynb"))


def test_init_then_build_makes_a_book_with_its_reference(fairnb, tmp_path):
    fairnb("init mine", tmp_path)
    mine = tmp_path / "mine"
    config = yaml.safe_load((mine / "_config.yml").read_bytes())
    config |= {"only_build_toc_files": True, "repository": {"url": ""}}
    (mine / "_config.yml").write_text(yaml.dump(config))
    (mine / "_toc.yml").write_text(SHORT_CONTENTS)
    assert "Notebooks: 1 to run" in fairnb("build", mine)

    site = mine / "_build" / "html"
    chapter, api, commands = (
        (site / f"{name}.html").read_text("utf-8")
        for name in (
            "notebooks/foundations/first_audit",
            "book/manual/api",
            "book/manual/commands",
        )
    )
    assert "ProPublica" in chapter
    assert not re.search(r'launch-buttons|href="#[^"]*\.ipynb', chapter)
    assert not (site / "colab").exists()
    assert "once for each --group" in commands
    assert " -- " not in api
    for name in main.commands:
        assert f'id="fairnb-{name}"' in commands
    for part in ("", ".methods", ".methods.frontier", ".claims"):
        module = import_module(f"fairnb{part}")
        for name in module.__all__:
            if callable(getattr(module, name)):
                # A name that two modules export is listed under one.
                assert re.search(rf'id="fairnb{part}[\w.]*\.{name}"', api)


def test_the_conda_environment_keeps_step_with_pyproject():
    conda = yaml.safe_load((ROOT / "environment.yml").read_bytes())
    python, *others, pip = conda["dependencies"]
    version = python.removeprefix("python=")
    supported = PROJECT["project"]["classifiers"]
    assert f"Programming Language :: Python :: {version}" in supported
    assert others == [*PROJECT["dependency-groups"]["lab"], "pip"]
    assert pip == {"pip": ["-e ."]}


def test_the_citation_keeps_step_with_pyproject():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_bytes())
    for key in ("version", "license"):
        assert citation[key] == PROJECT["project"][key]


def test_a_wheel_for_students_has_no_exercises(
    checkout, monkeypatch, tmp_path
):
    monkeypatch.setenv("FAIRNB_NO_SOLUTIONS", "1")
    with pytest.raises(ValueError, match="needs --wheel"):
        build(SdistBuilder, checkout)
    (made,) = WheelBuilder(str(checkout)).build(
        directory=str(tmp_path), versions=["standard"]
    )
    with zipfile.ZipFile(made) as archive:
        archive.extractall(tmp_path)
    packed = tmp_path / "fairnb" / "_book"
    halves = [*packed.glob("notebooks/*/*.py"), *packed.rglob("*.ipynb")]
    assert len(halves) > 60
    assert not any(b'"solution"' in path.read_bytes() for path in halves)
    assert b"Notes," not in (packed / "book/teaching/week1.md").read_bytes()
    name = "notebooks/foundations/first_audit.py"
    assert pairing.mismatch(packed / name) is None
    cells = pairing.read(checkout / name).cells
    kept = [c for c in cells if teaching.role(c) in (None, teaching.GOALS)]
    assert pairing.read(packed / name).cells == kept

import json
import multiprocessing
import os
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner

from fairnb.builder import pairing, site
from fairnb.cli import main

# Most of the time that a tiny site takes.
SPHINX_IMPORTS = [
    "fairnb.builder",
    "jupyter_book.cli.main",
    "jupyter_book.sphinx",
    "myst_nb.sphinx_ext",
    "myst_parser.sphinx_ext.main",
    "pydata_sphinx_theme",
    "sphinx.builders.epub3",
    "sphinx.builders.latex",
    "sphinx.builders.linkcheck",
    "sphinx.domains.c",
    "sphinx.domains.cpp",
    "sphinx_book_theme",
    "sphinx_design.extension",
]
IN_A_FORK = """
import os, sys
os.environ["NO_COLOR"] = "1"
sys.stdout = open(os.devnull, "w", encoding="utf-8")
sys.stderr = open(errors, "w", encoding="utf-8")
sys.argv[1:] = arguments
"""


class Book:
    """A tiny book on disk, driven through the `fairnb` command."""

    def __init__(self, root):
        self.root = root
        self.site = root / "_build" / "html"
        self.write(
            "_config.yml",
            "execute: {execute_notebooks: 'off'}\n"
            "exclude_patterns: [book/_generated]",
        )
        self.write("book/index.md", "# Front\n")
        self.write(
            "_toc.yml", "format: jb-book\nroot: book/index\nchapters:\n"
        )

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text), encoding="utf-8")
        return path

    def chapter(self, name, *cells, parameters="", prose="Some words."):
        text = f"# %% [markdown]\n# # {name}\n# {prose}\n"
        if parameters:
            text += f'\n# %% tags=["parameters"]\n{parameters}\n'
        text += "".join(f"\n# %%\n{cell}\n" for cell in cells)
        script = self.write(f"notebooks/{name}.py", text)
        pairing.sync(script, ".py")
        toc, entry = self.root / "_toc.yml", f"- file: notebooks/{name}\n"
        toc.write_text(toc.read_text().replace(entry, "") + entry)
        return script

    def fairnb(self, *arguments):
        arguments = [*arguments, "--book", str(self.root)]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "fairnb", *arguments]
        return subprocess.Popen(
            command, cwd=self.root, env=os.environ, **options
        )

    def page(self, name):
        return (self.site / "notebooks" / f"{name}.html").read_text("utf-8")

    def printed(self, name):
        """What the last `fairnb run` of this notebook printed."""
        path = Path(self.root, "_build", "runs", name, f"{name}.ipynb")
        return "".join(
            "".join(output.get("text", ""))
            for cell in json.loads(path.read_bytes())["cells"]
            for output in cell.get("outputs", [])
        )


@pytest.fixture(autouse=True, scope="session")
def forked_sphinx(tmp_path_factory):
    """Each site's process is a fork of one that has imported Sphinx.

    The commands of test_installed.py start theirs as a reader's do.
    """
    server = multiprocessing.get_context("forkserver")
    server.set_forkserver_preload(SPHINX_IMPORTS)
    errors = tmp_path_factory.mktemp("sphinx") / "errors"

    def in_a_fork(arguments):
        names = {"arguments": arguments, "errors": errors}
        code = IN_A_FORK + site._JUPYTER_BOOK
        process = server.Process(target=exec, args=(code, names))
        process.start()
        process.join()
        return process.exitcode, errors.read_text("utf-8")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(site, "_in_a_new_process", in_a_fork)
        yield


@pytest.fixture
def no_sphinx(monkeypatch):
    """For a test that reads no HTML: the site is a copy of its sources."""

    def copy(stage, strict):
        shutil.copytree(stage / "source", stage / "_build" / "html")

    monkeypatch.setattr(site, "_jupyter_book", copy)


@pytest.fixture
def book(tmp_path):
    return Book(tmp_path / "my {book}")

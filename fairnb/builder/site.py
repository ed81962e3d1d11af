"""Turn finished pages into a site, which replaces the last only when whole."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from fairnb.builder.cache import digest, library_version
from fairnb.builder.extensions.launch import Repository
from fairnb.builder.format1 import with_moved_modules
from fairnb.builder.project import BuildError, Project
from fairnb.shipped import PACKAGE, PACKED

Files = dict[str, bytes]

_SITE_LIBRARIES = [
    "jupyter-book",
    "myst-nb",
    "myst-parser",
    "pydata-sphinx-theme",
    "sphinx",
    "sphinx-book-theme",
    "sphinx-click",
]
_JUPYTER_BOOK = """
import gc
# Sphinx keeps nearly all that it makes, so looking for garbage finds little.
gc.set_threshold(200_000)
import fairnb.builder  # Before nbformat, which it makes quicker to import.
from jupyter_book.cli.main import main
main()
"""
_STAMP = ".sources"


def sources(project: Project, folder: str = "book") -> Files:
    """The configuration, and every file under `folder`."""
    paths = [project.root / "_config.yml", project.root / "_toc.yml"]
    paths += sorted((project.root / folder).rglob("*"))
    return {
        path.relative_to(project.root).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file()
        and ".ipynb_checkpoints" not in path.parts
        # No page shows them, so accepting a verdict need not rebuild the site.
        and not path.match("book/verdicts/*.json")
    }


def publish(files: Files, site: Path, *, extras: Files, strict: bool) -> None:
    """Build `files` into the folder `site`, and add `extras` as they are.

    With `strict`, any warning from Sphinx is an error.
    """
    inputs = digest(
        [
            {name: digest(data) for name, data in (files | extras).items()},
            [library_version(name) for name in _SITE_LIBRARIES],
            _package_digests(),
        ]
    )
    stamp = site / _STAMP
    if stamp.is_file() and stamp.read_bytes() == _stamp(inputs, site):
        return
    repository = Repository.of(files["_config.yml"])
    stage = site.with_name(".stage")
    shutil.rmtree(stage, ignore_errors=True)
    config = with_moved_modules(files["_config.yml"].decode()).encode()
    _write(files | {"_config.yml": config}, stage / "source")
    _jupyter_book(stage, strict)
    built = stage / "_build" / "html"
    _write(extras, built)
    if repository and strict:
        _write(repository.colab_copies(built), built)
    _replace(site, built, aside=stage / "previous")
    stamp.write_bytes(_stamp(inputs, site))
    # A virus scanner may still hold a file, and the next build tries again.
    shutil.rmtree(stage, ignore_errors=True)


def _stamp(inputs: str, site: Path) -> bytes:
    """Changes with the sources, and if anyone alters the site itself."""
    pages = {
        path.relative_to(site).as_posix(): digest(path.read_bytes())
        for path in site.rglob("*")
        if path.is_file() and path.name != _STAMP
    }
    return digest([inputs, pages]).encode()


def _package_digests() -> list[str]:
    """The reference pages and the site's scripts come from the package."""
    return [
        digest(path.read_bytes())
        for suffix in ("py", "js", "css")
        for path in sorted(PACKAGE.rglob(f"*.{suffix}"))
        if PACKED not in path.parents and path.is_file()
    ]


def _replace(site: Path, built: Path, aside: Path) -> None:
    try:
        if site.exists():
            site.rename(aside)
        built.rename(site)
    except (PermissionError, FileExistsError):
        # Windows renames no folder that a server or a terminal has open.
        (site / _STAMP).unlink(missing_ok=True)
        shutil.copytree(built, site, dirs_exist_ok=True)
        for path in list(site.rglob("*")):
            if (
                path.is_file()
                and not (built / path.relative_to(site)).exists()
            ):
                path.unlink()


def _write(files: Files, folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _jupyter_book(stage: Path, strict: bool) -> None:
    source = stage / "source"
    arguments = ["build", str(source), "--path-output", str(stage), "--quiet"]
    if strict:
        arguments += ["--warningiserror", "--keep-going"]
    status, errors = _in_a_new_process(arguments)
    if status:
        # What follows Sphinx's own report is Jupyter Book's traceback.
        report = errors.split("Traceback (most recent call")[0]
        report = report.strip() or errors.strip()
        report = report.replace(f"{source}{os.sep}", "")
        raise BuildError(f"The site did not build:\n{report}")


def _in_a_new_process(arguments: list[str]) -> tuple[int, str]:
    """Jupyter Book's exit status and its errors."""
    finished = subprocess.run(
        # With -P, no file in the reader's folder can stand in for a library.
        [sys.executable, "-P", "-c", _JUPYTER_BOOK, *arguments],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, "NO_COLOR": "1", "PYTHONUTF8": "1"},
        check=False,
    )
    return finished.returncode, finished.stderr

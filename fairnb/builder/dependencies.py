"""What a notebook's outputs depend on, besides its own code."""

import ast
import json
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from fairnb import consulted
from fairnb.shipped import PACKAGE

_MAGIC = re.compile(r"^%+time\w* ?|^ *[%!]\w.*", re.MULTILINE)


def report(cells: list[str]) -> None:
    """Print the files, variables and libraries. Runs last in the kernel."""
    modules = dict(sys.modules)
    owners = metadata.packages_distributions()
    libraries = {
        owner: metadata.version(owner)
        for name in modules
        for owner in owners.get(name, [])
    }
    imported = {
        Path(file)
        for module in modules.values()
        if isinstance(file := getattr(module, "__file__", None), str)
        and os.path.isfile(file)
    }
    ours = {path for path in imported if path.is_relative_to(PACKAGE)}
    helpers = {path for path in imported - ours if not _in_a_library(path)}
    code = [
        *cells,
        *(p.read_text("utf-8-sig") for p in helpers if p.suffix == ".py"),
    ]
    named = {path for source in code for path in named_files(source)}
    templates = {t for path in ours for t in path.parent.glob("templates/*")}
    files = {*map(str, ours | helpers | named | templates), *consulted.files}
    found = {"files": sorted(files), "variables": consulted.variables}
    print(json.dumps({**found, "libraries": libraries}))


def named_files(source: str) -> Iterator[Path]:
    """The files that any text in the code may stand for.

    That is a file's path, a folder's, or the end of a name, as in
    f"{year}.csv".
    """
    for text in _texts(source):
        with suppress(OSError, ValueError, RuntimeError):
            path = Path(text).expanduser().absolute()
            ending = Path(f"x{path.name}").suffix
            if path.is_file():
                found = [path]
            elif not text.strip("./\\~"):
                found = []
            elif path.is_dir():
                found = list(path.iterdir())
            else:
                found = list(path.parent.glob(f"*{ending}")) if ending else []
            yield from (p for p in found if _is_data(p))


def _is_data(path: Path) -> bool:
    return path.is_file() and path.suffix not in (".py", ".ipynb", ".md")


def _texts(source: str) -> Iterator[str]:
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(_MAGIC.sub("", source))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


def _in_a_library(path: Path) -> bool:
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return bool(installed) or path.is_relative_to(sysconfig.get_path("stdlib"))

"""Hatchling's hook, which puts the book's sources into a wheel or an sdist.

With FAIRNB_NO_SOLUTIONS=1, it makes a wheel for students, whose chapters have
no exercises. Their handouts bring those.
"""

import json
import os
import re
import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_EXERCISE_TAGS = {"exercise", "starter", "check", "wrong", "solution"}


class PackBook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads the checkout, where a copy would go stale.
        if version == "editable":
            return
        for_students = os.getenv("FAIRNB_NO_SOLUTIONS", "") not in ("", "0")
        if for_students and self.target_name != "wheel":
            raise ValueError("FAIRNB_NO_SOLUTIONS needs --wheel.")
        root = Path(self.root)
        shipped = runpy.run_path(str(root / "fairnb" / "shipped.py"))
        spoilers = runpy.run_path(str(root / "fairnb/builder/spoilers.py"))
        folder = "fairnb/_book/" if self.target_name == "wheel" else ""
        # It goes when the hook does.
        self._copies = tempfile.TemporaryDirectory()
        for name in shipped["book_files"](root):
            source = root / name
            if for_students:
                data = spoilers["remove"](name, _without_exercises(source))
                source = Path(self._copies.name, name)
                source.parent.mkdir(parents=True, exist_ok=True)
                source.write_bytes(data)
            build_data["force_include"][str(source)] = folder + name


def _without_exercises(path: Path) -> bytes:
    """Either half of a pair. The build's environment has no jupytext."""
    if path.suffix == ".ipynb":
        notebook = json.loads(path.read_bytes())
        notebook["cells"] = [
            cell
            for cell in notebook["cells"]
            if _EXERCISE_TAGS.isdisjoint(cell["metadata"].get("tags", []))
        ]
        return json.dumps(notebook, indent=1).encode()
    if path.suffix == ".py":
        tags = "|".join(_EXERCISE_TAGS)
        cells = re.split(r"(?m)^(?=# %%)", path.read_text("utf-8"))
        tagged = re.compile(rf"""# %%.*\btags=.*["']({tags})["']""")
        return "".join(c for c in cells if not tagged.match(c)).encode()
    return path.read_bytes()

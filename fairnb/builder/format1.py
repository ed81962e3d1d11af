"""Read the chapters and settings of the first format as today's.

The files stay as their author saved them.
"""

import re
from copy import deepcopy

from nbformat import NotebookNode

from fairnb.builder.pairing import tags

_MOVED = {
    r"fairnb\.build\.scripts\b": "fairnb.builder.extensions",
    r"fairnb\.build\.(abridged|dashes|launch)\b": (
        r"fairnb.builder.extensions.\1"
    ),
    r"fairnb\.build\b": "fairnb.builder",
    r"fairnb\.marks\b": "fairnb.prose.outputs",
    r"fairnb\.names\b": "fairnb.metrics.names",
}
_PAPER1_IMPORT = re.compile(r"(from fairnb\.claims import [^\n]*)\bpaper1\b")
# The first paper's settings were a module, and are now in its file.
_PAPER1 = """\\1settings as _settings, published_change as _change
paper1 = __import__("types").SimpleNamespace(
    **{name.upper(): value for name, value in _settings("p1").items()},
    DATA_SETS=_settings("p1")["datasets"],
    SWAPPED="the arguments of balanced accuracy swapped",
    SWAPPED_AFTER="the arguments swapped for this model but not the baseline",
    change=lambda row, metric: _change(
        f"p1.{row}.{metric}", f"p1.t4.{row[3:].split('-')[0]}.{metric}"
    ),
)"""
_IN_A_LAB = re.compile(r"^# *In a lab:(.*)\n?", re.MULTILINE | re.IGNORECASE)


def with_moved_modules(text: str) -> str:
    for old, new in _MOVED.items():
        text = re.sub(old, new, text)
    return text


def upgrade(notebook: NotebookNode, *, other_data: bool) -> NotebookNode:
    """Cells tagged `yours` were for other data alone, and a page about such
    data went on past its answer."""
    cells = deepcopy(notebook.cells)
    for cell in cells:
        if cell.cell_type == "code":
            code = _IN_A_LAB.sub("", cell.source).strip()
            code = _PAPER1_IMPORT.sub(_PAPER1, code)
            cell.source = with_moved_modules(code)
    if other_data:
        for cell in cells:
            if {"yours", "answer"} <= {*tags(cell)}:
                cell.metadata["goes_on"] = True
    else:
        cells = [cell for cell in cells if "yours" not in tags(cell)]
    return NotebookNode(notebook, cells=cells)


def lab_lines(notebook: NotebookNode) -> list[str]:
    """The lab's values were a comment in the parameters cell."""
    return [
        line.strip()
        for cell in notebook.cells
        if "parameters" in tags(cell) and "yours" not in tags(cell)
        for line in _IN_A_LAB.findall(cell.source)
    ]

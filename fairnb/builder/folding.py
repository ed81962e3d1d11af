"""Fold an executed chapter's solutions away, for the site or for JupyterLab.

One `<details>` can span several cells on a page of the site. JupyterLab draws
each cell alone, so there each is collapsed by itself.
"""

from copy import deepcopy

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from fairnb import lab
from fairnb.builder import links, self_checks, teaching
from fairnb.builder.teaching import CHECK, GOALS, SOLUTION, Exercise

CHECK_LABEL = "Run this cell to check your answer."
SOLUTION_LABEL = "Solution"
_NEEDS = (
    "> **To run this notebook,** get a copy of the book's repository, and "
    "install it with `%pip install PATH/TO/fairnb` in a new cell. That brings "
    "every library and data set. It needs Python 3.11 or later."
)
_OPEN = '<details class="solution"><summary>Solution to exercise {}</summary>'


def without_solutions(executed: NotebookNode) -> NotebookNode:
    """With neither the solutions nor anything that they showed."""
    cells = [c for c in executed.cells if teaching.role(c) != SOLUTION]
    return self_checks.remove(NotebookNode(executed, cells=cells))


def for_the_site(executed: NotebookNode) -> bytes:
    """A dropdown for each solution, and no checks, which need a kernel."""
    cells = []
    for part in teaching.parts(deepcopy(self_checks.remove(executed).cells)):
        if not isinstance(part, Exercise):
            if teaching.role(part) == GOALS:
                part.source = f'<div class="goals">\n\n{part.source}\n\n</div>'
            cells.append(part)
            continue
        n = part.number
        cells += [
            cell
            for cell in part.cells
            if teaching.role(cell) not in (CHECK, SOLUTION)
        ]
        if part.all(SOLUTION):
            cells += [
                new_markdown_cell(_OPEN.format(n), id=f"solution-{n}"),
                *part.all(SOLUTION),
                new_markdown_cell("</details>", id=f"solution-{n}-end"),
            ]
    return nbformat.writes(NotebookNode(executed, cells=cells)).encode()


def for_download(executed: NotebookNode) -> bytes:
    """The checks are kept, and a solution opens with a click on its cells."""
    cells = []
    for part in teaching.parts(deepcopy(self_checks.remove(executed).cells)):
        if not isinstance(part, Exercise):
            cells.append(part)
            continue
        cells += [c for c in part.cells if teaching.role(c) != SOLUTION]
        for cell in part.all(CHECK):
            if part.all(SOLUTION):
                collapse(cell, CHECK_LABEL)
            else:
                seal(cell)
        if not part.all(SOLUTION):
            continue
        cells.append(
            new_markdown_cell(
                f"**Solution to exercise {part.number}.** Click the folded "
                "cells below to open them. Running them shows their results.",
                id=f"solution-{part.number}",
            )
        )
        cells += map(_folded, part.all(SOLUTION))
    code = [cell for cell in cells if cell.cell_type == "code"]
    for count, cell in enumerate(code, 1):
        cell.execution_count = count
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
    cells.insert(1, new_markdown_cell(_NEEDS, id="needs"))
    notebook = NotebookNode(executed, cells=cells)
    links.keep_only(notebook)
    return nbformat.writes(notebook).encode()


def seal(check: NotebookNode) -> None:
    """Fold a check so that opening it does not show its target."""
    # Once it is sealed, no link in its hints can be mended.
    links.keep_only(NotebookNode(cells=[check]))
    call = f'fairnb.lab.check("{lab.seal(check.source)}")'
    check.source = f"import fairnb.lab\n\n{call}"
    collapse(check, CHECK_LABEL)


def collapse(cell: NotebookNode, label: str) -> None:
    """Hide a cell's code. JupyterLab still shows its first line."""
    cell.source = f"# {label}\n{cell.source}"
    cell.metadata["jupyter"] = {"source_hidden": True}


def _folded(cell: NotebookNode) -> NotebookNode:
    if cell.cell_type == "code":
        collapse(cell, SOLUTION_LABEL)
        cell.metadata["jupyter"]["outputs_hidden"] = True
        cell.metadata["collapsed"] = True
    else:
        cell.source = (
            f"<details><summary>Solution</summary>\n\n{cell.source}\n\n"
            "</details>"
        )
    return cell

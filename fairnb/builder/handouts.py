"""The students' notebooks, made from the chapters without running them."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from fairnb.builder import (
    folding,
    format1,
    links,
    pairing,
    parameters,
    problem_sets,
    self_checks,
    teaching,
)
from fairnb.builder.book import chapter_job
from fairnb.builder.pairing import tags
from fairnb.builder.project import BuildError, Project
from fairnb.builder.teaching import CHECK, SOLUTION, Exercise
from fairnb.claims.papers import PAPERS
from fairnb.shipped import shipped_book

_HOW_TO = """\
> **How to use this lab.** Choose *Run > Run All Cells*: the figures and many
> of the paragraphs appear only then. In each exercise, replace every `...`,
> run the cell, and run the folded check below it. You need no network."""
_SCALED_DOWN = """
>
> **This lab is scaled down,** so its numbers are rougher than the book's, and
> it gives no verdicts on published claims. Where the text gives the size of an
> experiment, it means the book's, which uses {}."""
LABS = "book/labs.toml"
WRITE_HERE = "*Your answer in words (double-click to write here):*"


def make(project: Project, scripts: list[Path], out: Path) -> dict[str, bytes]:
    """Each chapter's handout, and the helper modules beside it, by name.

    Links lead to these handouts, and to those that are already in `out`.
    """
    chapters = project.notebooks()
    _check_sources(project, scripts, out)
    present = {
        name
        for script in chapters
        if (out / (name := _name(project, script))).exists()
        or script in scripts
    }
    files = _own_papers(project)
    for script in scripts:
        name = _name(project, script)
        notebook = _for_students(with_answers(project, script))
        links.keep_only(notebook, present, folder=name.rpartition("/")[0])
        files[name] = f"{nbformat.writes(notebook)}\n".encode()
        for helper, code in _helpers(script, chapters).items():
            files[Path(name).with_name(helper).as_posix()] = code
    return files


def make_problem_sets(
    project: Project, scripts: list[Path], out: Path, students: list[str]
) -> dict[str, bytes]:
    """A folder for each student, with their own copy of each chapter's set."""
    _check_sources(project, scripts, out)
    chapters, shared = project.notebooks(), _own_papers(project)
    files = {}
    for script in scripts:
        solved = problem_sets.cut(with_answers(project, script), script.stem)
        notebook = _for_students(solved)
        links.keep_only(notebook)
        shared |= _helpers(script, chapters)
        for student in students:
            text = nbformat.writes(problem_sets.issue(notebook, student))
            files[f"{student}/{script.stem}.ipynb"] = f"{text}\n".encode()
    return files | {
        f"{student}/{name}": data
        for student in students
        for name, data in shared.items()
    }


def with_answers(project: Project, script: Path) -> NotebookNode:
    """The chapter at the lab's scale, with every answer, right or wrong."""
    notebook = chapter_job(project, script, {}).notebook
    defaults = parameters.defaults(notebook)
    lab = _lab_values(project, script, defaults)
    book = {name: defaults[name] for name in lab}
    notebook = parameters.with_values(notebook, lab)
    cells = notebook.cells
    # These are for the decks, and show a student nothing.
    cells[:] = [c for c in cells if not c.source.startswith("plots.slide(")]
    code = [
        i
        for i, cell in enumerate(cells)
        if cell.cell_type == "code" and pairing.ADDED not in tags(cell)
    ]
    first = code[0] if code else len(cells)
    given = [i + 1 for i in code if "parameters" in tags(cells[i])]
    cells.insert(max(given, default=first), _start(book))
    cells.insert(first, _notice(book))
    return notebook


def _check_sources(project: Project, scripts: list[Path], out: Path) -> None:
    for folder in (project.root / "notebooks", project.root / "book"):
        if out.resolve().is_relative_to(folder):
            raise BuildError(
                f"{folder} holds the book's sources. Choose another folder "
                "for the handouts."
            )
    pairing.check(scripts)


def _own_papers(project: Project) -> dict[str, bytes]:
    """Handouts find the other papers' numbers in the installed package."""
    return {
        f"{PAPERS}/{path.name}": path.read_bytes()
        for path in sorted((project.root / PAPERS).glob("*.toml"))
        if not (shipped_book() / PAPERS / path.name).exists()
    }


def _helpers(script: Path, chapters: list[Path]) -> dict[str, bytes]:
    beside = sorted({*script.parent.glob("*.py")} - {*chapters})
    return {path.name: path.read_bytes() for path in beside}


def _lab_values(
    project: Project, script: Path, defaults: dict[str, Any]
) -> dict[str, Any]:
    """The smaller values that make a lab quick."""
    labs, values = project.root / LABS, {}
    try:
        if labs.is_file():
            listed = tomllib.loads(labs.read_text("utf-8-sig"))
            values = listed.get(script.stem, {})
    except ValueError as error:
        raise BuildError(f"{LABS} cannot be read: {error}") from None
    if lines := format1.lab_lines(pairing.read(script)):
        values = parameters.values_in("\n".join(lines))
    if unknown := sorted(values.keys() - defaults.keys()):
        raise BuildError(
            f"{script.name}: The lab sets {', '.join(unknown)}, but the "
            f"parameters are: {', '.join(defaults) or '(none)'}."
        )
    return {name: v for name, v in values.items() if v != defaults[name]}


def _name(project: Project, script: Path) -> str:
    return f"{project.page(script).removeprefix('notebooks/')}.ipynb"


def _notice(book: dict[str, Any]) -> NotebookNode:
    values = ", ".join(f"`{name} = {value!r}`" for name, value in book.items())
    text = _HOW_TO + (_SCALED_DOWN.format(values) if book else "")
    return new_markdown_cell(text, id="lab-notice")


def _start(book: dict[str, Any]) -> NotebookNode:
    # Tested when it runs, so that the book's values bring the verdicts back.
    differs = " or ".join(f"{name} != {v!r}" for name, v in book.items())
    argument = f"scaled_down={differs}" if book else ""
    return new_code_cell(
        f"import fairnb.lab\n\nfairnb.lab.start({argument})", id="lab-start"
    )


def _for_students(notebook: NotebookNode) -> NotebookNode:
    cells: list[NotebookNode] = []
    for part in teaching.parts(self_checks.remove(notebook).cells):
        if isinstance(part, Exercise):
            cells += _unsolved(part)
        else:
            cells.append(part)
    return NotebookNode(notebook, cells=cells)


def _unsolved(exercise: Exercise) -> Iterator[NotebookNode]:
    for cell in exercise.cells:
        if teaching.role(cell) == CHECK:
            folding.seal(cell)
        if teaching.role(cell) != SOLUTION:
            yield cell
    yield new_markdown_cell(WRITE_HERE, id=f"answer-{exercise.number}")

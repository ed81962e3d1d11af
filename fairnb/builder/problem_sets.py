"""A chapter cut down to its exercises, to be run on each student's rows."""

import re
from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from fairnb import own_rows
from fairnb.builder import self_checks, statements, teaching
from fairnb.builder.pairing import tags, title
from fairnb.builder.project import BuildError
from fairnb.builder.statements import Statement
from fairnb.builder.teaching import CHECK, EXERCISE, STARTER, Exercise

_NOTICE = """\
# Problem set: {}

> **Your data are your own.** This notebook reads a part of the chapter's rows
> that was drawn for you, and that leans toward some kinds of people. Your
> numbers will differ from the book's and from your classmates'. They say
> nothing about the real population.
>
> Keep the chapter open: it explains the code below. Choose *Run > Run All
> Cells*. In each exercise, replace every `...`, run the cell, and run the
> folded check below it. Hand in this file.

## From the chapter"""
_READERS = {"load", "load_all", "read_bundled"}
_OTHER_FILE = re.compile("|".join([*own_rows.WHOLE, r"\.toml'"]))


def cut(lab: NotebookNode, name: str) -> NotebookNode:
    """The exercises and the code that they need, without prose or verdicts.

    Raises:
        BuildError: The exercises do not suit rows that differ by student.
    """
    checked = [e for e in teaching.exercises(lab) if e.all(CHECK)]
    if len(same_for_all(lab)) == len(checked):
        raise BuildError(
            f"{name} cannot be a problem set: none of its checks depends on "
            "the rows of a bundled data set. Hand it out without --students."
        )
    lab = self_checks.remove(lab)
    exercises, body = teaching.exercises(lab), _body(lab)
    everything = [s for _, own in body for s in own]
    names = {name for exercise in exercises for name in _mentioned(exercise)}
    kept = statements.needed(everything, names)
    if any("claims.verdicts(" in statement.code for statement in kept):
        raise BuildError(
            f"{name} cannot be a problem set: its exercises rest on verdicts "
            "that were reached on all the rows."
        )
    kept += [statement for statement in everything if statement.imports]
    cells = [new_markdown_cell(_NOTICE.format(title(lab, name)), id="set")]
    for cell, own in body:
        if cell.id == "lab-start" or "parameters" in tags(cell):
            cells.append(cell)
        elif source := statements.join(s for s in own if s in kept):
            cells.append(NotebookNode(cell, source=source))
    cells.append(new_markdown_cell("## Exercises", id="exercises"))
    cells += [cell for exercise in exercises for cell in exercise.cells]
    return NotebookNode(lab, cells=cells)


def issue(problem_set: NotebookNode, student: str) -> NotebookNode:
    """This student's copy."""
    copy = deepcopy(problem_set)
    call = f"import fairnb.lab\n\nfairnb.lab.issue_to({student!r})"
    copy.cells.insert(1, new_code_cell(call, id="lab-student"))
    return copy


def same_for_all(lab: NotebookNode) -> list[int]:
    """The exercises whose checks cannot depend on which rows were read."""
    lab = self_checks.remove(lab)
    body = [s for _, own in _body(lab) for s in own]
    numbers = []
    for exercise in teaching.exercises(lab):
        own = _code([*exercise.all(STARTER), *exercise.all(CHECK)])
        used = statements.needed(body, statements.read(own))
        if own and not any(map(_reads_rows, [*used, *own])):
            numbers.append(exercise.number)
    return numbers


def _reads_rows(statement: Statement) -> bool:
    called = re.findall(r"(\w+)\(", statement.code)
    return not (
        _READERS.isdisjoint(called) or _OTHER_FILE.search(statement.code)
    )


def _body(lab: NotebookNode) -> list[tuple[NotebookNode, list[Statement]]]:
    return [
        (cell, statements.split(cell.source))
        for cell in lab.cells
        if cell.cell_type == "code" and not teaching.role(cell)
    ]


def _code(cells: list[NotebookNode]) -> list[Statement]:
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    return [s for source in code for s in statements.split(source)]


def _mentioned(exercise: Exercise) -> set[str]:
    """The names that its code reads, or that a student is pointed to."""
    text = "\n".join(
        cell.source
        for role in (EXERCISE, STARTER, CHECK)
        for cell in exercise.all(role)
    )
    quoted = " ".join(re.findall(r"`[^`]+`", text))
    # A bare word counts only if it cannot be plain English.
    words = [*re.findall(r"\w+", quoted), *re.findall(r"\w+_\w+", text)]
    return statements.read(_code(exercise.cells)).union(words)

"""The instructor's side: a chapter's exercises, checks and solutions."""

from pathlib import Path

from nbformat import NotebookNode

from fairnb.builder import (
    handouts,
    links,
    pairing,
    problem_sets,
    self_checks,
    statements,
    teaching,
)
from fairnb.builder.pairing import tags
from fairnb.builder.project import BuildError, Project
from fairnb.builder.teaching import CHECK, SOLUTION, STARTER, Exercise
from fairnb.grading.assignment import Assignment, Question


def assignment(
    project: Project, script: Path, *, problem_set: bool
) -> Assignment:
    """The chapter as `fairnb handouts` would issue it today."""
    notebook = self_checks.remove(handouts.with_answers(project, script))
    title = pairing.title(notebook, script.stem)
    if not teaching.exercises(notebook):
        raise BuildError(f"{script.stem} has no exercises in {project.root}.")
    if problem_set:
        notebook = problem_sets.cut(notebook, script.stem)
    links.keep_only(notebook)
    body = [cell for cell in notebook.cells if not teaching.role(cell)]
    return Assignment(
        script.stem,
        title,
        tuple(cell.source for cell in body if cell.cell_type == "code"),
        _text([cell for cell in body if "parameters" in tags(cell)], "code"),
        tuple(map(question, teaching.exercises(notebook))),
        str(script.parent),
    )


def question(exercise: Exercise) -> Question:
    heading, _, prompt = exercise.cells[0].source.partition("\n")
    starter = statements.split(_text(exercise.all(STARTER), "code"))
    imported = {name for s in starter for name in s.imports}
    answers = frozenset(
        name
        for s in starter
        if s.has_blank
        for name in (s.binds | s.alters) - imported
    )
    solution = statements.split(_text(exercise.all(SOLUTION), "code"))
    return Question(
        exercise.number,
        heading.partition(": ")[2],
        prompt.strip(),
        answers,
        given=statements.join(
            s for s in starter if answers.isdisjoint(s.binds | s.alters)
        ),
        starter=statements.join(starter),
        check=_text(exercise.all(CHECK), "code"),
        solution=statements.join(statements.needed(solution, answers)),
        solution_words=_text(exercise.all(SOLUTION), "markdown"),
        published=statements.join(solution),
    )


def _text(cells: list[NotebookNode], kind: str) -> str:
    return "\n\n".join(c.source for c in cells if c.cell_type == kind)

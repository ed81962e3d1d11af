"""Try each self-check on the blank, on other answers and on the solution.

These are extra cells in the chapter's own run, so nothing runs twice.
"""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from textwrap import shorten

from nbformat import NotebookNode

from fairnb.builder import pairing, teaching
from fairnb.builder.pairing import ADDED, tags
from fairnb.builder.project import BuildError
from fairnb.builder.teaching import CHECK, SOLUTION, STARTER, WRONG, Exercise
from fairnb.prose import outputs

# NAME.py here has a chapter's other answers, and first.py runs before each.
TESTS = "tests/in_build"
RIGHT = "right"  # The tag of an answer there that is not wrong.

_EXPECTED = {
    STARTER: ("blank", "call the starter unanswered"),
    WRONG: ("hint", "give the wrong answer a hint"),
    SOLUTION: ("right", "accept the solution"),
}


def add(notebook: NotebookNode, script: Path, book: Path) -> NotebookNode:
    """With the starter again before each answer, and the check after it."""
    if mistakes := list(teaching.mistakes(notebook)):
        raise BuildError("\n".join(f"{script.name}: {m}" for m in mistakes))
    path = book / TESTS / script.name
    others = pairing.read(path).cells if path.is_file() else []
    cells = []
    if (first := path.with_name("first.py")).is_file():
        cells += [_added(c, "first") for c in pairing.read(first).cells]
    for part in teaching.parts(notebook.cells):
        if isinstance(part, Exercise):
            own = [c for c in others if f"exercise-{part.number}" in tags(c)]
            cells += _tried(part, own)
        else:
            cells.append(part)
    return NotebookNode(notebook, cells=cells)


def remove(notebook: NotebookNode) -> NotebookNode:
    """Without the cells that only the build has a use for."""
    cells = [c for c in notebook.cells if not {ADDED, WRONG} & {*tags(c)}]
    return NotebookNode(notebook, cells=cells)


def faults(executed: NotebookNode) -> Iterator[str]:
    """The checks that did not say what they should."""
    for exercise in teaching.exercises(executed):
        tried, which = STARTER, ""
        for cell in exercise.cells:
            if (role := teaching.role(cell)) in _EXPECTED:
                tried, which = role, ""
                if role != STARTER and ADDED in tags(cell):
                    which = f" `{shorten(cell.source, 70)}`"
            elif role == CHECK:
                expected, duty = _EXPECTED[tried]
                said = _said(cell)
                if [outcome for outcome, _ in said] != [expected]:
                    words = " ".join(text for _, text in said) or "nothing."
                    yield (
                        f"the check of exercise {exercise.number} must "
                        f"{duty}{which}, but said: {words}"
                    )


def _tried(
    exercise: Exercise, others: list[NotebookNode]
) -> list[NotebookNode]:
    starter, check = exercise.all(STARTER), exercise.all(CHECK)
    if not check:
        return exercise.cells
    added = [
        _added(
            c, str(exercise.number), SOLUTION if RIGHT in tags(c) else WRONG
        )
        for c in others
    ]
    answers = [[cell] for cell in [*exercise.all(WRONG), *added]]
    cells = [*exercise.all(teaching.EXERCISE), *starter, *check]
    for n, answer in enumerate([*answers, exercise.all(SOLUTION)]):
        again = [_added(cell, str(n)) for cell in (*starter, *check)]
        cells += [again[0], *answer, again[1]]
    return cells


def _added(cell: NotebookNode, ending: str, *more: str) -> NotebookNode:
    copy = deepcopy(cell)
    copy.id = f"{cell.id}-{ADDED}{ending}"
    copy.metadata["tags"] = [*tags(cell), ADDED, *more]
    return copy


def _said(cell: NotebookNode) -> list[tuple[str, str]]:
    return [
        (message["outcome"], output.data["text/markdown"].removeprefix("> "))
        for output in cell.get("outputs", [])
        if "outcome" in (message := outputs.message_of(output))
    ]

"""Mark one submission.

The student's code runs in one copy of the chapter, and each check in another
that the code never touched. Only the answers pass between them.
"""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any

from fairnb.builder.statements import bound, read, split
from fairnb.grading import children, session
from fairnb.grading.assignment import Assignment, Mark, Question, Step, Work
from fairnb.grading.children import StoppedError

BLANK = Mark(0, "not answered")
BASE_SECONDS = 20
# These may have worked on the student's own machine.
_NOT_HERE = ("raised ModuleNotFoundError", "raised FileNotFoundError")


@dataclass(frozen=True)
class Standard:
    """What the published solutions showed, when marked like anyone's.

    Attributes:
        seconds: A fair limit for one cell.
        faults: Why a solution was not accepted, by exercise.
    """

    seconds: float
    faults: dict[int, str]


@dataclass
class _Run:
    """Each exercise's packed answers, and what went wrong at which step."""

    answers: dict[int, bytes | str] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)


def solved(assignment: Assignment, student: str) -> Work:
    """The published solutions, as if this student had handed them in."""
    steps, read_after = [], {}
    for question in assignment.checked:
        steps.append(Step(question.starter, question.number, is_starter=True))
        steps.append(Step(question.solution, question.number))
        read_after[question.number] = len(steps)
    return Work(tuple(steps), read_after, rows_of=student)


def standard(assignment: Assignment, student: str) -> Standard:
    chapter = session.of(assignment, student)
    started = time.monotonic()
    marks = _marks(assignment, solved(assignment, student), None)
    slowest = max(chapter.slowest, time.monotonic() - started)
    faults = {n: mark.note for n, mark in marks.items() if not mark.points}
    return Standard(BASE_SECONDS + 3 * slowest, faults)


def mark(
    assignment: Assignment,
    work: Work,
    known: Standard | None,
    seconds: float | None,
) -> Iterator[dict[int, Mark]]:
    """One item: the mark for each checked exercise."""
    known = known or standard(assignment, work.rows_of)
    marks = _marks(assignment, work, seconds or known.seconds)
    for number, fault in known.faults.items():
        if not marks[number].points and marks[number] != BLANK:
            marks[number] = Mark(
                None,
                f"not marked, since the book's solution fails too ({fault})",
            )
    yield marks


def _marks(
    assignment: Assignment, work: Work, seconds: float | None
) -> dict[int, Mark]:
    run = _run(assignment, work, seconds)
    return {
        question.number: _judge(assignment, question, work, run, seconds)
        for question in assignment.checked
    }


def _run(assignment: Assignment, work: Work, seconds: float | None) -> _Run:
    """After a step that stops the process, start again without that step."""
    run, skipped = _Run(), set[int]()
    while True:
        doing: tuple[str, int] | None = None
        events = children.run(
            _student_side,
            *(assignment, work, skipped, set(run.answers)),
            fork=children.CAN_FORK,
            seconds=seconds,
        )
        try:
            for kind, number, value in events:
                if kind == "failed":
                    run.failures[number] = value
                elif kind == "packed":
                    run.answers[number] = value
                else:
                    doing = kind, number
            return run
        except StoppedError as stopped:
            match doing:
                case "step", position:
                    run.failures[position] = str(stopped)
                    skipped.add(position)
                case "packing", exercise:
                    run.answers[exercise] = str(stopped)
                case _:
                    raise


def _student_side(
    assignment: Assignment, work: Work, skipped: set[int], taken: set[int]
) -> Iterator[tuple[str, int, Any]]:
    notebook = _enter(assignment, work.rows_of)
    for position in range(max(work.read_after.values(), default=0) + 1):
        if position and position - 1 not in skipped:
            step = work.steps[position - 1]
            yield "step", position - 1, None
            if step.is_starter:
                notebook.rewind()
            if error := notebook.run(step.code):
                yield "failed", position - 1, _describe(error)
        for question in assignment.checked:
            number = question.number
            if work.read_after[number] == position and number not in taken:
                yield "packing", number, None
                yield "packed", number, notebook.pack(question.answers)


def _judge(
    assignment: Assignment,
    question: Question,
    work: Work,
    run: _Run,
    seconds: float | None,
) -> Mark:
    number, packed = question.number, run.answers[question.number]
    earlier = {
        position: failure
        for position, failure in sorted(run.failures.items())
        if position < work.read_after[number]
    }
    decisive = work.decisive.get(number, set())
    fatal = [why for at, why in earlier.items() if at in decisive]
    if fatal:
        result = Mark(0, f"the code {fatal[0]}")
    elif isinstance(packed, str):
        result = Mark(None, f"not marked: copying the answer {packed}")
    else:
        result = _check(assignment, question, work, packed, seconds)
    # A cell beside the answer costs nothing by itself, but may be the cause.
    related = (number,) if result.points else (0, number)
    beside = [
        why
        for at, why in earlier.items()
        if at not in decisive and work.steps[at].exercise in related
    ]
    notes = [result.note, *(f"another cell {why}" for why in beside[:1])]
    note = ", and ".join(filter(None, notes))
    if not result.points and any(map(note.__contains__, _NOT_HERE)):
        return Mark(None, f"not marked: {note}")
    return Mark(result.points, note)


def _check(
    assignment: Assignment,
    question: Question,
    work: Work,
    packed: bytes,
    seconds: float | None,
) -> Mark:
    unpacked = False
    try:
        for result in children.run(
            _check_side,
            *(assignment, question, work.rows_of, packed),
            fork=children.CAN_FORK,
            seconds=seconds,
        ):
            unpacked = unpacked or result == "unpacked"
    except StoppedError as stopped:
        if unpacked:
            return Mark(0, f"when checked, the answer {stopped}")
        return Mark(None, f"not marked: copying the answer {stopped}")
    return result


def _check_side(
    assignment: Assignment, question: Question, student: str, packed: bytes
) -> Iterator[str | Mark]:
    from fairnb.exercises import Check

    notebook = _enter(assignment, student)
    for earlier in assignment.checked[: assignment.checked.index(question)]:
        # A check may read what an earlier starter gives.
        if _uses(question, earlier):
            notebook.rewind()
            notebook.run(earlier.starter)
    yield "ready"
    notebook.unpack(packed)
    notebook.rewind()
    if error := notebook.run(question.given):
        raise error
    yield "unpacked"
    before = dict(notebook.names)
    if error := notebook.run(question.check):
        raise error
    (check,) = (
        value
        for name, value in notebook.names.items()
        if isinstance(value, Check) and value is not before.get(name)
    )
    if check.outcome == "right":
        yield Mark(1)
    elif check.outcome == "blank" and "`...`" in check.message:
        yield BLANK
    else:
        plain = re.sub(r"\\(.)|\*\*", r"\1", check.message)
        yield Mark(0, f"the check says “{shorten(plain, 300)}”")


def _uses(question: Question, earlier: Question) -> bool:
    reads = read(split(f"{question.given}\n{question.check}"))
    return not reads.isdisjoint(bound(split(earlier.given)))


def _enter(assignment: Assignment, student: str) -> session.Session:
    """The chapter, in a new folder that holds only what the chapter wrote."""
    notebook = session.of(assignment, student)
    folder = tempfile.mkdtemp()
    os.chdir(shutil.copytree(notebook.folder, folder, dirs_exist_ok=True))
    return notebook


def _describe(error: BaseException) -> str:
    if isinstance(error, EOFError):
        return "asked for input"
    if isinstance(error, SystemExit):
        return "exited"
    cause = error.msg if isinstance(error, SyntaxError) else error
    return f"raised {type(error).__name__}: {shorten(str(cause), 150)}"

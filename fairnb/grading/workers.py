"""Mark many submissions side by side, with one worker for each core."""

import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from multiprocessing import active_children
from pathlib import Path

from fairnb.builder import statements
from fairnb.builder.project import BuildError
from fairnb.grading import children, rerun
from fairnb.grading.assignment import Assignment, Mark, Work
from fairnb.grading.children import StoppedError

Marks = dict[int, Mark]


def mark_all(
    assignment: Assignment,
    works: list[Work],
    *,
    environment: dict[str, str],
    workers: int,
    seconds: float | None = None,
    on_marked: Callable[[], None] = lambda: None,
) -> list[Marks]:
    """The marks of each work.

    Raises:
        BuildError: The instructor's chapter does not run.
    """
    marks: dict[int, Marks] = {}
    others = set(active_children())

    def listen(folder: str) -> None:
        task = assignment, works, environment, folder, seconds
        for position, earned in children.run(_work, *task, fork=False):
            marks[position] = earned
            on_marked()

    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        ThreadPoolExecutor(workers) as pool,
    ):
        running = [pool.submit(listen, folder) for _ in works[:workers]]
        try:
            # On Windows, Ctrl-C cannot break a wait that has no time limit.
            while wait(running, 0.5).not_done:
                pass
        finally:
            for child in set(active_children()) - others:
                if child.pid:
                    children.end(child.pid)
    errors = [error for future in running if (error := future.exception())]
    if errors and not marks:
        raise BuildError(f"{assignment.name} did not run: it {errors[0]}")
    lost = _unmarked(assignment, "the marker stopped. Run it again")
    return [marks.get(position, lost) for position in range(len(works))]


def _work(
    assignment: Assignment,
    works: list[Work],
    environment: dict[str, str],
    folder: str,
    seconds: float | None,
) -> Iterator[tuple[int, Marks]]:
    """Runs no student's code itself, and so outlives it."""
    tempfile.tempdir = folder
    os.environ.update(
        environment,
        IPYTHONDIR=tempfile.mkdtemp(),
        LOKY_MAX_CPU_COUNT="1",
        MPLBACKEND="agg",
        TMPDIR=folder,
    )
    os.chdir(tempfile.mkdtemp())
    _import_libraries(assignment)
    # In a problem set, each student's rows have a standard of their own.
    known = None if works[0].rows_of else rerun.standard(assignment, "")
    for position, work in enumerate(works):
        try:
            # Only one worker can make the folder, so it is that one's turn.
            Path(folder, str(position)).mkdir()
        except FileExistsError:
            continue
        os.chdir(Path(folder, str(position)))
        task = assignment, work, known, seconds
        try:
            (marks,) = children.run(rerun.mark, *task, fork=children.CAN_FORK)
        except StoppedError as stopped:
            marks = _unmarked(assignment, f"the rerun {stopped}")
        yield position, marks


def _import_libraries(assignment: Assignment) -> None:
    """Once for all students, and before any cell is timed."""
    import_module("fairnb.exercises")
    for source in assignment.body:
        for statement in statements.split(source):
            if statement.code.startswith(("import ", "from ")):
                # A helper module is found only once the chapter runs.
                with suppress(ImportError):
                    exec(statement.code, {})


def _unmarked(assignment: Assignment, why: str) -> Marks:
    return {
        question.number: Mark(None, f"not marked: {why}")
        for question in assignment.checked
    }

"""Run a handout with its answers filled in, before a class does."""

import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nbformat.v4 import new_code_cell

from fairnb import own_rows
from fairnb.builder import handouts
from fairnb.builder.execute import execute
from fairnb.builder.job import Job
from fairnb.builder.pages import Page
from fairnb.builder.pairing import ADDED
from fairnb.builder.project import BuildError, Project
from fairnb.prose.outputs import message_of

_CLOCK = "print(__import__('time').process_time())"
_QUOTED = "text/x-published"
# Makes each cell show which of a paper's numbers it has asked for.
_WATCH = f"""
def _watch_quotes():
    from fairnb.claims import papers

    printed = papers.printed

    def noted(id):
        caller = __import__("sys")._getframe(1)
        while caller.f_globals is vars(papers):
            caller = caller.f_back
        if caller.f_globals is globals():
            display({{"{_QUOTED}": id}}, raw=True)
        return printed(id)

    papers.printed = noted

_watch_quotes()
"""


@dataclass(frozen=True)
class SolvedRun:
    """How a handout ran.

    Attributes:
        seconds: On the clock, with the kernel's start.
        cpu_seconds: The kernel's own time, which a busy machine affects less.
        faults: Warnings, bad checks, and text that the lab contradicts.
    """

    seconds: float
    cpu_seconds: float
    faults: list[str]


def run_solved(project: Project, script: Path) -> SolvedRun:
    """Run it afresh on one core, in an empty folder, on the bundled data.

    Raises:
        BuildError: A cell raised an error.
    """
    notebook = handouts.with_answers(project, script)
    notebook.cells.insert(0, new_code_cell(_WATCH, metadata={"tags": [ADDED]}))
    notebook.cells.append(new_code_cell(_CLOCK, id="clock"))
    environment = {
        "FAIRNB_BOOK": str(project.root),
        "FAIRNB_OFFLINE": "1",
        own_rows.BUNDLED_ONLY: "1",
        # The clock would miss the time of any other process.
        "LOKY_MAX_CPU_COUNT": "1",
    }
    stop = threading.Event()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        job = Job(script, notebook, Path(folder), environment)
        try:
            result = execute(job, lambda: None, stop)
        finally:
            stop.set()
    if result.needs:
        raise BuildError(f"{script.stem}: {result.needs}")
    page = Page.of(job, result)
    return SolvedRun(
        result.seconds,
        float(result.outputs[-1][0].text),
        faults=[*page.faults(), *_unchecked_quotes(page)],
    )


def _unchecked_quotes(page: Page) -> Iterator[str]:
    """Cells that use a printed number for which the lab has no value."""
    unchecked = {c["id"] for c in page.claims() if c["reproduced"] is None}
    for cell in page.notebook.cells:
        outputs = cell.get("outputs", [])
        # The table of verdicts gives each number beside its "not checked".
        if any("claims" in message_of(output) for output in outputs):
            continue
        quoted = {output.get("data", {}).get(_QUOTED) for output in outputs}
        for id in sorted(quoted & unchecked):
            yield (
                f"{page.job.name_cell(cell)} uses the published {id}, which "
                "the handout then cannot check."
            )

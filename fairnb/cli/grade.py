"""The command that marks a class's notebooks."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fairnb.builder.project import Project
from fairnb.cli.book import book_option

if TYPE_CHECKING:
    from fairnb.grading.assignment import Assignment, Mark, Work
    from fairnb.grading.gradebook import Gradebook

students_option = click.option(
    "--students",
    "roster_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="ROSTER.csv",
    help="The class list, with a column called id, username, email or name.",
)


@click.command()
@click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--chapter",
    metavar="NAME",
    help="The chapter to mark.  [default: that of most files]",
)
@students_option
@click.option(
    "--problem-set/--lab",
    default=None,
    help="Mark on each student's own rows, or on all the rows.  "
    "[default: as most files were issued]",
)
@click.option(
    "--pairs",
    is_flag=True,
    help="Credit a lab to every student whom its file names, as in "
    "s01+s02.ipynb.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.  [default: FOLDER/marks]",
)
@click.option(
    "--limit",
    type=click.FloatRange(min=1),
    metavar="SECONDS",
    help="Stop a student's cell after this long.  [default: 20, and more for "
    "a slow chapter]",
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    help="Submissions to run at once.  [default: one per core]",
)
@book_option
def grade(
    folder: Path,
    chapter: str | None,
    roster_file: Path | None,
    problem_set: bool | None,
    pairs: bool,
    out: Path | None,
    limit: float | None,
    jobs: int | None,
    book: Path | None,
) -> None:
    """Mark the notebooks in FOLDER, and write grades.csv and answers.html.

    Each student's answers are rerun, and judged by your own chapter's checks.

    This runs your students' code as you, and is not a sandbox. The code can
    read and change your files, and use the network. Mark in an account or a
    container that holds nothing else.
    """
    from fairnb.grading import gradebook, report

    project, folder = Project.find(book), folder.resolve()
    if out and folder.is_relative_to(out.resolve()):
        raise click.UsageError("--out must not be FOLDER, or hold it.")
    marked = gradebook.grade(
        project,
        folder,
        lambda assignment, works: mark(
            project, assignment, works, jobs, limit
        ),
        roster_file=roster_file,
        script=project.notebook(chapter) if chapter else None,
        problem_set=problem_set,
        pairs=pairs,
    )
    out = out or report.usual_folder(folder, marked.assignment.name)
    sheet = report.write(marked, out)
    _summarize(marked)
    if sheet.name != "grades.csv":
        click.echo("Kept grades.csv, because someone has changed it.")
    click.echo(f"The marks: {sheet}\nThe answers: {out / report.PAGE}")


def mark(
    project: Project,
    assignment: "Assignment",
    works: list["Work"],
    jobs: int | None = None,
    limit: float | None = None,
) -> list[dict[int, "Mark"]]:
    """Each work's marks, with a progress bar."""
    from joblib import cpu_count

    from fairnb.builder.execute import REPEATABLE
    from fairnb.grading.workers import mark_all

    label = f"Running {assignment.name}"
    with click.progressbar(length=len(works), label=label) as bar:
        return mark_all(
            assignment,
            works,
            environment=REPEATABLE | {"FAIRNB_BOOK": str(project.root)},
            workers=min(jobs or cpu_count(), cpu_count()),
            seconds=limit,
            on_marked=lambda: bar.update(1),
        )


def _summarize(marked: "Gradebook") -> None:
    rows, kind = (
        marked.rows,
        "a problem set" if marked.problem_set else "a lab",
    )
    done = [row for row in rows if row.best and row.best.total is not None]
    click.echo(
        f"Marked {len(done)} of {len(rows)} students on "
        f"{marked.assignment.name}, as {kind}."
    )
    lists = {
        "No total, so see the notes": [r for r in rows if r not in done],
        "Alike or issued to another, so see the notes": [
            row for row in rows if row.matches or row.borrowed
        ],
    }
    for words, some in lists.items():
        if some:
            # A file's name may hold a terminal's control codes.
            names = ", ".join(repr(row.student)[1:-1] for row in some)
            click.echo(f"  {words}: {names}")

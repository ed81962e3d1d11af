"""The command that makes the students' notebooks, and tests them."""

from pathlib import Path

import click

from fairnb.builder.project import BuildError, Project
from fairnb.cli.book import book_option
from fairnb.cli.grade import mark, students_option

# "About a minute", with room for a slower machine.
LIMIT_SECONDS = 75


@click.command()
@click.argument("names", nargs=-1)
@students_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.  [default: _build/handouts, or "
    "_build/problem-sets]",
)
@click.option(
    "--force", is_flag=True, help="Replace handouts that have been edited."
)
@click.option(
    "--test",
    is_flag=True,
    help="Write nothing. Run each handout as a student gets it, with its "
    "solutions filled in. Try its self-checks and its prose, and time it.",
)
@click.option(
    "--limit",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="With --test, fail a handout that needs more processor time.  "
    f"[default: {LIMIT_SECONDS}]",
)
@book_option
def handouts(
    names: list[str],
    roster_file: Path | None,
    out: Path | None,
    force: bool,
    test: bool,
    limit: float | None,
    book: Path | None,
) -> None:
    """Write the chapters NAMES (default: all) as notebooks for students.

    They have self-checks and no solutions, and run offline in about a minute.
    A name may also be a part's folder, such as foundations.

    With --students, each student gets a problem set: the exercises alone, on
    a part of the rows that is drawn for that student.
    """
    if test and (out or force):
        raise click.UsageError(
            "--test writes nothing. Drop --out and --force."
        )
    if limit is not None and (roster_file or not test):
        raise click.UsageError("--limit needs --test, without --students.")
    if roster_file and not names:
        raise click.UsageError("Name the chapters to make problem sets of.")
    project = Project.find(book)
    scripts = _choose(project, names)
    if roster_file and test:
        _test_sets(project, scripts, roster_file)
    elif roster_file:
        out = out or project.output / "problem-sets"
        _write(_sets(project, scripts, out, roster_file), out, force)
    elif test:
        _test(project, scripts, LIMIT_SECONDS if limit is None else limit)
    else:
        from fairnb.builder.handouts import make

        out = out or project.output / "handouts"
        _write(make(project, scripts, out), out, force)


def _choose(project: Project, names: list[str]) -> list[Path]:
    chapters = project.chapters()
    chosen = []
    for name in names:
        part = [path for path in chapters if path.parent.name == name]
        chosen += part or [project.notebook(name)]
    return list(dict.fromkeys(chosen)) or chapters


def _sets(
    project: Project, scripts: list[Path], out: Path, roster_file: Path
) -> dict[str, bytes]:
    from fairnb.builder.handouts import make_problem_sets, with_answers
    from fairnb.builder.problem_sets import same_for_all
    from fairnb.grading import roster

    students = roster.read(roster_file)
    roster.check_folder_names(students)
    files = make_problem_sets(project, scripts, out, [s.id for s in students])
    for script in scripts:
        for number in same_for_all(with_answers(project, script)):
            click.echo(
                f"{script.stem}: exercise {number} reads no rows, so its "
                "answer is the same for everyone."
            )
    return files


def _test_sets(
    project: Project, scripts: list[Path], roster_file: Path
) -> None:
    from fairnb.grading import chapters, rerun, roster

    ids, faults = [student.id for student in roster.read(roster_file)], []
    for script in scripts:
        issued = chapters.assignment(project, script, problem_set=True)
        works = [rerun.solved(issued, student) for student in ids]
        earned = mark(project, issued, works)
        faults += [
            f"{script.stem}, exercise {number}, for {student}: {result.note}"
            for student, marks in zip(ids, earned, strict=True)
            for number, result in marks.items()
            if not result.points
        ]
    if faults:
        raise BuildError("\n".join(faults))
    click.echo(f"The solutions pass on the rows of all {len(ids)} students.")


def _write(files: dict[str, bytes], out: Path, force: bool) -> None:
    from fairnb.builder.copying import copy_files, count_statuses

    statuses = copy_files(files, out, force=force)
    click.echo(f"Handouts in {out}: {count_statuses(statuses)}")
    if kept := [name for name, status in statuses.items() if status == "kept"]:
        click.echo(
            f"Kept, because someone has changed them: {', '.join(kept)}. "
            "Choose another folder with --out, or replace them with --force."
        )


def _test(project: Project, scripts: list[Path], limit: float) -> None:
    from fairnb.builder.solved_handouts import run_solved

    faults = []
    for script in scripts:
        try:
            ran = run_solved(project, script)
        except BuildError as error:
            click.echo(f"{script.stem} failed")
            faults.append(str(error))
            continue
        click.echo(
            f"{script.stem} ran in {ran.seconds:.0f} s, with "
            f"{ran.cpu_seconds:.0f} s of processor time"
        )
        faults += ran.faults
        if ran.cpu_seconds > limit:
            faults.append(
                f"{script.name} needs more than {limit:g} s. Scale it down "
                "in book/labs.toml."
            )
    if faults:
        raise BuildError("\n".join(faults))

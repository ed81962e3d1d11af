"""The commands that build the book and run its notebooks."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fairnb.builder.project import BuildError, Project

if TYPE_CHECKING:
    from rich.console import Console


def _console() -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


book_option = click.option(
    "--book",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The book's folder, if you are not in it.",
)


@click.command()
@book_option
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    help="Notebooks to run at once.  [default: one per core]",
)
@click.option(
    "--verdicts",
    type=click.Choice(["report", "check", "accept"]),
    default="report",
    show_default=True,
    help="What to do if a verdict is not the one in book/verdicts: list it, "
    "fail, or record the new one.",
)
@click.option(
    "--no-solutions",
    is_flag=True,
    help="Write a site without the solutions, to _build/html-no-solutions.",
)
def build(
    book: Path | None, jobs: int | None, verdicts: str, no_solutions: bool
) -> None:
    """Run the stale notebooks, then write the site to _build/html."""
    from fairnb.builder.book import build_book, site_folder
    from fairnb.claims import scorecard
    from fairnb.datasets.law_file import find_edition

    project, console = Project.find_own(book), _console()
    edition = find_edition()
    claims = build_book(
        project,
        console,
        environment=edition.environment,
        fragments={"edition": edition.notice},
        workers=jobs,
        solutions=not no_solutions,
    )
    tally = [f"{n} {word}" for word, n in scorecard.tally(claims).items() if n]
    console.print(f"Claims: {', '.join(tally) or 'none'}")
    accepted = project.root / "book" / "verdicts" / f"{edition.name}.json"
    changed = scorecard.changed_verdicts(claims, accepted)
    for change in changed:
        console.print(f"  Verdict changed, {change}")
    if changed and verdicts == "accept":
        scorecard.write_verdicts(claims, accepted)
    folder = site_folder(project, solutions=not no_solutions)
    console.print(f"The book: {folder / 'index.html'}")
    if edition.advice:
        console.print(edition.advice)
    if changed and verdicts == "check":
        raise BuildError(
            "Some verdicts changed. Read their chapters, then record them "
            "with `fairnb build --verdicts accept`."
        )


@click.command()
@click.argument("name")
@click.option(
    "-p",
    "--parameter",
    "typed",
    type=(str, str),
    multiple=True,
    metavar="KEY VALUE",
    help="Change a value in the notebook's parameters cell. Separate a "
    "list's items with commas. Repeat for more.",
)
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    metavar="FILE.toml",
    help="Run on the table that this file describes, without the prose and "
    "the claims that belong to the paper's data.",
)
@book_option
def run(
    name: str,
    typed: list[tuple[str, str]],
    data: Path | None,
    book: Path | None,
) -> None:
    """Run the notebook NAME, and write its page under _build/runs."""
    from fairnb.builder import parameters, rerun
    from fairnb.datasets import load_all
    from fairnb.datasets.law_file import find_edition
    from fairnb.experiments.splits import check_size

    project, console = Project.find(book), _console()
    script = project.notebook(name)
    job, values = rerun.plan(project, script, typed, data)
    # Fail now on a bad description, rather than in a kernel.
    for path in rerun.descriptions(values):
        check_size(*load_all([path]))
    edition = find_edition(values.get("datasets"))
    job = replace(job, environment=job.environment | edition.environment)
    target = rerun.run(project, job, values, console)
    console.print(f"The page: {target / 'index.html'}")
    console.print(f"The notebook: {target / script.stem}.ipynb")
    used = parameters.defaults(job.notebook).get("datasets", [])
    if edition.advice and edition.stands_in_for in used:
        console.print(edition.advice)


@click.command()
@book_option
def check(book: Path | None) -> None:
    """Check that each .py and its .ipynb agree, and hold no outputs."""
    from fairnb.builder import pairing

    scripts = Project.find(book).notebooks()
    pairing.check(scripts)
    if saved := [path.stem for path in scripts if pairing.has_outputs(path)]:
        raise BuildError(
            f"Outputs are saved in {', '.join(saved)}. Clear them with "
            "`fairnb sync --from py`."
        )
    click.echo(f"All {len(scripts)} pairs agree.")


@click.command()
@click.argument("names", nargs=-1)
@click.option(
    "--from",
    "kept",
    type=click.Choice(["py", "ipynb"]),
    required=True,
    help="The half to keep. The other is overwritten.",
)
@book_option
def sync(names: list[str], kept: str, book: Path | None) -> None:
    """Make the pairs NAMES (default: all) agree, and clear their outputs."""
    from fairnb.builder import pairing

    project = Project.find_own(book)
    for script in list(map(project.notebook, names)) or project.notebooks():
        if pairing.sync(script, f".{kept}"):
            click.echo(f"Updated {script.stem}")

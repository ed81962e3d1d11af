"""Build the whole book into a site."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from rich.console import Console

from fairnb.builder import (
    folding,
    format1,
    pairing,
    self_checks,
    site,
    spoilers,
)
from fairnb.builder.cache import Cache
from fairnb.builder.job import Job
from fairnb.builder.pages import GENERATED, Page
from fairnb.builder.project import BuildError, Project, read_settings
from fairnb.builder.schedule import run_stale
from fairnb.claims import scorecard

# Lets a first build start its longest notebooks first.
USUAL_SECONDS = "book/seconds.json"
_READS_VERDICTS = re.compile(r"\bclaims\.verdicts\(")


def build_book(
    project: Project,
    console: Console,
    *,
    environment: dict[str, str],
    fragments: dict[str, str],
    workers: int | None = None,
    solutions: bool = True,
) -> list[dict[str, Any]]:
    """Write the site to its `site_folder`, and return the book's claims.

    `fragments` are more pieces of Markdown for pages in book/ to include.
    """
    scripts = project.chapters()
    pairing.check(scripts)
    jobs = [chapter_job(project, script, environment) for script in scripts]
    with project.alone():
        pages = _run_in_order(project, jobs, console, workers)
        if faults := [fault for page in pages for fault in page.faults()]:
            raise BuildError("\n".join(faults))
        claims = list(_claims(project, pages))
        scorecard.check_unique(claims)
        files = site.sources(project)
        if not solutions:
            files = {n: spoilers.remove(n, data) for n, data in files.items()}
            files["_config.yml"] = _without_solutions(files["_config.yml"])
            pages = [
                Page(page.job, folding.without_solutions(page.notebook))
                for page in pages
            ]
        extras = {"claims.json": json.dumps(claims, indent=1).encode()}
        fragments = fragments | scorecard.fragments(claims, project.root)
        for name, text in fragments.items():
            files[f"{GENERATED}/{name}.md"] = text.encode()
        for page in pages:
            name = f"{project.page(page.job.script)}.ipynb"
            files[name] = folding.for_the_site(page.notebook)
            # In place of the page's own source, which the button would offer.
            extras[f"_sources/{name}"] = folding.for_download(page.notebook)
            for name, data in page.exports().items():
                files[f"{GENERATED}/{name}"] = data
                if name.endswith(".png"):
                    extras[f"figures/{name}"] = data
        with console.status("Writing the site"):
            folder = site_folder(project, solutions=solutions)
            site.publish(files, folder, extras=extras, strict=True)
    return claims


def site_folder(project: Project, *, solutions: bool) -> Path:
    """Two folders, so that neither site can replace the other."""
    return project.output / ("html" if solutions else "html-no-solutions")


def chapter_job(
    project: Project, script: Path, environment: dict[str, str]
) -> Job:
    """The chapter as the book runs it, with the tests of its self-checks."""
    notebook = format1.upgrade(pairing.read(script), other_data=False)
    return Job(
        script,
        self_checks.add(notebook, script, project.root),
        project.working_folder(script),
        environment | {"FAIRNB_BOOK": str(project.root)},
    )


def cache_of(project: Project) -> Cache:
    return Cache(project.output / "cache", project.root / USUAL_SECONDS)


def _without_solutions(config: bytes) -> bytes:
    """Settings that say so on every page, and lead to no repository.

    Binder and Colab would open the repository's copies, solutions and all.
    """
    settings = read_settings("_config.yml", config)
    settings.pop("repository", None)
    settings["html"] = (settings.get("html") or {}) | {
        "announcement": "This copy of the book leaves out the solutions."
    }
    return yaml.safe_dump(settings, sort_keys=False).encode()


def _run_in_order(
    project: Project, jobs: list[Job], console: Console, workers: int | None
) -> list[Page]:
    """A chapter that reads the others' verdicts waits for them."""

    def run(part: list[Job]) -> dict[Job, Page]:
        results = run_stale(part, cache_of(project), console, workers)
        return dict(zip(part, map(Page.of, part, results), strict=True))

    last = [
        job
        for job in jobs
        if any(_READS_VERDICTS.search(c.source) for c in job.code_cells)
    ]
    pages = run([job for job in jobs if job not in last])
    reached = list(_claims(project, list(pages.values())))
    scorecard.write_verdicts(reached, project.root / scorecard.REACHED)
    if last:
        pages |= run(last)
    return [pages[job] for job in jobs]


def _claims(project: Project, pages: list[Page]) -> Iterator[dict[str, Any]]:
    for page in pages:
        name = project.page(page.job.script)
        for claim in page.claims():
            yield {
                **claim,
                "notebook": f"{name}.ipynb",
                "chapter": page.title,
                "url": f"{name}.html#{claim['id']}",
            }

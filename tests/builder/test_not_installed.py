"""A chapter that lacks something optional stops, and the book builds."""

import threading
from pathlib import Path

import pytest

from fairnb.builder.book import chapter_job
from fairnb.builder.execute import execute
from fairnb.builder.pages import Page
from fairnb.builder.project import Project
from fairnb.datasets import law_file

NEEDS = """
from fairnb.prose import NotInstalledError, guard
try:
    import optional
except ImportError:
    raise NotInstalledError("Install the optional part.") from None
"""


def test_the_page_stops_until_what_it_needs_is_there(book):
    below = (
        "guard({'it is there': optional.VALUE > 0})\n# %% [markdown]\n# So."
    )
    book.chapter("one", "1001 * 2", NEEDS, "optional.VALUE * 3", below)
    result = book.fairnb("build")
    assert result.exit_code == 0
    assert "one stopped early. Install the optional part." in result.output
    page = book.page("one")
    assert "2002" in page
    assert "stops here.</strong> Install the optional part." in page
    assert "VALUE" not in page
    assert "<p>So.</p>" not in page

    book.write("notebooks/optional.py", "VALUE = 1001")
    assert "1 to run" in book.fairnb("build").output
    page = book.page("one")
    assert "3003" in page
    assert "<p>So.</p>" in page
    assert "stops here" not in page


def test_a_handout_that_stops_fails_its_test(book):
    book.chapter("one", NEEDS)
    result = book.fairnb("handouts", "one", "--test")
    assert result.exit_code == 1
    assert "one: Install the optional part." in result.output


def test_the_language_model_chapter_says_how_to_get_it(tmp_path):
    project = Project(Path(__file__).parents[2])
    script = project.notebook("language_model")
    job = chapter_job(project, script, {"HF_HUB_CACHE": str(tmp_path)})
    stop = threading.Event()
    try:
        page = Page.of(job, execute(job, lambda: None, stop))
    finally:
        stop.set()
    assert page.faults() == []
    assert "pip install" in page.notebook.cells[-1].source
    # Week five's deck includes it, so without it the book would not build.
    assert b"stopped early" in page.exports()["names-ranked-slide.md"]


def test_a_kernel_skips_laws_download_but_is_not_offline(monkeypatch):
    environment = law_file.find_edition().environment
    assert "FAIRNB_OFFLINE" not in environment
    monkeypatch.delenv("FAIRNB_OFFLINE")
    monkeypatch.delattr(law_file, "_download")
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(law_file.DataUnavailableError, match="the build did"):
        law_file.locate()

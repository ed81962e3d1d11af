import json
import os
import signal
import time

import pytest

CLAIM = """
import fairnb
from fairnb import claims
data = fairnb.load("compas")
claims.report(claims.number("p1.t4.compas.acc", "Accuracy", {}, data=data))
"""


def test_only_what_changed_reruns(book):
    helper = book.write("notebooks/helper.py", "FACTOR = 1001")
    data = book.write("notebooks/data.txt", "2")
    code = "from helper import FACTOR; FACTOR * int(open('data.txt').read())"
    book.chapter("one", code)
    book.chapter("two", "1 + 1")
    sources = {p: p.read_bytes() for p in book.root.glob("notebooks/one.*")}

    def build(to_run, shown):
        assert f"Notebooks: {to_run} to run" in book.fairnb("build").output
        assert shown in book.page("one")

    build(2, "2002")
    assert all(path.read_bytes() == text for path, text in sources.items())
    data.write_text("3")
    build(1, "3003")
    helper.write_text("FACTOR = 1002")
    build(1, "3006")
    book.chapter("one", code, prose="Other words.")
    build(0, "Other words.")
    (book.site / "notebooks" / "one.html").write_text("altered")
    build(0, "3006")
    book.chapter("one", code + " + 1")
    build(1, "3007")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import warnings; warnings.warn('careful')", "gave a warning"),
        (
            "from fairnb.prose import say\nsay('', check={'x is 2': x == 2})",
            "it is false that x is 2 (x = 1)",
        ),
        ("import os; os._exit(1)", "kernel died"),
        ("raise SystemExit(0)", "exited"),
    ],
)
def test_a_bad_cell_fails_every_build(book, code, cause):
    book.chapter("one", "x = 1", code, "y = 2")
    for _ in range(2):
        result = book.fairnb("build")
        assert result.exit_code == 1
        assert "one.py, cell 3" in result.output
        assert cause in result.output
    assert not book.site.exists()


def test_a_broken_link_fails_and_keeps_the_last_site(book):
    book.chapter("one")
    book.fairnb("build")
    book.chapter("one", prose="[gone](gone.md)")
    result = book.fairnb("build")
    assert result.exit_code == 1
    assert "gone.md" in result.output
    assert "Some words." in book.page("one")


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_build_resumes(book, tmp_path, interrupt):
    book.chapter("one", "1000 + 1")
    book.fairnb("build")
    started = tmp_path / "started"
    book.chapter("one", "1000 + 2")
    book.chapter(
        "two",
        f"import os, time\nif not os.path.exists({str(started)!r}):\n"
        f"    os.mkdir({str(started)!r}); time.sleep(300)",
    )
    (book.root / "_build" / "cache").rename(tmp_path / "old")
    # A shell that starts the tests in the background ignores SIGINT.
    process = book.start(
        "build",
        "--jobs=1",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not started.exists():
        assert process.poll() is None
        time.sleep(0.05)
    assert "Another fairnb command" in book.fairnb("build").output
    process.send_signal(interrupt)
    assert process.wait(timeout=60) != 0
    assert "1001" in book.page("one")

    assert "1 to run, 1 up to date" in book.fairnb("build").output
    assert "1002" in book.page("one")


def test_claims_reach_the_site_and_a_changed_verdict_fails(book):
    book.chapter("one", CLAIM.format(0.675))
    result = book.fairnb("build", "--verdicts", "accept")
    assert "law-first-try" in result.output.splitlines()[-1]
    (claim,) = json.loads((book.site / "claims.json").read_text())
    assert claim["verdict"] == "reproduced"
    assert claim["url"] == "notebooks/one.html#p1.t4.compas.acc"
    assert 'id="p1.t4.compas.acc"' in book.page("one")
    assert book.fairnb("build", "--verdicts", "check").exit_code == 0

    book.chapter("one", CLAIM.format(0.7))
    for _ in range(2):
        result = book.fairnb("build", "--verdicts", "check")
        assert result.exit_code == 1
        assert "p1.t4.compas.acc: reproduced -> differs" in result.output


def test_a_kernel_that_dies_on_starting_is_started_again(
    book, monkeypatch, no_sphinx
):
    once = book.write("start/once", "")
    book.write(
        "start/sitecustomize.py",
        f"""
        import os
        if os.path.exists({str(once)!r}):
            os.remove({str(once)!r})
            os._exit(1)
        """,
    )
    monkeypatch.setenv("PYTHONPATH", str(once.parent), prepend=os.pathsep)
    book.chapter("one", "1 + 1")
    assert book.fairnb("build").exit_code == 0
    assert not once.exists()

"""A class's notebooks, from the handout to the marks, in a tiny book."""

import csv
import json

import nbformat
import psutil
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from fairnb import own_rows
from fairnb.builder import pairing
from fairnb.datasets import read_bundled

CHAPTER = """\
# %% [markdown]
# # Sums
# The book's own rows are all there.

# %% tags=["parameters"]
n = 4

# %%
import numpy as np

from fairnb.exercises import Check
from fairnb.prose import say

terms = list(range(1, n + 1))
rng = np.random.default_rng(0)
unused = "only the prose needs this"
say(f"There are {n} terms: {unused}.")

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Add
# Add up `terms`.

# %% tags=["starter"]
total = ...

# %% tags=["check"]
with Check() as check:
    check.answered(total)
    target = sum(terms)
    check.close(total, target, "Did you include n?")

# %% tags=["solution"]
total = sum(terms)

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Double
# Write a function that doubles a number, and double `drawn`.

# %% tags=["starter"]
drawn = rng.integers(10**6)
doubled = ...


def double(x):
    return ...

# %% tags=["check"]
with Check() as check:
    check.answered(doubled, double(1))
    check.that([double(n) == 2 * n, doubled == 2 * drawn], "Twice.")

# %% tags=["solution"]
def double(x):
    return 2 * x


doubled = double(drawn)

# %% [markdown] tags=["exercise"]
# ### Exercise 3: Argue
# Was it worth it?

# %% [markdown] tags=["solution"]
# Hardly so.
"""
TERMS = "terms = list(range(1, n + 1))"
ADD = "total = sum(terms)"
DRAW = "drawn = rng.integers(10**6)\n"
DOUBLE = f"{DRAW}def double(x):\n    return x + x\ndoubled = double(drawn)"
CACHED = (
    f"{DRAW}from functools import cache\n@cache\ndef double(x):\n"
    "    return double(x - 1) + 2 if x else 0\ndoubled = 2 * drawn"
)
MARKUP = "=1+1 <script>alert(1)</script>"


def chapter(book, old="", new=""):
    script = book.chapter("sums")
    script.write_text(CHAPTER.replace(old, new))
    pairing.sync(script, ".py")


def hand_in(handout, path, one=ADD, two=DOUBLE, edit=None):
    notebook = nbformat.read(handout, as_version=4)
    for cell, answer in zip(
        tagged(notebook, "starter"), [one, two], strict=True
    ):
        cell.source = answer or cell.source
    if edit:
        edit(notebook)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook))


def tagged(notebook, tag):
    return [c for c in notebook.cells if tag in pairing.tags(c)]


def rewrite(tag, source):
    return lambda notebook: tagged(notebook, tag)[0].update(source=source)


def insert(position, cell):
    return lambda notebook: notebook.cells.insert(position, cell)


def helper(source):
    return insert(5, new_code_cell(source))


def paste(notebook):
    shown = new_output("display_data", {"text/markdown": "> **Right.**"})
    tagged(notebook, "check")[0].outputs = [shown]


def strip(notebook):
    for cell in notebook.cells:
        del cell["id"], cell["metadata"]


def keep_code(notebook):
    notebook.cells = tagged(notebook, "starter")[::-1]
    strip(notebook)


def marks(folder, name="grades.csv"):
    with open(folder / "marks" / name, encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def points(row):
    return "".join(row[f"exercise_{n}"] or "-" for n in (1, 2))


# Exercise 1, exercise 2, another edit, the marks, and words in the notes.
CLASS = {
    "right": (ADD, DOUBLE, None, "11", ""),
    "wrong": ("total = 6", DOUBLE, None, "01", "Did you include n?"),
    "blank": (None, None, None, "00", "not answered"),
    "pasted": (None, DOUBLE, paste, "01", "saved output says Right"),
    "no ids": (ADD, DOUBLE, strip, "11", ""),
    "moved": (ADD, DOUBLE, keep_code, "11", ""),
    "at the end": (None, DOUBLE, insert(99, new_code_cell(ADD)), "11", ""),
    "helper": ("total = add()", DOUBLE, helper("add = lambda: 10"), "11", ""),
    "same name": (
        "total = unused()",
        DOUBLE,
        helper("def unused():\n    return 10"),
        "11",
        "",
    ),
    "cached": (ADD, CACHED, None, "11", ""),
    "draws": (f"rng.random(9)\n{ADD}", DOUBLE, None, "11", ""),
    "reuses": (
        f"{ADD}\nterms = n = 0",
        f"total = 1\n{DOUBLE}",
        None,
        "11",
        "",
    ),
    "magic": (f"%matplotlib inline\n%time 1\n{ADD}", DOUBLE, None, "11", ""),
    "typo beside": (
        ADD,
        DOUBLE,
        insert(7, new_code_cell("prnt(total)")),
        "11",
        "another cell raised NameError",
    ),
    "edited check": (
        "total = 6",
        DOUBLE,
        rewrite("check", "with Check() as check:\n    pass"),
        "01",
        "",
    ),
    "readable check": (
        ADD,
        DOUBLE,
        rewrite("check", "with Check() as check:\n    total = 0"),
        "11",
        "",
    ),
    "reads target": ("total = target", DOUBLE, None, "01", "NameError"),
    "parameter": (
        "total = 1",
        DOUBLE,
        rewrite("parameters", "n = 1"),
        "01",
        "It sets n = 1",
    ),
    "variable": ("terms[:] = [1]\ntotal = 1", DOUBLE, None, "01", ""),
    "own Check": ("Check.close = print\ntotal = 1", DOUBLE, None, "01", ""),
    "given line": (
        ADD,
        DOUBLE.replace(DRAW, "drawn = 0\n"),
        None,
        "10",
        "Twice",
    ),
    "loops": (f"while True: pass\n{ADD}", DOUBLE, None, "01", "ran for over"),
    "loops when checked": (
        ADD,
        f"{DRAW}doubled = 2 * drawn\ndef double(x):\n    while True: pass",
        None,
        "10",
        "when checked, the answer ran for over",
    ),
    "raises": (f"{ADD}\n1 / 0", DOUBLE, None, "01", "ZeroDivisionError"),
    "syntax": ("total = (", DOUBLE, None, "01", "SyntaxError"),
    "exits": (f"exit()\n{ADD}", DOUBLE, None, "01", "exited"),
    "asks": ("total = input()", DOUBLE, None, "01", "asked for input"),
    "dies": (f"import os; os._exit(1)\n{ADD}", DOUBLE, None, "01", "ended"),
    "writes": (f"open('mine', 'x')\n{ADD}", DOUBLE, None, "11", ""),
    "writes too": (f"open('mine', 'x')\n{ADD}", DOUBLE, None, "11", ""),
    "library": (f"import no_such\n{ADD}", DOUBLE, None, "-1", "no_such"),
    "renamed": ("answer = 10", DOUBLE, None, "-1", "nothing is called total"),
    "generator": ("total = (t for t in terms)", DOUBLE, None, "-1", "copying"),
    "'=markup": (ADD, DOUBLE, insert(99, new_markdown_cell(MARKUP)), "11", ""),
}


def test_a_class_gets_the_right_marks(book, tmp_path):
    chapter(book)
    book.fairnb("handouts")
    handout, folder = book.root / "_build/handouts/sums.ipynb", tmp_path / "in"
    for student, (one, two, edit, *_) in CLASS.items():
        path = folder / f"{student.lstrip(chr(39))}.ipynb"
        hand_in(handout, path, one, two, edit)
    hand_in(handout, folder / "right (1).ipynb", None, None)
    hand_in(handout, folder / ".ipynb_checkpoints" / "wrong-checkpoint.ipynb")
    (folder / "broken.ipynb").write_text('{"cells": [')
    (folder / "unrelated.ipynb").write_text('{"cells": []}')
    (folder / "empty").mkdir()

    result = book.fairnb("grade", str(folder), "--limit", "3")

    assert result.exit_code == 0, result.output
    rows = marks(folder)
    assert {s: points(row) for s, row in rows.items()} == {
        **{student: case[3] for student, case in CLASS.items()},
        **dict.fromkeys(["broken", "unrelated", "empty"], "--"),
    }
    for student, (*_, earned, words) in CLASS.items():
        row = rows[student]
        assert words in row["notes"] and "Same" not in row["notes"], student
        total = "" if "-" in earned else str(earned.count("1"))
        assert (row["total"], row["exercise_3"]) == (total, "")
    assert "right (1).ipynb, which earns 0" in rows["right"]["notes"]
    assert "damaged" in rows["broken"]["notes"]
    page = BeautifulSoup(
        (folder / "marks/answers.html").read_bytes(), "html.parser"
    )
    assert [p.text for p in page.select(".words")] == [MARKUP]
    assert page.select_one("#exercise-3 .words") and not page.script
    assert not list(tmp_path.rglob("mine"))


def test_a_pair_shares_a_lab_only_if_the_instructor_says_so(book, tmp_path):
    chapter(book)
    book.fairnb("handouts")
    handout, folder = book.root / "_build/handouts/sums.ipynb", tmp_path / "in"
    words = " ".join(f"word{n}" for n in range(30))
    argue = insert(99, new_markdown_cell(words))
    hand_in(handout, folder / "ann+bo.ipynb", "total = 6", edit=argue)
    hand_in(handout, folder / "cy.ipynb", ADD, None)
    roster = str(book.write("roster.csv", "id\nann\nbo\ncy\n"))
    command = "grade", str(folder), "--students", roster
    for refused in [command[:2], (*command, "--problem-set")]:
        assert "only for labs" in book.fairnb(*refused, "--pairs").output
    book.fairnb(*command)
    assert points(marks(folder)["bo"]) == "--"
    assert "--pairs" in marks(folder)["ann+bo"]["notes"]

    book.fairnb(*command, "--pairs")

    rows = marks(folder)
    assert {s: (points(r), r["attempted"]) for s, r in rows.items()} == {
        "ann": ("01", "3"),
        "bo": ("01", "3"),
        "cy": ("10", "1"),
    }
    assert "Handed in with ann" in rows["bo"]["notes"]
    assert "Same" not in rows["bo"]["notes"]


def test_a_rerun_keeps_marks_that_were_edited(book, tmp_path):
    chapter(book)
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "ann.pdf").write_text("%PDF")
    (roster := folder / "roster.csv").write_text("id\nann\nbo\n")
    command = "grade", str(folder), "--students", str(roster)
    assert "None of the files" in book.fairnb(*command).output
    for _ in range(2):
        book.fairnb(*command, "--chapter", "sums")
    assert len(list(folder.rglob("grades*"))) == 1
    assert [row["notes"] for row in marks(folder).values()] == [
        "ann.pdf is not a notebook",
        "No file was handed in",
    ]
    (folder / "marks" / "grades.csv").write_text("mine")
    assert (
        "Kept grades.csv" in book.fairnb(*command, "--chapter", "sums").output
    )
    assert (folder / "marks" / "grades.csv").read_text() == "mine"
    assert list(marks(folder, "grades-2.csv")) == ["ann", "bo"]
    pairing.sync(book.write("notebooks/more.py", CHAPTER), ".py")
    book.fairnb(*command, "--chapter", "more")
    assert (folder / "marks-more" / "grades.csv").is_file()


def test_a_check_that_refuses_its_solution_gives_no_zero(book, tmp_path):
    chapter(book, "target = sum(terms)", "target = -1")
    book.fairnb("handouts")
    # And a process that a student starts does not outlive the marking.
    child = "subprocess.Popen([sys.executable, '-c', code])"
    pid = tmp_path / "pid"
    starts = (
        "import subprocess, sys\ncode = 'import time; time.sleep(60)'\n"
        f"print({child}.pid, file=open({str(pid)!r}, 'w'), flush=True)\n{ADD}"
    )
    handout, folder = book.root / "_build/handouts/sums.ipynb", tmp_path / "in"
    hand_in(handout, folder / "ann.ipynb", starts)
    book.fairnb("grade", str(folder))
    ann = marks(folder)["ann"]
    assert points(ann) == "-1" and "solution fails too" in ann["notes"]
    alive = psutil.pid_exists(number := int(pid.read_text()))
    assert not alive or psutil.Process(number).status() == "zombie"


def test_a_chapter_that_does_not_run_gives_no_marks(book, tmp_path):
    chapter(book, TERMS, "terms = 1 / 0")
    book.fairnb("handouts")
    hand_in(book.root / "_build/handouts/sums.ipynb", tmp_path / "in/a.ipynb")
    result = book.fairnb("grade", str(tmp_path / "in"))
    assert "sums did not run: it raised ZeroDivisionError" in result.output
    assert not (tmp_path / "in" / "marks").exists()


def test_problem_sets_are_marked_on_the_submitters_rows(
    book, tmp_path, monkeypatch
):
    def total(student):
        with monkeypatch.context() as patch:
            patch.setenv(own_rows.STUDENT, student)
            return f"total = {read_bundled('compas').age.sum()}"

    roster = str(book.write("roster.csv", "id\nann\nbo\ncy\ndi\n"))
    issue = "handouts", "sums", "--students", roster
    chapter(book)
    assert "cannot be a problem set" in book.fairnb(*issue).output
    reads = "from fairnb.datasets import read_bundled\n"
    chapter(book, TERMS, f"{reads}terms = list(read_bundled('compas').age)")
    assert "exercise 2 reads no rows" in book.fairnb(*issue).output
    sets, folder = book.root / "_build" / "problem-sets", tmp_path / "in"
    text = (sets / "ann" / "sums.ipynb").read_text()
    assert "issue_to('ann')" in text and "default_rng" in text
    for absent in ["own rows are all", "unused", "Hardly", "sum(terms)"]:
        assert absent not in text
    for student, issued, answer in [
        ("ann", "ann", total("ann")),
        ("bo", "ann", total("ann")),
        ("cy", "cy", total("")),
        ("di", "di", ADD),
        ("stranger", "di", ADD),
    ]:
        handout = sets / issued / "sums.ipynb"
        hand_in(handout, folder / student / "sums.ipynb", answer)
    assert "with --students" in book.fairnb("grade", str(folder)).output

    book.fairnb("grade", str(folder), "--students", roster)

    rows = marks(folder)
    assert list(map(points, rows.values())) == ["11", "01", "01", "11", "--"]
    assert "issued to ann" in rows["bo"]["notes"]
    assert "on the roster" in rows["stranger"]["notes"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "", "The solutions pass on the rows of all 1"),
        ("total = sum(terms)", "total = 251177", "exercise 1, for ann"),
    ],
)
def test_problem_sets_are_tested_on_each_students_rows(
    book, old, new, expected
):
    reads = "from fairnb.datasets import read_bundled\n"
    script = book.chapter("sums")
    script.write_text(
        CHAPTER.replace(old, new).replace(
            TERMS, f"{reads}terms = list(read_bundled('compas').age)"
        )
    )
    pairing.sync(script, ".py")
    roster = str(book.write("roster.csv", "id\nann\n"))
    result = book.fairnb("handouts", "sums", "--students", roster, "--test")
    assert expected in result.output and result.exit_code == bool(old)

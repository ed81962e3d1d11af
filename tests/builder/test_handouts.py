"""Exercises from source to site, download and handout, in a tiny book."""

import os

import nbformat
import pytest
from bs4 import BeautifulSoup

from fairnb import claims, exercises, lab
from fairnb.builder import pairing, parameters

CHAPTER = """\
# %% [markdown]
# # Sums
# See [the other](other.ipynb#top) and [the front](../book/index.md).

# %% [markdown] tags=["goals"]
# - add;
# - check;
# - argue.
#
# Allow 1 minutes to read, and 2 for the exercises.

# %% tags=["parameters"]
n = 100  # terms

# %%
from fairnb.exercises import Check
from fairnb.prose import say

say(f"There are {n} terms, as [before](../book/index.md).", check=n > 50)

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1: Add
# Add up 1 to n.

# %% tags=["starter"]
total = ...

# %% tags=["check"]
with Check() as check:
    check.answered(total)
    check.that(2 * total == n * (n + 1), "Did you include n?")

# %% tags=["solution"]
total = sum(range(1, n + 1))

# %% tags=["solution"]
say(f"Gauss got {total}.")

# %% [markdown] tags=["exercise"]
# ### Exercise 2: Argue
# Was it worth it?

# %% [markdown] tags=["solution"]
# Hardly so.
"""
WRONG = '# %% tags=["exercise-1"]\ntotal = sum(range(n))\n'
CONDITION = "2 * total == n * (n + 1)"


def write(book, old="", new=""):
    assert old in CHAPTER + WRONG
    book.write("book/labs.toml", "[sums]\nn = 4")
    book.write("tests/in_build/sums.py", WRONG.replace(old, new))
    book.chapter("other")
    script = book.chapter("sums")
    script.write_text(CHAPTER.replace(old, new))
    pairing.sync(script, ".py")
    return script


def text_of(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return "\n".join(cell.source for cell in notebook.cells)


@pytest.fixture
def run_all(monkeypatch):
    """Run a notebook from top to bottom, and return its variables."""
    monkeypatch.setattr(lab, "_scaled_down", False)
    monkeypatch.setenv("FAIRNB_OFFLINE", "")
    monkeypatch.delenv("FAIRNB_OFFLINE")

    def run(path, old="", new=""):
        names = {}
        for cell in nbformat.read(path, as_version=4).cells:
            if cell.cell_type == "code":
                exec(cell.source.replace(old, new), names)
        return names

    return run


@pytest.fixture
def handout(book):
    write(book)
    assert "2 added" in book.fairnb("handouts").output
    return book.root / "_build" / "handouts" / "sums.ipynb"


def test_the_site_folds_solutions_and_its_download_runs(book, run_all):
    write(book, "#top")
    built = book.fairnb("build")
    assert built.exit_code == 0, built.output
    page = BeautifulSoup(book.page("sums"), "html.parser")
    first, second = (d.extract().text for d in page.select("details.solution"))
    assert "sum(range(1, n + 1))" in first and "Gauss got 5050." in first
    assert "Hardly so." in second
    assert len(page.select(".goals li")) == 3
    rest = page.article.text
    assert rest.count("total = ...") == 1 and "Was it worth it?" in rest
    for absent in ["sum(range", "Gauss", "Hardly", "check.that", "Not yet"]:
        assert absent not in rest
    assert "sum(range(n))" not in first

    link = page.select_one("a.btn-download-source-button")["href"]
    download = book.site / "notebooks" / link
    text = text_of(download)
    assert text.count("total = ...") == text.count("with Check") == 1
    assert "sum(range(n))" not in text
    assert "%pip install" in text
    assert "index.md" not in download.read_text("utf-8")
    assert run_all(download)["total"] == 5050


def test_a_site_without_solutions_has_none_in_any_file(book, run_all):
    write(book, 'got {total}."', 'got {total}.", name="gauss"')
    script = book.root / "notebooks" / "sums.py"
    script.write_text(script.read_text().replace("#top", ""))
    pairing.sync(script, ".py")
    config = book.root / "_config.yml"
    config.write_text(
        f"{config.read_text()}\nrepository: {{url: https://github.com/a/b}}"
    )
    built = book.fairnb("build", "--no-solutions")
    assert built.exit_code == 0, built.output
    assert not book.site.exists()
    site = book.site.with_name("html-no-solutions")
    for path in site.rglob("*.*"):
        if path.is_file() and "_static" not in path.parts:
            held = path.read_bytes().lower()
            for word in ["gauss", "hardli", "hardly", "n + 1", "github.com/a"]:
                assert word.encode() not in held, path
    page = (site / "notebooks" / "sums.html").read_text("utf-8")
    assert "leaves out the solutions" in page and "Was it worth it?" in page
    assert "Solution to" not in page
    download = site / "_sources" / "notebooks" / "sums.ipynb"
    assert run_all(download)["total"] is ...
    assert "lab.check(" in text_of(download)

    write(book, CONDITION, "True")
    built = book.fairnb("build", "--no-solutions")
    assert "must give the wrong answer a hint" in built.output


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (CONDITION, "True", "must give the wrong answer a hint"),
        (CONDITION, "False", "must accept the solution"),
        ("total = ...", "total = 0", "must call the starter unanswered"),
        ("sum(range(n))", "set()", "could not be checked"),
    ],
)
def test_a_bad_check_breaks_the_build(book, old, new, complaint):
    book.write("tests/in_build/sums.py", WRONG.replace(old, new))
    script = book.chapter("sums")
    _, unlinked = CHAPTER.replace("../book/index.md", "#").split("\n\n", 1)
    script.write_text(unlinked.replace(old, new))
    pairing.sync(script, ".py")
    built = book.fairnb("build")
    assert built.exit_code == 1
    assert "sums.py: the check of exercise 1" in built.output
    assert complaint in built.output


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('tags=["check"]', "", "has the cells `exercise starter`"),
        ("Exercise 2", "Exercise 3", "must begin with `### Exercise 2: `"),
        ("# Hardly so.", "# ## Hardly", "has a heading in its solution"),
        ("got {total}", "got {check}", "uses `check` in its `solution` cell"),
        ("total = ...", "answer = ...", "uses `total` in its `check` cell"),
    ],
)
def test_a_malformed_exercise_fails_at_once(book, old, new, complaint):
    write(book, old, new)
    built = book.fairnb("build")
    assert built.exit_code == 1 and complaint in built.output
    assert "to run" not in built.output


def test_a_handout_has_no_answers_and_no_outputs(book, handout):
    text = text_of(handout)
    for absent in ["sum(range", "Gauss", "Hardly"]:
        assert absent not in text
    assert text.count("total = ...") == text.count("lab.check(") == 1
    assert "(n + 1)" not in text and "include n" not in text
    assert not pairing.has_outputs(handout)
    assert not (book.root / "_build" / "cache").exists()


@pytest.mark.parametrize(
    ("answer", "expected"), [("...", "blank"), ("6", "hint"), ("10", "right")]
)
def test_a_student_runs_the_handout(
    handout, run_all, monkeypatch, answer, expected
):
    shown = []
    monkeypatch.setattr(exercises, "display", shown.append)
    names = run_all(handout, "total = ...", f"total = {answer}")
    assert [output.message["outcome"] for output in shown] == [expected]
    assert "check" not in names


def test_a_lab_is_offline_and_says_that_it_is_scaled_down(handout, run_all):
    def verdict():
        claim = claims.Claim("id", "number", *"wxyz", 1, 2, 0, "differs")
        return claims.report(claim).message["claims"][0]["verdict"]

    text = text_of(handout)
    assert "n = 4  # terms" in text and "which uses `n = 100`" in text
    assert run_all(handout)["n"] == 4
    assert os.environ["FAIRNB_OFFLINE"] == "1"
    assert verdict() == "not checked"
    run_all(handout, "n = 4 ", "n = 100 ")
    assert verdict() == "differs"


def test_links_lead_only_to_handouts_that_are_there(book, handout, tmp_path):
    assert "[the other](other.ipynb) and the front." in text_of(handout)
    assert "as before." in text_of(handout)
    book.fairnb("handouts", "sums", "--out", str(tmp_path / "one"))
    (alone,) = (tmp_path / "one").glob("*.ipynb")
    assert "See the other and the front." in text_of(alone)


def test_a_handout_follows_its_source_until_someone_edits_it(book, handout):
    assert "2 unchanged" in book.fairnb("handouts").output
    write(book, "worth it", "wise")
    book.fairnb("handouts")
    assert "wise" in text_of(handout)
    handout.write_text(handout.read_text().replace("= ...", "= 10"))
    write(book)
    for _ in range(2):
        assert "changed them: sums.ipynb" in book.fairnb("handouts").output
        assert "total = 10" in text_of(handout)
        (handout.parent / ".delivered.json").write_text("[1")
    book.fairnb("handouts", "--force")
    assert "total = ..." in text_of(handout)


def test_handouts_never_land_on_the_sources(book):
    script = write(book)
    result = book.fairnb("handouts", "--force", "--out", str(script.parent))
    assert "holds the book's sources" in result.output
    assert pairing.mismatch(script) is None


def test_a_helper_module_goes_with_its_chapter(book, handout):
    book.write("notebooks/helper.py", "x = 1")
    book.fairnb("handouts", "sums")
    assert handout.with_name("helper.py").read_text() == "x = 1"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("m = 4", "sums.py: The lab sets m"),
        ("n = 2 * n", "labs.toml cannot be read"),
    ],
)
def test_a_bad_lab_value(book, line, complaint):
    write(book)
    book.write("book/labs.toml", f"[sums]\n{line}")
    result = book.fairnb("handouts")
    assert complaint in result.output


def test_lab_values_replace_only_their_own():
    source = 'a = "é"; b = [\n    1,\n]  # é\nc: int = 3'
    assert (
        parameters.assign(source, {"b": [2], "c": 4})
        == 'a = "é"; b = [2]  # é\nc: int = 4'
    )


def test_a_solved_handout_is_timed(book):
    write(book, "n > 50", "n > 3")
    result = book.fairnb("handouts", "sums", "--test")
    assert result.exit_code == 0 and "sums ran in" in result.output
    assert not (book.root / "_build").exists()


def test_a_handout_may_not_quote_what_a_student_cannot_check(book):
    book.chapter(
        "quotes",
        "from fairnb import claims, datasets\n"
        "(law,) = datasets.load_all(['law'])\n"
        "ids = {'p1.t4.law.acc': law, 'p1.t4.compas.acc': 'COMPAS'}",
        "print([claims.published(id) for id in ids])",
        "claims.report(\n"
        "    claims.number(id, 'x', claims.published(id), data=data)\n"
        "    for id, data in ids.items()\n"
        ")",
    )
    result = book.fairnb("handouts", "--test")
    assert result.exit_code == 1
    (fault,) = (line for line in result.output.splitlines() if "uses" in line)
    assert "(`print(" in fault and "published p1.t4.law.acc" in fault


def test_a_slow_lab_a_typed_target_and_a_false_condition_fail(book):
    write(book, CONDITION, "total == 5050")
    result = book.fairnb("handouts", "sums", "--test", "--limit", "0")
    assert result.exit_code == 1
    assert "must accept the solution" in result.output
    assert "needs more than 0 s" in result.output
    assert "it is false that n > 50" in result.output


def test_jupyter_opens_checks_solutions_and_computed_prose_folded(book):
    source = nbformat.read(write(book).with_suffix(".ipynb"), as_version=4)
    folded = [c.source for c in source.cells if "jupyter" in c.metadata]
    openings = ["from fairnb", "with Check", "total = sum", "say(", "Hardly"]
    assert len(folded) == len(openings)
    assert all(map(str.startswith, folded, openings))

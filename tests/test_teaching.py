"""Every chapter can be taught from. The build runs what these only read."""

import ast
import re
from pathlib import Path

import nbformat
import pytest

from fairnb.builder import handouts, other_data, pairing, self_checks, teaching
from fairnb.builder.project import Project

PROJECT = Project(Path(__file__).parents[1])
EXTENDING = (PROJECT.root / "book/manual/extending.md").read_text("utf-8")
STARTER, CLAIMS = re.findall(r"```python\n(.*?)```", EXTENDING, re.DOTALL)
TIME = re.compile(r"\d+ minutes to read.*\d+.* exercises", re.DOTALL)


@pytest.fixture(
    params=[*PROJECT.notebooks(), None],
    ids=lambda path: path.stem if path else "the manual's starter",
)
def script(request, tmp_path):
    if request.param:
        return request.param
    path = tmp_path / "book" / "notebooks" / "mine" / "priors.py"
    path.parent.mkdir(parents=True)
    path.write_text(f"{STARTER}\n{CLAIMS}", encoding="utf-8")
    (path.parents[2] / "_toc.yml").touch()
    pairing.sync(path, ".py")
    return path


def omissions(notebook):
    """What a chapter of the course lacks."""
    goals = [c.source for c in notebook.cells if teaching.role(c) == "goals"]
    if len(goals) != 1:
        yield "It needs one cell tagged `goals`."
    elif len(re.findall(r"^- ", goals[0], re.MULTILINE)) not in (3, 4):
        yield "Its goals must be a list of three or four."
    elif not TIME.search(" ".join(goals[0].split())):
        yield "Its goals need `N minutes to read, and N for the exercises`."
    found = teaching.exercises(notebook)
    if len(found) < 3:
        yield f"It needs 3 exercises, and has {len(found)}."
    if not any(exercise.all("check") for exercise in found):
        yield "None of its exercises has a self-check."


def is_taught(script):
    """Whether any chapter of its part has goals."""
    part = script.parent.glob("*.py")
    return any('tags=["goals"]' in path.read_text("utf-8") for path in part)


def test_a_taught_chapter_has_goals_a_time_and_three_exercises(script):
    notebook = pairing.read(script)
    assert list(teaching.mistakes(notebook)) == []
    assert not is_taught(script) or list(omissions(notebook)) == []


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (' tags=["goals"]', "", "one cell tagged `goals`"),
        ("# - ", "# ", "three or four"),
        ("minutes to read", "to read", "minutes to read"),
        (' tags=["check"]', "", "self-check"),
        (' tags=["', ' tags=["not ', "needs 3 exercises"),
    ],
)
def test_what_a_chapter_lacks_is_noticed(tmp_path, old, new, complaint):
    text = PROJECT.notebook("first_audit").read_text("utf-8")
    (tmp_path / "one.py").write_text(text.replace(old, new), encoding="utf-8")
    assert complaint in " ".join(omissions(pairing.read(tmp_path / "one.py")))


def test_every_self_check_meets_a_wrong_answer(script):
    path = PROJECT.root / self_checks.TESTS / script.name
    answers = pairing.read(path).cells if path.exists() else []
    wrong = [c for c in answers if self_checks.RIGHT not in pairing.tags(c)]
    assert {tag for cell in wrong for tag in pairing.tags(cell)} == {
        f"exercise-{exercise.number}"
        for exercise in teaching.exercises(pairing.read(script))
        if exercise.all("check")
    }


def test_every_condition_has_words(script):
    for node in ast.walk(ast.parse(script.read_bytes())):
        if isinstance(node, ast.keyword) and node.arg == "check":
            assert isinstance(node.value, ast.Dict), ast.unparse(node)


def test_the_manuals_third_paper_is_judged(tmp_path, monkeypatch):
    (paper,) = re.findall(r"```toml\n(.*?)```", EXTENDING, re.DOTALL)
    (tmp_path / "book/papers").mkdir(parents=True)
    (tmp_path / "book/papers/p3.toml").write_text(paper)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(STARTER, names)
    number, finding = eval(CLAIMS, names).message["claims"]
    assert (number["published"], finding["verdict"]) == (-0.2, "reproduced")


def test_a_page_about_a_readers_data_has_no_exercises(script):
    cells = other_data.general_part(pairing.read(script)).cells
    assert not any(map(teaching.role, cells))
    assert not any("## Exercise" in cell.source for cell in cells)


def pieces(cell):
    """A cell's lines of code, or its sentences, if long enough to tell."""
    found = (
        cell.source.splitlines()
        if cell.cell_type == "code"
        else re.split(r"(?<=[.?!:])\s", cell.source)
    )
    return [text for text in map(squeezed, found) if len(text) >= 30]


def squeezed(text):
    return " ".join(text.split())


def test_no_solution_leaks_into_its_handout(script, tmp_path):
    cells = pairing.read(script).cells
    answers = [c for c in cells if teaching.role(c) == "solution"]
    # A solution may repeat the chapter or its starter, but not its check.
    given = [c for c in cells if teaching.role(c) in (None, "starter")]
    repeated = squeezed(" ".join(cell.source for cell in given))
    secrets = {
        p for cell in answers for p in pieces(cell) if p not in repeated
    }
    project = Project(script.parents[2])
    (data,) = handouts.make(project, [script], tmp_path / "out").values()
    handout = nbformat.reads(data.decode(), as_version=4)
    nbformat.validate(handout)
    text = squeezed(" ".join(cell.source for cell in handout.cells))
    assert secrets or not is_taught(script)
    assert [secret for secret in secrets if secret in text] == []
    assert not {c.id for c in answers} & {c.id for c in handout.cells}
    assert not any(cell.get("outputs") for cell in handout.cells)
    # Alone in its folder, it has no page of the book to link to.
    assert not re.findall(r"\]\((?!https?:|#)[^\s()]+\.\w+[#)]", text)

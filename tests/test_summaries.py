"""The advice, the README and the slides rest on the chapters' conditions.

Each conclusion names them in a comment, `<!-- chapter: words; words -->`, and
the build fails if one of those conditions is false.
"""

import ast
import re
from pathlib import Path

import pytest

from fairnb.builder.project import Project

ROOT = Path(__file__).parents[1]
GUARD = re.compile(r"<!-- (\w+): (.*?) -->")


def read(name):
    return (ROOT / name).read_text("utf-8")


def conditions_of(chapter):
    tree = ast.parse(Project(ROOT).notebook(chapter).read_bytes())
    return {
        key.value
        for call in ast.walk(tree)
        if isinstance(call, ast.Call)
        and getattr(call.func, "id", "") in ("say", "guard")
        for part in [*call.args, *(named.value for named in call.keywords)]
        if isinstance(part, ast.Dict)
        for key in part.keys
        if isinstance(key, ast.Constant)
    }


FOUND = read("README.md").split("## What it finds")[1].split("\n## ")[0]
SLIDES = [
    slide
    for page in sorted(ROOT.glob("book/teaching/*.md"))
    if "<div data-slides>" in read(page)
    for slide in read(page).split("\n## ")
]
CONCLUSIONS = [
    *re.split(r"\n\d+\. ", read("book/advice.md"))[1:],
    *FOUND.split("\n- ")[1:],
    *(slide for slide in SLIDES if "_generated/" in slide or "<!--" in slide),
]


def test_all_three_are_read():
    assert len(CONCLUSIONS) > 14 + 4 + 30


@pytest.mark.parametrize("text", CONCLUSIONS, ids=lambda text: text[:30])
def test_a_conclusion_names_conditions_that_exist(text):
    guards = GUARD.findall(text)
    assert guards
    for chapter, words in guards:
        assert set(words.split("; ")) <= conditions_of(chapter)

"""Anchors, links to the glossary and search's text, on one small site."""

import json
import re
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fairnb.builder import site
from fairnb.builder.job import Job, Result
from fairnb.builder.pages import Page

CONFIG = """
execute: {execute_notebooks: 'off'}
sphinx:
  extra_extensions: [fairnb.builder.extensions]
  config: {myst_heading_anchors: 3}
"""
GLOSSARY = """---
everyday: gap, an equal chance
---
# Glossary

```{glossary}
Gap
  A difference, $\\hat y \\perp S$.

Base rate (BR)
Prevalence
  A share.

Base rate gap
  A difference of shares.

Equal chance
  The same odds.

LAW
  A data set.

Simpson's paradox
  A reversal.
```

- [a](one.ipynb#exercise-1)
- [b](one.ipynb#exercise-1-a-higher-line)
- [Exercise 1: Any title](one.ipynb)
- [Exercise 9](one.ipynb)
- [Table 7](one.ipynb)
- [c](short.ipynb#cut-off)
"""
CHAPTER = """# One

## Base rate

Neither `base rate`, $BR$, [a base rate](glossary.md), a gap, the law, an equal
chance nor a base rate-free rule.

| Base rate |
| --- |
| Prevalence |

<details><summary>Folded</summary>

Prevalence

</details>

The base rate gap, two **base
rates**, a base rate, BR, LAW, equal chance and Simpson's paradox.

### Table 7: Weights

### Exercise 1: A higher line

Try it.
"""


def stopped_early():
    cells = [new_markdown_cell("# Short"), new_code_cell("import extra")]
    notebook = new_notebook(cells=[*cells, new_markdown_cell("## Cut off")])
    notebook.metadata["language_info"] = {"name": "python"}
    job = Job(Path("short.py"), notebook, Path(), {})
    return Page.of(job, Result([], [], {}, {}, 0, 0, needs="More.")).notebook


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    one = new_notebook(cells=[new_markdown_cell(CHAPTER)])
    texts = {
        "_config.yml": CONFIG,
        "_toc.yml": "{format: jb-book, root: glossary, "
        "chapters: [file: one, file: short]}",
        "glossary.md": GLOSSARY,
        "one.ipynb": nbformat.writes(one),
        "short.ipynb": nbformat.writes(stopped_early()),
    }
    folder = tmp_path_factory.mktemp("site") / "html"
    files = {name: text.encode() for name, text in texts.items()}
    site.publish(files, folder, extras={}, strict=True)
    return folder


def read(path):
    return BeautifulSoup(path.read_bytes(), "html.parser").article


def test_a_link_names_an_anchor_that_is_there(built):
    links = read(built / "glossary.html").select("ul.simple a")
    assert [link["href"] for link in links] == [
        "one.html#exercise-1",
        "one.html#exercise-1-a-higher-line",
        "one.html#exercise-1",
        "one.html",
        "one.html#table-7",
        "short.html",
    ]
    assert read(built / "one.html").find(id="exercise-1")


def test_only_a_terms_first_use_in_prose_is_linked(built):
    page = read(built / "one.html")
    links = page.select("a.term")
    assert [(a.get_text(), a["href"].split("#")[1]) for a in links] == [
        ("base rate gap", "term-Base-rate-gap"),
        ("base\nrates", "term-Base-rate-BR"),
        ("LAW", "term-LAW"),
        ("equal chance", "term-Equal-chance"),
        ("Simpson’s paradox", "term-Simpson-s-paradox"),
    ]
    assert links[0].parent.get_text() == (
        "The base rate gap, two base\nrates, a base rate, BR, LAW, equal "
        "chance and Simpson’s paradox."
    )


def test_search_reads_each_entry_and_section_of_the_built_pages(built):
    script = (built / "_static/search/pages.js").read_text()
    pages = json.loads(re.search(r"{.*}", script)[0])
    _, gap, rate, *_ = pages["glossary.html"]
    assert "".join(gap["prose"][0].split()) == "Adifference,ŷ⟂S."
    assert rate["names"] == ["Base rate (BR)", "Prevalence"]
    assert rate["prose"] == ["A share."]
    _, section, _, exercise = pages["one.html"]
    assert section["rest"] == ["Base rate", "Prevalence"]
    assert exercise["anchor"] == "exercise-1-a-higher-line"
    assert exercise["prose"] == ["Try it."]
    assert "Cut off" not in script

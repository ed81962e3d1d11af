"""A Sphinx extension: a term's first use in a chapter leads to the glossary.

It acts on a glossary whose front matter lists `everyday` words and phrases.
Those are left alone, since a chapter may mean them in their ordinary sense.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.nodes import make_refnode

# An entry's page and anchor.
Entry = tuple[str, str]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", _link_first_uses)
    return {"parallel_read_safe": True}


def _link_first_uses(app: Sphinx, page: nodes.document, name: str) -> None:
    entries = _entries(app.env)
    if not entries or not str(app.env.doc2path(name)).endswith(".ipynb"):
        return
    pattern = _any_of(list(entries))
    linked = set()

    def with_links(text: str) -> Iterator[nodes.Node]:
        done = 0
        for use in pattern.finditer(text):
            if (entry := entries.get(_key(use[1]))) and entry not in linked:
                linked.add(entry)
                words = nodes.Text(use[0])
                link = make_refnode(app.builder, name, *entry, words)
                link["classes"].append("term")
                yield from (nodes.Text(text[done : use.start()]), link)
                done = use.end()
        yield nodes.Text(text[done:])

    def rewrite(parent: nodes.Element) -> None:
        children: list[nodes.Node] = []
        # Each line of the source is a node, and a term may span two.
        for kind, run in groupby(parent.children, type):
            if kind is nodes.Text:
                children += with_links("".join(map(str, run)))
                continue
            for child in run:
                if isinstance(child, nodes.strong | nodes.emphasis):
                    rewrite(child)
                children.append(child)
        parent[:] = children

    for paragraph in list(_prose(page)):
        rewrite(paragraph)


def _prose(page: nodes.document) -> Iterator[nodes.paragraph]:
    """The paragraphs that are neither in a table nor folded away."""
    folds = 0
    for node in page.findall(nodes.Element):
        if isinstance(node, nodes.raw):
            html = node.astext()
            folds += html.count("<details") - html.count("</details")
        in_table = isinstance(node.parent, nodes.entry)
        if isinstance(node, nodes.paragraph) and not (folds or in_table):
            yield node


@cache
def _entries(env: BuildEnvironment) -> dict[str, Entry | None]:
    """By name and by abbreviation. Everyday words have none."""
    entries: dict[str, Entry | None] = {}
    everyday = ""
    for term, _, kind, page, anchor, _ in env.get_domain("std").get_objects():
        if kind == "term" and "everyday" in env.metadata[page]:
            everyday = env.metadata[page]["everyday"]
            for name in term.removesuffix(")").split(" ("):
                entries[_key(name)] = (page, anchor)
    listed = filter(None, map(_key, everyday.split(",")))
    return entries | dict.fromkeys(listed)


def _any_of(terms: list[str]) -> re.Pattern[str]:
    """Matches the longest, or its plural, as whole words."""
    choices = []
    for term in sorted(terms, key=len, reverse=True):
        words = re.escape(term).replace(r"\ ", r"\s+").replace("'", "['’]")
        choices.append(words if term.isupper() else f"(?i:{words})")
    return re.compile(rf"(?<![\w-])({'|'.join(choices)})s?(?![\w-])")


def _key(term: str) -> str:
    """Case counts only in abbreviations: LAW is a data set, and law is not."""
    words = " ".join(term.replace("’", "'").split())
    return words if words.isupper() else words.lower()

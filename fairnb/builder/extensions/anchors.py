"""A Sphinx extension: `#exercise-2` leads to an exercise, whatever its title.

So does a link to the chapter whose text begins with "Exercise 2".
"""

import re

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx

_EXERCISE = re.compile(r"exercises?\s+(\d+)\b", re.IGNORECASE)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", _name_exercises)
    app.connect("doctree-read", _aim_at_exercises)
    return {"parallel_read_safe": True}


def _anchor(node: nodes.Node) -> str | None:
    found = _EXERCISE.match(node.astext())
    return f"exercise-{found[1]}" if found else None


def _name_exercises(app: Sphinx, page: nodes.document) -> None:
    # MyST checks a link's anchor against these.
    slugs = app.env.metadata[app.env.docname].get("myst_slugs", {})
    for section in page.findall(nodes.section):
        title = section[0]
        if (anchor := _anchor(title)) and anchor not in slugs:
            section["ids"].append(anchor)
            slugs[anchor] = (section.line, anchor, title.astext())


def _aim_at_exercises(_: Sphinx, page: nodes.document) -> None:
    for link in page.findall(pending_xref):
        if (
            link.get("refdomain") == "doc"
            and link["reftargetid"] in (None, "exercises")
            and (anchor := _anchor(link))
        ):
            link["reftargetid"] = anchor

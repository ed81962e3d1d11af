"""A Sphinx extension: a link lands on what it names.

`#exercise-2` leads to an exercise, whatever its title. So does a link to the
chapter whose text begins with "Exercise 2". The same goes for a heading that
begins with "Table 7" or "Figure 3".
"""

import re
from typing import Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform

_NUMBERED = re.compile(r"(exercise|table|figure)s?\s+(\d+)\b", re.IGNORECASE)
_STOPS = "This page stops here."


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", _note_anchors)
    app.add_post_transform(_AimLinks)
    return {"parallel_read_safe": True}


def _named(node: nodes.Node) -> str | None:
    found = _NUMBERED.match(node.astext())
    return f"{found[1].lower()}-{found[2]}" if found else None


def _note_anchors(app: Sphinx, page: nodes.document) -> None:
    notes = app.env.metadata[app.env.docname]
    notes["stops"] = any(
        words.astext() == _STOPS for words in page.findall(nodes.strong)
    )
    # MyST checks a link's anchor against these.
    slugs = notes.setdefault("myst_slugs", {})
    for section in page.findall(nodes.section):
        title = section[0]
        if (anchor := _named(title)) and anchor not in slugs:
            section["ids"].append(anchor)
            slugs[anchor] = (section.line, anchor, title.astext())


class _AimLinks(SphinxPostTransform):
    # Before MyST resolves them.
    default_priority = 8

    def run(self, **_: Any) -> None:
        for link in self.document.findall(pending_xref):
            if link["reftype"] == "myst" and link.get("refdomain") == "doc":
                link["reftargetid"] = self._anchor(link)

    def _anchor(self, link: pending_xref) -> str | None:
        notes = self.env.metadata.get(link["reftarget"], {})
        slugs, given = notes.get("myst_slugs", {}), link["reftargetid"]
        if given in (None, "exercises") and _named(link) in slugs:
            return _named(link)
        # A chapter that lacks an optional library has lost its later sections.
        if notes.get("stops") and given not in slugs:
            return None
        return given

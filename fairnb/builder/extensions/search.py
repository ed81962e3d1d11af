"""A Sphinx extension: search, by MiniSearch, in the text of the built pages.

Sphinx's own index knows only which pages hold a stem, so no scorer could find
a phrase or a section in it. Pagefind fetches its index, which a page opened
from disk may not do. Lunr finds no phrases either, and is no longer updated.
"""

import json
from collections.abc import Iterator
from typing import Any

from docutils.nodes import document
from sphinx.application import Sphinx

from fairnb.builder.extensions.passages import Place, places

_SCRIPTS = ["minisearch", "pages", "words", "ranking", "results"]
_OWN = ["searchindex.js", "_static/searchtools.js", "_static/language_data.js"]


def setup(app: Sphinx) -> dict[str, bool]:
    pages: dict[str, list[Place]] = {}

    def read(
        app: Sphinx,
        page: str,
        _: str,
        context: dict[str, Any],
        tree: document | None,
    ) -> None:
        # A deck of slides only repeats the chapters.
        if tree is not None and "<div data-slides" not in context["body"]:
            pages[app.builder.get_target_uri(page)] = places(context["body"])
        elif page == "search":
            for name in _SCRIPTS:
                app.add_js_file(f"search/{name}.js", loading_method="defer")

    def write(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
        script = app.outdir / "_static" / "search" / "pages.js"
        script.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(pages, separators=(",", ":"))
        script.write_text(f"const PAGES = {text};\n", encoding="utf-8")
        yield "search", {}, "search.html"

    app.connect("builder-inited", _drop_own_index)
    app.connect("html-page-context", read)
    app.connect("html-collect-pages", write)
    app.connect("build-finished", _empty_own_scripts)
    # Another process could not add to `pages`.
    return {"parallel_read_safe": True, "parallel_write_safe": False}


def _drop_own_index(app: Sphinx) -> None:
    app.builder.search = False  # type: ignore[attr-defined]


def _empty_own_scripts(app: Sphinx, error: Exception | None) -> None:
    """The theme asks for Sphinx's search on every page."""
    if not error and app.builder.format == "html":
        for name in _OWN:
            (app.outdir / name).write_bytes(b"")

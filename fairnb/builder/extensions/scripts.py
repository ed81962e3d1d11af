"""A Sphinx extension for the figures' scripts and the keyboard."""

import re
from typing import Any

from sphinx.application import Sphinx

_FIGURE = re.compile(r'<div data-figure="(\w+)"')
_EQUATION = re.compile(r'<div(?= class="(?:amsmath )?math )')


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", _add_scripts)
    app.connect("html-page-context", _let_equations_take_focus)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _add_scripts(
    app: Sphinx, page: str, _: str, context: dict[str, Any], __: Any
) -> None:
    if "<div data-slides>" in context.get("body", ""):
        app.add_css_file("slides.css", priority=900)
        app.add_js_file("slides.js", loading_method="defer")
    if figures := sorted(set(_FIGURE.findall(context.get("body", "")))):
        app.add_css_file("figures/figures.css", priority=900)
        for name in ["shared", *figures]:
            app.add_js_file(f"figures/{name}.js", loading_method="defer")


def _let_equations_take_focus(
    app: Sphinx, page: str, _: str, context: dict[str, Any], __: Any
) -> None:
    """A keyboard can then scroll a wide one, as the theme lets it for code."""
    if body := context.get("body"):
        context["body"] = _EQUATION.sub(r'\g<0> tabindex="0"', body)

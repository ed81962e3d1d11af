"""The book's additions to Sphinx, as one extension."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sphinx.application import Sphinx
    from sphinx.config import Config

_NAMES = [
    "abridged",
    "anchors",
    "dashes",
    "launch",
    "scripts",
    "search",
    "terms",
]


def setup(app: "Sphinx") -> dict[str, bool]:
    for name in _NAMES:
        app.setup_extension(f"{__name__}.{name}")
    app.connect("config-inited", _add_static)
    app.add_css_file("links.css")
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _add_static(_: "Sphinx", config: "Config") -> None:
    config.html_static_path.append(str(Path(__file__).with_name("static")))

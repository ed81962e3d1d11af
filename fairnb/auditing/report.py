"""An audit as HTML: a page of its own, or a part of a notebook."""

import re
import textwrap
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from fairnb.auditing import (
    further_sentences,
    gap_sentences,
    phrases,
    ratio_sentences,
    remedy_sentences,
    score_pictures,
)
from fairnb.auditing.summary import main_points, printable

if TYPE_CHECKING:
    from jinja2 import Environment

    from fairnb.auditing.result import Audit


def _sentence(text: str) -> Markup:
    """Keep a name written right to left from reordering numbers beside it."""
    return Markup(re.sub("“(.*?)”", r"“<bdi>\1</bdi>”", str(escape(text))))


@cache
def _templates() -> "Environment":
    # Imported here, so that the JSON does not wait for it.
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("fairnb.auditing"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    templates.filters |= {
        "percent": phrases.percent,
        "points": phrases.points,
        "ratio": phrases.ratio,
        "sentence": _sentence,
        "whole": "{:,.0f}".format,
    }
    templates.globals["map"] = map
    templates.tests["known"] = pd.notna
    return templates


def render(audit: "Audit", *, whole_page: bool) -> str:
    """`audit` must be `shareable`."""
    page = _templates().get_template("report.html")
    return page.render(
        audit=audit,
        main_points=main_points(audit),
        phrases=phrases,
        gap_sentences=gap_sentences,
        ratio_sentences=ratio_sentences,
        remedy_sentences=remedy_sentences,
        further_sentences=further_sentences,
        score_pictures=score_pictures,
        whole_page=whole_page,
        version=version("fairnb"),
    )


def draw_curves(picture: dict[str, Any]) -> str:
    """An SVG file of one of `score_pictures`."""
    return _templates().get_template("curves.svg").render(picture=picture)


def draw(
    title: str,
    table: pd.DataFrame,
    form: Callable[[float], str],
    mark: tuple[float, str] = (np.nan, ""),
) -> str:
    """An SVG file with a line from 0 to 1 for each row of `table`, which
    holds a value and perhaps the ends of its interval."""
    rows = [
        (printable(str(name)), value, ends)
        for name, value, *ends in table.itertuples()
    ]
    return (
        _templates()
        .get_template("figure.svg")
        .render(
            title=textwrap.wrap(printable(title), 66),
            rows=rows,
            form=form,
            mark=mark[0],
            mark_name=mark[1],
        )
    )

"""A built page's text, by the place that a search result would lead to."""

import re
from typing import TypedDict

from bs4 import BeautifulSoup, Tag
from docutils.utils.math.math2html import math2html

# Most of a page's tags only color its code, and would take seconds to parse.
_COLORED = re.compile(r'<span class="[a-z][a-z0-9]?">([^<]*)</span>')
_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_PASSAGES = ["p", "tr", "pre", "li", *_HEADINGS]


class Place(TypedDict):
    """A section, or an entry of the glossary or of the reference."""

    anchor: str
    names: list[str]
    is_term: bool
    prose: list[str]
    # Lines of code and rows of tables, which make poorer quotes.
    rest: list[str]


def places(body: str) -> list[Place]:
    """In the page's order, so that the first has the page's title."""
    page = BeautifulSoup(_COLORED.sub(r"\1", body), "html.parser")
    for tag in page.find_all(class_=["headerlink", "section-number"]):
        tag.extract()
    for tag in page.find_all(["script", "style"]):
        tag.extract()
    for formula in page.find_all("span", class_="math"):
        formula.string = _without_tex(formula.get_text())
    for tag in page.find_all(["td", "th", "br"]):
        tag.append(" ")
    found: list[Place] = []
    _gather(page, _place("", []), found)
    return found


def _gather(parent: Tag, place: Place, found: list[Place]) -> None:
    for tag in parent.find_all(recursive=False):
        if tag.name in _HEADINGS and parent.has_attr("id"):
            place = _place(str(parent["id"]), [_text(tag)])
            found.append(place)
        elif tag.name == "dt" and tag.has_attr("id"):
            name = _text(tag.find(class_="sig-name") or tag)
            before = tag.find_previous_sibling()
            if before and before.name == "dt":
                place["names"].append(name)
            else:
                place = _place(str(tag["id"]), [name])
                place["is_term"] = place["anchor"].startswith("term-")
                found.append(place)
        elif tag.name not in _PASSAGES:
            _gather(tag, place, found)
        elif tag.name in ("pre", "tr"):
            place["rest"].append(_text(tag))
        else:
            place["prose"].append(_text(tag))


def _place(anchor: str, names: list[str]) -> Place:
    return Place(anchor=anchor, names=names, is_term=False, prose=[], rest=[])


def _text(tag: Tag) -> str:
    return " ".join(tag.get_text().split())


def _without_tex(formula: str) -> str:
    html = math2html(formula.removeprefix(r"\(").removesuffix(r"\)"))
    return BeautifulSoup(f"<p>{html}</p>", "html.parser").get_text()

"""A link lands on what it names."""

import json
import re
from functools import cache

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from .reader import VIEWS

CHAPTER = "notebooks/foundations/group_fairness.html"
SETTLED = """async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
}"""
# Below the header, and in the upper half unless the page ends first.
IN_VIEW = """() => {
  const { top } = document.querySelector(":target").getBoundingClientRect();
  const header = document.querySelector(".bd-header-article");
  const page = document.documentElement;
  const atEnd = scrollY + innerHeight >= page.scrollHeight - 2;
  return top >= header.getBoundingClientRect().bottom
    && top < innerHeight / (atEnd ? 1 : 2);
}"""


@cache
def read(path):
    return BeautifulSoup(path.read_bytes(), "html.parser").article


def target_of(link, path):
    name, _, anchor = link["href"].partition("#")
    page = read((path.parent / name).resolve() if name else path)
    return page.find(id=anchor) if anchor else None


def test_a_link_that_names_an_exercise_leads_to_it(site):
    named = 0
    for path in (site / "book" / "teaching").glob("*.html"):
        for link in read(path).select("a.internal"):
            if found := re.match(r"Exercise \d+\b", link.get_text()):
                named += 1
                title = target_of(link, path).find_next("h3").get_text()
                assert title.startswith(f"{found[0]}:"), link
    assert named


def test_every_entry_of_the_glossary_leads_to_a_section(site):
    path = site / "book/glossary.html"
    links = read(path).select("dl.glossary a[href*='notebooks/']")
    assert len(links) > 150
    for link in links:
        # That chapter stops early without its optional libraries.
        if not link["href"].endswith("language_model.html"):
            name, anchor = link["href"].split("#")
            opening = rf'<section id="{anchor}">\s*(<span.*?</span>)*<h[23]'
            assert re.search(opening, (path.parent / name).read_text("utf-8"))


def addresses(site):
    claims = json.loads((site / "claims.json").read_bytes())
    in_a_table = [c["url"] for c in claims if c["where"] == "Table 7"]
    return [
        f"{CHAPTER}#exercise-2",
        "book/glossary.html#term-Sufficiency",
        in_a_table[-1],
    ]


@pytest.mark.parametrize("view", [VIEWS[0], VIEWS[-1]], ids=str)
def test_the_anchor_is_in_view_after_slow_pictures(visit, site, home, view):
    page = visit("genindex.html", view)
    held = []
    page.route("**/_images/*", lambda route: held.append(route))
    try:
        for address in addresses(site):
            page.goto(home + address, wait_until="domcontentloaded")
            # As in Safari, which does not make up for what grows above.
            page.add_style_tag(content="* { overflow-anchor: none }")
            page.wait_for_timeout(200)
            while held:
                held.pop().continue_()
            page.wait_for_load_state()
            page.evaluate(SETTLED)
            assert page.evaluate(IN_VIEW), address
    finally:
        page.unroute_all()


def test_a_term_leads_to_its_entry_and_back(visit):
    page = visit(CHAPTER, from_file=True)
    term = page.locator("a.term[href$='#term-Equalized-odds']")
    expect(term).to_have_count(1)
    term.click()
    page.wait_for_url("**/glossary.html#*")
    expect(page.locator("dt:target")).to_contain_text("Equalized odds")
    page.locator("dt:target + dd a").last.click()
    page.wait_for_url(f"**/{CHAPTER}#*")
    expect(page.locator("section:target")).to_contain_text("Equalized odds")
    page.evaluate(SETTLED)
    assert page.evaluate(IN_VIEW)

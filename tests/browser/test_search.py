"""What search finds, in which order, and what it quotes."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from .reader import VIEWS

# Loading the page for each of some hundred queries would take minutes.
HITS = """([queries, most]) => queries.map((query) =>
  find(query).hits.slice(0, most).map(listed).map((hit) => ({
    address: hit.querySelector("a").getAttribute("href"),
    title: hit.querySelector("a").textContent,
    page: hit.querySelector("small").textContent,
    quote: hit.querySelector(".context").textContent,
  })))"""


@pytest.fixture
def search(visit):
    page = visit("search.html", from_file=True)
    return lambda *queries, most=999: page.evaluate(HITS, [queries, most])


def read(site, name):
    return BeautifulSoup((site / name).read_bytes(), "html.parser").article


def test_every_term_finds_its_own_entry_first(site, search):
    entries = {}
    for term in read(site, "book/glossary.html").select("dl.glossary > dt"):
        name = term.get_text().removesuffix("#")
        for query in {name, *name.removesuffix(")").split(" (")}:
            entries[query] = name, term.find_next_sibling("dd").get_text()
    assert {"SPD", "Demographic parity", "Collider"} <= set(entries)
    found = search(*entries, most=1)
    for (name, meaning), (hit,) in zip(entries.values(), found, strict=True):
        assert hit["address"].startswith("book/glossary.html#term-"), name
        assert name in hit["title"].split(" / ")
        for words in re.split(r"\\\(.*?\\\)", " ".join(meaning.split())):
            assert words in hit["quote"], name
        assert "\\" not in hit["quote"], name


def test_a_phrase_comes_before_its_words_and_a_stem_is_not_enough(search):
    (hits,) = search("equalized odds")
    shown = [f"{hit['title']} {hit['quote']}".lower() for hit in hits]
    assert len(shown) > 10
    assert all("equaliz" in text and "odd" in text for text in shown)

    (hits,) = search("group size")
    phrase = re.compile(r"group(s|ed)?(\W|_|\b(a|of|the)\b)+size", re.I)
    whole = [any(map(phrase.search, [h["title"], h["quote"]])) for h in hits]
    assert {*whole} == {True, False}
    assert whole == sorted(whole, reverse=True)


def test_each_spelling_finds_the_same(search):
    for other, ours in [
        ("equalised odds", "equalized odds"),
        ("unfavourable", "unfavorable"),
        ("levelling down", "leveling down"),
        ("neighbours", "neighbor"),
        ("colour", "color"),
        ("regularisation", "regularization"),
        ("mislabelled", "mislabeled"),
        ("cluster centres", "cluster centers"),
        ("resume", "résumé"),
        ("preprocessing", "pre-processing"),
        ("tradeoff", "trade-off"),
        ("proxies", "proxy"),
        ("biases", "bias"),
        ("what is spd?", "SPD"),
    ]:
        first, second = search(other, ours, most=10)
        assert first == second != [], other


def test_a_hit_leads_to_the_section_that_it_quotes(site, search):
    (hits,) = search("Bonferroni")
    in_chapters = [h for h in hits if h["address"].startswith("notebooks/")]
    assert in_chapters
    for hit in in_chapters:
        name, anchor = hit["address"].split("#")
        section = read(site, name).find("section", id=anchor)
        assert section.find(["h1", "h2", "h3"]).name != "h1"
        assert "Bonferroni" in hit["quote"]
        assert "Bonferroni" in section.get_text()


def test_a_function_finds_its_reference(search):
    ((hit,),) = search("search_thresholds", most=1)
    assert re.fullmatch(r".*/api\.html#.*\.search_thresholds", hit["address"])


def test_a_slip_finds_similar_words_and_says_so(visit):
    page = visit("search.html?q=calibraton")
    expect(page.get_by_role("status")).to_contain_text("No exact match")
    expect(page.locator("ul.search a").first).to_have_text("Calibration")


def test_a_query_stays_text(visit):
    page = visit("search.html?q=<b>(odds[*")
    expect(page.locator("main input[name=q]")).to_have_value("<b>(odds[*")
    expect(page.get_by_role("status")).to_be_visible()
    expect(page.locator("#search-results b")).to_have_count(0)


@pytest.mark.parametrize("view", VIEWS[:2], ids=str)
def test_the_hits_can_be_read_on_a_phone(visit, view):
    page = visit("search.html?q=Bonferroni", view)
    expect(page.locator("#search-results mark").first).to_be_visible()
    assert page.evaluate("document.body.scrollWidth <= innerWidth")
    # Axe would fetch the theme's imported style sheet from the wrong folder.
    found = Axe().run(page, "#search-results", {"preload": False})
    assert found.response["violations"] == []

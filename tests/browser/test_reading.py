"""The menu, search and math, as a reader uses them."""

import re

from playwright.sync_api import expect

CHAPTER = "notebooks/foundations/group_fairness.html"
BRIGHTNESS = """() => {
  const color = getComputedStyle(document.body).backgroundColor;
  return Number(color.match(/\\d+/)[0]);
}"""


def search_for(page, words):
    page.get_by_role("button", name="Search").first.click()
    expect(page.locator("#pst-search-dialog input")).to_be_focused()
    page.keyboard.insert_text(words)
    page.keyboard.press("Enter")
    return page.locator("ul.search li")


def test_the_menu_leads_to_a_page_and_search_to_a_chapter(visit, view):
    page = visit("book/references.html", view)
    assert (page.evaluate(BRIGHTNESS) < 128) == (view.scheme == "dark")
    menu = page.get_by_role("navigation", name="Main")
    link = menu.get_by_role("link", name="How verdicts are reached")
    if view.device == "phone":
        expect(link).not_to_be_in_viewport()
        page.locator("button.primary-toggle").tap()
    link.click()
    expect(page).to_have_url(re.compile(r"book/verdicts\.html$"))
    page.wait_for_load_state()

    results = search_for(page, "calibrated")
    section = page.locator(f"a[href^='{CHAPTER}#']")
    result = results.filter(has=section).first
    expect(result.locator(".context")).to_contain_text(re.compile("alibrat"))
    expect(result.get_by_role("link")).to_be_visible()


def test_search_quotes_its_results_from_a_folder_too(visit):
    page = visit("book/references.html", from_file=True)
    first = search_for(page, "Uniform Guidelines").first
    expect(first.locator("mark").first).to_have_text(
        re.compile("uniform|guideline", re.IGNORECASE)
    )
    first.get_by_role("link").click()
    expect(page.locator("article")).to_contain_text("Guidelines")


def test_a_search_for_nothing_in_the_book_says_so(visit):
    page = visit("search.html?q=zzyzzxq")
    expect(page.locator("#search-results")).to_contain_text("did not match")


def test_a_page_without_a_figure_loads_none_of_their_scripts(site):
    ours = re.compile(r"_static/(?:figures/|search/)")
    for path in (site / "notebooks").rglob("*.html"):
        text = path.read_text(encoding="utf-8")
        assert bool(ours.search(text)) == ("<div data-figure" in text), path

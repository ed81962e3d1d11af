"""The front page, as a newcomer on a phone meets it."""

from playwright.sync_api import expect

from .reader import View

PAGE = "book/index.html"
WORDS_A_MINUTE = 230


def test_it_takes_two_minutes_and_has_one_picture(visit):
    article = visit(PAGE, View("phone", "light")).locator("article")
    assert len(article.inner_text().split()) < 2 * WORDS_A_MINUTE
    expect(article.locator("img")).to_have_count(1)
    expect(article.locator("img")).to_be_in_viewport()


def test_a_finding_leads_to_its_section(visit):
    page = visit(PAGE, View("phone", "dark"))
    page.get_by_role("link", name="Someone often loses").tap()
    heading = page.get_by_role("heading", name="Leveling down, or up")
    expect(heading).to_be_in_viewport()

"""Wide tables, wide charts and the drawers, on a narrow screen.

The survey looks for a missing cue on every page. These tests use the cues.
"""

import re

import pytest
from playwright.sync_api import expect

from .reader import PHONE, PHONE_WIDTHS, View

CHAPTER = "notebooks/beyond/blind.html"
CUE = "box => getComputedStyle(box, '::before').content"
LIGHT, DARK = View("phone", "light"), View("phone", "dark")


@pytest.mark.parametrize(
    ("view", "width"), list(zip([LIGHT, DARK], PHONE_WIDTHS, strict=True))
)
def test_what_is_too_wide_says_so_and_the_keyboard_scrolls_it(
    visit, view, width
):
    page = visit(CHAPTER, view)
    page.set_viewport_size(PHONE | {"width": width})
    table = page.locator(".output:has(th:text-is('privileged lose'))")
    chart = page.locator(".image-reference:has([alt^='Accuracy against'])")
    try:
        for box in [table, chart]:
            assert "Scroll sideways" in box.evaluate(CUE)
            box.press("ArrowRight")
            page.wait_for_function(
                "box => box.scrollLeft > 0", arg=box.element_handle()
            )
    finally:
        page.set_viewport_size(PHONE)
    chart.tap()
    expect(page).to_have_url(re.compile(r"\.png$"))


def test_a_folded_table_gets_its_cue_when_it_is_unfolded(visit):
    page = visit("notebooks/beyond/what_we_know.html", LIGHT)
    box = page.locator(".output", has_text="Every quantity, with its bound")
    expect(box).to_have_attribute("tabindex", "-1")
    box.locator("summary").tap()
    expect(box).to_have_attribute("tabindex", "0")
    assert "Scroll sideways" in box.evaluate(CUE)


def test_a_desktop_and_paper_get_no_cue(visit):
    printed = visit(CHAPTER, LIGHT)
    printed.emulate_media(media="print")
    for page in [printed, visit(CHAPTER)]:
        boxes = page.locator(".cell_output > *")
        assert set(boxes.evaluate_all(f"all => all.map({CUE})")) == {"none"}


def test_a_drawer_closes_when_a_link_in_it_is_followed(visit):
    page = visit("book/verdicts.html", LIGHT)
    drawer = page.locator("dialog[open]")
    page.locator("button.secondary-toggle").tap()
    drawer.get_by_role("link", name="Errata").tap()
    expect(drawer).to_have_count(0)
    expect(page.locator("#errata h2")).to_be_in_viewport()

    # The page's own entry is the one link here that loads no other page.
    page.evaluate("scrollTo(0, 0)")
    page.locator("button.primary-toggle").tap()
    drawer.locator(".caption").first.tap()
    expect(drawer).to_have_count(1)
    drawer.get_by_role("link", name="How verdicts are reached").tap()
    expect(drawer).to_have_count(0)

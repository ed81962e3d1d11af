"""The decks, presented, printed and read as a page."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from fairnb.plots import LABEL_POINTS, SLIDE_INCHES

from .reader import DESKTOP, VIEWS

PAGE = "book/teaching/slides.html"
SLIDES = "[data-slides] ~ section"
DECKS = ["slides", *(f"week{week}" for week in range(1, 11))]
READABLE_PIXELS = 20
MEASURE = """async (dialog) => {
  const stage = dialog.querySelector(".stage");
  const pictures = [...stage.querySelectorAll("img")];
  await Promise.all(pictures.map((picture) => picture.decode()));
  const boxes = [stage, ...stage.querySelectorAll("table, pre, div")];
  const words = dialog.querySelectorAll("p, li, td, th, pre, [role=status]");
  return {
    overflow: Math.max(stage.scrollHeight - stage.clientHeight,
      ...boxes.map((box) => box.scrollWidth - box.clientWidth)),
    smallestType: Math.min(...[...words].map((node) =>
      parseFloat(getComputedStyle(node).fontSize))),
    pictureWidths: pictures.map((p) => Math.min(p.clientWidth,
      p.clientHeight * p.naturalWidth / p.naturalHeight)),
  };
}"""


@pytest.fixture
def resize(window):
    yield lambda page, width, height: page.set_viewport_size(
        {"width": width, "height": height}
    )
    # Other tests reuse the window.
    window("desktop", True).set_viewport_size(DESKTOP)


def present(page):
    page.get_by_role("button", name="Present", exact=True).click()
    return page.get_by_role("dialog", name="Slides")


def expect_slide(dialog, number):
    expect(dialog.get_by_role("status")).to_contain_text(
        re.compile(f"^{number} of")
    )


def expect_accessible(page):
    # Preloading would ask for the theme's imports at a wrong address.
    found = Axe().run(page, "dialog.slides", {"preload": False})
    assert found.violations_count == 0, found.generate_report()


def test_keys_move_through_the_slides_from_a_file(visit):
    page = visit(PAGE, from_file=True)
    last = page.locator(SLIDES).count()
    dialog = present(page)
    for key, number in [
        ("ArrowLeft", 1),
        ("ArrowRight", 2),
        ("Space", 3),
        ("ArrowDown", 4),
        ("ArrowUp", 3),
        ("PageUp", 2),
        ("End", last),
        ("PageDown", last),
        ("Home", 1),
        ("PageDown", 2),
    ]:
        page.keyboard.press(key)
        expect_slide(dialog, number)
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    resume = page.get_by_role("button", name=re.compile("from slide 2$"))
    expect(resume).to_be_focused()
    page.keyboard.press("Enter")
    expect_slide(dialog, 2)


def test_a_swipe_or_a_tap_moves_on_a_phone(visit):
    page = visit(PAGE, VIEWS[0])
    dialog = present(page)
    screen = page.context.new_cdp_session(page)
    for start, end, number in [(300, 60, 2), (200, 190, 2), (60, 300, 1)]:
        for kind, xs in [("Start", [start]), ("Move", [end]), ("End", [])]:
            points = [{"x": x, "y": 500} for x in xs]
            screen.send(
                "Input.dispatchTouchEvent",
                {"type": f"touch{kind}", "touchPoints": points},
            )
        expect_slide(dialog, number)
    dialog.get_by_role("button", name="Next").tap()
    expect_slide(dialog, 2)
    dialog.get_by_role("button", name="Close").tap()
    expect(dialog).to_be_hidden()


def test_space_goes_forward_after_a_click_on_previous(visit):
    page = visit(f"{PAGE}#present-3")
    dialog = page.get_by_role("dialog", name="Slides")
    previous = dialog.get_by_role("button", name="Previous")
    previous.click()
    expect_slide(dialog, 2)
    page.keyboard.press("Space")
    expect_slide(dialog, 3)
    # Someone who tabs to a button still presses it with Space.
    previous.press("Space")
    expect_slide(dialog, 2)
    expect(previous).to_be_focused()


@pytest.mark.parametrize("from_file", [False, True])
def test_a_reload_keeps_the_place(visit, from_file):
    page = visit("book/teaching/week2.html", from_file=from_file)
    dialog = present(page)
    for _ in range(4):
        page.keyboard.press("Space")
    page.reload()
    expect_slide(dialog, 5)
    expect(dialog.locator("mjx-container svg").first).to_be_visible()
    page.keyboard.press("Space")
    expect_slide(dialog, 6)
    page.keyboard.press("Escape")
    page.wait_for_url(re.compile("#(?!present)"))
    page.reload()
    expect(page.locator(f"{SLIDES} h2").nth(5)).to_be_in_viewport()
    expect(dialog).to_be_hidden()


def test_down_scrolls_a_slide_that_is_too_tall(visit, resize):
    page = visit(f"{PAGE}#present-2")
    resize(page, 400, 250)
    dialog = page.get_by_role("dialog", name="Slides")
    expect_slide(dialog, 2)
    page.keyboard.press("ArrowDown")
    page.wait_for_function("document.querySelector('.stage').scrollTop > 0")
    expect_slide(dialog, 2)


@pytest.mark.parametrize("deck", DECKS)
def test_every_slide_fits_in_large_type_without_notes(visit, resize, deck):
    page = visit(f"book/teaching/{deck}.html#present-1")
    dialog = page.get_by_role("dialog", name="Slides")
    slides = page.locator(SLIDES).all()
    assert len(slides) >= 8
    for number, slide in enumerate(slides, 1):
        expect_slide(dialog, number)
        title = slide.locator("h2").text_content().removesuffix("#")
        expect(dialog.locator("h2")).to_have_text(title)
        note = slide.locator(".notes > p").nth(1).text_content()
        expect(dialog).not_to_contain_text(note)
        for screen in [(1280, 720), (1024, 768)]:
            resize(page, *screen)
            seen = dialog.evaluate(MEASURE)
            assert seen["overflow"] <= 0, (title, screen)
            assert seen["smallestType"] >= READABLE_PIXELS, (title, screen)
            for width in seen["pictureWidths"]:
                label = LABEL_POINTS / 72 * width / SLIDE_INCHES[0]
                assert label >= READABLE_PIXELS, (title, screen)
        for image in dialog.locator("img").all():
            assert len(image.get_attribute("alt").split()) > 10, title
            expect(dialog.locator(".remember strong")).to_have_count(1)
        page.keyboard.press("ArrowRight")


@pytest.mark.parametrize("view", VIEWS[1:], ids=str)
def test_the_lecture_fits_any_reader_and_is_accessible(visit, view):
    page = visit(PAGE, view)
    dialog = present(page)
    for number in range(1, page.locator(SLIDES).count() + 1):
        expect_slide(dialog, number)
        assert dialog.evaluate(MEASURE)["overflow"] <= 0, number
        if dialog.locator("table").count():
            expect_accessible(page)
        page.keyboard.press("ArrowRight")


def test_a_number_code_and_a_picture_can_be_read_in_dark_mode(visit):
    page = visit("book/teaching/week8.html", VIEWS[1])
    for number in (3, 5, 6):
        page.evaluate(f"location.hash = 'present-{number}'")
        expect_slide(page.get_by_role("dialog", name="Slides"), number)
        expect_accessible(page)


@pytest.mark.parametrize("deck", ["slides", "week8", "week9"])
def test_each_slide_prints_on_one_page(visit, deck):
    page = visit(f"book/teaching/{deck}.html")
    page.emulate_media(media="print")
    printed = page.pdf(prefer_css_page_size=True)
    sheets = len(re.findall(rb"/Type /Page\b", printed))
    assert sheets == 1 + page.locator(SLIDES).count()


def test_without_javascript_it_is_a_page_with_notes(visit):
    page = visit(PAGE, javascript=False)
    expect(page.locator("button.present")).to_have_count(0)
    expect(page.locator(f"{SLIDES} img").first).to_be_visible()
    expect(page.locator(f"{SLIDES} .notes").first).to_be_visible()

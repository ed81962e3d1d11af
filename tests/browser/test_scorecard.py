"""The filters against the build's own claims.json."""

import json
import re

import pytest
from playwright.sync_api import expect

from fairnb.claims.papers import read_paper

from .reader import VIEWS

PAGE = "book/scorecard.html"
SHOWN = "rows => rows.filter((r) => r.checkVisibility()).map((r) => r.id)"


@pytest.fixture(scope="module")
def claims(site):
    return json.loads((site / "claims.json").read_bytes())


def shown(page):
    return set(page.locator(".claims tbody tr").evaluate_all(SHOWN))


def ids(claims, **wanted):
    found = {c["id"] for c in claims if wanted.items() <= c.items()}
    assert found
    return found


def field(page, name):
    return page.locator("[data-figure=scorecard]").get_by_label(name)


@pytest.mark.parametrize("view", [VIEWS[1], VIEWS[3]], ids=str)
def test_the_filters_narrow_the_claims_together(visit, view, claims):
    page = visit(PAGE, view)
    status = page.locator("[data-figure]").get_by_role("status")
    assert shown(page) == ids(claims)
    overviews = page.locator(":has(> table.overview)").all()
    assert overviews
    for overview in overviews:
        assert overview.evaluate("box => box.scrollWidth <= box.clientWidth")

    # A phone hides the headings, and labels each count.
    total = page.locator(".overview a").last
    label = total.evaluate("a => getComputedStyle(a, '::after').content")
    assert ("in all" in label) == (view.device == "phone")

    field(page, "Verdict").press("d")
    differ = ids(claims, verdict="differs")
    expect(status).to_have_text(
        f"Showing {len(differ)} of {len(claims)} claims."
    )
    assert shown(page) == differ

    field(page, "Paper").select_option(read_paper("p2")["citation"])
    assert shown(page) == {id for id in differ if id.startswith("p2.")}

    one = next(c for c in claims if c["id"] in differ and c["id"][:2] == "p2")
    field(page, "Chapter").select_option(one["chapter"])
    assert shown(page) == ids(
        claims, verdict="differs", chapter=one["chapter"]
    )
    expect(page.locator("article h3:visible")).to_have_count(1)

    field(page, "Text").fill("zzyzzxq")
    assert shown(page) == set()
    field(page, "Text").fill(f"{one['id']} {one['statement'].upper()}")
    assert one["id"] in shown(page)

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert shown(page) == ids(claims)


def test_undecided_claims_and_empty_matches_can_be_found(visit, claims):
    page = visit(PAGE)
    field(page, "Verdict").select_option("cannot tell")
    assert shown(page) == ids(claims, verdict="cannot tell")

    field(page, "Verdict").select_option("reproduced")
    field(page, "Text").fill("shows nothing")
    empty = ids(claims, shows_nothing=True)
    assert shown(page) == empty
    expect(page.get_by_text("Some matches show nothing")).to_contain_text(
        f"matches {len(empty)} of the"
    )


def test_a_link_to_a_claim_wins_over_a_filter(visit, claims):
    differ = ids(claims, verdict="differs")
    hidden = max(ids(claims, verdict="reproduced"))
    page = visit(f"{PAGE}?verdict=differs#{hidden}", from_file=True)
    expect(page.locator(f"tr[id='{hidden}']:target")).to_be_in_viewport()

    field(page, "Verdict").select_option("differs")
    page.reload()
    assert shown(page) == differ
    page.goto(f"{page.url}#{max(differ)}")
    expect(page.locator(f"tr[id='{max(differ)}']")).to_be_in_viewport()
    assert shown(page) == differ
    page.goto(page.url.replace(max(differ), hidden))
    expect(page.locator(f"tr[id='{hidden}']:target")).to_be_in_viewport()
    assert shown(page) == ids(claims)


def test_every_chapter_can_be_chosen_and_an_unknown_one_is_ignored(
    visit, claims
):
    page = visit(f"{PAGE}?chapter=gone")
    assert shown(page) == ids(claims)
    chapters = {claim["chapter"] for claim in claims}
    for index in range(1, len(chapters) + 1):
        field(page, "Chapter").select_option(index=index)
        rows = shown(page)
        chapter = next(c["chapter"] for c in claims if c["id"] in rows)
        assert rows == ids(claims, chapter=chapter)
        chapters.remove(chapter)


def test_print_and_no_javascript_show_every_claim(visit, claims):
    printed = visit(f"{PAGE}?verdict=differs")
    printed.emulate_media(media="print")
    plain = visit(f"{PAGE}?verdict=differs", javascript=False)
    for page in [printed, plain]:
        assert shown(page) == ids(claims)
        expect(field(page, "Verdict")).to_be_hidden()


def test_a_place_is_a_phrase_and_other_words_are_loose(visit, claims):
    page = visit(PAGE)

    def found(text):
        field(page, "Text").fill(text)
        return shown(page)

    # One finding, from Section 7.4, is about Tables 7 and 8.
    about = {"p1.words.reweighing.law.stratification"}
    seventh = ids(claims, where="Table 7")
    assert found("Table 7") == found(" table7") == seventh | about
    assert found("compas TABLE 7") == {id for id in seventh if "compas" in id}
    # Not Table 11.2, nor Tables 13 and 14.
    assert found("Table 1") == {
        c["id"] for c in claims if c["where"].split(",")[0] == "Table 1"
    }
    assert found("Table 14") == ids(claims, where="Tables 13 and 14")
    assert found("Section 7.3") == ids(claims, where="Section 7.3")
    assert found("accuracy balanced") >= found('"balanced accuracy"') > set()
    assert found('"accuracy balanced"') == set()
    assert found("women") - found("men")
    black = "propublica.black.flagged-not-rearrested"
    assert black in found("0.449") & found("0.44")
    assert black not in found("449") | found("201")
    assert found("(* [\\") == set()


def test_back_forward_and_reload_keep_the_filter_in_the_address(visit, claims):
    page = visit(PAGE)
    differ = ids(claims, verdict="differs")
    both = ids(claims, verdict="differs", where="Table 9")

    def expect_filter(verdict, text, rows):
        expect(field(page, "Verdict")).to_have_value(verdict)
        expect(field(page, "Text")).to_have_value(text)
        assert shown(page) == rows
        assert ("verdict=" in page.url) == bool(verdict)
        assert ("text=" in page.url) == bool(text)

    field(page, "Verdict").select_option("differs")
    field(page, "Text").press_sequentially("Table 9")
    page.locator(".claims a:visible").first.click()
    page.wait_for_url(re.compile("notebooks"))
    page.go_back()
    expect_filter("differs", "Table 9", both)
    page.get_by_role("button", name="Show all").click()
    expect_filter("", "", ids(claims))
    page.go_back()
    expect_filter("differs", "Table 9", both)
    page.go_back()
    expect_filter("differs", "", differ)
    page.reload()
    expect_filter("differs", "", differ)
    page.go_forward()
    expect_filter("differs", "Table 9", both)


# Opens each address in place, as Back would: far quicker than loading it.
COUNT_AT = """(addresses) => addresses.map((address) => {
  history.replaceState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
  return document.querySelectorAll(".claims tbody tr:not(.filtered)").length;
})"""
LINKS = "links => links.map((a) => [a.href, parseInt(a.textContent)])"


@pytest.mark.parametrize(
    "name", [PAGE, "notebooks/case_studies/credit_scores.html"]
)
def test_each_count_leads_to_that_many_claims(visit, name):
    page = visit(name)
    counts = page.locator(".tally a, .overview a")
    addresses, numbers = zip(*counts.evaluate_all(LINKS), strict=True)
    plain = page.locator(".overview td + td:not(:has(a))").all_inner_texts()
    assert set(plain) <= {"0"}
    counts.first.click()
    expect(page.locator("#filter [role=status]")).to_contain_text(
        f"Showing {numbers[0]} of"
    )
    expect(field(page, "Verdict")).to_be_in_viewport()
    expect(field(page, "Paper")).to_have_value(re.compile(","))
    assert page.evaluate(COUNT_AT, list(addresses)) == list(numbers)

"""The audit's report, on a phone and on paper."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe

import fairnb

from .reader import PHONE, PHONE_WIDTHS

LONG = "Employed part time while enrolled in a course of further education"
GROUPS = [
    f"{LONG} (evenings)",
    f"{LONG} (weekends)",
    "Donaudampfschifffahrtsgesellschaftskapitänswitwe",
    "中文",
    "Русский",
    "עברית",
]
QUESTIONS = [
    ("Of everyone, the share who were approved", "selection_rate"),
    ("Of those with repaid = 1, the share who were refused", "fnr"),
    ("Of those with repaid = 0, the share who were approved", "fpr"),
    ("Of those approved, the share who had repaid = 1", "ppv"),
]


@pytest.fixture(scope="module")
def audit():
    rng = np.random.default_rng(0)
    code = rng.integers(len(GROUPS), size=6000)
    score = rng.beta(4 + code / 2, 4)
    table = pd.DataFrame(
        {
            "work": np.take(GROUPS, code),
            "disabled": rng.choice(["yes", "no"], len(code)),
            "score": score,
            "repaid": (rng.random(len(code)) < score).astype(int),
            "current": (score > 0.55).astype(int),
            "challenger": (score > rng.normal(0.5, 0.1, len(code))).astype(
                int
            ),
        }
    )
    return fairnb.audit(
        table,
        group=["work", "disabled"],
        outcome="repaid",
        score="score",
        decision=["current", "challenger"],
    )


@pytest.fixture
def report(window, audit, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(audit.to_html(), "utf-8")

    def open_on(device):
        page = window(device, True)
        page.emulate_media(media="null", color_scheme="light")
        page.goto(path.as_uri())
        return page

    return open_on


# Cells that spill, or that break a word of ordinary length.
CRAMPED = """cells => cells.filter((cell) => {
  const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
  const range = new Range();
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/\\b\\w{2,12}\\b/g)) {
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) return true;
    }
  }
  return cell.scrollWidth > cell.clientWidth
    || cell.getBoundingClientRect().right > innerWidth;
}).map((cell) => cell.textContent)"""


@pytest.mark.parametrize("width", PHONE_WIDTHS)
def test_on_a_phone_no_word_breaks_or_leaves_the_screen(report, width):
    page = report("phone")
    page.set_viewport_size(PHONE | {"width": width})
    whole = page.evaluate("document.documentElement.scrollWidth")
    cramped = page.locator("th, td").evaluate_all(CRAMPED)
    page.set_viewport_size(PHONE)
    assert (whole, cramped) == (width, [])
    assert page.locator("td strong", has_text="clear").first.is_visible()
    assert page.locator("th", has_text="Lose approval").first.is_visible()


def test_the_main_points_start_on_a_phones_first_screen(report):
    points = report("phone").locator(".main li")
    assert points.count() == 3
    assert points.first.bounding_box()["y"] < 400


def test_every_group_has_a_whole_label_of_its_own(report, audit):
    labels = report("phone").locator(".rates").first.locator("bdi")
    assert sorted(labels.all_inner_texts()) == sorted(
        f"{work}, disabled = {answer}"
        for work in GROUPS
        for answer in ["yes", "no"]
    )


def test_each_mark_stands_at_its_rate(report, audit):
    chart = report("desktop").locator(".rates svg").first
    axis, _, mark, _ = chart.locator("line").evaluate_all(
        "lines => lines.map((line) => line.x2.baseVal.value)"
    )
    rate = audit.groups.loc[audit.groups["n"].idxmax(), "selection_rate"]
    assert mark / axis == pytest.approx(rate, abs=0.001)


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_in_print_each_table_is_under_its_own_heading(report, audit, paper):
    pdf = report("desktop").pdf(format=paper)
    text = subprocess.check_output(
        ["pdftotext", "-layout", "-", "-"], input=pdf
    ).decode()
    assert "Русский" in text
    headings = [heading for heading, _ in QUESTIONS]
    parts = re.split("|".join([*headings, "Outcomes and accuracy"]), text)
    groups = audit.groups.sort_values("n", ascending=False, kind="stable")
    for (_, rate), part in zip(QUESTIONS, parts[1:-1], strict=True):
        shares = re.findall(r"([\d.]+%) +\(", part)
        assert shares == [f"{share:.1%}" for share in groups[rate]]
        sheets = part.split("\f")
        assert "%" in sheets[0], "a heading alone at the foot of a page"
        assert all("Share who" in sheet for sheet in sheets if "%" in sheet)


def test_the_report_is_accessible(report):
    assert Axe().run(report("phone")).response["violations"] == []

"""On the book's own pages, so that a change to their form is noticed."""

import re
from pathlib import Path

from fairnb.builder import spoilers

ROOT = Path(__file__).parents[2]


def both_copies(name):
    data = (ROOT / name).read_bytes()
    return data.decode(), spoilers.remove(name, data).decode()


def test_the_course_keeps_its_links_and_loses_its_tips():
    whole, cut = both_copies("book/teaching/course.md")
    assert "full marks," in whole and "full marks," not in cut
    assert cut.count("#exercise-") == whole.count("#exercise-") > 20
    rows = re.findall(r"(?m)^\|.*#exercise-.*", cut)
    assert rows and all(re.search(r"#exercise-\d\) \|$", r) for r in rows)


def test_a_deck_keeps_its_slides_and_loses_its_notes():
    for week in range(1, 11):
        whole, cut = both_copies(f"book/teaching/week{week}.md")
        assert "Notes," in whole and "Notes," not in cut
        assert cut.count("\n## ") == whole.count("\n## ")

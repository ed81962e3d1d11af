"""The instructor's pages agree with the chapters that they teach from."""

import re
import shlex
from itertools import accumulate
from pathlib import Path

import pytest
from click.testing import CliRunner

from fairnb.builder.project import Project
from fairnb.cli import main

ROOT = Path(__file__).parents[1]
CHAPTERS = {
    path.stem: path.read_text("utf-8") for path in Project(ROOT).chapters()
}
BOOK_ORDER = re.findall(
    r"notebooks/\w+/(\w+)", (ROOT / "_toc.yml").read_text("utf-8")
)
ROW = re.compile(r"^\| (\d):(\d\d) \| (\d+) \| (.*) \|$", re.MULTILINE)
EXERCISE = re.compile(
    r"(\d+) \| \[(Exercise (\d).*?)\]\(\S*/(\w+)\.ipynb#exercise-\3\)"
)


def page(name):
    return (ROOT / "book/teaching" / f"{name}.md").read_text("utf-8")


def sections(text):
    _, *pieces = re.split(r"^## (.*)", text, flags=re.MULTILINE)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


WEEKS = {
    int(found[1]): text
    for title, text in sections(page("course")).items()
    if (found := re.match(r"Week (\d+)", title))
}
ROUTES = sections(page("plans"))
WORKSHOP = ROUTES["A half-day workshop"]
every_week = pytest.mark.parametrize("week", range(1, 11))
with_exercises = pytest.mark.parametrize("week", range(1, 10))


def allowance(stem):
    """A chapter's own minutes for reading, and for its exercises."""
    found = re.search(r"(\d+) minutes to read, and (\d+)", CHAPTERS[stem])
    return int(found[1]), int(found[2])


def chapters_in(text):
    return re.findall(r"\]\[(\w+)\]", text)


def assigned(week, kind):
    """The chapters of a week's "Reading" or "Homework"."""
    found = re.search(rf"^- \*\*{kind}:.*(\n  .*)*", WEEKS[week], re.MULTILINE)
    return chapters_in(found[0]) if found else []


def lab(week):
    return list({stem for *_, stem in EXERCISE.findall(WEEKS[week])})


def unread(worked, read):
    """Which of these, and the earlier chapters that they cite, are unread."""
    needed = set(worked)
    for stem in worked:
        cited = set(re.findall(r"(\w+)\.ipynb", CHAPTERS[stem]))
        needed |= cited & set(BOOK_ORDER[: BOOK_ORDER.index(stem)])
    return needed - set(read)


def minutes(slides):
    return sum(map(int, re.findall(r"Notes, (\d+) minutes", slides)))


@pytest.mark.parametrize(
    ("text", "end"),
    [*((text, 50) for text in WEEKS.values()), (WORKSHOP, 210)],
    ids=[*WEEKS, "workshop"],
)
def test_the_minutes_add_up(text, end):
    rows = ROW.findall(text)
    starts = [60 * int(hour) + int(minute) for hour, minute, *_ in rows]
    assert [*starts, end] == [0, *accumulate(int(row[2]) for row in rows)]


def test_the_load_is_what_the_chapters_ask_and_is_even():
    row = r"^\| (\d+) \| \[.*\| (\d+) \| (\d+) \| (\d+) \|$"
    totals = []
    for found in re.findall(row, page("course"), re.MULTILINE):
        week, reading, homework, project = map(int, found)
        read, worked = assigned(week, "Reading"), assigned(week, "Homework")
        assert reading == sum(allowance(stem)[0] for stem in read)
        assert homework == sum(allowance(stem)[1] for stem in worked)
        totals.append(reading + homework + project)
    assert len(totals) == 10
    assert max(totals) <= 1.2 * min(totals)


@with_exercises
def test_a_lab_has_its_chapters_exercises_and_their_time(week):
    (stem,) = lab(week)
    rows = EXERCISE.findall(WEEKS[week])
    real = re.findall(r"### (Exercise .*)", CHAPTERS[stem])
    assert [title for _, title, *_ in rows] == real
    assert sum(int(row[0]) for row in rows) >= allowance(stem)[1]


@with_exercises
def test_the_lab_and_the_homework_are_handed_out(week):
    handed_out = re.search(r"fairnb handouts (.*) --out", WEEKS[week])[1]
    assert handed_out.split() == lab(week) + assigned(week, "Homework")


@with_exercises
def test_only_a_homeworks_last_exercise_lacks_a_check(week):
    (stem,) = assigned(week, "Homework")
    _, *exercises = CHAPTERS[stem].split("### Exercise ")
    unchecked = [text for text in exercises if 'tags=["check"' not in text]
    assert unchecked == exercises[-1:]


@pytest.mark.parametrize(
    "route",
    [list(WEEKS), [*map(int, re.findall(r"week-(\d+)", ROUTES["Six labs"]))]],
    ids=["course", "six labs"],
)
def test_no_work_leans_on_a_chapter_not_yet_assigned(route):
    assert len(route) in (10, 6)
    read = []
    for week in route:
        read += assigned(week, "Reading")
        assert not unread(lab(week) + assigned(week, "Homework"), read), week


@with_exercises
def test_a_labs_discussion_follows_a_chapter_that_was_assigned(week):
    text = page("discussion")
    read = {stem for n in range(week) for stem in assigned(n + 1, "Reading")}
    for title in re.findall(r"Discuss: \[(.*?)\]", WEEKS[week]):
        question = text.split(f"### {title}")[1].split("Listen")[0]
        after = [
            re.search(rf"\[{label}\]: .*/(\w+)\.ipynb", text)[1]
            for label in chapters_in(question)
        ]
        assert read & set(after), title


def test_a_chapter_that_is_leaned_on_is_noticed():
    assert "fixing_data" in unread(["reweighing"], ["reweighing"])


def test_the_workshop_reads_what_its_labs_need_in_time():
    read = []
    for *_, given, what in ROW.findall(WORKSHOP):
        if stems := chapters_in(what):
            assert int(given) == sum(allowance(stem)[0] for stem in stems)
            read += stems
        for week in re.findall(r"week-(\d+)", what):
            assert not unread(lab(int(week)), read)
    assert f"fairnb handouts {' '.join(read)} --out" in WORKSHOP


@every_week
def test_a_deck_is_short_has_notes_and_fills_its_lecture(week):
    slides = sections(page(f"week{week}")).values()
    assert 8 <= len(slides) <= 12
    assert all(minutes(slide) and ":class: notes" in slide for slide in slides)
    assert sum(map(minutes, slides)) == 50
    assert f"(week{week}.md)" in WEEKS[week]


def test_the_one_lecture_borrows_fifty_minutes_of_slides():
    include = r'include} (\w+)\.md\n:start-after: "(.*)"\n:end-before: "(.*)"'
    borrowed = [
        page(deck).split(start)[1].split(end)[0]
        for deck, start, end in re.findall(include, page("slides"))
    ]
    assert sum(map(minutes, borrowed)) == 50


def test_the_decks_show_each_slide_that_the_chapters_make_once():
    made = re.findall(r'plots.slide\(\s*"(.*?)"', "".join(CHAPTERS.values()))
    decks = "".join(page(f"week{week}") for week in WEEKS)
    shown = re.findall(r"_generated/(.*)-slide\.md", decks)
    assert sorted(shown) == sorted(made)
    # A chapter's whole figure is too small to read in a room.
    assert "-figure.md" not in decks


def test_the_projects_commands_work(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(\w+)\n(.*?)```", page("project"), re.DOTALL)
    save, audits, description, remedy, _ = (code for _, code in blocks)
    exec(save, {})
    # A tenth of the rows is enough to try the commands, and quicker.
    table = Path("people.csv")
    table.write_text("\n".join(table.read_text().splitlines()[::10]))
    for line in audits.splitlines():
        _, *arguments = shlex.split(line)
        result = CliRunner().invoke(main, arguments)
        assert result.exit_code == 0, result.output
        assert "Equal approval" in Path(arguments[-1]).read_text("utf-8")
    Path("people.toml").write_text(description)
    exec(remedy, {})
    assert "reweighed" in capsys.readouterr().out

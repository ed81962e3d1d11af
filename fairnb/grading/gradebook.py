"""From a folder of files to a row for each student."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from fairnb.builder.project import BuildError, Project
from fairnb.grading import (
    chapters,
    folder,
    likeness,
    notebooks,
    roster,
    submission,
)
from fairnb.grading.assignment import Assignment, Mark, Work
from fairnb.grading.notebooks import Cell, Landmarks
from fairnb.grading.roster import Student
from fairnb.grading.submission import Submission

_MAY_BE_WORK = ("is damaged", "unpack it", " MB")

Marker = Callable[[Assignment, list[Work]], list[dict[int, Mark]]]


@dataclass
class Attempt:
    """A notebook of the chapter, whom it counts for, and what it earned."""

    file: str
    held: Submission
    issued_to: str | None
    authors: list[str]
    marks: dict[int, Mark] = field(default_factory=dict)

    @property
    def points(self) -> int:
        return sum(mark.points or 0 for mark in self.marks.values())

    @property
    def attempted(self) -> int:
        """How many exercises have any code or words of the student's."""
        code, words = self.held.code, self.held.words
        return sum(bool(code[number] or words[number]) for number in code)

    @property
    def total(self) -> int | None:
        """None until every checked exercise has a mark."""
        whole = all(mark.points is not None for mark in self.marks.values())
        return self.points if whole and self.marks else None


@dataclass(eq=False)
class Row:
    """A student. The first of the attempts is the one that counts."""

    student: str
    name: str = ""
    attempts: list[Attempt] = field(default_factory=list)
    unusable: list[str] = field(default_factory=list)
    matches: list[likeness.Match] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def best(self) -> Attempt | None:
        return self.attempts[0] if self.attempts else None

    @property
    def borrowed(self) -> bool:
        """Whether the file is a problem set that was issued to another."""
        return bool(
            self.best and self.best.issued_to not in (None, self.student)
        )


@dataclass(frozen=True)
class Gradebook:
    assignment: Assignment
    problem_set: bool
    rows: list[Row]


def grade(
    project: Project,
    handed_in: Path,
    marker: Marker,
    *,
    roster_file: Path | None = None,
    script: Path | None = None,
    problem_set: bool | None = None,
    pairs: bool = False,
) -> Gradebook:
    """Unless they are given, the chapter and its kind are most files'."""
    students = roster.read(roster_file) if roster_file else []
    read, unusable = _read(handed_in)
    if roster_file:
        unusable.pop(roster_file.resolve(), None)
    known = {path: Landmarks.of(path) for path in project.chapters()}
    if script:
        known[script] = Landmarks.of(script)
    found = {p: notebooks.chapter_of(read[p], known) for p in read}
    script = script or notebooks.commonest(list(found.values()))
    for path, chapter in found.items():
        if chapter != script:
            what = f"the chapter {chapter.stem}" if chapter else "no handout"
            unusable[path] = f"is {what}, where {script.stem} was expected"
            del read[path]
    issued = {path: notebooks.issued_to(read[path]) for path in read}
    if problem_set is None:
        problem_set = 2 * sum(map(bool, issued.values())) > len(issued)
    if problem_set and not students:
        raise BuildError(
            "These are problem sets, so each is marked on its student's rows. "
            "Name the roster that they were made from, with --students."
        )
    if pairs and (problem_set or not students):
        raise BuildError(
            "--pairs needs a roster in --students, and is only for labs: a "
            "problem set has one student's rows."
        )
    assignment = chapters.assignment(project, script, problem_set=problem_set)
    owners = folder.Owners(handed_in, list(read), script.stem, students)
    rows = {s.id.casefold(): Row(s.id, s.name) for s in students}
    listed, runnable = set(rows), []
    for path in sorted([*read, *unusable]):
        whose = owners.sharing(path) if pairs else [owners.of(path)]
        own_rows = [_row_of(owner, rows, listed) for owner in whose]
        file = path.relative_to(handed_in).as_posix()
        if path in unusable:
            for row in own_rows:
                row.unusable.append(f"{file} {unusable[path]}")
            continue
        authors = [row.student for row in own_rows]
        rows_of = authors[0] if problem_set else ""
        held = submission.of(read[path], assignment, rows_of)
        attempt = Attempt(file, held, issued[path], authors)
        for row in own_rows:
            row.attempts.append(attempt)
        if isinstance(whose[0], Student) or not problem_set:
            runnable.append(attempt)
    earned = marker(assignment, [attempt.held.work for attempt in runnable])
    for attempt, marks in zip(runnable, earned, strict=True):
        attempt.marks = {n: _reviewed(attempt, n, marks[n]) for n in marks}
    book = Gradebook(assignment, problem_set, list(rows.values()))
    _annotate(book)
    return book


def _read(handed_in: Path) -> tuple[dict[Path, list[Cell]], dict[Path, str]]:
    read, unusable = {}, {}
    for path in folder.files_in(handed_in):
        try:
            if path.is_dir():
                link = path.is_symlink()
                raise ValueError(
                    "is a link to a folder" if link else "is empty"
                )
            read[path] = notebooks.read(path)
        except ValueError as error:
            unusable[path] = str(error)
    return read, unusable


def _row_of(
    owner: Student | str, rows: dict[str, Row], listed: set[str]
) -> Row:
    if isinstance(owner, Student):
        return rows[owner.id.casefold()]
    # A name that fits two students is neither's row.
    key = f"?{owner.casefold()}"
    if key not in rows:
        rows[key] = Row(owner)
        if listed:
            rows[key].notes.append(
                "No one student on the roster has this name. Put their id in "
                "the file's name, and mark again. A pair's lab needs --pairs"
            )
    return rows[key]


def _reviewed(attempt: Attempt, number: int, mark: Mark) -> Mark:
    """A zero that may be no fault of the student's is left to a person."""
    if mark.points:
        return mark
    if unset := attempt.held.unset[number]:
        return Mark(
            None,
            f"not marked: nothing is called {', '.join(unset)}. Was it "
            "renamed, or is the handout of another version?",
        )
    if number in attempt.held.looks_right:
        return Mark(
            mark.points, f"{mark.note}, though its saved output says Right"
        )
    return mark


def _annotate(book: Gradebook) -> None:
    traces = {}
    for row in book.rows:
        # File times do not survive a download, so the latest is unknown.
        row.attempts.sort(key=lambda a: (-a.points, -_length(a), a.file))
        if best := row.best:
            held = best.held
            traces[row.student] = likeness.traces(
                book.assignment, held.code, held.words
            )
    for row in book.rows:
        if not (best := row.best):
            row.notes += row.unusable or ["No file was handed in"]
            continue
        partners = [name for name in best.authors if name != row.student]
        if partners:
            row.notes.append(f"Handed in with {', '.join(partners)}")
        row.notes += _provenance(row, best, book.problem_set)
        row.notes += best.held.notes
        row.notes += [
            f"Exercise {number}: {mark.note}"
            for number, mark in best.marks.items()
            if mark.note
        ]
        others = {s: t for s, t in traces.items() if s not in partners}
        row.matches += likeness.matches(book.assignment, row.student, others)
        row.notes += map(str, row.matches)
        row.notes += [
            f"Also handed in {other.file}, which earns {other.points}"
            for other in row.attempts[1:]
        ]
        row.notes += [n for n in row.unusable if n.endswith(_MAY_BE_WORK)]


def _provenance(row: Row, attempt: Attempt, problem_set: bool) -> list[str]:
    if not problem_set:
        stray = "It is a problem set, but was marked on all the rows"
        return [stray] if attempt.issued_to else []
    if not attempt.marks or attempt.issued_to == row.student:
        return []
    whose = attempt.issued_to or "nobody"
    return [f"It was issued to {whose}, but marked on this student's rows"]


def _length(attempt: Attempt) -> int:
    return sum(map(len, attempt.held.words.values()))

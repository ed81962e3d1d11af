"""The class list, and which student a file's name stands for."""

import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from bs4 import UnicodeDammit

# The first of these that the file has tells the students apart.
ID_COLUMNS = ["id", "student id", "username", "login", "email", "student"]
ID_COLUMNS += ["email address", "name", "full name"]
_NAMING = re.compile(r"\bid\b|name|login|mail|student|user|number")
_NO_FOLDER_NAME = re.compile(r'[\\/:*?"<>|\x00-\x1f]|^\.|\.$')


@dataclass(frozen=True)
class Student:
    """An id, a name if the roster has one, and every way to spell either."""

    id: str
    name: str
    spellings: frozenset[str]


def read(path: Path) -> list[Student]:
    """The students in a CSV file, in its order."""
    encodings = ["utf-8", "windows-1252"]
    text = UnicodeDammit(path.read_bytes(), user_encodings=encodings)
    lines = (text.unicode_markup or "").strip()
    if "\0" in lines or not lines:
        raise ValueError(f"{path.name} is not a roster. Save it as CSV.")
    rows = io.StringIO(lines, newline="")
    # A title may stand above the heading.
    for top, heading in enumerate(rows, 1):  # noqa: B007
        separator = max(",;\t", key=heading.count)
        (names,) = csv.reader([heading], delimiter=separator)
        columns = [" ".join(words(name)) for name in names]
        if column := next((c for c in ID_COLUMNS if c in columns), None):
            break
    else:
        raise ValueError(
            f"A row of {path.name} must name its columns, and one must be "
            f"called {', '.join(ID_COLUMNS[:-1])} or {ID_COLUMNS[-1]}."
        )
    students = []
    for line, row in enumerate(csv.reader(rows, delimiter=separator), top + 1):
        cells = dict(zip(columns, map(str.strip, row), strict=False))
        if cells.get(column):
            students.append(_student(cells, column))
        # Canvas puts this line under the heading.
        elif any(cells.values()) and "Points Possible" not in cells.values():
            raise ValueError(f"Row {line} of {path.name} has no {column}.")
    counts = Counter(student.id.casefold() for student in students)
    if twice := [id for id, count in counts.items() if count > 1]:
        raise ValueError(f"{path.name} has the {column} {twice[0]!r} twice.")
    if not students:
        raise ValueError(f"{path.name} lists no students.")
    return students


def check_folder_names(students: list[Student]) -> None:
    for student in students:
        if _NO_FOLDER_NAME.search(student.id):
            raise ValueError(
                f"{student.id!r} cannot be the name of a folder. Give the "
                "roster a column `id` of letters and digits."
            )


def find(label: str, students: list[Student]) -> list[Student]:
    """Those whom `label` names best: by the most of its words, in a run."""
    runs = {run: len(span) for span, run in _runs(label).items()}
    found = {
        student: {run for run in runs if run in student.spellings}
        for student in students
    }
    # "Ann Lee" is not the student "lee", and a number settles which Ann Lee.
    fit = {s: sum(map(runs.__getitem__, own)) for s, own in found.items()}
    best = max(fit.values(), default=0)
    return [student for student in students if fit[student] == best > 0]


def find_all(label: str, students: list[Student]) -> list[Student]:
    """Everyone whom some words of `label` name, and name alone."""
    found = []
    for piece in label.split("+"):
        named = {
            span: fits
            for span, run in _runs(piece).items()
            if (fits := [s for s in students if run in s.spellings])
        }
        found += [
            fits[0]
            for span, fits in named.items()
            if len(fits) == 1 and not any({*span} < {*o} for o in named)
        ]
    return found


def _runs(label: str) -> dict[range, str]:
    """Each run of words that could be a name, by where it stands."""
    parts = words(label)
    runs = {
        range(start, end): "".join(parts[start:end])
        for end in range(len(parts) + 1)
        for start in range(end)
    }
    # A number beside other words may be a lab's, or a copy's.
    return {
        span: run
        for span, run in runs.items()
        if len(span) == len(parts) or not (run.isdigit() and len(run) < 4)
    }


def words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(c for c in letters if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", plain)


def _student(cells: dict[str, str], column: str) -> Student:
    halves = [
        value
        for half in ("(first|given) ?name", "(last|family|sur) ?name")
        for heading, value in cells.items()
        if re.match(half, heading)
    ]
    whole = [
        value
        for heading, value in cells.items()
        if _NAMING.search(heading) and value not in halves
    ]
    named = (cells.get(c) for c in ("name", "full name", "student"))
    name = " ".join(halves) or next(filter(None, named), "")
    spellings = set()
    for text in [cells[column], *whole, name]:
        spellings.add("".join(words(text)))
        spellings.add("".join(words(text.partition("@")[0])))
    # Systems differ on which name comes first.
    spellings.update(map("".join, permutations(words(name)[:5])))
    return Student(cells[column], name, frozenset(spellings - {""}))

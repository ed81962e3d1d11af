"""The spreadsheet of marks, and the page of written answers."""

import tempfile
from html import escape
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt

from fairnb.builder.copying import copy_files
from fairnb.files.export import write_csv
from fairnb.grading.folder import PAGE
from fairnb.grading.gradebook import Gradebook, Row


def usual_folder(handed_in: Path, chapter: str) -> Path:
    """`marks`, unless that holds the marks of another chapter."""
    page = handed_in / "marks" / PAGE
    own = f'<meta name="chapter" content="{escape(chapter)}">'.encode()
    taken = page.is_file() and own not in page.read_bytes()
    return handed_in / (f"marks-{chapter}" if taken else "marks")


def write(book: Gradebook, out: Path) -> Path:
    """Write both, and return the spreadsheet's path.

    One that someone has edited stays, and the new one gets the next name.
    """
    copy_files({PAGE: _page(book).encode()}, out, force=True)
    sheet = _sheet(book)
    names = (f"grades-{n}.csv" if n > 1 else "grades.csv" for n in count(1))
    return out / next(
        name
        for name in names
        if copy_files({name: sheet}, out)[name] != "kept"
    )


def _sheet(book: Gradebook) -> bytes:
    table = pd.DataFrame([_cells(book, r) for r in book.rows], dtype=object)
    if not any(row.name not in ("", row.student) for row in book.rows):
        table = table.drop(columns="name")
    with tempfile.TemporaryDirectory() as folder:
        write_csv(table, path := Path(folder, "grades.csv"))
        return path.read_bytes()


def _cells(book: Gradebook, row: Row) -> dict[str, Any]:
    marks = row.best.marks if row.best else {}
    points = {number: mark.points for number, mark in marks.items()}
    cells = {
        "student": row.student,
        "name": row.name,
        **{
            f"exercise_{question.number}": points.get(question.number)
            for question in book.assignment.questions
        },
        "total": row.best.total if row.best else None,
        "out_of": len(book.assignment.checked),
        "attempted": row.best.attempted if row.best else None,
        "file": row.best.file if row.best else "",
        "notes": " | ".join(row.notes),
    }
    # Beside a None, pandas would write 1 as 1.0.
    return {name: "" if v is None else v for name, v in cells.items()}


def _page(book: Gradebook) -> str:
    templates = Environment(
        loader=PackageLoader("fairnb.grading"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    # For the book's own text. A student's is shown as it was typed.
    templates.filters["markdown"] = MarkdownIt("js-default").render
    page = templates.get_template(PAGE).render(
        assignment=book.assignment,
        present=[row for row in book.rows if row.best],
        absent=[row for row in book.rows if not row.best],
    )
    # A file's name need not be valid text.
    return page.encode(errors="replace").decode()

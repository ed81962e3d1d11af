"""Read a file that was handed in, and tell which chapter it is."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from fairnb.builder import pairing, teaching
from fairnb.builder.project import BuildError
from fairnb.grading import chapters

MAX_MB = 100
_ISSUED = re.compile(r"""lab\.issue_to\((['"])(.*)\1\)""")


@dataclass(frozen=True)
class Cell:
    """A cell, with the text of its saved outputs."""

    is_code: bool
    source: str
    tags: tuple[str, ...] = ()
    shown: str = ""


@dataclass(frozen=True)
class Landmarks:
    """What a chapter's handout is known by, whatever an editor did to it."""

    headings: frozenset[str]
    answers: frozenset[str]

    @classmethod
    def of(cls, script: Path) -> "Landmarks":
        notebook = pairing.read(script)
        questions = list(map(chapters.question, teaching.exercises(notebook)))
        title = pairing.title(notebook, script.stem)
        headings = [f"Exercise {q.number}: {q.title}" for q in questions]
        return cls(
            frozenset([title, f"Problem set: {title}", *headings]),
            frozenset(name for q in questions for name in q.answers),
        )

    def count(self, cells: list[Cell]) -> int:
        """How many are there. A few variables' names alone may be chance."""
        prose, code = (
            "\n".join(c.source for c in cells if c.is_code == kind)
            for kind in (False, True)
        )
        headings = self.headings & {*re.findall(r"(?m)^#+ +(.*\S)", prose)}
        answers = self.answers & {*re.findall(r"\w+", code)}
        enough = headings or 2 * len(answers) > len(self.answers)
        return 3 * len(headings) + len(answers) if enough else 0


def read(path: Path) -> list[Cell]:
    """A notebook's cells, whatever the file's ending.

    Not by nbformat, which objects to much that editors save.

    Raises:
        ValueError: It is not a notebook. The text completes "The file ...".
    """
    try:
        if path.stat().st_size > MAX_MB * 2**20:
            raise ValueError(f"is over {MAX_MB} MB")
        data = path.read_bytes()
    except OSError as error:
        raise ValueError(f"does not open ({error.strerror})") from None
    try:
        return list(map(_cell, json.loads(data)["cells"]))
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
    ):
        if path.suffix.lower() == ".zip":
            raise ValueError("is an archive, so unpack it") from None
        if ".ipynb" in path.name.lower():
            raise ValueError("is damaged") from None
        raise ValueError("is not a notebook") from None


def issued_to(cells: list[Cell]) -> str | None:
    """Whose problem set it says it is."""
    found = (_ISSUED.search(cell.source) for cell in cells if cell.is_code)
    return next((match[2] for match in found if match), None)


def chapter_of(cells: list[Cell], known: dict[Path, Landmarks]) -> Path | None:
    counts = {script: marks.count(cells) for script, marks in known.items()}
    best = max(counts, key=counts.__getitem__, default=None)
    return best if best and counts[best] else None


def commonest(scripts: list[Path | None]) -> Path:
    """The chapter that the class handed in."""
    ranked = Counter(filter(None, scripts)).most_common()
    if not ranked:
        raise BuildError("None of the files is a handout of this book.")
    close = [script.stem for script, n in ranked if 2 * n > ranked[0][1]]
    if len(close) > 1:
        raise BuildError(
            f"The files are of several chapters: {', '.join(sorted(close))}. "
            "Choose one with --chapter."
        )
    return ranked[0][0]


def _cell(saved: dict) -> Cell:
    source = "".join(saved.get("source") or "").replace("\r\n", "\n")
    return Cell(
        saved["cell_type"] == "code",
        # Half of a pair of surrogates could not be written out again.
        source.encode(errors="replace").decode(),
        tuple((saved.get("metadata") or {}).get("tags") or ()),
        json.dumps(saved.get("outputs", "")),
    )

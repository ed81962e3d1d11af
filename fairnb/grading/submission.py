"""A student's own code and words, taken out of the notebook around them.

Editors drop ids and tags, so cells are known by what they say. A mistake here
cannot earn a mark, since no check ever runs beside the student's code.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache

from fairnb.builder import statements
from fairnb.builder.folding import SOLUTION_LABEL
from fairnb.builder.handouts import WRITE_HERE
from fairnb.builder.statements import Statement
from fairnb.builder.teaching import SOLUTION
from fairnb.grading.assignment import Assignment, Question, Step, Work
from fairnb.grading.notebooks import Cell

_HEADING = re.compile(r"^#+ *Exercise (\d+)\b:? *(.*)", re.MULTILINE)
_CHECK = re.compile(r"with Check\(|fairnb\.lab\.check\(|import fairnb\.lab$")
# These set up the student's machine, and must leave the instructor's alone.
_SETUP = re.compile(
    r"get_ipython\(\)\.(system\(|run_line_magic\('"
    r"(pip|conda|mamba|uv|cd|matplotlib|load_ext|autoreload)')"
)


@dataclass(frozen=True)
class _Code:
    """A cell's code without its check. One with bad syntax has no parts."""

    exercise: int
    text: str
    parts: list[Statement]

    def binds(self, names: frozenset[str] | set[str]) -> bool:
        return not names.isdisjoint(statements.bound(self.parts))

    def fills(self, name: str) -> bool:
        if not self.parts:
            return bool(re.search(rf"(?m)^(def )?{name}\b", self.text))
        return any(
            name in part.binds | part.alters and not part.has_blank
            for part in self.parts
        )


@dataclass(frozen=True)
class Submission:
    """What one file holds. Each mapping is by exercise.

    Attributes:
        code: As the student wrote it.
        words: The written answers.
        unset: Answers that no cell names, though the exercise has new code.
        looks_right: The exercises whose saved output says "Right."
    """

    work: Work
    code: dict[int, str]
    words: dict[int, str]
    unset: dict[int, list[str]]
    looks_right: set[int]
    notes: list[str]


def of(cells: list[Cell], assignment: Assignment, rows_of: str) -> Submission:
    own = [cell for cell in cells if not _is_published_solution(cell)]
    placed = list(_place(own, assignment))
    code = [_code(n, cell) for n, cell in placed if cell.is_code]
    above = [part for c in code if not c.exercise for part in c.parts]
    below = [c for c in code if c.exercise and c.text]
    below = [*_helpers(above, below, assignment), *below]
    notes = list(_changed_parameters(above, assignment))
    if len(own) < len(cells):
        notes.append("It holds the book's solution cells, which were ignored")
    questions = assignment.questions
    return Submission(
        _work(below, assignment, rows_of),
        code={q.number: _written_code(q, below) for q in questions},
        words={q.number: _words(q, placed) for q in questions},
        unset={q.number: _unset(q, below) for q in questions},
        looks_right={n for n, cell in placed if "**Right.**" in cell.shown},
        notes=notes,
    )


def _is_published_solution(cell: Cell) -> bool:
    """As the site's downloads have them. A student may write "# Solution"."""
    opening = f"**{SOLUTION_LABEL} to exercise ", "<details><summary>Solution"
    return SOLUTION in cell.tags or cell.source.startswith(opening)


def _place(
    cells: list[Cell], assignment: Assignment
) -> Iterator[tuple[int, Cell]]:
    """Each cell, with the exercise that it stands under, or 0."""
    by_title = {q.title: q.number for q in assignment.questions}
    headings = [
        None if cell.is_code else _HEADING.search(cell.source)
        for cell in cells
    ]
    numbers = [h and by_title.get(h[2].strip(), int(h[1])) for h in headings]
    chapter = statements.bound(_parts(*assignment.body))
    exercise = 0
    for cell, number in zip(cells, numbers, strict=True):
        if number:
            exercise = number
        elif cell.is_code:
            # Where a heading is gone, the starter's names stand in for it.
            code = _code(exercise, cell)
            for question in assignment.checked:
                if question.number not in numbers and code.binds(
                    question.answers - chapter
                ):
                    exercise = question.number
        yield exercise, cell


def _code(exercise: int, cell: Cell) -> _Code:
    try:
        parts = statements.split(cell.source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return _Code(exercise, cell.source, [])
    kept = [
        part
        for part in parts
        if not _CHECK.match(part.code) and not _SETUP.match(part.code)
    ]
    whole = len(kept) == len(parts)
    text = cell.source.strip() if whole else statements.join(kept)
    return _Code(exercise, text, kept)


def _helpers(
    above: list[Statement], below: list[_Code], assignment: Assignment
) -> list[_Code]:
    """What the student added above the exercises, if the answers need it."""
    chapter = _parts(*assignment.body)
    theirs = {s.code for s in chapter}
    fixed = statements.bound(_parts(assignment.parameters))
    added = [
        s
        for s in above
        if s.code not in theirs
        and not s.binds & fixed
        and not any(_rewrites(s, original) for original in chapter)
    ]
    wanted = statements.read(part for code in below for part in code.parts)
    wanted.update(*(question.answers for question in assignment.questions))
    modules = {name for s in chapter for name in s.imports}
    needed = statements.needed(added, wanted, modules)
    return [
        _Code(0, s.text, [s])
        for s in added
        if s in needed or s.code.endswith("import *")
    ]


def _rewrites(statement: Statement, original: Statement) -> bool:
    """Whether it is the chapter's line, edited or from an older handout.

    `people = people.assign(...)` builds on the chapter, and is not.
    """
    replaced = statement.binds - statement.reads - statement.imports
    return bool(replaced & original.binds) and (
        SequenceMatcher(None, statement.code, original.code, False).ratio()
        > 0.6
    )


def _work(code: list[_Code], assignment: Assignment, rows_of: str) -> Work:
    read_after, decisive, starters = {}, {}, set()
    for question in assignment.checked:
        number = question.number
        section = [i for i, c in enumerate(code) if c.exercise == number]
        decisive[number] = set[int]()
        for name in question.answers:
            filling = [i for i, c in enumerate(code) if c.fills(name)]
            # Another exercise may use the same name for something else.
            own = [i for i in filling if i in section]
            decisive[number].update((own or filling)[-1:])
        last = max([*section, *decisive[number]], default=len(code) - 1)
        read_after[number] = last + 1
        given = statements.bound(_parts(question.given))
        starters.update([i for i in section if code[i].binds(given)][:1])
    steps = [
        Step(c.text, c.exercise, i in starters) for i, c in enumerate(code)
    ]
    return Work(tuple(steps), read_after, decisive, rows_of)


def _written_code(question: Question, code: list[_Code]) -> str:
    return "\n\n".join(
        c.text
        for c in code
        if c.exercise == question.number and c.text != question.starter
    )


def _unset(question: Question, code: list[_Code]) -> list[str]:
    if not _written_code(question, code):
        return []
    named = {word for c in code for word in re.findall(r"\w+", c.text)}
    return sorted(question.answers - named)


def _words(question: Question, placed: list[tuple[int, Cell]]) -> str:
    prompt = question.prompt.split("\n\n")
    written = []
    for number, cell in placed:
        if number != question.number or cell.is_code:
            continue
        text = cell.source.replace(WRITE_HERE, "")
        if (heading := _HEADING.search(text)) and question.title in heading[2]:
            text = text.replace(heading[0], "")
            text = "\n\n".join(_beyond(p, prompt) for p in text.split("\n\n"))
        written.append(re.sub(r"\n{3,}", "\n\n", text).strip())
    return "\n\n".join(filter(None, written))


def _beyond(paragraph: str, prompt: list[str]) -> str:
    """What was typed into the prompt, whose wording may since have changed."""
    for own in prompt:
        if own and own in paragraph:
            return paragraph.replace(own, "")
    likeness = (
        SequenceMatcher(None, own.split(), paragraph.split()).ratio()
        for own in prompt
    )
    return "" if max(likeness) > 0.5 else paragraph


def _changed_parameters(
    above: list[Statement], assignment: Assignment
) -> Iterator[str]:
    chapter = {s.code for s in _parts(*assignment.body)}
    names = statements.bound(_parts(assignment.parameters))
    if changed := [
        s.code[:60] for s in above if s.binds & names and s.code not in chapter
    ]:
        yield f"It sets {', '.join(changed)}, but was marked with your values"


@cache
def _parts(*sources: str) -> list[Statement]:
    return [part for source in sources for part in statements.split(source)]

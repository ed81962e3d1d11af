"""Answers that are too alike to be chance. It errs toward saying nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fairnb.builder import statements
from fairnb.grading.assignment import Assignment, Question

BOOK = "the published solution"
# Shorter code is alike by nature.
FEWEST_TOKENS = 25
# A match must be this long in all, or share a quirk.
MANY_TOKENS = 100
# A quirk is a name of this many letters, or an aside of this many tokens.
LONG_NAME, LONG_ASIDE = 8, 15
# Prose matches if it has this many runs of six words, and shares most.
FEWEST_RUNS, RUN = 15, 6
_TOKEN = re.compile(r"\w+|[^\w\s]")


@dataclass(frozen=True)
class Trace:
    """One answer, without what every student was given.

    Attributes:
        shape: The code's tokens, with its own names numbered.
        quirks: The long ones among those names, and long statements that the
            answer does not need, such as one that prints it.
        runs: Each run of words in the prose.
    """

    shape: tuple[str, ...]
    quirks: frozenset[str]
    runs: frozenset[tuple[str, ...]]


@dataclass(frozen=True)
class Match:
    what: str
    exercises: tuple[int, ...]
    sources: list[str]

    def __str__(self) -> str:
        which = "exercises" if len(self.exercises) > 1 else "exercise"
        numbers = ", ".join(map(str, self.exercises))
        sources = ", ".join(self.sources)
        return f"Same {self.what} in {which} {numbers} as {sources}"


Traces = dict[int, Trace]


def traces(
    assignment: Assignment, code: dict[int, str], words: dict[int, str]
) -> Traces:
    return {
        q.number: _trace(q, code[q.number], words[q.number])
        for q in assignment.questions
    }


def matches(
    assignment: Assignment, student: str, everyone: dict[str, Traces]
) -> Iterator[Match]:
    """Whom this student's answers match. The book explains a match first."""
    questions = assignment.questions
    book = traces(
        assignment,
        {q.number: q.published for q in questions},
        {q.number: q.solution_words for q in questions},
    )
    own = everyone[student]
    for what, same in [("code", _same_code), ("words", _same_words)]:
        published = same(own, book)
        found = {published: [BOOK]}
        rest = {n: trace for n, trace in own.items() if n not in published}
        for other, theirs in everyone.items():
            if other != student:
                found.setdefault(same(rest, theirs), []).append(other)
        yield from (Match(what, n, found[n]) for n in found if n)


def _same_code(own: Traces, theirs: Traces) -> tuple[int, ...]:
    same = [
        n
        for n in own
        if len(own[n].shape) >= FEWEST_TOKENS
        and own[n].shape == theirs[n].shape
    ]
    telling = sum(len(own[n].shape) for n in same) >= MANY_TOKENS or any(
        own[n].quirks & theirs[n].quirks for n in same
    )
    return tuple(same) if telling else ()


def _same_words(own: Traces, theirs: Traces) -> tuple[int, ...]:
    return tuple(
        n
        for n in own
        if (shared := len(own[n].runs & theirs[n].runs)) >= FEWEST_RUNS
        and 2 * shared > min(len(own[n].runs), len(theirs[n].runs))
    )


def _trace(question: Question, code: str, words: str) -> Trace:
    starter = statements.split(question.starter)
    try:
        written = statements.split(code)
        parts = statements.needed(written, question.answers)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        written, parts = [], []
    given = {line for part in starter for line in part.code.splitlines()}
    text = "\n".join(
        line
        for part in parts
        for line in part.code.splitlines()
        if line not in given and not part.imports
    )
    tokens = _TOKEN.findall(text)
    invented = statements.bound(parts) - statements.bound(starter)
    order = [token for token in dict.fromkeys(tokens) if token in invented]
    asides = {p.code for p in written if not p.imports} - {
        part.code for part in [*parts, *starter]
    }
    quirks = [name for name in order if len(name) >= LONG_NAME]
    quirks += [a for a in asides if len(_TOKEN.findall(a)) >= LONG_ASIDE]
    return Trace(
        tuple(f"#{order.index(t)}" if t in order else t for t in tokens),
        frozenset(quirks),
        _runs(words) - _runs(question.prompt),
    )


def _runs(text: str) -> frozenset[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return frozenset(zip(*(words[i:] for i in range(RUN)), strict=False))

"""What was set, what came back and what it earned, as plain values."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Question:
    """An exercise, as the marker needs it.

    Attributes:
        answers: The names that the starter leaves blank.
        given: The rest of the starter.
        check: Empty if the exercise is answered in words alone.
        solution: The published code that arrives at the answers.
        solution_words: The published prose.
        published: All the published code, with what shows the answers.
    """

    number: int
    title: str
    prompt: str
    answers: frozenset[str]
    given: str
    starter: str
    check: str
    solution: str
    solution_words: str
    published: str


@dataclass(frozen=True)
class Assignment:
    """A chapter, as a lab or as a problem set.

    Attributes:
        body: The code of the cells above the exercises.
        parameters: The one of them that sets the parameters.
        folder: Where the chapter's helper modules are.
    """

    name: str
    title: str
    body: tuple[str, ...]
    parameters: str
    questions: tuple[Question, ...]
    folder: str

    @property
    def checked(self) -> list[Question]:
        return [question for question in self.questions if question.check]


@dataclass(frozen=True)
class Step:
    """A piece of a student's code.

    Attributes:
        exercise: The one that it stands under, or 0 above the first.
        is_starter: Whether it holds the lines that the starter gives.
    """

    code: str
    exercise: int
    is_starter: bool = False


@dataclass(frozen=True)
class Work:
    """The code in one submission. Each mapping is by exercise.

    Attributes:
        read_after: How many steps have run when the answers are taken.
        decisive: The positions of the steps that set the answers last.
        rows_of: In a problem set, the student whose rows it runs on.
    """

    steps: tuple[Step, ...]
    read_after: dict[int, int]
    decisive: dict[int, set[int]] = field(default_factory=dict)
    rows_of: str = ""


@dataclass(frozen=True)
class Mark:
    """1 or 0 for an exercise, or None if a person has to decide, and why."""

    points: int | None
    note: str = ""

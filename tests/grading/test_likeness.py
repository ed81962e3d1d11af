import pytest

from fairnb.grading import likeness
from fairnb.grading.assignment import Assignment, Question

GIVEN = "rows = table[table.a > 0].groupby(['b', 'c']).d.mean().unstack().T"
BOOK = "high_score = rows.score >= 8\nx = high_score.groupby(rows.race).mean()"
BOOK += ".round(3)"
OWN = BOOK.replace("high_score", "over_the_line").replace(">= 8", "> 7")
ASIDE = 'print(f"{x.Black:.1%} of one group, and {x.White:.1%} of the other")'
ESSAY = " ".join(f"word{n}" for n in range(30))
PROMPT = " ".join(f"asks{n}" for n in range(30))
QUESTION = Question(
    *(1, "T", PROMPT, frozenset("x"), GIVEN, f"{GIVEN}\nx = ...", "c"),
    solution=BOOK,
    solution_words="",
    published=f"{BOOK}\n{ASIDE}",
)
ASSIGNMENT = Assignment("name", "Title", (), "", (QUESTION,), "")


def said(*answers):
    everyone = {
        student: likeness.traces(
            ASSIGNMENT, {1: f"{GIVEN}\n{code}"}, {1: words}
        )
        for student, (code, words) in zip("ab", answers, strict=True)
    }
    return list(map(str, likeness.matches(ASSIGNMENT, "a", everyone)))


def test_copies_are_named():
    respaced = f"# mine\n{BOOK.replace(' ', '  ')}\nprint(x)"
    assert said((respaced, ""), (BOOK, "")) == [
        "Same code in exercise 1 as the published solution"
    ]
    assert said((OWN, ESSAY), (OWN, f"Well, {ESSAY.upper()}")) == [
        "Same code in exercise 1 as b",
        "Same words in exercise 1 as b",
    ]


def test_a_short_copy_is_known_by_how_it_prints_its_answer():
    short = BOOK.replace("high_score", "high")
    assert said((f"{short}\n{ASIDE}", ""), ("x = ...", "")) == [
        "Same code in exercise 1 as the published solution"
    ]
    plain = f"{short}\nprint(x.round(3))", ""
    assert not said(plain, plain)


def test_new_names_do_not_hide_a_long_copy():
    long = OWN + " + rows.a.abs().sum()" * 8
    assert said((long, ""), (long.replace("over_the_line", "o"), ""))


@pytest.mark.parametrize(
    "answer",
    [
        ("x = ...", ""),
        ("x = rows.groupby('race').score.mean()", "It shrinks, as I thought."),
        (BOOK.replace("high_score", "high"), PROMPT),
    ],
)
def test_what_is_alike_by_nature_is_not(answer):
    assert not said(answer, answer)

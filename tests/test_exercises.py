"""A self-check tells the truth, and never raises on a student."""

import numpy as np
import pandas as pd
import pytest

from fairnb.exercises import Check, key

TARGET = pd.Series({"a": 0.2, "b": 0.6})
TABLE = pd.DataFrame({"x": [0.1, 0.2, 0.3], "y": [0.4, 0.5, 0.6]}, [*"abc"])
RATES = pd.Series({"Black": 0.4485, "White": 0.2345})


def checked(method, *arguments, **options):
    with Check() as check:
        check.returned = getattr(check, method)(*arguments, **options)
    return check


def outcome(method, *arguments, **options):
    return checked(method, *arguments, **options).outcome


@pytest.mark.parametrize(
    "blank",
    [..., None, [1, ...], {"a": (2, ...)}, pd.Series([1, ...])],
    ids=lambda blank: type(blank).__name__,
)
def test_a_blank_is_unanswered(blank):
    assert outcome("answered", 1, blank) == "blank"


def test_a_false_or_empty_value_is_an_answer():
    assert outcome("answered", 0, False, "", [], TARGET) == "right"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (TARGET + 0.0009, "right"),
        (TARGET.iloc[::-1], "right"),
        ({"b": 0.6, "a": 0.2}, "right"),
        ([0.2, 0.6], "right"),
        (TARGET + 0.0011, "hint"),
        (TARGET.set_axis(["b", "a"]), "hint"),
        (TARGET.set_axis(["x", "y"]), "hint"),
        (TARGET.to_frame(), "right"),
        ([0.2, np.nan], "hint"),
        ([], "hint"),
        (0.2, "hint"),
        (["low", "high"], "hint"),
    ],
)
def test_numbers_are_compared_by_label_and_shape(answer, expected):
    assert outcome("close", answer, TARGET, "No.") == expected


def test_a_known_mistake_gets_its_own_hint_and_ends_the_check():
    with Check() as check:
        check.avoids(60, 0.6, "Not this.")
        check.avoids(60, 60, "A share, not a percentage.")
        check.close(60, 0.6, "Try again.")
    assert check.message == "**Not yet.** A share, not a percentage."


@pytest.mark.parametrize("condition", [[True, False], [], False, None])
def test_a_condition_must_have_entries_that_are_all_true(condition):
    assert outcome("that", condition, "No.") == "hint"


def test_an_undefined_number_is_not_a_true_condition():
    assert outcome("that", np.nan, "No.") == "hint"


@pytest.mark.parametrize("right", ["grows", key("grows")])
@pytest.mark.parametrize(
    ("answer", "words"),
    [(" Grows", "Right"), ("shrinks", "Think."), ("up", "Choose from")],
)
def test_a_choice(answer, right, words):
    with Check() as check:
        check.choice(answer, ["grows", "shrinks"], right, "Think.")
    assert words in check.message


def test_a_digest_copied_from_the_check_is_no_answer():
    assert outcome("choice", key("a"), "ab", key("a"), "No.") == "hint"


def test_an_error_becomes_a_sentence():
    with Check() as check:
        check.answered(never_assigned)  # noqa: F821
    assert check.outcome == "error"
    assert "Have the cells above run?" in check.message


def test_an_interrupt_gets_through():
    with pytest.raises(KeyboardInterrupt), Check():
        raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("answer", "target"),
    [
        (100 * RATES, RATES),
        (RATES.round(2), RATES),
        ([45, 23], RATES),
        (["44.9%", "23.5 %"], RATES),
        ({"white": 0.23, "BLACK": 0.449}, RATES),
        (RATES.to_frame().T, RATES),
        (RATES.iloc[::-1].reset_index(), RATES),
        (RATES.reset_index(drop=True), RATES),
        (RATES.to_dict().values(), RATES),
        (RATES.astype("Float64"), RATES),
        (RATES, RATES.to_frame()),
        (TABLE.T, TABLE),
        (TABLE.iloc[::-1, ::-1].rename(columns=str.upper), TABLE),
        (TABLE.to_numpy().T, TABLE),
        (TABLE.to_dict("index"), TABLE),
        (TABLE.stack(), TABLE),
        (TABLE, TABLE.stack()),
        (TABLE.T, TABLE.stack()),
        (TABLE.iloc[:2].T, TABLE.iloc[:2]),
        (pd.Series({"only": 0.3}), 0.3),
        ("2/3", 2 / 3),
        ("-3.2%", -3.2),
        (0.4, 0.004),
        (5.802, 5.8),
    ],
)
def test_right_work_is_accepted_and_handed_back_as_the_target(answer, target):
    check = checked("close", answer, target, "Method.")
    assert check.outcome == "right", check.message
    assert type(check.returned) is type(target)
    np.testing.assert_allclose(check.returned, target, atol=0.005)


@pytest.mark.parametrize(
    ("answer", "target", "words"),
    [
        (RATES.set_axis([0.5, 1]), RATES, "should be labeled “Black”"),
        (RATES.set_axis(["Black", "black"]), RATES, "should be labeled"),
        (TABLE.set_axis([*"pq"], axis=1), TABLE, "should be labeled “x”"),
        ([0.4, 0.2, 0.1], RATES, "has 3 values, but should have 2"),
        (TABLE, RATES, "has 3 rows and 2 columns"),
        (TABLE.to_numpy().ravel(), TABLE, "should have 3 rows and 2 columns"),
        (0.5, [0.5, 0.5], "has one value"),
        ([[1], [2, 3]], RATES, "different lengths"),
        (RATES.mean, 0.3, "is a function"),
        ({"Black": RATES.mean, "White": 1}, RATES, "is a function"),
        (RATES.groupby(level=0), RATES, "still in groups"),
        ({0.4485, 0.2345}, RATES, "no order"),
        (np.nan, 0.3, "NaN"),
        (np.nan, np.nan, "NaN"),
        (TABLE[:0], TABLE[:0], "is empty"),
        ("high", 0.3, "not a number"),
        (-RATES, RATES, "wrong sign"),
        (-45, 0.4485, "wrong sign"),
        ([0.23, 0.45], RATES, "wrong places"),
        (-0.032, -3.2, "100 times too small"),
        ("0.4485%", 0.4485, "100 times too small"),
        (100, 1, "100 times too large"),
        (0.4, 0.4485, "more decimals"),
        (0, 0.004, "more decimals"),
    ],
)
def test_a_form_that_cannot_be_right_is_named(answer, target, words):
    check = checked("close", answer, target, "Method.")
    assert check.outcome == "hint" and words in check.message


@pytest.mark.parametrize(
    ("answer", "target"),
    [
        (0.05, 0.0),
        (0.25, 0.002),
        (1, 0.006),
        (0.44, 0.4485),
        (0.446, 0.4485),
        ([44.85, 0.2345], RATES),
        (1230, 1234.0),
        (1230.5, 1234),
        (5.9, 5.8),
        (np.inf, 0.3),
        (0.3, np.nan),
    ],
)
def test_a_wrong_number_is_not_taken_for_another_form(answer, target):
    message = checked("close", answer, target, "Method.").message
    assert message == "**Not yet.** Method."


def test_a_check_can_refuse_percentages_and_rounding():
    assert outcome("close", 80, 0.8, "No.", share=False) == "hint"
    assert outcome("close", 0.6, 0.603, "No.", within=1e-9) == "hint"


def told(answer, mistake, target):
    with Check() as check:
        check.avoids(answer, mistake, "Mistake.")
        check.close(answer, target, "Method.")
    return check.message


@pytest.mark.parametrize(
    ("answer", "mistake", "target", "words"),
    [
        (0.31, 0.312, 0.45, "Mistake."),
        (31.2, 0.312, 0.45, "Mistake."),
        (0.45, 0.447, 0.4505, "more decimals"),
        (45, 0.447, 0.453, "more decimals"),
        (0.45, 0.45, 0.453, "Mistake."),
        (0.4472, 0.4472, 0.4478, "Mistake."),
        (0.4478, 0.4472, 0.4478, "Right."),
        (0.45, 0.4478, 0.4478, "Right."),
        (3.21, 0.03212, 3.212, "Right."),
        (45, 45, 0.45, "Mistake."),
    ],
)
def test_an_answer_near_a_known_mistake(answer, mistake, target, words):
    assert words in told(answer, mistake, target)


def test_no_form_of_a_mistake_passes_and_the_exact_answer_always_does():
    rng = np.random.default_rng(0)
    for _ in range(150):
        target = rng.uniform(-1, 1) * rng.choice([0.01, 0.1, 1])
        mistake = target + rng.choice([-1, 1]) * rng.uniform(0.0011, 0.02)
        assert "Right." in told(target, mistake, target)
        for form in (mistake, round(mistake, 2), round(100 * mistake)):
            assert "Right." not in told(form, mistake, target)


def test_a_mistake_needs_no_close_after_it():
    assert outcome("avoids", 0.31, 0.312, "No.") == "hint"
    assert outcome("avoids", [1, 2], 0.312, "No.") == "right"


def test_the_answer_at_fault_is_named():
    names = {"Check": Check, "first": 0.2, "second": [1, 2]}
    block = "with Check() as c: c.close(first, .2, ''); c.close(second, 1, '')"
    exec(block, names)
    assert "`second` has 2 values" in names["c"].message


def test_a_function_that_returns_nothing_is_told_so():
    assert "`return`" in checked("answered", None).message
    assert outcome("answered", pd.Series(["yes", None], dtype="O")) == "right"


def test_numbers_are_read_for_a_check_that_tests_a_property():
    assert checked("numbers", "60%", share=True).returned == 0.6
    assert checked("numbers", [60], share=True).returned == 0.6
    assert checked("numbers", 60).returned == 60
    found = checked("numbers", {"B": 2, "A": 1}, TARGET).returned
    assert found.to_dict() == {"a": 1, "b": 2}


@pytest.mark.parametrize(
    "answer",
    [
        TABLE[1:],
        TABLE.x > 0.1,
        (TABLE.x > 0.1).iloc[::-1],
        [False, True, True],
        [0, 1, 1],
        TABLE[1:][["y"]],
        TABLE.index[1:],
    ],
)
def test_rows_are_read_from_a_mask_or_an_index(answer):
    assert checked("rows", answer, TABLE).returned.equals(TABLE[1:])


@pytest.mark.parametrize("answer", [TABLE[:0], [], [True], ["z"], 2, len])
def test_what_picks_no_rows_is_refused(answer):
    assert outcome("rows", answer, TABLE) == "hint"


@pytest.mark.parametrize(
    ("answer", "meant"),
    [
        ("SPD", "spd"),
        ("One model.", "one_model"),
        ("shrink", "shrinks"),
        (["spd"], "spd"),
        (40.0, "40"),
        (-40, "-40"),
        (np.True_, "yes"),
    ],
)
def test_an_option_is_read_in_any_spelling(answer, meant):
    options = ["spd", "one_model", "shrinks", "-40", "40", "yes", "no"]
    assert checked("option", answer, options).returned == meant


@pytest.mark.parametrize(
    "answer",
    [
        ("AOD", "SPD"),
        "spd and aod",
        pd.Series({"spd": True, "eod": False, "aod": True}),
        pd.Series({"spd": 0.1, "aod": 0.2}),
    ],
)
def test_several_options(answer):
    found = checked("options", answer, ["spd", "eod", "aod"]).returned
    assert found == {"spd", "aod"}


def test_naming_every_option_is_no_choice():
    assert outcome("choice", ["a", "b"], "ab", "a", "No.") == "hint"


@pytest.mark.parametrize(
    ("guess", "words"),
    [
        ("Grows", "**Right.** For it you predicted “grows”, and so it"),
        ("shrinks", "“shrinks”, but the result is “grows”. Keep your"),
        ("up", "Choose from"),
    ],
)
def test_a_prediction_is_kept_and_credited(guess, words):
    with Check() as check:
        check.predicted(guess, ["grows", "shrinks"], "grows", "it")
    assert words in check.message
    assert (check.outcome == "right") == (guess != "up")


def test_a_prediction_may_name_several_options():
    told = checked("predicted", ["B", "a"], "abc", {"a", "b"}, "it").message
    assert "“a, b”, and so it turned out" in told
    told = checked("predicted", [], "abc", {"a"}, "it").message
    assert "“none”, but the result is “a”" in told


def test_what_happened_is_not_told_until_the_work_is_right():
    with Check() as check:
        check.predicted("shrinks", ["grows", "shrinks"], "grows", "it")
        check.that(False, "Work.")
    assert check.message == "**Not yet.** Work."


def asserts_even(n):
    assert n % 2 == 0


@pytest.mark.parametrize("test", [asserts_even, lambda n: n % 2 == 0])
def test_a_students_test_may_assert_or_return(test):
    assert checked("passes", test, 2).returned is True
    assert checked("passes", test, 3).returned is False


def test_a_blank_test_is_unanswered():
    assert outcome("passes", lambda: ...) == "blank"

"""Self-checks: tell a student whether an answer is right, and if not, why."""

import hashlib
import inspect
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import TracebackType
from typing import Any, Self

import numpy as np
import pandas as pd
from IPython.display import display

from fairnb import answers
from fairnb.answers import WrongFormError
from fairnb.prose.outputs import Message, Outcome, Output, literal

_OPENINGS: dict[Outcome, str] = {
    "blank": "**Not answered yet.**",
    "hint": "**Not yet.**",
    "error": "**This answer could not be checked.**",
    "right": "**Right.**",
}
_WITHIN = 1e-3
_EXACT = 1e-9
_ROUNDED = (
    "{name} may be rounded too far to tell. If so, give more decimals. "
    "If not: {hint}"
)


class _Stop(Exception):
    def __init__(self, outcome: Outcome, advice: str) -> None:
        self.outcome, self.advice = outcome, advice


@dataclass(frozen=True)
class _Match:
    """An answer that fits a target, once it is divided by `scale`."""

    given: np.ndarray
    target: np.ndarray
    scale: int

    @property
    def numbers(self) -> np.ndarray:
        return np.asarray(self.given / self.scale)

    @property
    def distance(self) -> float:
        return float(np.abs(self.numbers - self.target).max())


class Check:
    """A `with` block that ends at the first condition that fails.

    It shows one message, and no error inside it reaches the student.

    Args:
        praise: Shown after "Right.", such as what to think about next.

    Attributes:
        outcome: "blank", "hint", "error" or "right", once the block has run.
        message: What the student was told.
    """

    outcome: Outcome
    message: str

    def __init__(self, praise: str = "") -> None:
        self._praise = praise
        self._predictions: list[str] = []
        # Mistakes that the answer fits, with their hints. Each waits for
        # `close`, since on some data a mistake gives the right number.
        self._suspects: list[tuple[_Match, str]] = []
        self._variables: dict[str, Any] = {}

    def __enter__(self) -> Self:
        # What the block's own code names, to say which answer is at fault.
        block = inspect.stack(0)[1].frame
        self._variables = {
            name: block.f_globals[name]
            for name in block.f_code.co_names
            if name in block.f_globals
        }
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> bool:
        if error and not isinstance(error, Exception):
            return False  # An interrupt must still interrupt.
        self.outcome, advice = self._conclude(error)
        words = [_OPENINGS[self.outcome], *advice.split()]
        self.message = " ".join(words)
        shown = {"text/markdown": f"> {self.message}"}
        display(Output(shown, Message(outcome=self.outcome)))
        return True

    def answered(self, *values: Any) -> None:
        """Stop if an answer is `...` or None, or a collection holds one."""
        if _holds(values, ...):
            raise _Stop(
                "blank",
                "Replace each `...` in the cell above, run it, and then run "
                "this one again.",
            )
        if _holds(values, None):
            raise _Stop(
                "blank",
                "An answer is `None`. A function needs `return`, and `print` "
                "or `inplace=True` gives nothing back.",
            )

    def that(self, condition: Any, hint: str) -> None:
        """Give `hint` unless `condition` is true, in every entry."""
        if not _is_true(condition):
            raise _Stop("hint", hint)

    def close(
        self,
        answer: Any,
        target: Any,
        hint: str,
        *,
        within: float | None = None,
        share: bool | None = None,
    ) -> Any:
        """Give `hint` unless every number is `within` of its target.

        Args:
            answer: In any container. Labels are matched if both have them.
            target: The right numbers.
            hint: For a wrong method. A wrong form gets its own words.
            within: By default 0.001, or 1% for a fraction above 1, which may
                come from a simulation. Two decimals will do as well, unless
                `within` is below 0.001.
            share: Whether a percentage will do. By default it will, if the
                target is floats between -1 and 1.

        Returns:
            The answer, in the form and the units of the target.
        """
        share = _is_share(target) if share is None else share
        with self._reading(answer):
            given = answers.numbers(answer, target, share=share)
        match = _match(given, target, within, share)
        if match is None:
            trouble = _trouble(given, target, within, share)
            words = trouble.format(name=self._name(answer), hint=hint)
            raise _Stop("hint", words)
        blurred = self._clear_suspects(match)
        vanished = not given.any() and match.distance > (within or _WITHIN)
        if blurred or vanished:
            name = self._name(answer)
            raise _Stop("hint", _ROUNDED.format(name=name, hint=hint))
        return answers.shaped(match.numbers, target)

    def avoids(
        self, answer: Any, mistake: Any, hint: str, *, within: float = _WITHIN
    ) -> None:
        """Give `hint` if the answer is what a known mistake would give.

        Call it before `close`, which lets the answer off if it is nearer to
        the target, and asks for more decimals if it could be either.
        """
        share = _is_share(mistake)
        with suppress(WrongFormError):
            given = answers.numbers(answer, mistake, share=share)
            if match := _match(given, mistake, within, share):
                self._suspects.append((match, hint))

    def choice(
        self, answer: Any, options: Iterable[str], right: str, hint: str
    ) -> None:
        """Give `hint` unless the answer is the `right` one of `options`.

        `right` is an option that the check has computed, or an option's `key`.
        """
        chosen = key(self.option(answer, options))
        self.that(chosen in (right, key(right)), hint)

    def predicted(
        self, guess: Any, options: Iterable[Any], happened: Any, about: str
    ) -> None:
        """Accept any of `options`, and say after "Right." what `happened`.

        `about` names what was predicted, such as "the ratio". If `happened`
        is a set, the guess may be any number of the options.
        """
        if isinstance(happened, set):
            guess, happened = (
                ", ".join(sorted(map(str, chosen))) or "none"
                for chosen in (self.options(guess, options), happened)
            )
        else:
            guess = self.option(guess, options)
        ending = (
            "and so it turned out."
            if key(guess) == key(happened)
            else f"but the result is “{happened}”. Keep your prediction, and "
            "say what it overlooked."
        )
        self._predictions.append(
            f"For {about} you predicted “{guess}”, {ending}"
        )

    def numbers(
        self, answer: Any, like: Any = 0.0, *, share: bool = False
    ) -> Any:
        """The answer as a float, or with the shape and labels of `like`.

        A `share` with an entry above 1 is read as a percentage.
        """
        with self._reading(answer):
            given = answers.numbers(answer, like, share=share)
        in_percent = share and np.abs(given).max() > 1 + _EXACT
        return answers.shaped(given / 100 if in_percent else given, like)

    def rows(self, answer: Any, table: pd.DataFrame) -> pd.DataFrame:
        """Rows of `table`, given the rows, a mask or their index labels."""
        with self._reading(answer):
            return answers.rows(answer, table)

    def option(self, answer: Any, options: Iterable[Hashable]) -> Any:
        """The one of `options` that the answer names, in any case."""
        with self._reading(answer):
            return answers.option(answer, options)

    def options(self, answer: Any, options: Iterable[Hashable]) -> set[Any]:
        """The set of `options` that the answer names, in any case."""
        with self._reading(answer):
            return answers.options_named(answer, options)

    def passes(self, test: Callable[..., Any], *arguments: Any) -> bool:
        """Whether a student's test, which may `assert` or return, passes."""
        try:
            result = test(*arguments)
        except AssertionError:
            return False
        if result is None:
            return True
        self.answered(result)
        return _is_true(result)

    def _conclude(self, error: BaseException | None) -> tuple[Outcome, str]:
        # A mistake in percent is only a guess at why something else failed.
        for match, hint in sorted(self._suspects, key=lambda s: s[0].scale):
            if error or match.scale == 1:
                return "hint", hint
        match error:
            case None:
                return "right", " ".join([*self._predictions, self._praise])
            case _Stop():
                return error.outcome, error.advice
            case NameError():
                question = "Have the cells above run?"
            case _:
                question = (
                    "Is it the kind of value that the exercise asks for?"
                )
        why = literal(f"{type(error).__name__}: {error}"[:300])
        return "error", f"{question} Python says: {why}"

    def _clear_suspects(self, right: _Match) -> bool:
        """Drop the mistakes that the answer is not. Does rounding hide one?"""
        kept, blurred = [], False
        for wrong, hint in self._suspects:
            same_answer = np.array_equal(
                np.sort(wrong.given, None), np.sort(right.given, None)
            )
            if not same_answer or wrong.scale < right.scale:
                kept.append((wrong, hint))
            elif wrong.scale > right.scale or right.distance < _EXACT:
                continue
            elif (
                _is_rounded(wrong.numbers, wrong.target)
                and wrong.distance > _EXACT
                and not np.allclose(wrong.target, right.target)
            ):
                blurred = True
            elif wrong.distance < right.distance - _EXACT:
                kept.append((wrong, hint))
        self._suspects = kept
        return blurred

    @contextmanager
    def _reading(self, answer: Any) -> Iterator[None]:
        try:
            yield
        except WrongFormError as trouble:
            raise _Stop("hint", f"{self._name(answer)} {trouble}") from None

    def _name(self, answer: Any) -> str:
        names = [n for n, value in self._variables.items() if value is answer]
        return f"`{names[0]}`" if len(names) == 1 else "Your answer"


def key(option: Any) -> str:
    """A digest that stands for an option, whatever its case or spacing."""
    text = " ".join(str(option).casefold().split())
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _is_true(condition: Any) -> bool:
    entries = np.asarray(condition)
    return bool(
        entries.size and not np.any(pd.isna(entries)) and entries.all()
    )


def _holds(value: Any, blank: Any) -> bool:
    match value:
        case Mapping():
            return _holds(list(value.values()), blank)
        case list() | tuple() | set():
            return any(_holds(entry, blank) for entry in value)
        case pd.Series() | pd.DataFrame() | np.ndarray():
            # In a table, None is a missing value, which may well be right.
            entries = np.asarray(value)
            return (
                blank is ...
                and entries.dtype == object
                and _holds(list(entries.flat), blank)
            )
    return value is blank


def _is_share(target: Any) -> bool:
    entries = np.asarray(answers.container(target))
    if entries.dtype.kind in "biu":
        return False
    return bool(np.all(np.abs(entries.astype(float)) <= 1))


def _has_decimals(numbers: np.ndarray, most: int) -> np.ndarray:
    return np.asarray(np.isclose(numbers, numbers.round(most), 0, _EXACT))


def _is_rounded(numbers: np.ndarray, exact: np.ndarray) -> bool:
    return any(
        np.allclose(numbers, exact.round(n), 0, _EXACT) for n in range(3)
    )


def _match(
    given: np.ndarray, target: Any, within: float | None, share: bool
) -> _Match | None:
    entries = np.asarray(answers.container(target))
    wanted = entries.astype(float)
    room = np.full(wanted.shape, _WITHIN if within is None else within)
    if within is None and entries.dtype.kind not in "biu":
        simulated = (np.abs(wanted) > 1) & ~_has_decimals(given, 0)
        room = np.where(simulated, np.abs(wanted) / 100, room)
    may_round = within is None or within >= _WITHIN

    def fits(numbers: np.ndarray, room: np.ndarray, may_round: bool) -> bool:
        off = np.abs(numbers - wanted)
        rounded = _has_decimals(numbers, 2) & (off <= 0.005 + _EXACT)
        return bool(np.all((off <= room) | (rounded & may_round)))

    if fits(given, room, may_round):
        return _Match(given, wanted, 1)
    # A hundredth of any wrong share is close to a small enough target.
    room = np.minimum(room, np.abs(wanted).max() / 10)
    may_round = may_round and np.abs(given).max() > 1
    zeros_and_ones = np.isin(np.abs(given), [0, 1]).all()
    if share and not zeros_and_ones and fits(given / 100, room, may_round):
        return _Match(given, wanted, 100)
    return None


def _trouble(
    given: np.ndarray, target: Any, within: float | None, share: bool
) -> str:
    """What to say of numbers that miss, with `{name}` and `{hint}` to fill."""
    wanted = np.asarray(answers.container(target), dtype=float)
    if not given.any():
        return "{hint}"
    if _match(-given, target, within, share):
        return "{name} has the right size, but the wrong sign."
    if given.size > 1 and _match(
        np.sort(given, None), np.sort(wanted, None), within, share
    ):
        return "{name} has the right numbers, in the wrong places or order."
    if np.allclose(100 * given, wanted, rtol=0.02, atol=0):
        return "{name} is 100 times too small. Is it a share, not points?"
    if np.allclose(given / 100, wanted, rtol=0.02, atol=0) and not share:
        return "{name} is 100 times too large. Check its units."
    if _is_rounded(given, wanted):
        return _ROUNDED
    return "{hint}"

"""A student's answer, in whatever form, as the form that a check expects."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, ValuesView
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_list_like, is_numeric_dtype
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy

from fairnb.prose.outputs import literal

Labeled = pd.Series | pd.DataFrame


class WrongFormError(Exception):
    """Why an answer cannot be right, in words that follow its name."""


def numbers(answer: Any, like: Any, *, share: bool) -> np.ndarray:
    """The answer's numbers, in the shape and order of `like`.

    If they are a `share`, "45%" is 0.45. Otherwise it is 45.
    """
    _refuse_unfinished(answer)
    answer, like = container(answer), container(like)
    if not answer.size:
        raise WrongFormError("is empty.")
    if isinstance(answer, pd.DataFrame) and answer.size > like.size:
        answer = _with_label_column_as_index(answer)
    if answer.size != like.size:
        raise WrongFormError(
            f"has {_size(answer)}, but should have {_size(like)}."
        )
    entries = _arranged(answer, like)
    if entries.dtype.kind not in "biuf":
        entries = np.vectorize(_number, otypes=[float])(entries, share)
    found = entries.astype(float)
    if np.isnan(found).any():
        raise WrongFormError(
            "has a missing value (NaN). Is a selection empty, or do two "
            "tables have different labels?"
        )
    return found


def container(value: Any) -> Labeled | np.ndarray:
    """As a Series or a table if it has labels, and otherwise as an array."""
    if isinstance(value, Labeled):
        return value
    if isinstance(value, Mapping):
        nested = value and all(
            isinstance(entry, Mapping | pd.Series) for entry in value.values()
        )
        return pd.DataFrame(value) if nested else pd.Series(value)
    if isinstance(value, set) and len(value) > 1:
        raise WrongFormError("is a set, which has no order. Use a list.")
    if isinstance(value, Iterator | ValuesView | set):
        value = list(value)
    try:
        return np.asarray(value)
    except ValueError:
        raise WrongFormError("has parts of different lengths.") from None


def shaped(found: np.ndarray, like: Any) -> Any:
    """The numbers with the labels of `like`, or as a float if it is one."""
    like = container(like)
    if isinstance(like, Labeled):
        return type(like)(found, *like.axes)
    return found if found.ndim else float(found)


def rows(answer: Any, table: pd.DataFrame) -> pd.DataFrame:
    """The rows themselves, given them, a mask or their index labels."""
    _refuse_unfinished(answer)
    if not is_list_like(answer):
        raise WrongFormError("is one value, but should be rows of the table.")
    if not isinstance(answer, pd.DataFrame):
        answer = _picked(pd.Series(answer), table)
    elif not set(table) <= set(answer):  # It kept only the columns it needs.
        answer = _picked(pd.Series(answer.index), table)
    if answer.empty:
        raise WrongFormError("has no rows.")
    return pd.DataFrame(answer)


def option(answer: Any, options: Iterable[Hashable]) -> Any:
    """The option that the answer names."""
    _refuse_unfinished(answer)
    options = list(options)
    if is_list_like(answer) and len(several := list(answer)) == 1:
        (answer,) = several
    words = [answer]
    if isinstance(answer, bool | np.bool_):
        words.append("yes" if answer else "no")
    for word in [*words, f"{answer}s"]:  # "shrink" for "shrinks"
        if found := _named(word, options):
            return found[0]
    listed = ", ".join(f'`"{each}"`' for each in options)
    raise WrongFormError(f"is not one of the options. Choose from {listed}.")


def options_named(answer: Any, options: Iterable[Hashable]) -> set[Any]:
    """Those in a collection, a mask by name, or text such as "a, b and c"."""
    _refuse_unfinished(answer)
    options = list(options)
    if isinstance(answer, str) and not _named(answer, options):
        answer = filter(str.strip, re.split(r",|\band\b", answer))
    elif not is_list_like(answer):
        answer = [answer]
    elif isinstance(answer, Mapping | pd.Series):
        answer = pd.Series(answer)
        if is_bool_dtype(answer):
            answer = answer.index[answer]
        elif is_numeric_dtype(answer):
            answer = answer.index
    return {option(each, options) for each in answer}


def _refuse_unfinished(answer: Any) -> None:
    if callable(answer):
        raise WrongFormError(
            "is a function, not its value. Call it, with `()`."
        )
    if isinstance(answer, SeriesGroupBy | DataFrameGroupBy):
        raise WrongFormError(
            "is still in groups. Sum each one up, such as with `.mean()`."
        )


def _picked(picks: pd.Series, table: pd.DataFrame) -> pd.DataFrame:
    zeros_and_ones = picks.isin([0, 1]).all() and not picks.is_unique
    if is_bool_dtype(picks) or zeros_and_ones:
        return table[numbers(picks, table.iloc[:, 0], share=False) == 1]
    if not picks.isin(table.index).all():
        raise WrongFormError("should be rows, a mask or labels of the index.")
    return table.loc[picks]


def _named(word: Any, labels: list[Any]) -> list[Any]:
    """The labels that it may mean, with one that is spelled alike first."""
    found = [label for label in labels if _plain(label) == _plain(word)]
    return sorted(found, key=lambda label: str(label) != str(word))


def _plain(label: Any) -> Hashable:
    """The same for labels that differ only in case, spacing or type."""
    if isinstance(label, tuple):
        return tuple(map(_plain, label))
    text = str(label).casefold().strip(" .\"'")
    text = re.sub(r"(?<=\w)[-_ ]+", " ", " ".join(text.split()))
    try:
        return Fraction(str(label))
    except (ValueError, ZeroDivisionError):
        return text


def _number(entry: Any, share: bool) -> float:
    _refuse_unfinished(entry)
    if entry is None or entry is pd.NA:
        return np.nan
    try:
        if not isinstance(entry, str):
            return float(np.asarray(entry).item())
        text = entry.strip().replace("\N{MINUS SIGN}", "-")
        number = Fraction(text.removesuffix("%"))
        return float(number / 100 if share and text[-1] == "%" else number)
    except (TypeError, ValueError, ZeroDivisionError):
        raise WrongFormError(
            f"holds {literal(str(entry)[:40])}, which is not a number."
        ) from None


def _size(value: Labeled | np.ndarray) -> str:
    if value.ndim == 2 and min(value.shape) > 1:
        return "{:,} rows and {:,} columns".format(*value.shape)
    return "one value" if value.size == 1 else f"{value.size:,} values"


def _with_label_column_as_index(table: pd.DataFrame) -> pd.DataFrame:
    """Undoes `reset_index`."""
    words = table.select_dtypes(exclude=["number", "bool"]).columns
    if 0 < len(words) < table.shape[1]:
        return table.set_index(list(words))
    return table


def _arranged(
    answer: Labeled | np.ndarray, like: Labeled | np.ndarray
) -> np.ndarray:
    """Matched by label where both have labels, and otherwise by position."""
    if like.size == 1:
        return np.asarray(answer).reshape(like.shape)
    given, wanted = answer.squeeze(), like.squeeze()
    if isinstance(given, Labeled) and isinstance(wanted, Labeled):
        return _by_label(given, wanted).reshape(like.shape)
    entries = np.asarray(given)
    for turned in (entries, entries.T):
        if turned.shape == np.asarray(wanted).shape:
            return turned.reshape(like.shape)
    raise WrongFormError(
        f"has {_size(answer)}, but should have {_size(like)}."
    )


def _by_label(given: Labeled, wanted: Labeled) -> np.ndarray:
    if isinstance(given, pd.Series) and isinstance(wanted, pd.Series):
        return given.to_numpy()[_positions(given.index, wanted.index)]
    if isinstance(wanted, pd.Series):
        ways = [given.stack(future_stack=True), given.unstack()]
    else:
        if given.ndim == 1 and given.index.nlevels == 2:
            given = given.unstack()
        ways = [given, given.T]
    troubles = []
    for way in ways:
        if way.shape == wanted.shape:
            try:
                order = map(_positions, way.axes, wanted.axes)
                return way.to_numpy()[np.ix_(*order)]
            except WrongFormError as trouble:
                troubles.append(trouble)
    shape = f"has {_size(given)}, but should have {_size(wanted)}."
    raise troubles[0] if troubles else WrongFormError(shape)


def _positions(given: pd.Index, wanted: pd.Index) -> np.ndarray:
    """Where each wanted label stands among the given ones."""
    in_order = np.arange(len(wanted))
    if given.equals(wanted):
        return in_order
    if given.is_unique and wanted.is_unique and set(given) == set(wanted):
        return given.get_indexer(wanted)
    ours, theirs = (list(map(_plain, side)) for side in (given, wanted))
    place = {label: i for i, label in enumerate(ours)}
    if len(place) == len(ours) and place.keys() == set(theirs):
        return np.array([place[label] for label in theirs])
    if given.equals(pd.RangeIndex(len(given))):  # It has no labels of its own.
        return in_order
    raise WrongFormError(
        f"is labeled {_some(given)}, but should be labeled {_some(wanted)}."
    )


def _some(labels: pd.Index) -> str:
    shown = ", ".join(f"“{literal(label)}”" for label in labels[:6])
    return shown + (" and so on" if len(labels) > 6 else "")

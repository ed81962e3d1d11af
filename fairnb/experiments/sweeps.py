"""Call a function for each of many settings, through joblib."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sized
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

T = TypeVar("T")
_Warned = tuple[str, type[Warning], str, int]

QUIET_SECONDS = 1.0


def sweep(
    function: Callable[..., T],
    settings: Iterable[Iterable[Any]],
    total: int | None = None,
) -> list[T]:
    """`function(*setting)` for each setting, in order, with a progress bar.

    `joblib.parallel_config` says where the calls run. Each gets one thread,
    so no core is oversubscribed, and sums round alike on any number of
    workers. `total` counts the settings, if they have no length.
    """
    if isinstance(settings, Sized):
        total = len(settings)
    calls = (delayed(_call)(function, one, os.getpid()) for one in settings)
    # Workers that are threads share one limit, so it is also set out here.
    with _pools().limit(limits=1):
        results = Parallel(return_as="generator")(calls)
        return list(_with_progress(_with_warnings(results), total))


def _call(
    function: Callable[..., T], setting: Iterable[Any], caller: int
) -> tuple[T, list[_Warned]]:
    """The result, and any warnings that the caller's process cannot see."""
    with _pools().limit(limits=1):
        if os.getpid() == caller:
            return function(*setting), []
        with warnings.catch_warnings(record=True, action="always") as caught:
            result = function(*setting)
    return result, [
        (str(w.message), w.category, w.filename, w.lineno) for w in caught
    ]


def _with_warnings(results: Iterable[tuple[T, list[_Warned]]]) -> Iterator[T]:
    shown: dict[Any, Any] = {}
    for result, warned in results:
        for warning in warned:
            warnings.warn_explicit(*warning, registry=shown)
        yield result


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()


def _with_progress(results: Iterable[T], total: int | None) -> Iterable[T]:
    if os.environ.get("FAIRNB_PROGRESS") == "0":
        return results
    ipython = sys.modules.get("IPython")
    in_notebook = ipython and hasattr(ipython.get_ipython(), "kernel")
    return tqdm(
        results,
        total=total,
        file=_OutputArea() if in_notebook else sys.stderr,
        # None shows it on a terminal, and keeps it out of a log.
        disable=False if in_notebook else None,
        delay=QUIET_SECONDS,
        leave=False,
        unit="run",
    )


class _OutputArea:
    """A line under a notebook's cell, which is empty once the sweep ends."""

    encoding = "utf-8"
    _line: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        shown = {"text/plain": text.strip()} if text.strip() else {}
        if self._line:
            self._line.update(shown or {"text/plain": ""}, raw=True)
        elif shown:
            self._line = display(shown, raw=True, display_id=True)

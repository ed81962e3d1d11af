"""One process's notebook: its cells run here, and its answers leave it."""

import io
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import cloudpickle
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from fairnb.grading.assignment import Assignment


class _QuietShell(InteractiveShell):
    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Nobody would read it, and it is slow to draw."""

    def ask_exit(self) -> None:
        raise SystemExit


class Session:
    """The chapter, run down to its exercises.

    Attributes:
        names: The notebook's variables.
        slowest: The seconds that its slowest cell took.
        folder: Where it ran, with any files that it wrote.
    """

    def __init__(self, assignment: Assignment, student: str) -> None:
        # Not at the top: a worker must first limit NumPy's threads.
        import numpy as np

        from fairnb import lab

        silence = os.open(os.devnull, os.O_WRONLY)
        os.dup2(silence, 1)
        os.dup2(silence, 2)
        settings = Config({"HistoryManager": {"enabled": False}})
        self._shell = _QuietShell.instance(config=settings)
        self.names, self.folder = self._shell.user_ns, os.getcwd()
        sys.path.insert(0, assignment.folder)
        lab.issue_to(student)
        self.slowest = 0.0
        for source in assignment.body:
            started = time.monotonic()
            if error := self.run(source):
                raise error
            self.slowest = max(self.slowest, time.monotonic() - started)
        values = self.names.values()
        self._classes = {
            name: value
            for name, value in self.names.items()
            if isinstance(value, type)
        }
        self._draws = [
            (value.bit_generator, value.bit_generator.state)
            for value in values
            if isinstance(value, np.random.Generator)
        ]

    def run(self, source: str) -> BaseException | None:
        """Run a cell, and return its error if it has one."""
        result = self._shell.run_cell(source, silent=True)
        return result.error_before_exec or result.error_in_exec

    def rewind(self) -> None:
        """So that a starter draws the same for the student and the check."""
        for generator, state in self._draws:
            generator.state = state

    def pack(self, names: Iterable[str]) -> bytes:
        """These variables. A function takes along all that it reads."""
        class_names = {id(c): name for name, c in self._classes.items()}

        class Packer(cloudpickle.Pickler):
            def persistent_id(self, value: Any) -> str | None:
                # A copy of the chapter's class would fail `isinstance`.
                return class_names.get(id(value))

            def reducer_override(self, value: Any) -> Any:
                # Or only its name would be sent.
                if type(value) is _CACHED and value.__module__ == "__main__":
                    return _forward, (), value.__wrapped__, None, None, _aim
                return super().reducer_override(value)

        packed = io.BytesIO()
        Packer(packed).dump({n: self.names.get(n, ...) for n in names})
        return packed.getvalue()

    def unpack(self, packed: bytes) -> None:
        classes = self._classes

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, name: str) -> Any:
                return classes[name]

        self.names.update(Unpacker(io.BytesIO(packed)).load())


@cache
def of(assignment: Assignment, student: str) -> Session:
    """A forked process inherits this. Any other runs the chapter again."""
    return Session(assignment, student)


_CACHED = type(of)


def _forward() -> Callable[..., Any]:
    """A function that is aimed later, since its target may call it."""

    def forward(*arguments: Any, **options: Any) -> Any:
        return vars(forward)["target"](*arguments, **options)

    return forward


def _aim(forward: Callable[..., Any], target: Callable[..., Any]) -> None:
    vars(forward)["target"] = cache(target)

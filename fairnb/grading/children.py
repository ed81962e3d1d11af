"""Run a generator in another process, which may hang, swell or die."""

import multiprocessing
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import psutil

CAN_FORK = "fork" in multiprocessing.get_all_start_methods()
MAX_GROWTH_GB = 2
_POLL_SECONDS = 0.1


class StoppedError(Exception):
    """The process did not finish. The text completes "The code ..."."""


def run(
    generator: Callable[..., Iterator[Any]],
    *arguments: Any,
    fork: bool,
    seconds: float | None = None,
) -> Generator[Any, None, None]:
    """What `generator` yields. Its process, and any that it starts, then end.

    With `seconds`, time and memory are limited from the first item on.

    Raises:
        StoppedError: It raised an error, died, or passed a limit.
    """
    context: Any = multiprocessing.get_context("fork" if fork else "spawn")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_send, args=(sender, generator, arguments))
    child.start()
    sender.close()
    try:
        process = psutil.Process(child.pid)
        kind, value = _receive(receiver, process, None, None)
        most = process.memory_info().rss + MAX_GROWTH_GB * 2**30
        while kind == "item":
            yield value
            kind, value = _receive(
                receiver, process, seconds, most if seconds else None
            )
        if kind == "error":
            raise StoppedError(f"raised {value}")
    except (EOFError, psutil.NoSuchProcess):
        raise StoppedError("ended Python") from None
    finally:
        end(child.pid)
        child.join()
        receiver.close()


def end(pid: int) -> None:
    """End a process that we started, and those that it started."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()


def _receive(
    receiver: Connection,
    process: psutil.Process,
    seconds: float | None,
    most_bytes: int | None,
) -> tuple[str, Any]:
    started = time.monotonic()
    while not receiver.poll(_POLL_SECONDS):
        if seconds and time.monotonic() - started > seconds:
            raise StoppedError(f"ran for over {seconds:.0f} s")
        if most_bytes and process.memory_info().rss > most_bytes:
            raise StoppedError(f"took over {MAX_GROWTH_GB} GB of memory")
        # A process that it started may be holding the pipe open.
        if process.status() == psutil.STATUS_ZOMBIE and not receiver.poll():
            raise EOFError
    return receiver.recv()


def _send(
    sender: Connection,
    generator: Callable[..., Iterator[Any]],
    arguments: tuple[Any, ...],
) -> None:
    with suppress(KeyboardInterrupt):
        try:
            for item in generator(*arguments):
                sender.send(("item", item))
            sender.send(("done", None))
        except Exception as error:
            sender.send(("error", f"{type(error).__name__}: {error}"))
        # While this process lives, `end` can find those that it started.
        time.sleep(60)

"""What a handout's own cells call."""

import base64
import os
import sys
import zlib

from fairnb import own_rows

NO_VERDICT = "This lab is scaled down. The book gives the verdict."

_scaled_down = False


def start(*, scaled_down: bool = False) -> None:
    """Never wait for a download, and give no verdicts if `scaled_down`."""
    global _scaled_down
    _scaled_down = scaled_down
    os.environ.setdefault("FAIRNB_OFFLINE", "1")


def is_scaled_down() -> bool:
    return _scaled_down


def issue_to(student: str) -> None:
    """From now on, read only this student's rows of the bundled tables."""
    os.environ[own_rows.STUDENT] = student
    os.environ[own_rows.BUNDLED_ONLY] = "1"


def seal(source: str) -> str:
    """A check's code, made unreadable at a glance. It is not encrypted."""
    return base64.b64encode(zlib.compress(source.encode())).decode()


def check(sealed: str) -> None:
    """Run a sealed check, and leave none of its targets in the notebook."""
    source = zlib.decompress(base64.b64decode(sealed)).decode()
    exec(source, dict(sys._getframe(1).f_globals))

"""What the instructor's pages give away, for a copy without solutions.

The wheel's build runs this file by itself, so it imports only the standard
library.
"""

import re

_SPOILERS = [
    # A slide's notes.
    r"^:::\{admonition\}.*\n:class: notes\n(?:.*\n)*?:::\n",
    # What a written answer must say.
    r"^- \*\*For full marks\b.*\n(?:  .*\n)*",
    # The tip that follows an exercise in a lab's timetable.
    r"(?P<kept>^\|.*#exercise-\d+\))[^|\[\n]*(?= \|$)",
]


def remove(name: str, data: bytes) -> bytes:
    """The book's file `name`, without them."""
    if not re.fullmatch(r"book/teaching/.*\.md", name):
        return data
    spoilers = re.compile("|".join(_SPOILERS), re.MULTILINE)
    text = data.decode().replace("\r\n", "\n")
    return spoilers.sub(r"\g<kept>", text).encode()

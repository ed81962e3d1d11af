"""Whose each file is, in a folder as a learning system or a person left it."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from fairnb.builder.copying import RECORD
from fairnb.grading import roster
from fairnb.grading.roster import Student

# The part of the name that the system wrote, which a student cannot choose.
_SYSTEMS = {
    "Moodle": r"(?P<who>.+?)_\d+_assignsubmission_",
    "Blackboard": r".+?_(?P<who>[^_]+)_attempt_\d{4}-",
    "Brightspace": r"\d+-\d+ - (?P<who>.+?) - ",
    "Canvas": r"(?P<who>[^\W\d_][^_]*)_(?:LATE_)?(?P<id>\d{3,})_\d{3,}_",
}
PAGE = "answers.html"
_COPY = r"^copy of |[ _-]+copy ?\d*$| ?\(\d+\)$|[ _-]+(final|v\d+)$"
_LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}


def files_in(folder: Path) -> Iterator[Path]:
    """Without hidden files, such as checkpoints, or an earlier run's marks."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in _LITTER:
            continue
        if not path.is_dir() or path.is_symlink():
            yield path
        elif not ((path / RECORD).exists() and (path / PAGE).exists()):
            # A student whose folder is empty still gets a row.
            yield from list(files_in(path)) or [path]


class Owners:
    """Tells the student from a file's path.

    Args:
        folder: The one that holds the whole class.
        attempts: The files in it that are notebooks of the chapter.
        chapter: Its name, which says nothing about whose a file is.
        students: The roster, if there is one.
    """

    def __init__(
        self,
        folder: Path,
        attempts: list[Path],
        chapter: str,
        students: list[Student],
    ) -> None:
        self._folder, self._attempts = folder, attempts
        self._chapter, self._students = chapter, students

    def of(self, path: Path) -> Student | str:
        """A student on the roster, or else the name that the path gives."""
        parts = path.relative_to(self._folder).parts
        places = [
            self._folder.joinpath(*parts[: depth + 1])
            for depth in range(len(parts))
        ]
        for place in places:
            if written := _written_by_a_system(place.name):
                return self._on_roster(written) or written
            if student := self._on_roster(self._label(place)):
                return student
        own = next(p for p in places if p == path or not self._is_class(p))
        label = self._label(own) or own.name
        # Two sections may each have an Ann.
        above = own.parent.relative_to(self._top).parts
        return "/".join([*above, label])

    def sharing(self, path: Path) -> list[Student | str]:
        """Whoever handed it in, and everyone else whom its path names."""
        owner = self.of(path)
        found = [owner] if isinstance(owner, Student) else []
        for place in [path, *path.parents]:
            if self._folder in place.parents:
                found += roster.find_all(self._label(place), self._students)
        return [*dict.fromkeys(found)] or [owner]

    @cached_property
    def _top(self) -> Path:
        """Below any folder that merely wraps the class."""
        top = self._folder
        while len(inner := _entries(top)) == 1 and self._is_class(inner[0]):
            top = inner[0]
        return top

    def _on_roster(self, label: str) -> Student | None:
        found = roster.find(label, self._students)
        return found[0] if len(found) == 1 else None

    def _label(self, place: Path) -> str:
        name = place.name
        if not place.is_dir():
            name = re.sub(r"(?i)(\.ipynb)?\.\w+$", "", name)
        chapter = "[ _-]?".join(map(re.escape, self._chapter.split("_")))
        for noise in (_COPY, rf"(?<![^\W_]){chapter}(?![^\W_])", _COPY):
            name = re.sub(noise, "", name, flags=re.IGNORECASE)
        return name.strip(" _-")

    def _is_class(self, folder: Path) -> bool:
        """Whether it holds several students' work, and not one's drafts."""
        names = {
            self._label(folder / path.relative_to(folder).parts[0]).casefold()
            for path in self._attempts
            if folder in path.parents
        } - {""}
        alone = len(_entries(folder.parent)) == 1
        inner = _entries(folder) if folder.is_dir() else []
        wraps = len(inner) == 1 and self._is_class(inner[0])
        return wraps or len(names) > (1 if alone else 2)


def _entries(folder: Path) -> list[Path]:
    names = {path.relative_to(folder).parts[0] for path in files_in(folder)}
    return [folder / name for name in sorted(names)]


def _written_by_a_system(name: str) -> str | None:
    for pattern in _SYSTEMS.values():
        if match := re.match(pattern, name):
            return " ".join(match.groupdict().values())
    return None

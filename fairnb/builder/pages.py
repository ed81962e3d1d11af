"""Join a run's outputs with today's prose, and read their messages."""

import base64
import json
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from fairnb.builder import self_checks
from fairnb.builder.job import Job, Result
from fairnb.builder.pairing import tags, title
from fairnb.prose.outputs import message_of

GENERATED = "book/_generated"
# What `plots.slide` returns.
_SLIDE_TYPE = "application/vnd.fairnb.slide+json"
_SLIDE_NAME = re.compile(r'^plots\.slide\(\s*"([\w-]+)"', re.MULTILINE)
_NOT_DRAWN = "This slide's chapter stopped early, and says what it needs.\n"


@dataclass(frozen=True)
class Page:
    """An executed notebook, as the site shows it."""

    job: Job
    notebook: NotebookNode

    @classmethod
    def of(cls, job: Job, result: Result) -> Self:
        notebook = deepcopy(job.notebook)
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        if result.needs:
            *code, last = code[: len(result.outputs) + 1]
            notice = f"> **This page stops here.** {result.needs}"
            notebook.cells[notebook.cells.index(last) + 1 :] = [
                new_markdown_cell(notice, id="stops-here")
            ]
        for cell, outputs in zip(code, result.outputs, strict=True):
            cell.outputs = outputs
            _style(cell)
        return cls(job, notebook)

    @property
    def title(self) -> str:
        return title(self.notebook, self.job.script.stem)

    def faults(self) -> list[str]:
        """All that would keep the page out of the book."""
        return [*self.warnings(), *self.false_conditions(), *self.bad_checks()]

    def bad_checks(self) -> Iterator[str]:
        for fault in self_checks.faults(self.notebook):
            yield f"{self.job.script.name}: {fault}"

    def warnings(self) -> Iterator[str]:
        warned = set()
        for cell, output in self._outputs():
            if output.get("name") == "stderr" and cell.id not in warned:
                warned.add(cell.id)
                yield (
                    f"{self.job.name_cell(cell)} gave a warning: "
                    f"{' '.join(output.text.split())[:300]}"
                )

    def false_conditions(self) -> Iterator[str]:
        """Paragraphs that their own numbers contradict."""
        for cell, output in self._outputs():
            for failed in message_of(output).get("failed", []):
                yield f"{self.job.name_cell(cell)}: it is false that {failed}"

    def claims(self) -> Iterator[dict[str, Any]]:
        for _, output in self._outputs():
            yield from message_of(output).get("claims", [])

    def exports(self) -> dict[str, bytes]:
        """The named paragraphs and figures, as files for other pages."""
        # A deck must build even if the page stops above its slide.
        files = {
            f"{name}-slide.md": _NOT_DRAWN.encode()
            for cell in self.job.code_cells
            for name in _SLIDE_NAME.findall(cell.source)
        }
        for _, output in self._outputs():
            if name := message_of(output).get("name"):
                if slide := output.data.get(_SLIDE_TYPE):
                    files |= _slide_files(name, slide)
                elif png := output.data.get("image/png"):
                    alt = message_of(output)["alt"]
                    files[f"{name}.png"] = base64.b64decode(png)
                    files[f"{name}-figure.md"] = _image(name, alt).encode()
                else:
                    files[f"{name}.md"] = output.data["text/markdown"].encode()
        return files

    def _outputs(self) -> Iterator[tuple[NotebookNode, NotebookNode]]:
        for cell in self.notebook.cells:
            for output in cell.get("outputs", []):
                yield cell, output


def _image(name: str, alt: str) -> str:
    """Markdown that shows a named figure, with its description."""
    quoted = json.dumps(alt, ensure_ascii=False)
    return f"```{{image}} /{GENERATED}/{name}.png\n:alt: {quoted}\n```\n"


def _slide_files(name: str, slide: dict[str, str]) -> dict[str, bytes]:
    files = {}
    text = f"```{{container}} remember\n{slide['remember']}\n```\n"
    if "png" in slide:
        files[f"{name}.png"] = base64.b64decode(slide["png"])
        text = f"{_image(name, slide['alt'])}\n{text}"
    return files | {f"{name}.md": text.encode()}


def _style(cell: NotebookNode) -> None:
    for output in cell.outputs:
        message = message_of(output)
        if message.get("prose"):
            silent = not output.data["text/markdown"] and not cell.outputs[1:]
            hidden = "remove-cell" if silent else "remove-input"
            cell.metadata["tags"] = [*tags(cell), hidden, "prose"]
        if "alt" in message:
            cell.metadata["mystnb"] = {"image": {"alt": message["alt"]}}

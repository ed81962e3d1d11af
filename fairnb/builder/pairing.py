"""Keep each notebook's .py (the source) and .ipynb (no outputs) the same."""

import hashlib
import re
from collections import Counter
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from fairnb.builder.project import BuildError

# The tag of a cell that the build adds, and that no reader sees.
ADDED = "added"
_FOLDED = {"check", "hide-input", "solution"}
_PROSE = re.compile(r"^(say|guard)\(", re.MULTILINE)
_METADATA = {
    "kernelspec": {
        "display_name": "Python 3",
        "language": "python",
        "name": "python3",
    },
    "language_info": {"name": "python"},
}


def title(notebook: NotebookNode, otherwise: str) -> str:
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and cell.source.startswith("# "):
            return cell.source.splitlines()[0].removeprefix("# ")
    return otherwise


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


@lru_cache
def _parse(text: str, suffix: str) -> NotebookNode:
    """A command reads each chapter several times, and parsing is slow."""
    return jupytext.reads(text, "py:percent" if suffix == ".py" else "ipynb")


def read(path: Path) -> NotebookNode:
    """Either half of a pair, reduced to its cells' text and tags.

    JupyterLab is told to fold plumbing, checks, solutions and computed prose.
    """
    try:
        source = _parse(path.read_text(encoding="utf-8-sig"), path.suffix)
    except (ValueError, nbformat.ValidationError) as error:
        raise BuildError(f"{path} cannot be read: {error}") from None
    cells = []
    seen: Counter[str] = Counter()
    for cell in source.cells:
        if not (text := cell.source.strip()):
            continue
        # Ids from content keep an edit from touching other cells in git.
        digest = hashlib.sha256(text.encode()).hexdigest()[:8]
        seen[digest] += 1
        # Not new_code_cell and the like, which each run a slow validation.
        own = tags(cell)
        metadata: dict = {"tags": own} if own else {}
        if _FOLDED.intersection(own) or _PROSE.search(text):
            metadata["jupyter"] = {"source_hidden": True}
        plain = {
            "cell_type": cell.cell_type,
            "id": f"{digest}-{seen[digest]}",
            "metadata": metadata,
            "source": text,
        }
        if cell.cell_type == "code":
            plain |= {"execution_count": None, "outputs": []}
        cells.append(nbformat.from_dict(plain))
    return nbformat.v4.new_notebook(cells=cells, metadata=_METADATA)


def mismatch(script: Path) -> str | None:
    """How the two halves differ, if they do. Timestamps play no part."""
    halves = script, script.with_suffix(".ipynb")
    for half, other in (halves, halves[::-1]):
        if not half.exists():
            return f"{other.name} has no {half.name}"
    cells = zip_longest(*(read(half).cells for half in halves))
    for number, (ours, theirs) in enumerate(cells, 1):
        if ours != theirs:
            return f"{script.name} and its .ipynb differ at cell {number}"
    return None


def check(scripts: list[Path]) -> None:
    """Fail if any pair differs. Writes nothing."""
    if problems := [found for path in scripts if (found := mismatch(path))]:
        raise BuildError(
            f"{'; '.join(problems)}. Say which half to keep: "
            "`fairnb sync --from py` or `fairnb sync --from ipynb`."
        )


def has_outputs(script: Path) -> bool:
    saved = nbformat.read(script.with_suffix(".ipynb"), as_version=4)
    return any(cell.get("outputs") for cell in saved.cells)


def sync(script: Path, kept_suffix: str) -> bool:
    """Rewrite the pair from one half, without outputs, if that changes it."""
    kept = script.with_suffix(kept_suffix)
    differs = mismatch(script) if kept_suffix == ".ipynb" else None
    if not kept.exists():
        raise BuildError(f"There is no {kept.name} to copy from.")
    notebook = read(kept)
    twin = script.with_suffix(".ipynb")
    text = nbformat.writes(notebook) + "\n"
    outdated = not twin.exists() or twin.read_bytes() != text.encode()
    if differs:
        notebook.metadata["jupytext"] = {
            "cell_metadata_filter": "tags,-all",
            "notebook_metadata_filter": "-all",
        }
        script.write_bytes(jupytext.writes(notebook, "py:percent").encode())
    if outdated:
        twin.write_bytes(text.encode())
    return bool(differs) or outdated

"""The build holds a self-check to other right answers, too."""

import pytest
from nbformat.v4 import new_output

from fairnb.builder import pairing, self_checks
from fairnb.prose.outputs import KEY

CHAPTER = """\
# %% [markdown] tags=["exercise"]
# ### Exercise 1: Halve it

# %% tags=["starter"]
half = ...

# %% tags=["check"]
with Check() as check:
    check.answered(half)
    {condition}

# %% tags=["solution"]
half = 0.5
"""
ANSWERS = """\
# %% tags=["exercise-1"]
half = 2

# %% tags=["exercise-1", "right"]
half = "50%"
"""


def executed(folder, condition):
    script = folder / "half.py"
    script.write_text(CHAPTER.format(condition=condition))
    (folder / self_checks.TESTS).mkdir(parents=True)
    (folder / self_checks.TESTS / script.name).write_text(ANSWERS)
    notebook = self_checks.add(pairing.read(script), script, folder)
    names = {}
    exec("from fairnb.exercises import Check", names)
    for cell in notebook.cells[1:]:
        exec(cell.source, names)
        if check := names.pop("check", None):
            said = {"text/markdown": check.message}
            metadata = {KEY: {"outcome": check.outcome}}
            cell.outputs = [
                new_output("display_data", said, metadata=metadata)
            ]
    return notebook


@pytest.mark.parametrize(
    ("condition", "complaints"),
    [
        ('check.close(half, 0.5, "No.")', []),
        ('check.that(half == 0.5, "No.")', ['solution `half = "50%"`']),
        ('check.that(half, "No.")', ["a hint `half = 2`"]),
    ],
)
def test_a_fault_quotes_the_answer(tmp_path, condition, complaints):
    faults = self_checks.faults(executed(tmp_path, condition))
    for fault, complaint in zip(faults, complaints, strict=True):
        assert complaint in fault


def test_other_answers_stay_out_of_the_book(tmp_path):
    cells = self_checks.remove(executed(tmp_path, "pass")).cells
    assert len(cells) == 4 and cells[-1].source == "half = 0.5"

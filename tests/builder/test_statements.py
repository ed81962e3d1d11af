import pytest

from fairnb.builder import statements

CELL = """\
import plots
a = 1; b = 2
# The table.
table = make(a)
table.loc[0, "x"] = b
plots.draw(table)
row = 3
@wraps(table)
def late(row):
    return [row + later for _ in table]
later = 4
model = plots.Model()
model.fit(table)"""


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("row", [6]),
        ("table", [1, 2, 3, 4]),
        ("late", [1, 2, 3, 4, 7, 8, 9, 10]),
        ("model", [0, 1, 2, 3, 4, 11, 12]),
    ],
)
def test_what_a_name_needs(name, lines):
    kept = statements.needed(statements.split(CELL), [name])
    assert statements.join(kept).split("\n") == [
        CELL.split("\n")[line] for line in lines
    ]


@pytest.mark.parametrize(
    "fitting",
    [
        "decided = models[0].fit(X, y).predict(X)",
        "for n, model in enumerate(models):\n    score = model.fit(X, y)",
    ],
)
def test_a_model_needs_the_line_that_fits_it(fitting):
    parts = statements.split(f"models = [a, b]\n{fitting}")
    assert statements.needed(parts, ["models"]) == parts


def test_a_list_needs_the_calls_that_fill_it():
    parts = statements.split("seen = []\ndef note(x): seen.append(x)\nnote(1)")
    assert statements.needed(parts, ["seen"]) == parts


def test_an_index_is_not_a_blank():
    parts = statements.split("x = y[..., 0]\nz = [..., 0]")
    assert [part.has_blank for part in parts] == [False, True]

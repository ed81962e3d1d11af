import base64
import io
from itertools import pairwise
from types import SimpleNamespace

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from fairnb import plots
from fairnb.builder.pages import Page


def test_labels_of_lines_that_end_together_do_not_overlap():
    figure, ((ax,),) = plots.grid()
    for name in "abc":
        ax.plot([0, 1], [0, 1], label=name)
    plots.label_lines(ax)
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) == 3
    assert not any(a.overlaps(b) for a, b in pairwise(boxes))


def test_a_curve_is_the_mean_within_one_sd():
    _, ((ax,),) = plots.grid()
    results = pd.DataFrame({"x": [0, 0, 0, 1, 1, 1], "y": [1, 2, 3, 5, 7, 9]})
    plots.curve(ax, results, "x", "y")
    assert list(ax.lines[0].get_ydata()) == [2, 7]
    heights = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert sorted(set(heights)) == pytest.approx([1, 3, 5, 9])


def test_a_name_that_looks_like_broken_math_is_drawn_as_text():
    figure, ((ax,),) = plots.grid()
    ax.set_title(r"$\nope{$")
    assert plots.show(figure, alt="A\n  title").message["alt"] == "A title"


RESULTS = pd.DataFrame(
    {"model": ["a", "b"], "x": [1, 2], "low": [0, 1.5], "high": [4, 2.25]}
)


def test_an_interval_is_drawn_as_given():
    grid = plots.intervals(RESULTS.set_index("model"), "x", "model")
    points, *ranges = grid.ax.lines
    assert list(points.get_xdata()) == [1, 2]
    assert [list(line.get_xdata()) for line in ranges] == [[0, 4], [1.5, 2.25]]
    plots.show(grid, alt="Two intervals")
    assert not plt.get_fignums()


def test_a_band_is_drawn_as_given_and_named_without_a_legend():
    table = RESULTS.assign(step=[0, 1], model="a", data="COMPAS")
    grid = plots.bands(table, "step", "x", hue="model", col="data")
    plots.label_lines(grid)
    plots.show(grid, alt="A band")
    heights = grid.ax.collections[0].get_paths()[0].vertices[:, 1]
    assert sorted(set(heights)) == [0, 1.5, 2.25, 4]
    assert [text.get_text() for text in grid.ax.texts] == ["a"]
    assert (grid.ax.get_title("left"), grid.figure.legends) == ("COMPAS", [])


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize(
    ("name", "kind"), [("Müller", "image/png"), ("女性", "image/svg+xml")]
)
def test_letters_that_the_font_lacks_are_left_to_the_browser(name, kind):
    table = RESULTS.assign(model=[name, "b"])
    shown = plots.show(plots.intervals(table, "x", "model"), alt="Two groups")
    assert list(shown.data) == [kind]
    assert kind == "image/png" or f">{name}</text>" in shown.data[kind]


def drawn_for_a_slide(ax, **labels):
    shown = plots.slide("one", "It is **-3**.", ax, alt="A line.", **labels)
    return shown.data[plots.SLIDE_TYPE]


def test_a_slide_is_its_panel_as_if_drawn_alone():
    figure, ((left, right),) = plots.grid(1, 2, sharey=True)
    figure.suptitle("Both")
    left.set_ylim(0, 4)
    right.plot([1, 3])
    before = plots.show(figure, alt="Two panels.").data
    _, ((alone,),) = plots.grid()
    alone.plot([1, 3])
    alone.set(ylim=(0, 4), xlabel="Step")
    cut, whole = (
        plt.imread(io.BytesIO(base64.b64decode(slide["png"])))
        for slide in [
            drawn_for_a_slide(right, xlabel="Step"),
            drawn_for_a_slide(alone),
        ]
    )
    assert abs(cut - whole).mean() < 0.002
    assert plots.show(figure, alt="Two panels.").data == before


def test_a_slide_keeps_the_key_of_another_panel():
    _, ((left, right),) = plots.grid(1, 2)
    left.plot([1, 2], label="women")
    left.legend()
    (key,) = plots._alone(right).figure.legends
    assert [text.get_text() for text in key.get_texts()] == ["women"]


def test_a_slide_reaches_the_decks_and_not_the_chapter():
    _, ((ax,),) = plots.grid()
    shown = plots.slide("one", "It is\n  **-3**.", ax, alt="No\n  lines.")
    data, metadata = shown._repr_mimebundle_()
    output = new_output("display_data", data, metadata=metadata)
    notebook = new_notebook(cells=[new_code_cell()])
    job = SimpleNamespace(notebook=notebook, code_cells=notebook.cells)
    page = Page.of(job, SimpleNamespace(needs=None, outputs=[[output]]))
    assert "remove-cell" in page.notebook.cells[0].metadata.tags
    files = page.exports()
    assert files["one-slide.png"].startswith(b"\x89PNG")
    assert ':alt: "No lines."' in files["one-slide.md"].decode()
    assert "It is **−3**." in files["one-slide.md"].decode()

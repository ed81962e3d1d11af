"""One figure style, on seaborn. Importing this module applies it."""

import base64
import io
import re
import warnings
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from sklearn.isotonic import isotonic_regression

from fairnb.datasets import Dataset
from fairnb.prose.outputs import Message, Output
from fairnb.prose.paragraphs import say

WIDTH_INCHES = 7.6
DOTS_PER_INCH = 200
LABEL_POINTS = 9
# So small that, once it fills a screen, the usual type is large.
SLIDE_INCHES = (5.6, 2.6)
# No notebook viewer draws this.
SLIDE_TYPE = "application/vnd.fairnb.slide+json"
_MISSING_LETTER = "Glyph .* missing from font"

# From the color-blind-safe palettes of Okabe and Ito, and of Paul Tol.
COLORS = {
    "privileged": "#0072B2",
    "unprivileged": "#E69F00",
    "acc": "#222222",
    "bacc": "#009E73",
    "f1": "#3D8FC0",
    "spd": "#D55E00",
    "aod": "#B5598C",
    "baseline": "#666666",
    "forest": "#2E8B7B",
    "boosted trees": "#AA4499",
    "tuned": "#882255",
    "threshold": "#85852B",
    "reweighed": "#332288",
    "augmented": "#117733",
    "adversarial": "#5B3FA8",
    "reject option": "#A0522D",
    "unaware": "#CC6677",
    "group thresholds": "#006D8F",
    "eod": "#7A5C00",
    "ppd": "#4477AA",
    "published": "#000000",
    "faint": "#BBBBBB",
}
SHORT_NAMES = {
    "acc": "ACC",
    "bacc": "BACC",
    "f1": "F1",
    "spd": "SPD",
    "aod": "AOD",
}

COLORS |= {short: COLORS[name] for name, short in SHORT_NAMES.items()}
# Makes seaborn draw three rows (low, estimate, high) as one interval.
_AS_GIVEN = {"estimator": "median", "errorbar": ("pi", 100)}

# seaborn tries a layout of its own, which `show` replaces.
warnings.filterwarnings("ignore", "Tight layout not applied")
# And `show` leaves letters that the font lacks to the browser.
warnings.filterwarnings("ignore", _MISSING_LETTER)
mpl.rcParams.update(
    {
        "figure.figsize": (WIDTH_INCHES, 3.0),
        "axes.prop_cycle": cycler(color=sns.color_palette("colorblind")),
        "font.size": 10,
        "axes.titlesize": 11,
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": "#888888",
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": "#EEEEEE",
        "xtick.labelsize": 9,
        "ytick.labelsize": 9,
        "legend.frameon": False,
        "legend.fontsize": LABEL_POINTS,
        # A reader's column may be called "$x$".
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "fairnb",
    }
)


def grid(
    rows: int = 1, columns: int = 1, height: float = 3.0, **options: Any
) -> tuple[Figure, Any]:
    """A page-wide figure and its axes, always as rows by columns."""
    figure = Figure((WIDTH_INCHES, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def panels(
    studies: Sequence[Dataset],
    rows: int = 1,
    height: float = 3.0,
    **options: Any,
) -> tuple[Figure, Any]:
    """A titled column of axes for each data set, as `axes[study][row]`."""
    figure, axes = grid(rows, len(studies), height, **options)
    for ax, data in zip(axes[0], studies, strict=True):
        ax.set_title(data.title)
    return figure, axes.T


def intervals(
    table: pd.DataFrame,
    x: str,
    y: str,
    *,
    low: str = "low",
    high: str = "high",
    **options: Any,
) -> Any:
    """A point at `x` for each row, with a line from `low` to `high`.

    `options` go to `seaborn.catplot`, or with `ax=` to `seaborn.pointplot`.
    """
    style = {"orient": "y", "linestyle": "none", "markersize": 4, **_AS_GIVEN}
    style["err_kws"] = {"linewidth": 1.5}
    ends = _with_ends(table, x, low, high)
    if "ax" in options:
        return sns.pointplot(ends, x=x, y=y, **style | options)
    return sns.catplot(ends, x=x, y=y, kind="point", **style | options)


def bands(
    table: pd.DataFrame,
    x: str,
    y: str,
    *,
    low: str = "low",
    high: str = "high",
    **options: Any,
) -> Any:
    """A line through the rows, shaded from `low` to `high`.

    `options` go to `seaborn.relplot`, or with `ax=` to `seaborn.lineplot`.
    """
    ends = _with_ends(table, y, low, high)
    if "ax" in options:
        return sns.lineplot(ends, x=x, y=y, **_AS_GIVEN | options)
    return sns.relplot(ends, x=x, y=y, kind="line", **_AS_GIVEN | options)


def curve(
    ax: Axes,
    results: pd.DataFrame,
    x: str,
    y: str,
    *,
    shade: bool = True,
    **style: Any,
) -> None:
    """The mean of `y` against `x`, shaded by its sd between folds."""
    # seaborn would average the folds in which `y` happens to be defined.
    defined = results[y].notna().groupby(results[x]).transform("all")
    sns.lineplot(
        x=results.loc[defined, x].to_numpy(),
        y=results.loc[defined, y].to_numpy(),
        errorbar="sd" if shade else None,
        err_kws={"alpha": 0.13, "linewidth": 0},
        legend=False,
        ax=ax,
        **style,
    )


def zero_line(ax: Axes | sns.FacetGrid, *, vertical: bool = False) -> None:
    """Mark where a gap, or a change, is zero."""
    for panel in _panels_of(ax):
        draw = panel.axvline if vertical else panel.axhline
        draw(0, color="#888888", linewidth=0.8, zorder=1)


def label_lines(ax: Axes | sns.FacetGrid) -> None:
    """Name each line at its right end, in place of a legend."""
    legend = ax.get_legend() if isinstance(ax, Axes) else ax.legend
    names = {}
    if legend:
        # seaborn puts the names on the legend, and not on the lines.
        texts = (text.get_text() for text in legend.get_texts())
        looks = map(_look, legend.legend_handles)
        names = dict(zip(looks, texts, strict=True))
        legend.remove()
    for panel in _panels_of(ax):
        _label_panel(panel, names)


def metric_curves(
    results: pd.DataFrame, studies: Sequence[Dataset], x: str, x_label: str
) -> tuple[Figure, Any]:
    """The three scores above and the two gaps below, against `x`."""
    figure, axes = panels(studies, rows=2, height=5.0, sharex="col")
    for (top, bottom), data in zip(axes, studies, strict=True):
        own = results[results["data"] == data.title]
        for metric, label in SHORT_NAMES.items():
            ax = bottom if metric in ("spd", "aod") else top
            curve(ax, own, x, metric, color=COLORS[metric], label=label)
        zero_line(bottom)
        bottom.set_xlabel(x_label)
        label_lines(top)
        label_lines(bottom)
    axes[0][0].set_ylabel("Score on test rows")
    axes[0][1].set_ylabel("Gap between groups")
    return figure, axes


def decision_plane(ax: Axes, margin: float) -> None:
    """Axes for one method's score against the other's, with the band."""
    ax.axvspan(0.5 - margin, 0.5 + margin, color="#F1ECE6", zorder=0)
    ax.axvline(0.5, color="black", linewidth=0.8)
    ax.axhline(0.5, color="black", linewidth=0.8)
    ax.grid(visible=False)
    ax.set(
        xlim=(-0.02, 1.02),
        ylim=(-0.02, 1.02),
        xlabel="Score under reject option (shaded: its band)",
        ylabel="Score under adversarial debiasing",
    )


def show(
    figure: Figure | Axes | sns.FacetGrid,
    *,
    alt: str,
    name: str | None = None,
    vector: bool = False,
) -> Output:
    """Display a figure, with a description for those who cannot see it.

    What seaborn returns is fitted to the page's width. With `name`, a page in
    book/ can use it as `_generated/NAME.png`. With `vector`, or if a label is
    in a script that the font lacks, the browser draws the text.
    """
    if isinstance(figure, sns.FacetGrid):
        _fit_to_page(figure)
    drawn: Any = figure.figure
    if not drawn.get_constrained_layout():
        drawn.set_layout_engine("constrained")
    # Or a notebook would show it a second time.
    plt.close(drawn)
    if not vector and (png := _as_png(drawn)):
        kind, data = "image/png", base64.b64encode(png).decode()
    else:
        saved = io.StringIO()
        drawn.savefig(saved, format="svg", metadata={"Date": None})
        kind, data = "image/svg+xml", saved.getvalue()
    message = Message(alt=" ".join(alt.split()))
    if name:
        message["name"] = name
    size = {"width": round(100 * drawn.get_figwidth()), "alt": message["alt"]}
    return Output({kind: data}, message, {kind: size})


def slide(
    name: str,
    remember: str,
    panel: Axes | None = None,
    *,
    alt: str = "",
    **labels: Any,
) -> Output:
    """Make `_generated/NAME-slide.md` for a deck. The chapter shows nothing.

    Args:
        name: The slide's name.
        remember: A short sentence, with the number to remember in bold.
        panel: One panel of a figure, to be drawn again alone, in large type.
        alt: A description of that panel.
        labels: Changes to it, such as `xlabel`, for `Axes.set`.
    """
    parts = {"remember": " ".join(say(remember).data["text/markdown"].split())}
    if panel:
        alone: Any = _alone(panel)
        alone.set(**labels)
        saved = io.BytesIO()
        alone.figure.savefig(saved, dpi=300, metadata={"Software": None})
        parts["png"] = base64.b64encode(saved.getvalue()).decode()
        parts["alt"] = " ".join(alt.split())
    message = Message(prose=True, name=f"{name}-slide")
    return Output({"text/markdown": "", SLIDE_TYPE: parts}, message)


def _alone(panel: Axes) -> Axes:
    """A copy that fills its figure, with the ticks and key that it shared."""
    ax = deepcopy(panel)
    figure: Any = ax.figure
    # pyplot adopts the copy of a figure that it still has open.
    plt.close(figure)
    keys = list(figure.legends)
    for other in figure.axes:
        # A color bar has no place in the grid.
        if other is not ax and other.get_subplotspec():
            keys += filter(None, [other.get_legend()])
            other.remove()
    figure.legends.clear()
    if keys and not ax.get_legend():
        names = [text.get_text() for text in keys[0].get_texts()]
        figure.legend(keys[0].legend_handles, names, loc="outside right")
    ax.set_subplotspec(figure.add_gridspec()[0])
    ax.tick_params(labelleft=True, labelbottom=True)
    ax.xaxis.label.set_visible(True)
    ax.yaxis.label.set_visible(True)
    if figure.get_suptitle():
        # The slide has a headline of its own.
        figure.suptitle("", visible=False)
    figure.set_size_inches(SLIDE_INCHES)
    return ax


def _as_png(figure: Figure) -> bytes | None:
    """None if a label would come out as boxes."""
    saved = io.BytesIO()
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", _MISSING_LETTER)
        figure.savefig(saved, dpi=DOTS_PER_INCH, metadata={"Software": None})
    others = [
        w for w in caught if not re.match(_MISSING_LETTER, str(w.message))
    ]
    for other in others:
        warnings.warn(other.message, stacklevel=3)
    return saved.getvalue() if len(others) == len(caught) else None


def _fit_to_page(facets: sns.FacetGrid) -> None:
    facets.figure.set_figwidth(WIDTH_INCHES)
    for ax in facets.axes.flat:
        # seaborn's titles read "data = COMPAS".
        title = re.sub(r"(^|(?<=\| ))\w+ = ", "", ax.get_title("left"))
        ax.set_title(title.replace(" | ", ", "))
    if facets.legend in facets.figure.legends:
        sns.move_legend(facets, "outside lower center", ncols=4, title=None)


def _with_ends(
    table: pd.DataFrame, value: str, low: str, high: str
) -> pd.DataFrame:
    ends = [table.assign(**{value: table[end]}) for end in (low, high)]
    return pd.concat([table, *ends]).reset_index(
        drop=not any(table.index.names)
    )


def _panels_of(drawn: Axes | sns.FacetGrid) -> list[Axes]:
    return [drawn] if isinstance(drawn, Axes) else list(drawn.axes.flat)


def _look(line: Any) -> tuple[str, str]:
    return to_hex(line.get_color()), line.get_linestyle()


def _label_panel(ax: Axes, names: dict[tuple[str, str], str]) -> None:
    ends = []
    for line in ax.get_lines():
        heights = np.asarray(line.get_ydata(), float)
        heights = heights[np.isfinite(heights)]
        label = names.get(_look(line), str(line.get_label()))
        if not label.startswith("_") and len(heights):
            ends.append((heights[-1], label, to_hex(line.get_color())))
    if not ends:
        return
    ends.sort()
    low, high = ax.get_ylim()
    wanted = np.array([(y - low) / (high - low) for y, *_ in ends])
    points_tall = 72 * ax.bbox.height / ax.figure.dpi
    stacked = np.arange(len(ends)) * 1.15 * LABEL_POINTS / points_tall
    # The nearest heights at which no two labels overlap.
    placed = isotonic_regression(wanted - stacked) + stacked
    for height, (_, label, color) in zip(placed, ends, strict=True):
        ax.annotate(
            label,
            (1.01, height),
            xycoords="axes fraction",
            color=color,
            fontsize=LABEL_POINTS,
            va="center",
        )

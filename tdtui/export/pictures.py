"""PNG, SVG and PDF for a report. Needs the `plot` extra."""

import io
import textwrap
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from tdtui.base.checks import printable
from tdtui.lab.charts import Chart
from tdtui.learning.settings import summary
from tdtui.render.charts.plots import episodes_a_point
from tdtui.render.numbers import fitted
from tdtui.render.world.tiles import action_symbol
from tdtui.render.world.views import GRID_VIEWS, scale_of
from tdtui.timeline.run import RunView
from tdtui.worlds.world import World

_STYLE: Any = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "font.size": 10,
    "svg.fonttype": "none",
}
_COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#6a4cd0",
    "#7a5230",
    "#555555",
    "#9aa800",
)
_DASHES = ("-", "--", "-.", ":")
_KIND_COLOURS = {"wall": "#555555", "cliff": "#e9b0a8", "hole": "#e9b0a8", "goal": "#ffffff"}
_LEGEND_ENTRIES = 24
_CURVE_POINTS = 1000
_LABELLED = 20
"""The most rows or columns whose cells have room for text."""


def _picture(
    size: tuple[float, float], caption: str, kind: str, draw: Callable[[Figure], None]
) -> bytes:
    # A glyph that the font lacks is drawn as a box, which says as much as the warning would.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=size, layout="constrained")
        draw(figure)
        caption = printable(caption).replace("  ", ", ")
        figure.supxlabel(textwrap.fill(caption, int(size[0] * 15)), fontsize=8, color="#555555")
        file = io.BytesIO()
        figure.savefig(file, format=kind, dpi=200)
    return file.getvalue()


def _draw_map(axes: Any, world: World) -> None:
    layout = world.layout
    small = max(layout.rows, layout.columns) <= _LABELLED
    for state, kind in enumerate(layout.kinds):
        row, column = divmod(state, layout.columns)
        corner = column - 0.5, row - 0.5
        if kind in _KIND_COLOURS:
            axes.add_patch(Rectangle(corner, 1, 1, color=_KIND_COLOURS[kind], linewidth=0))
        if small and kind not in ("wall", "floor"):
            box = {"facecolor": _KIND_COLOURS.get(kind, "white"), "linewidth": 0, "pad": 0.5}
            axes.text(column - 0.42, row - 0.42, kind[0].upper(), va="top", fontsize=7, bbox=box)
    axes.set(
        xlim=(-0.5, layout.columns - 0.5), ylim=(layout.rows - 0.5, -0.5), xticks=[], yticks=[]
    )
    if small and any(layout.wind):
        axes.set_xticks(range(layout.columns), map(str, layout.wind))
        axes.set_xlabel("wind")
    axes.spines[:].set_visible(True)
    axes.grid(False)


def _draw_paths(axes: Any, chart: Chart) -> None:
    world = chart.world
    _draw_map(axes, world)
    for index, (label, path) in enumerate(chart.paths):
        rows, columns = np.divmod([s for s in path.states if s != world.end], world.layout.columns)
        shift = 0.12 * (index + 0.5)
        axes.plot(columns + shift, rows + shift, color=_COLOURS[index % len(_COLOURS)], label=label)
    axes.set_title("The most common greedy path", fontsize=10)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=9)


def chart_picture(chart: Chart, kind: str) -> bytes:
    labels = list(dict.fromkeys(curve.label for curve in chart.curves))
    with_paths = bool(chart.paths) and chart.world.layout.shape == "grid"

    def draw(figure: Figure) -> None:
        grid = figure.add_gridspec(
            1 + with_paths, len(chart.panels), height_ratios=[3, 1.2][: 1 + with_paths]
        )
        figure.suptitle(chart.title)
        low, high = chart.y_range
        margin = (high - low) * 0.06 or 0.5
        for column, (name, curves) in enumerate(chart.panels.items()):
            axes = figure.add_subplot(grid[0, column])
            for curve in curves:
                index = labels.index(curve.label)
                colour, dashes = (
                    _COLOURS[index % len(_COLOURS)],
                    _DASHES[index // len(_COLOURS) % len(_DASHES)],
                )
                style: dict[str, Any] = (
                    {"color": colour, "linestyle": dashes}
                    if curve.rows
                    else {"color": "black", "linestyle": "--"}
                )
                label = curve.label if index < _LEGEND_ENTRIES else None
                axes.plot(
                    curve.x,
                    curve.y,
                    label=label,
                    marker="." if len(curve.x) <= 20 else "",
                    linewidth=1.3,
                    **style,
                )
                axes.fill_between(
                    curve.x,
                    curve.y - curve.stderr,
                    curve.y + curve.stderr,
                    color=colour,
                    alpha=0.2,
                    linewidth=0,
                )
            axes.set(
                xlabel=chart.x_label,
                ylabel=chart.y_label * (not column),
                title=name,
                ylim=(low - margin, high + margin),
            )
            if chart.log_x:
                axes.set_xscale("log")
            if 0 < len(chart.x_names) <= 30:
                axes.set_xticks(np.arange(1, len(chart.x_names) + 1), chart.x_names)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=9)
        if with_paths:
            _draw_paths(figure.add_subplot(grid[1, :]), chart)

    troubled = sum(bool(row.trouble) for row in dict.fromkeys(chart.rows))
    caption = chart.caption + ". Bands are ± 1 standard error." * (chart.rows[0].runs > 1)
    caption += f" {troubled} settings diverged or had no result, and are not drawn." * bool(
        troubled
    )
    return _picture((4.5 + 3 * len(chart.panels), 4.6 + 1.6 * with_paths), caption, kind, draw)


def _draw_values(figure: Figure, axes: Any, view: RunView) -> None:
    world, layout = view.world, view.world.layout
    shown = GRID_VIEWS["value"].field(view, None)
    scale, coloured = scale_of(world, [shown]), np.flatnonzero(world.active & shown.coloured)
    cells = np.full((layout.rows, layout.columns), np.nan)
    cells.flat[coloured] = np.clip(view.values[coloured], scale.low, scale.high)
    figure.colorbar(axes.imshow(cells, vmin=scale.low, vmax=scale.high, aspect="auto"), ax=axes)
    _draw_map(axes, world)
    axes.set(
        title=shown.title + "; grey is unvisited" * (len(coloured) < int(world.active.sum())),
        facecolor="#dddddd",
    )
    if max(layout.rows, layout.columns) > _LABELLED:
        return
    if not world.has_actions:
        axes.set_xticks(range(layout.columns), world.states[:-1])
    for state in coloured:
        best = np.flatnonzero(shown.arrows[state]) if shown.arrows is not None else ()
        arrows = printable("".join(action_symbol(world.actions[action]) for action in best))
        text = f"{fitted(float(view.values[state]), 5)}\n{arrows}".strip()
        colour = "black" if scale.share(view.values[state]) > 0.55 else "white"
        row, column = divmod(state, layout.columns)
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=7)


def run_picture(view: RunView, kind: str) -> bytes:
    control = view.settings.algorithm.control

    def draw(figure: Figure) -> None:
        values, curve = figure.subplots(
            2, height_ratios=[1.3 if view.world.has_actions else 0.5, 1]
        )
        figure.suptitle(
            printable(
                f"{view.settings.algorithm.title} on {view.world.name}{', diverged' * view.diverged}"
            )
        )
        _draw_values(figure, values, view)
        size = episodes_a_point(view.episodes, _CURVE_POINTS)
        points = view.curve.means(size)
        heights = points[:, 1 if control else 2]
        curve.plot(
            points[:, 0],
            np.where(np.abs(heights) < 1e100, heights, np.nan),
            color=_COLOURS[0],
            linewidth=1,
        )
        name = "return" if control else "RMS error"
        curve.set(xlabel="episode", ylabel=f"{name}, mean of {size:,}" if size > 1 else name)

    return _picture(
        (7.5, 6),
        f"{view.episodes:,} episodes  {view.step:,} steps  {summary(view.settings)}",
        kind,
        draw,
    )

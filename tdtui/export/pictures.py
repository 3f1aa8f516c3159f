"""PNG, SVG and PDF for a report. Needs the `plot` extra."""

import io
import textwrap
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from tdtui.base.arrays import Floats
from tdtui.base.checks import printable
from tdtui.exact.best import best_possible
from tdtui.export.state_pictures import draw_states
from tdtui.lab.charts import Chart, Curve
from tdtui.learning.settings import summary
from tdtui.render.charts.inks import ramp_colour
from tdtui.render.charts.labels import spread_out
from tdtui.render.charts.lineup import ERROR, line_up, measure_of
from tdtui.render.charts.plots import averaged, ends_of_stretches, episodes_a_point
from tdtui.render.glyphs import action_symbol
from tdtui.render.numbers import fitted
from tdtui.render.world.views import GRID_VIEWS, scales_of
from tdtui.timeline.run import RunView
from tdtui.worlds.listed import table_layout
from tdtui.worlds.world import Layout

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
_END_LABELS = 14
"""The most curves whose names fit beside a plot."""
_CURVE_POINTS = 140
"""As many as a terminal of 80 columns draws, so that both smooth a curve alike."""
_LARGEST = 1e100
"""Matplotlib overflows on much more."""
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


def _draw_map(axes: Any, layout: Layout) -> None:
    small = max(layout.rows, layout.columns) <= _LABELLED
    for state, kind in enumerate(layout.kinds):
        row, column = layout.place_of(state)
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
    _draw_map(axes, world.layout)
    for index, (label, path) in enumerate(chart.paths):
        rows, columns = np.divmod([s for s in path.states if s != world.end], world.layout.columns)
        shift = 0.12 * (index + 0.5)
        axes.plot(columns + shift, rows + shift, color=_COLOURS[index % len(_COLOURS)], label=label)
    axes.set_title("The most common greedy path", fontsize=10)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=9)


class _Drawn(NamedTuple):
    label: str
    x: Floats
    y: Floats
    colour: str


def _limit(axes: Any, span: tuple[float, float], lines: list[_Drawn]) -> None:
    """Set the range of y, and mark the ends of each stretch that lies beyond it."""
    low, high = np.clip(span, -_LARGEST, _LARGEST)
    margin = (high - low) * 0.06 or abs(high) * 0.06 or 0.5
    low, high = low - margin, high + margin
    axes.set_ylim(low, high)
    for line in lines:
        for beyond, edge, marker in ((line.y < low, low, "v"), (line.y > high, high, "^")):
            ends = ends_of_stretches(beyond)
            if ends.any():
                xs, ys = line.x[ends], np.full(ends.sum(), edge)
                axes.plot(xs, ys, marker, color=line.colour, markersize=4, clip_on=False)


def _label_ends(axes: Any, lines: list[_Drawn]) -> None:
    low, high = axes.get_ylim()
    ends = [(line.y[~np.isnan(line.y)][-1], line) for line in lines]
    # Of those that end over the top, the one that left first is named highest.
    ends.sort(key=lambda end: (min(end[0], high), -np.count_nonzero(end[1].y <= high)))
    shares = [(min(max(y, low), high) - low) / (high - low) for y, _ in ends]
    for (_, line), share in zip(ends, spread_out(shares, 0.055, 0, 1), strict=True):
        place = {"transform": axes.transAxes, "va": "center"}
        axes.text(1.01, share, line.label, color=line.colour, fontsize=9, **place)


def _line_style(chart: Chart, curve: Curve, at_ends: bool) -> tuple[str, str]:
    """Its colour and dashes."""
    if not curve.rows:
        return "black", "--"
    if curve.shade is not None:
        return ramp_colour("truecolor", "light", curve.shade), "-"
    if at_ends:
        alike = dict.fromkeys(c.label for c in chart.curves if c.colour == curve.colour)
        colour, dashes = curve.colour, list(alike).index(curve.label)
    else:
        colour = list(dict.fromkeys(c.label for c in chart.curves)).index(curve.label)
        dashes = colour // len(_COLOURS)
    return _COLOURS[colour % len(_COLOURS)], _DASHES[dashes % len(_DASHES)]


def _draw_panel(axes: Any, chart: Chart, curves: list[Curve], at_ends: bool) -> None:
    lines = []
    for index, curve in enumerate(curves):
        colour, dashes = _line_style(chart, curve, at_ends)
        x, y = averaged(curve.x, curve.y, _CURVE_POINTS)
        _, error = averaged(curve.x, curve.stderr, _CURVE_POINTS)
        label = curve.label if index < _LEGEND_ENTRIES else None
        marker = "." if len(x) <= 20 else ""
        axes.plot(x, y, color=colour, linestyle=dashes, label=label, marker=marker, linewidth=1.3)
        axes.fill_between(x, y - error, y + error, color=colour, alpha=0.2, linewidth=0)
        lines.append(_Drawn(curve.label, x, y, colour))
    _limit(axes, chart.y_range, lines)
    if at_ends:
        _label_ends(axes, lines)
    axes.set_xlabel(chart.x_label)
    if chart.log_x:
        axes.set_xscale("log")
    if 0 < len(chart.x_names) <= 30:
        axes.set_xticks(np.arange(1, len(chart.x_names) + 1), chart.x_names)


def _chart_caption(chart: Chart) -> str:
    sentences = [chart.caption]
    size = episodes_a_point(max(len(curve.x) for curve in chart.curves), _CURVE_POINTS)
    if size > 1:
        sentences.append(f"Drawn in means of {size:,}")
    if chart.rows[0].runs > 1:
        smoothing = ", before those means" if size > 1 else ""
        sentences.append(f"Bands are ± 1 standard error{smoothing}")
    if troubled := sum(bool(row.trouble) for row in dict.fromkeys(chart.rows)):
        sentences.append(f"{troubled} diverged or had no result, and are not drawn")
    if missing := [f"{c.panel} {c.label}".strip() for c in chart.curves if not c.has_line]:
        sentences.append(textwrap.shorten("No result: " + "; ".join(missing), 200))
    return ". ".join(sentences) + "."


def chart_picture(chart: Chart, kind: str) -> bytes:
    with_paths = bool(chart.paths) and chart.world.layout.shape == "grid"
    panels = {name: [c for c in curves if c.has_line] for name, curves in chart.panels.items()}
    at_ends = max(map(len, panels.values())) <= _END_LABELS

    def draw(figure: Figure) -> None:
        heights = [3, 1.2] if with_paths else [3]
        grid = figure.add_gridspec(len(heights), len(panels), height_ratios=heights)
        figure.suptitle(chart.title)
        for column, (name, curves) in enumerate(panels.items()):
            axes = figure.add_subplot(grid[0, column], title=name)
            _draw_panel(axes, chart, curves, at_ends)
            if column == 0:
                axes.set_ylabel(chart.y_label)
        if not at_ends:
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=9)
        if with_paths:
            _draw_paths(figure.add_subplot(grid[1, :]), chart)

    size = 4.5 + 3 * len(panels), 6.2 if with_paths else 4.6
    return _picture(size, _chart_caption(chart), kind, draw)


def _draw_values(figure: Figure, axes: Any, view: RunView) -> None:
    world = view.world
    if world.layout.is_mapless:
        draw_states(figure, axes, world, GRID_VIEWS["value"].field(view, None))
        return
    # A cell of Taxi's map stands for 20 states, and a picture of a run shows them all.
    layout = table_layout(world.end) if world.layout.shape == "taxi" else world.layout
    shown = GRID_VIEWS["value"].field(view, None)
    scale, coloured = scales_of(world, [shown])[0], np.flatnonzero(world.active & shown.coloured)
    cells = np.full((layout.rows, layout.columns), np.nan)
    cells.flat[coloured] = np.clip(view.values[coloured], scale.low, scale.high)
    figure.colorbar(axes.imshow(cells, vmin=scale.low, vmax=scale.high, aspect="auto"), ax=axes)
    _draw_map(axes, layout)
    unvisited = (
        "; grey is unvisited, or its best action untried"
        if len(coloured) < int(world.active.sum())
        else ""
    )
    axes.set(title=shown.title + unvisited, facecolor="#dddddd")
    if max(layout.rows, layout.columns) > _LABELLED:
        return
    if layout.shape == "chain":
        axes.set_xticks(range(layout.columns), world.states[:-1])
    for state in coloured.tolist():
        best = np.flatnonzero(shown.arrows[state]) if shown.arrows is not None else ()
        arrows = printable("".join(action_symbol(world.actions[action]) for action in best))
        text = f"{fitted(float(view.values[state]), 5)}\n{arrows}".strip()
        colour = "black" if scale.share(view.values[state]) > 0.55 else "white"
        row, column = layout.place_of(state)
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=7)


def _draw_curve(axes: Any, view: RunView) -> None:
    measure, unit = measure_of(view), view.settings.unit(view.world)
    axes.set(xlabel="block of 100 steps" if unit == "block" else unit, ylabel=measure.name)
    if not view.episodes:
        return
    best = None if measure == ERROR else best_possible(view.world, view.settings.max_steps)
    lineup = line_up([view], _CURVE_POINTS, best=best)
    if lineup.size > 1:
        axes.set_ylabel(f"{measure.name}, in means of {lineup.size:,}")
    line = _Drawn("", lineup.x, np.clip(lineup.curves[0], -_LARGEST, _LARGEST), _COLOURS[0])
    axes.plot(line.x, line.y, color=line.colour, linewidth=1.3)
    _limit(axes, lineup.span, [line])
    if lineup.best is not None:
        level = np.array([lineup.best.value])
        axes.axhline(level[0], color="#555555", linestyle=":", linewidth=1)
        _label_ends(axes, [_Drawn(lineup.best_label, line.x[-1:], level, "#555555")])


def run_picture(view: RunView, kind: str) -> bytes:
    def draw(figure: Figure) -> None:
        is_chain = view.world.layout.shape == "chain"
        values, curve = figure.subplots(2, height_ratios=[0.5 if is_chain else 1.3, 1])
        name = f"{view.settings.algorithm.title} on {view.world.name}"
        figure.suptitle(printable(f"{name}, diverged" if view.diverged else name))
        _draw_values(figure, values, view)
        _draw_curve(curve, view)

    units = "sweeps" if view.settings.algorithm.sweeps else "episodes"
    return _picture(
        (7.5, 6),
        f"{view.episodes:,} {units}  {view.step:,} steps  {summary(view.settings)}",
        kind,
        draw,
    )

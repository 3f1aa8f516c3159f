"""A sweep or a figure in a picture."""

import textwrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from tdtui.base.arrays import Floats
from tdtui.export.pictures.grids import path_places
from tdtui.export.pictures.paper import LARGEST, add_caption, picture_file
from tdtui.export.pictures.worlds import draw_map
from tdtui.lab.charts import Chart, ChartCurve
from tdtui.render.charts.inks import ramp_colour
from tdtui.render.charts.labels import kept_apart
from tdtui.render.charts.plots import averaged, ends_of_stretches, episodes_a_point

COLOURS = (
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
_LEGEND_ENTRIES = 24
_END_LABELS = 14
"""The most curves whose names fit beside a plot."""
CURVE_POINTS = 140
"""As many as a terminal of 80 columns draws, so that both smooth a curve alike."""
_MAP_INCHES = 1.25
"""About the height that the layout leaves for the map under a chart."""


def _draw_paths(axes: Any, chart: Chart) -> None:
    world = chart.world
    draw_map(axes, world, _MAP_INCHES)
    for index, (label, path) in enumerate(chart.paths):
        # Each is shifted a little, so that paths which share cells can both be seen.
        shift = 0.12 * (index + 0.5)
        places = path_places(world, [s for s in path.states if s != world.end]) + shift
        axes.plot(places[:, 1], places[:, 0], color=COLOURS[index % len(COLOURS)], label=label)
    axes.set_title("The most common greedy path", fontsize=10)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=9)


class PlottedLine(NamedTuple):
    label: str
    x: Floats
    y: Floats
    colour: str


def limit(axes: Any, span: tuple[float, float], lines: list[PlottedLine]) -> None:
    """Set the range of y, and mark the ends of each stretch that lies beyond it."""
    low, high = np.clip(span, -LARGEST, LARGEST)
    margin = (high - low) * 0.06 or abs(high) * 0.06 or 0.5
    low, high = low - margin, high + margin
    axes.set_ylim(low, high)
    for line in lines:
        for beyond, edge, marker in ((line.y < low, low, "v"), (line.y > high, high, "^")):
            ends = ends_of_stretches(beyond)
            if ends.any():
                xs, ys = line.x[ends], np.full(ends.sum(), edge)
                axes.plot(xs, ys, marker, color=line.colour, markersize=4, clip_on=False)


def label_ends(axes: Any, lines: list[PlottedLine]) -> None:
    low, high = axes.get_ylim()
    ends = [(line.y[~np.isnan(line.y)][-1], line) for line in lines]
    # Of those that end over the top, the one that left first is named highest.
    ends.sort(key=lambda end: (min(end[0], high), -np.count_nonzero(end[1].y <= high)))
    shares = [(min(max(y, low), high) - low) / (high - low) for y, _ in ends]
    for (_, line), share in zip(ends, kept_apart(shares, 0.055, 0, 1), strict=True):
        place = {"transform": axes.transAxes, "va": "center"}
        axes.text(1.01, share, line.label, color=line.colour, fontsize=9, **place)


def _line_style(chart: Chart, curve: ChartCurve, at_ends: bool) -> tuple[str, str]:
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
        dashes = colour // len(COLOURS)
    return COLOURS[colour % len(COLOURS)], _DASHES[dashes % len(_DASHES)]


def _draw_panel(axes: Any, chart: Chart, curves: list[ChartCurve], at_ends: bool) -> None:
    lines = []
    for index, curve in enumerate(curves):
        colour, dashes = _line_style(chart, curve, at_ends)
        x, y = averaged(curve.x, curve.y, CURVE_POINTS)
        _, error = averaged(curve.x, curve.stderr, CURVE_POINTS)
        label = curve.label if index < _LEGEND_ENTRIES else None
        marker = "." if len(x) <= 20 else ""
        axes.plot(x, y, color=colour, linestyle=dashes, label=label, marker=marker, linewidth=1.3)
        axes.fill_between(x, y - error, y + error, color=colour, alpha=0.2, linewidth=0)
        lines.append(PlottedLine(curve.label, x, y, colour))
    limit(axes, chart.y_range, lines)
    if at_ends:
        label_ends(axes, lines)
    axes.set_xlabel(chart.x_label)
    if chart.log_x:
        axes.set_xscale("log")
    if 0 < len(chart.x_names) <= 30:
        axes.set_xticks(np.arange(1, len(chart.x_names) + 1), chart.x_names)


def _chart_caption(chart: Chart) -> str:
    sentences = [chart.caption]
    size = episodes_a_point(max(len(curve.x) for curve in chart.curves), CURVE_POINTS)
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
        add_caption(figure, _chart_caption(chart))

    size = 4.5 + 3 * len(panels), 6.2 if with_paths else 4.6
    return picture_file(size, draw, kind, chart.title)

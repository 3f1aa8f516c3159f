"""A sweep's chart, with its curves named, and the greedy paths that go with it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdtui.base.spans import span_of
from tdtui.lab.charts import Chart, ChartCurve, label_of
from tdtui.lab.results import SweepRow, best_row, why_incomparable
from tdtui.lab.sweep import SWEPT
from tdtui.learning.paths import Path
from tdtui.render.charts.inks import faint, ramp_ink
from tdtui.render.charts.labels import EndLabel, label_ends, label_exits, last_point, marked_name
from tdtui.render.charts.plots import (
    Axis,
    Plot,
    Polyline,
    averaged,
    episodes_a_point,
    mark_of,
    plot_height,
)
from tdtui.render.drawing.canvas import Canvas, Line, Rect
from tdtui.render.drawing.glyphs import LETTERS
from tdtui.render.drawing.numbers import value
from tdtui.render.drawing.palette import Ink, Palette
from tdtui.render.world.views import way_out_of_loop
from tdtui.worlds.world import World

_PATH_CELLS = 30


class _Key(NamedTuple):
    """How the curves with one label are drawn."""

    ink: Ink
    mark: str


class _Style(NamedTuple):
    """What all the panels of a chart share."""

    keys: dict[str, _Key]
    gutter: int
    """The width for names at the ends of the curves; 0 if there is a legend."""
    chosen: tuple[ChartCurve, int] | None


def _keys(palette: Palette, chart: Chart, at_ends: bool) -> dict[str, _Key]:
    keys: dict[str, _Key] = {}
    for curve in chart.curves:
        if not curve.rows:
            ink = palette.text
        elif curve.shade is not None:
            ink = ramp_ink(palette, curve.shade)
        else:
            # A legend has only colour to go by, so there an algorithm's curves cannot share one.
            ink = palette.curve(curve.colour if at_ends else len(keys))
        keys.setdefault(curve.label, _Key(ink, mark_of(len(keys))))
    return keys


def _legend(canvas: Canvas, keys: dict[str, _Key], width: int, most: int) -> list[Line]:
    palette = canvas.palette
    rows: list[Line] = [[]]
    for label, key in keys.items():
        sample = key.mark if palette.ascii or not palette.coloured else "━"
        entry = [(sample, key.ink), (f" {label}", palette.dim), ("  ", palette.text)]
        if rows[-1] and canvas.measure(rows[-1] + entry) > width + 2:
            rows.append([])
        rows[-1] += entry
    if len(rows) > most:
        hidden = sum(len(row) // 3 for row in rows[most - 1 :])
        rows[most - 1 :] = [[(f"… and {hidden} more", canvas.palette.dim)]]
    return rows


def path_rows(chart: Chart) -> int:
    layout = chart.world.layout
    drawable = (
        chart.paths and layout.shape == "grid" and max(layout.rows, layout.columns) <= _PATH_CELLS
    )
    return layout.rows + 1 if drawable else 0


def _draw_path(
    canvas: Canvas, area: Rect, world: World, label: str, path: Path, index: int
) -> None:
    palette, layout = canvas.palette, world.layout
    ending = {"ends": "", "loops": ", loops", "unexplored": ", unfinished"}[path.ending]
    if path.ends_in_a_hole(world):
        ending = ", ends in a hole"
    elif path.ending == "loops" and (way_out := way_out_of_loop(world, path)):
        ending = f", waits for {way_out}"
    canvas.centre(area, area.y, label + ending, palette.curve(index).strong)
    width = max(min(area.width // layout.columns, 3), 1)
    left = area.x + max(area.width - width * layout.columns, 0) // 2
    for state, kind in enumerate(layout.kinds):
        row, column = layout.place_of(state)
        on_path = state in path.states
        if on_path:
            dot, ink = "●", palette.curve(index).strong
        else:
            dot = "." if palette.ascii else "·"
            ink = palette.bad if kind in ("cliff", "hole") else palette.line
        symbol = LETTERS.get(kind, dot)
        canvas.put(left + column * width, area.y + 1 + row, symbol.center(width), ink, area.right)


def _nearest(plot: Plot, chart: Chart, curves: list[ChartCurve], x: int, y: int) -> tuple[int, int]:
    """The curve and the point that a click on a character means."""
    gaps = [plot.distances(curve.x, curve.y, x, y) for curve in curves]
    best = min(range(len(curves)), key=lambda index: gaps[index].min())
    return chart.curves.index(curves[best]), int(gaps[best].argmin())


def _label_width(canvas: Canvas, chart: Chart) -> int:
    """The columns to the right of a plot that the names of its curves need."""
    names = (marked_name(canvas.palette, "*", curve.label) for curve in chart.curves)
    return max(map(canvas.measure, names)) + 1


def _labels_fit(canvas: Canvas, area: Rect, chart: Chart) -> bool:
    most = max(sum(curve.has_line for curve in curves) for curves in chart.panels.values())
    width = area.width // len(chart.panels)
    return most <= plot_height(area.below(1)) and _label_width(canvas, chart) <= 0.4 * width


def _missing(palette: Palette, chart: Chart) -> list[Line]:
    """Names the curves that have no point at all, which would otherwise just be absent."""
    names = [f"{c.panel} {c.label}".strip() for c in chart.curves if not c.has_line]
    return [[("No result: ", palette.bad), ("; ".join(names), palette.dim)]] if names else []


def _x_range(chart: Chart) -> tuple[float, float]:
    low, high = span_of(np.concatenate([curve.x for curve in chart.curves]))
    if not chart.log_x and not chart.x_names and 0 < low <= high / 10:
        return 0, high
    return low, high


def _draw_heading(canvas: Canvas, area: Rect, chart: Chart, panel: str, size: int) -> None:
    palette = canvas.palette
    name: Line = [(f"{panel}: ", palette.text.strong)] if panel else []
    means = f", in means of {size:,}" if size > 1 else ""
    for measure in (chart.y_label, chart.y_label.partition(",")[0]):
        heading = [*name, (f"{measure} by {chart.x_label}{means}", palette.dim)]
        if canvas.measure(heading) <= area.width:
            break
    canvas.write(area.x, area.y, heading, area.right)


def _draw_panel(canvas: Canvas, area: Rect, chart: Chart, panel: str, style: _Style) -> None:
    keys, gutter, chosen = style.keys, style.gutter, style.chosen
    palette, curves = canvas.palette, chart.panels[panel]
    points = 2 * max(area.width - gutter, 10)
    size = episodes_a_point(max(len(curve.x) for curve in curves), points)
    if area.height > 1:
        _draw_heading(canvas, area, chart, panel, size)
        area = area.below(1)
    front, back, labels = [], [], []
    for curve in curves:
        if not curve.has_line:
            continue
        ink, mark = keys[curve.label]
        polyline = Polyline(*averaged(curve.x, curve.y, points), ink, mark, dotted=not curve.rows)
        if chosen is None:
            front.append(polyline)
        elif curve is chosen[0]:
            front.append(replace(polyline, ink=ink.strong, dotted=False))
            ink = ink.strong._replace(reverse=True)
        else:
            dotted = polyline.dotted or not palette.coloured
            back.append(replace(polyline, ink=faint(palette, ink), dotted=dotted))
        labels.append(EndLabel(polyline, marked_name(palette, mark, curve.label), ink))
    # Curves that end over the top are named there, and leave the side to those that end inside.
    leave = any(last_point(label.polyline)[1] > chart.y_range[1] for label in labels)
    has_exits = gutter > 0 and leave and plot_height(area.below(1)) >= len(labels)
    if has_exits:
        area = area.below(1)
    plot = Plot(
        canvas,
        area._replace(width=area.width - gutter),
        Axis(_x_range(chart), log=chart.log_x, names=chart.x_names),
        Axis(chart.y_range, plotted=np.concatenate([[], *(each.y for each in front + back)])),
    )
    plot.draw_together(back, marked=True)
    plot.draw_together(front, marked=True)
    plot.mark_clipped(front + back)
    if has_exits:
        labels = label_exits(plot, labels, area.right)
    if gutter:
        label_ends(plot, labels, area.right)
    if chosen is None:
        return
    elsewhere = canvas.locate  # The panel before this one.
    canvas.locate = lambda x, y: (
        _nearest(plot, chart, curves, x, y) if plot.area.holds(x, y) else elsewhere(x, y)
    )
    curve, point = chosen
    if curve in curves:
        x, y = float(curve.x[point]), float(curve.y[point])
        low, high = plot.y_range
        if np.isnan(y):
            plot.point(x, high, "×", palette.bad.strong)
        else:
            symbol = "▲" if y > high else "▼" if y < low else "●"
            plot.point(x, min(max(y, low), high), symbol, palette.text.strong)


def draw_chart(
    canvas: Canvas, area: Rect, chart: Chart, chosen: tuple[ChartCurve, int] | None = None
) -> None:
    """With a `chosen` curve and point, the other curves are dimmed."""
    palette = canvas.palette
    if (rows := path_rows(chart)) and area.height - rows >= 10:
        area = area._replace(height=area.height - rows)
        below = Rect(area.x, area.bottom, area.width, rows)
        for index, (part, (label, path)) in enumerate(
            zip(below.columns(len(chart.paths)), chart.paths, strict=True)
        ):
            _draw_path(canvas, part, chart.world, label, path, index)
    notes = _missing(palette, chart)
    at_ends = _labels_fit(canvas, area.below(len(notes)), chart)
    keys = _keys(palette, chart, at_ends)
    if not at_ends:
        drawn = {curve.label: keys[curve.label] for curve in chart.curves if curve.has_line}
        notes = _legend(canvas, drawn, area.width, max(area.height // 6, 2)) + notes
    notes = notes[: area.height // 2]
    canvas.lines(area.below(area.height - len(notes)), notes)
    area = area._replace(height=area.height - len(notes))
    style = _Style(keys, _label_width(canvas, chart) if at_ends else 0, chosen)
    for part, panel in zip(area.columns(len(chart.panels), gap=1), chart.panels, strict=True):
        _draw_panel(canvas, part, chart, panel, style)


def why_no_best(rows: list[SweepRow]) -> str:
    """Empty if there is a best, or nothing to choose between."""
    if reason := why_incomparable(rows):
        return f"No best: {reason}."
    if sum(not row.trouble for row in rows) > 1 and best_row(rows) is None:
        return "No best: the means are equal."
    return ""


def verdict(palette: Palette, chart: Chart) -> Line:
    rows = list(dict.fromkeys(chart.rows))
    line: Line = []
    if len({row.settings for row in rows}) > 1:
        if (best := best_row(rows)) is not None:
            varied = [key for key in SWEPT if len({row.settings.plain(key) for row in rows}) > 1]
            line = [
                ("Best mean: ", palette.dim),
                (f"{label_of(best.settings, varied)}: {value(best.mean)}.  ", palette.good),
            ]
        elif reason := why_no_best(rows):
            line = [(f"{reason}  ", palette.dim)]
    if troubled := [row.status for row in rows if row.trouble]:
        kinds = " or ".join(dict.fromkeys(troubled))
        line.append((f"{len(troubled)} {kinds}, and not drawn.", palette.bad))
    return line

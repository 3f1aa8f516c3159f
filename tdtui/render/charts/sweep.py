"""A sweep's chart, with axes and a legend, and the greedy paths that go with it."""

from functools import partial

import numpy as np

from tdtui.base.spans import span_of
from tdtui.lab.charts import Chart, Curve, label_of
from tdtui.lab.results import best_row
from tdtui.lab.sweep import SWEPT
from tdtui.learning.paths import Path
from tdtui.render.canvas import Canvas, Line, Rect
from tdtui.render.charts.plots import Plot, averaged, curve_trace, key_of
from tdtui.render.glyphs import LETTERS
from tdtui.render.numbers import value
from tdtui.render.palette import Palette
from tdtui.worlds.world import World

_PATH_CELLS = 30


def _legend(canvas: Canvas, labels: list[str], width: int, most: int) -> list[Line]:
    rows: list[Line] = [[]]
    for index, label in enumerate(labels):
        entry = [*key_of(canvas.palette, index, label), ("  ", canvas.palette.text)]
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
    canvas.centre(area, area.y, label + ending, palette.curve(index).strong)
    width = max(min(area.width // layout.columns, 3), 1)
    left = area.x + max(area.width - width * layout.columns, 0) // 2
    for state, kind in enumerate(layout.kinds):
        row, column = divmod(state, layout.columns)
        on_path = state in path.states
        ink = (
            palette.curve(index).strong
            if on_path
            else palette.bad
            if kind in ("cliff", "hole")
            else palette.line
        )
        symbol = LETTERS.get(kind, "●" if on_path else "." if palette.ascii else "·")
        canvas.put(left + column * width, area.y + 1 + row, symbol.center(width), ink, area.right)


def _nearest(plot: Plot, chart: Chart, curves: list[Curve], x: int, y: int) -> tuple[int, int]:
    """The curve and the point that a click on a character means."""
    gaps = [plot.distances(curve.x, curve.y, x, y) for curve in curves]
    best = min(range(len(curves)), key=lambda index: gaps[index].min())
    return chart.curves.index(curves[best]), int(gaps[best].argmin())


def draw_chart(
    canvas: Canvas, area: Rect, chart: Chart, chosen: tuple[Curve, int] | None = None
) -> None:
    palette = canvas.palette
    labels = list(dict.fromkeys(curve.label for curve in chart.curves))
    if (rows := path_rows(chart)) and area.height - rows >= 10:
        area = area._replace(height=area.height - rows)
        below = Rect(area.x, area.bottom, area.width, rows)
        for index, (part, (label, path)) in enumerate(
            zip(below.columns(len(chart.paths)), chart.paths, strict=True)
        ):
            _draw_path(canvas, part, chart.world, label, path, index)
    legend = _legend(canvas, labels, area.width, max(area.height // 6, 2))
    canvas.lines(area.below(area.height - len(legend)), legend)
    area = area._replace(height=area.height - len(legend))
    x_range = span_of(np.concatenate([curve.x for curve in chart.curves]))
    if not chart.log_x and not chart.x_names and 0 < x_range[0] <= x_range[1] / 10:
        x_range = 0, x_range[1]
    for part, (name, curves) in zip(
        area.columns(len(chart.panels), gap=1), chart.panels.items(), strict=True
    ):
        heading = [
            (f"{name}: " * bool(name), palette.text.strong),
            (f"{chart.y_label} by {chart.x_label}", palette.dim),
        ]
        canvas.write(part.x, part.y, heading, part.right)
        plot = Plot(canvas, part.below(1), x_range, chart.y_range, chart.log_x, chart.x_names)
        for curve in sorted(curves, key=lambda curve: chosen is not None and curve is chosen[0]):
            index = labels.index(curve.label)
            x, y = averaged(curve.x, curve.y, 2 * plot.area.width)
            plot.draw(curve_trace(palette, index, x, y), marked=True)
        if chosen is not None:
            canvas.on_click(plot.area, "point", partial(_nearest, plot, chart, curves))
        if chosen is not None and chosen[0] in curves:
            curve, point = chosen
            height = float(np.nan_to_num(curve.y[point], nan=plot.y_range[1]))
            plot.point(float(curve.x[point]), height, "●", palette.agent)


def verdict(palette: Palette, chart: Chart) -> Line:
    rows = list(dict.fromkeys(chart.rows))
    troubled = sum(bool(row.trouble) for row in rows)
    line: Line = []
    if len({row.settings for row in rows}) > 1 and (best := best_row(rows)) is not None:
        varied = [key for key in SWEPT if len({row.settings.plain(key) for row in rows}) > 1]
        line = [
            ("Best mean: ", palette.dim),
            (f"{label_of(best.settings, varied)}: {value(best.mean)}.  ", palette.good),
        ]
    kinds = " or ".join(dict.fromkeys(row.status for row in rows if row.trouble))
    return [*line, (f"{troubled} {kinds}, and not drawn." * bool(troubled), palette.bad)]

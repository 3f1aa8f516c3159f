"""The lab's panels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdtui.lab.charts import Chart, ChartCurve
from tdtui.render.charts.sweep import draw_chart, verdict
from tdtui.render.chrome.top_line import draw_top_line
from tdtui.render.drawing.canvas import Canvas, Heading, Line
from tdtui.render.drawing.numbers import tick, value
from tdtui.render.drawing.palette import Palette


@dataclass(frozen=True, eq=False)
class LabScene:
    chart: Chart | None
    runs_done: int
    runs: int
    error: str
    chosen: tuple[ChartCurve, int] | None


def _reading(palette: Palette, chart: Chart, curve: ChartCurve, point: int) -> Line:
    row, x, error = curve.row_at(point), float(curve.x[point]), float(curve.stderr[point])
    place = chart.x_names[point] if chart.x_names else tick(x)
    label = ", ".join(filter(None, (curve.panel, curve.label)))
    line = [
        ("● ", palette.accent),
        (label, palette.text.strong),
        (f", {chart.x_label} {place}: ", palette.dim),
    ]
    if row is not None and row.trouble:
        return [*line, (row.trouble, palette.bad)]
    return [
        *line,
        (value(float(curve.y[point])), palette.accent),
        (f" ± {error:.2g}" if np.isfinite(error) else "", palette.dim),
    ]


def draw_lab_line(canvas: Canvas, scene: LabScene, flags: Sequence[str]) -> None:
    palette = canvas.palette
    ink = palette.dim if scene.runs_done >= scene.runs else palette.good
    status = [(f"{scene.runs_done:,} of {scene.runs:,} runs", ink)]
    draw_top_line(canvas, [("lab", palette.text.strong)], status, flags)


def draw_figure(canvas: Canvas, scene: LabScene) -> None:
    area = canvas.area.inset(1)
    if scene.chart is None:
        canvas.placeholder(area, scene.error or "Running…")
    else:
        canvas.put(area.x, 0, scene.chart.title, canvas.palette.text.strong)
        draw_chart(canvas, area.below(1), scene.chart, scene.chosen)


def draw_reading(canvas: Canvas, scene: LabScene) -> Heading:
    palette, chart = canvas.palette, scene.chart
    if chart is None or scene.chosen is None:
        return Heading([])
    lines = [_reading(palette, chart, *scene.chosen), verdict(palette, chart)]
    canvas.lines(canvas.area.inset(1), lines)
    return Heading([(chart.caption, palette.dim)])

"""The lab's whole screen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdtui.lab.charts import Chart, Curve
from tdtui.render.canvas import Canvas, Line, Rect
from tdtui.render.charts.run import placeholder
from tdtui.render.charts.sweep import draw_chart, verdict
from tdtui.render.chrome import draw_top_line
from tdtui.render.frames import draw_boxes, stack, title
from tdtui.render.numbers import tick, value
from tdtui.render.palette import Palette


@dataclass(frozen=True, eq=False)
class LabScene:
    names: list[str]
    name: str
    chart: Chart | None
    runs_done: int
    runs: int
    error: str
    chosen: tuple[Curve, int] | None


def _reading(palette: Palette, chart: Chart, curve: Curve, point: int) -> Line:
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
        (f" ± {error:.2g}" * bool(np.isfinite(error)), palette.dim),
    ]


def draw_lab(canvas: Canvas, scene: LabScene, flags: Sequence[str]) -> None:
    palette, chart = canvas.palette, scene.chart
    done = scene.runs_done >= scene.runs
    status = [
        (f"{scene.runs_done:,} of {scene.runs:,} runs", palette.dim if done else palette.good)
    ]
    draw_top_line(canvas, [("lab", palette.text.strong, "")], status, flags)
    x = 1
    for name in scene.names:
        end = canvas.put(x, 1, f" {name} ", palette.selected if name == scene.name else palette.dim)
        canvas.on_click(Rect(x, 1, end - x, 1), "figure", name)
        x = end + 1
    area = Rect(0, 2, canvas.width, canvas.height - 3)
    plot, reading = stack(area, [area.height - 5])
    draw_boxes(canvas, [plot, reading])
    if chart is None:
        placeholder(canvas, plot.inset(2, 1), scene.error or "Running…")
        return
    title(canvas, plot, chart.title)
    title(canvas, reading, [(chart.caption, palette.dim)])
    draw_chart(canvas, plot.inset(2, 1), chart, scene.chosen)
    if scene.chosen is not None:
        canvas.lines(
            reading.inset(2, 1), [_reading(palette, chart, *scene.chosen), verdict(palette, chart)]
        )

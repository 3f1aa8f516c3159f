"""What `sweep` and `figure` print."""

from collections.abc import Iterator

import numpy as np

from tdtui.exact.best import return_is_constant
from tdtui.lab.charts import Chart
from tdtui.lab.results import SweepRow, best_row
from tdtui.lab.sweep import Sweep
from tdtui.learning.settings import SETTINGS
from tdtui.render.charts.sweep import draw_chart, path_rows, verdict, why_no_best
from tdtui.render.drawing.canvas import Canvas, Line, Rect, text_block
from tdtui.render.drawing.palette import Palette


def _chart_report(width: int, palette: Palette, chart: Chart) -> Iterator[Canvas]:
    lines = [[(chart.title, palette.text.strong)], [(chart.caption, palette.dim)]]
    yield text_block(width, palette, lines)
    canvas = Canvas(width, 21 + path_rows(chart), palette)
    draw_chart(canvas, Rect(0, 0, width, canvas.height), chart)
    yield canvas


def figure_report(width: int, palette: Palette, chart: Chart) -> Iterator[Canvas]:
    yield from _chart_report(width, palette, chart)
    yield text_block(width, palette, [verdict(palette, chart)])


def _sweep_table(width: int, palette: Palette, sweep: Sweep, rows: list[SweepRow]) -> Canvas:
    keys, best = ["algo", *(key for key in sweep.varied if key != "algo")], best_row(rows)
    ruler = Canvas(width, 0, palette)
    cells = [[SETTINGS[key].symbol for key in keys] + [f"mean {sweep.score_name}", "± stderr"]]
    for row in rows:
        numbers = [
            f"{row.mean:.5g}" if not row.trouble else "–",
            f"{row.stderr:.2g}" if np.isfinite(row.stderr) else "–",
        ]
        cells.append(
            [row.settings.text(key) if row.settings.applies(key) else "" for key in keys] + numbers
        )
    widths = [max(map(ruler.measure, column)) for column in zip(*cells, strict=True)]
    texts = [
        "".join(ruler.padded(cell, room + 2) for cell, room in zip(row, widths, strict=True))
        for row in cells
    ]
    lines: list[Line] = [[], [(texts[0], palette.dim)]]
    for text, row in zip(texts[1:], rows, strict=True):
        if row is best and len(rows) > 1:
            lines.append([(text + "◀ best", palette.accent)])
        else:
            lines.append([(text, palette.text), (row.trouble, palette.bad)])
    if reason := why_no_best(rows):
        lines.append([(reason, palette.dim)])
    if sweep.score_name == "return" and return_is_constant(sweep.world):
        lines.append([("Returns say little here; --count-steps measures the steps.", palette.dim)])
    return text_block(max(width, *map(ruler.measure, lines)), palette, lines)


def sweep_report(
    width: int, palette: Palette, chart: Chart, sweep: Sweep, rows: list[SweepRow]
) -> Iterator[Canvas]:
    yield from _chart_report(width, palette, chart)
    yield _sweep_table(width, palette, sweep, rows)

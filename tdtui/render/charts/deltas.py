"""The latest TD errors, as bars that move left from the present one."""

import math

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.render.charts.plots import EIGHTHS, hanging_bar
from tdtui.render.drawing.canvas import Canvas, Heading, Line, Rect, Span
from tdtui.render.drawing.numbers import NEGLIGIBLE, signed, tick
from tdtui.render.drawing.palette import Palette
from tdtui.render.drawing.scales import round_up, without_outliers
from tdtui.timeline.run import RunView

_MARGIN = 6
"""The least columns for the scale, so that the bars keep their place as it changes."""


def _cell(palette: Palette, eighths: int, rising: bool, clipped: bool) -> Span:
    """One row of a bar, which fills so many eighths of it."""
    ink = palette.rise if rising else palette.fall
    if clipped:
        return "▲" if rising else "▼", ink
    if rising or eighths == 8:
        return EIGHTHS[eighths], ink
    return hanging_bar(palette, eighths / 8, ink)


def _rows_and_unit(deltas: Floats, height: int) -> tuple[int, int, float]:
    """The rows above zero and below it, and what a row is worth: the same on both sides."""
    limit = without_outliers(np.abs(deltas[np.abs(deltas) > NEGLIGIBLE]))[1] or 1
    up, down = (float(np.fmin(side[side > 0], limit).max(initial=0)) for side in (deltas, -deltas))
    if height == 1:
        return 1, 1, round_up(limit)
    above = height // 2 if down > up else (height + 1) // 2
    below = height - above
    reach = max(up / above, down / below)
    return above, below, round_up(reach) if reach > NEGLIGIBLE else 1


def _scale_labels(deltas: Floats, height: int, above: int, high: float, low: float) -> list[str]:
    if height == 1:
        return ["±" + tick(high)]
    labels = [""] * height
    labels[above - 1] = "0"
    labels[0] = ("≥+" if (deltas > high).any() else "+") + tick(high)
    labels[-1] = ("≤" if (deltas < low).any() else "") + tick(low)
    return labels


def signed_bars(canvas: Canvas, area: Rect, deltas: Floats) -> None:
    """A column for each, the last at the right by a ◀. ▲ and ▼ mark those beyond the scale."""
    palette, right = canvas.palette, area.right - 1
    deltas = deltas[-max(area.width - _MARGIN - 1, 1) :]
    above, below, unit = _rows_and_unit(deltas, area.height)
    labels = _scale_labels(deltas, area.height, above, above * unit, -below * unit)
    left = area.x + max(_MARGIN, *(canvas.measure(label) + 1 for label in labels))
    for y, label in enumerate(labels, area.y):
        canvas.put(left - 1 - canvas.measure(label), y, label, palette.dim, right)
    # In a single row, bars rise from its foot or hang from its top.
    first_up = area.y + above - 1
    first_down = min(first_up + 1, area.bottom - 1)
    canvas.fill(Rect(left, first_up, right - left, 1), palette.line, "▁")

    shown = deltas[-max(right - left, 1) :].tolist()
    for x, delta in enumerate(shown, right - len(shown)):
        tip = first_up
        if math.isnan(delta):
            canvas.put(x, tip, "?", palette.bad)
        elif abs(delta) > NEGLIGIBLE:
            rising = delta > 0
            rows = above if rising else below
            eighths = max(round(8 * min(abs(delta) / unit, rows)), 1)
            for row in range(math.ceil(eighths / 8)):
                tip = first_up - row if rising else first_down + row
                clipped = row == rows - 1 and abs(delta) > rows * unit
                canvas.put(x, tip, *_cell(palette, min(eighths - 8 * row, 8), rising, clipped))
    canvas.put(right, tip, "◀", palette.delta.strong)


def draw_deltas(
    canvas: Canvas, area: Rect, view: RunView, name: str = "", index: int = 0
) -> Heading:
    """In a comparison, `name` and `index` say whose errors these are."""
    palette, area, deltas = canvas.palette, area.inset(1), view.deltas
    waits = view.settings.algorithm.waits
    heading: Line = [("Error G − estimate" if waits else "TD error δ", palette.delta.strong)]
    short: Line = [("Error" if waits else "δ", palette.delta.strong)]
    if view.settings.planned:
        heading = [("δ, real and planned", palette.delta.strong)]
    if view.settings.algorithm.sweeps:
        heading = short = [("Change", palette.delta.strong)]
    if name:
        heading = [(f"{name} ", palette.curve(index).strong), *short]
    if not len(deltas):
        canvas.placeholder(area, "A bar for each update")
        return Heading(heading)
    latest = [("last ", palette.dim), (signed(float(deltas[-1])), palette.delta.strong)]
    if canvas.measure(heading + latest) > area.width - 2:
        latest = latest[1:]
    if canvas.measure(heading + latest) > area.width - 2 and not name:
        heading = short
    signed_bars(canvas, area, deltas)
    return Heading(heading, latest)

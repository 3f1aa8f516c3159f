"""A state's values over the run, against the truth."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.spans import span_of
from tdtui.render.charts.inks import faint
from tdtui.render.charts.plots import Axis, Plot, Polyline, mark_of
from tdtui.render.drawing.canvas import Canvas, Line, Rect
from tdtui.render.drawing.numbers import fitted
from tdtui.render.drawing.palette import Ink
from tdtui.render.drawing.scales import round_up

_LOG_FROM = 10_000
"""Steps. In a longer run, the early updates, where most happens, would be squashed into one column."""


class EntryCurve(NamedTuple):
    """One entry's value over time."""

    name: str
    initial: float
    samples: Floats
    """Rows of a step and the value after it."""
    true: float


def _stairs(curve: EntryCurve, first: int, last: int) -> tuple[Floats, Floats]:
    """A value stays as it is between its updates."""
    steps = np.r_[first, curve.samples[:, 0], last]
    return steps.repeat(2)[1:-1], np.r_[curve.initial, curve.samples[:, 1]].repeat(2)


def _key(canvas: Canvas, main: EntryCurve, ink: Ink, width: int, extras: list[str]) -> Line:
    """As much as fits."""
    palette = canvas.palette
    key: Line = [(main.name, ink)]
    if np.isfinite(main.true):
        dots, true = "... " if palette.ascii else "··· ", f"true {fitted(main.true, 6)}"
        # The name is left out before the number, since the chosen row gives the action too.
        named = canvas.measure(f"{main.name} {dots}{true}") <= width
        key = [*key, (f" {dots}", palette.text)] if named else [(dots, palette.text)]
        extras = [true, *extras]
    for extra in extras:
        if canvas.measure(key) + len(extra) > width:
            break
        key.append((extra, palette.dim))
    return key


def _values(curve: EntryCurve) -> Floats:
    return np.append(curve.samples[:, 1], curve.initial)


def draw_entry_curves(
    canvas: Canvas, area: Rect, curves: list[EntryCurve], steps: int, learner: int = 0
) -> Plot:
    """The first stands out, with its truth. Others are faint, and left out if they would flatten it."""
    palette, (main, *others) = canvas.palette, curves
    ink, log = palette.curve(learner), steps > _LOG_FROM
    low, high = span_of(np.append(_values(main), main.true))
    reach = (high - low) / 2
    if palette.ascii or not palette.coloured:
        others = []  # They could not be told from the first.
    others = [
        each
        for each in others
        if low - reach <= _values(each).min() and _values(each).max() <= high + reach
    ]
    extras = [", by step", *([", rivals faint"] if others else [])]
    canvas.write(area.x, area.y, _key(canvas, main, ink, area.width, extras), area.right)
    first, last = 1 if log else 0, round_up(max(steps, 10))
    span = span_of(np.concatenate([[low, high], *map(_values, others)]))
    plot = Plot(canvas, area.below(1), Axis((first, last), log=log), Axis(span))
    plot.draw_together(
        [Polyline(*_stairs(each, first, steps), faint(palette, ink)) for each in others]
    )
    if np.isfinite(main.true):
        ends = np.array([first, last], float)
        plot.draw(Polyline(ends, np.full(2, main.true), palette.text, ".", dotted=True))
    plot.draw(Polyline(*_stairs(main, first, steps), ink, mark_of(learner)))
    return plot

"""A state's values over the run, against the truth."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.spans import span_of
from tdtui.render.canvas import Canvas, Line, Rect
from tdtui.render.charts.inks import faint
from tdtui.render.charts.plots import Plot, Trace, mark_of
from tdtui.render.numbers import fitted
from tdtui.render.scales import round_up

_LOG_FROM = 10_000
"""Steps. In a longer run, the early updates, where most happens, would be squashed into one column."""


class Course(NamedTuple):
    """One entry's value over time."""

    name: str
    initial: float
    samples: Floats
    """Rows of a step and the value after it."""
    true: float


def _stairs(course: Course, first: int, last: int) -> tuple[Floats, Floats]:
    """A value stays as it is between its updates."""
    steps = np.r_[first, course.samples[:, 0], last]
    return steps.repeat(2)[1:-1], np.r_[course.initial, course.samples[:, 1]].repeat(2)


def draw_courses(
    canvas: Canvas, area: Rect, courses: list[Course], steps: int, learner: int = 0
) -> Plot:
    """The first stands out, and has the axis and the truth. The others are drawn faintly behind it."""
    palette, (main, *others) = canvas.palette, courses
    ink, log = palette.curve(learner), steps > _LOG_FROM
    key: Line = [(main.name, ink)]
    if np.isfinite(main.true):
        key += [("  ···", palette.text), (f" true {fitted(main.true, 6)}", palette.dim)]
    for extra in ("  by step", ", log scale" if log else ""):
        if canvas.measure(key) + len(extra) <= area.width:
            key.append((extra, palette.dim))
    canvas.write(area.x, area.y, key, area.right)
    first, last = 1 if log else 0, round_up(max(steps, 10))
    span = span_of(np.r_[main.initial, main.samples[:, 1], main.true])
    plot = Plot(canvas, area.below(1), (first, last), span, log_x=log)
    if palette.coloured and not palette.ascii:
        plot.draw_together(
            [Trace(*_stairs(each, first, steps), faint(palette, ink)) for each in others]
        )
    if np.isfinite(main.true):
        ends = np.array([first, last], float)
        plot.draw(Trace(ends, np.full(2, main.true), palette.text, ".", dotted=True))
    plot.draw(Trace(*_stairs(main, first, steps), ink, mark_of(learner)))
    return plot

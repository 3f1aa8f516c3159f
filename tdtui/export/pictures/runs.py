"""A run in a picture: its values above its learning curve."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tdtui.base.checks import printable
from tdtui.exact.best import best_possible
from tdtui.export.pictures.charts import COLOURS, CURVE_POINTS, PlottedLine, label_ends, limit
from tdtui.export.pictures.paper import GREY, LARGEST, add_caption, picture_file
from tdtui.export.pictures.worlds import draw_world, size_of
from tdtui.learning.settings import summary
from tdtui.render.charts.lineup import ERROR, line_up, measure_of
from tdtui.render.printed.reports import described, extent_of, name_of
from tdtui.render.world import Picture
from tdtui.timeline.run import RunView

_CURVE_INCHES = 2.4


def _draw_curve(axes: Any, view: RunView) -> None:
    measure, unit = measure_of(view), view.settings.unit(view.world)
    axes.set(xlabel="block of 100 steps" if unit == "block" else unit, ylabel=measure.name)
    if not view.episodes:
        axes.set(xticks=[], yticks=[])
        axes.text(
            0.5, 0.5, f"No {unit} has ended yet", color=GREY, ha="center", transform=axes.transAxes
        )
        return
    best = None if measure == ERROR else best_possible(view.world, view.settings.max_steps)
    lineup = line_up([view], CURVE_POINTS, best=best)
    if lineup.size > 1:
        axes.set_ylabel(f"{measure.name}, in means of {lineup.size:,}")
    line = PlottedLine("", lineup.x, np.clip(lineup.curves[0], -LARGEST, LARGEST), COLOURS[0])
    axes.plot(line.x, line.y, color=line.colour, linewidth=1.3)
    limit(axes, lineup.span, [line])
    if lineup.best is not None:
        level = np.array([lineup.best.value])
        axes.axhline(level[0], color=GREY, linestyle=":", linewidth=1)
        label_ends(axes, [PlottedLine(lineup.best_label, line.x[-1:], level, GREY)])


def run_picture(view: RunView, picture: Picture, kind: str) -> bytes:
    width, height = size_of(picture)

    def draw(figure: Figure) -> None:
        rows = figure.add_gridspec(2, height_ratios=[height, _CURVE_INCHES])
        above, below = figure.add_subfigure(rows[0]), figure.add_subfigure(rows[1])
        name = name_of(view)
        figure.suptitle(printable(f"{name}, diverged" if view.diverged else name))
        draw_world(figure, above.add_subplot(), picture)
        _draw_curve(below.add_subplot(), view)
        add_caption(figure, f"{extent_of(view)}  {summary(view.settings)}")

    size = max(width, 6), height + _CURVE_INCHES + 0.6
    return picture_file(size, draw, kind, described(view))

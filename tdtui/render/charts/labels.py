"""Names at the ends of curves, so that the eye need not go to a legend and back."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from tdtui.render.charts.plots import Plot, Polyline
from tdtui.render.drawing.palette import Ink, Palette


class EndLabel(NamedTuple):
    polyline: Polyline
    text: str
    ink: Ink


def marked_name(palette: Palette, mark: str, name: str) -> str:
    """Where lines are told apart by their marks, the name carries the mark too."""
    return f"{mark} {name}" if palette.ascii or not palette.coloured else name


def kept_apart(wanted: Sequence[float], gap: float, first: float, last: float) -> list[float]:
    """Places in the order of `wanted`, which rises, `gap` apart and as near as they can be."""
    groups: list[list[float]] = []
    for index, place in enumerate(wanted):
        # Less the gaps before them, neighbours that crowd each other want one place: their mean.
        groups.append([place - index * gap])
        while len(groups) > 1 and _mean(groups[-2]) > _mean(groups[-1]):
            crowded = groups.pop()
            groups[-1] += crowded
    latest = last - (len(wanted) - 1) * gap
    starts = [min(max(_mean(group), first), latest) for group in groups for _ in group]
    return [start + index * gap for index, start in enumerate(starts)]


def _mean(numbers: list[float]) -> float:
    return sum(numbers) / len(numbers)


def last_point(polyline: Polyline) -> tuple[float, float]:
    """Its y is NaN only if the polyline has no point at all."""
    drawn = np.flatnonzero(~np.isnan(polyline.y))
    last = drawn[-1] if len(drawn) else -1
    return float(polyline.x[last]), float(polyline.y[last])


def label_exits(plot: Plot, labels: Sequence[EndLabel], right: int) -> list[EndLabel]:
    """Name the curves that leave through the top, where there is room over the plot. Gives the rest."""
    canvas, area = plot.canvas, plot.area
    _, over = plot.beyond(np.array([last_point(label.polyline)[1] for label in labels]))
    leaving = [label for label, is_over in zip(labels, over, strict=True) if is_over]
    if not leaving:
        return list(labels)
    exits = [(plot.crossings(label.polyline, over=True)[-1], label) for label in leaving]
    exits.sort(key=lambda each: (each[0], -last_point(each[1].polyline)[1]))
    # Each starts right over its own exit: pushed aside, it would stand over another's.
    named, free = [], area.x
    for (x, label), following in zip_longest(exits, exits[1:]):
        end = x + canvas.measure(label.text)
        if free <= x and end <= min(right, following[0] if following else right):
            canvas.put(x, area.y - 1, label.text, label.ink)
            named.append(label)
            free = end + 1
    return [label for label in labels if all(label is not each for each in named)]


def label_ends(plot: Plot, labels: Sequence[EndLabel], right: int) -> None:
    """Each on a row of its own. They may use the columns between the plot and `right`."""
    canvas, area = plot.canvas, plot.area
    ends = [(*last_point(label.polyline), label) for label in labels]
    ends = [end for end in ends if not math.isnan(end[1])]
    ends = sorted(ends[: area.height], key=lambda end: -end[1])
    columns, rows = plot.cells(*np.array([end[:2] for end in ends]).reshape(-1, 2).T)
    places = kept_apart(rows, 1, area.y, area.bottom - 1)
    for (_, _, label), column, place in zip(ends, columns, places, strict=True):
        x, y = column + 2, int(place + 0.5)
        # A curve that stops short is named where it stops, unless that would cover another.
        if not canvas.is_blank(x - 1, y, min(canvas.measure(label.text) + 2, area.right - x + 1)):
            x = area.right + 1
        canvas.put(x, y, label.text, label.ink, right)

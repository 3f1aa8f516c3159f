"""The learning curve of a run, or of two that are compared."""

from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np

from tdtui.base.names import count
from tdtui.exact.best import Best
from tdtui.render.charts.labels import EndLabel, label_ends, marked_name
from tdtui.render.charts.lineup import ERROR, Lineup, line_up, measure_of
from tdtui.render.charts.plots import Axis, Plot, Polyline, curve_polyline, plot_height
from tdtui.render.drawing.canvas import Canvas, Heading, Line, Rect
from tdtui.render.drawing.numbers import fitted
from tdtui.render.drawing.palette import Palette
from tdtui.render.drawing.scales import round_up
from tdtui.render.world.views import NO_FINITE_VALUE
from tdtui.timeline.run import RunView


def _headlines(palette: Palette, lineup: Lineup, names: Sequence[str], unit: str) -> list[Line]:
    """The means over the window, from the fullest wording to the shortest."""
    window = lineup.window
    if len(window) < 2 and unit != "sweep":
        return []
    bare: Line = []
    named: Line = []
    for index, mean in enumerate(lineup.means):
        number = "–" if np.isnan(mean) else fitted(mean, 5)
        bare.append((f" {number}", palette.curve(index).strong))
        if names:
            named += [(f"  {names[index]}", palette.curve(index)), bare[-1]]
    span = f"{window[0]:,}–{window[-1]:,}"
    wordings = [
        (f"mean of {unit}s {span}:", named or bare),
        (f"mean of {unit}s {span}:", bare),
        (f"mean of {span}:", bare),
        (f"mean {span}:", bare),
        (f"{span}:", bare),
        (f"last {len(window):,}:", bare),
    ]
    if len(window) == 1:
        wordings = [(f"after {unit} {window[0]:,}:", named or bare), ("last:", bare)]
    return [[(words, palette.dim), *numbers] for words, numbers in wordings]


def _heading(
    canvas: Canvas, width: int, lineup: Lineup, names: Sequence[str], unit: str
) -> Heading:
    palette, size = canvas.palette, lineup.size
    name = (lineup.measure.name, palette.text.strong)
    each = "100 steps" if unit == "block" else unit
    details = [f" by {each}"]
    if size > 1:
        details = [f" by {each}, in means of {size:,}", f", means of {size:,}"]
    full: list[Line] = [[name, (detail, palette.dim)] for detail in details]
    short: list[Line] = [[name]]
    if lineup.measure == ERROR:
        short.append([("Error", palette.text.strong)])
    asides = _headlines(palette, lineup, names, unit)
    # The first that fits. The headline is the last thing to go.
    choices = [*product(asides[:3], full), *product(asides, short), *product([[]], full + short)]
    for aside, heading in choices:
        if canvas.measure(heading + aside) + 2 <= width:
            break
    return Heading(heading, aside)


def short_names(canvas: Canvas, names: Sequence[str], room: int) -> list[str]:
    """Names that are too long lose what they have in common, and then all but their first part."""
    parts = [name.split(", ") for name in names]
    own = [[part for part in each if not all(part in other for other in parts)] for each in parts]
    if max(map(canvas.measure, names), default=0) <= room or not all(own):
        return list(names)
    return [each[0] for each in own]


def _end_labels(
    canvas: Canvas, area: Rect, polylines: list[Polyline], names: Sequence[str], room: int
) -> list[EndLabel]:
    if len(names) > plot_height(area):
        return []
    return [
        EndLabel(polyline, marked_name(canvas.palette, polyline.mark, name), polyline.ink)
        for polyline, name in zip(polylines, short_names(canvas, names, room), strict=False)
    ]


def _draw_lead(
    canvas: Canvas, area: Rect, views: Sequence[RunView], names: Sequence[str], unit: str
) -> None:
    """Say what the lining up has left out, in the lowest free place at the right."""
    ended = [view.episodes for view in views]
    lead = max(ended) - min(ended)
    if not lead:
        return
    if min(ended):
        index = ended.index(max(ended))
        wordings = [f"{names[index]} is {count(lead, unit)} further on", f"{lead:,} ahead"]
    else:
        index = ended.index(0)
        wordings = [f"{names[index]} has ended no {unit}", "none ended"]
    for text, y in product(wordings, reversed(range(area.y, area.bottom))):
        width = canvas.measure(text)
        x = area.right - width
        if 2 * width <= area.width and canvas.is_blank(x - 1, y, width + 1):
            canvas.put(x, y, text, canvas.palette.curve(index))
            return


def _episode_at(plot: Plot, episodes: int, x: int, y: int) -> int | None:
    return min(max(round(plot.x_at(x)), 1), episodes) if plot.area.holds(x, y) else None


def _draw_plot(canvas: Canvas, area: Rect, lineup: Lineup, names: Sequence[str]) -> None:
    palette, room = canvas.palette, area.width // 3
    polylines = [curve_polyline(palette, i, lineup.x, y) for i, y in enumerate(lineup.curves)]
    labels, level = _end_labels(canvas, area, polylines, names, room), None
    # A line with no name would be a riddle, so the best is drawn only where its label fits.
    fits = canvas.measure(lineup.best_label) < area.width // 2 and len(labels) < plot_height(area)
    if lineup.best is not None and fits:
        ends = np.array([0, lineup.x[-1]])
        level = Polyline(ends, np.full(2, lineup.best.value), palette.dim, "-", dotted=True)
        labels.append(EndLabel(level, lineup.best_label, palette.dim))
    widest = max((canvas.measure(label.text) for label in labels), default=0)
    plot = Plot(
        canvas,
        area._replace(width=area.width - min(widest + 1, area.width // 2)),
        Axis((0, round_up(max(lineup.episodes, 5), (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)))),
        Axis(lineup.span, plotted=np.concatenate(lineup.curves)),
    )
    if level is not None:
        plot.draw(level)
    plot.draw_together(polylines, marked=len(polylines) > 1)
    plot.mark_clipped(polylines)
    label_ends(plot, labels, area.right)
    canvas.locate = partial(_episode_at, plot, lineup.episodes)


def draw_curves(
    canvas: Canvas,
    area: Rect,
    views: Sequence[RunView],
    start: float = np.nan,
    names: Sequence[str] = (),
    best: Best | None = None,
) -> Heading:
    """`start` is the RMS error before any learning, and `best` comes from `best_possible`."""
    area, first = area.inset(1), views[0]
    units = {view.settings.unit(view.world) for view in views}
    unit = units.pop() if len(units) == 1 else "episode"
    if not any(view.episodes for view in views):
        each = "100 steps" if unit == "block" else unit
        canvas.placeholder(area, f"A point for each {each}")
        return Heading([(f"{measure_of(first).name} by {each}", canvas.palette.text.strong)])
    if len(views) > 1 and not names:
        names = [view.settings.algorithm.title for view in views]
    # Returns are noisy, and two jagged lines are hard to tell apart.
    tangled = len(views) > 1 and first.settings.algorithm.control
    lineup = line_up(views, area.width // 2 if tangled else area.width, start, best)
    if np.isfinite(lineup.curves).any():
        _draw_plot(canvas, area, lineup, names)
        _draw_lead(canvas, area, views, names, unit)
    elif lineup.measure == ERROR and not any(view.diverged for view in views):
        canvas.placeholder(area, f"The truth has {NO_FINITE_VALUE}")
    else:
        canvas.placeholder(area, "Diverged")
    return _heading(canvas, area.width, lineup, names, unit)

"""The convergence view of dynamic programming: each sweep shrinks the error by γ, or more."""

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.exact.reference import Reference
from tdtui.learning.loop import EARNED
from tdtui.render.charts.plots import Axis, Plot, Polyline, curve_polyline, episodes_a_point
from tdtui.render.drawing.canvas import Canvas, Line, Rect
from tdtui.render.drawing.numbers import exact, value
from tdtui.render.drawing.palette import Palette
from tdtui.render.drawing.scales import round_up
from tdtui.render.scene import Scene
from tdtui.theory.contraction import WorstErrors
from tdtui.timeline.run import RunView

PLOT_ROWS = 4
"""The fewest that hold a heading, two rows of a plot and its axis."""
UNDISCOUNTED = "; at γ 1 no shrinking is guaranteed"
_DECADES = 1e-8
"""A plot goes down to this share of its top. Below that there is little but rounding."""


def _error_lines(palette: Palette, view: RunView, errors: WorstErrors) -> list[Line]:
    """The worst error and its bound, from the fullest wording to the shortest."""
    dim, text, algorithm = palette.dim, palette.text, view.settings.algorithm
    name = f"‖V − {'v*' if algorithm.finds_policy else 'v_π'}‖∞ ", dim
    line, first = [name, (value(errors.worst[-1]), text.strong)], value(errors.worst[0])
    if errors.worst[-1] <= errors.rounding:
        return [[name, ("0", text.strong), (", to rounding", dim)]]
    if errors.bound is not None:
        factors = f"{exact(view.settings.gamma)}^{view.episodes}·{first}"
        line += [(" ≤ ", dim), (f"{factors} = {value(errors.bound[-1])}", text)]
        return [[*line, (", as a sweep multiplies it by γ at most", dim)], line]
    if algorithm.improves:
        return [
            [*line, ("; sweeps head for the present policy's values, and not for v*", dim)],
            line,
        ]
    line += [(", from ", dim), (first, text)]
    if algorithm.sweeps and view.settings.gamma == 1:
        return [[*line, (UNDISCOUNTED, dim)], line]
    return [line]


def _change_lines(palette: Palette, view: RunView, rounding: float) -> list[Line]:
    dim, text, changes = palette.dim, palette.text, view.latest[-2:, EARNED].tolist()
    if not changes:
        return [[("Δ is the largest change in a sweep. e ends the first.", dim)]]
    line = [(f"Sweep {view.episodes:,}: largest change Δ ", dim), (value(changes[-1]), text.strong)]
    if len(changes) < 2 or min(changes) <= rounding:
        return [line]
    line += [(" = ", dim), (f"{changes[1] / changes[0]:.4g}·{value(changes[0])}", text)]
    return [[*line, (", that of the sweep before", dim)], line]


def _log_plot(canvas: Canvas, area: Rect, last: float, values: Floats) -> Plot:
    top = float(values.max(initial=0)) or 1.0
    low = min(max(float(values[values > 0].min(initial=top)), top * _DECADES), top / 10)
    x = Axis((0, round_up(max(last, 5))))
    return Plot(canvas, area, x, Axis((low, top), log=True, plotted=values))


def _drawable(plot: Plot, values: Floats) -> Floats:
    """A value of 0 has no place on this axis, so its line leaves through the foot."""
    return np.maximum(values, plot.y_range[0] / 100)


def _draw_errors(canvas: Canvas, area: Rect, scene: Scene, errors: list[WorstErrors]) -> None:
    """Beside a learner that samples, it goes by step, since an episode is no sweep."""
    palette, by_step = canvas.palette, not all(s.algorithm.sweeps for s in scene.setup.learners)
    xs = [each.steps / (1 if by_step else scene.world.active.sum()) for each in errors]
    heading = f"Worst error by {'step' if by_step else 'sweep'}"
    canvas.centre(area, area.y, heading, palette.text.strong)
    worst = np.concatenate([each.worst for each in errors])
    plot = _log_plot(canvas, area.below(1), xs[0][-1], worst)
    for index, (x, each) in enumerate(zip(xs, errors, strict=True)):
        if each.bound is not None:
            plot.draw(Polyline(x, _drawable(plot, each.bound), palette.text, ".", dotted=True))
        plot.draw(curve_polyline(palette, index, x, _drawable(plot, each.worst)))


def _draw_changes(canvas: Canvas, area: Rect, scene: Scene) -> None:
    palette = canvas.palette
    curves = {
        index: view.curve.means(episodes_a_point(view.episodes, 4 * area.width))[:, :2].T
        for index, view in enumerate(scene.views)
        if view.settings.algorithm.sweeps and view.episodes
    }
    canvas.centre(area, area.y, "Largest change Δ by sweep", palette.text.strong)
    if curves:
        last = max(scene.views[index].episodes for index in curves)
        every = np.concatenate([changes for _, changes in curves.values()])
        plot = _log_plot(canvas, area.below(1), last, every)
        for index, (x, changes) in curves.items():
            plot.draw(curve_polyline(palette, index, x, _drawable(plot, changes)))


def draw_contraction(canvas: Canvas, area: Rect, scene: Scene, truths: list[Reference]) -> Line:
    """Gives the key to its plots."""
    palette = canvas.palette
    errors, lines = [], []
    for index, (view, truth) in enumerate(zip(scene.views, truths, strict=True)):
        errors.append(
            WorstErrors.of(view, truth.v, changed=any(at <= view.step for at in scene.changes))
        )
        wordings = [_error_lines(palette, view, errors[-1])]
        if view.settings.algorithm.sweeps:
            wordings.append(_change_lines(palette, view, errors[-1].rounding))
        whose = [(f"{scene.names[index]}  ", palette.curve(index))] if scene.compared else []
        lines += [
            canvas.first_that_fits(area.width, [whose + line for line in each]) for each in wordings
        ]
    rest = area.below(canvas.lines(area, lines))
    if rest.height < PLOT_ROWS:
        return []
    left, right = rest.columns(2, gap=1)
    _draw_errors(canvas, left, scene, errors)
    _draw_changes(canvas, right, scene)
    bounded = any(each.bound is not None for each in errors)
    return [("···", palette.text), (" the bound", palette.dim)] if bounded else []

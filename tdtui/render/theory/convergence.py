"""The convergence view: TD(0) as stochastic approximation."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.background import Background
from tdtui.base.spans import span_of
from tdtui.exact.reference import Reference
from tdtui.learning.reference import error_of
from tdtui.render.charts.plots import Axis, Plot, Polyline, curve_polyline
from tdtui.render.drawing.canvas import Canvas, Heading, Line, Rect
from tdtui.render.drawing.names import state_name
from tdtui.render.drawing.numbers import NEGLIGIBLE, exact, fitted, signed, tick, value
from tdtui.render.drawing.palette import Palette
from tdtui.render.drawing.scales import round_up
from tdtui.render.lower_panels import Parts
from tdtui.render.scene import Scene, inspected_state
from tdtui.render.theory.contraction import PLOT_ROWS, UNDISCOUNTED, draw_contraction
from tdtui.render.world.views import NO_FINITE_VALUE
from tdtui.theory.convergence import Contraction, Split, fate, ode_path, prospect, unsuited
from tdtui.timeline.run import RunView
from tdtui.timeline.timeline import Timeline

Odes = list[Floats | None]
"""For each learner, rows of a step and the ODE's values then; None until they are ready."""


def _alike(*numbers: float, plus: bool = False) -> list[str]:
    """With the same decimals, so that a sum or a product of them can be checked."""
    size = max(map(abs, numbers))
    if not 1e-6 <= size < 1e9:
        return [signed(x) if plus else value(x) for x in numbers]
    decimals = max(min(3, 4 - math.floor(math.log10(size))), 1 - math.floor(math.log10(size)), 0)
    shown = [round(x, decimals) + 0.0 for x in numbers]
    return [f"{x:{'+' if plus and x else ''}.{decimals}f}".replace("-", "−") for x in shown]


def _split_lines(palette: Palette, view: RunView) -> list[Line]:
    """δ as its expected part and its noise, from the fullest wording to the shortest."""
    record, dim = view.record, palette.dim
    if record is None or not len(record.updates):
        return [[("δ", palette.delta), (" = expected (T_πV − V)(S) + noise", dim)]]
    split = Split.of(record)
    delta, expected, noise = _alike(split.delta, split.expected, split.noise, plus=True)
    start = (f"δ {delta}", palette.delta)
    parts = [(expected, palette.text), (" + noise ", dim), (noise, palette.text)]
    mean = fitted(view.noise / view.step, 6, plus=True), palette.text
    in_full = [start, (" = expected (T_πV − V)(", dim), ("S", palette.state), (") ", dim), *parts]
    in_short = [start, (" = expected ", dim), *parts]
    return [
        [*in_full, (", mean noise ", dim), mean],
        [*in_full, (", mean ", dim), mean],
        [*in_short, (", mean ", dim), mean],
        in_short,
    ]


def _schedule_lines(palette: Palette, view: RunView, state: int, index: int) -> list[Line]:
    """Robbins and Monro ask for Σα to grow without end, and for Σα² not to."""
    alpha, (total, squares) = view.settings.alpha, view.alpha_sums[:, state]
    ahead, dim = prospect(view.world, view.settings, state), palette.dim
    sum_grows = alpha.sum_diverges and ahead.revisited
    of_sum = ("→ ∞", palette.good) if sum_grows else ("bounded (fails)", palette.bad)
    if alpha.squares_converge or not ahead.revisited:
        of_squares = "bounded", palette.good
    elif not ahead.noisy and not ahead.blind:
        of_squares = "→ ∞ (no noise)", palette.text
    else:
        of_squares = "→ ∞ (fails)", palette.bad
    place = [(f"α {alpha} ", palette.curve(index)), (f"at {state_name(view.world, state)}: ", dim)]
    verdict = fate(alpha, ahead, int(view.visits[state].sum())), palette.text.strong
    summed = [("Σα ", dim), (f"{tick(total)} so far, ", palette.text), of_sum]
    squared = [("; Σα² ", dim), (f"{tick(float(f'{squares:.3g}'))}, ", palette.text), of_squares]
    both = [("Σα ", dim), of_sum, ("; Σα² ", dim), of_squares]
    deciding = [("Σα² ", dim), of_squares] if sum_grows else [("Σα ", dim), of_sum]
    wordings = [summed + squared, both, deciding]
    return [*([*place, *each, (": ", dim), verdict] for each in wordings), [*place, verdict]]


def _contraction_lines(palette: Palette, norms: Contraction, gamma: float) -> list[Line]:
    dim, text = palette.dim, palette.text
    after, before, bound = _alike(norms.after, norms.before, gamma * norms.before)
    in_norms = [("‖T_πV − v_π‖∞ ", dim), (after, text)]
    in_words = [("T_π: worst error ", dim), (f"{before} → {after}", text)]
    if gamma == 1:
        return [
            [*in_norms, (" ≤ ‖V − v_π‖∞ ", dim), (before, text), (UNDISCOUNTED, dim)],
            [*in_words, (UNDISCOUNTED, dim)],
            [*in_words, ("; no guarantee at γ 1", dim)],
            in_words,
        ]
    product = f"{exact(gamma)}·{before} = {bound}", text
    return [[*in_norms, (" ≤ γ·‖V − v_π‖∞ = ", dim), product], [*in_words, (" ≤ ", dim), product]]


def _sampled(view: RunView) -> Floats:
    """Rows of a step and the values then, up to now."""
    return np.vstack((np.delete(view.history, 1, axis=1), np.r_[view.step, view.values]))


def _phase_states(scene: Scene) -> tuple[int, int]:
    world, held = scene.world, scene.display.held
    across = inspected_state(world, scene.display)
    if held is not None and held != across and world.active[held]:
        return across, held
    others = world.scored[world.scored != across]
    return across, int(others[np.abs(others - across - 1).argmin()]) if len(others) else across


def _draw_noise(
    canvas: Canvas, area: Rect, views: list[RunView], steps: tuple[float, float]
) -> None:
    means = [
        (view.history_steps[1:], view.history_noise[1:] / view.history_steps[1:]) for view in views
    ]
    largest = span_of(np.abs(np.concatenate([mean for _, mean in means])))[1]
    # Rounding must not be magnified until it looks like noise.
    reach = round_up(largest) if largest > NEGLIGIBLE else 1
    plot = Plot(canvas, area, Axis(steps, log=True), Axis((-reach, reach)))
    plot.draw(Polyline(np.array(steps, float), np.zeros(2), canvas.palette.line, "-", dotted=True))
    for index, (x, mean) in enumerate(means):
        plot.draw(curve_polyline(canvas.palette, index, x, mean))


class _Trajectory(NamedTuple):
    learner: int
    sampled: bool
    rows: Floats
    """Each is a step, and the values then."""

    def polyline(self, palette: Palette, x: Floats, y: Floats) -> Polyline:
        if self.sampled:
            return curve_polyline(palette, self.learner, x, y)
        return Polyline(x, y, palette.text, ".", dotted=True)


def _paths(scene: Scene, odes: Odes) -> list[_Trajectory]:
    """The ODE's come first, so that the sampled ones are drawn over them."""
    paths = []
    for index, (view, rows) in enumerate(zip(scene.views, odes, strict=False)):
        # Until the new one is ready, a path may still be that of another world.
        if rows is not None and rows.shape[1] == 1 + len(view.values):
            paths.append(_Trajectory(index, False, rows[rows[:, 0] <= view.step]))
    return paths + [
        _Trajectory(index, True, _sampled(view)) for index, view in enumerate(scene.views)
    ]


def _draw_errors(
    canvas: Canvas,
    area: Rect,
    scene: Scene,
    truths: list[Floats],
    paths: list[_Trajectory],
    steps: tuple[float, float],
) -> None:
    errors = [error_of(path.rows[:, 1:].T, scene.world, truths[path.learner]) for path in paths]
    low, high = span_of(np.concatenate(errors[-len(scene.views) :]))
    plot = Plot(
        canvas, area, Axis(steps, log=True), Axis((low, high), log=low > 0 and high > 8 * low)
    )
    for path, error in zip(paths, errors, strict=True):
        plot.draw(path.polyline(canvas.palette, np.maximum(path.rows[:, 0], 1), error))


def _draw_plane(
    canvas: Canvas, area: Rect, scene: Scene, truths: list[Floats], paths: list[_Trajectory]
) -> None:
    palette, (a, b) = canvas.palette, _phase_states(scene)
    every = np.vstack([*truths, *(path.rows[:, 1:] for path in paths)])
    left, right = span_of(every[:, a])
    margin = (right - left) / 10 or 0.1
    plot = Plot(canvas, area, Axis((left - margin, right + margin)), Axis(span_of(every[:, b])))
    for path in paths:
        plot.draw(path.polyline(palette, path.rows[:, 1 + a], path.rows[:, 1 + b]))
    for index, view in enumerate(scene.views):
        plot.point(view.values[a], view.values[b], "●", palette.curve(index).strong)
    for truth in truths:
        plot.point(truth[a], truth[b], "×", palette.goal)


def _draw_plots(
    canvas: Canvas, area: Rect, scene: Scene, truths: list[Floats], paths: list[_Trajectory]
) -> None:
    # In two rows, the noise's zero would lie beside the label of its lower limit.
    parts = area.columns(3 if area.width >= 70 and area.height > PLOT_ROWS else 2, gap=1)
    room = (parts[1].width - len("V() against V()")) // 2
    across, up = (
        canvas.shortened(scene.world.states[s], max(room, 6)) for s in _phase_states(scene)
    )
    headings = f"V({up}) against V({across})", "Mean noise by step"
    for part, heading in zip(parts[1:], headings, strict=False):
        canvas.centre(part, part.y, heading, canvas.palette.text.strong)
    errors = [("RMS error", canvas.palette.text.strong)]
    for index, (view, truth) in enumerate(zip(scene.views, truths, strict=True)):
        now = fitted(float(error_of(view.values, scene.world, truth)), 5)
        errors.append((f" {now}", canvas.palette.curve(index)))
    canvas.lines_in_the_middle(parts[0]._replace(height=1), [errors])
    steps = 1, round_up(max(*(view.step for view in scene.views), 10), (1, 3, 10))
    _draw_errors(canvas, parts[0].below(1), scene, truths, paths, steps)
    _draw_plane(canvas, parts[1].below(1), scene, truths, paths)
    if len(parts) == 3:
        _draw_noise(canvas, parts[2].below(1), scene.views, steps)


def _draw_sampling(
    canvas: Canvas, area: Rect, scene: Scene, truths: list[Reference], paths: list[_Trajectory]
) -> bool:
    """Gives whether there was room for the plots."""
    palette, view, truth = canvas.palette, scene.view, truths[scene.display.learner]
    state = inspected_state(scene.world, scene.display)
    norms = Contraction.of(truth.valuation, view.values, truth.v)
    wordings = [
        *(_schedule_lines(palette, each, state, index) for index, each in enumerate(scene.views)),
        _split_lines(palette, view),
        _contraction_lines(palette, norms, view.settings.gamma),
    ]
    lines = [canvas.first_that_fits(area.width, each) for each in wordings]
    # Where the plots only just fit, they need the row more than the residual does.
    if not PLOT_ROWS <= area.height - len(lines) <= PLOT_ROWS + 2:
        name = "Bellman residual ‖T_πV − V‖∞ ", palette.dim
        lines.append([name, (value(norms.residual), palette.text)])
    used = canvas.lines(area, lines)
    if area.height - used < PLOT_ROWS:
        return False
    gap = 1 if area.height >= 15 else 0
    _draw_plots(canvas, area.below(used + gap), scene, [each.v for each in truths], paths)
    return True


def _key(palette: Palette, learners: int, width: int) -> Line:
    key = [
        *(("━", palette.curve(index)) for index in range(learners)),
        (" sampled  ", palette.dim),
        ("···", palette.text),
        (" ODE  × v_π", palette.dim),
    ]
    if width >= 66:
        key += [("  ", palette.dim), ("h", palette.accent), (" hold a state", palette.dim)]
    return key


def _contracts(scene: Scene) -> bool:
    return any("contraction" in settings.algorithm.views for settings in scene.setup.learners)


def draw_convergence(canvas: Canvas, area: Rect, scene: Scene, odes: Odes | None) -> Heading:
    area, key, contracts = area.inset(1), [], _contracts(scene)
    truths = [truth for truth in scene.truths if truth is not None]
    if odes is None or len(truths) < len(scene.views):
        canvas.placeholder(area, "Solving…")
    elif not all(np.isfinite(truth.v[scene.world.scored]).all() for truth in truths):
        canvas.placeholder(area, f"There is {NO_FINITE_VALUE}.")
    elif contracts:
        key = draw_contraction(canvas, area, scene, truths)
    elif _draw_sampling(canvas, area, scene, truths, _paths(scene, odes)):
        key = _key(canvas.palette, len(scene.views), area.width)
    title = "Contraction" if contracts else "Convergence"
    return Heading([(title, canvas.palette.text.strong)], key)


def _ode_paths(scene: Scene, timeline: Timeline, background: Background) -> Odes:
    if _contracts(scene):
        return []
    # It is solved up to the next power of two, so that a step seldom needs a new one.
    until = max(1024, 2 ** timeline.step.bit_length())
    inputs = timeline.version, until

    def prepare(index: int) -> Callable[[], Floats]:
        setups = {at: (s.world, s.learners[index]) for at, s in timeline.script.setups.items()}
        start = scene.views[index].history_values[0].copy()
        return partial(ode_path, setups, start, until)

    return [
        background.get(("ode", index), inputs, partial(prepare, index), stale=True)
        for index in range(len(scene.views))
    ]


PARTS = Parts((draw_convergence,), _ode_paths, unsuited)

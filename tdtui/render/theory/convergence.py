"""The convergence view: TD(0) as stochastic approximation."""

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.spans import span_of
from tdtui.exact.reference import Reference
from tdtui.learning.reference import error_of
from tdtui.learning.schedules import Schedule
from tdtui.render.canvas import Canvas, Line, Rect, Span
from tdtui.render.charts.plots import Plot, Trace, curve_trace
from tdtui.render.charts.run import placeholder
from tdtui.render.frames import title
from tdtui.render.numbers import exact, signed, term, tick, value
from tdtui.render.palette import Palette
from tdtui.render.scales import round_up
from tdtui.render.scene import Scene, inspected_state
from tdtui.render.world.views import NO_FINITE_VALUE
from tdtui.theory.convergence import Contraction, Split, unsuited
from tdtui.timeline.run import RunView


def _split_line(palette: Palette, view: RunView) -> Line:
    if view.record is None:
        return [("δ = expected (T_πV − V)(S) + noise", palette.dim)]
    split = Split.of(view.record)
    return [
        ("δ ", palette.dim), (signed(split.delta), palette.accent),
        (" = expected (T_πV − V)(S) ", palette.dim), (signed(split.expected), palette.text),
        (" + noise ", palette.dim), (signed(split.noise), palette.text),
    ]  # fmt: skip


def _fate(alpha: Schedule) -> str:
    if not alpha.sum_diverges:
        return "stalls"
    if alpha.squares_converge:
        return "settles"
    return "may not settle" if alpha.power else "hovers"


def _schedule_line(palette: Palette, view: RunView, state: int, index: int) -> Line:
    """Robbins and Monro ask for Σα to grow without end, and for Σα² not to."""
    alpha, (total, squares) = view.settings.alpha, view.alpha_sums[:, state]

    def growth(endless: bool, wanted: bool) -> Span:
        verdict = ("→ ∞" if endless else "bounded") + ("" if endless == wanted else " (fails)")
        return verdict, palette.good if endless == wanted else palette.bad

    return [
        (f"α {alpha} ", palette.curve(index).strong),
        (f"at {view.world.states[state]}: Σα ", palette.dim),
        (f"{tick(total)} so far, ", palette.text),
        growth(alpha.sum_diverges, wanted=True),
        ("; Σα² ", palette.dim),
        (f"{squares:.3g}, ", palette.text),
        growth(not alpha.squares_converge, wanted=False),
        (f": {_fate(alpha)}", palette.text.strong),
    ]


def _contraction_lines(palette: Palette, view: RunView, truth: Reference) -> list[Line]:
    norms, gamma = Contraction.of(truth.question, view.values, truth.v), view.settings.gamma
    return [
        [
            ("‖T_πV − v_π‖∞ ", palette.dim), (value(norms.after), palette.text),
            (" ≤ γ·‖V − v_π‖∞ = ", palette.dim),
            (f"{exact(gamma)}·{term(value(norms.before))} = {value(gamma * norms.before)}", palette.text),
            ("; γ 1 shrinks nothing" * (gamma == 1), palette.dim),
        ],
        [
            ("Bellman residual ‖T_πV − V‖∞ ", palette.dim), (value(norms.residual), palette.text),
            ("   mean noise ", palette.dim), (signed(view.noise / max(view.step, 1)), palette.text),
        ],
    ]  # fmt: skip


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
    means = [(view.history[1:, 0], view.history[1:, 1] / view.history[1:, 0]) for view in views]
    reach = round_up(span_of(np.abs(np.concatenate([mean for _, mean in means])))[1])
    plot = Plot(canvas, area, steps, (-reach, reach), log_x=True)
    plot.draw(Trace(np.array(steps, float), np.zeros(2), canvas.palette.line, "-", dotted=True))
    for index, (x, mean) in enumerate(means):
        plot.draw(curve_trace(canvas.palette, index, x, mean))


def _draw_plots(canvas: Canvas, area: Rect, scene: Scene, truth: Floats) -> None:
    palette, world, step = canvas.palette, scene.world, scene.views[0].step
    a, b = _phase_states(scene)
    parts = area.columns(3, gap=1)
    plane_name = f"V({world.states[b]}) against V({world.states[a]})"
    for part, heading in zip(
        parts, ("RMS error by step", plane_name, "Mean noise by step"), strict=True
    ):
        canvas.centre(part, part.y, heading, palette.text.strong)

    # The ODE's paths come first, so that the sampled ones are drawn over them.
    paths = [path[path[:, 0] <= step] for path in scene.ode_paths if path is not None]
    odes = len(paths)
    paths += [_sampled(view) for view in scene.views]
    errors = [error_of(rows[:, 1:].T, world, truth) for rows in paths]
    steps = 1, round_up(max(step, 10), (1, 3, 10))
    span = span_of(np.concatenate(errors[odes:]))
    by_step = Plot(
        canvas, parts[0].below(1), steps, span, log_x=True, log_y=span[1] > 8 * span[0] > 0
    )
    (left, right), up = (
        span_of(np.concatenate([truth[[s]], *(p[:, 1 + s] for p in paths)])) for s in (a, b)
    )
    margin = (right - left) / 10 or 0.1
    plane = Plot(canvas, parts[1].below(1), (left - margin, right + margin), up)
    for index, (rows, error) in enumerate(zip(paths, errors, strict=True), -odes):
        for plot, x, y in (
            (by_step, np.maximum(rows[:, 0], 1), error),
            (plane, rows[:, 1 + a], rows[:, 1 + b]),
        ):
            ode = Trace(x, y, palette.text, ".", dotted=True)
            plot.draw(ode if index < 0 else curve_trace(palette, index, x, y))
    for index, view in enumerate(scene.views):
        plane.point(view.values[a], view.values[b], "●", palette.curve(index).strong)
    plane.point(truth[a], truth[b], "×", palette.goal)
    _draw_noise(canvas, parts[2].below(1), scene.views, steps)


def draw_convergence(canvas: Canvas, box: Rect, scene: Scene) -> None:
    palette, area, truth = canvas.palette, box.inset(2, 1), scene.truth
    key = [
        ("━", palette.curve(0)),
        (" sampled  ", palette.dim),
        ("···", palette.text),
        (" ODE  × v_π  ", palette.dim),
        ("h", palette.accent),
        (" hold a state", palette.dim),
    ]
    title(canvas, box, "Convergence", key)
    if why := next(filter(None, (unsuited(view.settings) for view in scene.views)), ""):
        placeholder(canvas, area, why)
    elif truth is None or not np.isfinite(truth.v[scene.world.scored]).all():
        placeholder(canvas, area, "Solving…" if truth is None else f"There is {NO_FINITE_VALUE}.")
    else:
        state = inspected_state(scene.world, scene.display)
        lines = [
            _schedule_line(palette, view, state, index) for index, view in enumerate(scene.views)
        ]
        lines += [_split_line(palette, scene.view), *_contraction_lines(palette, scene.view, truth)]
        used = canvas.lines(area, lines)
        if area.height - used >= 4:
            _draw_plots(canvas, area.below(used + (area.height > 18)), scene, truth.v)
